//! Kernels made in another crate than the algorithms'.

mod affine;
mod layer;
mod nearest;
mod rules;
mod sparse;
