//! Decoding of one function, and the table of instruction families.

use super::entry::Uses;
use super::memory::AccessPatterns;
use super::rank;
use super::registers::Registers;
use crate::PtxError;
use crate::opcode::{Opcode, Type};
use crate::program::{self, Body, Instruction, Line, Op, Pc, Program, Reg, Runtime};
use crate::ptx::{Atom, Function, Module, Operand, Parsed, Statement};
use rustc_hash::FxHashMap;

/// The alignment of a frame's parameters and arguments, the most that an access needs.
const PARAMETER_ALIGN: u64 = 32;

pub(super) struct Decoder<'a> {
    pub module: &'a Module<'a>,
    pub function: &'a Function<'a>,
    pub addresses: &'a [u64],
    pub program: &'a mut Program,
    /// The row of [`Program::constants`] that holds each value.
    pub constants: &'a mut FxHashMap<u64, u32>,
    pub registers: Registers,
    pub patterns: AccessPatterns<'a>,
    pub uses: Uses,
    /// Where parameters and arguments start in the frame.
    pub parameter_base: u64,
    pub frame_align: u64,
    pub statement: &'a Statement<'a>,
    pub opcode: Opcode<'a>,
    guard: Option<(Reg, bool)>,
    line: Line,
}

/// Appends `function` to `program`.
pub(super) fn decode<'a>(
    module: &'a Module<'a>,
    function: &'a Function<'a>,
    addresses: &'a [u64],
    program: &'a mut Program,
    constants: &'a mut FxHashMap<u64, u32>,
) -> Parsed<Uses> {
    let name = function.name.into();
    if !function.has_body {
        let body = Runtime::named(function.name).map_or(Body::Missing, Body::Runtime);
        program.functions.push(program::Function { name, body, ..Default::default() });
        return Ok(Uses::default());
    }
    let (at, operands) = (function.at, Vec::new());
    let last = Statement { at, scope: 0, location: None, guard: None, opcode: "ret", operands };
    let mut decoder = Decoder {
        module,
        function,
        addresses,
        program,
        constants,
        registers: Registers::new(function),
        patterns: AccessPatterns::new(function),
        uses: Uses::default(),
        parameter_base: function.local_bytes.next_multiple_of(PARAMETER_ALIGN),
        frame_align: PARAMETER_ALIGN,
        statement: &last,
        opcode: Opcode::new(""),
        guard: None,
        line: Line::default(),
    };
    let (parameters, results) = match function.is_entry {
        true => Default::default(),
        false => (decoder.slots(&function.parameters)?, decoder.slots(&function.results)?),
    };
    let mut starts = Vec::new();
    for (index, statement) in function.statements.iter().chain([&last]).enumerate() {
        starts.push(decoder.program.code.len() as Pc);
        decoder.statement(statement)?;
        decoder.registers.finish_statement(index);
    }
    let Decoder { program, registers, uses, parameter_base, frame_align, .. } = decoder;
    let code = starts[0]..program.code.len() as Pc;
    for instruction in &mut program.code[code.start as usize..] {
        let labels = match &mut instruction.op {
            Op::Branch(label) => std::slice::from_mut(label),
            Op::BranchTable { targets, .. } => targets,
            _ => continue,
        };
        labels.iter_mut().for_each(|label| *label = starts[function.labels[*label as usize]]);
    }
    rank::assign(program, code.clone());
    program.functions.push(program::Function {
        name,
        body: Body::Code(code),
        rows: registers.rows(),
        frame_bytes: parameter_base + function.call_parameter_bytes,
        frame_align,
        local_bytes: function.local_bytes,
        parameters,
        results,
    });
    Ok(uses)
}

