//! The quick way for short inputs whose keys are evenly spread: one split and one barrier.
//!
//! Each block orders a tile by digit into the spare buffers, then gathers one digit's runs and
//! sorts them on chip. The caller's buffers stay as they are until every bucket is known to fit.

use core::sync::atomic::Ordering::Relaxed;

use warpsmith::atomic::{Atomic, BlockScope};
use warpsmith::prelude::*;
use warpsmith::{Pod, WARP_SIZE};

use super::digits::{self, DIGITS, Digits};
use super::gather::{self, Run};
use super::key::{Coding, Word};
use super::on_chip;
use super::stage::{Stage, stage};
use super::tile::{Columns, Rows, THREADS, WARPS, me, sum_below};
use super::work::{Plan, my_entries};

/// The zeros that it needs, and leaves: where each bucket ends, and the blocks that have read that.
pub(super) const ZEROS: usize = DIGITS + 1;

/// Sorts `home` with `plan.ways` tiles and digits, unless the keys are too uneven. Says whether it
/// did, alike in every block. `ends` has room for a row of digits for each tile.
#[inline(always)]
pub(super) fn sort<K: Word, V: Pod, const PAIRS: bool, const LEAF: usize, const TILE: usize>(
    home: Columns<K, V, PAIRS>,
    spare: Columns<K, V, PAIRS>,
    ends: &Cells<u16>,
    zeros: &[Atomic<u32>],
    plan: &Plan,
) -> bool {
    let (len, thread, zeros) = (home.keys.len() as u32, me().thread, &zeros[..ZEROS]);
    let tile = |index: u32| {
        let start = (index * plan.way_len).min(len);
        (start, plan.way_len.min(len - start))
    };
    let load = |(start, len)| home.part(start, len).load(Rows::<TILE>::of(len as usize));
    let mut items = load(tile(grid().block_rank() as u32));
    let Some(digits) = even_digits(home.keys, plan) else { return false };
    for index in my_entries(plan.ways) {
        let (start, len) = tile(index);
        order(items, spare.part(start, len), digits, plan.coding, |end| {
            if thread < plan.ways as usize {
                ends.set(index as usize * DIGITS + thread, end as u16);
                zeros[thread].fetch_add(end, Relaxed);
            }
        });
        items = load(tile(index + grid().block_count() as u32));
    }
    grid().sync();

    // The run of a digit in the tile with this thread's number.
    let run_of = |digit: u32| {
        let end = |digit: u32| u32::from(ends.get(thread * DIGITS + digit as usize));
        match thread < plan.ways as usize && digit < plan.ways {
            true => [if digit == 0 { 0 } else { end(digit - 1) }, end(digit)],
            false => [0, 0],
        }
    };
    let (mut run, edges) = (run_of(grid().block_rank() as u32), shared!([u32; DIGITS + 1]));
    let end = zeros[thread].load(Relaxed);
    let start = if thread == 0 { 0 } else { zeros[thread - 1].load(Relaxed) };
    edges.set(thread + 1, end);
    let all_fit = all(end.saturating_sub(start) <= plan.leaf_capacity);
    restore(zeros);
    if !all_fit {
        return false;
    }
    for digit in my_entries(plan.ways) {
        let start = if digit == 0 { 0 } else { edges.get(digit as usize) };
        let (len, [from, to]) = (edges.get(digit as usize + 1) - start, run);
        let place = sum_below(to - from);
        let shift = (tile(thread as u32).0 + from).wrapping_sub(place);
        let own = |_| Run { start: place, end: place + (to - from), shift };
        let sources = gather::sources::<LEAF>(0, len, [0, plan.ways], own);
        let (keys, values) = gather::load(spare, sources);
        run = run_of(digit + grid().block_count() as u32);
        on_chip::sort_loaded(keys, values, home.part(start, len), plan.coding);
    }
    true
}

/// Clears `zeros` if every other block has read them too. The last warp is likeliest to be idle.
#[inline(always)]
fn restore(zeros: &[Atomic<u32>]) {
    let is_last = || zeros[DIGITS].fetch_add(1, Relaxed) + 1 == grid().block_count() as u32;
    if me().warp == WARPS - 1 && warp().any(me().lane == 0 && is_last()) {
        zeros.iter().skip(me().lane).step_by(WARP_SIZE).for_each(|zero| zero.store(0, Relaxed));
    }
}

/// Equal parts of a sample's range, unless one holds so much of it that it is unlikely to fit.
#[inline(always)]
fn even_digits<K: Word>(keys: &Cells<K>, plan: &Plan) -> Option<Digits<K>> {
    let counters = dynamic_shared!(atomic Atomic<u32, BlockScope>);
    let counters = &counters[..DIGITS];
    counters[me().thread].store(0, Relaxed);
    let word = digits::sampled_word(keys, plan.coding);
    let digits = Digits::new(digits::range_of(word), plan.ways);
    let most = 2 * THREADS as u32 / plan.ways + 8;
    all(counters[digits.of(word)].fetch_add(1, Relaxed) < most).then_some(digits)
}

/// Whether every thread of the block agrees. The shuffle shows ptxas that its lanes stay
/// together, so that what follows may keep values in uniform registers and need not spill them.
#[inline(always)]
fn all(vote: bool) -> bool {
    warp().shuffle(u32::from(block().all(vote)), 0) != 0
}

/// Writes a tile by digit. `record` gets where the run of this thread's digit ends.
#[inline(always)]
fn order<K: Word, V: Pod, const PAIRS: bool, const N: usize>(
    (keys, values): ([K; N], [V; N]),
    to: Columns<K, V, PAIRS>,
    digits: Digits<K>,
    coding: Coding,
    record: impl FnOnce(u32),
) {
    stage!(stage: Stage<K, V, PAIRS, THREADS, N, DIGITS>);
    stage.clear();
    let of_rows = digits.of_all(coding.encode_all(keys));
    stage.order::<{ DIGITS.ilog2() }>((keys, values), of_rows, digits.is_mine_used(), to, record);
}
