use std::ops::Range;

use warpsmith::prelude::*;
use warpsmith::{Error, Result, WARP_SIZE};

use super::kernels::{BYTE_BINS, GATE_WORDS, THREADS, count_bytes};
use super::{Counts, EvenlyBinned, MAX_BINS};
use crate::Element;
use crate::sweep::step_bytes;
use crate::zeros::with_zeros;

/// The bins are copied while they fit this many counters of shared memory.
const TALLIES: usize = 8192;
/// Fewer copies cost more to clear and add up than they save.
const FEWEST_COPIES: usize = 4;
/// Keeps a block's 32-bit counters from overflowing.
const MOST_PER_BLOCK: usize = 1 << 31;

/// Histograms on a stream, of any length. Each overwrites `counts`, which has an element for each
/// bin, from 1 to [`MAX_BINS`].
pub trait Histogram {
    /// Counts each of the 256 values of a byte.
    fn byte_histogram<'a>(
        &self,
        x: impl Into<View<'a, u8>>,
        counts: impl Into<ViewMut<'a, u64>>,
    ) -> Result<()>;

    /// Counts the elements in each bin of a rule. It is several times slower when the bins, at four
    /// bytes each, do not fit a block's shared memory.
    fn histogram_by<'a, T: Element, B: Counts<T>>(
        &self,
        x: impl Into<View<'a, T>>,
        counts: impl Into<ViewMut<'a, u64>>,
        binning: B,
    ) -> Result<()>;

    /// Counts the elements in bins of one width across `range`. NaNs and elements outside the
    /// range are not counted.
    fn histogram<'a, T: EvenlyBinned>(
        &self,
        x: impl Into<View<'a, T>>,
        counts: impl Into<ViewMut<'a, u64>>,
        range: Range<T::Edge>,
    ) -> Result<()> {
        let counts = counts.into();
        let bins = T::bins(range.clone(), check_bins(counts.len())?)
            .ok_or_else(|| refusal(format!("the range is {range:?}, and {}", T::RULE)))?;
        self.histogram_by(x, counts, bins)
    }
}

impl Histogram for Stream {
    fn byte_histogram<'a>(
        &self,
        x: impl Into<View<'a, u8>>,
        counts: impl Into<ViewMut<'a, u64>>,
    ) -> Result<()> {
        let (x, counts) = (x.into(), counts.into());
        Error::check_lengths(
            "count bytes",
            ("`counts`", counts.len()),
            ("a byte's range", BYTE_BINS),
        )?;
        with_zeros(self, GATE_WORDS, |gate| {
            self.launch(count_bytes, grid_for(self, x), (x, counts, gate))
        })
    }

    fn histogram_by<'a, T: Element, B: Counts<T>>(
        &self,
        x: impl Into<View<'a, T>>,
        counts: impl Into<ViewMut<'a, u64>>,
        binning: B,
    ) -> Result<()> {
        let (x, mut counts) = (x.into(), counts.into());
        let bins = check_bins(counts.len())? as usize;
        let mut grid = grid_for(self, x);
        let copies = match TALLIES / bins {
            ..FEWEST_COPIES => 1,
            fitting => 1 << fitting.min(WARP_SIZE).ilog2(),
        };
        let tallies = (bins + 1) * copies;
        if tallies * size_of::<u32>() <= self.properties().max_shared_per_block {
            grid = grid.shared::<u32>(tallies);
        } else {
            self.set_to_zero(counts.slice_mut(..))?;
        }
        with_zeros(self, GATE_WORDS, |gate| {
            self.launch(B::kernel(), grid, (binning, copies as u32, x, counts, gate))
        })
    }
}

fn grid_for<T: Element>(stream: &Stream, x: View<T>) -> Grid {
    // More blocks would only have more counts to add up.
    let most = stream.properties().multiprocessors;
    let steps = (x.len() * size_of::<T>()).div_ceil(step_bytes(THREADS));
    Grid::blocks(steps.clamp(1, most).max(x.len().div_ceil(MOST_PER_BLOCK)))
}

fn check_bins(bins: usize) -> Result<u32> {
    if (1..=MAX_BINS).contains(&bins) {
        return Ok(bins as u32);
    }
    Err(refusal(format!("`counts` has {bins} elements; give it from 1 to {MAX_BINS}")))
}

fn refusal(reason: String) -> Error {
    Error::BadInput { action: "make a histogram", reason }
}
