use std::ffi::c_char;

use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMBuilderRef};
use llvm_sys::{LLVMInlineAsmDialect, LLVMIntPredicate, LLVMTypeKind};

use super::api::llvm;
use super::{Location, Opcode, Ordering, RmwOp, Type, Value};

const UNNAMED: *const c_char = c"".as_ptr();

/// Adds instructions at one place in a function.
pub struct Emitter(LLVMBuilderRef);

#[derive(Clone, Copy)]
pub struct BasicBlock(LLVMBasicBlockRef);

impl Drop for Emitter {
    fn drop(&mut self) {
        llvm!(core::LLVMDisposeBuilder(self.0));
    }
}

impl Emitter {
    fn at(block: LLVMBasicBlockRef, before: Option<Value>, location: Option<Location>) -> Self {
        let function = Value(llvm!(core::LLVMGetBasicBlockParent(block)));
        let context = llvm!(core::LLVMGetTypeContext(function.ty().0));
        let emitter = Self(llvm!(core::LLVMCreateBuilderInContext(context)));
        let before = before.map_or(std::ptr::null_mut(), |instruction| instruction.0);
        llvm!(core::LLVMPositionBuilder(emitter.0, block, before));
        // Inlining a call that has no position would leave the callee's in the wrong function.
        if let Some(location) = location.or_else(|| function.no_line()) {
            llvm!(core::LLVMSetCurrentDebugLocation2(emitter.0, location.0));
        }
        emitter
    }

    /// Emits before `instruction`, with its source position.
    pub fn before(instruction: Value) -> Self {
        let block = llvm!(core::LLVMGetInstructionParent(instruction.0));
        Self::at(block, Some(instruction), instruction.location())
    }

    /// Emits into a new block at the end of `function`.
    pub fn in_new_block(function: Value, location: Option<Location>) -> Self {
        let context = llvm!(core::LLVMGetTypeContext(function.ty().0));
        let block = llvm!(core::LLVMAppendBasicBlockInContext(context, function.0, UNNAMED));
        Self::at(block, None, location)
    }

