//! `build-ptx`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use warpsmith_build::Arch;

use crate::package::PackageOptions;

/// The arguments of `build-ptx`.
#[derive(clap::Args)]
pub struct BuildPtx {
    #[command(flatten)]
    package: PackageOptions,
    /// An architecture to build for, such as sm_90; may be repeated [default: sm_75]
    #[arg(long = "arch", value_name = "ARCH")]
    arches: Vec<Arch>,
    /// Where to write <crate>.<arch>.ptx and .json [default: target/ptx]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl BuildPtx {
    pub(crate) fn run(self, default_manifest: &Path) -> anyhow::Result<ExitCode> {
        let out = self.out.unwrap_or_else(|| self.package.working_folder().join("target/ptx"));
        let outputs = self.package.builder(default_manifest).arches(self.arches).write_to(out)?;
        let written: Vec<_> = outputs.into_iter().map(|output| output.ptx).collect();
        written.iter().for_each(|ptx| println!("{}", ptx.display()));
        if let Some(first) = written.first() {
            warn_of_others(first, &written);
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A loader takes the best architecture in the folder, however old its file is.
fn warn_of_others(ptx: &Path, written: &[PathBuf]) {
    for arch in Arch::ALL {
        let other = ptx.with_extension("").with_extension(format!("{arch}.ptx"));
        if other.exists() && !written.contains(&other) {
            eprintln!(
                "warning: `{}` is from an earlier build; add `--arch {arch}`, or delete it",
                other.display()
            );
        }
    }
}
