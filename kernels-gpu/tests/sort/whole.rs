use std::cmp::Ordering;
use std::fmt::Debug;

use warpsmith::Gpu;
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::sort::SortKey;

use crate::{Choices, PATTERNS, Pattern, USUAL, assert_same, make, sorter};

fn check<K: SortKey + Debug>(
    keys: &[K],
    order: Order,
    compare: fn(&K, &K) -> Ordering,
    case: &str,
) {
    check_with(USUAL, keys, order, compare, case);
}

/// Sorts all but the first key, so that the data is misaligned: alone, then with indices.
pub fn check_with<K: SortKey + Debug>(
    choices: Choices,
    keys: &[K],
    order: Order,
    compare: fn(&K, &K) -> Ordering,
    case: &str,
) {
    let (gpu, indices) = (Gpu::open().unwrap(), Vec::from_iter(0..keys.len() as u32));
    let mut moved = indices.clone();
    moved[1..].sort_by(|&a, &b| {
        let ordering = compare(&keys[a as usize], &keys[b as usize]);
        if order == Order::Ascending { ordering } else { ordering.reverse() }
    });
    let sorted: Vec<K> = moved.iter().map(|&i| keys[i as usize]).collect();

    let mut alone = gpu.upload(keys).unwrap();
    sorter(&gpu, choices).sort_in_order(alone.slice_mut(1..), order).unwrap();
    assert_same(&alone.to_vec().unwrap(), &sorted, case);

    let (mut keys, mut values) = (gpu.upload(keys).unwrap(), gpu.upload(&indices).unwrap());
    sorter(&gpu, choices).sort_pairs(keys.slice_mut(1..), values.slice_mut(1..), order).unwrap();
    assert_same(&keys.to_vec().unwrap(), &sorted, &format!("{case}, keys of pairs"));
    assert_same(&values.to_vec().unwrap(), &moved, &format!("{case}, values"));
}

#[test]
fn awkward_lengths() {
    for len in [0, 1, 2, 15, 33, 481, 609, 5631, 5632, 5633, 9727, 9728, 9729] {
        let keys = make(len + 1, PATTERNS[0].1, |bits| bits as u32);
        check(&keys, Order::Ascending, u32::cmp, "random");
    }
}

#[test]
fn every_pattern_of_32_bits() {
    for (name, pattern) in PATTERNS {
        for len in [3000, 26_001] {
            check(&make(len, pattern, |bits| bits as u32), Order::Ascending, u32::cmp, name);
        }
    }
}

#[test]
fn every_pattern_of_64_bits() {
    for (name, pattern) in PATTERNS {
        check(&make(19_001, pattern, |bits| bits), Order::Descending, u64::cmp, name);
    }
}

#[test]
fn signs_and_floats_in_both_directions() {
    let (len, random) = (10_001, PATTERNS[0].1);
    let special = [0.0, -0.0, f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0];
    let mut doubles = make(len, random, f64::from_bits);
    let mut singles = make(len, random, |bits| f32::from_bits(bits as u32));
    doubles.extend(special);
    singles.extend(special.map(|x| x as f32));
    for order in [Order::Ascending, Order::Descending] {
        check(&make(len, random, |bits| bits as i32), order, i32::cmp, "i32");
        check(&make(len, random, |bits| bits as i64), order, i64::cmp, "i64");
        check(&singles, order, f32::total_cmp, "f32");
        check(&doubles, order, f64::total_cmp, "f64");
    }
}

#[test]
fn a_graph_sorts_new_keys_at_each_replay() {
    let gpu = Gpu::open().unwrap();
    let mut buffer = gpu.zeros::<u32>(12_000).unwrap();
    let graph = gpu.capture(|gpu| gpu.sort(&mut buffer)).unwrap();
    for (name, pattern) in &PATTERNS[..3] {
        let mut keys = make(buffer.len(), *pattern, |bits| bits as u32);
        gpu.write(&keys, &mut buffer).unwrap();
        gpu.replay(&graph).unwrap();
        keys.sort_unstable();
        assert_same(&buffer.to_vec().unwrap(), &keys, name);
    }
}

#[test]
fn mismatched_values_are_refused() {
    let gpu = Gpu::open().unwrap();
    let (mut keys, mut values) = (gpu.zeros::<u32>(3).unwrap(), gpu.zeros::<f32>(2).unwrap());
    let error = gpu.sort_pairs(&mut keys, &mut values, Order::Ascending).unwrap_err();
    assert_eq!(error.to_string(), "cannot sort pairs: `keys` has 3 elements and `values` has 2");
}

/// On the emulated T4 these have more tiles than blocks. The second has a bucket that is too long,
/// but not by enough for the sample to show it.
#[test]
fn one_split_takes_several_rounds_or_gives_way() {
    test_support::in_own_process_with(&[("WARPSMITH_CARD", "t4")], || {
        let one_heavy_key: Pattern = |rng, i| if i % 64 == 0 { 1 << 60 } else { rng.u64(..) };
        for (name, pattern) in [PATTERNS[0], ("one heavy key", one_heavy_key)] {
            check(&make(170_001, pattern, |bits| bits), Order::Ascending, u64::cmp, name);
        }
    });
}
