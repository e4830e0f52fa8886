//! The operands that forms run on. Changing anything here changes the digests.

use anyhow::{Context, Result};

/// How many sets of operands each form runs on, one a thread.
pub const CASES: usize = 2048;
/// The first cases pair every edge value of the first operand with every one of the second.
const EDGES: usize = 32;

/// What a register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    pub(crate) element: Element,
    /// How many elements are packed in it.
    pub(crate) packed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Predicate,
    /// A shift, a bit position or a length: mostly small.
    Count,
    Integer(u32),
    Float(Float),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Float {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
}

/// One operand of an instruction: a register, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Group {
    kind: Kind,
    pub vector: Option<usize>,
}

impl Group {
    pub fn parse(text: &str) -> Result<Self> {
        let (name, vector) = match text.split_once('*') {
            Some((name, length)) => {
                let (length, divisor) = length.split_once('/').unwrap_or((length, "1"));
                (name, Some(length.parse::<usize>()? / divisor.parse::<usize>()?))
            }
            None => (text, None),
        };
        Ok(Self { kind: Kind::parse(name).with_context(|| format!("no type `{name}`"))?, vector })
    }

    pub fn registers(&self) -> impl Iterator<Item = Kind> + use<> {
        std::iter::repeat_n(self.kind, self.vector.unwrap_or(1))
    }
}

impl Kind {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        let (name, packed) = name.split_once('x').unwrap_or((name, "1"));
        let float =
            |exponent_bits, fraction_bits| Element::Float(Float { exponent_bits, fraction_bits });
        let element = match name {
            "pred" => Element::Predicate,
            "count" => Element::Count,
            "f64" => float(11, 52),
            "f32" | "tf32" => float(8, 23),
            "f16" => float(5, 10),
            "bf16" => float(8, 7),
            "e5m2" => float(5, 2),
            "e4m3" => float(4, 3),
            _ => Element::Integer(name.strip_prefix(['b', 's', 'u'])?.parse().ok()?),
        };
        Some(Self { element, packed: packed.parse().ok()? })
    }

    /// The size of its register in bytes. A predicate is stored in two.
    pub fn bytes(self) -> usize {
        (self.element.bits() * self.packed).max(16) as usize / 8
    }

    pub(crate) fn register_type(self) -> &'static str {
        match self.bytes() {
            _ if self.element == Element::Predicate => "pred",
            2 => "b16",
            4 => "b32",
            _ => "b64",
        }
    }
}

/// Where random values are drawn from.
#[derive(Clone, Copy)]
enum Range {
    Any,
    NearOne,
    Wide,
    /// Few significant bits, which makes ties and exact cancellation common.
    Coarse,
    /// Up to the largest integers.
    Whole,
    Tiny,
    /// Numbers whose products are tiny.
    Small,
    Huge,
    Zero,
    /// Zeros, with an edge value here and there.
    Sparse,
}

/// The ranges of three operands. A warp keeps to one scene, so that matrix products meet it undiluted.
const SCENES: [[Range; 3]; 16] = {
    use Range::*;
    [
        [Any; 3],
        [NearOne; 3],
        [Wide; 3],
        [Coarse; 3],
        [Whole; 3],
        [Tiny; 3],
        [Sparse; 3],
        [NearOne, NearOne, Zero],
        [NearOne, NearOne, Whole],
        [Wide, Coarse, NearOne],
        [Tiny, NearOne, Tiny],
        [NearOne, Tiny, Zero],
        [Small, Small, Tiny],
        [Small, Small, Zero],
        [Huge, NearOne, Huge],
        [Sparse, Huge, Sparse],
    ]
};

/// SplitMix64's step. It is spelled out because a dependency's stream may change with its version.
pub(crate) fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// [`CASES`] values for each register of `groups`, one register after another.
pub(crate) fn generate(groups: &[Group]) -> Vec<u64> {
    let mut values = Vec::new();
    for (position, group) in groups.iter().enumerate() {
        for Kind { element, packed } in group.registers() {
            for case in 0..CASES {
                let seed = values.len() as u64 * 4;
                let part = |part: u32| {
                    let random = mix(seed + u64::from(part));
                    let turn = 11 * part as usize;
                    match (position, element) {
                        _ if case >= EDGES * EDGES || group.vector.is_some() => {
                            element.draw(SCENES[case / 32 % SCENES.len()][position % 3], random)
                        }
                        (0, Element::Float(float)) if groups.len() == 1 && case >= EDGES => {
                            float.boundary(case + turn)
                        }
                        (0, _) => element.edge(case + turn),
                        (1, _) => element.edge(case / EDGES + turn),
                        _ => element.edge(random as usize),
                    }
                };
                let mask = u64::MAX >> (64 - element.bits());
                values.push((0..packed).map(|i| (part(i) & mask) << (i * element.bits())).sum());
            }
        }
    }
    values
}

impl Element {
    pub fn bits(self) -> u32 {
        match self {
            Self::Predicate => 1,
            Self::Count => 32,
            Self::Integer(bits) => bits,
            Self::Float(float) => 1 + float.exponent_bits + float.fraction_bits,
        }
    }

