//! Sparse matrices, and their products with vectors.
//!
//! ```
//! use warpsmith_kernels::prelude::*;
//! use warpsmith_kernels::sparse::Coo;
//!
//! let gpu = warpsmith::Gpu::open()?;
//! let entries = Coo::new([2, 3], vec![1, 0, 1], vec![2, 0, 1], vec![4.0f32, 2.0, 3.0])?;
//! let matrix = gpu.plan_sparse(&entries.to_csr())?;
//! let mut y = gpu.zeros(2)?;
//! gpu.spmv(&matrix, &gpu.upload(&[1.0, 10.0, 100.0])?, &mut y)?;
//! assert_eq!(y.to_vec()?, [2.0, 430.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(not(target_os = "cuda"))]
mod ell;
#[cfg(not(target_os = "cuda"))]
mod formats;
pub mod kernels;
#[cfg(not(target_os = "cuda"))]
mod launch;
pub mod panel_kernels;
#[cfg(not(target_os = "cuda"))]
mod panels;
#[cfg(not(target_os = "cuda"))]
mod plan;
#[cfg(not(target_os = "cuda"))]
mod storage;

#[cfg(not(target_os = "cuda"))]
pub use formats::{Bsr, Coo, Csr, Ell, MAX_COUNT, MAX_SIDE, MatrixError};
pub use kernels::{NO_COLUMN, Scalar};
#[cfg(not(target_os = "cuda"))]
pub use launch::Sparse;
#[cfg(not(target_os = "cuda"))]
pub use panels::InPanels;
#[cfg(not(target_os = "cuda"))]
pub use plan::Format;
#[cfg(not(target_os = "cuda"))]
pub use storage::{HostMatrix, SparseMatrix};
use warpsmith::{Cells, Each, Kernel, Matrix};

type In<T> = &'static [T];
type Out<T> = &'static Cells<T>;
type CsrKernel<T> = Kernel<(In<u32>, In<u64>, In<u32>, In<T>, In<T>, Out<T>, Out<T>)>;
type CarriesKernel<T> = Kernel<(In<u32>, In<u64>, usize, In<T>, Out<T>)>;
type EllKernel<T, C> = Kernel<(u32, In<u32>, In<C>, In<u32>, In<T>, In<T>, Out<T>, usize)>;
type PanelsKernel<T> = Kernel<(In<u32>, In<u64>, In<T>, In<T>, Out<T>)>;
type RunsKernel<T> = Kernel<(
    In<u32>,
    In<u64>,
    In<u32>,
    In<u64>,
    Matrix<'static, u32>,
    In<T>,
    Out<T>,
    Out<T>,
    usize,
)>;
type BsrKernel<T> = Kernel<(u32, In<u32>, In<u32>, In<T>, In<T>, Each<'static, T>)>;

/// The instances of [`kernels`] for one element.
#[doc(hidden)]
pub struct Kernels<T: Scalar> {
    pub csr: fn() -> CsrKernel<T>,
    pub carries: fn() -> CarriesKernel<T>,
    pub ell_diagonals: fn() -> EllKernel<T, u8>,
    pub ell_near: fn() -> EllKernel<T, i16>,
    pub ell_anywhere: fn() -> EllKernel<T, u32>,
    pub panels: fn() -> PanelsKernel<T>,
    pub runs: fn() -> RunsKernel<T>,
    pub bsr: fn() -> BsrKernel<T>,
}

/// An element whose sparse products have been compiled.
#[diagnostic::on_unimplemented(
    message = "no kernel multiplies sparse matrices of `{Self}`",
    note = "make them with `warpsmith_kernels::sparse_products!`"
)]
pub trait SparseElement: Scalar {
    #[doc(hidden)]
    const KERNELS: Kernels<Self>;
}

/// Compiles the products of every format, from a name for the kernels and a [`Scalar`] of up to 20
/// bytes: `sparse_products! { spmv_complex: Complex; }`.
#[macro_export]
macro_rules! sparse_products {
    ($($name:ident: $element:ty;)*) => {$($crate::__private::paste! {
        const _: () = assert!(size_of::<$element>() <= 20, "use an element of at most 20 bytes");

        $crate::__private::instance! {
            [<$name _csr>] = $crate::sparse::kernels::csr_tiles<$element>;
            [<$name _carries>] = $crate::sparse::kernels::csr_carries<$element>;
            [<$name _ell8>] = $crate::sparse::kernels::ell_product<$element, u8>;
            [<$name _ell16>] = $crate::sparse::kernels::ell_product<$element, i16>;
            [<$name _ell32>] = $crate::sparse::kernels::ell_product<$element, u32>;
            [<$name _panels>] = $crate::sparse::panel_kernels::multiply_panels<$element>;
            [<$name _runs>] = $crate::sparse::panel_kernels::sum_runs<
                $element,
                { $crate::sparse::panel_kernels::run_threads::<$element>() },
            >;
            [<$name _bsr>] = $crate::sparse::kernels::bsr_product<$element>;
        }

        impl $crate::sparse::SparseElement for $element {
            const KERNELS: $crate::sparse::Kernels<Self> = $crate::sparse::Kernels {
                csr: [<$name _csr>],
                carries: [<$name _carries>],
                ell_diagonals: [<$name _ell8>],
                ell_near: [<$name _ell16>],
                ell_anywhere: [<$name _ell32>],
                panels: [<$name _panels>],
                runs: [<$name _runs>],
                bsr: [<$name _bsr>],
            };
        }
    })*};
}

sparse_products! {
    spmv_f32: f32;
    spmv_f64: f64;
}
