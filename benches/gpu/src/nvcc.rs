//! Compiles the peers with the nvcc on `PATH`: each once, and those of a run side by side.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, OnceLock};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

static NEWER_CCCL: OnceLock<Cccl> = OnceLock::new();
static OUTPUTS: Mutex<BTreeMap<(Source, Headers), &'static [u8]>> = Mutex::new(BTreeMap::new());

/// A C++ file, and how to compile it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub text: &'static str,
    pub flags: &'static [&'static str],
    /// Whether it becomes PTX, or else a shared library.
    pub is_ptx: bool,
}

/// Whose CUB a peer is compiled with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Headers {
    Toolkit,
    Newer,
}

/// A second set of headers.
pub struct Cccl {
    folder: PathBuf,
    pub version: String,
}

impl Cccl {
    /// Has every peer that uses CUB compiled with the headers in `folder` as well.
    pub fn add(folder: &Path) -> Result<()> {
        let header = fs::read_to_string(folder.join("cub/version.cuh")).with_context(|| {
            format!("`--cccl` takes the folder that holds `cub/`, not `{}`", folder.display())
        })?;
        let number = (header.lines())
            .find_map(|line| line.strip_prefix("#define CUB_VERSION ")?.split(' ').next())
            .and_then(|number| number.parse::<u32>().ok())
            .context("`cub/version.cuh` states no version")?;
        let version = format!("{}.{}.{}", number / 100_000, number / 100 % 1000, number % 100);
        NEWER_CCCL.get_or_init(|| Self { folder: folder.to_owned(), version });
        Ok(())
    }

    pub fn get() -> Option<&'static Self> {
        NEWER_CCCL.get()
    }
}

impl Source {
    pub fn has_two_builds(self) -> bool {
        Cccl::get().is_some() && self.text.contains("#include <cub/")
    }

    /// What nvcc makes of it for a card of this compute capability.
    pub fn output(self, headers: Headers, capability: u32) -> Result<&'static [u8]> {
        if let Some(output) = outputs().get(&(self, headers)) {
            return Ok(output);
        }
        let folder = tempfile::tempdir()?;
        let (input, output) = (folder.path().join("peer.cu"), folder.path().join("peer.out"));
        fs::write(&input, self.text)?;
        let mut nvcc = Command::new("nvcc");
        nvcc.args(["-O3", "-std=c++17", &format!("-arch=sm_{capability}")]).args(self.flags);
        nvcc.args(if self.is_ptx { &["--ptx"][..] } else { &["--shared", "-Xcompiler=-fPIC"] });
        if let (Headers::Newer, Some(cccl)) = (headers, Cccl::get()) {
            nvcc.arg("-I").arg(&cccl.folder);
        }
        let status = nvcc.arg(&input).arg("-o").arg(&output).status().context("cannot run nvcc")?;
        ensure!(status.success(), "nvcc failed with {status}");
        let output = fs::read(output)?.leak();
        outputs().insert((self, headers), output);
        Ok(output)
    }
}

/// Compiles `sources` now, so that no row waits for nvcc or is timed beside it.
pub fn compile_all(sources: &[Source], capability: u32) -> Result<()> {
    let newer = sources.iter().filter(|source| source.has_two_builds());
    let builds: Vec<_> = (sources.iter().map(|source| (source, Headers::Toolkit)))
        .chain(newer.map(|source| (source, Headers::Newer)))
        .collect();
    let builds = builds.into_par_iter().with_max_len(1);
    builds.try_for_each(|(source, headers)| source.output(headers, capability).map(drop))
}

fn outputs() -> MutexGuard<'static, BTreeMap<(Source, Headers), &'static [u8]>> {
    OUTPUTS.lock().expect("no thread panics while it holds the lock")
}
