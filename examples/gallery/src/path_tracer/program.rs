//! Sets the scene, and saves the picture.

use std::f32::consts::TAU;
use std::path::PathBuf;

use warpsmith::prelude::*;

use super::{Ball, Material, trace};
use crate::files::write_picture;
use crate::sizes::{between, choose};

/// The command line.
#[derive(clap::Args)]
pub struct Options {
    /// The picture to write
    #[arg(long, default_value = "balls.png")]
    out: PathBuf,
    /// Its width in pixels; its shape is 16:9 [default: 1920, or 320 on the emulator]
    #[arg(long, value_parser = between(16, 8192))]
    width: Option<usize>,
    /// The paths through each pixel [default: 1024, or 8 on the emulator]
    #[arg(long, value_parser = between(1, 65_536))]
    samples: Option<usize>,
}

/// Three large balls in a ring of small ones.
pub fn scene() -> Vec<Ball> {
    let ball = |centre, colour, material| Ball { centre, colour, material };
    let glass = Material::Glass { index: 1.5 };
    let mut balls = vec![
        ball([-2.15, 1.0, -0.3], [0.75, 0.1, 0.08], Material::Matte),
        ball([0.0, 1.0, 0.3], [1.0; 3], glass),
        ball([2.15, 1.0, -0.3], [0.95, 0.72, 0.35], Material::Metal { roughness: 0.03 }),
    ];
    balls.extend((0..18).map(|i| {
        let turn = (i as f32 + 0.5) / 18.0;
        let (sin, cos) = (TAU * turn).sin_cos();
        let hue = colorous::SINEBOW.eval_continuous(f64::from(2.0 * turn).fract()).as_array();
        let tint = |gain: f32| hue.map(|byte| gain * (0.1 + 0.85 * f32::from(byte) / 255.0));
        let (colour, material) = match i % 3 {
            0 => (tint(1.0), Material::Metal { roughness: 0.1 }),
            1 => (tint(5.0), Material::Lamp),
            _ => (tint(0.9), Material::Matte),
        };
        ball([3.7 * sin, 0.26, 2.9 * cos - 0.2], colour, material)
    }));
    balls
}

/// Runs the program.
pub fn run(options: Options) -> anyhow::Result<()> {
    let gpu = Gpu::open()?;
    let columns = choose(&gpu, options.width, [1920, 320]);
    let samples = choose(&gpu, options.samples, [1024, 8]);
    let rows = columns * 9 / 16;

    write_picture(&options.out, [rows, columns], || {
        let (balls, mut image) = (gpu.upload(&scene())?, gpu.scratch(rows * columns)?);
        let arguments = (&balls, samples, image.shaped_mut([rows, columns]));
        let time = gpu.time(|| gpu.launch(trace, Grid::cover_shape((columns, rows)), arguments))?;
        println!("{columns} x {rows} pixels, {samples} paths each, in {time:.2?}");
        Ok(image.to_vec()?)
    })
}
