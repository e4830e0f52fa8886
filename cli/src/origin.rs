//! Where a user's project gets Warpsmith from.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use toml_edit::{DocumentMut, InlineTable, Value};

/// The version of this program, and of the crates that go with it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The packages that every project needs.
pub const PACKAGES: [&str; 7] = [
    "warpsmith",
    "warpsmith-abi",
    "warpsmith-build",
    "warpsmith-device",
    "warpsmith-driver",
    "warpsmith-emulator",
    "warpsmith-macros",
];

const CRATES_IO: [&str; 2] =
    ["registry+https://github.com/rust-lang/crates.io-index", "sparse+https://index.crates.io/"];

/// A place that has Warpsmith's crates.
#[derive(Debug, PartialEq)]
pub enum Origin {
    /// A git repository, at one commit or else at its head.
    Git { url: String, commit: Option<String> },
    /// A copy of the repository.
    Checkout(PathBuf),
    /// A folder of what `cargo package` made, unpacked.
    Packages(PathBuf),
    /// Cargo's default registry, or what the user's configuration puts in its place.
    Registry,
}

impl Origin {
    /// What `--git` names.
    pub fn git(url: &str) -> Result<Self> {
        let is_scheme =
            |scheme: &str| !scheme.is_empty() && scheme.bytes().all(|b| b.is_ascii_alphabetic());
        ensure!(
            url.split_once("://")
                .is_some_and(|(scheme, rest)| is_scheme(scheme) && !rest.is_empty())
                && !url.contains(char::is_control),
            "{url:?} is not a URL that cargo takes; begin it with https://, ssh:// or file://"
        );
        Ok(Self::Git { url: url.to_owned(), commit: None })
    }

    /// What `--path` names.
    pub fn folder(folder: &Path) -> Result<Self> {
        let shown = folder.display();
        let folder = fs::canonicalize(folder).with_context(|| format!("cannot open `{shown}`"))?;
        let has = |package: &str| folder.join(package).join("Cargo.toml").is_file();
        if has("host") && has("no-toolkit") {
            Ok(Self::Checkout(folder))
        } else if has(&format!("warpsmith-{VERSION}")) {
            Ok(Self::Packages(folder))
        } else {
            bail!("`{shown}` is neither Warpsmith's repository nor a folder of its packages")
        }
    }

    /// Where this program was installed from, if that is known and still there.
    pub fn of_this_program() -> Option<Self> {
        let recorded = env::current_exe().ok().and_then(|program| recorded_source(&program));
        Self::of_package(recorded.as_deref(), Path::new(env!("CARGO_MANIFEST_DIR")))
    }

    /// The origin of one of Warpsmith's packages, from cargo's name for its source.
    pub fn of_package(source: Option<&str>, folder: &Path) -> Option<Self> {
        match source.filter(|source| !source.starts_with("path+")) {
            Some(source) if CRATES_IO.contains(&source) => Some(Self::Registry),
            Some(source) => {
                let (url, commit) = source.strip_prefix("git+")?.rsplit_once('#')?;
                let url = url.split('?').next()?.to_owned();
                Some(Self::Git { url, commit: Some(commit.to_owned()) })
            }
            // Cargo marks the copies in its cache, which it may delete at any time.
            None if folder.ancestors().take(2).any(|f| f.join(".cargo-ok").exists()) => None,
            None => Self::folder(folder.parent()?).ok(),
        }
    }

    /// How a manifest asks for the package that is in this folder of the repository.
    pub fn dependency(&self, folder: &str) -> Result<Value> {
        Ok(match self {
            Self::Git { url, commit } => {
                let commit = commit.iter().map(|commit| ("rev", commit));
                InlineTable::from_iter([("git", url)].into_iter().chain(commit)).into()
            }
            Self::Checkout(root) => by_path(&root.join(folder))?,
            Self::Packages(_) | Self::Registry => VERSION.into(),
        })
    }

    /// How a manifest asks for `warpsmith-kernels`, which is not among the patched packages.
    pub fn algorithms(&self) -> Result<Value> {
        match self {
            Self::Packages(folder) => by_path(&folder.join(format!("warpsmith-kernels-{VERSION}"))),
            _ => self.dependency("kernels-gpu"),
        }
    }
}

/// A dependency on a folder.
pub fn by_path(folder: &Path) -> Result<Value> {
    Ok(InlineTable::from_iter([("path", as_text(folder)?)]).into())
}

/// A path as a manifest holds it.
pub fn as_text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("cargo cannot name {path:?}, which is not UTF-8"))
}

/// What `cargo install` noted beside the `bin` folder, in keys of the form `NAME VERSION (SOURCE)`.
fn recorded_source(program: &Path) -> Option<String> {
    let notes = fs::read_to_string(program.parent()?.with_file_name(".crates.toml")).ok()?;
    let notes: DocumentMut = notes.parse().ok()?;
    let start = format!("{} {VERSION} (", env!("CARGO_PKG_NAME"));
    let mut keys = notes.get("v1")?.as_table()?.iter().map(|(key, _)| key);
    keys.find_map(|key| Some(key.strip_prefix(&start)?.strip_suffix(')')?.to_owned()))
}
