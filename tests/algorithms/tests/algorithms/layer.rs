use algorithm_tests::layer::Leaky;
use test_support::assert_mentions;
use warpsmith::Gpu;
use warpsmith_kernels::prelude::*;

/// The shapes reach whole and ragged tiles, a split depth and both kinds of vector. The numbers are
/// small integers, so every sum is exact.
#[test]
fn an_epilogue_meets_each_element_once() {
    let (gpu, mut random) = (Gpu::open().unwrap(), fastrand::Rng::with_seed(7));
    for [m, n, k] in [[67, 70, 9], [5, 6, 900], [40, 1, 30], [1, 40, 30], [3, 3, 0]] {
        let [a, b, old, bias] = [2 * m * k, k * n, 2 * m * n, 2 * m * n]
            .map(|len| (0..len).map(|_| f32::from(random.i8(-4..=4))).collect::<Vec<_>>());
        let [left, right, mut c, extra] = [&a, &b, &old, &bias].map(|x| gpu.upload(x).unwrap());
        gpu.gemm_fused(
            2.0,
            left.matrix([m, k]).batched(2, m * k),
            right.matrix([k, n]),
            -1.0,
            c.matrix_mut([m, n]).batched(2, m * n),
            (Leaky { slope: 0.25, shape: [m, n] }, &extra),
        )
        .unwrap();
        let expected = (0..2 * m * n).map(|at| {
            let sum: f32 = (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum();
            let value = 2.0 * sum - old[at] + bias[at];
            value.max(0.25 * value)
        });
        assert!(c.to_vec().unwrap().into_iter().eq(expected), "{m} {n} {k}");
    }
}

#[test]
fn a_short_bias_is_refused() {
    let gpu = Gpu::open().unwrap();
    let (x, mut c) = (gpu.zeros(4).unwrap(), gpu.zeros(4).unwrap());
    let (a, epilogue) = (x.matrix([2, 2]), (Leaky { slope: 0.0, shape: [2, 2] }, x.slice(..3)));
    let error = gpu.gemm_fused(1.0, a, a, 0.0, c.matrix_mut([2, 2]), epilogue).unwrap_err();
    assert_mentions(error, &["`extra` has 3", "needs 4"]);
}
