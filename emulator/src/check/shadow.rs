//! The record of who last touched each byte during a launch, from which races are found.
//!
//! A cell keeps the last plain write and two of the accesses that may be concurrent since: reads
//! and atomics. Of many readers it keeps two that are far apart in the grid, because a barrier
//! that orders both of those orders all the readers between them.

use super::order::{BlockOrder, WARPGROUP};
use super::packed::Packed;
use crate::program::{Pc, Scope};

pub(crate) const PAGE_BYTES: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Read = 1,
    /// Atomic within the block.
    BlockRead,
    /// Atomic within the grid.
    GridRead,
    BlockWrite,
    GridWrite,
    Write,
    /// An asynchronous write that has not been waited for, so that nothing is ordered after it.
    InFlight,
    /// By an actor beside the threads. Only those who have waited for the actor come after it.
    AsyncRead,
    AsyncWrite,
    /// By a warpgroup's tensor cores, whose products end in the order in which they start.
    ProductRead,
}

impl Kind {
    pub fn new(writes: bool, scope: Option<Scope>) -> Kind {
        match (writes, scope) {
            (false, None) => Kind::Read,
            (false, Some(Scope::Block)) => Kind::BlockRead,
            (false, Some(Scope::Grid)) => Kind::GridRead,
            (true, Some(Scope::Block)) => Kind::BlockWrite,
            (true, Some(Scope::Grid)) => Kind::GridWrite,
            (true, None) => Kind::Write,
        }
    }

    pub fn writes(self) -> bool {
        self as u8 >= Kind::BlockWrite as u8 && !matches!(self, Kind::AsyncRead | Kind::ProductRead)
    }

    pub fn is_async(self) -> bool {
        self as u8 >= Kind::AsyncRead as u8
    }

    pub fn is_atomic(self) -> bool {
        !matches!(self, Kind::Read | Kind::Write | Kind::InFlight) && !self.is_async()
    }

    pub fn is_block_scoped(self) -> bool {
        matches!(self, Kind::BlockRead | Kind::BlockWrite)
    }

    /// Whether two accesses race unless they are ordered.
    pub fn conflicts(self, other: Kind, same_block: bool) -> bool {
        let in_scope = same_block || !(self.is_block_scoped() || other.is_block_scoped());
        (self.writes() || other.writes()) && !(self.is_atomic() && other.is_atomic() && in_scope)
    }
}

/// An access in 64 bits: from the lowest, its kind, thread, instruction and epoch. Zero is none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Record(u64);

const KIND_BITS: u32 = 4;

impl Record {
    #[inline(always)]
    pub fn kind(self) -> Kind {
        use Kind::*;
        if self.is_async() {
            return [AsyncRead, AsyncWrite, ProductRead, ProductRead][self.0 as usize % 4];
        }
        [Read, Read, BlockRead, GridRead, BlockWrite, GridWrite, Write, InFlight]
            [self.0 as usize % 8]
    }

    #[inline(always)]
    pub(super) fn is_async(self) -> bool {
        self.0 & Kind::AsyncRead as u64 != 0
    }

    /// A number that all accesses of one asynchronous actor have in common.
    pub(super) fn actor(self) -> u64 {
        self.0 >> KIND_BITS
    }

    pub(super) fn is_some(self) -> bool {
        self.0 != 0
    }
}

/// The widths of a record's fields, which are as narrow as the launch allows.
#[derive(Clone, Copy)]
pub(crate) struct RecordLayout {
    site_shift: u32,
    epoch_shift: u32,
}

impl RecordLayout {
    pub fn new(threads: u64, instructions: usize) -> RecordLayout {
        let bits = |count: u64| count.min(1 << 36).next_power_of_two().ilog2();
        let site_shift = KIND_BITS + bits(threads);
        RecordLayout { site_shift, epoch_shift: (site_shift + bits(instructions as u64)).min(63) }
    }

    #[inline(always)]
    pub fn thread(self, record: Record) -> u64 {
        (record.0 & ((1 << self.site_shift) - 1)) >> KIND_BITS
    }

    /// A number for who made an access: a thread, or the reading or writing side of an actor.
    pub fn visitor(self, record: Record) -> u64 {
        if record.is_async() { record.0 } else { self.thread(record) << KIND_BITS }
    }

