//! What happens to each element of a product before it is stored.

use warpsmith::DeviceCopy;

use super::{Accumulator, Scalar};

/// An element of `C`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Position {
    pub batch: usize,
    pub row: usize,
    pub column: usize,
}

/// A function that a product's kernel applies to each element, before rounding it to a `T`.
/// [`products!`](crate::products) compiles it, and has an example.
pub trait Epilogue<T: Scalar>: DeviceCopy {
    /// What to store in place of `value`, which is the element of `alpha·A·B + beta·C`. It is
    /// called only for positions inside `C`. `extra` is the buffer given with the epilogue.
    fn apply(self, value: T::Sum, at: Position, extra: &[T]) -> T::Sum;

    /// How many elements `extra` must have when `C` is `[batches, rows, columns]`.
    fn extra_len(self, _shape: [usize; 3]) -> usize {
        0
    }
}

/// The epilogue that changes nothing.
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Plain;

impl<T: Scalar> Epilogue<T> for Plain {
    #[inline(always)]
    fn apply(self, value: T::Sum, _: Position, _: &[T]) -> T::Sum {
        value
    }
}

/// All that lies between a sum of products, of type `S`, and the element that is stored.
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Finish<S, E> {
    /// The factor of `A·B`.
    pub alpha: S,
    /// The factor of the old `C`.
    pub beta: S,
    /// What is applied last.
    pub epilogue: E,
}

impl<S: Accumulator, E: Copy> Finish<S, E> {
    /// Whether the old `C` counts. If not it must go unread, so that its NaNs do not spread.
    #[inline(always)]
    pub fn reads_output(self) -> bool {
        self.beta != S::ZERO
    }

    /// The element to store. `old` is the one that is there if [`reads_output`](Self::reads_output),
    /// and otherwise zero.
    #[inline(always)]
    pub fn apply<T: Scalar<Sum = S>>(self, sum: S, old: T, at: Position, extra: &[T]) -> T
    where
        E: Epilogue<T>,
    {
        T::narrow(self.value(sum, old, at, extra))
    }

    /// As [`apply`](Self::apply), before it is rounded.
    #[inline(always)]
    pub fn value<T: Scalar<Sum = S>>(self, sum: S, old: T, at: Position, extra: &[T]) -> S
    where
        E: Epilogue<T>,
    {
        self.epilogue.apply((self.alpha * sum).add_product(self.beta, old.widen()), at, extra)
    }
}
