//! The kernel, and its main loop.

use warpsmith::arch::Arch;
use warpsmith::pipeline::{FullStage, Pipeline};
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
#[kernel(block = (ROWS / SIDE + 1) * WARPGROUP_SIZE, min_blocks = Tiling::new(ROWS, COLUMNS, STAGES).blocks(), cluster = BLOCKS, requires = Arch::SM_90A, overlap)]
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
    let halves = const { Tiling::new(ROWS, COLUMNS, STAGES).takes_halves() }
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
        // A small tile's step is over before one thread could have started the next one's copies.
        let (loader, loaders) =
            (block().warp_rank() as u32 % 4, if needs_registers { 1 } else { 4 });
        if loader < loaders && warp().elect() {
            load_tiles(producer, (a, thin_a, b), inputs, order, (loader, loaders));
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
        grid().end_overlap();
        for number in order.share() {
            let mut product =
                MainLoop::<T, ROWS, COLUMNS, PANELS>::start(consumer.wait(), inputs, band);
            // The tensor cores are busy, so this costs nothing.
            let strip = target.strip(order.place(number), [ROWS, COLUMNS]);
            output.expect(strip);
            // The last tile's stores have a loop of their own, since it moves many registers.
            for step in 1..1 + PANELS as u32 {
                unroll!(1);
                if step < inputs.steps {
                    product.step(consumer.wait());
                }
                output.store_a_panel();
            }
            for _ in 1 + PANELS as u32..inputs.steps {
                unroll!(1);
                product.step(consumer.wait());
            }
            let mut sums = product.finish();
            if let Some(arrived) = halves.filter(|_| order.pairing == Pairing::Halves)
                && !halves::join(&mut sums, shared!([Wide<f32>; SIDE * SIDE / 4]), arrived)
            {
                return;
            }
            if target.kind == Kind::Partial {
                store_partial(&sums, strip, target.pitch, partials);
                // This tells the compiler that the registers were free meanwhile.
                output.rounded = Zeroable::zeroed();
            } else {
                output.accept(sums, strip);
            }
        }
        for _ in 0..PANELS {
            unroll!(1);
            output.store_a_panel();
        }
    }
}

/// A warpgroup's product of one tile, and the stage that the tensor cores may still read.
struct MainLoop<T: Half, const ROWS: usize, const COLUMNS: usize, const PANELS: usize> {
    sums: Accumulator<f32, COLUMNS>,
    in_use: FullStage<Stage<T, ROWS, COLUMNS>>,
    inputs: Inputs,
    band: usize,
}

/// Calls `$start` with the operands in `$stage`. Their layouts are part of the instruction, so each
/// pair of layouts has its own.
macro_rules! on_operands {
    ($stage:expr, $inputs:expr, $band:expr, $start:expr) => {{
        let (a, b) = *$stage;
        let (a_along, b_along) = (a.k_major::<SIDE>($band), b.k_major::<COLUMNS>(0));
        let a_across = a.part::<Square<T>>($band).mn_major::<SIDE>(0);
        let b_across = b.part::<[[[T; SIDE]; SIDE]; PANELS]>(0).mn_major::<COLUMNS>(0);
        match ($inputs.a.is_mn_major, $inputs.b.is_mn_major) {
            (false, false) => $start(a_along, b_along),
            (false, true) => $start(a_along, b_across),
            (true, false) => $start(a_across, b_along),
            (true, true) => $start(a_across, b_across),
        }
    }};
}

impl<T: Half, const ROWS: usize, const COLUMNS: usize, const PANELS: usize>
    MainLoop<T, ROWS, COLUMNS, PANELS>
{
    /// Starts the first step, for the rows of `band`.
    #[inline(always)]
    fn start(stage: FullStage<Stage<T, ROWS, COLUMNS>>, inputs: Inputs, band: usize) -> Self {
        let sums = on_operands!(stage, inputs, band, Accumulator::product);
        Self { sums, in_use: stage, inputs, band }
    }

    /// Starts another. Once the one before has ended, its stage goes back to the producer.
    #[inline(always)]
    fn step(&mut self, stage: FullStage<Stage<T, ROWS, COLUMNS>>) {
        on_operands!(stage, self.inputs, self.band, |a, b| self.sums.add_product(a, b));
        warpgroup().wait::<1>();
        self.in_use = stage;
    }

    #[inline(always)]
    fn finish(self) -> RegisterTile<f32, COLUMNS> {
        self.sums.finish()
    }
}
