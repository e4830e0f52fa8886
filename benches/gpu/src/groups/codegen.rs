//! The same kernels from safe Rust and from nvcc, on the same data and grids.

use anyhow::{Result, ensure};
use bytemuck::Pod;
use codegen_kernels as ours;
use rayon::prelude::*;
use warpsmith::kernel::Params;
use warpsmith::prelude::*;
use warpsmith::{Kernel, Module, ModuleKernel};

use crate::data::{floats, random};
use crate::harness::Bench;
use crate::peer::Peer;

/// How closely the two outputs must agree.
enum Agreement {
    Exact,
    /// As `f32`s, to this fraction of the largest. The compilers fuse different operations.
    Floats(f32),
    /// In all but this fraction of the 32-bit words, for a result that rounding can tip over.
    Mostly(f64),
}

pub fn run(bench: &Bench) -> Result<()> {
    use Agreement::{Exact, Floats, Mostly};

    let gpu = &bench.gpu;
    let twins = Peer::of_kernels(gpu, include_str!("../../peers/codegen.cu"));
    let upload_floats = |len, seed| gpu.upload(&floats(len, seed));

    // A macro, because each kernel's arguments have their own types and borrow the output.
    macro_rules! row {
        ($name:expr, $kernel:ident, $agreement:expr, { $($setup:tt)* }, $out:ident[$len:expr], $grid:expr, $args:expr) => {
            bench.row("codegen", $name, "nvcc -O3", || {
                let twin = twin_of(ours::$kernel(), twins.module()?)?;
                $($setup)*
                let mut outs = [gpu.zeros($len)?, gpu.zeros($len)?];
                let rust = |[$out, _]: &mut [Buffer<_>; 2]| Ok(gpu.launch(ours::$kernel, $grid, $args)?);
                let cpp = |[_, $out]: &mut [Buffer<_>; 2]| Ok(gpu.launch(&twin, $grid, $args)?);
                rust(&mut outs).and(cpp(&mut outs)).and_then(|()| check(&outs, $agreement))?;
                bench.race(&mut outs, rust, cpp)
            })?
        };
    }

    let len = 1 << 26;
    row!(
        "saxpy, 2^26",
        saxpy,
        Exact,
        {
            let x = upload_floats(len, 1)?;
        },
        y[len],
        Grid::cover(len),
        (0.7, &x, y)
    );
    row!(
        "tree reduction, 2^26",
        tree_reduction,
        Exact,
        {
            let x = upload_floats(len, 1)?;
        },
        sums[len / 256],
        Grid::cover(len).block(256),
        (&x, sums)
    );

    let (side, square) = (2048, [2048; 2]);
    let grid = Grid::cover_shape((side, side));
    row!(
        "naive matrix product, 2048^3",
        naive_matmul,
        Floats(1e-5),
        {
            let (a, b) = (upload_floats(side * side, 1)?, upload_floats(side * side, 2)?);
        },
        c[side * side],
        grid,
        (a.shaped(square), b.shaped(square), c.shaped_mut(square))
    );
    row!(
        "tiled matrix product, 2048^3",
        tiled_matmul,
        Floats(1e-5),
        {
            let (a, b) = (upload_floats(side * side, 1)?, upload_floats(side * side, 2)?);
        },
        c[side * side],
        grid.block((16, 16)),
        (a.shaped(square), b.shaped(square), c.shaped_mut(square))
    );

    let (side, square) = (8192, [8192; 2]);
    row!(
        "transpose, 8192^2",
        transpose,
        Exact,
        {
            let from = upload_floats(side * side, 1)?;
        },
        to[side * side],
        Grid::new((side / 32, side / 32), (32, 8)),
        (from.shaped(square), to.shaped_mut(square))
    );
    let inner = side - 6;
    row!(
        "7x7 convolution, 8192^2",
        convolution,
        Floats(1e-5),
        {
            let image = upload_floats(side * side, 1)?;
            let weights =
                *bytemuck::from_bytes::<[[f32; 7]; 7]>(bytemuck::cast_slice(&floats(49, 2)));
        },
        out[inner * inner],
        Grid::cover_shape((inner, inner)),
        (image.shaped(square), weights, out.shaped_mut([inner; 2]))
    );
    row!(
        "histogram, 2^28 bytes",
        histogram,
        Exact,
        {
            let bytes = gpu.upload(&random(1 << 28, 1, |rng| rng.u8(..)))?;
        },
        bins[256],
        Grid::new(gpu.properties().multiprocessors * 8, 256),
        (&bytes, bins)
    );

    let rows = 1 << 22;
    row!(
        "CSR SpMV, 2^22 rows of 4 to 12",
        spmv,
        Floats(1e-5),
        {
            let (starts, columns) = banded_pattern(rows);
            let (values, x) = (upload_floats(columns.len(), 1)?, upload_floats(rows, 2)?);
            let (starts, columns) = (gpu.upload(&starts)?, gpu.upload(&columns)?);
        },
        y[rows],
        Grid::cover(rows),
        (&starts, &columns, &values, &x, y)
    );
    let count = 1 << 17;
    row!(
        "n-body, 2^17 bodies",
        n_body,
        Floats(1e-4),
        {
            let bodies =
                gpu.upload(&bytemuck::pod_collect_to_vec::<_, Wide<f32>>(&floats(4 * count, 1)))?;
        },
        pulls[count],
        Grid::cover(count).block(256),
        (&bodies, pulls)
    );
    let len = 1 << 25;
    row!(
        "Black-Scholes, 2^25 options",
        black_scholes,
        Floats(1e-5),
        {
            let between = |low: f32, high: f32, seed| {
                gpu.upload(&random(len, seed, |rng| low + (high - low) * rng.f32()))
            };
            let (spots, strikes, years) =
                (between(5.0, 30.0, 1)?, between(1.0, 100.0, 2)?, between(0.25, 10.0, 3)?);
        },
        prices[len],
        Grid::cover(len),
        (&spots, &strikes, &years, prices)
    );
    let side = 4096;
    row!(
        "Mandelbrot, 4096^2, 1000 steps",
        mandelbrot,
        Mostly(0.01),
        {},
        steps[side * side],
        Grid::cover_shape((side, side)),
        (3.0 / side as f32, 1000, steps.shaped_mut([side; 2]))
    );
    let (count, bytes) = (1 << 20, 200);
    row!(
        "SHA-256, 2^20 messages of 200 bytes",
        sha256,
        Exact,
        {
            let messages = gpu.upload(&random(count * bytes, 1, |rng| rng.u8(..)))?;
        },
        digests[count],
        Grid::cover(count),
        (messages.shaped([count, bytes]), digests)
    );
    Ok(())
}

