//! Writes the figures of `benches/h100.json` into the README and the performance page.

mod chart;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bench_report::{Report, Row, Summary};

/// A group's name, what it times, and its peers.
type Group = [&'static str; 3];

const GROUPS: &[Group] = &[
    ["algorithms", "Sums, scans, sorts, histograms, SpMV", "CUB, cuBLAS, cuSPARSE"],
    ["matmul", "Matrix products, split f32 included", "cuBLAS"],
    ["stencil", "Heat diffusion, with steps fused", "CUDA C++, a step a launch"],
    ["codegen", "Twelve kernels in safe Rust", "the same in CUDA C++"],
    ["runtime", "Launches, copies, allocation", "CUDA's own calls"],
    ["collectives", "Block sums, scans and sorts", "CUB's block algorithms"],
    ["bandwidth", "saxpy and vector add", "a copy of the same traffic"],
    ["startup", "A first result, with an empty driver cache", "half a second"],
    ["python", "saxpy from Python", "Triton, CuPy, XLA"],
];
const IN_README: usize = 5;
const IN_CHART: usize = 3;

/// A row this close to its peer is within the spread between runs.
const LEVEL: f64 = 0.97;

fn main() -> Result<()> {
    pages()?.into_iter().try_for_each(|(path, text)| Ok(fs::write(path, text)?))
}

fn pages() -> Result<[(PathBuf, String); 3]> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let Report { card, driver, commit, rows } = Report::read(&root.join("benches/h100.json"))?;
    for row in &rows {
        ensure!(
            GROUPS.iter().any(|[name, ..]| *name == row.group),
            "describe `{}` in `GROUPS`",
            row.group
        );
    }
    let of = |[name, ..]: &Group| rows.iter().filter(|row| row.group == *name).collect::<Vec<_>>();
    let summaries = |groups: &[Group]| {
        let lines = groups.iter().filter_map(|group @ [_, what, peer]| {
            let (Summary { mean, median, worst }, count) =
                (Summary::of(of(group))?, of(group).len());
            Some(format!(
                "| {what} | {peer} | {count} | {mean:.2} | {median:.2} | {:.2} |\n",
                worst.speed_up()
            ))
        });
        "| | Peer | Rows | Geometric mean | Median | Worst |\n|---|---|--:|--:|--:|--:|\n"
            .to_owned()
            + &lines.collect::<String>()
    };

    let mut behind: Vec<_> = rows.iter().filter(|row| row.speed_up() < LEVEL).collect();
    behind.sort_by(|a, b| a.speed_up().total_cmp(&b.speed_up()));
    let figures = format!(
        "The card is an {card} with driver {driver}, and the commit is `{commit}`.\n\n{}\n\
         ![Each row's speed beside its peer](performance.svg)\n\n## Where the peer is faster\n\n\
         These are all the rows more than 3% behind.\n\n{}",
        summaries(GROUPS),
        table(&behind),
    );
    let section = |group @ [_, what, _]: &Group| (what.to_string(), of(group));
    let sections: Vec<_> = GROUPS[..IN_CHART].iter().map(section).collect();
    Ok([
        with_figures(root.join("README.md"), &summaries(&GROUPS[..IN_README]))?,
        with_figures(root.join("docs/performance.md"), &figures)?,
        (root.join("docs/performance.svg"), chart::draw(&sections)),
    ])
}

fn table(rows: &[&Row]) -> String {
    let lines = rows.iter().map(|row @ Row { group, name, ours_us, peer, peer_us, .. }| {
        format!(
            "| `{group}` | {name} | {peer} | {ours_us:.1} | {peer_us:.1} | {:.2} |\n",
            row.speed_up()
        )
    });
    "| Group | Row | Peer | Ours, µs | Peer, µs | Ratio |\n|---|---|---|--:|--:|--:|\n".to_owned()
        + &lines.collect::<String>()
}

/// The page, with `figures` in place of what stands between its markers.
fn with_figures(path: PathBuf, figures: &str) -> Result<(PathBuf, String)> {
    const START: &str = "<!-- `cargo xtask figures` writes this part. -->";
    const END: &str = "<!-- It ends here. -->";
    let page = fs::read_to_string(&path)?;
    let ((before, _), (_, after)) = (page.split_once(START).zip(page.split_once(END)))
        .with_context(|| format!("`{}` lacks `{START}` or `{END}`", path.display()))?;
    Ok((path, format!("{before}{START}\n\n{figures}\n{END}{after}")))
}

#[test]
fn the_pages_show_the_current_figures() {
    for (path, expected) in pages().unwrap() {
        let is_current = fs::read_to_string(&path).unwrap().lines().eq(expected.lines());
        assert!(is_current, "`{}` is out of date; run `cargo xtask figures`", path.display());
    }
}
