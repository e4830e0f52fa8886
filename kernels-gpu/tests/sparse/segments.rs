use approx::assert_relative_eq;
use fastrand::Rng;
use test_support::{assert_mentions, in_own_process, in_own_process_with};
use warpsmith::{Gpu, Result};
use warpsmith_kernels::Element;
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::segmented_reduce::starts::SEGMENTS_PER_BLOCK;
use warpsmith_kernels::segmented_reduce::tiles::{ITEMS, TILE};
use warpsmith_kernels::segmented_reduce::{Offset, ReducesSegments};

use crate::offsets_of;

fn reduce<T: Element>(
    items: &[T],
    offsets: &[impl Offset],
    op: impl ReducesSegments<T>,
) -> Result<Vec<T>> {
    let gpu = Gpu::open()?;
    // One element in front leaves the items misaligned.
    let items = gpu.upload(&[&[T::zeroed()], items].concat())?;
    let mut totals = gpu.scratch(offsets.len() - 1)?;
    gpu.reduce_segments(items.slice(1..), &gpu.upload(offsets)?, &mut totals, op)?;
    totals.to_vec()
}

fn check<O: ReducesSegments<u32>>(lengths: impl IntoIterator<Item = usize>, op: O) {
    let (offsets, mut rng) = (offsets_of(lengths), Rng::with_seed(1));
    let items: Vec<u32> = (0..offsets[offsets.len() - 1]).map(|_| rng.u32(..)).collect();
    let totals = reduce(&items, &offsets, op).unwrap();
    let wide: Vec<u64> = offsets.iter().map(|&offset| offset.into()).collect();
    assert!(reduce(&items, &wide, op).unwrap() == totals, "64-bit offsets differ");
    for (segment, ends) in offsets.windows(2).enumerate() {
        let items = &items[ends[0] as usize..ends[1] as usize];
        let expected = items.iter().fold(O::IDENTITY, |total, &item| op.apply(total, item));
        assert_eq!(totals[segment], expected, "segment {segment}, {ends:?}");
    }
}

#[test]
fn segments_end_on_every_kind_of_boundary() {
    check([], Sum);
    for len in [0, 1, ITEMS, 32 * ITEMS, TILE - 2, TILE - 1, TILE, TILE + 1, 2 * TILE - 1] {
        check([len], Sum);
        check([len, len, 0, len, 1], Sum);
    }
}

#[test]
fn long_and_empty_runs_span_many_tiles() {
    check(vec![0; 3 * TILE + 1], Min);
    (SEGMENTS_PER_BLOCK - 1..=SEGMENTS_PER_BLOCK + 1).for_each(|count| check(vec![1; count], Sum));
    // A block, a warp or a thread joins each of these.
    check([3, 514 * TILE + 5, 33 * TILE, 32 * TILE, 34 * TILE, 2], Sum);
    check([vec![7], vec![0; 2 * TILE], vec![6 * TILE, 0, 0]].concat(), Max);
}

#[test]
fn random_lengths_under_several_schedules() {
    for seed in 1..=3 {
        in_own_process_with(&[("WARPSMITH_SEED", &seed.to_string())], || {
            let mut rng = Rng::with_seed(std::env::var("WARPSMITH_SEED").unwrap().parse().unwrap());
            for (count, longest) in [(5000, 2), (1000, 32), (30, 2048)] {
                check((0..count).map(|_| rng.usize(..=longest)), Sum);
            }
        });
    }
}

#[test]
fn float_sums_are_accurate_and_repeat() {
    let (offsets, mut rng) = (offsets_of([5, 40 * TILE, 0, 777]), Rng::with_seed(2));
    let items: Vec<f32> = (0..offsets[4]).map(|_| rng.f32()).collect();
    let [first, second] = [(); 2].map(|()| reduce(&items, &offsets, Sum).unwrap());
    for (segment, ends) in offsets.windows(2).enumerate() {
        let exact: f64 =
            items[ends[0] as usize..ends[1] as usize].iter().map(|&x| f64::from(x)).sum();
        assert_relative_eq!(f64::from(first[segment]), exact, max_relative = 1e-6);
        assert_eq!(first[segment].to_bits(), second[segment].to_bits());
    }
}

