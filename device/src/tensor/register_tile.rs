use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::{E4m3, E5m2, Tf32, warpgroup};
use crate::kernel::sealed::Sealed;
use crate::{Bf16, F16, WARP_SIZE, unroll};

/// What a warpgroup's traits are sealed for.
pub enum Wgmma {}

/// An element of a [`RegisterTile`].
pub trait RegisterElement: Pod + Sealed<Wgmma> {
    /// How many neighbours in a row one thread holds.
    const RUN: usize;
}

macro_rules! elements {
    ($($run:literal: $($element:ty),*;)*) => {$($(
        impl Sealed<Wgmma> for $element {}

        impl RegisterElement for $element {
            const RUN: usize = $run;
        }
    )*)*};
}

elements! {
    1: Tf32;
    2: f32, i32, F16, Bf16;
    4: i8, u8, E4m3, E5m2;
}

/// A matrix of 64 rows in the registers of a [`Warpgroup`](super::Warpgroup): the result of a
/// product, or its left operand.
///
/// It dereferences to this thread's `COLUMNS / 2` elements, and [`position`](Self::position) says
/// which they are. They stay in registers only while every index is a constant, so
/// [`unroll!`](crate::unroll) the loops over them.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct RegisterTile<T, const COLUMNS: usize> {
    // A length cannot be `COLUMNS / 2`. The second half is never read, and takes no registers.
    elements: [T; COLUMNS],
    this_thread: PhantomData<*const ()>,
}

impl<T: RegisterElement, const COLUMNS: usize> RegisterTile<T, COLUMNS> {
    /// How many registers a thread holds.
    pub const WORDS: usize = {
        assert!(
            COLUMNS > 0 && COLUMNS.is_multiple_of(4 * T::RUN),
            "use a multiple of 8 columns, or of 16 for elements of a byte"
        );
        COLUMNS * size_of::<T>() / 8
    };

    /// All zeros.
    #[inline(always)]
    pub fn zeros() -> Self {
        let _ = Self::WORDS;
        Self { elements: [T::zeroed(); COLUMNS], this_thread: PhantomData }
    }

    /// The matrix that has `f([row, column])` at each position.
    #[inline(always)]
    pub fn from_fn(mut f: impl FnMut([usize; 2]) -> T) -> Self {
        let mut tile = Self::zeros();
        for index in 0..COLUMNS / 2 {
            unroll!();
            tile[index] = f(Self::position(index));
        }
        tile
    }

    /// Calls `f` with the `[row, column]` and the value of each of this thread's elements.
    #[inline(always)]
    pub fn for_each(&self, mut f: impl FnMut([usize; 2], T)) {
        for index in 0..COLUMNS / 2 {
            unroll!();
            f(Self::position(index), self[index]);
        }
    }

    /// Applies `f` to each element, as when one product's sums become the next one's operand.
    #[inline(always)]
    pub fn map<U: RegisterElement>(&self, mut f: impl FnMut(T) -> U) -> RegisterTile<U, COLUMNS> {
        const { assert!(T::RUN == U::RUN, "these types are spread over the threads differently") };
        let mut tile = RegisterTile::zeros();
        for index in 0..COLUMNS / 2 {
            unroll!();
            tile[index] = f(self[index]);
        }
        tile
    }

    /// The `[row, column]` of this thread's element `index`.
    ///
    /// A warp has 16 rows, and four lanes share each row and the one 8 below it. They take turns
    /// along the rows, with a [run](RegisterElement::RUN) in the upper and then in the lower.
    #[inline(always)]
    pub fn position(index: usize) -> [usize; 2] {
        let (rank, run) = (warpgroup().rank(), index / T::RUN);
        let row = rank / WARP_SIZE * 16 + run % 2 * 8 + rank % WARP_SIZE / 4;
        [row, (run / 2 * 4 + rank % 4) * T::RUN + index % T::RUN]
    }

    /// This thread's registers. Four in a row are what one `ldmatrix` or `stmatrix` moves.
    #[inline(always)]
    pub fn words(&self) -> &[u32] {
        // SAFETY: the struct is aligned for words, and starts with that many of plain data.
        unsafe { core::slice::from_raw_parts(self.elements.as_ptr().cast(), Self::WORDS) }
    }

    /// Like [`words`](Self::words), to write them.
    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u32] {
        // SAFETY: as in `words`.
        unsafe { core::slice::from_raw_parts_mut(self.elements.as_mut_ptr().cast(), Self::WORDS) }
    }
}

impl<T, const COLUMNS: usize> Deref for RegisterTile<T, COLUMNS> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.elements[..COLUMNS / 2]
    }
}

impl<T, const COLUMNS: usize> DerefMut for RegisterTile<T, COLUMNS> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.elements[..COLUMNS / 2]
    }
}
