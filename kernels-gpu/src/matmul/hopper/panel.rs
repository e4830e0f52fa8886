//! Moves a warp's 16 rows by 64 columns of `C` between its registers and global memory, through
//! shared memory so that the accesses coalesce.
//!
//! Accesses here test their bounds and cannot panic. If single lanes could leave the loop over the
//! tiles, ptxas would keep the main loop's descriptors out of the uniform registers.

use core::array::from_fn;

use warpsmith::prelude::*;
use warpsmith::tensor::{load_matrices, store_matrices};
use warpsmith::{Pod, Zeroable};

use super::{Half, SIDE};

/// The rows that a warp has of each tile.
pub(super) const WARP_ROWS: usize = 16;
/// From one row to the next in a warp's room, in elements. The gap keeps banks from clashing.
const PITCH: usize = SIDE + 8;
/// The size of that room. The warps' rooms are at the start of dynamic shared memory.
pub(super) const WARP_BYTES: usize = WARP_ROWS * PITCH * size_of::<F16>();

/// A lane's pairs of elements, as the tensor cores spread them.
pub(super) type Words = [u32; WARP_ROWS * SIDE / 64];
/// A lane's 16 bytes of every fourth row.
pub(super) type Chunks<T> = [Wide<T>; 4];

/// The part of `C` from a panel's first element to the end of its tile.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: usize,
    pub rows: u32,
    pub columns: u32,
}

impl Span {
    /// What is left after `panels`.
    #[inline(always)]
    pub fn after(self, panels: usize) -> Self {
        let columns = self.columns.saturating_sub((panels * SIDE) as u32);
        Self { start: self.start + panels * SIDE, columns, ..self }
    }

    #[inline(always)]
    pub fn holds(self, [row, column]: [usize; 2]) -> bool {
        (row as u32) < self.rows && (column as u32) < self.columns
    }
}

/// This thread's lane, by a way that the compiler cannot move out of a loop. It would otherwise
/// keep all that follows from the lane in registers, which the main loop cannot spare.
#[inline(always)]
pub(super) fn lane() -> usize {
    warp().shuffle(warp().rank() as u32, warp().rank()) as usize % 32
}

/// The row of a room that `lane` names, to move matrices `4 * index` to `4 * index + 3`.
#[inline(always)]
fn matrix_row(lane: usize, index: usize) -> usize {
    lane % 16 * (PITCH / 8) + lane / 16 + 2 * index
}

/// The row and the first column of a lane's chunk.
#[inline(always)]
fn chunk(lane: usize, index: usize) -> [usize; 2] {
    [lane / 8 + 4 * index, lane % 8 * 8]
}

/// One warp's way to `C`. Its two rooms are the same bytes.
#[derive(Clone, Copy)]
pub(super) struct Mover<'a, T: Half> {
    c: &'a Cells<T>,
    pitch: usize,
    chunk_room: &'a Cells<Wide<T>>,
    element_room: &'a Cells<T>,
}

impl<'a, T: Half> Mover<'a, T> {
    /// For one of `warps`, with two views of dynamic shared memory.
    #[inline(always)]
    pub fn new(
        c: &'a Cells<T>,
        pitch: u32,
        warps: usize,
        chunks: &'a Cells<Wide<T>>,
        elements: &'a Cells<T>,
    ) -> Self {
        #[inline(always)]
        fn own<X: Pod>(all: &Cells<X>, warps: usize) -> &Cells<X> {
            let len = WARP_BYTES / size_of::<X>();
            all.slice(..warps * len).slice(block().warp_rank() % warps * len..).slice(..len)
        }
        Self {
            c,
            pitch: pitch as usize,
            chunk_room: own(chunks, warps),
            element_room: own(elements, warps),
        }
    }

    /// Where a chunk is among the `Wide`s of `C`, if it is there. `span` is made of whole chunks.
    #[inline(always)]
    fn chunk_index(self, span: Span, [row, column]: [usize; 2]) -> Option<usize> {
        let index = span.start / 8 + row * (self.pitch / 8) + column / 8;
        (span.holds([row, column]) & (index < self.c.as_wide().1.len())).then_some(index)
    }

    /// Calls `access` with the place in the room and in `C` of this lane's elements.
    #[inline(always)]
    fn for_each_element(self, span: Span, lane: usize, access: impl Fn(usize, usize)) {
        for row in 0..WARP_ROWS.min(span.rows as usize) {
            unroll!(2);
            for column in [lane, lane + 32] {
                let index = span.start + row * self.pitch + column;
                if span.holds([0, column]) & (index < self.c.len()) {
                    access(row * PITCH + column, index);
                }
            }
        }
    }

    /// Writes `value` where nothing reads it, so that the compiler keeps its load.
    #[inline(always)]
    pub fn discard(self, value: T) {
        let lane = warp().rank();
        self.element_room.set(lane / 2 * PITCH + SIDE + lane % 2, value);
    }

    /// Starts loading a panel that is made of whole chunks.
    #[inline(always)]
    pub fn fetch(self, span: Span, lane: usize) -> Chunks<T> {
        let mut chunks = Chunks::zeroed();
        for (index, old) in chunks.iter_mut().enumerate() {
            if let Some(at) = self.chunk_index(span, chunk(lane, index)) {
                *old = self.c.as_wide().1.get(at);
            }
        }
        chunks
    }

    /// The panel as words: from what was `fetched`, or else element by element.
    #[inline(always)]
    pub fn load(self, span: Span, lane: usize, fetched: &Chunks<T>, is_chunked: bool) -> Words {
        warp().sync();
        for (index, old) in fetched.iter().enumerate() {
            let [row, column] = chunk(lane, index);
            self.chunk_room.set((row * PITCH + column) / 8, *old);
        }
        warp().sync();
        if !is_chunked {
            self.for_each_element(span, lane, |to, from| {
                self.element_room.set(to, self.c.get(from))
            });
            warp().sync();
        }
        let matrices: [[u32; 4]; 4] =
            from_fn(|index| load_matrices(self.chunk_room, matrix_row(lane, index)));
        from_fn(|word| matrices[word / 4][word % 4])
    }

    /// Stores what the panel has inside `span`.
    #[inline(always)]
    pub fn store(self, span: Span, words: &Words, is_chunked: bool) {
        let lane = lane();
        warp().sync();
        for (index, &matrices) in words.as_chunks::<4>().0.iter().enumerate() {
            store_matrices(self.chunk_room, matrix_row(lane, index), matrices);
        }
        warp().sync();
        if !is_chunked {
            return self.for_each_element(span, lane, |from, to| {
                self.c.set(to, self.element_room.get(from))
            });
        }
        for index in 0..4 {
            let [row, column] = chunk(lane, index);
            if let Some(at) = self.chunk_index(span, [row, column]) {
                self.c.as_wide().1.set(at, self.chunk_room.get((row * PITCH + column) / 8));
            }
        }
    }
}
