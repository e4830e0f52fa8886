use std::ffi::{CStr, CString};
use std::ptr::null_mut;

use llvm_sys::target_machine::{
    LLVMCodeGenFileType, LLVMCodeGenOptLevel, LLVMCodeModel, LLVMRelocMode, LLVMTargetMachineRef,
};

use super::Module;
use super::api::{borrowed, copy_c_string, llvm, take_message};
use crate::{Arch, Error, Result};

const TRIPLE: &CStr = c"nvptx64-nvidia-cuda";

/// LLVM's optimiser and code generator for one architecture.
pub struct Target(LLVMTargetMachineRef);

impl Drop for Target {
    fn drop(&mut self) {
        llvm!(target_machine::LLVMDisposeTargetMachine(self.0));
    }
}

impl Target {
    pub fn new(arch: Arch) -> Result<Self> {
        let (mut target, mut message) = (null_mut(), null_mut());
        if llvm!(target_machine::LLVMGetTargetFromTriple(
            TRIPLE.as_ptr(),
            &raw mut target,
            &raw mut message
        )) != 0
        {
            return Err(Error::Llvm { action: "find NVPTX", message: take_message(message) });
        }
        // The oldest PTX that has the architecture's instructions, so that old drivers load it.
        let ptx_version = if arch.capability() < 100 { c"+ptx80" } else { c"+ptx87" };
        let cpu = CString::new(arch.to_string()).expect("no architecture has NUL in its name");
        Ok(Self(llvm!(target_machine::LLVMCreateTargetMachine(
            target,
            TRIPLE.as_ptr(),
            cpu.as_ptr(),
            ptx_version.as_ptr(),
            LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
            LLVMRelocMode::LLVMRelocDefault,
            LLVMCodeModel::LLVMCodeModelDefault
        ))))
    }

    /// Runs a pipeline written as for `opt -passes`.
    pub fn run(&self, module: &Module, passes: &CStr) -> Result<()> {
        Self::run_on(self.0, module, passes)
    }

    /// Like [`run`](Self::run), but as for a CPU. LLVM skips jump threading on a target whose
    /// threads can diverge, and Rust's iterators and `Option`s do not dissolve without it.
    pub fn run_as_for_a_cpu(module: &Module, passes: &CStr) -> Result<()> {
        Self::run_on(null_mut(), module, passes)
    }

    fn run_on(machine: LLVMTargetMachineRef, module: &Module, passes: &CStr) -> Result<()> {
        let options = llvm!(passes::LLVMCreatePassBuilderOptions());
        // A thread has no vector unit; the back end widens loads and stores by itself.
        llvm!(passes::LLVMPassBuilderOptionsSetLoopVectorization(options, 0));
        llvm!(passes::LLVMPassBuilderOptionsSetLoopInterleaving(options, 0));
        llvm!(passes::LLVMPassBuilderOptionsSetSLPVectorization(options, 0));
        let error = llvm!(passes::LLVMRunPasses(module.raw, passes.as_ptr(), machine, options));
        llvm!(passes::LLVMDisposePassBuilderOptions(options));
        if !error.is_null() {
            let text = llvm!(error::LLVMGetErrorMessage(error));
            let message = copy_c_string(text);
            llvm!(error::LLVMDisposeErrorMessage(text));
            return Err(Error::Llvm { action: "optimise", message });
        }
        module.check("optimise", false)
    }

    pub fn emit_ptx(&self, module: &Module) -> Result<String> {
        let (mut message, mut buffer) = (null_mut(), null_mut());
        let failed = llvm!(target_machine::LLVMTargetMachineEmitToMemoryBuffer(
            self.0,
            module.raw,
            LLVMCodeGenFileType::LLVMAssemblyFile,
            &raw mut message,
            &raw mut buffer
        ));
        if failed != 0 {
            return Err(Error::Llvm { action: "emit PTX", message: take_message(message) });
        }
        let bytes = borrowed(
            llvm!(core::LLVMGetBufferStart(buffer)),
            llvm!(core::LLVMGetBufferSize(buffer)),
        );
        let ptx = String::from_utf8_lossy(bytes).into_owned();
        llvm!(core::LLVMDisposeMemoryBuffer(buffer));
        module.check("emit PTX", false).map(|()| with_version_raised(ptx))
    }
}

/// `mma` on 8-bit floats is the one instruction of the cards before Blackwell that came after PTX
/// 8.0. Only a crate that uses it asks for a newer driver.
fn with_version_raised(ptx: String) -> String {
    let mut products = ptx.split("mma.sync.").skip(1).filter_map(|rest| rest.split(' ').next());
    if products.any(|name| name.contains(".e4m3") || name.contains(".e5m2")) {
        ptx.replacen(".version 8.0", ".version 8.4", 1)
    } else {
        ptx
    }
}
