use warpsmith::prelude::*;
use warpsmith::tensor::mma::{Left, Right, Sums, Tile};

fn depths_differ(sums: &mut Sums<f32>, left: Left<F16, 16>, right: Right<F16, 8>) {
    sums.add_product(left, right);
}

fn elements_differ(sums: &mut Sums<f32>, left: Left<F16, 16>, right: Right<Bf16, 16>) {
    sums.add_product(left, right);
}

fn sums_differ(sums: &mut Sums<f32>, left: Left<i8, 32>, right: Right<i8, 32>) {
    sums.add_product(left, right);
}

fn bytes_do_not_transpose(tile: Tile<i8, 32, 16>) -> Right<i8, 32> {
    tile.right([0, 0])
}

fn main() {}
