//! Brings the last level's buckets home, sorted if they fit on chip.

use warpsmith::prelude::*;

use super::bucket::Sums;
use super::{Bucket, Level, segment_counter};
use crate::Element;
use crate::sort::key::Word;
use crate::sort::tile::{Columns, Rows};
use crate::sort::work::my_entries;
use crate::sort::{gather, on_chip};

/// The note of a part of a bucket that is too long, and is only copied.
pub(super) const ONLY_COPY: u32 = 1;

/// A leaf has up to `N` items for each of `T` threads.
#[kernel(block = T, max_registers = REGISTERS, overlap)]
#[allow(clippy::too_many_arguments)]
pub fn sort_leaves<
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
    leaves: &[Bucket],
    sums: &[u32],
    level: Level,
) {
    let from = Columns::<K, V, PAIRS> { keys, values };
    let to = Columns::<K, V, PAIRS> { keys: to_keys, values: to_values };
    let sums = Sums { table: sums, level: &level };
    for entry in my_entries(counters[segment_counter(level.index + 1)]) {
        let mut leaf = leaves[entry as usize];
        if leaf.rows[1] - leaf.rows[0] > 2 * T as u32 {
            leaf = leaf.narrowed(sums);
        }
        let (keys, values) = gather::load(from, leaf.sources::<N>(sums));
        let to = to.part(leaf.start, leaf.len);
        if leaf.note == ONLY_COPY {
            to.store(Rows::of(leaf.len as usize), keys, values);
        } else {
            on_chip::sort_loaded(keys, values, to, level.coding);
        }
    }
}
