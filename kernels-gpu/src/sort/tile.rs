//! What the phases of a sort share: how a block holds a tile, and two collectives.
//!
//! Each warp holds `32 * N` consecutive items, as `N` rows of one item a lane.

use core::array::from_fn;

use warpsmith::prelude::*;
use warpsmith::{Pod, WARP_SIZE};

use super::key::Word;

/// The threads of a block that splits segments, and the most that sort one on chip.
pub const THREADS: usize = 512;
pub(super) const WARPS: usize = THREADS / WARP_SIZE;

/// A thread's ranks.
pub(super) struct Me {
    pub thread: usize,
    pub warp: usize,
    pub lane: usize,
}

/// Reads them afresh. These kernels loop over many phases, and would spill what each works out
/// from a rank if that were done once, ahead of the loop.
#[inline(always)]
pub(super) fn me() -> Me {
    let thread = block().fresh_rank();
    Me { thread, warp: thread / WARP_SIZE, lane: thread % WARP_SIZE }
}

/// The threads of a block, and the items that each holds.
#[cfg(not(target_os = "cuda"))]
#[derive(Clone, Copy)]
pub struct Shape {
    pub threads: usize,
    pub rows: usize,
}

#[cfg(not(target_os = "cuda"))]
impl Shape {
    pub const fn items(self) -> usize {
        self.threads * self.rows
    }
}

/// Keys and their values. In a sort of keys alone the values are never touched.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a, K, V, const PAIRS: bool> {
    pub keys: &'a Cells<K>,
    pub values: &'a Cells<V>,
}

impl<K: Pod, V: Pod, const PAIRS: bool> Columns<'_, K, V, PAIRS> {
    #[inline(always)]
    pub fn part(self, start: u32, len: u32) -> Self {
        let values = if PAIRS { part(self.values, start, len) } else { self.values };
        Self { keys: part(self.keys, start, len), values }
    }

    /// This thread's keys and values of a tile.
    #[inline(always)]
    pub fn load<const N: usize>(self, rows: Rows<N>) -> ([K; N], [V; N]) {
        (rows.load(self.keys), if PAIRS { rows.load(self.values) } else { [V::zeroed(); N] })
    }

    /// [`load`](Self::load) for global memory that is not read again.
    #[inline(always)]
    pub fn load_last<const N: usize>(self, rows: Rows<N>) -> ([K; N], [V; N]) {
        (rows.load_last(self.keys), self.load_values_last(rows))
    }

    #[inline(always)]
    pub fn load_values_last<const N: usize>(self, rows: Rows<N>) -> [V; N] {
        if PAIRS { rows.load_last(self.values) } else { [V::zeroed(); N] }
    }

    #[inline(always)]
    pub fn store<const N: usize>(self, rows: Rows<N>, keys: [K; N], values: [V; N]) {
        rows.store(self.keys, |row| keys[row]);
        if PAIRS {
            rows.store(self.values, |row| values[row]);
        }
    }
}

#[inline(always)]
pub(super) fn part<T: Pod>(cells: &Cells<T>, start: u32, len: u32) -> &Cells<T> {
    cells.slice(start as usize..).slice(..len as usize)
}

/// This thread's items of a tile.
#[derive(Clone, Copy)]
pub(super) struct Rows<const N: usize> {
    first: u32,
    /// The items of the tile from `first` on. Rows compare it with constants, and so cost no
    /// registers for their places.
    left: u32,
}

impl<const N: usize> Rows<N> {
    /// Of a tile that holds the first of `len` items.
    #[inline(always)]
    pub fn of(len: usize) -> Self {
        let thread = me().thread % THREADS;
        let first = (thread / WARP_SIZE * WARP_SIZE * N + thread % WARP_SIZE) as u32;
        let first = first.min(len as u32);
        Self { first, left: len as u32 - first }
    }

    /// The items from its first on.
    #[inline(always)]
    fn part<T: Pod>(self, tile: &Cells<T>) -> &Cells<T> {
        part(tile, self.first, self.left)
    }

