//! The wording of what goes wrong in a launch.

use super::Checked;
use super::block::{Block, BlockState};
use super::cluster::Cluster;
use super::grid::{Grid, coordinates};
use super::schedule::Worker;
use super::step::Executor;
use super::warp::{Path, State, Warp};
use crate::FindingKind;
use crate::check::{Kind, Origin, Record};
use crate::memory::layout;
use crate::program::{Pc, Space};
use crate::report::Fault;
use crate::row::{LANES, Mask, Row, first_lane};
use std::collections::BTreeMap;

/// The most places, and the most warps at each, that a deadlock's report lists.
const MAX_LISTED: usize = 6;

pub(crate) fn access_verb(kind: Kind) -> &'static str {
    match kind {
        Kind::InFlight | Kind::AsyncWrite => "asynchronously writes",
        Kind::AsyncRead | Kind::ProductRead => "asynchronously reads",
        _ if kind.is_atomic() && kind.writes() => "atomically writes",
        _ if kind.is_atomic() => "atomically reads",
        Kind::Write => "writes",
        _ => "reads",
    }
}

/// A rank in a box, as a number if the box is a line.
fn position(rank: u64, sizes: [u32; 3]) -> String {
    match (coordinates(rank, sizes), sizes) {
        ([x, ..], [_, 1, 1]) => x.to_string(),
        ([x, y, _], [_, _, 1]) => format!("({x}, {y})"),
        ([x, y, z], _) => format!("({x}, {y}, {z})"),
    }
}

fn bytes(size: u64) -> String {
    if size == 1 { "1 byte".into() } else { format!("{size} bytes") }
}

