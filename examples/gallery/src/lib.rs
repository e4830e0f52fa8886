//! Five small programs. Each has a folder, with its kernels in `mod.rs` and its host code in
//! `program.rs`.
#![forbid(unsafe_code)]

pub mod heat;
pub mod n_body;
pub mod overlap;
pub mod path_tracer;
pub mod race;

#[cfg(not(target_os = "cuda"))]
mod files;
#[cfg(not(target_os = "cuda"))]
mod sizes;
