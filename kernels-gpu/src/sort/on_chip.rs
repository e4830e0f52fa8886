//! Sorts a segment that fits in one block's shared memory.
//!
//! A counting sort into about as many bins as there are keys leaves each key near its place.
//! Threads then sort overlapping windows until all is in order. Keys too clustered for that
//! are merged. Pairs carry their first place as a tag, which breaks ties and finds the value.

use core::array::from_fn;
use core::sync::atomic::Ordering::Relaxed;

use warpsmith::Pod;
use warpsmith::atomic::{Atomic, BlockScope};
use warpsmith::prelude::*;

use super::key::{Coding, Scale, Word};
use super::merge_path::Runs;
use super::network::{self, Given};
use super::tile::{Columns, Rows, THREADS, extremes, me, sum_below, within};

const BINS_PER_THREAD: usize = 8;
const BIN_BITS: u32 = (THREADS * BINS_PER_THREAD).ilog2();
const TAG_BITS: u32 = 13;

/// The shared memory for each thread in which bins and words take turns. Values and tags follow.
const fn word_bytes<K>(rows: usize) -> usize {
    let (words, bins) = (rows * size_of::<K>(), BINS_PER_THREAD * size_of::<u32>());
    if words > bins { words } else { bins }
}

#[cfg(not(target_os = "cuda"))]
pub(super) const fn shared_bytes<K, V>(pairs: bool, shape: super::tile::Shape) -> usize {
    let rest = if pairs { size_of::<V>() + size_of::<u16>() } else { 0 };
    shape.threads * word_bytes::<K>(shape.rows) + shape.items() * rest
}

/// A key's word, and its tag.
pub(super) type Tagged<K> = (K, u32);

#[inline(always)]
fn less<K: Word>(a: &Tagged<K>, b: &Tagged<K>) -> bool {
    if K::WIDTH == 32 {
        let joined = |item: &Tagged<K>| u64::from(item.0.bits_from(0)) << 32 | u64::from(item.1);
        return joined(a) < joined(b);
    }
    (a.0 < b.0) | (a.0 == b.0) & (a.1 < b.1)
}

/// Sorts a thread's own items. Without `PAIRS` the tags are ignored.
#[inline(always)]
pub(super) fn sort_tagged<K: Word, const N: usize, const PAIRS: bool>(
    items: &mut [Tagged<K>; N],
    given: Given,
) {
    network::sort(items, given, |a, b| match PAIRS {
        true if less(&b, &a) => (b, a),
        true => (a, b),
        false => ((Ord::min(a.0, b.0), 0), (Ord::max(a.0, b.0), 0)),
    });
}

#[derive(Clone, Copy)]
struct Stage<'a, K, const PAIRS: bool> {
    words: &'a Cells<K>,
    tags: &'a Cells<u16>,
}

impl<K: Word, const PAIRS: bool> Stage<'_, K, PAIRS> {
    #[inline(always)]
    fn get(self, at: usize) -> Tagged<K> {
        (self.words.get(at), if PAIRS { self.tags.get(at).into() } else { 0 })
    }

    #[inline(always)]
    fn set(self, at: usize, (word, tag): Tagged<K>) {
        self.words.set(at, word);
        if PAIRS {
            self.tags.set(at, tag as u16);
        }
    }

    #[inline(always)]
    fn window<const N: usize>(self, start: usize) -> Self {
        let tags = if PAIRS { self.tags.slice(start..start + N) } else { self.tags };
        Self { words: self.words.slice(start..start + N), tags }
    }

    #[inline(always)]
    fn set_all<const N: usize>(self, items: [Tagged<K>; N]) {
        for (at, item) in items.into_iter().enumerate() {
            unroll!();
            self.set(at, item);
        }
    }
}

