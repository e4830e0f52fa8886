//! The groups of rows, a module each.

mod algorithms;
mod bandwidth;
mod codegen;
mod collectives;
mod grids;
mod matmul;
mod runtime;
mod segmented_reduce;
mod sort;
mod sparse;
pub mod startup;

use crate::harness::Bench;

pub const ALL: &[fn(&Bench) -> anyhow::Result<()>] = &[
    bandwidth::run,
    codegen::run,
    collectives::run,
    algorithms::run,
    sort::run,
    segmented_reduce::run,
    sparse::run,
    grids::run,
    matmul::run,
    runtime::run,
    startup::run,
];
