//! Moves 8 by 8 matrices of 16-bit elements between shared memory and a warp's registers:
//! `ldmatrix` and `stmatrix`.

use crate::arch::{self, Arch};
use crate::transfer::address;
use crate::{Cells, Lane, WARP_SIZE, Wide, ptx, warp};

/// Fails unless the warp has all of its lanes. It costs nothing in a block of a fixed size.
#[inline(always)]
#[track_caller]
pub(super) fn require_whole_warp() {
    assert!(warp().size() == WARP_SIZE, "the tensor cores need a whole warp of 32 threads");
}

#[inline(always)]
#[track_caller]
fn row_address<T: Lane>(rows: &Cells<Wide<T>>, row: usize) -> u32 {
    let start = address::in_shared(rows.as_ptr());
    assert!(row < rows.len(), "the row of a matrix is out of bounds");
    start + (row * size_of::<Wide<T>>()) as u32
}

/// Evaluates `$move!(count, registers, index…)` for `N` matrices.
macro_rules! for_count {
    ($move:ident) => {{
        const { assert!(matches!(N, 1 | 2 | 4), "move 1, 2 or 4 matrices at a time") };
        require_whole_warp();
        match N {
            1 => $move!("x1", "{{{1}}}", 0),
            2 => $move!("x2", "{{{1}, {2}}}", 0 1),
            _ => $move!("x4", "{{{1}, {2}, {3}, {4}}}", 0 1 2 3),
        }
    }};
}

/// # Safety
///
/// In every lane, `at` is the shared address of 16 aligned bytes of cells.
#[inline(always)]
#[track_caller]
pub(super) unsafe fn load_at<const N: usize>(at: u32, is_transposed: bool) -> [u32; N] {
    let mut words = [0u32; 4];
    macro_rules! load {
        ($count:literal, $registers:literal, $($index:tt)*) => {
            if is_transposed {
                load!(@ ".trans", $count, $registers, $($index)*)
            } else {
                load!(@ "", $count, $registers, $($index)*)
            }
        };
        (@ $order:literal, $count:literal, $registers:literal, $($index:tt)*) => {
            ptx!(
                concat!("ldmatrix.sync.aligned.m8n8.", $count, $order, ".shared.b16 ", $registers, ", [{0}];"),
                in(reg32) at, $(out(reg32) words[$index],)* options(readonly, nostack),
            )
        };
    }
    // SAFETY: the caller's promise, and what an instruction loads is one fixed value.
    unsafe { for_count!(load) };
    core::array::from_fn(|index| words[index])
}

/// # Safety
///
/// As for [`load_at`].
#[inline(always)]
#[track_caller]
pub(super) unsafe fn store_at<const N: usize>(at: u32, is_transposed: bool, matrices: [u32; N]) {
    arch::requires(Arch::SM_90, "stmatrix");
    let words: [u32; 4] = core::array::from_fn(|index| matrices[index % N]);
    macro_rules! store {
        ($count:literal, $registers:literal, $($index:tt)*) => {
            if is_transposed {
                store!(@ ".trans", $count, $registers, $($index)*)
            } else {
                store!(@ "", $count, $registers, $($index)*)
            }
        };
        (@ $order:literal, $count:literal, $registers:literal, $($index:tt)*) => {
            ptx!(
                concat!("stmatrix.sync.aligned.m8n8.", $count, $order, ".shared.b16 [{0}], ", $registers, ";"),
                in(reg32) at, $(in(reg32) words[$index],)* options(nostack),
            )
        };
    }
    // SAFETY: the caller's promise; any bits are valid in cells.
    unsafe { for_count!(store) }
}

macro_rules! moves {
    ($($(#[$load_doc:meta])* $load:ident, $(#[$store_doc:meta])* $store:ident: $is_transposed:literal;)*) => {$(
        $(#[$load_doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $load<const N: usize>(rows: &Cells<Wide<impl Lane>>, row: usize) -> [u32; N] {
            // SAFETY: the address is that of a cell in shared memory, which is 16 aligned bytes.
            unsafe { load_at(row_address(rows, row), $is_transposed) }
        }

        $(#[$store_doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $store<const N: usize>(rows: &Cells<Wide<impl Lane>>, row: usize, matrices: [u32; N]) {
            // SAFETY: as for the load.
            unsafe { store_at(row_address(rows, row), $is_transposed, matrices) }
        }
    )*};
}

moves! {
    /// Loads `N` matrices, 1, 2 or 4, from shared memory. The whole warp calls it.
    ///
    /// Lane `8 * m + r` names row `r` of matrix `m`. Lane `4 * r + q` gets the `q`th 32 bits of
    /// row `r` of each matrix. Panics if any lane's `row` is out of bounds.
    load_matrices,
    /// The reverse of [`load_matrices`], from `sm_90`.
    store_matrices: false;

    /// As [`load_matrices`], of the transpose of each matrix of 16-bit elements.
    load_matrices_transposed,
    /// The reverse of [`load_matrices_transposed`], from `sm_90`.
    store_matrices_transposed: true;
}