pub fn twin_of<P: Params>(kernel: Kernel<P>, twins: &Module) -> Result<ModuleKernel<P>> {
    let name = kernel.description().path.rsplit("::").next().unwrap_or_default();
    // SAFETY: a twin has our kernel's parameters, and stays in bounds on the rows' shapes.
    Ok(unsafe { twins.kernel(name) }?)
}

/// The row starts and columns of a matrix whose entries lie near its diagonal.
fn banded_pattern(rows: usize) -> (Vec<u32>, Vec<u32>) {
    let (mut rng, mut starts, mut columns) = (fastrand::Rng::with_seed(1), vec![0], Vec::new());
    for row in 0..rows as u32 {
        let near = row.saturating_sub(1000)..(row + 1000).min(rows as u32);
        columns.extend((0..rng.usize(4..=12)).map(|_| rng.u32(near.clone())));
        starts.push(columns.len() as u32);
    }
    (starts, columns)
}

fn check<T: DeviceCopy + Pod>([ours, theirs]: &[Buffer<T>; 2], agreement: Agreement) -> Result<()> {
    let [ours, theirs]: [Vec<u32>; 2] =
        [ours.to_vec()?, theirs.to_vec()?].map(|out| bytemuck::pod_collect_to_vec(&out));
    ensure!(theirs.iter().any(|&word| word != 0), "nvcc's kernel wrote nothing");
    let pairs = ours.par_iter().zip(&theirs);
    let (differing, allowed) = match agreement {
        Agreement::Exact => (pairs.filter(|(a, b)| a != b).count(), 0.0),
        Agreement::Mostly(fraction) => (pairs.filter(|(a, b)| a != b).count(), fraction),
        Agreement::Floats(tolerance) => {
            let largest = theirs.iter().map(|&word| f32::from_bits(word).abs()).fold(0.0, f32::max);
            let is_close =
                |a, b| (f32::from_bits(a) - f32::from_bits(b)).abs() <= tolerance * largest;
            (pairs.filter(|&(&a, &b)| !is_close(a, b)).count(), 0.0)
        }
    };
    ensure!(
        differing as f64 <= allowed * ours.len() as f64,
        "{differing} of {} words differ from nvcc's",
        ours.len()
    );
    Ok(())
}
