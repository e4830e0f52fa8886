//! Decoded instructions.

use super::{BulkCopy, Line, Pc, Special, SurfaceAccess, TextureFetch, mbarrier, warpgroup};
use crate::alu::Operation;
use crate::check::Progress;
use crate::row::Mask;

/// Bytes that one thread loads closer together than this may be parts of one value.
pub(crate) const NEIGHBOURHOOD: u64 = 128;

/// A row of the current frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reg(pub u32);

impl Reg {
    /// The local address of the frame.
    pub const FRAME: Reg = Reg(0);
    /// The local address past the frame and its `alloca`s.
    pub const STACK: Reg = Reg(1);
    pub const CARRY: Reg = Reg(2);
    /// Where results for `_` go.
    pub const SINK: Reg = Reg(3);
    /// The first row for the program's own registers.
    pub const FIRST_FREE: Reg = Reg(4);
}

/// Where an input comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Register(Reg),
    Constant(u32),
}

impl Source {
    pub fn register(self) -> Option<Reg> {
        if let Source::Register(reg) = self { Some(reg) } else { None }
    }
}

pub(crate) struct Instruction {
    pub op: Op,
    /// The predicate, and whether it is negated.
    pub guard: Option<(Reg, bool)>,
    /// Whether split lanes can meet again here.
    pub is_join: bool,
    /// Whether it stands for its PTX instruction in counts; helpers that prepare operands do not.
    pub is_counted: bool,
    /// Its place in an order in which loops are contiguous. Lanes at the lowest rank run first.
    pub rank: u32,
    /// The rank of lanes that loop back to here, which wait for the rest of the iteration.
    pub loop_rank: u32,
    pub line: Line,
}

pub(crate) enum Op {
    Nothing,
    Compute(Compute),
    Special(Reg, Special),
    /// The address of a shared variable, which depends on the kernel.
    SharedAddress(Reg, usize),
    LoadParameter {
        to: Box<[Reg]>,
        element: Element,
        offset: usize,
    },
    Load {
        access: Access,
        to: Box<[Reg]>,
    },
    Store {
        access: Access,
        from: Box<[Source]>,
    },
    Atomic(Box<Atomic>),
    CopyAsync(Box<CopyAsync>),
    CommitCopies,
    /// Waits until at most this many groups of copies are in flight.
    WaitForCopies(u32),
    /// Completes every copy, committed or not.
    FinishCopies,
    CopyBulk(Box<BulkCopy>),
    CommitBulk,
    /// Waits until all but this many groups of bulk copies have got this far.
    WaitForBulk(u32, Progress),
    /// Shows the copy engine the plain writes to shared memory that come before it.
    FenceProxy,
    ChangeMbarrier(Box<mbarrier::Change>),
    ArriveAtCluster {
        releases: bool,
    },
    WaitForCluster,
    FetchTexture(Box<TextureFetch>),
    AccessSurface(Box<SurfaceAccess>),
    Fence {
        scope: Scope,
        acquires: bool,
        releases: bool,
    },
    Barrier(Box<Barrier>),
    Collective(Box<Collective>),
    Warpgroup(Box<warpgroup::Action>),
    Branch(Pc),
    BranchTable {
        index: Source,
        targets: Box<[Pc]>,
    },
    Call(Box<Call>),
    Alloca {
        to: Reg,
        size: Source,
        align: u64,
    },
    SaveStack(Reg),
    RestoreStack(Source),
    Sleep(Source),
    Return,
    Exit,
    Trap,
}

impl Op {
    /// The data that it reads, and the registers that it writes. Addresses are left out, as are a
    /// product's operands.
    pub fn values(&self) -> (&[Source], &[Reg]) {
        use std::slice::from_ref;
        match self {
            Op::Compute(compute) => (&compute.inputs, &compute.outputs),
            Op::Collective(at) if let Some(compute) = &at.compute => {
                (&compute.inputs, &compute.outputs)
            }
            Op::Load { to, .. } | Op::LoadParameter { to, .. } => (&[], to),
            Op::Store { from, .. } => (from, &[]),
            Op::Atomic(atomic) => (&atomic.operands, &atomic.to),
            Op::Special(to, _) | Op::SharedAddress(to, _) | Op::SaveStack(to) => {
                (&[], from_ref(to))
            }
            Op::Alloca { to, .. } => (&[], from_ref(to)),
            Op::ChangeMbarrier(change) => (&[], change.state.as_slice()),
            Op::Barrier(barrier) if let Some((_, to, _)) = &barrier.reduction => {
                (&[], from_ref(to))
            }
            Op::FetchTexture(fetch) => (&fetch.position, &fetch.to),
            Op::AccessSurface(surface) => (&surface.store_from, &surface.load_to),
            _ => (&[], &[]),
        }
    }
}

