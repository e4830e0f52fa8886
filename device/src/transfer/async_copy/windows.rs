//! A block's copies of one window after another from a strip of a matrix. The strip is checked
//! once, so a window costs little more than its copies.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::arch::{self, Arch};
use crate::transfer::address;
use crate::{Cells, block, ptx, unroll};

/// How a block copies [`Windows`] of `T`s.
pub trait Walk<T> {
    /// What one copy moves: a `T`, or a [`Wide<T>`](crate::Wide). One of under 4 bytes is copied
    /// at once.
    type Piece: Pod;
    /// The rows and columns of a window.
    const SHAPE: [usize; 2];
    /// Whether each window is below the one before. Otherwise it is to its right.
    const GOES_DOWN: bool;
    /// The threads that take neighbouring pieces of a row.
    const SIDE_BY_SIDE: usize;
    /// The elements from one row to the next, and from one column to the next, in shared memory.
    const STRIDES: [usize; 2];
}

/// One thread's share in copying a strip of a row-major matrix to shared memory, a window at a
/// time. The whole block makes the same calls. What lies outside the matrix becomes zero.
///
/// ```
/// # use warpsmith_device::prelude::*;
/// use warpsmith_device::async_copy::{self, Walk, Windows};
///
/// enum Transposing {}
///
/// impl Walk<f32> for Transposing {
///     type Piece = f32;
///     const SHAPE: [usize; 2] = [8, 8];
///     const GOES_DOWN: bool = true;
///     const SIDE_BY_SIDE: usize = 8;
///     const STRIDES: [usize; 2] = [1, 8];
/// }
///
/// #[kernel(block = 64)]
/// pub fn transpose_last_rows(x: &[f32], rows: u32, columns: u32, out: &Cells<f32>) {
///     let tile = shared!([f32; 64]);
///     Windows::<_, Transposing>::start_last(tile, x, columns, [rows, columns]);
///     async_copy::wait_all();
///     block().sync();
///     out.set(block().rank(), tile.get(block().rank()));
/// }
/// ```
#[repr(C)]
pub struct Windows<'a, T, W> {
    /// This thread's first piece of the next window, and its place in shared memory.
    source: *const T,
    place: u32,
    pitch: u32,
    /// The windows that are left, before the last.
    count: u32,
    /// How far the strip reaches sideways from this thread's piece.
    width: i32,
    walk: PhantomData<(&'a [T], W)>,
}

impl<'a, T: Pod, W: Walk<T>> Windows<'a, T, W> {
    /// The elements of a piece.
    const LEN: usize = {
        let (bytes, [rows, columns]) = (size_of::<W::Piece>(), W::SHAPE);
        assert!(
            bytes <= 16
                && align_of::<W::Piece>() == bytes
                && align_of::<T>() == size_of::<T>()
                && bytes >= size_of::<T>(),
            "copy pieces of up to 16 bytes that are aligned to their size and hold whole elements"
        );
        let len = bytes / size_of::<T>();
        assert!(
            len == 1 || (W::STRIDES[0].is_multiple_of(len) && W::STRIDES[1] == 1),
            "wide pieces cannot be transposed, and need aligned rows in shared memory"
        );
        assert!(
            0 < rows && rows <= 1024 && 0 < columns && columns <= 1024,
            "a window has from 1 to 1,024 rows and columns"
        );
        assert!(
            W::STRIDES[0] < 1 << 16 && W::STRIDES[1] < 1 << 16 && W::SIDE_BY_SIDE <= columns,
            "the strides or the threads of a row are too large"
        );
        assert!(
            columns.is_multiple_of(W::SIDE_BY_SIDE * len),
            "the threads must divide a row evenly"
        );
        len
    };
    const AXIS: usize = if W::GOES_DOWN { 0 } else { 1 };

    /// Takes the strip that starts at `from[0]`, in a matrix that has `[rows, columns]` from there
    /// on, and starts copying its last window. Only that one can be cut short, so a loop over the
    /// others has no need to ask.
    ///
    /// Panics if the strip is empty, if it or `to` is too short, misaligned for a piece or in the
    /// wrong kind of memory, or if the block's threads do not divide a window evenly.
    #[inline(always)]
    #[track_caller]
    pub fn start_last(to: &Cells<T>, from: &'a [T], pitch: u32, mut shape: [u32; 2]) -> Self {
        let (threads, along, across) = (block().size(), Self::AXIS, 1 - Self::AXIS);
        assert!(
            threads.is_multiple_of(W::SIDE_BY_SIDE)
                && W::SHAPE[0].is_multiple_of(threads / W::SIDE_BY_SIDE),
            "the threads of the block must divide a window evenly"
        );
        shape[across] = shape[across].min(W::SHAPE[across] as u32);
        let reach = shape[0].saturating_sub(1) as usize * pitch as usize + shape[1] as usize;
        let is_aligned = from.as_ptr().cast::<W::Piece>().is_aligned()
            & (pitch as usize).is_multiple_of(Self::LEN);
        assert!(
            (shape[0] > 0) & (shape[1] > 0) & (reach <= from.len()) & is_aligned,
            "the strip to copy is empty, out of bounds or misaligned"
        );
        address::require_global(from.as_ptr());

        let count = (shape[along] - 1) / W::SHAPE[along] as u32;
        shape[along] -= count * W::SHAPE[along] as u32;
        let thread = block().rank();
        let (top, left) = (thread / W::SIDE_BY_SIDE, thread % W::SIDE_BY_SIDE * Self::LEN);
        let inside = [shape[0] as i32 - top as i32, shape[1] as i32 - left as i32];
        let windows = Self {
            source: from.as_ptr().wrapping_add(top * pitch as usize + left),
            place: ((top * W::STRIDES[0] + left * W::STRIDES[1]) * size_of::<T>()) as u32,
            pitch,
            count,
            width: inside[across],
            walk: PhantomData,
        };
        let last = windows.source.wrapping_add(count as usize * windows.step());
        // SAFETY: `count` whole windows lie before the last, of which `inside` has been checked.
        unsafe { windows.start(to, last, inside.map(Some), [0, 1]) };
        windows
    }

