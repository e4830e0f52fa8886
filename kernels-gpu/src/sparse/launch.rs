use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use super::ell::{Coded, EllIndices, upload_values};
use super::kernels::ELL_TILE;
use super::panels::{InPanels, Panels};
use super::plan::{Choice, choose};
use super::storage::{Indices, Tiles};
use super::{Csr, HostMatrix, SparseElement, SparseMatrix};
use crate::tuning::lead;

/// The widest ELL matrix that is prefetched. Of a wider one, the cache cannot hold enough tiles.
const PREFETCHED_WIDTH: u32 = 8;

/// Sparse matrices on a stream.
pub trait Sparse {
    /// Uploads `matrix` in the format that moves the fewest bytes and keeps the GPU evenly
    /// busy. It takes a few passes over the entries on the host, and times nothing, so a matrix
    /// always gets the same format.
    fn plan_sparse<T: SparseElement>(&self, matrix: &Csr<T>) -> Result<SparseMatrix<T>>;

    /// Uploads `matrix` in its own format, except that COO's rows are compressed to CSR's.
    fn upload_sparse<T: SparseElement>(
        &self,
        matrix: &impl HostMatrix<T>,
    ) -> Result<SparseMatrix<T>>;

    /// Sets `y` to `matrix` times `x`.
    ///
    /// Each product is rounded before it is added. A matrix in one format gives the same bits on
    /// every run and card. A NaN in `x` reaches only the rows that store a value in its column.
    fn spmv<'a, T: SparseElement>(
        &self,
        matrix: &SparseMatrix<T>,
        x: impl Into<View<'a, T>>,
        y: impl Into<ViewMut<'a, T>>,
    ) -> Result<()>;
}

impl Sparse for Stream {
    fn plan_sparse<T: SparseElement>(&self, matrix: &Csr<T>) -> Result<SparseMatrix<T>> {
        match choose(matrix) {
            Choice::Csr => matrix.upload(self),
            Choice::Panels => InPanels(matrix).upload(self),
            Choice::Ell(codes) => Ok(SparseMatrix {
                shape: matrix.shape(),
                values: upload_values(self, matrix)?,
                indices: Indices::Ell(codes.upload(self)?),
            }),
            Choice::Bsr(side) => {
                matrix.to_bsr(side).expect("full blocks add no values").upload(self)
            }
        }
    }

    fn upload_sparse<T: SparseElement>(
        &self,
        matrix: &impl HostMatrix<T>,
    ) -> Result<SparseMatrix<T>> {
        matrix.upload(self)
    }

    fn spmv<'a, T: SparseElement>(
        &self,
        matrix: &SparseMatrix<T>,
        x: impl Into<View<'a, T>>,
        y: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        let (x, y, kernels) = (x.into(), y.into(), T::KERNELS);
        let SparseMatrix { shape: [rows, columns], ref values, ref indices } = *matrix;
        Error::check_lengths("multiply", ("`x`", x.len()), ("a row of the matrix", columns))?;
        Error::check_lengths("multiply", ("`y`", y.len()), ("a column of the matrix", rows))?;
        if rows == 0 {
            return Ok(());
        }
        match indices {
            Indices::Csr { tiles, columns } => sum_tiles(self, tiles, y, |grid, y, carries| {
                let args = (&tiles.offsets, &tiles.starts, columns, values, x, y, carries);
                self.launch((kernels.csr)(), grid, args)
            }),
            Indices::Panels { tiles, panels } => {
                let Panels { width, lefts, columns, first_routes, routes, shifts } = &**panels;
                let mut products = self.scratch(values.len())?;
                let grid = Grid::resident().shared::<T>(*width);
                self.launch((kernels.panels)(), grid, (lefts, columns, values, x, &mut products))?;
                sum_tiles(self, tiles, y, |grid, y, carries| {
                    let Tiles { offsets, starts, .. } = tiles;
                    let shifts = shifts.shaped([starts.len() - 1, x.len().div_ceil(*width)]);
                    let args = (
                        offsets,
                        starts,
                        first_routes,
                        routes,
                        shifts,
                        &products,
                        y,
                        carries,
                        lead::<u64>(self) / 2,
                    );
                    self.launch((kernels.runs)(), grid, args)
                })
            }
            Indices::Ell(EllIndices { width, patterns, codes, diagonals }) => {
                let grid = Grid::blocks(rows.div_ceil(ELL_TILE));
                let is_narrow = *width <= PREFETCHED_WIDTH;
                let ahead = if is_narrow { lead::<T>(self) / ELL_TILE } else { values.len() };
                macro_rules! launch {
                    ($kernel:ident, $codes:ident) => {
                        self.launch(
                            (kernels.$kernel)(),
                            grid,
                            (*width, patterns, $codes, diagonals, values, x, y, ahead),
                        )
                    };
                }
                match codes {
                    Coded::Diagonals(codes) => launch!(ell_diagonals, codes),
                    Coded::Near(codes) => launch!(ell_near, codes),
                    Coded::Anywhere(codes) => launch!(ell_anywhere, codes),
                }
            }
            Indices::Bsr { side, offsets, columns } => {
                let args = (*side, offsets, columns, values, x, y);
                self.launch((kernels.bsr)(), Grid::cover(rows), args)
            }
        }
    }
}

/// Has `launch` sum each tile into `y` and the carries, then completes the rows that span several.
fn sum_tiles<T: SparseElement>(
    stream: &Stream,
    Tiles { offsets, starts, tile_len }: &Tiles,
    mut y: ViewMut<T>,
    launch: impl FnOnce(Grid, ViewMut<T>, ViewMut<T>) -> Result<()>,
) -> Result<()> {
    let tiles = starts.len() - 1;
    let mut carries = stream.scratch(tiles)?;
    launch(Grid::blocks(tiles), y.slice_mut(..), carries.slice_mut(..))?;
    if tiles == 1 {
        return Ok(());
    }
    stream.launch(
        (T::KERNELS.carries)(),
        Grid::cover(tiles),
        (offsets, starts, *tile_len, &carries, y),
    )
}
