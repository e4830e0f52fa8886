//! Where the four warps of a warpgroup meet, and the registers that warpgroups pass to each other.
//!
//! A meeting orders no memory. It makes each product one act of the whole warpgroup, so that any
//! warp's wait covers what the product read for the others.

use super::Checked;
use super::block::Block;
use super::step::{Executor, Flow};
use super::warp::State;
use crate::program::Pc;
use crate::program::warpgroup::{Action, WARPS};
use crate::row::{LANES, Mask};

#[derive(Default)]
pub(super) struct Warpgroups {
    meetings: [Meeting; LANES / WARPS],
    /// The registers for each thread that have been given up, in each quarter of the multiprocessor.
    pub spare_registers: [u32; WARPS],
    /// Whether a warp that waits may be able to go on.
    changed: bool,
}

/// The sets have a bit for each warp.
#[derive(Default)]
struct Meeting {
    arrived: u8,
    /// The warps that may run the instruction at which all last met.
    admitted: u8,
    first: Arrival,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Arrival {
    pub warp: usize,
    pub site: Pc,
    pc: Pc,
}

impl Executor<'_> {
    /// A warp that must wait runs the instruction again later.
    pub fn act_as_warpgroup(&mut self, action: &Action, active: Mask) -> Checked<Flow> {
        let (group, own) = (self.warp.index / WARPS, 1 << (self.warp.index % WARPS));
        if active != Mask::MAX || (group + 1) * WARPS > self.grid.thread_ids.len() {
            return Err(self.partial_warpgroup(active));
        }
        if !self.meet(group, own)? {
            self.path.state = State::AtWarpgroup;
            return Ok(Flow::Suspend);
        }
        match *action {
            Action::Multiply(ref multiply) => self.multiply(multiply)?,
            Action::Fence if self.check => self.warp.products.fence(),
            Action::Commit if self.check => self.warp.products.commit(self.block.order.tick()),
            Action::Wait(allowed) if let Some(epoch) = self.warp.products.wait(allowed) => {
                self.block.order.follow_products(self.warp.index, epoch);
            }
            Action::Shrink(count) | Action::Grow(count)
                if !self.set_registers(count, matches!(action, Action::Grow(_)))? =>
            {
                self.path.state = State::WantsRegisters(count);
                return Ok(Flow::Suspend);
            }
            _ => {}
        }
        self.block.warpgroups.meetings[group].admitted &= !own;
        Ok(Flow::Next)
    }

    /// Whether all four warps have arrived.
    fn meet(&mut self, group: usize, own: u8) -> Checked<bool> {
        let (warp, site, pc) = (self.warp.index, self.path.site(self.program), self.path.pc);
        let warpgroups = &mut self.block.warpgroups;
        let meeting = &mut warpgroups.meetings[group];
        if meeting.admitted & own != 0 {
            return Ok(true);
        }
        if meeting.arrived == 0 {
            meeting.first = Arrival { warp, site, pc };
        } else if meeting.first.pc != pc {
            let other = meeting.first;
            return Err(self.split_warpgroup(other));
        }
        meeting.arrived |= own;
        let is_complete = meeting.arrived.count_ones() as usize == WARPS;
        if is_complete {
            meeting.admitted = std::mem::take(&mut meeting.arrived);
            warpgroups.changed = true;
        }
        Ok(is_complete)
    }

    /// Whether the block had the registers to spare.
    fn set_registers(&mut self, count: u32, grows: bool) -> Checked<bool> {
        // ptxas drops the instruction from a kernel that does not fix how many it starts with.
        let Some(held) = self.warp.register_count else { return Ok(true) };
        if count != held && grows != (count > held) {
            let verb = if grows { "raises" } else { "lowers" };
            return Err(self.illegal(1, format!("{verb} its {held} registers to {count}")));
        }
        let warpgroups = &mut self.block.warpgroups;
        let spare = &mut warpgroups.spare_registers[self.warp.index % WARPS];
        let Some(left) = (*spare + held).checked_sub(count) else { return Ok(false) };
        (*spare, self.warp.register_count, warpgroups.changed) = (left, Some(count), true);
        Ok(true)
    }
}

impl Block {
    pub fn wake_warpgroups(&mut self) {
        if std::mem::take(&mut self.state.warpgroups.changed) {
            for path in self.warps.iter_mut().flat_map(|warp| &mut warp.paths) {
                if matches!(path.state, State::AtWarpgroup | State::WantsRegisters(_)) {
                    path.state = State::Ready;
                }
            }
        }
    }
}
