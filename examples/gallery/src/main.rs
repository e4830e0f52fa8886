//! Runs one of the gallery's programs.
#![forbid(unsafe_code)]

use std::process::ExitCode;

use clap::Parser;
use gallery::{heat, n_body, overlap, path_tracer, race};

/// Small programs in safe Rust. Sizes that you leave out suit the device: a GPU or the emulator
#[derive(Parser)]
enum Program {
    /// Path-trace glass, metal and lamps into a PNG
    PathTracer(path_tracer::program::Options),
    /// Move three torches over a plate, and film the heat as a GIF
    Heat(heat::program::Options),
    /// Collide two galaxies, and film them as a GIF
    NBody(n_body::program::Options),
    /// Time uploads, kernels and downloads in turn, then overlapped on three streams
    Overlap(overlap::program::Options),
    /// Sum numbers with a barrier missing, which the emulator reports
    Race(race::program::Options),
}

fn main() -> ExitCode {
    let result = match Program::parse() {
        Program::PathTracer(options) => path_tracer::program::run(options),
        Program::Heat(options) => heat::program::run(options),
        Program::NBody(options) => n_body::program::run(options),
        Program::Overlap(options) => overlap::program::run(options),
        Program::Race(options) => race::program::run(options),
    };
    result.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
