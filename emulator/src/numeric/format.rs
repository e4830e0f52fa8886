//! Floating-point formats, and rounding into them.

use super::exact::Exact;

/// Where an inexact result goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// `.rn`: to the nearest, ties to even.
    Nearest,
    /// `.rna`: to the nearest, ties away from zero.
    NearestAway,
    /// `.rz`: towards zero.
    Zero,
    /// `.rm`: towards negative infinity.
    Down,
    /// `.rp`: towards positive infinity.
    Up,
}

impl Rounding {
    /// Rounds to a whole number.
    #[inline(always)]
    pub fn to_whole(self, value: f64) -> f64 {
        match self {
            Self::Nearest => value.round_ties_even(),
            Self::NearestAway => value.round(),
            Self::Zero => value.trunc(),
            Self::Down => value.floor(),
            Self::Up => value.ceil(),
        }
    }

    /// Whether every inexact value of this sign goes to the neighbour of smaller magnitude.
    fn truncates(self, negative: bool) -> bool {
        self == Self::Zero || self == if negative { Self::Up } else { Self::Down }
    }
}

/// A binary floating-point format of at most 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Format {
    /// IEEE double precision.
    pub const F64: Self = Self { exponent_bits: 11, fraction_bits: 52 };
    /// IEEE single precision.
    pub const F32: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    /// IEEE half precision.
    pub const F16: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    /// The top 16 bits of an `f32`.
    pub const BF16: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    /// The top 19 bits of an `f32`.
    pub const TF32: Self = Self { exponent_bits: 8, fraction_bits: 10 };
    /// The top 8 bits of an `f16`.
    pub const E5M2: Self = Self { exponent_bits: 5, fraction_bits: 2 };
    /// Eight bits with no infinity: all ones is the only NaN.
    pub const E4M3: Self = Self { exponent_bits: 4, fraction_bits: 3 };

    /// The width of a value.
    pub const fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    /// The number of stored significand bits.
    pub const fn fraction_bits(self) -> u32 {
        self.fraction_bits
    }

    /// The sign bit.
    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The card's canonical NaN, which is also the mask of everything but the sign.
    pub const fn nan(self) -> u64 {
        self.sign() - 1
    }

    /// The bit that makes a NaN quiet.
    pub const fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits - 1)
    }

    /// The number one.
    pub const fn one(self) -> u64 {
        ((1 - self.min_exponent()) as u64) << self.fraction_bits
    }

    /// The exponent of the smallest normal number.
    pub const fn min_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    /// The code after the largest finite number: infinity, or NaN in a format that lacks it.
    pub const fn infinity(self) -> u64 {
        if self.exponent_bits == Self::E4M3.exponent_bits {
            self.nan()
        } else {
            ((1 << self.exponent_bits) - 1) << self.fraction_bits
        }
    }

    /// Whether `bits` is a NaN.
    pub const fn is_nan(self, bits: u64) -> bool {
        let magnitude = bits & self.nan();
        magnitude > self.infinity() || magnitude == self.nan()
    }

    /// Replaces a subnormal number by the zero of its sign.
    pub const fn flush(self, bits: u64) -> u64 {
        if (bits & self.nan()) >> self.fraction_bits == 0 { bits & self.sign() } else { bits }
    }

    /// The value of `bits`. A NaN keeps its sign but not its payload, except in `F64`.
    pub fn decode(self, bits: u64) -> f64 {
        if self == Self::F64 {
            return f64::from_bits(bits);
        } else if self == Self::F32 && !self.is_nan(bits) {
            return f32::from_bits(bits as u32).into();
        }
        let magnitude = if self.is_nan(bits) {
            f64::NAN
        } else if bits & self.nan() == self.infinity() {
            f64::INFINITY
        } else {
            let (significand, exponent) = self.split(bits);
            significand as f64 * f64::from_bits(((exponent + 1023) as u64) << 52)
        };
        if bits & self.sign() == 0 { magnitude } else { -magnitude }
    }

    /// The magnitude of a finite number as `significand * 2^exponent`, subnormals left as they are.
    pub fn split(self, bits: u64) -> (u64, i32) {
        let magnitude = bits & self.nan();
        let binade = (magnitude >> self.fraction_bits).saturating_sub(1);
        let exponent = binade as i32 + self.min_exponent() - self.fraction_bits as i32;
        (magnitude - (binade << self.fraction_bits), exponent)
    }

    /// Rounds `value` into this format. Every NaN becomes the canonical one.
    pub fn encode(self, value: f64, rounding: Rounding) -> u64 {
        if value.is_nan() {
            self.nan()
        } else if value.is_infinite() {
            self.signed(value < 0.0, self.infinity())
        } else {
            self.round(Exact::from(value), rounding)
        }
    }

    pub(super) fn round(self, value: Exact, rounding: Rounding) -> u64 {
        if value.significand == 0 {
            return self.signed(value.negative, 0);
        }
        let Exact { negative, significand, exponent } = value.with_top_bit(125);
        let binade = (exponent + 125 - self.min_exponent()).max(0);
        let last_place = binade + self.min_exponent() - self.fraction_bits as i32;
        let shift = (last_place - exponent).min(127);
        let (kept, lost) = ((significand >> shift) as u64, significand & ((1 << shift) - 1));
        let half = 1 << (shift - 1);
        let up = match rounding {
            Rounding::Nearest => lost + u128::from(kept & 1) > half,
            Rounding::NearestAway => lost >= half,
            _ => lost != 0 && !rounding.truncates(negative),
        };
        // The hidden bit, and any carry out of the significand, add into the exponent field.
        let binade = (binade as u64).min(1 << self.exponent_bits);
        let magnitude = (binade << self.fraction_bits) + kept + u64::from(up);
        let limit = self.infinity() - u64::from(rounding.truncates(negative));
        self.signed(negative, magnitude.min(limit))
    }

    pub(super) fn signed(self, negative: bool, magnitude: u64) -> u64 {
        if negative { self.sign() | magnitude } else { magnitude }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_narrow_number_survives_a_round_trip() {
        for format in [Format::F16, Format::BF16, Format::E5M2, Format::E4M3] {
            for bits in (0..1 << format.bits()).filter(|&bits| !format.is_nan(bits)) {
                assert_eq!(format.encode(format.decode(bits), Rounding::Zero), bits, "{format:?}");
            }
        }
    }

    #[test]
    fn overflow_stops_at_the_largest_number_only_when_rounding_towards_it() {
        let encode = |value, rounding| Format::F16.encode(value, rounding);
        assert_eq!(encode(65519.9, Rounding::Nearest), 0x7bff);
        assert_eq!(encode(65520.0, Rounding::Nearest), 0x7c00);
        assert_eq!(encode(1e300, Rounding::Down), 0x7bff);
        assert_eq!(encode(-1e300, Rounding::Down), 0xfc00);
        assert_eq!(encode(1e-300, Rounding::Up), 1);
    }
}
