//! Copies matrices so that every row starts on a multiple of 16 bytes.

use warpsmith::Zeroable;
use warpsmith::prelude::*;

use super::{Layout, Scalar};

impl Layout {
    /// The layout of an aligned copy, and its length. Long rows start on a line of the cache.
    #[inline(always)]
    pub(super) fn aligned<T: Scalar>(self) -> (Self, usize) {
        const LINE: usize = 128;
        let [rows, columns] = self.stored;
        let per_line = LINE / size_of::<T>();
        let pitch = match columns > 8 * per_line {
            true => columns.next_multiple_of(per_line),
            false => columns.next_multiple_of(T::LANES),
        };
        let (batches, batch_stride) =
            if self.batch_stride == 0 { (1, 0) } else { (self.batches, rows * pitch) };
        (Self { pitch, batches, batch_stride, ..self }, batches.saturating_mul(rows * pitch))
    }
}

/// Copies `from` into the aligned form of its `layout`, 16 bytes a thread, and pads with zeros.
#[kernel(overlap)]
pub fn align_rows<T: Scalar>(layout: Layout, from: &[T], to: &Cells<T>) {
    let ([rows, columns], pitch) = (layout.stored, layout.aligned::<T>().0.pitch);
    let (to, first) = (to.as_wide().1, grid().rank() * T::LANES);
    if grid().rank() >= to.len() {
        return;
    }
    let (row, column) = (first / pitch, first % pitch);
    let source = row / rows * layout.batch_stride + row % rows * layout.pitch + column;
    let mut piece = [Wide::<T>::zeroed()];
    for (i, element) in bytemuck::cast_slice_mut(&mut piece).iter_mut().enumerate() {
        if (column + i < columns) & (source + i < from.len()) {
            *element = from[source + i];
        }
    }
    to.set(grid().rank(), piece[0]);
}