#[test]
fn a_nan_loses_to_any_number() {
    let least = reduce(&[f32::NAN, 2.0, f32::NAN], &[0u32, 2, 3], Min).unwrap();
    assert_relative_eq!(least[0], 2.0);
    assert!(least[1].is_nan());
}

#[test]
fn a_graph_reads_new_offsets_at_each_replay() -> Result<()> {
    let gpu = Gpu::open()?;
    let (items, mut offsets) = (gpu.filled(5000, 1u32)?, gpu.zeros(3)?);
    let mut totals = gpu.zeros(2)?;
    let graph = gpu.capture(|gpu| gpu.reduce_segments(&items, &offsets, &mut totals, Sum))?;
    for cut in [1, 4000] {
        gpu.write(&[0, cut, 5000], &mut offsets)?;
        gpu.replay(&graph)?;
        assert_eq!(totals.to_vec()?, [cut, 5000 - cut]);
    }
    Ok(())
}

#[test]
fn a_wrong_count_of_offsets_is_refused() -> Result<()> {
    let gpu = Gpu::open()?;
    let (words, mut totals) = (gpu.zeros::<u32>(2)?, gpu.zeros(2)?);
    let error = gpu.reduce_segments(&words, &words, &mut totals, Sum).unwrap_err();
    assert_mentions(error, &["`offsets` has 2 elements", "has 3"]);
    Ok(())
}

#[test]
fn wide_offsets_are_checked_whole() {
    in_own_process(|| {
        let error = reduce(&[1u32; 4], &[0u64, (1 << 32) + 4], Sum).unwrap_err();
        assert_mentions(error, &["past the end of the items"]);
    });
}

#[test]
#[ignore = "it needs 52 GB of a card, so run it alone"]
fn items_and_segments_reach_past_2_to_the_32() -> Result<()> {
    let (gpu, len) = (Gpu::open()?, (1 << 32) + 12_345);
    let (items, mut totals) = (gpu.filled(len, 1u32)?, gpu.zeros(4)?);
    let offsets = [0, 7, (1 << 32) + 9, (1 << 32) + 12, len as u64];
    gpu.reduce_segments(&items, &gpu.upload(&offsets)?, &mut totals, Sum)?;
    assert_eq!(totals.to_vec()?, [7, 2, 3, 12_333]);
    let error = gpu.reduce_segments(&items, &gpu.zeros::<u32>(5)?, &mut totals, Sum).unwrap_err();
    assert_mentions(error, &["use `u64`"]);

    let (mut offsets, mut totals) = (gpu.zeros(len + 1)?, gpu.filled(len, 9)?);
    gpu.write(&[2u32, 5], offsets.slice_mut(len - 1..))?;
    gpu.reduce_segments(items.slice(..5), &offsets, &mut totals, Sum)?;
    assert_eq!(totals.slice(len - 3..).to_vec()?, [0, 2, 3]);
    Ok(())
}

macro_rules! malformed {
    ($($name:ident: $offsets:expr => $message:literal;)*) => {$(
        #[test]
        fn $name() {
            in_own_process(|| {
                let offsets: &[u32] = &$offsets;
                assert_mentions(reduce(&[1u32; 4], offsets, Sum).unwrap_err(), &[$message]);
            });
        }
    )*};
}

malformed! {
    offsets_start_at_zero: [1, 4] => "the first offset is not 0";
    offsets_do_not_fall: [0, 3, 2, 4] => "less than the one before it";
    offsets_stay_in_bounds: [0, 4_000_000_000] => "past the end of the items";
    offsets_reach_the_end: [0, 3] => "the last offset is not the number of items";
}
