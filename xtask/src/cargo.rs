//! Runs cargo and git on this repository.

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand};
use cargo_warpsmith::system::output;

use crate::root;

/// A cargo command for this workspace, wherever it is run from.
pub fn cargo(subcommand: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.arg(subcommand).arg("--manifest-path").arg(root().join("Cargo.toml"));
    // `cargo run` set these for xtask. Build scripts that watch them would run again.
    let is_ours =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_ours)) {
        cargo.env_remove(name);
    }
    cargo
}

/// Runs `cargo ours… passed…`, and ends as it does.
pub fn pass_on(ours: &[&str], passed: &[OsString]) -> Result<ExitCode> {
    let status =
        cargo(ours[0]).args(&ours[1..]).args(passed).status().context("cannot run cargo")?;
    Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}

pub fn workspace() -> Result<Metadata> {
    Ok(MetadataCommand::new().manifest_path(root().join("Cargo.toml")).no_deps().exec()?)
}

/// The commit that is checked out, marked if files have changed since.
pub fn commit() -> Result<String> {
    let describe = ["describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"];
    Ok(output(Command::new("git").current_dir(root()).args(describe))?.trim().to_owned())
}
