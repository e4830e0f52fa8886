//! Counts of the elements in each bin, in one launch.

mod even;
pub mod kernels;
#[cfg(not(target_os = "cuda"))]
mod launch;

pub use even::{EvenFloats, EvenIntegers, EvenlyBinned};
#[cfg(not(target_os = "cuda"))]
pub use launch::Histogram;
use warpsmith::atomic::Atomic;
use warpsmith::{DeviceCopy, Kernel};

use crate::Element;

/// The most bins that a histogram may have.
pub const MAX_BINS: usize = 1 << 30;

/// A rule that puts elements in bins. It is passed to kernels by value, so it may hold data.
pub trait Binning<T>: DeviceCopy {
    /// The bin of `item`. One past the last bin, such as `u32::MAX`, is not counted.
    fn bin(self, item: T) -> u32;
}

/// The kernel that counts `T`s by `B`.
pub type HistogramKernel<T, B> =
    Kernel<(B, u32, &'static [T], &'static [Atomic<u64>], &'static [Atomic<u32>])>;

/// A rule whose histogram of `T`s has been compiled.
#[diagnostic::on_unimplemented(
    message = "no kernel counts `{T}` by `{Self}`",
    note = "make one with `warpsmith_kernels::histograms!`"
)]
pub trait Counts<T: Element>: Binning<T> {
    /// The kernel.
    fn kernel() -> HistogramKernel<T, Self>;
}

/// Compiles histograms, each from a name for its kernel, an element and a [`Binning`]:
/// `histograms! { count_by_magnitude: u64, Magnitude; }`.
#[macro_export]
macro_rules! histograms {
    ($($name:ident: $element:ty, $binning:ty;)*) => {$(
        impl $crate::histogram::Counts<$element> for $binning {
            fn kernel() -> $crate::histogram::HistogramKernel<$element, Self> {
                $crate::__kernel!($name = $crate::histogram::kernels::count<$element, $binning>)
            }
        }
    )*};
}

histograms! {
    count_u16: u16, EvenIntegers;
    count_u32: u32, EvenIntegers;
    count_i32: i32, EvenIntegers;
    count_f32: f32, EvenFloats<f32>;
    count_f64: f64, EvenFloats<f64>;
}
