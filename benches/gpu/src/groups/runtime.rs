//! What the host pays to launch, copy and allocate, beside the same CUDA calls from C++.
//!
//! Every row is timed on the host's clock, up to the end of the GPU's work.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use warpsmith::prelude::*;
use warpsmith_kernels::elementwise::kernels::saxpy;

use crate::data::{check_each, random};
use crate::harness::{Bench, Times, race_with};
use crate::peer::{Peer, peer_functions};

const GROUP: &str = "runtime";
/// The calls in one turn of a row whose single call is too short to time.
const CALLS: u32 = 100;
const SMALL: usize = 1024;
const SIZES: [(usize, &str); 7] = [
    (256 << 20, "256 MiB"),
    (100_000_007, "100,000,007 bytes"),
    (16 << 20, "16 MiB"),
    (3_000_001, "3,000,001 bytes"),
    (1 << 20, "1 MiB"),
    (64 << 10, "64 KiB"),
    (4, "4 bytes"),
];

peer_functions! {
    fn load_saxpy(ptx: *const u8);
    fn launch_saxpy(times: u32, x: u64, y: u64, len: u64);
    fn upload(to: u64, from: *const u8, bytes: usize);
    fn download(to: *mut u8, from: u64, bytes: usize);
    fn allocate_and_free(times: u32, bytes: usize, step: usize);
}

pub fn run(bench: &Bench) -> Result<()> {
    let peer = &Peer::new(&bench.gpu, include_str!("../../peers/runtime.cu"), &["-lcuda"]);
    bench.row(GROUP, "typed launch", "cuLaunchKernel", || launches(peer, false))?;
    bench.row(GROUP, "100 small kernels as a graph", "100 launches", || launches(peer, true))?;
    for (bytes, size) in SIZES {
        let row = |name: &str, measure: fn(&Peer, &[u8]) -> Result<Times>| {
            bench.row(GROUP, &format!("{name}, {size}"), "cudaMemcpy", || {
                measure(peer, &random(bytes, 1, |rng| rng.u8(..)))
            })
        };
        row("upload", uploads)?;
        row("download", downloads)?;
        row("download to a new Vec", fresh_downloads)?;
    }
    let pool = "cuMemAllocAsync and cuMemFreeAsync";
    for (bytes, step, size) in [
        (1 << 20, 0, "1 MiB"),
        (1001, 0, "1,001 bytes"),
        (1000, 10_000, "100 sizes up to 1 MB"),
        (100 << 20, 0, "100 MiB"),
    ] {
        bench.row(GROUP, &format!("allocate and free, {size}"), pool, || {
            allocations(peer, bytes, step)
        })?;
    }
    Ok(())
}

fn race<S>(
    gpu: &Gpu,
    state: &mut S,
    ours: impl FnMut(&mut S) -> Result<()>,
    peer: impl FnMut(&mut S) -> Result<()>,
) -> Result<Times> {
    let clock = |batch: &mut dyn FnMut() -> Result<()>| {
        let start = Instant::now();
        batch()?;
        gpu.sync()?;
        Ok(start.elapsed())
    };
    race_with(clock, state, ours, peer)
}

fn per_call(Times { ours, peer, .. }: Times) -> Times {
    Times { ours: ours / f64::from(CALLS), peer: peer / f64::from(CALLS), ..Times::default() }
}

