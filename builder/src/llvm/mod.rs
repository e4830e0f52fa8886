//! A thin layer over the C API of the toolchain's own LLVM, which is loaded at run time.
//!
//! Handles are plain copies of LLVM's pointers. The layer is private to the link stage, which
//! keeps LLVM's two rules: a handle is used only while its [`Module`] lives and its value has not
//! been erased, and only for the kind of value that the method names.

mod access;
mod api;
mod attribute;
mod constant;
mod control_flow;
mod emitter;
mod float;
mod location;
mod module;
mod target;
mod value;
mod variable;

pub use api::{load, set_suspects};
pub use attribute::Place;
pub use constant::ConstantBytes;
pub use emitter::Emitter;
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as RmwOp, LLVMOpcode as Opcode,
};
pub use location::Location;
pub use module::Module;
pub use target::Target;
pub use value::{Type, Value};

/// NVPTX's address spaces.
pub mod space {
    pub const GENERIC: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const SHARED: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const LOCAL: u32 = 5;
    pub const CLUSTER: u32 = 7;
    pub const PARAM: u32 = 101;
}
