//! Takes the fence out of the end of a cluster's kernel, where nothing needs it.
//!
//! It makes a thread's accesses to other blocks end before those may exit, but it also waits for
//! the thread's stores to global memory, which takes over a microsecond. Each such access goes
//! through `mapa`. A `mapa` that is one piece with its arrival or copy comes from the device library, and
//! the block that it reaches waits for it.

use crate::link::call_graph::{CallGraph, reachable};
use crate::llvm::{Module, Value};

const MARK: &str = "// departure";

pub fn drop_needless(module: &Module) {
    let is_marked = |call: &Value| assembly_of(*call).is_some_and(|ptx| ptx.ends_with(MARK));
    let fences: Vec<_> = module.instructions().into_iter().filter(is_marked).collect();
    if fences.is_empty() {
        return;
    }
    let graph = CallGraph::of(module);
    for fence in fences.into_iter().filter(|fence| fence.function().is_kernel()) {
        let functions = reachable(fence.function(), |function| graph.callees(function));
        if !functions.into_iter().flat_map(Value::instructions).any(reaches_a_peer) {
            fence.erase();
        }
    }
}

fn assembly_of(call: Value) -> Option<String> {
    call.callee()?.assembly_text()
}

fn reaches_a_peer(call: Value) -> bool {
    let text = assembly_of(call).or(call.callee().map(Value::name)).unwrap_or_default();
    text.contains("mapa") && !text.ends_with("// awaited")
}

#[cfg(test)]
mod tests {
    use super::super::rewritten;

    #[test]
    fn the_fence_stays_where_a_callee_maps_an_address() {
        for (access, fences) in [("mapa", 1), ("mapa; arrive // awaited", 0)] {
            let assembly = format!(
                r#"define void @f() {{ call void asm sideeffect "{access}", ""() ret void }}
                define ptx_kernel void @k() {{
                    call void @f() call void asm sideeffect "fence; // departure", ""() ret void }}"#
            );
            let result = rewritten(&assembly, super::drop_needless);
            assert_eq!(result.matches("fence;").count(), fences, "{result}");
        }
    }
}
