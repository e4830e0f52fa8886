//! rust-cuda's `cuda_std` interface, as thin layers over the rest of this crate.

pub mod atomic;
pub mod ptr;
mod special;
pub mod vectors;
pub mod warp;

/// What the feature adds to the crate's root.
pub mod root {
    pub use super::special::FloatExt;
    pub use super::{misc, ptr, shared, warp};
    pub use core::{assert_eq, assert_ne};
    pub use glam;
    pub use half::{self, bf16, f16};
    pub use warpsmith_macros::{address_space, gpu_only};
}

/// What the feature adds to the prelude.
pub mod prelude {
    extern crate alloc;

    pub use alloc::borrow::ToOwned;
    pub use alloc::boxed::Box;
    pub use alloc::format;
    pub use alloc::rc::Rc;
    pub use alloc::string::{String, ToString};
    pub use alloc::vec::Vec;
    pub use core::{assert_eq, assert_ne};
    pub use half::f16;
}

/// rust-cuda's odds and ends.
pub mod misc {
    pub use crate::clock::cycles as clock;

    /// Stops in a debugger, or ends the launch where there is none.
    #[inline(always)]
    pub fn breakpoint() {
        // SAFETY: the instruction touches no memory.
        unsafe { crate::ptx!("brkpt;") }
    }

    /// Counts the warp in one of the profiler's eight user events.
    ///
    /// # Panics
    ///
    /// If `counter` is above 7.
    #[inline(always)]
    pub fn profiler_counter(counter: u32) {
        // The instruction takes only a literal.
        macro_rules! events {
            ($($event:literal)*) => {
                match counter {
                    // SAFETY: the instruction touches no memory.
                    $($event => unsafe { crate::ptx!(concat!("pmevent ", $event, ";")) },)*
                    _ => panic!("the profiler's counters are 0 to 7"),
                }
            };
        }
        events!(0 1 2 3 4 5 6 7)
    }
}

/// Dynamic shared memory behind a raw pointer.
pub mod shared {
    /// The start of the shared memory that the launch asked for, aligned to 16 bytes.
    #[inline(always)]
    pub fn dynamic_shared_mem<T>() -> *mut T {
        crate::intrinsics::dynamic_shared().cast()
    }
}
