//! Float functions, and 16-bit floats.

mod fast;
mod half;
mod hardware;
#[cfg(target_os = "cuda")]
mod intrinsic_targets;
mod methods;
mod routines;

pub use fast::FastFloat;
pub use half::{Bf16, Bf16x2, E4m3, E5m2, F16, F16x2, Tf32};
pub use methods::GpuFloat;
