use warpsmith_abi::{Arch, LaunchBounds, MAX_BLOCK, MAX_BLOCK_THREADS, MAX_CLUSTER_BLOCKS};

/// Checks the options of `#[kernel(…)]`, at compile time. With `track_caller`, rustc shows the
/// attribute rather than these functions.
#[track_caller]
pub const fn launch_bounds(
    block: Option<&[usize]>,
    max_threads: Option<usize>,
    min_blocks: Option<usize>,
    max_registers: Option<usize>,
    cluster: Option<&[usize]>,
    requires: Option<Arch>,
    overlap: bool,
) -> LaunchBounds {
    let requires =
        if requires.is_none() && cluster.is_some() { Some(Arch::SM_90) } else { requires };
    if let (Some(_), Some(arch)) = (cluster, requires) {
        assert!(arch.includes(Arch::SM_90), "a kernel with `cluster` requires `SM_90` or later");
    }
    assert!(block.is_none() || max_threads.is_none(), "give `block` or `max_threads`, not both");
    assert!(
        min_blocks.is_none() || block.is_some() || max_threads.is_some(),
        "`min_blocks` needs `block` or `max_threads` beside it"
    );
    LaunchBounds {
        block: if let Some(extents) = block { block_shape(extents) } else { [0; 3] },
        max_threads: within(max_threads, 1, 1024, "`max_threads` must be from 1 to 1024"),
        min_blocks: within(min_blocks, 1, 32, "`min_blocks` must be from 1 to 32"),
        max_registers: within(max_registers, 24, 255, "`max_registers` must be from 24 to 255"),
        cluster: if let Some(extents) = cluster { cluster_shape(extents) } else { [0; 3] },
        requires: if let Some(arch) = requires { arch.code() } else { 0 },
        cooperative: false,
        overlap,
    }
}

#[track_caller]
const fn block_shape(extents: &[usize]) -> [u32; 3] {
    const TOO_LARGE: &str = "`block` must hold from 1 to 1024 threads, and at most 64 along z";
    assert!(matches!(extents.len(), 1..=3), "`block` has one, two or three dimensions");
    let shape = padded(extents, MAX_BLOCK, TOO_LARGE);
    assert!(shape[0] * shape[1] * shape[2] <= MAX_BLOCK_THREADS, "{}", TOO_LARGE);
    shape
}

#[track_caller]
const fn cluster_shape(extents: &[usize]) -> [u32; 3] {
    const TOO_LARGE: &str = "`cluster` must hold from 1 to 8 blocks";
    assert!(matches!(extents.len(), 1..=3), "`cluster` has one, two or three dimensions");
    let shape = padded(extents, [MAX_CLUSTER_BLOCKS; 3], TOO_LARGE);
    assert!(shape[0] * shape[1] * shape[2] <= MAX_CLUSTER_BLOCKS, "{}", TOO_LARGE);
    shape
}

#[track_caller]
const fn padded(extents: &[usize], most: [u32; 3], otherwise: &str) -> [u32; 3] {
    let mut shape = [1; 3];
    let mut axis = 0;
    while axis < extents.len() {
        shape[axis] = within(Some(extents[axis]), 1, most[axis], otherwise);
        axis += 1;
    }
    shape
}

#[track_caller]
const fn within(value: Option<usize>, min: usize, max: u32, otherwise: &str) -> u32 {
    let Some(value) = value else { return 0 };
    assert!(min <= value && value <= max as usize, "{}", otherwise);
    value as u32
}
