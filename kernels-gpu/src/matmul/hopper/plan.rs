//! Chooses how to cut up a product, from a rough count of cycles.

use super::{BLOCKS, Pairing, SIDE, TILINGS, Tiling};

/// The cycles that a multiprocessor takes to receive one row of a square, at about 60 bytes each.
const LOAD_CYCLES: f32 = 2.15;
/// The sums to which its tensor cores add a step of 64 products in a cycle.
const SUMS_PER_CYCLE: f32 = 32.0;
/// The cycles that the tensor cores wait between tiles, for each square of `C`.
const ROUND_CYCLES: f32 = 100.0;
/// The same to store the last tile.
const STORE_CYCLES: f32 = 300.0;
/// The cycles that a warpgroup takes over a tile besides its steps. Another's steps can fill them.
const TILE_CYCLES: f32 = 1200.0;
/// The cycles to add up a cluster's two halves.
const HALVES_CYCLES: f32 = 1800.0;
/// The cycles of the launch that joins splits, and the partial sums that the card moves in one.
const JOIN_CYCLES: f32 = 5000.0;
const PARTIALS_PER_CYCLE: f32 = 80.0;

/// How a product is cut up on Hopper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cut {
    /// An index into [`TILINGS`].
    pub tiling: usize,
    /// How the tiles of a cluster lie.
    pub pairing: Pairing,
    /// The most clusters that share a tile's depth. If several, a second launch adds up their sums.
    pub splits: usize,
}

/// `[batches, m, n, k]`, none of which is 0.
pub(super) type Sizes = [usize; 4];

impl Cut {
    /// The one that should finish first, on a card that holds so many `clusters`.
    pub(super) fn best(sizes: Sizes, clusters: usize) -> Self {
        let first = Self { tiling: 0, pairing: Pairing::Stacked, splits: 1 };
        let mut best = (f32::INFINITY, first);
        // Of equals the first wins: larger tiles move fewer bytes, as does sharing the larger input.
        let mut pairings = [Pairing::Stacked, Pairing::SideBySide, Pairing::Apart, Pairing::Halves];
        pairings.swap(0, usize::from(sizes[1] > sizes[2]));
        for tiling in (0..TILINGS.len()).rev() {
            for pairing in pairings {
                let whole = Self { tiling, pairing, splits: 1 };
                if !whole.suits(sizes) {
                    continue;
                }
                let groups: usize = whole.groups(sizes).iter().product();
                let split = (2 * groups <= clusters && pairing != Pairing::Halves)
                    .then(|| Self { splits: clusters / groups, ..whole });
                for cut in [whole].into_iter().chain(split) {
                    let cycles = cut.cycles(sizes, groups, clusters);
                    best = if cycles < best.0 { (cycles, cut) } else { best };
                }
            }
        }
        best.1
    }

    /// Whether there is a kernel that can cut such a product in this way.
    pub(super) fn suits(self, [batches, ..]: Sizes) -> bool {
        TILINGS.get(self.tiling).is_some_and(|tiling| match self.pairing {
            Pairing::Stacked | Pairing::SideBySide => true,
            Pairing::Apart => batches.is_multiple_of(BLOCKS),
            Pairing::Halves => tiling.takes_halves(),
        })
    }

    /// How many of a cluster's blocks lie `along` that way.
    fn blocks(self, along: Pairing) -> usize {
        if self.pairing == along { BLOCKS } else { 1 }
    }

    /// The rows and columns of `C` that a group covers.
    pub(super) fn group_shape(self) -> [usize; 2] {
        let Tiling { rows, columns, .. } = TILINGS[self.tiling];
        [rows * self.blocks(Pairing::Stacked), columns * self.blocks(Pairing::SideBySide)]
    }

    /// The groups along the batch, down `C` and across it.
    pub(super) fn groups(self, [batches, m, n, _]: Sizes) -> [usize; 3] {
        let [rows, columns] = self.group_shape();
        [batches / self.blocks(Pairing::Apart), m.div_ceil(rows), n.div_ceil(columns)]
    }

    /// The steps that a block takes for each tile, and the splits that this leaves.
    pub(super) fn steps_and_splits(self, [.., k]: Sizes) -> (usize, usize) {
        let all = k.div_ceil(SIDE * self.blocks(Pairing::Halves));
        let steps = all.div_ceil(self.splits.max(1));
        (steps, all.div_ceil(steps))
    }

    fn cycles(self, sizes: Sizes, groups: usize, clusters: usize) -> f32 {
        let (Tiling { rows, columns, .. }, [batches, m, n, _]) = (TILINGS[self.tiling], sizes);
        let (steps, splits) = self.steps_and_splits(sizes);
        let loaded = rows.min(m.next_multiple_of(SIDE)) + columns.min(n.next_multiple_of(SIDE));
        let step = ((rows * columns) as f32 / SUMS_PER_CYCLE).max(loaded as f32 * LOAD_CYCLES);
        let squares = (rows * columns / (SIDE * SIDE)) as f32;
        let halves = if self.pairing == Pairing::Halves { HALVES_CYCLES } else { 0.0 };
        let waves = (groups * splits).div_ceil(clusters);
        let gap = match TILINGS[self.tiling].blocks() {
            1 if rows == SIDE => TILE_CYCLES,
            _ if waves == 1 => TILE_CYCLES + squares * ROUND_CYCLES,
            _ => TILE_CYCLES / 2.0 + squares * ROUND_CYCLES,
        };
        let tile = steps as f32 * step + gap + halves;
        let partials = (splits * batches * m * n) as f32;
        let join = if splits > 1 { JOIN_CYCLES + partials / PARTIALS_PER_CYCLE } else { 0.0 };
        waves as f32 * tile + squares * STORE_CYCLES + join
    }
}
