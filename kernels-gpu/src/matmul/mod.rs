//! Matrix products: `C = alpha·A·B + beta·C`, and a matrix times a vector.
//!
//! ```
//! use warpsmith_kernels::prelude::*;
//!
//! let gpu = warpsmith::Gpu::open()?;
//! let (a, mut c) = (gpu.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?, gpu.scratch(4)?);
//! gpu.matmul(a.matrix([2, 3]), a.matrix([2, 3]).transposed(), c.matrix_mut([2, 2]))?;
//! assert_eq!(c.to_vec()?, [14.0, 32.0, 32.0, 77.0]);
//! # warpsmith::Result::<()>::Ok(())
//! ```

pub mod align;
pub mod destination;
mod epilogue;
pub mod hopper;
mod instances;
mod job;
#[cfg(not(target_os = "cuda"))]
mod launch;
mod layout;
#[cfg(not(target_os = "cuda"))]
mod operand;
#[cfg(not(target_os = "cuda"))]
mod plan;
#[cfg(not(target_os = "cuda"))]
mod product;
mod scalar;
#[cfg(feature = "matmul-split")]
pub mod split;
pub mod tiled;
pub mod vector;

pub use epilogue::{Epilogue, Finish, Plain, Position};
pub use instances::{Compiled, Kernels};
pub use job::Job;
#[cfg(not(target_os = "cuda"))]
pub use launch::Matmul;
pub use layout::Layout;
#[cfg(not(target_os = "cuda"))]
pub use operand::{AsMatrix, AsMatrixMut, Input, Operand, Output};
#[cfg(not(target_os = "cuda"))]
pub use plan::Cut;
#[cfg(not(target_os = "cuda"))]
pub use product::Product;
pub use scalar::{Accumulator, Scalar};
