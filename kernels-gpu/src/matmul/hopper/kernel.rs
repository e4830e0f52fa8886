//! The kernel, and its main loop.

use core::mem::replace;

use warpsmith::arch::Arch;
use warpsmith::pipeline::{Consumer, Pipeline};
use warpsmith::prelude::*;
use warpsmith::tensor::{Accumulator, RegisterTile, WARPGROUP_SIZE, warpgroup};
use warpsmith::{Swizzle128, Tile, Zeroable, mbarriers, pipeline};

use super::input::{Inputs, load_tiles};
use super::output::{Kind, Output, Target, store_partial};
use super::panel::{Mover, Span, WARP_BYTES, WARP_ROWS};
use super::{BLOCKS, Half, Map, Order, Pairing, SIDE, Square, ThinMap, Tiling, halves};
use crate::matmul::{Epilogue, Finish};

/// Squares of an input, one after another, which reach one step along the depth.
pub(super) type Squares<T, const EXTENT: usize> = Tile<[[T; SIDE]; EXTENT], Swizzle128>;
pub(super) type Stage<T, const ROWS: usize, const COLUMNS: usize> =
    (Squares<T, ROWS>, Squares<T, COLUMNS>);

/// Computes tiles of `ROWS` by `COLUMNS`, which are `PANELS` squares wide. A warpgroup takes each 64
/// rows, and one more loads.
#[kernel(block = (ROWS / SIDE + 1) * WARPGROUP_SIZE, min_blocks = 1, cluster = BLOCKS, requires = Arch::SM_90A, overlap)]
pub fn multiply<
    T,
    E,
    const ROWS: usize,
    const COLUMNS: usize,
    const PANELS: usize,
    const STAGES: usize,
>(
    a: &Map<T>,
    thin_a: &ThinMap<T>,
    b: &Map<T>,
    inputs: Inputs,
    order: Order,
    target: Target,
    finish: Finish<f32, E>,
    c: &Cells<T>,
    extra: &[T],
    partials: &Cells<f32>,
) where
    T: Half,
    E: Epilogue<T>,
{
    let (consumer_warps, needs_registers) = (ROWS / WARP_ROWS, ROWS * COLUMNS > 128 * 128);
    if block().rank() == 32 * consumer_warps {
        if inputs.slivers > 0 {
            thin_a.prefetch()
        } else {
            a.prefetch()
        }
        b.prefetch();
    }
    let halves = const { Tiling { rows: ROWS, columns: COLUMNS, stages: STAGES }.is_one_square() }
        .then(|| mbarriers!([4; 1]).at(0));
    let bytes = dynamic_shared!(u8);
    let rest = &mut bytes.slice(consumer_warps * WARP_BYTES..);
    let (producer, mut consumer) =
        pipeline!(Pipeline<Stage<T, ROWS, COLUMNS>, STAGES>, rest, consumer_warps);
    let band = warpgroup().index();
    if band == ROWS / SIDE {
        if needs_registers {
            warpgroup().shrink_registers::<40>();
        }
        if block().warp_rank() == consumer_warps && warp().elect() {
            load_tiles(producer, (a, thin_a, b), inputs, order);
        }
        grid().end_overlap();
    } else {
        if needs_registers {
            warpgroup().grow_registers::<232>();
        }
        let (chunks, elements) = (dynamic_shared!(Wide<T>), dynamic_shared!(T));
        let mover = Mover::new(c, target.pitch, consumer_warps, chunks, elements);
        let (rounded, waiting) = (Zeroable::zeroed(), Span::default());
        let mut output = Output::<T, E, PANELS> { target, finish, extra, mover, rounded, waiting };
        for number in order.share() {
            let strip = target.strip(order.place(number), [ROWS, COLUMNS]);
            grid().end_overlap();
            let meanwhile = || _ = output.store_a_panel();
            let mut sums = sum_tile::<T, ROWS, COLUMNS, PANELS, STAGES>(
                &mut consumer,
                inputs,
                band,
                meanwhile,
            );
            output.flush();
            if let Some(arrived) = halves.filter(|_| order.pairing == Pairing::Halves)
                && !halves::join(&mut sums, shared!([Wide<f32>; SIDE * SIDE / 4]), arrived)
            {
                break;
            }
            if target.kind == Kind::Partial {
                store_partial(&sums, strip, target.pitch, partials);
                // This tells the compiler that the registers were free meanwhile.
                output.rounded = Zeroable::zeroed();
            } else {
                output.accept(sums, strip);
            }
        }
        grid().end_overlap();
        output.flush();
    }
}

/// The main loop. It calls `meanwhile` in each step but the first, while the tensor cores work.
#[inline(always)]
fn sum_tile<
    T: Half,
    const ROWS: usize,
    const COLUMNS: usize,
    const PANELS: usize,
    const STAGES: usize,
>(
    stages: &mut Consumer<Stage<T, ROWS, COLUMNS>, STAGES>,
    inputs: Inputs,
    band: usize,
    mut meanwhile: impl FnMut(),
) -> RegisterTile<f32, COLUMNS> {
    let a_along = |a: Squares<T, ROWS>| a.k_major::<SIDE>(band);
    let b_along = |b: Squares<T, COLUMNS>| b.k_major::<COLUMNS>(0);
    let a_across = |a: Squares<T, ROWS>| a.part::<Square<T>>(band).mn_major::<SIDE>(0);
    let b_across = |b: Squares<T, COLUMNS>| b.part::<[[[T; SIDE]; SIDE]; PANELS]>(0).mn_major(0);
    // The layouts are part of the instruction, so each pair of them has its own.
    macro_rules! on_operands {
        ($stage:ident, $start:expr) => {
            match (inputs.a.is_mn_major, inputs.b.is_mn_major) {
                (false, false) => $start(a_along($stage.0), b_along($stage.1)),
                (false, true) => $start(a_along($stage.0), b_across($stage.1)),
                (true, false) => $start(a_across($stage.0), b_along($stage.1)),
                (true, true) => $start(a_across($stage.0), b_across($stage.1)),
            }
        };
    }

    let mut in_use = stages.wait();
    let mut sums = on_operands!(in_use, Accumulator::product);
    for _ in 1..inputs.steps {
        unroll!(1);
        let stage = stages.wait();
        on_operands!(stage, |a, b| sums.add_product(a, b));
        warpgroup().wait::<1>();
        drop(replace(&mut in_use, stage));
        meanwhile();
    }
    sums.finish()
}
