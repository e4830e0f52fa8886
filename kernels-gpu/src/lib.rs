//! Parallel algorithms for NVIDIA GPUs, written in safe Rust on Warpsmith's public API.
//!
//! Each family is a cargo feature, and a trait that adds its calls to [`warpsmith::Stream`].
//!
//! ```
//! use warpsmith_kernels::prelude::*;
//!
//! let gpu = warpsmith::Gpu::open()?;
//! assert_eq!(gpu.sum(&gpu.upload(&[1u32, 2, 3])?)?, 6);
//! # warpsmith::Result::<()>::Ok(())
//! ```
//!
//! The kernels are generic. A family's macro, such as [`reductions!`], compiles them for your own
//! types and operators, in the library target of any crate that builds kernels.
#![forbid(unsafe_code)]

pub mod chain;
#[cfg(feature = "elementwise")]
pub mod elementwise;
#[cfg(feature = "histogram")]
pub mod histogram;
#[cfg(feature = "matmul")]
pub mod matmul;
#[cfg(not(target_os = "cuda"))]
pub mod one_value;
pub mod operator;
#[cfg(feature = "reduce")]
pub mod reduce;
#[cfg(feature = "scan")]
pub mod scan;
#[cfg(feature = "segmented-reduce")]
pub mod segmented_reduce;
#[cfg(feature = "select")]
pub mod select;
#[cfg(feature = "sort")]
pub mod sort;
#[cfg(feature = "sparse")]
pub mod sparse;
#[cfg(feature = "stencil")]
pub mod stencil;
pub mod sweep;
#[cfg(feature = "transpose")]
pub mod transpose;
pub mod tuning;
#[cfg(not(target_os = "cuda"))]
pub mod zeros;

use warpsmith::{DeviceCopy, Pod};

/// What the algorithms work on: plain data, without padding.
pub trait Element: Pod + DeviceCopy {}

impl<T: Pod + DeviceCopy> Element for T {}

/// The operators, the traits for rules of your own and, on the host, those that add the calls to a
/// stream.
pub mod prelude {
    #[cfg(not(target_os = "cuda"))]
    #[allow(unused_imports, reason = "with no feature there are none")]
    pub use crate::calls::*;
    #[cfg(feature = "elementwise")]
    pub use crate::elementwise::Function;
    #[cfg(feature = "histogram")]
    pub use crate::histogram::Binning;
    #[cfg(feature = "matmul")]
    pub use crate::matmul::{Epilogue, Position};
    pub use crate::operator::{Max, Min, Operator, Sum};
    #[cfg(feature = "select")]
    pub use crate::select::{Compare, Predicate};
    #[cfg(feature = "sort")]
    pub use crate::sort::Comparison;
    #[cfg(feature = "stencil")]
    pub use crate::stencil::{Diffusion, Stencil2d, Stencil3d};
}

#[cfg(not(target_os = "cuda"))]
mod calls {
    #[cfg(feature = "elementwise")]
    pub use crate::elementwise::Elementwise;
    #[cfg(feature = "histogram")]
    pub use crate::histogram::Histogram;
    #[cfg(feature = "matmul-split")]
    pub use crate::matmul::split::SplitMatmul;
    #[cfg(feature = "matmul")]
    pub use crate::matmul::{AsMatrix, AsMatrixMut, Matmul};
    #[cfg(feature = "reduce")]
    pub use crate::reduce::Reduce;
    #[cfg(feature = "scan")]
    pub use crate::scan::Scan;
    #[cfg(feature = "segmented-reduce")]
    pub use crate::segmented_reduce::SegmentedReduce;
    #[cfg(feature = "select")]
    pub use crate::select::Select;
    #[cfg(feature = "sort")]
    pub use crate::sort::{Order, Sort, SortBy};
    #[cfg(feature = "sparse")]
    pub use crate::sparse::Sparse;
    #[cfg(feature = "stencil")]
    pub use crate::stencil::Stencils;
    #[cfg(feature = "transpose")]
    pub use crate::transpose::Transpose;
}

/// What the macros expand to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use pastey::paste;
    pub use warpsmith::{Bf16, F16, Kernel, instance};
    #[cfg(not(target_os = "cuda"))]
    pub use warpsmith::{Result, Stream};
}

/// Evaluates to an instance of a generic kernel, and keeps its name out of the caller's module.
#[doc(hidden)]
#[macro_export]
macro_rules! __kernel {
    ($name:ident = $definition:ty) => {{
        $crate::__private::instance!($name = $definition);
        $name()
    }};
}
