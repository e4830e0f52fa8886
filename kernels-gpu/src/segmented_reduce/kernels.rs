//! The kernels that depend on the element and the operator.

use warpsmith::prelude::*;

use super::carries::{self, add_carries};
use super::tiles::{Segments, THREADS, TILE, reduce_tile, striped};
use crate::Element;
use crate::operator::Operator;

/// Reduces the segments, or parts of them, in each tile.
#[kernel(block = THREADS, overlap)]
pub fn reduce_tiles<T: Element, O: Operator<T>>(
    op: O,
    offsets: &[u32],
    are_wide: bool,
    starts: &[u64],
    items: &[T],
    totals: &Cells<T>,
    carries: &Cells<T>,
) {
    reduce_tile::<T, THREADS>(
        Segments { offsets, are_wide, starts },
        |start, _, staged| {
            block().of::<THREADS>().store_striped(staged, 0, striped(items, start, O::IDENTITY));
        },
        (O::IDENTITY, |a, b| op.apply(a, b)),
        (totals, carries),
    );
}

/// Completes the segments that span several tiles.
#[kernel(block = carries::THREADS, overlap)]
pub fn join_tiles<T: Element, O: Operator<T>>(
    op: O,
    offsets: &[u32],
    are_wide: bool,
    starts: &[u64],
    carries: &[T],
    totals: &Cells<T>,
) {
    let segments = Segments { offsets, are_wide, starts };
    add_carries((segments, TILE), carries, (O::IDENTITY, |a, b| op.apply(a, b)), totals);
}
