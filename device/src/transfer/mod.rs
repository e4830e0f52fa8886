//! Copies that go on while a kernel computes, and the barriers that tell of their end.
//!
//! Each copy reads and writes only [`Cells`](crate::Cells), read-only slices and tensors that the
//! host has checked, all of plain data. So one that nobody waits for is a race on `Cells`: it
//! gives unspecified numbers, and the emulator reports it.

pub(crate) mod address;
pub mod async_copy;
pub mod bulk;
mod mbarrier;
pub mod pipeline;
mod tensor_map;
mod tile;
mod tile_shape;

pub use mbarrier::{Mbarrier, Mbarriers, Phase};
pub use tensor_map::{TensorMap, TensorMapMut};
pub use tile::{Tile, Tiles};
pub use tile_shape::{
    Swizzle, Swizzle32, Swizzle64, Swizzle128, TensorElement, TileShape, Unswizzled,
};
