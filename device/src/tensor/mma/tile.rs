//! Matrices in shared memory that fragments load from and store to.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::{Element, Factor, Left, Right, Sums};
use crate::arch::{self, Arch};
use crate::kernel::sealed::Sealed;
use crate::runtime::panic_with_values;
use crate::tensor::matrices::{load_at, store_at};
use crate::transfer::address;
use crate::{Bf16, Cells, F16, warp};

/// The bytes of one row of the 8 by 8 matrices that `ldmatrix` moves.
const CHUNK: usize = 16;

/// [`RowMajor`] or [`ColumnMajor`].
pub trait Order: Sealed<RowMajor> {
    /// Whether a row's elements are consecutive.
    const IS_ROW_MAJOR: bool;
}

/// Row after row.
pub enum RowMajor {}

/// Column after column.
pub enum ColumnMajor {}

/// An element that loads from a tile of the order `Found`, for a factor that is `Wanted`. The left
/// factor is row-major and the right column-major, and only 16-bit elements can be transposed.
#[diagnostic::on_unimplemented(
    message = "this factor cannot load `{Self}` from a `{Found}` tile",
    note = "only 16-bit elements are transposed as they load; use a `{Wanted}` tile",
    note = "`f64` loads by `from_fn`"
)]
pub trait Loads<Found, Wanted>: Element<Word = u32> {}

macro_rules! orders {
    ($($order:ident: $is_row_major:literal, $other:ident;)*) => {$(
        impl Sealed<RowMajor> for $order {}

        impl Order for $order {
            const IS_ROW_MAJOR: bool = $is_row_major;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Element<Word = u32>> Loads<$order, $order> for T {}
        #[diagnostic::do_not_recommend]
        impl Loads<$order, $other> for F16 {}
        #[diagnostic::do_not_recommend]
        impl Loads<$order, $other> for Bf16 {}
    )*};
}

orders! {
    RowMajor: true, ColumnMajor;
    ColumnMajor: false, RowMajor;
}

/// A matrix in shared memory, padded so that fragments move without bank conflicts.
///
/// ```
/// # use warpsmith_device::prelude::*;
/// use warpsmith_device::tensor::mma::{Sums, Tile};
///
/// type Square<'a> = Tile<'a, F16, 16, 16>;
///
/// #[kernel(block = 32)]
/// pub fn left_half_of_square(x: Matrix<F16>, out: Shaped<Cells<f32>, 2>) {
///     let cells = shared!([F16; Square::LEN]);
///     let tile = Square::new(cells);
///     for i in (block().rank()..256).step_by(32) {
///         tile.set([i / 16, i % 16], x[[i / 16, i % 16]]);
///     }
///     block().sync();
///     let mut sums = Sums::zero();
///     sums.add_product(tile.left::<16>([0, 0]), tile.right([0, 0]));
///     sums.for_each(|at, sum| out.set(at, sum));
/// }
/// ```
pub struct Tile<'a, T, const ROWS: usize, const COLUMNS: usize, O = RowMajor> {
    cells: &'a Cells<T>,
    order: PhantomData<O>,
}

impl<T, const ROWS: usize, const COLUMNS: usize, O> Clone for Tile<'_, T, ROWS, COLUMNS, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const ROWS: usize, const COLUMNS: usize, O> Copy for Tile<'_, T, ROWS, COLUMNS, O> {}

