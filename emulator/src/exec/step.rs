//! The loop that runs a warp's instructions.

use super::Checked;
use super::block::BlockState;
use super::cluster::Peers;
use super::grid::Grid;
use super::schedule::Worker;
use super::warp::{Path, State, Warp};
use crate::check::spread;
use crate::memory::layout;
use crate::program::{Compute, Op, Pc, Program, Reg, Source, Special};
use crate::row::{LANES, Lane, Mask, Row, first_lane, lanes, lanes_where};
use crate::{Counts, FindingKind};

/// The most instructions in a warp's turn.
const TURN_STEPS: u64 = 1024;
/// A path that has run this many whole turns lets the others of its warp run, even if they would
/// rather wait to join it.
const MAX_TURNS: u32 = 64;

/// What becomes of the running path after an instruction.
pub(super) enum Flow {
    Next,
    /// It has been moved to another instruction.
    Jumped,
    /// It stops running, and goes back among the warp's paths if it has any lanes.
    Suspend,
    /// The same, and the warp's turn ends.
    EndTurn,
}

/// One path of one warp, with all that it can reach.
pub(super) struct Executor<'a> {
    pub grid: &'a Grid<'a>,
    pub program: &'a Program,
    pub check: bool,
    pub worker: &'a mut Worker,
    pub block: &'a mut BlockState,
    pub peers: Peers<'a>,
    pub warp: &'a mut Warp,
    pub path: Path,
}

impl<'a> Executor<'a> {
    pub fn take_turn(
        grid: &'a Grid,
        worker: &'a mut Worker,
        (block, peers): (&'a mut BlockState, Peers<'a>),
        warp: &'a mut Warp,
    ) -> Checked {
        let (program, check, end) =
            (grid.setup.program, grid.setup.options.check, worker.steps + TURN_STEPS);
        if !warp.has_ready_path() {
            let yielded = warp.paths.iter_mut().filter(|path| path.state == State::Yielded);
            yielded.for_each(|path| path.state = State::Ready);
        }
        let mut executor =
            Executor { grid, program, check, worker, block, peers, warp, path: Path::default() };
        while let Some(path) = executor.warp.next_path() {
            executor.path = path;
            let flow = executor.run_path(end)?;
            if executor.path.mask != 0 {
                executor.warp.paths.push(std::mem::take(&mut executor.path));
            }
            executor.complete_collectives()?;
            if matches!(flow, Flow::EndTurn) {
                break;
            }
        }
        Ok(())
    }

    fn run_path(&mut self, end: u64) -> Checked<Flow> {
        #[cfg(target_arch = "x86_64")]
        if crate::alu::has_wide_vectors() {
            #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
            fn wide(executor: &mut Executor, end: u64) -> Checked<Flow> {
                executor.run_until(end)
            }
            // SAFETY: the processor has every feature that `wide` enables.
            return unsafe { wide(self, end) };
        }
        self.run_until(end)
    }

    #[inline(always)]
    fn run_until(&mut self, end: u64) -> Checked<Flow> {
        let program = self.program;
        loop {
            let instruction = &program.code[self.path.pc as usize];
            let mut active = self.path.mask;
            if let Some((guard, negated)) = instruction.guard {
                self.require_written(Source::Register(guard), 1, active, "decides a branch")?;
                let set =
                    lanes_where(self.warp.registers.row(self.path.base, guard), bool::from_lane);
                active &= if negated { !set } else { set };
            }
            self.worker.steps += 1;
            if instruction.is_counted && !self.worker.counts.is_empty() {
                self.count_instruction(instruction, active);
            }
            if self.warp.products.has_fenced() && active != 0 {
                self.watch_registers(&instruction.op, active)?;
            }
            match if active == 0 { Flow::Next } else { self.execute(&instruction.op, active)? } {
                Flow::Next => {
                    self.path.go_to(program, self.path.pc + 1);
                    if !program.code[self.path.pc as usize].is_join {
                        continue;
                    }
                }
                Flow::Jumped => {}
                flow => return Ok(flow),
            }
            if self.worker.steps >= end {
                self.block.moved = true;
                self.path.turns += u32::from(!self.warp.paths.is_empty());
                if self.path.turns > MAX_TURNS {
                    (self.path.turns, self.path.state) = (0, State::Yielded);
                }
                return Ok(Flow::EndTurn);
            }
            if self.warp.has_ready_path() {
                return Ok(Flow::Suspend);
            }
        }
    }

