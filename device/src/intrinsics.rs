//! Everything that LLVM or the link stage supplies. On the host each of these panics.

use core::mem::MaybeUninit;

// rust-cuda has C's math functions under this path.
#[cfg(feature = "rust-cuda")]
pub use libm::*;

#[cfg(not(target_os = "cuda"))]
#[track_caller]
pub(crate) fn not_on_a_gpu() -> ! {
    panic!("this works only inside a kernel, and was called on the host")
}

/// Declares functions by their symbol. Those marked `safe` have no precondition.
macro_rules! intrinsics {
    ($abi:literal: $($safety:ident $name:ident($($arg:ident: $ty:ty),*) $(-> $ret:ty)? = $symbol:literal;)*) => {
        #[cfg(target_os = "cuda")]
        unsafe extern $abi {
            $(
                #[link_name = $symbol]
                pub(crate) $safety fn $name($($arg: $ty),*) $(-> $ret)?;
            )*
        }
        $(host_stub!($safety $name($($ty),*) $(-> $ret)?);)*
    };
}

macro_rules! host_stub {
    (safe $($rest:tt)*) => { host_stub!([] $($rest)*); };
    (unsafe $($rest:tt)*) => { host_stub!([unsafe] $($rest)*); };
    ([$($safety:tt)?] $name:ident($($ty:ty),*) $(-> $ret:ty)?) => {
        #[cfg(not(target_os = "cuda"))]
        #[track_caller]
        pub(crate) $($safety)? fn $name($(_: $ty),*) $(-> $ret)? {
            $crate::intrinsics::not_on_a_gpu()
        }
    };
}

intrinsics! { "unadjusted":
    safe tid_x() -> u32 = "llvm.nvvm.read.ptx.sreg.tid.x";
    safe tid_y() -> u32 = "llvm.nvvm.read.ptx.sreg.tid.y";
    safe tid_z() -> u32 = "llvm.nvvm.read.ptx.sreg.tid.z";
    safe ntid_x() -> u32 = "llvm.nvvm.read.ptx.sreg.ntid.x";
    safe ntid_y() -> u32 = "llvm.nvvm.read.ptx.sreg.ntid.y";
    safe ntid_z() -> u32 = "llvm.nvvm.read.ptx.sreg.ntid.z";
    safe ctaid_x() -> u32 = "llvm.nvvm.read.ptx.sreg.ctaid.x";
    safe ctaid_y() -> u32 = "llvm.nvvm.read.ptx.sreg.ctaid.y";
    safe ctaid_z() -> u32 = "llvm.nvvm.read.ptx.sreg.ctaid.z";
    safe nctaid_x() -> u32 = "llvm.nvvm.read.ptx.sreg.nctaid.x";
    safe nctaid_y() -> u32 = "llvm.nvvm.read.ptx.sreg.nctaid.y";
    safe nctaid_z() -> u32 = "llvm.nvvm.read.ptx.sreg.nctaid.z";
    safe dynamic_shared_bytes() -> u32 = "llvm.nvvm.read.ptx.sreg.dynamic_smem_size";
    safe clock() -> u64 = "llvm.nvvm.read.ptx.sreg.clock64";
    safe global_timer() -> u64 = "llvm.nvvm.read.ptx.sreg.globaltimer";
    safe multiprocessor() -> u32 = "llvm.nvvm.read.ptx.sreg.smid";
    safe nanosleep(nanoseconds: u32) = "llvm.nvvm.nanosleep";

    safe barrier(id: u32) = "llvm.nvvm.barrier.cta.sync.aligned.all";
    safe barrier_count(id: u32, vote: bool) -> u32 = "llvm.nvvm.barrier.cta.red.popc.aligned.all";
    safe barrier_all(id: u32, vote: bool) -> bool = "llvm.nvvm.barrier.cta.red.and.aligned.all";
    safe barrier_any(id: u32, vote: bool) -> bool = "llvm.nvvm.barrier.cta.red.or.aligned.all";
    safe barrier_among(id: u32, threads: u32) = "llvm.nvvm.barrier.cta.sync.aligned.count";
    safe barrier_arrive(id: u32, threads: u32) = "llvm.nvvm.barrier.cta.arrive.aligned.count";
    safe workspace_high() -> u32 = "llvm.nvvm.read.ptx.sreg.envreg1";
    safe workspace_low() -> u32 = "llvm.nvvm.read.ptx.sreg.envreg2";

    safe lanes_below() -> u32 = "llvm.nvvm.read.ptx.sreg.lanemask.lt";
    safe lanes_not_below() -> u32 = "llvm.nvvm.read.ptx.sreg.lanemask.ge";
    safe cluster_rank() -> u32 = "llvm.nvvm.read.ptx.sreg.cluster.ctarank";
    safe cluster_size() -> u32 = "llvm.nvvm.read.ptx.sreg.cluster.nctarank";
    safe in_cluster_x() -> u32 = "llvm.nvvm.read.ptx.sreg.cluster.ctaid.x";
    safe in_cluster_y() -> u32 = "llvm.nvvm.read.ptx.sreg.cluster.ctaid.y";
    safe in_cluster_z() -> u32 = "llvm.nvvm.read.ptx.sreg.cluster.ctaid.z";
    safe cluster_x() -> u32 = "llvm.nvvm.read.ptx.sreg.clusterid.x";
    safe cluster_y() -> u32 = "llvm.nvvm.read.ptx.sreg.clusterid.y";
    safe cluster_z() -> u32 = "llvm.nvvm.read.ptx.sreg.clusterid.z";
    safe cluster_arrive() = "llvm.nvvm.barrier.cluster.arrive";
    safe cluster_arrive_relaxed() = "llvm.nvvm.barrier.cluster.arrive.relaxed";
    safe cluster_wait() = "llvm.nvvm.barrier.cluster.wait";
    safe is_shared(at: *const u8) -> bool = "llvm.nvvm.isspacep.shared";
    safe is_global(at: *const u8) -> bool = "llvm.nvvm.isspacep.global";

    safe active_mask() -> u32 = "llvm.nvvm.activemask";
    safe match_any(mask: u32, word: u32) -> u32 = "llvm.nvvm.match.any.sync.i32";
    safe redux_add(word: u32, mask: u32) -> u32 = "llvm.nvvm.redux.sync.add";
    safe redux_min(word: u32, mask: u32) -> u32 = "llvm.nvvm.redux.sync.min";
    safe redux_max(word: u32, mask: u32) -> u32 = "llvm.nvvm.redux.sync.max";
    safe redux_unsigned_min(word: u32, mask: u32) -> u32 = "llvm.nvvm.redux.sync.umin";
    safe redux_unsigned_max(word: u32, mask: u32) -> u32 = "llvm.nvvm.redux.sync.umax";
    safe redux_and(word: u32, mask: u32) -> u32 = "llvm.nvvm.redux.sync.and";
    safe redux_or(word: u32, mask: u32) -> u32 = "llvm.nvvm.redux.sync.or";
    safe redux_xor(word: u32, mask: u32) -> u32 = "llvm.nvvm.redux.sync.xor";
    safe warp_barrier(mask: u32) = "llvm.nvvm.bar.warp.sync";
    safe vote_all(mask: u32, vote: bool) -> bool = "llvm.nvvm.vote.all.sync";
    safe vote_any(mask: u32, vote: bool) -> bool = "llvm.nvvm.vote.any.sync";
    safe vote_ballot(mask: u32, vote: bool) -> u32 = "llvm.nvvm.vote.ballot.sync";
    safe shuffle_index(mask: u32, word: u32, lane: u32, clamp: u32) -> u32 = "llvm.nvvm.shfl.sync.idx.i32";
    safe shuffle_up(mask: u32, word: u32, delta: u32, clamp: u32) -> u32 = "llvm.nvvm.shfl.sync.up.i32";
    safe shuffle_down(mask: u32, word: u32, delta: u32, clamp: u32) -> u32 = "llvm.nvvm.shfl.sync.down.i32";
    safe shuffle_xor(mask: u32, word: u32, bits: u32, clamp: u32) -> u32 = "llvm.nvvm.shfl.sync.bfly.i32";

}

