use tensor_tests::epilogue::OwnBias;
use test_support::{assert_mentions, in_own_process, marked_line};
use warpsmith::prelude::*;
use warpsmith::{Error, Result};
use warpsmith_kernels::matmul::hopper::{Cut, Pairing, TILINGS};
use warpsmith_kernels::matmul::{Finish, Product};
use warpsmith_kernels::prelude::*;

/// Runs a batch of two products of small integers, whose results are exact. The epilogue is told
/// that `C` has `shape`.
fn check([m, n, k]: [usize; 3], beta: f32, shape: [usize; 2], cut: Cut) -> Result<()> {
    let (gpu, mut random) = (Gpu::open()?, fastrand::Rng::with_seed(7));
    let [a, b, old, bias] = [2 * m * k, k * n, 2 * m * n, 2 * m * n]
        .map(|len| (0..len).map(|_| f32::from(random.i8(-3..=3))).collect::<Vec<_>>());
    let [left, right, mut c, extra] = [&a, &b, &old, &bias]
        .map(|x| gpu.upload(&x.iter().map(|&x| F16::from_f32(x)).collect::<Vec<_>>()).unwrap());
    let (left, right) = (left.matrix([m, k]).batched(2, m * k), right.matrix([k, n]));
    let finish = Finish { alpha: 2.0, beta, epilogue: OwnBias(shape) };
    Product::new(left, right, c.matrix_mut([m, n]).batched(2, m * n), finish, extra.slice(..))?
        .run_on_hopper(&gpu, cut)?;
    for (at, found) in c.to_vec()?.into_iter().enumerate() {
        let sum: f32 = (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum();
        assert_eq!(found.to_f32(), 2.0 * sum + beta * old[at] + bias[at], "{at} by {cut:?}");
    }
    Ok(())
}

/// Each shape has whole strips and ragged ones.
#[test]
fn an_epilogue_meets_each_element_once() -> Result<()> {
    for (index, beta) in [(0, -1.0), (0, 0.0), (TILINGS.len() - 1, 0.0)] {
        let shape = [35, TILINGS[index].columns + 72];
        let cut = Cut { tiling: index, pairing: Pairing::SideBySide, splits: 1 };
        check([shape[0], shape[1], 8], beta, shape, cut)?;
    }
    check([5, 9, 72], 1.0, [5, 9], Cut { tiling: 1, pairing: Pairing::Apart, splits: 2 })
}

#[test]
fn a_panic_in_an_epilogue_names_its_line() {
    let cut = Cut { tiling: TILINGS.len() - 1, pairing: Pairing::Stacked, splits: 1 };
    in_own_process(|| match check([16, 256, 8], 0.0, [15, 256], cut) {
        Err(Error::Panic(panic)) => {
            assert_mentions(&panic.message, &["outside `C`"]);
            assert_eq!(panic.line, marked_line(include_str!("../../src/epilogue.rs"), "outside"));
        }
        other => panic!("no panic, but {other:?}"),
    });
}