    /// Edge values come in pairs: a number, and its negation or complement.
    fn edge(self, index: usize) -> u64 {
        let (pair, second) = (index % EDGES / 2, (index % 2) as u64);
        let top = 1u64 << (self.bits() - 1);
        match self {
            Self::Predicate => second,
            Self::Count => {
                [0, 2, 4, 7, 12, 15, 23, 30, 32, 47, 62, 64, 127, 255, 0x1_001f, 0xffff_fffe][pair]
                    + second
            }
            Self::Integer(bits) => {
                let values = [
                    0,
                    1,
                    2,
                    6,
                    0x7f,
                    0x80,
                    0xff,
                    0x7fff,
                    0x80_0000,
                    0x100_0001,
                    0x8080_7f01,
                    0x5555_5555_5555_5555,
                    (1 << (bits / 2)) - 1,
                    top >> 1,
                    top - 2,
                    top - 1,
                ];
                values[pair] ^ second.wrapping_neg()
            }
            Self::Float(float) => {
                let (one, normal) = (float.number(0, 0), 1 << float.fraction_bits);
                let infinity = top - normal;
                let half_ulp = float.number(-1 - float.fraction_bits as i32, 0);
                let values = [
                    0,
                    1,
                    normal - 1,
                    normal,
                    normal + 1,
                    half_ulp,
                    one - normal,
                    one - 2,
                    one - 1,
                    one,
                    one + 1,
                    float.number(1, 1 << 63),
                    infinity - 1,
                    infinity,
                    infinity + 1,
                    top - 2,
                ];
                values[pair] | (second * top)
            }
        }
    }

    fn draw(self, range: Range, random: u64) -> u64 {
        let (choice, bits) = (random >> 8, mix(random));
        match (self, range) {
            (_, Range::Zero) => 0,
            (_, Range::Sparse) if choice % 8 == 0 => self.edge(bits as usize),
            (_, Range::Sparse) => 0,
            (Self::Count, _) => bits % 70,
            (Self::Float(float), _) => {
                float.draw(range, choice, bits) | (random & 1) << (self.bits() - 1)
            }
            (Self::Integer(width), Range::Wide | Range::Whole | Range::Small) => {
                (bits as i64 >> (63 - choice % u64::from(width))) as u64
            }
            (Self::Integer(_), Range::Coarse) => bits & mix(bits) & mix(choice) & mix(!choice),
            (Self::Integer(width), Range::Huge) => {
                (1u64 << (width - 1)).wrapping_add(bits as i16 as u64)
            }
            _ => bits,
        }
    }
}

impl Float {
    pub fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The positive finite number nearest `2^exponent` whose fraction is the top of `fraction`.
    fn number(self, exponent: i32, fraction: u64) -> u64 {
        let field = (exponent + self.bias()).min(2 * self.bias());
        let significand = 1 << self.fraction_bits | fraction >> (64 - self.fraction_bits);
        if field > 0 {
            ((field as u64 - 1) << self.fraction_bits) + significand
        } else {
            significand >> (1 - field).min(63)
        }
    }

    /// Numbers where a conversion to a narrower format or to an integer ties, overflows or underflows.
    fn boundary(self, index: usize) -> u64 {
        const EXPONENTS: [i32; 31] = [
            -150, -149, -134, -127, -126, -25, -24, -17, -15, -14, -10, -7, -6, -2, -1, 0, 1, 2, 6,
            7, 8, 14, 15, 16, 22, 30, 31, 32, 63, 64, 127,
        ];
        let tie = |kept: u32| 1u64 << (63 - kept);
        let carry = |kept: u32| !(tie(kept) - 1);
        let fractions = [
            0,
            u64::MAX,
            tie(self.fraction_bits - 1),
            tie(0),
            tie(1),
            tie(2),
            tie(3),
            tie(7),
            tie(10),
            tie(23),
            tie(7) | tie(self.fraction_bits - 1),
            carry(2),
            carry(3),
            carry(7),
            carry(10),
            carry(23),
        ];
        let magnitude =
            self.number(EXPONENTS[index / 32 % EXPONENTS.len()], fractions[index / 2 % 16]);
        magnitude | (index as u64 & 1) << (self.exponent_bits + self.fraction_bits)
    }

    fn draw(self, range: Range, choice: u64, bits: u64) -> u64 {
        let (bias, precision) = (self.bias(), self.fraction_bits as i32);
        let (low, high) = match range {
            Range::NearOne => (-2, 1),
            Range::Wide | Range::Coarse => (-(precision / 2 + 4), precision / 2 + 1),
            Range::Whole => (0, bias.min(65)),
            Range::Tiny => (-bias - precision / 2, 4 - bias),
            Range::Small => (-bias / 2 - 9, -bias / 2),
            Range::Huge => (bias - 3, bias),
            _ => return bits,
        };
        let fraction = if matches!(range, Range::Coarse) { bits << 62 } else { bits };
        self.number(low + (choice % (high - low + 1) as u64) as i32, fraction)
    }
}
