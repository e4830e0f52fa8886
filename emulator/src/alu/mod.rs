//! The instructions that compute registers from registers.
//!
//! Forms that ordinary code is full of are lifted from typed closures, which vectorise. All others
//! share a few closures that take their types and modifiers as run-time values, which compile quickly.

/// Expands `$body` once for each listed type, with `$T` naming it; other types give `None`.
macro_rules! by_type {
    ($ty:expr, $T:ident => $body:expr; $($($variant:ident)|+ => $rust:ty),*) => {
        match $ty {
            $($(Type::$variant)|+ => {
                type $T = $rust;
                $body
            })*
            _ => return None,
        }
    };
}

/// [`by_type`] over the integers, for operations that depend on the sign.
macro_rules! by_integer {
    ($ty:expr, $T:ident => $body:expr) => {
        by_type!($ty, $T => $body;
            B16 | U16 => u16, B32 | U32 => u32, B64 | U64 => u64, S16 => i16, S32 => i32, S64 => i64)
    };
}

/// [`by_type`] over the unsigned integers, for operations that depend only on the width.
macro_rules! by_width {
    ($ty:expr, $T:ident => $body:expr) => {
        by_type!($ty, $T => $body;
            B16 | U16 | S16 => u16, B32 | U32 | S32 => u32, B64 | U64 | S64 => u64)
    };
}

mod bits;
mod compare;
mod convert;
mod float;
mod integer;
mod mma;
mod operation;
#[cfg(test)]
mod tests;
mod types;
mod video;

use crate::opcode::Opcode;
pub(crate) use mma::{Fragment, Line, WideProduct};
pub(crate) use operation::*;
use types::Floats;

/// Decodes `opcode`, taking the modifiers that it understands. `shape` gives the number of
/// registers in each operand: `[2, 1, 1]` for `setp.lt.s32 p|q, a, b`.
pub(crate) fn decode(opcode: &mut Opcode, shape: &[usize]) -> Option<Operation> {
    let destinations = *shape.first()?;
    match opcode.name {
        "cvt" => convert::decode(opcode),
        "mma" | "wmma" => mma::decode(opcode, shape),
        "movmatrix" => mma::transpose(opcode),
        "setp" => compare::setp(opcode, destinations),
        "set" => compare::set(opcode),
        "selp" | "slct" => compare::select(opcode),
        name if name.starts_with('v') => video::decode(opcode),
        _ => {
            let ty = opcode.take_type()?;
            match Floats::of(ty) {
                Some(floats) => float::decode(opcode, floats),
                None if bits::NAMES.contains(&opcode.name) => bits::decode(opcode, ty),
                None => integer::decode(opcode, ty),
            }
        }
    }
}
