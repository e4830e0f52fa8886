//! The product in two passes, for a matrix whose columns are scattered over a long `x`.
//!
//! Fetching `x` from the L2 cache costs a 32-byte sector for each entry. Here the entries are
//! stored by panel, which is a range of columns whose part of `x` fits in shared memory.
//! [`multiply_panels`] writes their products in that order. The entries of one tile of rows then
//! form a run in each panel, and [`sum_runs`] collects those runs and sums them as CSR would.

use core::array::from_fn;

use warpsmith::WARP_SIZE;
use warpsmith::cache::load_streaming;
use warpsmith::prelude::*;

use super::kernels::Scalar;
use crate::segmented_reduce::tiles::{self, ITEMS, TILE, reduce_tile};

/// The threads of a block of the first pass.
pub const THREADS: usize = 1024;
/// The entries that each of them takes in a step.
const ENTRIES: usize = 4;
/// The entries that a block multiplies at once. Each panel is padded to a multiple of it.
pub const STEP: usize = THREADS * ENTRIES;
/// The low bits of a route are an entry's place in its tile. The rest count its run from the
/// first one of its group, which is a warp's width of routes.
pub const PLACE_BITS: u32 = u16::BITS - WARP_SIZE.ilog2();
/// The groups of routes in a tile.
pub const GROUPS: usize = TILE / WARP_SIZE;

const _: () = assert!(TILE <= 1 << PLACE_BITS, "a route has too few bits for this tile");

/// The word, and the shift within it, of an entry's 16-bit column. A thread's entries share words.
#[inline]
pub const fn column_place(entry: usize) -> (usize, usize) {
    (entry / (2 * THREADS) * THREADS + entry % THREADS, entry / THREADS % 2 * 16)
}

/// Multiplies each entry by its element of `x`. The dynamic shared memory holds a panel, and
/// `lefts` has the first column of each step's panel, from which `columns` count.
#[kernel(block = THREADS, overlap)]
pub fn multiply_panels<T: Scalar>(
    lefts: &[u32],
    columns: &[u32],
    values: &[T],
    x: &[T],
    products: &Cells<T>,
) {
    let (block, panel) = (block().of::<THREADS>(), dynamic_shared!(T));
    let (thread, mut loaded) = (block.rank(), None);
    let share = |block: usize| (lefts.len() * block) as u32 / grid().block_count() as u32;
    let [first, past] = [0, 1].map(|next| share(grid().block_rank() + next) as usize);
    let load = |step: usize| {
        let columns = &columns.as_chunks::<{ STEP / 2 }>().0[step];
        let values = &values.as_chunks::<STEP>().0[step];
        let pairs: [u32; ENTRIES / 2] = from_fn(|i| load_streaming(&columns[i * THREADS + thread]));
        let values: [T; ENTRIES] = from_fn(|i| load_streaming(&values[i * THREADS + thread]));
        (lefts[step], pairs, values)
    };
    if first == past {
        return;
    }
    let mut next = load(first);
    for step in first..past {
        // The next step is on its way while this one is multiplied.
        let (left, pairs, values) = core::mem::replace(&mut next, load((step + 1).min(past - 1)));
        if loaded.replace(left) != Some(left) {
            block.sync();
            let x = &x[left as usize..];
            let (mut at, len) = (thread, x.len().min(panel.len()));
            while at < len {
                unroll!(8);
                panel.set(at, x[at]);
                at += THREADS;
            }
            block.sync();
        }
        let last = (panel.len() - 1) as u32;
        let panel = panel.slice(..last as usize + 1);
        let column = |i: usize| pairs[i / 2] >> (i % 2 * 16) & 0xffff;
        let x: [T; ENTRIES] = from_fn(|i| panel.get(last.min(column(i)) as usize));
        block.store_striped::<T, ENTRIES>(products, step, from_fn(|i| values[i] * x[i]));
    }
}

/// Sums the products of one tile. Its `routes` are in the order of the panels, and the product of
/// route `k` is at `k` plus its run's element of `shifts`.
#[kernel(block = tiles::THREADS, overlap)]
#[allow(clippy::too_many_arguments, reason = "a kernel takes each array by itself")]
pub fn sum_runs<T: Scalar>(
    offsets: &[u32],
    starts: &[u32],
    routes: &[u16],
    first_runs: &[u32],
    shifts: &[u32],
    products: &[T],
    y: &Cells<T>,
    carries: &Cells<T>,
) {
    let (thread, tile) = (block().of::<{ tiles::THREADS }>().rank(), grid().block_rank());
    let routes = &routes.as_chunks::<TILE>().0[tile];
    let first_runs = &first_runs.as_chunks::<GROUPS>().0[tile];
    let mine: [usize; ITEMS] = from_fn(|i| i * tiles::THREADS + thread);
    let routes = mine.map(|k| u32::from(load_streaming(&routes[k])));
    let first_runs: [u32; ITEMS] = from_fn(|i| {
        load_streaming(&first_runs[i * (tiles::THREADS / WARP_SIZE) + thread / WARP_SIZE])
    });
    let (shift_at, product_at) = (clamped(shifts), clamped(products));
    let load = |_, _| {
        let shifts: [u32; ITEMS] = from_fn(|i| shift_at(first_runs[i] + (routes[i] >> PLACE_BITS)));
        let products: [T; ITEMS] = from_fn(|i| product_at(shifts[i].wrapping_add(mine[i] as u32)));
        from_fn(|i| (((routes[i] % (1 << PLACE_BITS)) as usize).min(TILE - 1), products[i]))
    };
    reduce_tile((offsets, starts), load, (T::zeroed(), T::add), (y, carries));
}

/// Reads `from`, which is not empty, at an index or else at its end. That needs no branch.
#[inline(always)]
fn clamped<T: Copy>(from: &[T]) -> impl Fn(u32) -> T {
    let last = (from.len() - 1) as u32;
    let from = &from[..last as usize + 1];
    move |index| from[index.min(last) as usize]
}