impl Grid<'_> {
    pub(super) fn block_name(&self, block: u64) -> String {
        position(block, self.setup.launch.grid)
    }

    pub(super) fn who(&self, block: u64, thread: usize) -> String {
        let launch = self.setup.launch;
        format!(
            "thread {} of block {}",
            position(thread as u64, launch.block),
            position(block, launch.grid)
        )
    }

    /// Where a generic address is, and what fault it is to miss there.
    pub(super) fn place(&self, space: Space, address: u64) -> (String, FindingKind) {
        let place = match if space == Space::Generic { layout::space_of(address) } else { space } {
            Space::Local => format!(
                "offset {} of the thread's stack",
                (address.wrapping_sub(layout::STACK_START)) as i32
            ),
            Space::Shared => match self.shared_array(address) {
                Some((name, extent)) => {
                    let offset =
                        i64::from(layout::split_shared(address).1) - i64::from(extent.start);
                    // The names that Warpsmith's builder makes up would tell a reader nothing.
                    let array = match name.split_once('$') {
                        Some(("shared", _)) => "shared array".into(),
                        Some(("dynamic_shared", _)) => "dynamic shared memory".into(),
                        _ => format!("shared array `{:#}`", rustc_demangle::demangle(name)),
                    };
                    let peer = layout::peer_of(address)
                        .map(|rank| format!(" in the block of rank {rank}"));
                    format!(
                        "offset {offset} of the {}-byte {array}{}",
                        extent.len(),
                        peer.unwrap_or_default()
                    )
                }
                None => format!("shared address {:#x}, which is in no array", address as u32),
            },
            _ => {
                let (place, kind, buffer) = self.setup.memory.describe(address);
                let parameter = self.setup.entry.info.parameters.iter().position(|parameter| {
                    let value = self.setup.launch.arguments[parameter.offset..][..parameter.size]
                        .first_chunk();
                    let pointer = value.map(|bytes| u64::from_le_bytes(*bytes));
                    buffer
                        .zip(pointer)
                        .is_some_and(|(b, pointer)| pointer.wrapping_sub(b.address) < b.size)
                });
                let parameter = parameter.map(|index| format!(" (PTX parameter {index})"));
                return (place + &parameter.unwrap_or_default(), kind);
            }
        };
        (place, FindingKind::OutOfBounds)
    }

    /// Fails if some of the `absent` lanes went round the place where `waiting` waits, and on into
    /// the code after it. Threads that just exit early are not waited for, on a card or here.
    pub(super) fn check_departed(
        &self,
        worker: &mut Worker,
        block: &BlockState,
        waiting: (&Warp, &Path),
        absent: (&Warp, Mask),
        what: &str,
    ) -> Checked {
        let (program, meeting) = (self.setup.program, waiting.1.outer_pc());
        for &(mask, store) in absent.0.departed.iter().filter(|(mask, _)| mask & absent.1 != 0) {
            if worker.reaches(program, meeting, store) && !worker.reaches(program, store, meeting) {
                let who =
                    |warp: &Warp, mask| self.who(block.rank, warp.index * LANES + first_lane(mask));
                return Err(Fault::new(
                    FindingKind::Divergence,
                    format!("not all threads reach this {what}"),
                )
                .mark(
                    program,
                    waiting.1.site(program),
                    format!("{} waits here", who(waiting.0, waiting.1.mask)),
                )
                .mark(
                    program,
                    store,
                    format!("{} went past it to here", who(absent.0, mask & absent.1)),
                )
                .help("move it out of the condition or loop that differs between threads"));
            }
        }
        Ok(())
    }

    /// Marks where each warp of `blocks` is.
    fn mark_waits<'b>(
        &self,
        mut fault: Box<Fault>,
        blocks: impl Iterator<Item = &'b Block>,
    ) -> Box<Fault> {
        let program = self.setup.program;
        let mut places: BTreeMap<(u8, Pc), Vec<_>> = BTreeMap::new();
        for (block, warp) in
            blocks.flat_map(|block| block.warps.iter().map(move |warp| (block, warp)))
        {
            for path in &warp.paths {
                let (order, site) = match path.state {
                    State::Ready | State::Yielded => {
                        (0, path.last_poll.unwrap_or(path.site(program)))
                    }
                    State::AtCollective => (1, path.site(program)),
                    _ => (2, path.site(program)),
                };
                let lanes = if path.mask == warp.live { 0 } else { path.mask };
                places.entry((order, site)).or_default().push((
                    block.state.rank,
                    warp.index,
                    lanes,
                ));
            }
        }
        for ((order, site), mut warps) in places.into_iter().take(MAX_LISTED) {
            warps.sort_unstable();
            let mut names: Vec<String> = (warps.iter().take(MAX_LISTED))
                .map(|&(block, warp, lanes)| {
                    let lanes =
                        if lanes == 0 { String::new() } else { format!("lanes {lanes:#010x} of ") };
                    format!(
                        "{lanes}warp {warp} of block {}",
                        position(block, self.setup.launch.grid)
                    )
                })
                .collect();
            names.extend(
                (warps.len() > MAX_LISTED).then(|| format!("{} more", warps.len() - MAX_LISTED)),
            );
            let verb = if order == 0 { "spinning" } else { "waiting" };
            fault = fault.mark(program, site, format!("{verb} here: {}", names.join(", ")));
        }
        fault
    }

    /// Every thread of `blocks` waits for another.
    pub(super) fn impasse(&self, blocks: &[Block]) -> Box<Fault> {
        if let Some(fault) = self.stuck_warpgroup(blocks.iter()) {
            return fault;
        }
        let mut paths = blocks.iter().flat_map(|block| &block.warps).flat_map(|warp| &warp.paths);
        let fault = if paths.any(|path| path.state == State::AtCollective) {
            Fault::new(
                FindingKind::Divergence,
                "not all lanes in its mask reach this warp collective",
            )
        } else {
            Fault::new(
                FindingKind::Deadlock,
                "deadlock: every thread waits at a barrier that cannot complete",
            )
        };
        self.mark_waits(fault, blocks.iter())
    }

    /// Every live block spins, and `started` clusters have started.
    pub(super) fn deadlock(&self, clusters: &[Cluster], started: u64) -> Box<Fault> {
        let blocks = clusters.iter().flat_map(|cluster| &cluster.blocks);
        if let Some(fault) = self.stuck_warpgroup(blocks.clone()) {
            return fault;
        }
        let fault = Fault::new(
            FindingKind::Deadlock,
            "deadlock: every thread waits for memory that nothing will change",
        );
        let fault = self.mark_waits(fault, blocks);
        match self.setup.launch.blocks() - started * self.blocks_per_cluster() {
            0 => fault,
            left => fault.note(format!(
                "{left} blocks cannot start: the card holds {} at once",
                self.setup.capacity
            )),
        }
    }
}

