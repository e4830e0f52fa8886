//! A folder to run commands in.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

pub fn repository() -> &'static str {
    env!("CARGO_MANIFEST_DIR").strip_suffix("/cli").unwrap()
}

pub struct Scratch {
    _temporary: TempDir,
    folder: PathBuf,
    pub program: PathBuf,
}

impl Scratch {
    pub fn new() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let folder = temporary.path().canonicalize().unwrap();
        Self {
            _temporary: temporary,
            folder,
            program: env!("CARGO_BIN_EXE_cargo-warpsmith").into(),
        }
    }

    /// Adds `./client`, linked with `-lcuda`, and the kernel that it loads.
    pub fn with_client(self) -> Self {
        for name in ["client.rs", "wasteful.ptx", "wasteful.txt"] {
            fs::copy(format!("{FIXTURES}/{name}"), self.path(name)).unwrap();
        }
        succeed(&mut self.command(&["emulate", "--", "rustc", "--edition=2024", "client.rs"]));
        self
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
        self
    }

    /// Writes `tools/NAME`, a shell script that stands in for a program.
    pub fn tool(&self, name: &str, text: &str) -> &Self {
        // A child that another test forks while the file is open would keep it from running.
        let write =
            r#"mkdir -p tools; printf '#!/bin/sh\n%s\n' "$1" >"tools/$0"; chmod +x "tools/$0""#;
        succeed(self.other("sh").args(["-c", write, name, text]));
        self
    }

    /// Any program, with the stand-ins first on its `PATH`.
    pub fn other(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        // What cargo told this test about its own package, and what the user set for ours.
        for (name, _) in std::env::vars_os() {
            let is_ours = |start| name.to_string_lossy().starts_with(start);
            let starts = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_TERM_", "WARPSMITH_", "CUDA_"];
            if starts.into_iter().any(is_ours) && name != "WARPSMITH_CACHE" {
                command.env_remove(name);
            }
        }
        let path = format!("{}:{}", self.path("tools").display(), std::env::var("PATH").unwrap());
        command.env("PATH", path).current_dir(&self.folder);
        command
    }

    /// `cargo warpsmith ARGUMENTS`.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.other(&self.program);
        command.arg("warpsmith").args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Gives a workspace the versions that the repository is tested with.
    pub fn lock(&self, folder: &str) {
        let lock = Path::new(repository()).join("Cargo.lock");
        fs::copy(lock, self.path(folder).join("Cargo.lock")).unwrap();
    }
}

pub fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

#[track_caller]
fn printed(command: &mut Command, must_succeed: bool) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.success(), must_succeed, "{command:?}: {}\n{printed}", output.status);
    printed
}

/// The stdout, then the stderr, of a command that must succeed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    printed(command, true)
}

/// The same of a command that must fail.
#[track_caller]
pub fn fail(command: &mut Command) -> String {
    printed(command, false)
}
