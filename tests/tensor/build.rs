//! Builds the kernels for each generation whose code differs.

use warpsmith_build::{Arch, Builder};

fn main() {
    Builder::this_package().arches([Arch::SM_75, Arch::SM_80, Arch::SM_90A]).embed();
}
