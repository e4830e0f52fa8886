//! `C = A·B` five times, each faster than the last. To keep them short, the kernels take only sizes
//! that are multiples of [`TILE`].
#![forbid(unsafe_code)]

use warpsmith::prelude::*;
use warpsmith::tensor::mma::{Sums, Tile};

/// The side of the square of `C` that a block of the last two steps computes.
pub const TILE: usize = 128;

fn row_times_column(a: Matrix<f32>, b: Matrix<f32>, [row, column]: [usize; 2]) -> f32 {
    a.row(row).iter().zip(b.column(column)).fold(0.0, |sum, (a, b)| a.mul_add(b, sum))
}

/// Step 1: a thread for each element. A warp's lanes, which differ in `x`, go down a column.
#[kernel(block = (32, 8))]
pub fn naive(a: Matrix<f32>, b: Matrix<f32>, c: Shaped<Cells<f32>, 2>) {
    let at = [grid().position().x, grid().position().y];
    c.set(at, row_times_column(a, b, at));
}

/// Step 2: the lanes go along a row, so they read one element of `A` and neighbours in `B`.
#[kernel(block = (32, 8))]
pub fn coalesced(a: Matrix<f32>, b: Matrix<f32>, c: Shaped<Cells<f32>, 2>) {
    let at = [grid().position().y, grid().position().x];
    c.set(at, row_times_column(a, b, at));
}

/// Step 3: the block fetches a tile of each factor once, and uses each element 32 times.
#[kernel(block = (32, 32))]
pub fn shared_tiles(a: Matrix<f32>, b: Matrix<f32>, c: Shaped<Cells<f32>, 2>) {
    let (a_cells, b_cells) = (shared!([f32; 32 * 32]), shared!([f32; 32 * 32]));
    let (a_tile, b_tile) = (a_cells.shaped([32, 32]), b_cells.shaped([32, 32]));
    let (y, x) = (block().position().y, block().position().x);
    let (row, column) = (grid().position().y, grid().position().x);
    let mut sum = 0.0;
    for depth in (0..a.shape()[1]).step_by(32) {
        let (from_a, from_b) = (a[[row, depth + x]], b[[depth + y, column]]);
        a_tile.set([y, x], from_a);
        b_tile.set([y, x], from_b);
        block().sync();
        for k in 0..32 {
            unroll!();
            sum = a_tile.get([y, k]).mul_add(b_tile.get([k, x]), sum);
        }
        block().sync();
    }
    c.set([row, column], sum);
}

/// The block's 256 threads read a window together, and each hands its part to `put`.
fn fetch<T: Copy>(window: Matrix<T>, put: impl Fn([usize; 2], T)) {
    let [rows, columns] = window.shape();
    for turn in 0..rows * columns / 256 {
        let index = 256 * turn + block().rank();
        let at = [index / columns, index % columns];
        put(at, window[at]);
    }
}

/// Step 4: a thread keeps 8 by 8 sums in registers, so each number that it reads from shared memory
/// serves 8 of them. The factors move four numbers at a time, so their columns count fours.
#[kernel(block = (16, 16), min_blocks = 2)]
pub fn register_tiles(a: Matrix<Wide<f32>>, b: Matrix<Wide<f32>>, c: Shaped<Cells<f32>, 2>) {
    const DEPTH: usize = 16;
    let (a_shape, b_shape) = ([TILE, DEPTH / 4], [DEPTH, TILE / 4]);
    let a_cells = shared!([Wide<f32>; TILE * DEPTH / 4]);
    let b_cells = shared!([Wide<f32>; DEPTH * TILE / 4]);
    let (a_tile, b_tile) = (a_cells.shaped(a_shape), b_cells.shaped(b_shape));
    let (top, left) = (TILE * grid().block_position().y, TILE * grid().block_position().x);
    // A thread's rows, and its fours, are 16 apart. Neighbouring lanes then read neighbours.
    let (y, x) = (block().position().y, block().position().x);

    let mut sums = [[[0.0; 4]; 2]; 8];
    for depth in (0..b.shape()[0]).step_by(DEPTH) {
        fetch(a.window([top, depth / 4], a_shape), |at, four| a_tile.set(at, four));
        fetch(b.window([depth, left / 4], b_shape), |at, four| b_tile.set(at, four));
        block().sync();
        for k in 0..DEPTH {
            unroll!();
            let from_b = [0, 16].map(|j| b_tile.get([k, x + j]));
            for (i, sums) in sums.iter_mut().enumerate() {
                let from_a = a_tile.get([y + 16 * i, k / 4])[k % 4];
                for (sums, from_b) in sums.iter_mut().zip(from_b) {
                    *sums = core::array::from_fn(|j| from_a.mul_add(from_b[j], sums[j]));
                }
            }
        }
        block().sync();
    }
    let c = c.window([top, left], [TILE, TILE]);
    for (n, &four) in sums.as_flattened().iter().enumerate() {
        unroll!();
        c.row(y + n / 2 * 16).set_run(4 * (x + n % 2 * 16), four);
    }
}

/// Step 5: the factors are 16-bit floats, which move eight at a time. Each warp keeps 64 by 32 sums,
/// and one instruction adds a 16 by 16 matrix times a 16 by 8 one to them.
#[kernel(block = 256, min_blocks = 2)]
pub fn tensor_cores(a: Matrix<Wide<F16>>, b: Matrix<Wide<F16>>, c: Shaped<Cells<f32>, 2>) {
    const DEPTH: usize = 64;
    type ATile<'a> = Tile<'a, F16, TILE, DEPTH>;
    type BTile<'a> = Tile<'a, F16, DEPTH, TILE>;
    let (a_cells, b_cells) = (shared!([F16; ATile::LEN]), shared!([F16; BTile::LEN]));
    let (a_tile, b_tile) = (ATile::new(a_cells), BTile::new(b_cells));
    let a_eights = a_cells.as_wide().1.shaped([TILE, ATile::PITCH / 8]);
    let b_eights = b_cells.as_wide().1.shaped([DEPTH, BTile::PITCH / 8]);
    let (top, left) = (TILE * grid().block_position().y, TILE * grid().block_position().x);
    let (y, x) = (block().warp_rank() / 4 * 64, block().warp_rank() % 4 * 32);

    let mut sums = [[Sums::zero(); 4]; 4];
    for depth in (0..b.shape()[0]).step_by(DEPTH) {
        fetch(a.window([top, depth / 8], [TILE, DEPTH / 8]), |at, eight| a_eights.set(at, eight));
        fetch(b.window([depth, left / 8], [DEPTH, TILE / 8]), |at, eight| b_eights.set(at, eight));
        block().sync();
        for k in [0, 16, 32, 48] {
            unroll!();
            let from_b = [0, 8, 16, 24].map(|j| b_tile.right::<16>([k, x + j]));
            for (i, sums) in sums.iter_mut().enumerate() {
                let from_a = a_tile.left([y + 16 * i, k]);
                for (sums, from_b) in sums.iter_mut().zip(from_b) {
                    sums.add_product(from_a, from_b);
                }
            }
        }
        block().sync();
    }
    let c = c.window([top + y, left + x], [64, 32]);
    for (n, sums) in sums.as_flattened().iter().enumerate() {
        unroll!();
        // A lane's four sums are two pairs of neighbours.
        for pair in [0, 2] {
            let [row, column] = Sums::<f32>::positions()[pair];
            c.row(n / 4 * 16 + row).set_run(n % 4 * 8 + column, [sums.0[pair], sums.0[pair + 1]]);
        }
    }
}
