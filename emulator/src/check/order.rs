//! Which earlier accesses happen before a thread's next one.
//!
//! A block counts epochs, one for each time that any of its threads synchronises. An access is
//! stamped with its thread and the epoch. To know a block, warp or thread "up to `e`" is to be
//! ordered after all of its accesses with an epoch below `e`. Barriers raise a plain number, so
//! kernels that use nothing else never build a [`Clock`].

use super::clock::Clock;
use super::{Kind, Record, RecordLayout};
use crate::program::warpgroup::WARPS;
use crate::program::{Access, Scope};
use crate::row::{LANES, Mask, lanes};

/// The units that a clock can know, each keyed by its first thread.
#[derive(Clone, Copy)]
enum Unit {
    Block,
    Warp,
    Thread,
    /// An asynchronous actor, by its own number. What is known of it is its [`Progress`].
    Actor,
    /// The products of a warpgroup.
    Products,
}

/// The threads in a warpgroup.
pub(super) const WARPGROUP: u64 = (WARPS * LANES) as u64;

/// How far an asynchronous actor has got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Read = 1,
    Done,
}

fn has_actor(clock: &Clock, layout: RecordLayout, access: Record) -> bool {
    if access.kind() == Kind::ProductRead {
        return layout.epoch(access) < clock.get(products_key(layout.thread(access)));
    }
    let needed = if access.kind() == Kind::AsyncRead { Progress::Read } else { Progress::Done };
    clock.get(key(Unit::Actor, access.actor())) >= needed as u32
}

/// All that some thread of a block comes after.
pub(crate) struct Known<'a>(&'a BlockOrder, Clock);

impl Known<'_> {
    pub fn has(&self, layout: RecordLayout, access: Record) -> bool {
        match access.is_async() {
            true => has_actor(&self.1, layout, access),
            false => self.0.knows(&self.1, layout.thread(access), layout.epoch(access)),
        }
    }
}

fn key(unit: Unit, first_thread: u64) -> u64 {
    first_thread << 3 | unit as u64
}

fn products_key(thread: u64) -> u64 {
    key(Unit::Products, thread & !(WARPGROUP - 1))
}

/// Knowledge for threads of the same block, and the part of it that is for any thread.
#[derive(Clone, Default)]
pub(crate) struct Release {
    block: Clock,
    grid: Clock,
}

impl Release {
    pub fn is_empty(&self) -> bool {
        self.block.is_empty() && self.grid.is_empty()
    }

    /// Adds the actor that made `access`.
    pub fn add_actor(&mut self, access: Record, progress: Progress) {
        self.grid.raise(key(Unit::Actor, access.actor()), progress as u32);
    }

    fn join(&mut self, other: &Release) {
        self.block.join(&other.block);
        self.grid.join(&other.grid);
    }

    fn at(&mut self, scope: Scope) -> &mut Clock {
        match scope {
            Scope::Block => &mut self.block,
            Scope::Grid => &mut self.grid,
        }
    }
}

/// What the atomic writes to one address have released.
#[derive(Clone, Default)]
pub(crate) struct Location {
    release: Release,
    /// The block that wrote last, by its first thread.
    writer: u64,
}

impl Location {
    /// Adds what is released to any block, whoever wrote last.
    pub fn add(&mut self, release: &Release) {
        self.release.grid.join(&release.grid);
        self.release.grid.join(&release.block);
    }
}

/// The halves of release and acquire patterns that still wait for their other half. A card's
/// fence serves a whole warp and outlasts a barrier, and so do these.
#[derive(Clone, Default)]
struct Fences {
    /// What fences have released, for later atomic writes to publish.
    released: Release,
    /// What atomic reads have seen, for a later fence to acquire.
    observed: Release,
}

#[derive(Default)]
struct WarpOrder {
    /// How far every lane knows the whole warp.
    floor: u32,
    fences: Fences,
    /// What each lane has acquired. Empty until one has.
    known: Vec<Clock>,
    /// How far each lane knows each other. Empty until part of the warp has synchronised.
    peers: Vec<[u32; LANES]>,
}

impl WarpOrder {
    fn acquire(&mut self, mask: Mask, clock: &Clock) {
        if clock.is_empty() {
            return;
        }
        self.known.resize(LANES, Clock::default());
        let (mut before, mut after) = (Clock::default(), clock.clone());
        for lane in lanes(mask) {
            let known = &mut self.known[lane];
            if !known.is(&before) {
                (before, after) = (known.clone(), known.clone());
                after.join(clock);
            }
            *known = after.clone();
        }
    }

