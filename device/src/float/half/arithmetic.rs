//! What the four types have in common.
//!
//! `f32` has more than twice their bits, so a sum, product or quotient rounded there first still
//! rounds to the right 16 bits.

use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

use super::rounding::fma_to_odd;
use super::{Bf16, Bf16x2, F16, F16x2};
use crate::DeviceCopy;

/// The lesser operand as the GPU defines it, where `f32::min` may give either zero.
#[inline(always)]
fn lesser([a, b]: [f32; 2]) -> f32 {
    if a == b { f32::from_bits(a.to_bits() | b.to_bits()) } else { a.min(b) }
}

/// Whether the target can do a sum or a product as a `mul_add` of any of the types.
#[inline(always)]
fn has_fma() -> bool {
    cfg!(target_os = "cuda") && crate::arch::capability() >= 80
}

macro_rules! arithmetic {
    ($($name:ident($bits:ident in $class:ident) of $scalar:ident = $ptx:literal, signs $signs:literal, fma_since $fma:literal, add_since $add:literal;)*) => {$(
        // SAFETY: it is a transparent wrapper of an integer.
        unsafe impl Zeroable for $name {}
        // SAFETY: as for `Zeroable`.
        unsafe impl Pod for $name {}
        // SAFETY: as for `Zeroable`.
        #[diagnostic::do_not_recommend]
        unsafe impl DeviceCopy for $name {
            const SCALAR: warpsmith_abi::Scalar = warpsmith_abi::Scalar::$scalar;
        }

        impl $name {
            /// The value with these bits.
            #[inline(always)]
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits)
            }

            /// Its bits.
            #[inline(always)]
            pub const fn to_bits(self) -> $bits {
                self.0
            }

            /// The magnitude.
            #[inline(always)]
            #[must_use]
            pub const fn abs(self) -> Self {
                Self(self.0 & !$signs)
            }

            /// `self * a + b` with one rounding.
            #[inline(always)]
            #[must_use]
            pub fn mul_add(self, a: Self, b: Self) -> Self {
                Self(native!($fma, concat!("fma.rn.", $ptx), $class $bits = $class self.0, $class a.0, $class b.0;
                    else Self::lanewise([self, a, b], |[x, a, b]| fma_to_odd(x, a, b)).0))
            }

            /// The lesser. A number wins over NaN, and -0 is less than +0.
            #[inline(always)]
            #[must_use]
            pub fn min(self, other: Self) -> Self {
                Self(native!(80, concat!("min.", $ptx), $class $bits = $class self.0, $class other.0;
                    else Self::lanewise([self, other], lesser).0))
            }

            /// The greater. A number wins over NaN, and +0 is greater than -0.
            #[inline(always)]
            #[must_use]
            pub fn max(self, other: Self) -> Self {
                Self(native!(80, concat!("max.", $ptx), $class $bits = $class self.0, $class other.0;
                    else (-(-self).min(-other)).0))
            }
        }

        impl Neg for $name {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self(self.0 ^ $signs)
            }
        }

        arithmetic! { $name($bits in $class) = $ptx, $add:
            Add add AddAssign add_assign +, |a: Self, b| a.mul_add(Self::ONE, b);
            Sub sub SubAssign sub_assign -, |a, b: Self| b.mul_add(-Self::ONE, a);
            Mul mul MulAssign mul_assign *, |a: Self, b| a.mul_add(b, -Self::ZERO);
        }

        arithmetic!(operator $name, Div div DivAssign div_assign, |a, b| Self::lanewise([a, b], |[a, b]| a / b));
    )*};
    ($name:ident($bits:ident in $class:ident) = $ptx:literal, $since:literal:
     $($trait:ident $method:ident $assign_trait:ident $assign:ident $operator:tt, $by_fma:expr;)*) => {$(
        arithmetic!(operator $name, $trait $method $assign_trait $assign, |a, b| {
            Self(native!($since, concat!(stringify!($method), ".rn.", $ptx), $class $bits = $class a.0, $class b.0;
                else if has_fma() { $by_fma(a, b).0 } else { Self::lanewise([a, b], |[a, b]| a $operator b).0 }))
        });
    )*};
    (operator $name:ident, $trait:ident $method:ident $assign_trait:ident $assign:ident, |$a:ident, $b:ident| $body:expr) => {
        impl $trait for $name {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $body
            }
        }

        impl $assign_trait for $name {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = $trait::$method(*self, other);
            }
        }
    };
}

arithmetic! {
    F16(u16 in reg16) of F16 = "f16", signs 0x8000, fma_since 75, add_since 75;
    F16x2(u32 in reg32) of F16 = "f16x2", signs 0x8000_8000, fma_since 75, add_since 75;
    Bf16(u16 in reg16) of Bf16 = "bf16", signs 0x8000, fma_since 80, add_since 90;
    Bf16x2(u32 in reg32) of Bf16 = "bf16x2", signs 0x8000_8000, fma_since 80, add_since 90;
}
