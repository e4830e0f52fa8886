//! Moves a chunk's items to their digits' buckets, a tile at a time.

use warpsmith::Pod;
use warpsmith::prelude::*;

use super::digits::{DIGITS, Digits};
use super::key::{Coding, Word};
use super::stage::{Stage, stage};
use super::tile::{Columns, Rows, THREADS, me};

/// Moves `from` into `to`, where the items with this thread's digit start at `cursor`.
#[inline(always)]
pub(super) fn scatter<K: Word, V: Pod, const N: usize, const PAIRS: bool>(
    mut from: Columns<K, V, PAIRS>,
    to: Columns<K, V, PAIRS>,
    digits: Digits<K>,
    coding: Coding,
    mut cursor: u32,
) {
    const { assert!(N.is_multiple_of(2), "a tile is written in two halves") };
    stage!(stage: Stage<K, V, PAIRS, THREADS, N, DIGITS>);
    let (shifts, thread) = (shared!([u32; DIGITS]), me().thread);
    let load_keys = |keys: &Cells<K>| Rows::<N>::of(keys.len()).load_last(keys);
    let mut keys = load_keys(from.keys);
    stage.clear();
    while !from.keys.is_empty() {
        let (len, rows) = (from.keys.len().min(THREADS * N), Rows::<N>::of(from.keys.len()));
        let (words, values) = (coding.encode_all(keys), from.load_values_last(rows));
        let advance = |start: u32, count: u32| {
            shifts.set(thread, cursor.wrapping_sub(start));
            cursor = cursor.wrapping_add(count);
        };
        let is_used = digits.is_mine_used();
        let places =
            stage.places::<{ DIGITS.ilog2() }>(digits.of_all(words), rows, is_used, advance);
        stage.fill(rows, places, words, values);
        from = from.part(len as u32, (from.keys.len() - len) as u32);
        keys = load_keys(from.keys);
        block().sync();

        let place_of = |word: K, at: usize| shifts.get(digits.of(word)).wrapping_add(at as u32);
        if len == THREADS * N {
            for first in [0, N / 2 * THREADS] {
                unroll!();
                write_out::<K, V, N, PAIRS>(
                    stage.items,
                    to,
                    first + thread,
                    N / 2,
                    place_of,
                    coding,
                );
            }
        } else {
            for at in (thread..len).step_by(THREADS) {
                unroll!(2);
                write_out::<K, V, 1, PAIRS>(stage.items, to, at, 1, place_of, coding);
            }
        }
    }
}

/// Stores `count` staged items, a block apart, with all their reads ahead of the stores.
#[inline(always)]
fn write_out<K: Word, V: Pod, const N: usize, const PAIRS: bool>(
    staged: Columns<K, V, PAIRS>,
    to: Columns<K, V, PAIRS>,
    first: usize,
    count: usize,
    place_of: impl Fn(K, usize) -> u32,
    coding: Coding,
) {
    let (mut words, mut values, mut places) = ([K::ONES; N], [V::zeroed(); N], [0; N]);
    for i in 0..count {
        unroll!();
        let at = first + i * THREADS;
        words[i] = staged.keys.get(at);
        places[i] = place_of(words[i], at) as usize;
        if PAIRS {
            values[i] = staged.values.get(at);
        }
    }
    let keys = coding.decode_all(words);
    for i in 0..count {
        unroll!();
        // Always true. Unlike a check that panics, it needs no branch.
        if places[i] < to.keys.len() {
            to.keys.set(places[i], keys[i]);
            if PAIRS {
                to.values.set(places[i], values[i]);
            }
        }
    }
}
