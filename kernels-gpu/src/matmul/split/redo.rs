//! The plain cores compute again the tiles that the tensor cores could not vouch for.

use warpsmith::arch::Arch;
use warpsmith::prelude::*;

use super::multiply::{TILE, corner};
use crate::matmul::destination::Destination;
use crate::matmul::tiled::{Tile, Tiled, Tuning};
use crate::matmul::{Finish, Job, Plain};

/// That of the plain product, on our own tiles.
pub(super) const TUNING: Tuning = {
    let plain = <f32 as Tiled>::TUNING.long;
    Tuning::new([TILE, TILE, plain.tile[2]], plain.units, plain.stages)
};

/// Computes the `doubted` tiles, with a block for every tile.
#[kernel(block = TUNING.threads(), min_blocks = TUNING.blocks::<f32>(), requires = Arch::SM_90A, overlap)]
pub fn redo_doubted(
    job: Job,
    finish: Finish<f32, Plain>,
    a: &[f32],
    b: &[f32],
    c: &Cells<f32>,
    doubted: &[u8],
) {
    let number = grid().block_rank();
    if doubted[number] == 0 {
        return;
    }
    let (corner, depth) = (corner(job, number), [0, job.split_depth]);
    let tile = Tile::<
        TILE,
        TILE,
        { TUNING.tile[2] },
        { TUNING.units[0] },
        { TUNING.units[1] },
        { TUNING.stages },
    > {
        job,
        corner,
        depth,
    };
    tile.compute(
        a,
        b,
        Destination { job, split: 0, finish, c, extra: &[], partials: c.slice(..0) },
    );
}
