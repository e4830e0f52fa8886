//! Copies panels of one operand into shared memory.
//!
//! `B` is seen transposed, so both operands have lines, which belong to a row or column of `C`, and
//! a depth. A position is `[line, k]`.

use core::array::from_fn;
use core::marker::PhantomData;

use warpsmith::Pod;
use warpsmith::async_copy::{Walk, Windows};
use warpsmith::prelude::*;

use super::{Engine, Tiled};
use crate::matmul::{Layout, Scalar};

/// The bytes of a sector of memory.
const SECTOR: usize = 32;

/// What each stored row is padded by, which spreads both the copies and the loads over the banks.
#[inline(always)]
const fn padding<T: Scalar>() -> usize {
    if T::LANES > 4 { T::LANES } else { 4 }
}

/// The elements that a panel takes, whichever way it lies.
#[inline(always)]
pub(super) const fn panel_len<T: Tiled>(lines: usize, depth: usize) -> usize {
    lines * depth + padding::<T>() * if T::Engine::TRANSPOSES { lines } else { depth }
}

/// `LINES` by `DEPTH` elements of an operand, in shared memory.
#[derive(Clone, Copy)]
pub struct Panel<'a, T: Scalar, const LINES: usize, const DEPTH: usize> {
    pub(super) cells: &'a Cells<Wide<T>>,
    /// Whether it is stored line after line. Otherwise each `k` has a row.
    pub(super) is_along: bool,
}

impl<T: Scalar, const LINES: usize, const DEPTH: usize> Panel<'_, T, LINES, DEPTH> {
    const PITCH: usize = LINES + padding::<T>();

    /// The elements of `N` lines from a multiple of `N` on.
    #[inline(always)]
    pub(super) fn get<const N: usize>(self, [line, k]: [usize; 2]) -> [T; N] {
        if self.is_along {
            from_fn(|i| self.cells.lanes().get((line + i) * (DEPTH + padding::<T>()) + k))
        } else if N == T::LANES {
            let wide = [self.cells.get(k * (Self::PITCH / N) + line / N)];
            from_fn(|i| bytemuck::cast_slice(&wide)[i])
        } else {
            from_fn(|i| self.cells.lanes().get(k * Self::PITCH + line + i))
        }
    }
}

/// The copy of an operand in whose memory each `k` has a row.
pub(super) struct Across<Piece, const LINES: usize, const DEPTH: usize>(PhantomData<Piece>);

impl<T: Scalar, Piece: Pod, const LINES: usize, const DEPTH: usize> Walk<T>
    for Across<Piece, LINES, DEPTH>
{
    type Piece = Piece;
    const SHAPE: [usize; 2] = [DEPTH, LINES];
    const GOES_DOWN: bool = true;
    const SIDE_BY_SIDE: usize = least(32, LINES * size_of::<T>() / size_of::<Piece>());
    const STRIDES: [usize; 2] = [Panel::<T, LINES, DEPTH>::PITCH, 1];
}

/// The copy of one in whose memory each line has a row. Unless the engine `N` transposes, the
/// copy does, an element at a time.
pub(super) struct Along<N, const LINES: usize, const DEPTH: usize>(PhantomData<N>);

impl<T: Scalar, N: Engine<T>, const LINES: usize, const DEPTH: usize> Walk<T>
    for Along<N, LINES, DEPTH>
{
    type Piece = N::Piece;
    const SHAPE: [usize; 2] = [LINES, DEPTH];
    const GOES_DOWN: bool = false;
    const SIDE_BY_SIDE: usize = match N::TRANSPOSES {
        true => DEPTH / T::LANES,
        false => least(DEPTH, SECTOR / size_of::<T>()),
    };
    const STRIDES: [usize; 2] = match N::TRANSPOSES {
        true => [DEPTH + padding::<T>(), 1],
        false => [1, Panel::<T, LINES, DEPTH>::PITCH],
    };
}

const fn least(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

/// The panels of an operand, by the copy that suits its layout.
pub(super) enum Feed<'a, T: Scalar, N, const LINES: usize, const DEPTH: usize> {
    Across(Windows<'a, T, Across<Wide<T>, LINES, DEPTH>>),
    /// Across, an element at a time.
    Unaligned(Windows<'a, T, Across<T, LINES, DEPTH>>),
    Along(Windows<'a, T, Along<N, LINES, DEPTH>>),
}

/// Evaluates an expression for whichever [`Windows`] a [`Feed`] has.
macro_rules! with_windows {
    ($feed:expr, $windows:ident => $body:expr) => {
        match $feed {
            Feed::Across($windows) => $body,
            Feed::Unaligned($windows) => $body,
            Feed::Along($windows) => $body,
        }
    };
}

impl<'a, T: Tiled, N: Engine<T>, const LINES: usize, const DEPTH: usize>
    Feed<'a, T, N, LINES, DEPTH>
{
    /// The panels from a line and a `k` on, to this `depth`. The last is started at once.
    #[inline(always)]
    pub fn start_last(
        to: &Cells<T>,
        from: &'a [T],
        layout: Layout,
        [batch, line]: [usize; 2],
        [k, depth]: [u32; 2],
    ) -> Self {
        let strip = &from[layout.index(batch, [line, k as usize])..];
        let (pitch, lines) = (layout.pitch as u32, (layout.shape()[0] - line) as u32);
        // The host aligns the operands of an element whose own engine transposes.
        if !layout.is_transposed {
            Self::Along(Windows::start_last(to, strip, pitch, [lines, depth]))
        } else if T::Engine::TRANSPOSES || layout.is_aligned(from) {
            Self::Across(Windows::start_last(to, strip, pitch, [depth, lines]))
        } else {
            Self::Unaligned(Windows::start_last(to, strip, pitch, [depth, lines]))
        }
    }

    /// The panel that it makes of these cells.
    #[inline(always)]
    pub fn panel<'b>(&self, cells: &'b Cells<Wide<T>>) -> Panel<'b, T, LINES, DEPTH> {
        Panel { cells, is_along: N::TRANSPOSES && matches!(self, Self::Along(_)) }
    }

    #[inline(always)]
    pub fn start_part(&self, to: &Cells<T>, part: u32, parts: u32) {
        with_windows!(self, windows => windows.start_part(to, part, parts));
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        with_windows!(self, windows => windows.advance());
    }
}