    #[inline(always)]
    fn execute(&mut self, op: &'a Op, active: Mask) -> Checked<Flow> {
        match op {
            Op::Compute(compute) => self.compute(compute, active),
            Op::Load { access, to } => self.load(access, to, active & access.lanes)?,
            Op::Store { access, from } => self.store(access, from, active & access.lanes)?,
            Op::Branch(target) => return Ok(self.branch(*target, active)),
            Op::Special(to, special) => self.write(*to, &self.special(*special, active), active),
            Op::LoadParameter { to, element, offset } => {
                let bytes =
                    self.grid.setup.launch.arguments[*offset..].chunks(element.bytes.into());
                for (&to, bytes) in to.iter().zip(bytes) {
                    let value = bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
                    self.write(to, &[element.extend(value); LANES], active);
                }
            }
            Op::SharedAddress(to, variable) => {
                let arrays = &self.grid.setup.entry.shared;
                let index = arrays.binary_search_by_key(variable, |array| array.variable);
                let address =
                    index.map_or(u32::MAX.into(), |i| layout::shared_address(i, arrays[i].offset));
                self.write(*to, &[address; LANES], active);
            }
            _ => return self.execute_rare(op, active),
        }
        Ok(Flow::Next)
    }

    #[inline(never)]
    fn execute_rare(&mut self, op: &'a Op, active: Mask) -> Checked<Flow> {
        match *op {
            Op::Atomic(ref atomic) => self.atomic(atomic, active)?,
            Op::CopyAsync(ref copy) => self.copy_async(copy, active)?,
            Op::CommitCopies => self.warp.copies.commit(active),
            Op::WaitForCopies(allowed) => self.complete_copies(active, |age| age > allowed),
            Op::FinishCopies => self.complete_copies(active, |_| true),
            Op::CopyBulk(ref copy) => self.copy_bulk(copy, active)?,
            Op::CommitBulk => self.warp.bulk_groups.commit(active),
            Op::WaitForBulk(allowed, progress) => self.wait_for_bulk(allowed, progress, active),
            Op::FenceProxy if self.check => {
                self.block.order.fence_proxy(self.warp.index, self.warp.widen(active))
            }
            Op::ChangeMbarrier(ref change) => self.change_mbarrier(change, active)?,
            Op::ArriveAtCluster { releases } => self.arrive_at_cluster(releases, active)?,
            Op::WaitForCluster => return Ok(self.wait_for_cluster(active)),
            Op::FetchTexture(ref fetch) => self.fetch_texture(fetch, active)?,
            Op::AccessSurface(ref surface) => self.access_surface(surface, active)?,
            Op::Fence { scope, acquires, releases } if self.check => {
                self.block.order.fence(
                    self.warp.index,
                    self.warp.widen(active),
                    scope,
                    acquires,
                    releases,
                );
            }
            Op::Alloca { to, size, align } => self.alloca(to, size, align, active)?,
            Op::SaveStack(to) => self.save_stack(to, active),
            Op::RestoreStack(from) => self.restore_stack(from, active)?,
            Op::Sleep(time) => {
                self.worker.slept += u64::from(self.read(time)[first_lane(active)] as u32)
            }
            Op::Barrier(ref barrier) => return self.arrive(barrier, active),
            Op::Collective(ref collective) => return self.collective(collective, active),
            Op::Warpgroup(ref action) => return self.act_as_warpgroup(action, active),
            Op::BranchTable { index, ref targets } => {
                return self.branch_table(index, targets, active);
            }
            Op::Call(ref call) => return self.call(call, active),
            Op::Return if !self.path.calls.is_empty() => return Ok(self.return_to_caller(active)),
            Op::Return | Op::Exit => return Ok(self.exit(active)),
            Op::Trap => {
                let (kernel, thread) =
                    (&self.grid.setup.entry.info.name, self.who(first_lane(active)));
                return Err(self.fault(
                    FindingKind::Trap,
                    format!("`{kernel}` trapped in {thread}"),
                    "",
                ));
            }
            _ => {}
        }
        Ok(Flow::Next)
    }

