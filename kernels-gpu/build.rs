//! Builds every kernel for the oldest cards, and again for newer ones where that gains.

use warpsmith_build::{Arch, Builder};

/// A kernel that `requires` one of these is built for it. One that asks `arch::has`, or has the
/// `overlap` option, needs a part of its path listed.
const NEWER: &[(Arch, &[&str])] = &[
    (Arch::SM_80, &["_small_tiles", "_large_tiles"]),
    (
        Arch::SM_90,
        &[
            "::histogram::",
            "_align",
            "_join",
            "matmul_f64_small_tiles",
            "matmul_f64_large_tiles",
            "::reduce::",
            "::scan::",
            "::segmented_reduce::",
            "::select::",
            "::sort_",
            "::sparse::",
            "::transpose::",
        ],
    ),
    (Arch::SM_90A, &[]),
];

fn main() {
    let newer = NEWER.iter().map(|&(arch, _)| arch);
    Builder::this_package().arches([Arch::SM_75]).arches(newer).only_for(NEWER).embed();
}
