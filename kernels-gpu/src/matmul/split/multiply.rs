//! The product of the planes, on Hopper's tensor cores.
//!
//! One warp loads stages, and two warpgroups each sum 64 rows of a tile. Tensor cores truncate as
//! they add, so `high·high` starts afresh in every stage and the plain cores add up the stages. The
//! two products of a high by a low part count for 2^11 less, and stay on the tensor cores.

use core::array::from_fn;

use warpsmith::arch::Arch;
use warpsmith::pipeline::{Consumer, Pipeline};
use warpsmith::prelude::*;
use warpsmith::tensor::{Accumulator, RegisterTile, WARPGROUP_SIZE, warpgroup};
use warpsmith::{Swizzle128, TensorMap, Tile, WARP_SIZE, pipeline};

use super::line::{LOW_SCALE, Line};
use super::prepare::Side;
use crate::matmul::{Finish, Job, Plain, Position};

/// The side of a block's square of `C`.
pub(super) const TILE: usize = 128;
/// The values of `k` in a stage.
pub(super) const DEPTH: usize = 64;
/// The blocks of a cluster. Their tiles lie side by side, and each loads one part of `A` for both.
pub(super) const PAIR: usize = 2;
const STAGES: usize = 3;
const CONSUMERS: usize = 2 * WARPGROUP_SIZE;
const CONSUMER_WARPS: usize = CONSUMERS / WARP_SIZE;

type Panel = [[F16; DEPTH]; TILE];
/// High and low parts.
type Parts = [Tile<Panel, Swizzle128>; 2];
pub(super) type Stages = Pipeline<(Parts, Parts), STAGES>;
type Sums = RegisterTile<f32, TILE>;

/// Computes the tiles of `C`, but for those that it marks as `doubted` and leaves as they were.
#[kernel(block = CONSUMERS + WARPGROUP_SIZE, min_blocks = 1, cluster = PAIR, requires = Arch::SM_90A, overlap)]
pub fn multiply_planes(
    job: Job,
    sides: [Side; 2],
    finish: Finish<f32, Plain>,
    planes: &TensorMap<Panel, Swizzle128>,
    lines: &[u32],
    c: &Cells<f32>,
    doubted: &Cells<u8>,
) {
    let (bytes, votes) = (dynamic_shared!(u8), shared!([u8; 2 * CONSUMER_WARPS]));
    let (mut producer, mut consumer) = pipeline!(Stages, &mut { bytes }, CONSUMER_WARPS);
    let (group, turns) = (warpgroup().index(), job.a.shape()[1].div_ceil(DEPTH) as u32);
    let tiles = (grid().block_rank()..doubted.len()).step_by(grid().block_count());
    let first_lines =
        |at: Position| [sides[0].line(at.batch, at.row), sides[1].line(at.batch, at.column)];

    if group == 2 {
        warpgroup().shrink_registers::<40>();
        if block().warp_rank() == CONSUMER_WARPS && warp().elect() {
            let plane = (lines.len() / Line::WORDS) as i32;
            for tile in tiles {
                let [row, column] = first_lines(corner(job, tile));
                for turn in 0..turns as i32 {
                    producer.wait().fill(|(a, b), loaded| {
                        for (part, top) in [(0, 2 * turn * plane), (1, (2 * turn + 1) * plane)] {
                            if part == cluster().rank() {
                                planes.multicast(a[part], [top + row as i32, 0], loaded, 0b11);
                            }
                            planes.load(b[part], [top + column as i32, 0], loaded);
                        }
                    });
                }
            }
        }
        return;
    }

    warpgroup().grow_registers::<232>();
    for (round, tile) in tiles.enumerate() {
        let mut sums = sum_stages(&mut consumer, group, turns);
        let corner = corner(job, tile);
        let corner = Position { row: corner.row + 64 * group, ..corner };
        let is_padding = corner.column >= job.c.stored[1];
        let is_trusted = unscale(&mut sums, lines, first_lines(corner)) | is_padding;
        let is_trusted = all_agree(is_trusted, votes.slice(round % 2 * CONSUMER_WARPS..));
        if block().rank() == 0 {
            doubted.set(tile, u8::from(!is_trusted));
        }
        if is_trusted {
            store(&sums, job, corner, finish, c);
        }
    }
}

