//! Moves a few consecutive elements at once, with one bounds check.

use core::mem::MaybeUninit;
use core::sync::atomic::{Ordering, compiler_fence};

use bytemuck::Pod;

use super::shaped::Storage;
use super::{Cells, aligned};
use crate::group::opaque;
use crate::runtime::panic_with_values;
use crate::words::freeze;

/// Reads runs from a slice or [`Cells`].
///
/// ```
/// # use warpsmith_device::prelude::*;
/// # fn example(x: &[f32], out: &Cells<f32>) {
/// let [a, b, c, d] = x.get_run(4 * grid().rank());
/// out.set_run(4 * grid().rank(), [d, c, b, a]);
/// # }
/// ```
pub trait Runs: Storage<Element: Pod> {
    /// The `N` elements from `first` on, in accesses of up to 128 bits if their address allows.
    /// Panics if they are out of bounds.
    #[inline(always)]
    #[track_caller]
    fn get_run<const N: usize>(&self, first: usize) -> [Self::Element; N] {
        let at = address_of_run::<Self, N>(self, first).cast::<MaybeUninit<Self::Element>>();
        // SAFETY: the run is in bounds, and aligned for the access; a race is as in `Cells::get`.
        let run = unsafe {
            if aligned::is_aligned::<_, N>(at) {
                aligned::read(at)
            } else {
                apart(at, |at| at.cast::<[_; N]>().read())
            }
        };
        run.map(freeze)
    }
}

impl<S: Storage<Element: Pod> + ?Sized> Runs for S {}

impl<T: Pod> Cells<T> {
    /// The reverse of [`get_run`](Runs::get_run).
    #[inline(always)]
    #[track_caller]
    pub fn set_run<const N: usize>(&self, first: usize, run: [T; N]) {
        let at = address_of_run::<Self, N>(self, first);
        // SAFETY: as in `get_run`, and cells may be written.
        unsafe {
            if aligned::is_aligned::<T, N>(at) {
                aligned::write(at, run)
            } else {
                apart(at, |at| at.cast::<[T; N]>().write(run))
            }
        }
    }
}

#[inline(always)]
#[track_caller]
fn address_of_run<S: Storage + ?Sized, const N: usize>(
    storage: &S,
    first: usize,
) -> *mut S::Element {
    let ((start, len), end) = (storage.raw_parts(), first.saturating_add(N));
    if end > len || first > len {
        panic_with_values("a run ends at {0}, past the length of {1}", end, len);
    }
    // SAFETY: `first` is in bounds.
    unsafe { start.add(first) }
}

/// Makes the narrow access. LLVM would merge the wide one into it: before the branch unless the
/// address is disguised, and after it unless something follows.
#[inline(always)]
fn apart<T, R>(at: *mut T, access: impl FnOnce(*mut T) -> R) -> R {
    let result = access(at.wrapping_add(opaque(0)));
    compiler_fence(Ordering::SeqCst);
    result
}
