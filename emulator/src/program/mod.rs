//! A module in the form that runs: decoded once, with operands as row numbers.

pub(crate) mod mbarrier;
mod op;
mod source;
mod special;
mod transfer;
pub(crate) mod warpgroup;

pub(crate) use op::*;
pub(crate) use source::{Line, SourceMap};
pub(crate) use special::Special;
pub(crate) use transfer::*;

use crate::KernelInfo;
use crate::row::Row;

/// An index into [`Program::code`].
pub(crate) type Pc = u32;

#[derive(Default)]
pub(crate) struct Program {
    /// The instructions of every function.
    pub code: Vec<Instruction>,
    /// Literals and addresses, each in all lanes.
    pub constants: Vec<Row>,
    pub functions: Vec<Function>,
    pub entries: Vec<Entry>,
    pub source: SourceMap,
}

#[derive(Default)]
pub(crate) struct Function {
    pub name: String,
    pub body: Body,
    /// The rows of one frame.
    pub rows: usize,
    /// The local memory of one frame: its variables, then parameters and arguments.
    pub frame_bytes: u64,
    pub frame_align: u64,
    /// The part of the frame that a card also keeps in memory.
    pub local_bytes: u64,
    pub parameters: Vec<Slot>,
    pub results: Vec<Slot>,
}

#[derive(Clone, Default)]
pub(crate) enum Body {
    Code(std::ops::Range<Pc>),
    Runtime(Runtime),
    /// Declared and never used.
    #[default]
    Missing,
}

/// A function that the driver supplies.
#[derive(Clone, Copy)]
pub(crate) enum Runtime {
    Printf,
    AssertFail,
    Malloc,
    Free,
}

impl Runtime {
    pub fn named(name: &str) -> Option<Runtime> {
        match name {
            "vprintf" => Some(Runtime::Printf),
            "__assertfail" => Some(Runtime::AssertFail),
            "malloc" => Some(Runtime::Malloc),
            "free" => Some(Runtime::Free),
            _ => None,
        }
    }
}

/// A kernel, with what it needs through every function that it can reach.
pub(crate) struct Entry {
    pub info: KernelInfo,
    pub function: usize,
    pub shared: Vec<SharedArray>,
    /// Where dynamic shared memory starts.
    pub shared_end: u32,
    /// The stack that it needs without recursion or `alloca`.
    pub stack_bytes: u64,
    /// The registers that each thread starts with, if its directives fix that.
    pub registers: Option<u32>,
}

/// A shared variable's place in a block's memory.
#[derive(Clone)]
pub(crate) struct SharedArray {
    /// Its number among the module's variables.
    pub variable: usize,
    pub name: String,
    pub offset: u32,
    /// `None` if the launch sets it.
    pub size: Option<u32>,
}

/// What a call costs on the stack besides the callee's variables: a return address, aligned.
pub(crate) const CALL_BYTES: u64 = 16;

impl Program {
    /// The instructions that can run straight after `pc` in its function.
    pub fn successors(&self, pc: Pc) -> impl Iterator<Item = Pc> {
        let instruction = &self.code[pc as usize];
        let (targets, goes_on) = match &instruction.op {
            Op::Branch(target) => (std::slice::from_ref(target), false),
            Op::BranchTable { targets, .. } => (&targets[..], false),
            Op::Return | Op::Exit | Op::Trap => (&[][..], false),
            _ => (&[][..], true),
        };
        targets.iter().copied().chain((goes_on || instruction.guard.is_some()).then_some(pc + 1))
    }

    /// Whether `to` can run after `from` in one call of their function.
    pub fn reaches(&self, from: Pc, to: Pc) -> bool {
        let (mut seen, mut open) = (rustc_hash::FxHashSet::default(), vec![from]);
        while let Some(pc) = open.pop() {
            open.extend(self.successors(pc).filter(|&next| seen.insert(next)));
        }
        seen.contains(&to)
    }
}
