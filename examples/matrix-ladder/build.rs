//! Builds the kernels. From `sm_80` the tensor cores take twice the depth in one instruction.

use warpsmith_build::{Arch, Builder};

fn main() {
    Builder::this_package().arches([Arch::SM_75, Arch::SM_80]).embed();
}
