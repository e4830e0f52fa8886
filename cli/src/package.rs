//! The options that choose a kernel crate and how it is compiled.

use std::path::{Path, PathBuf};

use warpsmith_build::Builder;

/// The `Cargo.toml` in the current folder or, as for cargo, the nearest one above it.
pub fn nearest_manifest() -> PathBuf {
    let depth = std::env::current_dir().map_or(1, |folder| folder.ancestors().count());
    let above = |levels| PathBuf::from("../".repeat(levels) + "Cargo.toml");
    (0..depth).map(above).find(|manifest| manifest.is_file()).unwrap_or_else(|| above(0))
}

/// A package and its features.
#[derive(clap::Args)]
pub struct PackageOptions {
    /// The package's Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Features to turn on
    #[arg(long, value_delimiter = ',')]
    features: Vec<String>,
    /// Leave the package's default features off
    #[arg(long)]
    no_default_features: bool,
    /// Check `debug_assert!` and integer overflow
    #[arg(long)]
    debug_assertions: bool,
}

impl PackageOptions {
    /// The folder that the command counts as run in: from `src`, that of the package.
    pub fn working_folder(&self) -> PathBuf {
        match self.manifest_path {
            Some(_) => PathBuf::new(),
            None => nearest_manifest().with_file_name(""),
        }
    }

    /// A builder for the package.
    pub fn builder(self, default_manifest: &Path) -> Builder {
        Builder::new(self.manifest_path.as_deref().unwrap_or(default_manifest))
            .features(self.features)
            .default_features(!self.no_default_features)
            .debug_assertions(self.debug_assertions)
    }
}
