//! The child cargo, which compiles the package and its dependencies for the GPU.

use std::ffi::OsString;
use std::io::{self, BufReader, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_metadata::Message;

use super::diagnostics::Diagnostics;
use super::sysroot::Sysroot;
use super::{DEVICE_FLAGS, Package, TARGET, Toolchain};
use crate::error::io_error;
use crate::pipeline::files;
use crate::{Builder, Result};

const WRAPPER: &str = include_str!("rustc-wrapper.sh");

/// For the user's crates, beyond [`DEVICE_FLAGS`].
const USER_FLAGS: &[&str] = &[
    // `no_std` need not be written, and may be.
    "-Zcrate-attr=no_std",
    "-Aunused_attributes",
    "-Aclippy::duplicated_attributes",
    // Most crates have no use for the gate that the wrapper adds.
    "-Aunused_features",
    // `core`'s checks of unsafe preconditions would come with debug assertions, in every loop.
    "-Zub-checks=no",
];

/// Overrides of the user's settings. Above all, the release profile must produce plain bitcode.
const CONFIG: &[&str] = &[
    r#"profile.release.lto="off""#,
    "profile.release.incremental=false",
    // These keep one copy of the macros and build scripts, however the kernels are built.
    "profile.release.build-override.debug-assertions=false",
    "profile.release.build-override.overflow-checks=false",
    r#"host.rustflags=["--cfg=warpsmith_nested"]"#,
    // Resolver 1 would give the GPU's crates the features that the host needs, `std` among them.
    r#"unstable.features=["all"]"#,
    // Its arithmetic is already guarded, and its loops are the user's inner loops.
    "profile.release.package.warpsmith-device.overflow-checks=false",
];

/// A library that was compiled for the GPU.
pub struct Artifact {
    pub archive: PathBuf,
    /// rustc's list of the files and variables that it read.
    pub dependency_file: Option<PathBuf>,
    pub manifest: PathBuf,
    pub is_root: bool,
    /// Whether its source is the user's own to edit, rather than from a registry or git.
    pub is_local: bool,
    pub is_device_library: bool,
}

pub struct GpuCargo<'a> {
    options: &'a Builder,
    package: &'a Package,
    toolchain: &'a Toolchain,
    sysroot: Sysroot,
    wrapper: PathBuf,
    target_folder: &'a Path,
}

impl<'a> GpuCargo<'a> {
    pub fn new(
        options: &'a Builder,
        package: &'a Package,
        toolchain: &'a Toolchain,
        target_folder: &'a Path,
    ) -> Result<Self> {
        // Builders of several versions may share the folder.
        let wrapper = target_folder.join(format!("rustc-{}.sh", files::fingerprint(&WRAPPER)));
        files::write_script(&wrapper, WRAPPER)?;
        let sysroot = Sysroot::get(toolchain)?;
        Ok(Self { options, package, toolchain, sysroot, wrapper, target_folder })
    }

    pub fn sysroot_archives(&self) -> &[PathBuf] {
        &self.sysroot.archives
    }

    /// Compiles, and returns exactly the libraries of this build: the folder may hold stale ones.
    pub fn build(&self) -> Result<Vec<Artifact>> {
        // An rlib, whatever the package says, since nothing is linked here.
        self.run(self.command("rustc").arg("--crate-type=rlib"))
    }

    pub fn clippy(&self, lint_flags: &[String]) -> Result<()> {
        self.run(self.command("clippy").arg("--").args(lint_flags)).map(drop)
    }

    fn command(&self, subcommand: &str) -> Command {
        let mut cargo = self.toolchain.cargo();
        cargo.current_dir(self.package.folder());
        cargo.args([subcommand, "--lib", "--release", "--quiet", "--target", TARGET]);
        cargo.arg("--manifest-path").arg(&self.package.manifest);
        cargo.args(["-Ztarget-applies-to-host", "-Zhost-config"]);
        cargo.arg(if io::stderr().is_terminal() {
            "--message-format=json-diagnostic-rendered-ansi"
        } else {
            "--message-format=json"
        });
        let checks = ["debug-assertions", "overflow-checks"]
            .map(|check| format!("profile.release.{check}={}", self.options.debug_assertions));
        for setting in CONFIG.iter().copied().chain(checks.iter().map(String::as_str)) {
            cargo.args(["--config", setting]);
        }
        if !self.options.default_features {
            cargo.arg("--no-default-features");
        }
        cargo.arg(format!("--features={}", self.options.features.join(",")));
        cargo.args(&self.options.cargo_arguments);

        let mut flags: Vec<_> = DEVICE_FLAGS.iter().chain(USER_FLAGS).map(OsString::from).collect();
        flags.extend(self.options.rustc_arguments.iter().map(OsString::from));
        flags.extend(["--sysroot".into(), self.sysroot.root.clone().into()]);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", rustc_build_sysroot::encode_rustflags(&flags));
        cargo.env("RUSTC_WRAPPER", &self.wrapper);
        // The outer cargo holds the locks on its own folders.
        cargo.env("CARGO_TARGET_DIR", self.target_folder);
        cargo.env("CARGO_BUILD_BUILD_DIR", self.target_folder);
        cargo
    }

    fn run(&self, cargo: &mut Command) -> Result<Vec<Artifact>> {
        let program = PathBuf::from(cargo.get_program());
        let mut child = cargo.stdout(Stdio::piped()).spawn().map_err(io_error("run", &program))?;
        let messages = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let (mut artifacts, mut diagnostics) = (Vec::new(), Diagnostics::new(self.package));
        for message in Message::parse_stream(messages) {
            match message.map_err(io_error("read the output of", &program))? {
                Message::CompilerArtifact(artifact) => artifacts.extend(self.library(artifact)),
                Message::CompilerMessage(message) => diagnostics.show(&message),
                _ => {}
            }
        }
        let status = child.wait().map_err(io_error("wait for", &program))?;
        if status.success() { Ok(artifacts) } else { Err(diagnostics.into_error()) }
    }

    fn library(&self, artifact: cargo_metadata::Artifact) -> Option<Artifact> {
        let gpu_folder = self.target_folder.join(TARGET);
        let file = |extension| {
            (artifact.filenames.iter())
                .find(|file| file.extension() == Some(extension) && file.starts_with(&gpu_folder))
        };
        let dependency_file = file("rmeta").and_then(|metadata| {
            let stem = metadata.file_stem()?.strip_prefix("lib")?;
            Some(metadata.with_file_name(format!("{stem}.d")).into())
        });
        Some(Artifact {
            archive: file("rlib")?.into(),
            dependency_file,
            is_root: artifact.package_id == self.package.id,
            is_local: super::is_local(&artifact.package_id),
            is_device_library: artifact.target.name == "warpsmith_device",
            manifest: artifact.manifest_path.into(),
        })
    }
}
