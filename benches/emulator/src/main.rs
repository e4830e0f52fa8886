//! Sets the emulator beside other tools. Every command needs `nvcc` on `PATH`.

mod cases;
mod counters;
mod kernels;
mod speed;
mod tools;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Compiles CUDA C++ with nvcc, runs it on the GPU or the emulator, and checks each result.
    Nvcc {
        /// Runs only the kernels whose file or name holds this text.
        #[arg(default_value = "")]
        filter: String,
        /// More flags for nvcc, such as `-G`.
        #[arg(last = true)]
        flags: Vec<String>,
    },
    /// Measures time and memory beside Oclgrind's. Build with `--release`.
    Oclgrind {
        /// How many runs of each to take the median of.
        #[arg(long, default_value = "3")]
        runs: std::num::NonZero<usize>,
    },
    /// Prints the counters beside Nsight Compute's. Needs a GPU and `ncu`.
    Ncu,
    /// One workload of the commands above, in the process of its own that they give it.
    #[command(hide = true)]
    Child { ptx: PathBuf, workload: String, size: Option<usize> },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Nvcc { filter, flags } => kernels::check_all(&filter, &flags),
        Command::Oclgrind { runs } => speed::compare(runs.get()),
        Command::Ncu => counters::compare(),
        Command::Child { ptx, workload, size } => {
            let _context = cust::quick_init()?;
            let run = || {
                let module = cust::module::Module::from_file(ptx)?;
                match workload.as_str() {
                    "product" => speed::run_product(&module, size.context("no size")?),
                    "add" => speed::run_add(&module, size.context("no size")?),
                    "add-bytes" => speed::run_add_bytes(&module, size.context("no size")?),
                    "counters" => counters::run(&module),
                    kernel => kernels::run(&module, kernel),
                }
            };
            run().map_err(|error| match error.is::<cust::error::CudaError>() {
                true => warpsmith_driver::last_error().into(),
                false => error,
            })
        }
    }
}
