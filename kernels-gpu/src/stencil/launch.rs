use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use super::{Compiled, plane, volume};

/// How far one warp or block walks along the slowest dimension. A long walk repeats less of the
/// halo; a short one leaves enough walks to fill the card.
struct Walk {
    shortest: usize,
    longest: usize,
    per_multiprocessor: usize,
}

const DOWN_A_STRIP: Walk = Walk { shortest: 8, longest: 128, per_multiprocessor: 16 };
const THROUGH_A_TILE: Walk = Walk { shortest: 8, longest: 128, per_multiprocessor: 16 };

impl Walk {
    /// The length of a walk, and how many there are, when `lanes` of them lie side by side.
    fn split(&self, stream: &Stream, extent: usize, lanes: usize) -> (usize, usize) {
        let wanted = stream.properties().multiprocessors * self.per_multiprocessor;
        let len = (extent * lanes / wanted).clamp(self.shortest, self.longest);
        (len, extent.div_ceil(len) * lanes)
    }
}

/// Stencils on a stream.
///
/// The grid is row-major, with each extent below 2<sup>31</sup> and each plane of a volume below
/// 2<sup>32</sup> cells. Cells too near its edge to have a whole neighbourhood keep their
/// values. A call takes scratch of the grid's size.
pub trait Stencils {
    /// Advances a grid of `[rows, columns]` by `steps`.
    fn stencil_2d<'a, S: Compiled<2>>(
        &self,
        rule: S,
        cells: impl Into<ViewMut<'a, S::Cell>>,
        shape: [usize; 2],
        steps: usize,
    ) -> Result<()>;

    /// Advances a grid of `[planes, rows, columns]` by `steps`.
    fn stencil_3d<'a, S: Compiled<3>>(
        &self,
        rule: S,
        cells: impl Into<ViewMut<'a, S::Cell>>,
        shape: [usize; 3],
        steps: usize,
    ) -> Result<()>;
}

impl Stencils for Stream {
    fn stencil_2d<'a, S: Compiled<2>>(
        &self,
        rule: S,
        cells: impl Into<ViewMut<'a, S::Cell>>,
        shape @ [rows, columns]: [usize; 2],
        steps: usize,
    ) -> Result<()> {
        sweep(self, rule, cells.into(), shape, steps, || {
            let (band, warps) = DOWN_A_STRIP.split(self, rows, columns.div_ceil(plane::USEFUL));
            (band, Grid::blocks(warps))
        })
    }

    fn stencil_3d<'a, S: Compiled<3>>(
        &self,
        rule: S,
        cells: impl Into<ViewMut<'a, S::Cell>>,
        shape @ [planes, rows, columns]: [usize; 3],
        steps: usize,
    ) -> Result<()> {
        sweep(self, rule, cells.into(), shape, steps, || {
            let tiles = rows.div_ceil(volume::USEFUL) * columns.div_ceil(volume::USEFUL);
            let (slab, blocks) = THROUGH_A_TILE.split(self, planes, tiles);
            (slab, Grid::blocks(blocks))
        })
    }
}

/// `plan` gives the length of a walk and the grid, once the shape is known to be sound.
fn sweep<S: Compiled<D>, const D: usize>(
    stream: &Stream,
    rule: S,
    mut cells: ViewMut<S::Cell>,
    shape: [usize; D],
    mut steps: usize,
    plan: impl FnOnce() -> (usize, Grid),
) -> Result<()> {
    Error::check_shape(shape, cells.len())?;
    if cells.is_empty() || steps == 0 {
        return Ok(());
    }
    let layers = [shape[0], cells.len() / shape[0]];
    if shape.iter().any(|&extent| extent >= 1 << 31) || layers[1] >= 1 << 32 {
        let reason =
            format!("its shape is {shape:?}; keep each extent below 2^31, and a plane below 2^32");
        return Err(Error::BadInput { action: "apply a stencil to the grid", reason });
    }
    let ((walk, grid), mut spare) = (plan(), stream.scratch(cells.len())?);
    let mut launch = |from: View<_>, to: ViewMut<_>| {
        let now = steps.min(S::FUSED);
        steps -= now;
        let args = (rule, now, walk, shape, from.shaped(layers), to.shaped(layers));
        stream.launch(S::kernel(), grid, args).map(|()| steps)
    };
    // There and back, so that the result ends where it began.
    loop {
        if launch(cells.slice(..), spare.slice_mut(..))? == 0 {
            return stream.copy(&spare, cells);
        }
        if launch(spare.slice(..), cells.slice_mut(..))? == 0 {
            return Ok(());
        }
    }
}
