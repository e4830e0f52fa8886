//! Hands a checked launch to the driver.

use std::mem::MaybeUninit;
use std::ptr::null_mut;

use smallvec::SmallVec;
use warpsmith_driver::sys::{self, Handle, LaunchAttribute, LaunchConfig};

use super::args::ParamList;
use super::grid::Shape;
use crate::Result;
use crate::runtime::module::Function;
use crate::runtime::stream::Queue;

/// `CUlaunchAttributeID`s.
const COOPERATIVE: u32 = 2;
const PROGRAMMATIC_STREAM_SERIALIZATION: u32 = 6;

/// # Safety
///
/// `params` suits `function`, and `queue` has claimed the memory in it.
#[inline]
pub(super) unsafe fn submit(
    queue: &Queue,
    function: &Function,
    shape: &Shape,
    params: &mut ParamList,
) -> Result<()> {
    let mut attributes = SmallVec::<[LaunchAttribute; 4]>::new();
    if shape.is_cooperative {
        attributes.push(attribute(COOPERATIVE, &[1]));
    } else if function.bounds.overlap {
        attributes.push(attribute(PROGRAMMATIC_STREAM_SERIALIZATION, &[1]));
    }
    let config = shape.config(Handle(queue.raw().cast()), &mut attributes);
    let function = Handle(function.raw().cast());
    // SAFETY: the function is loaded and the shape checked; the rest is the caller's promise.
    queue.context.call(|| unsafe {
        sys::cuLaunchKernelEx(&raw const config, function, params.as_mut_ptr(), null_mut())
    })
}

impl Shape {
    #[inline]
    pub(super) fn config(
        &self,
        stream: Handle,
        attributes: &mut [LaunchAttribute],
    ) -> LaunchConfig {
        LaunchConfig {
            grid: self.blocks,
            block: self.block,
            shared: self.shared,
            stream,
            attribute_count: attributes.len() as u32,
            attributes: attributes.as_mut_ptr(),
        }
    }
}

/// An attribute whose value begins with `words`.
fn attribute(id: u32, words: &[u32]) -> LaunchAttribute {
    let value = std::array::from_fn(|at| MaybeUninit::new(words.get(at).copied().unwrap_or(0)));
    LaunchAttribute { id, padding: 0, value }
}
