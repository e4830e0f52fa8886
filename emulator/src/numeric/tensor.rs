//! The H100 tensor cores' dot product.
//!
//! Products are exact and are not normalised. They and the addend are aligned to the largest exponent
//! among them and cut off 25 bits below it, then summed exactly. The sum is truncated to `f32`, or
//! rounded to the nearest `f16`. A zero is always positive.

use super::exact::Exact;
use super::{Format, Rounding};

/// Bits kept below the largest exponent.
const ALIGNED_FRACTION_BITS: i32 = 25;
/// The same for 8-bit factors, whose `f32` sums keep no more either.
const EIGHT_BIT_FRACTION_BITS: i32 = 13;
/// Terms are never aligned to an exponent below this.
const LOWEST_ALIGNMENT: i32 = -133;

/// Stands for the exponent of zero, which takes no part in the alignment.
const ZERO_EXPONENT: i32 = -(1 << 16);
/// Stands for the exponent of infinity and NaN, and shows even in a product with zero.
const SPECIAL_EXPONENT: i32 = 1 << 20;

/// An operand, taken apart once for the many products that it is in.
#[derive(Clone, Copy, Debug)]
pub struct Factor {
    value: f64,
    exponent: i32,
}

impl Factor {
    /// The number zero.
    pub const ZERO: Self = Self { value: 0.0, exponent: ZERO_EXPONENT };

    /// Decodes `bits` of `format`.
    pub fn new(format: Format, bits: u64) -> Self {
        match format.decode(bits) {
            0.0 => Self::ZERO,
            value if !value.is_finite() => Self { value, exponent: SPECIAL_EXPONENT },
            value => Self { value, exponent: format.split(bits).1 + format.fraction_bits() as i32 },
        }
    }
}

/// `a · b + addend`, where the addend and the result are bits of `format`.
pub fn dot(a: &[Factor], b: &[Factor], addend: u64, format: Format) -> u64 {
    aligned_dot(a, b, addend, format, ALIGNED_FRACTION_BITS)
}

/// The same as `wgmma` sums 8-bit floats.
pub fn eight_bit_dot(a: &[Factor], b: &[Factor], addend: u64, format: Format) -> u64 {
    let bits = aligned_dot(a, b, addend, format, EIGHT_BIT_FRACTION_BITS);
    let lost = format.fraction_bits().saturating_sub(EIGHT_BIT_FRACTION_BITS as u32);
    if format.is_nan(bits) { bits } else { bits >> lost << lost }
}

fn aligned_dot(a: &[Factor], b: &[Factor], addend: u64, format: Format, kept: i32) -> u64 {
    let addend = Factor::new(format, addend);
    let products = || a.iter().zip(b).map(|(a, b)| a.value * b.value);
    let top = a.iter().zip(b).fold(addend.exponent, |top, (a, b)| top.max(a.exponent + b.exponent));
    if top > SPECIAL_EXPONENT / 2 {
        return format.encode(products().sum::<f64>() + addend.value, Rounding::Nearest);
    }
    let exponent = top.max(LOWEST_ALIGNMENT) - kept;
    let scale = f64::from_bits(((1023 - exponent) as u64) << 52);
    let aligned = |term: f64| (term * scale) as i64;
    let sum = products().map(aligned).sum::<i64>() + aligned(addend.value);
    // An `f64` holds the sum exactly, and a normal `f32` is its top bits.
    let truncated = f64::from_bits((sum as f64 / scale).to_bits() >> 29 << 29) as f32;
    if format == Format::F32 && truncated.abs() > f32::MIN_POSITIVE {
        return truncated.to_bits().into();
    }
    // A sum beyond the format's range is infinite even though smaller ones are truncated.
    let overflows = sum != 0 && sum.abs().ilog2() as i32 + exponent > 1 - format.min_exponent();
    let rounding =
        if overflows || format == Format::F16 { Rounding::Nearest } else { Rounding::Zero };
    let bits = format.round(Exact { exponent, ..i128::from(sum).into() }, rounding);
    if bits == format.sign() { 0 } else { bits }
}
