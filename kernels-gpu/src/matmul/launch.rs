use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use super::instances::{AlignKernel, ProductKernel};
use super::plan::{Cut, Plan};
use super::tiled::{Engine, Tiled};
use super::{Accumulator, AsMatrix, AsMatrixMut, Compiled, Finish, Input, Output, Plain, Product};

/// Matrix products on a stream. Each takes the fastest path that the card has.
pub trait Matmul {
    /// Sets `c` to `a·b`.
    fn matmul<T: Tiled>(&self, a: Input<T>, b: Input<T>, c: Output<T>) -> Result<()>
    where
        Plain: Compiled<T>,
    {
        self.gemm(T::Sum::ONE, a, b, T::Sum::ZERO, c)
    }

    /// Sets `c` to `alpha·a·b + beta·c`. If `beta` is 0, `c` is not read, and if `alpha` is 0,
    /// `a` and `b` are not.
    fn gemm<T: Tiled>(
        &self,
        alpha: T::Sum,
        a: Input<T>,
        b: Input<T>,
        beta: T::Sum,
        c: Output<T>,
    ) -> Result<()>
    where
        Plain: Compiled<T>,
    {
        self.gemm_fused(alpha, a, b, beta, c, (Plain, a.view.slice(..0)))
    }

    /// Sets the vector `y` to `alpha·a·x + beta·y`. If `beta` is 0, `y` is not read.
    fn gemv<'a, T: Tiled>(
        &self,
        alpha: T::Sum,
        a: Input<T>,
        x: impl Into<View<'a, T>>,
        beta: T::Sum,
        y: impl Into<ViewMut<'a, T>>,
    ) -> Result<()>
    where
        Plain: Compiled<T>,
    {
        let (x, y, [rows, columns]) = (x.into(), y.into(), a.layout.shape());
        Error::check_lengths("multiply", ("`x`", x.len()), ("a row of `a`", columns))?;
        Error::check_lengths("multiply", ("`y`", y.len()), ("a column of `a`", rows))?;
        self.gemm(alpha, a, x.matrix([columns, 1]), beta, y.matrix_mut([rows, 1]))
    }

    /// As [`gemm`](Self::gemm), and passes each element through an [`Epilogue`](super::Epilogue),
    /// which comes with the buffer that it reads.
    fn gemm_fused<'a, T: Tiled, E: Compiled<T>>(
        &self,
        alpha: T::Sum,
        a: Input<T>,
        b: Input<T>,
        beta: T::Sum,
        c: Output<T>,
        epilogue: (E, impl Into<View<'a, T>>),
    ) -> Result<()>;
}

impl Matmul for Stream {
    fn gemm_fused<'a, T: Tiled, E: Compiled<T>>(
        &self,
        alpha: T::Sum,
        a: Input<T>,
        b: Input<T>,
        beta: T::Sum,
        c: Output<T>,
        (epilogue, extra): (E, impl Into<View<'a, T>>),
    ) -> Result<()> {
        let mut product = Product::new(a, b, c, Finish { alpha, beta, epilogue }, extra.into())?;
        if product.is_empty() {
            return Ok(());
        }
        if alpha == T::Sum::ZERO {
            product.drop_depth();
        }
        let [m, n, k] = product.sizes();
        if m == 1 || n == 1 {
            let plan = product.vector_plan(self.properties());
            return run(self, E::kernels().vector, plan, product);
        }
        with_aligned_inputs(self, product, |mut product| {
            if k > 0 && E::try_specialised(self, &mut product)? {
                return Ok(());
            }
            let cut = product.best_cut(self.properties());
            product.run_tiled(self, cut)
        })
    }
}

impl<T: Tiled, E: Compiled<T>> Product<'_, T, E> {
    /// Runs it by the tiled kernels that every card has, cut up as asked. It suits tests and
    /// tuning; the calls of [`Matmul`] choose for themselves.
    pub fn run_tiled(self, stream: &Stream, cut: Cut) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        with_aligned_inputs(stream, self, |product| {
            let plan = product.tiled_plan(stream.properties(), cut);
            run(stream, cut.pick(E::kernels().tiles), plan, product)
        })
    }
}

fn run<T: Tiled, E: Compiled<T>>(
    stream: &Stream,
    kernel: ProductKernel<T, T::Sum, E>,
    Plan { job, grid }: Plan,
    product: Product<T, E>,
) -> Result<()> {
    let Product { a, b, mut c, finish, extra } = product;
    let is_split = job.splits > 1;
    let mut partials =
        stream.scratch(if is_split { job.splits as usize * job.partial_len() } else { 0 })?;
    let arguments = (job, finish, a.view, b.view, c.view.slice_mut(..), extra, &mut partials);
    stream.launch(kernel, grid, arguments)?;
    if is_split {
        let arguments = (job, finish, c.view, extra, &mut partials);
        stream.launch(E::kernels().join, Grid::cover(job.partial_len()), arguments)?;
    }
    Ok(())
}

/// The tensor cores' loads, and the copy engine, move 16 aligned bytes at a time. The plain cores
/// only prefer that, and only for an input with a row for each `k`.
pub(super) fn with_aligned_inputs<T: Tiled, E: Compiled<T>>(
    stream: &Stream,
    product: Product<T, E>,
    then: impl FnOnce(Product<T, E>) -> Result<()>,
) -> Result<()> {
    /// From this size on, a copy costs the plain cores less than it gains.
    const WORTH_A_COPY: usize = 512;

    let (mut a, mut b, sizes) = (product.a, product.b, product.sizes());
    let is_large = sizes.iter().all(|&size| size >= WORTH_A_COPY);
    let is_wanted = |is_across| sizes[2] > 0 && (T::Engine::TRANSPOSES || (is_across && is_large));
    let (mut left, mut right) = (None, None);
    if is_wanted(a.layout.is_transposed) {
        a = aligned(stream, E::kernels().align, a, &mut left)?;
    }
    if is_wanted(!b.layout.is_transposed) {
        b = aligned(stream, E::kernels().align, b, &mut right)?;
    }
    then(Product { a, b, ..product })
}

/// The same matrices with every row aligned: `input`, or a copy in `scratch`.
fn aligned<'a, T: Tiled>(
    stream: &Stream,
    kernel: AlignKernel<T>,
    input: Input<'a, T>,
    scratch: &'a mut Option<Buffer<T>>,
) -> Result<Input<'a, T>> {
    if input.is_aligned() {
        return Ok(input);
    }
    let (layout, len) = input.layout.aligned::<T>();
    let copy = scratch.insert(stream.scratch(len)?);
    stream.launch(kernel, Grid::cover(len / T::LANES), (input.layout, input.view, &mut *copy))?;
    Ok(Input { view: copy.slice(..), layout })
}
