//! Sorts more items than 32-bit places can number: in pieces, which are then merged.
//!
//! Each item finds its place in a merge by a binary search, which is simple and not fast.

use warpsmith::prelude::*;

use super::merge::Comparison;
use crate::Element;

#[cfg(not(target_os = "cuda"))]
pub use host::MergeKernel;
#[cfg(not(target_os = "cuda"))]
pub(super) use host::Pieces;

/// Merges the sorted runs that meet at `middle` into `to`, with their values if there are any.
///
/// `from` starts at `start` of the whole. If there are `offsets`, only the segment that spans
/// `middle` is merged, and the rest is copied.
#[kernel]
#[allow(clippy::too_many_arguments)]
pub fn merge_pieces<T: Element, C: Comparison<T>>(
    from: &[T],
    values: &[u32],
    to: &Cells<T>,
    to_values: &Cells<u32>,
    offsets: &[u64],
    start: usize,
    middle: usize,
    comparison: C,
) {
    let local = |offset: u64| (offset as usize).saturating_sub(start).min(from.len());
    let (first, end) = match offsets.partition_point(|&offset| local(offset) <= middle) {
        _ if offsets.is_empty() => (0, from.len()),
        next if next == 0 || next == offsets.len() => (middle, middle),
        next => (local(offsets[next - 1]), local(offsets[next])),
    };
    let (left, right) = (&from[first..middle], &from[middle..end]);
    for at in grid().share(from.len()) {
        let item = from[at];
        let place = match at {
            _ if at < first || at >= end => at,
            _ if at < middle => at + right.partition_point(|other| comparison.less(other, &item)),
            _ => {
                first + (at - middle) + left.partition_point(|other| !comparison.less(&item, other))
            }
        };
        to.set(place, item);
        if !values.is_empty() {
            to_values.set(place, values[at]);
        }
    }
}

/// Gives the offsets of the segments' parts in the piece of `len` at `start`, among `total` keys.
#[kernel]
pub fn offsets_in_piece(offsets: &[u64], inside: Each<u32>, start: u64, len: u32, total: u64) {
    for (index, inside) in inside {
        let offset = offsets[index];
        check_segment(offsets[index.saturating_sub(1)], offset, total);
        *inside = offset.saturating_sub(start).min(len.into()) as u32;
    }
}

/// Panics with the fault if a segment does not lie among `total` keys.
#[inline(always)]
pub(super) fn check_segment(start: u64, end: u64, total: u64) {
    assert!(start <= end, "cannot sort segments: the offsets decrease");
    assert!(end <= total, "cannot sort segments: an offset is past the last key");
}

#[cfg(not(target_os = "cuda"))]
mod host {
    use warpsmith::prelude::*;
    use warpsmith::{Kernel, Result};

    use crate::Element;

    type In<T> = &'static [T];
    type Out<T> = &'static Cells<T>;

    /// An instance of [`merge_pieces`](super::merge_pieces).
    pub type MergeKernel<T, C> =
        Kernel<(In<T>, In<u32>, Out<T>, Out<u32>, In<u64>, usize, usize, C)>;

    /// Items, their values and the offsets of their segments. The last two may be empty.
    pub struct Pieces<'a, T> {
        pub stream: &'a Stream,
        pub items: ViewMut<'a, T>,
        pub values: ViewMut<'a, u32>,
        pub offsets: View<'a, u64>,
    }

    impl<T: Element> Pieces<'_, T> {
        /// Calls `sort` with the start and contents of pieces of up to `longest`, and merges them.
        pub fn sort<C: DeviceCopy>(
            mut self,
            longest: u32,
            (kernel, comparison): (MergeKernel<T, C>, C),
            mut sort: impl FnMut(usize, ViewMut<T>, ViewMut<u32>) -> Result<()>,
        ) -> Result<()> {
            let (stream, offsets, len) = (self.stream, self.offsets, self.items.len());
            if len <= longest as usize {
                return sort(0, self.items, self.values);
            }
            let mut run = len.div_ceil(len.div_ceil(longest as usize));
            for start in (0..len).step_by(run) {
                let (items, values) = self.part(start, run);
                sort(start, items, values)?;
            }
            while run < len {
                for start in (0..len - run).step_by(2 * run) {
                    let (items, values) = self.part(start, 2 * run);
                    let (mut to, mut to_values) =
                        (stream.scratch(items.len())?, stream.scratch(values.len())?);
                    let from = (items.slice(..), values.slice(..));
                    stream.launch(
                        kernel,
                        Grid::resident(),
                        (from.0, from.1, &mut to, &mut to_values, offsets, start, run, comparison),
                    )?;
                    stream.copy(&to, items)?;
                    stream.copy(&to_values, values)?;
                }
                run *= 2;
            }
            Ok(())
        }

        /// Up to `len` items and values.
        fn part(&mut self, start: usize, len: usize) -> (ViewMut<'_, T>, ViewMut<'_, u32>) {
            let among = |all: usize| start.min(all)..(start + len).min(all);
            let (items, values) = (among(self.items.len()), among(self.values.len()));
            (self.items.slice_mut(items), self.values.slice_mut(values))
        }
    }
}