impl<'a, T: Element, const ROWS: usize, const COLUMNS: usize, O: Order>
    Tile<'a, T, ROWS, COLUMNS, O>
{
    const PER_CHUNK: usize = CHUNK / size_of::<T>();

    /// The elements from one row to the next, or from one column to the next if it is
    /// [`ColumnMajor`]: the least odd multiple of 16 bytes that holds one.
    pub const PITCH: usize =
        (Self::stored([ROWS, COLUMNS])[1].div_ceil(Self::PER_CHUNK) | 1) * Self::PER_CHUNK;

    /// The elements of shared memory that it takes.
    pub const LEN: usize = Self::stored([ROWS, COLUMNS])[0] * Self::PITCH;

    /// Views the first [`LEN`](Self::LEN) cells. Panics unless there are that many, in shared
    /// memory, from a multiple of 16 bytes.
    #[inline(always)]
    #[track_caller]
    pub fn new(cells: &'a Cells<T>) -> Self {
        address::in_shared(cells.as_ptr());
        assert!(
            cells.as_ptr().addr().is_multiple_of(CHUNK),
            "a tile starts on a multiple of 16 bytes"
        );
        Self { cells: cells.slice(..Self::LEN), order: PhantomData }
    }

    /// Reads the element at `[row, column]`. Panics if it is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, at: [usize; 2]) -> T {
        self.cells.get(Self::index(at, [1, 1]))
    }

    /// Writes the element at `[row, column]`. Panics if it is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, at: [usize; 2], value: T) {
        self.cells.set(Self::index(at, [1, 1]), value);
    }

    /// The 16 by `K` elements from `[row, column]` on, by `ldmatrix`. The whole warp calls it.
    /// Panics unless they are inside, and start on a multiple of 16 bytes.
    #[inline(always)]
    #[track_caller]
    pub fn left<const K: usize>(self, at: [usize; 2]) -> Left<T, K>
    where
        T: Factor<K> + Loads<O, RowMajor>,
    {
        let address = self.row_address(at, [16, K], |m| [m % 2 * 8, m / 2 * Self::PER_CHUNK % K]);
        // SAFETY: `row_address` gives 16 aligned bytes of the tile.
        Left(unsafe {
            if K > Self::PER_CHUNK {
                load_at(address, !O::IS_ROW_MAJOR)
            } else {
                let [upper, lower] = load_at(address, !O::IS_ROW_MAJOR);
                [upper, lower, 0, 0]
            }
        })
    }

    /// The `K` by 8 elements from `[row, column]` on. Otherwise as [`left`](Self::left).
    #[inline(always)]
    #[track_caller]
    pub fn right<const K: usize>(self, at: [usize; 2]) -> Right<T, K>
    where
        T: Factor<K> + Loads<O, ColumnMajor>,
    {
        let address = self.row_address(at, [K, 8], |m| [m % 2 * Self::PER_CHUNK % K, 0]);
        // SAFETY: as in `left`.
        Right(unsafe {
            if K > Self::PER_CHUNK {
                load_at(address, O::IS_ROW_MAJOR)
            } else {
                [load_at::<1>(address, O::IS_ROW_MAJOR)[0], 0]
            }
        })
    }

    /// Writes 16 by 8 elements of 16 bits from `[row, column]` on, by `stmatrix` from `sm_90`.
    /// Otherwise as [`left`](Self::left).
    #[inline(always)]
    #[track_caller]
    pub fn store<S: Pod>(self, at: [usize; 2], sums: Sums<S>, round: impl Fn(S) -> T)
    where
        T: Loads<RowMajor, ColumnMajor>,
    {
        let address = self.row_address(at, [16, 8], |m| [m % 2 * 8, 0]);
        if !arch::has(Arch::SM_90) {
            return sums.for_each(|[y, x], sum| self.set([at[0] + y, at[1] + x], round(sum)));
        }
        let words: [u32; 2] = bytemuck::cast(sums.0.map(round));
        // SAFETY: as in `left`.
        unsafe { store_at(address, !O::IS_ROW_MAJOR, words) }
    }

    /// The slower coordinate first.
    #[inline(always)]
    const fn stored([row, column]: [usize; 2]) -> [usize; 2] {
        if O::IS_ROW_MAJOR { [row, column] } else { [column, row] }
    }

    /// Where a window starts. Panics unless all of it is inside.
    #[inline(always)]
    #[track_caller]
    fn index(at @ [row, column]: [usize; 2], [rows, columns]: [usize; 2]) -> usize {
        if row.saturating_add(rows) > ROWS || column.saturating_add(columns) > COLUMNS {
            panic_with_values(
                "what starts at row {0}, column {1} is not inside the tile",
                row,
                column,
            );
        }
        Self::stored(at)[0] * Self::PITCH + Self::stored(at)[1]
    }

    /// The address of the 16 aligned bytes that this lane names, in a window made of matrices of
    /// eight such rows. `corner` says where each of four lies in the window.
    #[inline(always)]
    #[track_caller]
    fn row_address(
        self,
        at: [usize; 2],
        shape: [usize; 2],
        corner: impl Fn(usize) -> [usize; 2],
    ) -> u32 {
        let (first, lane) = (Self::index(at, shape), warp().rank());
        assert!(
            Self::stored(at)[1].is_multiple_of(Self::PER_CHUNK),
            "a fragment starts on a multiple of 16 bytes"
        );
        let [line, within] = Self::stored(corner(lane / 8));
        let index = first + (line + lane % 8) * Self::PITCH + within;
        address::in_shared(self.cells.as_ptr()) + (index * size_of::<T>()) as u32
    }
}
