//! The operands are small integers, so every sum is exact.

use tensor_tests::pipelined::{Stages, multiply};
use tensor_tests::warpgroup::*;
use test_support::{assert_mentions, in_own_process, in_own_process_with, marked_line};
use warpsmith::prelude::*;
use warpsmith::tensor::{E4m3, E5m2, Tf32};
use warpsmith::{Error, Kernel, Pod, Result};

/// Rows of `k` integers from `least` to `least + 4`, in no pattern that a wrong layout would keep.
fn matrix(rows: usize, k: usize, least: i32) -> Vec<Vec<f32>> {
    let mut random = fastrand::Rng::with_seed((rows * 1000 + k) as u64 ^ least as u64);
    (0..rows).map(|_| (0..k).map(|_| random.i32(least..least + 5) as f32).collect()).collect()
}

fn upload<T: DeviceCopy>(gpu: &Gpu, matrix: &[Vec<f32>], convert: fn(f32) -> T) -> Buffer<T> {
    gpu.upload(&matrix.concat().into_iter().map(convert).collect::<Vec<_>>()).unwrap()
}

/// `a·bᵀ`.
fn product(a: &[Vec<f32>], b: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let dot = |x: &[f32], y: &[f32]| x.iter().zip(y).map(|(x, y)| x * y).sum();
    a.iter().map(|x| b.iter().map(|y| dot(x, y)).collect()).collect()
}

/// Checks that `kernel` gives `times·a·bᵀ`. Each operand comes with its least element.
fn check<A: DeviceCopy, B: DeviceCopy, S: DeviceCopy + Pod + Into<f64>>(
    kernel: Kernel<(&[A], &[B], &Cells<S>)>,
    ([n, k], times): ([usize; 2], f32),
    (to_a, least_a): (fn(f32) -> A, i32),
    (to_b, least_b): (fn(f32) -> B, i32),
) {
    let (gpu, a, b) = (Gpu::open().unwrap(), matrix(64, k, least_a), matrix(n, k, least_b));
    let (left, right) = (upload(&gpu, &a, to_a), upload(&gpu, &b, to_b));
    let mut c = gpu.zeros::<S>(64 * n).unwrap();
    gpu.launch(kernel, Grid::blocks(1), (&left, &right, &mut c)).unwrap();
    let sums: Vec<_> =
        c.to_vec().unwrap().into_iter().map(|sum| sum.into() as f32 / times).collect();
    assert_eq!(sums, product(&a, &b).concat());
}

const HALF: (fn(f32) -> F16, i32) = (F16::from_f32, -2);
const BRAIN: (fn(f32) -> Bf16, i32) = (Bf16::from_f32, -2);
const TF32: (fn(f32) -> Tf32, i32) = (Tf32::from_f32, -2);
const E4M3: (fn(f32) -> E4m3, i32) = (E4m3::from_f32, -2);
const E5M2: (fn(f32) -> E5m2, i32) = (E5m2::from_f32, -2);
const SIGNED: (fn(f32) -> i8, i32) = (|x| x as i8, -2);
const UNSIGNED: (fn(f32) -> u8, i32) = (|x| x as u8, 126);

#[test]
fn sixteen_bit_floats_and_tf32() {
    check(f16_to_f32(), ([24, 64], 2.0), HALF, HALF);
    check(f16_to_f16(), ([24, 32], 2.0), HALF, HALF);
    check(bf16_to_f32(), ([24, 16], 2.0), BRAIN, BRAIN);
    check(tf32_to_f32(), ([24, 32], 2.0), TF32, TF32);
}

#[test]
fn eight_bit_floats() {
    check(e4m3_to_f32(), ([24, 128], 2.0), E4M3, E4M3);
    check(e5m2_to_f16(), ([24, 32], 2.0), E5M2, E5M2);
    check(e4m3_by_e5m2(), ([24, 64], 2.0), E4M3, E5M2);
    check(e5m2_by_e4m3(), ([24, 64], 2.0), E5M2, E4M3);
}

#[test]
fn integers() {
    check(i8_to_i32(), ([24, 128], 2.0), SIGNED, SIGNED);
    check(u8_to_i32(), ([24, 32], 2.0), UNSIGNED, UNSIGNED);
}

#[test]
fn transposed_operands_in_each_swizzle() {
    for kernel in [transposed_32(), transposed_64(), transposed_128()] {
        check(kernel, ([128, 32], 1.0), BRAIN, BRAIN);
    }
}