    #[inline(always)]
    pub fn has(self, row: usize) -> bool {
        ((row * WARP_SIZE) as u32) < self.left
    }

    /// The place in the tile of a row that it has.
    #[inline(always)]
    pub fn place(self, row: usize) -> u32 {
        self.first + (row * WARP_SIZE) as u32
    }

    /// Visits the rows that it has, with no branches between them if that is all.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        if self.has(N - 1) {
            for row in 0..N {
                unroll!();
                visit(row);
            }
        } else if self.has(0) {
            for row in 0..N - 1 {
                unroll!();
                if self.has(row) {
                    visit(row);
                }
            }
        }
    }

    /// Makes something of each row, and of whether it has that row. If it has none, all are zero.
    /// Unlike branches around single rows, this keeps the code short.
    #[inline(always)]
    pub fn map<T: Pod>(self, make: impl Fn(usize, bool) -> T) -> [T; N] {
        match (self.has(N - 1), self.has(0)) {
            (true, _) => from_fn(|row| make(row, true)),
            (_, true) => from_fn(|row| make(row, self.has(row))),
            _ => [T::zeroed(); N],
        }
    }

    /// Reads its items. Rows that it lacks hold nothing in particular.
    #[inline(always)]
    pub fn load<T: Pod>(self, from: &Cells<T>) -> [T; N] {
        self.load_by(from, |from, at| from.get(at))
    }

    /// [`load`](Self::load) for global memory that is not read again, which the caches then drop first.
    #[inline(always)]
    pub fn load_last<T: Pod>(self, from: &Cells<T>) -> [T; N] {
        self.load_by(from, |from, at| from.get_streaming(at))
    }

    #[inline(always)]
    fn load_by<T: Pod>(self, from: &Cells<T>, read: impl Fn(&Cells<T>, usize) -> T) -> [T; N] {
        let from = self.part(from);
        self.map(|row, has| read(from, if has { row * WARP_SIZE } else { 0 }))
    }

    #[inline(always)]
    pub fn store<T: Pod>(self, to: &Cells<T>, item: impl Fn(usize) -> T) {
        let to = self.part(to);
        self.for_each(|row| to.set(row * WARP_SIZE, item(row)));
    }
}

/// Bounds an index that is known to be in range, which is cheaper than checking it.
#[inline(always)]
pub(super) fn within(index: u32, len: usize) -> usize {
    index.min(len as u32 - 1) as usize
}

/// The sum of the lower ranks' values. It has one barrier, and needs another before its next use.
#[inline(always)]
pub(super) fn sum_below(value: u32) -> u32 {
    let (totals, mine, lane) = (shared!([u32; WARPS]), me().warp % WARPS, me().lane);
    let through = warp().scan(value, u32::wrapping_add);
    if lane == WARP_SIZE - 1 {
        totals.set(mine, through);
    }
    block().sync();
    warp().sum(if lane < mine { totals.get(lane) } else { 0 }) + through - value
}

/// The least `low` and the greatest `high` of the block. Barriers are as in [`sum_below`].
#[inline(always)]
pub(super) fn extremes<K: Word>(low: K, high: K) -> [K; 2] {
    let ranges = shared!([[K; 2]; WARPS]);
    let of_warp = |[low, high]: [K; 2]| [warp().min(low), warp().max(high)];
    let range = of_warp([low, high]);
    if me().lane == 0 {
        ranges.set(me().warp % WARPS, range);
    }
    block().sync();
    of_warp(ranges.get(me().lane.min(block().warp_count() - 1) % WARPS))
}

/// Writes each item at its `place`, unless that is past the end.
#[inline(always)]
pub(super) fn store<T: Pod, const N: usize>(
    to: &Cells<T>,
    items: [T; N],
    place: impl Fn(usize) -> usize,
) {
    for (index, item) in items.into_iter().enumerate() {
        unroll!();
        if place(index) < to.len() {
            to.set(place(index), item);
        }
    }
}
