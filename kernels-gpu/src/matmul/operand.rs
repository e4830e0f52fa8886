//! Buffers as the matrices of a product.

use warpsmith::{DeviceCopy, Error, Result, View, ViewMut};

use super::Layout;
use super::layout::WIDE;

/// Extents and pitches are below this, so that kernels can count in 32 bits.
const LIMIT: usize = 1 << 31;

/// A [`View`] or [`ViewMut`] as a batch of matrices. The call that takes it checks it.
#[derive(Clone, Copy)]
#[must_use]
pub struct Operand<V> {
    /// The memory, from the first element on. It may be longer than the matrices need.
    pub view: V,
    /// Where the elements lie.
    pub layout: Layout,
}

/// `A` or `B`.
pub type Input<'a, T> = Operand<View<'a, T>>;

/// `C`.
pub type Output<'a, T> = Operand<ViewMut<'a, T>>;

/// Makes an [`Input`] of a buffer or view.
pub trait AsMatrix<'a, T: 'a>: Into<View<'a, T>> {
    /// One row-major matrix of `[rows, columns]`.
    fn matrix(self, shape: [usize; 2]) -> Input<'a, T> {
        Operand { view: self.into(), layout: Layout::dense(shape) }
    }
}

impl<'a, T: 'a, V: Into<View<'a, T>>> AsMatrix<'a, T> for V {}

/// Makes an [`Output`] of a buffer or mutable view.
pub trait AsMatrixMut<'a, T: 'a>: Into<ViewMut<'a, T>> {
    /// One row-major matrix of `[rows, columns]`.
    fn matrix_mut(self, shape: [usize; 2]) -> Output<'a, T> {
        Operand { view: self.into(), layout: Layout::dense(shape) }
    }
}

impl<'a, T: 'a, V: Into<ViewMut<'a, T>>> AsMatrixMut<'a, T> for V {}

impl<V> Operand<V> {
    /// Sets the elements from one stored row to the next: BLAS's leading dimension.
    pub fn pitch(mut self, pitch: usize) -> Self {
        self.layout.pitch = pitch;
        self
    }

    /// Makes it `count` matrices, which start `stride` elements apart. An input that is one matrix
    /// serves the whole batch.
    pub fn batched(mut self, count: usize, stride: usize) -> Self {
        (self.layout.batches, self.layout.batch_stride) =
            (count, if count > 1 { stride } else { 0 });
        self
    }
}

impl<T: DeviceCopy> Input<'_, T> {
    /// The transpose of each matrix. Nothing is copied.
    pub fn transposed(self) -> Self {
        Self { layout: self.layout.transposed(), ..self }
    }

    /// Whether every stored row starts on a multiple of 16 bytes.
    pub fn is_aligned(self) -> bool {
        self.view.alignment() >= WIDE && self.layout.keeps_alignment::<T>()
    }
}

pub(super) fn refuse<T>(reason: String) -> Result<T> {
    Err(Error::BadInput { action: "multiply", reason })
}

/// How far `count` pieces of `len` elements reach when they start `stride` apart.
fn span(count: usize, stride: usize, len: usize) -> usize {
    if count == 0 || len == 0 { 0 } else { (count - 1).saturating_mul(stride).saturating_add(len) }
}

impl Layout {
    /// Fails unless the matrices called `name` lie within `len` elements.
    pub(super) fn check(self, name: &str, len: usize) -> Result<()> {
        let Self { stored: [rows, columns], pitch, batches, batch_stride, .. } = self;
        let needed = span(batches, batch_stride, span(rows, pitch, columns));
        if [rows, columns, pitch, batches].iter().any(|&extent| extent >= LIMIT) {
            refuse(format!("`{name}` is {self}, and each of those must be below 2^31"))
        } else if pitch < columns {
            refuse(format!("`{name}` has rows of {columns} elements that start only {pitch} apart"))
        } else if needed > len {
            refuse(format!("`{name}` has {len} elements, and needs {needed} to be {self}"))
        } else {
            Ok(())
        }
    }

    /// Whether the matrices lie one after another, or side by side within the pitch.
    pub(super) fn are_apart(self) -> bool {
        let Self { stored: [rows, columns], pitch, batches, batch_stride, .. } = self;
        batches <= 1
            || batch_stride >= span(rows, pitch, columns)
            || (batch_stride >= columns && span(batches, batch_stride, columns) <= pitch)
    }
}

impl std::fmt::Display for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [rows, columns] = self.shape();
        write!(f, "{rows} by {columns}")?;
        if self.is_transposed {
            write!(f, " once transposed")?;
        }
        if self.pitch != self.stored[1] {
            write!(f, " with a pitch of {}", self.pitch)?;
        }
        if self.batches != 1 {
            write!(f, " in a batch of {}, {} apart", self.batches, self.batch_stride)?;
        }
        Ok(())
    }
}
