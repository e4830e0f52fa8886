//! A product whose shapes have been checked: what every path starts from.

use warpsmith::{Result, View};

use super::operand::refuse;
use super::{Epilogue, Finish, Input, Layout, Output, Scalar};

/// The arguments of one product. The shapes agree, every matrix lies inside its view, and no two
/// elements of `c` share a place. An input has `c`'s number of matrices, or one and a stride of 0.
#[non_exhaustive]
pub struct Product<'a, T: Scalar, E> {
    /// `m` by `k`.
    pub a: Input<'a, T>,
    /// `k` by `n`.
    pub b: Input<'a, T>,
    /// `m` by `n`, and not transposed.
    pub c: Output<'a, T>,
    /// What makes an element of a sum.
    pub finish: Finish<T::Sum, E>,
    /// What the epilogue reads.
    pub extra: View<'a, T>,
}

impl<'a, T: Scalar, E: Epilogue<T>> Product<'a, T, E> {
    /// Checks the arguments. An error names the shapes at fault.
    pub fn new(
        a: Input<'a, T>,
        b: Input<'a, T>,
        c: Output<'a, T>,
        finish: Finish<T::Sum, E>,
        extra: View<'a, T>,
    ) -> Result<Self> {
        let (left, right, out) = (a.layout, b.layout, c.layout);
        left.check("a", a.view.len())?;
        right.check("b", b.view.len())?;
        out.check("c", c.view.len())?;
        let ([m, k], [depth, n]) = (left.shape(), right.shape());
        let disagree =
            |rule| refuse(format!("`a` is {left}, `b` is {right} and `c` is {out}; {rule}"));
        if k != depth {
            return disagree("`a` needs as many columns as `b` has rows");
        }
        if out.shape() != [m, n] {
            return disagree("`c` needs the rows of `a` and the columns of `b`");
        }
        let serves = |count, stride| count == out.batches || (count, stride) == (1, 0);
        if !(serves(left.batches, left.batch_stride) && serves(right.batches, right.batch_stride)) {
            return disagree("an input is one matrix, or as many as `c`");
        }
        if out.is_transposed || !out.are_apart() {
            return refuse(format!("`c` is {out}; its matrices must be row-major and not overlap"));
        }
        let (len, needed) = (extra.len(), finish.epilogue.extra_len([out.batches, m, n]));
        if len < needed {
            return refuse(format!("`extra` has {len} elements, and the epilogue needs {needed}"));
        }
        Ok(Self { a, b, c, finish, extra })
    }

    /// `[m, n, k]`.
    pub fn sizes(&self) -> [usize; 3] {
        let [m, n] = self.c.layout.stored;
        [m, n, self.a.layout.shape()[1]]
    }

    /// Makes `k` zero, so that `a` and `b` are not read.
    pub(super) fn drop_depth(&mut self) {
        let [m, n, _] = self.sizes();
        (self.a.layout, self.b.layout) = (Layout::dense([m, 0]), Layout::dense([0, n]));
    }

    /// Whether `c` has no elements.
    pub fn is_empty(&self) -> bool {
        self.c.layout.batches == 0 || self.c.layout.stored.contains(&0)
    }
}
