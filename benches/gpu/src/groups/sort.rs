//! Sorts beside CUB's.
//!
//! Both sides overwrite their input, so each call starts with a copy of the unsorted keys. That
//! copy's own time, queued or in a graph, whichever is less, is taken off both.

use std::fmt::Debug;

use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;
use warpsmith::PoolLimits;
use warpsmith::prelude::*;
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::sort::SortKey;

use crate::data::{check_each, random, size_name};
use crate::harness::{Bench, Times};
use crate::peer::{Peer, peer_functions};

peer_functions! {
    fn cub_sort(scratch: u64, scratch_bytes: *mut usize, problem: *mut Problem);
}

/// The same as `Problem` in sort.cu.
#[repr(C)]
struct Problem {
    keys: [u64; 2],
    values: [u64; 2],
    offsets: u64,
    segments: i32,
    len: i32,
    key_bytes: i32,
    side: i32,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Keys,
    Pairs,
    /// With random lengths up to this.
    Segments(u32),
}

type Data = fn(usize) -> Vec<u32>;

const UNIFORM: Data = |len| random(len, 1, |rng| rng.u32(..));
const SORTED: Data = |len| (0..len as u32).collect();
const REVERSED: Data = |len| (0..len as u32).rev().collect();
const CONSTANT: Data = |len| vec![7; len];
const SKEWED: Data = |len| random(len, 1, |rng| rng.u32(..) >> rng.u32(..32));
const FEW: Data = |len| random(len, 1, |rng| rng.u32(..16).wrapping_mul(0x9e37_79b9));

const ROWS: [(&str, usize, &str, Form, Data); 20] = [
    ("sort u32 keys", 1 << 16, "", Form::Keys, UNIFORM),
    ("sort u32 keys", 1 << 18, "", Form::Keys, UNIFORM),
    ("sort u32 keys", 1 << 20, "", Form::Keys, UNIFORM),
    ("sort u32 keys", 1 << 22, "", Form::Keys, UNIFORM),
    ("sort u32 keys", 1 << 24, "", Form::Keys, UNIFORM),
    ("sort u32 keys", 1 << 28, "", Form::Keys, UNIFORM),
    ("sort u32 keys", 12_345_679, "", Form::Keys, UNIFORM),
    ("sort u32 keys", 1 << 26, ", sorted", Form::Keys, SORTED),
    ("sort u32 keys", 1 << 26, ", reversed", Form::Keys, REVERSED),
    ("sort u32 keys", 1 << 26, ", 16 distinct", Form::Keys, FEW),
    ("sort u32 keys", 1 << 26, ", constant", Form::Keys, CONSTANT),
    ("sort u32 keys", 1 << 20, ", skewed", Form::Keys, SKEWED),
    ("sort u32 keys", 1 << 26, ", skewed", Form::Keys, SKEWED),
    ("sort u32 pairs, stable", 1 << 20, "", Form::Pairs, UNIFORM),
    ("sort u32 pairs, stable", 1 << 24, "", Form::Pairs, UNIFORM),
    ("sort u32 pairs, stable", 1 << 28, "", Form::Pairs, UNIFORM),
    ("sort u32 pairs, stable", 1 << 26, ", skewed", Form::Pairs, SKEWED),
    ("sort u32 pairs, stable", 1 << 26, ", 16 distinct", Form::Pairs, FEW),
    ("segmented sort u32, lengths 0-32", 1 << 26, "", Form::Segments(32), UNIFORM),
    ("segmented sort u32, lengths 0-2,048", 1 << 26, "", Form::Segments(2048), UNIFORM),
];

pub fn run(bench: &Bench) -> Result<()> {
    let cub = Peer::new(&bench.gpu, include_str!("../../peers/sort.cu"), &[]);
    // The peer keeps its scratch between calls, so the pool keeps ours.
    let limits = bench.gpu.pool_limits()?;
    bench.gpu.set_pool_limits(PoolLimits { kept: usize::MAX, ..limits })?;
    for (what, len, note, form, data) in ROWS {
        let name = format!("{what}, {}{note}", size_name(len));
        bench.row("algorithms", &name, "CUB", || sort(bench, &cub, &data(len), form))?;
    }
    bench.row("algorithms", "sort u64 keys, 2^27", "CUB", || {
        sort(bench, &cub, &random(1 << 27, 1, |rng| rng.u64(..)), Form::Keys)
    })?;
    bench.gpu.set_pool_limits(limits)?;
    Ok(bench.gpu.trim_pool()?)
}

