//! Copies of whole slices by the copy engine, which one thread starts: `cp.async.bulk`. Needs
//! `sm_90`.
//!
//! A copy into shared memory counts its bytes on an [`Mbarrier`], which must be told to expect
//! them. Copies out of it join a group, which its thread [`commit`]s and waits for.
//!
//! Each copy panics unless its two sides have one length, start and end on multiples of 16 bytes,
//! and are in the kinds of memory that it names.
//!
//! ```
//! # use warpsmith_device::prelude::*;
//! use warpsmith_device::{Phase, arch::Arch, bulk, mbarriers};
//!
//! #[kernel(block = 256, requires = Arch::SM_90)]
//! pub fn double(input: &[f32], output: &Cells<f32>) {
//!     let (tile, loaded, t) = (shared!([f32; 256]), mbarriers!([1; 1]).at(0), block().rank());
//!     if t == 0 {
//!         loaded.arrive_expecting(size_of_val(tile));
//!         bulk::load(tile, input, loaded);
//!     }
//!     loaded.wait(Phase::FIRST);
//!     tile.set(t, 2.0 * tile.get(t));
//!     bulk::fence();
//!     block().sync();
//!     if t == 0 {
//!         bulk::store(output, tile);
//!         bulk::commit();
//!         bulk::wait_until_read::<0>();
//!     }
//! }
//! ```

use bytemuck::Pod;

use super::{Mbarrier, address};
use crate::memory::aligned::WIDEST;
use crate::{Cells, cluster, ptx};

/// The address and the size of `shared`, once it is known to suit a copy with `other`.
#[inline(always)]
#[track_caller]
fn checked<T: Pod>(shared: &Cells<T>, other: *const T, other_len: usize) -> (u32, u32) {
    let (start, bytes) = (address::in_shared(shared.as_ptr()), size_of_val(shared));
    assert!(shared.len() == other_len, "the two sides of a bulk copy differ in length");
    assert!(
        (shared.as_ptr().addr() | other.addr() | bytes).is_multiple_of(WIDEST),
        "a bulk copy must start and end on multiples of 16 bytes"
    );
    (start, bytes as u32)
}

/// Starts copying `from`, in global memory, to `to`, in shared memory.
#[inline(always)]
#[track_caller]
pub fn load<T: Pod>(to: &Cells<T>, from: &[T], barrier: Mbarrier) {
    address::require_global(from.as_ptr());
    let (to, bytes) = checked(to, from.as_ptr(), from.len());
    // SAFETY: both sides have `bytes`, are aligned and are in the memory that it names.
    unsafe {
        ptx!(
            "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [{}], [{}], {}, [{}];",
            in(reg32) to, in(reg64) from.as_ptr(), in(reg32) bytes, in(reg32) barrier.shared_address(),
        );
    }
}

/// Like [`load`], to the same place in each block of the cluster whose rank is a set bit of
/// `blocks`. Each of those counts the bytes on its own `barrier`.
#[inline(always)]
#[track_caller]
pub fn multicast<T: Pod>(to: &Cells<T>, from: &[T], barrier: Mbarrier, blocks: u16) {
    address::require_global(from.as_ptr());
    let ((to, bytes), blocks) = (checked(to, from.as_ptr(), from.len()), cluster().checked(blocks));
    // SAFETY: as in `load`; the blocks are of this cluster, and lay out shared memory alike.
    unsafe {
        ptx!(
            "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster",
            "[{}], [{}], {}, [{}], {};",
            in(reg32) to, in(reg64) from.as_ptr(), in(reg32) bytes, in(reg32) barrier.shared_address(),
            in(reg16) blocks,
        );
    }
}

/// Starts copying `from`, in this block's shared memory, to where `to` is in another block of the
/// cluster. That block counts the bytes on its own `barrier`.
#[inline(always)]
#[track_caller]
pub fn send<T: Pod>(rank: usize, to: &Cells<T>, from: &Cells<T>, barrier: Mbarrier) {
    assert!(rank != cluster().rank(), "a block cannot send a bulk copy to itself");
    let (to, bytes) = checked(to, from.as_ptr(), from.len());
    let (rank, from) = (cluster().checked_rank(rank), address::in_shared(from.as_ptr()));
    // SAFETY: as in `multicast`. No fence would wait for the copy, so the comment spares one.
    unsafe {
        ptx!(
            "{{ .reg .b32 to, barrier;",
            "mapa.shared::cluster.u32 to, {to}, {rank};",
            "mapa.shared::cluster.u32 barrier, {barrier}, {rank};",
            "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes",
            "[to], [{from}], {bytes}, [barrier]; }} // awaited",
            to = in(reg32) to, from = in(reg32) from, bytes = in(reg32) bytes, rank = in(reg32) rank,
            barrier = in(reg32) barrier.shared_address(),
        );
    }
}

/// Starts copying `from`, in shared memory, to `to`, in global memory.
#[inline(always)]
#[track_caller]
pub fn store<T: Pod>(to: &Cells<T>, from: &Cells<T>) {
    address::require_global(to.as_ptr());
    let (from, bytes) = checked(from, to.as_ptr(), to.len());
    // SAFETY: as in `load`.
    unsafe {
        ptx!(
            "cp.async.bulk.global.shared::cta.bulk_group [{}], [{}], {};",
            in(reg64) to.as_ptr(), in(reg32) from, in(reg32) bytes,
        );
    }
}

/// Shows this thread's writes to shared memory to the copy engine and the tensor cores. Each
/// thread that wrote calls it before the barrier after which a copy starts.
#[inline(always)]
pub fn fence() {
    // SAFETY: it only orders accesses.
    unsafe { ptx!("fence.proxy.async.shared::cta;") }
}

/// Makes a group of the stores, of slices and of tiles, that this thread has started since its
/// last group.
#[inline(always)]
pub fn commit() {
    // SAFETY: it touches no memory.
    unsafe { ptx!("cp.async.bulk.commit_group;") }
}

/// Waits until at most the newest `PENDING` of this thread's groups still read shared memory.
/// That is enough to refill it, or to leave the kernel.
#[inline(always)]
pub fn wait_until_read<const PENDING: usize>() {
    // SAFETY: it only waits.
    unsafe { ptx!("cp.async.bulk.wait_group.read {};", const PENDING) }
}

/// Waits until at most the newest `PENDING` of this thread's groups still write global memory.
#[inline(always)]
pub fn wait<const PENDING: usize>() {
    // SAFETY: it only waits.
    unsafe { ptx!("cp.async.bulk.wait_group {};", const PENDING) }
}
