use super::api::llvm;
use super::{Module, Value};

/// Variables.
impl Value {
    pub fn alignment(self) -> u32 {
        llvm!(core::LLVMGetAlignment(self.0))
    }

    /// Replaces this definition by one in another address space.
    pub fn move_to(self, module: &Module, space: u32) {
        self.redefine(module, self.contents(), space);
    }

    /// Replaces this definition by one with unused bytes at its end.
    pub fn lengthen(self, module: &Module, bytes: u64) {
        let mut fields = [self.contents().0, module.int(8).array(bytes).undefined().0];
        let context = llvm!(core::LLVMGetTypeContext(self.ty().0));
        let longer = llvm!(core::LLVMConstStructInContext(context, fields.as_mut_ptr(), 2, 1));
        self.redefine(module, Self(longer), self.ty().space().expect("a variable is an address"));
    }

    fn contents(self) -> Self {
        self.initializer().expect("the variable is a definition")
    }

    fn redefine(self, module: &Module, contents: Self, space: u32) {
        let (name, new) = (self.name(), module.add_variable("", contents.ty(), space));
        llvm!(core::LLVMSetInitializer(new.0, contents.0));
        llvm!(core::LLVMSetLinkage(new.0, llvm!(core::LLVMGetLinkage(self.0))));
        llvm!(core::LLVMSetGlobalConstant(new.0, self.is_constant().into()));
        // The host may write it, even where no kernel can.
        llvm!(core::LLVMSetExternallyInitialized(new.0, (!self.is_constant()).into()));
        new.set_alignment(self.alignment());
        self.replace_with(if new.ty() == self.ty() { new } else { new.cast_to(self.ty()) });
        new.set_name(&name);
    }
}
