//! A user's epilogue in the library's Hopper kernels.

use warpsmith::{DeviceCopy, F16};
use warpsmith_kernels::matmul::{Epilogue, Position};

/// Adds a bias that each element of a `C` of this shape has to itself, so that any mix-up shows.
#[derive(Clone, Copy, DeviceCopy)]
pub struct OwnBias(pub [usize; 2]);

impl Epilogue<F16> for OwnBias {
    fn apply(self, value: f32, Position { batch, row, column }: Position, bias: &[F16]) -> f32 {
        let [rows, columns] = self.0;
        assert!(row < rows && column < columns, "the position is outside `C`"); // outside
        value + bias[(batch * rows + row) * columns + column].to_f32()
    }
}

warpsmith_kernels::products! { own_bias: F16, OwnBias; }