    /// Starts one of several `parts` of the copy of the current window, which at first is the
    /// strip's first. From the last window on it gives zeros. It checks `to` as
    /// [`start_last`](Self::start_last) does.
    ///
    /// A warp's loads from shared memory queue behind its copies, so spread the parts over the work.
    #[inline(always)]
    #[track_caller]
    pub fn start_part(&self, to: &Cells<T>, part: u32, parts: u32) {
        assert!(part < parts && parts as usize <= W::SHAPE[0], "a window has no such part");
        let mut inside = [Some(if self.count > 0 { self.width } else { 0 }); 2];
        inside[Self::AXIS] = None;
        // SAFETY: if `count` is not 0, the strip goes on past this window. Otherwise nothing is read.
        unsafe { self.start(to, self.source, inside, [part, parts]) };
    }

    /// Moves on to the next window.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.source = self.source.wrapping_add(self.step());
        self.count = self.count.saturating_sub(1);
    }

    /// The elements from one window to the next.
    #[inline(always)]
    fn step(&self) -> usize {
        if W::GOES_DOWN { W::SHAPE[0] * self.pitch as usize } else { W::SHAPE[1] }
    }

    /// # Safety
    ///
    /// `source` is this thread's first piece of a window, and the strip has the rows and columns
    /// `inside` from there on, or all of them. `part` is below `parts`.
    #[inline(always)]
    #[track_caller]
    unsafe fn start(
        &self,
        to: &Cells<T>,
        source: *const T,
        inside: [Option<i32>; 2],
        [part, parts]: [u32; 2],
    ) {
        let ([rows, columns], [row_stride, column_stride]) = (W::SHAPE, W::STRIDES);
        address::in_shared(to.as_ptr());
        assert!(
            (rows - 1) * row_stride + (columns - 1) * column_stride < to.len()
                && (Self::LEN == 1 || to.as_ptr().addr().is_multiple_of(size_of::<W::Piece>())),
            "the destination of a window is too short or misaligned"
        );
        let (step, width) = (block().size() / W::SIDE_BY_SIDE, W::SIDE_BY_SIDE * Self::LEN);
        let (downs, each) = (rows / step, (rows / step).div_ceil(parts as usize));
        // What depends on the part is reckoned once and in 32 bits, in case it is not a constant.
        let skipped = part * (each * step) as u32;
        let rows_inside = inside[0].map(|rows| rows - skipped as i32);
        let place = self.place + skipped * (row_stride * size_of::<T>()) as u32;
        let mut source = source.wrapping_add(skipped as usize * self.pitch as usize);
        for down in 0..each {
            unroll!();
            if !downs.is_multiple_of(parts as usize) && part as usize * each + down >= downs {
                break;
            }
            for across in 0..columns / width {
                unroll!();
                let (row, column, len) = (down * step, across * width, Self::LEN as i32);
                let present = match [rows_inside, inside[1]] {
                    [Some(rows), _] if row as i32 >= rows => 0,
                    [_, Some(columns)] => (columns - column as i32).clamp(0, len),
                    _ => len,
                };
                // compute-sanitizer takes a copy that is cut short for a whole one, and the strip's
                // last piece may end with its buffer.
                let is_final = rows_inside == Some(row as i32 + 1) && present % len != 0;
                let offset = row * row_stride + column * column_stride;
                // SAFETY: the piece is aligned and inside `to`, and its elements that are present
                // are inside the strip.
                unsafe {
                    let to = to.as_ptr().byte_add(place as usize).add(offset);
                    Self::start_piece(to, source.wrapping_add(column), present as usize, is_final);
                }
            }
            source = source.wrapping_add(step * self.pitch as usize);
        }
    }

    /// # Safety
    ///
    /// Both are aligned for a piece. `to` is one in shared cells, and `from` has `present` elements
    /// of one in global memory.
    #[inline(always)]
    unsafe fn start_piece(to: *mut T, from: *const T, present: usize, is_at_once: bool) {
        macro_rules! copy {
            ($cache:literal) => {
                ptx!(
                    concat!("cp.async.", $cache, ".shared.global.L2::128B [{}], [{}], {}, {};"),
                    in(reg32) crate::intrinsics::shared_address(to.cast()), in(reg64) from,
                    const size_of::<W::Piece>(), in(reg32) (present * size_of::<T>()) as u32,
                )
            };
        }
        // SAFETY: the caller's promise.
        unsafe {
            if is_at_once || size_of::<W::Piece>() < 4 || !arch::has(Arch::SM_80) {
                let mut piece = W::Piece::zeroed();
                if present == Self::LEN {
                    piece = from.cast::<W::Piece>().read();
                }
                to.cast::<W::Piece>().write(piece);
                for i in 0..present % Self::LEN {
                    unroll!(1);
                    to.add(i).write(from.add(i).read());
                }
            } else if size_of::<W::Piece>() == 16 {
                copy!("cg")
            } else {
                copy!("ca")
            }
        }
    }
}