    pub fn block(&self) -> BasicBlock {
        BasicBlock(llvm!(core::LLVMGetInsertBlock(self.0)))
    }

    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        self.call_as(function.value_type(), function, arguments)
    }

    fn call_as(&self, signature: Type, callee: Value, arguments: &[Value]) -> Value {
        let mut raw: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        let (start, len) = (raw.as_mut_ptr(), raw.len() as u32);
        Value(llvm!(core::LLVMBuildCall2(self.0, signature.0, callee.0, start, len, UNNAMED)))
    }

    /// Inline PTX with effects.
    pub fn assembly(
        &self,
        text: &str,
        constraints: &str,
        result: Type,
        operands: &[Value],
    ) -> Value {
        let types: Vec<_> = operands.iter().map(|operand| operand.ty()).collect();
        let signature = result.returned_from(&types);
        let assembly = llvm!(core::LLVMGetInlineAsm(
            signature.0,
            text.as_ptr().cast(),
            text.len(),
            constraints.as_ptr().cast(),
            constraints.len(),
            1,
            0,
            LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
            0
        ));
        self.call_as(signature, Value(assembly), operands)
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(llvm!(core::LLVMBuildFreeze(self.0, value.0, UNNAMED)))
    }

    pub fn negate(&self, value: Value) -> Value {
        Value(llvm!(core::LLVMBuildNeg(self.0, value.0, UNNAMED)))
    }

    /// An element of an array or struct value.
    pub fn member(&self, aggregate: Value, index: u32) -> Value {
        Value(llvm!(core::LLVMBuildExtractValue(self.0, aggregate.0, index, UNNAMED)))
    }

    pub fn bit_cast(&self, value: Value, to: Type) -> Value {
        Value(llvm!(core::LLVMBuildBitCast(self.0, value.0, to.0, UNNAMED)))
    }

    /// Changes a pointer's address space, if it differs.
    pub fn pointer_cast(&self, value: Value, to: Type) -> Value {
        Value(llvm!(core::LLVMBuildPointerCast(self.0, value.0, to.0, UNNAMED)))
    }

    /// Zero-extends or truncates.
    pub fn int_cast(&self, value: Value, to: Type) -> Value {
        Value(llvm!(core::LLVMBuildIntCast2(self.0, value.0, to.0, 0, UNNAMED)))
    }

    pub fn sign_extend(&self, value: Value, to: Type) -> Value {
        Value(llvm!(core::LLVMBuildIntCast2(self.0, value.0, to.0, 1, UNNAMED)))
    }

    pub fn binary(&self, operation: Opcode, a: Value, b: Value) -> Value {
        Value(llvm!(core::LLVMBuildBinOp(self.0, operation, a.0, b.0, UNNAMED)))
    }

    pub fn equal(&self, a: Value, b: Value) -> Value {
        Value(llvm!(core::LLVMBuildICmp(self.0, LLVMIntPredicate::LLVMIntEQ, a.0, b.0, UNNAMED)))
    }

    pub fn select(&self, condition: Value, yes: Value, no: Value) -> Value {
        Value(llvm!(core::LLVMBuildSelect(self.0, condition.0, yes.0, no.0, UNNAMED)))
    }

    pub fn aggregate(&self, ty: Type, fields: &[Value]) -> Value {
        (0..).zip(fields).fold(ty.undefined(), |whole, (index, field)| {
            Value(llvm!(core::LLVMBuildInsertValue(self.0, whole.0, field.0, index, UNNAMED)))
        })
    }

    /// An instruction like `original`, with other operands and no source position.
    pub fn copy(&self, original: Value, operands: &[Value]) -> Value {
        let copy = Value(llvm!(core::LLVMInstructionClone(original.0)));
        (0..).zip(operands).for_each(|(index, &operand)| copy.set_operand(index, operand));
        llvm!(debuginfo::LLVMInstructionSetDebugLoc(copy.0, std::ptr::null_mut()));
        llvm!(core::LLVMInsertIntoBuilder(self.0, copy.0));
        copy
    }

    /// The address of element `index` of the array of `ty` at `start`.
    pub fn element(&self, ty: Type, start: Value, mut index: Value) -> Value {
        Value(llvm!(core::LLVMBuildGEP2(self.0, ty.0, start.0, &raw mut index.0, 1, UNNAMED)))
    }

    pub fn load(&self, ty: Type, at: Value) -> Value {
        Value(llvm!(core::LLVMBuildLoad2(self.0, ty.0, at.0, UNNAMED)))
    }

    pub fn store(&self, value: Value, at: Value) -> Value {
        Value(llvm!(core::LLVMBuildStore(self.0, value.0, at.0)))
    }

    pub fn fence(&self, ordering: Ordering, scope: u32) -> Value {
        Value(llvm!(core::LLVMBuildFenceSyncScope(self.0, ordering, scope, UNNAMED)))
    }

    pub fn rmw(&self, op: RmwOp, at: Value, value: Value, ordering: Ordering, scope: u32) -> Value {
        Value(llvm!(core::LLVMBuildAtomicRMWSyncScope(self.0, op, at.0, value.0, ordering, scope)))
    }

    /// Compares and exchanges, and gives the old value.
    pub fn compare_exchange(
        &self,
        at: Value,
        [current, new]: [Value; 2],
        [success, failure]: [Ordering; 2],
        scope: u32,
    ) -> Value {
        let pair = llvm!(core::LLVMBuildAtomicCmpXchgSyncScope(
            self.0, at.0, current.0, new.0, success, failure, scope
        ));
        self.member(Value(pair), 0)
    }

    pub fn phi(&self, incoming: &[(Value, BasicBlock)]) -> Value {
        let phi = llvm!(core::LLVMBuildPhi(self.0, incoming[0].0.ty().0, UNNAMED));
        for &(Value(mut value), BasicBlock(mut block)) in incoming {
            llvm!(core::LLVMAddIncoming(phi, &raw mut value, &raw mut block, 1));
        }
        Value(phi)
    }

    pub fn branch(&self, to: BasicBlock) {
        llvm!(core::LLVMBuildBr(self.0, to.0));
    }

    pub fn branch_if(&self, condition: Value, yes: BasicBlock, no: BasicBlock) {
        llvm!(core::LLVMBuildCondBr(self.0, condition.0, yes.0, no.0));
    }

    /// Returns what an instruction gave, which may be nothing.
    pub fn finish(&self, result: Value) {
        match result.ty().kind() {
            LLVMTypeKind::LLVMVoidTypeKind => llvm!(core::LLVMBuildRetVoid(self.0)),
            _ => llvm!(core::LLVMBuildRet(self.0, result.0)),
        };
    }

    pub fn unreachable(&self) {
        llvm!(core::LLVMBuildUnreachable(self.0));
    }
}
