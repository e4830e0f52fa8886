//! Builds the kernels for the cards whose tensor cores take `Bf16`.

use warpsmith_build::{Arch, Builder};

fn main() {
    Builder::this_package().arches([Arch::SM_80, Arch::SM_90A]).embed();
}
