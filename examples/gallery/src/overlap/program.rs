//! Sends numbers through the card in chunks, on one stream and then on three.

use std::time::Instant;

use anyhow::ensure;
use warpsmith::prelude::*;
use warpsmith::{Backend, Pinned};

use super::{stir, stirred};
use crate::sizes::{between, choose};

/// The command line.
#[derive(clap::Args)]
pub struct Options {
    /// The size of the data [default: 256, or 1 on the emulator]
    #[arg(long, value_parser = between(1, 4096))]
    mebibytes: Option<usize>,
    /// How many pieces it travels in
    #[arg(long, default_value_t = 16, value_parser = between(1, 1024))]
    chunks: usize,
    /// The kernel's work on each number [default: 192, or 8 on the emulator]
    #[arg(long, value_parser = between(1, 4096))]
    rounds: Option<usize>,
}

/// Queues each chunk's upload, kernel and download. There are no events: each buffer knows which
/// streams use it, and makes the next one wait.
fn pipeline(
    [upload, compute, download]: [&Stream; 3],
    rounds: usize,
    input: &Buffer<u32, Pinned>,
    stages: &mut [Buffer<u32>; 3],
    output: &mut Buffer<u32, Pinned>,
) -> warpsmith::Result<()> {
    let chunk = stages[0].len();
    for (turn, (from, to)) in input.chunks(chunk).zip(output.chunks_mut(chunk)).enumerate() {
        let mut stage = stages[turn % 3].slice_mut(..from.len());
        upload.copy(from, &mut stage)?;
        compute.launch(stir, Grid::cover(from.len()), (rounds, &mut stage))?;
        download.copy(&stage, to)?;
    }
    download.sync()
}

/// Runs the program.
pub fn run(options: Options) -> anyhow::Result<()> {
    let gpu = Gpu::open()?;
    let len = (choose(&gpu, options.mebibytes, [256, 1]) << 20) / size_of::<u32>();
    let rounds = choose(&gpu, options.rounds, [192, 8]);

    // The numbers repeat, so that the CPU can check them all. A prime never lines up with a chunk.
    let pattern: Vec<u32> = (1..=10_007).collect();
    let expected: Vec<u32> = pattern.iter().map(|&number| stirred(number, rounds)).collect();
    // Only copies to and from pinned memory leave the host free to queue more.
    let (mut input, mut output) = (gpu.pinned(len)?, gpu.pinned(len)?);
    for part in input.host_mut()?.chunks_mut(pattern.len()) {
        part.copy_from_slice(&pattern[..part.len()]);
    }
    let stage = || gpu.scratch(len.div_ceil(options.chunks));
    let mut stages = [stage()?, stage()?, stage()?];

    let [a, b, c] = [gpu.new_stream()?, gpu.new_stream()?, gpu.new_stream()?];
    for (name, streams) in [("one stream", [&a, &a, &a]), ("three streams", [&a, &b, &c])] {
        // The first pass loads the kernel, and is not timed.
        pipeline(streams, rounds, &input, &mut stages, &mut output)?;
        gpu.set_to_zero(&mut output)?;
        gpu.sync()?;
        let start = Instant::now();
        pipeline(streams, rounds, &input, &mut stages, &mut output)?;
        let time = start.elapsed();
        let is_right = output.host()?.chunks(pattern.len()).all(|part| expected.starts_with(part));
        ensure!(is_right, "the numbers from {name} are not the CPU's");
        println!("{name:<14}{time:>10.2?}  all {len} numbers are right");
    }
    if gpu.backend() == Backend::Emulator {
        println!("The emulator checks the order of the streams, but runs one at a time.");
    }
    Ok(())
}
