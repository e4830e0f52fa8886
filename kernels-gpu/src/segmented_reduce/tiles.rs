//! Shares segments of any lengths evenly among blocks.
//!
//! Picture the items in a line, with a marker after each segment's last. A tile is [`TILE`]
//! consecutive places of that line, so neither a long segment nor a run of empty ones is left to
//! one block. [`find_tile_starts`] says where each tile begins, [`reduce_tile`] reduces one, and
//! [`add_carries`] completes the segments that span several.

use core::array::from_fn;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use warpsmith::prelude::*;
use warpsmith::{Pod, WARP_SIZE};

/// The threads of a block in each of the three steps.
pub const THREADS: usize = 128;
/// A thread's items. An odd count keeps the threads' runs in different banks of shared memory.
pub const ITEMS: usize = 15;
const RUN: u32 = ITEMS as u32;
/// The items and segments of a tile, together.
pub const TILE: usize = THREADS * ITEMS;
/// The offsets that a block of [`find_tile_starts`] takes.
pub const OFFSETS_PER_BLOCK: usize = 4 * THREADS;
/// The most starts that one thread writes alone.
const FEW_STARTS: u32 = 8;
/// The most carries that one thread combines alone.
const FEW_CARRIES: usize = 32;

/// How many tiles there are.
pub const fn tile_count(items: usize, segments: usize) -> usize {
    (items + segments).div_ceil(TILE)
}

/// Sets `starts[t]` to the number of segments that end before tile `t`. A block takes
/// [`OFFSETS_PER_BLOCK`] offsets. Panics unless they rise from 0 to `items`.
#[kernel(block = THREADS, overlap)]
pub fn find_tile_starts(offsets: &[u32], items: u32, starts: &Cells<u32>) {
    let (first, last) =
        (grid().block_rank() * OFFSETS_PER_BLOCK + block().rank(), offsets.len() - 1);
    let bounds: [_; OFFSETS_PER_BLOCK / THREADS] =
        from_fn(|i| [0, 1].map(|side| offsets[last.min(first + i * THREADS + side)]));
    for (i, [begin, end]) in bounds.into_iter().enumerate() {
        unroll!();
        let segment = first + i * THREADS;
        assert!(segment > 0 || begin == 0, "the first offset is not 0");
        assert!(end <= items, "an offset is past the end of the items");
        assert!(begin <= end, "an offset is less than the one before it");
        assert!(segment < last || end == items, "the last offset is not the number of items");
        let mut tiles =
            [tile_count(begin as usize, segment), tile_count(end as usize, segment + 1)];
        if segment >= last {
            tiles[1] = if segment == last { starts.len() } else { tiles[0] };
        }
        set_starts(starts, tiles.map(|tile| tile as u32), segment as u32);
    }
}

/// Writes each lane's `segment` to its range of tiles. The whole warp serves a long range.
#[inline(always)]
fn set_starts(starts: &Cells<u32>, [first, past]: [u32; 2], segment: u32) {
    if first < past {
        starts.set(first as usize, segment);
    }
    let is_long = past - first > FEW_STARTS;
    for tile in first + 1..if is_long { first } else { past } {
        unroll!(1);
        starts.set(tile as usize, segment);
    }
    for owner in set_bits(warp().ballot(is_long)) {
        let [first, past, segment] = warp().shuffle([first, past, segment], owner);
        for tile in (first as usize + 1 + warp().rank()..past as usize).step_by(WARP_SIZE) {
            unroll!(1);
            starts.set(tile, segment);
        }
    }
}

#[inline(always)]
fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// This thread's elements of the [`TILE`] from `start` on, [`THREADS`] apart, with `fill` past the
/// end of `from`. Reading into the next tile is cheaper than a test before every load.
#[inline(always)]
pub fn striped<T: Copy>(from: &[T], start: usize, fill: T, load: impl Fn(&T) -> T) -> [T; ITEMS] {
    let (thread, rest) = (block().of::<THREADS>().rank(), &from[start..]);
    match rest.first_chunk::<TILE>() {
        Some(tile) => from_fn(|i| load(&tile[i * THREADS + thread])),
        None => from_fn(|i| rest.get(i * THREADS + thread).map_or(fill, &load)),
    }
}

