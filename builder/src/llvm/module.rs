use std::cell::RefCell;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::rc::Rc;

use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::analysis::LLVMVerifierFailureAction;
use llvm_sys::prelude::{LLVMContextRef, LLVMDiagnosticInfoRef, LLVMModuleRef};

use super::api::{list, llvm, take_message};
use super::{Type, Value};
use crate::{Error, Result};

/// Owns the types and constants of some modules, and collects LLVM's errors about them.
struct Context {
    raw: LLVMContextRef,
    errors: RefCell<Vec<String>>,
}

impl Drop for Context {
    fn drop(&mut self) {
        llvm!(core::LLVMContextDispose(self.raw));
    }
}

extern "C" fn collect_error(diagnostic: LLVMDiagnosticInfoRef, context: *mut c_void) {
    if llvm!(core::LLVMGetDiagInfoSeverity(diagnostic)) == LLVMDiagnosticSeverity::LLVMDSError {
        // SAFETY: `Module::new` registered this pointer, which lives as long as LLVM's context.
        let context = unsafe { &*context.cast::<Context>() };
        let message = take_message(llvm!(core::LLVMGetDiagInfoDescription(diagnostic)));
        context.errors.borrow_mut().push(message);
    }
}

pub struct Module {
    pub(super) raw: LLVMModuleRef,
    context: Rc<Context>,
}

impl Drop for Module {
    fn drop(&mut self) {
        // Disposing of null, which linking leaves behind, does nothing.
        llvm!(core::LLVMDisposeModule(self.raw));
    }
}

impl Module {
    /// An empty module in a context of its own. It takes the target of the first one linked in.
    pub fn new() -> Self {
        let raw = llvm!(core::LLVMContextCreate());
        let context = Rc::new(Context { raw, errors: RefCell::default() });
        let address = Rc::as_ptr(&context).cast_mut().cast();
        llvm!(core::LLVMContextSetDiagnosticHandler(raw, Some(collect_error), address));
        Self {
            raw: llvm!(core::LLVMModuleCreateWithNameInContext(c"kernels".as_ptr(), raw)),
            context,
        }
    }

    pub(super) fn context(&self) -> LLVMContextRef {
        self.context.raw
    }

    /// Fails if `failed`, or if LLVM reported an error since the last check.
    pub(super) fn check(&self, action: &'static str, failed: bool) -> Result<()> {
        let errors = self.context.errors.take();
        if failed || !errors.is_empty() {
            return Err(Error::Llvm { action, message: errors.join("\n") });
        }
        Ok(())
    }

    /// Links in bitcode after `prepare` has seen it. A function's body is read only if it is linked.
    pub fn link_bitcode(&self, bitcode: &[u8], prepare: impl FnOnce(&Self)) -> Result<()> {
        let (start, name) = (bitcode.as_ptr().cast(), c"bitcode".as_ptr());
        let buffer =
            llvm!(core::LLVMCreateMemoryBufferWithMemoryRange(start, bitcode.len(), name, 0));
        let mut other = Self { raw: null_mut(), context: self.context.clone() };
        let failed = llvm!(bit_reader::LLVMGetBitcodeModuleInContext2(
            self.context(),
            buffer,
            &raw mut other.raw
        ));
        self.check("read rustc's bitcode", failed != 0)?;
        prepare(&other);
        self.link(other)
    }

    /// Links in a module written in LLVM's assembly language.
    pub fn link_assembly(&self, assembly: &str) -> Result<()> {
        let (start, name) = (assembly.as_ptr().cast(), c"assembly".as_ptr());
        let buffer =
            llvm!(core::LLVMCreateMemoryBufferWithMemoryRangeCopy(start, assembly.len(), name));
        let mut other = Self { raw: null_mut(), context: self.context.clone() };
        let mut message = null_mut();
        let failed = llvm!(ir_reader::LLVMParseIRInContext2(
            self.context(),
            buffer,
            &raw mut other.raw,
            &raw mut message
        ));
        llvm!(core::LLVMDisposeMemoryBuffer(buffer));
        if failed != 0 {
            return Err(Error::Llvm {
                action: "parse generated code",
                message: take_message(message),
            });
        }
        llvm!(core::LLVMSetDataLayout(other.raw, llvm!(core::LLVMGetDataLayoutStr(self.raw))));
        self.link(other)
    }

    /// A copy in the same context, so that it can be linked back in.
    pub fn duplicate(&self) -> Self {
        Self { raw: llvm!(core::LLVMCloneModule(self.raw)), context: self.context.clone() }
    }

    pub fn link(&self, mut other: Self) -> Result<()> {
        let consumed = std::mem::replace(&mut other.raw, null_mut());
        self.check("link", llvm!(linker::LLVMLinkModules2(self.raw, consumed)) != 0)
    }

