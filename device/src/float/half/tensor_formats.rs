//! Floats that only the tensor cores compute with. They convert to and from `f32`.

use core::fmt;

use bytemuck::{Pod, Zeroable};

use super::rounding;
use crate::DeviceCopy;

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident($bits:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        pub struct $name($bits);

        // SAFETY: it wraps an integer.
        unsafe impl Zeroable for $name {}
        // SAFETY: as for `Zeroable`.
        unsafe impl Pod for $name {}
        // SAFETY: as for `Zeroable`.
        #[diagnostic::do_not_recommend]
        unsafe impl DeviceCopy for $name {}

        impl $name {
            /// The number that has these bits.
            #[inline(always)]
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits)
            }

            /// Its bits.
            #[inline(always)]
            pub const fn to_bits(self) -> $bits {
                self.0
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.to_f32().fmt(formatter)
            }
        }
    )*};
}

formats! {
    /// An `f32` of which only the 11 most significant bits count. The tensor cores ignore the rest.
    Tf32(u32);
    /// An 8-bit float with 4 significant bits, up to 448. It has no infinity.
    E4m3(u8);
    /// An 8-bit float with 3 significant bits, up to 57,344.
    E5m2(u8);
}

impl Tf32 {
    const IGNORED: u32 = 0x1fff;

    /// The nearest number to `x`, with ties away from zero.
    #[inline(always)]
    pub fn from_f32(x: f32) -> Self {
        let rounded =
            if x.is_nan() { 0x7fff_ffff } else { x.to_bits() + Self::IGNORED.div_ceil(2) };
        Self(rounded & !Self::IGNORED)
    }

    /// The number that the tensor cores take it for.
    #[inline(always)]
    pub fn to_f32(self) -> f32 {
        f32::from_bits(self.0 & !Self::IGNORED)
    }
}

/// Rounds to nearest even, in a byte with `fraction` bits after the point.
#[inline]
fn to_byte(x: f32, fraction: u32, max: f32) -> u16 {
    let bias_gap = 128 - (1 << (6 - fraction));
    let least_normal = (bias_gap + 1) << 23;
    let magnitude = match x.abs().min(max) {
        _ if x.is_nan() => return 0x7f,
        // The last bit of this sum is worth the least subnormal.
        a if a.to_bits() < least_normal => {
            (a + f32::from_bits(least_normal + ((23 - fraction) << 23))).to_bits() as u16
        }
        a => rounding::round_off(a.to_bits() - (bias_gap << 23), 23 - fraction),
    };
    magnitude | (x.to_bits() >> 24) as u16 & 0x80
}

macro_rules! bytes {
    ($($name:ident = $ptx:literal, $fraction:literal, $max:literal;)*) => {$(
        impl $name {
            /// The nearest finite number to `x`, or NaN for NaN.
            #[inline(always)]
            pub fn from_f32(x: f32) -> Self {
                Self(native!(89, concat!("cvt.rn.satfinite.", $ptx, ".f32"), reg16 u16 = reg32 x, reg32 x;
                    else to_byte(x, $fraction, $max)) as u8)
            }
        }
    )*};
}

bytes! {
    E4m3 = "e4m3x2", 3, 448.0;
    E5m2 = "e5m2x2", 2, 57344.0;
}

impl E4m3 {
    /// The same number as an `f32`.
    #[inline(always)]
    pub fn to_f32(self) -> f32 {
        let (sign, rest) = (u16::from(self.0 & 0x80), u16::from(self.0 & 0x7f));
        // An `f16` with the same fields is 2^8 times smaller.
        if rest == 0x7f { f32::NAN } else { super::F16(sign << 8 | rest << 7).to_f32() * 256.0 }
    }
}

impl E5m2 {
    /// The same number as an `f32`.
    #[inline(always)]
    pub fn to_f32(self) -> f32 {
        super::F16(u16::from(self.0) << 8).to_f32()
    }
}
