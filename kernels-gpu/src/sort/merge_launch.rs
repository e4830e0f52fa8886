use warpsmith::prelude::*;
use warpsmith::{Kernel, Result};

use super::launch::{Sort, Sorter};
use super::merge::{Comparison, MERGE_THREADS, merge_items};
use super::pieces::{MergeKernel, Pieces};
use crate::Element;

/// The kernels of a merge sort.
#[doc(hidden)]
#[allow(clippy::type_complexity)]
pub struct MergeKernels<T: 'static, C> {
    pub sort_tiles: Kernel<(&'static Cells<T>, &'static Cells<T>, C)>,
    pub find_heads: Kernel<(&'static [T], Each<'static, u32>, u32, C)>,
    pub merge_tiles: Kernel<(&'static [T], &'static [u32], &'static Cells<T>, u32, C)>,
    pub merge_pieces: MergeKernel<T, C>,
}

/// A comparison for which [`merge_sorts!`](crate::merge_sorts) has made kernels.
#[diagnostic::on_unimplemented(note = "make them with `warpsmith_kernels::merge_sorts!`")]
pub trait HasMergeSort<T>: Comparison<T> {
    #[doc(hidden)]
    fn kernels() -> MergeKernels<T, Self>;
}

/// Sorts by a comparison, on a stream.
pub trait SortBy {
    /// Sorts `items` in place. It is stable, and needs a copy of them as scratch.
    fn sort_by<'a, T: Element, C: HasMergeSort<T>>(
        &self,
        items: impl Into<ViewMut<'a, T>>,
        comparison: C,
    ) -> Result<()>;
}

impl<S: Sort> SortBy for S {
    fn sort_by<'a, T: Element, C: HasMergeSort<T>>(
        &self,
        items: impl Into<ViewMut<'a, T>>,
        comparison: C,
    ) -> Result<()> {
        let Sorter { stream, longest_piece, .. } = self.sorter();
        let (mut no_values, no_offsets) = (stream.scratch(0)?, stream.scratch(0)?);
        let (items, values) = (items.into(), no_values.slice_mut(..));
        Pieces { stream, items, values, offsets: no_offsets.slice(..) }.sort(
            longest_piece,
            (C::kernels().merge_pieces, comparison),
            |_, items, _| merge_sort(stream, items, comparison),
        )
    }
}

/// Sorts up to `u32::MAX` items.
fn merge_sort<T: Element, C: HasMergeSort<T>>(
    stream: &Stream,
    mut items: ViewMut<T>,
    comparison: C,
) -> Result<()> {
    let kernels = C::kernels();
    let (len, tile) = (items.len(), MERGE_THREADS * const { merge_items::<T>() });
    if len < 2 {
        return Ok(());
    }
    let tiles = len.div_ceil(tile);
    let (grid, passes) = (Grid::blocks(tiles).shared::<T>(tile), tiles.next_power_of_two().ilog2());
    let (mut spare, mut heads) = (stream.scratch(len)?, stream.scratch(tiles)?);

    // The tiles start on the side from which the last pass ends in `items`.
    let first = spare.slice_mut(..if passes % 2 == 1 { len } else { 0 });
    stream.launch(kernels.sort_tiles, grid, (&mut items, first, comparison))?;
    for pass in 0..passes {
        let (from, to) = match (passes - pass) % 2 {
            1 => (spare.slice(..), items.slice_mut(..)),
            _ => (items.slice(..), spare.slice_mut(..)),
        };
        stream.launch(
            kernels.find_heads,
            Grid::cover(tiles),
            (from, &mut heads, pass, comparison),
        )?;
        stream.launch(kernels.merge_tiles, grid, (from, &heads, to, pass, comparison))?;
    }
    Ok(())
}