    pub fn verify(&self) -> Result<()> {
        let mut message = null_mut();
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let failed = llvm!(analysis::LLVMVerifyModule(self.raw, action, &raw mut message));
        let message = take_message(message);
        if failed == 0 { Ok(()) } else { Err(Error::Llvm { action: "verify the code", message }) }
    }

    #[cfg(test)]
    pub fn assembly(&self) -> String {
        take_message(llvm!(core::LLVMPrintModuleToString(self.raw)))
    }

    pub fn functions(&self) -> Vec<Value> {
        let next = |function| llvm!(core::LLVMGetNextFunction(function));
        list(llvm!(core::LLVMGetFirstFunction(self.raw)), next).into_iter().map(Value).collect()
    }

    pub fn variables(&self) -> Vec<Value> {
        let next = |variable| llvm!(core::LLVMGetNextGlobal(variable));
        list(llvm!(core::LLVMGetFirstGlobal(self.raw)), next).into_iter().map(Value).collect()
    }

    /// Its functions and variables.
    pub fn symbols(&self) -> Vec<Value> {
        [self.functions(), self.variables()].concat()
    }

    /// Every instruction of every function.
    pub fn instructions(&self) -> Vec<Value> {
        self.functions().into_iter().flat_map(Value::instructions).collect()
    }

    pub fn function(&self, name: &str) -> Option<Value> {
        Value::present(llvm!(core::LLVMGetNamedFunctionWithLength(
            self.raw,
            name.as_ptr().cast(),
            name.len()
        )))
    }

    pub fn variable(&self, name: &str) -> Option<Value> {
        Value::present(llvm!(core::LLVMGetNamedGlobalWithLength(
            self.raw,
            name.as_ptr().cast(),
            name.len()
        )))
    }

    /// The calls of the function with this name.
    pub fn calls_to(&self, name: &str) -> Vec<Value> {
        self.function(name).map(Value::calls).unwrap_or_default()
    }

    /// The function with this name, which is declared if it is not there.
    pub fn declare(&self, name: &str, signature: Type) -> Value {
        self.function(name).unwrap_or_else(|| self.add_function(name, signature))
    }

    /// Declares a function. LLVM appends a number to a name that is taken.
    pub fn add_function(&self, name: &str, signature: Type) -> Value {
        Value(llvm!(core::LLVMAddFunction(self.raw, c_name(name).as_ptr(), signature.0)))
    }

    /// Declares a variable. LLVM appends a number to a name that is taken.
    pub fn add_variable(&self, name: &str, ty: Type, space: u32) -> Value {
        Value(llvm!(core::LLVMAddGlobalInAddressSpace(
            self.raw,
            ty.0,
            c_name(name).as_ptr(),
            space
        )))
    }

    pub fn int(&self, bits: u32) -> Type {
        Type(llvm!(core::LLVMIntTypeInContext(self.context(), bits)))
    }

    /// `float` or `double`.
    pub fn float(&self, bits: u32) -> Type {
        Type(match bits {
            32 => llvm!(core::LLVMFloatTypeInContext(self.context())),
            _ => llvm!(core::LLVMDoubleTypeInContext(self.context())),
        })
    }

    pub fn structure(&self, fields: &[Type]) -> Type {
        let mut fields: Vec<_> = fields.iter().map(|field| field.0).collect();
        let (start, count) = (fields.as_mut_ptr(), fields.len() as _);
        Type(llvm!(core::LLVMStructTypeInContext(self.context(), start, count, 0)))
    }

    pub fn void(&self) -> Type {
        Type(llvm!(core::LLVMVoidTypeInContext(self.context())))
    }

    pub fn pointer(&self, space: u32) -> Type {
        Type(llvm!(core::LLVMPointerTypeInContext(self.context(), space)))
    }

    pub fn size_of(&self, ty: Type) -> u64 {
        llvm!(target::LLVMABISizeOfType(llvm!(target::LLVMGetModuleDataLayout(self.raw)), ty.0))
    }

    /// The size of the local variable that an instruction makes, if it makes one.
    pub fn stack_bytes_of(&self, instruction: Value) -> Option<u64> {
        (instruction.opcode() == Some(super::Opcode::LLVMAlloca))
            .then(|| self.size_of(Type(llvm!(core::LLVMGetAllocatedType(instruction.0)))))
    }

    /// The number of a synchronisation scope; the system's name is empty.
    pub fn sync_scope(&self, name: &str) -> u32 {
        llvm!(core::LLVMGetSyncScopeID(self.context(), name.as_ptr().cast(), name.len()))
    }
}

fn c_name(name: &str) -> CString {
    CString::new(name).expect("the link stage's names hold no NUL")
}
