//! Kernels that use only what rust-cuda has. Each test gives every pointer room for all threads.
#![allow(missing_docs, clippy::missing_safety_doc, reason = "see above, and each kernel's test")]
#![allow(unsafe_op_in_unsafe_fn, static_mut_refs, reason = "such code is written so")]
#![allow(unexpected_cfgs, reason = "only the GPU build knows the `compute_` features")]

extern crate alloc;

use core::mem::MaybeUninit;
use core::sync::atomic::Ordering::Relaxed;

pub use cuda_std::atomic::AtomicF32;
use cuda_std::atomic::{intrinsics, mid};
use cuda_std::prelude::*;
use cuda_std::ptr::{self, AddressSpace};
use cuda_std::warp::{self, WarpReductionOp};
use cuda_std::{FloatExt, GpuFloat, address_space, glam, gpu_only, misc, shared};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Padded {
    pub flag: bool,
    pub number: u64,
}

#[repr(C)]
pub struct Table<'a> {
    pub rows: &'a u64,
}

#[kernel]
#[allow(clippy::too_many_arguments)]
pub unsafe fn parameters<'a>(
    padded: Padded,
    table: &'a Table<'a>,
    (): (),
    text: &str,
    vector: glam::UVec2,
    mut byte: i8,
    out: *mut [u64],
) {
    byte += 1;
    let last = text.bytes().last().unwrap_or(0);
    let values = [padded.number, padded.flag.into(), *table.rows, last.into(), vector.y.into()];
    (&mut *out)[..5].copy_from_slice(&values);
    (*out)[out.len() - 1] = byte as u64;
}

#[kernel]
pub unsafe fn indices(out: *mut [u32; 4]) {
    let (at, width) = (thread::index_2d(), thread::grid_dim().x * thread::block_dim().x);
    let corner = thread::block_idx() * thread::block_dim() + thread::thread_idx();
    assert_eq!(corner, thread::index_3d());
    *out.add(thread::index() as usize) = [at.x, at.y, width, warp::lane_id()];
}

#[address_space(constant)]
#[unsafe(no_mangle)]
pub static mut SCALE: u32 = 1;

#[address_space(constant)]
static PRIMES: [u32; 4] = [2, 3, 5, 7];

#[gpu_only]
#[inline]
pub unsafe fn spaces_of(at: *const u32) -> u32 {
    let spaces = [AddressSpace::Global, AddressSpace::Shared, AddressSpace::Constant];
    let is_in = spaces.map(|space| u32::from(ptr::is_in_address_space(at, space)));
    is_in[0] | is_in[1] << 1 | is_in[2] << 2
}

#[kernel]
pub unsafe fn memories(out: *mut [u32; 2]) {
    #[address_space(shared)]
    static mut FIXED: [MaybeUninit<u32>; 32] = [MaybeUninit::uninit(); 32];

    let (dynamic, t) = (shared::dynamic_shared_mem::<u32>(), thread::thread_idx_x() as usize);
    FIXED[t].write(t as u32);
    *dynamic.add(t) = PRIMES[t % 4] * SCALE;
    thread::sync_threads();
    let in_shared = ptr::convert_generic_to_specific_address_space(dynamic, AddressSpace::Shared);
    let back = ptr::convert_specific_address_space_to_generic(in_shared, AddressSpace::Shared);
    let place = [out.cast_const().cast(), FIXED.as_ptr().cast(), &raw const SCALE][t % 3];
    *out.add(t) = [FIXED[31 - t].assume_init() + *back.add(31 - t), spaces_of(place)];
}

#[kernel]
pub unsafe fn even_lanes(out: *mut [u32; 8]) {
    const EVEN: u32 = 0x5555_5555;
    let lane = warp::lane_id();
    let (up, is_up) = warp::warp_shuffle_up(u32::MAX, u64::from(lane) << 32, 3, 8);
    let (down, is_down) = warp::warp_shuffle_down(u32::MAX, lane as f32, 3, 16);
    let across = warp::warp_shuffle_xor(u32::MAX, lane as u8, 1, 32).0;
    if lane.is_multiple_of(2) {
        warp::sync_warp(EVEN);
        *out.add(lane as usize / 2) = [
            (up >> 32) as u32 + 100 * u32::from(is_up),
            down as u32 + 100 * u32::from(is_down),
            across.into(),
            warp::warp_shuffle_idx(EVEN, lane, 2, 4).0,
            warp::warp_vote_ballot(EVEN, lane < 8),
            warp::warp_match_any(EVEN, lane / 16),
            warp::warp_match_all(EVEN, 1.5f64).unwrap_or(0),
            warp::warp_reduce(EVEN, -(lane as i32), WarpReductionOp::Min).unsigned_abs(),
        ];
    }
}

#[kernel]
pub unsafe fn atomics(total: &AtomicF32, words: *mut i32) {
    let i = thread::index_1d() as i32;
    total.fetch_add(GpuFloat::sqrt((i * i) as f32), Relaxed);
    mid::atomic_fetch_min_i32_device(words, Relaxed, -i);
    intrinsics::atomic_fetch_sub_acqrel_i32_system(words.add(1), 2);
    mid::atomic_compare_and_swap_i32_device(words.add(2), 0, 9, Relaxed);
    mid::device_thread_fence(Relaxed);
}

#[cfg(all(feature = "extra", target_feature = "compute_80", not(target_feature = "compute_86")))]
#[kernel]
pub unsafe fn on_the_heap(count: usize, out: *mut u32) {
    let words: Vec<String> = (0..count).map(|i| format!("{i}")).collect();
    let joined: Box<str> = words.concat().into();
    *out = joined.len() as u32;
}

#[kernel]
pub unsafe fn pick(x: &[f32], i: usize, out: *mut f32) {
    *out = x[i] * x[0] + x[1]; // out of bounds
}

#[kernel]
pub unsafe fn expect_seven(x: u32) {
    assert_eq!(x, 7); // not seven
}

#[kernel]
pub unsafe fn greet(x: u32) {
    println!("thread {} has {x:#06x}", thread::index());
}

#[kernel]
pub unsafe fn special_functions(rows: *mut [f64; 5]) {
    let row = &mut *rows.add(thread::index() as usize);
    misc::profiler_counter(thread::index() % 8);
    *row = [
        row[0].sinpi(),
        row[1].cospi(),
        row[2].scaled_complementary_error_function(),
        row[3].inv_complementary_error_function(),
        row[4].inv_norm_cdf(),
    ];
}
