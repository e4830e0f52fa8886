//! Tiles in shared memory, laid out as the copy engine and the tensor cores have them.

use core::marker::PhantomData;

use super::{Swizzle, TileShape, Unswizzled, address};
use crate::memory::aligned::WIDEST;
use crate::memory::shared::{Bytes, storage};
use crate::runtime::panic_with_values;
use crate::{Cells, intrinsics};

/// Declares `N` [`Tile`]s in static shared memory: `tiles!([Shape; N])`, or with a [`Swizzle`],
/// `tiles!([Shape; N], Swizzle128)`. They start out unwritten.
///
/// For more than 48 KiB, see [`Tiles::take_from`].
#[macro_export]
macro_rules! tiles {
    ([$shape:ty; $count:expr]) => {
        $crate::tiles!([$shape; $count], $crate::Unswizzled)
    };
    ([$shape:ty; $count:expr], $swizzle:ty) => {
        $crate::Tiles::<$shape, { $count }, $swizzle>::declared_at(|| ())
    };
}

/// `N` [`Tile`]s, one after another: the stages of a pipeline.
pub struct Tiles<S, const N: usize, W = Unswizzled>(Tile<S, W>);

/// What a [`TensorMap`](crate::TensorMap) with the same shape and swizzle copies. Its elements
/// behave as those of [`Cells`] do.
pub struct Tile<S, W = Unswizzled> {
    // The pointer keeps it from leaving its thread, and so its block.
    start: *mut u8,
    address: u32,
    layout: PhantomData<(S, W)>,
}

impl<S, W> Clone for Tile<S, W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, W> Copy for Tile<S, W> {}

impl<S, const N: usize, W> Clone for Tiles<S, N, W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, const N: usize, W> Copy for Tiles<S, N, W> {}

impl<S: TileShape, const N: usize, W: Swizzle> Bytes for Tiles<S, N, W> {
    const SIZE: usize = N * Tile::<S, W>::STRIDE;
    const ALIGN: usize = Tile::<S, W>::ALIGN;
}

impl<S: TileShape, const N: usize, W: Swizzle> Tiles<S, N, W> {
    /// The most bytes that [`take_from`](Self::take_from) takes, with the gap that aligns them.
    pub const ROOM: usize = Self::SIZE + Self::ALIGN - 1;

    #[doc(hidden)]
    #[inline(always)]
    pub fn declared_at<Site>(_: Site) -> Self {
        let start = storage::<Self, Site>();
        Self(Tile { start, address: intrinsics::shared_address(start), layout: PhantomData })
    }

    /// Takes them from the front of `bytes`, which is shared memory, and leaves it the rest.
    /// Panics if they do not fit.
    ///
    /// ```
    /// # use warpsmith_device::prelude::*;
    /// # use warpsmith_device::{Swizzle128, Tiles};
    /// type Stages = Tiles<[[u16; 64]; 128], 4, Swizzle128>;
    ///
    /// #[kernel] // launched with `.shared::<u8>(2 * Stages::ROOM)`
    /// pub fn two_pipelines() {
    ///     let bytes = dynamic_shared!(u8);
    ///     let mut rest = bytes;
    ///     let (a, b) = (Stages::take_from(&mut rest), Stages::take_from(&mut rest));
    /// }
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn take_from(bytes: &mut &Cells<u8>) -> Self {
        Self(take::<Self, _, _>(bytes))
    }

    /// One of them. Panics if `index` is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn at(self, index: usize) -> Tile<S, W> {
        self.0.nth(index, N)
    }
}

/// Takes `Room` from the front of `bytes`, and gives a tile at its start.
#[inline(always)]
#[track_caller]
pub(super) fn take<Room: Bytes, S, W>(bytes: &mut &Cells<u8>) -> Tile<S, W> {
    let address = address::in_shared(bytes.as_ptr());
    let gap = address.wrapping_neg() % Room::ALIGN as u32;
    let end = gap as usize + Room::SIZE;
    if end > bytes.len() {
        panic_with_values(
            "the tiles need {0} bytes of shared memory, and {1} are left",
            end,
            bytes.len(),
        );
    }
    let start = bytes.slice(gap as usize..).as_ptr();
    *bytes = bytes.slice(end..);
    Tile { start, address: address + gap, layout: PhantomData }
}

