//! Products by one warp: a 16 by `K` matrix times a `K` by 8 one, added to 16 by 8 sums.
//!
//! Each matrix is a fragment, spread over the registers of the warp's 32 lanes. They all make the
//! same calls. [`Factor`] lists the elements and their depths `K`.
//!
//! ```
//! # use warpsmith_device::prelude::*;
//! use warpsmith_device::tensor::mma::{Left, Right, Sums};
//!
//! #[kernel(block = 32)]
//! pub fn small_product(a: Matrix<F16>, b: Matrix<F16>, c: Shaped<Cells<f32>, 2>) {
//!     let mut sums = Sums::zero();
//!     sums.add_product(Left::<F16, 16>::from_fn(|at| a[at]), Right::from_fn(|at| b[at]));
//!     sums.for_each(|at, sum| c.set(at, sum));
//! }
//! ```

mod fragment;
mod instructions;
mod tile;

pub use fragment::{Left, Right, Sums};
pub use instructions::{Element, Factor};
pub use tile::{ColumnMajor, Loads, Order, RowMajor, Tile};
