//! Time and memory of whole processes, ours beside Oclgrind's, with every result checked.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cust::prelude::*;

use crate::tools::{Sources, child};

const TILE: usize = 16;
const SIDE: usize = 256;
const ADD_BLOCK: usize = 256;
const ADD_LENGTH: usize = 1 << 24;
const BYTES: usize = 1 << 24;
const MIB: f64 = (1 << 20) as f64;

/// Wall seconds, CPU seconds and peak resident MiB.
type Cost = [f64; 3];

pub fn compare(runs: usize) -> Result<()> {
    let sources = Sources::unpack()?;
    let (product, add) = (sources.compile("product", &[])?, sources.compile("add", &[])?);
    let ours = |ptx, workload, size: usize, checked: bool| -> Result<Command> {
        let mut command = child(ptx, workload)?;
        command.arg(size.to_string()).env("WARPSMITH_DEVICE", "emulator");
        command.env("WARPSMITH_CHECK", u8::from(checked).to_string());
        Ok(command)
    };

    println!(
        "| Product | Checks | Tool | Wall, s | CPU, s | Peak MiB |\n|---|---|---|---|---|---|"
    );
    // One tile shows what starting up costs.
    for (side, checked) in [(TILE, false), (SIDE, false), (SIDE, true)] {
        let [a, b] = operands(side);
        let expected = multiply(&a, &b, side);
        let mut oclgrind = Command::new("oclgrind-kernel");
        oclgrind.args(["--data-races", "--uninitialized"].iter().filter(|_| checked));
        std::fs::write(sources.folder().join("product.sim"), simulation(side))?;
        oclgrind.arg("product.sim").current_dir(sources.folder());

        let emulator = ours(&product, "product", side, checked)?;
        let raw: fn(&[u8]) -> Vec<f32> = bytemuck::allocation::pod_collect_to_vec;
        for (tool, command, parse) in [("Warpsmith", emulator, raw), ("Oclgrind", oclgrind, dumped)]
        {
            let is_right = |stdout: &[u8]| approx::relative_eq!(parse(stdout)[..], expected[..]);
            let [wall, cpu, peak] = median_cost(command, runs, is_right)?;
            let checks = if checked { "on" } else { "off" };
            println!("| {side}³ | {checks} | {tool} | {wall:.3} | {cpu:.3} | {peak:.1} |");
        }
    }

    let buffers = (3 * ADD_LENGTH * size_of::<f32>()) as f64 / MIB;
    println!("\n| Sum over {buffers} MiB | Wall, s | CPU, s | Peak MiB | Over the buffers |");
    println!("|---|---|---|---|---|");
    for (name, checked) in [("checks off", false), ("checks on", true)] {
        let command = ours(&add, "add", ADD_LENGTH, checked)?;
        let [wall, cpu, peak] = median_cost(command, runs, <[u8]>::is_empty)?;
        println!("| {name} | {wall:.3} | {cpu:.3} | {peak:.1} | {:.2}x |", peak / buffers);
    }
    let command = ours(&add, "add-bytes", BYTES, true)?;
    let ([wall, cpu, peak], buffer) =
        (median_cost(command, runs, <[u8]>::is_empty)?, BYTES as f64 / MIB);
    println!(
        "| checks on, {buffer} MiB as bytes | {wall:.3} | {cpu:.3} | {peak:.1} | {:.2}x |",
        peak / buffer
    );
    Ok(())
}

/// Small whole numbers, so that the product is exact in any order.
fn operands(side: usize) -> [Vec<f32>; 2] {
    [7, 11].map(|period| (0..side * side).map(|i| (i % period) as f32 - 3.0).collect())
}

pub fn multiply(a: &[f32], b: &[f32], side: usize) -> Vec<f32> {
    let dot = |y, x| (0..side).fold(0.0, |sum, k| sum + a[y * side + k] * b[k * side + x]);
    (0..side * side).map(|i| dot(i / side, i % side)).collect()
}

/// The launch in `oclgrind-kernel`'s input format.
fn simulation(side: usize) -> String {
    let bytes = side * side * size_of::<f32>();
    let [a, b] = operands(side).map(|matrix| {
        let values: Vec<_> = matrix.iter().map(f32::to_string).collect();
        format!("<size={bytes} float> {}", values.join(" "))
    });
    format!(
        "product.cl\nproduct\n{side} {side} 1\n{TILE} {TILE} 1\n{a}\n{b}\n\
         <size={bytes} float noinit dump>\n<size=4 int> {side}\n"
    )
}

