//! Tables of instruction forms, and their expansion.

use anyhow::{Context, Result, bail};

use crate::operands::{Group, Kind};

/// A table of related forms.
#[derive(Clone, Copy, Debug)]
pub struct Family {
    /// The table's file name, without its extension.
    pub name: &'static str,
    /// Rows of `pattern : outputs = inputs`, each with an optional `: body`, and
    /// abbreviations for later rows, as `$name = text`.
    pub table: &'static str,
}

/// One instruction with its modifiers, as PTX that reads `a0`, `a1`, … and writes `d0`, `d1`, ….
#[derive(Clone, Debug)]
pub struct Form {
    /// The opcode, and any words that tell it from other uses of that opcode.
    pub name: String,
    pub(crate) inputs: Vec<Group>,
    pub(crate) outputs: Vec<Group>,
    pub(crate) body: String,
}

impl Family {
    /// Expands every row.
    pub fn forms(&self) -> Result<Vec<Form>> {
        let mut rows: Vec<String> = Vec::new();
        for line in self.table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match rows.last_mut() {
                Some(row) if line.starts_with(' ') => row.push_str(line),
                _ => rows.push(line.to_owned()),
            }
        }
        let mut forms = Vec::new();
        let mut abbreviations = Vec::new();
        for row in &rows {
            if let Some(abbreviation) = row.split_once(" = ").filter(|_| row.starts_with('$')) {
                abbreviations.push(abbreviation);
                continue;
            }
            let row = abbreviations
                .iter()
                .rfold(row.clone(), |row, (name, text)| row.replace(name, text));
            let context = || format!("in {}.txt: {row}", self.name);
            let (pattern, rest) = row.split_once(" : ").with_context(context)?;
            for (name, choices) in expand(pattern.trim()) {
                forms.push(Form::new(name, &choices, rest).with_context(context)?);
            }
        }
        Ok(forms)
    }
}

/// Every way to choose from the pattern's `{a,b}` lists, with the choices made.
fn expand(pattern: &str) -> Vec<(String, Vec<&str>)> {
    let Some(((head, list), tail)) =
        pattern.split_once('}').and_then(|(left, tail)| Some((left.split_once('{')?, tail)))
    else {
        return vec![(pattern.to_owned(), Vec::new())];
    };
    let tails = expand(tail);
    list.split(',')
        .flat_map(|choice| {
            tails.iter().map(move |(tail, later)| {
                (format!("{head}{choice}{tail}"), [&[choice], &later[..]].concat())
            })
        })
        .collect()
}

impl Form {
    fn new(name: String, choices: &[&str], template: &str) -> Result<Self> {
        let opcode = name.split(' ').next().unwrap_or_default();
        let mut text = template.replace("$0", opcode);
        for (number, choice) in (1..).zip(choices) {
            text = text.replace(&format!("${number}"), choice);
        }
        let types = opcode.rsplit('.').filter_map(|word| Some((word, Kind::parse(word)?)));
        for (placeholder, (word, kind)) in ["$T", "$S"].into_iter().zip(types) {
            text = text.replace(placeholder, word).replace("$B", kind.register_type());
        }

        let (signature, body) = text.split_once(" : ").unwrap_or((&text, ""));
        let (outputs, inputs) = signature.split_once(" = ").context("no ` = `")?;
        let groups =
            |list: &str| list.split_whitespace().map(Group::parse).collect::<Result<Vec<_>>>();
        let (outputs, inputs) = (groups(outputs)?, groups(inputs)?);
        let (results, operands) = (operand_texts('d', &outputs), operand_texts('a', &inputs));
        let body = match body {
            "" => format!("{opcode} {};", [results, operands].concat().join(", ")),
            _ => {
                let body = body.replace("$D", &results[0]).replace("$C", &addends(&inputs));
                let operands = operands.iter().enumerate();
                operands.fold(body, |body, (i, operand)| body.replace(&format!("$A{i}"), operand))
            }
        };
        if body.contains('$') {
            bail!("a placeholder is left in `{body}`");
        }
        Ok(Self { name, inputs, outputs, body })
    }

    /// The kind of each input register.
    pub fn input_kinds(&self) -> impl Iterator<Item = Kind> {
        self.inputs.iter().flat_map(Group::registers)
    }

    /// The kind of each output register.
    pub fn output_kinds(&self) -> impl Iterator<Item = Kind> {
        self.outputs.iter().flat_map(Group::registers)
    }
}

/// Moves that start the outputs as copies of the last input.
fn addends(inputs: &[Group]) -> String {
    let count = |groups: &[Group]| groups.iter().flat_map(Group::registers).count();
    let last = count(&inputs[..inputs.len().saturating_sub(1)])..count(inputs);
    last.enumerate().map(|(to, from)| format!("mov.b32 d{to}, a{from}; ")).collect()
}

/// Each group as a PTX operand: `a0`, or `{a1, a2}`.
fn operand_texts(letter: char, groups: &[Group]) -> Vec<String> {
    let mut names = (0..).map(|number| format!("{letter}{number}"));
    let text = |group: &Group| {
        let list = names.by_ref().take(group.registers().count()).collect::<Vec<_>>().join(", ");
        if group.vector.is_some() { format!("{{{list}}}") } else { list }
    };
    groups.iter().map(text).collect()
}
