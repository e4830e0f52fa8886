//! An element whose size is no power of two, and an operator that does not commute.

use bytemuck::{Pod, Zeroable};
use warpsmith::DeviceCopy;
use warpsmith_kernels::prelude::*;

/// The map from `x` to `scale * x + shift`, composed of `steps` others.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Pod, Zeroable, DeviceCopy)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Affine {
    pub scale: u16,
    pub shift: u16,
    pub steps: u16,
}

/// One map after the other.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Compose;

impl Operator<Affine> for Compose {
    const IDENTITY: Affine = Affine { scale: 1, shift: 0, steps: 0 };

    fn apply(self, first: Affine, second: Affine) -> Affine {
        Affine {
            scale: second.scale.wrapping_mul(first.scale),
            shift: second.scale.wrapping_mul(first.shift).wrapping_add(second.shift),
            steps: first.steps.wrapping_add(second.steps),
        }
    }
}

warpsmith_kernels::reductions! { compose_all: Affine, Compose; }
warpsmith_kernels::extremes! { extreme_map: Affine; }
warpsmith_kernels::scans! { compose_running: Affine, Compose; }
warpsmith_kernels::indexed_moves! { maps: Affine, u16; }

/// Judges a map by where it sends this point.
#[derive(Clone, Copy, DeviceCopy)]
pub struct At(pub u16);

impl Function<Affine> for At {
    type Output = u16;

    fn call(self, map: Affine) -> u16 {
        map.scale.wrapping_mul(self.0).wrapping_add(map.shift)
    }
}

impl Function<(Affine, u16)> for At {
    type Output = bool;

    fn call(self, (map, image): (Affine, u16)) -> bool {
        self.call(map) == image
    }
}

impl Predicate<Affine> for At {
    fn holds_for(self, map: Affine) -> bool {
        self.call(map) > self.0
    }
}

impl Binning<Affine> for At {
    fn bin(self, map: Affine) -> u32 {
        self.call(map).leading_zeros()
    }
}

warpsmith_kernels::maps! { apply_maps: Affine, At; }
warpsmith_kernels::zips! { check_images: Affine, u16, At; }
warpsmith_kernels::selections! { keep_raising: Affine, At; }
warpsmith_kernels::histograms! { count_images: Affine, At; }
