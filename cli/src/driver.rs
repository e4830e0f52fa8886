//! The few calls of the driver API that the commands make. This crate must install without cust.

use std::ffi::{CStr, CString, c_char, c_void};
use std::fmt;
use std::path::Path;
use std::ptr::{null, null_mut};

use anyhow::Result;
use libloading::Library;

pub type Handle = *mut c_void;

const CAPABILITY_MAJOR: u32 = 75;
const CAPABILITY_MINOR: u32 = 76;

/// Calls the driver, and returns from the caller with a [`Failure`] if the call fails.
macro_rules! cuda {
    ($driver:expr, $name:ident($($argument:expr => $ty:ty),* $(,)?)) => {{
        // SAFETY: the types are those of cuda.h, and every pointer is live for the call.
        let code = unsafe {
            let call = $driver.library.get::<unsafe extern "C" fn($($ty),*) -> u32>(stringify!($name));
            anyhow::Context::context(call, concat!("the driver has no ", stringify!($name)))?($($argument),*)
        };
        $driver.check(stringify!($name), code)?;
    }};
}
pub(crate) use cuda;

/// NVIDIA's driver, or the emulator in its place.
pub struct Driver {
    pub library: Library,
}

/// A call that returned an error.
#[derive(Debug)]
pub struct Failure {
    call: &'static str,
    pub code: u32,
    meaning: Option<String>,
}

impl Driver {
    pub fn load(path: &Path) -> Result<Self> {
        // SAFETY: loading runs the driver's initialisers, as linking to it would.
        Ok(Self { library: unsafe { Library::new(path) }? })
    }

    pub fn is_emulator(&self) -> bool {
        // SAFETY: the symbol is only looked for, never used.
        unsafe { self.library.get::<*const u8>("warpsmith_emulator") }.is_ok()
    }

    pub fn start(&self) -> Result<()> {
        cuda!(self, cuInit(0 => u32));
        Ok(())
    }

    /// The compute capability of a card, times ten.
    pub fn capability(&self, ordinal: i32) -> Result<u32> {
        let (device, mut major, mut minor) = (self.device(ordinal)?, 0, 0);
        for (value, which) in [(&mut major, CAPABILITY_MAJOR), (&mut minor, CAPABILITY_MINOR)] {
            cuda!(self, cuDeviceGetAttribute(value => *mut u32, which => u32, device => i32));
        }
        Ok(major * 10 + minor)
    }

    pub fn device(&self, ordinal: i32) -> Result<i32> {
        let mut device = 0;
        cuda!(self, cuDeviceGet(&raw mut device => *mut i32, ordinal => i32));
        Ok(device)
    }

    /// Makes a card the one that later calls use.
    pub fn enter(&self, ordinal: i32) -> Result<()> {
        let (device, mut context) = (self.device(ordinal)?, null_mut());
        cuda!(self, cuDevicePrimaryCtxRetain(&raw mut context => *mut Handle, device => i32));
        cuda!(self, cuCtxSetCurrent(context => Handle));
        Ok(())
    }

    /// The module of this PTX, and its kernel of this name.
    pub fn compile(&self, ptx: &str, kernel: &str) -> Result<(Handle, Handle)> {
        let (ptx, name) = (CString::new(ptx)?, CString::new(kernel)?);
        let (mut module, mut function) = (null_mut(), null_mut());
        cuda!(self, cuModuleLoadData(&raw mut module => *mut Handle, ptx.as_ptr() => *const c_char));
        cuda!(self, cuModuleGetFunction(
            &raw mut function => *mut Handle, module => Handle, name.as_ptr() => *const c_char
        ));
        Ok((module, function))
    }

    pub fn check(&self, call: &'static str, code: u32) -> Result<(), Failure> {
        if code == 0 { Ok(()) } else { Err(Failure { call, code, meaning: self.meaning(code) }) }
    }

    fn meaning(&self, code: u32) -> Option<String> {
        type Describe = unsafe extern "C" fn(u32, *mut *const c_char) -> u32;
        let mut text = null();
        // SAFETY: the type is that of cuda.h, and the call gives a static C string or null.
        unsafe {
            self.library.get::<Describe>("cuGetErrorString").ok()?(code, &raw mut text);
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the driver's {} failed with error {}", self.call, self.code)?;
        self.meaning.iter().try_for_each(|meaning| write!(f, " ({meaning})"))
    }
}

impl std::error::Error for Failure {}