    #[inline(always)]
    pub fn read(&self, source: Source) -> &Row {
        self.warp.registers.read(self.program, self.path.base, source)
    }

    #[inline(always)]
    pub fn write(&mut self, to: Reg, values: &Row, mask: Mask) {
        self.warp.registers.write(self.path.base, to, values, mask);
    }

    pub fn counts(&mut self) -> Option<&mut Counts> {
        self.worker.counts.get_mut(self.path.site(self.program) as usize)
    }

    #[inline(always)]
    pub fn compute(&mut self, compute: &Compute, active: Mask) {
        let (registers, program, base) = (&mut self.warp.registers, self.program, self.path.base);
        if self.worker.scratch.len() < compute.outputs.len() {
            self.worker.scratch.resize(compute.outputs.len(), [0; LANES]);
        }
        let outputs = &mut self.worker.scratch[..compute.outputs.len()];
        let read = |source| registers.read(program, base, source);
        let many: Vec<&Row>;
        let inputs: &[&Row] = match *compute.inputs {
            [a] => &[read(a)],
            [a, b] => &[read(a), read(b)],
            [a, b, c] => &[read(a), read(b), read(c)],
            ref sources => {
                many = sources.iter().copied().map(read).collect();
                &many
            }
        };
        (compute.operation.run)(inputs, outputs, active);
        let mut poisons = Vec::new();
        let poison = |source: &Source| registers.poison(base, *source);
        if registers.has_poison() && compute.inputs.iter().any(|source| poison(source).is_some()) {
            let given: Vec<_> = compute.inputs.iter().map(poison).collect();
            poisons = spread(compute, (inputs, &given), outputs, active);
        }
        for (&to, values) in compute.outputs.iter().zip(&*outputs) {
            registers.write(base, to, values, active);
        }
        for (&to, poison) in compute.outputs.iter().zip(&poisons) {
            registers.add_poison(base, to, poison, active);
        }
    }

    /// Sends the running path's lanes outside `staying` to `pc`, as a path of their own.
    pub fn keep_only(&mut self, staying: Mask, pc: Pc) {
        if staying != self.path.mask {
            let mut others = self.path.split_off(self.path.mask & !staying);
            others.go_to(self.program, pc);
            self.warp.paths.push(others);
        }
    }

    /// Keeps the active lanes that agree with the first on `row`, and gives its value. The other
    /// active lanes run the instruction again later.
    pub fn keep_first_group(&mut self, row: Row, active: Mask) -> u64 {
        let value = row[first_lane(active)];
        self.keep_only(active, self.path.pc + 1);
        self.keep_only(active & lanes_where(&row, |other| other == value), self.path.pc);
        value
    }

    #[inline(always)]
    fn branch(&mut self, target: Pc, active: Mask) -> Flow {
        self.keep_only(active, self.path.pc + 1);
        let (path, code) = (&mut self.path, &self.program.code);
        let loops_back = code[target as usize].rank <= code[path.pc as usize].rank;
        path.go_to(self.program, target);
        if loops_back {
            path.rank = code[target as usize].loop_rank;
            // An iteration that saw just what the last one saw is waiting for someone else.
            if let (seen @ 1.., before) = path.polls {
                path.polls = (0, seen);
                if seen == before {
                    (path.state, self.block.spun) = (State::Yielded, true);
                    return Flow::Suspend;
                }
            }
        }
        Flow::Jumped
    }

