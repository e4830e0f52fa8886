//! Reads a slice at the memory's full speed, for work that ignores order.

use core::array::from_fn;

use warpsmith::prelude::*;

use crate::Element;

type Word = Wide<u32>;

/// The bytes that one prefetch brings.
const LINE: usize = 128;
/// The 128-bit loads that a thread has in flight.
const LOADS: usize = 4;

/// The bytes that a block of `threads` reads in one step.
pub const fn step_bytes(threads: usize) -> usize {
    threads * LOADS * size_of::<Word>()
}

/// Calls `visit` with each index and element of this thread's share of `x`. The shares depend only
/// on the grid, and on the length and alignment of `x`.
#[inline(always)]
pub fn sweep<T: Element, const THREADS: usize>(x: &[T], mut visit: impl FnMut(usize, T)) {
    let (head, words) = aligned_words(x);
    let per_word = size_of::<Word>() / size_of::<T>();
    let mut visit_word = |at: usize, word: Word| {
        for (i, &item) in bytemuck::cast_slice(&[word]).iter().enumerate() {
            unroll!();
            visit(head + at * per_word + i, item);
        }
    };

    let (thread, step) = (block().of::<THREADS>().rank(), THREADS * LOADS);
    let (mine, round) = (grid().block_rank() * step, grid().block_count() * step);
    let mut done = 0;
    while words.len() - done >= round {
        let tile = &words[done + mine..][..step];
        let loaded: [Word; LOADS] = from_fn(|i| tile[i * THREADS + thread]);
        for (i, word) in loaded.into_iter().enumerate() {
            unroll!();
            visit_word(done + mine + i * THREADS + thread, word);
        }
        done += round;
    }
    // What is less than a round is dealt out word by word, so that no block gets much more.
    let places: [usize; LOADS] = from_fn(|i| done + i * grid().size() + grid().rank());
    if places[0] < words.len() {
        let loaded = places.map(|at| words[at.min(words.len() - 1)]);
        for (at, word) in places.into_iter().zip(loaded) {
            unroll!();
            if at < words.len() {
                visit_word(at, word);
            }
        }
    }

    let covered = words.len() * per_word;
    for i in grid().share(x.len() - covered) {
        let index = if i < head { i } else { i + covered };
        visit(index, x[index]);
    }
}

/// Prefetches the tile that starts `lead` elements after this block's, if there is one. Blocks that
/// wait for each other start no loads meanwhile, and this keeps the memory busy for them.
#[inline(always)]
pub fn prefetch_tile<T, const THREADS: usize, const ITEMS: usize>(x: &[T], lead: usize) {
    let rest = x.get(grid().block_rank() * THREADS * ITEMS + lead..).unwrap_or_default();
    prefetch_all::<T, THREADS>(&rest[..rest.len().min(THREADS * ITEMS)]);
}

/// Has the block prefetch `x`.
#[inline(always)]
pub fn prefetch_all<T, const THREADS: usize>(x: &[T]) {
    let per_line = LINE.div_ceil(size_of::<T>());
    let mut at = block().rank() * per_line;
    while let Some(item) = x.get(at) {
        unroll!(1);
        warpsmith::cache::prefetch(item);
        at += THREADS * per_line;
    }
}

/// How many elements precede the first aligned word, and the words. There are none if elements
/// would straddle them.
#[inline(always)]
fn aligned_words<T: Element>(x: &[T]) -> (usize, &[Word]) {
    if !size_of::<Word>().is_multiple_of(size_of::<T>()) {
        return (0, &[]);
    }
    let per_word = size_of::<Word>() / size_of::<T>();
    let head = x.len().min(x.as_ptr().addr().wrapping_neg() % size_of::<Word>() / size_of::<T>());
    let body = &x[head..][..(x.len() - head) / per_word * per_word];
    (head, bytemuck::try_cast_slice(body).unwrap_or_default())
}
