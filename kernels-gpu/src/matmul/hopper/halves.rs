//! Adds up the sums of a cluster's two blocks, when each has taken half of one tile's depth.

use warpsmith::prelude::*;
use warpsmith::tensor::{RegisterTile, WARPGROUP_SIZE};
use warpsmith::{Mbarrier, Phase, bulk};

/// The second block sends its sums to the first, which adds them to its own. Returns whether this
/// is the first. `room` holds a tile's sums, and `arrived` takes an arrival from each warp.
///
/// Nothing says when `room` is free again, so a block can do this only once.
#[inline(always)]
pub(super) fn join<const COLUMNS: usize>(
    sums: &mut RegisterTile<f32, COLUMNS>,
    room: &Cells<Wide<f32>>,
    arrived: Mbarrier,
) -> bool {
    let (len, warps) = (32 * COLUMNS / 8, WARPGROUP_SIZE / 32);
    let room = room.slice(..warps * len).slice(block().warp_rank() % warps * len..).slice(..len);
    let quads = sums.as_chunks_mut::<4>().0.iter_mut().zip((warp().rank()..).step_by(32));
    if cluster().rank() == 1 {
        quads.for_each(|(quad, at)| room.set(at, Wide(*quad)));
        bulk::fence();
        warp().sync();
        if warp().elect() {
            bulk::send(0, room, room, arrived);
        }
        return false;
    }
    if warp().elect() {
        arrived.arrive_expecting(size_of_val(room));
    }
    arrived.wait(Phase::FIRST);
    for (quad, at) in quads {
        unroll!();
        quad.iter_mut().zip(room.get(at).0).for_each(|(sum, other)| *sum += other);
    }
    true
}
