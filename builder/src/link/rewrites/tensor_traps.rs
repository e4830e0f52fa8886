//! Keeps a kernel's panics from slowing its `wgmma`s.
//!
//! If a path leaves the kernel with products under way, ptxas 13.0 adds a wait to it. That path may
//! be divergent, so it then makes every product in the kernel wait for the one before (C7518). A
//! wait of our own satisfies it. Only a whole warp could pass one, so it goes after a first trap,
//! which ptxas cannot tell is always taken.

use crate::llvm::{Emitter, Module, Value};

const TRAP_THEN_WAIT: &str = "{ .reg .b32 count; .reg .pred always; mov.u32 count, %nsmid; \
    setp.ne.u32 always, count, 0; @always trap; } wgmma.wait_group.sync.aligned 0;";

/// Runs once the panics' reporters are inlined.
pub fn seem_to_wait(module: &Module) {
    let is_product = |call: &Value| {
        call.callee()
            .and_then(Value::assembly_text)
            .is_some_and(|ptx| ptx.contains("wgmma.mma_async"))
    };
    for trap in module.calls_to("llvm.trap") {
        if trap.function().instructions().iter().any(is_product) {
            Emitter::before(trap).assembly(TRAP_THEN_WAIT, "~{memory}", module.void(), &[]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::rewritten;

    #[test]
    fn only_a_function_with_products_changes() {
        let assembly = r#"declare void @llvm.trap()
            define void @plain() { call void @llvm.trap() unreachable }
            define void @product() {
                call void asm sideeffect "wgmma.mma_async", ""() call void @llvm.trap() unreachable }"#;
        let result = rewritten(assembly, super::seem_to_wait);
        let (plain, product) = result.split_once("@product").unwrap();
        assert!(!plain.contains("wait_group") && product.contains("wait_group"), "{result}");
    }
}
