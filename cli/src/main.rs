//! `cargo warpsmith`.

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo")]
enum Cargo {
    /// CUDA kernels in ordinary Rust
    #[command(subcommand, version)]
    Warpsmith(Command),
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Shared(cargo_warpsmith::Command),
    /// Pack the tests for a GPU machine that has no Rust
    Bundle(cargo_warpsmith::bundle::Bundle),
}

fn main() -> ExitCode {
    let Cargo::Warpsmith(command) = Cargo::parse();
    cargo_warpsmith::finish(match command {
        Command::Shared(command) => command.run(&cargo_warpsmith::package::nearest_manifest()),
        Command::Bundle(bundle) => bundle.run(),
    })
}
