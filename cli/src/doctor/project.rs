//! The settings of the workspace around the current folder.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, Package};

use super::Report;
use crate::origin::Origin;
use crate::root_manifest::{RootManifest, TOOLKIT_FINDER};
use crate::system::{cargo, metadata};

const FIX: &str = "cargo warpsmith doctor --fix";

pub fn check(report: &mut Report, fix: bool) -> Result<()> {
    if !env::current_dir()?.ancestors().any(|folder| folder.join("Cargo.toml").is_file()) {
        return Ok(());
    }
    // Only the resolved graph shows a dependency's need of cust, and a patch from a config file.
    let resolve = || metadata(cargo("metadata").arg("--filter-platform=host-tuple"));
    let mut workspace = match resolve() {
        Ok(workspace) => workspace,
        Err(error) => {
            let is_well_formed = metadata(cargo("metadata").arg("--no-deps")).is_ok();
            let mend = if is_well_formed { "cargo fetch" } else { "${EDITOR:-vi} Cargo.toml" };
            report.fault("project", error.context("cargo cannot load it"), mend);
            return Ok(());
        }
    };
    let root = workspace.workspace_root.clone().into_std_path_buf();
    if package(&workspace, "warpsmith-driver").is_none() {
        report.ok("project", format_args!("{} does not use Warpsmith's runtime", root.display()));
        return Ok(());
    }
    if fix {
        mend(&workspace, &root)?;
        workspace = resolve()?;
    }

    let manifest = root.join("Cargo.toml");
    let manifest = manifest.display();
    let has_toolkit =
        ["/usr/local/cuda/lib64", "/opt/cuda/lib64"].iter().any(|p| Path::new(p).is_dir())
            || env::var_os("CUDA_LIBRARY_PATH").is_some();
    let lacks = format!("{manifest} has no `{TOOLKIT_FINDER}` under [patch.crates-io]");
    match (lacks_patch(&workspace), has_toolkit) {
        (false, _) => report.ok("patch", "it builds with no CUDA toolkit"),
        (true, true) => report.note("patch", format_args!("{lacks}, so it needs a toolkit"), FIX),
        (true, false) => report.fault("patch", format_args!("{lacks}, so cust cannot build"), FIX),
    }
    if RootManifest::open(&root)?.settles_emulator() {
        report.ok("profile", "the emulator's optimisation is set");
    } else {
        report.note("profile", format_args!("{manifest} leaves the emulator unoptimised"), FIX);
    }
    Ok(())
}

fn mend(workspace: &Metadata, root: &Path) -> Result<()> {
    let mut manifest = RootManifest::open(root)?;
    if lacks_patch(workspace) {
        let driver = package(workspace, "warpsmith-driver").context("the driver is gone")?;
        let source = driver.source.as_ref().map(|source| source.repr.as_str());
        let origin =
            Origin::of_package(source, &driver.manifest_path.as_std_path().with_file_name(""));
        // The patch for a registry is a copy, which serves any origin.
        manifest.patch_toolkit_finder(&origin.unwrap_or(Origin::Registry), root)?;
    }
    manifest.optimise_emulator()?;
    manifest.save()
}

/// Whether the build has the real crate, which has dependencies where ours has none.
fn lacks_patch(workspace: &Metadata) -> bool {
    package(workspace, TOOLKIT_FINDER).is_some_and(|finder| !finder.dependencies.is_empty())
}

fn package<'a>(workspace: &'a Metadata, name: &str) -> Option<&'a Package> {
    workspace.packages.iter().find(|package| package.name == name)
}
