use bytemuck::Pod;
use warpsmith_abi::{ParamKind, ParamLayout, Scalar};

use super::sealed::{Seal, Sealed};
use crate::{Cells, DeviceCopy, Each};

/// A type that a kernel can take.
///
/// | Parameter | The host passes | Meaning |
/// |---|---|---|
/// | any [`DeviceCopy`] | a value | the same for all threads |
/// | `&[T]` | `&Buffer<T>` | nobody writes it during the launch |
/// | [`Each<T>`] | `&mut Buffer<T>` | split among the threads |
/// | [`&Cells<T>`](Cells) | `&mut Buffer<T>` | any thread may read and write any element |
/// | `&[AtomicU32]` and the like | `&mut Buffer<u32>` | atomics |
/// | [`Matrix<T>`](crate::Matrix), [`Volume<T>`](crate::Volume) | `buffer.shaped(shape)` | `&[T]` with a shape |
/// | [`EachRow`](crate::EachRow), [`EachAt`](crate::EachAt), [`EachTile`](crate::EachTile), [`Shaped<Cells<T>, D>`](crate::Shaped) | `buffer.shaped_mut(shape)` | `Each` and `Cells` with a shape |
/// | [`&TensorMap<S>`](crate::TensorMap), [`&TensorMapMut<S>`](crate::TensorMapMut) | `buffer.tensor(shape)`, `buffer.tensor_mut(shape)` | tiles for the copy engine |
/// | [`Texture<S, D>`](crate::Texture), [`Surface<T, D>`](crate::Surface) | `image.sampled(sampler)`, `&mut Image<T, D>` | an image to sample, or to read and write |
/// | `*const T`, `*mut T` | a buffer or an address | for `unsafe` kernels |
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    label = "not a kernel parameter",
    note = "take a value `T`, `&[T]` to read, `Each<T>` to write this thread's elements, \
            `&Cells<T>` to write any element, or a slice of atomics",
    note = "a `T` of your own needs `#[derive(Clone, Copy, DeviceCopy)]`, and in `Cells` also `Pod`"
)]
pub trait Param {
    /// The same type, borrowed for no longer than the launch.
    type Bound<'launch>: Param;

    /// [`ByValue`] or [`ByAddress`].
    type Passing;

    /// How it is passed.
    const LAYOUT: ParamLayout;

    /// Other crates cannot name this type, and so cannot implement the trait. A supertrait would
    /// give each wrong parameter a second error.
    #[doc(hidden)]
    const SEAL: Seal;

    /// # Safety
    ///
    /// `raw` points to what the host passed for this parameter, and a thread binds it once.
    #[doc(hidden)]
    unsafe fn bind(raw: *const u8, launch: &()) -> Self::Bound<'_>;
}

/// Marks a parameter that is copied to the kernel.
pub enum ByValue {}

/// Marks a parameter that points to memory.
pub enum ByAddress {}

pub(crate) const fn layout<T>(kind: ParamKind, fingerprint: u32) -> ParamLayout {
    assert!(size_of::<T>() <= u32::MAX as usize, "a value or element must be under 4 GiB");
    ParamLayout {
        kind,
        size: size_of::<T>() as u32,
        align: align_of::<T>() as u32,
        fingerprint,
        extents: kind.is_view() as u32,
        per_thread: 0,
        scalar: Scalar::Other,
    }
}

pub(super) const fn data_layout<T: DeviceCopy>(kind: ParamKind) -> ParamLayout {
    ParamLayout { scalar: T::SCALAR, ..layout::<T>(kind, T::FINGERPRINT) }
}

impl<T: DeviceCopy> Param for T {
    type Bound<'launch> = T;
    type Passing = ByValue;
    const SEAL: Seal = Seal;
    const LAYOUT: ParamLayout = data_layout::<T>(ParamKind::Value);

    #[inline(always)]
    unsafe fn bind(raw: *const u8, _: &()) -> T {
        // SAFETY: the host passed a `T`, and the entry aligns it.
        unsafe { raw.cast::<T>().read() }
    }
}

