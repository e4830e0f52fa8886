use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::prelude::LLVMAttributeRef;

use super::Value;
use super::api::llvm;

/// What an attribute of a function or call is about.
#[derive(Clone, Copy)]
pub enum Place {
    Function,
    Param(u32),
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Self::Function => LLVMAttributeFunctionIndex,
            Self::Param(index) => index + 1,
        }
    }
}

fn kind(name: &str) -> u32 {
    let kind = llvm!(core::LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
    assert!(kind != 0, "LLVM has no attribute `{name}`");
    kind
}

/// Functions and calls.
impl Value {
    pub fn has_attribute(self, place: Place, name: &str) -> bool {
        self.attribute(place, name).is_some()
    }

    /// The alignment that a pointer parameter is known to have.
    pub fn param_alignment(self, index: u32) -> u64 {
        let attribute = self.attribute(Place::Param(index), "align");
        attribute.map_or(1, |attribute| llvm!(core::LLVMGetEnumAttributeValue(attribute)))
    }

    fn attribute(self, place: Place, name: &str) -> Option<LLVMAttributeRef> {
        let attribute = if self.is_function() {
            llvm!(core::LLVMGetEnumAttributeAtIndex(self.0, place.index(), kind(name)))
        } else {
            llvm!(core::LLVMGetCallSiteEnumAttribute(self.0, place.index(), kind(name)))
        };
        (!attribute.is_null()).then_some(attribute)
    }

    pub fn add_attribute(self, name: &str) {
        let context = llvm!(core::LLVMGetTypeContext(self.ty().0));
        let attribute = llvm!(core::LLVMCreateEnumAttribute(context, kind(name), 0));
        if self.is_function() {
            llvm!(core::LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute));
        } else {
            llvm!(core::LLVMAddCallSiteAttribute(self.0, LLVMAttributeFunctionIndex, attribute));
        }
    }

    /// Promises that a call returns a 32-bit number below `end`.
    pub fn promise_result_below(self, end: u32) {
        let context = llvm!(core::LLVMGetTypeContext(self.ty().0));
        let (start, end) = (0, u64::from(end));
        let range = llvm!(core::LLVMCreateConstantRangeAttribute(
            context,
            kind("range"),
            32,
            &raw const start,
            &raw const end
        ));
        llvm!(core::LLVMAddCallSiteAttribute(self.0, llvm_sys::LLVMAttributeReturnIndex, range));
    }

    pub fn remove_attribute(self, name: &str) {
        if self.is_function() {
            llvm!(core::LLVMRemoveEnumAttributeAtIndex(
                self.0,
                LLVMAttributeFunctionIndex,
                kind(name)
            ));
        } else {
            llvm!(core::LLVMRemoveCallSiteEnumAttribute(
                self.0,
                LLVMAttributeFunctionIndex,
                kind(name)
            ));
        }
    }

    pub fn remove_param_attribute(self, index: u32, name: &str) {
        llvm!(core::LLVMRemoveEnumAttributeAtIndex(
            self.0,
            Place::Param(index).index(),
            kind(name)
        ));
    }

    /// Removes an attribute of a function that LLVM writes in quotes.
    pub fn remove_string_attribute(self, name: &str) {
        let (start, len) = (name.as_ptr().cast(), name.len() as u32);
        llvm!(core::LLVMRemoveStringAttributeAtIndex(
            self.0,
            LLVMAttributeFunctionIndex,
            start,
            len
        ));
    }

    /// Inlines a function wherever it is called, whatever its author asked for.
    pub fn force_inline(self) {
        for function_or_call in self.calls().into_iter().chain([self]) {
            function_or_call.remove_attribute("noinline");
        }
        self.add_attribute("alwaysinline");
    }
}
