//! rust-cuda's special functions.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, PI, SQRT_2};

/// How a result in `f64` becomes the caller's.
trait Narrow<To> {
    fn narrow(self) -> To;
}

impl<T> Narrow<T> for T {
    fn narrow(self) -> T {
        self
    }
}

impl Narrow<f32> for f64 {
    fn narrow(self) -> f32 {
        self as f32
    }
}

impl<Second: Narrow<To>, To> Narrow<(f32, To)> for (f64, Second) {
    fn narrow(self) -> (f32, To) {
        (self.0 as f32, self.1.narrow())
    }
}

macro_rules! functions {
    ($(#[$doc:meta] $name:ident($($n:ident)?) -> $ret:ty = $function:expr;)*) => {
        /// Special functions, computed in `f64` for both widths.
        pub trait FloatExt: Sized {
            $(#[$doc] fn $name(self $(, $n: i32)?) -> $ret;)*
        }

        functions!(f32: $($name($($n)?) -> $ret = $function;)*);
        functions!(f64: $($name($($n)?) -> $ret = $function;)*);
    };
    ($float:ty: $($name:ident($($n:ident)?) -> $ret:ty = $function:expr;)*) => {
        impl FloatExt for $float {$(
            #[inline]
            fn $name(self $(, $n: i32)?) -> $ret {
                $function(f64::from(self) $(, $n)?).narrow()
            }
        )*}
    };
}

functions! {
    /// `sin(π self)`.
    sinpi() -> Self = |x| sin_cos_of_half_turns(x).0;
    /// `cos(π self)`.
    cospi() -> Self = |x| sin_cos_of_half_turns(x).1;
    /// `sin(π self)` and `cos(π self)`.
    sincospi() -> (Self, Self) = sin_cos_of_half_turns;
    /// `erf(self)`.
    error_function() -> Self = libm::erf;
    /// `erfc(self)`, which is `1 - erf(self)`.
    complementary_error_function() -> Self = libm::erfc;
    /// The `x` at which `erfc(x)` is `self`.
    inv_complementary_error_function() -> Self = inverse_erfc;
    /// `exp(self²) erfc(self)`, also where the factors overflow and underflow.
    scaled_complementary_error_function() -> Self = scaled_erfc;
    /// The chance that a standard normal variable is below `self`.
    norm_cdf() -> Self = |x: f64| 0.5 * libm::erfc(-x * FRAC_1_SQRT_2);
    /// The standard normal quantile.
    inv_norm_cdf() -> Self = |p: f64| -SQRT_2 * inverse_erfc(2.0 * p);
    /// `Γ(self)`.
    gamma() -> Self = libm::tgamma;
    /// `ln |Γ(self)|`.
    log_gamma() -> Self = libm::lgamma;
    /// Bessel's `J₀`.
    j0() -> Self = libm::j0;
    /// Bessel's `J₁`.
    j1() -> Self = libm::j1;
    /// Bessel's `J` of any order.
    jn(order) -> Self = |x, order| libm::jn(order, x);
    /// Bessel's `Y₀`.
    y0() -> Self = libm::y0;
    /// Bessel's `Y₁`.
    y1() -> Self = libm::y1;
    /// Bessel's `Y` of any order.
    yn(order) -> Self = |x, order| libm::yn(order, x);
    /// `ln(1 + self)`.
    log1p() -> Self = libm::log1p;
    /// `1 / cbrt(self)`.
    rcbrt() -> Self = |x| 1.0 / libm::cbrt(x);
    /// The nearest value from 0 to 1. NaN gives 0.
    saturate() -> Self = |x: f64| if x > 0.0 { x.min(1.0) } else { 0.0 };
    /// A fraction with a magnitude from 0.5 to below 1, and the power of two that it lacks.
    frexp() -> (Self, i32) = libm::frexp;
    /// `log2 |self|`, rounded down.
    unbiased_exp() -> i32 = libm::ilogb;
    /// `self × 2^exponent`.
    ldexp(exponent) -> Self = libm::scalbn;
    /// Another name for [`ldexp`](Self::ldexp).
    scale_by_n(exponent) -> Self = libm::scalbn;
}

/// Reduces before multiplying by π, which is exact.
fn sin_cos_of_half_turns(x: f64) -> (f64, f64) {
    let reduced = x % 2.0;
    let quarters = libm::rint(2.0 * reduced);
    let (sin, cos) = libm::sincos(PI * (reduced - 0.5 * quarters));
    let (sin, cos) =
        [(sin, cos), (cos, -sin), (-sin, -cos), (-cos, sin)][quarters as i32 as usize & 3];
    // The signs that IEEE 754 gives the zeros.
    (if sin == 0.0 { 0f64.copysign(x) } else { sin }, cos + 0.0)
}

fn scaled_erfc(x: f64) -> f64 {
    if x > 25.0 {
        // The asymptotic series, whose ninth term is below the last bit.
        let step = -0.5 / (x * x);
        let series = (0..8).rev().fold(1.0, |rest, k| 1.0 + f64::from(2 * k + 1) * step * rest);
        return 0.5 * FRAC_2_SQRT_PI * series / x;
    }
    // `exp` would magnify the rounding of the square.
    let (x, square) = if x < -27.0 { (-27.0, 729.0) } else { (x, x * x) };
    libm::exp(square) * (1.0 + libm::fma(x, x, -square)) * libm::erfc(x)
}

/// Newton's method on `ln erfc`, which is concave, so that a start above the root never overshoots.
fn inverse_erfc(p: f64) -> f64 {
    let (tail, sign) = if p > 1.0 { (2.0 - p, -1.0) } else { (p, 1.0) };
    if tail == 0.0 {
        return sign * f64::INFINITY;
    }
    let target = libm::log(tail);
    let root = (0..7).fold(libm::sqrt(-target), |x, _| {
        let scaled = scaled_erfc(x);
        let log = if x < 0.5 { libm::log1p(-libm::erf(x)) } else { libm::log(scaled) - x * x };
        x + (log - target) * scaled / FRAC_2_SQRT_PI
    });
    sign * root
}
