use approx::assert_relative_eq;
use fastrand::Rng;
use test_support::assert_mentions;
use warpsmith_kernels::prelude::*;

use crate::{LONG, SHAPES, gpu, random};

#[test]
fn integer_scans_match_the_cpu() {
    let gpu = gpu();
    for (len, skip) in SHAPES {
        let whole = random(skip + len, |rng| rng.u32(..));
        let mut expected = vec![0u32];
        for (i, &x) in whole[skip..].iter().enumerate() {
            expected.push(expected[i].wrapping_add(x));
        }
        let (x, mut out) = (gpu.upload(&whole).unwrap(), gpu.scratch(len).unwrap());
        gpu.inclusive_scan(x.slice(skip..), &mut out, Sum).unwrap();
        assert!(out.to_vec().unwrap() == expected[1..], "inclusive, {len}");
        gpu.exclusive_scan(x.slice(skip..), &mut out, Sum).unwrap();
        assert!(out.to_vec().unwrap() == expected[..len], "exclusive, {len}");
    }
}

#[test]
fn three_levels_of_the_chain_carry_wide_totals() {
    const LEN: u64 = 1160 * warpsmith_kernels::scan::TUNING.long.tile::<u64>() as u64;
    let gpu = gpu();
    let x = gpu.filled(LEN as usize, 1 << 32 | 1u64).unwrap();
    let mut out = gpu.scratch(x.len()).unwrap();
    gpu.exclusive_scan(&x, &mut out, Sum).unwrap();
    assert!(out.to_vec().unwrap().into_iter().eq((0..LEN).map(|i| i << 32 | i)));
}

#[test]
fn float_scans_and_sums_repeat_their_bits() {
    let (gpu, xs) = (gpu(), random(LONG, Rng::f32));
    let (x, mut out) = (gpu.upload(&xs).unwrap(), gpu.scratch(LONG).unwrap());
    let [first, second] = [(); 2].map(|()| {
        gpu.inclusive_scan(&x, &mut out, Sum).unwrap();
        [out.to_vec().unwrap(), vec![gpu.sum(&x).unwrap()]].concat()
    });
    assert!(bytemuck::cast_slice::<_, u32>(&first) == bytemuck::cast_slice::<_, u32>(&second));
    let mut exact = 0.0;
    for (&x, found) in xs.iter().zip(first) {
        exact += f64::from(x);
        assert_relative_eq!(f64::from(found), exact, max_relative = 1e-5);
    }
}

#[test]
fn unequal_lengths_are_refused() {
    let gpu = gpu();
    let (x, mut out) = (gpu.zeros::<u32>(3).unwrap(), gpu.zeros(4).unwrap());
    let error = gpu.inclusive_scan(&x, &mut out, Sum).unwrap_err();
    assert_mentions(error, &["`x` has 3", "`out` has 4"]);
}
