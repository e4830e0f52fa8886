//! Finds the source of `core`, getting it if need be.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Toolchain, progress};
use crate::error::io_error;
use crate::{Error, Result};

const LIBRARY: &str = "lib/rustlib/src/rust/library";

/// The `library` folder that matches the toolchain, if it is on this machine.
pub fn installed(toolchain: &Toolchain, cache: &Path) -> Option<PathBuf> {
    library_in(&toolchain.root).or_else(|| library_in(&download_folder(toolchain, cache)))
}

fn library_in(root: &Path) -> Option<PathBuf> {
    Some(root.join(LIBRARY)).filter(|library| library.join("core").is_dir())
}

fn download_folder(toolchain: &Toolchain, cache: &Path) -> PathBuf {
    cache.join(format!("rust-src-{}", toolchain.version.semver))
}

/// The same folder, fetched if need be. The caller holds the cache's lock.
pub fn find(toolchain: &Toolchain, cache: &Path) -> Result<PathBuf> {
    if let Some(library) = installed(toolchain, cache) {
        return Ok(library);
    }

    let version = toolchain.version.semver.to_string();
    let downloaded = download_folder(toolchain, cache);
    progress::show("Installing", &format!("rust-src {version}"));
    let mut rustup = Command::new("rustup");
    rustup.args(["component", "add", "rust-src", "--toolchain"]);
    let rustup = run(rustup.arg(toolchain.root.file_name().unwrap_or_default()));
    if let Some(library) = library_in(&toolchain.root) {
        return Ok(library);
    }

    // Renaming a finished folder means that a killed download leaves nothing half there.
    let staging = tempfile::tempdir_in(cache).map_err(io_error("create a folder in", cache))?;
    let prefix = staging.path().join("prefix");
    let mut micromamba = Command::new("micromamba");
    micromamba.args(["create", "--yes", "--quiet", "--no-deps", "--override-channels"]);
    micromamba.args(["--channel", "conda-forge", &format!("rust-src={version}"), "--prefix"]);
    match run(micromamba.arg(&prefix)) {
        Ok(_) => {
            fs::rename(&prefix, &downloaded).map_err(io_error("create", &downloaded))?;
            Ok(downloaded.join(LIBRARY))
        }
        Err(micromamba) => {
            let rustup = rustup.err().unwrap_or_else(|| "installed it elsewhere".to_owned());
            Err(Error::NoRustSource { version, rustup, micromamba })
        }
    }
}

/// A command's output, or why it failed.
pub fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|cause| cause.to_string())?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }
}