/// Where a tile starts, by its number.
#[inline(always)]
pub(super) fn corner(job: Job, tile: usize) -> Position {
    let pair = job.corner((tile / PAIR) as u32, [TILE, PAIR * TILE]);
    Position { column: pair.column + tile % PAIR * TILE, ..pair }
}

/// The main loop.
#[inline(always)]
fn sum_stages(stages: &mut Consumer<(Parts, Parts), STAGES>, group: usize, turns: u32) -> Sums {
    let (mut total, mut small) = (Sums::zeros(), Accumulator::new(Sums::zeros()));
    for _ in 0..turns {
        unroll!(1);
        let stage = stages.wait();
        let [a_high, a_low] = stage.0.map(|part| part.k_major::<64>(group));
        let [b_high, b_low] = stage.1.map(|part| part.k_major::<TILE>(0));
        small.add_product(a_high, b_low);
        small.add_product(a_low, b_high);
        let large: Sums = Accumulator::product(a_high, b_high).finish();
        drop(stage);
        add(&mut total, &large, 1.0);
    }
    add(&mut total, &small.finish(), 1.0 / LOW_SCALE);
    total
}

#[inline(always)]
fn add(total: &mut Sums, more: &Sums, weight: f32) {
    for index in 0..TILE / 2 {
        unroll!();
        total[index] = more[index].mul_add(weight, total[index]);
    }
}

/// Undoes the scales, and says whether all of this thread's sums can be trusted.
#[inline(always)]
fn unscale(sums: &mut Sums, lines: &[u32], [top, left]: [usize; 2]) -> bool {
    let [row, column] = Sums::position(0);
    let (rows, columns) =
        (&lines[Line::WORDS * (top + row)..], &lines[Line::WORDS * (left + column)..]);
    let columns = &columns[..Line::WORDS * (TILE - 6)];
    let line = |words: &[u32], at: usize| Line { peak: words[2 * at], faint: words[2 * at + 1] };
    let (rows, mut is_trusted) = ([line(rows, 0), line(rows, 8)], true);
    for index in 0..TILE / 2 {
        unroll!();
        let (row, column) = (rows[index / 2 % 2], line(columns, index / 4 * 8 + index % 2));
        is_trusted &= row.trusts(column, sums[index]);
        sums[index] = row.unscale(column, sums[index]);
    }
    is_trusted
}

/// Whether every consumer votes true. No warp can be two rounds ahead, so two sets of `votes` do.
#[inline(always)]
fn all_agree(vote: bool, votes: &Cells<u8>) -> bool {
    let vote = warp().all(vote);
    if warp().rank() == 0 {
        votes.set(block().warp_rank() % CONSUMER_WARPS, vote.into());
    }
    block().barrier::<1>(CONSUMERS).sync();
    warp().all(votes.get(warp().rank() % CONSUMER_WARPS) != 0)
}

#[inline(always)]
fn store(sums: &Sums, job: Job, corner: Position, finish: Finish<f32, Plain>, c: &Cells<f32>) {
    let ([rows, columns], [y, x]) = (job.c.stored, Sums::position(0));
    for half in 0..2 {
        unroll!();
        let at = Position { row: corner.row + y + 8 * half, column: corner.column + x, ..corner };
        if at.row >= rows || at.column >= columns {
            return;
        }
        let first = job.c.index(at.batch, [at.row, at.column]);
        let row = c.slice(first..first + (columns - at.column).min(TILE));
        let old = |column| {
            if finish.reads_output() & (column < row.len()) { row.get(column) } else { 0.0 }
        };
        let old: [[f32; 2]; TILE / 8] = from_fn(|pair| from_fn(|i| old(8 * pair + i)));
        for pair in 0..TILE / 8 {
            unroll!();
            let new = from_fn::<f32, 2, _>(|i| {
                finish.apply(sums[4 * pair + 2 * half + i], old[pair][i], at, &[])
            });
            if 8 * pair + 2 <= row.len() {
                row.set_run(8 * pair, new);
            } else if 8 * pair < row.len() {
                row.set(8 * pair, new[0]);
            }
        }
    }
}
