//! A dense layer of a neural network, in one kernel.

use warpsmith::{Bf16, DeviceCopy};
use warpsmith_kernels::matmul::{Epilogue, Position};

/// Adds each column's bias, and makes negative numbers zero.
#[derive(Clone, Copy, DeviceCopy)]
pub struct BiasRelu;

impl Epilogue<Bf16> for BiasRelu {
    #[inline(always)]
    fn apply(self, value: f32, at: Position, bias: &[Bf16]) -> f32 {
        (value + bias[at.column].to_f32()).max(0.0)
    }

    fn extra_len(self, [_, _, columns]: [usize; 3]) -> usize {
        columns
    }
}

warpsmith_kernels::products! { dense_layer: Bf16, BiasRelu; }
