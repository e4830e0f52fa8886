//! Every Rust block of the manual, with a module for each page. `docs/architecture.md` says how
//! to write one.
#![allow(
    unused,
    missing_docs,
    clippy::all,
    reason = "a block shows one thing, and leaves the rest out"
)]

extern crate alloc;

/// What every block may use without naming it.
mod prelude {
    pub use warpsmith::arch::Arch;
    pub use warpsmith::prelude::*;
    pub use warpsmith::*;
    pub use warpsmith_kernels::prelude::*;
}

include!(concat!(env!("OUT_DIR"), "/pages.rs"));
