//! Stencil rules of a user's own.

use warpsmith::DeviceCopy;
use warpsmith_kernels::prelude::*;

/// Weighs each cell of a 5 by 5 neighbourhood differently, so that any mix-up shows.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Scramble(pub u16);

impl Stencil2d<5> for Scramble {
    type Cell = u16;

    fn update(self, around: [[u16; 5]; 5]) -> u16 {
        around
            .as_flattened()
            .iter()
            .fold(0, |sum, &cell| sum.wrapping_mul(self.0).wrapping_add(cell))
    }
}

warpsmith_kernels::stencils_2d! { scramble: Scramble, 5; }
