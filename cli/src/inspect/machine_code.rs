//! What becomes of a kernel below PTX, according to ptxas or the driver.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use warpsmith_build::{Arch, Resources};

use crate::driver::{Driver, Handle, cuda};
use crate::emulator_library::DRIVER;

pub struct MachineCode {
    /// The compute capability that it is for, times ten.
    pub capability: u32,
    pub registers: u32,
    /// A thread's local memory, spills included.
    pub stack_bytes: u32,
    /// The bytes that are stored and loaded for want of registers. The driver does not say.
    pub spills: Option<[u32; 2]>,
}

pub enum Assembler {
    Ptxas { arch: Arch, scratch: PathBuf },
    Driver { driver: Driver, capability: u32 },
}

const LOCAL_SIZE_BYTES: u32 = 3;
const NUM_REGS: u32 = 4;

impl Assembler {
    /// ptxas, which knows more and needs no card, or else the driver.
    pub fn find(arch: Arch, scratch: &Path) -> Result<Option<Self>> {
        if Command::new("ptxas").arg("--version").output().is_ok() {
            return Ok(Some(Self::Ptxas { arch, scratch: scratch.to_owned() }));
        }
        let Ok(driver) = Driver::load(DRIVER.as_ref()) else { return Ok(None) };
        driver.start()?;
        let capability = driver.capability(0)?;
        ensure!(
            arch.runs_on(capability),
            "this sm_{capability} card cannot run {arch} code; put ptxas on the PATH"
        );
        driver.enter(0)?;
        Ok(Some(Self::Driver { driver, capability }))
    }

    pub fn assemble(&self, kernel: &Resources) -> Result<MachineCode> {
        match self {
            Self::Ptxas { arch, scratch } => ask_ptxas(kernel, *arch, scratch),
            Self::Driver { driver, capability } => ask_driver(kernel, driver, *capability),
        }
        .with_context(|| format!("cannot assemble `{}`", kernel.name))
    }
}

impl fmt::Display for Assembler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ptxas { arch, .. } => write!(f, "ptxas, for {arch}"),
            Self::Driver { capability, .. } => {
                write!(f, "the driver, for its sm_{capability} card")
            }
        }
    }
}

fn ask_ptxas(kernel: &Resources, arch: Arch, scratch: &Path) -> Result<MachineCode> {
    let file = scratch.join("kernel.ptx");
    fs::write(&file, &kernel.ptx)?;
    let mut ptxas = Command::new("ptxas");
    ptxas.args(["--verbose", &format!("--gpu-name={arch}"), "--output-file"]);
    let output = ptxas.arg(file.with_extension("cubin")).arg(file).output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", log.trim());

    // The log has figures for the kernel, and then for each function that it calls.
    let numbers = |label| {
        let before = log.match_indices(label).filter_map(|(at, _)| log[..at].rsplit(' ').next());
        before.filter_map(|number| number.parse::<u32>().ok())
    };
    let stack_bytes = numbers(" bytes stack frame").chain(numbers(" bytes cumulative stack")).max();
    Ok(MachineCode {
        capability: arch.capability(),
        registers: (numbers(" registers").next())
            .with_context(|| format!("ptxas gave no register count:\n{log}"))?,
        stack_bytes: stack_bytes.unwrap_or(0),
        spills: Some([" bytes spill stores", " bytes spill loads"].map(|l| numbers(l).sum())),
    })
}

fn ask_driver(kernel: &Resources, driver: &Driver, capability: u32) -> Result<MachineCode> {
    let (module, function) = driver.compile(&kernel.ptx, &kernel.name)?;
    let (mut registers, mut stack_bytes) = (0, 0);
    for (value, which) in [(&mut registers, NUM_REGS), (&mut stack_bytes, LOCAL_SIZE_BYTES)] {
        cuda!(driver, cuFuncGetAttribute(value => *mut u32, which => u32, function => Handle));
    }
    cuda!(driver, cuModuleUnload(module => Handle));
    Ok(MachineCode { capability, registers, stack_bytes, spills: None })
}
