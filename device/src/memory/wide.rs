use core::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

use super::Cells;
use super::aligned::WIDEST;
use crate::DeviceCopy;
use crate::kernel::sealed::Sealed;

/// A number of which a whole array fills 128 bits.
pub trait Lane: Pod + DeviceCopy + Sealed<Wide<u8>> {
    /// That array: `[f32; 4]` for `f32`.
    type Array: Pod + DeviceCopy + IntoIterator<Item = Self>;
}

macro_rules! lanes {
    ($($number:ty),*) => {$(
        impl Sealed<Wide<u8>> for $number {}

        impl Lane for $number {
            type Array = [Self; WIDEST / size_of::<Self>()];
        }
    )*};
}

lanes!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);
lanes!(crate::F16, crate::F16x2, crate::Bf16, crate::Bf16x2);
#[cfg(feature = "half")]
lanes!(half::f16, half::bf16);

/// 128 aligned bits of `T`s, which move in one load or store: CUDA's `float4` and its kin.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Wide<T: Lane>(pub T::Array);

// SAFETY: the array is `Pod` and fills all 16 bytes.
unsafe impl<T: Lane> Zeroable for Wide<T> {}
// SAFETY: as for `Zeroable`.
unsafe impl<T: Lane> Pod for Wide<T> {}
// SAFETY: it holds only numbers, in C's layout.
#[diagnostic::do_not_recommend]
unsafe impl<T: Lane> DeviceCopy for Wide<T> {
    const SCALAR: warpsmith_abi::Scalar = T::SCALAR;
}

impl<T: Lane> Deref for Wide<T> {
    type Target = T::Array;

    #[inline(always)]
    fn deref(&self) -> &T::Array {
        &self.0
    }
}

impl<T: Lane> DerefMut for Wide<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T::Array {
        &mut self.0
    }
}

/// Views numbers 128 bits at a time.
pub trait AsWide {
    /// The same kind of view, of [`Wide`] elements.
    type Body: ?Sized;

    /// Splits into the elements before the first 16-byte boundary, as many [`Wide`]s as fit, and
    /// the rest. The head of a whole buffer or shared array is empty.
    fn as_wide(&self) -> (&Self, &Self::Body, &Self);
}

/// The length of the head, the number of `Wide`s, and where the tail starts.
#[inline(always)]
fn split<T>(start: *const T, len: usize) -> (usize, usize, usize) {
    let lanes = WIDEST / size_of::<T>();
    let head = len.min(start.addr().wrapping_neg() % WIDEST / size_of::<T>());
    let body = (len - head) / lanes;
    (head, body, head + body * lanes)
}

/// Where the body starts. Even an empty one, which may lie past the end, must be aligned.
#[inline(always)]
fn body_start<T: Lane>(start: *const T) -> *mut Wide<T> {
    start.wrapping_byte_add(start.addr().wrapping_neg() % WIDEST).cast_mut().cast()
}

impl<T: Lane> AsWide for [T] {
    type Body = [Wide<T>];

    #[inline(always)]
    fn as_wide(&self) -> (&Self, &[Wide<T>], &Self) {
        let (head, body, tail) = split(self.as_ptr(), self.len());
        // SAFETY: the three parts tile `self`, the body is aligned, and `Wide` is `Pod`.
        unsafe {
            let body = core::slice::from_raw_parts(body_start(self.as_ptr()), body);
            (self.get_unchecked(..head), body, self.get_unchecked(tail..))
        }
    }
}

impl<T: Lane> AsWide for Cells<T> {
    type Body = Cells<Wide<T>>;

    #[inline(always)]
    fn as_wide(&self) -> (&Self, &Cells<Wide<T>>, &Self) {
        let (head, body, tail) = split(self.as_ptr(), self.len());
        // SAFETY: as for slices.
        unsafe {
            (
                Self::from_raw_parts(self.as_ptr(), head),
                Cells::from_raw_parts(body_start(self.as_ptr()), body),
                Self::from_raw_parts(self.as_ptr().add(tail), self.len() - tail),
            )
        }
    }
}

impl<T: Lane> Cells<Wide<T>> {
    /// The same cells as single numbers, which the compiler still knows to start aligned.
    #[inline(always)]
    pub fn lanes(&self) -> &Cells<T> {
        // SAFETY: a `Wide` is aligned and is an array of `T`s, whose bytes are cells already.
        unsafe {
            core::hint::assert_unchecked(self.as_ptr().addr().is_multiple_of(WIDEST));
            Cells::from_raw_parts(self.as_ptr().cast(), self.len() * (WIDEST / size_of::<T>()))
        }
    }
}
