use tensor_tests::windows::copy_windows;
use test_support::{assert_mentions, in_own_process};
use warpsmith::Result;
use warpsmith::prelude::*;

/// The windows of 19 rows of 10, in a buffer that counts from 1 to `len`.
fn copy(len: u32, pitch: u32) -> Result<Vec<u32>> {
    let gpu = Gpu::open()?;
    let (x, mut out) = (gpu.upload(&(1..=len).collect::<Vec<_>>())?, gpu.zeros(3 * 256)?);
    gpu.launch(copy_windows, Grid::blocks(1), (&x, pitch, [19, 10], &mut out))?;
    out.to_vec()
}

#[test]
fn what_is_outside_the_strip_or_past_its_end_is_zero() {
    let element = |row, column| if row < 19 && column < 10 { 12 * row + column + 1 } else { 0 };
    let window = |top: u32| (0..256).map(move |i| element(top + i / 16, i % 16));
    assert!(
        copy(18 * 12 + 10, 12).unwrap().into_iter().eq([16, 0, 32].into_iter().flat_map(window))
    );
}

#[test]
fn a_strip_that_overruns_its_buffer_panics() {
    in_own_process(|| assert_mentions(copy(18 * 12 + 9, 12).unwrap_err(), &["out of bounds"]));
}

#[test]
fn a_pitch_that_splits_pieces_panics() {
    in_own_process(|| assert_mentions(copy(400, 13).unwrap_err(), &["misaligned"]));
}
