//! A whole build: compile once, link for each architecture, write the results.

mod embed;
pub mod files;
mod link_cache;

use std::path::{Path, PathBuf};
use std::{env, thread};

use crate::compile::{GpuCargo, Inputs, Package};
use crate::link::Linked;
use crate::{Arch, Builder, Error, Output, Result};

const SKIP: &str = "WARPSMITH_SKIP_PTX";

struct Build {
    package: Package,
    inputs: Inputs,
    /// One for each architecture, oldest first.
    linked: Vec<Linked>,
}

impl Build {
    /// PTX with no kernels is a mistake. A library with none is not: a feature may leave them out.
    fn with_kernels(self) -> Result<Self> {
        if self.linked[0].manifest.kernels.is_empty() {
            return Err(Error::NoKernels { package: self.package.name });
        }
        Ok(self)
    }
}

pub fn write_to(options: &Builder, folder: &Path) -> Result<Vec<Output>> {
    let build = build(options, None)?.with_kernels()?;
    let write = |linked: &Linked| {
        let arch = linked.manifest.arch;
        let file =
            |extension| folder.join(format!("{}.{arch}.{extension}", build.package.crate_name));
        let output = Output { arch, ptx: file("ptx"), manifest: file("json") };
        files::write_if_changed(&output.ptx, &linked.ptx)?;
        files::write_if_changed(&output.manifest, &linked.manifest.to_json())?;
        Ok(output)
    };
    build.linked.iter().map(write).collect()
}

pub fn embed(options: &Builder) -> Result<()> {
    if is_skipped() {
        return Ok(());
    }
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("call this from `build.rs`"));
    let build = build(options, Some(&out_dir))?;
    let folder = out_dir.join("warpsmith");
    let written = embed::write_images(&build.linked, &folder)?;
    println!("cargo::rustc-env=WARPSMITH_IMAGES_{}={}", build.package.name, folder.display());
    watch(&build.inputs, &written)
}

pub fn copy_to(options: &Builder, file: &Path) -> Result<()> {
    if is_skipped() {
        // The host code includes the file, and must still compile.
        return if file.exists() { Ok(()) } else { files::write_if_changed(file, "") };
    }
    let build = build(options, env::var_os("OUT_DIR").as_deref().map(Path::new))?.with_kernels()?;
    files::write_if_changed(file, &build.linked[0].ptx)?;
    watch(&build.inputs, &[file.to_owned()])
}

pub fn clippy(options: &Builder, lint_flags: &[String]) -> Result<()> {
    let (package, toolchain) = Package::find(&options.manifest)?;
    let folder = work_folder(&package, None);
    GpuCargo::new(options, &package, &toolchain, &folder)?.clippy(lint_flags)
}

/// Whether this build script runs for an editor or for docs.rs, which never launch a kernel.
fn is_skipped() -> bool {
    println!("cargo::rerun-if-env-changed={SKIP}");
    env::var_os(SKIP).is_some_and(|value| !value.is_empty() && value != "0")
        || env::var_os("DOCS_RS").is_some()
}

fn build(options: &Builder, out_dir: Option<&Path>) -> Result<Build> {
    std::sync::LazyLock::force(&files::STARTED);
    let (package, toolchain) = Package::find(&options.manifest)?;
    let folder = work_folder(&package, out_dir);
    let cargo = GpuCargo::new(options, &package, &toolchain, &folder)?;

    // Another build of this package would replace the archive between cargo's exit and our read.
    let lock = files::lock(&folder)?;
    let artifacts = thread::scope(|scope| {
        // Only a head start: the link stage loads it again, and reports any failure.
        scope.spawn(|| toolchain.load_llvm());
        cargo.build()
    })?;
    let inputs = Inputs::of(&package, &artifacts, &folder)?;
    let job = link_cache::Job::open(options, &package, &artifacts, cargo.sysroot_archives())?;
    drop(lock);

    let arches = if options.arches.is_empty() { &[Arch::SM_75] } else { &options.arches[..] };
    let linked = job.link(arches, &toolchain, &folder.join("linked"))?;
    Ok(Build { package, inputs, linked })
}

/// One folder for all of a workspace's GPU builds, so that they share their dependencies.
fn work_folder(package: &Package, out_dir: Option<&Path>) -> PathBuf {
    // A dependency's own target folder may be read-only, so a build script uses the outer build's.
    let outer = out_dir.map(|out_dir| {
        let is_root = |folder: &&Path| folder.join(".rustc_info.json").exists();
        let is_tagged = |folder: &&Path| folder.join("CACHEDIR.TAG").exists();
        (out_dir.ancestors().find(|folder| is_root(folder) || is_tagged(folder))).unwrap_or(out_dir)
    });
    outer.unwrap_or(&package.target_folder).join("warpsmith")
}

/// Has cargo run the build script again when an input changes or an output goes missing.
fn watch(inputs: &Inputs, outputs: &[PathBuf]) -> Result<()> {
    for output in outputs {
        files::backdate(output)?;
    }
    for file in inputs.files.iter().chain(outputs) {
        println!("cargo::rerun-if-changed={}", file.display());
    }
    for variable in &inputs.variables {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    Ok(())
}
