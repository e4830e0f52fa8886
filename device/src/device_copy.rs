use core::marker::PhantomData;
use core::num::{NonZero, Saturating, Wrapping};

use warpsmith_abi::Scalar;

/// A value that means the same on the host and the GPU: it can be a kernel's parameter or a
/// buffer's element. Derive it; padding and enums are fine.
///
/// ```
/// # use warpsmith_device::DeviceCopy;
/// #[derive(Clone, Copy, DeviceCopy)]
/// struct Particle { position: [f32; 3], alive: bool }
/// ```
///
/// # Safety
///
/// The type holds no reference or function pointer, and has one layout on both sides.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied to the GPU",
    label = "not `DeviceCopy`",
    note = "a type of your own needs `#[derive(Clone, Copy, DeviceCopy)]`",
    note = "references, function pointers and heap data mean nothing there; pass a buffer or an index"
)]
pub unsafe trait DeviceCopy: Copy + Send + Sync + 'static {
    /// A hash of the layout, which the host compares with the GPU's before the first launch.
    const FINGERPRINT: u32 = fingerprint::<Self>(&[]);

    /// The one number type that it is made of, which the manifest gives to other languages.
    #[doc(hidden)]
    const SCALAR: Scalar = Scalar::Other;
}

/// FNV-1a over the size and alignment of `T`, then `parts`.
pub const fn fingerprint<T>(parts: &[usize]) -> u32 {
    const fn mix(hash: u32, part: usize) -> u32 {
        (hash ^ part as u32).wrapping_mul(0x0100_0193)
    }
    let mut hash = mix(mix(0x811c_9dc5, size_of::<T>()), align_of::<T>());
    let mut index = 0;
    while index < parts.len() {
        hash = mix(hash, parts[index]);
        index += 1;
    }
    hash
}

macro_rules! scalars {
    ($($ty:ty: $scalar:ident),*) => {$(
        // SAFETY: a scalar has no address in it, and one layout on every 64-bit target.
        #[diagnostic::do_not_recommend]
        unsafe impl DeviceCopy for $ty {
            const SCALAR: Scalar = Scalar::$scalar;
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty: $scalar:ident),*) => { scalars!($($ty: $scalar, NonZero<$ty>: Other),*); };
}

scalars!((): Other, bool: Bool, char: Other, f32: F32, f64: F64);
integers!(u8: U8, u16: U16, u32: U32, u64: U64, u128: Other, usize: U64);
integers!(i8: I8, i16: I16, i32: I32, i64: I64, i128: Other, isize: I64);

macro_rules! wrappers {
    ($([$($generics:tt)*] $wrapper:ty: $scalar:expr;)*) => {$(
        // SAFETY: it holds only `T`s, which are `DeviceCopy`.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: DeviceCopy, $($generics)*> DeviceCopy for $wrapper {
            const FINGERPRINT: u32 = fingerprint::<Self>(&[T::FINGERPRINT as usize]);
            const SCALAR: Scalar = $scalar;
        }
    )*};
}

wrappers! {
    [const N: usize] [T; N]: T::SCALAR;
    [] Option<T>: Scalar::Other;
    [] Wrapping<T>: T::SCALAR;
    [] Saturating<T>: T::SCALAR;
}

// SAFETY: it holds nothing.
#[diagnostic::do_not_recommend]
unsafe impl<T: Send + Sync + 'static> DeviceCopy for PhantomData<T> {}

macro_rules! tuples {
    ($(($($field:tt $T:ident),*))*) => {$(
        // SAFETY: every field is `DeviceCopy`, and the fingerprint covers where they lie.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($T: DeviceCopy),*> DeviceCopy for ($($T,)*) {
            const FINGERPRINT: u32 = fingerprint::<Self>(&[
                $(core::mem::offset_of!(Self, $field), $T::FINGERPRINT as usize),*
            ]);
        }
    )*};
}

tuples!((0 A) (0 A, 1 B) (0 A, 1 B, 2 C) (0 A, 1 B, 2 C, 3 D));
