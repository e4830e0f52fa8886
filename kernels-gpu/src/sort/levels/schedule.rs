//! Sizes the levels of a long sort, and launches their kernels.

use warpsmith::Result;
use warpsmith::prelude::*;

use super::sums::{BAND_BLOCKS, BATCH};
use super::{Bucket, DIGITS, Level, Split, choose, tile_counter};
use crate::sort::key::{Coding, Word};
use crate::sort::schedule::{Schedule, Splitting};
use crate::sort::tile::WARPS;
use crate::sort::{on_chip, stage};

struct Tuning {
    /// How full a leaf should be. The rest absorbs uneven buckets.
    leaf_percent: usize,
    /// More save the cost of starting blocks. Fewer keep the blocks that run together on
    /// neighbouring runs.
    tiles_per_block: usize,
}

const TUNING: Tuning = Tuning { leaf_percent: 90, tiles_per_block: 4 };

/// How a length is cut up, and the grids and the room which that takes.
struct Sizes {
    len: usize,
    tile: usize,
    leaf_capacity: usize,
    leaf_target: usize,
    levels: u32,
    fan: usize,
    /// The blocks of the summing kernel that can run at once.
    resident: usize,
}

impl Sizes {
    fn new(len: usize, tile: usize, leaf: usize, levels: Option<u32>, resident: usize) -> Self {
        let leaf_target = leaf * TUNING.leaf_percent / 100;
        let leaves = len.div_ceil(leaf_target);
        let levels = levels.unwrap_or_else(|| (leaves - 1).max(DIGITS).ilog(DIGITS) + 1);
        let fan = ((leaves as f64).powf(f64::from(levels).recip()).ceil() as usize).min(DIGITS);
        Self { len, tile, leaf_capacity: leaf, leaf_target, levels, fan, resident }
    }

    /// The most that a level has. Splitters may give the greatest word a digit of its own.
    fn segments(&self, level: u32) -> usize {
        (self.fan + 1).pow(level)
    }

    /// The most that a level has.
    fn tiles(&self, level: u32) -> usize {
        self.len / self.tile + self.segments(level)
    }

    fn level(&self, index: u32, coding: Coding) -> Level {
        Level {
            coding,
            index,
            fan: self.fan as u32,
            leaf_target: self.leaf_target as u32,
            leaf_capacity: self.leaf_capacity as u32,
            tile: self.tile as u32,
            rows: (self.tiles(self.levels - 1) + 1).next_multiple_of(BATCH) as u32,
            is_last: index == self.levels - 1,
        }
    }

    /// The blocks that sample a level's segments.
    fn samplers(&self, level: u32) -> usize {
        self.segments(level).min(self.resident)
    }

    /// The bands in which a level's rows are summed.
    fn bands(&self, level: u32) -> usize {
        let for_rows = self.tiles(level).div_ceil(WARPS * BATCH);
        let wanted = for_rows.max(self.segments(level).div_ceil(BAND_BLOCKS));
        wanted.min(self.resident / BAND_BLOCKS).max(1)
    }

    /// The grid for tiles or leaves.
    fn grid(&self, work: usize, shared_bytes: usize) -> Grid {
        let blocks = work.div_ceil(TUNING.tiles_per_block).max(work.min(self.resident));
        Grid::blocks(blocks).shared::<u8>(shared_bytes)
    }
}

