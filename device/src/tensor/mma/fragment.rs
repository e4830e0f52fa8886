//! Matrices in the registers of a warp.
//!
//! Four neighbouring lanes share a row of the left factor or of the sums, or a column of the right
//! factor. Each of their registers holds a run of consecutive elements of it.

use core::array::from_fn;

use bytemuck::Zeroable;

use super::{Element, Factor};
use crate::tensor::matrices::require_whole_warp;
use crate::warp;

/// Which four lanes this one is among, and its place in them.
#[inline(always)]
fn quad() -> (usize, usize) {
    (warp().rank() / 4, warp().rank() % 4)
}

/// This lane's `number`th register along the depth, or zero if that is past `K`.
#[inline(always)]
fn word<T: Element, const K: usize>(
    number: usize,
    mut at_depth: impl FnMut(usize) -> T,
) -> T::Word {
    let mut word = [T::Word::zeroed()];
    if 4 * number * T::PER_WORD < K {
        let first = (4 * number + quad().1) * T::PER_WORD;
        for (part, element) in bytemuck::cast_slice_mut(&mut word).iter_mut().enumerate() {
            *element = at_depth(first + part);
        }
    }
    word[0]
}

/// The left factor of a product: 16 rows and `K` columns.
#[derive(Clone, Copy)]
pub struct Left<T: Factor<K>, const K: usize>(pub(super) [T::Word; 4]);

impl<T: Factor<K>, const K: usize> Left<T, K> {
    /// Asks for each of this lane's elements by its `[row, column]`.
    #[inline(always)]
    pub fn from_fn(mut element: impl FnMut([usize; 2]) -> T) -> Self {
        Self(from_fn(|i| word::<T, K>(i / 2, |depth| element([quad().0 + i % 2 * 8, depth]))))
    }
}

/// The right factor of a product: `K` rows and 8 columns.
#[derive(Clone, Copy)]
pub struct Right<T: Factor<K>, const K: usize>(pub(super) [T::Word; 2]);

impl<T: Factor<K>, const K: usize> Right<T, K> {
    /// Asks for each of this lane's elements by its `[row, column]`.
    #[inline(always)]
    pub fn from_fn(mut element: impl FnMut([usize; 2]) -> T) -> Self {
        Self(from_fn(|i| word::<T, K>(i, |depth| element([depth, quad().0]))))
    }
}

/// Sums of products: 16 rows and 8 columns. The field is this lane's four of them, which lie at
/// the [`positions`](Self::positions).
#[derive(Clone, Copy)]
pub struct Sums<S>(pub [S; 4]);

impl<S: Zeroable + Copy> Sums<S> {
    /// All zeros.
    #[inline(always)]
    pub fn zero() -> Self {
        Self([S::zeroed(); 4])
    }

    /// The `[row, column]` of each of this lane's sums: two side by side, and the two that are
    /// eight rows below them.
    #[inline(always)]
    pub fn positions() -> [[usize; 2]; 4] {
        from_fn(|i| [quad().0 + i / 2 * 8, 2 * quad().1 + i % 2])
    }

    /// Asks for each of this lane's sums by its `[row, column]`.
    #[inline(always)]
    pub fn from_fn(sum: impl FnMut([usize; 2]) -> S) -> Self {
        Self(Self::positions().map(sum))
    }

    /// Calls `visit` with the `[row, column]` and value of each of this lane's sums.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut([usize; 2], S)) {
        (0..4).for_each(|i| visit(Self::positions()[i], self.0[i]));
    }

    /// Adds `left·right`. The whole warp calls it.
    #[inline(always)]
    #[track_caller]
    pub fn add_product<T: Factor<K, Sum = S>, const K: usize>(
        &mut self,
        left: Left<T, K>,
        right: Right<T, K>,
    ) {
        require_whole_warp();
        T::mma(&mut self.0, left.0, right.0);
    }
}
