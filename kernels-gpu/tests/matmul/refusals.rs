use test_support::assert_mentions;
use warpsmith::prelude::*;
use warpsmith_kernels::prelude::*;

#[test]
fn shapes_that_disagree_are_named() {
    let gpu = Gpu::open().unwrap();
    let (x, mut c) = (gpu.zeros::<f32>(24).unwrap(), gpu.zeros(24).unwrap());
    let (wide, tall) = (x.matrix([2, 3]), x.matrix([3, 2]));
    let mut refused =
        |a, b, (shape, pitch, batch): ([usize; 2], usize, [usize; 2]), parts: &[&str]| {
            let c = c.matrix_mut(shape).pitch(pitch).batched(batch[0], batch[1]);
            assert_mentions(gpu.matmul(a, b, c).unwrap_err(), parts);
        };
    let square = ([2, 2], 2, [1, 0]);
    refused(wide, wide, square, &["`a` is 2 by 3", "`b` is 2 by 3", "as many columns"]);
    refused(wide, tall.transposed(), square, &["`b` is 2 by 3 once transposed"]);
    refused(wide, tall, ([2, 3], 3, [1, 0]), &["`c` is 2 by 3", "the columns of `b`"]);
    refused(wide.pitch(2), tall, square, &["`a` has rows of 3", "only 2 apart"]);
    refused(wide, tall.pitch(12), square, &["`b` has 24 elements", "needs 26"]);
    refused(wide.batched(2, 6), tall, square, &["in a batch of 2", "as many as `c`"]);
    refused(wide.batched(2, usize::MAX), tall, square, &["`a` has 24 elements"]);
    refused(wide, tall, ([2, 2], 2, [2, 3]), &["`c` is 2 by 2", "not overlap"]);
    refused(wide, tall, ([2, 2], 5, [3, 2]), &["not overlap"]);
    refused(x.matrix([1 << 31, 0]), tall, square, &["below 2^31"]);
}

#[test]
fn vectors_of_the_wrong_length_are_named() {
    let gpu = Gpu::open().unwrap();
    let (a, mut y) = (gpu.zeros::<f64>(6).unwrap(), gpu.zeros(3).unwrap());
    let error = gpu.gemv(1.0, a.matrix([2, 3]), &a, 0.0, &mut y).unwrap_err();
    assert_mentions(error, &["`x` has 6", "a row of `a` has 3"]);
    let error = gpu.gemv(1.0, a.matrix([2, 3]), a.slice(..3), 0.0, &mut y).unwrap_err();
    assert_mentions(error, &["`y` has 3", "a column of `a` has 2"]);
}
