//! The kernels that depend on the element and the operator.

use warpsmith::prelude::*;

use super::tiles::{THREADS, add_carries, reduce_tile, striped, with_places};
use crate::Element;
use crate::operator::Operator;

/// Reduces the segments, or parts of them, in each tile.
#[kernel(block = THREADS, overlap)]
pub fn reduce_tiles<T: Element, O: Operator<T>>(
    op: O,
    offsets: &[u32],
    starts: &[u32],
    items: &[T],
    totals: &Cells<T>,
    carries: &Cells<T>,
) {
    let load = |start, _| with_places(striped(items, start, O::IDENTITY, |&item| item));
    reduce_tile((offsets, starts), load, (O::IDENTITY, |a, b| op.apply(a, b)), (totals, carries));
}

/// Completes the segments that span several tiles.
#[kernel(block = THREADS, overlap)]
pub fn join_tiles<T: Element, O: Operator<T>>(
    op: O,
    offsets: &[u32],
    starts: &[u32],
    carries: &[T],
    totals: &Cells<T>,
) {
    add_carries((offsets, starts), carries, (O::IDENTITY, |a, b| op.apply(a, b)), totals);
}
