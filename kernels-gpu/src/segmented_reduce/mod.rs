//! Segmented reductions: one value from each run of a list, whatever the runs' lengths.

pub mod carries;
pub mod kernels;
#[cfg(not(target_os = "cuda"))]
mod launch;
#[cfg(not(target_os = "cuda"))]
mod offsets;
pub mod starts;
pub mod tiles;

#[cfg(not(target_os = "cuda"))]
pub use launch::SegmentedReduce;
#[cfg(not(target_os = "cuda"))]
pub use offsets::{OffsetsError, check_offsets};
use warpsmith::{Cells, Kernel};

use crate::Element;
use crate::operator::{Max, Min, Operator, Sum};

type In<T> = &'static [T];
type Out<T> = &'static Cells<T>;

/// An instance of [`kernels::reduce_tiles`].
pub type TilesKernel<T, O> = Kernel<(O, In<u32>, bool, In<u64>, In<T>, Out<T>, Out<T>)>;
/// An instance of [`kernels::join_tiles`].
pub type JoinKernel<T, O> = Kernel<(O, In<u32>, bool, In<u64>, In<T>, Out<T>)>;

/// Where a segment begins: a `u32`, or a `u64` for more items than that can count.
pub trait Offset: Element + Ord + Into<u64> + TryFrom<usize> {
    #[doc(hidden)]
    fn kernel() -> Kernel<(In<Self>, Self, Out<u64>)>;
}

macro_rules! offsets {
    ($($name:ident: $offset:ty),*) => {$(
        impl Offset for $offset {
            fn kernel() -> Kernel<(In<Self>, Self, Out<u64>)> {
                crate::__kernel!($name = starts::find_tile_starts<$offset>)
            }
        }
    )*};
}

offsets!(tile_starts_u32: u32, tile_starts_u64: u64);

/// An operator whose segmented reduction of `T`s has been compiled.
#[diagnostic::on_unimplemented(
    message = "no kernel reduces segments of `{T}` by `{Self}`",
    note = "make one with `warpsmith_kernels::segmented_reductions!`"
)]
pub trait ReducesSegments<T: Element>: Operator<T> {
    /// The kernels.
    fn kernels() -> (TilesKernel<T, Self>, JoinKernel<T, Self>);
}

/// Compiles segmented reductions, each from a name for its kernels, an element of up to 20 bytes
/// and an [`Operator`]: `segmented_reductions! { xor_segments: u32, Xor; }`.
#[macro_export]
macro_rules! segmented_reductions {
    ($($name:ident: $element:ty, $operator:ty;)*) => {$($crate::__private::paste! {
        const _: () = assert!(size_of::<$element>() <= 20, "use an element of at most 20 bytes");

        $crate::__private::instance! {
            $name = $crate::segmented_reduce::kernels::reduce_tiles<$element, $operator>;
            [<$name _join>] = $crate::segmented_reduce::kernels::join_tiles<$element, $operator>;
        }

        impl $crate::segmented_reduce::ReducesSegments<$element> for $operator {
            fn kernels() -> (
                $crate::segmented_reduce::TilesKernel<$element, Self>,
                $crate::segmented_reduce::JoinKernel<$element, Self>,
            ) {
                ($name(), [<$name _join>]())
            }
        }
    })*};
}

segmented_reductions! {
    segment_sums_u32: u32, Sum;
    segment_sums_i32: i32, Sum;
    segment_sums_f32: f32, Sum;
    segment_sums_f64: f64, Sum;
    segment_minima_u32: u32, Min;
    segment_minima_f32: f32, Min;
    segment_maxima_u32: u32, Max;
    segment_maxima_f32: f32, Max;
}
