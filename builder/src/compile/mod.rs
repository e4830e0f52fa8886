//! From Rust source to unoptimised bitcode: the toolchain, its GPU sysroot, and the child cargo.

mod cargo;
mod diagnostics;
mod inputs;
mod package;
mod progress;
mod rust_source;
mod sysroot;
mod toolchain;

pub use cargo::{Artifact, GpuCargo};
pub use inputs::Inputs;
pub use package::Package;
pub use toolchain::Toolchain;

const TARGET: &str = "nvptx64-nvidia-cuda";

/// For every device crate, `core` included. No optimiser may see the code before the link stage
/// has marked it convergent, or it copies barriers into branches.
const DEVICE_FLAGS: &[&str] = &[
    "-Copt-level=3",
    "-Cno-prepopulate-passes",
    "-Zmir-enable-passes=-JumpThreading",
    "-Ccodegen-units=1",
    "-Cpanic=abort",
    // `line-tables-only` would put `debug` on the PTX target, which halves the speed.
    "-Cdebuginfo=line-directives-only",
    "-Csymbol-mangling-version=v0",
    // The bitcode serves every architecture; the link stage picks one.
    "-Ctarget-cpu=sm_75",
];

/// Where debug information says that the sysroot's sources are.
pub const SYSROOT_SOURCE_PREFIX: &str = "/rustc/";

/// Whether a package's source is the user's own to edit, rather than from a registry or git.
fn is_local(package: &cargo_metadata::PackageId) -> bool {
    package.repr.starts_with("path+")
}
