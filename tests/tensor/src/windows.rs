use warpsmith::async_copy::{self, Walk, Windows};
use warpsmith::prelude::*;

/// Windows of 16 rows by 16 columns, one below another.
enum Downward {}

impl Walk<u32> for Downward {
    type Piece = Wide<u32>;
    const SHAPE: [usize; 2] = [16, 16];
    const GOES_DOWN: bool = true;
    const SIDE_BY_SIDE: usize = 4;
    const STRIDES: [usize; 2] = [16, 1];
}

/// Writes three windows: the strip's last, its first, and the one after that.
#[kernel(block = 32)]
pub fn copy_windows(x: &[u32], pitch: u32, shape: [u32; 2], out: &Cells<u32>) {
    let staged = shared!([u32; 3 * 256]);
    let mut windows = Windows::<_, Downward>::start_last(staged, x, pitch, shape);
    for first in [256, 512] {
        (0..2).for_each(|part| windows.start_part(staged.slice(first..), part, 2));
        windows.advance();
    }
    async_copy::wait_all();
    block().sync();
    (block().rank()..staged.len()).step_by(32).for_each(|i| out.set(i, staged.get(i)));
}
