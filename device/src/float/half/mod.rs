//! 16-bit floats, alone and in pairs.
//!
//! Every operation rounds once, to nearest even, so it has one result on every architecture and on
//! the host, NaN payloads aside. It is one instruction where the target has it.

/// One instruction on targets from capability `$since` on, and `$otherwise` elsewhere.
macro_rules! native {
    ($since:expr, $name:expr, $out:ident $ty:ty = $($class:ident $arg:expr),+; else $otherwise:expr) => {
        match () {
            #[cfg(target_os = "cuda")]
            () if crate::arch::capability() >= $since => {
                let result: $ty;
                // SAFETY: the instruction touches only these registers.
                unsafe {
                    core::arch::asm!(
                        concat!($name, " {}", $(operand!($class),)+ ";"),
                        out($out) result,
                        $(in($class) $arg,)+
                        options(pure, nomem, nostack),
                    );
                }
                result
            }
            () => $otherwise,
        }
    };
}

#[cfg(target_os = "cuda")]
macro_rules! operand {
    ($class:ident) => {
        ", {}"
    };
}

mod arithmetic;
#[cfg(feature = "half")]
mod interop;
mod pair;
mod rounding;
mod scalar;
mod tensor_formats;

pub use pair::{Bf16x2, F16x2};
pub use scalar::{Bf16, F16};
pub use tensor_formats::{E4m3, E5m2, Tf32};