/// A chain of small kernels, each of which needs the one before. The peer launches the same PTX.
fn launches(peer: &Peer, as_graph: bool) -> Result<Times> {
    let gpu = peer.gpu;
    let (x, mut y) = (gpu.filled(SMALL, 1.0f32)?, gpu.zeros(SMALL)?);
    let chain = |stream: &Stream, y: &mut Buffer<f32>| {
        (0..CALLS).try_for_each(|_| stream.launch(saxpy, Grid::cover(SMALL), (1.0, &x, &mut *y)))
    };
    let graph = as_graph.then(|| gpu.capture(|gpu| chain(gpu, &mut y))).transpose()?;
    let ours = |y: &mut Buffer<f32>| {
        Ok(graph.as_ref().map_or_else(|| chain(gpu, y), |graph| gpu.replay(graph))?)
    };

    let ptx = std::ffi::CString::new(saxpy().description().images[0].1)?;
    // SAFETY: the text ends in NUL.
    unsafe { load_saxpy(peer, ptx.as_ptr().cast())? };
    let (from, to) = (x.slice(..).address_on(gpu)?, y.slice_mut(..).address_on(gpu)?);
    // SAFETY: both buffers have `SMALL` floats, and all their work is on this stream.
    let theirs = |_: &mut Buffer<f32>| unsafe { launch_saxpy(peer, CALLS, from, to, SMALL as u64) };

    ours(&mut y)?;
    check_each("our", &y.to_vec()?, |_| CALLS as f32)?;
    theirs(&mut y)?;
    check_each("the peer's", &y.to_vec()?, |_| 2.0 * CALLS as f32)?;
    let times = race(gpu, &mut y, ours, theirs)?;
    Ok(if as_graph { times } else { per_call(times) })
}

fn uploads(peer: &Peer, data: &[u8]) -> Result<Times> {
    let gpu = peer.gpu;
    let ours = |buffer: &mut Buffer<u8>| Ok(gpu.write(data, buffer)?);
    // SAFETY: the buffer is as long as the data.
    let theirs = |buffer: &mut Buffer<u8>| unsafe {
        upload(peer, buffer.slice_mut(..).address_on(gpu)?, data.as_ptr(), data.len())
    };
    let [mut first, mut second] = [gpu.zeros(data.len())?, gpu.zeros(data.len())?];
    ours(&mut first)?;
    theirs(&mut second)?;
    ensure!(first.to_vec()? == data && second.to_vec()? == data, "an upload changed the data");
    race(gpu, &mut first, ours, theirs)
}

fn downloads(peer: &Peer, data: &[u8]) -> Result<Times> {
    let (gpu, buffer) = (peer.gpu, peer.gpu.upload(data)?);
    let from = buffer.slice(..).address_on(gpu)?;
    let ours = |to: &mut Vec<u8>| Ok(gpu.read(&buffer, to)?);
    // SAFETY: the vector is as long as the buffer.
    let theirs = |to: &mut Vec<u8>| unsafe { download(peer, to.as_mut_ptr(), from, to.len()) };
    let [mut first, mut second] = [vec![1; data.len()], vec![1; data.len()]];
    ours(&mut first)?;
    theirs(&mut second)?;
    ensure!(first == data && second == data, "a download changed the data");
    race(gpu, &mut first, ours, theirs)
}

/// Both sides pay for new pages, and for giving them back.
fn fresh_downloads(peer: &Peer, data: &[u8]) -> Result<Times> {
    let (gpu, buffer) = (peer.gpu, peer.gpu.upload(data)?);
    let from = buffer.slice(..).address_on(gpu)?;
    let theirs = || {
        let mut to = Vec::with_capacity(data.len());
        // SAFETY: the vector has room for the buffer, and the copy fills it.
        unsafe {
            download(peer, to.as_mut_ptr(), from, data.len())?;
            to.set_len(data.len());
        }
        anyhow::Ok(to)
    };
    ensure!(buffer.to_vec()? == data && theirs()? == data, "a download changed the data");
    race(gpu, &mut (), |()| Ok(buffer.to_vec().map(black_box).map(drop)?), |()| theirs().map(drop))
}

/// Each size is `step` bytes above the one before.
fn allocations(peer: &Peer, bytes: usize, step: usize) -> Result<Times> {
    let gpu = peer.gpu;
    let allocate = |call| gpu.scratch::<u8>(bytes + step * call as usize).map(black_box).map(drop);
    let ours = |(): &mut ()| Ok((0..CALLS).try_for_each(allocate)?);
    // SAFETY: it takes no addresses.
    let theirs = |(): &mut ()| unsafe { allocate_and_free(peer, CALLS, bytes, step) };
    race(gpu, &mut (), ours, theirs).map(per_call)
}
