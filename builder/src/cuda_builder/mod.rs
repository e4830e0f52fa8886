//! rust-cuda's `cuda_builder` interface, over [`Builder`].

mod nvvm_arch;

use std::env;
use std::path::{Path, PathBuf};

pub use nvvm_arch::NvvmArch;
use warpsmith_abi::FloatMode;

use crate::builder::LinkOptions;
use crate::{Builder, Error, Result, pipeline};

/// How much debug information rust-cuda would write. Here the PTX always has its lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they make no difference")]
pub enum DebugInfo {
    None,
    LineTables,
}

/// A form of LLVM's code that rust-cuda can keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "neither is written here")]
pub enum EmitOption {
    LlvmIr,
    Bitcode,
}

/// Declares the builder, with a public field and a setter for each plain option.
macro_rules! options {
    ($(#[doc = $doc:literal] $name:ident: $ty:ty = $default:expr;)*) => {
        /// rust-cuda's way to build a kernel crate from the build script of the program that loads
        /// it. A panic in the kernels is printed by the driver, as a failed assertion.
        ///
        /// ```no_run
        /// warpsmith_build::CudaBuilder::new("kernels").copy_to("kernels.ptx").build().unwrap();
        /// ```
        #[derive(Clone, Debug)]
        #[must_use]
        pub struct CudaBuilder {
            package: PathBuf,
            /// Where to write the PTX. By default it goes into `OUT_DIR`.
            pub ptx_file_copy_path: Option<PathBuf>,
            /// More arguments for cargo, such as `--features`.
            pub build_args: Vec<String>,
            /// No effect, but for a warning.
            pub emit: Option<EmitOption>,
            /// No effect, but for a warning.
            pub final_module_path: Option<PathBuf>,
            $(#[doc = $doc] pub $name: $ty,)*
        }

        impl CudaBuilder {
            /// Builds the package in this folder.
            pub fn new(package: impl AsRef<Path>) -> Self {
                Self {
                    package: package.as_ref().to_owned(),
                    ptx_file_copy_path: None,
                    build_args: Vec::new(),
                    emit: None,
                    final_module_path: None,
                    $($name: $default,)*
                }
            }

            $(
                #[doc = $doc]
                pub fn $name(self, $name: $ty) -> Self {
                    Self { $name, ..self }
                }
            )*
        }
    };
}

options! {
    /// The architecture. It also sets `cfg(target_feature = "compute_…")`.
    arch: NvvmArch = NvvmArch::default();
    /// Off, `debug_assert!` and integer overflow are checked. Kernels are optimised either way.
    release: bool = true;
    /// Whether a product and a sum may fuse, as under `#[kernel(fma)]`. On by default.
    fma_contraction: bool = true;
    /// One of the three that together give `#[kernel(fast_math)]`; alone it only warns.
    ftz: bool = false;
    /// One of the three that together give `#[kernel(fast_math)]`; alone it only warns.
    fast_sqrt: bool = false;
    /// One of the three that together give `#[kernel(fast_math)]`; alone it only warns.
    fast_div: bool = false;
    /// Turning it on is an error: there is no OptiX support.
    optix: bool = false;
    /// No effect: the PTX always has its lines.
    generate_line_info: bool = true;
    /// No effect: the PTX always has its lines.
    debug: DebugInfo = DebugInfo::None;
    /// No effect: kernels are always optimised.
    nvvm_opts: bool = true;
    /// No effect: `libm` always gives the results that it gives on the CPU.
    override_libm: bool = true;
    /// No effect: only `#[address_space(constant)]` puts a static in constant memory.
    use_constant_memory_space: bool = false;
}

impl CudaBuilder {
    /// Sets [`ptx_file_copy_path`](Self::ptx_file_copy_path).
    pub fn copy_to(self, file: impl AsRef<Path>) -> Self {
        Self { ptx_file_copy_path: Some(file.as_ref().to_owned()), ..self }
    }

    /// Adds arguments for cargo.
    pub fn build_args(mut self, arguments: &[impl AsRef<str>]) -> Self {
        self.build_args.extend(arguments.iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    /// Builds every kernel as under `#[kernel(fast_math)]`.
    pub fn fast_math(self) -> Self {
        self.ftz(true).fast_sqrt(true).fast_div(true).fma_contraction(true)
    }

    /// No effect, but for a warning.
    pub fn emit_llvm_ir(self, on: bool) -> Self {
        Self { emit: on.then_some(EmitOption::LlvmIr), ..self }
    }

    /// No effect, but for a warning.
    pub fn emit_llvm_bitcode(self, on: bool) -> Self {
        Self { emit: on.then_some(EmitOption::Bitcode), ..self }
    }

    /// No effect, but for a warning.
    pub fn final_module_path(self, file: impl AsRef<Path>) -> Self {
        Self { final_module_path: Some(file.as_ref().to_owned()), ..self }
    }

    /// Builds, tells cargo when to build again, and returns the PTX file.
    pub fn build(self) -> Result<PathBuf> {
        if self.optix {
            return Err(Error::Optix);
        }
        for warning in self.warnings() {
            println!("cargo::warning={warning}");
        }
        let destination = self.ptx_file_copy_path.clone().unwrap_or_else(|| {
            // One script may build several crates.
            let stem = self.package.file_name().unwrap_or("kernels".as_ref());
            Path::new(&env::var_os("OUT_DIR").unwrap_or_default())
                .join(stem)
                .with_added_extension("ptx")
        });
        pipeline::copy_to(&self.builder(), &destination)?;
        Ok(destination)
    }

    fn builder(&self) -> Builder {
        let mut builder = Builder::new(self.package.join("Cargo.toml"))
            .arches([self.arch.into()])
            .debug_assertions(!self.release);
        builder.cargo_arguments.clone_from(&self.build_args);
        let cfg = |arch: NvvmArch| format!("--cfg=target_feature=\"{}\"", arch.target_feature());
        builder.rustc_arguments = self.arch.all_target_features().into_iter().map(cfg).collect();
        builder.rustc_arguments.push("-Aexplicit_builtin_cfgs_in_flags".to_owned());
        builder.link =
            LinkOptions { float_mode: self.float_mode(), asserts_panics: true, subsets: &[] };
        builder
    }

    fn float_mode(&self) -> FloatMode {
        match (self.fma_contraction, self.ftz && self.fast_sqrt && self.fast_div) {
            (true, true) => FloatMode::FastMath,
            (true, false) => FloatMode::Fma,
            (false, _) => FloatMode::Strict,
        }
    }

    fn warnings(&self) -> impl Iterator<Item = &str> {
        let wants_speed = self.ftz || self.fast_sqrt || self.fast_div;
        let warnings = [
            (
                wants_speed && self.float_mode() != FloatMode::FastMath,
                "`ftz`, `fast_sqrt` and `fast_div` take effect only together; call `fast_math()`",
            ),
            (
                self.emit.is_some() || self.final_module_path.is_some(),
                "Warpsmith writes no LLVM code; `cargo warpsmith inspect` shows a kernel's PTX",
            ),
        ];
        warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_float_options_choose_a_mode_or_warn() {
        let plain = CudaBuilder::new("kernels");
        for (options, mode, warnings) in [
            (plain.clone(), FloatMode::Fma, 0),
            (plain.clone().fma_contraction(false), FloatMode::Strict, 0),
            (plain.clone().fast_math(), FloatMode::FastMath, 0),
            (plain.clone().fast_math().ftz(false), FloatMode::Fma, 1),
            (plain.clone().fast_div(true).emit_llvm_ir(true), FloatMode::Fma, 2),
        ] {
            assert_eq!((options.float_mode(), options.warnings().count()), (mode, warnings));
        }
    }

    #[test]
    fn optix_is_refused() {
        let error = CudaBuilder::new("kernels").optix(true).build().unwrap_err();
        assert!(error.to_string().contains("OptiX"), "{error}");
    }
}
