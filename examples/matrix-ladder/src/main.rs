//! Checks and times each step of the ladder.
#![forbid(unsafe_code)]

mod problem;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use matrix_ladder::{TILE, coalesced, naive, register_tiles, shared_tiles, tensor_cores};
use warpsmith::Backend;
use warpsmith::prelude::*;
use warpsmith_kernels::prelude::*;

use problem::Problem;

const LARGEST_SIDE: usize = 16_384;

/// Multiplies two square matrices in each of several ways, and checks and times each
#[derive(Parser)]
struct Options {
    /// The steps to run [default: all]
    steps: Vec<Step>,
    /// The matrices' side: a multiple of 128, up to 16384 [default: 4096, or 256 on the emulator]
    #[arg(long)]
    side: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Step {
    Naive,
    Coalesced,
    SharedTiles,
    RegisterTiles,
    TensorCores,
    LibraryF32,
    LibraryF16,
}

impl Step {
    fn queue(self, gpu: &Gpu, problem: &mut Problem) -> warpsmith::Result<()> {
        let Problem { side: n, a, b, c, a_f16, b_f16, c_f16, .. } = problem;
        let (square, fours, eights) = ([*n, *n], [*n, *n / 4], [*n, *n / 8]);
        let (elements, tiles) = (Grid::cover_shape((*n, *n)), Grid::blocks((*n / TILE, *n / TILE)));
        let (a_numbers, b_numbers) = (a.slice(..).cast::<f32>(), b.slice(..).cast::<f32>());
        let plain = (a_numbers.shaped(square), b_numbers.shaped(square), c.shaped_mut(square));
        match self {
            Self::Naive => gpu.launch(naive, elements, plain),
            Self::Coalesced => gpu.launch(coalesced, elements, plain),
            Self::SharedTiles => gpu.launch(shared_tiles, elements, plain),
            Self::RegisterTiles => {
                gpu.launch(register_tiles, tiles, (a.shaped(fours), b.shaped(fours), plain.2))
            }
            Self::TensorCores => gpu.launch(
                tensor_cores,
                tiles,
                (a_f16.shaped(eights), b_f16.shaped(eights), plain.2),
            ),
            Self::LibraryF32 => {
                gpu.matmul(a_numbers.matrix(square), b_numbers.matrix(square), c.matrix_mut(square))
            }
            Self::LibraryF16 => {
                let [a, b] = [a_f16, b_f16].map(|x| x.slice(..).cast::<F16>().matrix(square));
                gpu.matmul(a, b, c_f16.matrix_mut(square))
            }
        }
    }

    /// The median of five runs, each of enough products to take about 20 ms.
    fn time(self, gpu: &Gpu, problem: &mut Problem) -> warpsmith::Result<Duration> {
        let mut mean_of = |count: u32| -> warpsmith::Result<_> {
            Ok(gpu.time(|| (0..count).try_for_each(|_| self.queue(gpu, problem)))? / count)
        };
        let count = (0.02 / mean_of(1)?.as_secs_f64()).clamp(1.0, 1000.0) as u32;
        let mut times = (0..5).map(|_| mean_of(count)).collect::<warpsmith::Result<Vec<_>>>()?;
        times.sort();
        Ok(times[2])
    }
}

fn main() -> ExitCode {
    climb(Options::parse()).map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn climb(Options { steps, side }: Options) -> Result<()> {
    let gpu = Gpu::open()?;
    let is_card = gpu.backend() == Backend::Gpu;
    let side = side.unwrap_or(if is_card { 4096 } else { 256 });
    ensure!(
        side.is_multiple_of(TILE) && (TILE..=LARGEST_SIDE).contains(&side),
        "--side is {side}; it must be a multiple of {TILE}, from {TILE} to {LARGEST_SIDE}"
    );
    let emulated = if is_card { "" } else { ", emulated: nothing is timed" };
    println!("{side} x {side} on {}{emulated}\n", gpu.properties().name);

    let mut problem = Problem::random(&gpu, side)?;
    for &step in if steps.is_empty() { Step::value_variants() } else { &steps } {
        let name = step.to_possible_value().context("a step has no name")?.get_name().to_owned();
        problem.forget_results(&gpu)?;
        step.queue(&gpu, &mut problem)?;
        let checked = if step == Step::LibraryF16 { problem.check_f16() } else { problem.check() };
        checked.with_context(|| format!("`{name}` is wrong"))?;
        if is_card {
            let seconds = step.time(&gpu, &mut problem)?.as_secs_f64();
            let teraflops = 2.0 * (side as f64).powi(3) / seconds / 1e12;
            println!("{name:<16}right{:>12.3} ms{teraflops:>9.2} TFLOP/s", 1e3 * seconds);
        } else {
            println!("{name:<16}right");
        }
    }
    Ok(())
}