    pub fn site(self, record: Record) -> Pc {
        ((record.0 & ((1 << self.epoch_shift) - 1)) >> self.site_shift) as Pc
    }

    #[inline(always)]
    pub fn epoch(self, record: Record) -> u32 {
        (record.0 >> self.epoch_shift) as u32
    }
}

/// One instruction of one warp.
pub(crate) struct Accessor<'a> {
    order: &'a BlockOrder,
    layout: RecordLayout,
    warp: usize,
    kind: Kind,
    /// Lane 0's record.
    first: u64,
}

impl<'a> Accessor<'a> {
    pub fn new(
        order: &'a BlockOrder,
        layout: RecordLayout,
        warp: usize,
        kind: Kind,
        site: Pc,
    ) -> Self {
        // An epoch too large to fit looks older than it is, which can hide a race but invents none.
        let epoch = u64::from(order.now).min(u64::MAX >> layout.epoch_shift);
        let thread = layout.thread(Record(order.thread(warp, 0) << KIND_BITS));
        let stamp = epoch << layout.epoch_shift | u64::from(site) << layout.site_shift;
        Accessor { order, layout, warp, kind, first: stamp | thread << KIND_BITS | kind as u64 }
    }

    #[inline(always)]
    pub fn record(&self, lane: usize) -> Record {
        Record(self.first | (lane as u64) << KIND_BITS)
    }

    #[inline(always)]
    fn follows(&self, earlier: Record, lane: usize) -> bool {
        let Accessor { order, layout, warp, .. } = *self;
        if earlier.is_async() {
            return order.follows_actor(layout, earlier, warp, lane);
        }
        order.is_ordered(layout.thread(earlier), layout.epoch(earlier), warp, lane)
    }

    #[inline(always)]
    fn races_with(&self, earlier: Record, lane: usize) -> bool {
        let same_block = || self.order.is_in_block(self.layout.thread(earlier));
        earlier.is_some()
            && (self.kind.writes() || earlier.kind().writes())
            && self.kind.conflicts(earlier.kind(), same_block())
            && !self.follows(earlier, lane)
    }

    /// Whether this is a product that cannot end before an `earlier` one.
    #[inline(always)]
    fn outlasts(&self, earlier: Record) -> bool {
        self.kind == Kind::ProductRead
            && self.layout.thread(Record(self.first ^ earlier.0)) < WARPGROUP
    }

    /// Which of the two concurrent slots the lane's access should take, if either.
    #[inline(always)]
    fn slot(&self, held: [Record; 2], lane: usize) -> Option<usize> {
        let alike = held.map(|record| record.kind() == self.kind);
        let is_spent = |slot: usize| {
            !held[slot].is_some()
                || (alike[slot] && (self.outlasts(held[slot]) || self.follows(held[slot], lane)))
        };
        if is_spent(0) {
            return Some(0);
        }
        if is_spent(1) {
            return Some(1);
        }
        match alike {
            [true, true] => {
                let distance = |record: Record| self.layout.thread(Record(record.0 ^ held[0].0));
                (distance(self.record(lane)) > distance(held[1])).then_some(1)
            }
            [false, false] => Some(usize::from(held[0].kind().writes())),
            [first, _] => Some(usize::from(first)).filter(|&other| self.follows(held[other], lane)),
        }
    }
}

/// The cells of [`PAGE_BYTES`] bytes. A cell is as wide as the narrowest access to the page.
#[derive(Default)]
pub(crate) struct Page {
    /// How many cells it has, or zero while it is untouched or packed.
    pub(super) cells: usize,
    /// The two concurrent slots and the plain write. Each is empty until it is needed.
    planes: [Vec<Record>; 3],
    /// The same two while it is packed.
    packed: Option<Box<(usize, [Packed; 3])>>,
    /// Whether it waits to be packed, and how often that has been tried.
    is_booked: bool,
    packings: u8,
}

/// A page that a launch keeps coming back to is left unpacked in the end.
const MAX_PACKINGS: u8 = 8;

const WRITES: usize = 2;

impl Page {
    pub fn clear(&mut self) {
        self.cells = 0;
        self.planes.iter_mut().for_each(Vec::clear);
    }

    #[inline(always)]
    pub(super) fn is_packed(&self) -> bool {
        self.packed.is_some()
    }

    /// Whether the caller should see to a later [`pack`](Self::pack).
    #[inline(always)]
    pub(super) fn book_packing(&mut self) -> bool {
        self.packings < MAX_PACKINGS && !std::mem::replace(&mut self.is_booked, true)
    }