/// Sorts `from`, of up to `N` items a thread, into `to`, which may be the same. An odd `N` keeps
/// the threads' windows in different banks.
#[inline(always)]
pub(super) fn sort<K: Word, V: Pod, const N: usize, const PAIRS: bool>(
    from: Columns<K, V, PAIRS>,
    to: Columns<K, V, PAIRS>,
    coding: Coding,
) {
    let (keys, values) = from.load(Rows::<N>::of(from.keys.len()));
    sort_loaded(keys, values, to, coding);
}

/// [`sort`] for the threads' rows of as many items as `to` has.
#[inline(always)]
pub(super) fn sort_loaded<K: Word, V: Pod, const N: usize, const PAIRS: bool>(
    keys: [K; N],
    values: [V; N],
    to: Columns<K, V, PAIRS>,
    coding: Coding,
) {
    let (len, capacity) = (to.keys.len(), block().size() * N);
    assert!(!PAIRS || capacity < 1 << TAG_BITS, "a tag cannot number so many items");
    let (words, halves, staged) = (dynamic_shared!(K), dynamic_shared!(u16), dynamic_shared!(V));
    let values_at = block().size() * word_bytes::<K>(N);
    let tags_at = (values_at + capacity * size_of::<V>()) / size_of::<u16>();
    let staged =
        if PAIRS { staged.slice(values_at / size_of::<V>()..).slice(..capacity) } else { staged };
    let tags = if PAIRS { halves.slice(tags_at..).slice(..capacity) } else { halves };
    let stage = Stage::<K, PAIRS> { words: words.slice(..capacity), tags };

    let (rows, words) = (Rows::<N>::of(len), coding.encode_all(keys));
    let (mut low, mut high) = (K::ONES, K::from(0));
    rows.for_each(|row| (low, high) = (Ord::min(low, words[row]), Ord::max(high, words[row])));
    block().sync();
    clear_bins();
    let [low, high] = extremes(low, high);
    if low == high {
        return to.store(rows, [coding.decode(low); N], values);
    }
    if PAIRS {
        rows.store(staged, |row| values[row]);
    }
    let (sorted, tags): ([K; N], [u32; N]);
    if PAIRS && (high - low).headroom() >= TAG_BITS {
        // The tags fit below the bits that differ, so the pairs sort as fast as keys alone.
        let joined = from_fn(|row| (words[row] - low) << TAG_BITS | K::from(rows.place(row)));
        let range = [K::from(0), (high - low) << TAG_BITS | K::from((1 << TAG_BITS) - 1)];
        let places = place_by_bin(&joined, rows, range);
        let stage = Stage::<K, false> { words: stage.words, tags: stage.tags };
        finish(stage, len, rows, places, |row| joined[row]);
        let joined = rows.load(stage.words);
        sorted = joined.map(|word| low + (word >> TAG_BITS));
        tags = joined.map(|word| word.bits_from(0) % (1 << TAG_BITS));
    } else {
        let places = place_by_bin(&words, rows, [low, high]);
        finish(stage, len, rows, places, |row| words[row]);
        sorted = rows.load(stage.words);
        tags = if PAIRS { rows.load(stage.tags).map(u32::from) } else { [0; N] };
    }
    let sorted = coding.decode_all(sorted);
    rows.store(to.keys, |row| sorted[row]);
    if PAIRS {
        rows.store(to.values, |row| staged.get(within(tags[row], capacity)));
    }
}

/// Stages each row's word at its place, which is nearly right, and sorts the stage.
#[inline(always)]
fn finish<K: Word, const N: usize, const PAIRS: bool>(
    stage: Stage<K, PAIRS>,
    len: usize,
    rows: Rows<N>,
    places: [u32; N],
    word: impl Fn(usize) -> K,
) {
    let capacity = stage.words.len();
    rows.for_each(|row| stage.set(within(places[row], capacity), (word(row), rows.place(row))));
    // A window may reach past the end, where it must find items that sort last.
    if me().thread < N && len + me().thread < capacity {
        stage.set(len + me().thread, (K::ONES, u16::MAX.into()));
    }
    block().sync();
    if !sort_windows::<K, N, PAIRS>(stage, len) {
        merge_windows::<K, N, PAIRS>(stage, len as u32);
    }
}