// The link stage replaces each call to these; their integer arguments must be literal constants.
intrinsics! { "C":
    safe freeze_8(bits: MaybeUninit<u8>) -> u8 = "__warpsmith_freeze_8";
    safe freeze_16(bits: MaybeUninit<u16>) -> u16 = "__warpsmith_freeze_16";
    safe freeze_32(bits: MaybeUninit<u32>) -> u32 = "__warpsmith_freeze_32";
    safe freeze_64(bits: MaybeUninit<u64>) -> u64 = "__warpsmith_freeze_64";

    safe target_capability() -> u32 = "__warpsmith_target_capability";
    safe target_is_specific() -> u32 = "__warpsmith_target_is_specific";
    safe needs_newer_target(feature: *const u8, len: usize, capability: u32, is_specific: u32) -> ! = "__warpsmith_needs_newer_target";

    safe is_fast_math() -> u32 = "__warpsmith_is_fast_math";

    unsafe array_assembly(text: &[u8; 256], updated: *mut u32, updated_len: usize, read: *const u32, read_len: usize) = "__warpsmith_array_assembly";

    safe static_shared(size: usize, align: usize) -> *mut u8 = "__warpsmith_static_shared";
    safe scratch_shared(size: usize) -> *mut u8 = "__warpsmith_scratch_shared";
    safe shared_address(at: *const u8) -> u32 = "__warpsmith_shared_address";
    safe from_cluster_address(address: u32) -> *mut u8 = "__warpsmith_from_cluster_address";
    safe dynamic_shared() -> *mut u8 = "__warpsmith_dynamic_shared";
}

// The host has real ones.
#[cfg(target_os = "cuda")]
intrinsics! { "C":
    unsafe atomic_32(operation: u32, order: u32, scope: u32, at: *mut u32, a: u32, b: u32) -> u32 = "__warpsmith_atomic_32";
    unsafe atomic_64(operation: u32, order: u32, scope: u32, at: *mut u64, a: u64, b: u64) -> u64 = "__warpsmith_atomic_64";
}
