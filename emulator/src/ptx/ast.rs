//! The syntax tree.

use crate::opcode::Type;
use crate::{PtxError, PtxErrorKind};
use rustc_hash::FxHashMap;

pub(crate) type Parsed<T> = Result<T, PtxError>;

/// A place in the PTX text, counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub fn error(self, message: impl Into<String>) -> PtxError {
        let Position { line, column } = self;
        PtxError { kind: PtxErrorKind::Invalid, line, column, message: message.into() }
    }
}

#[derive(Default)]
pub(crate) struct Module<'a> {
    /// The number in `.target`.
    pub sm: u32,
    /// The variables of every scope.
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    pub files: FxHashMap<u64, String>,
    pub locations: Vec<Location>,
}

/// A `.loc` directive.
pub(crate) struct Location {
    pub file: u64,
    pub at: Position,
    /// The earlier location that this code was inlined at.
    pub caller: Option<usize>,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Global,
    Const,
    Shared,
    Local,
    /// A parameter of an entry.
    KernelParameter,
    /// A parameter of a function or an argument of a call, which lives in the frame.
    CallParameter,
}

pub(crate) struct Variable<'a> {
    pub name: &'a str,
    pub at: Position,
    pub storage: Storage,
    pub element: Type,
    pub size: u64,
    pub align: u64,
    /// Its place among the function's variables of the same storage, for locals and parameters.
    pub offset: u64,
    pub external: bool,
    pub managed: bool,
    pub initializer: Vec<Initial<'a>>,
}

/// One element of an initialiser.
pub(crate) struct Initial<'a> {
    pub index: u64,
    pub term: Term<'a>,
    /// How far to shift the value right, for the `0xFF00(x)` form that picks a byte.
    pub shift: u32,
}

#[derive(Default)]
pub(crate) struct Function<'a> {
    pub name: &'a str,
    pub at: Position,
    pub is_entry: bool,
    pub has_body: bool,
    pub parameters: Vec<Term<'a>>,
    pub results: Vec<Term<'a>>,
    pub required_block: Option<[u32; 3]>,
    pub required_cluster: Option<[u32; 3]>,
    pub needs_cluster: bool,
    pub max_block: Option<[u32; 3]>,
    /// `.minnctapersm` and `.maxnreg`.
    pub min_blocks: Option<u32>,
    pub max_registers: Option<u32>,
    pub statements: Vec<Statement<'a>>,
    /// The statement that each label precedes.
    pub labels: Vec<usize>,
    /// The lists of `.branchtargets`, each with its scope.
    pub tables: Vec<(usize, Vec<Term<'a>>)>,
    pub scopes: Vec<Scope<'a>>,
    /// The type of each register that the statements name.
    pub registers: Vec<Type>,
    pub local_bytes: u64,
    pub call_parameter_bytes: u64,
    pub kernel_parameter_bytes: u64,
}

#[derive(Default)]
pub(crate) struct Scope<'a> {
    pub parent: Option<usize>,
    pub names: FxHashMap<&'a str, Atom<'a>>,
    /// Registers by name, or by prefix with a count for `%r<9>`.
    pub registers: FxHashMap<(&'a str, bool), (Type, u64)>,
}

pub(crate) struct Statement<'a> {
    pub at: Position,
    pub scope: usize,
    pub location: Option<usize>,
    pub guard: Option<Term<'a>>,
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

/// An operand, with `{a, b}` and `p|q` flattened and a 128-bit register given as its two halves.
pub(crate) struct Operand<'a> {
    pub at: Position,
    pub form: Form,
    pub terms: Vec<Term<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Plain,
    /// `[...]`
    Address,
    /// `(...)`, in a call.
    Arguments,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Term<'a> {
    pub at: Position,
    pub atom: Atom<'a>,
    pub offset: u64,
    pub negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atom<'a> {
    Integer(u64),
    /// The bits of a `0f` literal.
    Single(u32),
    /// The bits of a `0d` or decimal literal.
    Double(u64),
    /// A name that nothing declares: `_`, a special register or a mistake.
    Name(&'a str),
    Register(usize),
    Variable(usize),
    Function(usize),
    Label(usize),
    Table(usize),
    /// A `.callprototype` or `.calltargets`.
    Prototype,
}

impl Atom<'_> {
    /// A literal's bits as an operand of `bits` bits, which is a float if `float` is set.
    pub fn literal(self, bits: usize, float: bool) -> Option<u64> {
        let single = |value: f32| u64::from(value.to_bits());
        Some(match (self, bits, float) {
            (Atom::Integer(value), 32, true) => single(value as i64 as f32),
            (Atom::Integer(value), 64, true) => (value as i64 as f64).to_bits(),
            (Atom::Integer(value), 1, _) => u64::from(value != 0),
            (Atom::Single(value), 64, true) => f64::from(f32::from_bits(value)).to_bits(),
            (Atom::Single(value), ..) => value.into(),
            (Atom::Double(value), 32, _) => single(f64::from_bits(value) as f32),
            (Atom::Integer(value) | Atom::Double(value), ..) => value,
            _ => return None,
        })
    }
}
