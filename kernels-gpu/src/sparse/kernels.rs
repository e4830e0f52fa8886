//! The product of each format with a vector.

use core::array::from_fn;
use core::ops::{Add, Mul};

use warpsmith::Pod;
use warpsmith::cache::load_streaming;
use warpsmith::prelude::*;

use crate::segmented_reduce::carries::{self, add_carries};
use crate::segmented_reduce::tiles::{self, Segments, reduce_tile, striped};
use crate::sweep::prefetch_all;

/// The threads of a block of the ELL and blocked kernels.
pub const THREADS: usize = 128;
/// The rows that a thread of the ELL kernel has in flight.
const ELL_ROWS: usize = 4;
/// The rows of a block of the ELL kernel.
pub const ELL_TILE: usize = THREADS * ELL_ROWS;
/// The entries that a thread of the blocked kernel has in flight.
const BSR_BATCH: usize = 8;
/// The column of a slot that holds no entry.
pub const NO_COLUMN: u32 = u32::MAX;

/// An element of a matrix. Its zero is the value with every bit clear.
pub trait Scalar: Pod + DeviceCopy + Add<Output = Self> + Mul<Output = Self> {}

impl<T: Pod + DeviceCopy + Add<Output = T> + Mul<Output = T>> Scalar for T {}

/// Padding reads as zero, so it never meets a NaN in `x`.
#[inline(always)]
fn gather<T: Scalar>(x: &[T], column: u32) -> T {
    // A length that fits 32 bits is compared in one instruction, and not two.
    x[..x.len() as u32 as usize].get(column as usize).map_or(T::zeroed(), |&x| x)
}

/// Sums the products in one tile of a CSR matrix, as a segmented reduction does its items.
#[kernel(block = tiles::THREADS, overlap)]
pub fn csr_tiles<T: Scalar>(
    offsets: &[u32],
    starts: &[u64],
    columns: &[u32],
    values: &[T],
    x: &[T],
    y: &Cells<T>,
    carries: &Cells<T>,
) {
    let stage = |start, len: u32, staged: &Cells<T>| {
        let columns = striped(columns, start, NO_COLUMN);
        let values = striped(values, start, T::zeroed());
        let is_inside = |i| ((i * tiles::THREADS + block().rank()) as u32) < len;
        let x: [T; tiles::ITEMS] =
            from_fn(|i| gather(x, if is_inside(i) { columns[i] } else { NO_COLUMN }));
        let products: [T; tiles::ITEMS] = from_fn(|i| values[i] * x[i]);
        block().of::<{ tiles::THREADS }>().store_striped(staged, 0, products);
    };
    let rows = Segments { offsets, are_wide: false, starts };
    reduce_tile::<T, { tiles::THREADS }>(rows, stage, (T::zeroed(), T::add), (y, carries));
}

/// Completes the rows that span several tiles.
#[kernel(block = carries::THREADS, overlap)]
pub fn csr_carries<T: Scalar>(
    offsets: &[u32],
    starts: &[u64],
    tile_len: usize,
    carries: &[T],
    y: &Cells<T>,
) {
    let rows = Segments { offsets, are_wide: false, starts };
    add_carries((rows, tile_len), carries, (T::zeroed(), T::add), y);
}

/// How an ELL matrix stores a column.
pub trait ColumnCode: Pod + DeviceCopy + Eq + core::hash::Hash {
    /// The code of a slot that holds no entry.
    const PADDING: Self;

    /// The column, or [`NO_COLUMN`].
    fn column(self, row: u32, diagonals: &[u32]) -> u32;

    /// Reads a code, which other tiles may read too.
    #[inline(always)]
    fn load(&self) -> Self {
        *self
    }
}

/// The column itself.
impl ColumnCode for u32 {
    const PADDING: Self = NO_COLUMN;

    #[inline(always)]
    fn column(self, _: u32, _: &[u32]) -> u32 {
        self
    }

    /// These seldom repeat, and must not push `x` out of the caches.
    #[inline(always)]
    fn load(&self) -> Self {
        load_streaming(self)
    }
}

/// The distance from the main diagonal.
impl ColumnCode for i16 {
    const PADDING: Self = Self::MIN;

    #[inline(always)]
    fn column(self, row: u32, _: &[u32]) -> u32 {
        if self == Self::PADDING { NO_COLUMN } else { row.wrapping_add_signed(self.into()) }
    }
}

