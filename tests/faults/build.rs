//! Builds the kernels. Asynchronous copies begin with `sm_80`, and warpgroups need `sm_90a`.

use warpsmith_build::{Arch, Builder};

fn main() {
    Builder::this_package().arches([Arch::SM_75, Arch::SM_80, Arch::SM_90A]).embed();
}
