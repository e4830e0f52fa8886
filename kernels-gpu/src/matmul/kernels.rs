//! The kernels.

use warpsmith::prelude::*;

use super::{Accumulator, Epilogue, Finish, Layout, Position, Scalar};

/// The side of the square of `C` that one block computes.
pub const TILE: usize = 16;

/// A product through tiles in shared memory, with one block for each tile of `C`.
#[kernel(block = (TILE, TILE))]
pub fn multiply_tiles<T: Scalar, E: Epilogue<T>>(
    layouts: [Layout; 3],
    finish: Finish<T::Sum, E>,
    a: &[T],
    b: &[T],
    c: &Cells<T>,
    extra: &[T],
) {
    let [left, right, out] = layouts;
    let ([m, n], k) = (out.stored, left.shape()[1]);
    let (a_tile, b_tile) = (shared!([T; TILE * TILE]), shared!([T; TILE * TILE]));
    let (x, y) = (block().position().x, block().position().y);
    let (tile, down, across) = (grid().block_rank(), m.div_ceil(TILE), n.div_ceil(TILE));
    let (batch, row, column) =
        (tile / across / down, tile / across % down * TILE + y, tile % across * TILE + x);
    let read = |from: &[T], layout: Layout, at @ [row, column]: [usize; 2]| {
        let [rows, columns] = layout.shape();
        if row < rows && column < columns { from[layout.index(batch, at)] } else { T::zeroed() }
    };

    let mut sum = T::Sum::ZERO;
    for start in (0..k).step_by(TILE) {
        a_tile.set(y * TILE + x, read(a, left, [row, start + x]));
        b_tile.set(y * TILE + x, read(b, right, [start + y, column]));
        block().sync();
        for i in 0..TILE {
            sum =
                sum.add_product(a_tile.get(y * TILE + i).widen(), b_tile.get(i * TILE + x).widen());
        }
        block().sync();
    }
    if row < m && column < n {
        let index = out.index(batch, [row, column]);
        let old = if finish.reads_output() { c.get(index) } else { T::zeroed() };
        c.set(index, finish.apply(sum, old, Position { batch, row, column }, extra));
    }
}
