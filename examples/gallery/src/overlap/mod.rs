//! A card can upload, compute and download at once. This kernel is the work in the middle.

#[cfg(not(target_os = "cuda"))]
pub mod program;

use warpsmith::prelude::*;

/// Replaces each number by [`stirred`] of it.
#[kernel]
pub fn stir(rounds: usize, numbers: Each<u32, 4>) {
    numbers.update((), |number, ()| stirred(number, rounds));
}

/// Steps of a xorshift generator, which stand for any work that takes a while.
pub fn stirred(number: u32, rounds: usize) -> u32 {
    (0..rounds).fold(number, |x, _| {
        let x = x ^ x << 13;
        let x = x ^ x >> 17;
        x ^ x << 5
    })
}
