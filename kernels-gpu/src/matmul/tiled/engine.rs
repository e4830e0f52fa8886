//! What multiplies two panels: the plain cores, or the tensor cores.

use core::array::from_fn;

use warpsmith::Pod;
use warpsmith::arch::Arch;
use warpsmith::prelude::*;
use warpsmith::tensor::mma::{self, ColumnMajor, Factor, Loads, RowMajor, Tile};

use super::Sums;
use super::feed::Panel;
use crate::matmul::{Accumulator, Scalar};

/// A way for a warp to add the product of two panels to its sums, [`STEP`](Self::STEP) values of
/// `k` at a time.
pub trait Engine<T: Scalar> {
    /// The depth of one step.
    const STEP: usize;
    /// The oldest architecture that has it. Older ones use [`Cores`].
    const SINCE: Arch;
    /// Whether it loads from panels that lie either way. Its operands must then be aligned.
    const TRANSPOSES: bool = size_of::<Self::Piece>() > size_of::<T>();
    /// What it can take at a time from one row of `A`: a `Wide<T>` if it transposes, or else a `T`.
    type Piece: Pod;
    /// A lane's part of 16 rows of `A`, for one step.
    type Left: Copy;
    /// A lane's part of 8 columns of `B`, for one step.
    type Right: Copy;

    /// The steps between two parts of a stage's copies, for a warp of this many units. They are
    /// unrolled, and a loop that outgrows the instruction cache is far slower.
    #[inline(always)]
    fn group(_units: usize) -> usize {
        1
    }

    /// Factors that add nothing.
    fn zeros() -> (Self::Left, Self::Right);

    /// Loads the rows from `first` on, at the depth `k`.
    fn left<const LINES: usize, const DEPTH: usize, const UNITS: usize>(
        panel: Panel<T, LINES, DEPTH>,
        first: usize,
        k: usize,
    ) -> [Self::Left; UNITS];

    /// Loads the columns from `first` on, at the depth `k`.
    fn right<const LINES: usize, const DEPTH: usize, const UNITS: usize>(
        panel: Panel<T, LINES, DEPTH>,
        first: usize,
        k: usize,
    ) -> [Self::Right; UNITS];

    /// Adds one step's products.
    fn multiply<const DOWN: usize, const ACROSS: usize>(
        sums: &mut Sums<T::Sum, DOWN, ACROSS>,
        left: [Self::Left; DOWN],
        right: [Self::Right; ACROSS],
    );

    /// The row and column, among the warp's, of this lane's `part` of a unit.
    #[inline(always)]
    fn position([down, across]: [usize; 2], part: usize) -> [usize; 2] {
        let [row, column] = mma::Sums::<f32>::positions()[part];
        [16 * down + row, 8 * across + column]
    }
}

/// Visits a grid to and fro, so that each visit shares a factor with the one before, which the
/// hardware then need not read again.
#[inline(always)]
fn to_and_fro(outer: usize, inner: usize, mut visit: impl FnMut(usize, usize)) {
    for index in 0..outer * inner {
        unroll!();
        let (slow, fast) = (index / inner, index % inner);
        visit(slow, if slow % 2 == 0 { fast } else { inner - 1 - fast });
    }
}

/// Fused multiply-adds. A lane has a square of 4 by 4 sums in each four units that lie side by side.
pub enum Cores {}

impl Cores {
    /// The corner of this lane's first square. Pairs of lanes share their columns, and every other
    /// lane its rows, which halves the time of a 16-byte load.
    #[inline(always)]
    fn corner() -> [usize; 2] {
        let lane = warp().rank();
        [4 * (lane % 2 + lane / 16 * 2), 4 * (lane / 2 % 8)]
    }
}

impl<T: Scalar> Engine<T> for Cores {
    const STEP: usize = 1;
    const SINCE: Arch = Arch::SM_75;
    type Piece = T;
    type Left = [T::Sum; 4];
    type Right = T::Sum;

    #[inline(always)]
    fn group(units: usize) -> usize {
        units / 4
    }

    #[inline(always)]
    fn zeros() -> (Self::Left, Self::Right) {
        ([T::Sum::ZERO; 4], T::Sum::ZERO)
    }

    #[inline(always)]
    fn left<const LINES: usize, const DEPTH: usize, const UNITS: usize>(
        panel: Panel<T, LINES, DEPTH>,
        first: usize,
        k: usize,
    ) -> [Self::Left; UNITS] {
        from_fn(|unit| panel.get([first + Self::corner()[0] + 16 * unit, k]).map(T::widen))
    }

    #[inline(always)]
    fn right<const LINES: usize, const DEPTH: usize, const UNITS: usize>(
        panel: Panel<T, LINES, DEPTH>,
        first: usize,
        k: usize,
    ) -> [Self::Right; UNITS] {
        let first = first + Self::corner()[1];
        from_fn(|unit| panel.get::<4>([first + unit / 4 * 32, k])[unit % 4].widen())
    }

