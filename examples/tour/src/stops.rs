//! The tour's stops. Each runs a kernel, checks it, and then times it.

use std::time::Duration;

use sha2::{Digest, Sha256};
use warpsmith::prelude::*;
use warpsmith::{Backend, Result};
use warpsmith_kernels::elementwise::Elementwise;
use warpsmith_kernels::matmul::{AsMatrix, AsMatrixMut, Matmul};
use warpsmith_kernels::reduce::Reduce;

use crate::text::Text;

pub struct Stop {
    pub name: &'static str,
    pub size: String,
    pub is_right: bool,
    pub time: Duration,
    /// The least that the kernel must read and write.
    pub bytes: usize,
}

/// Scattered numbers from 0 to 1, different for each seed.
pub fn numbers(len: usize, seed: u64) -> Vec<f32> {
    let scatter = |i: u64| (i ^ i >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..len as u64)
        .map(|i| (scatter(scatter(i + (seed << 32))) >> 40) as f32 / (1 << 24) as f32)
        .collect()
}

fn time(gpu: &Gpu, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    let repeats = if gpu.backend() == Backend::Gpu { 10 } else { 1 };
    Ok(gpu.time(|| (0..repeats).try_for_each(|_| work()))? / repeats)
}

fn elements(len: usize) -> String {
    format!("2^{} f32", len.ilog2())
}

pub fn vector_add(gpu: &Gpu, xs: &[f32], ys: &[f32]) -> Result<Stop> {
    let (x, y, mut sum) = (gpu.upload(xs)?, gpu.upload(ys)?, gpu.zeros(xs.len())?);
    gpu.add(&x, &y, &mut sum)?;
    Ok(Stop {
        name: "vector add",
        size: elements(xs.len()),
        is_right: sum.to_vec()?.into_iter().eq(xs.iter().zip(ys).map(|(x, y)| x + y)),
        time: time(gpu, || gpu.add(&x, &y, &mut sum))?,
        bytes: 3 * size_of_val(xs),
    })
}

pub fn saxpy(gpu: &Gpu, xs: &[f32], ys: &[f32]) -> Result<Stop> {
    let (a, x, mut y) = (0.7f32, gpu.upload(xs)?, gpu.upload(ys)?);
    gpu.saxpy(a, &x, &mut y)?;
    Ok(Stop {
        name: "saxpy",
        size: elements(xs.len()),
        is_right: y.to_vec()?.into_iter().eq(xs.iter().zip(ys).map(|(&x, &y)| a.mul_add(x, y))),
        time: time(gpu, || gpu.saxpy(a, &x, &mut y))?,
        bytes: 3 * size_of_val(xs),
    })
}

pub fn reduction(gpu: &Gpu, xs: &[f32]) -> Result<Stop> {
    let (x, mut sum) = (gpu.upload(xs)?, gpu.zeros(1)?);
    // The GPU adds in another order, so it is held to f32's precision against an f64 sum.
    let expected: f64 = xs.iter().map(|&x| f64::from(x)).sum();
    Ok(Stop {
        name: "reduction",
        size: elements(xs.len()),
        is_right: (f64::from(gpu.sum(&x)?) - expected).abs() <= 1e-6 * expected,
        time: time(gpu, || gpu.sum_into(&x, &mut sum))?,
        bytes: size_of_val(xs),
    })
}

pub fn matrix_product(gpu: &Gpu, side: usize) -> Result<Stop> {
    let (shape, len) = ([side; 2], side * side);
    // Small integers, whose sums are exact in any order.
    let integers = |seed| numbers(len, seed).iter().map(|x| (x * 64.0).floor()).collect::<Vec<_>>();
    let (left, right, mut expected) = (integers(3), integers(4), vec![0.0; len]);
    for (left_row, sums) in left.chunks(side).zip(expected.chunks_mut(side)) {
        for (factor, right_row) in left_row.iter().zip(right.chunks(side)) {
            sums.iter_mut().zip(right_row).for_each(|(sum, &x)| *sum = factor.mul_add(x, *sum));
        }
    }
    let (a, b, mut c) = (gpu.upload(&left)?, gpu.upload(&right)?, gpu.zeros(len)?);
    gpu.matmul(a.matrix(shape), b.matrix(shape), c.matrix_mut(shape))?;
    Ok(Stop {
        name: "matrix product",
        size: format!("{side}^3 f32"),
        is_right: c.to_vec()? == expected,
        time: time(gpu, || gpu.matmul(a.matrix(shape), b.matrix(shape), c.matrix_mut(shape)))?,
        bytes: 3 * size_of_val(&left[..]),
    })
}

pub fn sha256(gpu: &Gpu, text: &Text) -> Result<(Stop, Vec<[u8; 32]>)> {
    let (bytes, lines) = (gpu.upload(&text.bytes)?, gpu.upload(&text.lines)?);
    let mut out = gpu.zeros(lines.len())?;
    let hash = |out: &mut Buffer<_>| {
        gpu.launch(tour::sha256_lines, Grid::cover(lines.len()), (&bytes, &lines, out))
    };
    hash(&mut out)?;
    let digests = out.to_vec()?;
    let expected =
        |&[start, end]: &[usize; 2]| <[u8; 32]>::from(Sha256::digest(&text.bytes[start..end]));
    let stop = Stop {
        name: "SHA-256",
        size: format!("{} lines", lines.len()),
        is_right: digests.iter().copied().eq(text.lines.iter().map(expected)),
        time: time(gpu, || hash(&mut out))?,
        bytes: text.bytes.len() + size_of_val(&digests[..]),
    };
    Ok((stop, digests))
}
