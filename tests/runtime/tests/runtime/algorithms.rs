use approx::assert_relative_eq;
use test_support::assert_mentions;
use warpsmith_kernels::elementwise::Elementwise;
use warpsmith_kernels::matmul::{AsMatrix, AsMatrixMut, Matmul};
use warpsmith_kernels::reduce::Reduce;

use crate::gpu;

fn numbers(len: usize) -> Vec<f32> {
    (0..len).map(|i| (i * 7919 % 1013) as f32 / 64.0).collect()
}

#[test]
fn elementwise_at_awkward_sizes() {
    let gpu = gpu();
    for (len, skip) in [(0, 0), (1, 0), (1023, 0), (1025, 0), (1025, 1), (100_003, 0)] {
        let xs = numbers(len + skip);
        let (x, mut y) = (gpu.upload(&xs).unwrap(), gpu.zeros(len).unwrap());
        gpu.add(x.slice(skip..), x.slice(..len), &mut y).unwrap();
        gpu.saxpy(0.3, x.slice(skip..), &mut y).unwrap();
        let expected = xs[skip..].iter().zip(&xs).map(|(&a, b)| 0.3f32.mul_add(a, a + b));
        assert!(y.to_vec().unwrap().into_iter().eq(expected), "{len}");
    }
}

#[test]
fn sums_at_awkward_sizes() {
    let gpu = gpu();
    for len in [0, 1, 3, 4095, 4096, 8193, 100_003] {
        for skip in [0, 1, 3] {
            let xs = numbers(len + skip);
            let sum = gpu.sum(gpu.upload(&xs).unwrap().slice(skip..)).unwrap();
            let expected: f64 = xs[skip..].iter().map(|&x| f64::from(x)).sum();
            assert_relative_eq!(f64::from(sum), expected, max_relative = 1e-6);
        }
    }
}

#[test]
fn unequal_lengths_are_refused_before_the_launch() {
    let gpu = gpu();
    let (x, mut y) = (gpu.zeros(3).unwrap(), gpu.zeros(4).unwrap());
    assert_mentions(gpu.saxpy(1.0, &x, &mut y).unwrap_err(), &["`x` has 3", "`y` has 4"]);
    assert_mentions(
        gpu.matmul(x.matrix([2, 2]), x.matrix([2, 2]), y.matrix_mut([2, 2])).unwrap_err(),
        &["`a` has 3", "needs 4"],
    );
}
