//! Kernels with planted faults. Each takes `mended`, which turns it into its correct twin.
//!
//! The lines that a report must name end in a comment, which the file's `faults!` lists.
#![cfg_attr(
    target_os = "cuda",
    allow(dead_code, reason = "only the host makes the enums' variants")
)]

/// Lists a file's faults, each as `name: headline, marked lines, how to run it => twin's result`.
macro_rules! faults {
    ($file:literal; $($name:ident: $headline:literal, $marks:expr, $run:expr => $result:expr;)*) => {
        #[cfg(not(target_os = "cuda"))]
        pub const FAULTS: &[crate::Fault] = {
            #[allow(unused_imports, reason = "each file needs some")]
            use crate::catalogue::*;
            &[$(crate::Fault {
                name: stringify!($name),
                headline: $headline,
                file: concat!("src/", $file),
                source: include_str!($file),
                marks: &$marks,
                run: $run,
                result: || $result.into_iter().collect(),
            }),*]
        };
    };
}

mod addresses;
#[cfg(not(target_os = "cuda"))]
mod catalogue;
mod deadlocks;
mod divergence;
mod global_races;
mod protocols;
mod shared_races;
mod streams;
mod tensor_cores;
mod unwritten;

#[cfg(not(target_os = "cuda"))]
pub use catalogue::{Fault, all};

/// This thread's rank in its block, as a number to compute with.
fn rank() -> u32 {
    warpsmith::block().rank() as u32
}

/// This thread's block's place in a one-dimensional grid.
fn block_index() -> usize {
    warpsmith::thread::block_idx_x() as usize
}
