//! Orders a tile by digit in shared memory.
//!
//! Keys alone are ranked by an atomic each. Pairs must keep their order, so each warp matches its
//! digits and has counters of its own.

use core::array::from_fn;
use core::sync::atomic::Ordering::Relaxed;

use warpsmith::atomic::{Atomic, BlockScope};
use warpsmith::prelude::*;
use warpsmith::{Pod, WARP_SIZE};

use super::key::Word;
use super::tile::{Columns, Rows, me, sum_below, within};

const fn counter_bytes(pairs: bool, threads: usize, digits: usize) -> usize {
    digits * if pairs { threads / WARP_SIZE * size_of::<u16>() } else { size_of::<u32>() }
}

/// The dynamic shared memory of a [`Stage`]: its counters, words and values.
#[cfg(not(target_os = "cuda"))]
pub(super) const fn shared_bytes<K, V>(
    pairs: bool,
    shape: super::tile::Shape,
    digits: usize,
) -> usize {
    let item = size_of::<K>() + if pairs { size_of::<V>() } else { 0 };
    counter_bytes(pairs, shape.threads, digits) + shape.items() * item
}

/// The shared memory in which `T` threads order `N` items each by one of `D` digits.
#[derive(Clone, Copy)]
pub(super) struct Stage<'a, K, V, const PAIRS: bool, const T: usize, const N: usize, const D: usize>
{
    pub items: Columns<'a, K, V, PAIRS>,
    /// For keys alone: one for each digit.
    counters: &'a [Atomic<u32, BlockScope>],
    /// For pairs, in the same bytes: one for each warp and digit.
    warp_counters: &'a Cells<u16>,
}

/// Declares a [`Stage`], whose views cannot outlive the function that makes them.
macro_rules! stage {
    ($name:ident: $type:ty) => {
        let (words, values) = (dynamic_shared!(K), dynamic_shared!(V));
        let (counters, halves) = (dynamic_shared!(atomic _), dynamic_shared!(u16));
        let $name = <$type>::new(words, values, counters, halves);
    };
}
pub(super) use stage;

