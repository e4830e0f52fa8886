//! Tells the user about the one-off work that a first build waits for.

use std::env;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::process::parent_id;

/// Shows a line in cargo's style. It is only a courtesy, so a failure to write is ignored.
pub fn show(verb: &str, rest: &str) {
    let line = format!("{verb:>12} {rest}\n");
    let _ = match stderr_of_cargo() {
        // Cargo's progress bar is on the current line.
        Some(mut out) if out.is_terminal() => out.write_all(format!("\r\x1b[K{line}").as_bytes()),
        Some(mut out) => out.write_all(line.as_bytes()),
        None => io::stderr().write_all(line.as_bytes()),
    };
}

/// Cargo hides what a build script prints, so a script writes where cargo itself does.
fn stderr_of_cargo() -> Option<File> {
    // Cargo sets this for build scripts alone.
    env::var_os("CARGO_CFG_TARGET_ARCH")?;
    let path = format!("/proc/{}/fd/2", parent_id());
    let kind = std::fs::metadata(&path).ok()?.file_type();
    // In a plain file, two writers would overwrite each other.
    (kind.is_char_device() || kind.is_fifo())
        .then(|| File::options().write(true).open(path).ok())?
}
