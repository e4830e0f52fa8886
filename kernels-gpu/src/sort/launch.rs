use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use super::instances::Instances;
use super::key::{Coding, Word};
use super::pieces::{Pieces, offsets_in_piece};
use super::schedule::Schedule;
use crate::Element;

/// The direction of a sort. In both, equal keys keep their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The smallest key first.
    Ascending,
    /// The largest key first.
    Descending,
}

/// A key that [`Sort`] can order: an integer or a float of 32 or 64 bits.
pub trait SortKey: Element {
    /// The unsigned integer of its width.
    type Word: Word + Instances<u32, false> + Instances<u32, true>;
    /// Whether its top bit marks it as negative.
    const IS_SIGNED: bool;
    /// Whether the other bits of a negative key are a magnitude, as a float's are.
    const HAS_MAGNITUDE: bool;
}

macro_rules! keys {
    ($($key:ty as $word:ty: $is_signed:expr, $has_magnitude:expr;)*) => {$(
        impl SortKey for $key {
            type Word = $word;
            const IS_SIGNED: bool = $is_signed;
            const HAS_MAGNITUDE: bool = $has_magnitude;
        }
    )*};
}

keys! {
    u32 as u32: false, false;
    i32 as u32: true, false;
    f32 as u32: true, true;
    u64 as u64: false, false;
    i64 as u64: true, false;
    f64 as u64: true, true;
    usize as u64: false, false;
    isize as u64: true, false;
}

/// A type of the segments' offsets: `u32`, or `u64` to reach keys past `u32::MAX`.
pub trait Offset: Element {
    #[doc(hidden)]
    fn segments(offsets: View<'_, Self>) -> Segments<'_>;
}

/// What is to be sorted apart.
#[derive(Clone, Copy)]
pub enum Segments<'a> {
    Whole,
    Narrow(View<'a, u32>),
    Wide(View<'a, u64>),
}

impl Offset for u32 {
    fn segments(offsets: View<'_, Self>) -> Segments<'_> {
        Segments::Narrow(offsets)
    }
}

impl Offset for u64 {
    fn segments(offsets: View<'_, Self>) -> Segments<'_> {
        Segments::Wide(offsets)
    }
}

/// Radix sorts on a stream, in place.
///
/// Floats sort as by `total_cmp`: negative NaNs, numbers with -0 before +0, then positive NaNs.
/// A call's scratch is a copy of the data, and up to two bytes a key more. Over `u32::MAX` keys
/// are sorted in pieces and merged, which is slower. A value is any plain type with the size and
/// alignment of `u32`.
pub trait Sort {
    #[doc(hidden)]
    fn sorter(&self) -> Sorter<'_>;

    /// Sorts `keys`, the smallest first.
    fn sort<'a, K: SortKey>(&self, keys: impl Into<ViewMut<'a, K>>) -> Result<()> {
        self.sort_in_order(keys, Order::Ascending)
    }

    /// Sorts `keys` in either direction.
    fn sort_in_order<'a, K: SortKey>(
        &self,
        keys: impl Into<ViewMut<'a, K>>,
        order: Order,
    ) -> Result<()> {
        self.sorter().keys(keys.into(), Segments::Whole, order)
    }

    /// Sorts `keys` and moves each value with its key. It is stable.
    fn sort_pairs<'a, K: SortKey, V: Element>(
        &self,
        keys: impl Into<ViewMut<'a, K>>,
        values: impl Into<ViewMut<'a, V>>,
        order: Order,
    ) -> Result<()> {
        self.sorter().pairs(keys.into(), values.into(), Segments::Whole, order)
    }

    /// Sorts `keys[offsets[i]..offsets[i + 1]]` for each `i`, and leaves other keys alone.
    ///
    /// Offsets that decrease or pass the end make a kernel panic, with a message that says which.
    fn sort_segments<'a, K: SortKey, O: Offset>(
        &self,
        keys: impl Into<ViewMut<'a, K>>,
        offsets: impl Into<View<'a, O>>,
        order: Order,
    ) -> Result<()> {
        self.sorter().keys(keys.into(), O::segments(offsets.into()), order)
    }

