//! A sum in shared memory, first with a race and then mended.

#[cfg(not(target_os = "cuda"))]
pub mod program;

use warpsmith::prelude::*;

/// The numbers that one block adds up.
pub const TILE: usize = 256;

/// Adds the top half of a tile onto the bottom half, again and again. It is wrong: nothing makes
/// a thread wait until the sum that it reads has been written.
#[kernel(block = TILE)]
pub fn racy_sums(numbers: &[u32], totals: &Cells<u32>) {
    let (sums, t) = (shared!([u32; TILE]), block().rank());
    sums.set(t, numbers[grid().rank()]);
    block().sync();
    for half in [128, 64, 32, 16, 8, 4, 2, 1] {
        if t < half {
            let other = sums.get(t + half); // races
            sums.set(t, sums.get(t) + other); // with this
        }
    }
    if t == 0 {
        totals.set(grid().block_rank(), sums.get(0));
    }
}

/// The same with a barrier after each round. `block().sum(number)` does all this in one call.
#[kernel(block = TILE)]
pub fn mended_sums(numbers: &[u32], totals: &Cells<u32>) {
    let (sums, t) = (shared!([u32; TILE]), block().rank());
    sums.set(t, numbers[grid().rank()]);
    block().sync();
    for half in [128, 64, 32, 16, 8, 4, 2, 1] {
        if t < half {
            sums.set(t, sums.get(t) + sums.get(t + half));
        }
        // Outside the `if`, because every thread of the block must reach it.
        block().sync();
    }
    if t == 0 {
        totals.set(grid().block_rank(), sums.get(0));
    }
}
