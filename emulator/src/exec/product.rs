//! One warp's part of `wgmma.mma_async`.
//!
//! The sums change at once. For the checks the warpgroup's tensor cores are an actor of their own,
//! which holds the registers and reads shared memory until a wait has seen the product's group end.

use super::Checked;
use super::step::Executor;
use crate::alu::{Line, WideProduct};
use crate::check::{Hazard, Kind, Origin, Poison, Role};
use crate::memory::{layout, load};
use crate::program::warpgroup::{Descriptor, InShared, Left, Multiply, WARPS};
use crate::program::{Op, Reg, Source, Space};
use crate::row::{LANES, Mask, Row, first_lane, lanes_where};
use crate::tensor_map::CHUNK;
use std::ops::Range;

/// Rows of `A` or columns of `B`.
struct Lines {
    words: Vec<Line>,
    /// Those with bits that were never written.
    unwritten: Vec<(usize, Origin)>,
}

impl Lines {
    fn new(count: usize) -> Lines {
        Lines { words: vec![Line::default(); count], unwritten: Vec::new() }
    }
}

impl Executor<'_> {
    pub fn multiply(&mut self, multiply: &Multiply) -> Checked {
        let Multiply { product, sums, .. } = multiply;
        if self.check {
            self.lend_registers(multiply)?;
        }
        let first_row = self.warp.index % WARPS * WideProduct::ROWS;
        let a = match &multiply.a {
            Left::Registers(sources) => self.lines_in_registers(sources),
            Left::Shared(a) => {
                self.lines_in_shared(*a, first_row..first_row + WideProduct::ROWS)?
            }
        };
        let b = self.lines_in_shared(multiply.b, 0..product.columns)?;
        let accumulates = self.uniform(multiply.accumulates, 1, "tells a `wgmma` to add")? != 0;
        let addend =
            |&sum| if accumulates { self.read(Source::Register(sum)) } else { &[0; LANES] };
        let addends: Vec<&Row> = sums.iter().map(addend).collect();
        let results = product.run(&a.words, &b.words, &addends);
        let poisons = self.poison_of_sums(multiply, [&a, &b], accumulates);
        sums.iter().zip(&results).for_each(|(&to, values)| self.write(to, values, Mask::MAX));
        for (&to, poison) in sums.iter().zip(&poisons) {
            self.warp.registers.add_poison(self.path.base, to, poison, Mask::MAX);
        }
        self.block.moved = true;
        Ok(())
    }

    /// The `bits` of an operand that every lane must give alike.
    fn uniform(&self, source: Source, bits: u64, role: &str) -> Checked<u64> {
        self.require_written(source, bits, Mask::MAX, role)?;
        let row = self.read(source);
        match lanes_where(row, |value| (value ^ row[0]) & bits != 0) {
            0 => Ok(row[0] & bits),
            others => Err(self.illegal(others, format!("differs from lane 0 in what {role}"))),
        }
    }

    fn lines_in_registers(&self, sources: &[Source]) -> Lines {
        let mut lines = Lines::new(WideProduct::ROWS);
        for (register, &source) in sources.iter().enumerate() {
            let poison = self.warp.registers.poison(self.path.base, source);
            for (lane, &value) in self.read(source).iter().enumerate() {
                let (row, word) = WideProduct::word_of_a(register, lane);
                lines.words[row][word] = value as u32;
                let poison = poison.filter(|poison| poison.bits[lane] as u32 != 0);
                lines.unwritten.extend(poison.map(|poison| (row, poison.origins[lane])));
            }
        }
        lines
    }

    fn lines_in_shared(&mut self, factor: InShared, range: Range<usize>) -> Checked<Lines> {
        let bits = self.uniform(factor.descriptor, u64::MAX, "describes a matrix")?;
        let (descriptor, mut lines) = (Descriptor::new(bits), Lines::new(range.len()));
        let array = layout::SHARED_WINDOW | self.grid.tag_of_array_at(descriptor.start as u32);
        for (line, number) in (range.start as u64..range.end as u64).enumerate() {
            for half in 0..2 {
                if !factor.is_transposed {
                    let (words, origin) = self.chunk(array | descriptor.half_line(number, half))?;
                    lines.words[line][4 * half as usize..][..4].copy_from_slice(&words);
                    lines.unwritten.extend(origin.map(|origin| (line, origin)));
                    continue;
                }
                // Eight lines share out the sixteen chunks that they have in common.
                let index = 2 * (line % 8) + half as usize;
                let address = array | descriptor.across_lines(number, index as u64);
                let (words, origin) = self.chunk(address)?;
                for (place, line) in (line / 8 * 8..).take(8).enumerate() {
                    let element = words[place / 2] >> (16 * (place % 2)) & 0xffff;
                    lines.words[line][index / 2] |= element << (16 * half);
                    let is_unwritten = |_: &Origin| self.is_unwritten(address + 2 * place as u64);
                    lines.unwritten.extend(origin.filter(is_unwritten).map(|at| (line, at)));
                }
            }
        }
        Ok(lines)
    }

    /// Reads 16 bytes, and says if some were never written.
    fn chunk(&mut self, address: u64) -> Checked<([u32; 4], Option<Origin>)> {
        let span = self.span(0, Space::Shared, (address, CHUNK as usize), Kind::ProductRead)?;
        // SAFETY: `span` checked the bounds, and a descriptor can only name aligned chunks.
        let words = |at: *mut u8| [0, 4, 8, 12].map(|byte| unsafe { load(at.add(byte), 4) } as u32);
        let is_unwritten = span.written.is_some_and(|written| words(written) != [u32::MAX; 4]);
        Ok((words(span.data), is_unwritten.then(|| self.origin(0, Some(address)))))
    }

    /// Whether the 16-bit element at a shared `address` has bits that were never written.
    fn is_unwritten(&self, address: u64) -> bool {
        let mut bits = [u8::MAX; 2];
        let offset = layout::split_shared(address).1 as usize;
        self.block.written.as_ref().inspect(|written| written.read(offset, &mut bits));
        bits != [u8::MAX; 2]
    }

    /// An unwritten line spoils only its own row or column, which a kernel may well leave unused.
    fn poison_of_sums(&self, multiply: &Multiply, [a, b]: [&Lines; 2], adds: bool) -> Vec<Poison> {
        let (Multiply { product, sums, .. }, registers) = (multiply, &self.warp.registers);
        if a.unwritten.is_empty() && b.unwritten.is_empty() && !registers.has_poison() {
            return Vec::new();
        }
        let held = |&sum| registers.poison(self.path.base, Source::Register(sum)).filter(|_| adds);
        let mut poisons: Vec<Poison> =
            sums.iter().map(|sum| held(sum).cloned().unwrap_or_default()).collect();
        let mut spoil = |row, column, origin| {
            let (register, lane, bits) = product.bits_of_sum(row, column);
            poisons[register].bits[lane] |= bits;
            poisons[register].origins[lane] = Origin { is_result: true, ..origin };
        };
        for &(row, origin) in &a.unwritten {
            (0..product.columns).for_each(|column| spoil(row, column, origin));
        }
        for &(column, origin) in &b.unwritten {
            (0..WideProduct::ROWS).for_each(|row| spoil(row, column, origin));
        }
        poisons
    }

    fn row_of(&self, reg: Reg) -> usize {
        self.path.base + reg.0 as usize
    }

    fn lend_registers(&mut self, multiply: &Multiply) -> Checked {
        if !self.warp.products.has_fenced() {
            return Err(self.missing_product_fence(None));
        }
        let factors = if let Left::Registers(sources) = &multiply.a { &sources[..] } else { &[] };
        let factors = factors.iter().filter_map(|source| Some((source.register()?, Role::Factor)));
        let sums = multiply.sums.iter().map(|&sum| (sum, Role::Sum(multiply.product.columns)));
        let site = self.path.site(self.program);
        for (reg, role) in factors.chain(sums) {
            let lent = self.warp.products.lend(self.row_of(reg), role, site);
            lent.map_err(|hazard| self.register_hazard(0, hazard))?;
        }
        Ok(())
    }

    /// Checks an instruction against the products in flight, and notes what needs a fence.
    #[inline(never)]
    pub fn watch_registers(&mut self, op: &Op, active: Mask) -> Checked {
        self.note_registers(op).map_err(|hazard| self.register_hazard(first_lane(active), hazard))
    }

    fn note_registers(&mut self, op: &Op) -> Result<(), Hazard> {
        let ((reads, writes), site) = (op.values(), self.path.site(self.program));
        if matches!(op, Op::Compute(compute) if compute.operation.is_copy) {
            for (from, &to) in reads.iter().zip(writes) {
                match from.register() {
                    Some(from) => self.warp.products.copy(self.row_of(to), self.row_of(from)),
                    None => self.warp.products.write(self.row_of(to), None)?,
                }
            }
            return Ok(());
        }
        for reg in reads.iter().filter_map(|source| source.register()) {
            self.warp.products.read(self.row_of(reg), site)?;
        }
        writes.iter().try_for_each(|&to| self.warp.products.write(self.row_of(to), Some(site)))
    }
}
