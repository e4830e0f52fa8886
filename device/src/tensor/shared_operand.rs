//! Tiles in shared memory as the operands of a warpgroup's products.

use core::marker::PhantomData;

use super::register_tile::Wgmma;
use crate::kernel::sealed::Sealed;
use crate::runtime::panic_with_values;
use crate::{Bf16, F16, Swizzle, TensorElement, Tile};

/// One instruction goes this many bytes along `K`.
pub(super) const STEP: usize = 32;

/// `EXTENT` rows of a left operand or columns of a right one, each of `K` elements, in shared
/// memory. [`Tile::k_major`] and [`Tile::mn_major`] make one.
#[derive(Clone, Copy)]
pub struct SharedOperand<T, const EXTENT: usize, const K: usize, L> {
    /// The lower half of its descriptor. The upper half follows from `L`.
    pub(super) descriptor: u32,
    this_block: PhantomData<(*const T, L)>,
}

/// How a [`SharedOperand`] lies in memory: [`KMajor`] or [`MnMajor`].
pub trait OperandLayout: Sealed<Wgmma> + Copy {
    /// The size of a stored row in bytes, which is that of its swizzle.
    const ROW: usize;
    /// Whether the stored rows run across `K`.
    const IS_TRANSPOSED: bool;
}

macro_rules! layouts {
    ($($(#[$doc:meta])* $name:ident, $is_transposed:literal;)*) => {$(
        $(#[$doc])*
        pub struct $name<W>(PhantomData<W>);

        impl<W> Clone for $name<W> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<W> Copy for $name<W> {}
        impl<W> Sealed<Wgmma> for $name<W> {}

        impl<W: Swizzle> OperandLayout for $name<W> {
            const ROW: usize = {
                assert!(W::BYTES > 0, "the tensor cores take swizzled tiles");
                W::BYTES
            };
            const IS_TRANSPOSED: bool = $is_transposed;
        }
    )*};
}

layouts! {
    /// Neighbours in memory are neighbours along `K`: a row-major `A`, or a column-major `B`.
    KMajor, false;
    /// Neighbours in memory are in the same place along `K`: a column-major `A`, or a row-major `B`.
    MnMajor, true;
}

/// An element that the tensor cores can take in an [`MnMajor`] layout.
#[diagnostic::on_unimplemented(
    message = "the tensor cores cannot transpose a tile of `{Self}`",
    note = "they transpose only `F16` and `Bf16`; store the tile with `K` along its rows"
)]
pub trait Transposable: TensorElement + Sealed<Wgmma> {}

impl Transposable for F16 {}
impl Transposable for Bf16 {}

/// The upper half of a descriptor: the swizzle, and the distance between groups of eight rows.
pub(super) const fn descriptor_top<L: OperandLayout>() -> usize {
    (8 - L::ROW.ilog2() as usize) << 30 | (8 * L::ROW / 16)
}

impl<T, const EXTENT: usize, const K: usize, L: OperandLayout> SharedOperand<T, EXTENT, K, L> {
    /// A descriptor counts in 16 bytes, and its address leaves out the block's rank.
    #[inline(always)]
    fn at(address: u32, panel_bytes: usize) -> Self {
        let descriptor = ((address / 16) & 0x3fff) + ((panel_bytes as u32 / 16) << 16);
        Self { descriptor, this_block: PhantomData }
    }

    /// Its elements from `index * DEPTH` on along `K`. Panics if it has too few.
    #[inline(always)]
    #[track_caller]
    pub fn part<const DEPTH: usize>(self, index: usize) -> SharedOperand<T, EXTENT, DEPTH, L> {
        const { assert!(DEPTH <= K, "the operand is shallower than the part") };
        if index >= K / DEPTH {
            panic_with_values("there is no part {0} among {1}", index, K / DEPTH);
        }
        let descriptor = self.step(index * DEPTH * size_of::<T>() / STEP);
        SharedOperand { descriptor, this_block: PhantomData }
    }

    /// The lower half of the descriptor for instruction `step` along `K`.
    #[inline(always)]
    pub(super) fn step(&self, step: usize) -> u32 {
        let bytes = if L::IS_TRANSPOSED { STEP / size_of::<T>() * L::ROW } else { STEP };
        self.descriptor + (step * bytes / 16) as u32
    }
}

#[inline(always)]
#[track_caller]
fn check_band(band: usize, bands: usize) {
    if band >= bands {
        panic_with_values("there is no band {0} among {1}", band, bands);
    }
}

impl<T: TensorElement, const K: usize, const ROWS: usize, W: Swizzle> Tile<[[T; K]; ROWS], W> {
    /// Its rows from `band * EXTENT` on, as the rows of a left operand or the columns of a right
    /// one. Panics if it has too few.
    #[inline(always)]
    #[track_caller]
    pub fn k_major<const EXTENT: usize>(
        self,
        band: usize,
    ) -> SharedOperand<T, EXTENT, K, KMajor<W>> {
        const { assert!(EXTENT <= ROWS, "the tile has fewer rows than the operand") };
        check_band(band, ROWS / EXTENT);
        SharedOperand::at(self.shared_address() + (band * EXTENT * KMajor::<W>::ROW) as u32, 0)
    }
}

impl<T: TensorElement, const COLUMNS: usize, const K: usize, const PANELS: usize, W: Swizzle>
    Tile<[[[T; COLUMNS]; K]; PANELS], W>
{
    /// Takes it for `K` rows that are cut into `PANELS` side by side. Gives their columns from
    /// `band * EXTENT` on, as the rows of a left operand or the columns of a right one.
    ///
    /// A band takes whole panels, so the next starts at the following one. Panics if there are too
    /// few.
    #[inline(always)]
    #[track_caller]
    pub fn mn_major<const EXTENT: usize>(
        self,
        band: usize,
    ) -> SharedOperand<T, EXTENT, K, MnMajor<W>>
    where
        T: Transposable,
    {
        const { assert!(EXTENT <= PANELS * COLUMNS, "the tile has fewer columns than the operand") };
        let (panels, panel_bytes) = (EXTENT.div_ceil(COLUMNS), K * MnMajor::<W>::ROW);
        check_band(band, PANELS / panels);
        SharedOperand::at(self.shared_address() + (band * panels * panel_bytes) as u32, panel_bytes)
    }
}
