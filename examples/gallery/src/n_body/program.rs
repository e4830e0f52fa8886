//! Makes two galaxies, and films them as they meet.

use std::f32::consts::TAU;
use std::path::PathBuf;
use std::time::Duration;

use fastrand::Rng;
use glam::{Quat, Vec3, vec3};
use warpsmith::prelude::*;

use super::{Body, SOFTENING, count, drift, expose, kick};
use crate::files::write_film;
use crate::sizes::{between, choose};

const DT: f32 = 0.04;
const STEPS_PER_FRAME: usize = 4;
/// The share of a galaxy's mass, which is 1, that is in its disc. The rest is one body.
const DISC_MASS: f32 = 0.08;

/// The command line.
#[derive(clap::Args)]
pub struct Options {
    /// The film to write
    #[arg(long, default_value = "galaxies.gif")]
    out: PathBuf,
    /// The bodies in both galaxies together [default: 65536, or 512 on the emulator]
    #[arg(long, value_parser = between(4, 1 << 20))]
    bodies: Option<usize>,
    /// The pixels along a side of the film [default: 512, or 160 on the emulator]
    #[arg(long, value_parser = between(16, 4096))]
    side: Option<usize>,
    /// The length of the film [default: 120, or 60 on the emulator]
    #[arg(long, value_parser = between(1, 10_000))]
    frames: Option<usize>,
}

/// A heavy body, and a disc of light ones in circular orbits around it, with their velocities.
fn galaxy(len: usize, centre: Vec3, velocity: Vec3, tilt: f32) -> Vec<(Body, [f32; 3])> {
    let mut rng = Rng::with_seed(tilt.to_bits().into());
    let star = |_| {
        let share_within = rng.f32();
        let radius = 1.3 * share_within;
        let mass_within = 1.0 - DISC_MASS + DISC_MASS * share_within;
        let speed = radius * (mass_within / (radius * radius + SOFTENING).powf(1.5)).sqrt();
        let turn = Quat::from_rotation_x(tilt) * Quat::from_rotation_z(TAU * rng.f32());
        let place = centre + turn * vec3(radius, 0.0, 0.04 * (rng.f32() - 0.5));
        (place.extend(DISC_MASS / (len - 1) as f32), velocity + turn * vec3(0.0, speed, 0.0))
    };
    let bodies = (1..len).map(star).chain([(centre.extend(1.0 - DISC_MASS), velocity)]);
    bodies.map(|(body, velocity)| (Wide(body.into()), velocity.into())).collect()
}

/// Advances by leapfrog steps, in which the velocities are half a step behind the positions.
pub fn advance(
    gpu: &Gpu,
    (bodies, velocities): (&mut Buffer<Body>, &mut Buffer<[f32; 3]>),
    dt: f32,
    steps: usize,
) -> warpsmith::Result<()> {
    let grid = Grid::cover(bodies.len());
    for _ in 0..steps {
        gpu.launch(kick, grid, (dt, &*bodies, &mut *velocities))?;
        gpu.launch(drift, grid, (dt, &*velocities, &mut *bodies))?;
    }
    Ok(())
}

/// Runs the program.
pub fn run(options: Options) -> anyhow::Result<()> {
    let gpu = Gpu::open()?;
    let len = choose(&gpu, options.bodies, [65_536, 512]);
    let side = choose(&gpu, options.side, [512, 160]);
    let frames = choose(&gpu, options.frames, [120, 60]);

    let (centre, velocity) = (vec3(-1.7, -1.2, 0.0), vec3(0.3, -0.12, 0.0));
    let both =
        [galaxy(len / 2, centre, velocity, 0.2), galaxy(len - len / 2, -centre, -velocity, -0.8)];
    let (bodies, velocities): (Vec<_>, Vec<_>) = both.into_iter().flatten().unzip();
    let (mut bodies, mut velocities) = (gpu.upload(&bodies)?, gpu.upload(&velocities)?);
    let (mut counts, mut pixels) = (gpu.scratch(side * side)?, gpu.scratch(side * side)?);
    let half = 7.0 * len as f32 / (side * side) as f32;

    let mut time = Duration::ZERO;
    write_film(&options.out, (side, frames), colorous::MAGMA, |_| {
        time += gpu.time(|| advance(&gpu, (&mut bodies, &mut velocities), DT, STEPS_PER_FRAME))?;
        gpu.set_to_zero(&mut counts)?;
        gpu.launch(count, Grid::cover(len), (&bodies, side, &mut counts))?;
        gpu.launch(expose, Grid::cover(counts.len()), (&counts, half, &mut pixels))?;
        Ok(pixels.to_vec()?)
    })?;
    let steps = frames * STEPS_PER_FRAME;
    let rate = (len * len * steps) as f64 / time.as_secs_f64();
    println!("{len} bodies, {steps} steps in {time:.2?}: {rate:.1e} pulls a second");
    Ok(())
}
