//! The order in which the clusters go through the tiles of `C`.

use warpsmith::prelude::*;

use super::BLOCKS;

/// A cluster's tiles make a group. Groups are taken down a band and then along it, so that those
/// under way at one time are near a square, and share their inputs in L2.
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Order {
    pub(super) pairing: Pairing,
    /// The groups of all matrices and splits.
    len: u32,
    batches: Divisor,
    per_matrix: Divisor,
    per_band: Divisor,
    /// The columns of groups.
    columns: u32,
    /// How many bands have the full height.
    whole_bands: u32,
    /// The rows of groups in those, and in the last.
    heights: [Divisor; 2],
}

/// How the two tiles of a group lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
#[repr(u32)]
pub enum Pairing {
    /// One above the other, so that they share columns of `B`.
    Stacked,
    /// Beside each other, so that they share rows of `A`.
    SideBySide,
    /// In consecutive matrices, of which there are an even number. They share nothing.
    Apart,
    /// They are one tile, and each block takes half of its depth. A cluster has just one group.
    Halves,
}

/// Divides numbers below 2^31 by a multiplication. Divisions would delay each tile by 0.5 µs.
#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Divisor {
    value: u32,
    factor: u32,
    shift: u32,
}

impl Divisor {
    #[cfg(not(target_os = "cuda"))]
    fn new(value: usize) -> Self {
        let shift = value.next_power_of_two().ilog2();
        Self {
            value: value as u32,
            factor: (1_usize << (31 + shift)).div_ceil(value) as u32,
            shift,
        }
    }

    /// The quotient and the remainder.
    #[inline(always)]
    fn split(self, x: u32) -> (u32, u32) {
        let quotient = ((u64::from(2 * x) * u64::from(self.factor)) >> 32) as u32 >> self.shift;
        (quotient, x - quotient * self.value)
    }
}

/// One block's tile.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub split: u32,
    pub batch: u32,
    /// Its row and column among the tiles. It may lie outside `C`, if its neighbour does not.
    pub tile: [u32; 2],
}

impl Order {
    /// For so many `splits`, and `batches`, `rows` and `columns` of groups, in bands of
    /// `height` rows. There are from 1 to 2^31 groups in all.
    #[cfg(not(target_os = "cuda"))]
    pub(super) fn new(
        pairing: Pairing,
        [splits, batches, rows, columns]: [usize; 4],
        height: usize,
    ) -> Self {
        let height = height.min(rows);
        Self {
            pairing,
            len: (splits * batches * rows * columns) as u32,
            batches: Divisor::new(batches),
            per_matrix: Divisor::new(rows * columns),
            per_band: Divisor::new(height * columns),
            columns: columns as u32,
            whole_bands: (rows / height) as u32,
            heights: [height, (rows % height).max(1)].map(Divisor::new),
        }
    }

    /// The numbers of this cluster's groups.
    #[inline(always)]
    pub(super) fn share(self) -> impl Iterator<Item = u32> {
        let clusters = (grid().blocks().x / BLOCKS) as u32;
        let mut next = (grid().block_position().x / BLOCKS) as u32;
        core::iter::from_fn(move || {
            let number = next;
            next += clusters;
            (number < self.len).then_some(number)
        })
    }

    /// This block's tile of group `number`.
    #[inline(always)]
    pub(super) fn place(self, number: u32) -> Place {
        let (matrix, in_matrix) = self.per_matrix.split(number);
        let (split, batch) = self.batches.split(matrix);
        let (band, in_band) = self.per_band.split(in_matrix);
        let [whole, last] = self.heights;
        let (along, down) =
            if band < self.whole_bands { whole.split(in_band) } else { last.split(in_band) };
        // A band starts where the last one ended, whose columns of `B` are still in L2.
        let column = if band % 2 == 0 { along } else { self.columns - 1 - along };
        let row = band * whole.value + down;
        let own = |group: u32, along| match self.pairing == along {
            true => group * BLOCKS as u32 + cluster().rank() as u32,
            false => group,
        };
        let tile = [own(row, Pairing::Stacked), own(column, Pairing::SideBySide)];
        Place { split, batch: own(batch, Pairing::Apart), tile }
    }
}
