//! Runs one of the two kernels, and counts its wrong sums.

use anyhow::ensure;
use warpsmith::prelude::*;

use super::{TILE, mended_sums, racy_sums};

const TILES: usize = 1000;

/// The command line.
#[derive(clap::Args)]
pub struct Options {
    /// Run the kernel that has the barrier
    #[arg(long)]
    mended: bool,
}

/// Runs the program.
pub fn run(options: Options) -> anyhow::Result<()> {
    let gpu = Gpu::open()?;
    let numbers: Vec<u32> = (0..(TILES * TILE) as u32).collect();
    let mut totals = gpu.zeros(TILES)?;
    let kernel = if options.mended { mended_sums() } else { racy_sums() };
    gpu.launch(kernel, Grid::blocks(TILES), (&gpu.upload(&numbers)?, &mut totals))?;

    let expected = numbers.chunks(TILE).map(|tile| tile.iter().sum::<u32>());
    let wrong = expected.zip(totals.to_vec()?).filter(|(expected, got)| expected != got).count();
    ensure!(wrong == 0, "{wrong} of {TILES} sums are wrong; WARPSMITH_DEVICE=emulator shows why");
    println!("all {TILES} sums are right{}", if options.mended { "" } else { ", by luck" });
    Ok(())
}
