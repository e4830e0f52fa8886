//! Runs of bytes that a unit beside the threads reads or writes for one of them.

use super::Checked;
use super::block::BlockState;
use super::locate::{Place, Target};
use super::step::Executor;
use crate::check::{Accessor, Kind, PAGE_BYTES, Page, Record};
use crate::program::Space;
use crate::row::LANES;

/// The widest cell of the race check that a span uses.
const WIDEST: usize = 16;

/// Bytes whose bounds are checked. It is valid until the next memory is located.
pub(super) struct Span {
    pub data: *mut u8,
    /// The written bits of `data`, if some may not be.
    pub written: Option<*mut u8>,
}

impl Executor<'_> {
    /// The block whose shared memory `target` is in.
    pub fn owner_of(&mut self, target: &Target) -> &mut BlockState {
        match target.place {
            Place::Peer(rank) => self.peers.get_mut(rank),
            _ => self.block,
        }
    }

    /// What the race check keeps of an access that `lane` makes now.
    pub fn stamp(&self, lane: usize, kind: Kind) -> Record {
        let site = self.path.site(self.program);
        Accessor::new(&self.block.order, self.grid.layout, self.warp.index, kind, site).record(lane)
    }

    /// Checks and records an access to `len` bytes from the generic `address`.
    pub fn span(
        &mut self,
        lane: usize,
        space: Space,
        (address, len): (u64, usize),
        kind: Kind,
    ) -> Checked<Span> {
        let addresses = [address; LANES];
        let target = self.locate(space, &addresses, 1 << lane, 1, kind.writes())?;
        if len as u64 > target.end - address {
            return Err(self.out_of_bounds(lane, space, address, len as u64, kind.writes()));
        }
        if self.check {
            self.record_span(&target, lane, len, kind)?;
        }
        let at = |memory: *mut u8| memory.wrapping_add(target.offset(lane));
        Ok(Span { data: at(target.data), written: target.written.map(at) })
    }

    fn record_span(&mut self, target: &Target, lane: usize, len: usize, kind: Kind) -> Checked {
        let (address, layout) = (target.addresses[lane], self.grid.layout);
        let cell = 1 << (address as usize | len | WIDEST).trailing_zeros();
        let site = self.path.site(self.program);
        let by = Accessor::new(&self.block.order, layout, self.warp.index, kind, site);
        // The last plain writes to shared memory, which other units see only after a fence.
        let mut plain_writes = Vec::new();
        for done in (0..len).step_by(cell) {
            let (at, offset) = (address + done as u64, target.offset(lane) + done);
            let mut guard;
            let page: &mut Page = match target.place {
                Place::Shared => &mut self.block.shadow[offset / PAGE_BYTES],
                Place::Peer(rank) => &mut self.peers.get_mut(rank).shadow[offset / PAGE_BYTES],
                Place::Global(index) if let Some(shadow) = &self.worker.mappings[index].shadow => {
                    guard = shadow.lock(at, cell);
                    &mut guard
                }
                _ => return Ok(()),
            };
            if target.place.is_shared() {
                plain_writes.extend(page.plain_writes(offset, cell).map(|write| (at, write)));
            }
            if let Err(earlier) = page.access(at as usize, cell, &by, lane) {
                return Err(self.race(lane, at, (cell as u8, kind), earlier));
            }
        }
        if !kind.is_async() || !target.place.is_shared() {
            return Ok(());
        }
        let peer =
            if let Place::Peer(rank) = target.place { self.peers.get(rank) } else { &*self.block };
        let is_fenced = |write| {
            [peer, &*self.block]
                .iter()
                .any(|block| block.order.is_fenced(layout.thread(write), layout.epoch(write)))
        };
        if let Some(&(at, write)) = plain_writes.iter().find(|(_, write)| !is_fenced(*write)) {
            return Err(self.missing_proxy_fence(lane, at, kind, write));
        }
        if kind != Kind::ProductRead {
            let visit = by.record(lane);
            self.owner_of(target).visitors.insert(layout.visitor(visit), visit);
        }
        Ok(())
    }
}