impl<'a> Decoder<'a> {
    fn statement(&mut self, statement: &'a Statement<'a>) -> Parsed<()> {
        self.statement = statement;
        self.opcode = Opcode::new(statement.opcode);
        self.line = self.program.source.line_of(statement);
        self.guard = match statement.guard {
            Some(term) if term.offset == 0 && matches!(term.atom, Atom::Register(_)) => {
                Some((self.target(&term)?, term.negated))
            }
            Some(term) => return Err(term.at.error("a guard must be a declared predicate")),
            None => None,
        };
        let op = self.family()?;
        if !self.opcode.rest().is_empty() {
            return Err(self.unsupported());
        }
        self.push(op, true);
        Ok(())
    }

    fn family(&mut self) -> Parsed<Op> {
        let name = self.opcode.name;
        match name {
            "mov" => self.mov(),
            "cvta" => self.convert_address(),
            "isspacep" => self.test_space(),
            "ld" | "ldu" => self.load(),
            "st" => self.store(),
            "atom" | "red" => self.atomic(),
            "cp" => self.copy_async(),
            "fence" | "membar" if self.opcode.take("proxy") => self.proxy_fence(),
            "fence" | "membar" => self.fence(),
            "ldmatrix" | "stmatrix" => self.move_matrices(),
            "wmma" if !self.opcode.rest().contains(&"mma") => self.move_fragment(),
            "wgmma" | "setmaxnreg" => self.warpgroup(),
            "barrier" if self.opcode.take("cluster") => self.cluster_barrier(),
            "mapa" | "getctarank" => self.cluster_address(),
            "tex" => self.fetch_texture(),
            "suld" | "sust" => self.access_surface(),
            "bar" | "barrier" => self.barrier(),
            "mbarrier" => self.mbarrier(),
            "shfl" => self.shuffle(),
            "vote" => self.vote(),
            "match" => self.match_lanes(),
            "redux" => self.reduce(),
            "elect" => self.elect(),
            "activemask" => self.active_mask(),
            "bra" => self.branch(),
            "brx" => self.branch_table(),
            "call" => self.call(),
            "alloca" | "stacksave" | "stackrestore" => self.stack(),
            "nanosleep" => self.sleep(),
            "ret" | "exit" | "trap" | "brkpt" => self.leave(),
            "prefetch" | "prefetchu" | "applypriority" | "pmevent" | "griddepcontrol"
            | "createpolicy" => self.hint(),
            _ => self.arithmetic(),
        }
    }

    /// Emits an operation that prepares for the statement's own.
    pub fn emit(&mut self, op: Op) {
        self.push(op, false);
    }

    fn push(&mut self, op: Op, is_counted: bool) {
        let Decoder { guard, line, .. } = *self;
        let (is_join, rank, loop_rank) = (false, 0, 0);
        self.program.code.push(Instruction {
            op,
            guard,
            is_join,
            is_counted,
            rank,
            loop_rank,
            line,
        });
    }

    pub fn unsupported(&self) -> PtxError {
        let Statement { at, opcode, .. } = self.statement;
        at.error(format!("the emulator has no instruction `{opcode:.100}`"))
    }

    /// Unwraps a modifier that the instruction must have.
    pub fn need<T>(&mut self, take: impl FnOnce(&mut Opcode<'a>) -> Option<T>) -> Parsed<T> {
        take(&mut self.opcode).ok_or_else(|| self.unsupported())
    }

    pub fn need_type(&mut self) -> Parsed<Type> {
        self.need(Opcode::take_type)
    }

    pub fn need_all(&mut self, modifiers: &[&str]) -> Parsed<()> {
        self.need(|opcode| modifiers.iter().all(|modifier| opcode.take(modifier)).then_some(()))
    }

    /// The operands, which must number `N`.
    pub fn operands<const N: usize>(&self) -> Parsed<&'a [Operand<'a>; N]> {
        self.statement.operands[..].try_into().map_err(|_| self.wrong_operands())
    }

    pub fn wrong_operands(&self) -> PtxError {
        let Statement { at, opcode, .. } = self.statement;
        at.error(format!("`{opcode:.100}` does not take these operands"))
    }
}
