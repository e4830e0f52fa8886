//! Single products by one warpgroup. `a` is 64 by `K`, `b` is `N` by `K`, and `c` gets `a·bᵀ`.

use warpsmith::arch::Arch;
use warpsmith::prelude::*;
use warpsmith::tensor::{
    Accumulator, E4m3, E5m2, Multiplies, RegisterElement, RegisterTile, Tf32, WARPGROUP_SIZE,
    warpgroup,
};
use warpsmith::{Swizzle, Swizzle32, Swizzle64, Swizzle128, TensorElement, Tile, bulk, tiles};

/// Copies a row-major matrix to a tile, with `place` to say where each `[row, column]` goes.
fn fill<T: TensorElement, const K: usize>(from: &[T], place: impl Fn([usize; 2], T)) {
    for index in (block().rank()..from.len()).step_by(WARPGROUP_SIZE) {
        unroll!(1);
        place([index / K, index % K], from[index]);
    }
    bulk::fence();
    block().sync();
}

fn stage<T: TensorElement, const ROWS: usize, const K: usize, W: Swizzle>(
    tile: Tile<[[T; K]; ROWS], W>,
    from: &[T],
) -> Tile<[[T; K]; ROWS], W> {
    fill::<T, K>(from, |at, x| tile.set(at, x));
    tile
}

fn store<S: RegisterElement, const N: usize>(c: &Cells<S>, sums: Accumulator<S, N>) {
    let c = c.slice(..64 * N);
    sums.finish().for_each(|[row, column], sum| c.set(row * N + column, sum));
}

/// Adds the product twice, with `a` in shared memory and then in registers.
#[kernel(block = WARPGROUP_SIZE, requires = Arch::SM_90A)]
pub fn twice<A, B, S, const N: usize, const K: usize, W>(a: &[A], b: &[B], c: &Cells<S>)
where
    A: TensorElement + Multiplies<B, S>,
    B: TensorElement,
    S: RegisterElement + DeviceCopy,
    W: Swizzle,
{
    let left = stage(tiles!([[[A; K]; 64]; 1], W).at(0), a);
    let right = stage(tiles!([[[B; K]; N]; 1], W).at(0), b).k_major::<N>(0);
    let held = RegisterTile::<A, K>::from_fn(|at| left.get(at));
    let mut sums = Accumulator::product(left.k_major::<64>(0), right);
    sums.add_product(held, right);
    store(c, sums);
}

instance! {
    pub f16_to_f32 = twice<F16, F16, f32, 24, 64, Swizzle128>;
    pub f16_to_f16 = twice<F16, F16, F16, 24, 32, Swizzle64>;
    pub bf16_to_f32 = twice<Bf16, Bf16, f32, 24, 16, Swizzle32>;
    pub tf32_to_f32 = twice<Tf32, Tf32, f32, 24, 32, Swizzle128>;
    pub e4m3_to_f32 = twice<E4m3, E4m3, f32, 24, 128, Swizzle128>;
    pub e5m2_to_f16 = twice<E5m2, E5m2, F16, 24, 32, Swizzle32>;
    pub e4m3_by_e5m2 = twice<E4m3, E5m2, F16, 24, 64, Swizzle64>;
    pub e5m2_by_e4m3 = twice<E5m2, E4m3, f32, 24, 64, Swizzle64>;
    pub i8_to_i32 = twice<i8, i8, i32, 24, 128, Swizzle128>;
    pub u8_to_i32 = twice<u8, u8, i32, 24, 32, Swizzle32>;
}

/// Both operands lie across `K`, in panels of `C` columns. Each is the second band of its tile,
/// and is taken in two parts.
#[kernel(block = WARPGROUP_SIZE, requires = Arch::SM_90A)]
pub fn transposed<const C: usize, const PANELS: usize, W: Swizzle>(
    a: &[Bf16],
    b: &[Bf16],
    c: &Cells<f32>,
) {
    let both = tiles!([[[[Bf16; C]; 32]; PANELS]; 2], W);
    fill::<_, 32>(a, |[row, k], x| both.at(0).set([(64 + row) / C, k, row % C], x));
    fill::<_, 32>(b, |[row, k], x| both.at(1).set([(128 + row) / C, k, row % C], x));
    let (left, right) = (both.at(0).mn_major::<64>(1), both.at(1).mn_major::<128>(1));
    let mut sums = Accumulator::product(left.part::<16>(1), right.part::<16>(1));
    sums.add_product(left.part::<16>(0), right.part::<16>(0));
    store(c, sums);
}

