//! Mistakes round the products of Hopper's warpgroups. Every factor is all ones, so every sum is 16.

use warpsmith::arch::Arch;
use warpsmith::prelude::*;
use warpsmith::tensor::{Accumulator, RegisterTile, warpgroup};
use warpsmith::{Swizzle32, TensorMap, Tile, bulk, mbarriers, ptx, tiles};

type Factor = [[F16; 16]; 8];
type Stage = Tile<Factor, Swizzle32>;

fn ones() -> RegisterTile<F16, 16> {
    RegisterTile::from_fn(|_| F16::ONE)
}

fn place() -> [usize; 2] {
    [block().rank() / 16, block().rank() % 16]
}

/// Fills `stage` as it should be.
fn fill(stage: Stage) {
    stage.set(place(), F16::ONE);
    bulk::fence();
    block().sync();
}

fn keep(sums: Accumulator<f32, 8>, data: &Cells<u32>) {
    data.set(block().rank(), sums.finish()[0] as u32);
}

#[kernel(block = 128, requires = Arch::SM_90A)]
pub fn early_product(mended: bool, b: &TensorMap<Factor, Swizzle32>, data: &Cells<u32>) {
    let (stage, loaded) = (tiles!([Factor; 1], Swizzle32).at(0), mbarriers!([1; 1]).at(0));
    if block().rank() == 0 {
        loaded.arrive_expecting(size_of::<Factor>());
        b.load(stage, [0, 0], loaded); // early_product loads
    }
    if mended {
        loaded.wait(warpsmith::Phase::FIRST);
    }
    keep(Accumulator::product(ones(), stage.k_major::<8>(0)), data); // early_product reads
    loaded.wait(warpsmith::Phase::FIRST);
}

#[kernel(block = 128, requires = Arch::SM_90A)]
pub fn early_refill(mended: bool, data: &Cells<u32>) {
    let stage = tiles!([Factor; 1], Swizzle32).at(0);
    fill(stage);
    let sums = Accumulator::product(ones(), stage.k_major::<8>(0)); // early_refill reads
    if mended {
        warpgroup().wait::<0>();
    }
    block().sync();
    stage.set(place(), F16::ZERO); // early_refill writes
    keep(sums, data);
}

#[kernel(block = 128, requires = Arch::SM_90A)]
pub fn unfenced_stage(mended: bool, data: &Cells<u32>) {
    let stage = tiles!([Factor; 1], Swizzle32).at(0);
    stage.set(place(), F16::ONE); // unfenced_stage writes
    if mended {
        bulk::fence();
    }
    block().sync();
    keep(Accumulator::product(ones(), stage.k_major::<8>(0)), data); // unfenced_stage reads
}

/// One product with no fence before it and no wait after it, which the types do not allow.
macro_rules! bare_product {
    ($stage:expr) => {{
        let (mut low, mut high) = (0u32, 0u32);
        let descriptor = 0xc000_0010_0000_0000 | u64::from($stage.shared_address() / 16 & 0x3fff);
        // SAFETY: it reads the stage, and writes only these two registers.
        unsafe {
            ptx!( // a bare product
                "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {{{0}, {1}}}, {{{2}, {2}, {2}, {2}}}, {3}, 1, 1, 1, 0;",
                "wgmma.commit_group.sync.aligned;",
                inout(reg32) low,
                inout(reg32) high,
                in(reg32) 0x3c00_3c00u32,
                in(reg64) descriptor,
            );
        }
        [low, high]
    }};
}

fn fence() {
    // SAFETY: it only orders.
    unsafe { ptx!("wgmma.fence.sync.aligned;") }
}

fn first_sum([low, _]: [u32; 2]) -> u32 {
    F16::from_bits(low as u16).to_f32() as u32
}

