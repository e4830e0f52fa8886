//! The list of faults, and the usual ways to run one.

use warpsmith::atomic::Atomic;
use warpsmith::prelude::*;
use warpsmith::{Kernel, Result};

/// A planted fault and its twin.
pub struct Fault {
    /// What is wrong.
    pub name: &'static str,
    /// Part of the first line of the emulator's report.
    pub headline: &'static str,
    /// The kernel's file, within this package.
    pub file: &'static str,
    /// The text of that file.
    pub source: &'static str,
    /// The comments that end the lines which the report names.
    pub marks: &'static [&'static str],
    /// Runs the fault, or with `true` its twin, and returns the output.
    pub run: fn(&Gpu, bool) -> Result<Vec<u32>>,
    /// The twin's output.
    pub result: fn() -> Vec<u32>,
}

/// Every fault.
pub fn all() -> impl Iterator<Item = &'static Fault> {
    [
        crate::addresses::FAULTS,
        crate::unwritten::FAULTS,
        crate::shared_races::FAULTS,
        crate::global_races::FAULTS,
        crate::protocols::FAULTS,
        crate::streams::FAULTS,
        crate::divergence::FAULTS,
        crate::deadlocks::FAULTS,
        crate::tensor_cores::FAULTS,
    ]
    .into_iter()
    .flatten()
}

type Data = &'static Cells<u32>;
type Flags = &'static [Atomic<u32>];

/// Runs a kernel on the numbers below `len`.
pub fn on_data<S>(
    gpu: &Gpu,
    kernel: fn() -> Kernel<(bool, Data), S>,
    mended: bool,
    grid: Grid,
    len: u32,
) -> Result<Vec<u32>> {
    let mut data = gpu.upload(&Vec::from_iter(0..len))?;
    // SAFETY: the twins ask for no more than this buffer. The faults are unsound on purpose.
    unsafe { gpu.launch_unsafe(kernel, grid, (mended, &mut data))? };
    data.to_vec()
}

/// The same, with as many flags, which start at zero.
pub fn on_flags<Mode: DeviceCopy>(
    gpu: &Gpu,
    kernel: fn() -> Kernel<(Mode, Flags, Data)>,
    mode: Mode,
    grid: Grid,
    len: u32,
) -> Result<Vec<u32>> {
    let mut data = gpu.upload(&Vec::from_iter(0..len))?;
    gpu.launch(kernel, grid, (mode, &mut gpu.zeros(data.len())?, &mut data))?;
    data.to_vec()
}