impl<S: TileShape, W: Swizzle> Tile<S, W> {
    /// Its size, which is what a load counts on its barrier, inside the tensor or not.
    pub const BYTES: usize = {
        let mut extents = S::EXTENTS;
        while let [extent, inner @ ..] = extents {
            assert!(matches!(*extent, 1..=256), "each extent of a tile must be from 1 to 256");
            extents = inner;
        }
        assert!(
            matches!(size_of::<S::Element>(), 1 | 2 | 4 | 8),
            "use elements of 1, 2, 4 or 8 bytes"
        );
        assert!(Self::ROW.is_multiple_of(WIDEST), "a tile's row must be a multiple of 16 bytes");
        assert!(
            W::BYTES == 0 || W::BYTES == Self::ROW,
            "a swizzled row must be as long as its swizzle"
        );
        assert!(size_of::<S>() <= 227 << 10, "a tile must fit in shared memory");
        size_of::<S>()
    };

    const ROW: usize = S::EXTENTS[S::EXTENTS.len() - 1] * size_of::<S::Element>();
    /// A swizzle goes by the bits of the address, and repeats after eight rows.
    const ALIGN: usize = if W::BYTES == 0 { 128 } else { 8 * W::BYTES };
    const STRIDE: usize = Self::BYTES.next_multiple_of(Self::ALIGN);

    /// The tile at `offset` bytes past the start of `room`.
    ///
    /// # Safety
    ///
    /// That place is aligned for it, and it lies within tiles that were declared or taken.
    #[inline(always)]
    pub(super) unsafe fn past<P, V>(room: Tile<P, V>, offset: u32) -> Self {
        let (start, address) = (room.start.wrapping_add(offset as usize), room.address + offset);
        Self { start, address, layout: PhantomData }
    }

    /// Tile `index` of the `count` that start here.
    #[inline(always)]
    #[track_caller]
    fn nth<P: TileShape>(self, index: usize, count: usize) -> Tile<P, W> {
        if index >= count {
            panic_with_values("there is no tile {0} among {1}", index, count);
        }
        // SAFETY: the callers count the tiles that fit, and the stride keeps them aligned.
        unsafe { Tile::past(self, (index * Tile::<P, W>::STRIDE) as u32) }
    }

    /// Piece `index` of this tile, cut across its rows into tiles of shape `P`, so that each block
    /// of a cluster can load one. Panics if there is no such piece.
    #[inline(always)]
    #[track_caller]
    pub fn part<P: TileShape<Element = S::Element>>(self, index: usize) -> Tile<P, W> {
        const {
            let (bytes, stride) = (Tile::<P, W>::BYTES, Tile::<P, W>::STRIDE);
            assert!(Tile::<P, W>::ROW == Self::ROW, "a part must have rows as long as the tile's");
            assert!(Self::BYTES.is_multiple_of(bytes), "the parts must fill the tile");
            assert!(
                bytes == stride,
                "a part must be a multiple of 128 bytes, and of 8 swizzled rows"
            );
        }
        self.nth(index, Self::BYTES / size_of::<P>())
    }

    /// Its address in shared memory, for inline PTX.
    #[inline(always)]
    pub fn shared_address(self) -> u32 {
        self.address
    }

    /// Its elements in the order in which they are stored. See [`place_of`](Self::place_of).
    #[inline(always)]
    pub fn cells(&self) -> &Cells<S::Element> {
        // SAFETY: the tile is aligned shared memory, which only cells and atomics view.
        unsafe { Cells::from_raw_parts(self.start.cast(), Self::BYTES / size_of::<S::Element>()) }
    }

    /// Where an element is in [`cells`](Self::cells). The elements of an aligned 16 bytes stay
    /// together. Panics if `index` is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn place_of(self, index: S::Index) -> usize {
        let mut place = 0;
        for (&index, &extent) in index.as_ref().iter().zip(S::EXTENTS) {
            if index >= extent {
                panic_with_values("index {0} is outside a tile's extent of {1}", index, extent);
            }
            place = place * extent + index;
        }
        let chunk_bits = W::BYTES.saturating_sub(WIDEST) / size_of::<S::Element>();
        let place = place ^ (place >> 3 & chunk_bits);
        // SAFETY: the place was in the tile, and a swizzle moves it only within its row.
        unsafe { core::hint::assert_unchecked(place < Self::BYTES / size_of::<S::Element>()) };
        place
    }

    /// Reads an element. Panics if `index` is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, index: S::Index) -> S::Element {
        self.cells().get(self.place_of(index))
    }

    /// Writes an element. Panics if `index` is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, index: S::Index, value: S::Element) {
        self.cells().set(self.place_of(index), value);
    }
}
