//! The kernels that each element and epilogue are compiled into.

use warpsmith::Kernel;
use warpsmith::prelude::*;

use super::{Epilogue, Finish, Job, Layout, Plain, Scalar};
use crate::tuning::Sizes;

/// A kernel of a product. After the job and how to finish an element, it takes `A`, `B`, `C`,
/// what the epilogue reads, and the partial sums.
pub type ProductKernel<T, S, E> = Kernel<(
    Job,
    Finish<S, E>,
    &'static [T],
    &'static [T],
    &'static Cells<T>,
    &'static [T],
    &'static Cells<S>,
)>;

/// [`join_splits`](super::destination::join_splits).
pub type JoinKernel<T, S, E> =
    Kernel<(Job, Finish<S, E>, &'static Cells<T>, &'static [T], &'static Cells<S>)>;

/// [`align_rows`](super::align::align_rows).
pub type AlignKernel<T> = Kernel<(Layout, &'static [T], &'static Cells<T>)>;

/// The kernels that run on every card.
pub struct Kernels<T: Scalar, E> {
    /// For small tiles and for large ones.
    pub tiles: Sizes<ProductKernel<T, T::Sum, E>>,
    /// For a `C` of one row or column.
    pub vector: ProductKernel<T, T::Sum, E>,
    /// For a product whose depth was split.
    pub join: JoinKernel<T, T::Sum, E>,
    /// For inputs that the tensor cores cannot take as they lie.
    pub align: AlignKernel<T>,
}

/// An epilogue that has been compiled into products of `T`s.
#[diagnostic::on_unimplemented(
    message = "no kernel multiplies matrices of `{T}` with the epilogue `{Self}`",
    note = "make one with `warpsmith_kernels::products!`",
    note = "plain products of 16-bit floats need the feature `matmul-half`, and of `f64`, `matmul-f64`"
)]
pub trait Compiled<T: Scalar>: Epilogue<T> {
    /// The kernels that run on every card.
    fn kernels() -> Kernels<T, Self>;

    /// Runs the product by a path that only some cards have, or returns false having queued
    /// nothing. No size is 0, and inputs of 16-bit floats are [aligned](super::Input::is_aligned).
    #[cfg(not(target_os = "cuda"))]
    fn try_specialised(
        _stream: &Stream,
        _product: &mut super::Product<T, Self>,
    ) -> warpsmith::Result<bool> {
        Ok(false)
    }
}

/// Compiles products, each from a name for its kernels, an element and an [`Epilogue`]. The
/// element is written `f32`, `f64`, `F16` or `Bf16`.
///
/// ```
/// use warpsmith_kernels::matmul::{Epilogue, Position};
///
/// #[derive(Clone, Copy, warpsmith::DeviceCopy)]
/// pub struct BiasRelu;
///
/// impl Epilogue<f32> for BiasRelu {
///     fn apply(self, value: f32, at: Position, bias: &[f32]) -> f32 {
///         (value + bias[at.column]).max(0.0)
///     }
///
///     fn extra_len(self, [_, _, columns]: [usize; 3]) -> usize {
///         columns
///     }
/// }
///
/// warpsmith_kernels::products! { dense_layer: f32, BiasRelu; }
/// ```
#[macro_export]
macro_rules! products {
    ($($name:ident: $element:ident, $epilogue:ty;)*) => {$(
        $crate::__products!($name: $element, $epilogue);
    )*};
}

/// One line of [`products!`].
#[doc(hidden)]
#[macro_export]
macro_rules! __products {
    ($name:ident: f32, $epilogue:ty) => {
        impl $crate::matmul::Compiled<f32> for $epilogue {
            $crate::__portable_products!($name: f32, $epilogue);
        }
    };
    ($name:ident: f64, $epilogue:ty) => {
        impl $crate::matmul::Compiled<f64> for $epilogue {
            $crate::__portable_products!($name: f64, $epilogue);
        }
    };
    ($name:ident: $half:ident, $epilogue:ty) => {
        impl $crate::matmul::Compiled<$crate::__private::$half> for $epilogue {
            $crate::__portable_products!($name: $crate::__private::$half, $epilogue);

            #[cfg(not(target_os = "cuda"))]
            fn try_specialised(
                stream: &$crate::__private::Stream,
                product: &mut $crate::matmul::Product<$crate::__private::$half, Self>,
            ) -> $crate::__private::Result<bool> {
                $crate::matmul::hopper::try_multiply(stream, product)
            }
        }

        $crate::__hopper_products!($name: $crate::__private::$half, $epilogue);
    };
}

/// The function [`Compiled::kernels`].
#[doc(hidden)]
#[macro_export]
macro_rules! __portable_products {
    ($name:ident: $element:ty, $epilogue:ty) => {
        fn kernels() -> $crate::matmul::Kernels<$element, $epilogue> {
            use $crate::matmul::{Kernels, align, destination, vector};

            $crate::__private::paste! {
                Kernels {
                    tiles: $crate::tuning::Sizes {
                        short: $crate::__portable_products!([<$name _small_tiles>]: $element, $epilogue, short),
                        long: $crate::__portable_products!([<$name _large_tiles>]: $element, $epilogue, long),
                    },
                    vector: $crate::__kernel!([<$name _vector>] = vector::multiply_vector<$element, $epilogue>),
                    join: $crate::__kernel!([<$name _join>] = destination::join_splits<$element, $epilogue>),
                    align: $crate::__kernel!([<$name _align>] = align::align_rows<$element>),
                }
            }
        }
    };
    ($name:ident: $element:ty, $epilogue:ty, $size:ident) => {{
        use $crate::matmul::tiled::{Tiled, Tuning, multiply_tiles};

        const TUNING: Tuning = <$element as Tiled>::TUNING.$size;
        $crate::__kernel!($name = multiply_tiles<
            $element,
            $epilogue,
            { TUNING.tile[0] },
            { TUNING.tile[1] },
            { TUNING.tile[2] },
            { TUNING.units[0] },
            { TUNING.units[1] },
            { TUNING.stages },
        >)
    }};
}

products! { matmul_f32: f32, Plain; }
#[cfg(feature = "matmul-f64")]
products! { matmul_f64: f64, Plain; }
#[cfg(feature = "matmul-half")]
products! {
    matmul_f16: F16, Plain;
    matmul_bf16: Bf16, Plain;
}
