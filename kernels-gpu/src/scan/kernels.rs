//! The kernel.

use warpsmith::prelude::*;

use crate::Element;
use crate::chain::{Board, Chain};
use crate::operator::Operator;
use crate::sweep::prefetch_tile;

/// Sets `out[i]` to the combination of `x[..=i]`, or of `x[..i]`, with a block for each tile.
#[kernel(block = THREADS, max_registers = REGISTERS, overlap)]
pub fn scan<
    T: Element,
    O: Operator<T>,
    const THREADS: usize,
    const ITEMS: usize,
    const REGISTERS: usize,
>(
    op: O,
    is_inclusive: bool,
    x: &[T],
    out: &Cells<T>,
    board: &Board,
    lead: usize,
) {
    let (block, tile) = (block().of::<THREADS>(), grid().block_rank());
    let (chain, apply) = (Chain::join(board), |a, b| op.apply(a, b));

    prefetch_tile::<T, THREADS, ITEMS>(x, lead);
    let mut items: [T; ITEMS] = block.load_tile_or(x, tile, O::IDENTITY);
    let mut mine = O::IDENTITY;
    for item in items {
        unroll!();
        mine = apply(mine, item);
    }
    let (in_tile, total) = block.prefix(mine, apply);
    let carry = chain.look_back(total, O::IDENTITY, apply);

    let mut before = apply(carry, in_tile.unwrap_or(O::IDENTITY));
    for item in &mut items {
        unroll!();
        let through = apply(before, *item);
        *item = if is_inclusive { through } else { before };
        before = through;
    }
    block.store_tile(out, tile, items);
}
