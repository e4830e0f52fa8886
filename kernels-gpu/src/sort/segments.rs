//! The kernels that a segmented sort runs ahead of the radix sort.
//!
//! The first sorts the tiny segments, a thread each, and lists the rest by class of length. The
//! second sorts one class, a block each. What no class holds goes in the radix sort's lists.

use core::array::from_fn;
use core::sync::atomic::Ordering::Relaxed;

use warpsmith::atomic::Atomic;
use warpsmith::prelude::*;
use warpsmith::{Pod, WARP_SIZE};

use super::key::{Coding, Word};
use super::network::Given;
use super::on_chip;
use super::pieces::check_segment;
use super::tile::{Columns, THREADS, part, store, within};
use super::work::{COUNTERS, Job, Lists, Plan, my_entries};
use crate::Element;

/// The longest segment that one thread sorts.
pub(super) const TINY: usize = 32;
/// Class `c` is sorted by blocks of `32 << c` threads.
pub(super) const CLASSES: usize = 4;
/// The threads of a block of [`sort_tiny`].
pub const TINY_THREADS: usize = 64;
/// The items of a warp's tiny segments, at most.
const SPAN: usize = WARP_SIZE * TINY;

/// The longest segment of a class.
#[inline(always)]
pub(super) fn class_limit(class: usize, plan: &Plan) -> u32 {
    (plan.listed_items * WARP_SIZE as u32) << class
}

/// Sorts the tiny segments, and lists class `c` from `listed[class_starts[c]]` on.
#[kernel(block = TINY_THREADS, overlap)]
#[allow(clippy::too_many_arguments)]
pub fn sort_tiny<K: Word, V: Element, const PAIRS: bool>(
    keys: &Cells<K>,
    values: &Cells<V>,
    offsets: &[u32],
    counters: &[Atomic<u32>],
    jobs: &Cells<Wide<u32>>,
    listed: &Cells<[u32; 2]>,
    class_starts: [u32; CLASSES],
    plan: Plan,
) {
    let edge = |index: usize| offsets[index.min(offsets.len() - 1)];
    let (start, end) = (edge(grid().rank()), edge(grid().rank() + 1));
    check_segment(start.into(), end.into(), keys.len() as u64);
    let (len, lane) = (end - start, warp().rank());

    if warp().any(len as usize > TINY) {
        let mut is_listed = len as usize <= TINY;
        for (class, class_start) in class_starts.into_iter().enumerate() {
            let joins = !is_listed && len <= class_limit(class, &plan);
            let (lanes, mut first) = (warp().ballot(joins), 0);
            if lane == 0 && lanes != 0 {
                first = counters[COUNTERS + class].fetch_add(lanes.count_ones(), Relaxed);
            }
            let entry = warp().shuffle(first, 0) + (lanes & !(u32::MAX << lane)).count_ones();
            if joins {
                listed.set((class_start + entry) as usize, [start, len]);
            }
            is_listed |= joins;
        }
        if !is_listed {
            Lists::of_level(0, counters, jobs, &plan).push(Job::new(start, len, &plan));
        }
    }

    let len = if len as usize <= TINY { len } else { 0 };
    if !warp().any(len > 1) {
        return;
    }
    let first = warp().shuffle(start, 0);
    let segments =
        WarpSegments { first, span: warp().shuffle(end, WARP_SIZE - 1) - first, start, len };
    let mut items = [(K::ONES, 0); TINY];
    segments.edit(keys, shared!([K; TINY_THREADS * TINY]), |mine| {
        let last = plan.coding.decode(K::ONES);
        let keys = from_fn(|at| if at < mine.len() { mine.get(at) } else { last });
        let words: [K; TINY] = plan.coding.encode_all(keys);
        items = from_fn(|at| (words[at], at as u32));
        on_chip::sort_tagged::<K, TINY, PAIRS>(&mut items, Given::Nothing);
        store(mine, plan.coding.decode_all(items.map(|(word, _)| word)), |at| at);
    });
    if PAIRS {
        segments.edit(values, shared!([V; TINY_THREADS * TINY]), |mine| {
            if !mine.is_empty() {
                store(mine, items.map(|(_, tag)| mine.get(within(tag, mine.len()))), |at| at);
            }
        });
    }
}

/// The items that a warp's segments span, and this lane's segment.
#[derive(Clone, Copy)]
struct WarpSegments {
    first: u32,
    span: u32,
    start: u32,
    len: u32,
}

impl WarpSegments {
    /// Lends each lane its segment: in shared memory, unless long segments lie among them.
    #[inline(always)]
    fn edit<T: Pod>(self, items: &Cells<T>, stages: &Cells<T>, edit: impl FnOnce(&Cells<T>)) {
        let is_staged = self.span as usize <= SPAN;
        let staged = if is_staged { self.span } else { 0 };
        let all = part(items, self.first, staged);
        let stage = part(stages, (block().warp_rank() * SPAN) as u32, staged);
        copy_by_warp(all, stage);
        warp().sync();
        let (cells, start) =
            if is_staged { (stage, self.start - self.first) } else { (items, self.start) };
        edit(part(cells, start, self.len));
        warp().sync();
        copy_by_warp(stage, all);
    }
}

#[inline(always)]
fn copy_by_warp<T: Pod>(from: &Cells<T>, to: &Cells<T>) {
    const ROWS: usize = 10;
    let mut next = warp().rank();
    while next < from.len() {
        unroll!(1);
        let places: [usize; ROWS] = from_fn(|row| next + row * WARP_SIZE);
        let items = places.map(|at| if at < from.len() { from.get(at) } else { T::zeroed() });
        store(to, items, |row| places[row]);
        next += ROWS * WARP_SIZE;
    }
}

/// Sorts the first `count[0]` segments of `listed`, each of up to `N` items a thread.
#[kernel(max_threads = THREADS, min_blocks = 2, overlap)]
pub fn sort_listed<K: Word, V: Element, const PAIRS: bool, const N: usize>(
    keys: &Cells<K>,
    values: &Cells<V>,
    listed: &[[u32; 2]],
    count: &[u32],
    coding: Coding,
) {
    let (all, listed) = (Columns::<K, V, PAIRS> { keys, values }, &listed[..count[0] as usize]);
    for entry in my_entries(listed.len() as u32) {
        let [start, len] = listed[entry as usize];
        on_chip::sort::<K, V, N, PAIRS>(all.part(start, len), all.part(start, len), coding);
    }
}
