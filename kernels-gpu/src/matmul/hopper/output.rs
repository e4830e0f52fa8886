//! Takes a warp's sums through the epilogue to `C`.
//!
//! The blocks end their tiles at about the same time, and would then all wait for L2. So the sums
//! are only rounded at first, and are stored during the next tile's products.

use core::array::from_fn;

use warpsmith::Zeroable;
use warpsmith::prelude::*;
use warpsmith::tensor::RegisterTile;

use super::order::Place;
use super::panel::{Chunks, Mover, Span, WARP_ROWS, Words, lane};
use super::{Half, SIDE};
use crate::matmul::{Epilogue, Finish, Position};

/// Where a kernel stores: in `C` or, if the depth is split among clusters, in the partial sums.
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Target {
    pub(super) rows: u32,
    pub(super) columns: u32,
    pub(super) pitch: u32,
    pub(super) kind: Kind,
    pub(super) batch_stride: usize,
    pub(super) split_stride: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
#[repr(u32)]
pub(super) enum Kind {
    /// A `C` whose rows all start on multiples of 16 bytes.
    Aligned,
    #[cfg_attr(target_os = "cuda", allow(dead_code, reason = "only the host makes one"))]
    Crooked,
    Partial,
}

/// A warp's rows of one tile.
#[derive(Clone, Copy)]
pub(super) struct Strip {
    corner: [u32; 3],
    span: Span,
}

impl Strip {
    #[inline(always)]
    fn position(self, [down, across]: [usize; 2]) -> Position {
        let [batch, row, column] = self.corner.map(|index| index as usize);
        Position { batch, row: row + down, column: column + across }
    }
}

impl Target {
    /// This warp's rows of the tile at `place`.
    #[inline(always)]
    pub(super) fn strip(self, place: Place, [height, width]: [usize; 2]) -> Strip {
        let row = place.tile[0] * height as u32 + (block().warp_rank() * WARP_ROWS) as u32;
        let column = place.tile[1] * width as u32;
        let matrix =
            place.split as usize * self.split_stride + place.batch as usize * self.batch_stride;
        let start = matrix + row as usize * self.pitch as usize + column as usize;
        let rows = self.rows.saturating_sub(row).min(WARP_ROWS as u32);
        let columns =
            if rows == 0 { 0 } else { self.columns.saturating_sub(column).min(width as u32) };
        // The shuffles show ptxas that the lanes agree, and keep this work where it is.
        let (start, sizes) = (warp().shuffle(start, 0), warp().shuffle(columns << 8 | rows, 0));
        Strip {
            corner: [place.batch, row, column],
            span: Span { start, rows: sizes & 0xff, columns: sizes >> 8 },
        }
    }
}

pub(super) struct Output<'a, T: Half, E, const PANELS: usize> {
    pub target: Target,
    pub finish: Finish<f32, E>,
    pub extra: &'a [T],
    pub mover: Mover<'a, T>,
    /// Finished elements, and the part of `C` that still waits for them.
    pub rounded: [Words; PANELS],
    pub waiting: Span,
}

