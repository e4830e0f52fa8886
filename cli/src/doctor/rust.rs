//! The toolchain, and the parts of it that the builder needs.

use std::path::Path;
use std::process::Command;

use warpsmith_build::{Error, Toolchain};

use super::Report;
use crate::system::output;

const INSTALL_RUSTUP: &str = "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh";
const USE_STABLE: &str = "rustup toolchain install stable && rustup override set stable";
pub const MOVE_CACHE: &str = "export WARPSMITH_CACHE=\"$PWD/target/warpsmith-cache\"";

/// Returns whether there is a toolchain to use.
pub fn check(report: &mut Report) -> bool {
    let has_rustup = output(Command::new("rustup").arg("--version")).is_ok();
    let get_rust = if has_rustup { USE_STABLE } else { INSTALL_RUSTUP };
    let toolchain = match Toolchain::find(Path::new(".")) {
        Ok(toolchain) => toolchain,
        Err(error) => {
            let mend = if matches!(error, Error::Sysroot(_)) { MOVE_CACHE } else { get_rust };
            let found = format!("{error}\nprograms that are already built run without Rust");
            report.fault("Rust", found, mend);
            return false;
        }
    };
    report.ok("Rust", format_args!("{} in {}", toolchain.version(), toolchain.root().display()));

    // Only a toolchain that rustup installed can be mended in place.
    let root = toolchain.root();
    let is_rustups = has_rustup && root.parent().is_some_and(|all| all.ends_with("toolchains"));
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let name = shlex::try_quote(&name).unwrap_or_default();
    let mend = |command: String| if is_rustups { command } else { get_rust.to_owned() };
    let reinstall = mend(format!(
        "rustup toolchain uninstall {name} && rustup toolchain install {name} --component rust-src"
    ));

    match toolchain.load_llvm() {
        Ok(library) => report.ok("libLLVM", library.display()),
        Err(error) => report.fault("libLLVM", error, &reinstall),
    }
    let Some(source) = toolchain.rust_source() else {
        let add = mend(format!("rustup component add rust-src --toolchain {name}"));
        report.fault(
            "rust-src",
            "it is not installed, and the GPU's `core` is built from it",
            &add,
        );
        return true;
    };
    report.ok("rust-src", source.display());
    match toolchain.gpu_sysroot() {
        Ok(folder) => report.ok("core", format_args!("built for the GPU in {}", folder.display())),
        Err(error @ Error::Io { .. }) => report.fault("core", error, MOVE_CACHE),
        Err(error) => report.fault("core", error, &reinstall),
    }
    true
}
