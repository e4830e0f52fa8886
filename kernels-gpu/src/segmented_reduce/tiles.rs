//! Shares segments of any lengths evenly among blocks.
//!
//! Picture the items in a line, with a marker after each segment's last. A tile is [`TILE`]
//! consecutive places of that line, so neither a long segment nor a run of empty ones is left to
//! one block. A list of `starts` says how many segments end before each tile. [`reduce_tile`]
//! reduces one, and [`add_carries`](super::carries::add_carries) completes the segments that span
//! several.

use core::array::from_fn;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use warpsmith::cache::load_streaming;
use warpsmith::prelude::*;
use warpsmith::{Pod, WARP_SIZE};

/// The usual threads of a block.
pub const THREADS: usize = 128;
/// A thread's items. An odd count keeps the threads' runs in different banks of shared memory.
pub const ITEMS: usize = 15;
const RUN: u32 = ITEMS as u32;
/// The items and segments of such a block's tile, together.
pub const TILE: usize = THREADS * ITEMS;

/// Segments that have been shared out among tiles.
#[derive(Clone, Copy)]
pub struct Segments<'a> {
    /// The offsets, as words.
    pub offsets: &'a [u32],
    /// Whether each has two words, the low one first.
    pub are_wide: bool,
    /// For each tile, and for the end, how many segments end before it.
    pub starts: &'a [u64],
}

impl Segments<'_> {
    /// Where a segment begins, modulo 2^32. Past the last one, where that ends.
    #[inline(always)]
    fn low_offset(self, segment: usize) -> u32 {
        let words = usize::from(self.are_wide) + 1;
        self.offsets[(segment << u32::from(self.are_wide)).min(self.offsets.len() - words)]
    }

    /// Where a segment begins.
    #[inline(always)]
    pub(super) fn offset(self, segment: usize) -> usize {
        let high = if self.are_wide { self.offsets[2 * segment + 1] } else { 0 };
        (high as usize) << u32::BITS | self.low_offset(segment) as usize
    }
}

/// This thread's elements of the [`TILE`] from `start` on, [`THREADS`] apart, with `fill` past the
/// end of `from`. Reading into the next tile is cheaper than a test before every load.
///
/// They are read once, and must not push what is read again out of the caches.
#[inline(always)]
pub fn striped<T: Pod>(from: &[T], start: usize, fill: T) -> [T; ITEMS] {
    let (thread, rest) = (block().of::<THREADS>().rank(), &from[start..]);
    match rest.first_chunk::<TILE>() {
        Some(tile) => from_fn(|i| load_streaming(&tile[i * THREADS + thread])),
        None => from_fn(|i| rest.get(i * THREADS + thread).map_or(fill, load_streaming)),
    }
}

/// Reduces the tile of this block of `THREADS`. `stage` is given the tile's first item and the
/// most that it has, and the block fills all of the cells, with the items first.
///
/// Each segment that ends in the tile gets, in `totals`, the total of its items there. The tile's
/// element of `carries` gets that of the items after the last such segment.
#[inline(always)]
pub fn reduce_tile<T: Pod, const THREADS: usize>(
    segments: Segments,
    stage: impl FnOnce(usize, u32, &Cells<T>),
    (identity, op): (T, impl Fn(T, T) -> T),
    (totals, carries): (&Cells<T>, &Cells<T>),
) {
    let (block, tile) = (block().of::<THREADS>(), grid().block_rank());
    let (staged, through) = (shared!([[T; ITEMS]; THREADS]), shared!([T; THREADS]));
    let staged = staged.flatten();
    let (thread, last_items) = (block.rank(), shared!(atomic [AtomicU32; THREADS]));

    // `open` is the segment that the next tile goes on with, or one past the last.
    let (open, first) = (segments.starts[tile + 1] as usize, segments.starts[tile] as usize);
    last_items[thread].store(0, Relaxed);
    block.sync();

    let (ends, start) = ((open - first) as u32, tile * THREADS * ITEMS - first);
    let len = (THREADS as u32 * RUN).saturating_sub(ends);
    let offsets_of = |nth: u32| [0, 1].map(|side| segments.low_offset(first + nth as usize + side));
    // Most threads have one segment at most, whose offsets are then on their way with the items.
    let first_offsets = offsets_of(ends.min(thread as u32));
    // Visits this thread's segments, and the part of each that lies among the tile's items.
    let each_part = |visit: &dyn Fn(u32, [u32; 2])| {
        let (mut nth, mut bounds) = (thread as u32, first_offsets);
        while nth <= ends {
            unroll!(1);
            let [begin, end] = bounds.map(|offset| offset.wrapping_sub(start as u32).min(len));
            visit(nth, [if nth == 0 { 0 } else { begin }, if nth == ends { len } else { end }]);
            nth += THREADS as u32;
            if nth <= ends {
                bounds = offsets_of(nth);
            }
        }
    };

    stage(start, len, staged);
    each_part(&|_, [begin, end]| {
        if begin < end {
            last_items[((end - 1) / RUN) as usize].fetch_or(1 << ((end - 1) % RUN), Relaxed);
        }
    });
    block.sync();

    let (mine, mut total) = (last_items[thread].load(Relaxed), identity);
    let run: [T; ITEMS] = from_fn(|i| staged.get(thread * ITEMS + i));
    for (i, item) in run.into_iter().enumerate() {
        unroll!();
        total = op(total, item);
        if mine >> i & 1 != 0 {
            staged.set(thread * ITEMS + i, total);
            total = identity;
        }
    }
    through.set(thread, scan_open_segments(total, mine != 0, &op));
    block.sync();

    each_part(&|nth, [begin, end]| {
        let mut total = identity;
        if begin < end {
            total = staged.get((end - 1) as usize);
            let mut owner = (end - 1) / RUN;
            while begin < owner * RUN {
                total = op(through.get((owner - 1) as usize), total);
                owner = (owner - 1) / WARP_SIZE as u32 * WARP_SIZE as u32;
            }
        }
        if nth < ends { totals.set(first + nth as usize, total) } else { carries.set(tile, total) }
    });
}

/// Combines `value` with those of the lanes below, back to the nearest lane that `restarts`.
#[inline(always)]
fn scan_open_segments<T: Pod>(mut value: T, restarts: bool, op: impl Fn(T, T) -> T) -> T {
    let at_or_below = (warp().ballot(restarts) | 1) << (WARP_SIZE - 1 - warp().rank());
    for step in 0..WARP_SIZE.ilog2() {
        let before = warp().shuffle_up(value, 1 << step);
        if at_or_below.leading_zeros() >= 1 << step {
            value = op(before, value);
        }
    }
    value
}
