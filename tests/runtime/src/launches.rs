use warpsmith::prelude::*;

#[kernel]
pub fn copy(from: &[u32], to: Each<u32>) {
    to.assign(from, |x| x);
}

/// Copies after long enough that work which does not wait for it gets there first.
#[kernel]
pub fn slow_copy(from: &[u32], to: Each<u32>) {
    (0..4).for_each(|_| thread::nanosleep(500_000));
    to.assign(from, |x| x);
}

#[kernel(max_threads = 128, min_blocks = 2)]
pub fn at_most_128(out: Each<u32>) {
    out.assign((), |()| block().size() as u32);
}

/// It has the name of the routine that `%` calls.
#[kernel]
pub fn fmodf(divisor: f32, x: Each<f32>) {
    x.update((), |x, ()| x % divisor);
}
