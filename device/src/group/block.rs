use core::hint::assert_unchecked;
use core::marker::PhantomData;

use warpsmith_abi::MAX_BLOCK_THREADS;

use super::{ThisThread, WARP_SIZE};
use crate::{Dim3, thread};

/// The threads that share this thread's shared memory and barriers.
///
/// Every thread of the block that has not returned must reach the same call of a method that
/// waits. Types cannot check that; the emulator does.
#[derive(Clone, Copy)]
pub struct Block(ThisThread);

/// The block that this thread belongs to.
#[inline(always)]
pub fn block() -> Block {
    Block(PhantomData)
}

impl Block {
    /// This thread's number in the block, below [`size`](Self::size).
    #[inline(always)]
    pub fn rank(self) -> usize {
        let [x, y, z] = [thread::thread_idx_x(), thread::thread_idx_y(), thread::thread_idx_z()];
        let rank = (z * thread::block_dim_y() + y) * thread::block_dim_x() + x;
        // SAFETY: no card launches a larger block.
        unsafe { assert_unchecked(rank < MAX_BLOCK_THREADS) };
        rank as usize
    }

    /// [`rank`](Self::rank), which the compiler will not move out of a loop. Use it in a long loop
    /// that spills registers because all that depends on the rank is worked out ahead of it.
    #[inline(always)]
    pub fn fresh_rank(self) -> usize {
        let mut rank = self.rank() as u32;
        // SAFETY: the instruction leaves its register as it is, so the rank stays below the size.
        unsafe {
            crate::ptx!("mov.u32 {0}, {0};", inout(reg32) rank, options(nomem, nostack));
            core::hint::assert_unchecked(rank < self.size() as u32);
        }
        rank as usize
    }

    /// How many threads the block has.
    #[inline(always)]
    pub fn size(self) -> usize {
        (thread::block_dim_x() * thread::block_dim_y() * thread::block_dim_z()) as usize
    }

    /// This thread's position in the block: CUDA's `threadIdx`.
    #[inline(always)]
    pub fn position(self) -> Dim3 {
        [thread::thread_idx_x(), thread::thread_idx_y(), thread::thread_idx_z()].into()
    }

    /// The block's shape: CUDA's `blockDim`.
    #[inline(always)]
    pub fn shape(self) -> Dim3 {
        [thread::block_dim_x(), thread::block_dim_y(), thread::block_dim_z()].into()
    }

    /// The number of this thread's warp, below [`warp_count`](Self::warp_count).
    #[inline(always)]
    pub fn warp_rank(self) -> usize {
        self.rank() / WARP_SIZE
    }

    /// How many warps the block has. The last may be short.
    #[inline(always)]
    pub fn warp_count(self) -> usize {
        self.size().div_ceil(WARP_SIZE)
    }

    /// Waits for the whole block, and makes its earlier writes visible.
    #[inline(always)]
    pub fn sync(self) {
        thread::sync_threads();
    }

    /// [`sync`](Self::sync), returning how many threads voted true.
    #[inline(always)]
    pub fn count(self, vote: bool) -> usize {
        thread::sync_threads_count(vote.into()) as usize
    }

    /// [`sync`](Self::sync), returning whether every thread voted true.
    #[inline(always)]
    pub fn all(self, vote: bool) -> bool {
        thread::sync_threads_and(vote.into()) != 0
    }

    /// [`sync`](Self::sync), returning whether any thread voted true.
    #[inline(always)]
    pub fn any(self, vote: bool) -> bool {
        thread::sync_threads_or(vote.into()) != 0
    }
}
