//! The wording of what goes wrong with bulk copies and between the blocks of a cluster.

use super::Checked;
use super::block::BlockState;
use super::faults::access_verb;
use super::grid::Grid;
use super::step::Executor;
use crate::FindingKind;
use crate::check::{Kind, Record};
use crate::program::Space;
use crate::report::Fault;

const KEEP_ALIVE: &str = "end with a cluster barrier, so that no block exits before the others";

impl Grid<'_> {
    fn author(&self, record: Record) -> String {
        let thread = self.layout.thread(record);
        self.who(thread / self.span, (thread % self.span) as usize)
    }

    /// Fails if a block has ended with nothing to show that others are done with its memory.
    pub(super) fn check_exit(&self, block: &BlockState) -> Checked {
        if block.visitors.is_empty() {
            return Ok(());
        }
        let known = block.order.known_to_any();
        let unknown = block.visitors.values().filter(|&&visit| !known.has(self.layout, visit));
        let Some(&visit) = unknown.min_by_key(|&&visit| self.layout.visitor(visit)) else {
            return Ok(());
        };
        let (deed, help) = match visit.kind() {
            Kind::AsyncWrite => ("a bulk copy may still write", "wait on the copy's barrier first"),
            Kind::AsyncRead => ("a bulk copy may still read", "wait for the copy's group first"),
            _ => ("another block may still use", KEEP_ALIVE),
        };
        let message =
            format!("block {} exits while {deed} its shared memory", self.block_name(block.rank));
        let label = format!("{} {} it here", self.author(visit), access_verb(visit.kind()));
        let fault = Fault::new(FindingKind::UseAfterFree, message);
        Err(fault.mark(self.setup.program, self.layout.site(visit), label).help(help))
    }
}

impl Executor<'_> {
    #[cold]
    pub fn peer_has_exited(&self, lane: usize, rank: usize) -> Box<Fault> {
        let block = self.grid.block_name(self.peers.get(rank).rank);
        let label = format!("{} reaches into block {block}", self.who(lane));
        let message = "access to the shared memory of a block that has exited";
        self.fault(FindingKind::UseAfterFree, message, label).help(KEEP_ALIVE)
    }

    #[cold]
    pub fn missing_proxy_fence(
        &self,
        lane: usize,
        address: u64,
        kind: Kind,
        write: Record,
    ) -> Box<Fault> {
        let (grid, label) = (self.grid, format!("{} {} it", self.who(lane), access_verb(kind)));
        let unit = if kind == Kind::ProductRead { "a `wgmma`" } else { "a bulk copy" };
        let message = format!("no proxy fence between a write to shared memory and {unit}");
        self.fault(FindingKind::Race, message, label)
            .mark(self.program, grid.layout.site(write), format!("{} writes here", grid.author(write)))
            .note(format!("at {}", grid.place(Space::Shared, address).0))
            .help("each writer needs `bulk::fence()`, which is `fence.proxy.async`, before the barrier")
    }

    #[cold]
    pub fn unwritten_bulk_store(&self, lane: usize, address: u64) -> Box<Fault> {
        let label = format!("{} copies it out as a result", self.who(lane));
        self.fault(FindingKind::Uninitialized, "use of memory that was never written", label)
            .note(format!("to {}", self.grid.place(Space::Global, address).0))
    }
}
