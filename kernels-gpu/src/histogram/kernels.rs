//! The kernels. A block counts in shared memory, in as many copies of the bins as fit, up to one
//! for each lane, and then adds its counts to the output.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use warpsmith::WARP_SIZE;
use warpsmith::atomic::{Atomic, BlockScope};
use warpsmith::prelude::*;

use super::Binning;
use crate::Element;
use crate::sweep::sweep;

/// The threads of a block. Large blocks have fewer counts to add up.
pub const THREADS: usize = 1024;
/// The bins of [`count_bytes`].
pub const BYTE_BINS: usize = 256;
/// The zeros that a launch borrows, to agree on when the output has been cleared.
pub const GATE_WORDS: usize = 2;

type Tally = Atomic<u32, BlockScope>;

/// Sets `counts[b]` to the number of bytes of value `b`.
#[kernel(block = THREADS, overlap)]
pub fn count_bytes(x: &[u8], counts: &[Atomic<u64>], gate: &[Atomic<u32>]) {
    let tallies = shared!(atomic [Tally; BYTE_BINS * WARP_SIZE]);
    count_on_chip(x, u32::from, tallies, WARP_SIZE as u32, &counts[..BYTE_BINS], Gate::new(gate));
}

/// Sets `counts[b]` to the number of elements in bin `b`. Dynamic shared memory holds `copies`,
/// a power of two, of the bins and of one more for what is not counted. With none, it adds to
/// `counts` directly and does not clear them.
#[kernel(block = THREADS, overlap)]
pub fn count<T: Element, B: Binning<T>>(
    binning: B,
    copies: u32,
    x: &[T],
    counts: &[Atomic<u64>],
    gate: &[Atomic<u32>],
) {
    let (tallies, bins) = (dynamic_shared!(atomic Tally), counts.len() as u32);
    if tallies.is_empty() {
        for i in grid().share(x.len()) {
            if let Some(count) = counts.get(binning.bin(x[i]) as usize) {
                count.fetch_add(1, Relaxed);
            }
        }
    } else {
        let bin = |item| binning.bin(item).min(bins);
        count_on_chip(x, bin, tallies, copies, counts, Gate::new(gate));
    }
}

/// A bin's copies are neighbours, so lanes with different copies never meet in a bank.
#[inline(always)]
fn count_on_chip<T: Element>(
    x: &[T],
    bin: impl Fn(T) -> u32,
    tallies: &[Tally],
    copies: u32,
    counts: &[Atomic<u64>],
    gate: Gate,
) {
    // With lengths of 32 bits and places that are clamped, no access needs a branch.
    let (thread, last) = (block().rank() as u32, (tallies.len() - 1) as u32);
    let (tallies, counts) =
        (&tallies[..last as usize + 1], &counts[..counts.len() as u32 as usize]);
    let tally = |bin: u32, turn: u32| {
        let copy = thread.wrapping_add(turn) & (copies - 1);
        &tallies[bin.wrapping_mul(copies).wrapping_add(copy).min(last) as usize]
    };
    if grid().block_rank() == 0 {
        for_each_of(counts, |_, count| count.store(0, Relaxed));
    }
    for_each_of(tallies, |_, tally| tally.store(0, Relaxed));
    block().sync();
    gate.open();

    sweep::<T, THREADS>(x, |_, item| _ = tally(bin(item), 0).fetch_add(1, Relaxed));

    gate.wait();
    // Blocks begin at different bins, and so queue less for the same addresses.
    let (bins, turn) = (counts.len() as u32, grid().block_position().x as u32 * THREADS as u32);
    let first = turn & ((1 << (bins | 1).ilog2()) - 1);
    for_each_of(counts, |nth, _| {
        let bin = (first + nth).min((first + nth).wrapping_sub(bins));
        let mut total = tally(bin, 0).load(Relaxed);
        for turn in 1..copies {
            total += tally(bin, turn).load(Relaxed);
        }
        if total > 0 {
            counts[bin as usize].fetch_add(total.into(), Relaxed);
        }
    });
    gate.leave();
}

/// Visits this thread's share of `all`, which is shorter than 2^31, with the index of each.
#[inline(always)]
fn for_each_of<A>(all: &[A], visit: impl Fn(u32, &A)) {
    let mut at = block().rank() as u32;
    while let Some(item) = all.get(at as usize) {
        unroll!(1);
        visit(at, item);
        at += THREADS as u32;
    }
}

/// Holds blocks back until the first has cleared the output. The last to leave shuts it again.
#[derive(Clone, Copy)]
struct Gate<'a> {
    is_open: &'a Atomic<u32>,
    departures: &'a Atomic<u32>,
}

impl<'a> Gate<'a> {
    /// The thread that minds the gate, which has no bins to add up if they are few.
    const KEEPER: usize = THREADS - 1;

    #[inline(always)]
    fn new(words: &'a [Atomic<u32>]) -> Self {
        Self { is_open: &words[0], departures: &words[1] }
    }

    #[inline(always)]
    fn open(self) {
        if grid().rank() == Self::KEEPER {
            self.is_open.store(1, Release);
        }
    }

    #[inline(always)]
    fn wait(self) {
        while block().rank() == Self::KEEPER && self.is_open.load(Acquire) == 0 {}
        block().sync();
    }

    #[inline(always)]
    fn leave(self) {
        let last = grid().block_count() as u32 - 1;
        if block().rank() == Self::KEEPER && self.departures.fetch_add(1, Relaxed) == last {
            self.is_open.store(0, Relaxed);
            self.departures.store(0, Relaxed);
        }
    }
}
