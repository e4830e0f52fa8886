//! Order between streams, and the lifetime of allocations.

use crate::support::{Bench, finding, module};
use warpsmith_emulator::{Error, FindingKind, Machine, MemoryKind, Options, Stream};

const WRITE: &str = "st.global.u32 [%out_i], %t;";

/// Writes on one new stream, calls `between`, and then runs `second` on another.
fn two_streams(second: &str, between: impl Fn(&mut Machine, Stream, Stream)) -> Result<(), Error> {
    let mut bench = Bench::new(Options::default());
    let [a, b] = [(); 2].map(|()| bench.machine.create_stream(bench.device, false));
    bench.stream = a;
    bench.run(WRITE, 1, 32);
    between(&mut bench.machine, a, b);
    bench.stream = b;
    bench.launch(&module(second), 1, 32)
}

#[test]
fn unordered_kernels_race_only_where_they_overlap() {
    let found = finding(two_streams("\nld.global.u32 %r0, [%out_i+124];", |_, _, _| {}));
    assert_eq!((found.kind, found.lines[0].line - found.lines[1].line), (FindingKind::Race, 1));
    assert!(found.report.contains("offset 124"), "{found}");
    two_streams("st.global.u32 [%out_i+128], %t;", |_, _, _| {}).unwrap();
}

/// By the end of such a launch, the record of its first bytes has been packed.
#[test]
fn a_long_run_of_bytes_is_remembered_within_a_launch_and_after_it() {
    let write = "cvt.u64.u32 %d0, %i; add.u64 %d0, %d0, %out; st.global.u8 [%d0], %t;";
    let read = "setp.eq.u32 %p0, %i, 524287;\n@%p0 ld.global.u8 %r0, [%out+777];";
    let mut bench = Bench::new(Options { threads: 1, ..Options::default() });
    bench.buffers[1] = bench.machine.allocate(bench.device, MemoryKind::Device, 1 << 19).unwrap();
    let [a, b] = [(); 2].map(|()| bench.machine.create_stream(bench.device, false));
    bench.stream = a;
    let within = finding(bench.launch(&module(&format!("{write}{read}")), 2048, 256));
    assert!(within.report.contains("thread 9 of block 3 writes here"), "{within}");

    bench.run(write, 2048, 256);
    bench.stream = b;
    let after = finding(bench.launch(&module("ld.global.u8 %r0, [%out+777];"), 1, 1));
    assert!(after.kind == FindingKind::Race && after.report.contains("offset 777"), "{after}");
}

#[test]
fn events_and_the_host_give_order() {
    two_streams(WRITE, |machine, a, _| machine.synchronize_stream(a)).unwrap();
    let wait_for_event = |machine: &mut Machine, a, b| {
        let event = machine.record(a);
        machine.wait(b, &event);
    };
    two_streams(WRITE, wait_for_event).unwrap();
    finding(two_streams(WRITE, |machine, a, b| wait_for_event(machine, b, a)));
    finding(two_streams(WRITE, |machine, a, _| machine.destroy_stream(a)));
}

#[test]
fn the_default_stream_is_ordered_only_with_blocking_streams() {
    for blocking in [true, false] {
        let mut bench = Bench::new(Options::default());
        bench.run(WRITE, 1, 32);
        let other = bench.machine.create_stream(bench.device, blocking);
        assert_eq!(bench.machine.read(other, bench.buffers[1], &mut [0; 4]).is_ok(), blocking);
    }
}

#[test]
fn a_free_must_follow_other_streams_and_ends_the_buffer() {
    let mut bench = Bench::new(Options::default());
    bench.run(WRITE, 1, 32);
    let other = bench.machine.create_stream(bench.device, false);
    assert_eq!(finding(bench.machine.free_on(other, bench.buffers[1])).kind, FindingKind::Race);
    assert_eq!(finding(bench.launch(&module(WRITE), 1, 32)).kind, FindingKind::UseAfterFree);
    assert!(matches!(bench.machine.free(bench.buffers[1]), Err(Error::InvalidValue(_))));
}

#[test]
fn a_copy_keeps_what_was_never_written() {
    let mut bench = Bench::new(Options::default());
    let [_, unwritten, _] = bench.buffers;
    bench.run(WRITE, 1, 32);
    bench.machine.copy(bench.stream, unwritten, unwritten + 124, 8).unwrap();
    let increment = module("red.add.u32 [%out_i], 1;");
    bench.launch(&increment, 1, 1).unwrap();
    assert_eq!(finding(bench.launch(&increment, 1, 2)).kind, FindingKind::Uninitialized);
}
