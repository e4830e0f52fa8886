//! The stages in shared memory, each a panel of `A` and one of `B`.

use warpsmith::prelude::*;
use warpsmith::{arch, async_copy};

use super::feed::{Feed, panel_len};
use super::{Engine, Tiled};
use crate::matmul::{Job, Position};

/// A block's stages, and the operands that fill them for the engine `N`.
pub(super) struct Ring<
    'a,
    T: Tiled,
    N,
    const ROWS: usize,
    const COLUMNS: usize,
    const DEPTH: usize,
    const STAGES: usize,
> {
    cells: &'a Cells<Wide<T>>,
    /// The stage that is being multiplied, and the one before, which is being filled.
    current: u32,
    emptied: u32,
    pub a: Feed<'a, T, N, ROWS, DEPTH>,
    pub b: Feed<'a, T, N, COLUMNS, DEPTH>,
}

/// Before `sm_80` copies do not run ahead, so more than two stages would only take room.
#[inline(always)]
pub(super) const fn stages_on(capability: u32, most: usize) -> usize {
    if capability >= 80 { most } else { 2 }
}

/// The elements of one stage.
#[inline(always)]
pub(super) const fn stage_len<T: Tiled>([rows, columns, depth]: [usize; 3]) -> usize {
    panel_len::<T>(rows, depth) + panel_len::<T>(columns, depth)
}

impl<
    'a,
    T: Tiled,
    N: Engine<T>,
    const ROWS: usize,
    const COLUMNS: usize,
    const DEPTH: usize,
    const STAGES: usize,
> Ring<'a, T, N, ROWS, COLUMNS, DEPTH, STAGES>
{
    const STAGE: usize = stage_len::<T>([ROWS, COLUMNS, DEPTH]) / T::LANES;

    #[inline(always)]
    fn stages() -> usize {
        stages_on(arch::capability(), STAGES)
    }

    /// Starts filling all stages but one, for the tile at `corner`.
    #[inline(always)]
    pub fn begin(
        cells: &'a Cells<Wide<T>>,
        [a, b]: [&'a [T]; 2],
        job: Job,
        corner: Position,
        depth: [u32; 2],
    ) -> Self {
        let (cells, Position { batch, row, column }) =
            (cells.slice(..Self::stages() * Self::STAGE), corner);
        let (left, right) = Self::stage(cells, 0);
        let a = Feed::start_last(left.lanes(), a, job.a, [batch, row], depth);
        let b = Feed::start_last(right.lanes(), b, job.b.transposed(), [batch, column], depth);
        async_copy::commit();
        let mut ring = Self { cells, current: 0, emptied: 1, a, b };
        while ring.emptied < Self::stages() as u32 - 1 {
            unroll!(1);
            ring.fill(0, 1);
            ring.commit();
            ring.emptied += 1;
        }
        ring
    }

    #[inline(always)]
    fn stage(cells: &Cells<Wide<T>>, stage: u32) -> (&Cells<Wide<T>>, &Cells<Wide<T>>) {
        let cells = cells.slice((stage as usize).min(Self::stages() - 1) * Self::STAGE..);
        let left = panel_len::<T>(ROWS, DEPTH) / T::LANES;
        (cells.slice(..left), cells.slice(left..Self::STAGE))
    }

    /// Starts one of several parts of the copies into the empty stage. After the last panels come zeros.
    #[inline(always)]
    pub fn fill(&self, part: u32, parts: u32) {
        let (a, b) = Self::stage(self.cells, self.emptied);
        self.a.start_part(a.lanes(), part, parts);
        self.b.start_part(b.lanes(), part, parts);
    }

    /// Makes a group of the copies into a stage, and moves on to the next panels.
    #[inline(always)]
    fn commit(&mut self) {
        self.a.advance();
        self.b.advance();
        async_copy::commit();
    }

    /// Moves on, once all parts of the copies have been started.
    #[inline(always)]
    pub fn turn(&mut self) {
        self.commit();
        let next = if self.current + 1 == Self::stages() as u32 { 0 } else { self.current + 1 };
        (self.emptied, self.current) = (self.current, next);
    }

    /// Waits until the current stage is full, and every warp has done with the one before.
    #[inline(always)]
    pub fn wait(&self) {
        match Self::stages() {
            2 => async_copy::wait::<0>(),
            3 => async_copy::wait::<1>(),
            _ => async_copy::wait::<2>(),
        }
        block().sync();
    }

    /// A warp's factors for one step, from a row and a column on.
    #[inline(always)]
    pub fn load<const DOWN: usize, const ACROSS: usize>(
        &self,
        [row, column, k]: [usize; 3],
    ) -> ([N::Left; DOWN], [N::Right; ACROSS]) {
        let (a, b) = Self::stage(self.cells, self.current);
        let right = N::right(self.b.panel(b), column, k);
        (N::left(self.a.panel(a), row, k), right)
    }
}
