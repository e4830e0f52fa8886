//! More elements than 32 bits can count.

use warpsmith::{Buffer, DeviceCopy, Result};
use warpsmith_kernels::prelude::*;

use crate::gpu;

const LEN: usize = (1 << 32) + 12_345;
/// Where the one element that differs lies.
const MARKED: usize = (1 << 32) + 5;

fn at<T: DeviceCopy>(buffer: &Buffer<T>, index: usize) -> Result<T> {
    Ok(buffer.slice(index..=index).to_vec()?[0])
}

#[test]
#[ignore = "it needs 35 GB of a card, so run it alone"]
fn every_call_reaches_past_2_to_the_32() -> Result<()> {
    let gpu = gpu();
    let (mut x, mut out) = (gpu.filled(LEN, 1u32)?, gpu.zeros(LEN)?);
    gpu.write(&[9], x.slice_mut(MARKED..=MARKED))?;

    assert_eq!(gpu.sum(&x)?, (LEN + 8) as u32);
    assert_eq!(gpu.argmax(&x)?, Some(MARKED));

    gpu.inclusive_scan(&x, &mut out, Sum)?;
    assert_eq!(out.slice(MARKED - 1..=MARKED).to_vec()?, [5, 14]);
    assert_eq!(at(&out, LEN - 1)?, (LEN + 8) as u32);

    assert_eq!(gpu.select(x.slice(1..), out.slice_mut(1..), Compare::above(0))?, LEN - 1);
    assert_eq!([at(&out, MARKED)?, at(&out, LEN - 1)?], [9, 1]);

    let mut counts = gpu.scratch(2)?;
    gpu.histogram(&x, &mut counts, 0..10)?;
    assert_eq!(counts.to_vec()?, [LEN as u64 - 1, 1]);

    let (index, mut one) = (gpu.upload(&[MARKED as u64])?, gpu.zeros(1)?);
    gpu.gather(&x, &index, &mut one)?;
    gpu.scatter(&one, &gpu.upload(&[LEN as u64 - 1])?, &mut out)?;
    assert_eq!(at(&out, LEN - 1)?, 9);

    let mut counts = gpu.scratch(256)?;
    gpu.byte_histogram(x.slice(..).cast::<u8>(), &mut counts)?;
    assert_eq!(counts.to_vec()?[..2], [3 * LEN as u64, LEN as u64 - 1]);

    drop((x, out));
    let (x, mut y) = (gpu.filled(LEN, 1f32)?, gpu.filled(LEN, 2f32)?);
    gpu.saxpy(3.0, &x, &mut y)?;
    assert_eq!([gpu.minimum(&y)?, gpu.maximum(&y)?].map(f32::to_bits), [5f32.to_bits(); 2]);
    Ok(())
}
