//! Products in which `C` is one column or one row. Each element of the matrix is read once.

use core::array::from_fn;
use core::ops::Range;

use warpsmith::Pod;
use warpsmith::prelude::*;

use super::destination::Destination;
use super::{Accumulator, Epilogue, Finish, Job, Layout, Position, Scalar};

/// The threads of a block.
pub(super) const THREADS: usize = 256;
/// The loads of the matrix that a thread has under way.
pub(super) const AT_ONCE: usize = 8;
/// The most elements in 16 bytes.
const MOST_LANES: usize = 8;

impl Job {
    /// Whether the vector is `A`, and not `B`.
    #[inline(always)]
    pub(super) fn has_row_vector(self) -> bool {
        self.c.stored[1] > 1
    }

    /// The matrix, with a row for each element of `C`, and the vector, as a column.
    #[inline(always)]
    pub(super) fn matrix_and_vector(self) -> (Layout, Layout) {
        if self.has_row_vector() {
            (self.b.transposed(), self.a.transposed())
        } else {
            (self.a, self.b)
        }
    }
}

/// The elements of a piece: a `T`, or a `Wide<T>`.
#[inline(always)]
fn elements<T: Pod, Piece: Pod>(piece: &Piece) -> &[T] {
    bytemuck::cast_slice(core::slice::from_ref(piece))
}

/// The elements from `first` on. A matrix with no elements may start outside its buffer.
#[inline(always)]
fn from_on<T>(elements: &[T], first: usize) -> &[T] {
    &elements[first.min(elements.len())..]
}

/// Reads with no branch, so that several loads can overlap.
#[inline(always)]
fn read_if<Piece: Pod>(is_wanted: bool, from: &[Piece], index: usize) -> Piece {
    if is_wanted & (index < from.len()) { from[index] } else { Piece::zeroed() }
}

/// A matrix times a vector. `job.pieces` has the blocks for each matrix, and the threads that lie
/// side by side on a stored row, which is a power of two.
#[kernel(block = THREADS)]
pub fn multiply_vector<T: Scalar, E: Epilogue<T>>(
    job: Job,
    finish: Finish<T::Sum, E>,
    a: &[T],
    b: &[T],
    c: &Cells<T>,
    extra: &[T],
    partials: &Cells<T::Sum>,
) {
    let (share, (layout, vector_layout)) = (job.share(job.pieces[0]), job.matrix_and_vector());
    let (matrix, vector) = if job.has_row_vector() { (b, a) } else { (a, b) };
    let [k, depth] = share.depth.map(|k| k as usize);
    let work = Work {
        matrix: from_on(matrix, layout.index(share.batch, [0, k])),
        pitch: layout.pitch,
        vector: from_on(vector, vector_layout.index(share.batch, [k, 0])),
        stride: vector_layout.strides()[0],
        outputs: layout.shape()[0],
        depth,
        team: 1 << job.pieces[1].trailing_zeros().min(THREADS.ilog2()),
        piece: share.piece as usize,
    };
    let (sums, is_aligned) = (shared!([T::Sum; THREADS * MOST_LANES]), layout.is_aligned(matrix));
    let [parts, outputs] = if !layout.is_transposed {
        work.dot_rows(is_aligned, sums)
    } else if is_aligned && work.outputs.is_multiple_of(T::LANES) {
        work.add_rows(work.matrix.as_wide().1, sums)
    } else {
        work.add_rows(work.matrix, sums)
    };
    block().sync();

    let to = Destination { job, split: share.split, finish, c, extra, partials };
    let first = work.piece * outputs;
    for output in (block().rank()..outputs.min(work.outputs - first)).step_by(THREADS) {
        let sum =
            (0..parts).fold(T::Sum::ZERO, |sum, part| sum + sums.get(part * outputs + output));
        let (row, column) =
            if job.has_row_vector() { (0, first + output) } else { (first + output, 0) };
        to.store(Position { batch: share.batch, row, column }, sum);
    }
}