/// Reads lines like `c[7] = 12`.
fn dumped(stdout: &[u8]) -> Vec<f32> {
    let text = String::from_utf8_lossy(stdout);
    text.lines().filter_map(|line| line.split_once("] = ")?.1.parse().ok()).collect()
}

fn median_cost(
    mut command: Command,
    runs: usize,
    is_right: impl Fn(&[u8]) -> bool,
) -> Result<Cost> {
    let mut costs = Vec::new();
    for _ in 0..runs {
        let (cost, stdout) = measure(&mut command)?;
        ensure!(is_right(&stdout), "{command:?} gave a wrong result");
        costs.push(cost);
    }
    Ok(std::array::from_fn(|column| {
        costs.sort_by(|a, b| a[column].total_cmp(&b[column]));
        costs[runs / 2][column]
    }))
}

fn measure(command: &mut Command) -> Result<(Cost, Vec<u8>)> {
    let start = Instant::now();
    let spawned = command.stdout(Stdio::piped()).spawn();
    let mut process = spawned.with_context(|| format!("cannot run {command:?}"))?;
    let mut stdout = Vec::new();
    process.stdout.take().context("no stdout")?.read_to_end(&mut stdout)?;
    let mut status = -1;
    // SAFETY: `rusage` is plain numbers, and the process is ours and has not been waited for.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(process.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    let wall = start.elapsed().as_secs_f64();
    ensure!(status == 0, "{command:?} failed");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 * 1e-6;
    let cpu = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    Ok(([wall, cpu, usage.ru_maxrss as f64 / 1024.0], stdout))
}

pub fn run_product(module: &Module, side: usize) -> Result<()> {
    let [a, b] = operands(side).map(|matrix| DeviceBuffer::from_slice(&matrix));
    let (a, b, c) = (a?, b?, DeviceBuffer::<f32>::zeroed(side * side)?);
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let [grid, block] = [side / TILE, TILE].map(|n| (n as u32, n as u32));
    let [a, b, result] = [&a, &b, &c].map(|buffer| buffer.as_device_ptr());
    // SAFETY: the kernel takes three matrices of this side, and the grid covers one exactly.
    unsafe { launch!(module.product<<<grid, block, 0, stream>>>(a, b, result, side as i32))? };
    Ok(std::io::stdout().write_all(bytemuck::cast_slice(&c.as_host_vec()?))?)
}

/// The host keeps no copy of the buffers, so the peak is the emulator's own.
pub fn run_add(module: &Module, length: usize) -> Result<()> {
    let filled = |value: f32| -> Result<DeviceBuffer<f32>> {
        let mut buffer = DeviceBuffer::zeroed(length)?;
        buffer.set_32(value.to_bits())?;
        Ok(buffer)
    };
    let buffers = [filled(1.0)?, filled(2.0)?, filled(0.0)?];
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let [grid, block] = [length / ADD_BLOCK, ADD_BLOCK].map(|n| n as u32);
    let [a, b, c] = buffers.each_ref().map(|buffer| buffer.as_device_ptr());
    // SAFETY: the kernel takes three vectors, and the grid covers one exactly.
    unsafe { launch!(module.add<<<grid, block, 0, stream>>>(a, b, c))? };
    for start in (0..length).step_by(1 << 16) {
        let part = buffers[2].index(start..length.min(start + (1 << 16))).as_host_vec()?;
        ensure!(part.iter().all(|&sum| approx::relative_eq!(sum, 3.0)), "a sum is wrong");
    }
    Ok(())
}

pub fn run_add_bytes(module: &Module, length: usize) -> Result<()> {
    let (bytes, wrong) = (DeviceBuffer::<u8>::zeroed(length)?, DeviceBuffer::<u32>::zeroed(1)?);
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let [grid, block] = [length / ADD_BLOCK, ADD_BLOCK].map(|n| n as u32);
    let (to, count) = (bytes.as_device_ptr(), wrong.as_device_ptr());
    // SAFETY: the kernel takes the bytes, which the grid covers exactly, and a counter.
    unsafe { launch!(module.add_bytes<<<grid, block, 0, stream>>>(to, count))? };
    ensure!(wrong.as_host_vec()? == [0], "a sum is wrong");
    Ok(())
}
