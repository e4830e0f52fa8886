//! A ring of stages in shared memory, which one thread has the copy engine fill and other warps
//! read. Needs `sm_90`.
//!
//! A stage is a value. The producer gets an [`EmptyStage`] and spends it on filling it; each
//! consumer gets a [`FullStage`], and hands it back by dropping it.
//!
//! In a cluster the blocks' pipelines move together: a stage is empty once the consumers of every
//! block have handed it back, so any block may multicast into it.
//!
//! ```
//! # use warpsmith_device::prelude::*;
//! use warpsmith_device::pipeline::Pipeline;
//! use warpsmith_device::{TensorMap, Tile, arch::Arch, pipeline};
//!
//! type Ring = Pipeline<Tile<[f32; 32]>, 4>;
//!
//! #[kernel(block = 64, requires = Arch::SM_90)] // launched with `.shared::<u8>(Ring::ROOM)`
//! pub fn sum_columns(rows: &TensorMap<[f32; 32]>, count: i32, sums: &Cells<f32>) {
//!     let bytes = dynamic_shared!(u8);
//!     let (mut producer, mut consumer) = pipeline!(Ring, &mut { bytes }, 1);
//!     let lane = warp().rank();
//!     if block().warp_rank() == 0 {
//!         sums.set(lane, (0..count).map(|_| consumer.wait().get([lane])).sum());
//!     } else if warp().elect() {
//!         for row in 0..count {
//!             producer.wait().fill(|tile, loaded| rows.load(tile, [32 * row], loaded));
//!         }
//!     }
//! }
//! ```

use core::marker::PhantomData;
use core::ops::Deref;

use super::tile::take;
use super::tile_shape::Tiling;
use super::{Mbarrier, Mbarriers, Phase, Swizzle, Tile, TileShape};
use crate::kernel::sealed::Sealed;
use crate::memory::shared::Bytes;
use crate::runtime::panic_with_values;
use crate::{Cells, block, cluster, unroll, warp};

/// Sets up a [`Pipeline`](crate::pipeline::Pipeline), and gives its two ends:
/// `pipeline!(Type, &mut bytes, consumer_warps)`.
///
/// It takes the stages from the front of `bytes`, as [`Tiles::take_from`](crate::Tiles::take_from)
/// does, and waits for the cluster, so every thread must reach it, once. `consumer_warps` is how
/// many warps of each block take every stage. Panics unless that is from one to all of them.
#[macro_export]
macro_rules! pipeline {
    ($pipeline:ty, $bytes:expr, $consumer_warps:expr) => {
        <$pipeline>::declared_at($bytes, $consumer_warps, || ())
    };
}

/// What suits every swizzle.
const ALIGN: usize = 1024;

/// What a stage holds: a [`Tile`], or pairs and arrays of them.
pub trait Payload: Sealed<Tiling> + Copy {
    /// The bytes that fill it.
    const BYTES: usize;

    /// The bytes from its start to that of whatever follows.
    #[doc(hidden)]
    const STRIDE: usize;

    /// # Safety
    ///
    /// `offset` is a multiple of 1,024, and the room that starts at `room` has `STRIDE` bytes there.
    #[doc(hidden)]
    unsafe fn at(room: Tile<()>, offset: u32) -> Self;
}

impl<S, W> Sealed<Tiling> for Tile<S, W> {}

impl<S: TileShape, W: Swizzle> Payload for Tile<S, W> {
    const BYTES: usize = Self::BYTES;
    const STRIDE: usize = Self::BYTES.next_multiple_of(ALIGN);

    #[inline(always)]
    unsafe fn at(room: Tile<()>, offset: u32) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::past(room, offset) }
    }
}

impl<P, Q> Sealed<Tiling> for (P, Q) {}

impl<P: Payload, Q: Payload> Payload for (P, Q) {
    const BYTES: usize = P::BYTES + Q::BYTES;
    const STRIDE: usize = P::STRIDE + Q::STRIDE;

    #[inline(always)]
    unsafe fn at(room: Tile<()>, offset: u32) -> Self {
        // SAFETY: the two share out the room.
        unsafe { (P::at(room, offset), Q::at(room, offset + P::STRIDE as u32)) }
    }
}

impl<S, W, const N: usize> Sealed<Tiling> for [Tile<S, W>; N] {}

impl<S: TileShape, W: Swizzle, const N: usize> Payload for [Tile<S, W>; N] {
    const BYTES: usize = N * Tile::<S, W>::BYTES;
    const STRIDE: usize = N * <Tile<S, W> as Payload>::STRIDE;

    #[inline(always)]
    unsafe fn at(room: Tile<()>, offset: u32) -> Self {
        // SAFETY: the tiles share out the room.
        core::array::from_fn(|index| unsafe {
            Tile::past(room, offset + (index * Self::STRIDE / N) as u32)
        })
    }
}

/// `STAGES` stages that each hold a `P`. [`pipeline!`](crate::pipeline!) makes one.
pub struct Pipeline<P, const STAGES: usize> {
    room: Tile<()>,
    full: Mbarriers<STAGES>,
    empty: Mbarriers<STAGES>,
    next: u32,
    phase: Phase,
    payload: PhantomData<P>,
}

