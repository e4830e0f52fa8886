//! One product on random data, and its check.

use fastrand::Rng;
use warpsmith::prelude::*;
use warpsmith_kernels::matmul::tiled::Tiled;
use warpsmith_kernels::matmul::{Compiled, Cut, Finish, Layout, Operand, Plain, Product};
use warpsmith_kernels::prelude::*;

/// An element that the reference understands.
pub trait Number: Tiled<Sum: From<f32> + Into<f64>> {
    /// The relative error of rounding to it, and of one addition of its sums.
    const ROUNDING: [f64; 2];

    fn from_f64(x: f64) -> Self;
}

macro_rules! numbers {
    ($($number:ty: $bits:literal, $sum_bits:literal, $from:expr;)*) => {$(
        impl Number for $number {
            const ROUNDING: [f64; 2] = [1.0 / (1u64 << $bits) as f64, 1.0 / (1u64 << $sum_bits) as f64];

            fn from_f64(x: f64) -> Self {
                $from(x)
            }
        }
    )*};
}

// The tensor cores cut a sum's last bit, and do not round it.
numbers! {
    f32: 24, 24, |x| x as f32;
    f64: 53, 53, f64::from;
    F16: 11, 23, F16::from_f64;
    Bf16: 8, 23, Bf16::from_f64;
}

/// How the matrices lie in their buffers.
#[derive(Clone, Copy, Debug)]
pub enum Packing {
    Dense,
    /// Rows are padded to a multiple of 16 bytes.
    Aligned,
    /// The pitch is odd, and the matrix starts at the buffer's second element.
    Odd,
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub sizes: [usize; 3],
    pub transposes: [bool; 2],
    pub packing: Packing,
    /// Of `A`, `B` and `C`.
    pub batches: [usize; 3],
    pub factors: [f32; 2],
    /// With none, the library chooses its path.
    pub cut: Option<Cut>,
}

pub const TRANSPOSES: [[bool; 2]; 4] = [[false, false], [false, true], [true, false], [true, true]];

/// A batch on the host. Whatever is not part of a matrix is NaN.
struct Matrices<T> {
    elements: Vec<T>,
    skip: usize,
    layout: Layout,
}

impl<T: Number> Matrices<T> {
    fn value(&self, batch: usize, at: [usize; 2]) -> f64 {
        self.elements[self.skip + self.layout.index(batch, at)].widen().into()
    }

    /// Each row that the product sees, matrix after matrix.
    fn rows(&self, layout: Layout, batches: usize) -> Vec<Vec<f64>> {
        let ([rows, columns], seen) =
            (layout.shape(), Self { layout, elements: self.elements.clone(), ..*self });
        let row =
            |row: usize| (0..columns).map(|x| seen.value(row / rows, [row % rows, x])).collect();
        (0..batches * rows).map(row).collect()
    }
}

impl Case {
    pub fn new(sizes: [usize; 3]) -> Self {
        let (transposes, packing) = ([false; 2], Packing::Dense);
        Self { sizes, transposes, packing, batches: [1; 3], factors: [1.0, 0.0], cut: None }
    }

    fn matrices<T: Number>(
        self,
        operand: usize,
        [rows, columns]: [usize; 2],
        is_read: bool,
    ) -> Matrices<T> {
        let is_transposed = operand < 2 && self.transposes[operand];
        let stored = if is_transposed { [columns, rows] } else { [rows, columns] };
        let (skip, pitch) = match self.packing {
            Packing::Dense => (0, stored[1]),
            Packing::Aligned => (0, stored[1].next_multiple_of(8) + 8),
            Packing::Odd => (1, (stored[1] + 1) | 1),
        };
        let (batches, each) = (self.batches[operand], stored[0] * pitch);
        let batch_stride = if batches > 1 { each } else { 0 };
        // The last row has no padding, so that a read past its end is out of bounds.
        let len = skip + (batches * each).saturating_sub(pitch - stored[1]);
        let mut random = Rng::with_seed((3 * len + operand) as u64);
        let element = |i: usize| match is_read && i >= skip && (i - skip) % pitch < stored[1] {
            true => T::from_f64(2.0 * random.f64() - 1.0),
            false => T::from_f64(f64::NAN),
        };
        let layout = Layout { stored, pitch, batches, batch_stride, is_transposed };
        Matrices { elements: (0..len).map(element).collect(), skip, layout }
    }

    /// Runs it. Each element must be within the bound that the manual states, and nothing else in
    /// the buffer may change.
    pub fn check<T: Number>(self, gpu: &Gpu)
    where
        Plain: Compiled<T>,
    {
        self.check_with::<T>(gpu, |product| match self.cut {
            None => {
                let Product { a, b, c, finish, .. } = product;
                gpu.gemm(finish.alpha, a, b, finish.beta, c)
            }
            Some(cut) => product.run_tiled(gpu, cut),
        });
    }

    /// The same, when `run` runs it.
    pub fn check_with<T: Number>(
        self,
        gpu: &Gpu,
        run: impl FnOnce(Product<T, Plain>) -> warpsmith::Result<()>,
    ) {
        let ([m, n, k], [alpha, beta]) = (self.sizes, self.factors);
        let (a, b) = (
            self.matrices::<T>(0, [m, k], alpha != 0.0),
            self.matrices::<T>(1, [k, n], alpha != 0.0),
        );
        let old = self.matrices::<T>(2, [m, n], beta != 0.0);
        let [left, right, mut out] = [&a, &b, &old].map(|x| gpu.upload(&x.elements).unwrap());
        let left = Operand { view: left.slice(a.skip..), layout: a.layout };
        let right = Operand { view: right.slice(b.skip..), layout: b.layout };
        let c = Operand { view: out.slice_mut(old.skip..), layout: old.layout };
        let finish = Finish { alpha: alpha.into(), beta: beta.into(), epilogue: Plain };
        run(Product::new(left, right, c, finish, left.view).unwrap()).unwrap();
        let name = format!("{} {self:?}", std::any::type_name::<T>());
        let found = Matrices { elements: out.to_vec().expect(&name), ..old };

        let batches = self.batches[2];
        let (rows, columns) = (a.rows(a.layout, batches), b.rows(b.layout.transposed(), batches));
        for index in 0..batches * m * n {
            let (batch, at) = (index / n / m, [index / n % m, index % n]);
            let (row, column) = (&rows[index / n], &columns[batch * n + at[1]]);
            let first = if beta == 0.0 { 0.0 } else { f64::from(beta) * old.value(batch, at) };
            let (mut expected, mut size) = (first, first.abs());
            for i in 0..if alpha == 0.0 { 0 } else { k } {
                let term = f64::from(alpha) * row[i] * column[i];
                (expected, size) = (expected + term, size + term.abs());
            }
            let [stored, summed] = T::ROUNDING;
            let bound = stored * expected.abs() + (k + 2) as f64 * summed * size;
            let found = found.value(batch, at);
            assert!(
                approx::abs_diff_eq!(found, expected, epsilon = bound),
                "{name}: {at:?} of matrix {batch} is {found}, not {expected}"
            );
        }
        let numbers = found.elements.iter().filter(|x| !x.widen().into().is_nan()).count();
        assert_eq!(numbers, batches * m * n, "{name}: the gaps in `c` were written");
    }
}
