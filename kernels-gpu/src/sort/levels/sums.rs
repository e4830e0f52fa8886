//! Sums where the runs end over a level's tiles, and lists the buckets that this gives.

use core::array::from_fn;
use core::sync::atomic::Ordering::Relaxed;

use warpsmith::WARP_SIZE;
use warpsmith::atomic::Atomic;
use warpsmith::prelude::*;

use super::leaves::ONLY_COPY;
use super::{
    Bucket, DIGITS, IS_UNSORTED, Level, Split, segment_counter, splitters_of, tile_counter,
};
use crate::sort::key::Word;
use crate::sort::tile::{THREADS, WARPS};
use crate::sort::work::{Job, Lists, Plan, my_entries};

/// The blocks that sum one band of rows, a digit a lane. The grid is a multiple of this.
pub(super) const BAND_BLOCKS: usize = DIGITS / WARP_SIZE;
/// The rows that a thread sums at a time. Their sums fill a sector.
pub(super) const BATCH: usize = 8;

/// Makes [`Sums`](super::bucket::Sums) of `ends`, and lists the buckets in `next`.
///
/// The note of a segment is its first row. The last level also puts buckets that are too long for
/// a leaf in the lists of `plan`.
#[kernel(block = THREADS, min_blocks = 2)]
#[allow(clippy::too_many_arguments)]
pub fn sum_runs<K: Word>(
    counters: &[Atomic<u32>],
    ends: &[u16],
    band_sums: &Cells<u32>,
    sums: &Cells<u32>,
    segments: &[Bucket],
    splits: &[Split],
    splitters: &[K],
    next: &Cells<Bucket>,
    jobs: &Cells<Wide<u32>>,
    level: Level,
    plan: Plan,
) {
    if counters[IS_UNSORTED].load(Relaxed) == 0 {
        return;
    }
    let rows = counters[tile_counter(level.index)].load(Relaxed) as usize;
    scan_rows(&ends[..rows * DIGITS], band_sums, sums.as_wide().1, level.rows as usize);
    grid().sync();

    for entry in my_entries(counters[segment_counter(level.index)].load(Relaxed)) {
        let bucket = my_bucket(segments[entry as usize], sums, &level);
        if !level.is_last {
            let tiles = bucket.len.div_ceil(level.tile);
            let note = reserve(&counters[tile_counter(level.index + 1)], tiles);
            let at = reserve(&counters[segment_counter(level.index + 1)], tiles.min(1));
            if tiles > 0 {
                next.set(at as usize, Bucket { note, ..bucket });
            }
            continue;
        }
        let parts = bucket.len.div_ceil(level.leaf_capacity);
        let first = reserve(&counters[segment_counter(level.index + 1)], parts);
        let bucket = Bucket { note: if parts > 1 { ONLY_COPY } else { 0 }, ..bucket };
        for part in 0..parts {
            unroll!(1);
            next.set((first + part) as usize, bucket.part(part, level.leaf_capacity));
        }
        let digit = bucket.digit as usize;
        if parts > 1 && !is_one_key(&splits[entry as usize], splitters_of(entry, splitters), digit)
        {
            Lists::of_level(0, counters, jobs, &plan).push(Job::new(
                bucket.start,
                bucket.len,
                &plan,
            ));
        }
    }
}

