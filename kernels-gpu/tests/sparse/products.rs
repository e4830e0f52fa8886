use approx::assert_relative_eq;
use fastrand::Rng;
use test_support::{assert_mentions, in_own_process_with};
use warpsmith::{Gpu, Result};
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::sparse::{Bsr, Csr, Format, InPanels, SparseMatrix};

use crate::offsets_of;

fn matrix(shape: [usize; 2], row: impl FnMut(usize) -> Vec<usize>) -> Csr<f64> {
    let (rows, mut rng) = ((0..shape[0]).map(row).collect::<Vec<_>>(), Rng::with_seed(3));
    let columns: Vec<u32> = rows.iter().flatten().map(|&column| column as u32).collect();
    let values = columns.iter().map(|_| rng.f64() + 0.5).collect();
    Csr::new(shape, offsets_of(rows.iter().map(Vec::len)), columns, values).unwrap()
}

fn product(gpu: &Gpu, matrix: &SparseMatrix<f64>, x: &[f64]) -> Result<Vec<f64>> {
    let mut y = gpu.filled(matrix.shape()[0], f64::NAN)?;
    gpu.spmv(matrix, &gpu.upload(x)?, &mut y)?;
    y.to_vec()
}

fn check(gpu: &Gpu, host: &Csr<f64>, device: &SparseMatrix<f64>) -> Result<()> {
    let x: Vec<f64> = (1..=host.shape()[1]).map(|i| (i as f64).sqrt()).collect();
    let mut expected = vec![0.0; host.shape()[0]];
    host.entries().for_each(|(row, column, value)| expected[row] += value * x[column]);
    for (found, expected) in product(gpu, device, &x)?.into_iter().zip(expected) {
        assert_relative_eq!(found, expected, max_relative = 1e-12);
    }
    Ok(())
}

#[test]
fn every_format_agrees_with_the_cpu() -> Result<()> {
    let (gpu, mut rng) = (Gpu::open()?, Rng::with_seed(4));
    for (shape, longest) in
        [([0, 0], 0), ([0, 3], 0), ([3, 0], 0), ([1, 1], 2), ([513, 40], 9), ([301, 70_001], 20)]
    {
        let host =
            matrix(shape, |_| (0..rng.usize(..=longest)).map(|_| rng.usize(..shape[1])).collect());
        check(&gpu, &host, &gpu.plan_sparse(&host)?)?;
        check(&gpu, &host, &gpu.upload_sparse(&host)?)?;
        check(&gpu, &host, &gpu.upload_sparse(&InPanels(&host))?)?;
        check(&gpu, &host, &gpu.upload_sparse(&host.to_coo())?)?;
        check(&gpu, &host, &gpu.upload_sparse(&host.to_ell().unwrap())?)?;
        for side in [1, 3, 8] {
            check(&gpu, &host, &gpu.upload_sparse(&host.to_bsr(side).unwrap())?)?;
        }
    }
    Ok(())
}

#[test]
fn the_plan_follows_the_structure() -> Result<()> {
    let (gpu, mut rng) = (Gpu::open()?, Rng::with_seed(5));
    let ell = |index_bytes| Format::Ell { index_bytes };
    let spread = |count| matrix([512, 900], |row| vec![row + row % count]);
    let reach = |far: usize| matrix([512, 40_000], |row| vec![row + far - row % 300]);
    let block_row = |row: usize| [row / 3, row / 3 * 7 % 200].map(|at| 3 * at..3 * at + 3);
    let skewed =
        |row| (0..if row == 9 { 9000 } else { row % 4 }).map(|_| rng.usize(..99)).collect();
    for (host, format) in [
        (matrix([1000, 1000], |row| (row.max(1) - 1..(row + 2).min(1000)).collect()), ell(1)),
        (spread(255), ell(1)),
        (spread(256), ell(2)),
        (reach(32_767), ell(2)),
        (reach(32_768), ell(4)),
        (
            matrix([600; 2], |row| block_row(row).into_iter().flatten().collect()),
            Format::Bsr { side: 3 },
        ),
        // Its blocks are full too, but its tiles share their codes.
        (matrix([8192; 2], |row| (row / 2 * 2..row / 2 * 2 + 2).collect()), ell(1)),
        (matrix([700, 99], skewed), Format::Csr),
    ] {
        let planned = gpu.plan_sparse(&host)?;
        assert_eq!(planned.format(), format);
        check(&gpu, &host, &planned)?;
    }
    Ok(())
}

