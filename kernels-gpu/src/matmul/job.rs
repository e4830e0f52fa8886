//! How the blocks of a launch share out a product.

use warpsmith::prelude::*;

use super::Layout;
use super::destination::RUN;

/// What every block of a product's kernel is told.
#[derive(Clone, Copy, Debug, DeviceCopy)]
#[repr(C)]
pub struct Job {
    pub(super) a: Layout,
    pub(super) b: Layout,
    pub(super) c: Layout,
    /// How each matrix of `C` is cut up, in the kernel's own terms.
    pub(super) pieces: [u32; 2],
    /// How many blocks share the depth of each piece. If several, they leave partial sums.
    pub(super) splits: u32,
    /// The depth that each of them takes.
    pub(super) split_depth: u32,
}

/// The work of one block.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub piece: u32,
    pub batch: usize,
    pub split: usize,
    /// The first `k` to sum over, and how many.
    pub depth: [u32; 2],
}

impl Job {
    /// This block's work, when each matrix has this many `pieces`.
    #[inline(always)]
    pub(super) fn share(self, pieces: u32) -> Share {
        let (number, pieces) = (grid().block_position().x as u32, pieces.max(1));
        let (split, k) = (grid().block_position().y as u32, self.a.shape()[1] as u32);
        let first = split * self.split_depth;
        Share {
            piece: number % pieces,
            batch: (number / pieces) as usize,
            split: split as usize,
            depth: [first, self.split_depth.min(k - first)],
        }
    }

    /// The elements from one row of partial sums to the next.
    #[inline(always)]
    pub(super) fn partial_pitch(self) -> usize {
        let columns = self.c.stored[1];
        if columns == 1 { 1 } else { columns.next_multiple_of(RUN) }
    }

    /// The partial sums of one split.
    #[inline(always)]
    pub(super) fn partial_len(self) -> usize {
        self.c.batches * self.c.stored[0] * self.partial_pitch()
    }
}
