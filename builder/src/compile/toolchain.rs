use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustc_version::{Version, VersionMeta};

use super::rust_source;
use super::sysroot::Sysroot;
use crate::error::io_error;
use crate::pipeline::files::{cache_folder, fingerprint, stamp, write_if_changed};
use crate::{Error, Result, llvm};

const OLDEST: Version = Version::new(1, 95, 0);

/// What an outer cargo or the user set for the host build, and would mislead the GPU build.
const HOST_VARIABLES: &[&str] = &[
    "CARGO_BUILD_",
    "CARGO_CFG_",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_FEATURE_",
    "CARGO_INCREMENTAL",
    "CARGO_PRIMARY_PACKAGE",
    "CARGO_PROFILE_",
    "CARGO_TARGET_",
    "CLIPPY_ARGS",
    "DEP_",
    "OUT_DIR",
    "RUSTFLAGS",
    "WARPSMITH_IMAGES_",
];

/// The user's Rust toolchain. Nothing is ever written into it.
#[derive(Debug)]
pub struct Toolchain {
    pub(crate) root: PathBuf,
    pub(crate) version: VersionMeta,
}

impl Toolchain {
    /// The toolchain of the cargo that is running, or the one that `package_folder` selects.
    pub fn find(package_folder: &Path) -> Result<Self> {
        let beside_cargo = || Some(Path::new(&env::var_os("CARGO")?).with_file_name("rustc"));
        let rustc = (env::var_os("RUSTC").map(PathBuf::from))
            .or_else(|| beside_cargo().filter(|rustc| root_around(rustc).is_some()))
            .unwrap_or_else(|| "rustc".into());
        let ask = |argument: &str| {
            rust_source::run(Command::new(&rustc).arg(argument).current_dir(package_folder))
                .map_err(|cause| Error::Toolchain(format!("{}: {cause}", rustc.display())))
        };

        // Starting rustc takes a tenth of a small build, so a plain toolchain is asked only once.
        let (root, version) = match root_around(&rustc) {
            Some(root) => {
                let note = format!("rustc-{}.txt", fingerprint(&stamp(&rustc)?));
                let note = cache_folder()?.join(note);
                let version = fs::read_to_string(&note).or_else(|_| ask("-vV"))?;
                // A cache that is complete may be read-only.
                let _ = write_if_changed(&note, &version);
                (root, version)
            }
            None => (ask("--print=sysroot")?.trim_end().into(), ask("-vV")?),
        };
        let version = rustc_version::version_meta_for(&version)
            .map_err(|cause| Error::Toolchain(cause.to_string()))?;
        check_age(&version.semver)?;
        Ok(Self { root, version })
    }

    /// The folder that holds its `bin` and `lib`.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Its version, such as `1.95.0`.
    pub fn version(&self) -> String {
        self.version.semver.to_string()
    }

    /// Where the source of its `core` is, if that is installed. This fetches nothing.
    pub fn rust_source(&self) -> Option<PathBuf> {
        rust_source::installed(self, &cache_folder().unwrap_or_else(|_| self.root.clone()))
    }

    /// Where its `core` for the GPU is. The first call builds it into the cache.
    pub fn gpu_sysroot(&self) -> Result<PathBuf> {
        Sysroot::get(self).map(|sysroot| sysroot.root)
    }

    /// Loads its LLVM for the link stage, and returns the library's path.
    pub fn load_llvm(&self) -> Result<PathBuf> {
        let library = self.llvm_library()?;
        llvm::load(&library).map(|()| library)
    }

    /// The LLVM library that rustc itself runs on, and so the only one sure to read its bitcode.
    fn llvm_library(&self) -> Result<PathBuf> {
        let folder = self.root.join("lib");
        fs::read_dir(&folder)
            .map_err(io_error("list", &folder))?
            .flatten()
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"libLLVM"))
            // Beside the library lies a linker script of nearly the same name.
            .max_by_key(|entry| entry.metadata().map_or(0, |file| file.len()))
            .map(|entry| entry.path())
            .ok_or_else(|| {
                let folder = folder.display();
                Error::Toolchain(format!(
                    "there is no libLLVM in `{folder}`; install Rust with rustup"
                ))
            })
    }

    /// This toolchain's cargo, free of the host build's settings and allowed unstable flags.
    pub(crate) fn cargo(&self) -> Command {
        let mut cargo = Command::new(self.root.join("bin/cargo"));
        for (name, _) in env::vars_os() {
            let name_bytes = name.as_encoded_bytes();
            if HOST_VARIABLES.iter().any(|prefix| name_bytes.starts_with(prefix.as_bytes())) {
                cargo.env_remove(name);
            }
        }
        cargo.env("RUSTC", self.root.join("bin/rustc")).env("RUSTC_BOOTSTRAP", "1");
        // Editors and clippy wrap rustc so that it emits no code. Empty overrides config files too,
        // but it also stops cargo from caching what it learns of rustc.
        cargo.env("RUSTC_WRAPPER", "").env_remove("RUSTC_WORKSPACE_WRAPPER");
        cargo
    }
}

/// The toolchain that `rustc` lies in, unless it is a stand-in such as rustup's.
fn root_around(rustc: &Path) -> Option<PathBuf> {
    let rustc = fs::canonicalize(rustc).ok().filter(|path| path.ends_with("bin/rustc"))?;
    Some(rustc.ancestors().nth(2)?.to_owned()).filter(|root| root.join("lib/rustlib").is_dir())
}

fn check_age(version: &Version) -> Result<()> {
    if (version.major, version.minor) < (OLDEST.major, OLDEST.minor) {
        return Err(Error::OldToolchain { found: version.to_string(), needed: OLDEST.to_string() });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_toolchain_is_refused_with_both_versions() {
        let error = check_age(&Version::new(1, 94, 1)).unwrap_err().to_string();
        assert!(error.contains("1.94.1") && error.contains("1.95.0"), "{error}");
        assert!(check_age(&Version::parse("1.95.0-nightly").unwrap()).is_ok());
    }
}