    fn known_by(&self, mask: Mask) -> Clock {
        let (mut all, mut previous) = (Clock::default(), &Clock::default());
        for known in lanes(mask).map_while(|lane| self.known.get(lane)) {
            if !std::mem::replace(&mut previous, known).is(known) {
                all.join(known);
            }
        }
        all
    }

    /// How far any lane of `mask` knows each lane, if they synchronise at epoch `now`.
    fn peers_of(&self, mask: Mask, now: u32) -> [u32; LANES] {
        let mut all = [0; LANES];
        for peers in lanes(mask).map_while(|lane| self.peers.get(lane)) {
            all = std::array::from_fn(|lane| all[lane].max(peers[lane]));
        }
        lanes(mask).for_each(|lane| all[lane] = now);
        all
    }
}

/// The order among one block's threads, and what they know of other blocks.
#[derive(Default)]
pub(crate) struct BlockOrder {
    /// The number of the block's first thread in the grid.
    pub first_thread: u64,
    /// The span of numbers that a block's threads have, a power of two.
    span: u64,
    pub now: u32,
    /// How far every thread knows the whole block.
    floor: u32,
    known: Clock,
    /// All that came before a proxy fence of one of its threads.
    fenced: Clock,
    warps: Vec<WarpOrder>,
}

impl BlockOrder {
    pub fn restart(&mut self, first_thread: u64, span: u64) {
        let mut warps = std::mem::take(&mut self.warps);
        warps.clear();
        warps.resize_with(span as usize / LANES, WarpOrder::default);
        *self = BlockOrder { first_thread, span, warps, ..BlockOrder::default() };
    }

    pub fn thread(&self, warp: usize, lane: usize) -> u64 {
        self.first_thread + (warp * LANES + lane) as u64
    }

    pub fn is_in_block(&self, thread: u64) -> bool {
        thread ^ self.first_thread < self.span
    }

    /// Whether an access by `thread` at `epoch` happens before the next one of a lane.
    #[inline(always)]
    pub fn is_ordered(&self, thread: u64, epoch: u32, warp: usize, lane: usize) -> bool {
        let distance = thread ^ self.thread(warp, lane);
        if distance == 0 || (distance < self.span && epoch < self.floor) {
            return true;
        }
        let warp = &self.warps[warp];
        if distance < LANES as u64 {
            let peers = warp.peers.get(lane).map_or(0, |peers| peers[thread as usize % LANES]);
            if epoch < warp.floor.max(peers) {
                return true;
            }
        }
        (!self.known.is_empty() && self.knows(&self.known, thread, epoch))
            || warp.known.get(lane).is_some_and(|known| self.knows(known, thread, epoch))
    }

    /// Whether the lanes of `warp` all know the same of other threads.
    pub fn is_uniform(&self, warp: usize) -> bool {
        self.warps[warp].known.is_empty() && self.warps[warp].peers.is_empty()
    }

    fn knows(&self, clock: &Clock, thread: u64, epoch: u32) -> bool {
        let units = [(Unit::Block, self.span), (Unit::Warp, LANES as u64), (Unit::Thread, 1)];
        units.iter().any(|&(unit, size)| epoch < clock.get(key(unit, thread & !(size - 1))))
    }

    /// Whether a lane comes after an asynchronous actor's `access`.
    #[inline(never)]
    pub fn follows_actor(
        &self,
        layout: RecordLayout,
        access: Record,
        warp: usize,
        lane: usize,
    ) -> bool {
        has_actor(&self.known, layout, access)
            || self.warps[warp]
                .known
                .get(lane)
                .is_some_and(|known| has_actor(known, layout, access))
    }

    /// Orders the lanes after the actor that made `access`.
    pub fn follow_actor(&mut self, warp: usize, mask: Mask, access: Record, progress: Progress) {
        let mut release = Release::default();
        release.add_actor(access, progress);
        self.acquire(warp, mask, &release, Scope::Grid);
    }

    /// Orders a warp after the products that its warpgroup started before `epoch`.
    pub fn follow_products(&mut self, warp: usize, epoch: u32) {
        let mut ended = Clock::default();
        ended.raise(products_key(self.thread(warp, 0)), epoch);
        self.warps[warp].acquire(Mask::MAX, &ended);
    }

