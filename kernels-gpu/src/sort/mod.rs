//! Radix sorts of keys, pairs and segments, and a merge sort by a comparison.

mod digits;
mod gather;
mod instances;
mod kernels;
mod key;
#[cfg(not(target_os = "cuda"))]
mod launch;
mod levels;
#[doc(hidden)]
pub mod merge;
#[cfg(not(target_os = "cuda"))]
mod merge_launch;
mod merge_path;
mod network;
mod on_chip;
mod one_split;
#[doc(hidden)]
pub mod pieces;
mod scatter;
#[cfg(not(target_os = "cuda"))]
mod schedule;
mod segments;
mod stage;
mod tile;
mod work;

#[cfg(not(target_os = "cuda"))]
pub use launch::{Offset, Order, Sort, SortKey, Sorter};
pub use merge::Comparison;
#[cfg(not(target_os = "cuda"))]
pub use merge_launch::{HasMergeSort, MergeKernels, SortBy};

/// Compiles merge sorts, each from a name for its kernels, an element and a [`Comparison`].
///
/// ```
/// use warpsmith_kernels::sort::Comparison;
///
/// #[derive(Clone, Copy, warpsmith::DeviceCopy)]
/// pub struct NearestTo(pub f32);
///
/// impl Comparison<f32> for NearestTo {
///     fn less(&self, a: &f32, b: &f32) -> bool { (a - self.0).abs() < (b - self.0).abs() }
/// }
///
/// warpsmith_kernels::merge_sorts! { nearest: f32, NearestTo; }
/// ```
#[macro_export]
macro_rules! merge_sorts {
    ($($name:ident: $element:ty, $comparison:ty;)*) => {$(
        $crate::merge_sorts!(@ $name, $element, $comparison, sort_tiles find_heads merge_tiles);
    )*};
    (@ $name:ident, $element:ty, $comparison:ty, $($kernel:ident)*) => {$crate::__private::paste! {
        $crate::__private::instance! {$(
            [<$name _ $kernel>] = $crate::sort::merge::$kernel<
                $element, $comparison, { $crate::sort::merge::merge_items::<$element>() }
            >;
        )*
            [<$name _merge_pieces>] = $crate::sort::pieces::merge_pieces<$element, $comparison>;
        }

        #[cfg(not(target_os = "cuda"))]
        impl $crate::sort::HasMergeSort<$element> for $comparison {
            fn kernels() -> $crate::sort::MergeKernels<$element, Self> {
                $crate::sort::MergeKernels {
                    $($kernel: [<$name _ $kernel>](),)*
                    merge_pieces: [<$name _merge_pieces>](),
                }
            }
        }
    }};
}
