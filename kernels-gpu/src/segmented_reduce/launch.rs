use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use super::starts::{SEGMENTS_PER_BLOCK, THREADS, tile_count};
use super::{Offset, ReducesSegments};
use crate::Element;

const ACTION: &str = "reduce segments";

/// Segmented reductions on a stream.
pub trait SegmentedReduce {
    /// Sets `totals[s]` to the combination, in order, of `items[offsets[s]..offsets[s + 1]]`, or to
    /// the identity if there are none. The same input gives the same bits on every run and card.
    ///
    /// The offsets are `u32` or, for any number of items, `u64`. They must rise from 0 to
    /// `items.len()`. The GPU checks that before it reads an item, and a fault is an
    /// [`Error::Panic`] at the next wait; [`check_offsets`](super::check_offsets) finds it on the
    /// host, and leaves the device usable.
    ///
    /// ```
    /// use warpsmith_kernels::prelude::*;
    ///
    /// let gpu = warpsmith::Gpu::open()?;
    /// let (items, offsets) = (gpu.upload(&[1u32, 2, 3])?, gpu.upload(&[0u32, 2, 2, 3])?);
    /// let mut totals = gpu.zeros(3)?;
    /// gpu.reduce_segments(&items, &offsets, &mut totals, Sum)?;
    /// assert_eq!(totals.to_vec()?, [3, 0, 3]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    fn reduce_segments<'a, T: Element, I: Offset, O: ReducesSegments<T>>(
        &self,
        items: impl Into<View<'a, T>>,
        offsets: impl Into<View<'a, I>>,
        totals: impl Into<ViewMut<'a, T>>,
        op: O,
    ) -> Result<()>;
}

impl SegmentedReduce for Stream {
    fn reduce_segments<'a, T: Element, I: Offset, O: ReducesSegments<T>>(
        &self,
        items: impl Into<View<'a, T>>,
        offsets: impl Into<View<'a, I>>,
        totals: impl Into<ViewMut<'a, T>>,
        op: O,
    ) -> Result<()> {
        let (items, offsets, mut totals) = (items.into(), offsets.into(), totals.into());
        let needed = ("a list of each segment's start and the last one's end", totals.len() + 1);
        Error::check_lengths(ACTION, ("`offsets`", offsets.len()), needed)?;
        let starts = tile_starts(self, offsets, items.len())?;
        let (tiles, (reduce, join)) = (starts.len() - 1, O::kernels());
        if tiles == 0 {
            return Ok(());
        }
        let mut carries = self.scratch(tiles)?;
        let (words, are_wide) = (offsets.cast(), size_of::<I>() == size_of::<u64>());
        let args = (op, words, are_wide, &starts, items, &mut totals, &mut carries);
        self.launch(reduce, Grid::blocks(tiles), args)?;
        if tiles > 1 {
            let args = (op, words, are_wide, &starts, &carries, totals);
            self.launch(join, Grid::cover(tiles), args)?;
        }
        Ok(())
    }
}

/// For each tile, and for the end, how many segments end before it. `offsets` is not empty.
fn tile_starts<I: Offset>(stream: &Stream, offsets: View<I>, items: usize) -> Result<Buffer<u64>> {
    let Ok(end) = I::try_from(items) else {
        let reason = format!("there are {items} items, too many for `u32` offsets; use `u64`");
        return Err(Error::BadInput { action: ACTION, reason });
    };
    let segments = offsets.len() - 1;
    let mut starts = stream.scratch(tile_count(items, segments) + 1)?;
    let blocks = segments.div_ceil(SEGMENTS_PER_BLOCK).max(1);
    let sharing = starts.len().div_ceil(blocks * THREADS).min(stream.properties().multiprocessors);
    let grid = Grid::blocks((blocks, sharing));
    stream.launch(I::kernel(), grid, (offsets, end, &mut starts))?;
    Ok(starts)
}
