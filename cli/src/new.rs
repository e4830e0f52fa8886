//! `new`: a package with a kernel, a program, a test and a workflow.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml_edit::{DocumentMut, value};

use crate::origin::{Origin, PACKAGES, VERSION};
use crate::root_manifest::{RootManifest, TOOLKIT_FINDER};
use crate::system::{cargo, create_file, metadata, output, replace_file};

/// The files that change only by the crate's name, which the template gives as `my_crate`.
const FILES: [(&str, &str); 5] = [
    ("build.rs", include_str!("../template/build.rs")),
    ("src/lib.rs", include_str!("../template/src/lib.rs")),
    ("src/main.rs", include_str!("../template/src/main.rs")),
    ("tests/kernels.rs", include_str!("../template/tests/kernels.rs")),
    (".github/actionlint.yaml", include_str!("../template/github/actionlint.yaml")),
];

const WORKFLOW: &str = include_str!("../template/github/workflows/ci.yml");

/// Names that cargo allows, and that would hide a crate which the package needs.
const TAKEN: [&str; 8] = [
    "alloc",
    "compiler_builtins",
    "core",
    "gen",
    "proc_macro",
    "std",
    "warpsmith_kernels",
    TOOLKIT_FINDER,
];

const MAX_NAME_BYTES: usize = 64;

/// The arguments of `new`.
#[derive(clap::Args)]
pub struct New {
    /// The folder to create; its last part names the package
    name: PathBuf,
    /// Take Warpsmith from this git repository [default: where this program was installed from]
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
    /// Take Warpsmith from a copy of its repository, or from a folder of its packages
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
}

impl New {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let name = package_name(&self.name)?;
        let origin = match (&self.git, &self.path) {
            (Some(url), _) => Origin::git(url)?,
            (_, Some(folder)) => Origin::folder(folder)?,
            _ => Origin::of_this_program().context(
                "cannot tell where cargo-warpsmith was installed from; say where Warpsmith is \
                 with --git URL or --path DIR",
            )?,
        };

        let mut changes = Changes::default();
        let create = |changes: &mut Changes| {
            let folder = changes.create_folder(&self.name)?;
            let root = join_workspace(&folder, name, &origin, changes)?;
            write_files(&folder, name, &origin)?;
            anyhow::Ok((root != folder).then_some(root))
        };
        let workspace = create(&mut changes).inspect_err(|_| changes.undo())?;

        eprintln!("     Created `{name}`; in its folder, try `cargo run` and `cargo test`");
        if let Some(root) = workspace {
            let root = root.display();
            eprintln!("       Added it and Warpsmith's settings to {root}/Cargo.toml");
            eprintln!("note: GitHub runs its workflow once `.github` is at the repository's top");
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The name goes into Rust source as it is, so only an identifier's characters will do.
fn package_name(folder: &Path) -> Result<&str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let is_name = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(is_allowed)
            && name.len() <= MAX_NAME_BYTES
    };
    let last = folder.file_name().unwrap_or(folder.as_os_str());
    let name = last.to_str().filter(is_name).with_context(|| {
        format!(
            "{last:?} cannot name a package; use up to {MAX_NAME_BYTES} ASCII letters, digits, \
             `-` and `_`, with a letter first"
        )
    })?;
    let crate_name = name.replace('-', "_");
    let is_ours = PACKAGES.iter().any(|package| package.replace('-', "_") == crate_name);
    ensure!(
        !is_ours && !TAKEN.contains(&&*crate_name),
        "`{name}` cannot name a package, since Rust or Warpsmith uses that name"
    );
    Ok(name)
}

