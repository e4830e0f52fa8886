//! The types that say what a tensor's tile holds, and how it lies in shared memory.

use bytemuck::Pod;

use crate::DeviceCopy;
use crate::kernel::sealed::Sealed;

/// What this module's traits are sealed for.
pub enum Tiling {}

/// An element of a tensor: plain data of 1, 2, 4 or 8 bytes.
pub trait TensorElement: Pod + DeviceCopy {
    /// Whether it is a float of 16 bits or more, so that a tile can be filled with NaN.
    const IS_FLOAT: bool = false;
}

macro_rules! elements {
    ($is_float:literal: $($element:ty),*) => {$(
        impl TensorElement for $element {
            const IS_FLOAT: bool = $is_float;
        }
    )*};
}

elements!(false: u8, u16, u32, u64, i8, i16, i32, i64);
elements!(false: crate::tensor::E4m3, crate::tensor::E5m2);
elements!(true: f32, f64, crate::F16, crate::Bf16, crate::tensor::Tf32);

/// A tile as nested arrays, one for each dimension of its tensor: `[[f32; 32]; 64]` is 64 rows of
/// 32 columns. Indices, positions and shapes all list the outermost dimension first.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the shape of a tile",
    note = "write from one to five nested arrays of a number, such as `[[f32; 32]; 64]`"
)]
pub trait TileShape: Sealed<Tiling> + 'static {
    /// What it holds.
    type Element: TensorElement;
    /// `[usize; D]`, for an element in the tile.
    type Index: AsRef<[usize]> + Copy;
    /// `[i32; D]`, for a tile's first element in its tensor.
    type Position: AsRef<[i32]> + Copy;
    /// Its extent in each dimension.
    const EXTENTS: &'static [usize];
}

macro_rules! shapes {
    ($($rank:literal: $array:ty, $($extent:ident)*;)*) => {$(
        impl<T: TensorElement, $(const $extent: usize),*> Sealed<Tiling> for $array {}

        impl<T: TensorElement, $(const $extent: usize),*> TileShape for $array {
            type Element = T;
            type Index = [usize; $rank];
            type Position = [i32; $rank];
            const EXTENTS: &'static [usize] = &[$($extent),*];
        }
    )*};
}

shapes! {
    1: [T; A], A;
    2: [[T; A]; B], B A;
    3: [[[T; A]; B]; C], C B A;
    4: [[[[T; A]; B]; C]; D], D C B A;
    5: [[[[[T; A]; B]; C]; D]; E], E D C B A;
}

/// How the 16-byte chunks of each row of a tile are permuted, so that a column's are in different
/// banks.
pub trait Swizzle: Sealed<Tiling> + 'static {
    /// The size of a row in bytes, or 0 for no swizzle.
    const BYTES: usize;
}

macro_rules! swizzles {
    ($($(#[$doc:meta])* $name:ident = $bytes:literal;)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl Sealed<Tiling> for $name {}

        impl Swizzle for $name {
            const BYTES: usize = $bytes;
        }
    )*};
}

swizzles! {
    /// Plain rows, one after another.
    Unswizzled = 0;
    /// Rows of 32 bytes. Chunk `c` of row `r` is at `c ^ (r / 4 % 2)`.
    Swizzle32 = 32;
    /// Rows of 64 bytes. Chunk `c` of row `r` is at `c ^ (r / 2 % 4)`.
    Swizzle64 = 64;
    /// Rows of 128 bytes. Chunk `c` of row `r` is at `c ^ (r % 8)`.
    Swizzle128 = 128;
}
