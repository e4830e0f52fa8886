//! Maps, reductions, scans, selections and histograms, against the CPU.

mod elementwise;
mod histogram;
mod huge;
mod reduce;
mod scan;
mod select;
mod state;

use fastrand::Rng;
use warpsmith::Gpu;

/// A length, and how many elements to skip so that the data is misaligned.
const SHAPES: [(usize, usize); 9] =
    [(0, 0), (1, 0), (3, 1), (4096, 0), (8191, 0), (8192, 3), (8193, 0), (140_000, 0), (LONG, 1)];
/// Enough for an H100 to take the large tiles.
const LONG: usize = 1_100_001;

fn gpu() -> Gpu {
    Gpu::open().unwrap()
}

fn random<T>(len: usize, mut value: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|_| value(&mut rng)).collect()
}