#[test]
fn all_widths() -> Result<()> {
    let (gpu, a, b) = (Gpu::open()?, matrix(64, 16, -2), matrix(256, 16, -1));
    let (left, right) = (upload(&gpu, &a, Bf16::from_f32), upload(&gpu, &b, Bf16::from_f32));
    let mut totals = gpu.zeros(32 * 128)?;
    gpu.launch(every_width, Grid::blocks(1), (&left, &right, &mut totals))?;
    let c = product(&a, &b);
    for (index, total) in totals.to_vec()?.into_iter().enumerate() {
        let (width, thread) = (index / 128 * 8 + 8, index % 128);
        let row = thread / 32 * 16 + thread % 32 / 4;
        let columns = (0..width).filter(|column| column / 2 % 4 == thread % 4);
        let weighted = columns.map(|at| (at + 1) as f32 * (c[row][at] + c[row + 8][at]));
        assert_eq!(total, weighted.sum::<f32>(), "width {width}, thread {thread}");
    }
    Ok(())
}

#[test]
fn sums_become_an_operand() -> Result<()> {
    let (gpu, a, b) = (Gpu::open()?, matrix(64, 16, -2), matrix(16, 16, -1));
    let (left, right) = (upload(&gpu, &a, F16::from_f32), upload(&gpu, &b, F16::from_f32));
    let old = matrix(64, 16, 7);
    let mut c = upload(&gpu, &old, f32::from);
    gpu.launch(chained, Grid::blocks(1), (&left, &right, &mut c))?;
    let columns: Vec<Vec<f32>> = (0..16).map(|at| b.iter().map(|row| row[at]).collect()).collect();
    let added = product(&product(&a, &b), &columns).concat();
    let expected: Vec<_> = old.concat().iter().zip(added).map(|(x, y)| x + y).collect();
    assert_eq!(c.to_vec()?, expected);
    Ok(())
}

fn run_pipeline(steps: usize, waits: bool) -> Result<()> {
    let (gpu, k) = (Gpu::open()?, 64 * steps);
    let (a, b) = (matrix(256, k, -2), matrix(32, k, -1));
    let (left, right) = (upload(&gpu, &a, Bf16::from_f32), upload(&gpu, &b, Bf16::from_f32));
    let mut c = gpu.zeros(256 * 32)?;
    let arguments = (left.tensor([256, k]), right.tensor([32, k]), steps as i32, waits, &mut c);
    gpu.launch(multiply, Grid::blocks(4).shared::<u8>(Stages::ROOM), arguments)?;
    assert_eq!(c.to_vec()?, product(&a, &b).concat());
    Ok(())
}

#[test]
fn a_pipeline_goes_round_its_stages() -> Result<()> {
    [1, 3, 4, 8].into_iter().try_for_each(|steps| run_pipeline(steps, true))
}

#[test]
fn a_stage_handed_back_too_soon_is_reported() {
    let report = in_own_process_with(&[("WARPSMITH_DEVICE", "emulator")], || {
        eprintln!("{}", run_pipeline(8, false).unwrap_err())
    });
    assert_mentions(&report, &["data race in shared memory", "pipelined.rs"]);
}

fn multiply_band(gpu: &Gpu, band: usize) -> Result<Vec<f32>> {
    let (a, mut c) = (upload(gpu, &matrix(64, 16, -2), Bf16::from_f32), gpu.zeros(64 * 32)?);
    gpu.launch(any_band, Grid::blocks(1), (&a, band, &mut c))?;
    c.to_vec()
}

#[test]
fn registers_move_between_warpgroups() -> Result<()> {
    let a = matrix(64, 16, -2);
    let [first, second] = [&a[..32], &a[32..]].map(|band| product(&a, band).concat());
    let expected: Vec<_> = first.iter().zip(second).map(|(x, y)| x + y).collect();
    assert_eq!(multiply_band(&Gpu::open()?, 1)?, expected);
    Ok(())
}

fn check_panic<T: std::fmt::Debug>(
    marker: &str,
    message: &str,
    run: impl FnOnce(&Gpu) -> Result<T>,
) {
    in_own_process(|| match run(&Gpu::open().unwrap()) {
        Err(Error::Panic(panic)) => {
            assert_mentions(&panic.message, &[message]);
            assert_eq!(panic.line, marked_line(include_str!("../../src/warpgroup.rs"), marker));
        }
        other => panic!("no panic, but {other:?}"),
    });
}

#[test]
fn a_panic_under_a_product_names_its_line() {
    check_panic("band", "there is no band 2 among 2", |gpu| multiply_band(gpu, 2));
}

#[test]
fn a_block_must_be_whole_warpgroups() {
    check_panic("block", "a multiple of 128 threads", |gpu| {
        let mut ranks = gpu.zeros(160)?;
        gpu.launch(any_block, Grid::new(1, 160), (&mut ranks,))?;
        ranks.to_vec()
    });
}

#[test]
fn a_kernel_that_reaches_its_cluster_only_by_a_pipeline_ends_with_no_fence() {
    let images = multiply().description().images;
    let (_, ptx, _) = images.iter().find(|(arch, ..)| *arch == "sm_90a").unwrap();
    assert!(ptx.contains("wgmma.mma_async") && !ptx.contains("fence.acq_rel.cluster"), "{ptx}");
}
