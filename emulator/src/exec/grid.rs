//! What all workers of a launch share.

use super::schedule::Scheduler;
use crate::check::{GlobalShadow, Location, RecordLayout, Run};
use crate::machine::Images;
use crate::memory::{AddressSpace, Allocation, Budget};
use crate::program::{Entry, Program};
use crate::report::Fault;
use crate::row::{LANES, Row};
use crate::{Card, Counts, Device, Launch, Limits, Options};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

const STRIPES: usize = 64;
/// Addresses in one aligned span of this many bytes share a stripe.
pub(super) const STRIPE_BYTES: u64 = 128;

/// A launch that has been validated, and the machine that it runs on.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub program: &'a Program,
    pub entry: &'a Entry,
    pub launch: &'a Launch<'a>,
    /// Blocks in a cluster.
    pub cluster: [u32; 3],
    pub images: &'a Images,
    pub memory: &'a AddressSpace,
    pub options: &'a Options,
    pub device: Device,
    pub card: &'a Card,
    pub limits: Limits,
    pub heap: &'a Budget,
    /// The address of a copy of the arguments.
    pub arguments: u64,
    /// The address of a cooperative launch's workspace, or zero.
    pub workspace: u64,
    pub launch_number: u64,
    /// The most blocks that the card holds at once.
    pub capacity: u64,
}

pub(crate) struct Outcome {
    pub fault: Option<Box<Fault>>,
    pub output: Vec<u8>,
    /// By instruction, if counting is on.
    pub counts: Vec<Counts>,
    /// What was done to each allocation, if checks are on.
    pub accesses: Vec<(Arc<Allocation>, Vec<Run>)>,
}

/// An allocation as a launch sees it.
#[derive(Clone)]
pub(super) struct Mapping {
    pub allocation: Arc<Allocation>,
    pub shadow: Option<Arc<GlobalShadow>>,
}

/// What atomic writes have released, by address. Its lock makes atomic accesses atomic.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Stripe(pub Mutex<Locations>);

pub(super) type Locations = FxHashMap<u64, Location>;

pub(crate) struct Grid<'a> {
    pub(super) setup: Setup<'a>,
    pub(super) threads_per_block: usize,
    /// The span of numbers that a block's threads have in the grid, a power of two.
    pub(super) span: u64,
    /// Each warp's `%tid`.
    pub(super) thread_ids: Vec<[Row; 3]>,
    pub(super) layout: RecordLayout,
    pub(super) scheduler: Scheduler,
    pub(super) output: Mutex<Vec<u8>>,
    mappings: Mutex<BTreeMap<u64, Mapping>>,
    stripes: [Stripe; STRIPES],
}

/// The coordinates of item `rank` in a box of `sizes`.
pub(super) fn coordinates(rank: u64, sizes: [u32; 3]) -> [u64; 3] {
    let [x, y, _] = sizes.map(u64::from);
    [rank % x, rank / x % y, rank / x / y]
}

impl<'a> Grid<'a> {
    pub fn run(setup: Setup<'a>) -> Outcome {
        let (block, blocks) = (setup.launch.block, setup.launch.blocks());
        let threads_per_block = block.iter().product::<u32>() as usize;
        let span = threads_per_block.max(LANES).next_power_of_two() as u64;
        let thread_ids = (0..threads_per_block).step_by(LANES).map(|first| {
            let ids: [_; LANES] =
                std::array::from_fn(|lane| coordinates((first + lane) as u64, block));
            [0, 1, 2].map(|axis| ids.map(|id| id[axis]))
        });
        let grid = Grid {
            setup,
            threads_per_block,
            span,
            thread_ids: thread_ids.collect(),
            layout: RecordLayout::new(blocks.saturating_mul(span), setup.program.code.len()),
            scheduler: Scheduler::default(),
            output: Mutex::default(),
            mappings: Mutex::default(),
            stripes: std::array::from_fn(|_| Stripe::default()),
        };
        let (fault, counts) = grid.run_workers();
        let accesses = grid.mappings.into_inner().into_values().filter_map(|mapping| {
            Some((mapping.allocation, mapping.shadow?.take_summary(grid.layout)))
        });
        Outcome { fault, counts, accesses: accesses.collect(), output: grid.output.into_inner() }
    }

    pub(super) fn blocks_per_cluster(&self) -> u64 {
        self.setup.cluster.iter().product::<u32>().into()
    }

    pub(super) fn clusters(&self) -> u64 {
        self.setup.launch.blocks() / self.blocks_per_cluster()
    }

    pub(super) fn mapping(&self, address: u64) -> Option<Mapping> {
        let allocation = self.setup.memory.find(address)?;
        if !self.setup.options.check || allocation.purpose == crate::memory::Purpose::Arguments {
            return Some(Mapping { allocation, shadow: None });
        }
        let crate::Buffer { address, size, .. } = allocation.buffer;
        let new =
            || Mapping { allocation, shadow: Some(Arc::new(GlobalShadow::new(address, size))) };
        Some(self.mappings.lock().entry(address).or_insert_with(new).clone())
    }

    /// Drops what is known of an allocation that a kernel has freed.
    pub(super) fn forget(&self, address: u64) {
        self.mappings.lock().remove(&address);
    }

    pub(super) fn stripe(&self, address: u64) -> &Stripe {
        &self.stripes[(address / STRIPE_BYTES) as usize % STRIPES]
    }
}
