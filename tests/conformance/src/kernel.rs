//! Builds a PTX kernel that runs several forms, one case a thread.

use std::ops::Range;

use crate::form::Form;
use crate::operands::{self, CASES, Element, Group, Kind};

/// Threads in a block.
pub(crate) const BLOCK: usize = 128;
/// Bytes of global, shared and local memory that each thread may use.
pub(crate) const SCRATCH: usize = 16;
/// More forms a kernel mean fewer modules to load, but the driver's compile time grows faster than they do.
const FORMS_A_KERNEL: usize = 24;

/// The PTX of some forms, and the operands that it reads.
///
/// Operands and results lie in columns of [`CASES`] 64-bit words, one column for each register.
pub struct Kernel<'a> {
    /// A module with one entry, `forms(inputs, outputs, scratch)`.
    pub ptx: String,
    pub(crate) inputs: Vec<u64>,
    pub(crate) output_words: usize,
    pub(crate) placements: Vec<Placement<'a>>,
}

/// Which words of the buffers belong to a form.
pub(crate) struct Placement<'a> {
    pub form: &'a Form,
    pub inputs: Range<usize>,
    pub outputs: Range<usize>,
}

impl<'a> Kernel<'a> {
    /// Kernels that run `forms` between them, in order.
    pub fn cover(forms: &'a [Form]) -> Vec<Self> {
        forms.chunks(FORMS_A_KERNEL).map(Self::new).collect()
    }

    fn new(forms: &'a [Form]) -> Self {
        let mut kernel = Self {
            ptx: prologue(forms),
            inputs: Vec::new(),
            output_words: 0,
            placements: Vec::new(),
        };
        for form in forms {
            let inputs = kernel.inputs_for(&form.inputs);
            let start = kernel.output_words;
            kernel.output_words += form.output_kinds().count() * CASES;
            let placement = Placement { form, inputs, outputs: start..kernel.output_words };
            kernel.ptx += &placement.ptx();
            kernel.placements.push(placement);
        }
        kernel.ptx += "ret;\n}\n";
        kernel
    }

    fn inputs_for(&mut self, groups: &[Group]) -> Range<usize> {
        if let Some(earlier) = self.placements.iter().find(|earlier| earlier.form.inputs == groups)
        {
            return earlier.inputs.clone();
        }
        let start = self.inputs.len();
        self.inputs.extend(operands::generate(groups));
        start..self.inputs.len()
    }
}

impl Placement<'_> {
    fn ptx(&self) -> String {
        let offset = |words: &Range<usize>, column: usize| 8 * (words.start + column * CASES);
        let (mut before, mut after) = (String::new(), String::new());
        for (i, kind) in self.form.input_kinds().enumerate() {
            before += &load(kind, &format!("a{i}"), offset(&self.inputs, i));
        }
        for (i, kind) in self.form.output_kinds().enumerate() {
            before += &format!(".reg .{} d{i};\n", kind.register_type());
            after += &store(kind, &format!("d{i}"), offset(&self.outputs, i));
        }
        let Form { name, body, .. } = self.form;
        format!("{{ // {name}\n{before}{body}\n{after}}}\n")
    }
}

fn load(kind: Kind, register: &str, offset: usize) -> String {
    let (ty, address) = (kind.register_type(), format!("[input+{offset}]"));
    let load = match kind.element {
        Element::Predicate => {
            format!("ld.global.b16 flag, {address}; setp.ne.b16 {register}, flag, 0;")
        }
        _ => format!("ld.global.{ty} {register}, {address};"),
    };
    format!(".reg .{ty} {register}; {load}\n")
}

fn store(kind: Kind, register: &str, offset: usize) -> String {
    let address = format!("[output+{offset}]");
    match kind.element {
        Element::Predicate => {
            format!("selp.b16 flag, 1, 0, {register}; st.global.b16 {address}, flag;\n")
        }
        _ => format!("st.global.{} {address}, {register};\n", kind.register_type()),
    }
}

fn prologue(forms: &[Form]) -> String {
    let is_specific = forms.iter().any(|form| form.body.contains("wgmma"));
    include_str!("prologue.ptx")
        .replace("$TARGET", if is_specific { "sm_90a" } else { "sm_90" })
        .replace("$BLOCK_SCRATCH", &(BLOCK * SCRATCH).to_string())
        .replace("$SCRATCH", &SCRATCH.to_string())
}
