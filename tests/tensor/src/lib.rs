//! The kernels of the tests beside this library, in modules of the same names.
#![allow(missing_docs, reason = "each kernel's test says what it is for")]

pub mod epilogue;
pub mod mma;
pub mod pipelined;
pub mod warpgroup;
pub mod windows;