/// An element of a slice that a kernel can take: plain data, or an atomic.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a slice of `{Self}`",
    note = "add `#[derive(Clone, Copy, DeviceCopy)]` to a type that holds no references"
)]
pub trait SliceElement: Sealed<ParamKind> + 'static {
    #[doc(hidden)]
    const KIND: ParamKind;
    /// The element of the buffer that the host passes.
    type Stored: DeviceCopy;
}

impl<T: DeviceCopy> Sealed<ParamKind> for T {}

impl<T: DeviceCopy> SliceElement for T {
    const KIND: ParamKind = ParamKind::Slice;
    type Stored = T;
}

macro_rules! atomic_slice_element {
    ([$($generics:tt)*] $atomic:ty) => {
        impl<$($generics)*> Sealed<warpsmith_abi::ParamKind> for $atomic {}

        impl<$($generics)*> $crate::kernel::SliceElement for $atomic {
            const KIND: warpsmith_abi::ParamKind = warpsmith_abi::ParamKind::Atomics;
            type Stored = <Self as AtomicElement>::Stored;
        }
    };
}

pub(crate) use atomic_slice_element;

/// A view as the entry hands it over.
#[repr(C)]
struct RawView<T> {
    start: *mut T,
    len: usize,
}

macro_rules! views {
    ($([$($generics:tt)*] $view:ty => $bound:ty, $layout:expr, $make:path;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Param for $view {
            type Bound<'launch> = $bound;
            type Passing = ByAddress;
            const SEAL: Seal = Seal;
            const LAYOUT: ParamLayout = $layout;

            #[inline(always)]
            unsafe fn bind(raw: *const u8, _: &()) -> Self::Bound<'_> {
                // SAFETY: the host lent this buffer to the launch, exclusively if the view writes.
                unsafe {
                    let RawView::<T> { start, len } = raw.cast::<RawView<T>>().read();
                    $make(start, len)
                }
            }
        }
    )*};
}

views! {
    [T: SliceElement] &[T] => &'launch [T],
        ParamLayout { scalar: T::Stored::SCALAR, ..layout::<T>(T::KIND, T::Stored::FINGERPRINT) },
        core::slice::from_raw_parts;
    [T: DeviceCopy + Pod] &Cells<T> => &'launch Cells<T>,
        data_layout::<T>(ParamKind::Cells),
        Cells::from_raw_parts;
    [T: DeviceCopy, const N: usize] Each<'_, T, N> => Each<'launch, T, N>,
        ParamLayout { per_thread: N as u32, ..data_layout::<T>(ParamKind::Each) },
        Each::from_raw_parts;
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Param for $pointer {
            type Bound<'launch> = Self;
            type Passing = ByAddress;
            const SEAL: Seal = Seal;
            const LAYOUT: ParamLayout = layout::<T>(ParamKind::Pointer, 0);

            #[inline(always)]
            unsafe fn bind(raw: *const u8, _: &()) -> Self {
                // SAFETY: the host passed an address.
                unsafe { raw.cast::<Self>().read() }
            }
        }
    )*};
}

pointers!(*const T, *mut T);

/// A tuple of up to 24 [`Param`]s.
pub trait Params {
    /// The layout of each.
    const LAYOUTS: &'static [ParamLayout];
}

/// Calls `$each!` with the identifier pairs of every tuple length that a kernel can have.
#[doc(hidden)]
#[macro_export]
macro_rules! __for_each_arity {
    ($each:ident) => {
        $crate::__for_each_arity!($each: A0 P0, A1 P1, A2 P2, A3 P3, A4 P4, A5 P5, A6 P6, A7 P7,
            A8 P8, A9 P9, A10 P10, A11 P11, A12 P12, A13 P13, A14 P14, A15 P15, A16 P16, A17 P17,
            A18 P18, A19 P19, A20 P20, A21 P21, A22 P22, A23 P23);
    };
    ($each:ident: $($a:ident $p:ident $(, $rest_a:ident $rest_p:ident)*)?) => {
        $each!($($a $p $(, $rest_a $rest_p)*)?);
        $($crate::__for_each_arity!($each: $($rest_a $rest_p),*);)?
    };
}

macro_rules! params {
    ($($argument:ident $P:ident),*) => {
        impl<$($P: Param),*> Params for ($($P,)*) {
            const LAYOUTS: &'static [ParamLayout] = &[$($P::LAYOUT),*];
        }
    };
}

__for_each_arity!(params);
