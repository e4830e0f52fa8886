//! The commands of `cargo warpsmith`, which this repository's `cargo xtask` offers too.

pub mod build_ptx;
pub mod bundle;
pub mod clippy;
pub mod doctor;
mod driver;
pub mod emulate;
mod emulator_library;
pub mod inspect;
pub mod new;
mod origin;
pub mod package;
pub mod profile;
mod root_manifest;
pub mod system;

use std::process::ExitCode;

/// A command and its arguments.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Create a package with a kernel, a program, a test and a GitHub workflow
    New(new::New),
    /// Check Rust, the project, the driver and the cards, run a kernel, and say how to mend each fault
    Doctor(doctor::Doctor),
    /// Build a crate's kernels into PTX files, each with a JSON manifest
    BuildPtx(build_ptx::BuildPtx),
    /// Run clippy on a crate as its GPU build sees it
    Clippy(clippy::Clippy),
    /// Run any CUDA driver-API program on the emulator, passing on its output and exit status
    Emulate(emulate::Emulate),
    /// Show each kernel's parameters, memory, registers, occupancy and PTX
    Inspect(inspect::Inspect),
    /// Run a program on the emulator and show the kernel lines that waste the most
    Profile(profile::Profile),
}

impl Command {
    /// Runs the command. `default_manifest` is the package to use when none is named.
    pub fn run(self, default_manifest: &std::path::Path) -> anyhow::Result<ExitCode> {
        match self {
            Self::New(command) => command.run(),
            Self::Doctor(command) => command.run(),
            Self::BuildPtx(command) => command.run(default_manifest),
            Self::Clippy(command) => command.run(default_manifest),
            Self::Emulate(command) => command.run(),
            Self::Inspect(command) => command.run(default_manifest),
            Self::Profile(command) => command.run(),
        }
    }
}

/// Ends a program with its error, if any, on one line with its causes.
pub fn finish(result: anyhow::Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
