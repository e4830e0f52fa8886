//! `profile`: runs a program on the emulator and shows the source lines that waste the most.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::emulate::Emulate;

/// The arguments of `profile`.
#[derive(clap::Args, Debug)]
pub struct Profile {
    /// Also writes the counts of every line to this file.
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// How many lines to show under each heading.
    #[arg(long, value_name = "LINES", default_value = "5")]
    top: std::num::NonZero<usize>,
    #[command(flatten)]
    program: Emulate,
}

#[derive(Deserialize, Serialize)]
struct Line {
    #[serde(flatten)]
    place: Place,
    counts: BTreeMap<String, u64>,
}

#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    kernel: String,
    file: String,
    line: usize,
}

/// A heading of the report.
struct Topic {
    title: &'static str,
    /// What the line costs beyond need. Lines are ranked by it, and left out at 0.
    waste: fn(&Line) -> u64,
    describe: fn(&Line) -> String,
    advise: fn(&Line) -> &'static str,
}

const TOPICS: [Topic; 4] = [
    Topic {
        title: "Global memory: sectors moved beyond need",
        waste: |line| line.excess("global_sectors", "global_ideal_sectors"),
        describe: |line| line.beside_ideal("global", "sectors"),
        advise: |line| match line.ratio("global_sectors", "global_ideal_sectors") {
            ..2.0 => {
                "start each warp's run of elements on a multiple of 32 bytes; pad rows to that"
            }
            _ => {
                "give neighbouring threads neighbouring elements: keep each field in its own \
                 array, or transpose through shared memory"
            }
        },
    },
    Topic {
        title: "Shared memory: bank conflicts",
        waste: |line| line.excess("shared_wavefronts", "shared_ideal_wavefronts"),
        describe: |line| line.beside_ideal("shared", "wavefronts"),
        advise: |_| {
            "lanes use different words of one bank: make the stride between lanes an odd number \
             of words, as padding each row of a tile does"
        },
    },
    Topic {
        title: "Branches that split a warp",
        waste: |line| line.count("divergent_branches"),
        describe: |line| {
            let (split, all) = (line.count("divergent_branches"), line.count("branches"));
            format!("{split} of {all} branches diverged")
        },
        advise: |_| {
            "give the 32 threads of a warp the same path and trip count: group like work together, \
             or compute both short arms and select"
        },
    },
    Topic {
        title: "Instructions",
        waste: |line| line.count("instructions"),
        describe: |line| {
            let lanes = line.ratio("thread_instructions", "instructions");
            format!(
                "{} warp instructions, with {lanes:.1} of 32 lanes active",
                line.count("instructions")
            )
        },
        advise: |line| match line.ratio("thread_instructions", "instructions") {
            ..16.0 => "most lanes are idle here: pack the active threads into whole warps",
            _ => "move what does not change out of loops, and handle several elements in each step",
        },
    },
];

impl Line {
    fn count(&self, name: &str) -> u64 {
        self.counts.get(name).copied().unwrap_or(0)
    }

    fn excess(&self, actual: &str, ideal: &str) -> u64 {
        self.count(actual).saturating_sub(self.count(ideal))
    }

    fn ratio(&self, over: &str, under: &str) -> f64 {
        self.count(over) as f64 / self.count(under).max(1) as f64
    }

    fn beside_ideal(&self, space: &str, unit: &str) -> String {
        let names =
            [unit, &format!("ideal_{unit}"), "requests"].map(|name| format!("{space}_{name}"));
        let times = self.ratio(&names[0], &names[1]);
        let [actual, ideal, requests] = names.map(|name| self.count(&name));
        format!("{actual} {unit} in {requests} requests, {times:.1}x the {ideal} needed")
    }
}

impl Place {
    fn source_text(&self) -> Option<String> {
        let text = std::fs::read_to_string(&self.file).ok()?;
        let line = text.trim_start_matches('\u{feff}').lines().nth(self.line.checked_sub(1)?)?;
        Some(line.trim().to_owned())
    }
}

impl Profile {
    /// Runs the program, prints the report and returns the program's exit status.
    ///
    /// # Errors
    ///
    /// The program does not start or launches no kernel, or the JSON cannot be written.
    pub fn run(&self) -> Result<ExitCode> {
        let mut program = self.program.prepare()?;
        // Tried first, so that a bad path does not cost a whole run. Earlier counts stay until
        // there are new ones.
        let cannot_write = |path: &Path| format!("cannot write {}", path.display());
        if let Some(path) = &self.json {
            File::options().append(true).create(true).open(path).context(cannot_write(path))?;
        }

        let folder = tempfile::tempdir()?;
        let status = program.env("WARPSMITH_PROFILE", folder.path()).status();
        let status = status.with_context(|| self.program.cannot_run())?;
        let lines = gather(folder.path())?;

        if !lines.is_empty() {
            if let Some(path) = &self.json {
                let json = format!("{:#}\n", serde_json::json!({ "lines": lines }));
                std::fs::write(path, json).context(cannot_write(path))?;
            }
            report(&mut std::io::stdout().lock(), &lines, self.top.get())?;
        }
        let is_in_vain = status.success() && lines.is_empty();
        ensure!(!is_in_vain, "the program launched no kernel, so there is nothing to count");
        let code = status.signal().map(|signal| 128 + signal).or(status.code());
        Ok(ExitCode::from(code.unwrap_or(1) as u8))
    }
}

/// Adds up the counts that each of the program's processes left in `folder`.
fn gather(folder: &Path) -> Result<Vec<Line>> {
    let mut totals = BTreeMap::<Place, BTreeMap<String, u64>>::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.extension().is_none_or(|extension| extension != "json") {
            continue;
        }
        for Line { place, counts } in serde_json::from_slice::<Vec<_>>(&std::fs::read(path)?)? {
            let total = totals.entry(place).or_default();
            counts.into_iter().for_each(|(name, count)| *total.entry(name).or_default() += count);
        }
    }
    Ok(totals.into_iter().map(|(place, counts)| Line { place, counts }).collect())
}

fn report(out: &mut impl Write, lines: &[Line], top: usize) -> std::io::Result<()> {
    for topic in TOPICS {
        let mut worst: Vec<_> = lines.iter().filter(|line| (topic.waste)(line) > 0).collect();
        worst.sort_by_key(|line| std::cmp::Reverse((topic.waste)(line)));
        writeln!(out, "\n{}{}", topic.title, if worst.is_empty() { ": none" } else { "" })?;
        let mut advised = Vec::new();
        for line in worst.into_iter().take(top) {
            let Place { kernel, file, line: number } = &line.place;
            writeln!(out, "  {file}:{number} in `{kernel}`: {}", (topic.describe)(line))?;
            if let Some(text) = line.place.source_text() {
                writeln!(out, "    | {text}")?;
            }
            let advice = (topic.advise)(line);
            if !advised.contains(&advice) {
                writeln!(out, "    = help: {advice}")?;
                advised.push(advice);
            }
        }
    }
    writeln!(out, "\nThese are counts of PTX events, not predicted times.")
}
