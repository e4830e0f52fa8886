//! The arithmetic of splitting. A *line* is a row of `A` or a column of `B`.
//!
//! A line is scaled by a power of two that takes its peak to between 2^13 and 2^15. An element `x`
//! then becomes two `f16`s, `high` and `low`, with `x ≈ high + low / 2^11` to its last bit or so.

use warpsmith::F16x2;

/// What `low` is multiplied by, so that it underflows no sooner than `high`.
pub(super) const LOW_SCALE: f32 = 2048.0;
/// A scaled element below this loses bits.
const FAINT: f32 = 1.0 / 8192.0;
/// A faint element moves a scaled sum by less than 2^-19, which is far below the last bit of this.
const TRUSTED_PER_FAINT: f32 = 128.0;

/// What is known of a line.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// The bits of its largest magnitude.
    pub peak: u32,
    /// How many of its elements lose bits.
    pub faint: u32,
}

#[inline(always)]
fn two_to(exponent: i32) -> f32 {
    f32::from_bits(((127 + exponent) as u32) << 23)
}

impl Line {
    /// The words that it takes in memory: `peak`, then `faint`.
    pub const WORDS: usize = 2;

    /// Half the exponent that undoes the scale.
    #[inline(always)]
    fn half_exponent(self) -> i32 {
        ((self.peak >> 23).max(15) as i32 - 140) >> 1
    }

    /// The high and the low parts of two elements, and how many of the two are faint.
    #[inline(always)]
    pub fn split(self, pair: [f32; 2]) -> ([F16x2; 2], u32) {
        let scaled = pair.map(|x| x * two_to(-2 * self.half_exponent()));
        let high = F16x2::from_f32(scaled);
        let rest = |i: usize| (scaled[i] - high.to_f32()[i]) * LOW_SCALE;
        let is_faint = |i: usize| u32::from((pair[i] != 0.0) & (scaled[i].abs() < FAINT));
        ([high, F16x2::from_f32([rest(0), rest(1)])], is_faint(0) + is_faint(1))
    }

    /// Whether a scaled sum of this row by `column` is as good as one made in `f32`. An infinity
    /// or a NaN in either line has made it a NaN.
    #[inline(always)]
    pub fn trusts(self, column: Line, sum: f32) -> bool {
        let weight = |line: Line| if line.peak == 0 { 0.0 } else { TRUSTED_PER_FAINT };
        sum.abs() >= self.faint as f32 * weight(column) + column.faint as f32 * weight(self)
    }

    /// Undoes both lines' scales, in two equal steps so that only the result can leave the range.
    #[inline(always)]
    pub fn unscale(self, column: Line, sum: f32) -> f32 {
        let step = two_to(self.half_exponent() + column.half_exponent());
        sum * step * step
    }
}
