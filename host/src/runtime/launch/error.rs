use warpsmith_abi::{Arch, ParamLayout};

use crate::Dim3;

/// Why a launch was refused before anything ran.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum LaunchError {
    #[error(
        "a grid of {blocks} blocks of {block} threads has no threads; `Grid::cover` allows for empty data"
    )]
    Empty { blocks: Dim3, block: Dim3 },

    #[error("it was compiled for blocks of {required} threads, not {block}")]
    WrongBlock { block: Dim3, required: Dim3 },

    #[error(
        "a block of {block} threads is too large: the kernel's launch bounds and registers allow \
         {max_threads} in all, and any card at most {max_shape}"
    )]
    BlockTooLarge { block: Dim3, max_threads: usize, max_shape: Dim3 },

    #[error(
        "a grid of {blocks} blocks of {block} threads is too large: this card allows {max_blocks} \
         blocks, and a launch 2^48 threads"
    )]
    GridTooLarge { blocks: Dim3, block: Dim3, max_blocks: Dim3 },

    #[error(
        "it needs {fixed} bytes of static and {dynamic} of dynamic shared memory, and this card \
         allows {limit} in all; use a smaller tile"
    )]
    TooMuchShared { fixed: usize, dynamic: u128, limit: usize },

    #[error(
        "a cooperative launch needs all its blocks on the card at once, and it has {blocks} blocks \
         of {block} threads where {multiprocessors} multiprocessors hold {per_multiprocessor} each; \
         use `Grid::resident()`"
    )]
    NotResident { blocks: Dim3, block: Dim3, multiprocessors: usize, per_multiprocessor: usize },

    #[error(
        "it has no GPU code; it must be in the package's library, outside `cfg(test)`, and \
         `build.rs` must call `warpsmith_build::build()`, with WARPSMITH_SKIP_PTX unset"
    )]
    NotBuilt,

    #[error(
        "it was built for {built}, and this card is sm_{capability}; add that architecture in `build.rs`"
    )]
    WrongArch { built: String, capability: u32 },

    #[error(
        "it requires {required}, and the best code for this sm_{capability} card is for {built}; \
         use a card that has it, and add that architecture in `build.rs`"
    )]
    NeedsArch { required: Arch, built: Arch, capability: u32 },

    #[error("a grid of {blocks} blocks is not a whole number of its clusters of {cluster}")]
    PartialCluster { blocks: Dim3, cluster: Dim3 },

    #[error("the module has no kernel of that name")]
    NotInModule,

    #[error("its module is on GPU {module} and the stream on GPU {stream}")]
    WrongDevice { module: usize, stream: usize },

    #[error("it has {gpu} parameters, and the host expects {host}")]
    ParamCount { host: usize, gpu: usize },

    #[error(
        "`{param}` has another layout on the GPU, perhaps through a `cfg` or a feature\n  \
         host: {host:?}\n   GPU: {gpu:?}"
    )]
    ParamLayout { param: String, host: ParamLayout, gpu: ParamLayout },
}
