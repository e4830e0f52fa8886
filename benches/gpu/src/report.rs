//! Turns times into rows, and prints them.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bench_report::{Report, Row, Summary};
use warpsmith::Gpu;

use crate::harness::Times;

pub fn row(group: &str, name: &str, peer: &str, times: &Times) -> Row {
    let round = |micros: f64| (micros * 1e3).round() / 1e3;
    Row {
        group: group.into(),
        name: name.into(),
        ours_us: round(times.ours),
        peer: peer.into(),
        peer_us: round(times.peer),
        limit_us: times.limit.map(round),
        ours_in_graph_us: times.in_graph.map(round),
        ours_preparation_us: times.preparation.map(|[ours, _]| ours.round()),
        peer_preparation_us: times.preparation.map(|[_, peer]| peer.round()),
    }
}

pub fn print_heading() {
    println!(
        "{:<12}{:<44}{:>12}{:>12}{:>9}{:>12}{:>14}  peer",
        "group", "row", "ours, µs", "peer, µs", "speed", "limit, µs", "in graph, µs"
    );
}

pub fn print(row @ Row { group, name, ours_us, peer, peer_us, .. }: &Row) {
    let [limit, in_graph] = [row.limit_us, row.ours_in_graph_us]
        .map(|micros| micros.map_or(String::new(), |micros| format!("{micros:.2}")));
    println!(
        "{group:<12}{name:<44}{ours_us:>12.2}{peer_us:>12.2}{:>8.3}x{limit:>12}{in_graph:>14}  {peer}",
        row.speed_up()
    );
    if let Some((ours, peer)) = row.ours_preparation_us.zip(row.peer_preparation_us) {
        println!("{:<12}{:<44}{ours:>12.0}{peer:>12.0}", "", "  prepared once, in");
    }
}

pub fn summarise(rows: &[Row]) {
    println!();
    for Summary { mean, median, worst } in
        rows.chunk_by(|a, b| a.group == b.group).filter_map(Summary::of)
    {
        let (Row { group, name, .. }, worst) = (worst, worst.speed_up());
        println!(
            "{group}: geometric mean {mean:.3}x, median {median:.3}x, worst {worst:.3}x ({name})"
        );
    }
}

/// A report on this card, with the rows that `path` already has.
pub fn open(path: &Path, gpu: &Gpu, commit: String) -> Result<Report> {
    let query = ["--query-gpu=driver_version", "--format=csv,noheader", "--id=0"];
    let driver =
        Command::new("nvidia-smi").args(query).output().context("cannot run nvidia-smi")?;
    let driver = String::from_utf8(driver.stdout)?.trim().to_owned();
    let mut report =
        Report { card: gpu.properties().name.clone(), driver, commit, rows: Vec::new() };
    if path.exists() {
        let old = Report::read(path)?;
        ensure!(
            old.card == report.card,
            "`{}` is of another card, the {}",
            path.display(),
            old.card
        );
        report.rows = old.rows;
    }
    Ok(report)
}
