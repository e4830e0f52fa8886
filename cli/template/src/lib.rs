//! The kernels. This library is compiled twice: for the host, and without `std` for the GPU.

use warpsmith::prelude::*;

/// Sets each `y[i]` to `a * x[i] + y[i]`.
#[kernel]
pub fn saxpy(a: f32, x: &[f32], y: Each<f32>) {
    // Each thread gets its own share of `y`, whatever the grid.
    for (i, y) in y {
        *y = a.mul_add(x[i], *y);
    }
}