impl<'a, K: Word, V: Pod, const PAIRS: bool, const T: usize, const N: usize, const D: usize>
    Stage<'a, K, V, PAIRS, T, N, D>
{
    const WARPS: usize = T / WARP_SIZE;

    /// From views of all the dynamic shared memory.
    #[inline(always)]
    pub fn new(
        words: &'a Cells<K>,
        values: &'a Cells<V>,
        counters: &'a [Atomic<u32, BlockScope>],
        halves: &'a Cells<u16>,
    ) -> Self {
        let words_at = counter_bytes(PAIRS, T, D);
        let values_at = (words_at + T * N * size_of::<K>()) / size_of::<V>();
        let keys = words.slice(words_at / size_of::<K>()..).slice(..T * N);
        let values = if PAIRS { values.slice(values_at..).slice(..T * N) } else { values };
        let warp_counters = halves.slice(..words_at / size_of::<u16>());
        Self { items: Columns { keys, values }, counters: &counters[..D], warp_counters }
    }

    /// Readies it for a first tile, after other uses of shared memory. It ends in a barrier.
    #[inline(always)]
    pub fn clear(self) {
        block().sync();
        if !PAIRS {
            if me().thread < D {
                self.counters[me().thread].store(0, Relaxed);
            }
            block().sync();
        }
    }

    /// The items' places in the tile, by digit. Each of the first `D` threads has a digit, and
    /// `run` gets its start and count, which for the last digit may include rows that are lacking.
    #[inline(always)]
    pub fn places<const BITS: u32>(
        self,
        digits: [u32; N],
        rows: Rows<N>,
        is_mine_used: bool,
        run: impl FnOnce(u32, u32),
    ) -> [u32; N] {
        let (starts, thread) = (shared!([u32; D]), me().thread);
        if PAIRS {
            self.clear_own_counters();
        }
        let first = warp().shuffle(digits[0], 0);
        let differing = digits.iter().fold(0, |bits, digit| bits | digit ^ first);
        let packed = match PAIRS {
            _ if warp().all(differing == 0 && rows.has(N - 1)) => self.rank_alike(first),
            true => self.rank_in_warp::<BITS>(digits, rows),
            false => self.rank(digits, rows),
        };
        block().sync();
        let is_used = thread < D && is_mine_used;
        let count = match PAIRS {
            _ if !is_used => 0,
            true => (0..Self::WARPS).map(|warp| self.count_in(warp)).sum(),
            false => self.counters[thread].load(Relaxed),
        };
        let start = sum_below(count);
        if thread < D {
            run(start, count);
        }
        if is_used && PAIRS {
            self.start_warps(start);
        } else if thread < D && !PAIRS {
            starts.set(thread, start);
            self.counters[thread].store(0, Relaxed);
        }
        block().sync();
        let start_of =
            |digit| if PAIRS { self.own_counters().get(digit).into() } else { starts.get(digit) };
        let place = |packed: u32| start_of(packed as usize % D) + packed / D as u32;
        if rows.has(0) { packed.map(place) } else { packed }
    }

    /// Writes a tile to `to`, by digit. `record` gets where the run of this thread's digit ends.
    #[inline(always)]
    pub fn order<const BITS: u32>(
        self,
        (keys, values): ([K; N], [V; N]),
        digits: [u32; N],
        is_mine_used: bool,
        to: Columns<K, V, PAIRS>,
        record: impl FnOnce(u32),
    ) {
        let (len, rows) = (to.keys.len() as u32, Rows::<N>::of(to.keys.len()));
        let run = |start: u32, count: u32| record(len.min(start + count));
        self.fill(rows, self.places::<BITS>(digits, rows, is_mine_used, run), keys, values);
        block().sync();
        let (keys, values) = self.items.load(rows);
        to.store(rows, keys, values);
    }

    /// A digit and a rank among its like, in one register.
    #[inline(always)]
    fn pack(digit: u32, rank: u32) -> u32 {
        rank * D as u32 + digit
    }

    /// Ranks each item among the tile's with its digit, in any order.
    #[inline(always)]
    fn rank(self, digits: [u32; N], rows: Rows<N>) -> [u32; N] {
        let counter = |row: usize| &self.counters[digits[row] as usize % D];
        rows.map(|row, has| Self::pack(digits[row], counter(row).fetch_add(has.into(), Relaxed)))
    }

    #[inline(always)]
    fn own_counters(self) -> &'a Cells<u16> {
        self.warp_counters.slice(me().warp % Self::WARPS * D..).slice(..D)
    }

    /// Ranks a warp's items that all have one digit, for which atomics would queue.
    #[inline(always)]
    fn rank_alike(self, digit: u32) -> [u32; N] {
        let (lane, count, mut first) = (me().lane, WARP_SIZE * N, 0);
        if lane == 0 && PAIRS {
            self.own_counters().set(digit as usize % D, count as u16);
        } else if lane == 0 {
            first = self.counters[digit as usize % D].fetch_add(count as u32, Relaxed);
        }
        let first = warp().shuffle(first, 0) + lane as u32;
        from_fn(|row| Self::pack(digit, first + (row * WARP_SIZE) as u32))
    }

    #[inline(always)]
    fn clear_own_counters(self) {
        let (lane, wides) = (me().lane, dynamic_shared!(Wide<u32>));
        let per_warp = D * size_of::<u16>() / size_of::<Wide<u32>>();
        let wides = wides.slice(..Self::WARPS * per_warp);
        for i in 0..per_warp / WARP_SIZE {
            let first = me().warp % Self::WARPS * per_warp;
            wides.set(first + i * WARP_SIZE + lane, Wide([0; 4]));
        }
        warp().sync();
    }

    /// Ranks each item among the warp's earlier ones with its digit.
    #[inline(always)]
    fn rank_in_warp<const BITS: u32>(self, digits: [u32; N], rows: Rows<N>) -> [u32; N] {
        const { assert!(1 << BITS == D) };
        let (mine, lane) = (self.own_counters(), me().lane);
        // Items past the end rank last. They inflate a count only in a segment's last tile.
        let is_full = warp().all(rows.has(N - 1));
        let or_last = |row: usize| if rows.has(row) { digits[row] } else { D as u32 - 1 };
        let (digits, mut packed) = (if is_full { digits } else { from_fn(or_last) }, [0; N]);
        if warp().any(rows.has(0)) {
            for (digit, packed) in digits.into_iter().zip(&mut packed) {
                unroll!();
                let (same, counter) = (warp().match_low_bits::<BITS>(digit), digit as usize % D);
                let rank = u32::from(mine.get(counter)) + (same & !(u32::MAX << lane)).count_ones();
                warp().sync();
                if same >> lane == 1 {
                    mine.set(counter, (rank + 1) as u16);
                }
                warp().sync();
                *packed = Self::pack(digit, rank);
            }
        }
        packed
    }

    #[inline(always)]
    fn count_in(self, warp: usize) -> u32 {
        self.warp_counters.get(warp * D + me().thread % D).into()
    }

    /// Replaces the warps' counts of this thread's digit by where their items start.
    #[inline(always)]
    fn start_warps(self, mut start: u32) {
        const BATCH: usize = 4;
        for first in (0..Self::WARPS).step_by(BATCH) {
            unroll!();
            let counts: [u32; BATCH] = from_fn(|i| self.count_in(first + i));
            for (i, count) in counts.into_iter().enumerate() {
                unroll!();
                self.warp_counters.set((first + i) * D + me().thread % D, start as u16);
                start += count;
            }
        }
    }

    #[inline(always)]
    pub fn fill(self, rows: Rows<N>, places: [u32; N], words: [K; N], values: [V; N]) {
        rows.for_each(|row| {
            self.items.keys.set(within(places[row], T * N), words[row]);
            if PAIRS {
                self.items.values.set(within(places[row], T * N), values[row]);
            }
        });
    }
}
