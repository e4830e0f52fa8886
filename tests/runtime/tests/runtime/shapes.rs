use runtime_tests::shapes::*;
use test_support::{assert_mentions, in_own_process, marked_line};
use warpsmith::Result;
use warpsmith::prelude::*;

use crate::{gpu, ptx};

#[test]
fn each_form_gives_an_element_one_owner_under_any_launch_shape() {
    type Launch<'a> = &'a dyn Fn(Grid, &mut Buffer<usize>) -> Result<()>;
    let gpu = gpu();
    for [planes, rows, columns] in [[1, 0, 4], [2, 3, 0], [1, 1, 1], [3, 7, 41]] {
        let matrix = [planes * rows, columns];
        let forms: [Launch; 5] = [
            &|grid, out| gpu.launch(count_positions, grid, (out.shaped_mut(matrix),)),
            &|grid, out| gpu.launch(count_volume, grid, (out.shaped_mut([planes, rows, columns]),)),
            &|grid, out| gpu.launch(count_rows, grid, (out.shaped_mut(matrix),)),
            &|grid, out| gpu.launch(count_tiles, grid, (out.shaped_mut(matrix),)),
            &|grid, out| gpu.launch(count_chunks, grid, (out,)),
        ];
        for grid in [Grid::new(1, 1), Grid::cover_shape((50, 30)), Grid::new((2, 1, 2), (3, 2, 2))]
        {
            for (form, launch) in forms.iter().enumerate() {
                let mut out = gpu.zeros(matrix[0] * columns).unwrap();
                launch(grid, &mut out).unwrap();
                assert!(
                    out.to_vec().unwrap().into_iter().eq(1..=out.len()),
                    "form {form}, {grid:?}"
                );
            }
        }
    }
}

#[test]
fn rows_and_columns_multiply() {
    let gpu = gpu();
    let (a, mut c) = (gpu.upload(&[1, 2, 3, 4, 5, 6]).unwrap(), gpu.zeros(4).unwrap());
    gpu.launch(
        product,
        Grid::cover_shape((2, 2)),
        (a.shaped([2, 3]), a.shaped([3, 2]), c.shaped_mut([2, 2])),
    )
    .unwrap();
    assert_eq!(c.to_vec().unwrap(), [22, 28, 49, 64]);
}

fn sum_windows(gpu: &Gpu, shape: [usize; 2]) -> Result<Vec<u32>> {
    let (x, mut out) = (gpu.upload(&(0..24).collect::<Vec<_>>())?, gpu.zeros(shape[0] * shape[1])?);
    gpu.launch(
        window_sums,
        Grid::cover_shape((4, 4)),
        (x.shaped([2, 3, 4]), 1, out.shaped_mut(shape)),
    )?;
    out.to_vec()
}

#[test]
fn windows_of_a_plane() {
    assert_eq!(sum_windows(&gpu(), [2, 2]).unwrap(), [90, 96, 114, 120]);
}

#[test]
fn the_host_refuses_a_shape_that_does_not_fit() {
    let gpu = gpu();
    for (len, shape, reason) in [
        (6, [2, 4], "it has 8"),
        (0, [1 << 32, 1 << 32], "below 2^32"),
        (0, [0, usize::MAX], "below 2^32"),
    ] {
        let mut out = gpu.zeros(len).unwrap();
        let error = gpu.launch(count_rows, Grid::blocks(1), (out.shaped_mut(shape),)).unwrap_err();
        assert_mentions(error, &[&format!("{shape:?}"), &format!("{len} elements"), reason]);
    }
}

fn check_panic(marker: &str, message: &str, run: impl FnOnce(&Gpu) -> Result<Vec<u32>>) {
    let line = format!("shapes.rs:{}:", marked_line(include_str!("../../src/shapes.rs"), marker));
    in_own_process(|| assert_mentions(run(&gpu()).unwrap_err(), &[&line, message]));
}

fn read_shaped(gpu: &Gpu, rows: usize, column: usize) -> Result<Vec<u32>> {
    let mut out = gpu.zeros(1)?;
    gpu.launch(shape_a_slice, Grid::cover(1), (&gpu.zeros(6)?, rows, column, &mut out))?;
    out.to_vec()
}

#[test]
fn a_window_past_the_edge_panics() {
    check_panic("window", "a window ends at 5, past the extent of 4", |gpu| {
        sum_windows(gpu, [1, 3])
    });
}

#[test]
fn a_shape_of_another_size_panics() {
    check_panic("shaped", "a shape of 9 elements cannot view 6", |gpu| read_shaped(gpu, 3, 0));
}

#[test]
fn a_column_past_the_row_panics_although_the_buffer_goes_on() {
    check_panic("column", "the extent is 3 but the index is 3", |gpu| read_shaped(gpu, 2, 3));
}

#[test]
fn loops_unroll_as_asked() {
    let gpu = gpu();
    let (x, mut out) = (gpu.upload(&[0.5; 37]).unwrap(), gpu.zeros(1).unwrap());
    for (kernel, loads) in [(sum_rolled(), 1..2), (sum_by_16(), 16..32)] {
        gpu.launch(kernel, Grid::cover(1), (&x, &mut out)).unwrap();
        assert_eq!(out.to_vec().unwrap(), [18.5]);
        assert!(loads.contains(&ptx(kernel).matches("ld.global.nc").count()), "{}", ptx(kernel));
    }
}
