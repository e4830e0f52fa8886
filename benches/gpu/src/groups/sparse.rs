//! Sparse matrix times vector, beside cuSPARSE in the best of its formats.

use std::ffi::c_void;
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use warpsmith::prelude::*;
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::sparse::{Csr, NO_COLUMN};

use super::segmented_reduce::{check_sums, peers_best};
use crate::data::floats;
use crate::harness::{Bench, Times};
use crate::peer::{Peer, peer_functions};

/// The rows of a slice of cuSPARSE's sliced ELL.
const SLICE: usize = 32;
const BLOCK_SIDE: usize = 3;

peer_functions! {
    fn cusparse_plan(
        form: Form, rows: i32, entries: i32, stored: i32, side: i32,
        offsets: u64, columns: u64, values: u64, x: u64, y: u64, plan: *mut *mut c_void
    );
    fn cusparse_multiply(plan: *mut c_void);
    fn cusparse_drop(plan: *mut c_void);
}

/// A format and an algorithm of cuSPARSE's, numbered as in the peer's file.
#[derive(Clone, Copy)]
#[repr(C)]
enum Form {
    CsrFirst,
    CsrSecond,
    SlicedEll,
    Blocked,
}

pub fn run(bench: &Bench) -> Result<()> {
    use Form::{Blocked, CsrFirst, CsrSecond, SlicedEll};

    let peer = Peer::new(&bench.gpu, include_str!("../../peers/cusparse.cu"), &["-lcusparse"]);
    let row = |name: &str, matrix: fn() -> Result<Csr<f32>>, forms: &[Form]| {
        let name = format!("SpMV f32, {name}");
        bench.row("algorithms", &name, "cuSPARSE", || product(bench, &peer, &matrix()?, forms))
    };
    row("5-point grid of 4,096²", || grid(4096), &[CsrFirst, CsrSecond, SlicedEll])?;
    row("2^22 power-law rows", || power_law(1 << 22), &[CsrFirst, CsrSecond])?;
    row("100003 power-law rows", || power_law(100_003), &[CsrFirst, CsrSecond])?;
    row("3x3 blocks, 27 a row", blocks, &[CsrFirst, CsrSecond, SlicedEll, Blocked])
}

/// A square matrix of random values. `add_row` appends a row's columns.
fn matrix(rows: usize, mut add_row: impl FnMut(usize, &mut Vec<u32>)) -> Result<Csr<f32>> {
    let (mut offsets, mut columns) = (vec![0], Vec::new());
    for row in 0..rows {
        add_row(row, &mut columns);
        offsets.push(columns.len() as u32);
    }
    let values = floats(columns.len(), 1);
    Ok(Csr::new([rows; 2], offsets, columns, values)?)
}

fn grid(side: usize) -> Result<Csr<f32>> {
    matrix(side * side, |row, columns| {
        let (y, x) = (row / side, row % side);
        let near = [(y.wrapping_sub(1), x), (y, x.wrapping_sub(1)), (y, x), (y, x + 1), (y + 1, x)];
        let inside = near.into_iter().filter(|&(y, x)| y < side && x < side);
        columns.extend(inside.map(|(y, x)| (y * side + x) as u32));
    })
}

/// Row lengths follow a Pareto law, with a mean of about 16, and columns are uniform.
fn power_law(rows: usize) -> Result<Csr<f32>> {
    let (mut rng, mut row) = (Rng::with_seed(1), Vec::new());
    matrix(rows, |_, columns| {
        let len = (5.5 * (1.0 - rng.f64()).powf(-1.0 / 1.5)).min(1e5) as usize;
        row.extend((0..len).map(|_| rng.u32(..rows as u32)));
        row.sort_unstable();
        row.dedup();
        columns.append(&mut row);
    })
}

/// Three unknowns at each node of a cubic mesh, each tied to those of the 27 nodes around it.
fn blocks() -> Result<Csr<f32>> {
    const SIDE: usize = 64;
    let around = |at: usize| at.max(1) - 1..(at + 2).min(SIDE);
    matrix(BLOCK_SIDE * SIDE.pow(3), |row, columns| {
        let node = row / BLOCK_SIDE;
        let across = around(node % SIDE);
        for z in around(node / SIDE / SIDE) {
            for y in around(node / SIDE % SIDE) {
                let column = |x| (((z * SIDE + y) * SIDE + x) * BLOCK_SIDE) as u32;
                columns.extend(column(across.start)..column(across.end));
            }
        }
    })
}