/// This thread's bins, as two `Wide`s.
macro_rules! my_bins {
    ($name:ident) => {
        let all = dynamic_shared!(Wide<u32>);
        let $name = all.slice(me().thread * 2..me().thread * 2 + 2);
    };
}

#[inline(always)]
fn clear_bins() {
    my_bins!(mine);
    (0..mine.len()).for_each(|half| mine.set(half, Wide([0; 4])));
}

/// Gives each word a place, so that those of lower bins come first.
#[inline(always)]
fn place_by_bin<K: Word, const N: usize>(words: &[K; N], rows: Rows<N>, range: [K; 2]) -> [u32; N] {
    let (count, bins) =
        (block().size() * BINS_PER_THREAD, dynamic_shared!(atomic Atomic<u32, BlockScope>));
    let (bins, scale) = (&bins[..count], Scale::<K, BIN_BITS>::new(range, count as u32));
    // A bin and a rank in it share a register.
    let ranked = rows.map(|row, has| {
        let bin = within(scale.bin(if has { words[row] } else { words[0] }), count);
        bins[bin].fetch_add(has.into(), Relaxed) << BIN_BITS | bin as u32
    });
    block().sync();

    my_bins!(mine);
    let counts = [mine.get(0).0, mine.get(1).0];
    let mut start = sum_below(counts.as_flattened().iter().sum());
    for (half, counts) in counts.into_iter().enumerate() {
        let starts = counts.map(|count| {
            start += count;
            start - count
        });
        mine.set(half, Wide(starts));
    }
    block().sync();
    let start_of = |ranked: u32| bins[within(ranked % (1 << BIN_BITS), count)].load(Relaxed);
    let place = |ranked: u32| start_of(ranked) + (ranked >> BIN_BITS);
    let places = if rows.has(0) { ranked.map(place) } else { ranked };
    block().sync();
    places
}

/// Sorts windows of `N`, then windows between those, then if need be the first again. Says
/// whether that sorted all.
#[inline(always)]
fn sort_windows<K: Word, const N: usize, const PAIRS: bool>(
    stage: Stage<K, PAIRS>,
    len: usize,
) -> bool {
    let own = me().thread * N;
    let falls = |at: usize| (1..len).contains(&at) && less(&stage.get(at), &stage.get(at - 1));
    sort_window::<K, N, PAIRS>(stage, len, own, Given::Nothing);
    sort_window::<K, N, PAIRS>(stage, len, own + N / 2, Given::LongThenShort);
    if !block().any(falls(own + N / 2)) {
        return true;
    }
    sort_window::<K, N, PAIRS>(stage, len, own, Given::ShortThenLong);
    !block().any(falls(own))
}

/// It ends in a barrier.
#[inline(always)]
fn sort_window<K: Word, const N: usize, const PAIRS: bool>(
    stage: Stage<K, PAIRS>,
    len: usize,
    start: usize,
    given: Given,
) {
    if start < len && start + N <= stage.words.len() {
        let window = stage.window::<N>(start);
        let mut items: [_; N] = from_fn(|at| window.get(at));
        sort_tagged::<K, N, PAIRS>(&mut items, given);
        window.set_all(items);
    }
    block().sync();
}

/// Merges sorted windows of `N`.
#[inline(always)]
fn merge_windows<K: Word, const N: usize, const PAIRS: bool>(stage: Stage<K, PAIRS>, len: u32) {
    let (start, mut doublings) = ((me().thread * N) as u32, 0);
    let item = |at: u32| stage.get(within(at, stage.words.len()));
    while (N as u32) << doublings < len {
        let mut items = [(K::ONES, 0); N];
        if start < len {
            items = Runs::around(start, N as u32, doublings, len).merged(start, item, less);
        }
        block().sync();
        if start < len {
            stage.window::<N>(start as usize).set_all(items);
        }
        block().sync();
        doublings += 1;
    }
}
