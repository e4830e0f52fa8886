use runtime_tests::launches::*;
use runtime_tests::memory::{one_kib, reverse_tiles};
use test_support::assert_mentions;
use warpsmith::prelude::*;

use crate::{gpu, ptx};

#[test]
fn a_bad_grid_is_refused_with_its_values() {
    let gpu = gpu();
    let mut out = gpu.zeros(4).unwrap();
    let limit = gpu.properties().max_shared_per_block.to_string();
    for (kernel, grid, parts) in [
        (at_most_128(), Grid::new(1, 129), &["at_most_128", "(129, 1, 1)", "128 in all"][..]),
        (at_most_128(), Grid::new(1, (1, 1, 65)), &["(1, 1, 65)", "(1024, 1024, 64)"]),
        (at_most_128(), Grid::cover(4).block((usize::MAX, usize::MAX)), &["18446744073709551615"]),
        (at_most_128(), Grid::new(0, 32), &["(0, 1, 1) blocks", "no threads"]),
        (at_most_128(), Grid::cover(4).block((8, 0)), &["(8, 0, 1) threads", "no threads"]),
        (at_most_128(), Grid::blocks((1, 65_536)), &["(1, 65536, 1)", "65535"]),
        (at_most_128(), Grid::blocks((1 << 30, 60_000, 60_000)), &["2^48"]),
        (at_most_128(), Grid::cover(usize::MAX), &["too large", "2147483647"]),
        (one_kib(), Grid::new(1, 64), &["(32, 1, 1)", "(64, 1, 1)"]),
        (
            one_kib(),
            Grid::blocks(1).shared::<u32>(100_000),
            &["1024 bytes of static", "400000", &limit],
        ),
        (one_kib(), Grid::blocks(1).shared::<u32>(usize::MAX), &["73786976294838206460"]),
    ] {
        assert_mentions(gpu.launch(kernel, grid, (&mut out,)).unwrap_err(), parts);
    }
    // A refusal leaves the device usable, and the default block respects the bound.
    gpu.launch(at_most_128, Grid::cover(4), (&mut out,)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [128; 4]);
}

#[test]
fn covering_nothing_launches_nothing() {
    let gpu = gpu();
    let (x, mut y) = (gpu.upload(&[]).unwrap(), gpu.zeros(0).unwrap());
    // Any thread of this kernel would index out of bounds.
    gpu.launch(reverse_tiles, Grid::cover(0), (&x, &mut y)).unwrap();
    assert_eq!(y.to_vec().unwrap(), [0.0; 0]);
}

#[test]
fn a_module_holds_one_kernel_with_lines_and_no_debug_mode() {
    let ptx = ptx(copy());
    assert_eq!(ptx.matches(".entry").count(), 1);
    assert!(ptx.contains(".loc") && ptx.contains("launches.rs"));
    assert!(!ptx.contains(", debug") && !ptx.contains("$L__tmp"));
}

#[test]
fn a_kernel_may_have_the_name_of_a_routine_that_it_calls() {
    let gpu = gpu();
    let mut x = gpu.upload(&[4.0, -7.5]).unwrap();
    gpu.launch(fmodf, Grid::cover(2), (3.0, &mut x)).unwrap();
    assert_eq!(x.to_vec().unwrap(), [1.0, -1.5]);
}
