//! Comparisons for the merge sort: one with data of its own, and one with many ties.

use bytemuck::{Pod, Zeroable};
use warpsmith::DeviceCopy;
use warpsmith_kernels::prelude::*;

/// A numbered point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, DeviceCopy)]
#[repr(C)]
pub struct Site {
    /// Where it is.
    pub position: [i32; 2],
    /// Which it is.
    pub number: u32,
}

/// Orders sites by their distance from a point, along the axes.
#[derive(Clone, Copy, DeviceCopy)]
pub struct NearestTo(pub [i32; 2]);

impl NearestTo {
    /// How far away a site is.
    pub fn distance(&self, site: &Site) -> u32 {
        site.position[0].abs_diff(self.0[0]) + site.position[1].abs_diff(self.0[1])
    }
}

impl Comparison<Site> for NearestTo {
    fn less(&self, a: &Site, b: &Site) -> bool {
        self.distance(a) < self.distance(b)
    }
}

/// Orders numbers by how many of their bits are set.
#[derive(Clone, Copy, DeviceCopy)]
pub struct FewestOnes;

impl Comparison<u16> for FewestOnes {
    fn less(&self, a: &u16, b: &u16) -> bool {
        a.count_ones() < b.count_ones()
    }
}

warpsmith_kernels::merge_sorts! {
    nearest: Site, NearestTo;
    fewest_ones: u16, FewestOnes;
}
