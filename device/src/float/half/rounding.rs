//! Conversions in software, for the host and for targets without the instruction.
//!
//! A result is first rounded to odd in `f32`: towards whichever neighbour has its last bit set,
//! unless it is exact. That cannot land on a tie of the narrower type, so rounding again is right.

/// The NaN that the GPU makes, in both formats.
pub const NAN: u16 = 0x7fff;

/// Drops the low `count` bits, rounding to nearest even.
#[inline(always)]
pub fn round_off(bits: u32, count: u32) -> u16 {
    ((bits + (1 << (count - 1)) - 1 + (bits >> count & 1)) >> count) as u16
}

#[inline(always)]
pub fn to_bf16(x: f32) -> u16 {
    if x.is_nan() { NAN } else { round_off(x.to_bits(), 16) }
}

#[inline(always)]
pub fn from_bf16(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

/// How much larger the exponent's bias is in `f32` than in `f16`.
const BIAS_GAP: u32 = 112;

#[inline]
pub fn to_f16(x: f32) -> u16 {
    let magnitude = match x.abs() {
        // The last bit of a number just above a half is worth the least subnormal.
        a @ ..6.1035156e-5 => (a + 0.5).to_bits() as u16,
        a @ ..65520.0 => round_off(a.to_bits() - (BIAS_GAP << 23), 13),
        65520.0.. => 0x7c00,
        _ => return NAN,
    };
    magnitude | (x.to_bits() >> 16) as u16 & 0x8000
}

#[inline]
pub fn from_f16(bits: u16) -> f32 {
    let widened = u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7fff) << 13;
    if bits & 0x7c00 == 0x7c00 {
        f32::from_bits(widened | 0x7f80_0000)
    } else {
        f32::from_bits(widened) * f32::from_bits((127 + BIAS_GAP) << 23)
    }
}

/// `x + rest` rounded to odd, where `rest` is less than the last bit of `x`.
#[inline(always)]
pub fn to_odd(x: f64, rest: f64) -> f32 {
    let nearest = x as f32;
    let excess = x - f64::from(nearest) + rest;
    match nearest.to_bits() & 1 {
        0 if excess > 0.0 => nearest.next_up(),
        0 if excess < 0.0 => nearest.next_down(),
        _ => nearest,
    }
}

/// `a * b + c` rounded to odd.
#[inline(always)]
pub fn fma_to_odd(a: f32, b: f32, c: f32) -> f32 {
    let in_f64 = || {
        let (product, c) = (f64::from(a) * f64::from(b), f64::from(c));
        let sum = product + c;
        let from_c = sum - product;
        to_odd(sum, (product - (sum - from_c)) + (c - from_c))
    };
    let down = native!(75, "fma.rm.f32", reg32 f32 = reg32 a, reg32 b, reg32 c; else in_f64());
    let up = native!(75, "fma.rp.f32", reg32 f32 = reg32 a, reg32 b, reg32 c; else down);
    if down.to_bits() & 1 == 1 { down } else { up }
}
