//! Memory that both the host and kernels can address.

use std::ops::{Deref, DerefMut};
use std::ptr::{NonNull, null_mut, with_exposed_provenance_mut};

use cust::sys;

use super::allocation::in_whole_words;
use super::buffer::bytes_for;
use super::{Access, Allocation, Buffer, Source, View};
use crate::{DeviceCopy, Error, Result, Stream, Zeroable};

/// Marks a [`Buffer`] in the host's memory, pinned and mapped into every GPU.
pub enum Pinned {}

/// Marks a [`Buffer`] whose pages move to the host or GPU that touches them.
pub enum Unified {}

/// [`Pinned`] or [`Unified`].
pub trait HostVisible: sealed::Sealed {}

impl HostVisible for Pinned {}
impl HostVisible for Unified {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Pinned {}
    impl Sealed for super::Unified {}
}

/// The device number that stands for the host.
const CPU: i32 = -1;

impl Stream {
    /// `len` zeros in pinned host memory.
    ///
    /// [`copy`](Self::copy) moves them at the full speed of the bus, without blocking the host. A
    /// kernel can also take the buffer itself, and then reaches over the bus for each access.
    /// Pinning is slow, and so is dropping, which waits for the GPU: make such buffers once.
    ///
    /// ```
    /// # let gpu = warpsmith::Gpu::open()?;
    /// let (mut staged, mut on_gpu) = (gpu.pinned(3)?, gpu.zeros(3)?);
    /// staged.host_mut()?.copy_from_slice(&[1, 2, 3]);
    /// gpu.copy(&staged, &mut on_gpu)?; // returns at once
    /// staged.host_mut()?.fill(0); // waits for the copy
    /// assert_eq!(on_gpu.to_vec()?, [1, 2, 3]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn pinned<T: DeviceCopy + Zeroable>(&self, len: usize) -> Result<Buffer<T, Pinned>> {
        // With unified addressing, which every supported system has, the two addresses are one.
        let flags = sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP;
        let allocate = |bytes| {
            // SAFETY: the call only writes the pointer.
            let allocate = |at| unsafe { sys::cuMemHostAlloc(at, bytes, flags) };
            Ok(self.queue.context.create(null_mut(), allocate)?.expose_provenance() as u64)
        };
        // SAFETY: the memory is new, and pinned.
        unsafe { self.host_zeros(len, Source::Pinned, allocate) }
    }

    /// `len` zeros in unified memory, which may be more than the GPU holds.
    ///
    /// It fails where the host cannot use such memory while kernels run, as under WSL.
    ///
    /// ```
    /// # let gpu = warpsmith::Gpu::open()?;
    /// let mut shared = gpu.unified(3)?;
    /// shared.host_mut()?[0] = 1;
    /// gpu.prefetch(&shared)?;
    /// gpu.fill(shared.slice_mut(1..), 7)?;
    /// assert_eq!(*shared.host()?, [1, 7, 7]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn unified<T: DeviceCopy + Zeroable>(&self, len: usize) -> Result<Buffer<T, Unified>> {
        let context = &self.queue.context;
        if !context.properties.has_unified_memory {
            let action = "share unified memory with a running host; use `pinned`".to_owned();
            return Err(Error::Unsupported { ordinal: context.ordinal(), action });
        }
        let flags = sys::CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32;
        // SAFETY: the call only writes the address.
        let allocate =
            |bytes| context.create(0, |at| unsafe { sys::cuMemAllocManaged(at, bytes, flags) });
        // SAFETY: the memory is new, and unified.
        unsafe { self.host_zeros(len, Source::Unified, allocate) }
    }

    /// Queues a move of a unified buffer's pages to this GPU, which saves a kernel their faults.
    pub fn prefetch<T: DeviceCopy>(&self, buffer: &Buffer<T, Unified>) -> Result<()> {
        self.move_pages(buffer.into(), self.queue.context.ordinal() as i32)
    }

    /// Queues a move of a unified buffer's pages to the host.
    pub fn prefetch_to_host<T: DeviceCopy>(&self, buffer: &Buffer<T, Unified>) -> Result<()> {
        self.move_pages(buffer.into(), CPU)
    }

    fn move_pages<T: DeviceCopy>(&self, view: View<T>, device: i32) -> Result<()> {
        self.queue.refuse_in_capture("prefetch")?;
        let (claim, bytes) = (view.claim(self)?, view.bytes());
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the range is unified memory, which this stream has claimed.
        self.queue.context.call(|| unsafe {
            sys::cuMemPrefetchAsync(claim.address, bytes, device, self.as_raw())
        })
    }

    /// # Safety
    ///
    /// `allocate` gives new memory of that many bytes, of the kind that `source` and `M` say.
    unsafe fn host_zeros<T: DeviceCopy + Zeroable, M>(
        &self,
        len: usize,
        source: Source,
        allocate: impl FnOnce(usize) -> Result<u64>,
    ) -> Result<Buffer<T, M>> {
        let bytes = bytes_for::<T>(len)?;
        if bytes > host_memory().saturating_add(self.properties().memory) {
            return Err(Error::HostOutOfMemory { bytes, total: host_memory() });
        }
        let address = if bytes == 0 { 0 } else { allocate(in_whole_words(bytes))? };
        let allocation = Allocation::new(self.queue.live(), address, bytes, source)?;
        // SAFETY: the host can write the new memory, and zeros are a valid `T`.
        unsafe {
            with_exposed_provenance_mut::<u8>(address as usize).write_bytes(0, bytes);
            Ok(Buffer::new(allocation, len))
        }
    }
}

