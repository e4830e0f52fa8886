//! Decoded instructions that the four warps of a warpgroup run together.

use super::{Reg, Source};
use crate::alu::WideProduct;
use crate::tensor_map::CHUNK;

/// The warps in a warpgroup.
pub(crate) const WARPS: usize = 4;

pub(crate) enum Action {
    Multiply(Multiply),
    Fence,
    Commit,
    /// Waits until at most this many groups of products are in flight.
    Wait(u32),
    /// Lowers each thread's registers to this many.
    Shrink(u32),
    /// Raises each thread's registers to this many, once the block has them to spare.
    Grow(u32),
}

/// `wgmma.mma_async`.
pub(crate) struct Multiply {
    pub product: WideProduct,
    pub sums: Box<[Reg]>,
    pub a: Left,
    pub b: InShared,
    /// Whether the product is added to the sums, or replaces them.
    pub accumulates: Source,
}

/// Where the left factor is.
pub(crate) enum Left {
    Registers(Box<[Source]>),
    Shared(InShared),
}

/// A factor in shared memory.
#[derive(Clone, Copy)]
pub(crate) struct InShared {
    pub descriptor: Source,
    /// Whether neighbours in memory are in different lines, and not further along one.
    pub is_transposed: bool,
}

/// How a factor lies in shared memory. Its *lines* are the rows of `A` or the columns of `B`.
#[derive(Clone, Copy)]
pub(crate) struct Descriptor {
    pub start: u64,
    leading: u64,
    stride: u64,
    /// The 128-byte row in which the swizzle's pattern begins.
    phase: u64,
    /// The bytes that are swizzled among each other, which is one chunk without a swizzle.
    span: u64,
}

/// A descriptor's addresses and distances have this many bits.
const ADDRESS_MASK: u64 = (1 << 18) - 1;

impl Descriptor {
    pub fn new(bits: u64) -> Descriptor {
        let [start, leading, stride] = [0, 16, 32].map(|at| bits >> at << 4 & ADDRESS_MASK);
        let span = [CHUNK, 128, 64, 32][(bits >> 62) as usize];
        Descriptor { start, leading, stride, phase: bits >> 49 & 7, span }
    }

    /// The address of the first or the second half of a line.
    pub fn half_line(self, line: u64, half: u64) -> u64 {
        let step = if self.span == CHUNK { self.leading } else { CHUNK };
        self.place(line / 8 * self.stride + line % 8 * self.span + half * step)
    }

    /// In a transposed factor, the address of element `index` of the eight lines from `line`.
    pub fn across_lines(self, line: u64, index: u64) -> u64 {
        let (to_lines, to_elements) = match self.span {
            CHUNK => (self.stride, self.leading),
            _ => (self.leading, self.stride),
        };
        let across = line / 8 * CHUNK;
        let along = index / 8 * to_elements + index % 8 * self.span;
        self.place(across / self.span * to_lines + across % self.span + along)
    }

    fn place(self, offset: u64) -> u64 {
        let plain = (self.start + offset) & ADDRESS_MASK;
        plain ^ ((plain >> 7).wrapping_sub(self.phase) << 4 & (self.span - CHUNK))
    }
}
