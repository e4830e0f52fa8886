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

/// Sets `counts[b]` to the number of elements in bin `b`. Dynamic shared memory holds a power of
/// two of copies of the bins. With none, it adds to `counts` directly and does not clear them.
#[kernel(block = THREADS, overlap)]
pub fn count<T: Element, B: Binning<T>>(
    binning: B,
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
        let (bin, copies) = (|item| binning.bin(item).min(bins), tallies.len() as u32 / bins);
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
    let thread = block().rank();
    let copy = |turn: u32| (thread as u32).wrapping_add(turn) & (copies - 1);
    tallies.iter().skip(thread).step_by(THREADS).for_each(|tally| tally.store(0, Relaxed));
    if grid().block_rank() == 0 {
        counts.iter().skip(thread).step_by(THREADS).for_each(|count| count.store(0, Relaxed));
    }
    block().sync();
    gate.open();

    sweep::<T, THREADS>(x, |_, item| {
        let at = bin(item).wrapping_mul(copies).wrapping_add(copy(0));
        if let Some(tally) = tallies.get(at as usize) {
            tally.fetch_add(1, Relaxed);
        }
    });

    gate.wait();
    for bin in (thread as u32..counts.len() as u32).step_by(THREADS) {
        let tally = |turn| tallies[(bin * copies + copy(turn)) as usize].load(Relaxed);
        let total: u32 = (0..copies).map(tally).sum();
        if total > 0 {
            counts[bin as usize].fetch_add(total.into(), Relaxed);
        }
    }
    gate.leave();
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
