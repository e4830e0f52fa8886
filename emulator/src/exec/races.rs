//! Tells the race check of each access, and of the order that atomic ones give.

use super::Checked;
use super::grid::{Locations, STRIPE_BYTES};
use super::locate::{Place, Target};
use super::step::Executor;
use crate::check::{Accessor, Kind, PAGE_BYTES, Page, Record, Release};
use crate::memory::layout::SHARED_START;
use crate::program::Access;
use crate::row::{LANES, Mask, Row, first_lane, groups, lanes, lanes_where};

/// The lanes of `mask` whose address is in the same aligned `span` as the first one's.
#[inline(always)]
fn near_first(addresses: &Row, mask: Mask, span: u64) -> Mask {
    let first = addresses[first_lane(mask)];
    lanes_where(addresses, |address| (address ^ first) & !(span - 1) == 0) & mask
}

/// Records the accesses of the lanes in `mask`, which are all in `page`.
#[inline(always)]
fn record_in(
    page: &mut Page,
    addresses: &Row,
    mask: Mask,
    size: u8,
    by: &Accessor,
) -> Result<(), (usize, Record)> {
    for lane in lanes(mask) {
        page.access(addresses[lane] as usize, size.into(), by, lane)
            .map_err(|earlier| (lane, earlier))?;
    }
    Ok(())
}

impl Executor<'_> {
    /// Records an access of `size` bytes by each lane of `target`, and fails if it races.
    #[inline(never)]
    pub fn record(&mut self, target: &Target, size: u8, kind: Kind) -> Checked {
        let site = self.path.site(self.program);
        let by = Accessor::new(&self.block.order, self.grid.layout, self.warp.index, kind, site);
        let (addresses, mut rest) = (target.addresses, target.mask);
        if !kind.writes() && self.block.order.is_uniform(self.warp.index) {
            // A third reader of one address can race with nothing that the first two do not.
            let repeats = (1..LANES).fold(0, |mask, lane| {
                mask | Mask::from(addresses[lane] == addresses[lane - 1]) << lane
            });
            let repeats = repeats & rest & rest << 1;
            rest &= !(repeats & repeats << 1);
        }
        while rest != 0 {
            let (lane, part) = (first_lane(rest), near_first(addresses, rest, PAGE_BYTES as u64));
            rest &= !part;
            let mut guard;
            let page = match target.place {
                // The system's part is for cooperative groups, whose lanes store one value together.
                Place::Shared if target.offset(lane) < SHARED_START as usize => break,
                Place::Shared => &mut self.block.shadow[target.offset(lane) / PAGE_BYTES],
                Place::Peer(rank) => {
                    let peer = self.peers.get_mut(rank);
                    let visits = lanes(part).map(|lane| by.record(lane));
                    peer.visitors
                        .extend(visits.map(|visit| (self.grid.layout.visitor(visit), visit)));
                    &mut peer.shadow[target.offset(lane) / PAGE_BYTES]
                }
                Place::Global(index) if let Some(shadow) = &self.worker.mappings[index].shadow => {
                    guard = shadow.lock(addresses[lane], size.into());
                    &mut *guard
                }
                _ => break,
            };
            if let Err((lane, earlier)) = record_in(page, addresses, part, size, &by) {
                return Err(self.race(lane, addresses[lane], (size, kind), earlier));
            }
        }
        Ok(())
    }

    /// Records an access to some bytes of a lane's, given by their distance from its address.
    pub fn record_bytes(
        &mut self,
        target: &Target,
        lane: usize,
        bytes: impl Iterator<Item = u64>,
        kind: Kind,
    ) -> Checked {
        let mut addresses = *target.addresses;
        for byte in bytes {
            addresses[lane] = target.addresses[lane] + byte;
            self.record(&Target { mask: 1 << lane, addresses: &addresses, ..*target }, 1, kind)?;
        }
        Ok(())
    }

    /// Runs `body` on parts of `target` while no other host thread can touch them atomically, and
    /// passes on the order that the access gives.
    pub fn atomically(
        &mut self,
        target: &Target,
        access: &Access,
        (reads, writes): (bool, bool),
        body: &mut dyn FnMut(&mut Self, &Target) -> Checked,
    ) -> Checked {
        let release = (writes && self.check).then(|| {
            self.block.order.release_of(self.warp.index, self.warp.widen(target.mask), access)
        });
        let Place::Global(_) = target.place else {
            body(self, target)?;
            let mut locations = std::mem::take(&mut self.owner_of(target).locations);
            self.pass_order(&mut locations, target, access, reads, release.as_ref());
            self.owner_of(target).locations = locations;
            return Ok(());
        };
        let mut rest = target.mask;
        while rest != 0 {
            let part = Target { mask: near_first(target.addresses, rest, STRIPE_BYTES), ..*target };
            let mut locations = self.grid.stripe(target.addresses[first_lane(rest)]).0.lock();
            rest &= !part.mask;
            body(self, &part)?;
            self.pass_order(&mut locations, &part, access, reads, release.as_ref());
        }
        Ok(())
    }

    fn pass_order(
        &mut self,
        locations: &mut Locations,
        part: &Target,
        access: &Access,
        reads: bool,
        release: Option<&Release>,
    ) {
        if locations.is_empty() && release.is_none_or(Release::is_empty) {
            return;
        }
        let order = &mut self.block.order;
        // Sub-word atomics reach their word by accesses of several sizes.
        // Each block has an address of its own for a word of shared memory, so those go by offset.
        let origin = if part.place.is_shared() { part.origin } else { 0 };
        for (word, mask) in
            groups(part.addresses.map(|address| address.wrapping_sub(origin) & !3), part.mask)
        {
            match release {
                Some(release) if !release.is_empty() => {
                    order.publish(
                        locations.entry(word).or_default(),
                        release,
                        reads || access.size < 4,
                    );
                }
                Some(_) if !reads && access.size >= 4 => drop(locations.remove(&word)),
                _ => {}
            }
            if let Some(location) = locations.get(&word).filter(|_| reads) {
                order.observe(self.warp.index, mask, location, access);
            }
        }
    }
}
