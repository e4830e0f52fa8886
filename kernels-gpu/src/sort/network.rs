//! Sorts and merges a thread's own registers with Batcher's networks.

use warpsmith::prelude::*;

/// The exchanges of the largest network, which has 32 inputs.
const MOST: usize = 191;

/// The pairs to order, in turn, and how many there are.
type Exchanges = ([(usize, usize); MOST], usize);

const fn sorting(len: usize) -> Exchanges {
    let (mut pairs, mut count) = ([(0, 0); MOST], 0);
    let top = len.next_power_of_two() / 2;
    let mut bit = top;
    while bit > 0 {
        let (mut next, mut wanted, mut distance) = (top, 0, bit);
        while distance > 0 {
            let mut i = 0;
            while i + distance < len {
                if i & bit == wanted {
                    pairs[count] = (i, i + distance);
                    count += 1;
                }
                i += 1;
            }
            (distance, next, wanted) = (next - bit, next / 2, bit);
        }
        bit /= 2;
    }
    (pairs, count)
}

/// An odd-even merge of two runs that meet at `middle`. It is that of two runs of 32, less the
/// exchanges with padding at either end, which would never move.
const fn merging(len: usize, middle: usize) -> Exchanges {
    const RUN: usize = 32;
    let (mut pairs, mut count, mut distance) = ([(0, 0); MOST], 0, RUN);
    while distance > 0 {
        let mut i = 0;
        while i + distance < len {
            let is_odd = (RUN - middle + i) / distance % 2 == 1;
            if is_odd != (distance == RUN) {
                pairs[count] = (i, i + distance);
                count += 1;
            }
            i += 1;
        }
        distance /= 2;
    }
    (pairs, count)
}

/// What is known of a thread's items.
#[derive(Clone, Copy)]
pub(super) enum Given {
    Nothing,
    /// The first `N / 2` are in order, and so are the rest.
    ShortThenLong,
    /// The last `N / 2` are in order, and so are the rest.
    LongThenShort,
}

/// Sorts up to 32 items, given a function that puts two in order. It is not stable.
#[inline(always)]
pub(super) fn sort<T: Copy, const N: usize>(
    items: &mut [T; N],
    given: Given,
    order: impl Fn(T, T) -> (T, T),
) {
    let (pairs, count) = match given {
        Given::Nothing => const { &sorting(N) },
        Given::ShortThenLong => const { &merging(N, N / 2) },
        Given::LongThenShort => const { &merging(N, N - N / 2) },
    };
    for &(a, b) in &pairs[..*count] {
        unroll!();
        (items[a], items[b]) = order(items[a], items[b]);
    }
}
