//! Sizes a radix sort's grid and scratch, and launches its kernels.

use warpsmith::prelude::*;
use warpsmith::{Result, WARP_SIZE};

use super::digits::{DIGITS, FEWEST_DIGITS, ROW};
use super::instances::Kernels;
use super::key::{Coding, Word};
use super::segments::{CLASSES, TINY, TINY_THREADS, class_limit};
use super::tile::{Shape, THREADS};
use super::work::{COUNTERS, Plan};
use super::{on_chip, one_split, stage};
use crate::zeros::with_zeros;

struct Tuning {
    /// A block is not worth starting for fewer keys.
    fewest_keys_per_block: usize,
    /// How full a leaf should be. The rest absorbs uneven buckets.
    leaf_percent: usize,
    /// More balance the blocks' loads better, and each costs a sample and a row of counts.
    chunks_per_block: usize,
}

const TUNING: Tuning =
    Tuning { fewest_keys_per_block: 2048, leaf_percent: 90, chunks_per_block: 8 };

/// One sort, of up to `u32::MAX` keys.
pub(super) struct Schedule<'a, K: 'static, V: 'static, const PAIRS: bool> {
    pub stream: &'a Stream,
    pub kernels: Kernels<K, V>,
    pub keys: ViewMut<'a, K>,
    pub values: ViewMut<'a, V>,
    pub coding: Coding,
}

/// The radix kernel's launch, and its lists.
pub(super) struct Splitting {
    grid: Grid,
    pub plan: Plan,
    pub counters: Buffer<u32>,
    pub jobs: Buffer<Wide<u32>>,
}

