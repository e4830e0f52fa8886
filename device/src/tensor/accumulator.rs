use core::mem::{ManuallyDrop, MaybeUninit};

use super::shared_operand::STEP;
use super::wgmma::{Text, array_ptx};
use super::{LeftOperand, Multiplies, OperandLayout, RegisterElement, RegisterTile};
use super::{SharedOperand, warpgroup};
use crate::unroll;

/// 64 rows of `N` sums, to which a [`Warpgroup`](super::Warpgroup) adds products while its threads
/// go on. Only [`finish`](Self::finish), which waits, gives the numbers.
///
/// `N` is a multiple of 8 up to 256; for integers, 8, 24 or a multiple of 16.
///
/// ```
/// # use warpsmith_device::{prelude::*, arch::Arch, tensor::Accumulator, Swizzle32, bulk, tiles};
/// /// `c = a·bᵀ`, where both are 64 by 16.
/// #[kernel(block = 128, requires = Arch::SM_90A)]
/// pub fn one_tile(a: &[F16], b: &[F16], c: &Cells<f32>) {
///     let tiles = tiles!([[[F16; 16]; 64]; 2], Swizzle32);
///     for i in (block().rank()..64 * 16).step_by(128) {
///         tiles.at(0).set([i / 16, i % 16], a[i]);
///         tiles.at(1).set([i / 16, i % 16], b[i]);
///     }
///     bulk::fence();
///     block().sync();
///     let sums = Accumulator::product(tiles.at(0).k_major::<64>(0), tiles.at(1).k_major::<64>(0));
///     sums.finish().for_each(|[row, column], sum| c.set(row * 64 + column, sum));
/// }
/// ```
#[must_use]
pub struct Accumulator<S: RegisterElement, const N: usize>(MaybeUninit<RegisterTile<S, N>>);

impl<S: RegisterElement, const N: usize> Accumulator<S, N> {
    /// Sums that start as `values`.
    #[inline(always)]
    pub fn new(values: RegisterTile<S, N>) -> Self {
        Self(MaybeUninit::new(values))
    }

    /// Starts computing `a·b`. It spares clearing the registers.
    #[inline(always)]
    pub fn product<A, B: Copy, L: OperandLayout, const K: usize>(
        a: A,
        b: SharedOperand<B, N, K, L>,
    ) -> Self
    where
        A: LeftOperand<K, Element: Multiplies<B, S>>,
    {
        let mut sums = Self(MaybeUninit::uninit());
        sums.start::<false, A, B, L, K>(a, b);
        sums
    }

    /// Starts adding `a·b`. The operands are in use until a [`wait`](super::Warpgroup::wait) that
    /// covers this product, and those who wrote them called [`bulk::fence`](crate::bulk::fence).
    #[inline(always)]
    pub fn add_product<A, B: Copy, L: OperandLayout, const K: usize>(
        &mut self,
        a: A,
        b: SharedOperand<B, N, K, L>,
    ) where
        A: LeftOperand<K, Element: Multiplies<B, S>>,
    {
        self.start::<true, A, B, L, K>(a, b);
    }

    /// Waits for all of the warpgroup's products, and gives these sums.
    #[inline(always)]
    pub fn finish(self) -> RegisterTile<S, N> {
        let mut sums = ManuallyDrop::new(self);
        sums.wait();
        let mut values = RegisterTile::zeros();
        for word in 0..RegisterTile::<S, N>::WORDS {
            unroll!();
            // SAFETY: `new` or the first instruction wrote that many words.
            values.words_mut()[word] = unsafe { sums.words().add(word).read() };
        }
        values
    }

    #[inline(always)]
    fn words(&mut self) -> *mut u32 {
        self.0.as_mut_ptr().cast()
    }

    #[inline(always)]
    fn wait(&mut self) {
        const WAIT: Text = Text::EMPTY.then("wgmma.wait_group.sync.aligned 0;");
        // SAFETY: it only waits. Having the sums as operands keeps their uses after it.
        unsafe { array_ptx!(WAIT, self.words(), RegisterTile::<S, N>::WORDS, &[0; 0], 0) }
    }

    #[inline(always)]
    fn start<const ADDS: bool, A, B: Copy, L: OperandLayout, const K: usize>(
        &mut self,
        mut a: A,
        b: SharedOperand<B, N, K, L>,
    ) where
        A: LeftOperand<K, Element: Multiplies<B, S>>,
    {
        const FENCE: Text = Text::EMPTY.then("wgmma.fence.sync.aligned;");
        warpgroup();
        a.settle();
        // SAFETY: it only orders accesses.
        unsafe { array_ptx!(FENCE, self.words(), RegisterTile::<S, N>::WORDS, &[0; 0], 0) };
        let steps = K * size_of::<B>() / STEP;
        for step in 0..steps {
            unroll!();
            let [first, second, third, fourth] = a.words_of(step);
            let read = [b.step(step), first, second, third, fourth];
            macro_rules! run {
                ($adds:expr, $is_last:expr) => {
                    // SAFETY: it reads only shared memory, inside the operands' tiles, and writes
                    // only the sums' registers, which nothing else uses before a wait.
                    unsafe {
                        array_ptx!(
                            Text::wgmma::<S, A, B, L, K>(N, $adds, $is_last),
                            self.words(),
                            RegisterTile::<S, N>::WORDS,
                            &read,
                            if A::IN_SHARED.is_some() { 2 } else { 5 }
                        )
                    }
                };
            }
            match (step == 0, step + 1 == steps) {
                (true, false) => run!(ADDS, false),
                (true, true) => run!(ADDS, true),
                (false, false) => run!(true, false),
                (false, true) => run!(true, true),
            }
        }
    }
}

/// The tensor cores may still write its registers, so it waits.
impl<S: RegisterElement, const N: usize> Drop for Accumulator<S, N> {
    #[inline(always)]
    fn drop(&mut self) {
        self.wait();
    }
}
