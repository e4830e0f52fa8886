use warpsmith::arch::Arch;
use warpsmith::prelude::*;
use warpsmith::{Properties, Result};

use super::line::Line;
use super::multiply::{DEPTH, Stages, TILE, multiply_planes};
use super::prepare::{Side, find_peaks, split_lines};
use super::redo::{self, redo_doubted};
use crate::matmul::{Finish, Input, Job, Matmul, Output, Plain, Product};

/// In a shorter sum, `f32` rounds so few times that the split's own error would show.
const LEAST_DEPTH: usize = 128;

/// The cycles that a multiprocessor takes for one `k` of a tile: split, and on the plain cores.
const SPLIT_CYCLES: f64 = 28.0;
const PLAIN_CYCLES: f64 = 160.0;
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

fn sides(product: &Product<f32, Plain>) -> [Side; 2] {
    let left = Side { layout: product.a.layout, first: 0 };
    [left, Side { layout: product.b.layout.transposed(), first: left.lines() }]
}

/// Whether `card` can split this product, and should be quicker for it.
pub fn pays(card: &Properties, product: &Product<f32, Plain>) -> bool {
    let [m, n, k] = product.sizes();
    if !Arch::SM_90A.runs_on(card.capability) || k < LEAST_DEPTH || product.is_empty() {
        return false;
    }
    let (batches, processors) = (product.c.layout.batches, card.multiprocessors);
    let waves = (batches * m.div_ceil(TILE) * n.div_ceil(TILE)).div_ceil(processors) as f64;
    let lines: usize = sides(product).map(Side::lines).iter().sum();
    let (k, each) = (k as f64, |count: usize| count as f64 / processors as f64);
    let preparing = LAUNCH_CYCLES + each(lines) * k * PREPARE_CYCLES;
    let plain = each(batches * m * n) / (TILE * TILE) as f64 * k * PLAIN_CYCLES;
    preparing + waves * (k * SPLIT_CYCLES + STORE_CYCLES) < plain
}

/// Splits a product whether or not that [`pays`]. Needs `sm_90a`.
///
/// Gives a number for each tile of 128 by 128, which is 1 if the plain cores computed it again.
pub fn on_tensor_cores(stream: &Stream, product: Product<f32, Plain>) -> Result<Buffer<u8>> {
    let ([m, n, k], sides) = (product.sizes(), sides(&product));
    if product.is_empty() || k == 0 || product.finish.alpha == 0.0 {
        let Product { a, b, c, finish, .. } = product;
        return stream.gemm(finish.alpha, a, b, finish.beta, c).and_then(|()| stream.zeros(0));
    }
    let (pieces, line_count) =
        ([m, n].map(|n| n.div_ceil(TILE)), sides[1].first + sides[1].lines());
    let Product { a, b, mut c, finish, .. } = product;
    let job = Job {
        a: a.layout,
        b: b.layout,
        c: c.layout,
        pieces: pieces.map(|n| n as u32),
        splits: 1,
        split_depth: k as u32,
    };
    let (tiles, rows) = (
        c.layout.batches * pieces[0] * pieces[1],
        (2 * k.div_ceil(DEPTH)).saturating_mul(line_count),
    );
    let mut planes = stream.scratch::<F16>(rows.saturating_mul(DEPTH))?;
    let (mut lines, mut doubted) =
        (stream.zeros(Line::WORDS * line_count)?, stream.scratch(tiles)?);

    let patches = Grid::blocks(sides[0].blocks() + sides[1].blocks());
    stream.launch(find_peaks, patches, (sides, a.view, b.view, &mut lines))?;
    stream.launch(split_lines, patches, (sides, a.view, b.view, &mut lines, &mut planes))?;

    let grid =
        Grid::blocks(tiles.min(stream.properties().multiprocessors)).shared::<u8>(Stages::ROOM);
    let planes = planes.tensor([rows, DEPTH]);
    let arguments = (job, sides, finish, planes, &lines, c.view.slice_mut(..), &mut doubted);
    stream.launch(multiply_planes, grid, arguments)?;

    let grid = Grid::blocks(tiles).shared::<u8>(redo::TUNING.shared_bytes::<f32>());
    stream.launch(redo_doubted, grid, (job, finish, a.view, b.view, c.view, &doubted))?;
    Ok(doubted)
}
