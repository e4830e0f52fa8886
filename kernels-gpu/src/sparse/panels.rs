//! Lays a matrix out for the kernels of [`panel_kernels`](super::panel_kernels).

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use super::panel_kernels::{MAX_PANELS, NO_PLACE, PLACE_BITS, QUAD, THREADS, run_threads};
use super::storage::{Indices, Tiles, tile_starts};
use super::{Csr, HostMatrix, MAX_COUNT, Scalar, SparseMatrix};
use crate::segmented_reduce::tiles::ITEMS;

/// Wider panels make longer runs, but leave less of the L1 cache for loads in flight.
const PANEL_BYTES: usize = 192 << 10;

/// Asks [`upload_sparse`](super::Sparse::upload_sparse) for [`Format::Panels`](super::Format).
/// A matrix with no entries, or too wide for [`MAX_PANELS`] panels, stays CSR.
#[derive(Clone, Copy, Debug)]
pub struct InPanels<'a, T>(pub &'a Csr<T>);

#[derive(Debug)]
pub(super) struct Panels {
    pub width: usize,
    pub lefts: Buffer<u32>,
    pub columns: Buffer<u64>,
    pub first_routes: Buffer<u32>,
    pub routes: Buffer<u64>,
    pub shifts: Buffer<u32>,
}

/// The entries of one range of columns, while they are being collected.
#[derive(Clone)]
struct Panel<T> {
    columns: Vec<u16>,
    values: Vec<T>,
    /// Where those of the current tile belong in it.
    places: Vec<u16>,
}

impl<T: Scalar> Panel<T> {
    fn pad_to(&mut self, multiple: usize) {
        let len = self.values.len().next_multiple_of(multiple);
        self.columns.resize(len, 0);
        self.values.resize(len, T::zeroed());
    }
}

impl<T: Scalar> HostMatrix<T> for InPanels<'_, T> {
    fn upload(&self, stream: &Stream) -> Result<SparseMatrix<T>> {
        let (matrix, entries) = (self.0, self.0.values().len());
        let (width, tile_len) = (panel_width(stream, matrix), run_threads::<T>() * ITEMS);
        let count = matrix.shape()[1].div_ceil(width);
        if entries == 0 || count > MAX_PANELS {
            return matrix.upload(stream);
        }
        let starts = tile_starts(matrix, tile_len);
        let first_entry = |tile: usize| (tile * tile_len - starts[tile] as usize).min(entries);

        let empty = Panel { columns: Vec::new(), values: Vec::new(), places: Vec::new() };
        let (mut panels, mut used) = (vec![empty; count], Vec::new());
        let (mut first_routes, mut routes) = (vec![0], Vec::new());
        let mut shifts = vec![0u32; (starts.len() - 1) * count];
        for (tile, shifts) in shifts.chunks_mut(count).enumerate() {
            for (place, entry) in (first_entry(tile)..first_entry(tile + 1)).enumerate() {
                let column = matrix.columns()[entry];
                let (number, column) = ((column / width as u32) as usize, column % width as u32);
                let panel = &mut panels[number];
                used.extend(panel.places.is_empty().then_some(number));
                panel.columns.push(column as u16);
                panel.values.push(matrix.values()[entry]);
                panel.places.push(place as u16);
            }
            for number in used.drain(..) {
                let panel = &mut panels[number];
                let first = (panel.values.len() - panel.places.len()) / QUAD;
                panel.pad_to(QUAD);
                panel.places.resize(panel.places.len().next_multiple_of(QUAD), NO_PLACE);
                shifts[number] =
                    first.wrapping_sub(routes.len() - first_routes[tile] as usize) as u32;
                let in_panel = (number as u64) << (QUAD * PLACE_BITS);
                routes.extend(pack(&panel.places, PLACE_BITS).map(|places| in_panel | places));
                panel.places.clear();
            }
            first_routes.push(routes.len() as u32);
        }

        let (mut lefts, mut panel_starts) = (Vec::new(), Vec::new());
        let (mut columns, mut values) = (Vec::new(), Vec::with_capacity(routes.len() * QUAD));
        for (number, mut panel) in panels.into_iter().enumerate() {
            panel.pad_to(THREADS * QUAD);
            panel_starts.push(columns.len() as u32);
            columns.extend(pack(&panel.columns, u16::BITS as usize));
            values.append(&mut panel.values);
            lefts.resize(columns.len() / THREADS, (number * width) as u32);
        }
        if let len @ (MAX_COUNT..) = values.len() {
            let reason = format!("padded, it has {len} entries, and the limit is {MAX_COUNT}");
            return Err(Error::BadInput { action: "store a matrix in panels", reason });
        }
        for (shift, &start) in shifts.iter_mut().zip(panel_starts.iter().cycle()) {
            *shift = shift.wrapping_add(start);
        }

        let panels = Box::new(Panels {
            width,
            lefts: stream.upload(&lefts)?,
            columns: stream.upload(&columns)?,
            first_routes: stream.upload(&first_routes)?,
            routes: stream.upload(&routes)?,
            shifts: stream.upload(&shifts)?,
        });
        let tiles = Tiles::upload(stream, matrix, &starts, tile_len)?;
        let indices = Indices::Panels { tiles, panels };
        Ok(SparseMatrix { shape: matrix.shape(), values: stream.upload(&values)?, indices })
    }
}

/// The columns of a panel. A block should not load more of `x` than it has entries to multiply.
fn panel_width<T: Scalar>(stream: &Stream, matrix: &Csr<T>) -> usize {
    let card = stream.properties();
    let fitting = PANEL_BYTES.min(card.max_shared_per_block) / size_of::<T>();
    let worthwhile = (matrix.values().len() / card.multiprocessors).max(THREADS * QUAD);
    fitting.min(worthwhile.max(matrix.shape()[1].div_ceil(MAX_PANELS))).min(1 << u16::BITS)
}

/// Each quad of `numbers` in one word, with `bits` bits for each and the first lowest.
fn pack(numbers: &[u16], bits: usize) -> impl Iterator<Item = u64> {
    let add = move |packed: u64, &number| packed << bits | u64::from(number);
    numbers.chunks(QUAD).map(move |quad| quad.iter().rfold(0, add))
}
