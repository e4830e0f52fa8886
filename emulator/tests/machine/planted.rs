//! Each fault in `faults/` must be reported at its lines, and its mended twin must be silent.
//!
//! A case starts with `== name: Kind blocks threads`, and perhaps the size of a cluster or
//! the kernel's directives. Lines that start with `-` are only in the faulty kernel and
//! those with `+` only in the mended one. `// !` marks the lines to be reported.

use crate::support::{Bench, module};
use std::collections::BTreeSet;
use warpsmith_emulator::{Error, Options};

pub struct Case {
    pub name: &'static str,
    kind: &'static str,
    pub shape: (u32, u32),
    directives: String,
    text: &'static str,
}

impl Case {
    /// The module with the lines marked `keep`, which is `-` or `+`.
    pub fn variant(&self, keep: char) -> String {
        let lines = self.text.lines().filter_map(|line| match line.split_at_checked(2) {
            Some((mark @ ("- " | "+ "), rest)) => mark.starts_with(keep).then_some(rest),
            _ => Some(line),
        });
        let header_end = format!("flags) {}", self.directives);
        module(&lines.collect::<Vec<_>>().join("\n")).replacen("flags)", &header_end, 1)
    }

    fn check(&self, seed: u64) -> Result<(), String> {
        let options = Options { seed, ..Options::default() };
        let run = |ptx: &str| Bench::new(options.clone()).launch(ptx, self.shape.0, self.shape.1);
        run(&self.variant('+')).map_err(|error| format!("the mended kernel gave\n{error}"))?;
        let faulty = self.variant('-');
        let marked = (1..).zip(faulty.lines()).filter(|(_, line)| line.ends_with("// !"));
        let marked: BTreeSet<u32> = marked.map(|(number, _)| number).collect();
        match run(&faulty) {
            Err(Error::Finding(found))
                if format!("{:?}", found.kind) == self.kind
                    && marked == found.lines.iter().map(|source| source.line).collect() =>
            {
                Ok(())
            }
            Err(other) => Err(format!("expected {} at {marked:?}, got\n{other}", self.kind)),
            Ok(()) => Err("the fault was missed".into()),
        }
    }
}

pub fn cases(text: &'static str) -> impl Iterator<Item = Case> {
    text.split("== ").skip(1).map(|case| {
        let (title, text) = case.split_once('\n').unwrap();
        let (name, details) = title.split_once(": ").unwrap();
        let details: Vec<&str> = details.split_whitespace().collect();
        let shape = (details[1].parse().unwrap(), details[2].parse().unwrap());
        let directives = match details[3..] {
            [size] => format!(".reqnctapercluster {size}"),
            ref words => words.join(" "),
        };
        Case { name, kind: details[0], shape, directives, text }
    })
}

fn check_all(text: &'static str, seeds: u64) {
    let failures: Vec<String> = cases(text)
        .filter_map(|case| {
            Some(format!(
                "{}: {}",
                case.name,
                (0..seeds).try_for_each(|seed| case.check(seed)).err()?
            ))
        })
        .collect();
    assert!(cases(text).count() > 0 && failures.is_empty(), "{}", failures.join("\n\n"));
}

macro_rules! families {
    ($($family:ident: $seeds:literal),*) => {
        pub const FAMILIES: &[&str] = &[$(include_str!(concat!("faults/", stringify!($family), ".txt"))),*];
        $(#[test]
        fn $family() {
            check_all(include_str!(concat!("faults/", stringify!($family), ".txt")), $seeds);
        })*
    };
}

// A spin takes two seconds to count as a deadlock, so those run once.
families!(bounds: 4, unwritten: 4, races: 8, ordering: 8, barriers: 8, clusters: 8, warpgroups: 4, spins: 1);
