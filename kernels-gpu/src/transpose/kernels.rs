//! The kernel.

use core::array::from_fn;

use warpsmith::prelude::*;
use warpsmith::{Dim3, Pod};

/// The side of the square that one block turns.
pub const TILE: usize = 64;
const THREAD_ROWS: usize = 8;
/// The threads of a block.
pub const THREADS: usize = 32 * THREAD_ROWS;
/// One more than the side, so that a column meets every bank.
const STRIDE: usize = TILE + 1;
/// Writes begin on multiples of this many elements, which for `f32` is a sector of memory. So
/// each output row of a tile starts up to this far before the tile does.
const SECTOR: usize = THREAD_ROWS;

/// How many tiles lie above one another in a matrix with this many rows.
pub fn tiles_down(rows: usize) -> usize {
    (rows + if rows.is_multiple_of(SECTOR) { 0 } else { SECTOR - 1 }).div_ceil(TILE)
}

/// Transposes `from` into `to`, a tile a block.
#[kernel(block = (32, THREAD_ROWS), overlap)]
pub fn transpose_tiles<T: Pod + DeviceCopy>(from: Matrix<T>, to: Shaped<Cells<T>, 2>) {
    const ITEMS: usize = TILE * TILE / THREADS;
    let tile = shared!([T; (SECTOR + TILE) * STRIDE]);
    let ([rows, columns], Dim3 { x, y, .. }) = (from.shape(), block().position());
    // Blocks that run together then write beside each other, which memory prefers to reading so.
    let (number, down) = (grid().block_position().x as u32, tiles_down(rows) as u32);
    let (top, left) = ((number % down) as usize * TILE, (number / down) as usize * TILE);
    let place = |item: usize| [y + item / 2 * THREAD_ROWS, x + item % 2 * 32];
    let is_whole = top + TILE <= rows && left + TILE <= columns;

    let read = |top: usize, item| {
        from.get_or([top.wrapping_add(place(item)[0]), left + place(item)[1]], T::zeroed())
    };
    let is_skewed = !rows.is_multiple_of(SECTOR);
    let above: [T; 2] =
        from_fn(|item| if is_skewed { read(top.wrapping_sub(SECTOR), item) } else { T::zeroed() });
    let items: [T; ITEMS] = if is_whole {
        let window = from.window([top, left], [TILE; 2]);
        from_fn(|item| window.get(place(item)))
    } else {
        from_fn(|item| read(top, item))
    };
    let stage = |item, value| tile.set(place(item)[0] * STRIDE + place(item)[1], value);
    (0..2).for_each(|item| stage(item, above[item]));
    (0..ITEMS).for_each(|item| stage(2 + item, items[item]));
    block().sync();

    // Rows of one thread are a sector apart, so they have one skew.
    let skew = y * rows % SECTOR;
    let turned = |item| tile.get((SECTOR - skew + place(item)[1]) * STRIDE + place(item)[0]);
    if is_whole && top >= skew {
        let window = to.window([left, top - skew], [TILE; 2]);
        return (0..ITEMS).for_each(|item| window.set(place(item), turned(item)));
    }
    for item in 0..ITEMS {
        let at = [left + place(item)[0], (top + place(item)[1]).wrapping_sub(skew)];
        if to.contains(at) {
            to.set(at, turned(item));
        }
    }
}
