//! Chooses each segment's digits from a sample of its keys, and lists its tiles.
//!
//! Equal parts of the sample's range are cheapest to find. If the sample does not fill them
//! evenly, it is sorted and gives splitters, which suit any keys.

use core::array::from_fn;
use core::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;
use warpsmith::atomic::{Atomic, BlockScope};
use warpsmith::prelude::*;

use super::bucket::Sums;
use super::{Bucket, DIGITS, IS_UNSORTED, Level, Split, segment_counter, tile_counter};
use crate::sort::digits::{Digits, sampled_place, widened};
use crate::sort::key::{Coding, Word};
use crate::sort::on_chip;
use crate::sort::tile::{Columns, THREADS, extremes, part};

/// The keys that a thread samples.
const ITEMS: usize = 7;
pub(super) const SAMPLE: usize = THREADS * ITEMS;
/// How far the chi-square of an even sample may exceed its mean: over five standard deviations.
const CHANCE: u32 = 128;
/// Splitters make leaves of less equal lengths, so the last level takes this many more of them.
const MORE_SPLITTERS_PERCENT: u32 = 50;

#[cfg(not(target_os = "cuda"))]
pub(super) const fn shared_bytes<K>() -> usize {
    on_chip::shared_bytes::<K, K>(false, crate::sort::tile::Shape { threads: THREADS, rows: ITEMS })
}

/// Gives each of the level's `segments` a split, and lists its `tiles` with its entry as their note.
/// The first level lists the whole of `keys`, starts all counters, and needs no list of tiles.
#[kernel(block = THREADS, min_blocks = 2, overlap)]
#[allow(clippy::too_many_arguments)]
pub fn choose_digits<K: Word>(
    keys: &[K],
    counters: &Cells<u32>,
    segments: &Cells<Bucket>,
    sums: &[u32],
    samples: &Cells<K>,
    splits: &Cells<Split>,
    splitters: &Cells<K>,
    tiles: &Cells<Bucket>,
    level: Level,
) {
    let (sums, is_first) = (Sums { table: sums, level: &level }, level.index == 0);
    let whole = Bucket { len: keys.len() as u32, ..Bucket::zeroed() };
    // After the first level, half the blocks list the tiles.
    let (blocks, entries) = match is_first {
        true => (1, 1),
        false => (grid().block_count() / 2, counters.get(segment_counter(level.index))),
    };
    let (rank, lists) = (grid().block_rank() % blocks, grid().block_rank() >= blocks);
    let room = samples.slice(rank * SAMPLE..);
    for entry in (rank as u32..entries).step_by(blocks) {
        let segment = if is_first { whole } else { segments.get(entry as usize) };
        if lists {
            list_tiles(Bucket { note: entry, ..segment }, segment.note, sums, tiles);
            continue;
        }
        let stratum = |i: usize| sampled_place(block().rank() * ITEMS + i, SAMPLE, keys.len());
        let sources = if is_first { from_fn(stratum) } else { sampled_sources(&segment, sums) };
        let sample = level.coding.encode_all(sources.map(|at| keys[at.min(keys.len() - 1)]));
        let looks_sorted = block().all(sample.is_sorted());
        let own_splitters = splitters.slice(entry as usize * DIGITS..);
        let split = choose(sample, &segment, &level, room, own_splitters);
        if block().rank() == 0 {
            splits.set(entry as usize, split);
        }
        if block().rank() == 0 && is_first {
            (0..counters.len()).for_each(|counter| counters.set(counter, 0));
            counters.set(IS_UNSORTED, (!looks_sorted).into());
            counters.set(segment_counter(0), 1);
            counters.set(tile_counter(0), whole.len.div_ceil(level.tile));
            segments.set(0, whole);
        }
    }
}

/// Neighbours in the run at a place in this thread's stratum, as finding a run takes a search.
#[inline(always)]
fn sampled_sources(segment: &Bucket, sums: Sums) -> [usize; ITEMS] {
    let place = segment.start + sampled_place(block().rank(), THREADS, segment.len as usize) as u32;
    let run = segment.run(segment.rows_of([place], sums)[0], sums);
    let first = place.min(run.end.saturating_sub(ITEMS as u32)).max(run.start);
    from_fn(|i| (first + (i as u32).min(run.end - 1 - first)).wrapping_add(run.shift) as usize)
}

