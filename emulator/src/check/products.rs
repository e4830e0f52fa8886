//! Which of a warp's registers the tensor cores may still use, and which need a `wgmma.fence`.
//!
//! Compilers copy registers freely round a `wgmma`, and ptxas merges the copies again. So a copy
//! is no access here: it passes on what is known of its source.

use crate::program::Pc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// An accumulator of a product with this many columns.
    Sum(usize),
    Factor,
}

/// The last use of a register that matters to a product.
#[derive(Clone, Copy)]
struct Use {
    /// `None` for an ordinary instruction.
    role: Option<Role>,
    site: Pc,
    /// How many fences and commits came before it.
    fences: u32,
    group: u32,
    is_copy: bool,
}

/// A use of a register that PTX leaves undefined, with the instruction that it clashes with.
pub(crate) enum Hazard {
    InFlight(Role, Pc),
    Unfenced(Pc),
}

/// A warp's products.
#[derive(Default)]
pub(crate) struct Products {
    fences: u32,
    /// How many groups a wait has seen end.
    ended: u32,
    /// The epoch at which each later group was committed.
    commits: std::collections::VecDeque<u32>,
    /// By row.
    uses: Vec<Option<Use>>,
}

impl Products {
    /// Until then no register matters.
    #[inline(always)]
    pub fn has_fenced(&self) -> bool {
        self.fences > 0
    }

    pub fn fence(&mut self) {
        self.fences += 1;
    }

    pub fn commit(&mut self, epoch: u32) {
        self.commits.push_back(epoch);
    }

    /// Ends all but the latest `allowed` groups, and gives the epoch of the last one's commit.
    pub fn wait(&mut self, allowed: u32) -> Option<u32> {
        let due = self.commits.len().saturating_sub(allowed as usize);
        self.ended += due as u32;
        self.commits.drain(..due).next_back()
    }

    fn last_use(&self, row: usize) -> Option<Use> {
        *self.uses.get(row)?
    }

    fn set(&mut self, row: usize, last_use: Option<Use>) {
        self.uses.resize(self.uses.len().max(row + 1), None);
        self.uses[row] = last_use;
    }

    fn note(&mut self, row: usize, role: Option<Role>, site: Pc) {
        let (fences, group) = (self.fences, self.ended + self.commits.len() as u32);
        self.set(row, Some(Use { role, site, fences, group, is_copy: false }));
    }

    fn require_ended(&self, last_use: Option<Use>) -> Result<(), Hazard> {
        match last_use {
            Some(Use { role: Some(role), site, group, .. }) if group >= self.ended => {
                Err(Hazard::InFlight(role, site))
            }
            _ => Ok(()),
        }
    }

    fn last_sum(&self, row: usize) -> Option<Use> {
        self.last_use(row).filter(|last| matches!(last.role, Some(Role::Sum(_))))
    }

    pub fn read(&mut self, row: usize, site: Pc) -> Result<(), Hazard> {
        if let last @ Some(_) = self.last_sum(row) {
            self.require_ended(last)?;
            self.note(row, None, site);
        }
        Ok(())
    }

    /// With no `site` the value is a literal, which ptxas sets before the fence.
    pub fn write(&mut self, row: usize, site: Option<Pc>) -> Result<(), Hazard> {
        self.require_ended(self.last_use(row).filter(|last| !last.is_copy))?;
        match site {
            Some(site) => self.note(row, None, site),
            None => self.set(row, None),
        }
        Ok(())
    }

    pub fn copy(&mut self, to: usize, from: usize) {
        self.set(to, self.last_use(from).map(|last| Use { is_copy: true, ..last }));
    }

    /// Hands a register to a product.
    pub fn lend(&mut self, row: usize, role: Role, site: Pc) -> Result<(), Hazard> {
        if role == Role::Factor {
            self.require_ended(self.last_sum(row))?;
        }
        match self.last_use(row) {
            Some(last) if last.fences == self.fences && last.role != Some(role) => {
                return Err(Hazard::Unfenced(last.site));
            }
            _ => self.note(row, Some(role), site),
        }
        Ok(())
    }
}
