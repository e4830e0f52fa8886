//! Small changes to the code, each for one thing that rustc or LLVM lacks on this target.

pub mod allocator;
pub mod array_assembly;
pub mod assertions;
pub mod atomic_ordering;
pub mod block_shape;
pub mod compiler_fences;
pub mod constant_reads;
pub mod convergence;
pub mod departure_fences;
pub mod entries;
pub mod exact_libm;
pub mod float_modes;
pub mod freeze;
pub mod global_pointers;
pub mod load_loops;
pub mod lock_barriers;
pub mod math_intrinsics;
pub mod narrow_atomics;
pub mod narrow_negation;
pub mod null_pointers;
pub mod overlap;
pub mod panic_sites;
pub mod panics;
pub mod placed_statics;
pub mod saturating_casts;
pub mod scoped_atomics;
pub mod scratch_memory;
pub mod shared_addresses;
pub mod shared_memory;
pub mod sign_bits;
pub mod signed_offsets;
pub mod small_formatting;
pub mod soft_arithmetic;
pub mod stack_atomics;
pub mod stack_guards;
pub mod target_constants;
pub mod tensor_traps;
pub mod unaligned_loads;
pub mod unroll_hints;
pub mod user_lines;
pub mod visibility;
pub mod wide_copies;

/// Parses `assembly`, applies `rewrite`, and gives the verified result.
#[cfg(test)]
pub(super) fn rewritten(assembly: &str, rewrite: impl FnOnce(&crate::llvm::Module)) -> String {
    let toolchain = crate::compile::Toolchain::find(".".as_ref()).unwrap();
    toolchain.load_llvm().unwrap();
    let module = crate::llvm::Module::new();
    module.link_assembly(assembly).unwrap();
    rewrite(&module);
    module.verify().unwrap();
    module.assembly()
}
