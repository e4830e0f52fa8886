//! Builds the `#[kernel]` functions of a Rust crate into PTX, with stock stable Rust.
//!
//! A package's whole `build.rs`:
//!
//! ```no_run
//! fn main() {
//!     warpsmith_build::build();
//! }
//! ```
#![allow(clippy::needless_doctest_main, reason = "the examples are build scripts")]

mod builder;
mod cuda_builder;
mod error;

#[cfg(not(warpsmith_nested))]
mod compile;
#[cfg(not(warpsmith_nested))]
mod link;
#[cfg(not(warpsmith_nested))]
mod llvm;
#[cfg(not(warpsmith_nested))]
mod pipeline;
#[cfg(not(warpsmith_nested))]
mod ptx;

/// Inside the GPU build of its own package, a build script has nothing to do.
#[cfg(warpsmith_nested)]
mod pipeline {
    use std::path::Path;

    use crate::{Builder, Output, Result};

    pub fn embed(_: &Builder) -> Result<()> {
        Ok(())
    }

    pub fn write_to(_: &Builder, _: &Path) -> Result<Vec<Output>> {
        Ok(Vec::new())
    }

    pub fn copy_to(_: &Builder, _: &Path) -> Result<()> {
        Ok(())
    }

    pub fn clippy(_: &Builder, _: &[String]) -> Result<()> {
        Ok(())
    }
}

pub use builder::{Builder, Output};
#[cfg(not(warpsmith_nested))]
pub use compile::Toolchain;
pub use cuda_builder::{CudaBuilder, DebugInfo, EmitOption, NvvmArch};
pub use error::{Error, Error as CudaBuilderError, Result};
#[cfg(not(warpsmith_nested))]
pub use ptx::{Resources, resources};
pub use warpsmith_abi::Arch;

/// Builds this package's kernels for every supported card and embeds them in its library.
///
/// Call it from `build.rs`. It is short for `Builder::this_package().embed()`.
pub fn build() {
    Builder::this_package().embed();
}
