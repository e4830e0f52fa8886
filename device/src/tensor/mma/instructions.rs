//! The table of `mma` instructions.

use bytemuck::Pod;

use crate::arch::{self, Arch};
use crate::kernel::sealed::Sealed;
use crate::tensor::{E4m3, E5m2, Tf32};
use crate::{Bf16, F16, ptx};

/// An element that a warp's tensor core multiplies.
pub trait Element: Pod + Sealed<Multiplying> {
    /// What its products are summed in.
    type Sum: Pod;
    /// A register of one or more elements.
    #[doc(hidden)]
    type Word: Pod;
    /// The elements in a register.
    #[doc(hidden)]
    const PER_WORD: usize = size_of::<Self::Word>() / size_of::<Self>();
}

pub enum Multiplying {}

/// An element with products of the depth `K`.
///
/// | Element | `K` | Sums | From |
/// |---|---|---|---|
/// | [`F16`] | 8, 16 | `f32` | `sm_75`, where 16 takes two instructions |
/// | [`Bf16`] | 8, 16 | `f32` | `sm_80` |
/// | [`Tf32`] | 4, 8 | `f32` | `sm_80` |
/// | `f64` | 4, 8 | `f64` | `sm_80`; one instruction from `sm_90` |
/// | `i8`, `u8` | 16, 32 | `i32`, which wraps | `sm_80` |
/// | [`E4m3`], [`E5m2`] | 32 | `f32` | `sm_89`, and driver 550 |
#[diagnostic::on_unimplemented(
    message = "a warp cannot multiply `{Self}` at a depth of {K}",
    note = "the depth is 8 or 16 for 16-bit floats, 4 or 8 for `Tf32` and `f64`, 16 or 32 for \
            `i8` and `u8`, and 32 for 8-bit floats"
)]
pub trait Factor<const K: usize>: Element {
    /// The shallower depth uses the first half of `left` and `right`.
    #[doc(hidden)]
    fn mma(sums: &mut [Self::Sum; 4], left: [Self::Word; 4], right: [Self::Word; 2]);
}

/// One instruction, on the sums, left words and right words at these indices.
macro_rules! mma {
    ($name:expr, $class:ident, $operands:literal, $sums:ident[$($s:tt)*], $left:ident[$($l:tt)*], $right:ident[$($r:tt)*]) => {
        // SAFETY: the instruction touches only these registers.
        unsafe {
            ptx!(
                concat!("mma.sync.aligned.", $name, " ", $operands),
                $(inout($class) $sums[$s],)* $(in($class) $left[$l],)* $(in($class) $right[$r],)*
                options(nomem, nostack),
            )
        }
    };
    (shallow $name:expr, $class:ident, $sums:ident, $left:ident, $right:ident) => {
        mma!($name, $class, "{{{0}, {1}, {2}, {3}}}, {{{4}, {5}}}, {{{6}}}, {{{0}, {1}, {2}, {3}}};",
            $sums[0 1 2 3], $left[0 1], $right[0])
    };
    (deep $name:expr, $class:ident, $sums:ident, $left:ident, $right:ident) => {
        mma!($name, $class, "{{{0}, {1}, {2}, {3}}}, {{{4}, {5}, {6}, {7}}}, {{{8}, {9}}}, {{{0}, {1}, {2}, {3}}};",
            $sums[0 1 2 3], $left[0 1 2 3], $right[0 1])
    };
}

macro_rules! factors {
    ($($element:ty: $word:ty, $sum:ty, $class:ident, $types:literal $rows:tt)*) => {$(
        impl Sealed<Multiplying> for $element {}

        impl Element for $element {
            type Sum = $sum;
            type Word = $word;
        }

        factors!(@ $element: $word, $sum, $class, $types $rows);
    )*};
    (@ $element:ty: $word:ty, $sum:ty, $class:ident, $types:literal {
        $($form:ident $depth:literal from $arch:ident $(else $older:expr)?;)*
    }) => {$(
        impl Factor<$depth> for $element {
            #[inline(always)]
            fn mma(sums: &mut [$sum; 4], left: [$word; 4], right: [$word; 2]) {
                $(if !arch::has(Arch::$arch) {
                    return $older(sums, left, right);
                })?
                mma!($form concat!("m16n8k", $depth, ".row.col.", $types), $class, sums, left, right)
            }
        }
    )*};
}

factors! {
    F16: u32, f32, reg32, "f32.f16.f16.f32" {
        shallow 8 from SM_75;
        deep 16 from SM_80 else in_two_steps::<F16, 8>;
    }
    Bf16: u32, f32, reg32, "f32.bf16.bf16.f32" { shallow 8 from SM_80; deep 16 from SM_80; }
    Tf32: u32, f32, reg32, "f32.tf32.tf32.f32" { shallow 4 from SM_80; deep 8 from SM_80; }
    f64: f64, f64, reg64, "f64.f64.f64.f64" {
        shallow 4 from SM_90 else eight_rows_at_a_time;
        deep 8 from SM_90 else in_two_steps::<f64, 4>;
    }
    i8: u32, i32, reg32, "s32.s8.s8.s32" { shallow 16 from SM_80; deep 32 from SM_80; }
    u8: u32, i32, reg32, "s32.u8.u8.s32" { shallow 16 from SM_80; deep 32 from SM_80; }
    E4m3: u32, f32, reg32, "f32.e4m3.e4m3.f32" { deep 32 from SM_89; }
    E5m2: u32, f32, reg32, "f32.e5m2.e5m2.f32" { deep 32 from SM_89; }
}

#[inline(always)]
fn in_two_steps<T: Factor<HALF>, const HALF: usize>(
    sums: &mut [T::Sum; 4],
    left @ [first, second, third, fourth]: [T::Word; 4],
    right @ [near, far]: [T::Word; 2],
) {
    T::mma(sums, left, right);
    T::mma(sums, [third, fourth, first, second], [far, near]);
}

#[inline(always)]
fn eight_rows_at_a_time(sums: &mut [f64; 4], left: [f64; 4], right: [f64; 2]) {
    for (pair, left) in sums.as_chunks_mut::<2>().0.iter_mut().zip(left) {
        let left = [left];
        mma!("m8n8k4.row.col.f64.f64.f64.f64", reg64, "{{{0}, {1}}}, {{{2}}}, {{{3}}}, {{{0}, {1}}};",
            pair[0 1], left[0], right[0]);
    }
}
