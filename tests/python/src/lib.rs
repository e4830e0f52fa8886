//! The kernels that `python/tests` launches.
#![no_std]
#![allow(missing_docs, reason = "each kernel's test says what it is for")]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use warpsmith_device::arch::{self, Arch};
use warpsmith_device::prelude::*;

#[kernel]
pub fn saxpy(a: f32, x: &[f32], y: Each<f32, 4>) {
    y.update(x, |y, x| a.mul_add(x, y));
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Pair(u16, u32);

#[kernel]
#[allow(clippy::too_many_arguments)]
pub fn echo(
    byte: i8,
    (): (),
    flag: bool,
    big: u64,
    half: Bf16,
    three: [f32; 3],
    pair: Pair,
    out: &Cells<f64>,
) {
    let values = [
        byte.into(),
        u8::from(flag).into(),
        big as f64,
        half.to_f32().into(),
        three[2].into(),
        pair.1.into(),
    ];
    values.into_iter().enumerate().for_each(|(i, value)| out.set(i, value));
}

#[kernel]
pub fn transpose(from: Matrix<i32>, to: EachAt<i32, 2>) {
    for ([row, column], to) in to {
        *to = from.get([column, row]);
    }
}

#[kernel]
pub fn widen(pixels: &[[Bf16; 3]], pairs: &[Pair], out: Each<f32>) {
    out.assign((pixels, pairs), |(pixel, pair)| pixel[2].to_f32() + pair.1 as f32);
}

#[kernel(block = 64)]
pub fn count_shared(counts: &[AtomicU32]) {
    counts[0].fetch_add(1, Relaxed);
    counts[1].fetch_max(dynamic_shared!(u8).len() as u32, Relaxed);
}

#[kernel]
pub fn rotate_blocks(values: &Cells<u32>) {
    let mine = values.get(grid().rank());
    grid().sync();
    values.set((grid().rank() + block().size()) % grid().size(), mine);
}

#[kernel(block = 32, cluster = 2)]
pub fn in_clusters(out: Each<u32>) {
    out.assign((), |()| grid().size() as u32);
}

#[kernel]
pub fn capability(out: Each<u32>) {
    out.assign((), |()| arch::capability());
}

#[kernel(requires = Arch::SM_80)]
pub fn on_ampere(out: Each<u32>) {
    out.assign((), |()| 1);
}

#[kernel]
pub fn gather(from: &[f32], index: usize, out: Each<f32>) {
    out.assign((), |()| from[index]);
}

/// # Safety
///
/// Both point to a number.
#[kernel]
pub unsafe fn raw_copy(from: *const u32, to: *mut u32) {
    // SAFETY: the caller's promise.
    unsafe { to.write(from.read()) }
}