impl Executor<'_> {
    pub fn who(&self, lane: usize) -> String {
        self.grid.who(self.block.rank, self.warp.index * LANES + lane)
    }

    /// A fault at the running instruction.
    pub fn fault(
        &self,
        kind: FindingKind,
        message: impl Into<String>,
        label: impl Into<String>,
    ) -> Box<Fault> {
        Fault::new(kind, message).mark(self.program, self.path.site(self.program), label)
    }

    #[cold]
    pub fn illegal(&self, lanes: Mask, deed: String) -> Box<Fault> {
        let label = format!("{} {deed}", self.who(first_lane(lanes)));
        self.fault(FindingKind::IllegalInstruction, "illegal operand", label)
    }

    #[cold]
    pub fn misaligned(&self, lane: usize, addresses: &Row, size: u8) -> Box<Fault> {
        let label = format!("{} needs an address that is a multiple of {size}", self.who(lane));
        let place = self.grid.place(Space::Generic, addresses[lane]).0;
        self.fault(FindingKind::Misaligned, format!("misaligned access of {size} bytes"), label)
            .note(format!("at {place}"))
    }

    #[cold]
    pub fn out_of_bounds(
        &self,
        lane: usize,
        space: Space,
        address: u64,
        size: u64,
        writes: bool,
    ) -> Box<Fault> {
        let (place, kind) = self.grid.place(space, address);
        let noun = if writes { "write" } else { "read" };
        let is_constant =
            self.grid.setup.memory.find(address).is_some_and(|at| at.purpose.is_read_only());
        let message = match kind {
            FindingKind::UseAfterFree => format!("{noun} of freed memory"),
            _ if writes && is_constant => "write to read-only memory".into(),
            _ => format!("out-of-bounds {noun}"),
        };
        self.fault(kind, message, format!("{} {noun}s {}", self.who(lane), bytes(size)))
            .note(format!("at {place}"))
    }

    #[cold]
    pub fn unwritten_use(&self, lane: usize, origin: Origin, role: &str) -> Box<Fault> {
        let reader = self.grid.who(self.block.rank, origin.thread.into());
        let fault = match origin.address {
            Some(address) => {
                Fault::new(FindingKind::Uninitialized, "use of memory that was never written")
                    .mark(self.program, origin.site, format!("{reader} reads it here"))
                    .note(format!("at {}", self.grid.place(Space::Generic, address).0))
            }
            None => Fault::new(
                FindingKind::Divergence,
                "use of a value shuffled from a lane that took no part",
            )
            .mark(
                self.program,
                origin.site,
                format!("{reader} reads from that lane here"),
            ),
        };
        fault.mark(
            self.program,
            self.path.site(self.program),
            format!("the value {role} in {}", self.who(lane)),
        )
    }

    #[cold]
    pub fn race(
        &self,
        lane: usize,
        address: u64,
        (size, kind): (u8, Kind),
        earlier: Record,
    ) -> Box<Fault> {
        let (grid, other) = (self.grid, self.grid.layout.thread(earlier));
        let (block, thread) = (other / grid.span, (other % grid.span) as usize);
        let memory = if layout::space_of(address) == Space::Shared { "shared" } else { "global" };
        let (between, help) = match earlier.kind() {
            Kind::InFlight => (
                "with an asynchronous copy",
                "wait for the copy, and then synchronise with its thread",
            ),
            Kind::AsyncWrite => (
                "with a bulk copy that writes it",
                "wait on the copy's barrier, or for its group, first",
            ),
            Kind::AsyncRead => (
                "with a bulk copy that reads it",
                "wait until the copy has read its source, and then synchronise with its thread",
            ),
            Kind::ProductRead => (
                "with a `wgmma` that reads it",
                "wait for the product's group, and only then hand the memory back",
            ),
            _ if kind == Kind::ProductRead => (
                "as a `wgmma` starts",
                "each warp must first wait at a barrier that the writer has arrived at",
            ),
            _ if kind.is_async() => (
                "as a bulk copy starts",
                "start the copy after a barrier that the other thread has arrived at",
            ),
            theirs if theirs.is_atomic() && kind.is_atomic() => (
                "between atomics of different blocks",
                "an atomic that other blocks share needs device scope",
            ),
            _ if block != self.block.rank && memory == "shared" => {
                ("between blocks", "put a cluster barrier between them, or make both atomic")
            }
            _ if block != self.block.rank => (
                "between blocks",
                "order them by a release and an acquire at device scope, or make both atomic",
            ),
            _ if thread / LANES != self.warp.index => {
                ("between warps", "put a block barrier between them, or make both atomic")
            }
            _ => (
                "between lanes of a warp",
                "lanes do not run in lockstep: put a warp sync between them",
            ),
        };
        let label = format!("{} {} {}", self.who(lane), access_verb(kind), bytes(size.into()));
        let theirs = format!(
            "{} {} here, with no order between them",
            grid.who(block, thread),
            access_verb(earlier.kind())
        );
        self.fault(FindingKind::Race, format!("data race in {memory} memory {between}"), label)
            .mark(self.program, grid.layout.site(earlier), theirs)
            .note(format!("at {}", grid.place(Space::Generic, address).0))
            .help(help)
    }

    #[cold]
    pub fn split_barrier(&self, other: &Path) -> Box<Fault> {
        let label = |path: &Path| format!("{} waits here", self.who(first_lane(path.mask)));
        self.fault(
            FindingKind::Divergence,
            "lanes of one warp wait at different barriers",
            label(&self.path),
        )
        .mark(self.program, other.site(self.program), label(other))
        .help("move the barrier out of the condition or loop that differs between threads")
    }

    #[cold]
    pub fn not_a_member(&self, lane: usize, members: Mask) -> Box<Fault> {
        let label =
            format!("{} is lane {lane}, and gives the mask {members:#010x}", self.who(lane));
        self.fault(
            FindingKind::Divergence,
            "a lane runs a warp collective whose mask leaves it out",
            label,
        )
    }
}
