//! A warp, and the paths that its lanes take through the code.

use super::bulk::BulkGroups;
use super::copy::Copies;
use super::grid::Grid;
use super::local::LocalMemory;
use super::registers::RegisterFile;
use crate::check::Products;
use crate::memory::layout::STACK_START;
use crate::program::{Body, Pc, Program, Reg};
use crate::row::{LANES, Mask};

/// Lanes that are at the same instruction, by the same calls.
#[derive(Clone, Default)]
pub(super) struct Path {
    pub pc: Pc,
    pub mask: Mask,
    /// See [`Instruction::rank`](crate::program::Instruction::rank).
    pub rank: u32,
    pub function: usize,
    /// The first row of its frame.
    pub base: usize,
    pub calls: Vec<Caller>,
    pub state: State,
    /// A hash of what its atomic reads have seen in this iteration of a loop, and in the last.
    pub polls: (u64, u64),
    /// The last of those reads.
    pub last_poll: Option<Pc>,
    /// How many turns it has used up while other paths could have run.
    pub turns: u32,
    /// Where in the kernel's own code it last stored to shared or global memory.
    pub last_store: Option<Pc>,
}

/// A call that has not returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Caller {
    pub pc: Pc,
    pub rank: u32,
    pub function: usize,
    pub base: usize,
    /// The innermost call from the user's code.
    pub site: Pc,
    /// The bytes of local memory so far that a card would keep in registers.
    pub uncounted: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Ready,
    /// It lets the warp's other paths run first.
    Yielded,
    AtBarrier(usize),
    AtClusterBarrier,
    AtCollective,
    AtWarpgroup,
    /// It waits until it can have this many.
    WantsRegisters(u32),
}

impl Path {
    /// The instruction that a report should blame.
    #[inline]
    pub fn site(&self, program: &Program) -> Pc {
        match self.calls.last() {
            Some(caller) if program.code[self.pc as usize].line.in_library => caller.site,
            _ => self.pc,
        }
    }

    /// Where it is in the kernel's own code.
    #[inline]
    pub fn outer_pc(&self) -> Pc {
        self.calls.first().map_or(self.pc, |caller| caller.pc)
    }

    #[inline]
    pub fn go_to(&mut self, program: &Program, pc: Pc) {
        (self.pc, self.rank, self.state) = (pc, program.code[pc as usize].rank, State::Ready);
    }

    /// Takes the lanes of `mask` out into a path of their own.
    pub fn split_off(&mut self, mask: Mask) -> Path {
        self.mask &= !mask;
        Path { mask, ..self.clone() }
    }

    fn ranks(&self) -> impl Iterator<Item = u32> {
        self.calls.iter().map(|caller| caller.rank).chain([self.rank])
    }
}

pub(super) struct Warp {
    pub index: usize,
    /// The lanes that have not exited.
    pub live: Mask,
    /// Every path but the one that is running.
    pub paths: Vec<Path>,
    /// Lanes that have exited, with their last store.
    pub departed: Vec<(Mask, Pc)>,
    pub registers: RegisterFile,
    pub local: LocalMemory,
    pub copies: Copies,
    pub bulk_groups: BulkGroups,
    /// The lanes that have arrived at the cluster's barrier since it last opened.
    pub at_cluster_barrier: Mask,
    pub products: Products,
    /// The registers that a card gives each lane, if that is known.
    pub register_count: Option<u32>,
}

impl Warp {
    pub fn new(index: usize, check: bool) -> Warp {
        let (live, paths, departed, registers, copies) = Default::default();
        let (bulk_groups, at_cluster_barrier, local) =
            (BulkGroups::default(), 0, LocalMemory::new(check));
        Warp {
            index,
            live,
            paths,
            departed,
            registers,
            local,
            copies,
            bulk_groups,
            at_cluster_barrier,
            products: Products::default(),
            register_count: None,
        }
    }

    pub fn restart(&mut self, grid: &Grid) {
        let (program, number) = (grid.setup.program, grid.setup.entry.function);
        let function = &program.functions[number];
        let Body::Code(code) = &function.body else { unreachable!("an entry has a body") };
        let threads = (grid.threads_per_block - self.index * LANES).min(LANES);
        self.live = Mask::MAX >> (LANES - threads);
        self.paths.push(Path {
            pc: code.start,
            mask: self.live,
            function: number,
            ..Path::default()
        });
        self.departed.clear();
        self.copies.clear();
        self.bulk_groups.clear();
        self.at_cluster_barrier = 0;
        (self.products, self.register_count) = (Products::default(), grid.setup.entry.registers);
        self.registers.restart(function.rows);
        let start = STACK_START.next_multiple_of(function.frame_align);
        let end = start + function.frame_bytes;
        self.registers.write(0, Reg::FRAME, &[start; LANES], Mask::MAX);
        self.registers.write(0, Reg::STACK, &[end; LANES], Mask::MAX);
        if function.frame_bytes > 0 {
            (0..LANES).for_each(|lane| self.local.allocate(lane, start..end));
        }
    }

    /// `mask`, or every lane if it has all that are live.
    pub fn widen(&self, mask: Mask) -> Mask {
        if self.live & !mask == 0 { Mask::MAX } else { mask }
    }

    pub fn has_ready_path(&self) -> bool {
        self.paths.iter().any(|path| path.state == State::Ready)
    }

    /// Takes the ready path that is furthest behind, joined by all others at the same place.
    pub fn next_path(&mut self) -> Option<Path> {
        let ready = self.paths.iter().enumerate().filter(|(_, path)| path.state == State::Ready);
        let (index, _) = ready.min_by(|(_, a), (_, b)| a.ranks().cmp(b.ranks()))?;
        let mut path = self.paths.swap_remove(index);
        self.paths.retain(|other| {
            let joins =
                other.state == State::Ready && other.pc == path.pc && other.calls == path.calls;
            if joins {
                path.mask |= other.mask;
                path.last_store = path.last_store.min(other.last_store);
            }
            !joins
        });
        Some(path)
    }
}
