//! The kernel for three dimensions.
//!
//! A block walks through the planes of one tile. Each time step is a stage that keeps the last
//! three planes in registers, and gets its neighbours' cells through shared memory. A stage feeds
//! the next in the following turn, so one barrier a plane serves them all.

use core::array::from_fn;

use warpsmith::cache::prefetch;
use warpsmith::prelude::*;
use warpsmith::{Dim3, Zeroable};

use super::Stencil3d;

/// How many steps one launch takes, which is also the halo.
pub const FUSED: usize = 3;
const SIDE: usize = 32;
/// The consecutive rows that a thread holds.
const RUN: usize = 4;
/// The rows, and the columns, of a tile that come out right.
pub const USEFUL: usize = SIDE - 2 * FUSED;

/// How many planes ahead a block prefetches.
const LEAD: u32 = 2;

/// A place that no plane has.
const OUTSIDE: u32 = u32::MAX;

/// A thread's cells of a plane, with one more on every side.
type Patch<T> = [[T; 3]; RUN + 2];

/// Advances `from` by `steps`, at most [`FUSED`], into `to`. A block takes `slab` planes of a tile.
#[kernel(block = (SIDE, SIDE / RUN), min_blocks = 2)]
pub fn sweep_volume<S: Stencil3d>(
    rule: S,
    steps: usize,
    slab: usize,
    [planes, rows, columns]: [usize; 3],
    from: Matrix<S::Cell>,
    to: Shaped<Cells<S::Cell>, 2>,
) {
    let exchange = shared!([[[[S::Cell; SIDE]; SIDE]; FUSED]; 2]);
    let tile = grid().block_position().x as u32;
    let [down, across] = [rows, columns].map(|extent| extent.div_ceil(USEFUL) as u32);
    let (front, Dim3 { x, y, .. }) = (tile / across / down * slab as u32, block().position());
    let depth = (slab as u32).min(planes as u32 - front);

    // Positions before the grid wrap around, and so count as outside it.
    let position =
        |tile: u32, at: usize| (tile * USEFUL as u32 + at as u32).wrapping_sub(FUSED as u32);
    let (column, my_rows) = (
        position(tile % across, x),
        from_fn::<_, RUN, _>(|i| position(tile / across % down, y * RUN + i)),
    );
    let is_inner = |at: u32, extent: usize| at.wrapping_sub(1) < extent.saturating_sub(2) as u32;
    // How many planes, from the second on, have this cell change.
    let inner_planes = my_rows.map(|row| {
        let changes = is_inner(row, rows) & is_inner(column, columns);
        u32::from(changes) * planes.saturating_sub(2) as u32
    });
    let is_useful = |at: usize| (FUSED..FUSED + USEFUL).contains(&at);
    let in_plane = |row: u32| {
        let is_inside = (row < rows as u32) & (column < columns as u32);
        if is_inside { row * columns as u32 + column } else { OUTSIDE }
    };
    let read = my_rows.map(in_plane);
    let written: [u32; RUN] =
        from_fn(|i| if is_useful(x) & is_useful(y * RUN + i) { read[i] } else { OUTSIDE });
    // Between them, a warp's lanes name all that it reads of a plane.
    let prefetched = in_plane(my_rows[0].wrapping_add((x % RUN) as u32));

    // No cell that changes sees outside the grid, so any plane can stand in for one there.
    let first = front.wrapping_sub(FUSED as u32);
    let last = (from.shape()[0] - 1) as u32;
    let from = from.window([0, 0], [last as usize + 1, from.shape()[1] as u32 as usize]);
    let source = |turn: u32| from.row(first.wrapping_add(turn).min(last) as usize);
    let load = |plane: &[S::Cell]| {
        read.map(|at| plane.get(at as usize).map_or(S::Cell::zeroed(), |&cell| cell))
    };

    let mut stages = [[Patch::<S::Cell>::zeroed(); 3]; FUSED];
    let (mut arriving, mut ahead) = ([[S::Cell::zeroed(); RUN]; FUSED], load(source(0)));
    // Three turns bring every window back to the same registers.
    for round in 0..(depth + 3 * FUSED as u32 - 1).div_ceil(3) {
        for turn in [0, 1, 2].map(|turn| 3 * round + turn) {
            unroll!();
            arriving[0] = core::mem::replace(&mut ahead, load(source(turn + 1)));
            if let Some(later) = source(turn + LEAD).get(prefetched as usize) {
                prefetch(later);
            }

            // A tile's edge sees the opposite edge, which spoils only the halo.
            let exchange =
                exchange.slice(turn as usize % 2..).slice(..1).flatten().flatten().flatten();
            let place =
                |step: usize, row: usize, x: usize| (step * SIDE + row % SIDE) * SIDE + x % SIDE;
            for (step, run) in arriving.iter().enumerate() {
                unroll!();
                (0..RUN).for_each(|i| exchange.set(place(step, y * RUN + i, x), run[i]));
            }
            block().sync();

            for step in (0..FUSED).rev() {
                unroll!();
                let cell = |i: usize, dx: usize| match (i, dx) {
                    (1..=RUN, 1) => arriving[step][i - 1],
                    (1..=RUN, _) => exchange.get(place(step, y * RUN + i - 1, x + dx + SIDE - 1)),
                    _ => exchange.get(place(step, y * RUN + i + SIDE - 1, x + dx + SIDE - 1)),
                };
                let window =
                    [stages[step][1], stages[step][2], from_fn(|i| from_fn(|dx| cell(i, dx)))];
                stages[step] = window;
                let plane = first.wrapping_add(turn).wrapping_sub(2 * step as u32 + 1);
                // To a step that is left out, no plane is an inner one.
                let inner_plane = plane.wrapping_sub(if step < steps { 1 } else { 1 << 31 });
                let mut run = [S::Cell::zeroed(); RUN];
                for (i, cell) in run.iter_mut().enumerate() {
                    unroll!();
                    let next = rule.update(window.map(|patch| from_fn(|dy| patch[i + dy])));
                    *cell = if inner_plane < inner_planes[i] { next } else { window[1][i + 1][1] };
                }
                if step + 1 < FUSED {
                    arriving[step + 1] = run;
                } else if plane.wrapping_sub(front) < depth {
                    let to = to.row(plane as usize);
                    let to = to.slice(..to.len() as u32 as usize);
                    for (at, cell) in written.into_iter().zip(run) {
                        unroll!();
                        if at < to.len() as u32 {
                            to.set(at as usize, cell);
                        }
                    }
                }
            }
        }
    }
}