    /// [`sort_segments`](Self::sort_segments) for pairs. It is stable.
    fn sort_pair_segments<'a, K: SortKey, V: Element, O: Offset>(
        &self,
        keys: impl Into<ViewMut<'a, K>>,
        values: impl Into<ViewMut<'a, V>>,
        offsets: impl Into<View<'a, O>>,
        order: Order,
    ) -> Result<()> {
        self.sorter().pairs(keys.into(), values.into(), O::segments(offsets.into()), order)
    }
}

/// A stream, and the choices that otherwise only very long inputs reach, for tests to set.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Sorter<'a> {
    pub stream: &'a Stream,
    /// The most items that are sorted at once.
    pub longest_piece: u32,
    /// The levels of lean kernels, if not those that the length calls for.
    pub levels: Option<u32>,
}

impl Sort for Stream {
    fn sorter(&self) -> Sorter<'_> {
        Sorter { stream: self, longest_piece: u32::MAX, levels: None }
    }
}

impl Sort for Sorter<'_> {
    fn sorter(&self) -> Sorter<'_> {
        *self
    }
}

impl Sorter<'_> {
    fn keys<K: SortKey>(self, keys: ViewMut<K>, segments: Segments, order: Order) -> Result<()> {
        self.run::<K, false>(keys, self.stream.scratch(0)?.slice_mut(..), segments, order)
    }

    fn pairs<K: SortKey, V: Element>(
        self,
        keys: ViewMut<K>,
        values: ViewMut<V>,
        segments: Segments,
        order: Order,
    ) -> Result<()> {
        Error::check_lengths("sort pairs", ("`keys`", keys.len()), ("`values`", values.len()))?;
        self.run::<K, true>(keys, values.cast(), segments, order)
    }

    fn run<K: SortKey<Word: Instances<u32, PAIRS>>, const PAIRS: bool>(
        self,
        keys: ViewMut<K>,
        values: ViewMut<u32>,
        segments: Segments,
        order: Order,
    ) -> Result<()> {
        let (stream, total, coding) = (self.stream, keys.len(), coding::<K>(order));
        let (kernels, no_offsets) =
            (<K::Word as Instances<u32, PAIRS>>::kernels(), stream.scratch(0)?);
        let (mut items, mut values, mut longest) = (keys.cast(), values, self.longest_piece);
        if let Segments::Narrow(_) = segments {
            // These offsets reach no further than one piece.
            let reach = u32::MAX as usize;
            let reached = (total.min(reach), values.len().min(reach));
            (items, values) = (items.split_at(reached.0).0, values.split_at(reached.1).0);
            longest = u32::MAX;
        }
        let offsets = if let Segments::Wide(all) = segments { all } else { no_offsets.slice(..) };
        if matches!(segments, Segments::Wide(_)) && offsets.len() < 2 {
            return Ok(());
        }
        let pieces = Pieces { stream, items, values, offsets };
        pieces.sort(longest, (kernels.merge, coding), |start, keys, values| {
            let len = keys.len() as u32;
            let schedule = Schedule::<_, _, PAIRS> { stream, kernels, keys, values, coding };
            match segments {
                Segments::Whole => schedule.sort_whole(self.levels),
                Segments::Narrow(offsets) => schedule.sort_segments(offsets),
                Segments::Wide(offsets) => {
                    let mut inside = stream.scratch(offsets.len())?;
                    let arguments = (offsets, &mut inside, start as u64, len, total as u64);
                    stream.launch(offsets_in_piece(), Grid::cover(offsets.len()), arguments)?;
                    schedule.sort_segments(inside.slice(..))
                }
            }
        })
    }
}

fn coding<K: SortKey>(order: Order) -> Coding {
    let sign = 1 << (K::Word::WIDTH - 1);
    let reversal = if order == Order::Descending { u64::MAX } else { 0 };
    Coding {
        always: reversal ^ if K::IS_SIGNED { sign } else { 0 },
        if_negative: if K::HAS_MAGNITUDE { sign - 1 } else { 0 },
    }
}
