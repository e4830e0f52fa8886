//! The kernels.

use warpsmith::prelude::*;

use super::NO_INDEX;
use crate::Element;
use crate::chain::{Board, Chain};
use crate::operator::Operator;
use crate::sweep::sweep;

/// The threads of a block.
pub const THREADS: usize = 256;
/// The consecutive elements that a thread takes at a time when order matters.
const RUN: usize = 4;

/// Sets `total[0]` to the combination of all of `x`.
#[kernel(block = THREADS, overlap)]
pub fn reduce<T: Element, O: Operator<T>>(op: O, x: &[T], total: &Cells<T>, board: &Board) {
    let (chain, apply) = (Chain::join(board), |a, b| op.apply(a, b));
    let mut share = O::IDENTITY;
    if O::COMMUTES {
        sweep::<T, THREADS>(x, |_, item| share = apply(share, item));
        share = block().reduce(share, apply);
    } else {
        let (block, tiles) = (block().of::<THREADS>(), x.len().div_ceil(THREADS * RUN));
        let per_block = tiles.div_ceil(grid().block_count());
        for tile in (grid().block_rank() * per_block..tiles).take(per_block) {
            let items: [T; RUN] = block.load_tile_or(x, tile, O::IDENTITY);
            share = apply(share, block.reduce_tile(items, apply));
        }
    }
    if let Some(all) = chain.finish(share, O::IDENTITY, apply) {
        total.set(0, all);
    }
}

/// An element and its place. It is packed so that it has no padding, whatever the element.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed)]
pub(super) struct Candidate<T> {
    index: u64,
    value: T,
}

/// Sets `index[0]` to the place of the first greatest element, or of the first least.
#[kernel(block = THREADS, overlap)]
pub fn find_extreme<T: Element + PartialOrd>(
    greatest: bool,
    x: &[T],
    index: &Cells<u64>,
    board: &Board,
) {
    let (chain, none) = (Chain::join(board), Candidate { index: NO_INDEX, value: T::zeroed() });
    let better = |a: Candidate<T>, b: Candidate<T>| {
        let (old, new) = (a.value, b.value);
        let is_beyond = if greatest { new > old } else { new < old };
        let wins = (a.index == NO_INDEX) | is_beyond | ((new == old) & (b.index < a.index));
        if wins & (b.index != NO_INDEX) { b } else { a }
    };
    let mut best = none;
    sweep::<T, THREADS>(x, |index, value| {
        let is_ordered = value.partial_cmp(&value).is_some();
        let index = if is_ordered { index as u64 } else { NO_INDEX };
        best = better(best, Candidate { index, value });
    });
    if let Some(best) = chain.finish(block().reduce(best, better), none, better) {
        index.set(0, best.index);
    }
}
