//! The kernel.

use core::array::from_fn;

use warpsmith::WARP_SIZE;
use warpsmith::prelude::*;

use super::Predicate;
use crate::Element;
use crate::chain::{Board, Chain, is_last_block};
use crate::sweep::prefetch_tile;

/// The most loads and bytes that a thread has in flight. More would take other blocks' registers.
const LOADS: usize = 16;
const LOADED_BYTES: usize = 64;
/// The loads in flight for what is less than such a batch.
const TAIL_LOADS: usize = 4;

/// Copies the elements of `x` that pass to `passed`, and counts them, with a block for each tile.
/// The others go to `failed`, unless that is empty.
#[kernel(block = THREADS, max_registers = REGISTERS, overlap)]
pub fn select<
    T: Element,
    P: Predicate<T>,
    const THREADS: usize,
    const ITEMS: usize,
    const REGISTERS: usize,
>(
    predicate: P,
    x: &[T],
    passed: &Cells<T>,
    failed: &Cells<T>,
    count: &Cells<u64>,
    board: &Board,
    lead: usize,
) {
    let (block, chain) = (block().of::<THREADS>(), Chain::join(board));
    let (part, warp_rank) = (WARP_SIZE * ITEMS, block.rank() / WARP_SIZE);
    let start = x.len().min(grid().block_rank() * THREADS * ITEMS + warp_rank * part);
    let mine = &x[start..][..part.min(x.len() - start)];
    let stage = shared!([[T; ITEMS]; THREADS]);
    let stage = stage.flatten().slice(warp_rank * part..).slice(..part);

    prefetch_tile::<T, THREADS, ITEMS>(x, lead);
    let kept = split::<T, ITEMS>(predicate, mine, stage);
    let from_last_lane = if warp().rank() == WARP_SIZE - 1 { kept } else { 0 };
    let (in_tile, total) = block.prefix(from_last_lane, u32::wrapping_add);
    let carry = chain.look_back(u64::from(total), 0, u64::wrapping_add);

    let (before, kept) = (carry as usize + in_tile.unwrap_or(0) as usize, kept as usize);
    drain::<T, ITEMS>(passed.slice(before..before + kept), |i| stage.get(i));
    if !failed.is_empty() {
        let to = failed.slice(start - before..).slice(..mine.len() - kept);
        drain::<T, ITEMS>(to, |i| stage.get(part - 1 - i));
    }
    if is_last_block() && block.rank() == 0 {
        count.set(0, carry + u64::from(total));
    }
}

/// Stages a warp's elements: those that pass from the front, and the others from the back. Returns
/// how many pass.
#[inline(always)]
fn split<T: Element, const ITEMS: usize>(
    predicate: impl Predicate<T>,
    mine: &[T],
    stage: &Cells<T>,
) -> u32 {
    let (lane, last, mut kept) = (warp().rank(), (WARP_SIZE * ITEMS - 1) as u32, 0u32);
    let mut place = |index: usize, item: T, exists: bool| {
        let passes = exists & predicate.holds_for(item);
        let votes = warp().ballot(passes);
        let passed_before = kept + (votes & !(u32::MAX << lane)).count_ones();
        let at = if passes { passed_before } else { last - index as u32 + passed_before };
        // The bound costs less than the check that it removes.
        if exists {
            stage.set(at.min(last) as usize, item);
        }
        kept += votes.count_ones();
    };
    let rounds = (LOADED_BYTES / size_of::<T>()).clamp(1, ITEMS.min(LOADS));
    let batch = rounds * WARP_SIZE;
    let mut done = 0;
    while let Some(whole) = mine.get(done..done + batch) {
        unroll!(1);
        let items: [T; LOADS] = from_fn(|round| whole[round % rounds * WARP_SIZE + lane]);
        for (round, item) in items.into_iter().enumerate().take(rounds) {
            unroll!();
            place(done + round * WARP_SIZE + lane, item, true);
        }
        done += batch;
    }
    while done < mine.len() {
        unroll!(1);
        let index = |round: usize| done + round * WARP_SIZE + lane;
        let items: [T; TAIL_LOADS] = from_fn(|round| mine[index(round).min(mine.len() - 1)]);
        for (round, item) in items.into_iter().enumerate() {
            unroll!();
            place(index(round), item, index(round) < mine.len());
        }
        done += TAIL_LOADS * WARP_SIZE;
    }
    kept
}

/// Fills `to` with a warp's staged elements.
#[inline(always)]
fn drain<T: Element, const ITEMS: usize>(to: &Cells<T>, staged: impl Fn(usize) -> T) {
    let to = to.slice(..to.len().min(WARP_SIZE * ITEMS));
    // After the first store, the warp's stores fill whole lines.
    let head = (to.as_ptr().addr() / size_of::<T>()).wrapping_neg() % WARP_SIZE;
    let mut i = warp().rank();
    if i < head.min(to.len()) {
        to.set(i, staged(i));
    }
    i += head;
    while i < to.len() {
        unroll!(4);
        to.set(i, staged(i));
        i += WARP_SIZE;
    }
}
