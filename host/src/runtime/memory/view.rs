use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use super::{Access, Allocation, Claim, Touch};
use crate::runtime::stream::Queue;
use crate::{DeviceCopy, Pod, Result, Stream};

/// Part of a buffer, to read. It goes wherever `&Buffer` does.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    pub(super) allocation: &'a Arc<Allocation>,
    pub(super) address: u64,
    len: usize,
    elements: PhantomData<&'a [T]>,
}

/// Part of a buffer, to write. It goes wherever `&mut Buffer` does.
pub struct ViewMut<'a, T> {
    pub(super) view: View<'a, T>,
    exclusive: PhantomData<&'a mut [T]>,
}

impl<'a, T: DeviceCopy> View<'a, T> {
    pub(super) fn whole(allocation: &'a Arc<Allocation>, len: usize) -> Self {
        // A Rust slice is aligned and not null, even when it is empty.
        let address = allocation.address.max(align_of::<T>() as u64);
        Self { allocation, address, len, elements: PhantomData }
    }

    /// How many elements it has.
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The largest power of two that divides its address, in bytes.
    pub fn alignment(self) -> usize {
        1 << self.address.trailing_zeros()
    }

    /// The elements in `range`. Panics if it is out of bounds.
    #[track_caller]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        // A slice of `()` takes no memory, and checks the range with the usual messages. Given a
        // pair of bounds, it would name a line of `core` and not the caller's.
        let len = [(); usize::MAX][..self.len][start..end].len();
        Self { address: self.address + (start * size_of::<T>()) as u64, len, ..self }
    }

    /// Runs of `len` elements, the last perhaps shorter. Panics if `len` is 0.
    #[track_caller]
    pub fn chunks(self, len: usize) -> impl ExactSizeIterator<Item = Self> {
        assert!(len > 0, "a chunk needs at least one element");
        (0..self.len).step_by(len).map(move |at| self.slice(at..at + len.min(self.len - at)))
    }

    /// Its address, once `stream` waits for the work that writes it. Queue the work that reads
    /// it on that stream, with any library, before the borrow ends or a graph that writes it is
    /// replayed.
    pub fn address_on(self, stream: &Stream) -> Result<u64> {
        self.lend(stream, Access::Read)
    }

    fn lend(self, stream: &Stream, access: Access) -> Result<u64> {
        self.allocation.check_reach(&stream.queue)?;
        self.allocation.lend(&stream.queue, self.touch(access)).map(|()| self.address)
    }

    /// Lets `stream` read it.
    #[inline]
    pub(crate) fn claim(self, stream: &Stream) -> Result<Claim<'a>> {
        self.allocation.check_reach(&stream.queue)?;
        self.claim_anywhere(&stream.queue, Access::Read)
    }

    /// For a copy, which may be between GPUs. Writing takes a view from an exclusive borrow.
    #[inline]
    pub(super) fn claim_anywhere(self, queue: &Arc<Queue>, access: Access) -> Result<Claim<'a>> {
        self.allocation.claim(queue, self.touch(access), self.len)
    }

    pub(super) fn touch(self, access: Access) -> Touch {
        Touch { start: self.address, end: self.address + self.bytes() as u64, access }
    }

    pub(super) fn bytes(self) -> usize {
        self.len * size_of::<T>()
    }
}

impl<'a, T: DeviceCopy + Pod> View<'a, T> {
    /// The same bytes as another plain type, whose size must divide this one's, with no more
    /// alignment.
    pub fn cast<U: DeviceCopy + Pod>(self) -> View<'a, U> {
        const {
            assert!(
                size_of::<T>().is_multiple_of(size_of::<U>()) && align_of::<U>() <= align_of::<T>(),
                "cast to a type whose size divides this one's, with no more alignment"
            );
        };
        let Self { allocation, address, len, .. } = self;
        let len = len * size_of::<T>().checked_div(size_of::<U>()).unwrap_or(1);
        View { allocation, address, len, elements: PhantomData }
    }
}

impl<'a, T: DeviceCopy + Pod> ViewMut<'a, T> {
    /// The same bytes as another plain type, which must have the same size and no more alignment.
    pub fn cast<U: DeviceCopy + Pod>(self) -> ViewMut<'a, U> {
        const {
            assert!(
                size_of::<U>() == size_of::<T>() && align_of::<U>() <= align_of::<T>(),
                "cast to a type of the same size, and no more alignment"
            );
        };
        ViewMut::new(self.view.cast())
    }
}

impl<'a, T: DeviceCopy> ViewMut<'a, T> {
    /// `view` comes from an exclusive borrow.
    pub(super) fn new(view: View<'a, T>) -> Self {
        Self { view, exclusive: PhantomData }
    }

    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.view.len
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.view.is_empty()
    }

    /// The elements in `range`, to read. Panics if it is out of bounds.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
        self.view.slice(range)
    }

    /// The elements in `range`, to write. Panics if it is out of bounds.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        ViewMut::new(self.view.slice(range))
    }

    /// Its address, once `stream` waits for all other work on it. Queue the work that writes it,
    /// on that stream, with any library, before the borrow ends or a graph that uses it is
    /// replayed.
    pub fn address_on(&mut self, stream: &Stream) -> Result<u64> {
        self.view.lend(stream, Access::Write)
    }

    /// The elements before `mid` and the rest, to write independently. Panics if `mid` is past
    /// the end.
    #[track_caller]
    pub fn split_at(self, mid: usize) -> (Self, Self) {
        (Self::new(self.view.slice(..mid)), Self::new(self.view.slice(mid..)))
    }

    /// Runs of `len` elements, the last perhaps shorter, to write independently. Panics if `len`
    /// is 0.
    #[track_caller]
    pub fn chunks(self, len: usize) -> impl ExactSizeIterator<Item = Self> {
        self.view.chunks(len).map(Self::new)
    }

    /// Lets `stream` write it.
    #[inline]
    pub(crate) fn claim(self, stream: &Stream) -> Result<Claim<'a>> {
        self.view.allocation.check_reach(&stream.queue)?;
        self.view.claim_anywhere(&stream.queue, Access::Write)
    }
}

impl<'a, T: DeviceCopy> From<&'a mut ViewMut<'_, T>> for ViewMut<'a, T> {
    fn from(view: &'a mut ViewMut<'_, T>) -> Self {
        Self::new(view.view)
    }
}

impl<'a, T: DeviceCopy> From<&'a ViewMut<'_, T>> for View<'a, T> {
    fn from(view: &'a ViewMut<'_, T>) -> Self {
        view.view
    }
}
