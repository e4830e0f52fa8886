//! `cargo xtask`: the commands of `cargo warpsmith`, and those that only this repository needs.

mod bundle;
mod cargo;
mod kernel_crates;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the tour, on the GPU or the emulator
    #[command(disable_help_flag = true)]
    Run(Passed),
    /// Run all tests; arguments go to `cargo test`
    Test(Passed),
    /// Check, then time, our kernels beside their CUDA C++ peers; needs a GPU and nvcc
    #[command(disable_help_flag = true)]
    Bench(Passed),
    /// Write the figures of benches/h100.json into the README and the performance page
    Figures,
    /// Pack the tests and benchmarks for a GPU machine that has no Rust
    Bundle(bundle::Bundle),
    /// Run clippy on every kernel crate as its GPU build sees it, with warnings denied
    ClippyGpu,
    /// Have ptxas assemble all embedded PTX, and the other kernel crates for three architectures
    Assemble,
    #[command(flatten)]
    Shared(cargo_warpsmith::Command),
}

/// Arguments for another program.
#[derive(clap::Args)]
struct Passed {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

fn main() -> ExitCode {
    cargo_warpsmith::finish(match Task::parse() {
        Task::Run(passed) => cargo::pass_on(&["run", "--package=tour", "--"], &passed.arguments),
        Task::Test(passed) => cargo::pass_on(&["test", "--workspace"], &passed.arguments),
        Task::Bench(passed) => bench(passed),
        Task::Figures => cargo::pass_on(&["run", "--package=bench-report"], &[]),
        Task::Bundle(bundle) => bundle.run(),
        Task::ClippyGpu => kernel_crates::clippy(),
        Task::Assemble => kernel_crates::assemble(),
        Task::Shared(command) => command.run(&root().join("kernels-gpu/Cargo.toml")),
    })
}

fn bench(passed: Passed) -> anyhow::Result<ExitCode> {
    let run = ["run", "--release", "--package=gpu-bench", "--", "--commit", &cargo::commit()?];
    cargo::pass_on(&run, &passed.arguments)
}

/// The repository's top folder.
fn root() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}
