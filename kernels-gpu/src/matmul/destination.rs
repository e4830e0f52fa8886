//! Where a kernel's sums go: through the epilogue to `C`, or to scratch if the depth is split.

use core::array::from_fn;

use warpsmith::Zeroable;
use warpsmith::prelude::*;

use super::{Epilogue, Finish, Job, Position, Scalar};

/// The consecutive elements of a row that a thread stores together.
pub(super) const RUN: usize = 4;
/// The threads of a block of [`join_splits`].
pub(super) const THREADS: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Destination<'a, T: Scalar, E> {
    pub job: Job,
    pub split: usize,
    pub finish: Finish<T::Sum, E>,
    pub c: &'a Cells<T>,
    pub extra: &'a [T],
    pub partials: &'a Cells<T::Sum>,
}

impl<T: Scalar, E: Epilogue<T>> Destination<'_, T, E> {
    /// Stores `N` runs, leaving out what is not inside `C`. Each starts on a multiple of [`RUN`].
    #[inline(always)]
    pub fn store_runs<const N: usize>(
        self,
        at: impl Fn(usize) -> Position,
        sums: [[T::Sum; RUN]; N],
    ) {
        let [rows, columns] = self.job.c.stored;
        let is_whole = |run| at(run).row < rows && at(run).column + RUN <= columns;
        let inside =
            |run| if at(run).row < rows { columns.saturating_sub(at(run).column) } else { 0 };
        if self.job.splits > 1 {
            for (run, sums) in sums.into_iter().enumerate() {
                unroll!();
                if inside(run) > 0 {
                    self.partials.set_run(self.partial_index(at(run)), sums);
                }
            }
        } else if (0..N).all(is_whole) {
            let index = |run| self.index(at(run));
            let old: [[T; RUN]; N] = match self.finish.reads_output() {
                true => from_fn(|run| self.c.get_run(index(run))),
                false => [[T::zeroed(); RUN]; N],
            };
            for run in 0..N {
                unroll!();
                let finished = from_fn::<T, RUN, _>(|i| {
                    let at = Position { column: at(run).column + i, ..at(run) };
                    self.finish.apply(sums[run][i], old[run][i], at, self.extra)
                });
                self.c.set_run(index(run), finished);
            }
        } else {
            for (run, mut sums) in sums.into_iter().enumerate() {
                unroll!();
                for i in 0..inside(run).min(RUN) {
                    unroll!(1);
                    self.finish(Position { column: at(run).column + i, ..at(run) }, sums[0]);
                    sums = from_fn(|i| sums[(i + 1) % RUN]);
                }
            }
        }
    }

    /// Stores one sum, which is inside `C`.
    #[inline(always)]
    pub fn store(self, at: Position, sum: T::Sum) {
        if self.job.splits > 1 {
            self.partials.set(self.partial_index(at), sum);
        } else {
            self.finish(at, sum);
        }
    }

    #[inline(always)]
    fn finish(self, at: Position, sum: T::Sum) {
        let old = if self.finish.reads_output() { self.c.get(self.index(at)) } else { T::zeroed() };
        self.c.set(self.index(at), self.finish.apply(sum, old, at, self.extra));
    }

    /// The place of an element in `C`.
    #[inline(always)]
    pub fn index(self, Position { batch, row, column }: Position) -> usize {
        batch * self.job.c.batch_stride + row * self.job.c.pitch + column
    }

    /// The place of this split's sum for an element.
    #[inline(always)]
    pub fn partial_index(self, Position { batch, row, column }: Position) -> usize {
        let row = batch * self.job.c.stored[0] + row;
        self.split * self.job.partial_len() + row * self.job.partial_pitch() + column
    }
}

/// Adds up the splits' partial sums, in order, and finishes each element of `C`.
#[kernel(block = THREADS, overlap)]
pub fn join_splits<T: Scalar, E: Epilogue<T>>(
    job: Job,
    finish: Finish<T::Sum, E>,
    c: &Cells<T>,
    extra: &[T],
    partials: &Cells<T::Sum>,
) {
    const AT_ONCE: usize = 16;
    let ([rows, columns], len) =
        (job.c.stored.map(|extent| extent.max(1) as u32), job.partial_len());
    // The host splits only products with far fewer than 2^32 elements.
    let (index, pitch) = (grid().rank(), job.partial_pitch().max(1) as u32);
    let (row, column) = (index as u32 / pitch, index as u32 % pitch);
    if index >= len || column >= columns {
        return;
    }
    let mut sum = T::Sum::zeroed();
    for first in (0..job.splits as usize).step_by(AT_ONCE) {
        let parts: [T::Sum; AT_ONCE] = from_fn(|split| {
            let at = (first + split) * len + index;
            if at < partials.len() { partials.get(at) } else { T::Sum::zeroed() }
        });
        sum = parts.into_iter().fold(sum, |sum, part| sum + part);
    }
    let at = Position {
        batch: (row / rows) as usize,
        row: (row % rows) as usize,
        column: column as usize,
    };
    Destination { job, split: 0, finish, c, extra, partials }.finish(at, sum);
}
