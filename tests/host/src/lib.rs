//! The kernels of the tests beside this library.
#![allow(missing_docs, reason = "each kernel's test says what it is for")]

#[cfg(not(target_os = "cuda"))]
pub use runtime_tests::launches::{copy, slow_copy};
use warpsmith::prelude::*;

#[kernel]
pub fn add(amount: u32, x: Each<u32>) {
    x.update((), |x, ()| x.wrapping_add(amount));
}

#[kernel]
pub fn number(low: Each<u32>, high: Each<u32>) {
    low.into_iter().for_each(|(i, x)| *x = i as u32);
    high.into_iter().for_each(|(i, x)| *x = 100 + i as u32);
}

#[kernel(block = 64)]
pub fn fixed_block(out: Each<u32>) {
    out.assign((), |()| grid().size() as u32);
}

#[kernel]
pub fn fails(x: &[u32], out: Each<u32>) {
    (0..4).for_each(|_| thread::nanosleep(500_000));
    out.assign((), |()| x[9]);
}

/// Holds its stream until the host sets the flag, or for some seconds, and then writes `witness`.
///
/// # Safety
///
/// Both point to a number.
#[kernel]
pub unsafe fn gate(flag: *const u32, witness: *mut u32) {
    for _ in 0..50_000 {
        // SAFETY: the caller's promise.
        if unsafe { flag.read_volatile() } != 0 {
            break;
        }
        thread::nanosleep(100_000);
    }
    // SAFETY: the caller's promise.
    unsafe { witness.write(1) };
}

/// # Safety
///
/// Both point to a number.
#[kernel]
pub unsafe fn peek(from: *const u32, to: *mut u32) {
    // SAFETY: the caller's promise.
    unsafe { to.write(from.read()) };
}
