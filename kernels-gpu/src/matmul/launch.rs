use warpsmith::Result;
use warpsmith::prelude::*;

use super::kernels::TILE;
use super::{Accumulator, Compiled, Finish, Input, Output, Plain, Product, Scalar};

/// Matrix products on a stream. Each takes the fastest path that the card has.
pub trait Matmul {
    /// Sets `c` to `a·b`.
    fn matmul<T: Scalar>(&self, a: Input<T>, b: Input<T>, c: Output<T>) -> Result<()>
    where
        Plain: Compiled<T>,
    {
        self.gemm(T::Sum::ONE, a, b, T::Sum::ZERO, c)
    }

    /// Sets `c` to `alpha·a·b + beta·c`. If `beta` is 0, `c` is not read.
    fn gemm<T: Scalar>(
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

    /// As [`gemm`](Self::gemm), and passes each element through an [`Epilogue`](super::Epilogue),
    /// which comes with the buffer that it reads.
    fn gemm_fused<'a, T: Scalar, E: Compiled<T>>(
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
    fn gemm_fused<'a, T: Scalar, E: Compiled<T>>(
        &self,
        alpha: T::Sum,
        a: Input<T>,
        b: Input<T>,
        beta: T::Sum,
        c: Output<T>,
        (epilogue, extra): (E, impl Into<View<'a, T>>),
    ) -> Result<()> {
        let mut product = Product::new(a, b, c, Finish { alpha, beta, epilogue }, extra.into())?;
        let [m, n, k] = product.sizes();
        let is_aligned = a.is_aligned() && b.is_aligned();
        if product.is_empty() || (k > 0 && is_aligned && E::try_specialised(self, &mut product)?) {
            return Ok(());
        }
        let Product { a, b, c, finish, extra } = product;
        let tiles = c.layout.batches * m.div_ceil(TILE) * n.div_ceil(TILE);
        let layouts = [a.layout, b.layout, c.layout];
        let arguments = (layouts, finish, a.view, b.view, c.view, extra);
        self.launch(E::kernels().tiles, Grid::blocks(tiles), arguments)
    }
}
