//! The record of accesses to one allocation.

use super::shadow::{Kind, PAGE_BYTES, Page, RecordLayout};
use crate::program::Pc;
use parking_lot::{Mutex, MutexGuard};
use std::collections::VecDeque;
use std::sync::OnceLock;

const CHUNK_PAGES: usize = 128;

/// Past this many runs a summary stops telling lines apart, to bound its size.
const MAX_EXACT_RUNS: usize = 1 << 16;

/// Accesses narrower than this make a page's record many times its size.
const NARROW: usize = 4;
/// Of the pages with such accesses, the latest stay unpacked: this many, or one in so many.
const KEPT_PAGES: usize = 128;
const KEPT_SHARE: usize = 16;

/// Neighbouring addresses that one instruction touched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Run {
    pub start: u64,
    pub end: u64,
    pub kind: Kind,
    pub site: Pc,
}

type Chunk = OnceLock<Box<[Mutex<Page>]>>;

/// The pages of one allocation, made as they are touched.
pub(crate) struct GlobalShadow {
    first_page: u64,
    pages: usize,
    chunks: Box<[Chunk]>,
    /// The pages that will be packed, oldest first.
    narrow: Mutex<VecDeque<usize>>,
}

impl GlobalShadow {
    pub fn new(address: u64, size: u64) -> GlobalShadow {
        let first_page = address / PAGE_BYTES as u64;
        let pages = ((address + size) / PAGE_BYTES as u64 - first_page) as usize + 1;
        let chunks = (0..pages.div_ceil(CHUNK_PAGES)).map(|_| OnceLock::new()).collect();
        GlobalShadow { first_page, pages, chunks, narrow: Mutex::default() }
    }

    /// The page for an access of `size` bytes.
    #[inline(always)]
    pub fn lock(&self, address: u64, size: usize) -> MutexGuard<'_, Page> {
        let index = (address / PAGE_BYTES as u64 - self.first_page) as usize;
        let mut page = self.page(index).lock();
        if (size < NARROW || page.is_packed()) && page.book_packing() {
            MutexGuard::unlocked(&mut page, || self.pack_later(index));
        }
        page
    }

    #[cold]
    fn pack_later(&self, index: usize) {
        let mut narrow = self.narrow.lock();
        narrow.push_back(index);
        let is_full = narrow.len() > KEPT_PAGES.max(self.pages / KEPT_SHARE);
        let oldest = narrow.pop_front_if(|_| is_full);
        drop(narrow);
        oldest.inspect(|&oldest| self.page(oldest).lock().pack());
    }

    #[inline(always)]
    fn page(&self, index: usize) -> &Mutex<Page> {
        let make = || (0..self.pages.min(CHUNK_PAGES)).map(|_| Mutex::default()).collect();
        &self.chunks[index / CHUNK_PAGES].get_or_init(make)[index % CHUNK_PAGES]
    }

    /// What the launch did to the allocation, in order of address. It empties the pages.
    pub fn take_summary(&self, layout: RecordLayout) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        let chunks = (self.first_page..).step_by(CHUNK_PAGES).zip(&self.chunks);
        let pages =
            chunks.flat_map(|(first, chunk)| (first..).zip(chunk.get().into_iter().flatten()));
        for (number, page) in pages {
            let mut page = std::mem::take(&mut *page.lock());
            page.unpack();
            let width = (PAGE_BYTES / page.cells.max(1)) as u64;
            for cell in 0..page.cells {
                let record = page.strongest(cell);
                let start = number * PAGE_BYTES as u64 + cell as u64 * width;
                let (end, kind, site) = (start + width, record.kind(), layout.site(record));
                let is_exact = runs.len() < MAX_EXACT_RUNS;
                match runs.last_mut() {
                    _ if !record.is_some() => {}
                    Some(run)
                        if (run.end, run.kind) == (start, kind)
                            && (run.site == site || !is_exact) =>
                    {
                        run.end = end;
                    }
                    _ => runs.push(Run { start, end, kind, site }),
                }
            }
        }
        runs
    }
}