pub(crate) struct Compute {
    pub operation: Operation,
    pub inputs: Box<[Source]>,
    pub outputs: Box<[Reg]>,
    pub spread: Spread,
}

/// How never-written bits of the inputs reach the outputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spread {
    /// Bits are moved or masked, as in a copy.
    Bits,
    /// Each bit affects those above it, as in a sum.
    Upward,
    /// Each bit affects all.
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Generic,
    Global,
    Shared,
    Local,
}

/// Who an access or fence is atomic or ordered for. A launch has one device, so `.sys` is `.gpu`.
/// `.cluster` counts as `.gpu` too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Block,
    Grid,
}

/// The unit that a memory instruction moves to or from each register.
#[derive(Clone, Copy)]
pub(crate) struct Element {
    pub bytes: u8,
    pub signed: bool,
}

impl Element {
    /// The bits of a register that it takes.
    #[inline(always)]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - 8 * self.bytes)
    }

    /// The element in the low bits of `value`, extended to 64 by its signedness.
    #[inline(always)]
    pub fn extend(self, value: u64) -> u64 {
        let spare = 64 - 8 * self.bytes;
        if self.signed { ((value << spare) as i64 >> spare) as u64 } else { value & self.mask() }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub space: Space,
    pub base: Source,
    pub offset: u64,
    pub element: Element,
    /// The bytes that each lane touches, and their alignment.
    pub size: u8,
    /// The lanes that take part, if they are active.
    pub lanes: Mask,
    /// `None` for a plain access.
    pub scope: Option<Scope>,
    pub acquires: bool,
    pub releases: bool,
    /// A load beside others from the same pointer, as when a struct is copied.
    pub has_neighbours: bool,
    /// Part of a load-then-CAS loop, or a bitwise atomic: either may mean only some bytes of its word.
    pub in_cas_loop: bool,
}

impl Access {
    /// An access by all lanes that orders nothing.
    pub fn plain(space: Space, base: Source, element: Element, size: u8) -> Access {
        let (offset, scope, acquires, releases, has_neighbours, in_cas_loop) = Default::default();
        let lanes = Mask::MAX;
        Access {
            space,
            base,
            offset,
            element,
            size,
            lanes,
            scope,
            acquires,
            releases,
            has_neighbours,
            in_cas_loop,
        }
    }

    /// The bytes that must be in bounds. The word round a buffer's last byte may stick out of it.
    pub fn bounded_size(&self) -> u8 {
        if self.in_cas_loop && self.size == 4 { 1 } else { self.size }
    }
}

pub(crate) struct Atomic {
    pub access: Access,
    pub update: Update,
    /// One for each element; for a CAS, the expected elements and then the new ones.
    pub operands: Box<[Source]>,
    pub to: Box<[Reg]>,
}

pub(crate) enum Update {
    Exchange,
    CompareAndSwap,
    /// Combines the old value with the operand.
    Integer(fn(u64, u64) -> u64),
    /// The same by an ALU operation, which can differ between global and shared memory.
    Float {
        global: Operation,
        shared: Operation,
    },
}

pub(crate) struct CopyAsync {
    pub to: Access,
    pub from: Access,
    /// How many bytes are read; the rest are zero.
    pub read_size: Source,
}

pub(crate) struct Barrier {
    pub id: Source,
    /// `None` for the whole block.
    pub threads: Option<Source>,
    pub waits: bool,
    /// Whether a warp's lanes must all arrive by this very instruction.
    pub aligned: bool,
    pub reduction: Option<(Reduction, Reg, Source)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Reduction {
    Count,
    All,
    Any,
}

/// An operation over lanes that wait for each other.
pub(crate) struct Collective {
    /// Lanes meet only at instructions with the same opcode.
    pub opcode: Box<str>,
    pub members: Source,
    /// `None` for `bar.warp.sync`, the one that orders memory.
    pub compute: Option<Compute>,
    pub is_shuffle: bool,
}

impl Collective {
    pub fn is_like(&self, other: &Collective) -> bool {
        let inputs = |collective: &Self| collective.compute.as_ref().map(|c| c.inputs.len());
        self.opcode == other.opcode && inputs(self) == inputs(other)
    }
}

pub(crate) struct Call {
    /// The callee's address.
    pub target: Source,
    pub arguments: Vec<Slot>,
    pub results: Vec<Slot>,
}

/// Where an argument or a result is.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Frame { offset: u64, size: u64 },
    Value(Source),
}