/// A place in the table of the distances that occur.
impl ColumnCode for u8 {
    const PADDING: Self = Self::MAX;

    #[inline(always)]
    fn column(self, row: u32, diagonals: &[u32]) -> u32 {
        diagonals.get(usize::from(self)).map_or(NO_COLUMN, |&distance| row.wrapping_add(distance))
    }
}

/// Multiplies an ELL matrix, stored by tile of [`ELL_TILE`] rows, then by slot, then by row.
///
/// A regular matrix repeats its codes, so `patterns` says where in `codes` those of each slot of
/// each tile are. A block prefetches the values that lie `lead` slots after its own.
#[kernel(block = THREADS, max_registers = 40, overlap)]
#[allow(clippy::too_many_arguments, reason = "a kernel takes each array by itself")]
pub fn ell_product<T: Scalar, C: ColumnCode>(
    width: u32,
    patterns: &[u32],
    codes: &[C],
    diagonals: &[u32],
    values: &[T],
    x: &[T],
    y: &Cells<T>,
    lead: usize,
) {
    let (block, tile) = (block().of::<THREADS>(), grid().block_rank());
    let slots = tile * width as usize..(tile + 1) * width as usize;
    let (codes, values) = (codes.as_chunks::<ELL_TILE>().0, values.as_chunks::<ELL_TILE>().0);
    if let Some(later) = values.get(slots.start + lead..slots.end + lead) {
        prefetch_all::<T, THREADS>(later.as_flattened());
    }
    let (patterns, values) = (&patterns[slots.clone()], &values[slots]);
    let mine: [usize; ELL_ROWS] = from_fn(|i| i * THREADS + block.rank());
    let mut sums = [T::zeroed(); ELL_ROWS];
    let load = |slot: usize, codes: &[C; ELL_TILE]| {
        (mine.map(|at| C::load(&codes[at])), mine.map(|at| load_streaming(&values[slot][at])))
    };
    let mut add = |(codes, values): ([C; ELL_ROWS], [T; ELL_ROWS])| {
        let row = |i: usize| (tile * ELL_TILE + mine[i]) as u32;
        let columns: [u32; ELL_ROWS] = from_fn(|i| codes[i].column(row(i), diagonals));
        let x = columns.map(|column| gather(x, column));
        sums = from_fn(|i| sums[i] + values[i] * x[i]);
    };
    // Two slots at a time, to have more loads in flight.
    let mut slot = patterns.len() % 2;
    if slot == 1 {
        add(load(0, &codes[patterns[0] as usize]));
    }
    while slot + 1 < patterns.len() {
        let [first, second] = [0, 1].map(|i| patterns[slot + i] as usize);
        assert!(first.max(second) < codes.len(), "a pattern has no codes");
        let [first, second] = [load(slot, &codes[first]), load(slot + 1, &codes[second])];
        add(first);
        add(second);
        slot += 2;
    }
    block.store_striped(y, tile, sums);
}

/// Multiplies a blocked matrix, with a thread a row. Each block is stored by column, so
/// neighbouring threads read neighbouring values.
#[kernel(block = THREADS, overlap)]
pub fn bsr_product<T: Scalar>(
    side: u32,
    offsets: &[u32],
    columns: &[u32],
    values: &[T],
    x: &[T],
    y: Each<T>,
) {
    for (row, y) in y {
        let (block_row, in_block) = ((row as u32 / side) as usize, (row as u32 % side) as usize);
        let (first, past) = (offsets[block_row] as usize, offsets[block_row + 1] as usize);
        let (columns, stride) = (&columns[first..past], side as usize);
        let values = &values[first * stride * stride..past * stride * stride];
        let (mut block, mut across, mut at, mut sum) = (0, 0, in_block, T::zeroed());
        while block < columns.len() {
            let batch: [(u32, T); BSR_BATCH] = from_fn(|_| {
                let column = columns.get(block).map_or(NO_COLUMN, |&column| column * side + across);
                let value = values.get(at).map_or(T::zeroed(), |&value| value);
                (block, across) =
                    if across + 1 == side { (block + 1, 0) } else { (block, across + 1) };
                at += stride;
                (column, value)
            });
            let x = batch.map(|(column, _)| gather(x, column));
            sum = (0..BSR_BATCH).fold(sum, |sum, i| sum + batch[i].1 * x[i]);
        }
        *y = sum;
    }
}
