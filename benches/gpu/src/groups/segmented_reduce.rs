//! Segmented sums beside the faster of CUB's two.

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use warpsmith::prelude::*;
use warpsmith_kernels::prelude::*;

use crate::data::{check_close, floats};
use crate::harness::{Bench, Times};
use crate::peer::{Peer, peer_functions};

const LEN: usize = 1 << 26;

peer_functions! {
    fn cub_sum_segments(scratch: u64, bytes: *mut usize, x: u64, offsets: u64, segments: i32, sums: u64);
    fn cub_sum_by_key(scratch: u64, bytes: *mut usize, x: u64, keys: u64, len: i32, runs: u64, count: u64, sums: u64);
}

pub fn run(bench: &Bench) -> Result<()> {
    let cub = Peer::new(&bench.gpu, include_str!("../../peers/segmented_reduce.cu"), &[]);
    let row = |name: &str, len, length: fn(&mut Rng) -> usize| {
        let name = format!("segmented sum f32, {name}");
        bench.row("algorithms", &name, "CUB", || sums(bench, &cub, len, length))
    };
    row("lengths 0-32, 2^26", LEN, |rng| rng.usize(..=32))?;
    row("lengths 0-2,048, 2^26", LEN, |rng| rng.usize(..=2048))?;
    row("skewed lengths, 12345679", 12_345_679, |rng| rng.usize(..1 << 20) >> rng.u32(..20))
}

/// Fails unless each of `whose` sums is close to the expected one.
pub fn check_sums(whose: &str, found: &[f32], expected: &[f64]) -> Result<()> {
    ensure!(found.len() >= expected.len(), "{whose} result is too short");
    let pairs = found.par_iter().zip(expected);
    pairs.try_for_each(|(&found, &expected)| check_close(whose, found.into(), expected, 1e-4))
}

/// The race in which the peer did best.
pub fn peers_best(races: impl Iterator<Item = Result<Times>>) -> Result<Times> {
    let races = races.collect::<Result<Vec<_>>>()?;
    std::eprintln!(
        "  the peer's forms: {:.1?} µs",
        Vec::from_iter(races.iter().map(|race| race.peer))
    );
    Ok(races.into_iter().min_by(|a, b| a.peer.total_cmp(&b.peer)).expect("a peer has a form"))
}

fn sums(bench: &Bench, cub: &Peer, len: usize, length: fn(&mut Rng) -> usize) -> Result<Times> {
    let (gpu, xs, mut rng) = (&bench.gpu, floats(len, 1), Rng::with_seed(2));
    let (mut offsets, mut keys) = (vec![0u32], Vec::with_capacity(len));
    while keys.len() < len {
        keys.resize(len.min(keys.len() + length(&mut rng)), offsets.len() as u32);
        offsets.push(keys.len() as u32);
    }
    let segments = || offsets.par_windows(2).map(|ends| &xs[ends[0] as usize..ends[1] as usize]);
    let sum = |xs: &[f32]| xs.iter().map(|&x| f64::from(x)).sum::<f64>();
    let of_all: Vec<_> = segments().map(sum).collect();
    let of_keys: Vec<_> = segments().filter(|xs| !xs.is_empty()).map(sum).collect();

    let (x, offsets, keys, count) =
        (gpu.upload(&xs)?, gpu.upload(&offsets)?, gpu.upload(&keys)?, of_all.len());
    let (mut our_sums, mut runs) = (gpu.zeros(count)?, gpu.zeros::<u32>(count + 1)?);
    let ours = |stream: &Stream, sums: &mut Buffer<f32>| {
        Ok(stream.reduce_segments(&x, &offsets, sums, Sum)?)
    };
    ours(gpu, &mut our_sums)?;
    check_sums("our", &our_sums.to_vec()?, &of_all)?;

    let (x_at, offsets_at) = (x.slice(..).address_on(gpu)?, offsets.slice(..).address_on(gpu)?);
    let (keys_at, count_at) =
        (keys.slice(..).address_on(gpu)?, runs.slice_mut(..).address_on(gpu)?);
    let runs_at = runs.slice_mut(1..).address_on(gpu)?;
    peers_best([(false, &of_all), (true, &of_keys)].into_iter().map(|(by_key, expected)| {
        let (mut sums, mut bytes) = (gpu.zeros::<f32>(count)?, 0);
        let sums_at = sums.slice_mut(..).address_on(gpu)?;
        // SAFETY: the buffers have these sizes and outlive the calls. With no scratch, CUB only
        // reports how much it needs.
        let call = |scratch, bytes: &mut usize| unsafe {
            if by_key {
                cub_sum_by_key(
                    cub, scratch, bytes, x_at, keys_at, len as i32, runs_at, count_at, sums_at,
                )
            } else {
                cub_sum_segments(cub, scratch, bytes, x_at, offsets_at, count as i32, sums_at)
            }
        };
        call(0, &mut bytes)?;
        let mut scratch = gpu.zeros::<u8>(bytes.max(1))?;
        let scratch_at = scratch.slice_mut(..).address_on(gpu)?;
        call(scratch_at, &mut bytes)?;
        check_sums("CUB's", &sums.to_vec()?, expected)?;
        bench.race_algorithm(4 * (len + 2 * count), &mut our_sums, ours, |_| {
            call(scratch_at, &mut bytes)
        })
    }))
}
