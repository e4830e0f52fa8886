use algorithm_tests::nearest::{FewestOnes, NearestTo, Site};
use fastrand::Rng;
use warpsmith::Gpu;
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::sort::Sorter;

#[test]
fn a_merge_sort_of_structs_is_stable() {
    let (gpu, mut rng, order) = (Gpu::open().unwrap(), Rng::with_seed(1), NearestTo([7, -3]));
    // A tile is 1,792 sites, so these take from no pass to four.
    for len in [0, 1, 2, 8, 1791, 1792, 1793, 5376, 16_001] {
        let site = |number| Site { position: [rng.i32(-99..99), rng.i32(-99..99)], number };
        let mut sites: Vec<Site> = (0..len).map(site).collect();
        let mut buffer = gpu.upload(&sites).unwrap();
        gpu.sort_by(&mut buffer, order).unwrap();
        sites.sort_by_key(|site| order.distance(site));
        assert!(buffer.to_vec().unwrap() == sites, "{len} sites");
    }
}

#[test]
fn a_merge_sort_of_a_misaligned_part_leaves_the_rest() {
    let gpu = Gpu::open().unwrap();
    let mut numbers: Vec<u16> = (0..20_000).rev().collect();
    let mut buffer = gpu.upload(&numbers).unwrap();
    gpu.sort_by(buffer.slice_mut(1..19_998), FewestOnes).unwrap();
    numbers[1..19_998].sort_by_key(|number| number.count_ones());
    assert!(buffer.to_vec().unwrap() == numbers);
}

#[test]
fn a_merge_sort_in_pieces_is_stable() {
    let gpu = Gpu::open().unwrap();
    let mut numbers: Vec<u16> = (0..5000).rev().collect();
    let mut buffer = gpu.upload(&numbers).unwrap();
    Sorter { longest_piece: 1000, ..gpu.sorter() }.sort_by(&mut buffer, FewestOnes).unwrap();
    numbers.sort_by_key(|number| number.count_ones());
    assert!(buffer.to_vec().unwrap() == numbers);
}
