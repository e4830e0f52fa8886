//! Copies of single elements from global to shared memory that pass by the registers: `cp.async`.
//!
//! A thread [`start`]s copies, [`commit`]s them as a group, and [`wait`]s for its older groups.
//! Other threads may read what it copied after a barrier. Before `sm_80` a copy is a plain load
//! and store, so the same kernel runs there.
//!
//! ```
//! # use warpsmith_device::prelude::*;
//! use warpsmith_device::async_copy;
//!
//! #[kernel(block = 256)]
//! pub fn reverse_tiles(input: &[f32], output: &Cells<f32>) {
//!     let (tile, t, i) = (shared!([f32; 256]), block().rank(), grid().rank());
//!     async_copy::start(tile, t, input, i);
//!     async_copy::wait_all();
//!     block().sync();
//!     output.set(i, tile.get(255 - t));
//! }
//! ```

mod windows;

use bytemuck::Pod;
pub use windows::{Walk, Windows};

use super::address;
use crate::arch::{self, Arch};
use crate::{Cells, ptx};

/// Starts copying `from[source]` to `to[index]`, which is in shared memory. Panics if either is
/// out of bounds, or in the wrong kind of memory.
///
/// `T` has a size of 4, 8 or 16 bytes, and that alignment. [`Wide`](crate::Wide) is the fastest.
#[inline(always)]
#[track_caller]
pub fn start<T: Pod>(to: &Cells<T>, index: usize, from: &[T], source: usize) {
    let _ = &from[source];
    start_or_zero(to, index, from, source);
}

/// Like [`start`], but fills the element with zeros if `source` is out of bounds.
#[inline(always)]
#[track_caller]
pub fn start_or_zero<T: Pod>(to: &Cells<T>, index: usize, from: &[T], source: usize) {
    const {
        assert!(
            matches!(size_of::<T>(), 4 | 8 | 16) && align_of::<T>() == size_of::<T>(),
            "copy elements of 4, 8 or 16 bytes that are aligned to their size, such as `Wide`"
        );
    }
    let start = address::in_shared(to.as_ptr());
    if !from.is_empty() {
        address::require_global(from.as_ptr());
    }
    if !arch::has(Arch::SM_80) {
        return to.set(index, from.get(source).copied().unwrap_or(T::zeroed()));
    }
    assert!(index < to.len(), "the destination of a copy is out of bounds");
    let to = start + (index * size_of::<T>()) as u32;
    let bytes = if source < from.len() { size_of::<T>() as u32 } else { 0 };
    let from = from.as_ptr().wrapping_add(source);
    macro_rules! copy {
        ($cache:literal) => {
            ptx!(
                concat!("cp.async.", $cache, ".shared.global [{}], [{}], {}, {};"),
                in(reg32) to, in(reg64) from, const size_of::<T>(), in(reg32) bytes,
            )
        };
    }
    // SAFETY: the destination is a cell of shared memory, and the source is in bounds or has none
    // of its bytes read. Both are aligned.
    unsafe {
        // Only the widest copies can pass by the L1 cache.
        if const { size_of::<T>() == 16 } { copy!("cg") } else { copy!("ca") }
    }
}

/// Makes a group of the copies that this thread has started since its last group.
#[inline(always)]
pub fn commit() {
    if arch::has(Arch::SM_80) {
        // SAFETY: it touches no memory.
        unsafe { ptx!("cp.async.commit_group;") }
    }
}

/// Waits until at most the newest `PENDING` of this thread's groups are unfinished.
#[inline(always)]
pub fn wait<const PENDING: usize>() {
    if arch::has(Arch::SM_80) {
        // SAFETY: it only waits.
        unsafe { ptx!("cp.async.wait_group {};", const PENDING) }
    }
}

/// Waits for every copy that this thread has started, in a group or not.
#[inline(always)]
pub fn wait_all() {
    commit();
    wait::<0>();
}
