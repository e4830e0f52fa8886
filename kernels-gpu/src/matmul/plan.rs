//! Chooses how to cut up a product, so that it fills the card.

use warpsmith::{Grid, Properties};

use super::tiled::Tiled;
use super::{Epilogue, Job, Product, vector};
use crate::tuning::Sizes;

/// The numbers of blocks that may share a tile's depth.
const SPLITS: [usize; 16] = [1, 2, 3, 4, 5, 6, 8, 11, 16, 22, 32, 44, 64, 128, 256, MOST_SPLITS];
const MOST_SPLITS: usize = 512;
/// A split's depth is a multiple of this, which suits every panel and keeps rows aligned.
const DEPTH_UNIT: usize = 32;
/// The most partial sums.
const MOST_PARTIALS: usize = 1 << 24;

/// The cycles that a block takes to start.
const BLOCK_CYCLES: f64 = 1500.0;
/// The sums that a block stores in a cycle. It counts if no other block multiplies meanwhile.
const STORE_RATE: f64 = 3.0;
/// The cycles of the launch that joins splits.
const JOIN_CYCLES: f64 = 5000.0;
/// The bytes of partial sums that a multiprocessor writes and reads back in a cycle.
const JOIN_RATE: f64 = 4.0;
/// The part of the peak that each size of tile reaches.
const EFFICIENCY: Sizes<f64> = Sizes { short: 0.72, long: 0.82 };

/// How the tiled kernels share out a product.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    /// Whether a block takes a large tile of `C`, or a small one.
    pub has_large_tiles: bool,
    /// The most blocks that share a tile's depth.
    pub splits: usize,
}

impl Cut {
    /// Whether a card has the shared memory for it.
    pub fn fits<T: Tiled>(self, card: &Properties) -> bool {
        self.shared_bytes::<T>(card) <= card.max_shared_per_block
    }

    fn shared_bytes<T: Tiled>(self, card: &Properties) -> usize {
        self.pick(T::TUNING).shared_bytes_on::<T>(card.capability)
    }

    pub(super) fn pick<X>(self, sizes: Sizes<X>) -> X {
        if self.has_large_tiles { sizes.long } else { sizes.short }
    }
}

/// A launch.
pub(super) struct Plan {
    pub job: Job,
    pub grid: Grid,
}

impl<T: Tiled, E: Epilogue<T>> Product<'_, T, E> {
    /// A job whose depth is shared among at most `splits` blocks.
    fn job(&self, pieces: [usize; 2], splits: usize) -> Job {
        let (a, b, c, k) = (self.a.layout, self.b.layout, self.c.layout, self.sizes()[2].max(1));
        let mut job = Job { a, b, c, pieces: pieces.map(|n| n as u32), splits: 1, split_depth: 0 };
        let splits = splits.min(MOST_SPLITS).min(MOST_PARTIALS / job.partial_len()).max(1);
        let depth = k.div_ceil(splits).next_multiple_of(DEPTH_UNIT);
        (job.splits, job.split_depth) = (k.div_ceil(depth) as u32, depth as u32);
        job
    }

    /// The job of a cut, and its tiles.
    fn tiled_job(&self, cut: Cut) -> (Job, usize) {
        let ([m, n, _], [rows, columns, _]) = (self.sizes(), cut.pick(T::TUNING).tile);
        let pieces = [m.div_ceil(rows), n.div_ceil(columns)];
        // The partial sums of one column leave no room for a run.
        let splits = if n > 1 { cut.splits } else { 1 };
        (self.job(pieces, splits), self.c.layout.batches * pieces[0] * pieces[1])
    }

    pub(super) fn tiled_plan(&self, card: &Properties, cut: Cut) -> Plan {
        let ((job, tiles), bytes) = (self.tiled_job(cut), cut.shared_bytes::<T>(card));
        Plan { job, grid: Grid::blocks((tiles, job.splits as usize)).shared::<u8>(bytes) }
    }

    /// The cut that should finish first.
    pub(super) fn best_cut(&self, card: &Properties) -> Cut {
        let mut best = (f64::INFINITY, Cut { has_large_tiles: false, splits: 1 });
        for has_large_tiles in [true, false] {
            for splits in SPLITS {
                let cut = Cut { has_large_tiles, splits };
                let (job, tiles) = self.tiled_job(cut);
                let time = cycles::<T>(card, cut, job, tiles);
                if time < best.0 && cut.fits::<T>(card) {
                    best = (time, cut);
                }
                if tiles * splits > 8 * card.multiprocessors
                    || job.split_depth as usize == DEPTH_UNIT
                {
                    break;
                }
            }
        }
        best.1
    }

    /// For a `C` of one row or column.
    pub(super) fn vector_plan(&self, card: &Properties) -> Plan {
        /// A block is worth splitting off for this many rounds of loads.
        const ROUNDS: usize = 4;
        /// Enough blocks for a multiprocessor that the last of them leave little of it idle.
        const BLOCKS: usize = 16;

        let whole = self.job([1, 1], 1);
        let (layout, _) = whole.matrix_and_vector();
        let [outputs, depth] = layout.shape();
        let team_for = |pieces: usize, most| pieces.next_power_of_two().min(most);
        let (team, outputs_per_block, depth_per_round) = if layout.is_transposed {
            let matrix = if whole.has_row_vector() { self.b } else { self.a };
            let len =
                if matrix.is_aligned() && outputs.is_multiple_of(T::LANES) { T::LANES } else { 1 };
            let team = team_for(outputs / len, 32);
            (team, team * len, vector::AT_ONCE * vector::THREADS / team)
        } else {
            let team = team_for(depth / (vector::AT_ONCE * T::LANES), vector::THREADS);
            (team, vector::THREADS / team, vector::AT_ONCE * T::LANES * team)
        };
        let pieces = outputs.div_ceil(outputs_per_block);
        let blocks = whole.c.batches * pieces;
        let splits =
            (BLOCKS * card.multiprocessors / blocks).min(depth / (ROUNDS * depth_per_round));
        let job = self.job([pieces, team], splits);
        Plan { job, grid: Grid::blocks((blocks, job.splits as usize)) }
    }
}

/// Roughly how long the busiest multiprocessor takes.
fn cycles<T: Tiled>(card: &Properties, cut: Cut, job: Job, tiles: usize) -> f64 {
    let (tuning, efficiency) = (cut.pick(T::TUNING), cut.pick(EFFICIENCY));
    let blocks = (tiles * job.splits as usize).div_ceil(card.multiprocessors) as f64;
    // Each of the four schedulers needs a warp, and a second to hide the first one's waits.
    let warps = blocks * (tuning.threads() / 32) as f64;
    let busy = (warps / 4.0).min(0.7 + 0.3 * warps / 8.0).min(1.0);
    let area = (tuning.tile[0] * tuning.tile[1]) as f64;
    let work = area * f64::from(job.split_depth);
    let idle = BLOCK_CYCLES + if tuning.blocks::<T>() == 1 { area / STORE_RATE } else { 0.0 };
    let multiplying = blocks * (work / (T::RATE as f64 * efficiency * busy) + idle);
    if job.splits == 1 {
        return multiplying;
    }
    let bytes = job.splits as usize * job.partial_len() * size_of::<T::Sum>();
    multiplying + JOIN_CYCLES + bytes as f64 / (JOIN_RATE * card.multiprocessors as f64)
}
