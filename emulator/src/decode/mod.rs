//! The syntax tree to a [`Program`]. Everything that the emulator lacks is refused here.

mod cluster;
mod compute;
mod control;
mod entry;
mod function;
mod matrix;
mod mbarrier;
mod memory;
mod operands;
mod rank;
mod registers;
mod transfer;
mod variables;
mod warp;
mod warpgroup;

pub(crate) use variables::initialize;

use crate::Card;
use crate::program::{Program, SourceMap};
use crate::ptx::{Module, Parsed};

/// Decodes `module`, parsed from `text`. `addresses` has the address of each global and constant
/// variable, by its number.
pub(crate) fn decode(
    text: &str,
    module: &Module,
    addresses: &[u64],
    card: &Card,
) -> Parsed<Program> {
    let mut program = Program { source: SourceMap::new(text, module), ..Program::default() };
    let mut constants = rustc_hash::FxHashMap::default();
    let mut uses = Vec::new();
    for function in &module.functions {
        uses.push(function::decode(module, function, addresses, &mut program, &mut constants)?);
    }
    program.entries = entry::describe_all(module, &program, &uses, card)?;
    Ok(program)
}
