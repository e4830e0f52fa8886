//! The sizes of tiles, for each element.

use warpsmith::{Bf16, F16};

use super::ring::{stage_len, stages_on};
use super::{Cores, Doubles, Engine, Halves};
use crate::matmul::Scalar;
use crate::matmul::destination::RUN;
use crate::tuning::Sizes;

/// An element that the tiled product takes.
pub trait Tiled: Scalar {
    /// What multiplies it, on the cards that have it.
    type Engine: Engine<Self>;
    /// The multiply-adds that a multiprocessor does in a cycle, roughly.
    const RATE: usize;
    /// Tiles for small products and for large ones. The small one fits every card.
    const TUNING: Sizes<Tuning>;
}

macro_rules! tunings {
    ($($element:ty: $engine:ty, $rate:literal, $short:tt, $long:tt;)*) => {$(
        impl Tiled for $element {
            type Engine = $engine;
            const RATE: usize = $rate;
            const TUNING: Sizes<Tuning> = Sizes { short: Tuning::new $short, long: Tuning::new $long };
        }
    )*};
}

tunings! {
    f32: Cores, 128, ([64, 64, 16], [2, 8], 3), ([128, 256, 32], [4, 8], 2);
    f64: Doubles, 128, ([64, 64, 16], [2, 4], 3), ([128, 128, 16], [2, 8], 3);
    F16: Halves, 1024, ([64, 64, 32], [2, 4], 4), ([256, 128, 32], [4, 8], 3);
    Bf16: Halves, 1024, ([64, 64, 32], [2, 4], 4), ([256, 128, 32], [4, 8], 3);
}

/// How a block's tile is cut up.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// The rows and columns of the tile, and the depth of its panels.
    pub tile: [usize; 3],
    /// How many units of 16 by 8 a warp has, down and across.
    pub units: [usize; 2],
    /// The pairs of panels in the ring, at least 2.
    pub stages: usize,
}

impl Tuning {
    /// A tuning with these fields.
    #[inline(always)]
    pub const fn new(tile: [usize; 3], units: [usize; 2], stages: usize) -> Self {
        Self { tile, units, stages }
    }

    /// The threads of a block.
    #[inline(always)]
    pub const fn threads(self) -> usize {
        self.tile[0] * self.tile[1] / (4 * self.units[0] * self.units[1])
    }

    /// The blocks that should fit a multiprocessor, whose registers are half taken by sums.
    pub const fn blocks<T: Scalar>(self) -> usize {
        const SUM_BYTES: usize = 128 << 10;
        let fitting = SUM_BYTES / (self.tile[0] * self.tile[1] * size_of::<T::Sum>());
        if fitting > 4 { 4 } else { fitting }
    }

    /// The rows of sums that pass through shared memory at a time: all, or one warp's.
    #[inline(always)]
    pub(super) const fn staged_rows<T: Tiled>(self, capability: u32) -> usize {
        let all = self.tile[0];
        if self.staged_bytes::<T>(all) <= self.ring_bytes::<T>(capability) {
            all
        } else {
            16 * self.units[0]
        }
    }

    /// The shared memory of a block, on a card of this capability.
    pub const fn shared_bytes_on<T: Tiled>(self, capability: u32) -> usize {
        let staged = self.staged_bytes::<T>(self.staged_rows::<T>(capability));
        let ring = self.ring_bytes::<T>(capability);
        if ring > staged { ring } else { staged }
    }

    /// The most shared memory of a block, on any card.
    pub const fn shared_bytes<T: Tiled>(self) -> usize {
        self.shared_bytes_on::<T>(u32::MAX)
    }

    #[inline(always)]
    const fn ring_bytes<T: Tiled>(self, capability: u32) -> usize {
        stage_len::<T>(self.tile) * stages_on(capability, self.stages) * size_of::<T>()
    }

    #[inline(always)]
    const fn staged_bytes<T: Tiled>(self, rows: usize) -> usize {
        rows * (self.tile[1] + RUN) * size_of::<T::Sum>()
    }
}
