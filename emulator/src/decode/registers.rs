//! Gives registers their rows. Compilers name thousands, nearly all of them short-lived, and
//! reusing those rows keeps a block's registers in the host's cache.

use crate::program::Reg;
use crate::ptx::{Atom, Function};

#[derive(Clone, Copy, Default)]
struct Life {
    /// The statements that first and last name it.
    span: Option<(usize, usize)>,
    /// Whether its value can be needed outside that span.
    escapes: bool,
    row: Option<Reg>,
}

pub(super) struct Registers {
    lives: Vec<Life>,
    /// Short-lived registers by their last statement, latest first.
    deaths: Vec<(usize, usize)>,
    temporaries: Vec<Reg>,
    free: Vec<Reg>,
    rows: u32,
}

impl Registers {
    pub fn new(function: &Function) -> Registers {
        let mut lives = vec![Life::default(); function.registers.len()];
        for term in function.parameters.iter().chain(&function.results) {
            if let Atom::Register(number) = term.atom {
                lives[number].escapes = true;
            }
        }
        for (index, statement) in function.statements.iter().enumerate() {
            let guard = statement.guard.iter().map(|term| (false, term));
            let operands = statement.operands.iter().enumerate().flat_map(|(position, operand)| {
                let is_set = position == 0 && statement.guard.is_none();
                operand.terms.iter().map(move |term| (is_set, term))
            });
            for (is_set, term) in operands.chain(guard) {
                let Atom::Register(number) = term.atom else { continue };
                let life = &mut lives[number];
                let first = life.span.map_or(index, |span| span.0);
                life.span = Some((first, index));
                life.escapes |= first == index && !is_set;
                // A product holds its registers beyond the statement.
                life.escapes |= statement.opcode.starts_with("wgmma");
            }
        }
        let mut deaths = Vec::new();
        for (number, life) in lives.iter_mut().enumerate() {
            let Some((first, last)) = life.span else { continue };
            let labels_up_to = |index| function.labels.partition_point(|&label| label <= index);
            life.escapes |= labels_up_to(first) != labels_up_to(last);
            deaths.extend((!life.escapes).then_some((last, number)));
        }
        deaths.sort_unstable_by(|a, b| b.cmp(a));
        let (temporaries, free) = (Vec::new(), Vec::new());
        Registers { lives, deaths, temporaries, free, rows: Reg::FIRST_FREE.0 }
    }

    pub fn row(&mut self, number: usize) -> Reg {
        let Life { row, escapes, .. } = self.lives[number];
        let row = row.unwrap_or_else(|| self.take(!escapes));
        *self.lives[number].row.insert(row)
    }

    /// A row that lasts until the end of the statement.
    pub fn temporary(&mut self) -> Reg {
        let row = self.take(true);
        self.temporaries.push(row);
        row
    }

    pub fn finish_statement(&mut self, index: usize) {
        self.free.append(&mut self.temporaries);
        while let Some((_, number)) = self.deaths.pop_if(|death| death.0 == index) {
            self.free.extend(self.lives[number].row);
        }
    }

    pub fn rows(&self) -> usize {
        self.rows as usize
    }

    fn take(&mut self, may_reuse: bool) -> Reg {
        self.free.pop_if(|_| may_reuse).unwrap_or_else(|| {
            self.rows += 1;
            Reg(self.rows - 1)
        })
    }
}
