//! The matrices, and the check of a product.

use anyhow::{Result, ensure};
use warpsmith::Lane;
use warpsmith::prelude::*;

/// How many elements of a product the CPU computes: all of the smallest.
const CHECKED: usize = 128 * 128;
/// A prime, so that steps of it go round every row and column of a tile.
const CHECK_STRIDE: usize = 1_000_003;

/// The factors hold the same numbers in both widths, so one answer serves every step.
pub struct Problem {
    pub side: usize,
    pub a: Buffer<Wide<f32>>,
    pub b: Buffer<Wide<f32>>,
    pub c: Buffer<f32>,
    pub a_f16: Buffer<Wide<F16>>,
    pub b_f16: Buffer<Wide<F16>>,
    pub c_f16: Buffer<F16>,
    /// Indices in the product, and their values.
    expected: Vec<(usize, f64)>,
}

/// The same numbers, 128 bits to an element.
fn widen<T: Lane>(numbers: &[T]) -> Vec<Wide<T>> {
    let runs = numbers.chunks(size_of::<Wide<T>>() / size_of::<T>());
    runs.map(|run| bytemuck::pod_read_unaligned(bytemuck::cast_slice(run))).collect()
}

impl Problem {
    pub fn random(gpu: &Gpu, side: usize) -> Result<Self> {
        let (mut rng, len) = (fastrand::Rng::with_seed(0), side * side);
        let mut factor = || Vec::from_iter((0..len).map(|_| F16::from_f32(2.0 * rng.f32() - 1.0)));
        let (a_f16, b_f16) = (factor(), factor());
        let [a, b] = [&a_f16, &b_f16].map(|x| Vec::from_iter(x.iter().map(|x| x.to_f32())));
        // By column, so that the CPU's cache holds the part of `b` that is in use.
        let mut places = Vec::from_iter((0..CHECKED).map(|i| i * CHECK_STRIDE % len));
        places.sort_by_key(|i| i % side);
        let element = |i: usize| {
            let term = |k| f64::from(a[i / side * side + k]) * f64::from(b[k * side + i % side]);
            (i, (0..side).map(term).sum())
        };
        Ok(Self {
            side,
            a: gpu.upload(&widen(&a))?,
            b: gpu.upload(&widen(&b))?,
            c: gpu.scratch(len)?,
            a_f16: gpu.upload(&widen(&a_f16))?,
            b_f16: gpu.upload(&widen(&b_f16))?,
            c_f16: gpu.scratch(len)?,
            expected: places.into_iter().map(element).collect(),
        })
    }

    /// Keeps a step from passing on the last one's work.
    pub fn forget_results(&mut self, gpu: &Gpu) -> Result<()> {
        gpu.fill(&mut self.c, f32::NAN)?;
        Ok(gpu.fill(&mut self.c_f16, F16::from_f32(f32::NAN))?)
    }

    pub fn check(&self) -> Result<()> {
        let c = self.c.to_vec()?;
        self.compare(|i| c[i].into(), 0.0)
    }

    pub fn check_f16(&self) -> Result<()> {
        let c = self.c_f16.to_vec()?;
        self.compare(|i| c[i].to_f64(), 0.5f64.powi(11))
    }

    /// Allows for summing in `f32`, and for a result that is then off by the share `rounding`.
    fn compare(&self, result: impl Fn(usize) -> f64, rounding: f64) -> Result<()> {
        let summing = (self.side as f64).powf(1.5) * f64::from(f32::EPSILON);
        for &(i, expected) in &self.expected {
            let (got, at) = (result(i), [i / self.side, i % self.side]);
            let is_near = (got - expected).abs() <= summing + rounding * expected.abs();
            ensure!(is_near, "the element at {at:?} is {got}, and should be {expected}");
        }
        Ok(())
    }
}
