use std::sync::Arc;

use cust::sys::{self, CUfunc_st, CUfunction, CUfunction_attribute};
use warpsmith_abi::manifest::Kernel;
use warpsmith_abi::{LaunchBounds, ParamLayout};

use super::loaded::LoadedModule;
use super::statics::Statics;
use crate::runtime::context::{Context, Handle};
use crate::{Error, LaunchError, Result};

/// A loaded kernel, with all that a launch is checked against. It is valid while its module is.
pub struct Function {
    handle: Handle<CUfunc_st>,
    pub(crate) name: String,
    pub(crate) bounds: LaunchBounds,
    /// The most threads in a block, given its bounds and its registers.
    pub(crate) max_threads: usize,
    pub(crate) static_shared: usize,
    /// How many elements one thread covers: the least `N` among its `Each<T, N>` parameters.
    pub(crate) per_thread: usize,
    /// Those of its module, if the host can set any.
    pub(crate) statics: Option<Arc<Statics>>,
}

impl Function {
    /// Finds a kernel, and checks the host's `params` against the manifest if there is one.
    pub(crate) fn find(
        context: &Context,
        module: &LoadedModule,
        name: &str,
        params: &[ParamLayout],
    ) -> Result<Self> {
        use CUfunction_attribute::*;

        let refuse = |reason| Error::Launch { kernel: name.to_owned(), reason };
        let raw =
            module.function(context, name)?.ok_or_else(|| refuse(LaunchError::NotInModule))?;

        let mut bounds = LaunchBounds::default();
        if let Some(manifest) = &module.manifest {
            let kernel = manifest.kernels.iter().find(|kernel| kernel.name == name);
            let kernel = kernel.ok_or_else(|| refuse(LaunchError::NotInModule))?;
            check_layouts(kernel, params).map_err(refuse)?;
            bounds = kernel.bounds;
            let (built, capability) = (manifest.arch, context.properties.capability);
            if let Some(required) = bounds.required_arch().filter(|&arch| !built.includes(arch)) {
                return Err(refuse(LaunchError::NeedsArch { required, built, capability }));
            }
        }

        let attribute = |which| {
            // SAFETY: the function is alive, and the call only writes the number.
            context.create(0, |value| unsafe { sys::cuFuncGetAttribute(value, which, raw) })
        };
        let static_shared = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize;
        // Without this a launch gets at most 48 KiB. It costs nothing until one asks for more.
        let dynamic = context.properties.max_shared_per_block.saturating_sub(static_shared) as i32;
        // SAFETY: the function is alive.
        context.call(|| unsafe {
            sys::cuFuncSetAttribute(raw, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamic)
        })?;
        let runs = params.iter().map(|param| param.per_thread as usize).filter(|&run| run > 0);
        Ok(Self {
            handle: Handle(raw),
            name: name.to_owned(),
            bounds,
            max_threads: attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as usize,
            static_shared,
            statics: None,
            per_thread: runs.min().unwrap_or(1),
        })
    }

    #[cold]
    pub(crate) fn refusal(&self, reason: LaunchError) -> Error {
        Error::Launch { kernel: self.name.clone(), reason }
    }

    pub(crate) fn raw(&self) -> CUfunction {
        self.handle.0
    }
}

fn check_layouts(kernel: &Kernel, host: &[ParamLayout]) -> Result<(), LaunchError> {
    if kernel.params.len() != host.len() {
        return Err(LaunchError::ParamCount { host: host.len(), gpu: kernel.params.len() });
    }
    match kernel.params.iter().zip(host).find(|(gpu, host)| !gpu.layout.accepts(**host)) {
        None => Ok(()),
        Some((gpu, &host)) => Err(LaunchError::ParamLayout {
            param: format!("{}: {}", gpu.name, gpu.rust_type),
            host,
            gpu: gpu.layout,
        }),
    }
}
