use core::marker::PhantomData;

use crate::arch::{self, Arch};
use crate::{block, intrinsics, ptx};

/// The number of threads in a warpgroup.
pub const WARPGROUP_SIZE: usize = 128;

/// Four consecutive warps, which drive Hopper's tensor cores together. Needs `sm_90a`.
///
/// All its threads make the same calls, on it and on an [`Accumulator`](super::Accumulator), with
/// the same operands in shared memory.
#[derive(Clone, Copy)]
pub struct Warpgroup(PhantomData<*const ()>);

/// The warpgroup that this thread belongs to. Panics unless the block is made of whole ones.
#[inline(always)]
#[track_caller]
pub fn warpgroup() -> Warpgroup {
    arch::requires(Arch::SM_90A, "a warpgroup");
    assert!(
        block().size().is_multiple_of(WARPGROUP_SIZE),
        "a block with warpgroups must have a multiple of 128 threads"
    );
    Warpgroup(PhantomData)
}

impl Warpgroup {
    /// This thread's number in the warpgroup.
    #[inline(always)]
    pub fn rank(self) -> usize {
        block().rank() % WARPGROUP_SIZE
    }

    /// The warpgroup's number in its block. The whole warp calls it, and the assembler then knows
    /// that its lanes agree, so keep the result.
    #[inline(always)]
    pub fn index(self) -> usize {
        let own = (block().rank() / WARPGROUP_SIZE) as u32;
        let agreed = intrinsics::shuffle_index(u32::MAX, own, 0, 31) as usize;
        agreed.min(block().size() / WARPGROUP_SIZE - 1)
    }

    /// Waits until at most the newest `PENDING` of its products are under way. The operands of the
    /// others may then be overwritten.
    #[inline(always)]
    pub fn wait<const PENDING: usize>(self) {
        // SAFETY: it only waits.
        unsafe { ptx!("wgmma.wait_group.sync.aligned {};", const PENDING) }
    }

    /// Gives back all but `COUNT` registers a thread, for another warpgroup of the block to take.
    ///
    /// The kernel needs `min_blocks` or `max_registers`, which fix the number that it starts with.
    #[inline(always)]
    pub fn shrink_registers<const COUNT: usize>(self) {
        // SAFETY: the assembler keeps the code that follows within that many.
        unsafe { ptx!("setmaxnreg.dec.sync.aligned.u32 {};", const checked(COUNT)) }
    }

    /// Waits until other warpgroups have [given back](Self::shrink_registers) enough registers for
    /// this one to have `COUNT` a thread.
    #[inline(always)]
    pub fn grow_registers<const COUNT: usize>(self) {
        // SAFETY: as in `shrink_registers`.
        unsafe { ptx!("setmaxnreg.inc.sync.aligned.u32 {};", const checked(COUNT)) }
    }
}

const fn checked(registers: usize) -> usize {
    assert!(
        matches!(registers, 24..=256) && registers.is_multiple_of(8),
        "use a multiple of 8 from 24 to 256 registers"
    );
    registers
}
