use warpsmith::arch::Arch;
use warpsmith::prelude::*;
use warpsmith::{Properties, Result};

use super::line::Line;
use super::multiply::{DEPTH, PAIR, Stages, TILE, multiply_planes};
use super::prepare::{Side, find_peaks, split_lines};
use super::redo::{self, redo_doubted};
use crate::matmul::{Finish, Input, Job, Matmul, Output, Plain, Product};

/// In a shorter sum, `f32` rounds so few times that the split's own error would show.
const LEAST_DEPTH: usize = 128;

/// The cycles that a multiprocessor takes for one `k` of a tile: split, and on the plain cores.
const SPLIT_CYCLES: f64 = 28.0;
const PLAIN_CYCLES: f64 = 170.0;
/// The same for storing a tile, for preparing an element, and for the extra launches.
const STORE_CYCLES: f64 = 3000.0;
const PREPARE_CYCLES: f64 = 1.0;
const LAUNCH_CYCLES: f64 = 30_000.0;

/// Products of `f32` matrices that use the tensor cores where that [`pays`], and are otherwise
/// those of [`Matmul`]. They take scratch memory about as large as `a` and `b`.
pub trait SplitMatmul {
    /// Sets `c` to `a·b`.
    fn matmul_split(&self, a: Input<f32>, b: Input<f32>, c: Output<f32>) -> Result<()> {
        self.gemm_split(1.0, a, b, 0.0, c)
    }

    /// Sets `c` to `alpha·a·b + beta·c`, with the rules of [`Matmul::gemm`].
    fn gemm_split(
        &self,
        alpha: f32,
        a: Input<f32>,
        b: Input<f32>,
        beta: f32,
        c: Output<f32>,
    ) -> Result<()>;
}

impl SplitMatmul for Stream {
    fn gemm_split(
        &self,
        alpha: f32,
        a: Input<f32>,
        b: Input<f32>,
        beta: f32,
        c: Output<f32>,
    ) -> Result<()> {
        let finish = Finish { alpha, beta, epilogue: Plain };
        let product = Product::new(a, b, c, finish, a.view.slice(..0))?;
        if alpha != 0.0 && pays(self.properties(), &product) {
            return on_tensor_cores(self, product).map(drop);
        }
        self.gemm(alpha, a, b, beta, product.c)
    }
}

/// The clusters' pieces of each matrix of `C`, down and across.
fn pieces(product: &Product<f32, Plain>) -> [usize; 2] {
    let [m, n, _] = product.sizes();
    [m.div_ceil(TILE), n.div_ceil(PAIR * TILE)]
}

fn tiles(product: &Product<f32, Plain>) -> usize {
    product.c.layout.batches * PAIR * pieces(product).iter().product::<usize>()
}

fn sides(product: &Product<f32, Plain>) -> [Side; 2] {
    let ([down, across], b) = (pieces(product), product.b.layout.transposed());
    let left = Side { layout: product.a.layout, first: 0, lines_each: down * TILE };
    [left, Side { layout: b, first: left.lines(), lines_each: across * PAIR * TILE }]
}

/// Whether `card` can split this product, and should be quicker for it.
pub fn pays(card: &Properties, product: &Product<f32, Plain>) -> bool {
    let [m, n, k] = product.sizes();
    if !Arch::SM_90A.runs_on(card.capability) || k < LEAST_DEPTH || product.is_empty() {
        return false;
    }
    let (batches, processors) = (product.c.layout.batches, card.multiprocessors);
    let waves = tiles(product).div_ceil(processors) as f64;
    let lines: usize = sides(product).map(Side::lines).iter().sum();
    let (k, each) = (k as f64, |count: usize| count as f64 / processors as f64);
    let preparing = LAUNCH_CYCLES + each(lines) * k * PREPARE_CYCLES;
    let plain = each(batches * m * n) / (TILE * TILE) as f64 * k * PLAIN_CYCLES;
    preparing + waves * (k * SPLIT_CYCLES + STORE_CYCLES) < plain
}

/// Splits a product whether or not that [`pays`]. Needs `sm_90a`.
///
/// The result has a 1 for each tile of 128 by 128 that the plain cores computed again, and zeros.
pub fn on_tensor_cores(stream: &Stream, product: Product<f32, Plain>) -> Result<Buffer<u8>> {
    let (k, sides, tiles) = (product.sizes()[2], sides(&product), tiles(&product));
    let pieces = pieces(&product).map(|count| count as u32);
    let Product { a, b, mut c, finish, .. } = product;
    if tiles == 0 || k == 0 || finish.alpha == 0.0 {
        return stream.gemm(finish.alpha, a, b, finish.beta, c).and_then(|()| stream.zeros(0));
    }
    let job =
        Job { a: a.layout, b: b.layout, c: c.layout, pieces, splits: 1, split_depth: k as u32 };
    let line_count = sides[0].lines() + sides[1].lines();
    let plane_rows = line_count.saturating_mul(2 * k.div_ceil(DEPTH));
    let mut planes = stream.scratch::<F16>(plane_rows.saturating_mul(DEPTH))?;
    let mut lines = stream.zeros(Line::WORDS * line_count)?;
    let mut doubted = stream.scratch(tiles)?;

    let patches = Grid::blocks(sides[0].blocks() + sides[1].blocks());
    stream.launch(find_peaks, patches, (sides, a.view, b.view, &mut lines))?;
    stream.launch(split_lines, patches, (sides, a.view, b.view, &mut lines, &mut planes))?;

    let blocks = tiles.min(stream.properties().multiprocessors / PAIR * PAIR);
    let planes = planes.tensor([plane_rows, DEPTH]);
    let arguments = (job, sides, finish, planes, &lines, &mut c.view, &mut doubted);
    stream.launch(multiply_planes, Grid::blocks(blocks).shared::<u8>(Stages::ROOM), arguments)?;

    let grid = Grid::blocks(tiles).shared::<u8>(redo::TUNING.shared_bytes::<f32>());
    stream.launch(redo_doubted, grid, (job, finish, a.view, b.view, c.view, &doubted))?;
    Ok(doubted)
}
