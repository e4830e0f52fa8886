//! Chooses the digits on which a segment is split, and counts them.
//!
//! Digits cut the range of a sample into equal parts, so bits that all keys share cost nothing.
//! Keys outside that range count as its ends. Where the sample crowds at one end, the parts
//! instead grow with their distance from it.

use core::sync::atomic::Ordering::Relaxed;

use warpsmith::atomic::{Atomic, BlockScope};
use warpsmith::prelude::*;

use super::key::{Coding, Scale, Word};
use super::tile::{Rows, THREADS, extremes, me};
use super::work::{Job, Plan};

/// The most digits of a split: one for each thread.
pub(super) const DIGITS: usize = THREADS;
/// The `Wide`s that hold one chunk's counts.
pub(super) const ROW: usize = DIGITS / 4;
/// The fewest digits of a split. They part a sample's ends, so that every split makes progress.
pub(super) const FEWEST_DIGITS: u32 = 8;
const MOST_DIGITS: u32 = DIGITS as u32;

/// The ends of a sample's range, a little widened, and one of the constants below.
pub(super) type Survey<K> = [K; 3];
const SPREAD: u32 = 0;
const CROWDS_LOW: u32 = 1;
const CROWDS_HIGH: u32 = 2;

#[derive(Clone, Copy)]
pub(super) struct Digits<K> {
    range: [K; 2],
    scale: Scale<K, { MOST_DIGITS.ilog2() }>,
    /// If the keys crowd at one end: the mask that makes it the low end.
    crowded: Option<K>,
}

impl<K: Word> Digits<K> {
    /// Growing parts keep this many bits after a distance's first, as a float does.
    const KEPT: u32 = (MOST_DIGITS / K::WIDTH).ilog2();

    #[inline(always)]
    pub fn new(range: [K; 2], count: u32) -> Self {
        Self { range, scale: Scale::new(range, count), crowded: None }
    }

    /// As many as should make leaves of a job.
    #[inline(always)]
    pub fn for_job(
        [low, high, shape]: Survey<K>,
        job: Job,
        is_clustered: bool,
        plan: &Plan,
    ) -> Self {
        let leaves = if is_clustered { MOST_DIGITS } else { job.len.div_ceil(plan.leaf_target) };
        let even = Self::new([low, high], leaves.clamp(FEWEST_DIGITS, MOST_DIGITS));
        let mask = if shape == K::from(CROWDS_HIGH) { K::ONES } else { K::from(0) };
        Self { crowded: (shape != K::from(SPREAD) && !even.is_exact()).then_some(mask), ..even }
    }

    #[inline(always)]
    pub fn is_crowded(self) -> bool {
        self.crowded.is_some()
    }

    /// With its range, this is all of it.
    #[inline(always)]
    pub fn scale_parts(self) -> [u32; 2] {
        self.scale.parts()
    }

    #[inline(always)]
    pub fn from_parts(range: [K; 2], scale: [u32; 2]) -> Self {
        Self { range, scale: Scale::from_parts(range[0], scale), crowded: None }
    }

    /// Whether no two words of the range share a digit.
    #[inline(always)]
    pub fn is_exact(self) -> bool {
        self.scale.is_exact()
    }

    #[inline(always)]
    pub fn of(self, word: K) -> usize {
        let [low, high] = self.range;
        let word = Ord::min(Ord::max(word, low), high);
        let Some(mask) = self.crowded else { return self.scale.bin(word) as usize };
        let distance = (word ^ mask) - Ord::min(low ^ mask, high ^ mask);
        let dropped = (K::WIDTH - Self::KEPT - 1).saturating_sub(distance.headroom());
        (((dropped << Self::KEPT) + distance.bits_from(dropped)) ^ mask.bits_from(0)) as usize
            % DIGITS
    }

    #[inline(always)]
    pub fn of_all<const N: usize>(self, words: [K; N]) -> [u32; N] {
        words.map(|word| self.of(word) as u32)
    }

    /// Whether any key can have this thread's digit.
    #[inline(always)]
    pub fn is_mine_used(self) -> bool {
        me().thread <= self.of(K::ONES)
    }

    /// Whether all the keys with this digit are equal.
    #[inline(always)]
    pub fn is_one_key(self, digit: usize) -> bool {
        let takes_outliers = |end: K, limit: K| end != limit && digit == self.of(end);
        let is_near = |mask: K| (digit as u32 ^ mask.bits_from(0)) % MOST_DIGITS < 2 << Self::KEPT;
        self.crowded.map_or(self.is_exact(), is_near)
            && !takes_outliers(self.range[0], K::from(0))
            && !takes_outliers(self.range[1], K::ONES)
    }

