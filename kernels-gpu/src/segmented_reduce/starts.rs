//! Checks the offsets, and finds where each tile begins.

use core::array::from_fn;

use warpsmith::Dim3;
use warpsmith::prelude::*;

use super::Offset;
use super::tiles::TILE;

/// The threads of a block.
pub const THREADS: usize = 512;
/// The segments that a thread checks.
const CHECKED: usize = 8;
/// The segments that a block of [`find_tile_starts`] takes.
pub const SEGMENTS_PER_BLOCK: usize = THREADS * CHECKED;

/// How many tiles there are.
pub const fn tile_count(items: usize, segments: usize) -> usize {
    (items + segments).div_ceil(TILE)
}

/// Sets `starts[t]` to the number of segments that end before tile `t`. Panics unless the offsets
/// rise from 0 to `items`. The blocks along y take the same segments, and share out their tiles.
#[kernel(block = THREADS, max_registers = 32, overlap)]
pub fn find_tile_starts<I: Offset>(offsets: &[I], items: I, starts: &Cells<u64>) {
    let (Dim3 { x, y, .. }, blocks) = (grid().block_position(), grid().blocks());
    let (thread, first) = (block().rank() as u32, x * SEGMENTS_PER_BLOCK);
    let count = (offsets.len() - 1 - first).min(SEGMENTS_PER_BLOCK) as u32;
    let mine = &offsets[first..][..count as usize + 1];
    let offset = |nth: u32| mine[nth.min(count) as usize];
    let [begin, end] = [0, count].map(offset);

    let bounds: [_; CHECKED] =
        from_fn(|i| [0, 1].map(|side| offset(thread + (i * THREADS) as u32 + side)));
    let do_rise = bounds.iter().fold(true, |all, [begin, end]| all & (begin <= end));
    assert!(first > 0 || begin.into() == 0, "the first offset is not 0");
    assert!(begin.max(end) <= items, "an offset is past the end of the items");
    assert!(do_rise, "an offset is less than the one before it");
    if x + 1 == blocks.x {
        assert!(end == items, "the last offset is not the number of items");
        if thread == 0 && y == 0 {
            starts.set(starts.len() - 1, offsets.len() as u64 - 1);
        }
    }

    // The tiles that begin among these segments search them, while they are in the nearest cache.
    let place_of = |nth: u32| offset(nth).into() as usize + first + nth as usize;
    let mut tile = place_of(0).div_ceil(TILE) + y * THREADS + thread as usize;
    while tile * TILE < place_of(count) {
        unroll!(1);
        let (mut nth, mut step) = (0, count.next_power_of_two() / 2);
        while step > 0 {
            unroll!(1);
            nth += if place_of(nth + step) <= tile * TILE { step } else { 0 };
            step /= 2;
        }
        starts.set(tile, (first + nth as usize) as u64);
        tile += blocks.y * THREADS;
    }
}
