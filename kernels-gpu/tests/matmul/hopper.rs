//! Each way that Hopper's kernels have to cut up a product. They need `sm_90a`.

use test_support::assert_mentions;
use warpsmith::prelude::*;
use warpsmith_kernels::matmul::hopper::{CompiledForHopper, Cut, Half, Pairing, TILINGS};
use warpsmith_kernels::matmul::{Finish, Plain, Product};
use warpsmith_kernels::prelude::*;

use crate::case::{Case, Number, Packing, TRANSPOSES};

fn check<T: Number + Half>(
    gpu: &Gpu,
    case: Case,
    (tiling, pairing, splits): (usize, Pairing, usize),
) where
    Plain: CompiledForHopper<T>,
{
    let cut = Cut { tiling, pairing, splits };
    println!("{cut:?}");
    case.check_with::<T>(gpu, |product| product.run_on_hopper(gpu, cut));
}

/// Whole tiles and ragged ones, with squares wholly outside `C`, by each way of storing.
#[test]
fn every_tiling_takes_every_transpose() {
    let gpu = Gpu::open().unwrap();
    for (index, tiling) in TILINGS.into_iter().enumerate() {
        let (m, n) = (tiling.rows, tiling.columns);
        let ways = [
            (Pairing::Stacked, [m + 3, n, 17], Packing::Aligned, [1.0, 0.0]),
            (Pairing::SideBySide, [m, n + 8, 17], Packing::Aligned, [0.5, -2.0]),
            (Pairing::Stacked, [19, n - 5, 66], Packing::Aligned, [2.0, 1.0]),
            (Pairing::SideBySide, [m - 1, 70, 66], Packing::Odd, [-1.0, 0.0]),
        ];
        for (turn, (pairing, sizes, packing, factors)) in ways.into_iter().enumerate() {
            let transposes = TRANSPOSES[(turn + index) % 4];
            let case = Case { transposes, packing, factors, ..Case::new(sizes) };
            match turn % 2 {
                0 => check::<Bf16>(&gpu, case, (index, pairing, 1)),
                _ => check::<F16>(&gpu, case, (index, pairing, 1)),
            }
        }
    }
}

#[test]
fn the_stages_go_round_and_the_depth_may_be_split() {
    let gpu = Gpu::open().unwrap();
    for (index, tiling) in TILINGS.into_iter().enumerate() {
        let case = Case::new([10, 70, 64 * (tiling.stages + 1) + 8]);
        check::<Bf16>(&gpu, case, (index, Pairing::Stacked, 1));
        let case = Case { batches: [2, 1, 2], factors: [2.0, -1.0], ..Case::new([9, 67, 200]) };
        check::<Bf16>(&gpu, case, (index, Pairing::Apart, 2));
    }
}

#[test]
fn the_blocks_of_a_cluster_may_halve_the_depth() {
    let gpu = Gpu::open().unwrap();
    for (k, splits) in [(8, 1), (200, 1), (330, 3)] {
        let case = Case { factors: [1.0, 0.5], ..Case::new([66, 24, k]) };
        check::<F16>(&gpu, case, (0, Pairing::Halves, splits));
    }
}

/// With fewer steps than panels, and with more, so that stores overlap the next tile.
#[test]
fn a_block_goes_on_to_further_tiles() {
    let gpu = Gpu::open().unwrap();
    let batches = gpu.properties().multiprocessors / 2 + 2;
    for k in [8, 136] {
        let case = Case { batches: [batches, 1, batches], ..Case::new([2, 72, k]) };
        check::<Bf16>(&gpu, case, (2, Pairing::Stacked, 1));
    }
}

#[test]
fn a_few_rows_are_loaded_in_slivers() {
    let gpu = Gpu::open().unwrap();
    for (m, pairing) in [(2, Pairing::Halves), (17, Pairing::SideBySide), (32, Pairing::Stacked)] {
        let case = Case { batches: [2; 3], ..Case::new([m, 72, 136]) };
        check::<Bf16>(&gpu, case, (0, pairing, 1));
    }
}

#[test]
fn one_wave_over_rows_of_whole_lines_needs_no_multicast() {
    let gpu = Gpu::open().unwrap();
    for pairing in [Pairing::Stacked, Pairing::SideBySide] {
        check::<F16>(&gpu, Case::new([70, 128, 64]), (1, pairing, 1));
    }
}

#[test]
fn groups_are_numbered_across_bands() {
    let gpu = Gpu::open().unwrap();
    check::<Bf16>(&gpu, Case::new([7 * 128 + 1, 130, 2]), (0, Pairing::Stacked, 1));
}

#[test]
fn a_cut_that_has_no_kernel_is_refused() {
    let gpu = Gpu::open().unwrap();
    let (x, mut c) = (gpu.zeros::<F16>(64).unwrap(), gpu.zeros(64).unwrap());
    let (x, finish) = (x.matrix([8, 8]), Finish { alpha: 1.0, beta: 0.0, epilogue: Plain });
    for (tiling, pairing) in
        [(TILINGS.len(), Pairing::Stacked), (0, Pairing::Apart), (1, Pairing::Halves)]
    {
        let product = Product::new(x, x, c.matrix_mut([8, 8]), finish, x.view).unwrap();
        let error = product.run_on_hopper(&gpu, Cut { tiling, pairing, splits: 1 }).unwrap_err();
        assert_mentions(error, &["does not suit", "[1, 8, 8, 8]"]);
    }
}
