//! Floating-point arithmetic.

use std::num::FpCategory;

use super::types::{Floats, take_arithmetic};
use super::{Operation, lift, lift_slow};
use crate::numeric::{Arithmetic, Clamp, Format, Native, Rounding, approximate};
use crate::opcode::Opcode;

/// An operation on the bits of up to three numbers.
type Formula = Box<dyn Fn(u64, u64, u64) -> u64 + Send + Sync>;

pub(super) fn decode(opcode: &mut Opcode, floats: Floats) -> Option<Operation> {
    if opcode.name == "testp" {
        return classify(opcode, floats);
    }
    let mode = take_arithmetic(opcode, floats.format);
    if !has_modifiers(opcode.name, mode) {
        return None;
    }
    if mode == Arithmetic::new(floats.format) && opcode.rest().is_empty() {
        let operation = match floats.format {
            Format::F32 => native::<f32>(opcode.name),
            Format::F64 => native::<f64>(opcode.name),
            _ => None,
        };
        if operation.is_some() {
            return operation;
        }
    }
    if mode == (Arithmetic { flush: true, ..Arithmetic::new(Format::F32) })
        && opcode.rest().is_empty()
        && let operation @ Some(_) = native_flushing(opcode.name)
    {
        return operation;
    }
    let (operands, formula) = match opcode.take_any(&["approx", "full"]) {
        Some(accuracy) => approximation(opcode.name, accuracy, mode)?,
        None => exact(opcode, mode)?,
    };
    let operation = lift_slow(move |a: u64, b: u64, c: u64| {
        floats.pack(|i| formula(floats.part(a, i), floats.part(b, i), floats.part(c, i)))
    });
    Some(operation.reading(&[floats.width(); 3]).with_inputs(operands))
}

/// Whether PTX gives the instruction `name` the rounding and the clamp of `mode`.
fn has_modifiers(name: &str, mode: Arithmetic) -> bool {
    let sums_or_multiplies = matches!(name, "add" | "sub" | "mul" | "fma" | "mad");
    let rounds = sums_or_multiplies || matches!(name, "div" | "rcp" | "sqrt");
    let clamps = match mode.clamp {
        Clamp::None => true,
        Clamp::Unit => sums_or_multiplies && matches!(mode.format, Format::F16 | Format::F32),
        Clamp::Positive => name == "fma" && mode.format.bits() == 16,
    };
    clamps && (rounds || mode.rounding == Rounding::Nearest)
}

/// The forms with no modifiers, which the host has instructions for.
fn native<T: Native + crate::row::Lane>(name: &str) -> Option<Operation> {
    Some(match name {
        "add" => lift(T::add),
        "sub" => lift(T::sub),
        "mul" => lift(T::mul),
        "fma" | "mad" => lift(T::fma),
        "div" => lift(T::div),
        "rcp" => lift(T::rcp),
        "sqrt" => lift(T::sqrt),
        "neg" => lift(T::neg),
        "abs" => lift(T::abs),
        "min" => lift(T::min),
        "max" => lift(T::max),
        _ => return None,
    })
}

/// The commonest forms of `f32` with `.ftz` alone.
fn native_flushing(name: &str) -> Option<Operation> {
    #[inline(always)]
    fn zero_if(is_tiny: bool, x: f32) -> f32 {
        if is_tiny { 0f32.copysign(x) } else { x }
    }
    #[inline(always)]
    fn flush(x: f32) -> f32 {
        zero_if(x.abs() < f32::MIN_POSITIVE, x)
    }
    // As in `Arithmetic::round`, twice the result shows whether it is tiny.
    #[inline(always)]
    fn fma(a: f32, b: f32, c: f32) -> f32 {
        let (a, b, c) = (flush(a), flush(b), flush(c));
        zero_if((2.0 * a).mul_add(b, 2.0 * c).abs() < 2.0 * f32::MIN_POSITIVE, a.fma(b, c))
    }
    Some(match name {
        "add" => lift(|a: f32, b: f32| flush(Native::add(flush(a), flush(b)))),
        "sub" => lift(|a: f32, b: f32| flush(Native::sub(flush(a), flush(b)))),
        "mul" => lift(|a: f32, b: f32| fma(a, b, -0.0)),
        "fma" | "mad" => lift(fma),
        "neg" => lift(|a: f32| Native::neg(flush(a))),
        "abs" => lift(|a: f32| Native::abs(flush(a))),
        "min" => lift(|a: f32, b: f32| Native::min(flush(a), flush(b))),
        "max" => lift(|a: f32, b: f32| Native::max(flush(a), flush(b))),
        _ => return None,
    })
}

