//! What a Warpsmith kernel calls: indices, barriers, memory views, collectives and atomics.
//!
//! The crate also compiles for the host, so that editors, clippy and rustdoc see kernel code.
//! There, whatever needs a GPU thread panics.
//!
//! ```
//! use warpsmith_device::prelude::*;
//!
//! #[kernel(block = 256)]
//! pub fn reverse_tiles(input: &[f32], output: &Cells<f32>) {
//!     let tile = shared!([f32; 256]);
//!     let (t, i) = (block().rank(), grid().rank());
//!     tile.set(t, input[i]);
//!     block().sync();
//!     output.set(i, tile.get(255 - t));
//! }
//! ```
#![no_std]
#![cfg_attr(target_os = "cuda", feature(abi_unadjusted, link_llvm_intrinsics, repr_simd))]
#![cfg_attr(target_os = "cuda", allow(internal_features))]

#[cfg(not(target_os = "cuda"))]
extern crate std;

pub mod arch;
pub mod atomic;
pub mod cache;
pub mod clock;
mod device_copy;
mod dim;
#[doc(hidden)]
pub mod float;
mod group;
#[doc(hidden)]
pub mod intrinsics;
pub mod kernel;
mod memory;
mod runtime;
#[cfg(feature = "rust-cuda")]
mod rust_cuda;
pub mod tensor;
mod texture;
pub mod thread;
mod transfer;
mod unroll;
mod words;

pub use bytemuck::{Pod, Zeroable};
pub use device_copy::DeviceCopy;
pub use dim::Dim3;
pub use float::{Bf16, Bf16x2, F16, F16x2, FastFloat, GpuFloat};
pub use group::{
    Block, Cluster, FixedBlock, NamedBarrier, ThreadGrid, TileSource, block, cluster, grid,
};
pub use group::{Consecutive, Integer, Lanes, Masked, Members, Number, WARP_SIZE, Warp, warp};
pub use group::{Descending, RadixBits, RadixKey};
pub use kernel::Kernel;
pub use memory::{AsWide, Cells, Each, EachIter, Inputs, Lane, Shareable, SharedArray, Wide};
pub use memory::{Constant, DeviceStatic, Global, StaticDescription};
pub use memory::{
    EachAt, EachAtIter, EachRow, EachTile, Matrix, Runs, Shaped, Storage, TileMut, Volume,
};
pub use memory::{Padded, SharedTile, Swizzled};
#[cfg(feature = "rust-cuda")]
pub use rust_cuda::root::*;
pub use texture::{Channel, SampleChannel, SampledAs, Surface, Texel, Texture};
pub use transfer::{
    Mbarrier, Mbarriers, Phase, TensorMap, TensorMapMut, Tile, Tiles, async_copy, bulk, pipeline,
};
pub use transfer::{
    Swizzle, Swizzle32, Swizzle64, Swizzle128, TensorElement, TileShape, Unswizzled,
};
pub use warpsmith_macros::{DeviceCopy, kernel, ptx};

// Being the very same macros on the host, these do not clash with those of `std`'s prelude.
#[cfg(not(target_os = "cuda"))]
pub use std::{dbg, eprint, eprintln, print, println};
// The driver has one stream for all that kernels print.
#[cfg(target_os = "cuda")]
pub use {print as eprint, println as eprintln};

/// What most kernels need.
pub mod prelude {
    pub use crate::__prelude::*;
    #[cfg(feature = "rust-cuda")]
    pub use crate::rust_cuda::prelude::*;
}

/// The prelude without rust-cuda's names, which another crate's features may turn on.
#[doc(hidden)]
pub mod __prelude {
    pub use crate::{
        AsWide, Cells, DeviceCopy, Each, FastFloat, GpuFloat, Wide, block, cluster, dynamic_shared,
        grid, instance, shared, shared_tile, thread, warp,
    };
    pub use crate::{Bf16, Bf16x2, F16, F16x2};
    pub use crate::{
        EachAt, EachRow, EachTile, Matrix, Runs as _, Shaped, Storage as _, Volume, unroll,
    };
    pub use crate::{constant, global};
    pub use crate::{dbg, eprint, eprintln, print, println};
    pub use warpsmith_macros::{kernel, ptx};
}

/// What the macros expand to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::device_copy::fingerprint;
    pub use crate::kernel::bounds::launch_bounds;
    pub use crate::kernel::definition::{describe, enter, leave, record};
    pub use crate::kernel::untyped as rust_cuda;
    pub use crate::memory::{SharedMemory, elements_in};
    #[cfg(target_os = "cuda")]
    pub use crate::runtime::print::print;
    pub use crate::texture::RawImage;
    pub use crate::unroll::request_unrolling;
    pub use warpsmith_abi::{FloatMode, KernelRecord, LaunchBounds, ParamLayout};
    pub use warpsmith_macros::images;
}