    fn branch_table(&mut self, index: Source, targets: &[Pc], active: Mask) -> Checked<Flow> {
        self.require_written(index, u32::MAX.into(), active, "decides a branch")?;
        let index =
            self.keep_first_group(self.read(index).map(|index| index as u32 as u64), active);
        match targets.get(index as usize) {
            Some(&target) => Ok(self.branch(target, self.path.mask)),
            None => Err(self.illegal(active, format!("takes branch {index} of {}", targets.len()))),
        }
    }

    fn exit(&mut self, active: Mask) -> Flow {
        self.keep_only(active, self.path.pc + 1);
        self.warp
            .departed
            .extend(self.path.last_store.filter(|_| self.check).map(|pc| (active, pc)));
        (self.warp.live, self.path.mask) = (self.warp.live & !active, 0);
        (self.block.moved, self.block.barriers.changed) = (true, true);
        Flow::Suspend
    }

    /// Notes what an atomic read saw, so that a loop which keeps seeing it can be told to wait.
    pub fn note_poll(&mut self, addresses: &Row, values: &[Reg], active: Mask) {
        let mut hash = self.path.polls.0;
        for row in values.iter().map(|&reg| self.read(Source::Register(reg))).chain([addresses]) {
            for lane in lanes(active) {
                hash = (hash.rotate_left(23) ^ row[lane]).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        }
        self.path.polls.0 = hash | 1;
        self.path.last_poll = Some(self.path.site(self.program));
    }

    #[inline(always)]
    fn special(&self, special: Special, active: Mask) -> Row {
        let setup = &self.grid.setup;
        let value = match special {
            Special::Thread(axis) => return self.grid.thread_ids[self.warp.index][axis],
            Special::OfLane(value) => return std::array::from_fn(|lane| value(lane as u64)),
            Special::BlockSize(axis) => setup.launch.block[axis].into(),
            Special::Block(axis) => self.block.id[axis],
            Special::GridSize(axis) => setup.launch.grid[axis].into(),
            Special::Cluster(axis) => self.block.id[axis] / u64::from(setup.cluster[axis]),
            Special::Clusters(axis) => (setup.launch.grid[axis] / setup.cluster[axis]).into(),
            Special::BlockInCluster(axis) => self.block.id[axis] % u64::from(setup.cluster[axis]),
            Special::ClusterSize(axis) => setup.cluster[axis].into(),
            Special::RankInCluster => self.peers.own_rank() as u64,
            Special::BlocksInCluster => self.peers.cluster_size() as u64,
            Special::HasClusters => {
                setup.launch.cluster.or(setup.entry.info.required_cluster).is_some().into()
            }
            Special::Warp => self.warp.index as u64,
            Special::WarpSlots => u64::from(setup.card.threads_per_multiprocessor) / LANES as u64,
            Special::Multiprocessor => self.block.rank % u64::from(setup.card.multiprocessors),
            Special::Multiprocessors => setup.card.multiprocessors.into(),
            Special::LaunchNumber => setup.launch_number,
            Special::Clock(shift) => (self.worker.steps + self.worker.slept) >> shift,
            Special::Timer(shift) => {
                let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
                (now.as_nanos() as u64 + self.worker.slept) >> shift
            }
            Special::Workspace(shift) => setup.workspace >> shift,
            Special::DynamicShared => setup.launch.shared_bytes.into(),
            Special::TotalShared => {
                (setup.entry.info.shared_bytes + setup.launch.shared_bytes).into()
            }
            Special::ActiveMask => active.into(),
            Special::Arguments => setup.arguments,
        };
        [value; LANES]
    }
}
