//! Keys as unsigned words in the same order, and a monotonic map from words to bins.

use core::ops::{Add, BitAnd, BitOr, BitXor, Shl, Shr, Sub};

use warpsmith::prelude::*;
use warpsmith::{Number, Pod};

use super::merge::Comparison;

/// The unsigned integer that the kernels sort in place of every key of its width.
pub trait Word:
    Number
    + Pod
    + DeviceCopy
    + Ord
    + From<u32>
    + Into<u64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    /// The word that sorts last.
    const ONES: Self;
    /// Its width.
    const WIDTH: u32;

    /// The low bits of `bits`.
    fn truncated(bits: u64) -> Self;
    /// Its top bit, copied to every bit.
    fn sign_mask(self) -> Self;
    /// How many zeros it starts with.
    fn headroom(self) -> u32;
    /// The 32 bits from `shift` on.
    fn bits_from(self, shift: u32) -> u32;
}

macro_rules! words {
    ($($word:ty, $signed:ty;)*) => {$(
        impl Word for $word {
            const ONES: Self = Self::MAX;
            const WIDTH: u32 = Self::BITS;

            #[inline(always)]
            fn truncated(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn sign_mask(self) -> Self {
                (self as $signed >> (Self::BITS - 1)) as Self
            }

            #[inline(always)]
            fn headroom(self) -> u32 {
                self.leading_zeros()
            }

            #[inline(always)]
            fn bits_from(self, shift: u32) -> u32 {
                self.wrapping_shr(shift) as u32
            }
        }
    )*};
}

words! {
    u32, i32;
    u64, i64;
}

/// The bits to turn so that keys compare as unsigned words. With these as values, one kernel
/// serves every key type of a width, in both directions.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Coding {
    /// Turned in every key. It is zero only if `if_negative` is too.
    pub always: u64,
    /// Also turned in keys whose top bit is set, and never that bit itself.
    pub if_negative: u64,
}

impl Coding {
    /// For keys that are words already.
    pub(super) const NONE: Self = Self { always: 0, if_negative: 0 };

    #[inline(always)]
    pub(super) fn encode<K: Word>(self, key: K) -> K {
        self.turn_negative(key) ^ K::truncated(self.always)
    }

    #[inline(always)]
    pub(super) fn decode<K: Word>(self, word: K) -> K {
        self.turn_negative(word ^ K::truncated(self.always))
    }

    /// [`encode`](Self::encode) for many, behind one branch that unsigned keys skip.
    #[inline(always)]
    pub(super) fn encode_all<K: Word, const N: usize>(self, keys: [K; N]) -> [K; N] {
        if self.always == 0 { keys } else { keys.map(|key| self.encode(key)) }
    }

    #[inline(always)]
    pub(super) fn decode_all<K: Word, const N: usize>(self, words: [K; N]) -> [K; N] {
        if self.always == 0 { words } else { words.map(|word| self.decode(word)) }
    }

    #[inline(always)]
    fn turn_negative<K: Word>(self, key: K) -> K {
        key ^ (key.sign_mask() & K::truncated(self.if_negative))
    }
}

impl<K: Word> Comparison<K> for Coding {
    #[inline(always)]
    fn less(&self, a: &K, b: &K) -> bool {
        self.encode(*a) < self.encode(*b)
    }
}

/// Cuts a range of words into up to `1 << BITS` bins of equal width.
#[derive(Clone, Copy)]
pub(super) struct Scale<K, const BITS: u32> {
    low: K,
    shift: u32,
    /// The bins for each step of the shifted word, with `32 - BITS` binary places.
    factor: u32,
}

impl<K: Word, const BITS: u32> Scale<K, BITS> {
    /// The bits of the range that decide a bin.
    const KEPT: u32 = 17;

    #[inline(always)]
    pub fn new([low, high]: [K; 2], bins: u32) -> Self {
        let shift = (K::WIDTH - Self::KEPT).saturating_sub((high - low).headroom());
        let steps = (high - low).bits_from(shift) + 1;
        Self { low, shift, factor: (bins << (32 - BITS)).wrapping_sub(1) / steps }
    }

    /// All of it but the start of its range.
    #[inline(always)]
    pub fn parts(self) -> [u32; 2] {
        [self.shift, self.factor]
    }

    #[inline(always)]
    pub fn from_parts(low: K, [shift, factor]: [u32; 2]) -> Self {
        Self { low, shift, factor }
    }

    /// The bin of a word of the range.
    #[inline(always)]
    pub fn bin(self, word: K) -> u32 {
        ((word - self.low).bits_from(self.shift) * self.factor) >> (32 - BITS)
    }

    /// Whether no two words share a bin.
    #[inline(always)]
    pub fn is_exact(self) -> bool {
        self.factor >> (32 - BITS) > 0
    }
}
