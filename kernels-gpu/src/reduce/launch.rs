use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use super::kernels::{Candidate, THREADS};
use super::{HasExtremes, NO_INDEX, Reduces};
use crate::Element;
use crate::chain::with_board;
use crate::one_value::wait_for;
use crate::operator::{Max, Min, Sum};
use crate::sweep::step_bytes;

/// Several waves of blocks, so that no multiprocessor idles long at the end.
const BLOCKS_PER_MULTIPROCESSOR: usize = 32;

macro_rules! named_reductions {
    ($($name:ident, $into:ident: $operator:ident;)*) => {$(
        #[doc = concat!("[`reduce`](Self::reduce) by [`", stringify!($operator), "`].")]
        fn $name<'a, T: Element>(&self, x: impl Into<View<'a, T>>) -> Result<T>
        where
            $operator: Reduces<T>,
        {
            self.reduce(x, $operator)
        }

        #[doc = concat!("[`reduce_into`](Self::reduce_into) by [`", stringify!($operator), "`].")]
        fn $into<'a, T: Element>(
            &self,
            x: impl Into<View<'a, T>>,
            total: impl Into<ViewMut<'a, T>>,
        ) -> Result<()>
        where
            $operator: Reduces<T>,
        {
            self.reduce_into(x, total, $operator)
        }
    )*};
}

macro_rules! extreme_calls {
    ($($name:ident, $into:ident: $greatest:literal;)*) => {$(
        fn $name<'a, T: HasExtremes>(&self, x: impl Into<View<'a, T>>) -> Result<Option<usize>> {
            let index = wait_for(self, |index| self.$into(x.into(), index))?;
            Ok((index != NO_INDEX).then_some(index as usize))
        }

        fn $into<'a, T: HasExtremes>(
            &self,
            x: impl Into<View<'a, T>>,
            index: impl Into<ViewMut<'a, u64>>,
        ) -> Result<()> {
            find_extreme(self, $greatest, x.into(), index.into())
        }
    )*};
}

/// Reductions on a stream, of any length.
///
/// The same data at the same alignment gives the same bits on every run on one card.
pub trait Reduce {
    /// Sets the one element of `total` to the combination of `x`, or to the identity if `x` is empty.
    fn reduce_into<'a, T: Element>(
        &self,
        x: impl Into<View<'a, T>>,
        total: impl Into<ViewMut<'a, T>>,
        op: impl Reduces<T>,
    ) -> Result<()>;

    /// Waits for the combination of `x`.
    fn reduce<'a, T: Element>(&self, x: impl Into<View<'a, T>>, op: impl Reduces<T>) -> Result<T>;

    named_reductions! {
        sum, sum_into: Sum;
        minimum, minimum_into: Min;
        maximum, maximum_into: Max;
    }

    /// Waits for the index of the first greatest element. NaNs are passed over.
    fn argmax<'a, T: HasExtremes>(&self, x: impl Into<View<'a, T>>) -> Result<Option<usize>>;

    /// Waits for the index of the first least element. NaNs are passed over.
    fn argmin<'a, T: HasExtremes>(&self, x: impl Into<View<'a, T>>) -> Result<Option<usize>>;

    /// Sets the one element of `index` to [`argmax`](Self::argmax), or to [`NO_INDEX`].
    fn argmax_into<'a, T: HasExtremes>(
        &self,
        x: impl Into<View<'a, T>>,
        index: impl Into<ViewMut<'a, u64>>,
    ) -> Result<()>;

    /// Sets the one element of `index` to [`argmin`](Self::argmin), or to [`NO_INDEX`].
    fn argmin_into<'a, T: HasExtremes>(
        &self,
        x: impl Into<View<'a, T>>,
        index: impl Into<ViewMut<'a, u64>>,
    ) -> Result<()>;
}

impl Reduce for Stream {
    fn reduce_into<'a, T: Element>(
        &self,
        x: impl Into<View<'a, T>>,
        total: impl Into<ViewMut<'a, T>>,
        op: impl Reduces<T>,
    ) -> Result<()> {
        reduce(self, x.into(), total.into(), op)
    }

    fn reduce<'a, T: Element>(&self, x: impl Into<View<'a, T>>, op: impl Reduces<T>) -> Result<T> {
        wait_for(self, |total| reduce(self, x.into(), total, op))
    }

    extreme_calls! {
        argmax, argmax_into: true;
        argmin, argmin_into: false;
    }
}

fn reduce<T: Element, O: Reduces<T>>(
    stream: &Stream,
    x: View<T>,
    total: ViewMut<T>,
    op: O,
) -> Result<()> {
    Error::check_lengths("reduce", ("the output", total.len()), ("a total", 1))?;
    let blocks = blocks_for(stream, x);
    with_board::<T>(stream, blocks, |board| {
        stream.launch(O::kernel(), Grid::blocks(blocks), (op, x, total, board))
    })
}

fn find_extreme<T: HasExtremes>(
    stream: &Stream,
    greatest: bool,
    x: View<T>,
    index: ViewMut<u64>,
) -> Result<()> {
    Error::check_lengths("find an extreme", ("the output", index.len()), ("an index", 1))?;
    let blocks = blocks_for(stream, x);
    with_board::<Candidate<T>>(stream, blocks, |board| {
        stream.launch(T::kernel(), Grid::blocks(blocks), (greatest, x, index, board))
    })
}

fn blocks_for<T: Element>(stream: &Stream, x: View<T>) -> usize {
    let most = stream.properties().multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
    (x.len() * size_of::<T>()).div_ceil(step_bytes(THREADS)).clamp(1, most)
}
