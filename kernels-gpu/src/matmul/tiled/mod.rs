//! The product that runs on every card. A block computes a tile of `C`: panels of `A` and `B`
//! stream through a ring in shared memory, and an engine multiplies them.

mod engine;
mod feed;
mod ring;
mod tuning;

use core::array::from_fn;

pub use engine::{Cores, Doubles, Engine, Halves};
pub use tuning::{Tiled, Tuning};
use warpsmith::arch::Arch;
use warpsmith::prelude::*;
use warpsmith::{Zeroable, arch, async_copy};

use self::feed::Feed::{Across, Along};
use self::ring::Ring;
use super::destination::{Destination, RUN};
use super::{Epilogue, Finish, Job, Position};

/// Blocks go down this many tiles before they go across, so that those which run together share
/// their panels in the L2 cache.
const BAND: u32 = 16;
/// The runs that a thread stores at a time, so that its loads of the old `C` overlap.
const RUNS: usize = 4;

/// Each warp's sums, as `DOWN` by `ACROSS` units of 16 by 8, of which a lane has four elements.
type Sums<S, const DOWN: usize, const ACROSS: usize> = [[[S; 4]; ACROSS]; DOWN];

/// Computes a tile of `ROWS` by `COLUMNS` a block. The constants are those of a [`Tuning`].
#[kernel(
    block = Tuning::new([ROWS, COLUMNS, DEPTH], [DOWN, ACROSS], STAGES).threads(),
    min_blocks = Tuning::new([ROWS, COLUMNS, DEPTH], [DOWN, ACROSS], STAGES).blocks::<T>(),
)]
pub fn multiply_tiles<
    T: Tiled,
    E: Epilogue<T>,
    const ROWS: usize,
    const COLUMNS: usize,
    const DEPTH: usize,
    const DOWN: usize,
    const ACROSS: usize,
    const STAGES: usize,
>(
    job: Job,
    finish: Finish<T::Sum, E>,
    a: &[T],
    b: &[T],
    c: &Cells<T>,
    extra: &[T],
    partials: &Cells<T::Sum>,
) {
    let share = job.share(job.pieces[0] * job.pieces[1]);
    let corner = job.corner(grid().block_position().x as u32, [ROWS, COLUMNS]);
    let tile =
        Tile::<ROWS, COLUMNS, DEPTH, DOWN, ACROSS, STAGES> { job, corner, depth: share.depth };
    tile.compute(a, b, Destination { job, split: share.split, finish, c, extra, partials });
}

impl Job {
    /// Where a tile of this `shape` starts, by its number among those of the whole batch.
    #[inline(always)]
    pub(super) fn corner(self, number: u32, shape: [usize; 2]) -> Position {
        let [down, across] = self.pieces.map(|count| count.max(1));
        let (batch, tile) = (number / (down * across), number % (down * across));
        let (band, within) = (tile / (BAND * across), tile % (BAND * across));
        let height = (down - band * BAND).clamp(1, BAND);
        let (row, column) = (band * BAND + within % height, within / height);
        Position {
            batch: batch as usize,
            row: row as usize * shape[0],
            column: column as usize * shape[1],
        }
    }
}

/// The work of one block.
#[derive(Clone, Copy)]
pub(super) struct Tile<
    const ROWS: usize,
    const COLUMNS: usize,
    const DEPTH: usize,
    const DOWN: usize,
    const ACROSS: usize,
    const STAGES: usize,
> {
    pub job: Job,
    pub corner: Position,
    /// The first `k` to sum over, and how many.
    pub depth: [u32; 2],
}

impl<
    const ROWS: usize,
    const COLUMNS: usize,
    const DEPTH: usize,
    const DOWN: usize,
    const ACROSS: usize,
    const STAGES: usize,