impl<K: Word, V: Word, const PAIRS: bool> Schedule<'_, K, V, PAIRS> {
    /// Splits the keys into leaves and sorts those. The radix kernel takes what is left.
    pub(in crate::sort) fn sort_by_levels(mut self, levels: Option<u32>) -> Result<()> {
        let (stream, len, kernels) = (self.stream, self.keys.len(), self.kernels);
        let resident = stream.occupancy(kernels.sums, Grid::resident())?.blocks;
        let (tile, leaf) = (kernels.order_shape, kernels.leaf_shape);
        let sizes = Sizes::new(len, tile.items(), leaf.items(), levels, resident);
        let last = sizes.level(sizes.levels - 1, self.coding);

        let (most_segments, most_tiles) = (sizes.segments(last.index), sizes.tiles(last.index));
        let list = || stream.scratch::<Bucket>(most_segments * DIGITS + len / leaf.items());
        let (mut segments, mut buckets) = (&mut list()?, &mut list()?);
        let tiles = &mut stream.scratch::<Bucket>(most_tiles)?;
        let splits = &mut stream.scratch::<Split>(most_segments)?;
        let splitters = &mut stream.scratch::<K>(most_segments * DIGITS)?;
        let samples = &mut stream.scratch::<K>(sizes.samplers(last.index) * choose::SAMPLE)?;
        let ends = &mut stream.scratch::<u16>(most_tiles * DIGITS)?;
        let band_sums = &mut stream.scratch::<u32>(sizes.bands(last.index) * DIGITS)?;
        let sums = &mut stream.scratch::<u32>(last.rows as usize * DIGITS)?;
        let mut splitting = self.prepare(false, tile_counter(sizes.levels) + 1)?;
        let Splitting { plan, counters, jobs, .. } = &mut splitting;
        let (mut spare_keys, mut spare_values) = self.spares()?;
        let (mut no_keys, mut no_values) = (stream.scratch(0)?, stream.scratch(0)?);

        for index in 0..sizes.levels {
            let level = sizes.level(index, self.coding);
            // The last level ends in the spare buffers, for which the first may work in place.
            let home = (self.keys.slice_mut(..), self.values.slice_mut(..));
            let spare = (spare_keys.slice_mut(..), spare_values.slice_mut(..));
            let (from, to) = match ((sizes.levels - index) % 2, index) {
                (1, _) => (home, spare),
                (_, 0) => ((no_keys.slice_mut(..), no_values.slice_mut(..)), home),
                _ => (spare, home),
            };
            let keys = if from.0.is_empty() { to.0.slice(..) } else { from.0.slice(..) };

            let blocks = if index == 0 { 1 } else { 2 * sizes.samplers(index) };
            let grid = Grid::blocks(blocks).shared::<u8>(choose::shared_bytes::<K>());
            #[rustfmt::skip]
            stream.launch(kernels.choose, grid, (
                keys, &mut *counters, &mut *segments, &*sums, &mut *samples, &mut *splits,
                &mut *splitters, &mut *tiles, level,
            ))?;
            if index == 0 {
                let arguments = (keys, &mut *counters, level.coding);
                stream.launch(kernels.check, Grid::resident(), arguments)?;
            }

            let shared_bytes = stage::shared_bytes::<K, V>(PAIRS, tile, DIGITS);
            #[rustfmt::skip]
            stream.launch(kernels.order, sizes.grid(sizes.tiles(index), shared_bytes), (
                from.0, from.1, to.0, to.1, &*counters, &*tiles, &*sums, &*splits, &*splitters,
                &mut *ends, level,
            ))?;

            #[rustfmt::skip]
            stream.launch(kernels.sums, Grid::blocks(sizes.bands(index) * BAND_BLOCKS), (
                &mut *counters, &*ends, &mut *band_sums, &mut *sums, &*segments, &*splits,
                &*splitters, &mut *buckets, &mut *jobs, level, *plan,
            ))?;
            (segments, buckets) = (buckets, segments);
        }

        let leaves = len / sizes.leaf_target + most_segments;
        let grid = sizes.grid(leaves, on_chip::shared_bytes::<K, V>(PAIRS, leaf));
        #[rustfmt::skip]
        stream.launch(kernels.leaves, grid, (
            &mut spare_keys, &mut spare_values, &mut self.keys, &mut self.values, &*counters,
            &*segments, &*sums, last,
        ))?;
        self.split(splitting, (spare_keys, spare_values))
    }
}