    /// From the counts of a segment's chunks: how many keys have this thread's digit in the
    /// chunks before `entry`, and in all.
    #[inline(always)]
    pub fn totals(self, counts: &Cells<Wide<u32>>, job: Job, entry: u32) -> (u32, u32) {
        const GROUPS: usize = THREADS / ROW;
        let (wides, sums) = (dynamic_shared!(Wide<u32>), dynamic_shared!(u32));
        let (thread, rows) = (me().thread, job.chunks as usize);
        let counts = counts.slice(job.first_chunk as usize * ROW..).slice(..rows * ROW);
        let mine = (entry - job.first_chunk) as usize * ROW;
        let (mut before, mut all) = ([0; 4], [0; 4]);
        let mut next = if thread % ROW * 4 <= self.of(K::ONES) { thread } else { counts.len() };
        while next < counts.len() {
            let loaded: [_; 8] = core::array::from_fn(|i| {
                let at = next + i * THREADS;
                (at < mine, if at < counts.len() { counts.get(at).0 } else { [0; 4] })
            });
            for (is_before, four) in loaded {
                unroll!();
                all = core::array::from_fn(|i| all[i] + four[i]);
                before = core::array::from_fn(|i| before[i] + if is_before { four[i] } else { 0 });
            }
            next += loaded.len() * THREADS;
        }
        block().sync();
        wides.set(thread, Wide(before));
        wides.set(THREADS + thread, Wide(all));
        block().sync();
        let sums = sums.slice(..2 * GROUPS * DIGITS);
        let sum = |first: usize| (0..GROUPS).map(|i| sums.get((first + i) * DIGITS + thread)).sum();
        (sum(0), sum(GROUPS))
    }
}

/// A key from this thread's stratum. Every block finds the same for a segment.
#[inline(always)]
pub(super) fn sampled_word<K: Word>(keys: &Cells<K>, coding: Coding) -> K {
    coding.encode(keys.get(sampled_place(me().thread, THREADS, keys.len())))
}

/// The range of the threads' sampled words, a little widened.
#[inline(always)]
pub(super) fn range_of<K: Word>(word: K) -> [K; 2] {
    block().sync();
    widened(extremes(word, word), THREADS)
}

#[inline(always)]
pub(super) fn survey<K: Word>(word: K) -> Survey<K> {
    let [low, high] = range_of(word);
    let crowds = |distance: K| block().count(distance <= (high - low) >> 5) > THREADS / 2;
    let shape = match (crowds(word - low), crowds(high - word)) {
        (true, _) => CROWDS_LOW,
        (_, true) => CROWDS_HIGH,
        _ => SPREAD,
    };
    [low, high, shape.into()]
}

/// A place in one of `strata` equal parts of `len`, which follows no pattern that keys might.
#[inline(always)]
pub(super) fn sampled_place(stratum: usize, strata: usize, len: usize) -> usize {
    let (stratum, len) = (stratum as u64, len as u64);
    let mixed = (stratum + len).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let jitter = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 44;
    (((stratum << 20 | jitter) * len) >> 20) as usize / strata
}

/// A sample's range, with room for the keys just outside it.
#[inline(always)]
pub(super) fn widened<K: Word>([low, high]: [K; 2], samples: usize) -> [K; 2] {
    let margin = ((high - low) >> (samples.ilog2() - 2)) | K::from(1);
    let lowered = |word: K| word - Ord::min(word, margin);
    [lowered(low), lowered(high ^ K::ONES) ^ K::ONES]
}

/// Counts the digits of a chunk's keys into `row`.
#[inline(always)]
pub(super) fn count<K: Word, const N: usize>(
    mut keys: &Cells<K>,
    digits: Digits<K>,
    coding: Coding,
    row: &Cells<Wide<u32>>,
) {
    let (counters, wides) =
        (dynamic_shared!(atomic Atomic<u32, BlockScope>), dynamic_shared!(Wide<u32>));
    let (counters, thread) = (&counters[..DIGITS], me().thread);
    counters[thread].store(0, Relaxed);
    block().sync();
    while !keys.is_empty() {
        let rows = Rows::<N>::of(keys.len());
        let words = coding.encode_all(rows.load(keys));
        rows.for_each(|row| _ = counters[digits.of(words[row])].fetch_add(1, Relaxed));
        keys = keys.slice(keys.len().min(THREADS * N)..);
    }
    block().sync();
    if thread < ROW {
        row.set(thread, wides.get(thread));
    }
}
