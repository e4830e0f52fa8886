//! Where the elements of a batch of matrices lie in a buffer.

use warpsmith::DeviceCopy;

/// The bytes of the widest access.
pub(super) const WIDE: usize = 16;

/// A batch of row-major matrices, which a product may see transposed. Distances are in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
#[repr(C)]
pub struct Layout {
    /// The rows and columns of one matrix as it lies in memory.
    pub stored: [usize; 2],
    /// From one stored row to the next: BLAS's leading dimension.
    pub pitch: usize,
    /// How many matrices there are.
    pub batches: usize,
    /// From one matrix to the next.
    pub batch_stride: usize,
    /// Whether the product sees the stored rows as columns.
    pub is_transposed: bool,
}

impl Layout {
    /// One matrix with no gaps.
    pub fn dense(stored: [usize; 2]) -> Self {
        Self { stored, pitch: stored[1], batches: 1, batch_stride: 0, is_transposed: false }
    }

    /// The rows and columns that the product sees.
    #[inline(always)]
    pub fn shape(self) -> [usize; 2] {
        self.turn(self.stored)
    }

    /// The distances to the next row and to the next column that the product sees.
    #[inline(always)]
    pub fn strides(self) -> [usize; 2] {
        self.turn([self.pitch, 1])
    }

    /// The place in the buffer of an element that the product sees.
    #[inline(always)]
    pub fn index(self, batch: usize, at: [usize; 2]) -> usize {
        let [row, column] = self.turn(at);
        batch * self.batch_stride + row * self.pitch + column
    }

    /// The same elements, with rows for columns.
    #[inline(always)]
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }
    }

    /// Whether every stored row starts on a multiple of 16 bytes, in a kernel's `buffer`.
    #[inline(always)]
    pub(super) fn is_aligned<T>(self, buffer: &[T]) -> bool {
        buffer.as_ptr().addr().is_multiple_of(WIDE) && self.keeps_alignment::<T>()
    }

    /// Whether all stored rows are multiples of 16 bytes apart.
    #[inline(always)]
    pub(super) fn keeps_alignment<T>(self) -> bool {
        (self.pitch | self.batch_stride).is_multiple_of(WIDE / size_of::<T>())
    }

    #[inline(always)]
    fn turn(self, [first, second]: [usize; 2]) -> [usize; 2] {
        if self.is_transposed { [second, first] } else { [first, second] }
    }
}
