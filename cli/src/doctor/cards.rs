//! The driver and its cards, and a kernel on each of them or else on the emulator.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::{env, fs};

use anyhow::{Error, Result, anyhow, ensure};
use warpsmith_build::Arch;

use super::Report;
use super::rust::MOVE_CACHE;
use crate::driver::{Driver, Failure, Handle, cuda};
use crate::emulator_library::{self, DRIVER};

pub const CHOICE: &str = "WARPSMITH_DEVICE";

/// CUDA 12.0, the first to read PTX 8.0.
const OLDEST_CUDA: i32 = 12_000;
const THREADS: u32 = 64;
const USE_EMULATOR: &str = "export WARPSMITH_DEVICE=emulator";

/// `choice` is what the user set [`CHOICE`] to.
pub fn check(report: &mut Report, choice: &str) {
    if !["", "gpu", "emulator"].contains(&choice) {
        let found = format!("{CHOICE} is {choice:?}, and must be `gpu` or `emulator`");
        report.fault("device", found, &format!("unset {CHOICE}"));
    }
    if choice == "emulator" {
        report.ok("driver", format_args!("not used, since {CHOICE} is `emulator`"));
        return check_emulator(report);
    }
    match Driver::load(DRIVER.as_ref()) {
        Ok(driver) if !driver.is_emulator() => {
            if let Err(error) = check_cards(report, &driver) {
                report.fault("driver", &error, remedy(&error));
            }
            // The driver's threads outlive any call.
            std::mem::forget(driver);
        }
        // The loader's message begins with the file that it could not use, and gives one that it
        // found by its full path.
        Err(error) if !error.root_cause().to_string().starts_with(DRIVER) => {
            let found = format!("it is installed but does not load: {}", error.root_cause());
            report.fault("driver", found, install_driver());
        }
        _ if choice == "gpu" => {
            let found = format!("none is installed, and {CHOICE} is `gpu`");
            report.fault("driver", found, install_driver());
        }
        _ => {
            let found =
                "none is installed, so kernels run on the emulator; an NVIDIA card needs one";
            report.note("driver", found, install_driver());
            check_emulator(report);
        }
    }
}

fn check_cards(report: &mut Report, driver: &Driver) -> Result<()> {
    let (mut version, mut count) = (0, 0);
    driver.start()?;
    cuda!(driver, cuDriverGetVersion(&raw mut version => *mut i32));
    let cuda = format!("CUDA {}.{}", version / 1000, version % 1000 / 10);
    ensure!(version >= OLDEST_CUDA, "it supports {cuda}, and kernels need 12.0 (driver 525)");
    cuda!(driver, cuDeviceGetCount(&raw mut count => *mut i32));
    driver.check("cuDeviceGetCount", if count == 0 { NO_DEVICE } else { 0 })?;
    report.ok("driver", format_args!("NVIDIA's, for {cuda}"));

    let capabilities =
        (0..count).map(|card| driver.capability(card)).collect::<Result<Vec<_>>>()?;
    let is_supported = |&capability: &u32| Arch::SM_75.runs_on(capability);
    for (card, capability) in (0..).zip(&capabilities) {
        let (subject, found) = (format!("card {card}"), describe(driver, card, *capability)?);
        if !is_supported(capability) {
            let mend = match capabilities.iter().position(is_supported) {
                Some(other) => format!("export CUDA_VISIBLE_DEVICES={}", visible_name(other)),
                None => USE_EMULATOR.to_owned(),
            };
            report.fault(&subject, format_args!("{found}; kernels need sm_75 or later"), &mend);
            continue;
        }
        report.ok(&subject, found);
        match run_kernel(driver, card) {
            Ok(()) => report.ok("kernel", format_args!("it ran correctly on card {card}")),
            Err(error) => {
                report.fault("kernel", format_args!("on card {card}, {error:#}"), remedy(&error));
            }
        }
    }
    Ok(())
}

/// What `CUDA_VISIBLE_DEVICES` calls a card. If it is set, the driver numbers only those in it.
fn visible_name(card: usize) -> String {
    let visible = env::var("CUDA_VISIBLE_DEVICES").unwrap_or_default();
    let name =
        visible.split_terminator(',').nth(card).and_then(|n| shlex::try_quote(n.trim()).ok());
    name.map_or(card.to_string(), Into::into)
}

