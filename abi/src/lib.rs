//! The formats that Warpsmith's kernels, builder and host agree on.
//!
//! Each is defined once, here, and read on both sides of the boundary that it crosses.
#![cfg_attr(not(feature = "manifest"), no_std)]

mod arch;
pub mod atomic;
#[cfg(feature = "manifest")]
mod cache;
pub mod fault;
mod float_mode;
#[cfg(feature = "manifest")]
pub mod manifest;
mod scalar;
mod signature;
pub mod stack;
mod statics;

pub use arch::{Arch, UnknownArch};
#[cfg(feature = "manifest")]
pub use cache::cache_folder;
pub use float_mode::FloatMode;
pub use scalar::Scalar;
pub use signature::{
    KERNEL_SECTION, KernelRecord, LaunchBounds, MAX_BLOCK, MAX_BLOCK_THREADS, MAX_CLUSTER_BLOCKS,
    ParamKind, ParamLayout,
};
pub use statics::{MAX_CONSTANT_BYTES, STATIC_SECTION};
