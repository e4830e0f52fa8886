//! Completes the segments that span several tiles.

use core::ops::Range;

use warpsmith::prelude::*;
use warpsmith::{Pod, WARP_SIZE};

use super::tiles::Segments;

/// The threads of a block.
pub const THREADS: usize = 512;

/// Completes each segment that began before the tile in which it ends, with a thread a tile.
///
/// A warp serves a segment of more tiles than it has lanes, and a block one of more tiles than it
/// has threads. So neither has two to serve.
#[inline(always)]
pub fn add_carries<T: Pod>(
    (segments, tile_len): (Segments, usize),
    carries: &[T],
    (identity, op): (T, impl Fn(T, T) -> T),
    totals: &Cells<T>,
) {
    let (tile, mut segment) = (grid().rank(), 0);
    let (mut from, mut last_part) = (tile, identity);
    if let Some(&[first, open]) = segments.starts.get(tile..tile + 2)
        && first < open
    {
        segment = first as usize;
        last_part = totals.get(segment);
        from = (segments.offset(segment) + segment) / tile_len;
    }
    let fold = |tiles: Range<usize>| {
        let mut total = identity;
        for &carry in &carries[tiles] {
            unroll!(8);
            total = op(total, carry);
        }
        total
    };
    let fold_share = |[from, to]: [usize; 2], rank: usize, among: usize| {
        let share = (to - from).div_ceil(among);
        fold(to.min(from + rank * share)..to.min(from + (rank + 1) * share))
    };

    let span = tile - from;
    let mut before = if (1..=WARP_SIZE).contains(&span) { fold(from..tile) } else { identity };

    let needs_warp = (WARP_SIZE + 1..=THREADS).contains(&span);
    if let owners @ 1.. = warp().ballot(needs_warp) {
        let tiles = warp().shuffle([from, tile], owners.trailing_zeros() as usize);
        let total = warp().reduce(fold_share(tiles, warp().rank(), WARP_SIZE), &op);
        before = if needs_warp { total } else { before };
    }

    let (needs_block, tiles) = (span > THREADS, shared!([[usize; 2]; 1]));
    if needs_block {
        tiles.set(0, [from, tile]);
    }
    if block().any(needs_block) {
        let total = block().reduce(fold_share(tiles.get(0), block().rank(), THREADS), &op);
        before = if needs_block { total } else { before };
    }

    if span > 0 {
        totals.set(segment, op(before, last_part));
    }
}
