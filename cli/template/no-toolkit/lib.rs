//! Stands in for the crate through which cust looks for a CUDA toolkit. Warpsmith needs none.

/// Links nothing.
pub fn include_cuda() {}
