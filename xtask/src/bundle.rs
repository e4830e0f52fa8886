//! Packs the tests, as `cargo warpsmith bundle` does, and the benchmarks.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cargo_warpsmith::bundle::{pack, pack_tests, report};
use cargo_warpsmith::system::artifacts;

use crate::cargo::{self, cargo};

const MAX_BYTES: u64 = 48 << 20;

#[derive(clap::Args)]
pub struct Bundle {
    /// The folder to write `test`, `bench` and their binaries into
    folder: PathBuf,
    /// Leave the tests out
    #[arg(long)]
    no_tests: bool,
    /// Leave the benchmarks out
    #[arg(long)]
    no_bench: bool,
}

impl Bundle {
    pub fn run(self) -> Result<ExitCode> {
        let mut bytes = 0;
        if !self.no_tests {
            bytes += pack_tests(&self.folder, cargo, &[])?;
        }
        if !self.no_bench {
            let built = artifacts(cargo("build").args(["--release", "--package=gpu-bench"]))?;
            let binaries: Vec<_> = built
                .into_iter()
                .filter_map(|a| Some(("gpu-bench".into(), a.executable?)))
                .collect();
            let script = include_str!("../bundle/bench").replace("@COMMIT@", &cargo::commit()?);
            bytes += pack(&self.folder, "bench", &script, &binaries)?;
        }
        ensure!(bytes <= MAX_BYTES, "the bundle has {bytes} bytes, and the limit is {MAX_BYTES}");
        report(&self.folder, bytes);
        Ok(ExitCode::SUCCESS)
    }
}
