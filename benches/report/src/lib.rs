//! The rows of a benchmark run, as they are stored.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// The figures of one card.
#[derive(Serialize, Deserialize)]
pub struct Report {
    /// The card's name.
    pub card: String,
    /// Its driver's version.
    pub driver: String,
    /// The commit that ran last.
    pub commit: String,
    /// Every comparison.
    pub rows: Vec<Row>,
}

/// One call of ours beside a peer's. Times are in microseconds.
#[derive(Serialize, Deserialize)]
pub struct Row {
    /// The rows that it is summed up with.
    pub group: String,
    /// What it times.
    pub name: String,
    /// Our time.
    pub ours_us: f64,
    /// What ran beside it.
    pub peer: String,
    /// The peer's time.
    pub peer_us: f64,
    /// The time at the card's rated speed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit_us: Option<f64>,
    /// Our time inside a graph.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ours_in_graph_us: Option<f64>,
    /// What we spent beforehand, on a plan that every call uses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ours_preparation_us: Option<f64>,
    /// What the peer spent on its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peer_preparation_us: Option<f64>,
}

impl Row {
    /// The peer's time over ours.
    pub fn speed_up(&self) -> f64 {
        self.peer_us / self.ours_us
    }
}

/// A mean, with the median and the worst row that a mean can hide.
pub struct Summary<'a> {
    /// The geometric mean of the speed-ups.
    pub mean: f64,
    /// Their median.
    pub median: f64,
    /// The row with the least.
    pub worst: &'a Row,
}

impl<'a> Summary<'a> {
    /// `None` if there are no rows.
    pub fn of(rows: impl IntoIterator<Item = &'a Row>) -> Option<Self> {
        let mut sorted: Vec<_> = rows.into_iter().collect();
        sorted.sort_by(|a, b| a.speed_up().total_cmp(&b.speed_up()));
        let (worst, count) = (*sorted.first()?, sorted.len());
        let mean = (sorted.iter().map(|row| row.speed_up().ln()).sum::<f64>() / count as f64).exp();
        let median = sorted[(count - 1) / 2].speed_up().midpoint(sorted[count / 2].speed_up());
        Some(Self { mean, median, worst })
    }
}

impl Report {
    /// Reads a report.
    pub fn read(path: &Path) -> Result<Self> {
        let json = fs::read(path).with_context(|| format!("cannot read `{}`", path.display()))?;
        serde_json::from_slice(&json)
            .with_context(|| format!("`{}` is not a report", path.display()))
    }

    /// Adds rows, each in the place of an older one of its name.
    pub fn update(&mut self, rows: Vec<Row>) {
        for row in rows {
            match self.rows.iter_mut().find(|old| old.group == row.group && old.name == row.name) {
                Some(old) => *old = row,
                None => self.rows.push(row),
            }
        }
    }

    /// Writes the report.
    pub fn save(&self, path: &Path) -> Result<()> {
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, serde_json::to_string_pretty(self)? + "\n")
            .with_context(|| format!("cannot write `{}`", path.display()))
    }
}