    /// Makes it smaller until the next access, if its records are regular enough.
    pub(super) fn pack(&mut self) {
        (self.is_booked, self.packings) = (false, self.packings + 1);
        let packed = self.planes.each_ref().map(|plane| Packed::new(plane.iter().map(|r| r.0)));
        if let ([Some(first), Some(second), Some(writes)], 1..) = (packed, self.cells) {
            self.packed = Some(Box::new((self.cells, [first, second, writes])));
            (self.cells, self.planes) = Default::default();
        }
    }

    pub(super) fn unpack(&mut self) {
        if let Some(packed) = self.packed.take() {
            self.cells = packed.0;
            self.planes = packed.1.map(|plane| plane.words().map(Record).collect());
        }
    }

    /// Gives it at least this many cells.
    #[cold]
    fn refine(&mut self, cells: usize) {
        self.unpack();
        if cells <= self.cells {
            return;
        }
        for plane in self.planes.iter_mut().filter(|plane| !plane.is_empty()) {
            *plane = (0..cells).map(|cell| plane[cell * self.cells / cells]).collect();
        }
        self.cells = cells;
    }

    /// The cells of an aligned access whose size is a power of two.
    #[inline(always)]
    fn cells_of(&mut self, offset: usize, size: usize) -> std::ops::Range<usize> {
        if self.cells * size < PAGE_BYTES {
            self.refine(PAGE_BYTES / size);
        }
        let start = offset % PAGE_BYTES;
        start * self.cells / PAGE_BYTES..(start + size) * self.cells / PAGE_BYTES
    }

    #[inline(always)]
    fn get(&self, plane: usize, cell: usize) -> Record {
        self.planes[plane].get(cell).copied().unwrap_or_default()
    }

    #[inline(always)]
    fn set(&mut self, plane: usize, cell: usize, record: Record) {
        let plane = &mut self.planes[plane];
        if plane.is_empty() {
            plane.resize(self.cells, Record::default());
        }
        plane[cell] = record;
    }

    /// Records a lane's access, or gives the earlier one that it races with.
    #[inline(always)]
    pub fn access(
        &mut self,
        offset: usize,
        size: usize,
        by: &Accessor,
        lane: usize,
    ) -> Result<(), Record> {
        for cell in self.cells_of(offset, size) {
            let write = self.get(WRITES, cell);
            if write.is_some() && (write.kind() == Kind::InFlight || !by.follows(write, lane)) {
                return Err(write);
            }
            let held = [self.get(0, cell), self.get(1, cell)];
            for earlier in held {
                if by.races_with(earlier, lane) {
                    return Err(earlier);
                }
            }
            if matches!(by.kind, Kind::Write | Kind::InFlight | Kind::AsyncWrite) {
                self.set(WRITES, cell, by.record(lane));
                for slot in (0..2).filter(|&slot| held[slot].is_some()) {
                    self.planes[slot][cell] = Record::default();
                }
            } else if let Some(slot) = by.slot(held, lane) {
                self.set(slot, cell, by.record(lane));
            }
        }
        Ok(())
    }

    /// The last writes to some bytes, of those that threads made themselves.
    pub fn plain_writes(&mut self, offset: usize, size: usize) -> impl Iterator<Item = Record> {
        let writes = self.cells_of(offset, size).map(|cell| self.get(WRITES, cell));
        writes.filter(|write| write.kind() == Kind::Write)
    }

    /// Replaces a write in flight by the finished write `by`.
    pub fn complete(&mut self, offset: usize, size: usize, by: &Accessor, lane: usize) {
        for cell in self.cells_of(offset, size) {
            self.set(WRITES, cell, by.record(lane));
        }
    }

    /// The access to a cell that conflicts with the most others.
    #[inline(always)]
    pub(super) fn strongest(&self, cell: usize) -> Record {
        let (write, first, second) = (self.get(WRITES, cell), self.get(0, cell), self.get(1, cell));
        let outweighs =
            |a: Kind, b: Kind| a != b && (a.writes(), b.is_atomic()) > (b.writes(), a.is_atomic());
        if write.is_some() {
            write
        } else if second.is_some() && outweighs(second.kind(), first.kind()) {
            second
        } else {
            first
        }
    }
}
