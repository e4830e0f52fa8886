//! Products of 16-bit floats on Hopper's tensor cores.
//!
//! Each block stays on its multiprocessor, and goes through its share of the tiles of `C`. One
//! warpgroup has the copy engine fill a pipeline, and one or two multiply 64 rows each. The two
//! blocks of a cluster take neighbouring tiles, and each loads half of what they have in common.

mod halves;
mod input;
pub mod kernel;
#[cfg(not(target_os = "cuda"))]
mod launch;
mod order;
mod output;
mod panel;
#[cfg(not(target_os = "cuda"))]
mod plan;

use warpsmith::prelude::*;
use warpsmith::tensor::{Multiplies, Transposable};
use warpsmith::{Kernel, Swizzle128, TensorMap};

use super::{Compiled, Finish, Scalar};
#[cfg(not(target_os = "cuda"))]
pub use launch::try_multiply;
use order::Order;
pub use order::Pairing;
#[cfg(not(target_os = "cuda"))]
pub use plan::Cut;

/// The side of the squares that the copy engine moves. Being square, one type of tensor map serves
/// an input whether or not it is transposed.
const SIDE: usize = 64;
/// The rows that it moves at a time of an `A` that would leave much of a square empty.
const SLIVER: usize = 8;
/// The blocks of a cluster.
const BLOCKS: usize = 2;

type Square<T> = [[[T; SIDE]; SIDE]; 1];
type Map<T> = TensorMap<Square<T>, Swizzle128>;
type ThinMap<T> = TensorMap<[[[T; SIDE]; SLIVER]; 1], Swizzle128>;

/// [`F16`] or [`Bf16`].
pub trait Half: Scalar<Sum = f32> + Transposable + Multiplies<Self, f32> {
    /// The nearest elements to two neighbours, in one word.
    fn narrow_pair(sums: [f32; 2]) -> u32;
}

macro_rules! halves {
    ($($half:ty: $pair:ty),*) => {$(
        impl Half for $half {
            #[inline(always)]
            fn narrow_pair(sums: [f32; 2]) -> u32 {
                bytemuck::cast(<$pair>::from_f32(sums))
            }
        }
    )*};
}

halves!(F16: F16x2, Bf16: Bf16x2);

/// An instance of [`multiply`](kernel::multiply).
pub type HopperKernel<T, E> = Kernel<(
    &'static Map<T>,
    &'static ThinMap<T>,
    &'static Map<T>,
    input::Inputs,
    Order,
    output::Target,
    Finish<f32, E>,
    &'static Cells<T>,
    &'static [T],
    &'static Cells<f32>,
)>;

/// The sizes that a kernel is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    /// The rows of a tile of `C`: 64 for each warpgroup that multiplies.
    pub rows: usize,
    /// Its columns.
    pub columns: usize,
    /// The stages of the pipeline.
    pub stages: usize,
}

impl Tiling {
    const fn new(rows: usize, columns: usize, stages: usize) -> Self {
        Self { rows, columns, stages }
    }

    const fn stage_bytes(self) -> usize {
        self.stages * (self.rows + self.columns) * SIDE * size_of::<F16>()
    }

    /// The blocks that a multiprocessor holds.
    const fn blocks(self) -> usize {
        if self.stage_bytes() <= 96 << 10 { 2 } else { 1 }
    }

    /// Whether its kernel has room for [`Pairing::Halves`].
    const fn takes_halves(self) -> bool {
        self.rows == SIDE && self.columns == SIDE && self.blocks() == 1
    }
}

/// Each has a kernel.
pub const TILINGS: [Tiling; 6] = [
    Tiling::new(64, 64, 12),
    Tiling::new(64, 64, 6),
    Tiling::new(64, 128, 8),
    Tiling::new(128, 128, 6),
    Tiling::new(128, 192, 5),
    Tiling::new(128, 256, 4),
];

/// An epilogue that [`products!`](crate::products) has compiled for Hopper.
pub trait CompiledForHopper<T: Half>: Compiled<T> {
    /// The kernel for each of the [`TILINGS`].
    fn hopper_kernels() -> [HopperKernel<T, Self>; TILINGS.len()];
}

/// Implements [`CompiledForHopper`].
#[doc(hidden)]
#[macro_export]
macro_rules! __hopper_products {
    ($name:ident: $element:ty, $epilogue:ty) => {
        $crate::__hopper_products!($name: $element, $epilogue; 0 1 2 3 4 5);
    };
    ($name:ident: $element:ty, $epilogue:ty; $($index:literal)*) => {
        const _: () = {
            use $crate::matmul::hopper::{CompiledForHopper, HopperKernel, TILINGS, kernel::multiply};

            impl CompiledForHopper<$element> for $epilogue {
                fn hopper_kernels() -> [HopperKernel<$element, Self>; TILINGS.len()] {
                    $crate::__private::paste!([$($crate::__kernel!(
                        [<$name _hopper_ $index>] = multiply<
                            $element,
                            $epilogue,
                            { TILINGS[$index].rows },
                            { TILINGS[$index].columns },
                            { TILINGS[$index].columns / 64 },
                            { TILINGS[$index].stages },
                        >
                    )),*])
                }
            }
        };
    };
}