/// Makes `folder` a package, and a member of any workspace around it. Returns the root's folder.
fn join_workspace(
    folder: &Path,
    name: &str,
    origin: &Origin,
    changes: &Changes,
) -> Result<PathBuf> {
    // Cargo knows the keywords, whether to start a git repository, and how to add a member.
    let mut init = cargo("init");
    init.args(["--bin", "--quiet", "--color=never", "--edition=2024", "--name", name]);
    // The rest of its message is about options that this command lacks.
    output(init.current_dir(folder))
        .map_err(|error| anyhow!("{}", error.to_string().lines().next().unwrap_or_default()))?;
    // It also adds a package that lies deeper in a folder which the workspace leaves out.
    for (path, text) in changes.changed_manifests() {
        if RootManifest::open(&path.with_file_name(""))?.excludes(folder) {
            replace_file(path, text.as_bytes())?;
        }
    }
    let workspace = metadata(cargo("metadata").arg("--no-deps").current_dir(folder))
        .with_context(|| format!("cannot add `{name}` to the workspace around it"))?;
    fs::remove_file(folder.join("src/main.rs"))?;

    let mut manifest: DocumentMut = include_str!("../template/Cargo.toml.in").parse()?;
    manifest["package"]["name"] = value(name);
    manifest["dependencies"]["warpsmith"] = value(origin.dependency("host")?);
    manifest["build-dependencies"]["warpsmith-build"] = value(origin.dependency("builder")?);
    let algorithms = origin.algorithms()?.to_string().replace('\n', "\n# ");
    let manifest = manifest.to_string().replacen("ALGORITHMS\n", &(algorithms + "\n"), 1);
    replace_file(&folder.join("Cargo.toml"), manifest.as_bytes())?;

    let root = workspace.workspace_root.into_std_path_buf();
    let mut manifest = RootManifest::open(&root)?;
    if let Some((_, text)) = changes.manifests.iter().find(|(path, _)| path.parent() == Some(&root))
    {
        manifest.take_style_of(text);
    }
    manifest.patch_toolkit_finder(origin, folder)?;
    manifest.admit(origin)?;
    manifest.optimise_emulator()?;
    manifest.save()?;
    Ok(root)
}

fn write_files(folder: &Path, name: &str, origin: &Origin) -> Result<()> {
    for (file, text) in FILES {
        create_file(&folder.join(file), &text.replace("my_crate", &name.replace('-', "_")))?;
    }
    // The workflow finds these commands beside the library, so no URL or path is written into it.
    let in_repository = r#"--path "${library%/*}/../cli""#;
    let commands = match origin {
        Origin::Git { .. } | Origin::Checkout(_) => in_repository.to_owned(),
        Origin::Packages(_) => in_repository.replace("cli", &format!("cargo-warpsmith-{VERSION}")),
        Origin::Registry => {
            r#"cargo-warpsmith --version "$(basename "${library%/*}" | cut -d- -f2-)""#.to_owned()
        }
    };
    create_file(
        &folder.join(".github/workflows/ci.yml"),
        &WORKFLOW.replace(in_repository, &commands),
    )
}

/// What a failure has to take back.
#[derive(Default)]
struct Changes {
    /// The package's own folder, once this command has made it.
    package: Option<PathBuf>,
    /// The folders above it that were missing, deepest first.
    parents: Vec<PathBuf>,
    /// The manifests above it, as they were.
    manifests: Vec<(PathBuf, String)>,
}

impl Changes {
    /// Returns the folder's full path.
    fn create_folder(&mut self, folder: &Path) -> Result<PathBuf> {
        let cannot = || format!("cannot create `{}`", folder.display());
        let path = std::path::absolute(folder).with_context(cannot)?;
        let missing = path.ancestors().skip(1).take_while(|parent| !parent.exists());
        self.parents = missing.map(Path::to_owned).collect();
        fs::create_dir_all(path.with_file_name("")).with_context(cannot)?;
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                bail!("`{}` already exists; choose another name", folder.display())
            }
            created => created.with_context(cannot)?,
        }
        let path = self.package.insert(path).canonicalize()?;
        let manifests = path.ancestors().skip(1).map(|parent| parent.join("Cargo.toml"));
        let with_text = |path| fs::read_to_string(&path).ok().map(|text| (path, text));
        self.manifests = manifests.filter_map(with_text).collect();
        Ok(path)
    }

    fn changed_manifests(&self) -> impl Iterator<Item = &(PathBuf, String)> {
        (self.manifests.iter())
            .filter(|(path, text)| fs::read_to_string(path).ok().as_ref() != Some(text))
    }

    fn undo(&self) {
        let restored = self
            .changed_manifests()
            .map(|(path, text)| (path, replace_file(path, text.as_bytes())));
        let removed = self.package.iter().map(|path| (path, fs::remove_dir_all(path)));
        let parents = self.parents.iter().filter(|path| path.exists());
        for (path, outcome) in
            restored.chain(removed).chain(parents.map(|p| (p, fs::remove_dir(p))))
        {
            if let Err(error) = outcome {
                eprintln!("warning: cannot undo the change to `{}`: {error}", path.display());
            }
        }
    }
}
