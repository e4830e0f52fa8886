//! Lays each format out on the GPU as its kernel reads it.

use warpsmith::Result;
use warpsmith::prelude::*;

use super::ell::{Codes, EllIndices, upload_values};
use super::panels::Panels;
use super::{Bsr, Coo, Csr, Ell, Format, Scalar};
use crate::segmented_reduce::tiles::TILE;

/// A sparse matrix on a GPU, ready for [`spmv`](super::Sparse::spmv) on any of its streams.
#[derive(Debug)]
pub struct SparseMatrix<T> {
    pub(super) shape: [usize; 2],
    pub(super) values: Buffer<T>,
    pub(super) indices: Indices,
}

#[derive(Debug)]
pub(super) enum Indices {
    Csr { tiles: Tiles, columns: Buffer<u32> },
    Panels { tiles: Tiles, panels: Box<Panels> },
    Ell(EllIndices),
    Bsr { side: u32, offsets: Buffer<u32>, columns: Buffer<u32> },
}

/// The rows of a matrix, shared out as the segments of a reduction.
#[derive(Debug)]
pub(super) struct Tiles {
    pub offsets: Buffer<u32>,
    pub starts: Buffer<u64>,
    pub tile_len: usize,
}

impl Tiles {
    pub fn upload<T: Copy>(
        stream: &Stream,
        matrix: &Csr<T>,
        starts: &[u64],
        tile_len: usize,
    ) -> Result<Self> {
        let (offsets, starts) = (stream.upload(matrix.offsets())?, stream.upload(starts)?);
        Ok(Self { offsets, starts, tile_len })
    }
}

/// For each tile, and for the end, how many rows end before it.
pub(super) fn tile_starts<T: Copy>(matrix: &Csr<T>, tile_len: usize) -> Vec<u64> {
    let mut starts = Vec::new();
    for (row, &end) in matrix.offsets()[1..].iter().enumerate() {
        while starts.len() * tile_len <= end as usize + row {
            starts.push(row as u64);
        }
    }
    starts.push(matrix.shape()[0] as u64);
    starts
}

impl<T: Scalar> SparseMatrix<T> {
    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// How it is stored.
    pub fn format(&self) -> Format {
        match &self.indices {
            Indices::Csr { .. } => Format::Csr,
            Indices::Panels { .. } => Format::Panels,
            Indices::Ell(indices) => Format::Ell { index_bytes: indices.index_bytes() },
            Indices::Bsr { side, .. } => Format::Bsr { side: *side as usize },
        }
    }
}

/// A matrix on the host: a [`Csr`], [`Coo`], [`Ell`], [`Bsr`] or [`InPanels`](super::InPanels).
pub trait HostMatrix<T> {
    #[doc(hidden)]
    fn upload(&self, stream: &Stream) -> Result<SparseMatrix<T>>;
}

impl<T: Scalar> HostMatrix<T> for Csr<T> {
    fn upload(&self, stream: &Stream) -> Result<SparseMatrix<T>> {
        let tiles = Tiles::upload(stream, self, &tile_starts(self, TILE), TILE)?;
        let indices = Indices::Csr { tiles, columns: stream.upload(self.columns())? };
        Ok(SparseMatrix { shape: self.shape(), values: stream.upload(self.values())?, indices })
    }
}

/// Compressed rows are less to read than a row for each entry, and need no atomic additions.
impl<T: Scalar> HostMatrix<T> for Coo<T> {
    fn upload(&self, stream: &Stream) -> Result<SparseMatrix<T>> {
        self.to_csr().upload(stream)
    }
}

impl<T: Scalar> HostMatrix<T> for Ell<T> {
    fn upload(&self, stream: &Stream) -> Result<SparseMatrix<T>> {
        let matrix = self.to_csr();
        let values = upload_values(stream, &matrix)?;
        let indices = Indices::Ell(Codes::of(&matrix).upload(stream)?);
        Ok(SparseMatrix { shape: matrix.shape(), values, indices })
    }
}

impl<T: Scalar> HostMatrix<T> for Bsr<T> {
    fn upload(&self, stream: &Stream) -> Result<SparseMatrix<T>> {
        let (side, shape) = (self.side(), self.shape());
        let mut by_column = vec![T::zeroed(); self.values().len()];
        let blocks = by_column.chunks_mut(side * side).zip(self.values().chunks(side * side));
        for ((to, from), &column) in blocks.zip(self.columns()) {
            for across in 0..side.min(shape[1] - column as usize * side) {
                (0..side).for_each(|down| to[across * side + down] = from[down * side + across]);
            }
        }
        let (offsets, columns) = (stream.upload(self.offsets())?, stream.upload(self.columns())?);
        let indices = Indices::Bsr { side: side as u32, offsets, columns };
        Ok(SparseMatrix { shape, values: stream.upload(&by_column)?, indices })
    }
}
