//! A product's matrices on the host, and how far a result is from the true one.

use warpsmith::prelude::*;
use warpsmith_kernels::matmul::{Finish, Layout, Operand, Plain, Product, split};

/// What lies between the rows and the matrices. No result may show it, and none may replace it.
const GAP: f32 = f32::NAN;
/// The rounding error of `f32`.
pub const UNIT: f64 = 1.0 / (1 << 24) as f64;

#[derive(Clone)]
pub struct Matrices {
    pub layout: Layout,
    pub data: Vec<f32>,
}

impl Matrices {
    /// Random numbers from -1 to 1, with `spare` elements after each stored row.
    pub fn random(shape: [usize; 2], batches: usize, is_transposed: bool, spare: usize) -> Self {
        let stored = if is_transposed { [shape[1], shape[0]] } else { shape };
        let (pitch, len) = (stored[1] + spare, stored[0] * (stored[1] + spare) + spare);
        let batch_stride = if batches > 1 { len } else { 0 };
        let layout = Layout { stored, pitch, batches, batch_stride, is_transposed };
        let mut random = fastrand::Rng::with_seed((len + usize::from(is_transposed)) as u64);
        let mut matrices = Self { layout, data: vec![GAP; batches * len] };
        matrices.update(|_, _| (2.0 * random.f64() - 1.0) as f32);
        matrices
    }

    fn positions(&self) -> impl Iterator<Item = (usize, [usize; 2])> + use<> {
        let [rows, columns] = self.layout.shape();
        (0..self.layout.batches * rows * columns)
            .map(move |i| (i / columns / rows, [i / columns % rows, i % columns]))
    }

    pub fn update(&mut self, mut new: impl FnMut([usize; 2], f32) -> f32) {
        for (batch, at) in self.positions() {
            let element = &mut self.data[self.layout.index(batch, at)];
            *element = new(at, *element);
        }
    }

    /// Every row of every matrix.
    fn rows(&self, layout: Layout) -> Vec<Vec<f32>> {
        let [rows, columns] = layout.shape();
        let row = |i| (0..columns).map(move |k| self.data[layout.index(i / rows, [i % rows, k])]);
        (0..layout.batches * rows).map(|i| row(i).collect()).collect()
    }
}

pub struct Case {
    pub a: Matrices,
    pub b: Matrices,
    pub c: Matrices,
    pub alpha: f32,
    pub beta: f32,
}

/// Over the finite results, as parts of the sum of their terms' magnitudes.
#[derive(Debug, Default)]
pub struct Errors {
    pub worst: f64,
    /// The root of the sum of their squares, and the same for fused multiply-adds in `f32`.
    pub norm: f64,
    pub plain_norm: f64,
}

impl Case {
    pub fn new([m, n, k]: [usize; 3]) -> Self {
        let [a, b, c] = [[m, k], [k, n], [m, n]].map(|shape| Matrices::random(shape, 1, false, 0));
        Self { a, b, c, alpha: 1.0, beta: 0.0 }
    }

    /// Gives `call` the product, and returns its result with the new `c`.
    pub fn run<R>(&self, gpu: &Gpu, call: impl FnOnce(Product<f32, Plain>) -> R) -> (R, Vec<f32>) {
        let [a, b, mut c] = [&self.a, &self.b, &self.c].map(|x| gpu.upload(&x.data).unwrap());
        let product = Product::new(
            Operand { view: a.slice(..), layout: self.a.layout },
            Operand { view: b.slice(..), layout: self.b.layout },
            Operand { view: c.slice_mut(..), layout: self.c.layout },
            Finish { alpha: self.alpha, beta: self.beta, epilogue: Plain },
            a.slice(..0),
        );
        (call(product.unwrap()), c.to_vec().unwrap())
    }

    /// Splits the product, and says how many tiles were computed again.
    pub fn split(&self) -> (u8, Errors) {
        let gpu = Gpu::open().unwrap();
        let (doubted, found) = self.run(&gpu, |product| split::on_tensor_cores(&gpu, product));
        (doubted.unwrap().to_vec().unwrap().iter().sum(), self.errors(&found))
    }

    /// Fails if a gap has changed, or an infinity or a NaN is not where `f32` has it.
    pub fn errors(&self, found: &[f32]) -> Errors {
        let gaps = |data: &[f32]| data.iter().filter(|x| x.is_nan()).count();
        let (rows, columns) = (self.a.rows(self.a.layout), self.b.rows(self.b.layout.transposed()));
        let ([m, n], mut errors, mut rest) =
            (self.c.layout.shape(), Errors::default(), found.to_vec());
        for (batch, [i, j]) in self.c.positions() {
            let (row, column) =
                (&rows[(batch * m + i) % rows.len()], &columns[(batch * n + j) % columns.len()]);
            let index = self.c.layout.index(batch, [i, j]);
            let found = std::mem::replace(&mut rest[index], GAP);
            // Unoptimised, the reference takes longer than the emulator, so it samples the middle.
            let is_edge = |at: usize, len: usize| at.is_multiple_of(64) || at + 1 == len;
            if !is_edge(i, m) && !is_edge(j, n) && (i + 3 * j) % 7 != 0 && found.is_finite() {
                continue;
            }
            let (mut exact, mut size, mut plain) = (0.0, 0.0, 0.0f32);
            for (&x, &y) in row.iter().zip(column) {
                let term = f64::from(x) * f64::from(y);
                (exact, size, plain) = (exact + term, size + term.abs(), x.mul_add(y, plain));
            }
            let old = if self.beta == 0.0 { 0.0 } else { self.c.data[index] };
            let plain = self.beta.mul_add(old, self.alpha * plain);
            if !plain.is_finite() {
                assert_eq!(found.to_string(), plain.to_string(), "at {:?}", [batch, i, j]);
                continue;
            }
            assert!(found.is_finite(), "{found} at {:?}, not {plain}", [batch, i, j]);
            let (alpha, old) = (f64::from(self.alpha), f64::from(self.beta) * f64::from(old));
            let size = (alpha.abs() * size + old.abs()).max(f32::MIN_POSITIVE.into());
            let error = |value: f32| (f64::from(value) - alpha * exact - old).abs() / size;
            errors.worst = errors.worst.max(error(found));
            errors.norm = errors.norm.hypot(error(found));
            errors.plain_norm = errors.plain_norm.hypot(error(plain));
        }
        assert_eq!(gaps(&rest), rest.len(), "it wrote between the rows");
        errors
    }
}
