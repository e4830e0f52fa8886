//! Supplies inline PTX whose operands are the words of arrays.
//!
//! `asm!` needs each operand written out, and a literal text. For every width and type of `wgmma`
//! that is 80,000 operands, which rustc would check in each user's first build.

use crate::llvm::{ConstantBytes, Emitter, Module, Value};

/// The call takes a constant text that ends in a zero, and then a pointer and a constant count for
/// each of two arrays: the words that are updated, and those that are only read. In the text, `$*`
/// lists the former, and `$a`, `$b` and so on name the latter.
pub fn lower(module: &Module) {
    for call in module.calls_to("__warpsmith_array_assembly") {
        let (emit, word) = (Emitter::before(call), module.int(32));
        let [updated, read] = [1, 3].map(|n| {
            let count = call.operand(n + 1).as_int().expect("the library passes constants");
            let place = |index| emit.element(word, call.operand(n), module.int(64).constant(index));
            (0..count).map(place).collect::<Vec<Value>>()
        });
        let text = ConstantBytes::of(module, call.operand(0)).expect("the text is a constant");
        let text = String::from_utf8_lossy(text.bytes());
        let text = numbered(text.trim_end_matches('\0'), updated.len(), read.len());
        let operands: Vec<_> = read.iter().chain(&updated).map(|&at| emit.load(word, at)).collect();
        let results = module.structure(&vec![word; updated.len()]);
        let constraints = constraints(updated.len(), read.len());
        let results = emit.assembly(&text, &constraints, results, &operands);
        for (index, &at) in (0..).zip(&updated) {
            emit.store(emit.member(results, index), at);
        }
        call.erase();
    }
}

fn numbered(text: &str, updated: usize, read: usize) -> String {
    let list: Vec<_> = (0..updated).map(|index| format!("${index}")).collect();
    let text = text.replace("$*", &list.join(", "));
    let name =
        |text: String, (number, letter)| text.replace(&format!("${letter}"), &format!("${number}"));
    (updated..updated + read).zip('a'..).fold(text, name)
}

fn constraints(updated: usize, read: usize) -> String {
    let tied: String = (0..updated).map(|index| format!("{index},")).collect();
    format!("{}{}{tied}~{{memory}}", "=r,".repeat(updated), "r,".repeat(read))
}

#[cfg(test)]
mod tests {
    use super::super::rewritten;

    #[test]
    fn each_word_becomes_an_operand() {
        let assembly = r#"@text = constant [12 x i8] c"op {$*}, $a\00"
            declare void @__warpsmith_array_assembly(ptr, ptr, i64, ptr, i64)
            define void @f(ptr %sums, ptr %x) {
                call void @__warpsmith_array_assembly(ptr @text, ptr %sums, i64 2, ptr %x, i64 1)
                ret void }"#;
        let result = rewritten(assembly, super::lower);
        assert!(result.contains(r#""op {$0, $1}, $2", "=r,=r,r,0,1,~{memory}""#), "{result}");
        assert_eq!(result.matches("store i32").count(), 2, "{result}");
    }
}
