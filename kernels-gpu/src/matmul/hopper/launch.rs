//! Turns a product and its cut into the kernel's arguments.

use warpsmith::prelude::*;
use warpsmith::{Error, LaunchError, Result, Tensor};

use super::input::{Inputs, Source};
use super::output::{Kind, Target};
use super::panel::{WARP_BYTES, WARP_ROWS};
use super::plan::Sizes;
use super::{BLOCKS, CompiledForHopper, Cut, Half, Order, Pairing, SIDE, SLIVER, TILINGS};
use crate::matmul::launch::with_aligned_inputs;
use crate::matmul::operand::refuse;
use crate::matmul::tiled::Tiled;
use crate::matmul::{Input, Job, Product};

/// The gap that aligns the stages is shorter than this.
const STAGE_ALIGN: usize = 1024;
/// What [`Order`] can number.
const MOST_GROUPS: usize = 1 << 30;

impl<T: Half + Tiled, E: CompiledForHopper<T>> Product<'_, T, E> {
    /// Runs it by Hopper's kernels, cut up as asked. It suits tests and tuning; the calls of
    /// [`Matmul`](crate::matmul::Matmul) choose for themselves.
    pub fn run_on_hopper(self, stream: &Stream, cut: Cut) -> Result<()> {
        let sizes = sizes_of(&self);
        if sizes.contains(&0) || !cut.suits(sizes) {
            return refuse(format!("{cut:?} does not suit `[batches, m, n, k]` of {sizes:?}"));
        }
        with_aligned_inputs(stream, self, |mut product| run(stream, &mut product, cut))
    }
}

/// Runs `product`, unless the card is no Hopper or the kernels were not built for `sm_90a`.
#[doc(hidden)]
pub fn try_multiply<T: Half, E: CompiledForHopper<T>>(
    stream: &Stream,
    product: &mut Product<T, E>,
) -> Result<bool> {
    if stream.properties().capability != 90 {
        return Ok(false);
    }
    match run(stream, product, Cut::best(sizes_of(product), clusters(stream))) {
        Err(Error::Launch { reason: LaunchError::NeedsArch { .. }, .. }) => Ok(false),
        result => result.map(|()| true),
    }
}

fn sizes_of<T: Half, E: CompiledForHopper<T>>(product: &Product<T, E>) -> Sizes {
    let [m, n, k] = product.sizes();
    [product.c.layout.batches, m, n, k]
}

/// No block waits for another cluster, so nothing goes wrong if fewer than these fit.
fn clusters(stream: &Stream) -> usize {
    stream.properties().multiprocessors.div_ceil(BLOCKS)
}

fn run<T: Half, E: CompiledForHopper<T>>(
    stream: &Stream,
    product: &mut Product<T, E>,
    cut: Cut,
) -> Result<()> {
    let (sizes @ [_, m, ..], clusters, tiling) =
        (sizes_of(product), clusters(stream), TILINGS[cut.tiling]);
    let ((steps, splits), [batches, rows, columns]) =
        (cut.steps_and_splits(sizes), cut.groups(sizes));
    let groups = splits.saturating_mul(batches * rows * columns);
    if groups > MOST_GROUPS {
        return refuse(format!(
            "`c` is {}, which is more than 2^30 pairs of tiles",
            product.c.layout
        ));
    }
    // The groups under way at one time should cover a square.
    let [height, width] = cut.group_shape();
    let band = (clusters * width / height).isqrt().max(1);
    let order = Order::new(cut.pairing, [splits, batches, rows, columns], band);
    let started = if cut.pairing == Pairing::Halves {
        groups
    } else {
        groups.min(clusters * tiling.blocks())
    };
    let shared = tiling.rows / WARP_ROWS * WARP_BYTES + STAGE_ALIGN + tiling.stage_bytes();
    let grid = Grid::blocks(BLOCKS * started).shared::<u8>(shared);

    let Product { a, b, c, finish, extra } = product;
    let is_thin = tiling.rows == SIDE && m <= SIDE / 2 && !a.layout.is_transposed;
    // Multicasts tie two blocks together. That slows a single wave, unless its loads are costly.
    let straddles_lines = !(a.layout.pitch | b.layout.pitch).is_multiple_of(SIDE);
    let inputs = Inputs {
        a: source(*a),
        b: source(b.transposed()),
        steps: steps as u32,
        multicasts: groups > clusters || splits > 1 || straddles_lines,
        slivers: if is_thin { m.div_ceil(SLIVER) as u32 } else { 0 },
    };
    let job = Job {
        a: a.layout,
        b: b.layout,
        c: c.layout,
        pieces: [0; 2],
        splits: splits as u32,
        split_depth: 0,
    };
    let is_aligned = Input { view: c.view.slice(..), layout: c.layout }.is_aligned();
    let mut partials = stream.scratch(if splits > 1 { splits * job.partial_len() } else { 0 })?;
    let (maps, target) = ([*a, *b].map(tensor), target(job, is_aligned));
    let arguments = (
        maps[0],
        maps[0],
        maps[1],
        inputs,
        order,
        target,
        *finish,
        &mut c.view,
        *extra,
        &mut partials,
    );
    stream.launch(E::hopper_kernels()[cut.tiling], grid, arguments)?;
    if splits > 1 {
        let arguments = (job, *finish, &mut c.view, *extra, &mut partials);
        stream.launch(E::kernels().join, Grid::cover(job.partial_len()), arguments)?;
    }
    Ok(())
}

/// For an input whose columns are the depth.
fn source<T>(Input { layout, .. }: Input<T>) -> Source {
    let squares = layout.shape()[0].div_ceil(SIDE) as u32;
    Source { squares, is_mn_major: layout.is_transposed, is_batched: layout.batch_stride != 0 }
}

fn tensor<T>(Input { view, layout }: Input<T>) -> Tensor<View<T>, 3> {
    let ([rows, columns], stride) = (layout.stored, layout.batch_stride);
    let (batches, stride) = if stride == 0 { (1, layout.pitch) } else { (layout.batches, stride) };
    view.tensor([batches, rows, columns]).strides([stride, layout.pitch, 1])
}

fn target(job: Job, is_aligned: bool) -> Target {
    let [rows, columns] = job.c.stored;
    let (kind, pitch, batch_stride) = match (job.splits, is_aligned) {
        (1, true) => (Kind::Aligned, job.c.pitch, job.c.batch_stride),
        (1, false) => (Kind::Crooked, job.c.pitch, job.c.batch_stride),
        _ => (Kind::Partial, job.partial_pitch(), rows * job.partial_pitch()),
    };
    let [rows, columns, pitch] = [rows, columns, pitch].map(|extent| extent as u32);
    Target { rows, columns, pitch, kind, batch_stride, split_stride: job.partial_len() }
}
