//! Checks, then times, Warpsmith's kernels beside their CUDA C++ peers.

mod data;
mod groups;
mod harness;
mod nvcc;
mod peer;
mod report;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use warpsmith::{Backend, Gpu};

use harness::Bench;

/// Checks, then times, Warpsmith's kernels beside their CUDA C++ peers; needs a GPU and nvcc
#[derive(Parser)]
struct Options {
    /// Run only the rows whose `group/name` contains one of these
    filters: Vec<String>,
    /// The JSON file to write; rows in it that do not run are kept
    #[arg(long, default_value = "target/bench.json")]
    out: PathBuf,
    /// The commit to record
    #[arg(long)]
    commit: String,
    /// A newer CCCL's folder of headers; each row then takes the faster of its CUB and the toolkit's
    #[arg(long)]
    cccl: Option<PathBuf>,
    /// Be the process of this `startup` row
    #[arg(long, hide = true)]
    first_result: Option<String>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let gpu = Gpu::open()?;
    ensure!(
        gpu.backend() == Backend::Gpu,
        "the benchmarks need a GPU; the emulator's times say nothing of one"
    );
    if let Some(name) = &options.first_result {
        return groups::startup::first_result(&gpu, name);
    }
    options.cccl.as_deref().map(nvcc::Cccl::add).transpose()?;
    let mut report = report::open(&options.out, &gpu, options.commit)?;
    let bench = Bench::new(gpu, options.filters);
    bench.compile_peers(groups::ALL)?;
    report::print_heading();
    let outcome = groups::ALL.iter().try_for_each(|run| run(&bench));

    // A failed check does not take the rows before it with it.
    let rows = bench.into_rows();
    ensure!(!rows.is_empty() || outcome.is_err(), "no row matches the filters");
    report::summarise(&rows);
    report.update(rows);
    report.save(&options.out)?;
    outcome
}
