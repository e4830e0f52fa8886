//! Gives each kernel a PTX entry with rust-cuda's parameters: an address and a length for a view,
//! and one parameter with its own alignment for anything else.
//!
//! rustc's own `ptx-kernel` ABI passes a slice as one opaque value, which makes its loads generic,
//! and crashes on an alignment above 16.

use std::fmt::Write;

use warpsmith_abi::manifest::Kernel;
use warpsmith_abi::{LaunchBounds, ParamKind, ParamLayout};

use crate::Result;
use crate::link::kernels::Record;
use crate::llvm::Module;

/// Entries have this name, and a number, until nothing else can be mistaken for them.
const UNNAMED_ENTRY: &str = "__warpsmith_entry_";

/// Follows the name of a symbol that had to give way to an entry.
pub const NAMESAKE: &str = "$namesake";

/// Appends a line to a string.
macro_rules! line {
    ($text:expr, $($format:tt)*) => {
        writeln!($text, $($format)*).expect("writing to a string cannot fail")
    };
}

pub fn add(module: &Module, records: &[Record]) -> Result<()> {
    let mut assembly = String::from(
        "!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!1}\n\
         !0 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, isOptimized: true, \
              emissionKind: DebugDirectivesOnly)\n\
         !1 = !{i32 2, !\"Debug Info Version\", i32 3}\n\
         !2 = !DIFile(filename: \"kernels\", directory: \"\")\n",
    );
    for (index, record) in records.iter().enumerate() {
        write_entry(&mut assembly, index, record);
    }
    // Linking may replace what handles point at, but not what names do.
    let runs: Vec<_> = records.iter().map(|record| record.run.name()).collect();
    module.link_assembly(&assembly)?;
    for (index, run) in runs.iter().enumerate() {
        let [stand_in, run] = [&format!("__warpsmith_run_{index}"), run]
            .map(|name| module.function(name).expect("both were just linked"));
        stand_in.replace_with(run);
    }
    Ok(())
}

/// Names the entries after their kernels. Every other definition must be local by now.
pub fn name(module: &Module, records: Vec<Record>) -> Vec<Kernel> {
    let kernels: Vec<_> = records.into_iter().map(|record| record.kernel).collect();
    give_names(module, &kernels);
    kernels
}

/// Runs `link` while the entries have no names. Otherwise a routine that it brings in would call a
/// kernel named `fmod`, say, in place of the library's function. It must leave what it links local.
pub fn unnamed_during(
    module: &Module,
    kernels: &[Kernel],
    link: impl FnOnce() -> Result<()>,
) -> Result<()> {
    for (index, kernel) in kernels.iter().enumerate() {
        let entry = module.function(&kernel.name).expect("every kernel has an entry");
        entry.set_name(&format!("{UNNAMED_ENTRY}{index}"));
    }
    link().map(|()| give_names(module, kernels))
}

fn give_names(module: &Module, kernels: &[Kernel]) {
    for (index, kernel) in kernels.iter().enumerate() {
        if let Some(namesake) = module.function(&kernel.name).or(module.variable(&kernel.name)) {
            namesake.set_name(&format!("{}{NAMESAKE}", kernel.name));
        }
        let entry = module.function(&format!("{UNNAMED_ENTRY}{index}")).expect("`add` made it");
        entry.set_name(&kernel.name);
    }
}

fn write_entry(assembly: &mut String, index: usize, record: &Record) {
    let Kernel { name, params, bounds, .. } = &record.kernel;
    let (mut signature, mut body) = (Vec::new(), String::new());
    line!(body, "%arguments = alloca [{} x ptr]", params.len());
    for (n, param) in params.iter().enumerate() {
        write_param(&mut signature, &mut body, n, param.layout);
        line!(body, "%slot{n} = getelementptr ptr, ptr %arguments, i64 {n}");
        line!(body, "store ptr %at{n}, ptr %slot{n}");
    }

    // Without line information of its own, the entry would lose that of the code inlined into it.
    let (file, line) = record.run.defined_at().unwrap_or_default();
    let file: String = file.to_string_lossy().bytes().map(|byte| format!("\\{byte:02X}")).collect();
    let (file, scope) = (format!("!DIFile(filename: \"{file}\", directory: \"\")"), index + 3);
    let (signature, bounds) = (signature.join(", "), bound_attributes(bounds));
    line!(
        assembly,
        "declare void @__warpsmith_run_{index}(ptr)\n\
         define ptx_kernel void @{UNNAMED_ENTRY}{index}({signature}) nounwind {bounds} !dbg !{scope} {{\n\
         {body}\
         call void @__warpsmith_run_{index}(ptr %arguments) alwaysinline, \
              !dbg !DILocation(line: {line}, scope: !{scope})\n\
         ret void, !dbg !DILocation(line: {line}, scope: !{scope})\n}}\n\
         !{scope} = distinct !DISubprogram(name: \"{name}\", file: {file}, line: {line}, \
              scopeLine: {line}, type: !DISubroutineType(types: !{{}}), unit: !0, \
              spFlags: DISPFlagDefinition | DISPFlagOptimized)"
    );
}