fn offsets(len: u32, form: Form) -> Vec<u32> {
    let Form::Segments(longest) = form else { return vec![0, len] };
    let mut rng = Rng::with_seed(2);
    let next = |&end: &u32| (end < len).then(|| len.min(end + rng.u32(..=longest)));
    std::iter::successors(Some(0), next).collect()
}

/// Each key with its first index, in the stable order of each segment.
fn sorted_on_host<K: Ord + Copy + Send + Sync>(keys: &[K], offsets: &[u32]) -> Vec<(K, u32)> {
    let mut pairs: Vec<_> = keys.par_iter().enumerate().map(|(i, &key)| (key, i as u32)).collect();
    let mut rest = &mut pairs[..];
    let segment = |ends: &[u32]| rest.split_off_mut(..(ends[1] - ends[0]) as usize);
    let segments: Vec<_> = offsets.windows(2).filter_map(segment).collect();
    segments.into_par_iter().for_each(|segment| segment.par_sort_unstable());
    pairs
}

fn sort<K>(bench: &Bench, cub: &Peer, data: &[K], form: Form) -> Result<Times>
where
    K: SortKey + Ord + Debug + Send + Sync,
{
    let (gpu, len) = (&bench.gpu, data.len());
    let ends = offsets(len as u32, form);
    let expected = sorted_on_host(data, &ends);
    let indices = SORTED(if form == Form::Pairs { len } else { 0 });
    let (unsorted, offsets) = (gpu.upload(data)?, gpu.upload(&ends)?);
    let side = || anyhow::Ok((gpu.scratch::<K>(len)?, gpu.scratch::<u32>(indices.len())?));
    let mut sides = [side()?, side()?];
    type Sides<K> = [(Buffer<K>, Buffer<u32>); 2];

    let mut problem = Problem {
        keys: [0; 2],
        values: [0; 2],
        offsets: if let Form::Segments(_) = form { offsets.slice(..).address_on(gpu)? } else { 0 },
        segments: ends.len() as i32 - 1,
        len: len as i32,
        key_bytes: size_of::<K>() as i32,
        side: 0,
    };
    for (i, (keys, values)) in sides.iter_mut().enumerate() {
        problem.keys[i] = keys.slice_mut(..).address_on(gpu)?;
        if form == Form::Pairs {
            problem.values[i] = values.slice_mut(..).address_on(gpu)?;
        }
    }
    let mut bytes = 0;
    // SAFETY: with no scratch, CUB only reports how much it needs.
    unsafe { cub_sort(cub, 0, &raw mut bytes, &raw mut problem) }?;
    let mut scratch = gpu.zeros::<u8>(bytes)?;
    let scratch_at = scratch.slice_mut(..).address_on(gpu)?;

    let restore = |stream: &Stream, sides: &mut Sides<K>| stream.copy(&unsorted, &mut sides[0].0);
    let ours = |stream: &Stream, sides: &mut Sides<K>| {
        restore(stream, sides)?;
        let (keys, values) = &mut sides[0];
        anyhow::Ok(match form {
            Form::Keys => stream.sort(keys),
            Form::Pairs => stream.sort_pairs(keys, values, Order::Ascending),
            Form::Segments(_) => stream.sort_segments(keys, &offsets, Order::Ascending),
        }?)
    };
    let mut peer = |sides: &mut Sides<K>| {
        restore(gpu, sides)?;
        // SAFETY: the buffers have these sizes and outlive the calls.
        unsafe { cub_sort(cub, scratch_at, &raw mut bytes, &raw mut problem) }?;
        anyhow::Ok(problem.side as usize)
    };
    for whose in ["our", "CUB's"] {
        gpu.write(&indices, &mut sides[0].1)?;
        let side =
            if whose == "our" { ours(gpu, &mut sides).map(|()| 0) } else { peer(&mut sides) }?;
        check_each(whose, &sides[side].0.to_vec()?, |i| expected[i].0)?;
        check_each(whose, &sides[side].1.to_vec()?, |i| expected[i].1)?;
    }

    const COPIES: u32 = 10;
    let copies = gpu.capture(|stream| (0..COPIES).try_for_each(|_| restore(stream, &mut sides)))?;
    let copy =
        bench.race(&mut sides, |_| Ok(gpu.replay(&copies)?), |sides| Ok(restore(gpu, sides)?))?;
    let copy = copy.peer.min(copy.ours / f64::from(COPIES));
    let moved = 2 * (size_of_val(data) + size_of_val(&indices[..]));
    let times = bench.race_algorithm(moved, &mut sides, ours, |sides| peer(sides).map(drop))?;
    let in_graph = times.in_graph.map(|time| time - copy);
    Ok(Times { ours: times.ours - copy, peer: times.peer - copy, in_graph, ..times })
}
