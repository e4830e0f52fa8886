//! Running totals, in one pass and one launch.

pub mod kernels;
#[cfg(not(target_os = "cuda"))]
mod launch;

#[cfg(not(target_os = "cuda"))]
pub use launch::Scan;
use warpsmith::{Cells, Kernel};

use crate::Element;
use crate::chain::Board;
use crate::operator::{Operator, Sum};
use crate::tuning::{Sizes, Tuning};

/// The tiles of a scan.
pub const TUNING: Sizes<Tuning> = Sizes {
    short: Tuning { threads: 256, bytes_per_thread: 64, registers: 128 },
    long: Tuning { threads: 256, bytes_per_thread: 144, registers: 64 },
};

/// The kernel of a scan of `T`s by `O`.
pub type ScanKernel<T, O> =
    Kernel<(O, bool, &'static [T], &'static Cells<T>, &'static Board, usize)>;

/// An operator whose scan of `T`s has been compiled.
#[diagnostic::on_unimplemented(
    message = "no kernel scans `{T}` by `{Self}`",
    note = "make one with `warpsmith_kernels::scans!`"
)]
pub trait Scans<T: Element>: Operator<T> {
    /// The kernels, compiled for [`TUNING`].
    fn kernels() -> Sizes<ScanKernel<T, Self>>;
}

/// Compiles scans, each from a name for its kernels, an element of up to 128 bytes and an
/// [`Operator`]: `scans! { running_xor: u32, Xor; }`.
#[macro_export]
macro_rules! scans {
    ($($name:ident: $element:ty, $operator:ty;)*) => {$(
        impl $crate::scan::Scans<$element> for $operator {
            fn kernels() -> $crate::tuning::Sizes<$crate::scan::ScanKernel<$element, Self>> {
                $crate::__tuned_instances!($name = scan::scan<$element, $operator>)
            }
        }
    )*};
}

scans! {
    running_sum_u32: u32, Sum;
    running_sum_i32: i32, Sum;
    running_sum_u64: u64, Sum;
    running_sum_f32: f32, Sum;
    running_sum_f64: f64, Sum;
}
