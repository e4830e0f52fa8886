//! The smallest product that has all of Hopper's parts.

use warpsmith::arch::Arch;
use warpsmith::pipeline::Pipeline;
use warpsmith::prelude::*;
use warpsmith::tensor::{Accumulator, warpgroup};
use warpsmith::{Swizzle128, TensorMap, Tile, pipeline};

type Rows<const COUNT: usize> = [[Bf16; 64]; COUNT];
pub type Stages = Pipeline<(Tile<Rows<64>, Swizzle128>, Tile<Rows<32>, Swizzle128>), 3>;

/// `c = a·bᵀ`, where `b` has 32 rows. Each block has 64 rows of `a`, and loads half of `b` for both.
/// Unless it `waits`, it hands stages back while the tensor cores read them.
#[kernel(block = 256, cluster = 2, requires = Arch::SM_90A)]
pub fn multiply(
    a: &TensorMap<Rows<64>, Swizzle128>,
    b: &TensorMap<Rows<16>, Swizzle128>,
    steps: i32,
    waits: bool,
    c: &Cells<f32>,
) {
    let bytes = dynamic_shared!(u8);
    let (mut producer, mut consumer) = pipeline!(Stages, &mut { bytes }, 4);
    let (top, rank) = (64 * grid().block_rank(), cluster().rank());
    if warpgroup().index() == 0 {
        let mut held = consumer.wait();
        let mut sums = Accumulator::product(held.0.k_major::<64>(0), held.1.k_major::<32>(0));
        for _ in 1..steps {
            let stage = consumer.wait();
            sums.add_product(stage.0.k_major::<64>(0), stage.1.k_major::<32>(0));
            if waits {
                warpgroup().wait::<1>();
            }
            held = stage;
        }
        let sums = sums.finish();
        drop(held);
        sums.for_each(|[row, column], sum| c.set((top + row) * 32 + column, sum));
    } else if block().warp_rank() == 4 && warp().elect() {
        for k in (0..steps).map(|step| 64 * step) {
            producer.wait().fill(|(left, right), loaded| {
                a.load(left, [top as i32, k], loaded);
                b.multicast(right.part(rank), [16 * rank as i32, k], loaded, 0b11);
            });
        }
    }
}