> Tile<ROWS, COLUMNS, DEPTH, DOWN, ACROSS, STAGES>
{
    const TUNING: Tuning = Tuning::new([ROWS, COLUMNS, DEPTH], [DOWN, ACROSS], STAGES);
    const THREADS: usize = Self::TUNING.threads();

    /// Multiplies and stores, by the best engine of the architecture.
    #[inline(always)]
    pub fn compute<T: Tiled, E: Epilogue<T>>(self, a: &[T], b: &[T], to: Destination<T, E>) {
        if arch::has(T::Engine::SINCE) {
            self.store::<T, T::Engine, E>(self.multiply::<T, T::Engine>(a, b), to);
        } else {
            self.store::<T, Cores, E>(self.multiply::<T, Cores>(a, b), to);
        }
    }

    /// Where this warp's sums start in the tile.
    #[inline(always)]
    fn warp_corner() -> [usize; 2] {
        let (warp, across) = (block().rank() % Self::THREADS / 32, COLUMNS / (8 * ACROSS));
        [warp / across * 16 * DOWN, warp % across * 8 * ACROSS]
    }

    #[inline(always)]
    fn multiply<T: Tiled, N: Engine<T>>(self, a: &[T], b: &[T]) -> Sums<T::Sum, DOWN, ACROSS> {
        let Self { job, corner, depth } = self;
        let (mut sums, turns) =
            ([[[T::Sum::zeroed(); 4]; ACROSS]; DOWN], depth[1].div_ceil(DEPTH as u32));
        if turns == 0 {
            return sums;
        }
        let cells = dynamic_shared!(Wide<T>);
        let ring =
            Ring::<T, N, ROWS, COLUMNS, DEPTH, STAGES>::begin(cells, [a, b], job, corner, depth);
        // Branches in the main loop cost a tenth of its speed or more, so each of these arms gets a
        // copy that knows its feeds. Turing's plain cores wait for their copies in any case.
        let (left, right) = match (&ring.a, &ring.b) {
            _ if !N::TRANSPOSES && !arch::has(Arch::SM_80) => {
                Self::main_loop(ring, turns, &mut sums)
            }
            (Along(_), Along(_)) => Self::main_loop(ring, turns, &mut sums),
            (Along(_), Across(_)) => Self::main_loop(ring, turns, &mut sums),
            (Across(_), Along(_)) => Self::main_loop(ring, turns, &mut sums),
            (Across(_), Across(_)) => Self::main_loop(ring, turns, &mut sums),
            _ => Self::main_loop(ring, turns, &mut sums),
        };
        N::multiply(&mut sums, left, right);
        // The zeros after the last panels must land before the memory is used again.
        async_copy::wait_all();
        sums
    }

    /// Each step multiplies the factors that the step before has loaded, so no wait leaves the
    /// warp without work. It returns the last factors.
    #[inline(always)]
    fn main_loop<T: Tiled, N: Engine<T>>(
        mut ring: Ring<T, N, ROWS, COLUMNS, DEPTH, STAGES>,
        turns: u32,
        sums: &mut Sums<T::Sum, DOWN, ACROSS>,
    ) -> ([N::Left; DOWN], [N::Right; ACROSS]) {
        let ([top, left], steps) = (Self::warp_corner(), N::group(DOWN * ACROSS));
        let groups = (DEPTH / (N::STEP * steps)) as u32;
        let mut factors = ([N::zeros().0; DOWN], [N::zeros().1; ACROSS]);
        for _ in 0..turns {
            unroll!(1);
            ring.wait();
            for group in 0..groups {
                for step in 0..steps {
                    unroll!();
                    // A long group is faster if its first loads go ahead of the copies.
                    if step == steps / 8 {
                        ring.fill(group, groups);
                    }
                    let next = ring.load([top, left, (group as usize * steps + step) * N::STEP]);
                    N::multiply(sums, factors.0, factors.1);
                    factors = next;
                }
            }
            ring.turn();
        }
        factors
    }

    /// Passes the sums through shared memory, some rows at a time, so that neighbouring threads
    /// store neighbouring elements and the epilogue is compiled only a few times.
    #[inline(always)]
    fn store<T: Tiled, N: Engine<T>, E: Epilogue<T>>(
        self,
        sums: Sums<T::Sum, DOWN, ACROSS>,
        to: Destination<T, E>,
    ) {
        let (rows, pitch) = (Self::TUNING.staged_rows::<T>(arch::capability()), COLUMNS + RUN);
        let staged = dynamic_shared!(T::Sum);
        let staged = staged.slice(..rows * pitch);
        let ([top, left], thread) = (Self::warp_corner(), block().rank() % Self::THREADS);
        let (x, rows_at_once) = (thread % (COLUMNS / RUN) * RUN, Self::THREADS * RUN / COLUMNS);
        for pass in 0..ROWS / rows {
            unroll!(1);
            block().sync();
            if top / rows == pass {
                for index in 0..DOWN * ACROSS * 4 {
                    unroll!();
                    let (down, across, part) = (index / 4 / ACROSS, index / 4 % ACROSS, index % 4);
                    let [y, x] = N::position([down, across], part);
                    staged.set((top % rows + y) * pitch + left + x, sums[down][across][part]);
                }
            }
            block().sync();
            for round in 0..rows / (RUNS * rows_at_once) {
                unroll!(1);
                let y = |run| (round * RUNS + run) * rows_at_once + thread / (COLUMNS / RUN);
                let Position { batch, row, column } = self.corner;
                to.store_runs::<RUNS>(
                    |run| Position { batch, row: row + pass * rows + y(run), column: column + x },
                    from_fn(|run| staged.get_run(y(run) * pitch + x)),
                );
            }
        }
    }
}
