//! Torches move over a plate whose edges are kept cold. The library's stencil spreads the heat, and
//! these kernels add it and draw it.

#[cfg(not(target_os = "cuda"))]
pub mod program;

use warpsmith::prelude::*;

/// The radius of a flame, as a share of the plate's side.
const FLAME: f32 = 0.035;
/// The share of its heat that the plate keeps from one frame to the next.
const KEPT: f32 = 0.985;

/// Cools the plate a little, and warms it under each flame. A flame is at `[y, x]`, from 0 to 1.
#[kernel]
pub fn warm(flames: &[[f32; 2]], plate: EachAt<f32, 2>) {
    let [side, _] = plate.shape();
    for (at, cell) in plate {
        *cell = warmed(*cell, at.map(|index| index as f32 / side as f32), flames);
    }
}

/// What [`warm`] does at one place.
pub fn warmed(heat: f32, [y, x]: [f32; 2], flames: &[[f32; 2]]) -> f32 {
    flames.iter().fold(KEPT * heat, |heat, flame| {
        let distance_squared = (y - flame[0]).powi(2) + (x - flame[1]).powi(2);
        heat + 0.17 * (1.0 - distance_squared / (FLAME * FLAME)).max(0.0)
    })
}

/// Turns heat into places in a palette.
#[kernel]
pub fn glow(plate: &[f32], pixels: Each<u8, 4>) {
    pixels.assign(plate, |heat| (255.0 * heat.sqrt()) as u8);
}
