//! Makes memory end on a whole word in a crate that has 8- or 16-bit atomics.
//!
//! The card updates such an atomic through the aligned word around it. That is harmless, but
//! compute-sanitizer reports the part of the word that lies past the end of an array. Other crates
//! keep their exact sizes, so that checkers see an access one byte too far.

use crate::llvm::{Emitter, Module, Opcode, Value};

const WORD: u64 = 4;

/// Runs after the optimiser, which would split the padding off again.
pub fn pad_memory(module: &Module) {
    if !module.instructions().into_iter().any(|instruction| is_narrow_update(module, instruction)) {
        return;
    }
    // The host checks the size of the variables that it can name.
    for variable in module.variables().into_iter().filter(|v| v.is_local() && !v.is_constant()) {
        variable.set_alignment(variable.alignment().max(WORD as u32));
        let size = module.size_of(variable.value_type());
        if !size.is_multiple_of(WORD) {
            variable.lengthen(module, WORD - size % WORD);
        }
    }
    for call in module.calls_to("malloc") {
        let (emit, size) = (Emitter::before(call), call.operand(0));
        let beyond = emit.binary(Opcode::LLVMAdd, size, size.ty().constant(WORD - 1));
        call.set_operand(0, emit.binary(Opcode::LLVMAnd, beyond, size.ty().constant(!(WORD - 1))));
    }
}

fn is_narrow_update(module: &Module, instruction: Value) -> bool {
    matches!(instruction.opcode(), Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg))
        && module.size_of(instruction.operand(1).ty()) < WORD
}

#[cfg(test)]
mod tests {
    use super::super::rewritten;

    fn with_an_update_of(ty: &str) -> String {
        let assembly = format!(
            "@own = internal addrspace(1) global i8 7
            @tile = internal addrspace(3) global [5 x i8] undef, align 16
            @NAMED = global i8 0
            declare ptr @malloc(i64)
            define void @f() {{ %block = call ptr @malloc(i64 6)
                store ptr addrspace(1) @own, ptr addrspace(3) @tile
                atomicrmw add ptr %block, {ty} 1 monotonic
                ret void }}"
        );
        rewritten(&assembly, super::pad_memory)
    }

    #[test]
    fn memory_that_the_crate_owns_ends_on_a_word() {
        let result = with_an_update_of("i16");
        for expected in [
            "<{ i8 7, [3 x i8] undef }>, align 4",
            "<{ [5 x i8], [3 x i8] }> undef, align 16",
            "@NAMED = global i8 0",
            "@malloc(i64 8)",
        ] {
            assert!(result.contains(expected), "no {expected} in {result}");
        }
    }

    #[test]
    fn other_crates_keep_their_sizes() {
        let result = with_an_update_of("i32");
        assert!(!result.contains("[3 x i8]") && result.contains("@malloc(i64 6)"), "{result}");
    }
}
