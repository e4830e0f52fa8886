//! Passes totals from each block of a launch to the later ones, with no set-up launch.
//!
//! The blocks form a tree with 32 children to a node. Each block posts its total, and the last
//! block under a node posts the node's. What precedes a block is then, at each level, the nodes to
//! the left of its own. So the grouping depends on the block's number alone, which makes float
//! results repeat, and no block waits for more hops than the tree has levels.
//!
//! A hop takes most of a microsecond, so a block adds up the blocks under the nearest nodes itself.
//! In a small grid that is all of them, and no node is posted.
//!
//! Each word of a post carries the launch's number, so older posts need no clearing and nothing
//! needs a fence. The number lives on the GPU, where a graph's replays advance it too.
//!
//! Like CUB, this relies on the card starting blocks in the order of their ranks.

#[cfg(not(target_os = "cuda"))]
mod launch;

use core::array::from_fn;
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;

#[cfg(not(target_os = "cuda"))]
pub use launch::with_board;
use warpsmith::atomic::Atomic;
use warpsmith::prelude::*;
use warpsmith::{Pod, WARP_SIZE, cache};

const CHILDREN: u32 = WARP_SIZE as u32;
const LEVELS: usize = 5;
/// The most blocks that a launch with a chain may have.
pub const MAX_BLOCKS: usize = WARP_SIZE.pow(LEVELS as u32) - 1;
/// The nodes whose blocks a block adds up itself, its own parent included.
const NEAR_NODES: usize = 4;
/// What precedes a block comes in this many parts, which are those nodes and the further levels.
const PARTS: usize = NEAR_NODES + LEVELS - 1;
/// The launch's number has a cache line to itself.
const HEADER: usize = 16;
/// The bytes of a total that share a word with the launch's number.
const PAYLOAD: usize = size_of::<u32>();

/// The memory that blocks post to. [`with_board`] lends it.
pub type Board = [Atomic<u64>];

/// One block's link in the chain. Every block of the launch uses it exactly once, with all its
/// threads, which fill whole warps.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    board: &'a Board,
    /// The previous launch's number, until `link` spreads this one's. It takes thread 0's, which is
    /// sure to be read before the last block changes it.
    tag: u32,
}

impl<'a> Chain<'a> {
    /// Call this before the block's other loads, so that its own overlaps them.
    #[inline(always)]
    pub fn join(board: &'a Board) -> Self {
        // Every thread loads, because a branch would end in a wait for the value.
        Self { board, tag: board[0].load(Relaxed) as u32 }
    }

    /// The combination of all earlier blocks' totals, for every thread of the block.
    #[inline(always)]
    pub fn look_back<T: Pod>(self, total: T, identity: T, op: impl Fn(T, T) -> T) -> T {
        self.link(total, identity, op, true)
    }

    /// The combination of all blocks' totals, for the first thread of the last block. The other
    /// blocks wait only as far as their posts need.
    #[inline(always)]
    pub fn finish<T: Pod>(self, total: T, identity: T, op: impl Fn(T, T) -> T) -> Option<T> {
        let before = self.link(total, identity, &op, is_last_block());
        (is_last_block() && block().rank() == 0).then(|| op(before, total))
    }

    /// The first warp posts while the next ones each read a part, so that the latencies overlap.
    #[inline(always)]
    fn link<T: Pod>(mut self, total: T, identity: T, op: impl Fn(T, T) -> T, looks: bool) -> T {
        let (tag, to_the_left) = (shared!([u32; 1]), shared!([T; PARTS]));
        if block().rank() == 0 {
            tag.set(0, self.tag);
        }
        block().sync();
        self.tag = tag.get(0).wrapping_add(1);

        let (warp_rank, warps) = (block().warp_rank(), block().warp_count());
        let is_small = grid().block_count() <= WARP_SIZE * warps.min(PARTS);
        if warp_rank == 0 && !is_last_block() {
            self.post(total, identity, &op, !is_small);
        }
        if !looks {
            return identity;
        }
        // A part lies to the left of those before it.
        let mut part = (warp_rank + warps - 1) % warps;
        while part < PARTS {
            unroll!(1);
            let slots = match part.checked_sub(NEAR_NODES) {
                Some(level) if !is_small => Node::furthest_near().ancestor(level).siblings(),
                _ => Node::leaf().cousins(part),
            };
            let combined = self.combine(slots, identity, &op);
            if warp().rank() == 0 {
                to_the_left.set(part, combined);
            }
            part += warps;
        }
        block().sync();
        // Every other block has posted by now, and so has read the number.
        if is_last_block() && block().rank() == 0 {
            self.board[0].store(self.tag.into(), Relaxed);
        }
        (1..PARTS).fold(to_the_left.get(0), |later, part| op(to_the_left.get(part), later))
    }

