//! What `#[kernel]` expands to under rust-cuda's rules, where the host passes bytes unchecked.

use core::marker::PhantomData;

use warpsmith_abi::{FloatMode, KernelRecord, ParamKind, ParamLayout};

use super::bounds::launch_bounds;
use super::param::layout;

/// `<Probe<T>>::IS_COPY` tells whether a concrete type is `Copy`, with [`NotCopy`] in scope.
pub struct Probe<T>(PhantomData<T>);

impl<T: Copy> Probe<T> {
    pub const IS_COPY: bool = true;
}

/// The answer where the inherent constant does not apply.
pub trait NotCopy {
    const IS_COPY: bool = false;
}

impl<T> NotCopy for Probe<T> {}

pub const fn by_value<T>() -> ParamLayout {
    layout::<T>(ParamKind::Value, 0)
}

pub const fn by_address<T>(has_len: bool, is_read_only: bool) -> ParamLayout {
    let kind = if is_read_only { ParamKind::Slice } else { ParamKind::Pointer };
    ParamLayout { extents: has_len as u32, ..layout::<T>(kind, 0) }
}

// The entry lays a view out as an address and then a length, and `argument` reads it as a slice.
const _: () = {
    // SAFETY: a slice pointer is two words; were they the other way round, this would not compile.
    let slice: *const [u8] = unsafe { core::mem::transmute([0usize, 7]) };
    assert!(slice.len() == 7);
};

/// # Safety
///
/// `arguments` is a kernel's list of parameters, and the host passed a `T` for this one.
#[inline(always)]
pub unsafe fn argument<T: Copy>(arguments: *const *const u8, index: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { arguments.add(index).read().cast::<T>().read() }
}

pub const fn record(
    run: unsafe fn(*const *const u8),
    path: &'static str,
    declarations: &'static str,
    params: &'static [ParamLayout],
) -> KernelRecord {
    let bounds = launch_bounds(None, None, None, None, None, None, false);
    KernelRecord { run, path, declarations, params, bounds, float_mode: FloatMode::Strict }
}