instance! {
    pub transposed_32 = transposed<16, 16, Swizzle32>;
    pub transposed_64 = transposed<32, 8, Swizzle64>;
    pub transposed_128 = transposed<64, 4, Swizzle128>;
}

/// For each width in turn, a row of `totals` gets the sum of each thread's elements, weighted by
/// their columns from 1.
#[kernel(block = WARPGROUP_SIZE, requires = Arch::SM_90A)]
pub fn every_width(a: &[Bf16], b: &[Bf16], totals: &Cells<f32>) {
    let left = stage(tiles!([[[Bf16; 16]; 64]; 1], Swizzle32).at(0), a).k_major::<64>(0);
    let right = stage(tiles!([[[Bf16; 16]; 256]; 1], Swizzle32).at(0), b);
    macro_rules! widths {
        ($($n:literal)*) => {$(
            let mut total = 0.0;
            let sums = Accumulator::<f32, $n>::product(left, right.k_major(0)).finish();
            sums.for_each(|[_, column], sum| total += (column + 1) as f32 * sum);
            totals.set(($n / 8 - 1) * WARPGROUP_SIZE + block().rank(), total);
        )*};
    }
    widths!(8 16 24 32 40 48 56 64 72 80 88 96 104 112 120 128);
    widths!(136 144 152 160 168 176 184 192 200 208 216 224 232 240 248 256);
}

/// `c += (a·bᵀ)·b`, where `b` is 16 by 16, and the first product never leaves the registers.
#[kernel(block = WARPGROUP_SIZE, requires = Arch::SM_90A)]
pub fn chained(a: &[F16], b: &[F16], c: &Cells<f32>) {
    let left = stage(tiles!([[[F16; 16]; 64]; 1], Swizzle32).at(0), a);
    let right = stage(tiles!([[[F16; 16]; 16]; 1], Swizzle32).at(0), b);
    let first = Accumulator::<f32, 16>::product(left.k_major::<64>(0), right.k_major(0)).finish();
    let old = RegisterTile::from_fn(|[row, column]| c.get(row * 16 + column));
    let mut second = Accumulator::<f32, 16>::new(old);
    second.add_product(first.map(F16::from_f32), right.part::<[[[F16; 16]; 16]; 1]>(0).mn_major(0));
    store(c, second);
}

/// Asks for a band of its tile while a product is under way, having moved registers.
#[kernel(block = 3 * WARPGROUP_SIZE, min_blocks = 1, requires = Arch::SM_90A)]
pub fn any_band(a: &[Bf16], band: usize, c: &Cells<f32>) {
    let tile = tiles!([[[Bf16; 16]; 64]; 1], Swizzle32).at(0);
    let (group, index) = (warpgroup(), warpgroup().index());
    let copied = if index == 0 { a } else { &[] };
    stage(tile, copied);
    if index != 0 {
        return group.shrink_registers::<24>();
    }
    group.grow_registers::<240>();
    let mut sums = Accumulator::<f32, 32>::product(tile.k_major::<64>(0), tile.k_major(0));
    sums.add_product(tile.k_major::<64>(0), tile.k_major(band)); // band
    store(c, sums);
}

#[kernel(requires = Arch::SM_90A)]
pub fn any_block(ranks: &Cells<usize>) {
    ranks.set(block().rank(), warpgroup().index()); // block
}

#[kernel]
pub fn narrow(x: &[f32], bytes: Each<[u8; 2]>) {
    for (i, bytes) in bytes {
        *bytes = [E4m3::from_f32(x[i]).to_bits(), E5m2::from_f32(x[i]).to_bits()];
    }
}