/// The work of one block. Both ways to do it leave `[parts, outputs]` sums, and return that shape.
#[derive(Clone, Copy)]
struct Work<'a, T> {
    matrix: &'a [T],
    pitch: usize,
    vector: &'a [T],
    stride: usize,
    outputs: usize,
    depth: usize,
    team: usize,
    piece: usize,
}

impl<T: Scalar> Work<'_, T> {
    /// How many teams there are, which one this thread is in, and its place there.
    #[inline(always)]
    fn teams(self) -> [usize; 3] {
        let shift = self.team.trailing_zeros();
        [THREADS >> shift, block().rank() >> shift, block().rank() & (self.team - 1)]
    }

    /// Each stored row gives one output.
    #[inline(always)]
    fn dot_rows(self, is_aligned: bool, sums: &Cells<T::Sum>) -> [usize; 2] {
        let [teams, team, member] = self.teams();
        let (row, mut sum) = (self.piece * teams + team, T::Sum::ZERO);
        if row < self.outputs {
            let (row, (head, vector, _)) =
                (from_on(self.matrix, row * self.pitch), self.vector.as_wide());
            let is_wide = is_aligned && head.is_empty() && self.stride == 1;
            let wides = if is_wide { self.depth / T::LANES } else { 0 };
            sum = self.dot(row.as_wide().1, vector, 1, 0..wides)
                + self.dot(row, self.vector, self.stride, wides * T::LANES..self.depth);
        }
        for distance in [16, 8, 4, 2, 1] {
            let other = warp().shuffle_xor(sum, distance);
            sum = if distance < self.team { sum + other } else { sum };
        }
        if member % 32 == 0 {
            sums.set(member / 32 * teams + team, sum);
        }
        [self.team.div_ceil(32), teams]
    }

    /// This thread's part of a dot product.
    #[inline(always)]
    fn dot<Piece: Pod>(
        self,
        row: &[Piece],
        vector: &[Piece],
        stride: usize,
        range: Range<usize>,
    ) -> T::Sum {
        let (mut sums, mut first) = ([T::Sum::ZERO; AT_ONCE], range.start + self.teams()[2]);
        while first < range.end {
            unroll!(1);
            let read = |from, stride: usize| -> [Piece; AT_ONCE] {
                from_fn::<_, AT_ONCE, _>(|i| first + i * self.team)
                    .map(|at| read_if(at < range.end, from, at * stride))
            };
            let (row, vector) = (read(row, 1), read(vector, stride));
            for (i, sum) in sums.iter_mut().enumerate() {
                for (a, b) in elements::<T, _>(&row[i]).iter().zip(elements::<T, _>(&vector[i])) {
                    *sum = sum.add_product(a.widen(), b.widen());
                }
            }
            first += AT_ONCE * self.team;
        }
        sums.into_iter().fold(T::Sum::ZERO, |all, sum| all + sum)
    }

    /// Each stored row, times its element of the vector, is added to the outputs.
    #[inline(always)]
    fn add_rows<Piece: Pod>(self, matrix: &[Piece], sums: &Cells<T::Sum>) -> [usize; 2] {
        let ([teams, mut first, member], len) = (self.teams(), size_of::<Piece>() / size_of::<T>());
        let (column, mut totals) = (self.piece * self.team + member, [T::Sum::ZERO; MOST_LANES]);
        let depth = if column * len < self.outputs { self.depth } else { 0 };
        while first < depth {
            unroll!(1);
            let rows: [usize; AT_ONCE] = from_fn(|i| first + i * teams);
            let pieces = rows.map(|k| read_if(k < depth, matrix, k * (self.pitch / len) + column));
            let factors = rows.map(|k| read_if(k < depth, self.vector, k * self.stride));
            for (piece, factor) in pieces.iter().zip(factors) {
                for (total, element) in totals.iter_mut().zip(elements::<T, _>(piece)) {
                    *total = total.add_product(element.widen(), factor.widen());
                }
            }
            first += AT_ONCE * teams;
        }
        (0..len).for_each(|i| sums.set(block().rank() * len + i, totals[i]));
        [teams, self.team * len]
    }
}
