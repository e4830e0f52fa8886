//! `bundle`: packs test binaries for a GPU machine that has no Rust.
//!
//! A package takes part through `[package.metadata.warpsmith]`: `bundle = true` gives all of its
//! integration tests, and a list of names gives those tests, libraries' unit tests and self-checking
//! programs.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, Metadata};
use serde_json::Value;

use crate::system::{self, artifacts, output};

/// Each binary holds the same runtime and emulator, so the window must reach back over a few of
/// them. A stronger search gains only 1%.
const COMPRESSOR: &str = "xz --threads=1 --lzma2=preset=1,dict=128MiB";

/// The arguments of `bundle`.
#[derive(clap::Args)]
pub struct Bundle {
    /// The folder to write `test` and its binaries into
    folder: PathBuf,
    /// Options for `cargo test`, such as --release
    #[arg(last = true)]
    cargo_options: Vec<String>,
}

impl Bundle {
    /// Packs the tests of the workspace around the current folder.
    pub fn run(self) -> Result<ExitCode> {
        report(&self.folder, pack_tests(&self.folder, system::cargo, &self.cargo_options)?);
        Ok(ExitCode::SUCCESS)
    }
}

/// Prints a bundle's size.
pub fn report(folder: &Path, bytes: u64) {
    println!("{}: {:.1} MiB", folder.display(), bytes as f64 / f64::from(1 << 20));
}

/// Builds and packs the tests of the workspace that `cargo` works on. Returns their size.
pub fn pack_tests(folder: &Path, cargo: fn(&str) -> Command, options: &[String]) -> Result<u64> {
    let workspace = system::metadata(cargo("metadata").arg("--no-deps"))?;
    // The same selection as `cargo test --workspace`, so that the two share their builds.
    let built = artifacts(cargo("test").args(["--workspace", "--no-run"]).args(options))?;
    let wanted =
        |built: &Artifact| Some((name_in_archive(&workspace, built)?, built.executable.clone()?));
    let binaries: Vec<_> = built.iter().filter_map(wanted).collect();
    ensure!(
        !binaries.is_empty(),
        "there is nothing to pack; put `bundle = true` under [package.metadata.warpsmith] in a \
         package that has a `tests` folder"
    );
    pack(folder, "test", include_str!("../bundle/test"), &binaries)
}

/// Writes the script `name` and the archive `name.tar.xz`, and returns the archive's size.
pub fn pack(
    folder: &Path,
    name: &str,
    script: &str,
    binaries: &[(String, impl AsRef<Path>)],
) -> Result<u64> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create `{}`", folder.display()))?;
    let staging = tempfile::tempdir()?;
    for (name, binary) in binaries {
        let stripped = staging.path().join(name);
        output(Command::new("strip").arg(binary.as_ref()).arg("-o").arg(stripped))?;
    }
    let archive = std::path::absolute(folder.join(format!("{name}.tar.xz")))?;
    let mut tar = Command::new("tar");
    // In order of name, a package's binaries are neighbours.
    tar.args(["--create", "--sort=name", "--use-compress-program", COMPRESSOR, "--file"]);
    output(tar.arg(&archive).arg(".").current_dir(&staging))?;

    fs::write(folder.join(name), script.replace("\r\n", "\n"))?;
    fs::set_permissions(folder.join(name), Permissions::from_mode(0o755))?;
    Ok(fs::metadata(archive)?.len())
}

/// The name of a binary that its package asks for.
fn name_in_archive(workspace: &Metadata, artifact: &Artifact) -> Option<String> {
    let package = workspace.packages.iter().find(|package| package.id == artifact.package_id)?;
    let target = &artifact.target;
    let is_wanted = match &package.metadata["warpsmith"]["bundle"] {
        Value::Array(names) => names.iter().any(|name| *name == *target.name),
        all => *all == true && target.is_test(),
    };
    let is_program = target.is_bin() && !artifact.profile.test;
    let kind = if is_program { "program" } else { "test" };
    (is_wanted && (is_program || !target.is_bin()))
        .then(|| format!("{}-{}.{kind}", package.name, target.name))
}
