//! The product in two passes, for a matrix whose columns are scattered over a long `x`.
//!
//! Fetching `x` from the L2 cache costs a 32-byte sector for each entry. Here the entries are
//! stored by panel, which is a range of columns whose part of `x` fits in shared memory.
//! [`multiply_panels`] writes their products in that order. The entries of one tile of rows then
//! form a run in each panel, and [`sum_runs`] collects those runs and sums them as CSR would.
//!
//! Runs are padded to whole quads of four entries, which move in one access.

use core::array::from_fn;

use warpsmith::cache::{load_streaming, prefetch};
use warpsmith::prelude::*;

use super::kernels::Scalar;
use crate::segmented_reduce::tiles::{self, Segments, reduce_tile};

/// The entries of a quad.
pub const QUAD: usize = 4;
/// The threads of a block of the first pass, and the quads that it multiplies in one step. Each
/// panel is padded to whole steps.
pub const THREADS: usize = 1024;
/// The most loads of `x`, and bytes, that one of its threads has in flight.
const PANEL_LOADS: usize = 12;
const PANEL_LOAD_BYTES: usize = 48;
/// A quad's route has this many bits for each entry's place in its tile, and then its panel.
pub const PLACE_BITS: usize = 13;
/// The place of an entry that pads a run.
pub const NO_PLACE: u16 = (1 << PLACE_BITS) - 1;
/// As many panels as a route can name.
pub const MAX_PANELS: usize = 1 << (u64::BITS as usize - QUAD * PLACE_BITS);
/// The quads that a thread of the second pass has in flight, which is all of them in most tiles.
const BATCH: usize = tiles::ITEMS.div_ceil(QUAD);

/// The threads of a block of the second pass. Larger tiles have longer runs.
pub const fn run_threads<T>() -> usize {
    match size_of::<T>() {
        0..=4 => 512,
        5..=8 => 256,
        _ => 128,
    }
}

/// Multiplies each entry by its element of `x`. The dynamic shared memory holds a panel, and
/// `lefts` has the first column of each step's panel, from which a quad's 16-bit `columns` count.
#[kernel(block = THREADS, overlap)]
pub fn multiply_panels<T: Scalar>(
    lefts: &[u32],
    columns: &[u64],
    values: &[T],
    x: &[T],
    products: &Cells<T>,
) {
    let panel = dynamic_shared!(T);
    let (thread, mut loaded) = (block().of::<THREADS>().rank(), None);
    let share = |block: usize| (lefts.len() * block) as u32 / grid().block_count() as u32;
    let [first, past] = [0, 1].map(|next| share(grid().block_rank() + next) as usize);
    let quad = |step: usize| step.min(past - 1) * THREADS + thread;
    let values_of = quad_reader(values);
    let load = |step: usize| {
        (
            lefts[step.min(past - 1)],
            load_streaming(&columns[quad(step)]),
            values_of(quad(step) as u32),
        )
    };
    if first == past {
        return;
    }
    let mut next = load(first);
    for step in first..past {
        // The next step is on its way while this one is multiplied.
        let (left, quad_columns, quad_values) = core::mem::replace(&mut next, load(step + 1));
        if loaded.replace(left) != Some(left) {
            block().sync();
            load_panel(panel, &x[left as usize..]);
            block().sync();
        }
        let last = (panel.len() - 1) as u32;
        let panel = panel.slice(..last as usize + 1);
        let x = unpack(quad_columns, u16::BITS as usize)
            .map(|column| panel.get(last.min(column) as usize));
        products.set_run::<QUAD>(quad(step) * QUAD, from_fn(|i| quad_values[i] * x[i]));
    }
}

/// Has the block copy as much of `x` as fits.
#[inline(always)]
fn load_panel<T: Scalar>(panel: &Cells<T>, x: &[T]) {
    let last = (x.len().min(panel.len()) - 1) as u32;
    let (x, panel) = (&x[..last as usize + 1], panel.slice(..last as usize + 1));
    let mut first = block().rank() as u32;
    while first <= last {
        unroll!(1);
        let loads = (PANEL_LOAD_BYTES / size_of::<T>()).clamp(1, PANEL_LOADS);
        let place = |i: usize| first + (i % loads * THREADS) as u32;
        let loaded: [T; PANEL_LOADS] = from_fn(|i| x[place(i).min(last) as usize]);
        for (i, item) in loaded.into_iter().enumerate().take(loads) {
            unroll!();
            if place(i) <= last {
                panel.set(place(i) as usize, item);
            }
        }
        first += (loads * THREADS) as u32;
    }
}

