//! The operands are small integers, so every sum is exact.

use tensor_tests::mma::*;
use test_support::{assert_mentions, in_own_process, in_own_process_with};
use warpsmith::prelude::*;
use warpsmith::tensor::{E4m3, E5m2, Tf32};
use warpsmith::{Kernel, Pod, Result};

const TILED: [usize; 3] = [32, 16, 64];

#[track_caller]
fn check<T: DeviceCopy, S: DeviceCopy + Pod + From<i16> + PartialEq + std::fmt::Debug>(
    kernel: Kernel<(Matrix<'static, T>, Matrix<'static, T>, Output<'static, S>)>,
    [m, n, k]: [usize; 3],
    least: i16,
    convert: fn(f32) -> T,
) {
    let (gpu, mut random) = (Gpu::open().unwrap(), fastrand::Rng::with_seed(k as u64));
    let [a, b, c] = [m * k, k * n, m * n]
        .map(|len| (0..len).map(|_| random.i16(least..least + 7)).collect::<Vec<_>>());
    let [left, right] = [&a, &b]
        .map(|x| gpu.upload(&x.iter().map(|&x| convert(x.into())).collect::<Vec<_>>()).unwrap());
    let mut out = gpu.upload(&c.iter().map(|&x| S::from(x)).collect::<Vec<_>>()).unwrap();
    let arguments = (left.shaped([m, k]), right.shaped([k, n]), out.shaped_mut([m, n]));
    gpu.launch(kernel, Grid::blocks(1), arguments).unwrap();
    let sum = |at: usize| (0..k).fold(c[at], |sum, i| sum + a[at / n * k + i] * b[i * n + at % n]);
    assert_eq!(out.to_vec().unwrap(), (0..m * n).map(|at| sum(at).into()).collect::<Vec<S>>());
}

fn store(kernel: Kernel<(usize, Output<'static, F16>)>, column: usize) -> Result<Vec<f32>> {
    let gpu = Gpu::open()?;
    let mut out = gpu.zeros(128)?;
    gpu.launch(kernel, Grid::blocks(1), (column, out.shaped_mut([16, 8])))?;
    Ok(out.to_vec()?.into_iter().map(F16::to_f32).collect())
}

fn check_turing() {
    check(mma_f16(), [16, 8, 16], -3, F16::from_f32);
    check(tiles_f16(), TILED, -3, F16::from_f32);
    check(tiles_f16_turned(), TILED, -3, F16::from_f32);
    for kernel in [store_rows(), store_columns()] {
        assert!(store(kernel, 8).unwrap().into_iter().eq((0..128u8).map(f32::from)));
    }
}

fn check_ampere() {
    check_turing();
    check(mma_f64(), [16, 8, 8], -3, f64::from);
    check(mma_f64_shallow(), [16, 8, 4], -3, f64::from);
    check(mma_i8(), [16, 8, 32], -3, |x| x as i8);
    check(mma_u8_shallow(), [16, 8, 16], 0, |x| x as u8);
    check(tiles_bf16(), TILED, -3, Bf16::from_f32);
    check(tiles_bf16_turned(), TILED, -3, Bf16::from_f32);
    check(tiles_tf32(), TILED, -3, Tf32::from_f32);
    check(tiles_tf32_shallow(), TILED, -3, Tf32::from_f32);
    check(tiles_i8_shallow(), TILED, -3, |x| x as i8);
    check(tiles_u8(), TILED, 0, |x| x as u8);
}

#[test]
fn every_element_and_depth_multiplies() {
    check_ampere();
    check(mma_e5m2(), [16, 8, 32], -3, E5m2::from_f32);
    check(tiles_e4m3(), TILED, -3, E4m3::from_f32);
}

/// The emulator takes any instruction at any version, and NVIDIA's driver does not.
#[test]
fn eight_bit_floats_ask_for_the_ptx_that_has_them() {
    let images = mma_e5m2().description().images;
    let (_, ptx, _) = images.iter().find(|(arch, ..)| *arch == "sm_90a").unwrap();
    assert!(ptx.contains(".version 8.4"));
}

#[test]
fn turing_multiplies_f16() {
    in_own_process_with(
        &[("WARPSMITH_DEVICE", "emulator"), ("WARPSMITH_CARD", "t4")],
        check_turing,
    );
}

#[test]
fn ampere_multiplies_all_but_8_bit_floats() {
    in_own_process_with(
        &[("WARPSMITH_DEVICE", "emulator"), ("WARPSMITH_CARD", "a100")],
        check_ampere,
    );
}

#[test]
fn matrices_transpose_as_they_load_and_store() {
    let gpu = Gpu::open().unwrap();
    let numbered = |number: fn(usize, usize) -> usize| -> Vec<Wide<u16>> {
        let row = |r: usize| std::array::from_fn(|c| (r / 8 * 64 + number(r % 8, c)) as u16);
        (0..32).map(|r| Wide(row(r))).collect()
    };
    let mut rows = gpu.upload(&numbered(|row, column| 8 * row + column)).unwrap();
    gpu.launch(transpose_matrices, Grid::blocks(1), (&mut rows,)).unwrap();
    assert_eq!(
        bytemuck::cast_slice::<_, u16>(&rows.to_vec().unwrap()),
        bytemuck::cast_slice::<_, u16>(&numbered(|row, column| 8 * column + row))
    );
}

#[test]
fn a_fragment_outside_its_tile_panics() {
    in_own_process(|| {
        assert_mentions(
            store(store_rows(), 16).unwrap_err(),
            &["column 16 is not inside the tile"],
        );
    });
}

#[test]
fn a_misaligned_fragment_panics() {
    in_own_process(|| {
        assert_mentions(store(store_rows(), 4).unwrap_err(), &["multiple of 16 bytes"])
    });
}
