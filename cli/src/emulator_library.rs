//! The emulator as a shared library under the driver's names.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::system::replace_file;

/// The name that programs load NVIDIA's driver by.
pub const DRIVER: &str = "libcuda.so.1";

/// A folder in the cache that holds the emulator as [`DRIVER`] and `libcuda.so`, and nothing else.
pub fn folder() -> Result<PathBuf> {
    let library = bytes()?;
    let name = format!("emulator-{}-{}", env!("CARGO_PKG_VERSION"), library.len());
    let folder = warpsmith_abi::cache_folder()?.join(name);
    let cannot = || format!("cannot write in {}; set WARPSMITH_CACHE", folder.display());
    fs::create_dir_all(&folder).with_context(cannot)?;
    if !fs::read(folder.join(DRIVER)).is_ok_and(|old| old == *library) {
        replace_file(&folder.join(DRIVER), &library).with_context(cannot)?;
    }
    match std::os::unix::fs::symlink(DRIVER, folder.join("libcuda.so")) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        linked => linked.with_context(cannot)?,
    }
    Ok(folder)
}

#[cfg(feature = "emulator")]
fn bytes() -> Result<Vec<u8>> {
    static LIBRARY: &[u8] = warpsmith_embed::include_cdylib!(warpsmith_libcuda);
    anyhow::ensure!(!LIBRARY.is_empty(), "this program was built without its emulator");
    Ok(LIBRARY.to_vec())
}

#[cfg(not(feature = "emulator"))]
fn bytes() -> Result<Vec<u8>> {
    use std::io::IsTerminal;

    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/../driver/libcuda/Cargo.toml");
    anyhow::ensure!(
        fs::exists(manifest)?,
        "this program has no emulator; install cargo-warpsmith with its default features"
    );
    let mut build = crate::system::cargo("build");
    // A person sees the first build's progress; a script gets only the program's own stderr.
    build.args((!std::io::stderr().is_terminal()).then_some("--quiet"));
    let built = crate::system::artifacts(build.args(["--manifest-path", manifest]))?;
    let mut files =
        built.iter().filter(|built| built.target.is_cdylib()).flat_map(|b| &b.filenames);
    let library = files.find(|file| file.extension() == Some("so"));
    Ok(fs::read(library.context("cargo built no library")?)?)
}