    pub fn known_to_any(&self) -> Known<'_> {
        let mut all = self.known.clone();
        self.warps.iter().for_each(|warp| all.join(&warp.known_by(Mask::MAX)));
        Known(self, all)
    }

    pub fn fence_proxy(&mut self, warp: usize, mask: Mask) {
        let past = self.snapshot(warp, mask);
        self.fenced.join(&past);
    }

    pub fn is_fenced(&self, thread: u64, epoch: u32) -> bool {
        self.knows(&self.fenced, thread, epoch)
    }

    pub fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    /// A barrier of the whole block.
    pub fn sync_block(&mut self) {
        self.floor = self.tick();
        let mut fences = Fences::default();
        for warp in &mut self.warps {
            self.known.join(&warp.known_by(Mask::MAX));
            warp.known.clear();
            fences.released.join(&warp.fences.released);
            fences.observed.join(&warp.fences.observed);
        }
        if !fences.released.is_empty() || !fences.observed.is_empty() {
            self.warps.iter_mut().for_each(|warp| warp.fences = fences.clone());
        }
    }

    /// A barrier of the lanes in `mask`, which is full if they are all that have not exited.
    pub fn sync_warp(&mut self, warp: usize, mask: Mask) {
        let now = self.tick();
        let warp = &mut self.warps[warp];
        warp.acquire(mask, &warp.known_by(mask));
        if mask == Mask::MAX {
            warp.floor = now;
        } else {
            let peers = warp.peers_of(mask, now);
            warp.peers.resize(LANES, [0; LANES]);
            lanes(mask).for_each(|lane| warp.peers[lane] = peers);
        }
    }

    /// All that the lanes in `mask` have done and know.
    fn snapshot(&mut self, warp: usize, mask: Mask) -> Clock {
        let (now, first) = (self.tick(), self.thread(warp, 0));
        let warp = &self.warps[warp];
        let mut own = Clock::default();
        own.raise(key(Unit::Block, self.first_thread), self.floor);
        own.raise(key(Unit::Warp, first), if mask == Mask::MAX { now } else { warp.floor });
        if mask != Mask::MAX {
            let peers = (first..).zip(warp.peers_of(mask, now)).filter(|peer| peer.1 > warp.floor);
            peers.for_each(|(thread, epoch)| own.raise(key(Unit::Thread, thread), epoch));
        }
        let mut all = warp.known_by(mask);
        all.join(&self.known);
        all.join(&own);
        all
    }

    /// Adds the lanes' past to `release`, as arriving at a barrier of part of the block does.
    pub fn arrive(&mut self, warp: usize, mask: Mask, release: &mut Release) {
        release.block.join(&self.snapshot(warp, mask));
    }

    /// Adds to `release` only what fences have released to other blocks.
    pub fn arrive_relaxed(&self, warp: usize, release: &mut Release) {
        release.block.join(&self.warps[warp].fences.released.grid);
    }

    /// Orders the lanes after what `release` holds at `scope`.
    pub fn acquire(&mut self, warp: usize, mask: Mask, release: &Release, scope: Scope) {
        self.warps[warp].acquire(mask, &release.block);
        if scope == Scope::Grid {
            self.warps[warp].acquire(mask, &release.grid);
        }
    }

    pub fn fence(&mut self, warp: usize, mask: Mask, scope: Scope, acquires: bool, releases: bool) {
        if acquires {
            self.acquire(warp, mask, &self.warps[warp].fences.observed.clone(), scope);
        }
        if releases {
            let past = self.snapshot(warp, mask);
            self.warps[warp].fences.released.at(scope).join(&past);
        }
    }

    /// What an atomic write by the lanes in `mask` publishes.
    pub fn release_of(&mut self, warp: usize, mask: Mask, access: &Access) -> Release {
        let mut release = self.warps[warp].fences.released.clone();
        if access.releases {
            release.grid.join(&self.snapshot(warp, mask));
        }
        if access.scope == Some(Scope::Block) {
            release.block.join(&std::mem::take(&mut release.grid));
        }
        release
    }

    /// An atomic write. A read-modify-write carries on what earlier writes released.
    pub fn publish(&self, location: &mut Location, release: &Release, carries_on: bool) {
        if !carries_on {
            location.release = Release::default();
        } else if location.writer != self.first_thread {
            location.release.block = Clock::default();
        }
        location.release.join(release);
        location.writer = self.first_thread;
    }

    /// An atomic read by the lanes in `mask`.
    pub fn observe(&mut self, warp: usize, mask: Mask, location: &Location, access: &Access) {
        let mut seen = Release::default();
        if location.writer == self.first_thread {
            seen.block = location.release.block.clone();
            seen.block.join(&location.release.grid);
        } else if access.scope == Some(Scope::Grid) {
            seen.grid = location.release.grid.clone();
        }
        if access.acquires {
            self.acquire(warp, mask, &seen, Scope::Grid);
        } else {
            self.warps[warp].fences.observed.join(&seen);
        }
    }
}
