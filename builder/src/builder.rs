use std::env;
use std::path::{Path, PathBuf};

use warpsmith_abi::FloatMode;

use crate::{Arch, Result, pipeline};

/// What to build, and for which cards.
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(warpsmith_nested, allow(dead_code))]
pub struct Builder {
    pub(crate) manifest: PathBuf,
    pub(crate) arches: Vec<Arch>,
    pub(crate) features: Vec<String>,
    pub(crate) default_features: bool,
    pub(crate) debug_assertions: bool,
    pub(crate) cargo_arguments: Vec<String>,
    /// For every crate but the sysroot's.
    pub(crate) rustc_arguments: Vec<String>,
    pub(crate) link: LinkOptions,
}

/// What the link stage is asked for.
#[derive(Clone, Copy, Debug, Default, Hash)]
#[cfg_attr(warpsmith_nested, allow(dead_code))]
pub(crate) struct LinkOptions {
    /// For the kernels that state none.
    pub float_mode: FloatMode,
    /// Whether a panic is a failed assertion, for the driver to print.
    pub asserts_panics: bool,
    /// See [`Builder::only_for`].
    pub subsets: &'static [(Arch, &'static [&'static str])],
}

/// The files for one architecture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The architecture.
    pub arch: Arch,
    /// The PTX, with all of the crate's kernels.
    pub ptx: PathBuf,
    /// Its JSON manifest.
    pub manifest: PathBuf,
}

impl Builder {
    /// Builds the library of the package with this `Cargo.toml`, with its default features.
    pub fn new(manifest: impl Into<PathBuf>) -> Self {
        Self {
            manifest: manifest.into(),
            arches: Vec::new(),
            features: Vec::new(),
            default_features: true,
            debug_assertions: false,
            cargo_arguments: Vec::new(),
            rustc_arguments: Vec::new(),
            link: LinkOptions::default(),
        }
    }

    /// Builds the package whose build script is running, with the features and debug assertions
    /// of its host build.
    ///
    /// # Panics
    ///
    /// Outside a build script.
    pub fn this_package() -> Self {
        let manifest = env::var_os("CARGO_MANIFEST_PATH").expect("call this from `build.rs`");
        let features = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
        Self::new(manifest)
            .features(features.split_terminator(','))
            .default_features(false)
            .debug_assertions(env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some())
    }

    /// Adds architectures. With none, the build is for `sm_75`, which every supported card runs.
    pub fn arches(mut self, arches: impl IntoIterator<Item = Arch>) -> Self {
        self.arches.extend(arches);
        self.arches.sort();
        self.arches.dedup();
        self
    }

    /// Saves build time by giving some of the [`arches`](Self::arches) only the kernels that gain
    /// from them: those that `requires` exactly that architecture, and those whose Rust path
    /// contains one of its patterns. For the rest, a launch takes an older architecture's code.
    ///
    /// ```no_run
    /// # use warpsmith_build::{Arch, Builder};
    /// Builder::this_package()
    ///     .arches([Arch::SM_75, Arch::SM_80, Arch::SM_90A])
    ///     .only_for(&[(Arch::SM_80, &["::blur::"]), (Arch::SM_90A, &[])])
    ///     .embed();
    /// ```
    pub fn only_for(mut self, subsets: &'static [(Arch, &'static [&'static str])]) -> Self {
        self.link.subsets = subsets;
        self
    }

    /// Turns cargo features on.
    pub fn features(mut self, features: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.features.extend(features.into_iter().map(Into::into));
        self
    }

    /// Whether the package's default features are on.
    pub fn default_features(mut self, on: bool) -> Self {
        self.default_features = on;
        self
    }

    /// Whether `debug_assert!` and integer overflow are checked. Kernels are optimised either way.
    pub fn debug_assertions(mut self, on: bool) -> Self {
        self.debug_assertions = on;
        self
    }

    /// From a build script: embeds the PTX in the package's library, where `launch` finds it.
    /// On failure it prints the error and ends the script.
    pub fn embed(&self) {
        if let Err(error) = pipeline::embed(self) {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
    }

    /// Writes `<crate>.<arch>.ptx` and `.json` into `folder`. Files that are up to date stay
    /// untouched. The compiler's messages go to stderr.
    pub fn write_to(&self, folder: impl AsRef<Path>) -> Result<Vec<Output>> {
        pipeline::write_to(self, folder.as_ref())
    }

    /// Runs clippy on the code as the GPU build sees it. `lint_flags` are such as `-Dwarnings`.
    pub fn clippy(&self, lint_flags: &[String]) -> Result<()> {
        pipeline::clippy(self, lint_flags)
    }
}
