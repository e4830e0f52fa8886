//! A live block, and the turns that its warps take.

use super::Checked;
use super::barrier::Barriers;
use super::cluster::Peers;
use super::grid::{Grid, Locations, coordinates};
use super::schedule::Worker;
use super::step::Executor;
use super::warp::Warp;
use super::warpgroup::Warpgroups;
use crate::check::{BlockOrder, Origin, PAGE_BYTES, Page, Record};
use crate::memory::layout::SHARED_START;
use crate::memory::{Bytes, WRITTEN};
use rustc_hash::FxHashMap;

/// A block's turn ends with the first round of its warps that takes it past this many instructions.
const TURN_STEPS: u64 = 2048;

/// How far a turn got, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    /// Every thread waits at a barrier.
    Stuck,
    /// It only polled memory that did not change.
    Spun,
    Moved,
    Ended,
}

pub(super) struct Block {
    pub state: BlockState,
    pub warps: Vec<Warp>,
}

/// What a block's warps share.
pub(super) struct BlockState {
    pub rank: u64,
    pub id: [u64; 3],
    pub shared: Bytes,
    /// The written bits of `shared`, if checks are on.
    pub written: Option<Bytes>,
    /// Where the never-written values that were stored in `shared` came from, by address.
    pub origins: FxHashMap<u64, Origin>,
    pub shadow: Vec<Page>,
    pub locations: Locations,
    pub order: BlockOrder,
    pub barriers: Barriers,
    pub warpgroups: Warpgroups,
    /// The last access to `shared` by each bulk copy and each thread of another block.
    pub visitors: FxHashMap<u64, Record>,
    pub has_ended: bool,
    /// Whether this turn has changed memory, ended a thread or computed at length.
    pub moved: bool,
    /// Whether this turn has seen a loop that waits.
    pub spun: bool,
}

impl Grid<'_> {
    fn shared_bytes(&self) -> usize {
        (self.setup.entry.shared_end + self.setup.launch.shared_bytes) as usize
    }
}

impl Block {
    pub fn new(grid: &Grid) -> Block {
        let (size, check) = (grid.shared_bytes(), grid.setup.options.check);
        let state = BlockState {
            rank: 0,
            id: [0; 3],
            shared: Bytes::new(size),
            written: check.then(|| Bytes::new(size)),
            origins: FxHashMap::default(),
            shadow: (0..=size / PAGE_BYTES).map(|_| Page::default()).collect(),
            locations: Locations::default(),
            order: BlockOrder::default(),
            barriers: Barriers::default(),
            warpgroups: Warpgroups::default(),
            visitors: FxHashMap::default(),
            has_ended: false,
            moved: false,
            spun: false,
        };
        Block {
            state,
            warps: (0..grid.thread_ids.len()).map(|index| Warp::new(index, check)).collect(),
        }
    }

    /// Makes this the start of block number `rank`.
    pub fn restart(&mut self, grid: &Grid, rank: u64) {
        let state = &mut self.state;
        (state.rank, state.id) = (rank, coordinates(rank, grid.setup.launch.grid));
        (state.barriers, state.warpgroups, state.has_ended) = Default::default();
        // Cooperative groups count on the system's part starting out as zeros.
        state.shared.fill(0, SHARED_START as usize, 0);
        if let Some(written) = &state.written {
            written.fill(0, grid.shared_bytes(), 0);
            written.fill(0, SHARED_START as usize, WRITTEN);
            state.origins.clear();
            state.shadow.iter_mut().for_each(Page::clear);
            state.locations.clear();
            state.visitors.clear();
            state.order.restart(rank.wrapping_mul(grid.span), grid.span);
        }
        self.warps.iter_mut().for_each(|warp| warp.restart(grid));
    }

    pub fn take_turn(
        &mut self,
        grid: &Grid,
        worker: &mut Worker,
        mut peers: Peers,
    ) -> Checked<Turn> {
        (self.state.moved, self.state.spun) = (false, false);
        let (start, count) = (worker.steps, self.warps.len());
        while worker.steps < start + TURN_STEPS && !self.state.spun {
            let (first, before) = (worker.random.usize(..count), worker.steps);
            let backwards = worker.random.bool();
            for index in (first..count).chain(0..first) {
                let warp = &mut self.warps[if backwards { count - 1 - index } else { index }];
                Executor::take_turn(grid, worker, (&mut self.state, peers.reborrow()), warp)?;
                self.release_barriers(grid, worker)?;
                self.wake_warpgroups();
            }
            if self.warps.iter().all(|warp| warp.live == 0) {
                self.state.has_ended = true;
                return grid.check_exit(&self.state).map(|()| Turn::Ended);
            }
            if worker.steps == before {
                return Ok(if before == start { Turn::Stuck } else { Turn::Moved });
            }
        }
        Ok(if self.state.spun && !self.state.moved { Turn::Spun } else { Turn::Moved })
    }
}
