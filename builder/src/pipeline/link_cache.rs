//! Runs the link stage for the architectures whose last result is out of date.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, thread};

use super::files::{fingerprint, stamp, write_if_changed};
use crate::builder::LinkOptions;
use crate::compile::{Artifact, Package, SYSROOT_SOURCE_PREFIX, Toolchain};
use crate::error::io_error;
use crate::link::{self, Archives, Linked, SourceOwners};
use crate::{Arch, Builder, Result};

/// Optimising deeply nested code recurses deeply.
const LLVM_STACK_BYTES: usize = 64 << 20;

pub struct Job<'a> {
    package: &'a Package,
    /// The root crate's archive first. Being open, they outlast any rebuild.
    archives: Vec<(PathBuf, File)>,
    owners: SourceOwners,
    options: LinkOptions,
    /// Names this configuration's place in the cache.
    slot: String,
    /// Changes with anything that the result depends on.
    key: String,
}

impl<'a> Job<'a> {
    pub fn open(
        options: &Builder,
        package: &'a Package,
        artifacts: &[Artifact],
        sysroot: &[PathBuf],
    ) -> Result<Self> {
        let mut artifacts: Vec<_> = artifacts.iter().collect();
        // Cargo reports in the order of finishing, which would make the PTX vary.
        artifacts.sort_by_key(|artifact| (!artifact.is_root, &artifact.archive));
        let open =
            |path: &PathBuf| Ok((path.clone(), File::open(path).map_err(io_error("open", path))?));
        let paths = artifacts.iter().map(|artifact| &artifact.archive).chain(sysroot);
        let archives = paths.map(open).collect::<Result<Vec<_>>>()?;

        let mut owners = SourceOwners::default();
        owners.add(SYSROOT_SOURCE_PREFIX.into(), false);
        for artifact in artifacts {
            let is_users = artifact.is_root || (artifact.is_local && !artifact.is_device_library);
            owners.add(artifact.manifest.with_file_name(""), is_users);
        }

        // The running program stands for the version of the link stage.
        let program = env::current_exe().map_err(io_error("find", Path::new("this program")))?;
        let stamps = archives.iter().map(|(path, _)| path).chain([&program]).map(|p| stamp(p));
        let key = fingerprint(&stamps.collect::<Result<Vec<_>>>()?);
        let configuration = (&options.features, options.default_features, options.debug_assertions);
        let slot = fingerprint(&(&package.id, configuration, options.link, &program));
        Ok(Self { package, archives, owners, options: options.link, slot, key })
    }

    pub fn link(self, arches: &[Arch], toolchain: &Toolchain, cache: &Path) -> Result<Vec<Linked>> {
        let name = &self.package.crate_name;
        let entry = |arch: Arch| cache.join(format!("{name}-{}.{arch}.json", self.slot));
        let cached = |&arch: &Arch| {
            let (key, linked): (String, _) =
                serde_json::from_slice(&fs::read(entry(arch)).ok()?).ok()?;
            (key == self.key).then_some(linked)
        };
        let results: Vec<Option<Linked>> = arches.iter().map(cached).collect();
        if results.iter().all(Option::is_some) {
            return Ok(results.into_iter().flatten().collect());
        }

        toolchain.load_llvm()?;
        let archives = Archives::read(&self.archives)?;
        let link_one = |arch: Arch| {
            eprintln!("     Linking {name} for {arch}");
            let linked = link::link(name, &archives, &self.owners, arch, self.options)?;
            let json = serde_json::to_string(&(&self.key, &linked)).expect("all keys are strings");
            write_if_changed(&entry(arch), &json).map(|()| linked)
        };
        thread::scope(|scope| {
            let start = |(&arch, cached): (&Arch, Option<Linked>)| {
                let thread = thread::Builder::new().stack_size(LLVM_STACK_BYTES);
                thread.spawn_scoped(scope, move || cached.map_or_else(|| link_one(arch), Ok))
            };
            let threads = arches.iter().zip(results).map(start).collect::<Result<Vec<_>, _>>();
            (threads.map_err(io_error("start a thread to link", &self.package.manifest))?)
                .into_iter()
                .map(|thread| {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        })
    }
}