/// Lists a segment's tiles among those of its siblings, in rounds that each take the same share of
/// every sibling. Blocks that run together then gather neighbouring runs.
#[inline(always)]
fn list_tiles(segment: Bucket, first_row: u32, sums: Sums, tiles: &Cells<Bucket>) {
    const ROUNDS: u32 = 1024;
    let (counts, thread, size) = (shared!([u32; DIGITS]), block().rank(), sums.level.tile);
    if thread < DIGITS {
        let [before, through] = segment.rows.map(|row| sums.before(row, thread as u32));
        let items = |[starts, ends]: [u32; 2]| ends.wrapping_sub(starts);
        counts.set(thread, items(through).wrapping_sub(items(before)).div_ceil(size));
    }
    block().sync();
    let count = segment.len.div_ceil(size);
    for index in (thread as u32..count).step_by(THREADS) {
        let round = ((index + 1) * ROUNDS - 1) / count;
        // The earlier siblings' rows come before this one's, and their share of this round too.
        let listed_before = |digit: u32| match counts.get(digit as usize) {
            count if digit < segment.digit => (count * (round + 1) / ROUNDS).wrapping_sub(count),
            _ if digit == segment.digit => index,
            count => count * round / ROUNDS,
        };
        let entry = (0..DIGITS as u32).map(listed_before).fold(first_row, u32::wrapping_add);
        tiles.set(entry as usize, segment.part(index, size).narrowed(sums));
    }
    block().sync();
}

/// `room` has space to sort the sample in.
#[inline(always)]
fn choose<K: Word>(
    sample: [K; ITEMS],
    segment: &Bucket,
    level: &Level,
    room: &Cells<K>,
    splitters: &Cells<K>,
) -> Split {
    let [low, high] = [Ord::min, Ord::max].map(|best| sample.into_iter().fold(sample[0], best));
    let range = widened(extremes(low, high), SAMPLE);
    let wanted = if level.is_last { segment.len.div_ceil(level.leaf_target) } else { level.fan };
    let wanted = wanted.min(DIGITS as u32);
    // Buckets of one key need no sorting, however long they are.
    let finest = Digits::new(range, DIGITS as u32);
    let digits =
        if level.is_last && finest.is_exact() { finest } else { Digits::new(range, wanted) };
    let has_splitters = !digits.is_exact() && !fills_evenly(sample, digits, wanted);
    if has_splitters {
        let more = if level.is_last { wanted * MORE_SPLITTERS_PERCENT / 100 } else { 0 };
        find_splitters(sample, part(room, 0, SAMPLE as u32), wanted + more, splitters);
    }
    Split {
        range: range.map(Into::into),
        scale: digits.scale_parts(),
        has_splitters: has_splitters.into(),
        row_shift: segment.note.wrapping_sub(segment.start / level.tile),
    }
}

/// Whether the sample passes a chi-square test of having each of `count` digits equally often.
#[inline(always)]
fn fills_evenly<K: Word>(sample: [K; ITEMS], digits: Digits<K>, count: u32) -> bool {
    let counters = shared!(atomic [Atomic<u32, BlockScope>; THREADS]);
    counters[block().rank()].store(0, Relaxed);
    block().sync();
    for word in sample {
        unroll!();
        counters[digits.of(word)].fetch_add(1, Relaxed);
    }
    block().sync();
    let squares = block().sum(counters[block().rank()].load(Relaxed).pow(2));
    squares * count / SAMPLE as u32 <= SAMPLE as u32 + count + CHANCE
}

/// Writes the least word of each digit, so that the first `count` share the sample equally.
/// A word that fills a whole share gets a digit of its own.
#[inline(always)]
fn find_splitters<K: Word>(sample: [K; ITEMS], room: &Cells<K>, count: u32, to: &Cells<K>) {
    let words = Columns::<K, K, false> { keys: room, values: room };
    on_chip::sort_loaded(sample, sample, words, Coding::NONE);
    block().sync();

    let (digit, count) = (block().rank(), DIGITS.min(count as usize));
    let quantile = |digit: usize| match digit {
        0 => K::from(0),
        _ if digit < count => room.get(digit * SAMPLE / count),
        _ => K::ONES,
    };
    if digit < DIGITS {
        let word = quantile(digit);
        let repeats = digit > 0 && word != K::ONES && word == quantile(digit - 1);
        to.set(digit, word + K::from(u32::from(repeats)));
    }
}
