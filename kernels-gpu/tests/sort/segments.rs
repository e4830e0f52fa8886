use std::fmt::Debug;

use fastrand::Rng;
use warpsmith::Gpu;
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::sort::{Offset, SortKey};

use crate::{Choices, PATTERNS, Pattern, USUAL, assert_same, make, sorter};

/// The keys before the first segment and after the last, which must stay.
const MARGIN: u32 = 5;

fn check<K: SortKey + Ord + Debug>(lengths: &[u32], pattern: (&str, Pattern), key: fn(u64) -> K) {
    check_with::<K, u32>(USUAL, lengths, pattern, key);
}

pub fn check_with<K: SortKey + Ord + Debug, O: Offset + From<u32>>(
    choices: Choices,
    lengths: &[u32],
    (case, pattern): (&str, Pattern),
    key: fn(u64) -> K,
) {
    let mut offsets = vec![MARGIN];
    for len in lengths {
        offsets.push(offsets[offsets.len() - 1] + len);
    }
    let keys = make((offsets[lengths.len()] + MARGIN) as usize, pattern, key);
    let indices = Vec::from_iter(0..keys.len() as u32);
    let mut moved = indices.clone();
    for ends in offsets.windows(2) {
        moved[ends[0] as usize..ends[1] as usize].sort_by_key(|&i| keys[i as usize]);
    }
    let sorted: Vec<K> = moved.iter().map(|&i| keys[i as usize]).collect();

    let gpu = Gpu::open().unwrap();
    let (sorter, offsets) =
        (sorter(&gpu, choices), Vec::from_iter(offsets.into_iter().map(O::from)));
    let (offsets, mut alone) = (gpu.upload(&offsets).unwrap(), gpu.upload(&keys).unwrap());
    sorter.sort_segments(&mut alone, &offsets, Order::Ascending).unwrap();
    assert_same(&alone.to_vec().unwrap(), &sorted, case);

    let (mut keys, mut values) = (gpu.upload(&keys).unwrap(), gpu.upload(&indices).unwrap());
    sorter.sort_pair_segments(&mut keys, &mut values, &offsets, Order::Ascending).unwrap();
    assert_same(&keys.to_vec().unwrap(), &sorted, &format!("{case}, keys of pairs"));
    assert_same(&values.to_vec().unwrap(), &moved, &format!("{case}, values"));
}

#[test]
fn no_segments_and_empty_ones() {
    check(&[], PATTERNS[0], |bits| bits as u32);
    check(&[0, 0, 1, 0], PATTERNS[0], |bits| bits as u32);
}

#[test]
fn tiny_segments() {
    // Otherwise each check would make a context, and load its kernels again.
    let _open = Gpu::open().unwrap();
    let mut rng = Rng::with_seed(1);
    let lengths: Vec<u32> = (0..200).map(|i| if i < 40 { 32 } else { rng.u32(..=32) }).collect();
    for pattern in PATTERNS {
        check(&lengths, pattern, |bits| bits as u32);
        check(&lengths, pattern, |bits| bits as i64);
    }
}

#[test]
fn every_class_of_length_among_tiny_ones() {
    let lengths =
        [3, 33, 224, 352, 480, 481, 0, 960, 17, 1408, 1921, 3841, 2, 3584, 11_000, 9729, 31];
    for pattern in [PATTERNS[0], PATTERNS[5], PATTERNS[7]] {
        check(&lengths, pattern, |bits| bits as i32);
    }
    check(&lengths, PATTERNS[7], |bits| bits);
}

fn assert_refused(offsets: &[impl Offset], fault: &str) {
    test_support::in_own_process(|| {
        let gpu = Gpu::open().unwrap();
        let (mut keys, offsets) = (gpu.zeros::<u32>(9).unwrap(), gpu.upload(offsets).unwrap());
        let sorted = gpu.sort_segments(&mut keys, &offsets, Order::Ascending);
        test_support::assert_mentions(sorted.and_then(|()| gpu.sync()).unwrap_err(), &[fault]);
    });
}

#[test]
fn decreasing_offsets_are_named() {
    assert_refused(&[0u32, 5, 4, 9], "the offsets decrease");
}

#[test]
fn an_offset_past_the_end_is_named() {
    assert_refused(&[0u32, 5, 10], "an offset is past the last key");
}

#[test]
fn a_wide_offset_past_the_end_is_named() {
    assert_refused(&[0u64, 5, 1 << 32], "an offset is past the last key");
}
