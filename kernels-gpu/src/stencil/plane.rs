//! The kernel for two dimensions.
//!
//! A warp walks down a strip of 128 columns. Each time step is a stage that keeps the last few
//! rows in registers and feeds the next, so a row is read and written once for all of them.
//! Neighbours in other lanes come by shuffle: there is no shared memory and no barrier.

use core::array::from_fn;

use warpsmith::prelude::*;
use warpsmith::{Pod, Zeroable};

use super::Stencil2d;

const RUN: usize = 4;
/// The columns on each side of a strip that go stale, one radius with each step.
pub const HALO: usize = 8;
/// The columns of a strip that come out right.
pub const USEFUL: usize = 32 * RUN - 2 * HALO;

/// How many steps one launch takes, for neighbourhoods of this side.
pub const fn fused_steps(side: usize) -> usize {
    assert!(matches!(side, 3 | 5 | 7 | 9), "a stencil's side is 3, 5, 7 or 9");
    HALO / (side / 2)
}

/// Advances `from` by `steps`, at most `FUSED`, into `to`. A block takes `band` rows of a strip,
/// and is one warp, so that the compiler can see that its lanes stay together.
#[kernel(block = 32)]
pub fn sweep_plane<S: Stencil2d<SIDE>, const SIDE: usize, const FUSED: usize>(
    rule: S,
    steps: usize,
    band: usize,
    _shape: [usize; 2],
    from: Matrix<S::Cell>,
    to: Shaped<Cells<S::Cell>, 2>,
) {
    let ([rows, columns], number) = (from.shape(), grid().block_position().x as u32);
    let strips = columns.div_ceil(USEFUL) as u32;
    let (top, left) = ((number / strips) as usize * band, (number % strips) as usize * USEFUL);
    let (height, lag) = (band.min(rows - top), FUSED * (SIDE / 2));
    let turns = (height + 2 * lag).div_ceil(SIDE);
    let lane = warp().rank() * RUN;
    let is_useful = (HALO..HALO + USEFUL).contains(&lane);

    let rows_read = (turns + 1) * SIDE;
    let has_plain_rows = top >= lag && top - lag + rows_read <= rows;
    if steps == FUSED && has_plain_rows && left >= HALO && left + USEFUL + HALO <= columns {
        let from = from.window([top - lag, left - HALO], [rows_read, 32 * RUN]);
        let to = to.window([top, left - HALO], [height, 32 * RUN]);
        return sweep::<S, SIDE, FUSED>(
            rule,
            turns,
            |row| from.row(row as usize).get_run(lane),
            |_, _| [true; RUN],
            |row, run| {
                let row = row.wrapping_sub(lag as u32) as usize;
                if is_useful && row < height {
                    to.row(row).set_run(lane, run);
                }
            },
        );
    }

    // Positions above and left of the grid wrap around, and so count as outside it.
    let first = (top as u32).wrapping_sub(lag as u32);
    let my_columns: [u32; RUN] = from_fn(|i| ((left + lane + i) as u32).wrapping_sub(HALO as u32));
    let is_inner = |at: u32, extent: usize| {
        at.wrapping_sub(SIDE as u32 / 2) < extent.saturating_sub(SIDE - 1) as u32
    };
    sweep::<S, SIDE, FUSED>(
        rule,
        turns,
        |row| {
            my_columns.map(|column| {
                from.get_or(
                    [first.wrapping_add(row), column].map(|at| at as usize),
                    S::Cell::zeroed(),
                )
            })
        },
        |step, row| {
            let changes = step < steps && is_inner(first.wrapping_add(row), rows);
            my_columns.map(|column| changes & is_inner(column, columns))
        },
        |row, run| {
            let row = row.wrapping_sub(lag as u32) as usize;
            for (&column, cell) in my_columns.iter().zip(&run) {
                if is_useful && row < height && to.contains([top + row, column as usize]) {
                    to.set([top + row, column as usize], *cell);
                }
            }
        },
    );
}

/// A lane's run of a row, between those of the lanes beside it.
type Row<T> = [[T; RUN]; 3];

/// Feeds `turns * SIDE` rows, numbered from 0, through the stages, and loads `SIDE` more ahead.
/// `changes` says which cells of a row a step updates.
#[inline(always)]
fn sweep<S: Stencil2d<SIDE>, const SIDE: usize, const FUSED: usize>(
    rule: S,
    turns: usize,
    load: impl Fn(u32) -> [S::Cell; RUN],
    changes: impl Fn(usize, u32) -> [bool; RUN],
    store: impl Fn(u32, [S::Cell; RUN]),
) {
    let radius = SIDE / 2;
    let mut stages = [[Row::<S::Cell>::zeroed(); SIDE]; FUSED];
    let mut ahead: [_; SIDE] = from_fn(|row| load(row as u32));
    // `SIDE` rows bring every window back to the same registers.
    for turn in 0..turns as u32 {
        let first = turn * SIDE as u32;
        let mut runs = core::mem::replace(&mut ahead, from_fn(|i| load(first + (SIDE + i) as u32)));
        let row_after =
            |steps: usize, i: usize| (first + i as u32).wrapping_sub((steps * radius) as u32);
        for (step, window) in stages.iter_mut().enumerate() {
            unroll!();
            for (i, run) in runs.iter_mut().enumerate() {
                unroll!();
                *window = from_fn(|y| if y + 1 < SIDE { window[y + 1] } else { widen(*run) });
                let changes = changes(step, row_after(step + 1, i));
                for (x, cell) in run.iter_mut().enumerate() {
                    unroll!();
                    let around =
                        from_fn(|y| from_fn(|dx| window[y].as_flattened()[RUN + x + dx - radius]));
                    let next = rule.update(around);
                    *cell = if changes[x] { next } else { window[radius][1][x] };
                }
            }
        }
        (0..SIDE).for_each(|i| store(row_after(FUSED, i), runs[i]));
    }
}

#[inline(always)]
fn widen<T: Pod>(run: [T; RUN]) -> Row<T> {
    [run.map(|cell| warp().shuffle_up(cell, 1)), run, run.map(|cell| warp().shuffle_down(cell, 1))]
}
