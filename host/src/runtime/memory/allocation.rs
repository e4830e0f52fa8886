//! A block of memory, shared by its buffer and the graphs that use it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cust::sys;

use super::{Access, Touch, Uses};
use crate::runtime::context::{Context, lock};
use crate::runtime::stream::{Owner, Queue};
use crate::{Error, Result};

pub(crate) struct Allocation {
    /// 0 if it is empty.
    pub address: u64,
    pub bytes: usize,
    pub source: Source,
    /// The stream that it was made on.
    home: Arc<Queue>,
    uses: Mutex<Uses>,
}

/// Where memory came from, and so goes back to.
pub(crate) enum Source {
    Pool {
        block_bytes: usize,
    },
    Pinned,
    Unified,
    /// Device memory that another library frees when this is dropped.
    Adopted {
        _owner: Owner,
    },
}

/// A stream's leave to use a view. The work is queued before this is dropped.
pub struct Claim<'a> {
    pub(crate) address: u64,
    pub(crate) len: u64,
    allocation: &'a Allocation,
    touch: Touch,
    /// The stream, if the allocation wants to know when the work is queued.
    open_on: Option<Arc<Queue>>,
}

/// The card updates a narrow atomic through its whole word, and compute-sanitizer reports one that
/// ends past a buffer. The emulator knows better, and keeps the exact bounds.
#[inline]
pub(super) fn in_whole_words(bytes: usize) -> usize {
    match warpsmith_driver::backend() {
        Ok(crate::Backend::Emulator) => bytes,
        _ => bytes.next_multiple_of(4),
    }
}

impl Allocation {
    #[inline]
    pub fn from_pool(queue: &Arc<Queue>, bytes: usize) -> Result<Arc<Self>> {
        let (address, block_bytes) = if bytes == 0 {
            (0, 0)
        } else {
            queue.context.pool.allocate(queue, in_whole_words(bytes))?
        };
        Self::new(queue, address, bytes, Source::Pool { block_bytes })
    }

    /// Takes charge of memory that is ready after the work queued so far on `home`.
    #[inline]
    pub fn new(home: &Arc<Queue>, address: u64, bytes: usize, source: Source) -> Result<Arc<Self>> {
        let mut new = Self { address, bytes, source, home: home.clone(), uses: Mutex::default() };
        let (whole, is_on_device) = (new.whole(Access::Write), new.is_on_device());
        if is_on_device && bytes > 0 {
            new.uses.get_mut().expect("the lock is new").enter(home, whole, false)?;
        }
        Ok(Arc::new(new))
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.home.context
    }

    pub fn is_on_device(&self) -> bool {
        matches!(self.source, Source::Pool { .. } | Source::Adopted { .. })
    }

    pub fn whole(&self, access: Access) -> Touch {
        Touch { start: self.address, end: self.address + self.bytes as u64, access }
    }

    #[inline]
    pub fn uses(&self) -> MutexGuard<'_, Uses> {
        lock(&self.uses)
    }

    /// Fails unless kernels on `queue` can address it.
    #[inline]
    pub fn check_reach(&self, queue: &Queue) -> Result<()> {
        let is_shared = match self.source {
            Source::Pinned => true,
            Source::Unified => queue.context.properties.has_unified_memory,
            Source::Pool { .. } | Source::Adopted { .. } => false,
        };
        if is_shared || Arc::ptr_eq(self.context(), &queue.context) {
            return Ok(());
        }
        Err(Error::WrongDevice {
            buffer: self.context().ordinal(),
            stream: queue.context.ordinal(),
        })
    }

    /// Orders work that the runtime is about to put on `queue`, on `len` elements.
    #[inline]
    pub fn claim(
        self: &Arc<Self>,
        queue: &Arc<Queue>,
        touch: Touch,
        len: usize,
    ) -> Result<Claim<'_>> {
        let open_on = self.enter(queue, touch, true)?.then(|| queue.clone());
        Ok(Claim { address: touch.start, len: len as u64, allocation: self, touch, open_on })
    }

    /// Orders work that another library is about to put on `queue`.
    pub fn lend(self: &Arc<Self>, queue: &Arc<Queue>, touch: Touch) -> Result<()> {
        self.enter(queue, touch, false).map(drop)
    }

    #[inline]
    fn enter(self: &Arc<Self>, queue: &Arc<Queue>, touch: Touch, can_leave: bool) -> Result<bool> {
        if touch.is_empty() {
            return Ok(false);
        }
        if let Some(recording) = &queue.recording {
            recording.note(self, touch);
            return Ok(false);
        }
        self.uses().enter(queue, touch, can_leave)
    }

    /// The stream of its own GPU on which `touch` would wait least.
    pub fn nearest_stream(&self, touch: Touch) -> Arc<Queue> {
        nearest_stream(&self.uses(), &self.home, touch)
    }

    /// Fails if the host would miss writes that a capture has only recorded.
    pub fn refuse_if_captured(&self) -> Result<()> {
        match self.uses().capturing_writers {
            0 => Ok(()),
            _ => Err(Error::Capturing { action: "read a result on the host" }),
        }
    }
}

fn nearest_stream(uses: &Uses, home: &Arc<Queue>, touch: Touch) -> Arc<Queue> {
    let is_local = |queue: &&Arc<Queue>| Arc::ptr_eq(&queue.context, &home.context);
    uses.streams(touch).find(is_local).unwrap_or(home).clone()
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let (address, whole) = (self.address, self.whole(Access::Write));
        let uses = self.uses.get_mut().unwrap_or_else(PoisonError::into_inner);
        if whole.is_empty() {
            return;
        }
        if let Source::Pool { block_bytes } = self.source {
            let queue = nearest_stream(uses, &self.home, whole);
            // Waiting fails only in a dead context, and then the memory is better left alone.
            if uses.enter(&queue, whole, false).is_ok() {
                // SAFETY: the stream now comes after every use, and nothing can name it again.
                unsafe { queue.context.pool.free(&queue, address, block_bytes) };
            }
            return;
        }
        // A wait that fails is for a dead context, which runs nothing.
        let _ = uses.wait_on_host(whole);
        let context = &self.home.context;
        match self.source {
            // SAFETY: the work on it has ended, and nothing can name it again.
            Source::Pinned => context.release(|| unsafe { sys::cuMemFreeHost(address as _) }),
            // SAFETY: as above.
            Source::Unified => context.release(|| unsafe { sys::cuMemFree_v2(address) }),
            Source::Pool { .. } | Source::Adopted { .. } => {}
        }
    }
}

impl Claim<'_> {
    /// Ends a claim to write, whose work the host has seen finish.
    pub(super) fn finish(mut self) {
        if !self.touch.is_empty() {
            self.allocation.uses().forget(self.touch);
        }
        self.open_on = None;
    }
}

impl Drop for Claim<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(queue) = &self.open_on {
            self.allocation.uses().leave(queue, self.touch);
        }
    }
}