/// Gives items that were read as [`striped`] does their places in the tile.
#[inline(always)]
pub fn with_places<T: Copy>(items: [T; ITEMS]) -> [(usize, T); ITEMS] {
    from_fn(|i| (i * THREADS + block().of::<THREADS>().rank(), items[i]))
}

/// Reduces this block's tile. `load` is given the tile's first item and the number of its items,
/// and gives this thread's share with the place of each, so that the block fills all [`TILE`] places.
///
/// Each segment that ends in the tile gets, in `totals`, the total of its items there. The tile's
/// element of `carries` gets that of the items after the last such segment.
#[inline(always)]
pub fn reduce_tile<T: Pod>(
    (offsets, starts): (&[u32], &[u32]),
    load: impl FnOnce(usize, u32) -> [(usize, T); ITEMS],
    (identity, op): (T, impl Fn(T, T) -> T),
    (totals, carries): (&Cells<T>, &Cells<T>),
) {
    let (block, tile) = (block().of::<THREADS>(), grid().block_rank());
    let (staged, through) = (shared!([T; TILE]), shared!([T; THREADS]));
    let (thread, last_items) = (block.rank(), shared!(atomic [AtomicU32; THREADS]));

    last_items[thread].store(0, Relaxed);
    block.sync();

    // `open` is the segment that the next tile goes on with, or one past the last.
    let (open, first) = (starts[tile + 1], starts[tile]);
    let (ends, last) = (open - first, offsets.len() - 1);
    let start = (tile * TILE - first as usize) as u32;
    let len = (TILE as u32).saturating_sub(ends);
    let offsets_of =
        |nth: u32| [0, 1].map(|side| offsets[last.min(first as usize + nth as usize + side)]);
    // Most threads have one segment at most, whose offsets are then on their way with the items.
    let first_offsets = offsets_of(ends.min(thread as u32));
    // Visits this thread's segments, and the part of each that lies among the tile's items.
    let each_part = |visit: &dyn Fn(u32, [u32; 2])| {
        let (mut nth, mut bounds) = (thread as u32, first_offsets);
        while nth <= ends {
            unroll!(1);
            visit(nth, bounds.map(|offset| offset.saturating_sub(start).min(len)));
            nth += THREADS as u32;
            if nth <= ends {
                bounds = offsets_of(nth);
            }
        }
    };

    for (place, item) in load(start as usize, len) {
        unroll!();
        staged.set(place, item);
    }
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
        if nth < ends {
            totals.set((first + nth) as usize, total)
        } else {
            carries.set(tile, total)
        }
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

/// Completes each segment that began before the tile in which it ends, with a thread a tile.
#[inline(always)]
pub fn add_carries<T: Pod>(
    (offsets, starts): (&[u32], &[u32]),
    carries: &[T],
    (identity, op): (T, impl Fn(T, T) -> T),
    totals: &Cells<T>,
) {
    let (tile, thread) = (grid().rank(), block().rank());
    let (mut segment, mut from) = (0, tile);
    if let Some(&[first, open]) = starts.get(tile..tile + 2)
        && first < open
    {
        segment = first as usize;
        from = (offsets[segment] as usize + segment) / TILE;
    }
    let fold = |carries: &[T]| {
        let mut total = identity;
        for &carry in carries {
            unroll!(8);
            total = op(total, carry);
        }
        total
    };
    let is_long = tile - from > FEW_CARRIES;
    if from < tile && !is_long {
        totals.set(segment, op(fold(&carries[from..tile]), totals.get(segment)));
    }
    if !block().any(is_long) {
        return;
    }
    // Long runs are further apart than a warp is wide, so each warp has one at most.
    const { assert!(FEW_CARRIES >= WARP_SIZE) };
    let long_runs = shared!([[usize; 3]; THREADS / WARP_SIZE]);
    if is_long | (!warp().any(is_long) && warp().rank() == 0) {
        long_runs.set(block().warp_rank(), [segment, if is_long { from } else { tile }, tile]);
    }
    block().sync();
    for warp in 0..THREADS / WARP_SIZE {
        unroll!(1);
        let [segment, from, to] = long_runs.get(warp);
        if from < to {
            let share = (to - from).div_ceil(THREADS);
            let mine = to.min(from + thread * share)..to.min(from + (thread + 1) * share);
            let before = block().reduce(fold(&carries[mine]), &op);
            if thread == 0 {
                totals.set(segment, op(before, totals.get(segment)));
            }
        }
    }
}