impl<K: Word, V: Word, const PAIRS: bool> Schedule<'_, K, V, PAIRS> {
    pub fn sort_whole(mut self, levels: Option<u32>) -> Result<()> {
        let one_level = DIGITS * self.longest_way();
        match self.keys.len() {
            ..2 => Ok(()),
            len if len > one_level || levels.is_some() => self.sort_by_levels(levels),
            _ => self.split(self.prepare(true, COUNTERS)?, self.spares()?),
        }
    }

    pub fn sort_segments(mut self, offsets: View<u32>) -> Result<()> {
        let (stream, len, segments) =
            (self.stream, self.keys.len(), offsets.len().saturating_sub(1));
        if segments == 0 {
            return Ok(());
        }
        let mut splitting = self.prepare(false, COUNTERS + CLASSES)?;
        let Splitting { plan, counters, jobs, .. } = &mut splitting;
        stream.set_to_zero(&mut *counters)?;

        let exceeded =
            |class| if class == 0 { TINY } else { class_limit(class - 1, plan) as usize };
        let rooms: [usize; CLASSES] =
            std::array::from_fn(|class| segments.min(len / (exceeded(class) + 1)));
        let starts: [u32; CLASSES] =
            std::array::from_fn(|class| rooms[..class].iter().sum::<usize>() as u32);
        let mut listed = stream.scratch(rooms.iter().sum())?;
        stream.launch(
            self.kernels.tiny,
            Grid::blocks(segments.div_ceil(TINY_THREADS)),
            (
                &mut self.keys,
                &mut self.values,
                offsets,
                &mut *counters,
                jobs,
                &mut listed,
                starts,
                *plan,
            ),
        )?;
        for class in (0..CLASSES).filter(|&class| rooms[class] > 0) {
            let threads = WARP_SIZE << class;
            let shared = on_chip::shared_bytes::<K, V>(
                PAIRS,
                Shape { threads, rows: self.kernels.listed_items },
            );
            let shape = |grid: Grid| grid.block(threads).shared::<u8>(shared);
            let resident = stream.occupancy(self.kernels.listed, shape(Grid::resident()))?.blocks;
            let (listed, count) =
                (listed.slice(starts[class] as usize..), counters.slice(COUNTERS + class..));
            stream.launch(
                self.kernels.listed,
                shape(Grid::blocks(resident.min(rooms[class]))),
                (&mut self.keys, &mut self.values, listed, count, self.coding),
            )?;
        }
        if len <= class_limit(CLASSES - 1, plan) as usize {
            return Ok(());
        }
        self.split(splitting, self.spares()?)
    }

    /// The most items for each tile and digit of one split.
    fn longest_way(&self) -> usize {
        let Kernels { leaf_items, tile_items, .. } = self.kernels;
        (THREADS * tile_items).min(THREADS * leaf_items * TUNING.leaf_percent / 100)
    }

    pub fn spares(&self) -> Result<(Buffer<K>, Buffer<V>)> {
        Ok((self.stream.scratch(self.keys.len())?, self.stream.scratch(self.values.len())?))
    }

    pub fn prepare(&self, is_whole: bool, counters: usize) -> Result<Splitting> {
        let (stream, len, capacity) =
            (self.stream, self.keys.len(), THREADS * self.kernels.leaf_items);
        let shape = |rows| Shape { threads: THREADS, rows };
        let shared = stage::shared_bytes::<K, V>(PAIRS, shape(self.kernels.tile_items), DIGITS)
            .max(on_chip::shared_bytes::<K, V>(PAIRS, shape(self.kernels.leaf_items)));
        let resident =
            stream.occupancy(self.kernels.radix, Grid::resident().shared::<u8>(shared))?.blocks;
        let fewest = TUNING.fewest_keys_per_block;
        let blocks = if len <= capacity { 1 } else { (len / fewest).min(resident).max(1) };

        let target = len.div_ceil(blocks).clamp(fewest, capacity * TUNING.leaf_percent / 100);
        let grain = (len / (blocks * TUNING.chunks_per_block))
            .max((len / blocks).min(4 * capacity))
            .max(fewest);

        // Each segment that is split exceeds a leaf, and rounds up its chunks and its digits.
        // Joined buckets make at most five leaves a stretch, which is at least 2/3 of the target.
        let split = len / (capacity + 1);
        let chunk_room = len / grain + split;
        let leaf_room = 8 * len / target + split * FEWEST_DIGITS as usize;
        let ways = match is_whole && len > capacity && len <= DIGITS * self.longest_way() {
            true if len <= blocks * self.longest_way() => blocks.min(DIGITS),
            true => len.div_ceil(self.longest_way()).next_multiple_of(blocks).min(DIGITS),
            false => 0,
        };
        let plan = Plan {
            coding: self.coding,
            leaf_capacity: capacity as u32,
            leaf_target: target as u32,
            listed_items: self.kernels.listed_items as u32,
            grain: grain as u32,
            max_chunks: blocks as u32,
            chunk_room: chunk_room as u32,
            ways: ways as u32,
            way_len: len.div_ceil(ways.max(1)).next_multiple_of(WARP_SIZE) as u32,
            is_whole,
        };
        Ok(Splitting {
            grid: Grid::blocks(blocks).shared::<u8>(shared),
            plan,
            counters: stream.scratch(counters)?,
            jobs: stream.scratch(2 * chunk_room + leaf_room)?,
        })
    }

    pub fn split(
        &mut self,
        Splitting { grid, plan, mut counters, mut jobs }: Splitting,
        (mut spare_keys, mut spare_values): (Buffer<K>, Buffer<V>),
    ) -> Result<()> {
        let (stream, chunks) = (self.stream, plan.chunk_room as usize);
        let (mut counts, mut surveys) = (stream.scratch(chunks * ROW)?, stream.scratch(chunks)?);
        let mut ends = stream.scratch(plan.ways as usize * DIGITS)?;
        with_zeros(stream, one_split::ZEROS, |zeros| {
            stream.launch(
                self.kernels.radix,
                grid,
                (
                    &mut self.keys,
                    &mut self.values,
                    &mut spare_keys,
                    &mut spare_values,
                    &mut counters,
                    &mut jobs,
                    &mut counts,
                    &mut surveys,
                    &mut ends,
                    zeros,
                    plan,
                ),
            )
        })
    }
}