impl<T: Half, E: Epilogue<T>, const PANELS: usize> Output<'_, T, E, PANELS> {
    /// An epilogue's loads wait for each other. Most read a bias for each column, so this brings
    /// those of `strip` into L1, all at once.
    #[inline(always)]
    pub fn expect(&self, strip: Strip) {
        let column = strip.corner[2] as usize + warp().rank() * (PANELS * SIDE / 32);
        if let Some(&bias) = self.extra.get(column) {
            self.mover.discard(bias);
        }
    }

    /// Takes the sums of a tile, when no panel waits.
    #[inline(always)]
    pub fn accept<const COLUMNS: usize>(&mut self, sums: RegisterTile<f32, COLUMNS>, strip: Strip) {
        self.waiting = strip.span;
        if strip.span.holds([WARP_ROWS - 1, COLUMNS - 1]) && !self.finish.reads_output() {
            return self.round_whole(&sums, strip);
        }
        self.rounded = Zeroable::zeroed();
        if self.finish.reads_output() {
            self.load_old();
        }
        self.round_any(sums, strip);
    }

    #[inline(always)]
    fn is_chunked(&self) -> bool {
        self.target.kind == Kind::Aligned && self.waiting.columns.is_multiple_of(8)
    }

    /// Fills `rounded` with what is in `C`.
    #[inline(always)]
    fn load_old(&mut self) {
        let (lane, is_chunked) = (lane(), self.is_chunked());
        let chunked = Span { rows: if is_chunked { self.waiting.rows } else { 0 }, ..self.waiting };
        let mut fetched = [Chunks::zeroed(); PANELS];
        for (panel, chunks) in fetched.iter_mut().enumerate() {
            unroll!();
            *chunks = self.mover.fetch(chunked.after(panel), lane);
        }
        for (panel, chunks) in fetched.iter().enumerate() {
            unroll!();
            self.rounded[panel] =
                self.mover.load(self.waiting.after(panel), lane, chunks, is_chunked);
        }
    }

    /// For a strip that is all inside `C`, and takes nothing from the old one.
    #[inline(always)]
    fn round_whole<const COLUMNS: usize>(
        &mut self,
        sums: &RegisterTile<f32, COLUMNS>,
        strip: Strip,
    ) {
        let (Finish { alpha, epilogue, .. }, first) = (self.finish, strip.position(own_corner()));
        for (pair, word) in self.rounded.as_flattened_mut().iter_mut().enumerate() {
            unroll!();
            *word = T::narrow_pair(from_fn(|side| {
                let [down, across] = offset(2 * pair + side);
                let at = Position { row: first.row + down, column: first.column + across, ..first };
                epilogue.apply(alpha * sums[2 * pair + side], at, self.extra)
            }));
        }
    }

    /// `rounded` has the old elements. It goes a panel at a time, which keeps the code short.
    #[inline(always)]
    fn round_any<const COLUMNS: usize>(
        &mut self,
        mut sums: RegisterTile<f32, COLUMNS>,
        strip: Strip,
    ) {
        let (Finish { alpha, beta, epilogue }, [top, left]) = (self.finish, own_corner());
        for panel in 0..PANELS {
            unroll!(1);
            let mut words = self.rounded[0];
            for (pair, word) in words.iter_mut().enumerate() {
                unroll!();
                let old: [T; 2] = bytemuck::cast(*word);
                *word = T::narrow_pair(from_fn(|side| {
                    let [down, across] = offset(2 * pair + side);
                    let at = [top + down, left + across + panel * SIDE];
                    let value = beta.mul_add(old[side].widen(), alpha * sums[2 * pair + side]);
                    if strip.span.holds(at) {
                        epilogue.apply(value, strip.position(at), self.extra)
                    } else {
                        value
                    }
                }));
            }
            self.move_up(words);
            for index in SIDE / 2..COLUMNS / 2 {
                unroll!();
                sums[index - SIDE / 2] = sums[index];
            }
        }
    }

    /// Registers cannot be indexed, so a loop always takes the first panel, and the others move up.
    #[inline(always)]
    fn move_up(&mut self, last: Words) {
        self.rounded = from_fn(|panel| self.rounded.get(panel + 1).copied().unwrap_or(last));
    }

    /// Stores the first of the panels that wait, if there is any.
    #[inline(always)]
    pub fn store_a_panel(&mut self) {
        if self.waiting.columns > 0 {
            self.mover.store(self.waiting, &self.rounded[0], self.is_chunked());
        }
        self.move_up(self.rounded[PANELS - 1]);
        self.waiting = self.waiting.after(1);
    }
}

/// Where a thread's first sum is in its warp's strip.
#[inline(always)]
fn own_corner() -> [usize; 2] {
    let lane = lane();
    [lane / 4, lane % 4 * 2]
}

/// How far its sum `index` is from there.
#[inline(always)]
fn offset(index: usize) -> [usize; 2] {
    [index / 2 % 2 * 8, index / 4 * 8 + index % 2]
}

/// Stores sums as they are. Rows of partial sums are padded to whole fours.
#[inline(always)]
pub(super) fn store_partial<const COLUMNS: usize>(
    sums: &RegisterTile<f32, COLUMNS>,
    Strip { span, .. }: Strip,
    pitch: u32,
    partials: &Cells<f32>,
) {
    // Two neighbours have two sums each of two rows. They trade, to have four of one.
    let (lane, fours) = (lane(), partials.as_wide().1);
    let (is_odd, row, left) = (lane % 2 == 1, lane / 4 + lane % 2 * 8, lane / 2 % 2 * 4);
    let rest = fours.slice(((span.start + row * pitch as usize + left) / 4).min(fours.len())..);
    let inside =
        if span.holds([row, left]) { (span.columns as usize - left).div_ceil(4) } else { 0 };
    let own = rest.slice(..inside.min(rest.len()));
    let pick = |even: f32, odd: f32| core::hint::select_unpredictable(is_odd, odd, even);
    for (eighth, &[a, b, c, d]) in sums.as_chunks::<4>().0.iter().enumerate() {
        unroll!();
        let [x, y] = warp().shuffle_xor([pick(c, a), pick(d, b)], 1);
        if 2 * eighth < own.len() {
            own.set(2 * eighth, Wide([pick(a, x), pick(b, y), pick(x, c), pick(y, d)]));
        }
    }
    warp().sync();
}
