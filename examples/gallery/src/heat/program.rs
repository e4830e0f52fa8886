//! Moves the torches, and films the plate.

use std::f32::consts::TAU;
use std::path::PathBuf;

use warpsmith::prelude::*;
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::stencil::Diffusion;

use super::{glow, warm};
use crate::files::write_film;
use crate::sizes::{between, choose};

/// The frames in which a torch takes over the next one's place.
const PERIOD: usize = 50;

/// The command line.
#[derive(clap::Args)]
pub struct Options {
    /// The film to write
    #[arg(long, default_value = "heat.gif")]
    out: PathBuf,
    /// The cells along a side of the plate [default: 512, or 160 on the emulator]
    #[arg(long, value_parser = between(32, 4096))]
    side: Option<usize>,
    /// The length of the film [default: 100, or 50 on the emulator]
    #[arg(long, value_parser = between(1, 10_000))]
    frames: Option<usize>,
}

/// Where the three flames are during a frame: several places each, along a trefoil.
pub fn flames(frame: usize) -> Vec<[f32; 2]> {
    const PLACES: usize = 4;
    let place = |i: usize| {
        let time = frame as f32 + (i % PLACES) as f32 / PLACES as f32;
        let angle = TAU / 3.0 * ((i / PLACES) as f32 + time / PERIOD as f32);
        let y = angle.cos() - 2.0 * (2.0 * angle).cos();
        let x = angle.sin() + 2.0 * (2.0 * angle).sin();
        [0.55 + 0.12 * y, 0.5 + 0.12 * x]
    };
    (0..3 * PLACES).map(place).collect()
}

/// The rule and its steps for one frame. Heat spreads by the root of the steps, so a finer plate
/// needs more of them to look the same.
pub fn diffusion(side: usize) -> (Diffusion, usize) {
    let spread = (side * side) as f32 / 20_000.0;
    let steps = (spread / 0.2).ceil();
    (Diffusion { rate: spread / steps }, steps as usize)
}

/// Runs the program.
pub fn run(options: Options) -> anyhow::Result<()> {
    let gpu = Gpu::open()?;
    let side = choose(&gpu, options.side, [512, 160]);
    let frames = choose(&gpu, options.frames, [2 * PERIOD, PERIOD]);
    let (rule, steps) = diffusion(side);
    println!("{side} x {side} cells, {frames} frames of {steps} steps");

    let (mut plate, mut pixels) = (gpu.zeros(side * side)?, gpu.scratch(side * side)?);
    write_film(&options.out, (side, frames), colorous::INFERNO, |frame| {
        let (flames, shape) = (gpu.upload(&flames(frame))?, [side, side]);
        gpu.launch(warm, Grid::cover_shape((side, side)), (&flames, plate.shaped_mut(shape)))?;
        gpu.stencil_2d(rule, &mut plate, shape, steps)?;
        gpu.launch(glow, Grid::cover(plate.len()), (&plate, &mut pixels))?;
        Ok(pixels.to_vec()?)
    })
}
