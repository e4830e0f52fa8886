//! Products of `f32` matrices on the tensor cores, about as accurate as on the plain cores.
//!
//! Each element is split into two `f16`s, and three of the four products of the parts are summed.
//! A tile whose sums that cannot vouch for is computed again in `f32`.
//!
//! ```
//! use warpsmith_kernels::prelude::*;
//!
//! let gpu = warpsmith::Gpu::open()?;
//! let (a, mut c) = (gpu.filled(128 * 128, 0.5f32)?, gpu.scratch(128 * 128)?);
//! gpu.matmul_split(a.matrix([128; 2]), a.matrix([128; 2]), c.matrix_mut([128; 2]))?;
//! assert_eq!(c.to_vec()?[0], 32.0);
//! # warpsmith::Result::<()>::Ok(())
//! ```

#[cfg(not(target_os = "cuda"))]
mod launch;
mod line;
pub mod multiply;
pub mod prepare;
pub mod redo;

#[cfg(not(target_os = "cuda"))]
pub use launch::{SplitMatmul, on_tensor_cores, pays};
