//! The wording of what goes wrong in a warpgroup.

use super::block::Block;
use super::grid::Grid;
use super::step::Executor;
use super::warp::State;
use super::warpgroup::Arrival;
use crate::FindingKind;
use crate::check::{Hazard, Role};
use crate::program::Pc;
use crate::program::warpgroup::WARPS;
use crate::report::Fault;
use crate::row::{LANES, Mask, first_lane};

const APART: &str = "not all threads of the warpgroup reach this instruction";
const TOGETHER: &str = "four warps, from a multiple of 128 threads, must run it together";

impl Grid<'_> {
    /// What is wrong, if blocks that cannot go on have a warpgroup to blame.
    pub(super) fn stuck_warpgroup<'b>(
        &self,
        blocks: impl Iterator<Item = &'b Block> + Clone,
    ) -> Option<Box<Fault>> {
        let warps = blocks.flat_map(|block| block.warps.iter().map(move |warp| (block, warp)));
        let mut paths =
            warps.flat_map(|(block, warp)| warp.paths.iter().map(move |path| (block, warp, path)));
        let program = self.setup.program;
        let starved = paths.clone().find_map(|(block, warp, path)| {
            let State::WantsRegisters(count) = path.state else { return None };
            let spare = block.state.warpgroups.spare_registers[warp.index % WARPS];
            let (who, held) =
                (self.who(block.state.rank, warp.index * LANES), warp.register_count?);
            let label = format!("{who} has {held} registers and waits for {count}");
            let message =
                "deadlock: the block does not have the registers that `setmaxnreg` asks for";
            let fault = Fault::new(FindingKind::Deadlock, message)
                .mark(program, path.site(program), label)
                .note(format!("other warpgroups have left {spare} for each thread"));
            Some(fault.help("take no more registers in all than other warpgroups give up"))
        });
        starved.or_else(|| {
            let (block, warp, path) = paths.find(|(.., path)| path.state == State::AtWarpgroup)?;
            let group = &block.warps[warp.index / WARPS * WARPS..][..WARPS];
            // One that spins may be waiting for something else that has gone wrong.
            let absent = group.iter().find(|warp| {
                use State::{AtWarpgroup, Ready, Yielded};
                !warp.paths.iter().any(|path| matches!(path.state, AtWarpgroup | Ready | Yielded))
            })?;
            let label = format!("{} waits here", self.who(block.state.rank, warp.index * LANES));
            let fault =
                Fault::new(FindingKind::Divergence, APART).mark(program, path.site(program), label);
            let fault = match absent.paths.first() {
                Some(at) => {
                    fault.mark(program, at.site(program), format!("warp {} is here", absent.index))
                }
                None => fault.note(format!("warp {} has exited", absent.index)),
            };
            Some(fault.help(TOGETHER))
        })
    }
}

impl Executor<'_> {
    #[cold]
    pub fn partial_warpgroup(&self, active: Mask) -> Box<Fault> {
        let company = match active {
            Mask::MAX => "in a block that ends within its warpgroup".into(),
            _ => format!("with only the lanes {active:#010x} of its warp"),
        };
        let label = format!("{} runs it {company}", self.who(first_lane(active)));
        self.fault(FindingKind::Divergence, APART, label).help(TOGETHER)
    }

    #[cold]
    pub fn split_warpgroup(&self, other: Arrival) -> Box<Fault> {
        let label = |warp| format!("{} waits here", self.grid.who(self.block.rank, warp * LANES));
        self.fault(FindingKind::Divergence, APART, label(self.warp.index))
            .mark(self.program, other.site, label(other.warp))
            .help(TOGETHER)
    }

    /// `access` is the last to a register of the product, if there has been a fence at all.
    #[cold]
    pub fn missing_product_fence(&self, access: Option<Pc>) -> Box<Fault> {
        let label = format!("{} starts a product", self.who(0));
        let fault = self.fault(FindingKind::Race, "no `wgmma.fence` before a `wgmma`", label);
        match access {
            Some(site) => fault.mark(self.program, site, "one of its registers was last used here"),
            None => fault,
        }
        .help("fence before the first product, and after any other use of its registers")
    }

    #[cold]
    pub fn register_hazard(&self, lane: usize, hazard: Hazard) -> Box<Fault> {
        let (role, site) = match hazard {
            Hazard::Unfenced(site) => return self.missing_product_fence(Some(site)),
            Hazard::InFlight(role, site) => (role, site),
        };
        let (what, deed, theirs) = match role {
            Role::Sum(_) => ("an accumulator", "uses", "writes"),
            Role::Factor => ("a register of `A`", "overwrites", "reads"),
        };
        let message = format!("data race on {what} of a `wgmma` that is in flight");
        self.fault(FindingKind::Race, message, format!("{} {deed} it", self.who(lane)))
            .mark(self.program, site, format!("the product that starts here still {theirs} it"))
            .help("commit the product, and wait for its group, first")
    }
}