fn host_memory() -> usize {
    // SAFETY: the calls only return numbers.
    let [pages, size] =
        unsafe { [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| libc::sysconf(name)) };
    (pages as usize).saturating_mul(size as usize)
}

impl<T: DeviceCopy, M: HostVisible> Buffer<T, M> {
    /// Waits for the work that writes it, and lends its elements to the host.
    ///
    /// No stream can write it until the view is gone:
    ///
    /// ```compile_fail,E0502
    /// # let gpu = warpsmith::Gpu::open()?;
    /// let mut buffer = gpu.pinned::<u32>(1)?;
    /// let view = buffer.host()?;
    /// gpu.fill(&mut buffer, 1)?;
    /// println!("{}", view[0]);
    /// # warpsmith::Result::<()>::Ok(())
    /// ```
    pub fn host(&self) -> Result<HostRef<'_, T>> {
        let (loan, start) = self.lend_to_host(Access::Read)?;
        Ok(HostRef { elements: NonNull::slice_from_raw_parts(start, self.len()), _loan: loan })
    }

    /// Waits for all work on it, and lends its elements to the host to change.
    pub fn host_mut(&mut self) -> Result<HostMut<'_, T>> {
        let (loan, start) = self.lend_to_host(Access::Write)?;
        Ok(HostMut(HostRef {
            elements: NonNull::slice_from_raw_parts(start, self.len()),
            _loan: loan,
        }))
    }

    fn lend_to_host(&self, access: Access) -> Result<(Loan<'_>, NonNull<T>)> {
        let allocation = &*self.allocation;
        if access == Access::Read {
            allocation.refuse_if_captured()?;
        }
        let mut uses = allocation.uses();
        uses.wait_on_host(allocation.whole(access))?;
        uses.watch();
        uses.host_views[access as usize] += 1;
        let start = NonNull::new(with_exposed_provenance_mut(allocation.address as usize));
        Ok((Loan { allocation, access }, start.unwrap_or(NonNull::dangling())))
    }
}

/// Keeps graphs off the memory. The borrow of the buffer keeps everything else off.
struct Loan<'a> {
    allocation: &'a Allocation,
    access: Access,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.allocation.uses().host_views[self.access as usize] -= 1;
    }
}

/// A buffer's elements as a slice. While it lives, a graph that writes them refuses to replay.
pub struct HostRef<'a, T> {
    // Not a reference, which would have to stay valid after the loan ends inside `drop`.
    elements: NonNull<[T]>,
    _loan: Loan<'a>,
}

/// A buffer's elements as a mutable slice. While it lives, a graph that uses them refuses to replay.
pub struct HostMut<'a, T>(HostRef<'a, T>);

// SAFETY: it is a `&[T]`, or inside a `HostMut` a `&mut [T]`.
unsafe impl<T: Send + Sync> Send for HostRef<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for HostRef<'_, T> {}

impl<T> Deref for HostRef<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: earlier writes have ended, and the loan and the borrow keep new ones off.
        unsafe { self.elements.as_ref() }
    }
}

impl<T> Deref for HostMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for HostMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: all earlier work has ended, and the loan and the exclusive borrow keep new off.
        unsafe { self.0.elements.as_mut() }
    }
}
