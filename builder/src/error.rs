use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use crate::Arch;

/// The result of building kernels.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why kernels could not be built.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("cannot {action} `{path}`: {cause}")]
    Io { action: &'static str, path: PathBuf, cause: io::Error },

    #[error("cannot use this Rust toolchain: {0}")]
    Toolchain(String),

    #[error("this is Rust {found}, and Warpsmith needs {needed}; run `rustup update`")]
    OldToolchain { found: String, needed: String },

    #[error(
        "building kernels needs the source of Rust {version}, and neither rustup nor micromamba \
         could get it; run `rustup component add rust-src`\n\nrustup: {rustup}\nmicromamba: {micromamba}"
    )]
    NoRustSource { version: String, rustup: String, micromamba: String },

    #[error("cannot build `core` for the GPU: {0}")]
    Sysroot(String),

    #[error("cannot build `{manifest}`: {cause}")]
    Package { manifest: PathBuf, cause: String },

    #[error("`{package}` did not compile for the GPU")]
    Compile { package: String },

    #[error(
        "`{package}` did not compile for the GPU, where there is no `std`; take what kernels need \
         from `core` or `alloc`, and put host code under #[cfg(not(target_os = \"cuda\"))]"
    )]
    NeedsStd { package: String },

    #[error(
        "`{package}` has no kernels; mark a function in its library `#[kernel]`, or name an \
         `instance!` of a generic one"
    )]
    NoKernels { package: String },

    #[error(
        "`{dependency}`, which `{package}` depends on, did not compile for the GPU, where there is \
         no `std`; turn its default features off, or, if only host code needs it, list it under \
         [target.'cfg(not(target_os = \"cuda\"))'.dependencies]"
    )]
    HostDependency { package: String, dependency: String },

    #[error("two kernels are named `{name}`: `{first}` and `{second}`; rename one")]
    DuplicateKernel { name: String, first: String, second: String },

    #[error("{user} needs the external `{name}`, and a kernel has that name; rename the kernel")]
    KernelHidesSymbol { name: String, user: String },

    #[error("{user} needs `{symbol}`, which nothing defines on the GPU")]
    Unresolved { symbol: String, user: String },

    #[error(
        "{user} uses `{feature}`, which needs {needed}, and this build is for {arch}; build for \
         {needed} alone, or put the use under `if arch::has(…)`"
    )]
    TooNew { user: String, feature: String, needed: Arch, arch: Arch },

    #[error("{user} uses {what}, which kernels cannot have")]
    Unsupported { user: String, what: String },

    #[error("`{kernel}` has {bytes} bytes of {what}, and {arch} allows {limit}; {remedy}")]
    TooLarge {
        kernel: String,
        what: &'static str,
        bytes: u64,
        limit: u64,
        arch: Arch,
        remedy: &'static str,
    },

    #[error(
        "`{package}` uses a `warpsmith-device` that this builder does not match; give all \
         Warpsmith crates and `cargo-warpsmith` one version"
    )]
    VersionMismatch { package: String },

    #[error(
        "a kernel uses the static `{name}` of the crate `{owner}`, and would get a copy that the \
         host cannot reach; declare it beside the kernel, or pass the value as a parameter"
    )]
    ForeignStatic { name: String, owner: String },

    #[error(
        "`only_for` builds some kernels for {arch} and not others, so they could not share the \
         static `{name}`; build all of them for {arch}, or pass a buffer instead"
    )]
    SplitStatic { name: String, arch: Arch },

    #[error("Warpsmith cannot build OptiX programs; leave `optix` off")]
    Optix,

    #[error("LLVM could not {action}: {message}")]
    Llvm { action: &'static str, message: String },
}

/// Build scripts end in `unwrap`, which prints this.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Says which file an I/O error is about.
#[cfg_attr(warpsmith_nested, allow(dead_code))]
pub(crate) fn io_error(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io { action, path: path.to_owned(), cause }
}
