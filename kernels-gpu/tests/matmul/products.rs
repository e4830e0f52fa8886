use test_support::in_own_process_with;
use warpsmith::prelude::*;
use warpsmith_kernels::matmul::{Compiled, Cut, Plain};
use warpsmith_kernels::prelude::*;

use crate::case::{Case, Number, Packing, TRANSPOSES};

const PACKINGS: [Packing; 3] = [Packing::Dense, Packing::Aligned, Packing::Odd];

/// Both tiles, whole and ragged, by every kind of copy, with the ring going round.
fn check_tiles<T: Number>()
where
    Plain: Compiled<T>,
{
    let gpu = Gpu::open().unwrap();
    for (has_large_tiles, tuning) in [(false, T::TUNING.short), (true, T::TUNING.long)] {
        let ([rows, columns, _], cut) = (tuning.tile, Cut { has_large_tiles, splits: 1 });
        if !cut.fits::<T>(gpu.properties()) {
            assert!(
                has_large_tiles && size_of::<T>() > 2,
                "only large tiles of wide elements may not fit"
            );
            continue;
        }
        let (depth, cut) = (tuning.tile[2] * tuning.stages + 5, Some(cut));
        for (turn, transposes) in TRANSPOSES.into_iter().enumerate() {
            for (packing, factors) in [(Packing::Aligned, [1.0, 0.0]), (Packing::Odd, [-0.5, 2.0])]
            {
                let sizes =
                    if turn % 2 == 0 { [rows + 3, 13, depth] } else { [7, columns + 5, depth] };
                Case { transposes, packing, factors, cut, ..Case::new(sizes) }.check::<T>(&gpu);
            }
        }
        Case { factors: [2.0, 1.0], cut, ..Case::new([rows, columns, 32]) }.check::<T>(&gpu);
        let cut = Some(Cut { has_large_tiles, splits: 3 });
        Case { batches: [2, 1, 2], factors: [2.0, -1.0], cut, ..Case::new([9, 14, 90]) }
            .check::<T>(&gpu);
    }
}

/// What the library chooses for itself, at the edges of what it takes.
fn check_choices<T: Number>()
where
    Plain: Compiled<T>,
{
    let gpu = Gpu::open().unwrap();
    for sizes in [
        [0, 3, 3],
        [3, 0, 3],
        [3, 3, 0],
        [1, 3, 0],
        [1, 1, 1],
        [2, 2, 1],
        [17, 33, 47],
        [5, 6, 1500],
    ] {
        for (packing, factors) in PACKINGS.into_iter().zip([[1.0, 0.0], [1.5, -1.0], [1.0, 0.5]]) {
            Case { packing, factors, ..Case::new(sizes) }.check::<T>(&gpu);
        }
    }
    for batches in [[3, 3, 3], [1, 3, 3], [3, 1, 3], [1, 1, 0]] {
        for sizes in [[9, 10, 11], [9, 1, 11], [1, 16, 8]] {
            Case { batches, transposes: [true, false], ..Case::new(sizes) }.check::<T>(&gpu);
        }
    }
    Case { factors: [0.0, 3.0], ..Case::new([9, 10, 11]) }.check::<T>(&gpu);
}

fn check_vectors<T: Number>()
where
    Plain: Compiled<T>,
{
    let gpu = Gpu::open().unwrap();
    for sizes in [[300, 1, 21], [1, 520, 40], [3, 1, 1031], [1, 8, 600]] {
        for transposes in [[false; 2], [true; 2], [false, true]] {
            for (packing, factors) in
                PACKINGS.into_iter().zip([[1.0, 0.0], [2.0, 0.0], [1.0, -1.0]])
            {
                Case { transposes, packing, factors, ..Case::new(sizes) }.check::<T>(&gpu);
            }
        }
    }
    // So deep that blocks share a row.
    for transposes in [[false; 2], [true; 2]] {
        Case { transposes, ..Case::new([2, 1, 140_000]) }.check::<T>(&gpu);
    }
}

macro_rules! for_each_element {
    ($($module:ident: $element:ty, $($card:ident)*;)*) => {$(
        mod $module {
            use super::*;

            #[test]
            fn tiles() {
                check_tiles::<$element>();
            }

            #[test]
            fn choices() {
                check_choices::<$element>();
            }

            #[test]
            fn vectors() {
                check_vectors::<$element>();
            }

            $(
                #[test]
                fn $card() {
                    let card = [("WARPSMITH_DEVICE", "emulator"), ("WARPSMITH_CARD", stringify!($card))];
                    in_own_process_with(&card, check_tiles::<$element>);
                }
            )*
        }
    )*};
}

// The older cards are those whose code differs from an H100's.
for_each_element! {
    single: f32, t4;
    double: f64, t4 a100;
    half: F16, t4;
    brain: Bf16, t4;
}

#[test]
fn tiles_are_numbered_across_bands() {
    let cut = Some(Cut { has_large_tiles: false, splits: 1 });
    Case { cut, ..Case::new([17 * 64 + 1, 66, 2]) }.check::<f32>(&Gpu::open().unwrap());
}

#[test]
fn gemv_takes_both_transposes() {
    let gpu = Gpu::open().unwrap();
    let a = gpu.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    let (mut x, mut y) =
        (gpu.upload(&[1.0, 0.0, -1.0]).unwrap(), gpu.upload(&[f32::NAN; 2]).unwrap());
    gpu.gemv(1.0, a.matrix([2, 3]), &x, 0.0, &mut y).unwrap();
    assert_eq!(y.to_vec().unwrap(), [-2.0, -2.0]);
    gpu.gemv(0.5, a.matrix([2, 3]).transposed(), &y, 1.0, &mut x).unwrap();
    assert_eq!(x.to_vec().unwrap(), [-4.0, -7.0, -10.0]);
}

#[test]
fn a_batch_may_lie_side_by_side_and_be_captured() {
    let gpu = Gpu::open().unwrap();
    let (a, mut c) =
        (gpu.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]).unwrap(), gpu.zeros(8).unwrap());
    let a = a.matrix([2, 2]).pitch(4).batched(2, 2);
    let graph =
        gpu.capture(|gpu| gpu.matmul(a, a, c.matrix_mut([2, 2]).pitch(4).batched(2, 2))).unwrap();
    gpu.replay(&graph).unwrap();
    assert_eq!(c.to_vec().unwrap(), [11.0, 14.0, 37.0, 44.0, 35.0, 46.0, 77.0, 92.0]);
}
