//! The time from an open device to a family's first result, with nothing in the driver's cache.
//!
//! It is mostly the driver compiling that family's PTX, so each row runs in a process of its own.

use std::env;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use warpsmith::prelude::*;
use warpsmith_kernels::matmul::{AsMatrix, AsMatrixMut};
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::sparse::Csr;
use warpsmith_kernels::stencil::Diffusion;

use crate::data::check_each;
use crate::harness::{Bench, Times};

const ALLOWED_MICROS: f64 = 500_000.0;
/// Long enough for the kernels of long inputs, and a square and a cube.
const LEN: usize = 1 << 24;
/// The results that are downloaded and checked.
const CHECKED: usize = 256;

/// Each number below [`LEN`] once, since the multiplier is odd.
static SHUFFLED: LazyLock<Vec<u32>> =
    LazyLock::new(|| (0..LEN).map(|i| (i * 2_654_435_761 % LEN) as u32).collect());

type Case = fn(&Gpu) -> Result<()>;

const CASES: &[(&str, Case)] = &[
    ("saxpy", |gpu| {
        let mut y = ones(gpu)?;
        gpu.saxpy(2.0, &ones(gpu)?, &mut y)?;
        check(&y, |_| 3.0)
    }),
    ("sum", |gpu| check_each("our", &[gpu.sum(&ones(gpu)?)?], |_| LEN as f32)),
    ("scan", |gpu| {
        let mut out = gpu.scratch(LEN)?;
        gpu.exclusive_scan(&ones(gpu)?, &mut out, Sum)?;
        check(&out, |i| i as f32)
    }),
    ("select", |gpu| {
        let count = gpu.select(&ones(gpu)?, &mut gpu.scratch(LEN)?, Compare::above(0.0))?;
        check_each("our", &[count], |_| LEN)
    }),
    ("histogram", |gpu| {
        let mut counts = gpu.scratch(CHECKED)?;
        gpu.histogram(&ones(gpu)?, &mut counts, 1.0..2.0)?;
        check(&counts, |bin| if bin == 0 { LEN as u64 } else { 0 })
    }),
    ("sort, 2^16", |gpu| sort(gpu, 1 << 16, |keys| gpu.sort(keys))),
    ("sort, 2^24", |gpu| sort(gpu, LEN, |keys| gpu.sort(keys))),
    ("sort pairs, 2^24", |gpu| {
        sort(gpu, LEN, |keys| gpu.sort_pairs(keys, &mut ones(gpu)?, Order::Ascending))
    }),
    ("segmented sort, 2^24", |gpu| {
        let offsets = gpu.upload(&[0, LEN as u32])?;
        sort(gpu, LEN, |keys| gpu.sort_segments(keys, &offsets, Order::Ascending))
    }),
    ("segmented sum", |gpu| {
        let (offsets, mut totals) = (gpu.upload(&[0, LEN as u32])?, gpu.scratch(1)?);
        gpu.reduce_segments(&ones(gpu)?, &offsets, &mut totals, Sum)?;
        check(&totals, |_| LEN as f32)
    }),
    ("SpMV", |gpu| {
        let (len, mut y) = (5000, gpu.scratch(1)?);
        let row = Csr::new([1, LEN], vec![0, len], (0..len).collect(), vec![1.0; len as usize])?;
        gpu.spmv(&gpu.plan_sparse(&row)?, &ones(gpu)?, &mut y)?;
        check(&y, |_| len as f32)
    }),
    ("transpose", |gpu| {
        let mut to = gpu.scratch(LEN)?;
        gpu.transpose(&ones(gpu)?, [1 << 12; 2], &mut to)?;
        check(&to, |_| 1.0)
    }),
    ("stencil, 2-D", |gpu| {
        diffuse(gpu, |rule, cells| gpu.stencil_2d(rule, cells, [1 << 12; 2], 8))
    }),
    ("stencil, 3-D", |gpu| diffuse(gpu, |rule, cells| gpu.stencil_3d(rule, cells, [1 << 8; 3], 8))),
    ("matmul f32", |gpu| {
        let (a, mut c, shape) = (ones(gpu)?, gpu.scratch(LEN)?, [1 << 12; 2]);
        gpu.matmul(a.matrix(shape), a.matrix(shape), c.matrix_mut(shape))?;
        check(&c, |_| shape[0] as f32)
    }),
];

pub fn run(bench: &Bench) -> Result<()> {
    CASES.iter().try_for_each(|(name, _)| {
        bench.row("startup", name, "half a second", || {
            let mut process = Command::new(env::current_exe()?);
            process.args(["--commit=", "--first-result", name]).env("CUDA_CACHE_DISABLE", "1");
            let output = process.stderr(Stdio::inherit()).output()?;
            ensure!(output.status.success(), "its process ended with {}", output.status);
            let ours = str::from_utf8(&output.stdout)?.trim().parse()?;
            Ok(Times { ours, peer: ALLOWED_MICROS, ..Times::default() })
        })
    })
}

/// The part of a row that runs in its own process. It prints microseconds.
pub fn first_result(gpu: &Gpu, name: &str) -> Result<()> {
    let (_, case) = CASES.iter().find(|(known, _)| *known == name).context("no such row")?;
    LazyLock::force(&SHUFFLED);
    let start = Instant::now();
    case(gpu)?;
    std::println!("{}", start.elapsed().as_micros());
    Ok(())
}

fn ones(gpu: &Gpu) -> warpsmith::Result<Buffer<f32>> {
    gpu.filled(LEN, 1.0)
}

fn check<T>(found: &Buffer<T>, expected: impl Fn(usize) -> T + Sync) -> Result<()>
where
    T: DeviceCopy + PartialEq + std::fmt::Debug + Sync,
{
    check_each("our", &found.slice(..found.len().min(CHECKED)).to_vec()?, expected)
}

fn sort(
    gpu: &Gpu,
    len: usize,
    call: impl FnOnce(&mut Buffer<u32>) -> warpsmith::Result<()>,
) -> Result<()> {
    let mut keys = gpu.upload(&SHUFFLED[..len])?;
    call(&mut keys)?;
    let first = keys.slice(..CHECKED).to_vec()?;
    ensure!(first.is_sorted_by(|a, b| a < b), "our keys are not sorted");
    Ok(())
}

/// Even heat stays as it is.
fn diffuse(
    gpu: &Gpu,
    call: impl FnOnce(Diffusion, &mut Buffer<f32>) -> warpsmith::Result<()>,
) -> Result<()> {
    let mut cells = ones(gpu)?;
    call(Diffusion { rate: 0.125 }, &mut cells)?;
    check(&cells, |_| 1.0)
}
