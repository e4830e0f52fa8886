//! The paths that only long inputs take, forced on short ones.

use warpsmith::Gpu;
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::sort::Sorter;

use crate::{Choices, PATTERNS, Pattern, assert_same, make, segments, sorter, whole};

const TWO_LEVELS: Choices = |sorter| Sorter { levels: Some(2), ..sorter };
const THREE_LEVELS: Choices = |sorter| Sorter { levels: Some(3), ..sorter };
const SHORT_PIECES: Choices = |sorter| Sorter { longest_piece: 1000, ..sorter };

/// Half the keys are one value, whose bucket stays too long for a leaf.
const HALF_CONSTANT: Pattern = |rng, _| if rng.bool() { rng.u64(..) } else { 1 << 30 };

#[test]
fn two_levels_sort_every_pattern() {
    for (name, pattern) in PATTERNS {
        let keys = make(70_001, pattern, |bits| bits as u32);
        whole::check_with(TWO_LEVELS, &keys, Order::Ascending, u32::cmp, name);
    }
}

#[test]
fn three_levels_bring_the_items_home() {
    for (name, pattern) in [PATTERNS[0], PATTERNS[4], PATTERNS[6], PATTERNS[7]] {
        let keys = make(40_001, pattern, |bits| bits as i64);
        whole::check_with(THREE_LEVELS, &keys, Order::Descending, i64::cmp, name);
    }
}

/// The sample misses the fall, so the count must find it: within a row, and where rows, batches,
/// tiles and chunks meet.
#[test]
fn one_fall_among_sorted_keys_is_found() {
    let gpu = Gpu::open().unwrap();
    let sorted = Vec::from_iter(0..66_000u32);
    for fall in [1, 32, 512, 8192, 65_536, 65_999] {
        let mut keys = sorted.clone();
        keys.swap(fall - 1, fall);
        let mut keys = gpu.upload(&keys).unwrap();
        sorter(&gpu, TWO_LEVELS).sort(&mut keys).unwrap();
        assert_same(&keys.to_vec().unwrap(), &sorted, &format!("a fall at {fall}"));
    }
}

/// The emulated T4 has the least shared memory.
#[test]
fn the_oldest_card_sorts_by_levels() {
    test_support::in_own_process_with(&[("WARPSMITH_CARD", "t4")], || {
        let floats = make(30_001, HALF_CONSTANT, |bits| f32::from_bits(bits as u32));
        whole::check_with(TWO_LEVELS, &floats, Order::Descending, f32::total_cmp, "f32");
        let wide = make(30_001, HALF_CONSTANT, |bits| bits);
        whole::check_with(TWO_LEVELS, &wide, Order::Ascending, u64::cmp, "u64");
    });
}

#[test]
fn pieces_are_merged_stably() {
    for len in [1001, 1002, 3001, 4500] {
        for (name, pattern) in [PATTERNS[0], PATTERNS[4]] {
            let floats = make(len, pattern, |bits| f32::from_bits(bits as u32));
            whole::check_with(SHORT_PIECES, &floats, Order::Descending, f32::total_cmp, name);
            let wide = make(len, pattern, |bits| bits as i64);
            whole::check_with(SHORT_PIECES, &wide, Order::Ascending, i64::cmp, name);
        }
    }
}

/// With their margins all three have 4,000 keys, so pieces meet at each thousand.
#[test]
fn segments_may_span_pieces() {
    let cases: [&[u32]; 3] = [&[3990], &[995, 0, 1, 1998, 2, 0, 994], &[20, 1500, 470, 2000]];
    for lengths in cases {
        for pattern in [PATTERNS[0], PATTERNS[4]] {
            segments::check_with::<_, u64>(SHORT_PIECES, lengths, pattern, |bits| bits as i32);
        }
    }
    segments::check_with::<_, u64>(SHORT_PIECES, &[], PATTERNS[0], |bits| bits as i32);
}
