//! An epilogue of a user's own.

use warpsmith::DeviceCopy;
use warpsmith_kernels::prelude::*;

/// Adds a bias that each element has to itself, so that any mix-up shows, and scales what is then
/// negative by `slope`.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Leaky {
    /// The factor of negative numbers.
    pub slope: f32,
    /// The rows and columns of one matrix of biases.
    pub shape: [usize; 2],
}

impl Epilogue<f32> for Leaky {
    fn apply(self, value: f32, Position { batch, row, column }: Position, bias: &[f32]) -> f32 {
        let [rows, columns] = self.shape;
        assert!(row < rows && column < columns, "an epilogue sees only what is inside `C`");
        let value = value + bias[(batch * rows + row) * columns + column];
        if value < 0.0 { self.slope * value } else { value }
    }

    fn extra_len(self, shape: [usize; 3]) -> usize {
        shape.iter().product()
    }
}

warpsmith_kernels::products! { leaky_layer: f32, Leaky; }