fn exact(opcode: &mut Opcode, mode: Arithmetic) -> Option<(usize, Formula)> {
    let (sign, single) = (mode.format.sign(), mode.format.bits() >= 32);
    Some(match opcode.name {
        "add" => (2, Box::new(move |a, b, _| mode.add(a, b))),
        "sub" => (2, Box::new(move |a, b, _| mode.sub(a, b))),
        "mul" => (2, Box::new(move |a, b, _| mode.mul(a, b))),
        "fma" | "mad" => (3, Box::new(move |a, b, c| mode.fma(a, b, c))),
        "neg" => (1, Box::new(move |a, _, _| mode.neg(a))),
        "abs" => (1, Box::new(move |a, _, _| mode.abs(a))),
        "div" if single => (2, Box::new(move |a, b, _| mode.div(a, b))),
        "rcp" if single => (1, Box::new(move |a, _, _| mode.div(mode.format.one(), a))),
        "sqrt" if single => (1, Box::new(move |a, _, _| mode.sqrt(a))),
        "copysign" if single => (2, Box::new(move |a, b, _| a & sign | b & !sign)),
        "min" | "max" => {
            let (larger, keep_nan) = (opcode.name == "max", opcode.take("NaN"));
            // `.xorsign.abs` compares magnitudes, and gives the result the sign of a product.
            let moved =
                if opcode.take("xorsign") { opcode.take("abs").then_some(sign)? } else { 0 };
            let formula = move |a: u64, b: u64, _| {
                let result = mode.extreme(a & !moved, b & !moved, larger, keep_nan);
                if mode.format.is_nan(result) { result } else { result | (a ^ b) & moved }
            };
            (2, Box::new(formula))
        }
        _ => return None,
    })
}

fn approximation(name: &str, accuracy: &str, mode: Arithmetic) -> Option<(usize, Formula)> {
    Some(match (name, accuracy) {
        ("div", "full") => (2, Box::new(move |a, b, _| mode.encode(mode.value(a) / mode.value(b)))),
        ("div", _) => (
            2,
            Box::new(move |a, b, _| mode.encode(approximate::divide(mode.value(a), mode.value(b)))),
        ),
        (_, "approx") if mode.format != Format::F64 || matches!(name, "rcp" | "rsqrt") => {
            let function = approximate::function(name)?;
            // The `.ftz` forms of f64 read and write only the upper word.
            let kept =
                if mode.format == Format::F64 && mode.flush { u64::MAX << 32 } else { u64::MAX };
            (1, Box::new(move |a, _, _| mode.encode(function(mode.value(a & kept))) & kept))
        }
        _ => return None,
    })
}

fn classify(opcode: &mut Opcode, floats: Floats) -> Option<Operation> {
    use FpCategory::*;
    let classes: &[FpCategory] = opcode.take_from(&[
        ("finite", &[Zero, Subnormal, Normal][..]),
        ("infinite", &[Infinite]),
        ("number", &[Zero, Subnormal, Normal, Infinite]),
        ("notanumber", &[Nan]),
        ("normal", &[Zero, Normal]),
        ("subnormal", &[Subnormal]),
    ])?;
    match floats.format {
        Format::F32 => Some(lift_slow(move |a: f32| classes.contains(&a.classify()))),
        Format::F64 => Some(lift_slow(move |a: f64| classes.contains(&a.classify()))),
        _ => None,
    }
}
