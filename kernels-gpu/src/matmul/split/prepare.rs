//! The two passes that turn `A` and `B`, however they lie, into planes of `f16`.
//!
//! All lines are numbered together, `A`'s first. For each `DEPTH` values of `k` there is a plane
//! with every line's high parts, and then one with the low parts. Padding is zero.

use core::array::from_fn;
use core::sync::atomic::Ordering::Relaxed;

use warpsmith::arch::Arch;
use warpsmith::atomic::Atomic;
use warpsmith::prelude::*;

use super::line::Line;
use super::multiply::DEPTH;
use crate::matmul::Layout;

const THREADS: usize = 256;
/// Four lanes share a line, so that a warp uses whole sectors whichever way the matrix lies.
const QUAD: usize = 4;
/// A thread takes `RUNS` runs of `RUN` elements of its line.
const RUN: usize = 8;
const RUNS: usize = 4;
/// A block's lines, and how far it goes along them.
const PATCH: [usize; 2] = [THREADS / QUAD, QUAD * RUN * RUNS];

/// `A`, or `B` transposed: a batch of matrices whose rows are lines.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Side {
    pub(super) layout: Layout,
    /// The number of its first line.
    pub(super) first: usize,
    /// The lines of each matrix, with its padding.
    pub(super) lines_each: usize,
}

impl Side {
    #[inline(always)]
    pub(super) fn lines(self) -> usize {
        self.lines_each * if self.layout.batch_stride == 0 { 1 } else { self.layout.batches }
    }

    /// The number of one of a matrix's lines.
    #[inline(always)]
    pub(super) fn line(self, batch: usize, row: usize) -> usize {
        self.first + row + if self.layout.batch_stride == 0 { 0 } else { batch * self.lines_each }
    }

    /// How many blocks cover it, down and along.
    #[inline(always)]
    fn patches(self) -> [usize; 2] {
        [self.lines() / PATCH[0], self.layout.shape()[1].div_ceil(PATCH[1])]
    }

    #[inline(always)]
    pub(super) fn blocks(self) -> usize {
        self.patches()[0] * self.patches()[1]
    }
}

/// One thread's part of a line.
struct Part {
    line: usize,
    /// The `k` at which its first run starts.
    start: usize,
    runs: [[f32; RUN]; RUNS],
}

impl Part {
    #[inline(always)]
    fn load(sides: [Side; 2], [a, b]: [&[f32]; 2], patch: usize) -> Part {
        let (side, data, patch) = match patch.checked_sub(sides[0].blocks()) {
            None => (sides[0], a, patch as u32),
            Some(patch) => (sides[1], b, patch as u32),
        };
        // Blocks that run together read beside each other.
        let (layout, [down, along]) = (side.layout, side.patches().map(|n| (n as u32).max(1)));
        let [y, x] = match layout.is_transposed {
            true => [patch % down, patch / down],
            false => [patch / along, patch % along],
        };
        let line = y * PATCH[0] as u32 + (block().rank() / QUAD) as u32;
        let start = x as usize * PATCH[1] + block().rank() % QUAD * RUN;
        let each = (side.lines_each as u32).max(1);
        let (batch, row) = ((line / each) as usize, (line % each) as usize);

        let ([rows, depth], stride) = (layout.shape(), layout.strides()[1]);
        let (first, offset) = (layout.index(batch, [row, start]), |run| run * QUAD * RUN);
        let inside = if row < rows { depth.saturating_sub(start) } else { 0 };
        let runs = if stride == 1 && inside >= offset(RUNS - 1) + RUN {
            from_fn(|run| data.get_run(first + offset(run)))
        } else {
            let element = |k| match (k < inside) & (first + k * stride < data.len()) {
                true => data[first + k * stride],
                false => 0.0,
            };
            from_fn(|run| from_fn(|i| element(offset(run) + i)))
        };
        Part { line: side.first + line as usize, start, runs }
    }
}

/// Raises each line's peak, which starts at zero.
#[kernel(block = THREADS, requires = Arch::SM_90A, overlap)]
pub fn find_peaks(sides: [Side; 2], a: &[f32], b: &[f32], lines: &[Atomic<u32>]) {
    let Part { line, runs, .. } = Part::load(sides, [a, b], grid().block_rank());
    let own = runs.as_flattened().iter().fold(0, |peak, x| x.abs().to_bits().max(peak));
    let peak = warp().split::<QUAD>().reduce(own, u32::max);
    if block().rank().is_multiple_of(QUAD) {
        lines[Line::WORDS * line].fetch_max(peak, Relaxed);
    }
}

/// Fills the planes, and counts each line's faint elements.
#[kernel(block = THREADS, requires = Arch::SM_90A, overlap)]
pub fn split_lines(
    sides: [Side; 2],
    a: &[f32],
    b: &[f32],
    lines: &[Atomic<u32>],
    planes: &Cells<F16>,
) {
    // It goes backwards, to start with what the last pass left in the cache.
    let patch = grid().block_count() - 1 - grid().block_rank();
    let Part { line, start, runs } = Part::load(sides, [a, b], patch);
    let mut known = Line { peak: lines[Line::WORDS * line].load(Relaxed), faint: 0 };
    let (plane_len, depth) = (lines.len() / Line::WORDS * DEPTH, sides[0].layout.shape()[1]);
    for (number, run) in runs.into_iter().enumerate() {
        unroll!();
        let pairs: [_; RUN / 2] = from_fn(|i| known.split([run[2 * i], run[2 * i + 1]]));
        known.faint += pairs.iter().map(|pair| pair.1).sum::<u32>();
        let k = start + number * QUAD * RUN;
        if k < depth.next_multiple_of(DEPTH) {
            let at = k / DEPTH * 2 * plane_len + line * DEPTH + k % DEPTH;
            for part in 0..2 {
                planes.set_run::<RUN>(
                    at + part * plane_len,
                    bytemuck::cast(pairs.map(|pair| pair.0[part])),
                );
            }
        }
    }
    if known.faint > 0 {
        lines[Line::WORDS * line + 1].fetch_add(known.faint, Relaxed);
    }
}
