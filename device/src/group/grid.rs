use core::marker::PhantomData;

use super::{ThisThread, block};
use crate::{Dim3, thread};

/// All the threads of the launch.
#[derive(Clone, Copy)]
pub struct ThreadGrid(ThisThread);

/// The launch that this thread belongs to.
#[inline(always)]
pub fn grid() -> ThreadGrid {
    ThreadGrid(PhantomData)
}

impl ThreadGrid {
    /// This thread's number, below [`size`](Self::size) and unique under every launch shape.
    /// The threads of a block have consecutive numbers.
    #[inline(always)]
    pub fn rank(self) -> usize {
        opaque(self.block_rank() * block().size() + block().rank())
    }

    /// How many threads there are.
    #[inline(always)]
    pub fn size(self) -> usize {
        self.block_count() * block().size()
    }

    /// This thread's position among all threads: `blockIdx * blockDim + threadIdx`.
    #[inline(always)]
    pub fn position(self) -> Dim3 {
        let (outer, shape, inner) = (self.block_position(), block().shape(), block().position());
        Dim3 {
            x: outer.x * shape.x + inner.x,
            y: outer.y * shape.y + inner.y,
            z: outer.z * shape.z + inner.z,
        }
    }

    /// The number of this thread's block, below [`block_count`](Self::block_count).
    #[inline(always)]
    pub fn block_rank(self) -> usize {
        // A grid has fewer than 2^16 blocks along y and along z, so the rows count in 32 bits.
        let row = thread::block_idx_z() * thread::grid_dim_y() + thread::block_idx_y();
        row as usize * self.blocks().x + self.block_position().x
    }

    /// How many blocks there are.
    #[inline(always)]
    pub fn block_count(self) -> usize {
        (thread::grid_dim_z() * thread::grid_dim_y()) as usize * self.blocks().x
    }

    /// The position of this thread's block: CUDA's `blockIdx`.
    #[inline(always)]
    pub fn block_position(self) -> Dim3 {
        [thread::block_idx_x(), thread::block_idx_y(), thread::block_idx_z()].into()
    }

    /// How many blocks there are in each dimension: CUDA's `gridDim`.
    #[inline(always)]
    pub fn blocks(self) -> Dim3 {
        [thread::grid_dim_x(), thread::grid_dim_y(), thread::grid_dim_z()].into()
    }

    /// This thread's share of `0..count`, whatever the grid: a grid-stride loop.
    #[inline(always)]
    pub fn share(self, count: usize) -> impl Iterator<Item = usize> {
        let mut next = self.rank();
        core::iter::from_fn(move || {
            let index = next;
            (index < count).then(|| {
                next = self.after(index);
                index
            })
        })
    }

    /// In an `overlap` kernel, lets this thread come this far while the kernel ahead in the stream
    /// still runs. It cannot change a result: if a buffer could be touched before a call of this,
    /// the whole kernel waits at its start as usual.
    #[inline(always)]
    pub fn end_overlap(self) {
        // SAFETY: it is only a mark for the link stage.
        unsafe { crate::ptx!("// end of overlap") }
    }

    /// The next of this thread's indices. The last of them all stands for any beyond it.
    #[inline(always)]
    pub(crate) fn after(self, index: usize) -> usize {
        opaque(index.saturating_add(self.size()))
    }
}

/// Hides how an index came about. Most threads take one turn of a grid-stride loop, so preparing
/// for more, by unrolling it or by stepping each address, costs more than it saves.
#[inline(always)]
pub(crate) fn opaque(index: usize) -> usize {
    #[cfg(target_os = "cuda")]
    let index = {
        let mut index = index;
        // SAFETY: the assembly is empty.
        unsafe { core::arch::asm!("// {}", inout(reg64) index, options(pure, nomem, nostack)) };
        index
    };
    index
}
