//! `wgmma` and `setmaxnreg`.

use super::compute::copy;
use super::function::Decoder;
use super::operands::{ADDRESS, WORD};
use crate::alu::WideProduct;
use crate::program::warpgroup::{Action, InShared, Left, Multiply};
use crate::program::{Compute, Op, Spread};
use crate::ptx::{Operand, Parsed};
use crate::row::Lane;

impl<'a> Decoder<'a> {
    pub fn warpgroup(&mut self) -> Parsed<Op> {
        self.need_all(&["sync", "aligned"])?;
        let names: &[&str] = match self.opcode.name {
            "wgmma" => &["mma_async", "fence", "commit_group", "wait_group"],
            _ => &["dec", "inc"],
        };
        let name = self.need(|opcode| opcode.take_any(names))?;
        // The lanes of a warp meet first, and then the warps.
        let (inputs, outputs) = Default::default();
        let nothing = Compute { operation: copy(WORD, 0), inputs, outputs, spread: Spread::Bits };
        let meeting = self.whole_warp(nothing);
        self.emit(meeting);
        let action = match (name, &self.statement.operands[..]) {
            ("mma_async", operands) => Action::Multiply(self.multiply(operands)?),
            ("fence", []) => Action::Fence,
            ("commit_group", []) => Action::Commit,
            ("wait_group", [groups]) => Action::Wait(self.immediate(groups)? as u32),
            ("dec", [count]) => Action::Shrink(self.register_count(count)?),
            ("inc", [count]) => Action::Grow(self.register_count(count)?),
            _ => return Err(self.wrong_operands()),
        };
        Ok(Op::Warpgroup(Box::new(action)))
    }

    fn register_count(&mut self, operand: &'a Operand<'a>) -> Parsed<u32> {
        self.need_all(&["u32"])?;
        match self.immediate(operand)? {
            count @ 24..=256 if count.is_multiple_of(8) => {
                self.uses.most_registers = self.uses.most_registers.max(count as u32);
                Ok(count as u32)
            }
            _ => Err(operand.at.error("expected a multiple of 8 from 24 to 256")),
        }
    }

    fn multiply(&mut self, operands: &'a [Operand<'a>]) -> Parsed<Multiply> {
        let mut product = self.need(WideProduct::take)?;
        let [sums, a, b, accumulates, options @ ..] = operands else {
            return Err(self.wrong_operands());
        };
        let a_is_shared = a.terms.len() == 1;
        let mut options = options.iter();
        // Whether the next option, if the instruction has it, is `on` and not `off`.
        let mut option = |is_there: bool, [off, on]: [i64; 2]| {
            if !is_there {
                return Ok(false);
            }
            let operand = options.next().ok_or_else(|| self.wrong_operands())?;
            match self.immediate(operand)? as i64 {
                value if value == off || value == on => Ok(value == on),
                _ => Err(operand.at.error(format!("expected {off} or {on}"))),
            }
        };
        product.negates =
            option(product.can_negate(), [1, -1])? != option(product.can_negate(), [1, -1])?;
        let a_is_transposed = option(product.can_transpose() && a_is_shared, [0, 1])?;
        let b_is_transposed = option(product.can_transpose(), [0, 1])?;
        if options.next().is_some() {
            return Err(self.wrong_operands());
        }
        Ok(Multiply {
            sums: self.outputs(sums, product.registers())?,
            product,
            a: match a_is_shared {
                true => Left::Shared(self.in_shared(a, a_is_transposed)?),
                false => Left::Registers(self.inputs(a, 4, WORD)?),
            },
            b: self.in_shared(b, b_is_transposed)?,
            accumulates: self.input(accumulates, bool::WIDTH)?,
        })
    }

    fn in_shared(&mut self, descriptor: &'a Operand<'a>, is_transposed: bool) -> Parsed<InShared> {
        Ok(InShared { descriptor: self.input(descriptor, ADDRESS)?, is_transposed })
    }
}
