use runtime_tests::launches::copy;
use test_support::assert_mentions;
use warpsmith::prelude::*;

use crate::gpu;

#[test]
fn parts_of_buffers_are_written_copied_and_read() {
    let gpu = gpu();
    let (mut a, mut b, mut read) = (gpu.zeros(6).unwrap(), gpu.upload(&[9u16; 4]).unwrap(), [0; 3]);
    gpu.write(&[1, 2, 3], a.slice_mut(2..=4)).unwrap();
    gpu.copy(a.slice(3..), b.slice_mut(..3)).unwrap();
    gpu.set_to_zero(b.slice_mut(..1)).unwrap();
    gpu.read(b.slice(1..), &mut read).unwrap();
    assert_eq!(
        (a.to_vec().unwrap(), b.to_vec().unwrap()),
        (vec![0, 0, 1, 2, 3, 0], vec![0, 3, 0, 9])
    );
    assert_eq!(read, [3, 0, 9]);
}

#[test]
fn empty_buffers_work() {
    let gpu = gpu();
    let (from, mut to) = (gpu.upload(&[]).unwrap(), gpu.zeros(0).unwrap());
    gpu.copy(&from, &mut to).unwrap();
    gpu.launch(copy, Grid::blocks(2), (&from, &mut to)).unwrap();
    assert_eq!(to.to_vec().unwrap(), [0u32; 0]);
    assert_eq!(gpu.upload(&[(); 3]).unwrap().to_vec().unwrap().len(), 3);
}

#[test]
fn impossible_sizes_are_refused_with_their_values() {
    let gpu = gpu();
    assert_mentions(
        gpu.zeros::<u64>(usize::MAX / 4).unwrap_err(),
        &["4611686018427387903", "8 bytes", "overflows"],
    );
    let memory = gpu.properties().memory;
    // The whole card passes our own check, and is then too much for the driver.
    let _taken = gpu.scratch::<u8>(1 << 20).unwrap();
    for bytes in [1 << 50, memory] {
        assert_mentions(
            gpu.scratch::<u8>(bytes).unwrap_err(),
            &[&format!("{bytes} bytes"), "free"],
        );
    }
    assert_eq!(gpu.upload(&[1]).unwrap().to_vec().unwrap(), [1]);
}

#[test]
fn unequal_lengths_are_named() {
    let gpu = gpu();
    let mut buffer = gpu.zeros(3).unwrap();
    assert_mentions(gpu.write(&[1, 2], &mut buffer).unwrap_err(), &["data has 2", "buffer has 3"]);
    assert_mentions(gpu.read(&buffer, &mut [0; 4]).unwrap_err(), &["buffer has 3", "slice has 4"]);
}

#[test]
fn a_range_past_the_end_panics_at_the_callers_line() {
    let said = test_support::in_own_process(|| {
        std::panic::catch_unwind(|| gpu().zeros::<u8>(3).unwrap().slice(1..=3).len()).unwrap_err();
    });
    let message = "range end index 4 out of range for slice of length 3";
    assert_mentions(said, &[&format!("panicked at {}:", file!()), message]);
}

#[test]
fn a_missing_device_is_named() {
    let count = Gpu::count().unwrap();
    assert_mentions(
        Gpu::open_device(count).err().unwrap(),
        &[&format!("GPU {count}: this machine has {count}")],
    );
}
