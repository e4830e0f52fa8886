//! Radix sorts against the CPU's stable sort.

mod long;
mod segments;
mod whole;

use fastrand::Rng;
use warpsmith::Gpu;
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::sort::Sorter;

/// Makes the key at an index.
type Pattern = fn(&mut Rng, usize) -> u64;

/// Between them they reach every path: exact and growing digits, outliers, deep splits and merged leaves.
const PATTERNS: [(&str, Pattern); 9] = [
    ("random", |rng, _| rng.u64(..)),
    ("sorted", |_, i| i as u64),
    ("reversed", |_, i| !(i as u64 * 3)),
    ("constant", |_, _| 7),
    ("few keys", |rng, _| rng.u64(..3).wrapping_mul(0x6eed_0e9d_a4d9_4a4f)),
    ("two ends", |rng, _| rng.u64(..2).wrapping_neg()),
    ("rare outliers", |rng, i| if i % 1500 == 0 { rng.u64(..) } else { 1 << 20 }),
    ("clusters", |rng, _| rng.u64(..4) << 30 | rng.u64(..) >> rng.u32(40..64)),
    ("heavy tail", |rng, _| rng.u64(..) >> rng.u32(30..64)),
];

/// Changes the choices that a stream makes.
type Choices = fn(Sorter) -> Sorter;

const USUAL: Choices = |sorter| sorter;

fn sorter(gpu: &Gpu, choices: Choices) -> Sorter<'_> {
    choices(gpu.sorter())
}

fn make<K>(len: usize, pattern: Pattern, key: impl Fn(u64) -> K) -> Vec<K> {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|i| key(pattern(&mut rng, i))).collect()
}

#[track_caller]
fn assert_same<T: bytemuck::Pod + std::fmt::Debug>(found: &[T], expected: &[T], case: &str) {
    let differs = |i: &usize| bytemuck::bytes_of(&found[*i]) != bytemuck::bytes_of(&expected[*i]);
    assert_eq!(found.len(), expected.len(), "{case}");
    if let Some(i) = (0..found.len()).find(differs) {
        panic!("{case}: element {i} of {} is {:?}, not {:?}", found.len(), found[i], expected[i]);
    }
}
