//! The arithmetic of `wgmma.mma_async`: one warp's 16 rows of the product.

use super::fragment::{Element, Fragment, QUAD, Role, Shape};
use super::{Place, S32, integer_dot, places};
use crate::alu::types::field;
use crate::numeric::tensor::{Factor, dot, eight_bit_dot};
use crate::numeric::{Format, Integer};
use crate::opcode::Opcode;
use crate::row::{LANES, Row};

/// A row of `A` or a column of `B`, which has the same size for every type.
pub(crate) type Line = [u32; 8];

const LINE_BITS: u32 = 256;

pub(crate) struct WideProduct {
    /// The columns of `B` and of the sums.
    pub columns: usize,
    /// Whether the product is subtracted.
    pub negates: bool,
    factors: [Element; 2],
    saturates: bool,
    sums: Fragment,
    /// Of the sums, row after row.
    places: Vec<Place>,
}

impl WideProduct {
    /// The rows of `A` and of the sums that each warp has.
    pub const ROWS: usize = 16;

    /// Takes the shape and the types, if PTX has them together.
    pub fn take(opcode: &mut Opcode) -> Option<WideProduct> {
        use Element::{Float, Integer as Int};
        use Format as F;
        let Shape { m, n, k } = opcode.take_with(Shape::parse)?;
        let [d, a, b] = [(); 3].map(|()| opcode.take_with(Element::parse));
        let (d, a, b) = (d?, a?, b?);
        let types_agree = match (d, a, b) {
            (Float(F::F32), Float(F::BF16 | F::TF32), _) => a == b,
            (Float(F::F32 | F::F16), Float(F::F16), _) => a == b,
            (Float(F::F32 | F::F16), Float(F::E4M3 | F::E5M2), Float(F::E4M3 | F::E5M2)) => true,
            (Int(S32), Int(Integer { bits: 8, .. }), Int(Integer { bits: 8, .. })) => true,
            (Int(S32), Int(Integer { bits: 1, .. }), _) => {
                a == b && opcode.take("and") && opcode.take("popc")
            }
            _ => false,
        };
        let step = if d == Int(S32) && n > 32 { 16 } else { 8 };
        let shape_exists = (m, k) == (64, (LINE_BITS / a.bits()) as usize)
            && (8..=256).contains(&n)
            && n.is_multiple_of(step);
        if !types_agree || !shape_exists {
            return None;
        }
        let sums = Fragment::new(Role::Sum, Shape { m: Self::ROWS, n, k }, d, false);
        Some(WideProduct {
            columns: n,
            negates: false,
            factors: [a, b],
            saturates: d == Int(S32) && opcode.take("satfinite"),
            sums,
            places: places(sums, |row, column| row * n + column),
        })
    }

    /// How many registers each lane has of the sums.
    pub fn registers(&self) -> usize {
        self.sums.registers()
    }

    pub fn can_negate(&self) -> bool {
        matches!(self.factors[0], Element::Float(_))
    }

    pub fn can_transpose(&self) -> bool {
        self.factors[0].bits() == 16
    }

    /// The row of `A`, and the word in it, that a lane has in one of its four registers.
    pub fn word_of_a(register: usize, lane: usize) -> (usize, usize) {
        (lane / QUAD + 8 * (register % 2), lane % QUAD + QUAD * (register / 2))
    }

    /// The register, the lane and the bits that hold a sum.
    pub fn bits_of_sum(&self, row: usize, column: usize) -> (usize, usize, u64) {
        let (Place { register, lane, part }, bits) =
            (self.places[row * self.columns + column], self.sums.element.bits());
        (register.into(), lane.into(), field(u64::MAX, bits, 0) << (bits * u32::from(part)))
    }

    /// The registers of `a × b + addends`.
    pub fn run(&self, a: &[Line], b: &[Line], addends: &[&Row]) -> Vec<Row> {
        match (self.factors, self.sums.element) {
            ([Element::Integer(left), Element::Integer(right)], _) => {
                let [a, b] = [(a, left), (b, right)]
                    .map(|(lines, int)| elements(lines, int.bits, |bits| int.value(bits) as i32));
                self.sum(&a, &b, addends, |a, b, c| integer_dot(a, b, c, self.saturates))
            }
            ([Element::Float(left), Element::Float(right)], Element::Float(sum)) => {
                let width = self.factors[0].bits();
                let flip = if self.negates { left.sign() } else { 0 };
                let [a, b] = [(a, left, flip), (b, right, 0)].map(|(lines, format, flip)| {
                    let ignored = width - format.bits();
                    elements(lines, width, |bits| Factor::new(format, bits >> ignored ^ flip))
                });
                match width {
                    8 => self.sum(&a, &b, addends, |a, b, c| eight_bit_dot(a, b, c, sum)),
                    _ => self.sum(&a, &b, addends, |a, b, c| dot(a, b, c, sum)),
                }
            }
            _ => unreachable!("`take` accepts no other types"),
        }
    }

    fn sum<T>(
        &self,
        rows: &[T],
        columns: &[T],
        addends: &[&Row],
        element: impl Fn(&[T], &[T], u64) -> u64,
    ) -> Vec<Row> {
        let (mut sums, k) = (vec![[0; LANES]; self.registers()], rows.len() / Self::ROWS);
        for (row, places) in rows.chunks(k).zip(self.places.chunks(self.columns)) {
            for (column, place) in columns.chunks(k).zip(places) {
                let sum = element(row, column, place.read(addends, self.sums));
                place.write(&mut sums, self.sums, sum);
            }
        }
        sums
    }
}

/// The elements of `lines`, which have `bits` each, one line after another.
fn elements<T>(lines: &[Line], bits: u32, decode: impl Fn(u64) -> T) -> Vec<T> {
    let mut elements = Vec::with_capacity(lines.len() * (LINE_BITS / bits) as usize);
    for &word in lines.as_flattened() {
        elements.extend((0..32 / bits).map(|part| decode(field(word.into(), bits, part))));
    }
    elements
}