/// Declares parameter `n`, and defines `%at{n}` as the address of its value.
fn write_param(signature: &mut Vec<String>, body: &mut String, n: usize, layout: ParamLayout) {
    let ParamLayout { kind, size, align, extents, .. } = layout;
    if kind != ParamKind::Value {
        // `noalias` lets loads move across barriers, so it suits only what no other thread writes.
        let promises = match kind {
            ParamKind::Slice => format!("noalias readonly nonnull align {align}"),
            ParamKind::Each => format!("noalias nonnull align {align}"),
            ParamKind::Pointer => String::new(),
            _ => format!("nonnull align {align}"),
        };
        signature.push(format!("ptr {promises} %address{n}"));
        line!(body, "%at{n} = alloca [{} x i64]", extents + 1);
        line!(body, "store ptr %address{n}, ptr %at{n}");
        for extent in 1..=extents {
            signature.push(format!("i64 %extent{n}.{extent}"));
            line!(body, "%at{n}.{extent} = getelementptr i64, ptr %at{n}, i64 {extent}");
            line!(body, "store i64 %extent{n}.{extent}, ptr %at{n}.{extent}");
        }
    } else if size == 0 {
        line!(body, "%at{n} = alloca i8, align {align}");
    } else if size == align && size <= 8 {
        let bits = size * 8;
        signature.push(format!("i{bits} %value{n}"));
        line!(body, "%at{n} = alloca i{bits}");
        line!(body, "store i{bits} %value{n}, ptr %at{n}");
    } else {
        signature.push(format!(
            "ptr readonly byval([{size} x i8]) align {align} \"nvvm.grid_constant\" %at{n}"
        ));
    }
}

fn bound_attributes(bounds: &LaunchBounds) -> String {
    // The back end leaves the cluster out on a target that has none.
    let shapes = [("reqntid", bounds.required_block()), ("cluster_dim", bounds.required_cluster())];
    let shapes = shapes.into_iter().filter_map(|(name, shape)| {
        shape.map(|[x, y, z]| format!("\"nvvm.{name}\"=\"{x},{y},{z}\" "))
    });
    let limits = [
        ("maxntid", bounds.max_threads),
        ("minctasm", bounds.min_blocks),
        ("maxnreg", bounds.max_registers),
    ];
    let stated = limits.into_iter().filter(|&(_, limit)| limit != 0);
    shapes.chain(stated.map(|(name, limit)| format!("\"nvvm.{name}\"=\"{limit}\" "))).collect()
}

#[cfg(test)]
mod tests {
    use warpsmith_abi::manifest::Param;

    use super::super::rewritten;
    use super::*;

    #[test]
    fn views_are_two_parameters_and_values_keep_their_alignment() {
        let param = |kind: ParamKind, size, align| {
            let extents = kind.is_view().into();
            let (fingerprint, per_thread, scalar) = Default::default();
            let layout =
                ParamLayout { kind, size, align, fingerprint, extents, per_thread, scalar };
            Param { name: String::new(), rust_type: String::new(), layout }
        };
        let params = vec![
            param(ParamKind::Slice, 4, 4),
            param(ParamKind::Value, 0, 1),
            param(ParamKind::Value, 128, 64),
            param(ParamKind::Cells, 4, 4),
        ];
        let kernel = Kernel { name: "run".into(), params, ..Default::default() };
        let result = rewritten("define void @run(ptr %arguments) { ret void }", |module| {
            let records = vec![Record { kernel, run: module.function("run").unwrap() }];
            add(module, &records).unwrap();
            name(module, records);
        });
        let expected = "@run(ptr noalias nonnull readonly align 4 %address0, i64 %extent0.1, \
            ptr readonly byval([128 x i8]) align 64 \"nvvm.grid_constant\" %at2, \
            ptr nonnull align 4 %address3, i64 %extent3.1)";
        assert!(result.contains(expected), "{result}");
    }
}
