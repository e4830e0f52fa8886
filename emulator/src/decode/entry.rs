//! What each kernel needs, summed over the functions that it can reach.

use crate::memory::layout;
use crate::program::{CALL_BYTES, Entry, Program, SharedArray};
use crate::ptx::{Atom, Function, Module, Parsed, Storage};
use crate::{Card, KernelInfo, Parameter};
use std::collections::BTreeSet;

/// The registers of a multiprocessor.
const REGISTER_FILE: u32 = 1 << 16;

/// What one function refers to, by number.
#[derive(Default)]
pub(super) struct Uses {
    pub shared: Vec<usize>,
    pub called: Vec<usize>,
    /// Functions whose address it takes.
    pub addressed: Vec<usize>,
    pub calls_indirectly: bool,
    /// The largest operand of a `setmaxnreg`.
    pub most_registers: u32,
}

pub(super) fn describe_all(
    module: &Module,
    program: &Program,
    uses: &[Uses],
    card: &Card,
) -> Parsed<Vec<Entry>> {
    let initials = module.variables.iter().flat_map(|variable| &variable.initializer);
    let in_tables = initials.filter_map(|initial| match initial.term.atom {
        Atom::Function(number) => Some(number),
        _ => None,
    });
    let addressed: BTreeSet<usize> =
        uses.iter().flat_map(|uses| uses.addressed.iter().copied()).chain(in_tables).collect();
    let constants = module.variables.iter().filter(|variable| variable.storage == Storage::Const);
    let mut constant_bytes = 0;
    for variable in constants {
        constant_bytes += variable.size;
        if constant_bytes > Card::CONSTANT_MEMORY.into() {
            return Err(variable.at.error("the module has more than 64 KiB of constant memory"));
        }
    }

    let mut entries = Vec::new();
    for (number, function) in module.functions.iter().enumerate() {
        if !function.is_entry || !function.has_body {
            continue;
        }
        let reached = reachable(number, uses, &addressed);
        let variables = reached.iter().flat_map(|&callee| uses[callee].shared.iter().copied());
        let (shared, static_end, shared_end) = lay_out_shared(module, variables.collect(), card)?;
        let local_bytes: u64 = reached.iter().map(|&f| program.functions[f].local_bytes).sum();
        let parameters = function.parameters.iter().filter_map(|term| match term.atom {
            Atom::Variable(number) => Some(&module.variables[number]),
            _ => None,
        });
        let bound = function.required_block.or(function.max_block);
        let max_threads = bound.map_or(u32::MAX, |block| block.iter().product());
        let info = KernelInfo {
            name: function.name.into(),
            parameters: parameters
                .map(|p| Parameter { offset: p.offset as usize, size: p.size as usize })
                .collect(),
            parameter_bytes: function.kernel_parameter_bytes as usize,
            shared_bytes: static_end - layout::SHARED_START,
            local_bytes: local_bytes.min(Card::MAX_LOCAL_BYTES.into()) as u32,
            constant_bytes: constant_bytes as u32,
            max_threads: max_threads.min(Card::MAX_THREADS_PER_BLOCK),
            required_block: function.required_block,
            required_cluster: function.required_cluster,
            needs_cluster: function.needs_cluster,
            sm: module.sm,
        };
        let stack_bytes = local_bytes + CALL_BYTES * reached.len() as u64;
        // ptxas starts a kernel with the most that any `setmaxnreg` names, or as near as it may.
        let named = reached.iter().map(|&callee| uses[callee].most_registers).max().unwrap_or(0);
        let registers = register_limit(function, info.max_threads).map(|limit| limit.min(named));
        entries.push(Entry { info, function: number, shared, shared_end, stack_bytes, registers });
    }
    Ok(entries)
}

/// The most registers that ptxas may give each thread, if the kernel's directives say.
fn register_limit(kernel: &Function, threads: u32) -> Option<u32> {
    let is_bounded = kernel.required_block.or(kernel.max_block).is_some();
    let by_blocks = kernel.min_blocks.filter(|_| is_bounded).map(|blocks| {
        REGISTER_FILE / threads.next_multiple_of(128).saturating_mul(blocks).max(1) / 8 * 8
    });
    let stated = kernel.max_registers.map(|count| count.min(256).next_multiple_of(8));
    stated.into_iter().chain(by_blocks).min()
}

fn reachable(entry: usize, uses: &[Uses], addressed: &BTreeSet<usize>) -> BTreeSet<usize> {
    let (mut reached, mut open) = (BTreeSet::from([entry]), vec![entry]);
    let mut indirect = addressed.iter();
    while let Some(function) = open.pop() {
        open.extend(uses[function].called.iter().filter(|&&callee| reached.insert(callee)));
        if uses[function].calls_indirectly {
            open.extend(indirect.by_ref().filter(|&&callee| reached.insert(callee)));
        }
    }
    reached
}

/// The arrays, where the static ones end, and where the dynamic ones all start.
fn lay_out_shared(
    module: &Module,
    numbers: BTreeSet<usize>,
    card: &Card,
) -> Parsed<(Vec<SharedArray>, u32, u32)> {
    let (mut arrays, mut end, mut dynamic_align) = (Vec::new(), layout::SHARED_START, 16);
    for number in numbers {
        let variable = &module.variables[number];
        let (mut offset, mut size) = (0, None);
        if variable.external {
            dynamic_align = dynamic_align.max(variable.align as u32);
        } else {
            // A sub-word atomic touches its whole word, which must not start in a neighbour.
            offset = end.next_multiple_of(variable.align.max(4) as u32);
            let needed = u64::from(offset - layout::SHARED_START) + variable.size;
            if needed > card.shared_per_block_optin.into() {
                let limit = card.shared_per_block_optin;
                let message =
                    format!("a kernel needs {needed} bytes of shared memory, over {limit}");
                return Err(variable.at.error(message));
            }
            (size, end) = (Some(variable.size as u32), offset + variable.size as u32);
        }
        arrays.push(SharedArray { variable: number, name: variable.name.into(), offset, size });
    }
    let dynamic = end.next_multiple_of(dynamic_align);
    arrays.iter_mut().filter(|array| array.size.is_none()).for_each(|array| array.offset = dynamic);
    Ok((arrays, end, dynamic))
}
