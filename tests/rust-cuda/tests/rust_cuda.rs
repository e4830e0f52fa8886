//! Launches the kernels with plain cust.

use std::sync::atomic::Ordering::Relaxed;

use cust::memory::DeviceCopy;
use cust::prelude::*;
use rust_cuda_test_kernels as kernels;
use test_support::{assert_mentions, in_own_process, marked_line};
use warpsmith_driver as _;

const PTX: &str = include_str!(env!("KERNELS"));
const SOURCE: &str = include_str!("../kernels/src/lib.rs");

/// Launches a kernel and waits for it.
macro_rules! run {
    ($module:ident.$kernel:ident[$grid:expr, $block:expr]($($argument:expr),*)) => {{
        let stream = Stream::new(StreamFlags::DEFAULT, None).unwrap();
        // SAFETY: each test passes the kernel's arguments, with room for all of its threads.
        unsafe { launch!($module.$kernel<<<$grid, $block, 128, stream>>>($($argument),*)) }
            .and_then(|()| stream.synchronize())
    }};
}

fn load() -> (Module, Context) {
    let context = cust::quick_init().unwrap();
    (Module::from_ptx(PTX, &[]).unwrap(), context)
}

fn buffer<T: DeviceCopy>(values: &[T]) -> DeviceBuffer<T> {
    DeviceBuffer::from_slice(values).unwrap()
}

#[test]
fn any_copy_value_or_reference_is_a_parameter() {
    let (module, _context) = &load();
    let (row, text, out) = (buffer(&[11u64]), buffer(b"abc"), buffer(&[0u64; 7]));
    let table = buffer(&[row.as_device_ptr().as_raw()]);
    let (padded, vector) = ([1u64, 1 << 40], 5u64 << 32);
    let (table, text, to) = (table.as_device_ptr(), text.as_device_ptr(), out.as_device_ptr());
    run!(module.parameters[1, 1](padded, table, text, 3usize, vector, 8i8, to, 7usize)).unwrap();
    assert_eq!(out.as_host_vec().unwrap(), [1 << 40, 1, 11, 99, 5, 0, 9]);
}

#[test]
fn indices_are_vectors() {
    let (module, _context) = &load();
    let out = buffer(&[[0u32; 4]; 48]);
    run!(module.indices[(2, 2), (4, 3)](out.as_device_ptr())).unwrap();
    for (i, found) in (0..).zip(out.as_host_vec().unwrap()) {
        let (block, thread) = (i / 12, i % 12);
        assert_eq!(found, [block % 2 * 4 + thread % 4, block / 2 * 3 + thread / 4, 8, thread]);
    }
}

#[test]
fn statics_lie_in_their_address_spaces() {
    let (module, _context) = &load();
    module.get_global::<u32>(c"SCALE").unwrap().copy_from(&100).unwrap();
    let out = buffer(&[[0u32; 2]; 32]);
    run!(module.memories[1, 32](out.as_device_ptr())).unwrap();
    for (t, found) in (0..).zip(out.as_host_vec().unwrap()) {
        assert_eq!(found[0], 31 - t + [700, 500, 300, 200][t as usize % 4]);
        // A constant's generic address may also count as global.
        assert_eq!(found[1].ilog2(), t % 3);
    }
}

#[test]
fn warp_functions_take_masks_and_widths() {
    let (module, _context) = &load();
    let out = buffer(&[[0u32; 8]; 16]);
    run!(module.even_lanes[1, 32](out.as_device_ptr())).unwrap();
    for (lane, found) in (0..).step_by(2).zip(out.as_host_vec().unwrap()) {
        let up = if lane % 8 >= 3 { lane + 97 } else { lane };
        let down = if lane % 16 < 13 { lane + 103 } else { lane };
        let half = 0x5555 << (lane / 16 * 16);
        assert_eq!(found, [up, down, lane + 1, lane / 4 * 4 + 2, 0x55, half, 0x5555_5555, 30]);
    }
}

