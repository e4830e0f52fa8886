//! The gated activation of Llama's feed-forward layers, `silu(gate) * up`, and its gradients.
//!
//! PyTorch alone takes two kernels for the first and three for the second.
#![no_std]

use warpsmith_device::prelude::*;

fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// Writes `silu(gate) * up`.
#[kernel]
pub fn forward(gate: &[f32], up: &[f32], out: Each<f32, 4>) {
    out.assign((gate, up), |(gate, up)| gate * sigmoid(gate) * up);
}

/// Writes the gradients of `gate` and `up`, given that of the output.
#[kernel]
pub fn backward(of_out: &[f32], gate: &[f32], up: &[f32], of_gate: Each<f32>, of_up: Each<f32>) {
    for ((i, of_gate), (_, of_up)) in of_gate.into_iter().zip(of_up) {
        let (of_out, gate, up) = (of_out[i], gate[i], up[i]);
        let open = sigmoid(gate);
        *of_gate = of_out * up * open * (1.0 + gate * (1.0 - open));
        *of_up = of_out * gate * open;
    }
}
