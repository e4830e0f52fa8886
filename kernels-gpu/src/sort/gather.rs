//! Reads a bucket that lies in runs, one in each of many tiles that are ordered by digit.
//!
//! An item's *place* is where it would be had every run been moved to its bucket, and its *source*
//! is where it is. Writing the runs to their places would need a pass to count first, and is slow
//! in itself: L2 fetches every sector that a store covers only in part.

use core::array::from_fn;
use core::sync::atomic::Ordering::Relaxed;

use warpsmith::atomic::{Atomic, BlockScope};
use warpsmith::prelude::*;
use warpsmith::{Pod, WARP_SIZE};

use super::tile::{Columns, THREADS, me, within};

/// The most items that a thread gathers.
const MOST_ITEMS: usize = 32;

/// The places of a bucket's items from one tile, and what turns them into sources.
pub(super) struct Run {
    pub start: u32,
    pub end: u32,
    pub shift: u32,
}

/// The sources of this thread's [rows](super::tile::Rows) of the `len` places from `start` on,
/// which lie in a range of `runs`. It takes a word of shared memory for each item.
///
/// A thread for each run marks where it starts, and where it enters a warp's items. An item
/// then takes the shift at the nearest mark before it.
#[inline(always)]
pub(super) fn sources<const N: usize>(
    start: u32,
    len: u32,
    runs: [u32; 2],
    run_of: impl Fn(u32) -> Run,
) -> [u32; N] {
    const { assert!(N <= MOST_ITEMS) };
    const ROW: u32 = WARP_SIZE as u32;
    // A row keeps its shifts backwards, so that a count of leading zeros finds them.
    const BACKWARDS: u32 = ROW - 1;
    let marks = shared!(atomic [Atomic<u32, BlockScope>; THREADS / WARP_SIZE * MOST_ITEMS]);
    let (all, capacity) = (dynamic_shared!(u32), block().size() * N);
    let (shifts, thread) = (all.slice(..capacity), me().thread);
    let own_marks = &marks[me().warp * N..][..N];
    warp().sync();
    if me().lane < N {
        own_marks[me().lane].store(0, Relaxed);
    }
    let run_or_none = |index: u32| match index < runs[1] {
        true => run_of(index),
        false => Run { start: 0, end: 0, shift: 0 },
    };
    let mut index = runs[0] + thread as u32;
    let mut run = run_or_none(index);
    block().sync();
    while index < runs[1] {
        let inside = |place: u32| place.saturating_sub(start).min(len);
        let (mut at, end) = (inside(run.start), inside(run.end));
        if at < end {
            marks[within(at / ROW, marks.len())].fetch_or(1 << (at % ROW), Relaxed);
        }
        while at < end {
            unroll!(1);
            shifts.set(within(at ^ BACKWARDS, capacity), run.shift.wrapping_add(start));
            at = (at + 1).next_multiple_of(ROW * N as u32);
        }
        index += block().size() as u32;
        run = run_or_none(index);
    }
    block().sync();

    let (first, lane) = (me().warp * N * WARP_SIZE, me().lane as u32);
    let own_shifts = shifts.slice(first..).slice(..N * WARP_SIZE);
    let has_items = (first as u32) < len;
    // Each lane brings the nearest mark's shift to the start of one row.
    let row = me().lane;
    let in_row = if row < N { own_marks[row].load(Relaxed) } else { 0 };
    let earlier_row = (warp().ballot(in_row != 0) & !(u32::MAX << lane) | 1).ilog2();
    let nearest = warp().shuffle(lane * ROW + (in_row | 1).ilog2(), earlier_row as usize);
    let is_unmarked = has_items && (1..N).contains(&row) && in_row % 2 == 0;
    if is_unmarked {
        let shift = own_shifts.get(within(nearest ^ BACKWARDS, N * WARP_SIZE));
        own_shifts.set(row * WARP_SIZE + BACKWARDS as usize, shift);
    }
    warp().sync();
    let source = |row: usize| {
        let nearest =
            (own_marks[row].load(Relaxed) & u32::MAX >> (ROW - 1 - lane) | 1).leading_zeros();
        let shift = own_shifts.slice(row * WARP_SIZE..).get(nearest as usize);
        shift.wrapping_add((first + row * WARP_SIZE) as u32 + lane)
    };
    if has_items { from_fn(source) } else { [start; N] }
}

/// Loads the keys and values at `sources`. One past the end gives the last.
#[inline(always)]
pub(super) fn load<K: Pod, V: Pod, const PAIRS: bool, const N: usize>(
    from: Columns<K, V, PAIRS>,
    sources: [u32; N],
) -> ([K; N], [V; N]) {
    let from = from.part(0, from.keys.len() as u32);
    let last = from.keys.len().checked_sub(1).expect("there are no items to gather");
    let sources = sources.map(|source| last.min(source as usize));
    let keys = sources.map(|source| from.keys.get(source));
    (keys, sources.map(|source| if PAIRS { from.values.get(source) } else { V::zeroed() }))
}
