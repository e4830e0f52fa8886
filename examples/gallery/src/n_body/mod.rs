//! Gravity between every pair of bodies, through tiles in shared memory.

#[cfg(not(target_os = "cuda"))]
pub mod program;

use core::sync::atomic::{AtomicU32, Ordering};

use glam::Vec3;
use warpsmith::prelude::*;

/// Added to each squared distance, so that a close pass stays finite and a body does not pull itself.
pub const SOFTENING: f32 = 0.02;
/// The width of the space that a picture shows.
const VIEW: f32 = 9.0;
const TILE: usize = 128;

/// `x`, `y`, `z` and the mass, which move in one 128-bit access.
pub type Body = Wide<f32>;

fn position(Wide([x, y, z, _]): Body) -> Vec3 {
    Vec3::new(x, y, z)
}

/// Adds what gravity does in the time `dt` to each velocity. It needs a thread for each body.
///
/// The block's threads fetch a tile of bodies together, one each, and then all read the whole tile.
#[kernel(block = TILE, fma)]
pub fn kick(dt: f32, bodies: &[Body], velocities: Each<[f32; 3]>) {
    let tile = shared!([Body; TILE]);
    // A thread past the end still fetches, and must reach the barriers. No mass means no pull.
    let body = |index: usize| bodies.get(index).copied().unwrap_or(Wide([0.0; 4]));
    let (here, mut pull) = (position(body(grid().rank())), Vec3::ZERO);
    for first in (0..bodies.len()).step_by(TILE) {
        tile.set(block().rank(), body(first + block().rank()));
        block().sync();
        for other in (0..TILE).map(|i| tile.get(i)) {
            unroll!(16);
            let way = position(other) - here;
            let nearness = (way.length_squared() + SOFTENING).fast_rsqrt();
            pull += way * (other[3] * nearness * nearness * nearness);
        }
        block().sync();
    }
    for (_, velocity) in velocities {
        *velocity = (Vec3::from(*velocity) + dt * pull).into();
    }
}

/// Moves each body for the time `dt`.
#[kernel]
pub fn drift(dt: f32, velocities: &[[f32; 3]], bodies: Each<Body>) {
    bodies.update(velocities, |body, velocity| {
        Wide((position(body) + dt * Vec3::from(velocity)).extend(body[3]).into())
    });
}

/// Counts the bodies in each pixel of a square picture. Many may land in one, so it is atomic.
#[kernel]
pub fn count(bodies: &[Body], side: usize, counts: &[AtomicU32]) {
    for i in grid().share(bodies.len()) {
        let [row, column] = [-bodies[i][1], bodies[i][0]].map(|at| at / VIEW + 0.5);
        if (0.0..1.0).contains(&row) && (0.0..1.0).contains(&column) {
            let [row, column] = [row, column].map(|at| (at * side as f32) as usize);
            counts[row * side + column].fetch_add(1, Ordering::Relaxed);
        }
    }
}

/// Turns counts into places in a palette. `half` bodies make a pixel half as bright as it can be.
#[kernel]
pub fn expose(counts: &[u32], half: f32, pixels: Each<u8, 4>) {
    pixels.assign(counts, |count| (255.0 * count as f32 / (count as f32 + half)) as u8);
}
