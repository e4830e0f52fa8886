use warpsmith::tensor::{Accumulator, Tf32};
use warpsmith::{Bf16, F16, Swizzle64, Swizzle128, Tile};

type Wide<T> = Tile<[[T; 64]; 128], Swizzle128>;
type Sums = Accumulator<f32, 128>;

fn depths_differ(sums: &mut Sums, a: Tile<[[F16; 32]; 64], Swizzle64>, b: Wide<F16>) {
    sums.add_product(a.k_major::<64>(0), b.k_major::<128>(0));
}

fn too_many_rows(sums: &mut Sums, a: Wide<F16>) {
    sums.add_product(a.k_major::<128>(0), a.k_major::<128>(0));
}

fn too_few_columns(sums: &mut Sums, a: Wide<F16>) {
    sums.add_product(a.k_major::<64>(0), a.k_major::<64>(0));
}

fn elements_differ(sums: &mut Sums, a: Wide<F16>, b: Wide<Bf16>) {
    sums.add_product(a.k_major::<64>(0), b.k_major::<128>(0));
}

fn not_transposable(b: Tile<[[[Tf32; 32]; 8]; 4], Swizzle128>) {
    b.mn_major::<128>(0);
}

fn read_under_way(sums: &Sums) -> f32 {
    sums[0]
}

fn main() {}
