//! The numbers that matrices hold, and those that their products are summed in.

use core::ops::{Add, Mul};

use warpsmith::Lane;
use warpsmith::prelude::*;

/// An element of a matrix: `f32`, `f64`, [`F16`] or [`Bf16`].
pub trait Scalar: Lane {
    /// What products are summed in: `f64` for `f64`, and otherwise `f32`.
    type Sum: Accumulator;
    /// How many fill 16 bytes.
    const LANES: usize = size_of::<Wide<Self>>() / size_of::<Self>();

    /// The same number, exactly.
    fn widen(self) -> Self::Sum;

    /// The nearest element.
    fn narrow(sum: Self::Sum) -> Self;
}

/// What products are summed in: `f32` or `f64`.
pub trait Accumulator:
    Scalar<Sum = Self> + Add<Output = Self> + Mul<Output = Self> + PartialOrd + Send
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;

    /// `self + a·b`, rounded once.
    fn add_product(self, a: Self, b: Self) -> Self;
}

macro_rules! scalars {
    ($($element:ty => $sum:ty, $widen:path, $narrow:path;)*) => {$(
        impl Scalar for $element {
            type Sum = $sum;

            #[inline(always)]
            fn widen(self) -> $sum {
                $widen(self)
            }

            #[inline(always)]
            fn narrow(sum: $sum) -> Self {
                $narrow(sum)
            }
        }
    )*};
}

scalars! {
    f32 => f32, f32::from, f32::from;
    f64 => f64, f64::from, f64::from;
    F16 => f32, F16::to_f32, F16::from_f32;
    Bf16 => f32, Bf16::to_f32, Bf16::from_f32;
}

macro_rules! accumulators {
    ($($sum:ty),*) => {$(
        impl Accumulator for $sum {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;

            #[inline(always)]
            fn add_product(self, a: Self, b: Self) -> Self {
                a.mul_add(b, self)
            }
        }
    )*};
}

accumulators!(f32, f64);
