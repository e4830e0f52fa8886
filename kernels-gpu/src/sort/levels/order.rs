//! Orders each tile of a level by digit.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;
use warpsmith::atomic::Atomic;
use warpsmith::prelude::*;

use super::bucket::Sums;
use super::{Bucket, DIGITS, IS_UNSORTED, Level, Split, splitters_of, tile_counter};
use crate::Element;
use crate::sort::gather;
use crate::sort::key::{Coding, Word};
use crate::sort::stage::{Stage, stage};
use crate::sort::tile::{Columns, Rows, THREADS, me, within};
use crate::sort::work::my_entries;

/// Writes each tile at its places in `to_keys` and `to_values`, and where its runs end in a row
/// of `ends`. If `keys` is empty, the first level works in place.
///
/// A tile has `N` items for each of `T` threads, and `REGISTERS` sets how many blocks run at once.
#[kernel(block = T, max_registers = REGISTERS, overlap)]
#[allow(clippy::too_many_arguments)]
pub fn order_tiles<
    K: Word,
    V: Element,
    const PAIRS: bool,
    const T: usize,
    const N: usize,
    const REGISTERS: usize,
>(
    keys: &Cells<K>,
    values: &Cells<V>,
    to_keys: &Cells<K>,
    to_values: &Cells<V>,
    counters: &[u32],
    tiles: &[Bucket],
    sums: &[u32],
    splits: &[Split],
    splitters: &[K],
    ends: &Cells<u16>,
    level: Level,
) {
    let to = Columns::<K, V, PAIRS> { keys: to_keys, values: to_values };
    let from = if keys.is_empty() { to } else { Columns { keys, values } };
    let whole = Bucket { len: to_keys.len() as u32, ..Bucket::zeroed() };
    stage!(stage: Stage<K, V, PAIRS, T, N, DIGITS>);
    let (size, tree) = ((T * N) as u32, shared!([K; DIGITS]));
    let count = counters[tile_counter(level.index)] * counters[IS_UNSORTED];
    for entry in my_entries(count) {
        let tile = if level.index == 0 { whole.part(entry, size) } else { tiles[entry as usize] };
        let (split, rows) = (splits[tile.note as usize], Rows::<N>::of(tile.len as usize));
        let (keys, values) = match level.index {
            0 => from.part(tile.start, tile.len).load_last(rows),
            _ => gather::load(from, tile.sources::<N>(Sums { table: sums, level: &level })),
        };
        if split.has_splitters != 0 {
            plant(tree, splitters_of(tile.note, splitters));
        }
        stage.clear();

        let words = level.coding.encode_all(keys);
        let digits = match split.has_splitters {
            0 => split.even_digits().of_all(words),
            _ => search(tree, words),
        };
        let row = split.row_shift.wrapping_add(tile.start / size) as usize;
        let record = |end: u32| ends.set(row * DIGITS + me().thread, end as u16);
        let to = to.part(tile.start, tile.len);
        stage.order::<{ DIGITS.ilog2() }>((keys, values), digits, true, to, record);
    }
}

/// Lays splitters out as a search tree, level by level, which spreads each step over the banks.
#[inline(always)]
fn plant<K: Word>(tree: &Cells<K>, splitters: &[K]) {
    let digit = me().thread;
    if (1..DIGITS).contains(&digit) {
        tree.set((DIGITS + digit) >> digit.trailing_zeros() >> 1, splitters[digit]);
    }
}

/// How many of the splitters each word reaches.
#[inline(always)]
fn search<K: Word, const N: usize>(tree: &Cells<K>, words: [K; N]) -> [u32; N] {
    let mut nodes = [1; N];
    for _ in 0..DIGITS.ilog2() {
        unroll!(1);
        for (node, word) in nodes.iter_mut().zip(words) {
            unroll!();
            *node = 2 * *node + u32::from(tree.get(*node as usize % DIGITS) <= word);
        }
    }
    nodes.map(|node| node % DIGITS as u32)
}

/// Looks for a key that exceeds the next, until one is known.
#[kernel(block = THREADS, overlap)]
pub fn check_order<K: Word>(keys: &[K], counters: &[Atomic<u32>], coding: Coding) {
    const ROWS: usize = 8;
    let (is_unsorted, len) = (&counters[IS_UNSORTED], keys.len() as u32);
    assert!(len > 0);
    let keys = &keys[..len as usize];
    if warp().any(is_unsorted.load(Relaxed) != 0) {
        return;
    }
    for tile in my_entries(len.div_ceil((THREADS * ROWS) as u32)) {
        let is_known = is_unsorted.load(Relaxed) != 0;
        let first = tile * (THREADS * ROWS) as u32 + me().thread as u32;
        let words = |ahead: usize| -> [K; ROWS] {
            let at = |row: usize| first.saturating_add((row * THREADS + ahead) as u32);
            coding.encode_all(core::array::from_fn(|row| keys[within(at(row), keys.len())]))
        };
        let falls = words(0).into_iter().zip(words(1)).fold(false, |falls, (a, b)| falls | (a > b));
        if warp().any(falls | is_known) {
            if me().lane == 0 {
                is_unsorted.store(1, Relaxed);
            }
            return;
        }
    }
}
