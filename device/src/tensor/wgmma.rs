//! The `wgmma` instructions: which types go together, and their text.

use super::register_tile::Wgmma;
use super::shared_operand::{STEP, descriptor_top};
use super::{E4m3, E5m2, OperandLayout, RegisterElement, RegisterTile, SharedOperand, Tf32};
use crate::kernel::sealed::Sealed;
use crate::{Bf16, F16};

/// A warpgroup can multiply `Self` on the left by `B` on the right, into sums of type `S`.
#[diagnostic::on_unimplemented(
    message = "the tensor cores do not multiply `{Self}` by `{B}` into sums of `{S}`",
    note = "two `F16`, two `Bf16`, two `Tf32` or two 8-bit floats give `f32`; two `i8` or two `u8` give `i32`",
    note = "two `F16` or two 8-bit floats can also give `F16`"
)]
pub trait Multiplies<B, S>: RegisterElement {
    /// The types, as the instruction spells them.
    #[doc(hidden)]
    const TYPES: &str;
}

macro_rules! products {
    ($($a:ty, $b:ty => $($sum:ty: $sum_name:literal),+; $names:literal)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl Multiplies<$b, $sum> for $a {
            const TYPES: &str = concat!($sum_name, ".", $names);
        }
    )+)*};
}

products! {
    F16, F16 => f32: "f32", F16: "f16"; "f16.f16"
    Bf16, Bf16 => f32: "f32"; "bf16.bf16"
    Tf32, Tf32 => f32: "f32"; "tf32.tf32"
    E4m3, E4m3 => f32: "f32", F16: "f16"; "e4m3.e4m3"
    E4m3, E5m2 => f32: "f32", F16: "f16"; "e4m3.e5m2"
    E5m2, E4m3 => f32: "f32", F16: "f16"; "e5m2.e4m3"
    E5m2, E5m2 => f32: "f32", F16: "f16"; "e5m2.e5m2"
    i8, i8 => i32: "s32"; "s8.s8"
    u8, u8 => i32: "s32"; "u8.u8"
}

/// A left operand of 64 rows and `K` columns: a [`SharedOperand`] or a [`RegisterTile`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a left operand of 64 rows and {K} columns",
    note = "the left operand has 64 rows, and as many columns as the right one has rows"
)]
pub trait LeftOperand<const K: usize>: Sealed<Wgmma> + Copy {
    /// What it holds.
    type Element;

    /// The upper half of its descriptor and whether it is transposed, if it is in shared memory.
    #[doc(hidden)]
    const IN_SHARED: Option<(usize, bool)>;

    /// Keeps the compiler from computing its registers any later than here.
    #[doc(hidden)]
    #[inline(always)]
    fn settle(&mut self) {}

    /// The words that instruction `step` takes.
    #[doc(hidden)]
    fn words_of(&self, step: usize) -> [u32; 4];
}

impl<T, const K: usize, L> Sealed<Wgmma> for SharedOperand<T, 64, K, L> {}

#[diagnostic::do_not_recommend]
impl<T: Copy, const K: usize, L: OperandLayout> LeftOperand<K> for SharedOperand<T, 64, K, L> {
    type Element = T;
    const IN_SHARED: Option<(usize, bool)> = Some((descriptor_top::<L>(), L::IS_TRANSPOSED));

    #[inline(always)]
    fn words_of(&self, step: usize) -> [u32; 4] {
        [self.step(step), 0, 0, 0]
    }
}

impl<T, const K: usize> Sealed<Wgmma> for RegisterTile<T, K> {}

#[diagnostic::do_not_recommend]
impl<T: RegisterElement, const K: usize> LeftOperand<K> for RegisterTile<T, K> {
    type Element = T;
    const IN_SHARED: Option<(usize, bool)> = None;

    #[inline(always)]
    fn settle(&mut self) {
        // SAFETY: there is no instruction.
        unsafe { array_ptx!(Text::EMPTY, (&raw mut *self).cast(), Self::WORDS, &[0; 0], 0) }
    }

    #[inline(always)]
    fn words_of(&self, step: usize) -> [u32; 4] {
        core::array::from_fn(|word| self.words()[4 * step + word])
    }
}

/// Runs a constant [`Text`] on the words at `updated`, which it lists as `$*`, and those of `read`,
/// which are `$a`, `$b` and so on. The link stage makes each an operand.
macro_rules! array_ptx {
    ($text:expr, $updated:expr, $updated_len:expr, $read:expr, $read_len:expr) => {
        $crate::intrinsics::array_assembly(
            const { &{ $text.bytes } },
            $updated,
            const { $updated_len },
            <[u32]>::as_ptr($read),
            const { $read_len },
        )
    };
}

pub(super) use array_ptx;

/// PTX that is put together at compile time.
pub(super) struct Text {
    pub bytes: [u8; 256],
    len: usize,
}

impl Text {
    pub const EMPTY: Self = Self { bytes: [0; 256], len: 0 };

    pub const fn then(mut self, text: &str) -> Self {
        let (_, free) = self.bytes.split_at_mut(self.len);
        free.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        self.len += text.len();
        self
    }

    const fn number(mut self, number: usize) -> Self {
        if number >= 10 {
            self = self.number(number / 10);
        }
        self.bytes[self.len] = b'0' + (number % 10) as u8;
        self.len += 1;
        self
    }

    /// One instruction of a product `n` wide. `$a` is the right operand, and the left one follows.
    pub const fn wgmma<S, A: LeftOperand<K>, B, L: OperandLayout, const K: usize>(
        n: usize,
        adds: bool,
        is_last: bool,
    ) -> Self
    where
        A::Element: Multiplies<B, S>,
    {
        let (types, size) = (<A::Element as Multiplies<B, S>>::TYPES, size_of::<B>());
        let is_integer = types.as_bytes()[0] == b's';
        assert!(n <= 256, "a product is at most 256 columns wide");
        assert!(
            !is_integer || n <= 32 || n.is_multiple_of(16),
            "a product of integers is 8, 24 or a multiple of 16 columns wide"
        );
        assert!((K * size).is_multiple_of(STEP), "`K` must be a multiple of 32 bytes");

        let mut text = Self::EMPTY.then("{ .reg .b64 left, right; mov.b64 right, {$a, ");
        text = text.number(descriptor_top::<L>()).then("}; ");
        if let Some((top, _)) = A::IN_SHARED {
            text = text.then("mov.b64 left, {$b, ").number(top).then("}; ");
        }
        text = text.then("wgmma.mma_async.sync.aligned.m64n").number(n).then("k");
        text = text.number(STEP / size).then(".").then(types).then(" {$*}, ");
        text = text.then(if A::IN_SHARED.is_some() { "left" } else { "{$b, $c, $d, $e}" });
        text = text.then(", right, ").number(adds as usize);
        if !is_integer {
            // Neither operand is negated.
            text = text.then(", 1, 1");
        }
        if size == 2 {
            if let Some((_, is_transposed)) = A::IN_SHARED {
                text = text.then(", ").number(is_transposed as usize);
            }
            text = text.then(", ").number(L::IS_TRANSPOSED as usize);
        }
        // Other code between the last one and the end of its group can make ptxas serialise them.
        text.then(if is_last { "; } wgmma.commit_group.sync.aligned;" } else { "; }" })
    }
}
