//! A user's own types and operators, and the algorithms' kernels for them.

pub mod affine;
pub mod layer;
pub mod nearest;
pub mod rules;
pub mod sparse;