/// The side, offsets, columns and values that cuSPARSE takes.
type Arrays = (usize, Vec<u32>, Vec<u32>, Vec<f32>);

fn arrays(matrix: &Csr<f32>, form: Form) -> Result<Arrays> {
    Ok(match form {
        Form::CsrFirst | Form::CsrSecond => {
            (1, matrix.offsets().into(), matrix.columns().into(), matrix.values().into())
        }
        Form::Blocked => {
            let bsr = matrix.to_bsr(BLOCK_SIDE)?;
            (BLOCK_SIDE, bsr.offsets().into(), bsr.columns().into(), bsr.values().into())
        }
        Form::SlicedEll => {
            let (mut offsets, mut slots) = (vec![0], (Vec::new(), Vec::new()));
            for top in (0..matrix.shape()[0]).step_by(SLICE) {
                let rows: [_; SLICE] = std::array::from_fn(|row| matrix.row_range(top + row));
                for slot in 0..rows.iter().map(|row| row.len()).max().unwrap_or(0) {
                    let entry = |at: usize| (matrix.columns()[at], matrix.values()[at]);
                    let slot = rows.iter().map(|row| row.clone().nth(slot));
                    slots.extend(slot.map(|at| at.map_or((NO_COLUMN, 0.0), entry)));
                }
                offsets.push(slots.0.len() as u32);
            }
            (SLICE, offsets, slots.0, slots.1)
        }
    })
}

fn product(bench: &Bench, peer: &Peer, matrix: &Csr<f32>, forms: &[Form]) -> Result<Times> {
    let (gpu, rows, entries) = (&bench.gpu, matrix.shape()[0], matrix.values().len());
    let (xs, mut expected) = (floats(rows, 2), vec![0.0; rows]);
    for (row, column, value) in matrix.entries() {
        expected[row] += f64::from(value) * f64::from(xs[column]);
    }
    let (x, mut our_y, start) = (gpu.upload(&xs)?, gpu.zeros(rows)?, Instant::now());
    let planned = gpu.plan_sparse(matrix)?;
    let our_preparation = gpu.sync().map(|()| start.elapsed())?;
    std::eprintln!("  {entries} entries, planned as {:?}", planned.format());
    let ours = |stream: &Stream, y: &mut Buffer<f32>| Ok(stream.spmv(&planned, &x, y)?);
    ours(gpu, &mut our_y)?;
    check_sums("our", &our_y.to_vec()?, &expected)?;

    peers_best(forms.iter().map(|&form| {
        // Both sides start from CSR on the host. Loading the library is no part of a plan.
        let start = peer.library().map(|_| Instant::now())?;
        let (side, offsets, columns, values) = arrays(matrix, form)?;
        let (offsets, columns) = (gpu.upload(&offsets)?, gpu.upload(&columns)?);
        let (values, mut y) = (gpu.upload(&values)?, gpu.zeros::<f32>(rows)?);
        let mut plan = std::ptr::null_mut();
        // SAFETY: the buffers have these sizes, and outlive the plan.
        unsafe {
            cusparse_plan(
                peer,
                form,
                rows as i32,
                entries as i32,
                columns.len() as i32,
                side as i32,
                offsets.slice(..).address_on(gpu)?,
                columns.slice(..).address_on(gpu)?,
                values.slice(..).address_on(gpu)?,
                x.slice(..).address_on(gpu)?,
                y.slice_mut(..).address_on(gpu)?,
                &raw mut plan,
            )
        }?;
        let preparation = [our_preparation, gpu.sync().map(|()| start.elapsed())?];
        let preparation = Some(preparation.map(|time| time.as_secs_f64() * 1e6));
        // SAFETY: the plan lives until the race is over.
        let multiply = || unsafe { cusparse_multiply(peer, plan) };
        multiply()?;
        check_sums("cuSPARSE's", &y.to_vec()?, &expected)?;
        // No format can do with less than the values and the two vectors.
        let times =
            bench.race_algorithm(4 * (entries + 2 * rows), &mut our_y, ours, |_| multiply());
        // SAFETY: the plan is not used again.
        unsafe { cusparse_drop(peer, plan) }.and(times).map(|times| Times { preparation, ..times })
    }))
}