    #[inline(always)]
    fn multiply<const DOWN: usize, const ACROSS: usize>(
        sums: &mut Sums<T::Sum, DOWN, ACROSS>,
        left: [Self::Left; DOWN],
        right: [Self::Right; ACROSS],
    ) {
        to_and_fro(4 * DOWN, ACROSS, |row, column| {
            let sum = &mut sums[row / 4][column][row % 4];
            *sum = sum.add_product(right[column], left[row / 4][row % 4]);
        });
    }

    #[inline(always)]
    fn position([down, across]: [usize; 2], part: usize) -> [usize; 2] {
        let [row, column] = Self::corner();
        [16 * down + row + part, across / 4 * 32 + column + across % 4]
    }
}

/// The part of an [`Engine`] that multiplies fragments.
macro_rules! by_fragments {
    ($element:ty, $sum:ty, $step:literal) => {
        const STEP: usize = $step;
        type Piece = Wide<$element>;
        type Left = mma::Left<$element, $step>;
        type Right = mma::Right<$element, $step>;

        #[inline(always)]
        fn zeros() -> (Self::Left, Self::Right) {
            let zero = |_| <$element as warpsmith::Zeroable>::zeroed();
            (mma::Left::from_fn(zero), mma::Right::from_fn(zero))
        }

        #[inline(always)]
        fn multiply<const DOWN: usize, const ACROSS: usize>(
            sums: &mut Sums<$sum, DOWN, ACROSS>,
            left: [Self::Left; DOWN],
            right: [Self::Right; ACROSS],
        ) {
            to_and_fro(ACROSS, DOWN, |across, down| {
                let mut unit = mma::Sums(sums[down][across]);
                unit.add_product(left[down], right[across]);
                sums[down][across] = unit.0;
            });
        }
    };
}

/// The tensor cores, on `f64`.
pub enum Doubles {}

impl Engine<f64> for Doubles {
    const SINCE: Arch = Arch::SM_80;
    by_fragments!(f64, f64, 4);

    #[inline(always)]
    fn left<const LINES: usize, const DEPTH: usize, const UNITS: usize>(
        panel: Panel<f64, LINES, DEPTH>,
        first: usize,
        k: usize,
    ) -> [Self::Left; UNITS] {
        from_fn(|unit| {
            mma::Left::from_fn(|[y, x]| panel.get::<1>([first + 16 * unit + y, k + x])[0])
        })
    }

    #[inline(always)]
    fn right<const LINES: usize, const DEPTH: usize, const UNITS: usize>(
        panel: Panel<f64, LINES, DEPTH>,
        first: usize,
        k: usize,
    ) -> [Self::Right; UNITS] {
        from_fn(|unit| {
            mma::Right::from_fn(|[y, x]| panel.get::<1>([first + 8 * unit + x, k + y])[0])
        })
    }
}

/// The tensor cores, on 16-bit floats.
pub enum Halves {}

/// [`F16`] or [`Bf16`].
pub trait Half:
    Scalar<Sum = f32>
    + Factor<16, Sum = f32>
    + Loads<RowMajor, ColumnMajor>
    + Loads<ColumnMajor, RowMajor>
{
    /// The oldest architecture whose tensor cores take it.
    const SINCE: Arch;
}

impl Half for F16 {
    const SINCE: Arch = Arch::SM_75;
}

impl Half for Bf16 {
    const SINCE: Arch = Arch::SM_80;
}

impl<T: Half> Engine<T> for Halves {
    const SINCE: Arch = T::SINCE;
    by_fragments!(T, f32, 16);

    #[inline(always)]
    fn left<const LINES: usize, const DEPTH: usize, const UNITS: usize>(
        panel: Panel<T, LINES, DEPTH>,
        first: usize,
        k: usize,
    ) -> [Self::Left; UNITS] {
        let at = |unit| [first + 16 * unit, k];
        let cells = panel.cells.lanes();
        match panel.is_along {
            true => from_fn(|unit| Tile::<T, LINES, DEPTH, RowMajor>::new(cells).left(at(unit))),
            false => {
                from_fn(|unit| Tile::<T, LINES, DEPTH, ColumnMajor>::new(cells).left(at(unit)))
            }
        }
    }

    #[inline(always)]
    fn right<const LINES: usize, const DEPTH: usize, const UNITS: usize>(
        panel: Panel<T, LINES, DEPTH>,
        first: usize,
        k: usize,
    ) -> [Self::Right; UNITS] {
        let at = |unit| [k, first + 8 * unit];
        let cells = panel.cells.lanes();
        match panel.is_along {
            true => {
                from_fn(|unit| Tile::<T, DEPTH, LINES, ColumnMajor>::new(cells).right(at(unit)))
            }
            false => from_fn(|unit| Tile::<T, DEPTH, LINES, RowMajor>::new(cells).right(at(unit))),
        }
    }
}
