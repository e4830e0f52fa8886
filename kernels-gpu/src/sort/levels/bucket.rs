//! Finds the runs in which a level left a bucket, one in each tile of its segment.

use core::array::from_fn;

use bytemuck::{Pod, Zeroable};
use warpsmith::prelude::*;

use super::Level;
use crate::sort::gather::{self, Run};

/// For each digit and tile, the sum over the earlier tiles of where that digit's run ends in them.
/// It may wrap, as only differences matter.
#[derive(Clone, Copy)]
pub(super) struct Sums<'a> {
    pub table: &'a [u32],
    pub level: &'a Level,
}

impl Sums<'_> {
    /// The sums of the runs' starts and of their ends.
    #[inline(always)]
    pub fn before(self, row: u32, digit: u32) -> [u32; 2] {
        let of = |digit: u32| self.table[(digit * self.level.rows + row) as usize];
        [if digit == 0 { 0 } else { of(digit - 1) }, of(digit)]
    }
}

/// A range of places in one bucket, and the way to their sources.
#[derive(Clone, Copy, Pod, Zeroable, DeviceCopy)]
#[repr(C, align(16))]
pub struct Bucket {
    pub(super) start: u32,
    pub(super) len: u32,
    /// The first of the tiles that hold its items, and the one after the last.
    pub(super) rows: [u32; 2],
    pub(super) digit: u32,
    /// Added to the items with this digit in all earlier tiles, it gives a run's place.
    pub(super) place_shift: u32,
    /// Added to the items of as many whole tiles as its row, it gives a tile's source.
    pub(super) source_shift: u32,
    /// What the list that it is in says about it.
    pub(super) note: u32,
}

impl Bucket {
    #[inline(always)]
    fn place_of(&self, [starts, ends]: [u32; 2]) -> u32 {
        self.place_shift.wrapping_add(ends).wrapping_sub(starts)
    }

    #[inline(always)]
    pub(super) fn run(&self, row: u32, sums: Sums) -> Run {
        let (before, through) = (sums.before(row, self.digit), sums.before(row + 1, self.digit));
        let tile = self.source_shift.wrapping_add(row.wrapping_mul(sums.level.tile));
        let (start, source) =
            (self.place_of(before), tile.wrapping_add(through[0].wrapping_sub(before[0])));
        Run { start, end: self.place_of(through), shift: source.wrapping_sub(start) }
    }

    /// The rows whose runs hold these places.
    #[inline(always)]
    pub(super) fn rows_of<const N: usize>(&self, places: [u32; N], sums: Sums) -> [u32; N] {
        let (mut rows, mut left) = ([self.rows[0]; N], self.rows[1] - self.rows[0]);
        while left > 1 {
            let half = left / 2;
            let start_of = |row: u32| self.place_of(sums.before(row + half, self.digit));
            rows = from_fn(|i| rows[i] + if start_of(rows[i]) <= places[i] { half } else { 0 });
            left -= half;
        }
        rows
    }

    /// The same places, with only the rows that they need.
    #[inline(always)]
    pub(super) fn narrowed(self, sums: Sums) -> Self {
        let [first, last] = self.rows_of([self.start, self.start + self.len - 1], sums);
        Self { rows: [first, last + 1], ..self }
    }

    /// Its `index`th part of up to `len` places.
    #[inline(always)]
    pub(super) fn part(self, index: u32, len: u32) -> Self {
        Self { start: self.start + index * len, len: len.min(self.len - index * len), ..self }
    }

    #[inline(always)]
    pub(super) fn sources<const N: usize>(&self, sums: Sums) -> [u32; N] {
        gather::sources(self.start, self.len, self.rows, |row| self.run(row, sums))
    }
}
