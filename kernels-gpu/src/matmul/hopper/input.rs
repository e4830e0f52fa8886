//! The producer, which has the copy engine load squares of `A` and `B`.

use warpsmith::Mbarrier;
use warpsmith::pipeline::Producer;
use warpsmith::prelude::*;

use super::kernel::{Squares, Stage};
use super::order::{Pairing, Place};
use super::{BLOCKS, Half, Map, Order, SIDE, SLIVER, ThinMap};

/// What the kernel must know of `A` and `B`, besides their tensor maps.
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Inputs {
    pub(super) a: Source,
    pub(super) b: Source,
    /// The steps of 64 along the depth that make a tile, or one split of it.
    pub(super) steps: u32,
    /// Whether the blocks of a cluster each load half of what they have in common.
    pub(super) multicasts: bool,
    /// If not 0, all of `A`'s rows are in this many slivers, which are loaded in place of a square.
    pub(super) slivers: u32,
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
pub(super) struct Source {
    /// The squares that cover the rows of `A`, or the columns of `B`.
    pub squares: u32,
    /// Whether the stored rows run across the depth.
    pub is_mn_major: bool,
    /// Whether each matrix of `C` has its own.
    pub is_batched: bool,
}

/// Fills the stages for all of this block's tiles. Past the depth, the copy engine supplies zeros.
/// `loaders` threads take turns, each starting from another `turn`.
#[inline(always)]
pub(super) fn load_tiles<T: Half, const ROWS: usize, const COLUMNS: usize, const STAGES: usize>(
    mut stages: Producer<Stage<T, ROWS, COLUMNS>, STAGES>,
    (a, thin_a, b): (&Map<T>, &ThinMap<T>, &Map<T>),
    inputs: Inputs,
    order: Order,
    (mut turn, loaders): (u32, u32),
) {
    let is_shared = |along| inputs.multicasts && order.pairing == along;
    for place in order.share().map(|number| order.place(number)) {
        let a = Band::new(a, inputs.a, place, 0, is_shared(Pairing::SideBySide));
        let b = Band::new(b, inputs.b, place, 1, is_shared(Pairing::Stacked));
        let slivers = if ROWS == SIDE { inputs.slivers * a.squares } else { 0 };
        let rows_of_a = if slivers > 0 { slivers * SLIVER as u32 } else { a.squares * SIDE as u32 };
        let bytes = (rows_of_a + b.squares * SIDE as u32) as usize * size_of::<[T; SIDE]>();
        let part = if order.pairing == Pairing::Halves {
            2 * place.split + cluster().rank() as u32
        } else {
            place.split
        };
        grid().end_overlap();
        for step in (0..inputs.steps).map(|step| part * inputs.steps + step) {
            unroll!(1);
            turn += 1;
            if !turn.is_multiple_of(loaders) {
                stages.skip();
                continue;
            }
            stages.wait().fill_partly(bytes, |(left, right), loaded| {
                if slivers == 0 {
                    a.load(left, step, loaded);
                }
                for sliver in 0..(slivers as usize).min(SIDE / SLIVER) {
                    unroll!(1);
                    let at = [a.batch as usize, sliver * SLIVER, step as usize * SIDE];
                    thin_a.load(left.part(sliver), at.map(|index| index as i32), loaded);
                }
                b.load(right, step, loaded);
            });
        }
    }
}

/// The rows of `A`, or the columns of `B`, that one tile needs.
struct Band<'a, T, const EXTENT: usize> {
    map: &'a Map<T>,
    batch: u32,
    first: u32,
    /// How many of its squares reach into the matrix. The others would feed only sums outside `C`,
    /// and the copy engine is slower to make zeros than to copy.
    squares: u32,
    is_mn_major: bool,
    /// Whether the cluster's other block needs it too.
    is_shared: bool,
}

impl<'a, T: Half, const EXTENT: usize> Band<'a, T, EXTENT> {
    #[inline(always)]
    fn new(map: &'a Map<T>, source: Source, place: Place, axis: usize, is_shared: bool) -> Self {
        let (most, is_mn_major) = ((EXTENT / SIDE) as u32, source.is_mn_major);
        let (first, batch) =
            (place.tile[axis] * most, if source.is_batched { place.batch } else { 0 });
        Self {
            map,
            batch,
            first,
            squares: source.squares.saturating_sub(first).min(most),
            is_mn_major,
            is_shared,
        }
    }

    #[inline(always)]
    fn load(&self, to: Squares<T, EXTENT>, step: u32, loaded: Mbarrier) {
        for square in 0..(EXTENT / SIDE) as u32 {
            unroll!();
            let [across, depth] = [self.first + square, step].map(|index| index * SIDE as u32);
            let [row, column] = if self.is_mn_major { [depth, across] } else { [across, depth] };
            let (to, at) =
                (to.part(square as usize), [self.batch, row, column].map(|index| index as i32));
            let is_own_turn = (square + step) as usize % BLOCKS == cluster().rank();
            match (square < self.squares, self.is_shared) {
                (true, false) => self.map.load(to, at, loaded),
                (true, true) if is_own_turn => {
                    self.map.multicast(to, at, loaded, (1 << BLOCKS) - 1)
                }
                _ => {}
            }
        }
    }
}