/// Writes each digit's exclusive sums of `ends`, and its total, `stride` after the last digit's.
#[inline(always)]
fn scan_rows(ends: &[u16], band_sums: &Cells<u32>, sums: &Cells<Wide<u32>>, stride: usize) {
    let (band, bands) = (grid().block_rank() / BAND_BLOCKS, grid().block_count() / BAND_BLOCKS);
    let (lane, warp_rank) = (warp().rank(), block().warp_rank());
    let digit = grid().block_rank() % BAND_BLOCKS * WARP_SIZE + lane;
    let all = (ends.len() / DIGITS / BATCH + 1) as u32;
    let share = all.div_ceil((bands * WARPS) as u32);
    let first = (band * WARPS + warp_rank) as u32 * share;
    let batches = first as usize..all.min(first + share) as usize;
    let load = |batch: usize| -> [u32; BATCH] {
        from_fn(|i| ends.get((batch * BATCH + i) * DIGITS + digit).map_or(0, |&end| end.into()))
    };
    let total = |sum: u32, batch: usize| sum.wrapping_add(load(batch).iter().sum());

    let (warp_sums, mut mine) = (shared!([u32; THREADS]), 0);
    for batch in batches.clone() {
        unroll!(4);
        mine = total(mine, batch);
    }
    warp_sums.set(block().rank(), mine);
    block().sync();
    let of_warp = |warp: usize| warp_sums.get(warp * WARP_SIZE + lane);
    let in_band = (0..warp_rank).map(of_warp).fold(0, u32::wrapping_add);
    if warp_rank == WARPS - 1 {
        band_sums.set(band * DIGITS + digit, in_band.wrapping_add(mine));
    }
    grid().sync();

    // The warps share out the earlier bands.
    let of_band = |band: usize| band_sums.get(band * DIGITS + digit);
    warp_sums.set(
        block().rank(),
        (warp_rank..band).step_by(WARPS).map(of_band).fold(0, u32::wrapping_add),
    );
    block().sync();
    let mut sum = (0..WARPS).map(of_warp).fold(in_band, u32::wrapping_add);
    let mut loaded = load(batches.start);
    for batch in batches {
        let before = core::mem::replace(&mut loaded, load(batch + 1)).map(|end| {
            sum = sum.wrapping_add(end);
            sum.wrapping_sub(end)
        });
        // Two lanes trade halves, so that each store covers whole sectors.
        let (side, half) = (lane % 2, |half: usize| from_fn(|i| before[4 * half + i]));
        let (kept, given): ([u32; 4], _) =
            if side == 0 { (half(0), half(1)) } else { (half(1), half(0)) };
        let taken = warp().shuffle_xor(given, 1);
        for owner in 0..2 {
            let at = ((digit - side + owner) * stride + batch * BATCH) / 4 + side;
            sums.set(at, Wide(if owner == side { kept } else { taken }));
        }
    }
}

/// The segment's bucket of this thread's digit, which is empty if there is no such digit.
#[inline(always)]
fn my_bucket(segment: Bucket, sums: &Cells<u32>, level: &Level) -> Bucket {
    let rows = [segment.note, segment.note + segment.len.div_ceil(level.tile)];
    let digit = block().rank().min(DIGITS - 1) as u32;
    let of = |digit: u32| rows.map(|row| sums.get((digit * level.rows + row) as usize));
    let (starts, ends) = (if digit == 0 { [0; 2] } else { of(digit - 1) }, of(digit));
    let [start, end] =
        [starts, ends].map(|[before, through]| segment.start + through.wrapping_sub(before));
    Bucket {
        start,
        len: if block().rank() < DIGITS { end - start } else { 0 },
        rows,
        digit,
        place_shift: start.wrapping_sub(ends[0].wrapping_sub(starts[0])),
        source_shift: segment.start.wrapping_sub(rows[0].wrapping_mul(level.tile)),
        note: 0,
    }
}

/// Takes entries of a list for all the block's threads, in their order, and gives this one's first.
#[inline(always)]
fn reserve(counter: &Atomic<u32>, entries: u32) -> u32 {
    let ((before, all), first) = (block().prefix(entries, u32::wrapping_add), shared!([u32; 1]));
    if block().rank() == 0 {
        first.set(0, counter.fetch_add(all, Relaxed));
    }
    block().sync();
    first.get(0) + before.unwrap_or(0)
}

/// Whether all the keys with this digit are equal.
#[inline(always)]
fn is_one_key<K: Word>(split: &Split, splitters: &[K], digit: usize) -> bool {
    match splitters.get(digit + 1) {
        _ if split.has_splitters == 0 => split.even_digits::<K>().is_one_key(digit),
        Some(&next) => next - splitters[digit] == K::from(1),
        None => splitters[digit] == K::ONES,
    }
}
