//! Matrix products beside cuBLAS.

use anyhow::{Result, ensure};
use epilogue_kernels::BiasRelu;
use rayon::prelude::*;
use warpsmith::prelude::*;
use warpsmith_kernels::matmul::tiled::Tiled;
use warpsmith_kernels::matmul::{Compiled, Input, Output, Plain};
use warpsmith_kernels::prelude::*;

use crate::data::floats;
use crate::harness::{Bench, Times};
use crate::peer::{Peer, peer_functions};

/// The inputs repeat after this many elements. It is prime, so no two rows are alike.
const PERIOD: usize = 1_000_003;
/// The elements of each result that are compared with sums in `f64`.
const SAMPLES: usize = 1000;

const CUBES: [Problem; 3] = [Problem::cube(1024), Problem::cube(4096), Problem::cube(8192)];
const UNTUNED: [Problem; 7] = [
    Problem::cube(4097),
    Problem::cube(4096).transposing([false, true]),
    Problem::new([65_536, 64, 1024]),
    Problem::new([128, 128, 65_536]),
    Problem::new([64, 8192, 8192]),
    Problem::cube(64).times(1024),
    Problem::cube(256).times(16),
];
const SPLIT: [Problem; 5] = [
    Problem::cube(2048),
    Problem::cube(4097),
    Problem::cube(4096).transposing([true, true]),
    Problem::new([4096, 4096, 256]),
    Problem::cube(512).times(64),
];
const VECTOR: Problem = Problem::new([16_384, 1, 16_384]);

peer_functions! {
    fn cublas_product(element: i32, m: i32, n: i32, k: i32, batches: i32, transposes_a: bool, transposes_b: bool, a: u64, b: u64, c: u64);
    fn cublas_dense_layer(side: i32, a: u64, b: u64, bias: u64, c: u64);
}

pub fn run(bench: &Bench) -> Result<()> {
    let flags = &["-lcublas", "-lcublasLt"];
    let peer = &Peer::new(&bench.gpu, include_str!("../../peers/matmul.cu"), flags);
    plain_rows::<Bf16>(bench, peer, &CUBES)?;
    plain_rows::<f32>(bench, peer, &CUBES)?;
    plain_rows::<f32>(bench, peer, &[VECTOR, VECTOR.transposing([true, false])])?;
    rows::<f32>(bench, peer, "split f32", &CUBES, Stream::matmul_split)?;
    rows::<f32>(bench, peer, "split f32", &SPLIT, Stream::matmul_split)?;
    plain_rows::<F16>(bench, peer, &CUBES[1..2])?;
    plain_rows::<f64>(bench, peer, &CUBES[..2])?;
    bench.row("matmul", "bf16 with bias and ReLU, 4096^3", "cuBLASLt", || {
        dense_layer(bench, peer, 4096)
    })?;
    plain_rows::<Bf16>(bench, peer, &UNTUNED)?;
    plain_rows::<f32>(bench, peer, &UNTUNED)
}

fn plain_rows<T: Number>(bench: &Bench, peer: &Peer, problems: &[Problem]) -> Result<()>
where
    Plain: Compiled<T>,
{
    rows::<T>(bench, peer, T::NAME, problems, Stream::matmul)
}

/// Rows in which `ours` does what cuBLAS's plain product does.
fn rows<T: Number>(
    bench: &Bench,
    peer: &Peer,
    name: &str,
    problems: &[Problem],
    ours: impl Fn(&Stream, Input<T>, Input<T>, Output<T>) -> warpsmith::Result<()>,
) -> Result<()> {
    problems.iter().try_for_each(|&problem| {
        let Problem { sizes, batches, transposes: [ta, tb] } = problem;
        let [m, n, k] = sizes.map(|size| size as i32);
        // SAFETY: `race` passes buffers that hold the problem's matrices.
        let theirs = |[a, b, c]: [u64; 3]| unsafe {
            cublas_product(peer, T::CUDA_TYPE, m, n, k, batches as i32, ta, tb, a, b, c)
        };
        bench.row("matmul", &format!("{name}, {problem}"), "cuBLAS", || {
            race(bench, problem, &ours, theirs, |sum, _| sum)
        })
    })
}

fn dense_layer(bench: &Bench, peer: &Peer, side: usize) -> Result<Times> {
    let (gpu, bias) = (&bench.gpu, Data::<Bf16>::new(&bench.gpu, side, 3)?);
    let address = bias.buffer.slice(..).address_on(gpu)?;
    race(
        bench,
        Problem::cube(side),
        |gpu, a, b, c| gpu.gemm_fused(1.0, a, b, 0.0, c, (BiasRelu, &bias.buffer)),
        // SAFETY: `race` passes square matrices of this side, and the bias is as long as a row.
        |[a, b, c]| unsafe { cublas_dense_layer(peer, side as i32, a, b, address, c) },
        |sum, column| (sum + bias.pattern[column]).max(0.0),
    )
}

