//! A long sort, as a few lean kernels for each level of splits.
//!
//! A level [chooses](choose) each segment's digits, [orders](order) every tile by digit where it
//! lies, and [sums](sums) the tiles' runs. Whoever reads a [bucket] next gathers it from those runs:
//! the next level, or the kernel that sorts the [leaves].

mod bucket;
pub(super) mod choose;
pub(super) mod leaves;
pub(super) mod order;
#[cfg(not(target_os = "cuda"))]
mod schedule;
pub(super) mod sums;

pub use bucket::Bucket;
use bytemuck::{Pod, Zeroable};
use warpsmith::prelude::*;

use super::digits::Digits;
use super::key::{Coding, Word};
use super::work::COUNTERS;

/// The most digits of a split.
const DIGITS: usize = 256;

/// What the host decides about a level.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Level {
    /// How keys become words.
    coding: Coding,
    /// The levels before it.
    index: u32,
    /// The digits of each split, unless this is the last level.
    fan: u32,
    /// The length of leaf that the last level aims for.
    leaf_target: u32,
    /// The longest bucket that the leaves' kernel sorts.
    leaf_capacity: u32,
    /// The items of a tile.
    tile: u32,
    /// The room for each digit in the table of sums: a multiple of 8, and more than the tiles.
    rows: u32,
    is_last: bool,
}

/// The counter that is zero as long as the keys may be in order already.
const IS_UNSORTED: usize = COUNTERS;

/// The counter of a level's segments. After the last level it counts the leaves.
#[inline(always)]
fn segment_counter(level: u32) -> usize {
    IS_UNSORTED + 1 + 2 * level as usize
}

#[inline(always)]
fn tile_counter(level: u32) -> usize {
    segment_counter(level) + 1
}

/// How a segment is split.
#[derive(Clone, Copy, Pod, Zeroable, DeviceCopy)]
#[repr(C, align(16))]
pub struct Split {
    range: [u64; 2],
    scale: [u32; 2],
    /// Whether splitters give the digits, and not equal parts of the range.
    has_splitters: u32,
    /// A tile's row in the tables is this plus its start in whole tiles.
    row_shift: u32,
}

impl Split {
    #[inline(always)]
    fn even_digits<K: Word>(&self) -> Digits<K> {
        Digits::from_parts(self.range.map(K::truncated), self.scale)
    }
}

/// The least word of each digit of a segment.
#[inline(always)]
fn splitters_of<K>(segment: u32, all: &[K]) -> &[K] {
    &all[segment as usize * DIGITS..][..DIGITS]
}