impl<P: Payload, const STAGES: usize> Bytes for Pipeline<P, STAGES> {
    const SIZE: usize = {
        assert!(STAGES > 0, "a pipeline needs a stage");
        assert!(STAGES * P::STRIDE <= 227 << 10, "the stages must fit in shared memory");
        STAGES * P::STRIDE
    };
    const ALIGN: usize = ALIGN;
}

impl<P: Payload, const STAGES: usize> Pipeline<P, STAGES> {
    /// The most bytes of dynamic shared memory that it takes.
    pub const ROOM: usize = Self::SIZE + ALIGN - 1;

    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn declared_at<Site>(
        bytes: &mut &Cells<u8>,
        consumer_warps: usize,
        _: Site,
    ) -> (Producer<P, STAGES>, Consumer<P, STAGES>) {
        let (room, warps) = (take::<Self, _, _>(bytes), block().warp_count());
        if consumer_warps == 0 || consumer_warps > warps {
            panic_with_values(
                "{0} of a block's {1} warps cannot be consumers",
                consumer_warps,
                warps,
            );
        }
        let [full, empty] =
            Mbarriers::sets::<2, Site>([1, (consumer_warps * cluster().size()) as u32]);
        if cluster().size() > 1 {
            cluster().meet();
        }
        let end = |phase| Self { room, full, empty, next: 0, phase, payload: PhantomData };
        (Producer { ring: end(Phase::BEFORE_FIRST), is_used: false }, Consumer(end(Phase::FIRST)))
    }

    /// Waits for the next stage's barrier among `awaited`. Gives the stage, and its barrier among
    /// `other`.
    #[inline(always)]
    fn wait(&mut self, awaited: Mbarriers<STAGES>, other: Mbarriers<STAGES>) -> (P, Mbarrier) {
        let index = self.next;
        // SAFETY: `advance` wraps it.
        unsafe { core::hint::assert_unchecked((index as usize) < STAGES) };
        awaited.at(index as usize).wait(self.phase);
        self.advance();
        // SAFETY: room was taken for all the stages.
        (unsafe { P::at(self.room, index * P::STRIDE as u32) }, other.at(index as usize))
    }

    #[inline(always)]
    fn advance(&mut self) {
        let is_last = self.next as usize == STAGES - 1;
        (self.next, self.phase) =
            if is_last { (0, self.phase.next()) } else { (self.next + 1, self.phase) };
    }
}

/// The end of a pipeline that one thread of each block uses. In a cluster, that thread's drop
/// of it waits until all stages are handed back, so that the block outlasts the others' arrivals.
pub struct Producer<P: Payload, const STAGES: usize> {
    ring: Pipeline<P, STAGES>,
    is_used: bool,
}

/// The end of a pipeline that each consumer warp uses, with all its lanes.
pub struct Consumer<P, const STAGES: usize>(Pipeline<P, STAGES>);

impl<P: Payload, const STAGES: usize> Producer<P, STAGES> {
    /// Waits until every consumer has handed the next stage back.
    #[inline(always)]
    pub fn wait(&mut self) -> EmptyStage<P> {
        self.is_used = true;
        let (payload, full) = self.ring.wait(self.ring.empty, self.ring.full);
        EmptyStage { payload, full }
    }

    /// Leaves the next stage to another thread. Up to `STAGES` threads may so take equal turns,
    /// when one cannot start the copies fast enough.
    #[inline(always)]
    pub fn skip(&mut self) {
        self.ring.advance();
    }
}

impl<P: Payload, const STAGES: usize> Drop for Producer<P, STAGES> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_used && cluster().size() > 1 {
            for _ in 0..STAGES {
                unroll!(1);
                let _ = self.wait();
            }
        }
    }
}

impl<P: Payload, const STAGES: usize> Consumer<P, STAGES> {
    /// Waits until the next stage is full.
    #[inline(always)]
    pub fn wait(&mut self) -> FullStage<P> {
        let (payload, empty) = self.0.wait(self.0.full, self.0.empty);
        FullStage { payload, empty }
    }
}

/// A stage that nobody reads.
#[must_use = "the consumers wait until it is filled"]
pub struct EmptyStage<P> {
    payload: P,
    full: Mbarrier,
}

impl<P: Payload> EmptyStage<P> {
    /// Calls `load` with the stage's tiles and the barrier for its copies. The stage is full once
    /// copies from this block or others have written each of its bytes.
    #[inline(always)]
    pub fn fill(self, load: impl FnOnce(P, Mbarrier)) {
        self.fill_partly(P::BYTES, load);
    }

    /// Like [`fill`](Self::fill), when the copies come to only `bytes`. The rest stays as it was.
    #[inline(always)]
    pub fn fill_partly(self, bytes: usize, load: impl FnOnce(P, Mbarrier)) {
        self.full.arrive_expecting(bytes);
        load(self.payload, self.full);
    }
}

/// A stage that this warp may read, and which dereferences to its tiles. The whole warp drops it
/// together, after the tensor cores too have finished with it.
#[must_use = "dropping a stage hands it back"]
pub struct FullStage<P> {
    payload: P,
    empty: Mbarrier,
}

impl<P> Deref for FullStage<P> {
    type Target = P;

    #[inline(always)]
    fn deref(&self) -> &P {
        &self.payload
    }
}

impl<P> Drop for FullStage<P> {
    #[inline(always)]
    fn drop(&mut self) {
        warp().sync();
        if warp().rank() < cluster().size() {
            self.empty.arrive_awaited_at(warp().rank());
        }
    }
}