/// Sums the products of one tile, whose `routes` begin at its element of `first_routes`. It has
/// one of `shifts` for each panel, and the products of its route `k` are quad `k` plus that.
/// It prefetches the routes that lie `lead` after its own.
#[kernel(block = THREADS, min_blocks = 2, overlap)]
#[allow(clippy::too_many_arguments, reason = "a kernel takes each array by itself")]
pub fn sum_runs<T: Scalar, const THREADS: usize>(
    offsets: &[u32],
    starts: &[u64],
    first_routes: &[u32],
    routes: &[u64],
    shifts: Matrix<u32>,
    products: &[T],
    y: &Cells<T>,
    carries: &Cells<T>,
    lead: usize,
) {
    const { assert!(THREADS * tiles::ITEMS <= NO_PLACE as usize, "a route has too few bits") };
    let (thread, tile) = (block().of::<THREADS>().rank() as u32, grid().block_rank());
    let &[first, past] = first_routes[tile..].first_chunk().expect("each tile has routes");
    let (entries, shifts) = (offsets[offsets.len() - 1] as usize, shifts.row(tile));
    if let Some(shift) = shifts.get(thread as usize) {
        prefetch(shift);
    }
    if let Some(later) = routes.get(first as usize + lead + thread as usize * BATCH) {
        prefetch(later);
    }
    let stage = |start: usize, len: u32, staged: &Cells<T>| {
        let (route_at, shift_at) = (clamped(routes), clamped(shifts));
        let (quad_at, mut next) = (quad_reader(products), thread);
        while next < past - first {
            unroll!(1);
            let mine: [u32; BATCH] = from_fn(|i| next + (i * THREADS) as u32);
            let nearest = mine.map(|k| k.min(past - first - 1));
            let routes = nearest.map(|k| load_streaming(route_at(first + k)));
            let shifts = routes.map(|route| *shift_at((route >> (QUAD * PLACE_BITS)) as u32));
            let quads: [_; BATCH] = from_fn(|i| quad_at(shifts[i].wrapping_add(nearest[i])));
            for (i, route) in routes.into_iter().enumerate() {
                unroll!();
                let places =
                    unpack(if mine[i] < past - first { route } else { u64::MAX }, PLACE_BITS);
                for (place, product) in places.into_iter().zip(quads[i]) {
                    unroll!();
                    if (place as usize) < staged.len() {
                        staged.set(place as usize, product);
                    }
                }
            }
            next += (BATCH * THREADS) as u32;
        }
        let mut place = (entries - start).min(len as usize) + thread as usize;
        while place < staged.len() {
            unroll!(1);
            staged.set(place, T::zeroed());
            place += THREADS;
        }
    };
    let rows = Segments { offsets, are_wide: false, starts };
    reduce_tile::<T, THREADS>(rows, stage, (T::zeroed(), T::add), (y, carries));
}

/// Finds an element of `from`, which is not empty, or else its last one. That needs no branch.
#[inline(always)]
fn clamped<'a, T>(from: &'a [T]) -> impl Fn(u32) -> &'a T {
    let last = from.len().wrapping_sub(1) as u32;
    let from = from.get(..last as usize + 1).expect("it is not empty");
    move |index| &from[index.min(last) as usize]
}

/// Reads the quads of a whole buffer as [`clamped`] does, 128 bits at a time if they divide so.
#[inline(always)]
fn quad_reader<T: Scalar>(from: &[T]) -> impl Fn(u32) -> [T; QUAD] {
    const WORD: usize = size_of::<Wide<u32>>();
    let (last, per_quad) =
        ((from.len() / QUAD).wrapping_sub(1) as u32, size_of::<[T; QUAD]>() / WORD);
    let words = size_of::<[T; QUAD]>().is_multiple_of(WORD).then(|| {
        let words = bytemuck::try_cast_slice::<T, Wide<u32>>(from).unwrap_or_default();
        words.get(..(last as usize + 1) * per_quad).expect("it is aligned, and not empty")
    });
    move |quad| {
        let (quad, mut items) = (quad.min(last) as usize, [T::zeroed(); QUAD]);
        let Some(words) = words else { return from.as_chunks().0[quad] };
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut items);
        for (i, bytes) in bytes.as_chunks_mut::<WORD>().0.iter_mut().enumerate() {
            unroll!();
            *bytes = bytemuck::cast(load_streaming(&words[quad * per_quad + i]));
        }
        items
    }
}

/// The four numbers of `bits` bits in the low end of `packed`, the lowest first.
#[inline(always)]
fn unpack(packed: u64, bits: usize) -> [u32; QUAD] {
    from_fn(|i| (packed >> (bits * i)) as u32 & !(u32::MAX << bits))
}