    /// Posts the block's total, and if it `climbs` those of the nodes that end with it.
    #[inline(always)]
    fn post<T: Pod>(self, mut total: T, identity: T, op: impl Fn(T, T) -> T, climbs: bool) {
        let mut node = Node::leaf();
        loop {
            if warp().rank() == 0 {
                self.write(node.level_start + node.number, total);
                self.prefetch::<T>(node);
            }
            if !climbs || node.number % CHILDREN != CHILDREN - 1 {
                return;
            }
            total = op(self.combine(node.siblings(), identity, &op), total);
            node = node.parent();
        }
    }

    /// Waits for the posts in up to a warp's width of `slots`, and combines them.
    #[inline(always)]
    fn combine<T: Pod>(self, slots: Range<u32>, identity: T, op: impl Fn(T, T) -> T) -> T {
        let slot = slots.start + warp().rank() as u32;
        let (mut total, mut is_missing) = (identity, slot < slots.end);
        while warp().any(is_missing) {
            if is_missing {
                (total, is_missing) = self.read(slot);
            }
        }
        warp().reduce(total, op)
    }

    /// A long input pushes the board out of the cache, and a miss would hold up all later blocks.
    #[inline(always)]
    fn prefetch<T>(self, node: Node) {
        let slot = node.level_start + node.number + node.lead;
        if let Some(word) = self.board.get(HEADER + slot as usize * words_in::<T>()) {
            cache::prefetch(word);
        }
    }

    #[inline(always)]
    fn words<T>(self, slot: u32) -> &'a Board {
        let first = HEADER + slot as usize * words_in::<T>();
        &self.board[first..first + words_in::<T>()]
    }

    #[inline(always)]
    fn write<T: Pod>(self, slot: u32, total: T) {
        let (words, bytes) = (self.words::<T>(slot), bytemuck::bytes_of(&total));
        for (i, word) in words[..words_in::<T>()].iter().enumerate() {
            unroll!();
            let payload = from_fn(|byte| bytes.get(i * PAYLOAD + byte).copied().unwrap_or(0));
            let payload = u64::from(u32::from_le_bytes(payload));
            word.store(u64::from(self.tag) << 32 | payload, Relaxed);
        }
    }

    /// What the slot holds, and whether any of it is from an older launch.
    #[inline(always)]
    fn read<T: Pod>(self, slot: u32) -> (T, bool) {
        let (mut total, mut is_stale) = (T::zeroed(), false);
        let (words, bytes) = (self.words::<T>(slot), bytemuck::bytes_of_mut(&mut total));
        for i in 0..words_in::<T>() {
            unroll!();
            let (word, len) = (words[i].load(Relaxed), PAYLOAD.min(bytes.len() - i * PAYLOAD));
            is_stale |= (word >> 32) as u32 != self.tag;
            bytes[i * PAYLOAD..][..len].copy_from_slice(&word.to_le_bytes()[..len]);
        }
        (total, is_stale)
    }
}

/// A block, or a node above it in the tree. The board holds each level after the one below.
#[derive(Clone, Copy)]
struct Node {
    number: u32,
    level_start: u32,
    level_len: u32,
    /// How many nodes ahead to prefetch.
    lead: u32,
}

impl Node {
    #[inline(always)]
    fn leaf() -> Self {
        let (number, level_len) = (grid().block_rank() as u32, grid().block_count() as u32);
        Self { number, level_start: 0, level_len, lead: CHILDREN * CHILDREN }
    }

    /// The leftmost of the block's [`NEAR_NODES`].
    #[inline(always)]
    fn furthest_near() -> Self {
        let parent = Self::leaf().parent();
        Self { number: parent.number.saturating_sub(NEAR_NODES as u32 - 1), ..parent }
    }

    #[inline(always)]
    fn ancestor(mut self, levels: usize) -> Self {
        for _ in 0..levels {
            unroll!(1);
            self = self.parent();
        }
        self
    }

    /// The slots of its parent's children that lie to its left.
    #[inline(always)]
    fn siblings(self) -> Range<u32> {
        self.level_start + self.number / CHILDREN * CHILDREN..self.level_start + self.number
    }

    /// The same for the parent that lies this `far` to the left of its own, if there is one.
    #[inline(always)]
    fn cousins(self, far: usize) -> Range<u32> {
        let (Range { start, end }, back) = (self.siblings(), far as u32 * CHILDREN);
        start.checked_sub(back).map_or(0..0, |start| start..end.min(start + CHILDREN))
    }

    #[inline(always)]
    fn parent(self) -> Self {
        Self {
            number: self.number / CHILDREN,
            level_start: self.level_start + self.level_len,
            level_len: self.level_len / CHILDREN,
            lead: self.lead / CHILDREN,
        }
    }
}

/// Whether this block has the launch's highest rank.
#[inline(always)]
pub fn is_last_block() -> bool {
    grid().block_rank() + 1 == grid().block_count()
}

const fn words_in<T>() -> usize {
    size_of::<T>().div_ceil(PAYLOAD)
}
