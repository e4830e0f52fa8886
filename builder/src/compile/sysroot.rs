//! `core`, `alloc` and `compiler_builtins` for the GPU, built once into the user's cache.

use std::io::{self, BufRead, BufReader, PipeReader};
use std::path::{Path, PathBuf};
use std::{fs, thread};

use rustc_build_sysroot::{SysrootBuilder, SysrootConfig};

use super::{DEVICE_FLAGS, SYSROOT_SOURCE_PREFIX, TARGET, Toolchain, progress, rust_source};
use crate::error::io_error;
use crate::pipeline::files::{cache_folder, fingerprint, lock};
use crate::{Error, Result};

const CRATES: [&str; 3] = ["alloc", "core", "compiler_builtins"];

pub struct Sysroot {
    pub root: PathBuf,
    /// One archive for each of [`CRATES`].
    pub archives: Vec<PathBuf>,
}

impl Sysroot {
    /// The sysroot for this toolchain, which is built if it is not in the cache.
    pub fn get(toolchain: &Toolchain) -> Result<Self> {
        let cache = cache_folder()?;
        let version = &toolchain.version;
        let key = fingerprint(&(version, DEVICE_FLAGS));
        let root = cache.join(format!("sysroot-{}-{key}", version.semver));
        // The libraries appear by one rename, so finding them needs no lock.
        if let Some(sysroot) = Self::open(&root) {
            return Ok(sysroot);
        }
        let _lock = lock(&cache)?;
        if Self::open(&root).is_none() {
            build(toolchain, &cache, &root)?;
        }
        Self::open(&root).ok_or_else(|| Error::Sysroot("the build left no libraries".to_owned()))
    }

    fn open(root: &Path) -> Option<Self> {
        let files: Vec<_> = fs::read_dir(root.join(format!("lib/rustlib/{TARGET}/lib")))
            .ok()?
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "rlib"))
            .collect();
        let archive_of = |name| {
            let prefix = format!("lib{name}-");
            let has_prefix = |file: &std::ffi::OsStr| file.to_string_lossy().starts_with(&prefix);
            files.iter().find(|path| path.file_name().is_some_and(has_prefix)).cloned()
        };
        let archives = CRATES.into_iter().map(archive_of).collect::<Option<_>>()?;
        Some(Self { root: root.to_owned(), archives })
    }
}

fn build(toolchain: &Toolchain, cache: &Path, root: &Path) -> Result<()> {
    let source = rust_source::find(toolchain, cache)?;
    let version = &toolchain.version.semver;
    progress::show("Building", &format!("core for the GPU, once for Rust {version}"));
    // Whatever is there is incomplete, but may carry a stamp that says otherwise.
    if root.exists() {
        fs::remove_dir_all(root).map_err(io_error("remove", root))?;
    }
    let commit = toolchain.version.commit_hash.as_deref().unwrap_or("unknown");
    let mut cargo = toolchain.cargo();
    // Away from the user's project, whose cargo config may vendor other sources.
    cargo.current_dir(cache);
    let (messages, stderr) = io::pipe().map_err(io_error("make a pipe to build", root))?;
    cargo.stderr(stderr).env("CARGO_TERM_COLOR", "never");
    let relay = thread::spawn(|| relay_progress(messages));
    let built = SysrootBuilder::new(root, TARGET)
        .sysroot_config(SysrootConfig::NoStd)
        .rustflags(DEVICE_FLAGS)
        .rustflag(format!(
            "--remap-path-prefix={}={SYSROOT_SOURCE_PREFIX}{commit}/library",
            source.display()
        ))
        .rustc_version(toolchain.version.clone())
        .cargo(cargo)
        .build_from_source(&source);
    let log = relay.join().unwrap_or_default();
    built.map(drop).map_err(|cause| Error::Sysroot(format!("{cause:#}\n{log}")))
}

/// Shows each of [`CRATES`] as cargo starts on it, and returns all that cargo said.
fn relay_progress(messages: PipeReader) -> String {
    let mut log = String::new();
    for line in BufReader::new(messages).split(b'\n').map_while(io::Result::ok) {
        let line = String::from_utf8_lossy(&line);
        if let ["Compiling", name, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
            && CRATES.contains(&name)
        {
            progress::show("Compiling", &format!("{name} for the GPU"));
        }
        log.extend([&line, "\n"]);
    }
    log
}