/// Its first rows are empty, and one spans several tiles.
fn ragged(columns: usize) -> Csr<f32> {
    let mut rng = Rng::with_seed(6);
    let lengths = (0..18_000).map(|row| match row {
        ..16_000 => 0,
        16_007 => 20_000,
        _ => row % 9,
    });
    let offsets = offsets_of(lengths);
    let entries = 0..offsets[offsets.len() - 1];
    let values = entries.clone().map(|_| rng.u8(1..4).into()).collect();
    let columns_of = entries.map(|_| rng.u32(1..columns as u32)).collect();
    Csr::new([18_000, columns], offsets, columns_of, values).unwrap()
}

#[test]
fn panels_and_csr_are_exact_under_several_schedules() {
    // Runs are long with few columns, and short with many.
    for (seed, columns) in [("1", 5000), ("2", 50_000), ("3", 500_000)] {
        in_own_process_with(
            &[("WARPSMITH_SEED", seed), ("COLUMNS_OF_X", &columns.to_string())],
            || {
                let columns = std::env::var("COLUMNS_OF_X").unwrap().parse().unwrap();
                let (gpu, host) = (Gpu::open().unwrap(), ragged(columns));
                let mut x: Vec<f32> = (0..columns).map(|i| (i % 5) as f32).collect();
                // Only padding reads this.
                x[0] = f32::INFINITY;
                let mut expected = vec![0.0; host.shape()[0]];
                host.entries().for_each(|(row, column, value)| expected[row] += value * x[column]);
                for device in [gpu.upload_sparse(&host), gpu.upload_sparse(&InPanels(&host))] {
                    let (x, mut y) =
                        (gpu.upload(&x).unwrap(), gpu.scratch(expected.len()).unwrap());
                    gpu.spmv(&device.unwrap(), &x, &mut y).unwrap();
                    assert!(y.to_vec().unwrap() == expected);
                }
            },
        );
    }
}

#[test]
fn many_scattered_columns_are_planned_in_panels() -> Result<()> {
    let (len, mut rng) = (1 << 23, Rng::with_seed(7));
    let columns = (0..1 << 13).map(|_| rng.u32(..1 << 18)).collect::<Vec<_>>().repeat(len >> 13);
    let host = Csr::new([1, 1 << 18], vec![0, len as u32], columns, vec![1f32; len]).unwrap();
    assert_eq!(Gpu::open()?.plan_sparse(&host)?.format(), Format::Panels);
    Ok(())
}

#[test]
fn padding_never_meets_a_nan() -> Result<()> {
    let gpu = Gpu::open()?;
    let host = matrix([2, 3], |row| (1 - row..2).collect());
    for device in [gpu.upload_sparse(&host)?, gpu.upload_sparse(&host.to_ell().unwrap())?] {
        let y = product(&gpu, &device, &[f64::NAN, 1.0, f64::NAN])?;
        assert!(y[0].is_finite() && y[1].is_nan(), "{y:?}");
    }
    let overhang =
        Bsr::new([1, 1], 2, vec![0, 1], vec![0], vec![2.0, f64::NAN, f64::NAN, f64::NAN]);
    assert_relative_eq!(product(&gpu, &gpu.upload_sparse(&overhang.unwrap())?, &[3.0])?[0], 6.0);
    Ok(())
}

#[test]
fn a_product_replays_in_a_graph() -> Result<()> {
    let gpu = Gpu::open()?;
    let ones = Csr::new([1, 5000], vec![0, 5000], (0..5000).collect(), vec![1f32; 5000]).unwrap();
    let (ones, mut x, mut y) = (gpu.plan_sparse(&ones)?, gpu.zeros(5000)?, gpu.zeros(1)?);
    let graph = gpu.capture(|gpu| gpu.spmv(&ones, &x, &mut y))?;
    for value in [1.0, 3.0] {
        gpu.write(&vec![value; 5000], &mut x)?;
        gpu.replay(&graph)?;
        assert_relative_eq!(y.to_vec()?[0], 5000.0 * value);
    }
    Ok(())
}

#[test]
fn vectors_of_the_wrong_length_are_refused() -> Result<()> {
    let gpu = Gpu::open()?;
    let device = gpu.plan_sparse(&matrix([2, 3], |row| vec![row]))?;
    assert_mentions(product(&gpu, &device, &[0.0; 2]).unwrap_err(), &["`x` has 2", "has 3"]);
    let error = gpu.spmv(&device, &gpu.zeros(3)?, &mut gpu.zeros(3)?).unwrap_err();
    assert_mentions(error, &["`y` has 3", "has 2"]);
    Ok(())
}
