//! Compiles the kernels in `src/lib.rs` to PTX, and embeds it in the library.

fn main() {
    warpsmith_build::build();
}
