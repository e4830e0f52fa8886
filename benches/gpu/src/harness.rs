//! How two things are timed against each other.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use anyhow::{Context, Result};
use bench_report::Row;
use warpsmith::{Gpu, Stream};

use crate::nvcc::{self, Cccl, Headers};
use crate::peer::{DECLARED, HAS_SECOND_BUILD, HEADERS};
use crate::report;

const BATCHES: usize = 9;
/// Long enough that the events' own cost and resolution do not show.
const BATCH_TIME: Duration = Duration::from_millis(5);
/// Below this many microseconds a launch is much of the time.
const LAUNCH_BOUND: f64 = 20.0;
const CALLS_PER_GRAPH: u32 = 100;

pub struct Bench {
    pub gpu: Gpu,
    filters: Vec<String>,
    rows: RefCell<Vec<Row>>,
    /// While rows are only being counted, how many the filters have let through.
    counted: Cell<Option<usize>>,
}

/// The times of one call of ours and one of the peer's, in microseconds.
#[derive(Default)]
pub struct Times {
    pub ours: f64,
    pub peer: f64,
    /// The time that the card's memory needs, at its rated speed, for the bytes that must move.
    pub limit: Option<f64>,
    /// Ours inside a graph, which leaves out the cost of the launch.
    pub in_graph: Option<f64>,
    /// What we and the peer spent beforehand, on a plan that every call uses.
    pub preparation: Option<[f64; 2]>,
}

impl Bench {
    pub fn new(gpu: Gpu, filters: Vec<String>) -> Self {
        Self { gpu, filters, rows: RefCell::default(), counted: Cell::default() }
    }

    /// Goes through `groups` without measuring, and compiles the peers of those with a row to run.
    pub fn compile_peers(&self, groups: &[fn(&Self) -> Result<()>]) -> Result<()> {
        let mut sources = Vec::new();
        for run in groups {
            self.counted.set(Some(0));
            run(self)?;
            let declared = DECLARED.take();
            if self.counted.take() != Some(0) {
                sources.extend(declared);
            }
        }
        nvcc::compile_all(&sources, self.gpu.properties().capability)
    }

    /// Runs `measure`, which checks both sides and then times them, unless the filters leave
    /// this row out. It runs again if its peer has a second build, and the faster peer counts.
    pub fn row(
        &self,
        group: &str,
        name: &str,
        peer: &str,
        mut measure: impl FnMut() -> Result<Times>,
    ) -> Result<()> {
        let path = format!("{group}/{name}");
        if !self.filters.is_empty() && !self.filters.iter().any(|filter| path.contains(filter)) {
            return Ok(());
        }
        if let Some(counted) = self.counted.get() {
            self.counted.set(Some(counted + 1));
            return Ok(());
        }
        let mut row_with = |headers, peer: &str| {
            HEADERS.set(headers);
            let times = measure().with_context(|| format!("{path}, beside {peer}"))?;
            anyhow::Ok(report::row(group, name, peer, &times))
        };
        let mut row = row_with(Headers::Toolkit, peer)?;
        if let Some(Cccl { version, .. }) = Cccl::get().filter(|_| HAS_SECOND_BUILD.get()) {
            let newer = row_with(Headers::Newer, &format!("{peer} {version}"))?;
            eprintln!("  the toolkit's: {:.2} µs; {version}: {:.2} µs", row.peer_us, newer.peer_us);
            row = if newer.peer_us < row.peer_us { newer } else { row };
        }
        HAS_SECOND_BUILD.set(false);
        report::print(&row);
        self.rows.borrow_mut().push(row);
        Ok(())
    }

    /// Times calls queued back to back, on the GPU's clock. Each call is given `state`.
    pub fn race<S>(
        &self,
        state: &mut S,
        ours: impl FnMut(&mut S) -> Result<()>,
        peer: impl FnMut(&mut S) -> Result<()>,
    ) -> Result<Times> {
        race_with(|batch| self.gpu.time(batch), state, ours, peer)
    }

    /// [`race`](Self::race) for an algorithm that must read and write `bytes` in all. It adds the
    /// card's limit and, for a short call, our time inside a graph.
    pub fn race_algorithm<S>(
        &self,
        bytes: usize,
        state: &mut S,
        mut ours: impl FnMut(&Stream, &mut S) -> Result<()>,
        peer: impl FnMut(&mut S) -> Result<()>,
    ) -> Result<Times> {
        let gpu = &self.gpu;
        let mut times = self.race(state, |state| ours(gpu, state), peer)?;
        times.limit = Some(bytes as f64 / gpu.properties().memory_bandwidth as f64 * 1e6);
        if times.ours < LAUNCH_BOUND {
            let graph =
                gpu.capture(|stream| (0..CALLS_PER_GRAPH).try_for_each(|_| ours(stream, state)))?;
            let replay = |_: &mut ()| Ok(gpu.replay(&graph)?);
            times.in_graph =
                Some(self.race(&mut (), replay, replay)?.ours / f64::from(CALLS_PER_GRAPH));
        }
        Ok(times)
    }

    pub fn into_rows(self) -> Vec<Row> {
        self.rows.into_inner()
    }
}

/// The median of several batches, timed by `clock`. The sides take turns, so that both meet the
/// same temperature and clocks.
pub fn race_with<S>(
    clock: impl Fn(&mut dyn FnMut() -> Result<()>) -> Result<Duration>,
    state: &mut S,
    mut ours: impl FnMut(&mut S) -> Result<()>,
    mut peer: impl FnMut(&mut S) -> Result<()>,
) -> Result<Times> {
    let mut call = |side| if side == 0 { ours(state) } else { peer(state) };
    let mut time = |side: usize, calls: u32| {
        let batch = clock(&mut || (0..calls).try_for_each(|_| call(side)))?;
        anyhow::Ok(batch.as_secs_f64() / f64::from(calls))
    };
    let mut calls = [0; 2];
    for (side, calls) in calls.iter_mut().enumerate() {
        // The first call may load code.
        time(side, 1)?;
        *calls = (BATCH_TIME.as_secs_f64() / time(side, 3)?).clamp(3.0, 1000.0) as u32;
    }
    let mut samples = [[0.0; BATCHES]; 2];
    for batch in 0..BATCHES {
        for (side, samples) in samples.iter_mut().enumerate() {
            samples[batch] = time(side, calls[side])?;
        }
    }
    let [ours, peer] =
        samples.map(|mut times| *times.select_nth_unstable_by(BATCHES / 2, f64::total_cmp).1 * 1e6);
    Ok(Times { ours, peer, ..Times::default() })
}
