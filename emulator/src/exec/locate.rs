//! From addresses to host memory, with the checks of bounds and alignment.

use super::Checked;
use super::grid::Grid;
use super::step::Executor;
use crate::memory::{Bytes, layout};
use crate::program::{Access, Reg, SharedArray, Space};
use crate::row::{LANES, Mask, Row, first_lane, lanes_where};
use std::ops::Range;

/// How many allocations a worker keeps at hand.
const CACHED_MAPPINGS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Local,
    Shared,
    /// The shared memory of the block with this rank in the cluster.
    Peer(usize),
    /// An index into the worker's mappings.
    Global(usize),
}

impl Place {
    pub fn is_shared(self) -> bool {
        matches!(self, Place::Shared | Place::Peer(_))
    }
}

/// The lanes of an access that fall inside one piece of memory. It is valid until the next one is
/// located.
#[derive(Clone, Copy)]
pub(super) struct Target<'r> {
    pub mask: Mask,
    pub place: Place,
    /// Each lane's generic address.
    pub addresses: &'r Row,
    /// The generic address of the first byte of `data`.
    pub origin: u64,
    /// The generic address past the buffer or array.
    pub end: u64,
    /// How far apart the lanes' own copies of the memory are.
    pub lane_stride: usize,
    pub data: *mut u8,
    /// The written bits of `data`, if some may not be.
    pub written: Option<*mut u8>,
}

impl Target<'_> {
    #[inline(always)]
    pub fn offset(&self, lane: usize) -> usize {
        (self.addresses[lane] - self.origin) as usize + lane * self.lane_stride
    }
}

impl Grid<'_> {
    fn extent(&self, array: &SharedArray) -> Range<u32> {
        array.offset..array.offset + array.size.unwrap_or(self.setup.launch.shared_bytes)
    }

    /// The bits that tie a shared address to the array that holds `offset`, if one does.
    pub(super) fn tag_of_array_at(&self, offset: u32) -> u64 {
        let mut arrays = self.setup.entry.shared.iter();
        let index = arrays.position(|array| self.extent(array).contains(&offset));
        index.map_or(0, |index| layout::shared_address(index, 0))
    }

    /// The array that a shared address belongs with, and its offsets in the block's memory.
    #[inline(always)]
    pub(super) fn shared_array(&self, address: u64) -> Option<(&str, Range<u32>)> {
        let (arrays, (index, offset)) = (&self.setup.entry.shared, layout::split_shared(address));
        let array = match index {
            Some(index) => arrays.get(index)?,
            None if offset < layout::SHARED_START => {
                return Some(("reserved", 0..layout::SHARED_START));
            }
            None => arrays.iter().find(|array| self.extent(array).contains(&offset))?,
        };
        Some((&array.name, self.extent(array)))
    }
}

impl Executor<'_> {
    /// Each lane's generic address.
    #[inline(always)]
    pub fn addresses(&self, access: &Access, active: Mask) -> Checked<Row> {
        let window = layout::window(access.space);
        let (window, bits) = window.map_or((0, u64::MAX), |window| (window, u32::MAX.into()));
        self.require_written(access.base, bits, active, "is used as an address")?;
        let (base, mut addresses, mut all) = (self.read(access.base), [0; LANES], 0);
        for lane in 0..LANES {
            addresses[lane] = window | base[lane].wrapping_add(access.offset) & bits;
            all |= addresses[lane];
        }
        let low_bits = u64::from(access.size) - 1;
        if all & low_bits != 0
            && let crooked @ 1.. =
                lanes_where(&addresses, |address| address & low_bits != 0) & active
        {
            return Err(self.misaligned(first_lane(crooked), &addresses, access.size));
        }
        Ok(addresses)
    }

    /// The memory that the first of `lanes` touches with `size` bytes, and the lanes that touch the
    /// same. It always has that first lane.
    #[inline(always)]
    pub fn locate<'r>(
        &mut self,
        space: Space,
        addresses: &'r Row,
        lanes: Mask,
        size: u8,
        writes: bool,
    ) -> Checked<Target<'r>> {
        let lane = first_lane(lanes);
        let (address, size) = (addresses[lane], u64::from(size));
        let fault = |executor: &Self| executor.out_of_bounds(lane, space, address, size, writes);
        let (mut candidates, mut lane_stride) = (lanes, 0);
        let actual = if space == Space::Generic { layout::space_of(address) } else { space };
        let (place, origin, extent, data, written) = match actual {
            Space::Shared => {
                let Some((_, extent)) = self.grid.shared_array(address) else {
                    return Err(fault(self));
                };
                let origin = address - u64::from(layout::split_shared(address).1);
                let extent = u64::from(extent.start)..u64::from(extent.end);
                let (place, owner) = match layout::peer_of(address) {
                    None => (Place::Shared, &*self.block),
                    Some(rank)
                        if rank >= self.peers.cluster_size() || rank == self.peers.own_rank() =>
                    {
                        return Err(fault(self));
                    }
                    Some(rank) if self.peers.get(rank).has_ended => {
                        return Err(self.peer_has_exited(lane, rank));
                    }
                    Some(rank) => (Place::Peer(rank), self.peers.get(rank)),
                };
                (place, origin, extent, &owner.shared, owner.written.as_ref())
            }
            Space::Local => {
                let (local, tops) =
                    (&self.warp.local, self.warp.registers.row(self.path.base, Reg::STACK));
                (candidates, lane_stride) =
                    (lanes & lanes_where(tops, |top| top == tops[lane]), local.stride);
                (
                    Place::Local,
                    layout::LOCAL_WINDOW,
                    layout::STACK_START..tops[lane],
                    &local.data,
                    local.written.as_ref(),
                )
            }
            _ => {
                let Some(index) = self.mapping(address) else { return Err(fault(self)) };
                let memory = &self.worker.mappings[index].allocation;
                if writes && memory.purpose.is_read_only() {
                    return Err(fault(self));
                }
                (
                    Place::Global(index),
                    memory.buffer.address,
                    0..memory.buffer.size,
                    &memory.data,
                    memory.written(),
                )
            }
        };
        let (start, end) = (origin + extent.start, origin + extent.end);
        let starts = (end - start + 1).saturating_sub(size);
        let mask =
            candidates & lanes_where(addresses, |address| address.wrapping_sub(start) < starts);
        if mask >> lane & 1 == 0 {
            return Err(fault(self));
        }
        let (data, written) = (data.start(), written.map(Bytes::start));
        Ok(Target { mask, place, addresses, origin, end, lane_stride, data, written })
    }

    #[inline(always)]
    fn mapping(&mut self, address: u64) -> Option<usize> {
        let mappings = &mut self.worker.mappings;
        let cached =
            mappings.iter().position(|m| m.allocation.holds(address) && !m.allocation.is_freed());
        cached.or_else(|| {
            mappings.truncate(CACHED_MAPPINGS - 1);
            mappings.insert(0, self.grid.mapping(address)?);
            Some(0)
        })
    }
}
