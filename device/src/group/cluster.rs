use core::marker::PhantomData;

use super::{ThisThread, block};
use crate::arch::{self, Arch};
use crate::runtime::panic_with_values;
use crate::transfer::address;
use crate::{Dim3, Mbarrier, Phase, Shareable, intrinsics, ptx};

/// The blocks that run together and reach each other's shared memory. Needs `sm_90`.
///
/// `#[kernel(cluster = 2)]` or `cluster = (2, 2)` sets its shape; otherwise each block is a
/// cluster of its own. In such a kernel all the blocks have started before the body does, and
/// each one's shared memory stays until all have returned.
///
/// ```
/// # use warpsmith_device::prelude::*;
/// #[kernel(block = 128, cluster = 2)]
/// pub fn swap_blocks(data: &Cells<f32>) {
///     let (mine, t, i) = (shared!([f32; 128]), block().rank(), grid().rank());
///     mine.set(t, data.get(i));
///     cluster().sync();
///     data.set(i, cluster().peer(cluster().rank() ^ 1, mine).get(t));
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Cluster(ThisThread);

/// The cluster that this thread belongs to.
#[inline(always)]
pub fn cluster() -> Cluster {
    arch::requires(Arch::SM_90, "a cluster");
    Cluster(PhantomData)
}

impl Cluster {
    /// This block's number in the cluster, below [`size`](Self::size).
    #[inline(always)]
    pub fn rank(self) -> usize {
        let rank = intrinsics::cluster_rank() as usize;
        // SAFETY: that is what a rank is.
        unsafe { core::hint::assert_unchecked(rank < self.size()) };
        rank
    }

    /// How many blocks the cluster has.
    #[inline(always)]
    pub fn size(self) -> usize {
        intrinsics::cluster_size() as usize
    }

    /// This block's position in the cluster.
    #[inline(always)]
    pub fn position(self) -> Dim3 {
        [intrinsics::in_cluster_x(), intrinsics::in_cluster_y(), intrinsics::in_cluster_z()].into()
    }

    /// The cluster's position among the grid's clusters.
    #[inline(always)]
    pub fn position_in_grid(self) -> Dim3 {
        [intrinsics::cluster_x(), intrinsics::cluster_y(), intrinsics::cluster_z()].into()
    }

    /// A bit for each block, to multicast to them all.
    #[inline(always)]
    pub fn all_blocks(self) -> u16 {
        ((1u32 << self.size()) - 1) as u16
    }

    /// Waits for every thread of the cluster that has not returned, and makes their earlier
    /// writes visible.
    #[inline(always)]
    pub fn sync(self) {
        self.sync_around(|| ());
    }

    /// Like [`sync`](Self::sync), but costs no fence and passes on no writes. It is enough for the
    /// blocks to use each other's new [`mbarriers!`](crate::mbarriers).
    #[inline(always)]
    pub fn meet(self) {
        intrinsics::cluster_arrive_relaxed();
        intrinsics::cluster_wait();
    }

    /// Arrives at the cluster's barrier, runs `meanwhile`, and then waits. `meanwhile` must not
    /// use the barrier.
    #[inline(always)]
    pub fn sync_around<R>(self, meanwhile: impl FnOnce() -> R) -> R {
        intrinsics::cluster_arrive();
        let result = meanwhile();
        intrinsics::cluster_wait();
        result
    }

    /// The same cells or atomics as `shared`, in the block of `rank`. Panics if there is no such
    /// block, or if `shared` is not in this block's shared memory.
    #[inline(always)]
    #[track_caller]
    pub fn peer<View: Shareable + ?Sized>(self, rank: usize, shared: &View) -> &View {
        let own = core::ptr::from_ref(shared).cast::<View::Element>();
        let address = self.address_in(rank, address::in_shared(own));
        let len = size_of_val(shared).checked_div(size_of::<View::Element>()).unwrap_or(0);
        // SAFETY: the blocks of a cluster lay out shared memory alike, and `leave` keeps it there.
        unsafe { View::view(intrinsics::from_cluster_address(address).cast(), len) }
    }

    /// The same place as `address` in the shared memory of the block of `rank`.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn address_in(self, rank: usize, address: u32) -> u32 {
        let rank = self.checked_rank(rank);
        let mapped;
        // SAFETY: it only computes an address.
        unsafe {
            ptx!(
                "mapa.shared::cluster.u32 {}, {}, {};",
                out(reg32) mapped, in(reg32) address, in(reg32) rank, options(pure, nomem),
            );
        }
        mapped
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn checked_rank(self, rank: usize) -> u32 {
        if rank >= self.size() {
            panic_with_values("there is no block {0} in a cluster of {1}", rank, self.size());
        }
        rank as u32
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn checked(self, blocks: u16) -> u16 {
        if blocks == 0 || blocks & !self.all_blocks() != 0 {
            panic_with_values(
                "the mask {0} names no blocks, or some outside a cluster of {1}",
                blocks.into(),
                self.size(),
            );
        }
        blocks
    }
}

/// What keeps a block's shared memory there until no other block can reach into it.
///
/// A barrier at the end would not do: threads that return early would hold up their block's
/// barriers, and one that calls `sync` too often would take it for its own. So each thread counts
/// itself out, and the last of each block stays, passing barriers, until all blocks are done.
#[repr(C)]
struct Departures {
    /// An `Mbarrier` with an arrival for each block.
    blocks: u64,
    threads: u32,
}

/// The link stage allocates one array for this call, so it must get there uninlined.
#[inline(never)]
fn departures() -> *mut Departures {
    intrinsics::static_shared(const { size_of::<Departures>() }, 16).cast()
}

/// The start of a kernel that has clusters.
#[inline(always)]
pub(crate) fn enter() {
    if block().rank() == 0 {
        Mbarrier::at(departures().cast()).set_up(cluster().size() as u32);
        // SAFETY: no other thread touches it before the barrier.
        unsafe { (*departures()).threads = 0 };
        Mbarrier::show_to_cluster();
    }
    block().sync();
    cluster().meet();
}

/// Its end.
#[inline(always)]
pub(crate) fn leave() {
    let blocks = Mbarrier::at(departures().cast());
    let left: u32;
    // SAFETY: `enter` set the counter up, and only this changes it.
    unsafe {
        // The link stage drops this if the kernel leaves nothing under way in other blocks.
        ptx!("fence.acq_rel.cluster; // departure");
        ptx!(
            "atom.acq_rel.cta.shared.add.u32 {}, [{} + {}], 1;",
            out(reg32) left, in(reg32) blocks.shared_address(),
            const core::mem::offset_of!(Departures, threads),
        );
    }
    if left as usize + 1 == block().size() {
        (0..cluster().size()).for_each(|rank| blocks.arrive_awaited_at(rank));
        cluster().meet();
        while !blocks.has_ended(Phase::FIRST) {
            cluster().meet();
        }
    }
}