fn check_emulator(report: &mut Report) {
    let folder = match emulator_library::folder() {
        Ok(folder) => folder,
        Err(error) => return report.fault("emulator", error, MOVE_CACHE),
    };
    let run = || {
        let emulator = std::mem::ManuallyDrop::new(Driver::load(&folder.join(DRIVER))?);
        emulator.start()?;
        run_kernel(&emulator, 0)
    };
    match run() {
        Ok(()) => report.ok("kernel", "it ran correctly on the emulator"),
        Err(error) => {
            // The emulator has printed which of its settings it refuses.
            let is_setting = |name: &String| {
                name.starts_with("WARPSMITH_") && ![CHOICE, "WARPSMITH_CACHE"].contains(&&**name)
            };
            let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
            let settings: Vec<_> = names.filter(is_setting).collect();
            let unset = format!("unset {}", settings.join(" "));
            let mend = if settings.is_empty() { MOVE_CACHE } else { &unset };
            report.fault("kernel", format_args!("on the emulator, {error:#}"), mend);
        }
    }
}

fn describe(driver: &Driver, card: i32, capability: u32) -> Result<String> {
    let (device, mut name, mut bytes) = (driver.device(card)?, [0_u8; 256], 0);
    cuda!(driver, cuDeviceGetName(name.as_mut_ptr() => *mut u8, 255 => i32, device => i32));
    cuda!(driver, cuDeviceTotalMem_v2(&raw mut bytes => *mut usize, device => i32));
    let name = CStr::from_bytes_until_nul(&name)?.to_string_lossy();
    Ok(format!("{name}, sm_{capability}, {:.0} GiB", bytes as f64 / f64::from(1 << 30)))
}

fn run_kernel(driver: &Driver, card: i32) -> Result<()> {
    driver.enter(card)?;
    let (_, kernel) = driver.compile(include_str!("squares.ptx"), "squares")?;
    let (mut address, mut squares) = (0_u64, [0_u32; THREADS as usize]);
    let bytes = size_of_val(&squares);
    cuda!(driver, cuMemAlloc_v2(&raw mut address => *mut u64, bytes => usize));
    let parameters = [&raw const address];
    cuda!(driver, cuLaunchKernel(
        kernel => Handle, 1 => u32, 1 => u32, 1 => u32, THREADS => u32, 1 => u32, 1 => u32, 0 => u32,
        null_mut() => Handle, parameters.as_ptr() => *const *const u64, null_mut() => *mut c_void,
    ));
    cuda!(driver, cuMemcpyDtoH_v2(squares.as_mut_ptr() => *mut u32, address => u64, bytes => usize));
    cuda!(driver, cuDevicePrimaryCtxRelease_v2(driver.device(card)? => i32));
    match (0..).zip(squares).find(|&(thread, square)| square != thread * thread) {
        Some((thread, square)) => Err(anyhow!("it gave {square} for the square of {thread}")),
        None => Ok(()),
    }
}

const OUT_OF_MEMORY: u32 = 2;
const STUB_LIBRARY: u32 = 34;
const DEVICE_UNAVAILABLE: u32 = 46;
const NO_DEVICE: u32 = 100;
const SYSTEM_NOT_READY: u32 = 802;
const SYSTEM_DRIVER_MISMATCH: u32 = 803;
const UNKNOWN: u32 = 999;

/// The command that mends the usual cause of an error.
fn remedy(error: &Error) -> &'static str {
    match error.downcast_ref::<Failure>().map(|failure| failure.code) {
        Some(OUT_OF_MEMORY | DEVICE_UNAVAILABLE) => "nvidia-smi  # and end what holds the card",
        Some(STUB_LIBRARY) => "unset LD_LIBRARY_PATH  # or take the toolkit's `stubs` out of it",
        Some(NO_DEVICE) if env::var_os("CUDA_VISIBLE_DEVICES").is_some() => {
            "unset CUDA_VISIBLE_DEVICES"
        }
        Some(NO_DEVICE) => "sudo modprobe nvidia  # a container needs `--gpus all`",
        Some(SYSTEM_NOT_READY) => "sudo systemctl start nvidia-fabricmanager",
        Some(SYSTEM_DRIVER_MISMATCH) => "sudo reboot  # to load the updated kernel module",
        Some(UNKNOWN) => "sudo modprobe -r nvidia_uvm && sudo modprobe nvidia_uvm",
        _ => install_driver(),
    }
}

fn install_driver() -> &'static str {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    let family = release.lines().filter(|line| line.starts_with("ID")).collect::<String>();
    let commands = [
        ("ubuntu", "sudo ubuntu-drivers install"),
        ("debian", "sudo apt install --reinstall nvidia-driver libcuda1  # from non-free"),
        ("arch", "sudo pacman -S nvidia-open"),
        ("suse", "sudo zypper install nvidia-open  # from NVIDIA's repository"),
    ];
    let known = commands.into_iter().find(|(name, _)| family.contains(name));
    known.map_or("sudo dnf install nvidia-open  # from NVIDIA's repository", |(_, command)| command)
}