#[kernel(block = 128, requires = Arch::SM_90A)]
pub fn early_sum(mended: bool, data: &Cells<u32>) {
    let stage = tiles!([Factor; 1], Swizzle32).at(0);
    fill(stage);
    fence();
    let mut sums = bare_product!(stage);
    if mended {
        // SAFETY: it only waits.
        unsafe { ptx!("wgmma.wait_group.sync.aligned 0; // {0}", inout(reg32) sums[0]) }
    }
    data.set(block().rank(), sums[0] & 0xffff); // early_sum uses
}

#[kernel(block = 128, requires = Arch::SM_90A)]
pub fn unfenced_product(mended: bool, data: &Cells<u32>) {
    let stage = tiles!([Factor; 1], Swizzle32).at(0);
    fill(stage);
    if mended {
        fence();
    }
    let mut sums = bare_product!(stage);
    // SAFETY: it only waits.
    unsafe { ptx!("wgmma.wait_group.sync.aligned 0; // {0}", inout(reg32) sums[0]) }
    data.set(block().rank(), first_sum(sums));
}

/// The last warp thinks that it has no rows.
#[kernel(block = 128, requires = Arch::SM_90A)]
pub fn three_warps(mended: bool, data: &Cells<u32>) {
    let stage = tiles!([Factor; 1], Swizzle32).at(0);
    fill(stage);
    if mended || block().rank() < 96 {
        keep(Accumulator::product(ones(), stage.k_major::<8>(0)), data); // three_warps waits
    }
}

/// Each thread starts with 168 registers, so two warpgroups can have 232 if the third keeps 40.
#[kernel(block = 384, min_blocks = 1, requires = Arch::SM_90A)]
pub fn too_many_registers(mended: bool, data: &Cells<u32>) {
    if warpgroup().index() != 0 {
        warpgroup().grow_registers::<232>(); // too_many_registers waits
    } else if mended {
        warpgroup().shrink_registers::<40>();
    } else {
        warpgroup().shrink_registers::<48>();
    }
    data.set(block().rank(), 16);
}

#[cfg(not(target_os = "cuda"))]
fn on_a_tensor(gpu: &Gpu, mended: bool) -> warpsmith::Result<Vec<u32>> {
    let (b, mut data) = (gpu.filled(8 * 16, F16::ONE)?, gpu.zeros(128)?);
    gpu.launch(early_product, Grid::blocks(1), (mended, b.tensor([8, 16]), &mut data))?;
    data.to_vec()
}

faults! { "tensor_cores.rs";
    product_before_its_stage: "with a bulk copy that writes", ["early_product loads", "early_product reads"],
        on_a_tensor => [16; 128];
    stage_refilled_under_a_product: "with a `wgmma` that reads", ["early_refill reads", "early_refill writes"],
        |gpu, mended| on_data(gpu, early_refill, mended, Grid::blocks(1), 128) => [16; 128];
    stage_without_a_proxy_fence: "no proxy fence", ["unfenced_stage writes", "unfenced_stage reads"],
        |gpu, mended| on_data(gpu, unfenced_stage, mended, Grid::blocks(1), 128) => [16; 128];
    sum_before_its_wait: "on an accumulator", ["a bare product", "early_sum uses"],
        |gpu, mended| on_data(gpu, early_sum, mended, Grid::blocks(1), 128) => [0x4c00; 128];
    product_without_a_fence: "no `wgmma.fence`", ["a bare product"],
        |gpu, mended| on_data(gpu, unfenced_product, mended, Grid::blocks(1), 128) => [16; 128];
    warp_missing_from_a_warpgroup: "not all threads of the warpgroup", ["three_warps waits"],
        |gpu, mended| on_data(gpu, three_warps, mended, Grid::blocks(1), 128) => [16; 128];
    more_registers_than_were_given_up: "`setmaxnreg`", ["too_many_registers waits"],
        |gpu, mended| on_data(gpu, too_many_registers, mended, Grid::blocks(1), 384) => [16; 384];
}