#[test]
fn atomics_have_their_three_spellings() {
    let (module, _context) = &load();
    let (total, words) = (buffer(&[0f32]), buffer(&[0i32; 3]));
    run!(module.atomics[2, 50](total.as_device_ptr(), words.as_device_ptr())).unwrap();
    assert_eq!(total.as_host_vec().unwrap()[0] as u32, 4950);
    assert_eq!(words.as_host_vec().unwrap(), [-99, -200, 9]);
}

#[test]
fn atomic_floats_work_on_the_host_too() {
    let number = kernels::AtomicF32::new(1.5);
    number.fetch_add(2.0, Relaxed);
    number.fetch_min(-4.0, Relaxed);
    assert_eq!(number.fetch_max(8.0, Relaxed) as i32, -4);
    assert_eq!(number.into_inner() as i32, 8);
}

#[test]
fn the_options_reach_the_build_and_dependencies_bring_their_kernels() {
    assert_mentions(PTX, &[".target sm_80", "fma.rn.f32"]);
    let (module, _context) = &load();
    let out = buffer(&[0u32; 2]);
    run!(module.on_the_heap[1, 1](12usize, out.as_device_ptr())).unwrap();
    run!(module.from_the_library[1, 1](out.index(1).as_device_ptr())).unwrap();
    assert_eq!(out.as_host_vec().unwrap(), [14, 77]);
}

#[test]
fn the_driver_prints_a_failed_bounds_check() {
    let stderr = in_own_process(|| {
        let (module, _context) = &load();
        let x = buffer(&[0f32; 10]);
        let launch =
            run!(module.pick[4, 64](x.as_device_ptr(), 10usize, usize::MAX, x.as_device_ptr()));
        assert_eq!(launch, Err(cust::error::CudaError::AssertError));
    });
    let place = format!("src/lib.rs:{}", marked_line(SOURCE, "out of bounds"));
    assert_mentions(stderr, &[&place, "the len is 10 but the index is 18446744073709551615"]);
}

#[test]
fn the_driver_prints_a_failed_assertion() {
    let stderr = in_own_process(|| {
        let (module, _context) = &load();
        run!(module.expect_seven[1, 1](8u32)).unwrap_err();
    });
    let place = format!("src/lib.rs:{}", marked_line(SOURCE, "not seven"));
    assert_mentions(stderr, &[&place, "left: 8"]);
}

#[test]
fn printing_an_integer_fits_the_default_stack() {
    in_own_process(|| {
        let (module, _context) = &load();
        run!(module.greet[1, 2](255u32)).unwrap();
    });
}

#[test]
#[should_panic = "`spaces_of` works only inside a kernel"]
fn a_gpu_only_function_panics_on_the_host() {
    // SAFETY: it does not read through the pointer.
    unsafe { kernels::spaces_of(std::ptr::null()) };
}

#[test]
fn special_functions_agree_with_mpmath() {
    let (inputs, expected): (Vec<_>, Vec<_>) = [
        (
            [0.25, 1.0 / 3.0, 0.5, 0.999999, 0.975],
            [0.5f64.sqrt(), 0.5, 0.6156903441929259, 8.862269254784741e-07, 1.9599639845400538],
        ),
        (
            [-3.0, 2.5, 24.0, 1e-300, 1e-10],
            [0.0, 0.0, 0.02348754606368264, 26.209469960516124, -6.361340902404057],
        ),
        (
            [1e15 + 0.5, 1e300, 30.0, 1.5, 0.5],
            [1.0, 1.0, 0.01879588886141675, -0.4769362762044699, 0.0],
        ),
        (
            [7.125, -0.875, -5.0, 0.3, 0.01],
            [
                -0.3826834323650898,
                -0.9238795325112867,
                144009798674.66104,
                0.7328690779592169,
                -2.326347874040841,
            ],
        ),
        (
            [0.0, 0.0, f64::NEG_INFINITY, 2.0, 1.0],
            [0.0, 1.0, f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY],
        ),
    ]
    .into_iter()
    .unzip();
    let (module, _context) = &load();
    let rows = buffer(&inputs);
    run!(module.special_functions[1, 5](rows.as_device_ptr())).unwrap();
    let found = rows.as_host_vec().unwrap();
    approx::assert_relative_eq!(
        found.as_flattened(),
        expected.as_flattened(),
        epsilon = 0.0,
        max_relative = 1e-14
    );
}
