//! Correctly rounded arithmetic in any format, with PTX's modifiers and the card's NaN results.

use super::exact::Exact;
use super::{Format, Native, Rounding};

/// A limit put on a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clamp {
    /// The result stays as it is.
    None,
    /// `.sat`: into `[0, 1]`, with NaN going to zero.
    Unit,
    /// `.relu`: negative results go to zero.
    Positive,
}

/// A format and the modifiers of one instruction. Operands and results are bits of that format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arithmetic {
    /// The format of operands and result.
    pub format: Format,
    /// How the result is rounded.
    pub rounding: Rounding,
    /// `.ftz`: subnormal operands and results become zero.
    pub flush: bool,
    /// The limit put on the result.
    pub clamp: Clamp,
}

impl Arithmetic {
    /// Round-to-nearest with no modifiers.
    pub const fn new(format: Format) -> Self {
        Self { format, rounding: Rounding::Nearest, flush: false, clamp: Clamp::None }
    }

    /// An operand's bits as the operation sees them.
    pub fn flushed(self, bits: u64) -> u64 {
        if self.flush { self.format.flush(bits) } else { bits }
    }

    /// An operand's value as the operation sees it.
    pub fn value(self, bits: u64) -> f64 {
        self.format.decode(self.flushed(bits))
    }

    /// `a + b`
    pub fn add(self, a: u64, b: u64) -> u64 {
        let (x, y) = (self.value(a), self.value(b));
        if x.is_finite() && y.is_finite() {
            self.round(Exact::from(x).plus(y.into(), self.rounding))
        } else {
            self.special(x + y, [b, a])
        }
    }

    /// `a - b`
    pub fn sub(self, a: u64, b: u64) -> u64 {
        self.add(a, if self.format.is_nan(b) { b } else { b ^ self.format.sign() })
    }

    /// `a * b`
    pub fn mul(self, a: u64, b: u64) -> u64 {
        let (x, y) = (self.value(a), self.value(b));
        if x.is_finite() && y.is_finite() {
            self.round(Exact::from(x).times(y.into()))
        } else {
            self.special(x * y, [b, a])
        }
    }

    /// `a * b + c`, rounded once.
    pub fn fma(self, a: u64, b: u64, c: u64) -> u64 {
        let (x, y, z) = (self.value(a), self.value(b), self.value(c));
        if x.is_finite() && y.is_finite() && z.is_finite() {
            self.round(Exact::from(x).times(y.into()).plus(z.into(), self.rounding))
        } else {
            self.special(x.mul_add(y, z), [b, c, a])
        }
    }

    /// `a / b`
    pub fn div(self, a: u64, b: u64) -> u64 {
        let (x, y) = (self.value(a), self.value(b));
        if x.is_finite() && y.is_finite() && x != 0.0 && y != 0.0 {
            self.round(Exact::from(x).over(y.into()))
        } else {
            self.special(x / y, [a, b])
        }
    }

    /// The square root of `a`.
    pub fn sqrt(self, a: u64) -> u64 {
        let x = self.value(a);
        if x.is_finite() && x > 0.0 {
            self.round(Exact::from(x).root())
        } else {
            self.special(x.sqrt(), [a])
        }
    }

    /// `-a`. The card computes it as a sum, so a NaN is treated as in any other.
    pub fn neg(self, a: u64) -> u64 {
        self.special(-self.value(a), [a])
    }

    /// `|a|`, with NaN treated as in [`Self::neg`].
    pub fn abs(self, a: u64) -> u64 {
        self.special(self.value(a).abs(), [a])
    }

    /// The larger or the smaller operand, with `-0 < +0`. One NaN is ignored unless `keep_nan` is set.
    pub fn extreme(self, a: u64, b: u64, larger: bool, keep_nan: bool) -> u64 {
        let (x, y) = (self.value(a), self.value(b));
        match (x.is_nan(), y.is_nan()) {
            (false, false) => self.flushed(if x.total_cmp(&y).is_gt() == larger { a } else { b }),
            (true, false) if !keep_nan => self.flushed(b),
            (false, true) if !keep_nan => self.flushed(a),
            _ => self.nan([b, a]),
        }
    }

    /// Rounds a value that was computed in `f64`.
    pub fn encode(self, value: f64) -> u64 {
        // Above the subnormal numbers the host rounds as the card does.
        let single = value as f32;
        if (self.format, self.rounding) == (Format::F32, Rounding::Nearest)
            && single.abs() > f32::MIN_POSITIVE
        {
            return self.clamped(single.to_bits().into());
        }
        self.special(value, [])
    }

    fn nan<const N: usize>(self, operands: [u64; N]) -> u64 {
        match self.format {
            Format::F64 => f64::NAN.with_nan_of(operands.map(f64::from_bits)).to_bits(),
            format => format.nan(),
        }
    }

    fn special<const N: usize>(self, value: f64, operands: [u64; N]) -> u64 {
        if value.is_finite() {
            self.round(value.into())
        } else if value.is_nan() {
            self.clamped(self.nan(operands))
        } else {
            self.clamped(self.format.encode(value, self.rounding))
        }
    }

    pub(super) fn round(self, value: Exact) -> u64 {
        let bits = self.format.round(value, self.rounding);
        // The card flushes what would be below the smallest normal number with its full precision, even if
        // the coarser rounding of subnormals reaches that number. Doubling gives it the full precision.
        let tiny = self.flush && {
            let doubled =
                self.format.round(Exact { exponent: value.exponent + 1, ..value }, self.rounding);
            (doubled & self.format.nan()) >> self.format.fraction_bits() < 2
        };
        self.clamped(if tiny { bits & self.format.sign() } else { bits })
    }

    pub(super) fn clamped(self, bits: u64) -> u64 {
        let (nan, negative) = (self.format.is_nan(bits), bits & self.format.sign() != 0);
        match self.clamp {
            Clamp::Unit if nan || negative => 0,
            Clamp::Unit => bits.min(self.format.one()),
            Clamp::Positive if negative && !nan => 0,
            _ => bits,
        }
    }
}
