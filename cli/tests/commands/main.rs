//! The commands, as a user meets them in a folder outside the repository.
#![cfg(target_os = "linux")]

mod bundle;
mod doctor;
mod emulate;
mod install;
mod new;
mod scratch;
