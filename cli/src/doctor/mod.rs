//! `doctor`: checks all that building and running kernels needs, and says how to mend each fault.

mod cards;
mod project;
mod rust;

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

/// The arguments of `doctor`.
#[derive(clap::Args)]
pub struct Doctor {
    /// Add the settings that are missing from the workspace's root Cargo.toml
    #[arg(long)]
    fix: bool,
}

impl Doctor {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let choice = std::env::var_os(cards::CHOICE).unwrap_or_default();
        // The emulator's library would otherwise pass its calls on to NVIDIA's, which ignores this.
        // SAFETY: the program has started no other thread yet.
        unsafe { std::env::set_var(cards::CHOICE, "emulator") };

        let mut report = Report::default();
        if rust::check(&mut report) {
            project::check(&mut report, self.fix)?;
        }
        cards::check(&mut report, choice.to_string_lossy().trim());

        match report.faults {
            0 => print("\nNo faults."),
            1 => print("\n1 fault."),
            faults => print(format_args!("\n{faults} faults.")),
        }
        Ok(if report.faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// Prints each finding as it is made, so that a check which hangs shows itself.
#[derive(Default)]
struct Report {
    faults: usize,
}

impl Report {
    fn ok(&self, subject: &str, found: impl Display) {
        line("ok", subject, found);
    }

    /// Something that works, but not as well as it could.
    fn note(&self, subject: &str, found: impl Display, mend: &str) {
        line("note", subject, found);
        line("", "", format_args!("run: {mend}"));
    }

    fn fault(&mut self, subject: &str, found: impl Display, mend: &str) {
        self.faults += 1;
        line("FAULT", subject, found);
        line("", "", format_args!("run: {mend}"));
    }
}

fn line(verdict: &str, subject: &str, text: impl Display) {
    let text = format!("{text:#}").trim_end().replace('\n', &format!("\n{:17}", ""));
    print(format_args!("{verdict:6} {subject:9} {text}"));
}

/// The exit status still tells the outcome when nobody reads the output.
fn print(text: impl Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}
