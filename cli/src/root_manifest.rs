//! The settings that cargo reads only from the root manifest of a workspace.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use crate::origin::{Origin, PACKAGES, VERSION, as_text, by_path};
use crate::system::{create_file, replace_file};

/// The crate through which cust looks for a CUDA toolkit.
pub const TOOLKIT_FINDER: &str = "find_cuda_helper";

const PATCHES: [&str; 2] = ["patch", "crates-io"];
const EMULATOR: &str = "warpsmith-emulator";
const BOM: &str = "\u{feff}";

/// A manifest that is being added to. What it already says is never changed.
pub struct RootManifest {
    folder: PathBuf,
    document: DocumentMut,
    /// Gives the line ends and the byte order mark to save with.
    original: String,
}

impl RootManifest {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("Cargo.toml");
        let cannot = || format!("cannot read `{}`", path.display());
        let original = fs::read_to_string(&path).with_context(cannot)?;
        let document = original.trim_start_matches(BOM).parse().with_context(cannot)?;
        Ok(Self { folder: folder.to_owned(), document, original })
    }

    /// Saves in the style of this earlier text, which cargo does not keep when it adds a member.
    pub fn take_style_of(&mut self, original: &str) {
        original.clone_into(&mut self.original);
    }

    pub fn save(&self) -> Result<()> {
        let mut text = self.document.to_string();
        if self.original.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if self.original.starts_with(BOM) {
            text.insert_str(0, BOM);
        }
        let path = self.folder.join("Cargo.toml");
        replace_file(&path, text.as_bytes())
            .with_context(|| format!("cannot write `{}`", path.display()))
    }

    /// Lets cust build with no toolkit. The crate for that is in no package, since its name is
    /// taken, so an origin that has only packages gets a copy of it written into `home`.
    pub fn patch_toolkit_finder(&mut self, origin: &Origin, home: &Path) -> Result<()> {
        if self.has_patch(TOOLKIT_FINDER) {
            return Ok(());
        }
        let source = match origin {
            Origin::Git { .. } | Origin::Checkout(_) => origin.dependency("no-toolkit")?,
            Origin::Packages(_) | Origin::Registry => {
                let copy = home.join("no-toolkit");
                let manifest = include_str!("../template/no-toolkit/Cargo.toml.in");
                create_file(&copy.join("Cargo.toml"), manifest)?;
                create_file(&copy.join("lib.rs"), include_str!("../template/no-toolkit/lib.rs"))?;
                by_path(copy.strip_prefix(&self.folder).unwrap_or(&copy))?
            }
        };
        let why = "cust's build script asks for a CUDA toolkit, which Warpsmith does not need.";
        self.table(&PATCHES, why)?.insert(TOOLKIT_FINDER, value(source));
        Ok(())
    }

    /// Makes the crates of an origin on this machine usable from the workspace.
    pub fn admit(&mut self, origin: &Origin) -> Result<()> {
        if let Origin::Packages(folder) = origin {
            for package in PACKAGES {
                if !self.has_patch(package) {
                    let source = by_path(&folder.join(format!("{package}-{VERSION}")))?;
                    self.table(&PATCHES, "")?.insert(package, value(source));
                }
            }
        }
        // Cargo would take a checkout inside the workspace for more of its members.
        if let Origin::Checkout(folder) = origin
            && let Ok(inside) = folder.strip_prefix(&self.folder)
            && inside != Path::new("")
        {
            let inside = as_text(inside)?;
            let excluded = self.table(&["workspace"], "")?.entry("exclude");
            let excluded = excluded.or_insert(value(Array::new())).as_array_mut();
            let excluded = excluded.context("`workspace.exclude` is not a list")?;
            if !excluded.iter().any(|folder| folder.as_str() == Some(inside)) {
                excluded.push(inside);
            }
        }
        Ok(())
    }

    /// Whether `cargo run` and `cargo test` optimise the emulator, or it has a level of its own.
    pub fn settles_emulator(&self) -> bool {
        let level = |keys: &[&str]| self.get(&[&["profile", "dev"], keys, &["opt-level"]].concat());
        let general = level(&["package", "*"]).or(level(&[]));
        level(&["package", EMULATOR]).is_some()
            || general.is_some_and(|level| level.as_integer() != Some(0))
    }

    pub fn optimise_emulator(&mut self) -> Result<()> {
        if self.settles_emulator() {
            return Ok(());
        }
        let why = "Unoptimised, the emulator is too slow to test kernels on.";
        let profile = self.table(&["profile", "dev", "package", EMULATOR], why)?;
        profile.insert("opt-level", value(3));
        for check in ["debug", "debug-assertions", "overflow-checks"] {
            profile.entry(check).or_insert(value(false));
        }
        Ok(())
    }

    /// Whether the workspace leaves out this folder, or one above it.
    pub fn excludes(&self, folder: &Path) -> bool {
        let excluded = self.get(&["workspace", "exclude"]).and_then(Item::as_array);
        let mut excluded = excluded.into_iter().flatten().filter_map(|name| name.as_str());
        excluded.any(|name| folder.starts_with(self.folder.join(name)))
    }

    fn has_patch(&self, package: &str) -> bool {
        let patches = self.get(&PATCHES).and_then(Item::as_table_like);
        let mut patches = patches.iter().flat_map(|patches| patches.iter());
        patches.any(|(key, patch)| {
            patch.get("package").and_then(Item::as_str).unwrap_or(key) == package
        })
    }

    fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    /// The table at `keys`. If it has to be made, `comment` goes above it.
    fn table(&mut self, keys: &[&str], comment: &str) -> Result<&mut dyn TableLike> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for (depth, key) in (1..).zip(keys) {
            let is_new = !table.contains_key(key);
            if is_new {
                table.insert(key, Item::Table(Table::new()));
            }
            let item = table.get_mut(key).expect("it is there by now");
            // Inside an inline table it has become one too, and can have no comment.
            if let Some(new) = item.as_table_mut().filter(|_| is_new) {
                new.set_implicit(true);
                if depth == keys.len() && !comment.is_empty() {
                    new.decor_mut().set_prefix(format!("\n# {comment}\n"));
                }
            }
            table = item.as_table_like_mut().with_context(|| format!("`{key}` is not a table"))?;
        }
        Ok(table)
    }
}
