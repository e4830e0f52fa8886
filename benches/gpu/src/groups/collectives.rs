//! Block collectives beside CUB's, on tiles of 256 threads with 16 items each.

use anyhow::{Result, ensure};
use collective_kernels::{TILE, scan_tiles, sort_pair_tiles, sort_tiles, sum_tiles};
use warpsmith::prelude::*;

use super::codegen::twin_of;
use crate::data::random;
use crate::harness::Bench;
use crate::peer::Peer;

const BLOCKS: usize = (1 << 26) / TILE;

pub fn run(bench: &Bench) -> Result<()> {
    let gpu = &bench.gpu;
    let twins = Peer::of_kernels(gpu, include_str!("../../peers/collectives.cu"));
    // The name, the kernel, the tiles of a block, the elements skipped, and the bits that vary.
    for (name, kernel, tiles, skipped, bits) in [
        ("sum u32, 2^26", sum_tiles(), 1, 0, u32::MAX),
        ("scan u32, 2^26", scan_tiles(), 1, 0, u32::MAX),
        ("scan u32, 2^26, misaligned", scan_tiles(), 1, 1, u32::MAX),
        ("sort u32 keys, 2^26", sort_tiles(), 1, 0, u32::MAX),
        ("sort u32 keys, 2^26, constant", sort_tiles(), 1, 0, 0),
        ("sort u32 pairs, 2^26", sort_pair_tiles(), 2, 0, u32::MAX),
    ] {
        bench.row("collectives", name, "CUB", || {
            let twin = twin_of(kernel, twins.module()?)?;
            let len = skipped + BLOCKS * tiles * TILE;
            let input = gpu.upload(&random(len, 1, |rng| rng.u32(..) & bits))?;
            let (input, grid) = (input.slice(skipped..), Grid::new(BLOCKS, 256));
            let mut outs = [gpu.zeros::<u32>(len)?, gpu.zeros(len)?];
            let ours = |[out, _]: &mut [Buffer<u32>; 2]| {
                Ok(gpu.launch(kernel, grid, (input, out.slice_mut(skipped..)))?)
            };
            let cub = |[_, out]: &mut [Buffer<u32>; 2]| {
                Ok(gpu.launch(&twin, grid, (input, out.slice_mut(skipped..)))?)
            };
            ours(&mut outs).and(cub(&mut outs))?;
            ensure!(outs[0].to_vec()? == outs[1].to_vec()?, "our result is not CUB's");
            bench.race(&mut outs, ours, cub)
        })?;
    }
    Ok(())
}
