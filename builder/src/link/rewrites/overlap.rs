//! Lets an `overlap` kernel be launched while the one ahead of it in the stream still runs.
//!
//! Its first instruction waits until that one has ended and its writes are visible, so the body
//! cannot tell. Its second lets the next launch begin in the same way.

use warpsmith_abi::manifest::Kernel;

use crate::Arch;
use crate::llvm::{Emitter, Module};

const PROLOGUE: &str = "griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;";

/// Runs after the optimiser, which could move a load of a `&[T]` above the wait.
pub fn wait_first(module: &Module, kernels: &mut [Kernel], arch: Arch) {
    for kernel in kernels {
        kernel.bounds.overlap &= arch.includes(Arch::SM_90);
        if let Some(entry) = module.function(&kernel.name).filter(|_| kernel.bounds.overlap) {
            // So could ptxas, once the back end had made it a load of constant memory.
            (0..entry.param_count()).for_each(|at| entry.remove_param_attribute(at, "noalias"));
            let emit = Emitter::before(entry.instructions()[0]);
            emit.assembly(PROLOGUE, "~{memory}", module.void(), &[]);
        }
    }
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
}
