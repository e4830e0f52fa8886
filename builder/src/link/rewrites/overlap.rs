//! Lets an `overlap` kernel be launched while the one ahead of it in the stream still runs.
//!
//! Its first instruction waits until that one has ended and its writes are visible, so the body
//! cannot tell. Its second lets the next launch begin in the same way.
//!
//! A kernel may mark later places for the two. They go there if nothing on the way could tell.

use std::collections::{HashMap, HashSet};

use warpsmith_abi::manifest::Kernel;

use crate::Arch;
use crate::llvm::{Emitter, Module, Opcode, Place, Value, space};

const PROLOGUE: &str = "griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;";
const MARK: &str = "// end of overlap";
/// The PTX instructions that a kernel's set-up may have, which all stay inside its cluster.
const HARMLESS_PTX: &str = "elect fence mapa mbarrier prefetch selp setmaxnreg";
/// The same of LLVM's intrinsics for this target.
const HARMLESS_NVVM: &str = "bar barrier internal isspacep read shfl vote";

/// Runs after the optimiser, which could move a load of a `&[T]` above the wait.
pub fn wait_first(module: &Module, kernels: &mut [Kernel], arch: Arch) {
    for kernel in kernels {
        kernel.bounds.overlap &= arch.includes(Arch::SM_90);
        if let Some(entry) = module.function(&kernel.name).filter(|_| kernel.bounds.overlap) {
            // So could ptxas, once the back end had made it a load of constant memory.
            (0..entry.param_count()).for_each(|at| entry.remove_param_attribute(at, "noalias"));
            for place in later_places(entry).unwrap_or(vec![entry.instructions()[0]]) {
                Emitter::before(place).assembly(PROLOGUE, "~{memory}", module.void(), &[]);
            }
        }
    }
}

/// The first mark or return on each path, unless the kernel has no mark or needs an earlier wait.
/// It must not end before the kernel ahead, or the one behind could overtake that.
fn later_places(entry: Value) -> Option<Vec<Value>> {
    let is_mark =
        |at: Value| at.callee().and_then(Value::assembly_text).is_some_and(|ptx| ptx == MARK);
    let all = entry.instructions();
    all.iter().find(|&&at| is_mark(at))?;
    let mut blocks = HashMap::<_, Vec<_>>::new();
    all.iter().for_each(|&at| blocks.entry(at.terminator()).or_default().push(at));
    let (mut pending, mut seen, mut places) =
        (vec![all[0].terminator()], HashSet::new(), Vec::new());
    while let Some(end) = pending.pop() {
        // A block that leads nowhere reports a panic.
        if !seen.insert(end) || end.opcode() == Some(Opcode::LLVMUnreachable) {
            continue;
        }
        let is_place = |at: Value| is_mark(at) || at.opcode() == Some(Opcode::LLVMRet);
        match blocks[&end].iter().find(|&&at| is_place(at) || !is_harmless(at)) {
            Some(&at) if is_place(at) => places.push(at),
            Some(_) => return None,
            None => pending.extend(end.successors()),
        }
    }
    Some(places)
}

fn is_harmless(instruction: Value) -> bool {
    use Opcode::*;
    let is_among =
        |list: &str, name: &str| list.split(' ').any(|word| name.split('.').next() == Some(word));
    match (instruction.opcode(), instruction.callee()) {
        (Some(LLVMLoad | LLVMAtomicRMW | LLVMAtomicCmpXchg), _) => is_private(instruction, 0),
        (Some(LLVMStore), _) => is_private(instruction, 1),
        (_, None) => true,
        (_, Some(callee)) => {
            match (callee.assembly_text(), callee.name().strip_prefix("llvm.nvvm.")) {
                (Some(ptx), _) => {
                    let words = ptx.split(';').filter_map(|line| {
                        line.split([' ', '{', '}', '\n', '\t']).find(|word| !word.is_empty())
                    });
                    words.filter(|&word| word != ".reg").all(|word| is_among(HARMLESS_PTX, word))
                }
                (_, Some(name)) => is_among(HARMLESS_NVVM, name),
                _ => {
                    callee.is_intrinsic()
                        && instruction.arguments().iter().all(|x| x.ty().space().is_none())
                }
            }
        }
    }
}

/// Whether an access's `operand` points to shared or local memory, or into a parameter.
fn is_private(access: Value, operand: u32) -> bool {
    let (entry, mut at) = (access.function(), access.operand(operand));
    while at.opcode() == Some(Opcode::LLVMGetElementPtr) {
        at = at.operand(0);
    }
    let is_parameter = |n| entry.param(n) == at && entry.has_attribute(Place::Param(n), "byval");
    matches!(at.ty().space(), Some(space::SHARED | space::LOCAL | space::PARAM))
        || (0..entry.param_count()).any(is_parameter)
}

#[cfg(test)]
mod tests {
    use super::super::rewritten;
    use super::*;

    #[test]
    fn the_wait_comes_first_where_the_target_has_it() {
        let assembly = "define ptx_kernel void @k(ptr noalias readonly %x) {
            %first = load i32, ptr %x\n ret void }";
        for (arch, has_it) in [(Arch::SM_89, false), (Arch::SM_90A, true)] {
            let mut kernels = [Kernel { name: "k".into(), ..Default::default() }];
            kernels[0].bounds.overlap = true;
            let result = rewritten(assembly, |module| wait_first(module, &mut kernels, arch));
            let before_load = result.split("%first").next().unwrap();
            assert_eq!(kernels[0].bounds.overlap, has_it);
            assert_eq!(before_load.contains("griddepcontrol.wait"), has_it, "{result}");
            assert_eq!(result.contains("noalias"), !has_it, "{result}");
        }
    }

    #[test]
    fn the_wait_moves_to_a_mark_only_past_what_is_harmless() {
        for (before, moves) in [
            ("load i32, ptr addrspace(3) null", true),
            ("load i32, ptr %value", true),
            ("call void asm sideeffect \"{ .reg .pred p; elect.sync _|p, 1; }\", \"\"()", true),
            ("load i32, ptr %x", false),
            ("call void asm sideeffect \"fence.sc.gpu; ld.global.b32 a, [b];\", \"\"()", false),
            ("call void @other()", false),
        ] {
            let assembly = format!(
                "declare void @other()
                define ptx_kernel void @k(ptr %x, ptr byval(i32) %value, i1 %early) {{
                    %set_up = add i32 1, 2\n {before}\n br i1 %early, label %end, label %work
                    work: call void asm sideeffect \"{MARK}\", \"\"()\n br label %end
                    end: ret void }}"
            );
            let mut kernels = [Kernel { name: "k".into(), ..Default::default() }];
            kernels[0].bounds.overlap = true;
            let result =
                rewritten(&assembly, |module| wait_first(module, &mut kernels, Arch::SM_90));
            let (first, rest) = result.split_once("%set_up").unwrap();
            let waits = [first, rest].map(|part| part.matches("griddepcontrol.wait").count());
            assert_eq!(waits, if moves { [0, 2] } else { [1, 0] }, "{result}");
        }
    }
}
