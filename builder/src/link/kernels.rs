//! Reads the records that `#[kernel]` left in the bitcode.

use std::mem::offset_of;

use warpsmith_abi::manifest::{Kernel, Param};
use warpsmith_abi::{
    FloatMode, KERNEL_SECTION, KernelRecord, LaunchBounds, ParamKind, ParamLayout, Scalar,
};

use super::archives::USED_LISTS;
use crate::llvm::{ConstantBytes, Module, Value};
use crate::{Error, Result};

pub struct Record {
    pub kernel: Kernel,
    /// The Rust function that takes a pointer to each parameter.
    pub run: Value,
}

/// The module's kernels, by name. Nothing keeps their records alive afterwards.
pub fn take_records(module: &Module, crate_name: &str) -> Result<Vec<Record>> {
    let any_version = KERNEL_SECTION.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut records = Vec::new();
    for variable in module.variables() {
        let section = variable.section();
        if section.starts_with(any_version) {
            let record = (section == KERNEL_SECTION).then(|| read(module, variable)).flatten();
            records
                .push(record.ok_or_else(|| Error::VersionMismatch { package: crate_name.into() })?);
        }
    }
    USED_LISTS.iter().filter_map(|list| module.variable(list)).for_each(Value::erase);

    records.sort_by_key(|record| (record.kernel.name.clone(), record.kernel.path.clone()));
    match records.array_windows().find(|[a, b]| a.kernel.name == b.kernel.name) {
        Some([first, second]) => Err(Error::DuplicateKernel {
            name: first.kernel.name.clone(),
            first: first.kernel.path.clone(),
            second: second.kernel.path.clone(),
        }),
        None => Ok(records),
    }
}

fn read(module: &Module, variable: Value) -> Option<Record> {
    let record = ConstantBytes::of(module, variable)?;
    let text = |offset| String::from_utf8(record.slice(module, offset, 1)?.bytes().to_vec()).ok();
    let path = text(offset_of!(KernelRecord, path))?;
    let layouts =
        record.slice(module, offset_of!(KernelRecord, params), size_of::<ParamLayout>())?;
    let params = (text(offset_of!(KernelRecord, declarations))?.lines().enumerate())
        .map(|(index, declaration)| {
            // A pattern may hold `: `, and a type cannot.
            let (name, rust_type) = declaration.rsplit_once(": ")?;
            let layout = read_layout(&layouts, index * size_of::<ParamLayout>())?;
            Some(Param { name: name.to_owned(), rust_type: rust_type.to_owned(), layout })
        })
        .collect::<Option<_>>()?;
    let kernel = Kernel {
        name: path.rsplit("::").next()?.trim_start_matches("r#").to_owned(),
        bounds: read_bounds(&record, offset_of!(KernelRecord, bounds))?,
        float_mode: FloatMode::from_repr(record.u32(offset_of!(KernelRecord, float_mode))?)?,
        path,
        params,
        call_stack_bytes: 0,
    };
    Some(Record { kernel, run: record.pointer(offset_of!(KernelRecord, run))? })
}

fn read_layout(bytes: &ConstantBytes, start: usize) -> Option<ParamLayout> {
    let field = |offset| bytes.u32(start + offset);
    Some(ParamLayout {
        kind: ParamKind::from_repr(field(offset_of!(ParamLayout, kind))?)?,
        size: field(offset_of!(ParamLayout, size))?,
        align: field(offset_of!(ParamLayout, align))?,
        fingerprint: field(offset_of!(ParamLayout, fingerprint))?,
        extents: field(offset_of!(ParamLayout, extents))?,
        per_thread: field(offset_of!(ParamLayout, per_thread))?,
        scalar: Scalar::from_repr(field(offset_of!(ParamLayout, scalar))?)?,
    })
}

fn read_bounds(bytes: &ConstantBytes, start: usize) -> Option<LaunchBounds> {
    let field = |offset| bytes.u32(start + offset);
    let shape = |offset: usize| Some([field(offset)?, field(offset + 4)?, field(offset + 8)?]);
    Some(LaunchBounds {
        block: shape(offset_of!(LaunchBounds, block))?,
        cluster: shape(offset_of!(LaunchBounds, cluster))?,
        requires: field(offset_of!(LaunchBounds, requires))?,
        max_threads: field(offset_of!(LaunchBounds, max_threads))?,
        min_blocks: field(offset_of!(LaunchBounds, min_blocks))?,
        max_registers: field(offset_of!(LaunchBounds, max_registers))?,
        cooperative: false,
        overlap: *bytes.bytes().get(start + offset_of!(LaunchBounds, overlap))? != 0,
    })
}