/// Checks both sides, whose elements are `finish(sum, column)`, and times them.
fn race<T: Number>(
    bench: &Bench,
    Problem { sizes: [m, n, k], batches, transposes }: Problem,
    ours: impl Fn(&Stream, Input<T>, Input<T>, Output<T>) -> warpsmith::Result<()>,
    theirs: impl Fn([u64; 3]) -> Result<()>,
    finish: impl Fn(f64, usize) -> f64,
) -> Result<Times> {
    let gpu = &bench.gpu;
    let (left, right) =
        (Data::<T>::new(gpu, batches * m * k, 1)?, Data::new(gpu, batches * k * n, 2)?);
    let (a, b) = (left.input([m, k], transposes[0]), right.input([k, n], transposes[1]));
    let mut c = gpu.scratch::<T>(batches * m * n)?;
    let ours = |stream: &Stream, c: &mut Buffer<T>| {
        Ok(ours(stream, a, b, c.matrix_mut([m, n]).batched(batches, m * n))?)
    };
    let theirs = |c: &mut Buffer<T>| {
        theirs([a.view.address_on(gpu)?, b.view.address_on(gpu)?, c.slice_mut(..).address_on(gpu)?])
    };

    let (layouts, patterns, last) =
        ([a.layout, b.layout], [&left.pattern, &right.pattern], c.len() - 1);
    let element =
        |operand: usize, batch, at| patterns[operand][layouts[operand].index(batch, at) % PERIOD];
    let sum_at = |index: usize| {
        let (batch, row, column) = (index / n / m, index / n % m, index % n);
        (index, (0..k).map(|i| element(0, batch, [row, i]) * element(1, batch, [i, column])).sum())
    };
    let sums: Vec<(usize, f64)> = (0..SAMPLES)
        .into_par_iter()
        .map(|sample| sum_at(last - sample * PERIOD % (last + 1)))
        .collect();
    for whose in ["our", "cuBLAS's"] {
        gpu.fill(&mut c, T::narrow(f32::NAN.into()))?;
        if whose == "our" { ours(gpu, &mut c) } else { theirs(&mut c) }?;
        let found = c.to_vec()?;
        let (mut error, mut size) = (0f64, 0f64);
        for &(index, sum) in &sums {
            let (found, expected): (f64, _) = (found[index].widen().into(), finish(sum, index % n));
            // A sum of `k` such terms is about `sqrt(k) / 3`.
            let tolerance = T::TOLERANCE * (expected.abs() + (k as f64).sqrt());
            ensure!(
                (found - expected).abs() <= tolerance,
                "{whose} element {index} is {found}, not {expected}"
            );
            (error, size) = (error.hypot(found - expected), size.hypot(expected));
        }
        eprintln!("  {whose} relative error: {:.2e}", error / size);
    }
    let bytes = (a.view.len() + b.view.len() + c.len()) * size_of::<T>();
    bench.race_algorithm(bytes, &mut c, ours, theirs)
}

#[derive(Clone, Copy)]
struct Problem {
    /// `[m, n, k]`.
    sizes: [usize; 3],
    batches: usize,
    transposes: [bool; 2],
}

impl Problem {
    const fn new(sizes: [usize; 3]) -> Self {
        Self { sizes, batches: 1, transposes: [false; 2] }
    }

    const fn cube(side: usize) -> Self {
        Self::new([side; 3])
    }

    const fn times(self, batches: usize) -> Self {
        Self { batches, ..self }
    }

    const fn transposing(self, transposes: [bool; 2]) -> Self {
        Self { transposes, ..self }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.batches > 1 {
            write!(f, "{} of ", self.batches)?;
        }
        match self.sizes {
            [m, n, k] if m == n && n == k => write!(f, "{m}^3")?,
            [m, 1, k] if m == k => write!(f, "{m}^2 times a vector")?,
            [m, n, k] => write!(f, "m {m}, n {n}, k {k}")?,
        }
        let mut transposed = ["A", "B"].into_iter().zip(self.transposes).filter(|&(_, is)| is);
        transposed.try_for_each(|(name, _)| write!(f, ", {name} transposed"))
    }
}

/// Random numbers from -1 to 1, on the card and, for one period, on the host.
struct Data<T> {
    buffer: Buffer<T>,
    pattern: Vec<f64>,
}

impl<T: Number> Data<T> {
    fn new(gpu: &Gpu, len: usize, seed: u64) -> Result<Self> {
        let mut done = len.min(PERIOD);
        let period: Vec<T> =
            floats(done, seed).into_iter().map(|x| T::narrow((2.0 * x - 1.0).into())).collect();
        let mut buffer = gpu.scratch(len)?;
        gpu.write(&period, buffer.slice_mut(..done))?;
        while done < len {
            let (count, (from, mut to)) = (done.min(len - done), buffer.split_at_mut(done));
            gpu.copy(from.slice(..count), to.slice_mut(..count))?;
            done += count;
        }
        Ok(Self { buffer, pattern: period.into_iter().map(|x| x.widen().into()).collect() })
    }

    /// As many matrices as it holds, which the product sees as `[rows, columns]`.
    fn input(&self, [rows, columns]: [usize; 2], is_transposed: bool) -> Input<'_, T> {
        let matrix = match is_transposed {
            true => self.buffer.matrix([columns, rows]).transposed(),
            false => self.buffer.matrix([rows, columns]),
        };
        matrix.batched(self.buffer.len() / (rows * columns), rows * columns)
    }
}

trait Number: Tiled<Sum: From<f32> + Into<f64>> {
    const NAME: &str;
    /// Its `cudaDataType`.
    const CUDA_TYPE: i32;
    /// The error allowed, as a part of a typical sum. TF32 would fail that of `f32`.
    const TOLERANCE: f64;
}

macro_rules! numbers {
    ($($number:ty: $name:literal, $cuda_type:literal, $tolerance:literal;)*) => {$(
        impl Number for $number {
            const NAME: &str = $name;
            const CUDA_TYPE: i32 = $cuda_type;
            const TOLERANCE: f64 = $tolerance;
        }
    )*};
}

numbers! {
    f32: "f32", 0, 1e-5;
    f64: "f64", 1, 1e-13;
    F16: "f16", 2, 1e-3;
    Bf16: "bf16", 14, 8e-3;
}
