//! The lists of segments that wait to be split or to be sorted on chip.

use core::sync::atomic::Ordering::Relaxed;

use warpsmith::WARP_SIZE;
use warpsmith::atomic::Atomic;
use warpsmith::prelude::*;

use super::key::Coding;
use super::tile::{THREADS, me};

/// What the host decides about a sort.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Plan {
    /// How keys become words.
    pub coding: Coding,
    /// The longest segment that a block sorts on chip, which is called a leaf.
    pub leaf_capacity: u32,
    /// The length of leaf that a split aims for.
    pub leaf_target: u32,
    /// The items that a thread holds of a segment in a class.
    pub listed_items: u32,
    /// About the length of a chunk, which is one block's share of a split.
    pub grain: u32,
    /// The most chunks of one segment.
    pub max_chunks: u32,
    /// The room in each of the two lists of chunks.
    pub chunk_room: u32,
    /// The tiles and digits with which to try [one split](super::one_split) first, or zero.
    pub ways: u32,
    /// The length of those tiles.
    pub way_len: u32,
    /// Whether the keys are one segment, so that the first level has no lists.
    pub is_whole: bool,
}

impl Plan {
    /// Small buckets that start in one stretch of this length become one leaf.
    #[inline(always)]
    pub(super) fn stretch(&self) -> u32 {
        self.leaf_target.min(self.leaf_capacity / 3 * 2)
    }
}

/// A segment, and the entries of its chunks in their list. A leaf has none.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub start: u32,
    pub len: u32,
    pub first_chunk: u32,
    pub chunks: u32,
}

impl Job {
    #[inline(always)]
    pub fn new(start: u32, len: u32, plan: &Plan) -> Self {
        let chunks = len.div_ceil(plan.grain).min(plan.max_chunks);
        Self {
            start,
            len,
            first_chunk: 0,
            chunks: if len > plan.leaf_capacity { chunks } else { 0 },
        }
    }

    /// The start and length of the chunk at `entry` in the list.
    #[inline(always)]
    pub fn chunk(self, entry: u32) -> (u32, u32) {
        let (index, share) = (entry - self.first_chunk, self.len.div_ceil(self.chunks));
        let edge = |index: u32| {
            (u64::from(index) * u64::from(share))
                .next_multiple_of(WARP_SIZE as u64)
                .min(self.len.into()) as u32
        };
        (self.start + edge(index), edge(index + 1) - edge(index))
    }
}

/// The counters that [`Lists`] needs: of chunks and of leaves, for two levels.
pub(super) const COUNTERS: usize = 4;

/// The work of one level. A level's chunks are still read while the next one's are listed.
#[derive(Clone, Copy)]
pub(super) struct Lists<'a> {
    chunk_count: &'a Atomic<u32>,
    leaf_count: &'a Atomic<u32>,
    chunks: &'a Cells<Wide<u32>>,
    leaves: &'a Cells<Wide<u32>>,
}

impl<'a> Lists<'a> {
    #[inline(always)]
    pub fn of_level(
        level: usize,
        counters: &'a [Atomic<u32>],
        jobs: &'a Cells<Wide<u32>>,
        plan: &Plan,
    ) -> Self {
        let (side, room) = (level % 2, plan.chunk_room as usize);
        let counters = &counters[..COUNTERS];
        Self {
            chunk_count: &counters[side * 2],
            leaf_count: &counters[side * 2 + 1],
            chunks: jobs.slice(side * room..),
            leaves: jobs.slice(2 * room..),
        }
    }

    #[inline(always)]
    pub fn clear(self) {
        self.chunk_count.store(0, Relaxed);
        self.leaf_count.store(0, Relaxed);
    }

    /// How many chunks and leaves there are.
    #[inline(always)]
    pub fn counts(self) -> (u32, u32) {
        (self.chunk_count.load(Relaxed), self.leaf_count.load(Relaxed))
    }

    #[inline(always)]
    pub fn push(self, Job { start, len, chunks, .. }: Job) {
        if chunks == 0 {
            let entry = self.leaf_count.fetch_add(1, Relaxed);
            return self.leaves.set(entry as usize, Wide([start, len, 0, 0]));
        }
        let first = self.chunk_count.fetch_add(chunks, Relaxed);
        for entry in first..first + chunks {
            unroll!(1);
            self.chunks.set(entry as usize, Wide([start, len, first, chunks]));
        }
    }

    /// Lists each thread's bucket, unless it `is_done`. All the block's threads call it.
    #[inline(always)]
    pub fn push_buckets(self, start: u32, len: u32, is_done: bool, joins: bool, plan: &Plan) {
        let (start, len) = if joins { join_small(start, len, is_done, plan) } else { (start, len) };
        if len > 0 && !is_done {
            self.push(Job::new(start, len, plan));
        }
    }

    #[inline(always)]
    pub fn chunk(self, entry: u32) -> Job {
        read(self.chunks, entry)
    }

    #[inline(always)]
    pub fn leaf(self, entry: u32) -> Job {
        read(self.leaves, entry)
    }
}

#[inline(always)]
fn read(list: &Cells<Wide<u32>>, entry: u32) -> Job {
    let [start, len, first_chunk, chunks] = list.get(entry as usize).0;
    Job { start, len, first_chunk, chunks }
}

/// From each thread's bucket, gives the start and length that the thread should list: a run of
/// small buckets goes to its last thread. A bucket that `stays_apart` joins none.
#[inline(always)]
fn join_small(start: u32, len: u32, stays_apart: bool, plan: &Plan) -> (u32, u32) {
    const ALONE: u32 = u32::MAX;
    let (groups, thread) = (dynamic_shared!(u32), me().thread);
    let group =
        if stays_apart || len > plan.stretch() / 2 { ALONE } else { start / plan.stretch() };
    groups.set(thread, group);
    block().sync();
    let joins = |other: usize| group != ALONE && other < THREADS && groups.get(other) == group;
    let (own_start, is_last) =
        (if joins(thread.wrapping_sub(1)) { 0 } else { start }, !joins(thread + 1));
    let first = block().prefix(own_start, u32::max).0.unwrap_or(0).max(own_start);
    (first, if is_last { start + len - first } else { 0 })
}

/// This block's entries of a list.
#[inline(always)]
pub(super) fn my_entries(count: u32) -> impl Iterator<Item = u32> {
    let (mut next, step) = (grid().block_rank() as u32, grid().block_count() as u32);
    core::iter::from_fn(move || {
        let entry = next;
        next += step;
        (entry < count).then_some(entry)
    })
}
