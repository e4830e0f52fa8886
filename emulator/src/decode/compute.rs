//! Instructions from registers to registers: the ALU's, moves, and address conversions.

use super::function::Decoder;
use super::memory::SPACES;
use super::operands::{ADDRESS, width_of};
use crate::alu::{self, Operation, lift};
use crate::memory::layout;
use crate::opcode::Type;
use crate::program::{Compute, Op, Reg, Source, Space, Spread};
use crate::ptx::{Form, Operand, Parsed, Term};
use crate::row::{LANES, Width};

fn spread_of(opcode: &str) -> Spread {
    let mut parts = opcode.split('.');
    let name = parts.next().unwrap_or_default();
    let is_plain_integer = parts.all(|part| {
        matches!(part, "lo" | "wide") || (Type::parse(part).is_some() && !part.contains('f'))
    });
    match name {
        "and" | "or" | "xor" | "not" | "lop3" | "shl" | "shr" | "shf" | "prmt" | "bfe" | "bfi"
        | "brev" | "selp" | "szext" => Spread::Bits,
        "cvt" if is_plain_integer => Spread::Bits,
        "add" | "sub" | "mul" | "mad" | "neg" if is_plain_integer => Spread::Upward,
        _ => Spread::Whole,
    }
}

/// Copies `count` registers.
pub(super) fn copy(width: Width, count: usize) -> Operation {
    let operation = Operation::from_rows(vec![width; count], count, |inputs, outputs, _| {
        outputs.iter_mut().zip(inputs).for_each(|(output, input)| *output = **input);
    });
    Operation { is_copy: true, ..operation }
}

/// Joins `parts` registers of `bits` bits each into one, lowest first.
pub(super) fn pack(bits: u8, parts: usize) -> Operation {
    Operation::from_rows(vec![Width { bits, float: false }; parts], 1, move |inputs, outputs, _| {
        outputs[0] = [0; LANES];
        for (part, input) in inputs.iter().enumerate() {
            for (packed, value) in outputs[0].iter_mut().zip(*input) {
                *packed |= (value & u64::MAX >> (64 - bits)) << (part * usize::from(bits));
            }
        }
    })
}

/// The inverse of [`pack`].
pub(super) fn unpack(bits: u8, parts: usize) -> Operation {
    let whole = Width { bits: bits * parts as u8, float: false };
    Operation::from_rows(vec![whole], parts, move |inputs, outputs, _| {
        for (part, output) in outputs.iter_mut().enumerate() {
            let shift = part * usize::from(bits);
            *output = inputs[0].map(|packed| packed >> shift & u64::MAX >> (64 - bits));
        }
    })
}

impl<'a> Decoder<'a> {
    /// Binds `operation` to `operands`: the first is its outputs and the others are its inputs.
    pub fn bind(
        &mut self,
        operation: Operation,
        operands: &'a [Operand<'a>],
        spread: Spread,
    ) -> Parsed<Compute> {
        let (first, others) = operands.split_first().ok_or_else(|| self.wrong_operands())?;
        let terms: Vec<&Term> = others.iter().flat_map(|operand| &operand.terms).collect();
        if terms.len() + usize::from(operation.reads_carry) != operation.inputs.len()
            || others.iter().any(|operand| operand.form != Form::Plain)
        {
            return Err(self.wrong_operands());
        }
        let inputs =
            terms.iter().zip(&operation.inputs).map(|(term, &width)| self.source(term, width));
        let mut inputs = inputs.collect::<Parsed<Vec<_>>>()?;
        inputs.extend(operation.reads_carry.then_some(Source::Register(Reg::CARRY)));
        let named = operation.outputs - usize::from(operation.writes_carry);
        let mut outputs = self.outputs(first, named)?.into_vec();
        outputs.extend(operation.writes_carry.then_some(Reg::CARRY));
        Ok(Compute { operation, inputs: inputs.into(), outputs: outputs.into(), spread })
    }

    fn compute(&mut self, operation: Operation, spread: Spread) -> Parsed<Op> {
        self.bind(operation, &self.statement.operands, spread).map(Op::Compute)
    }

    pub fn arithmetic(&mut self) -> Parsed<Op> {
        let operands = &self.statement.operands;
        let shape: Vec<usize> = operands.iter().map(|operand| operand.terms.len()).collect();
        let operation = self.need(|opcode| alu::decode(opcode, &shape))?;
        if operation.whole_warp {
            let compute = self.bind(operation, operands, Spread::Bits)?;
            return Ok(self.whole_warp(compute));
        }
        self.compute(operation, spread_of(self.statement.opcode))
    }

    pub fn mov(&mut self) -> Parsed<Op> {
        self.opcode.take_any(&["v2", "v4"]);
        let (width, [to, from]) = (width_of(self.need_type()?), self.operands()?);
        let operation = match (to.terms.len(), from.terms.len()) {
            (to @ 1..=4, from) if to == from => copy(width, to),
            (1, parts @ (2 | 4)) if width.bits >= 16 => pack(width.bits / parts as u8, parts),
            (parts @ (2 | 4), 1) if width.bits >= 16 => unpack(width.bits / parts as u8, parts),
            _ => return Err(self.wrong_operands()),
        };
        self.compute(operation, Spread::Bits)
    }

    /// The space that an address instruction names. Kernel parameters lie in global memory.
    fn named_space(&mut self) -> Parsed<Space> {
        match self.opcode.take_any(&["param", "param::entry"]) {
            Some(_) => Ok(Space::Global),
            None => self.need(|opcode| opcode.take_from(SPACES)),
        }
    }

    pub fn convert_address(&mut self) -> Parsed<Op> {
        let (from_generic, space) = (self.opcode.take("to"), self.named_space()?);
        self.need(|opcode| opcode.take_any(&["u64", "u32"]))?;
        let operation = match layout::window(space) {
            Some(window) => {
                let window = if from_generic { 0 } else { window };
                lift(move |address: u32| window | u64::from(address))
            }
            None => copy(ADDRESS, 1),
        };
        self.compute(operation, Spread::Bits)
    }

    pub fn test_space(&mut self) -> Parsed<Op> {
        let test = if self.opcode.take("const") {
            alu::lift_slow(|address: u64| address & layout::CONSTANT != 0)
        } else if self.opcode.take_any(&["shared", "shared::cta"]).is_some() {
            alu::lift_slow(|address: u64| {
                layout::space_of(address) == Space::Shared && layout::peer_of(address).is_none()
            })
        } else {
            let space = self.named_space()?;
            alu::lift_slow(move |address: u64| layout::space_of(address) == space)
        };
        self.compute(test, Spread::Whole)
    }
}
