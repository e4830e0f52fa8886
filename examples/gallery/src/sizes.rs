//! Sizes on the command line.

use clap::builder::RangedU64ValueParser;
use warpsmith::{Backend, Gpu};

/// Takes a number from `least` to `most`.
pub fn between(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

/// The size that was asked for, or else the one that suits the device.
pub fn choose(gpu: &Gpu, asked: Option<usize>, [on_gpu, on_emulator]: [usize; 2]) -> usize {
    asked.unwrap_or(match gpu.backend() {
        Backend::Gpu => on_gpu,
        Backend::Emulator => on_emulator,
    })
}
