//! The kernels' instances: one set for each width of key and of value.

use warpsmith::prelude::*;

use super::kernels::radix_sort;
use super::key::Coding;
use super::levels::choose::choose_digits;
use super::levels::leaves::sort_leaves;
use super::levels::order::{check_order, order_tiles};
use super::levels::sums::sum_runs;
use super::pieces::merge_pieces;
use super::segments::{sort_listed, sort_tiny};
#[cfg(not(target_os = "cuda"))]
use super::tile::Shape;

#[cfg(not(target_os = "cuda"))]
pub use host::{Instances, Kernels};

#[cfg(not(target_os = "cuda"))]
mod host {
    use warpsmith::atomic::Atomic;
    use warpsmith::{Cells, Kernel, Wide};

    use crate::sort::key::Coding;
    use crate::sort::levels::{Bucket, Level, Split};
    use crate::sort::pieces::MergeKernel;
    use crate::sort::segments::CLASSES;
    use crate::sort::tile::Shape;
    use crate::sort::work::Plan;

    type In<T> = &'static [T];
    type Out<T> = &'static Cells<T>;
    type Counters = In<Atomic<u32>>;
    type Jobs = Out<Wide<u32>>;
    type Table = In<u32>;

    /// The kernels for words `K` and `V`, and the items that a thread of theirs holds.
    #[allow(clippy::type_complexity)]
    #[derive(Clone, Copy)]
    #[rustfmt::skip]
    pub struct Kernels<K: 'static, V: 'static> {
        pub radix: Kernel<(Out<K>, Out<V>, Out<K>, Out<V>, Counters, Jobs, Jobs, Out<[K; 3]>, Out<u16>, Counters, Plan)>,
        pub tiny: Kernel<(Out<K>, Out<V>, Table, Counters, Jobs, Out<[u32; 2]>, [u32; CLASSES], Plan)>,
        pub listed: Kernel<(Out<K>, Out<V>, In<[u32; 2]>, Table, Coding)>,
        pub choose: Kernel<(
            In<K>, Out<u32>, Out<Bucket>, Table, Out<K>, Out<Split>, Out<K>, Out<Bucket>, Level,
        )>,
        pub check: Kernel<(In<K>, Counters, Coding)>,
        pub order: Kernel<(
            Out<K>, Out<V>, Out<K>, Out<V>, Table, In<Bucket>, Table, In<Split>, In<K>, Out<u16>,
            Level,
        )>,
        pub sums: Kernel<(
            Counters, In<u16>, Out<u32>, Out<u32>, In<Bucket>, In<Split>, In<K>, Out<Bucket>, Jobs,
            Level, Plan,
        )>,
        pub leaves: Kernel<(Out<K>, Out<V>, Out<K>, Out<V>, Table, In<Bucket>, Table, Level)>,
        pub merge: MergeKernel<K, Coding>,
        pub leaf_items: usize,
        pub tile_items: usize,
        pub listed_items: usize,
        pub order_shape: Shape,
        pub leaf_shape: Shape,
    }

    /// A word that has kernels, alone or with values `V`.
    pub trait Instances<V, const PAIRS: bool>: Sized {
        fn kernels() -> Kernels<Self, V>;
    }
}

macro_rules! instances {
    ($(
        $key:ident {$(
            $name:ident: pairs $pairs:tt, leaf $leaf:tt, tile $tile:tt, moved $moved:tt, listed $listed:tt,
                order $threads:tt x $rows:tt in $registers:tt,
                leaves $leaf_threads:tt x $leaf_rows:tt in $leaf_registers:tt;
        )*}
    )*) => {pastey::paste! {$(
        instance! {
            pub [<sort_choose_ $key>] = choose_digits<$key>;
            pub [<sort_check_ $key>] = check_order<$key>;
            pub [<sort_sums_ $key>] = sum_runs<$key>;
            pub [<merge_pieces_ $key>] = merge_pieces<$key, Coding>;
        }
        $(
            instance! {
                pub [<radix_ $name>] = radix_sort<$key, u32, $pairs, $leaf, $tile, $moved>;
                pub [<sort_tiny_ $name>] = sort_tiny<$key, u32, $pairs>;
                pub [<sort_listed_ $name>] = sort_listed<$key, u32, $pairs, $listed>;
                pub [<sort_order_ $name>] = order_tiles<$key, u32, $pairs, $threads, $rows, $registers>;
                pub [<sort_leaves_ $name>] =
                    sort_leaves<$key, u32, $pairs, $leaf_threads, $leaf_rows, $leaf_registers>;
            }

            #[cfg(not(target_os = "cuda"))]
            impl Instances<u32, $pairs> for $key {
                fn kernels() -> Kernels<$key, u32> {
                    Kernels {
                        radix: [<radix_ $name>](),
                        tiny: [<sort_tiny_ $name>](),
                        listed: [<sort_listed_ $name>](),
                        choose: [<sort_choose_ $key>](),
                        check: [<sort_check_ $key>](),
                        order: [<sort_order_ $name>](),
                        sums: [<sort_sums_ $key>](),
                        leaves: [<sort_leaves_ $name>](),
                        merge: [<merge_pieces_ $key>](),
                        leaf_items: $leaf,
                        tile_items: $tile,
                        listed_items: $listed,
                        order_shape: Shape { threads: $threads, rows: $rows },
                        leaf_shape: Shape { threads: $leaf_threads, rows: $leaf_rows },
                    }
                }
            }
        )*
    )*}};
}

// The radix kernel's and the listed segments' items for each thread, then a long sort's threads,
// items and registers. Each fits in the 64 KiB of shared memory that sm_75 has.
instances! {
    u32 {
        keys_32: pairs false, leaf 19, tile 16, moved 8, listed 15,
            order 512 x 16 in 64, leaves 256 x 21 in 64;
        pairs_32: pairs true, leaf 11, tile 10, moved 6, listed 11,
            order 256 x 22 in 128, leaves 512 x 11 in 64;
    }
    u64 {
        keys_64: pairs false, leaf 11, tile 10, moved 6, listed 11,
            order 256 x 20 in 128, leaves 256 x 13 in 64;
        pairs_64: pairs true, leaf 7, tile 6, moved 4, listed 7,
            order 256 x 14 in 128, leaves 512 x 7 in 64;
    }
}
