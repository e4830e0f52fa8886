use tensor_tests::warpgroup::narrow;
use warpsmith::Result;
use warpsmith::prelude::*;
use warpsmith::tensor::{E4m3, E5m2, Tf32};

#[test]
fn known_values() {
    let e4m3 = [0x01, 0x08, 0x38, 0x7e, 0xc4].map(|bits| E4m3::from_bits(bits).to_f32());
    assert_eq!(e4m3, [1.0 / 512.0, 1.0 / 64.0, 1.0, 448.0, -3.0]);
    let e5m2 = [0x01, 0x3c, 0x7b, 0xfc].map(|bits| E5m2::from_bits(bits).to_f32());
    assert_eq!(e5m2, [1.0 / 65536.0, 1.0, 57344.0, f32::NEG_INFINITY]);
    assert!(E4m3::from_bits(0xff).to_f32().is_nan() && Tf32::from_f32(f32::NAN).to_f32().is_nan());
    assert_eq!(
        [2049.0, -2049.0, 2048.9].map(|x| Tf32::from_f32(x).to_f32()),
        [2050.0, -2050.0, 2048.0]
    );
}

/// Every `F16` makes for each tie, subnormal and overflow of both formats.
#[test]
fn the_host_rounds_as_the_instruction_does() -> Result<()> {
    let x: Vec<_> = (0..=u16::MAX).map(|bits| F16::from_bits(bits).to_f32()).collect();
    let gpu = Gpu::open()?;
    let mut bytes = gpu.zeros(x.len())?;
    gpu.launch(narrow, Grid::cover(x.len()), (&gpu.upload(&x)?, &mut bytes))?;
    for (x, bytes) in x.into_iter().zip(bytes.to_vec()?) {
        assert_eq!(bytes, [E4m3::from_f32(x).to_bits(), E5m2::from_f32(x).to_bits()], "{x}");
    }
    Ok(())
}
