//! `emulate`: runs a program with the emulator as its `libcuda.so.1`.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::emulator_library;

/// The arguments of `emulate`.
#[derive(clap::Args, Debug)]
pub struct Emulate {
    /// The program and its arguments.
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Emulate {
    /// Becomes the program, so that signals and the exit status are its own.
    ///
    /// # Errors
    ///
    /// The emulator cannot be set up, or the program does not start.
    pub fn run(&self) -> Result<ExitCode> {
        Err(self.prepare()?.exec()).with_context(|| self.cannot_run())
    }

    /// The program, set up to load the emulator.
    pub(crate) fn prepare(&self) -> Result<Command> {
        let folder = emulator_library::folder()?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).env("WARPSMITH_DEVICE", "emulator");
        // The second lets a C compiler resolve `-lcuda`.
        for variable in ["LD_LIBRARY_PATH", "LIBRARY_PATH"] {
            let before = std::env::var_os(variable).filter(|paths| !paths.is_empty());
            let paths =
                [folder.clone()].into_iter().chain(before.iter().flat_map(std::env::split_paths));
            command.env(variable, std::env::join_paths(paths)?);
        }
        Ok(command)
    }

    pub(crate) fn cannot_run(&self) -> String {
        format!("cannot run `{}`", self.command[0].display())
    }
}
