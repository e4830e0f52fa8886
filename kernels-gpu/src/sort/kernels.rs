//! The radix sort: one cooperative kernel that splits segments until they fit on chip.

use warpsmith::atomic::Atomic;
use warpsmith::prelude::*;

use super::digits::{self, Digits, ROW, Survey};
use super::key::Word;
use super::scatter::scatter;
use super::tile::{Columns, Rows, THREADS, me, part, sum_below};
use super::work::{Job, Lists, Plan, my_entries};
use super::{on_chip, one_split};
use crate::Element;

/// Sorts the whole of `keys`, or the segments in the first level's lists.
///
/// A short whole tries [`one_split`] first. Otherwise each level moves its segments between the
/// caller's buffers and the spare ones, and leaves end in the caller's. A thread holds `LEAF` items
/// of a leaf, `TILE` in that one split, and `MOVED`, which is no more, in a level.
#[kernel(block = THREADS, min_blocks = 2)]
#[allow(clippy::too_many_arguments)]
pub fn radix_sort<
    K: Word,
    V: Element,
    const PAIRS: bool,
    const LEAF: usize,
    const TILE: usize,
    const MOVED: usize,
>(
    keys: &Cells<K>,
    values: &Cells<V>,
    spare_keys: &Cells<K>,
    spare_values: &Cells<V>,
    counters: &[Atomic<u32>],
    jobs: &Cells<Wide<u32>>,
    counts: &Cells<Wide<u32>>,
    surveys: &Cells<Survey<K>>,
    ends: &Cells<u16>,
    zeros: &[Atomic<u32>],
    plan: Plan,
) {
    let home = Columns::<K, V, PAIRS> { keys, values };
    let spare = Columns { keys: spare_keys, values: spare_values };
    if !plan.is_whole && Lists::of_level(0, counters, jobs, &plan).counts() == (0, 0) {
        return;
    }
    if plan.ways > 0 && one_split::sort::<K, V, PAIRS, LEAF, TILE>(home, spare, ends, zeros, &plan)
    {
        return;
    }
    let whole = Job::new(0, keys.len() as u32, &plan);
    for level in 0.. {
        let is_home = level % 2 == 0;
        let (from, to) = if is_home { (home, spare) } else { (spare, home) };
        let lists = Lists::of_level(level, counters, jobs, &plan);
        let next = Lists::of_level(level + 1, counters, jobs, &plan);
        let is_listed = level > 0 || !plan.is_whole;
        let (chunks, leaves) =
            if is_listed { lists.counts() } else { (whole.chunks, u32::from(whole.chunks == 0)) };
        let is_clustered = level > 0;
        let job_of = |entry| if is_listed { lists.chunk(entry) } else { whole };

        for entry in my_entries(leaves) {
            let Job { start, len, .. } = if is_listed { lists.leaf(entry) } else { whole };
            on_chip::sort::<K, V, LEAF, PAIRS>(
                from.part(start, len),
                home.part(start, len),
                plan.coding,
            );
        }
        if chunks == 0 {
            return;
        }
        if grid().rank() == 0 {
            next.clear();
        }
        for entry in my_entries(chunks) {
            let job = job_of(entry);
            let word = digits::sampled_word(part(from.keys, job.start, job.len), plan.coding);
            let survey = digits::survey(word);
            if me().thread == 0 {
                surveys.set(entry as usize, survey);
            }
            let ((start, len), row) = (job.chunk(entry), counts.slice(entry as usize * ROW..));
            let digits = Digits::for_job(survey, job, is_clustered, &plan);
            digits::count::<K, MOVED>(part(from.keys, start, len), digits, plan.coding, row);
        }
        grid().sync();

        for entry in my_entries(chunks) {
            let job = job_of(entry);
            let digits = Digits::for_job(surveys.get(entry as usize), job, is_clustered, &plan);
            let (before, bucket_len) = digits.totals(counts, job, entry);
            let bucket_start = job.start + sum_below(bucket_len);
            let (is_sorted, (start, len)) = (digits.is_one_key(me().thread), job.chunk(entry));
            if block().any(is_sorted && bucket_len == job.len) {
                if !is_home {
                    copy::<K, V, PAIRS, MOVED>(from.part(start, len), to.part(start, len));
                }
                continue;
            }
            if entry == job.first_chunk {
                let is_done = is_sorted && !is_home;
                let joins = is_clustered || digits.is_crowded();
                next.push_buckets(bucket_start, bucket_len, is_done, joins, &plan);
            }
            let (from, to) = (from.part(start, len), to.part(0, keys.len() as u32));
            scatter::<K, V, MOVED, PAIRS>(from, to, digits, plan.coding, bucket_start + before);
        }
        grid().sync();
    }
}

/// Brings home a chunk whose keys are all equal.
#[inline(always)]
fn copy<K: Element, V: Element, const PAIRS: bool, const N: usize>(
    from: Columns<K, V, PAIRS>,
    to: Columns<K, V, PAIRS>,
) {
    let len = from.keys.len() as u32;
    for done in (0..len).step_by(THREADS * N) {
        let [from, to] = [from, to].map(|side| side.part(done, len - done));
        let rows = Rows::<N>::of(from.keys.len());
        let (keys, values) = from.load(rows);
        to.store(rows, keys, values);
    }
}
