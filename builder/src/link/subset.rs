//! An architecture that is built for some of a crate's kernels only.

use warpsmith_abi::manifest::{Kernel, Static};

use crate::builder::LinkOptions;
use crate::llvm::Module;
use crate::{Arch, Error, Result};

#[derive(Clone, Copy)]
pub struct Subset {
    arch: Arch,
    patterns: &'static [&'static str],
}

impl Subset {
    /// `None` if `arch` gets every kernel.
    pub fn of(options: LinkOptions, arch: Arch) -> Option<Self> {
        let mut subsets = options.subsets.iter();
        subsets.find(|(named, _)| *named == arch).map(|&(arch, patterns)| Self { arch, patterns })
    }

    pub fn has(self, kernel: &Kernel) -> bool {
        kernel.bounds.required_arch() == Some(self.arch)
            || self.patterns.iter().any(|pattern| kernel.path.contains(pattern))
    }

    /// Kernels share a static by sharing a module, which has one architecture.
    pub fn check(self, module: &Module, mutable: &[String], statics: &[Static]) -> Result<()> {
        let is_used = |name: &&String| module.variable(name).is_some_and(|v| !v.users().is_empty());
        match mutable.iter().chain(statics.iter().map(|variable| &variable.name)).find(is_used) {
            Some(name) => Err(Error::SplitStatic { name: name.clone(), arch: self.arch }),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::rewrites::rewritten;
    use super::*;

    const SUBSET: Subset = Subset { arch: Arch::SM_80, patterns: &["::blur::"] };

    #[test]
    fn kernels_join_by_path_or_by_requirement() {
        for (path, requires, expected) in [
            ("a::blur::wide", 0, true),
            ("a::sharpen", 0, false),
            ("a::sharpen", Arch::SM_80.code(), true),
            ("a::sharpen", Arch::SM_90.code(), false),
        ] {
            let mut kernel = Kernel { path: path.into(), ..Default::default() };
            kernel.bounds.requires = requires;
            assert_eq!(SUBSET.has(&kernel), expected, "{path} {requires}");
        }
    }

    #[test]
    fn a_static_in_use_is_refused() {
        let assembly = "@USED = global i32 0\n@IDLE = global i32 0\n\
                        define void @k() { store i32 1, ptr @USED\n ret void }";
        rewritten(assembly, |module| {
            assert!(SUBSET.check(module, &["IDLE".into()], &[]).is_ok());
            let error = SUBSET.check(module, &["USED".into()], &[]).unwrap_err();
            assert!(error.to_string().contains("static `USED`"), "{error}");
        });
    }
}
