//! `mma` and `wmma.mma`: a warp's matrix product `D = A × B + C`, with the operands spread over its lanes.

mod fragment;
mod wide;

pub(crate) use fragment::Fragment;
use fragment::{Element, QUAD, Role, Shape};
pub(crate) use wide::{Line, WideProduct};

use super::Operation;
use super::types::{field, pack, take_rounding};
use crate::numeric::tensor::{Factor, dot};
use crate::numeric::{Arithmetic, Format, Integer, Native, Rounding};
use crate::opcode::Opcode;
use crate::row::{LANES, Lane, Row};

const S32: Integer = Integer { bits: 32, signed: true };

struct Product {
    shape: Shape,
    a: Fragment,
    b: Fragment,
    c: Fragment,
    d: Fragment,
}

pub(super) fn decode(opcode: &mut Opcode, registers: &[usize]) -> Option<Operation> {
    let wmma = opcode.name == "wmma";
    let shape = opcode.take_with(Shape::parse)?;
    // The layouts of `wmma` matter only to its loads, which have already put the elements in place.
    let layouts = [opcode.take_any(&["row", "col"])?, opcode.take_any(&["row", "col"])?];
    let half = Element::Float(Format::F16);
    let [d, a, b, c] = match [(); 4].map(|()| opcode.take_with(Element::parse)) {
        [Some(d), Some(c), None, None] if wmma => [d, half, half, c],
        [Some(d), Some(a), Some(b), Some(c)] if c == d => [d, a, b, c],
        _ => return None,
    };
    let spelled = if wmma { opcode.take("mma") } else { layouts == ["row", "col"] };
    let sync = opcode.take("sync") && opcode.take("aligned");
    if !(spelled
        && sync
        && shape.exists(a, wmma)
        && a.bits() == b.bits()
        && d.bits() >= 16
        && c.bits() >= 16)
    {
        return None;
    }
    let [d, a, b, c] = [(Role::Sum, d), (Role::A, a), (Role::B, b), (Role::Sum, c)]
        .map(|(role, element)| Fragment::new(role, shape, element, wmma));
    if registers != [d, a, b, c].map(Fragment::registers) {
        return None;
    }

    let product = Product { shape, a, b, c, d };
    match [a, b, c, d].map(|fragment| fragment.element) {
        [Element::Integer(a), Element::Integer(b), Element::Integer(S32), _] => {
            integers(opcode, product, [a, b])
        }
        [Element::Float(a), Element::Float(b), Element::Float(c), Element::Float(d)] => {
            let narrow_sums = [c, d].iter().all(|sum| matches!(*sum, Format::F16 | Format::F32));
            match a {
                Format::F64 if b == a && c == a => Some(doubles(opcode, product)),
                Format::E4M3 | Format::E5M2 if narrow_sums => {
                    Some(eight_bit_floats(product, [a, b], d))
                }
                Format::F16 | Format::BF16 | Format::TF32 if narrow_sums && b == a => {
                    // The card runs `wmma` on `tf32` as two products of four terms.
                    let terms = if wmma && a == Format::TF32 { 4 } else { shape.k };
                    Some(floats(product, a, [c, d], terms))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

fn integers(opcode: &mut Opcode, product: Product, types: [Integer; 2]) -> Option<Operation> {
    let counts_differences = types[0].bits == 1
        && opcode.take("popc").then(|| opcode.take_from(&[("and", false), ("xor", true)]))??;
    let saturates = opcode.take("satfinite");
    Some(product.operation(types.map(|int| move |bits| int.value(bits) as i32), move |a, b, c| {
        match counts_differences {
            true => c.wrapping_add(a.iter().zip(b).filter(|(a, b)| a != b).count() as u64),
            false => integer_dot(a, b, c, saturates),
        }
    }))
}

fn integer_dot(a: &[i32], b: &[i32], addend: u64, saturates: bool) -> u64 {
    let sum = S32.value(addend) + i128::from(a.iter().zip(b).map(|(a, b)| a * b).sum::<i32>());
    (if saturates { S32.saturate(sum) } else { sum }) as u64
}

fn doubles(opcode: &mut Opcode, product: Product) -> Operation {
    let rounding = take_rounding(opcode).unwrap_or(Rounding::Nearest);
    let mode = Arithmetic { rounding, ..Arithmetic::new(Format::F64) };
    let fma = move |a, b, c| match rounding {
        Rounding::Nearest => f64::from_bits(a).fma(f64::from_bits(b), f64::from_bits(c)).to_bits(),
        _ => mode.fma(a, b, c),
    };
    product.operation([|bits| bits; 2], move |a, b, c| {
        a.iter().zip(b).fold(c, |c, (&a, &b)| fma(a, b, c))
    })
}

/// `terms` products are summed at a time. Where `C` and `D` differ in format, the sum is made in `f32`.
fn floats(product: Product, factor: Format, [c, d]: [Format; 2], terms: usize) -> Operation {
    let ignored = product.a.element.bits() - factor.bits();
    let sum = if c == d { d } else { Format::F32 };
    product.operation([move |bits| Factor::new(factor, bits >> ignored); 2], move |a, b, addend| {
        let parts = a.chunks(terms).zip(b.chunks(terms));
        sum.recode(parts.fold(c.recode(addend, sum), |addend, (a, b)| dot(a, b, addend, sum)), d)
    })
}

/// The H100 has no such `mma`. Its compiler widens the factors to `f16`, multiplies the low halves of
/// the registers and then the high halves, and adds `C` last with an ordinary addition.
fn eight_bit_floats(product: Product, factors: [Format; 2], sum: Format) -> Operation {
    let widen =
        |format: Format| move |bits| Factor::new(Format::F16, format.recode(bits, Format::F16));
    product.operation(factors.map(widen), move |a, b, c| {
        let half_product = |addend, half: usize| {
            let pick = |line: &[Factor]| -> [Factor; 16] {
                std::array::from_fn(|i| {
                    line.get(i / 2 * 4 + 2 * half + i % 2).copied().unwrap_or(Factor::ZERO)
                })
            };
            dot(&pick(a), &pick(b), addend, sum)
        };
        Arithmetic::new(sum).add(c, (0..2).fold(0, half_product))
    })
}

/// The bits of `fragment` that hold one element of its matrix.
#[derive(Clone, Copy, Default)]
struct Place {
    register: u8,
    lane: u8,
    part: u8,
}

/// The place of each element, at the position that `index` gives its row and column.
fn places(fragment: Fragment, index: impl Fn(usize, usize) -> usize) -> Vec<Place> {
    let (registers, parts) = (fragment.distinct_registers(), fragment.per_register());
    let mut places = vec![Place::default(); registers * LANES * parts];
    for element in 0..places.len() {
        let (register, lane, part) =
            (element / (LANES * parts), element / parts % LANES, element % parts);
        let (row, column) = fragment.position(lane, register, part);
        places[index(row, column)] =
            Place { register: register as u8, lane: lane as u8, part: part as u8 };
    }
    places
}

impl Place {
    fn read(self, registers: &[&Row], fragment: Fragment) -> u64 {
        let word = registers[usize::from(self.register)][usize::from(self.lane)];
        field(word, fragment.element.bits(), self.part.into())
    }

    /// The place must hold zeros.
    fn write(self, registers: &mut [Row], fragment: Fragment, value: u64) {
        let bits = fragment.element.bits();
        let word = &mut registers[usize::from(self.register)][usize::from(self.lane)];
        *word |= field(value, bits, 0) << (bits * u32::from(self.part));
    }
}

impl Product {
    /// `decode` reads an element of `A` and one of `B`. `element` takes a row, a column and an addend.
    fn operation<T: 'static>(
        self,
        decode: [impl Fn(u64) -> T + Send + Sync + 'static; 2],
        element: impl Fn(&[T], &[T], u64) -> u64 + Send + Sync + 'static,
    ) -> Operation {
        let Self { shape: Shape { n, k, .. }, a, b, c, d } = self;
        let a_places = places(a, |row, column| row * k + column);
        let b_places = places(b, |row, column| column * k + row);
        let [c_places, d_places] = [c, d].map(|sum| places(sum, |row, column| row * n + column));
        let widths =
            [a, b, c].map(|fragment| vec![fragment.width(); fragment.registers()]).concat();

        let operation = Operation::from_rows(widths, d.registers(), move |inputs, outputs, _| {
            let (a_inputs, rest) = inputs.split_at(a.registers());
            let (b_inputs, c_inputs) = rest.split_at(b.registers());
            let rows: Vec<T> =
                a_places.iter().map(|place| decode[0](place.read(a_inputs, a))).collect();
            let columns: Vec<T> =
                b_places.iter().map(|place| decode[1](place.read(b_inputs, b))).collect();
            let pairs =
                rows.chunks(k).flat_map(|row| columns.chunks(k).map(move |column| (row, column)));
            outputs[..d.registers()].fill([0; LANES]);
            for ((row, column), (from, to)) in pairs.zip(c_places.iter().zip(&d_places)) {
                to.write(outputs, d, element(row, column, from.read(c_inputs, c)));
            }
        });
        Operation { whole_warp: true, ..operation }
    }
}

/// `movmatrix`: transposes an 8×8 matrix of 16-bit elements.
pub(super) fn transpose(opcode: &mut Opcode) -> Option<Operation> {
    let known =
        ["sync", "aligned", "m8n8", "trans", "b16"].into_iter().all(|word| opcode.take(word));
    let operation = Operation::from_rows(vec![u32::WIDTH], 1, |inputs, outputs, _| {
        let element = |row: usize, column: usize| {
            field(inputs[0][row * QUAD + column / 2], 16, column as u32 % 2)
        };
        outputs[0] = std::array::from_fn(|lane| {
            pack(16, 2, |i| element(2 * (lane % QUAD) + i as usize, lane / QUAD))
        });
    });
    known.then_some(Operation { whole_warp: true, ..operation })
}
