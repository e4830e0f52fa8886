//! The stages in shared memory, each a panel of `A` and one of `B`.

use warpsmith::async_copy;
use warpsmith::prelude::*;

use super::feed::{Feed, panel_len};
use super::{Engine, Tiled};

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
    pub cells: &'a Cells<Wide<T>>,
    pub a: Feed<'a, T, N, ROWS, DEPTH>,
    pub b: Feed<'a, T, N, COLUMNS, DEPTH>,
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
    #[inline(always)]
    fn stage(&self, stage: u32) -> (&'a Cells<Wide<T>>, &'a Cells<Wide<T>>) {
        let (len, left) = (stage_len::<T>([ROWS, COLUMNS, DEPTH]), panel_len::<T>(ROWS, DEPTH));
        let (len, left) = (len / T::LANES, left / T::LANES);
        let cells = self.cells.slice((stage as usize).min(STAGES - 1) * len..);
        (cells.slice(..left), cells.slice(left..len))
    }

    /// Starts filling all stages but one. The last panels come first, since they may be shallow,
    /// and the main loop then has no need to ask.
    #[inline(always)]
    pub fn begin(&mut self) {
        let (a, b) = self.stage(0);
        self.a.start_last(a.lanes());
        self.b.start_last(b.lanes());
        async_copy::commit();
        for stage in 1..STAGES as u32 - 1 {
            unroll!(1);
            self.fill(stage);
        }
    }

    /// Starts a group of copies into a stage. It is empty if no panels are left.
    #[inline(always)]
    pub fn fill(&mut self, stage: u32) {
        let (a, b) = self.stage(stage);
        self.a.start_next(a.lanes());
        self.b.start_next(b.lanes());
        async_copy::commit();
    }

    /// Waits until the oldest stage is full, and every warp has done with the one before.
    #[inline(always)]
    pub fn wait(&self) {
        match STAGES {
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
        stage: u32,
        [row, column, k]: [usize; 3],
    ) -> ([N::Left; DOWN], [N::Right; ACROSS]) {
        let (a, b) = self.stage(stage);
        (N::left(self.a.panel(a), row, k), N::right(self.b.panel(b), column, k))
    }
}
