//! Builds the kernels for each generation whose code differs.

use warpsmith_build::{Arch, Builder};

/// The others say what they require.
const ADAPTING: &[&str] = &["::mma::", "::narrow"];

fn main() {
    Builder::this_package()
        .arches([Arch::SM_75, Arch::SM_80, Arch::SM_90A])
        .only_for(&[(Arch::SM_80, ADAPTING), (Arch::SM_90A, ADAPTING)])
        .embed();
}
