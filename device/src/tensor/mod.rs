//! The tensor cores, which multiply small matrices. Shapes and layouts are types, so operands that
//! do not fit together do not compile.

mod accumulator;
mod matrices;
pub mod mma;
mod register_tile;
mod shared_operand;
mod warpgroup;
mod wgmma;

pub use crate::float::{E4m3, E5m2, Tf32};
pub use accumulator::Accumulator;
pub use matrices::{
    load_matrices, load_matrices_transposed, store_matrices, store_matrices_transposed,
};
pub use register_tile::{RegisterElement, RegisterTile};
pub use shared_operand::{KMajor, MnMajor, OperandLayout, SharedOperand, Transposable};
pub use warpgroup::{WARPGROUP_SIZE, Warpgroup, warpgroup};
pub use wgmma::{LeftOperand, Multiplies};
