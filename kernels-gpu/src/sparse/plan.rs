//! Chooses how a matrix is stored on the GPU.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::ell::Codes;
use super::kernels::ELL_TILE;
use super::{Csr, MAX_COUNT, Scalar};
use crate::segmented_reduce::tiles::TILE;

/// A thread walks a whole row of ELL or blocked CSR, so longer rows need more rows beside them.
const ROWS_PER_STEP: usize = 256;
/// Up to this length a row is quick, however few there are.
const SHORT_ROW: usize = 32;
/// The sides of block that a plan looks for, the best first.
const BLOCK_SIDES: [usize; 7] = [8, 7, 6, 5, 4, 3, 2];
/// The lanes of a warp wait for its longest row, which may be this many times the mean.
const BLOCK_IMBALANCE: usize = 2;
/// With fewer entries, loading the panels costs more than they save. With more, they may not fit.
const PANEL_ENTRIES: RangeInclusive<usize> = 1 << 20..=1 << 31;
/// Much of a shorter `x` stays in the L1 cache. A longer one leaves runs of only a few entries.
const PANEL_X_BYTES: RangeInclusive<usize> = 1 << 18..=1 << 25;
/// The least that the L2 cache hands over.
const SECTOR_BYTES: usize = 32;
/// The tiles that tell how scattered the columns are.
const SAMPLES: usize = 64;

/// How a matrix is stored on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Compressed rows, shared out by entries.
    Csr,
    /// Ranges of columns, multiplied from shared memory, and then summed as CSR is. It needs
    /// scratch for a product of every entry.
    Panels,
    /// Padded rows. Tiles of rows that have the same codes for their columns share them.
    Ell {
        /// The size of a stored column: 1, 2 or 4.
        index_bytes: usize,
    },
    /// Compressed rows of dense blocks.
    Bsr {
        /// The rows, and the columns, of a block.
        side: usize,
    },
}

pub(super) enum Choice {
    Csr,
    Panels,
    Ell(Codes),
    Bsr(usize),
}

pub(super) fn choose<T: Scalar>(matrix: &Csr<T>) -> Choice {
    if is_scattered(matrix) { Choice::Panels } else { smallest(matrix) }
}

/// Whether fetching `x` would cost more than a second pass: most entries need a sector of their own.
fn is_scattered<T: Copy>(matrix: &Csr<T>) -> bool {
    let (columns, x_bytes) = (matrix.columns(), matrix.shape()[1] * size_of::<T>());
    if !PANEL_ENTRIES.contains(&columns.len()) || !PANEL_X_BYTES.contains(&x_bytes) {
        return false;
    }
    let sectors_of = |tile: &[u32]| {
        let sector = |&column| column as usize * size_of::<T>() / SECTOR_BYTES;
        tile.iter().map(sector).collect::<HashSet<_>>().len()
    };
    let samples = columns.chunks(TILE).step_by(columns.len() / TILE / SAMPLES).take(SAMPLES);
    samples.map(sectors_of).sum::<usize>() > SAMPLES * TILE * 3 / 4
}

/// Of the formats that keep the card's threads evenly busy, the one with the fewest bytes to read.
fn smallest<T: Scalar>(matrix: &Csr<T>) -> Choice {
    let (rows, entries, width) = (matrix.shape()[0], matrix.values().len(), matrix.longest_row());
    let (value, index) = (size_of::<T>(), size_of::<u32>());
    let mut best = (entries * (value + index) + rows * index, Choice::Csr);
    if entries == 0 || width > SHORT_ROW.max(rows / ROWS_PER_STEP) {
        return best.1;
    }
    let slots = rows.next_multiple_of(ELL_TILE) * width;
    if slots <= MAX_COUNT && slots * value < best.0 {
        let codes = Codes::of(matrix);
        let bytes = slots * value + codes.bytes();
        if bytes < best.0 {
            best = (bytes, Choice::Ell(codes));
        }
    }
    if rows * width <= entries * BLOCK_IMBALANCE
        && let Some(side) = BLOCK_SIDES.into_iter().find(|&side| has_full_blocks(matrix, side))
        && entries * value + (entries / side + rows) / side * index < best.0
    {
        return Choice::Bsr(side);
    }
    best.1
}

/// Whether blocks need no zeros, which would turn an infinity in `x` into a NaN in other rows.
fn has_full_blocks<T: Copy>(matrix: &Csr<T>, side: usize) -> bool {
    let (rows, columns) = (matrix.shape()[0], |row| &matrix.columns()[matrix.row_range(row)]);
    let is_block = |run: &[u32]| {
        let left = run[0] - run[0] % side as u32;
        run.iter().copied().eq(left..left + side as u32)
    };
    rows.is_multiple_of(side)
        && (0..rows).step_by(side).all(|top| {
            columns(top).chunks(side).all(is_block)
                && (top + 1..top + side).all(|row| columns(row) == columns(top))
        })
}
