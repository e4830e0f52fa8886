//! These run on the GPU if there is one. With `WARPSMITH_DEVICE=emulator`, or with no GPU, they
//! run on the emulator, which also looks for races.

use warpsmith::{Gpu, Grid};

use my_crate::saxpy;

#[test]
fn saxpy_matches_the_cpu() -> warpsmith::Result<()> {
    let gpu = Gpu::open()?;
    for len in [0, 1, 255, 257, 100_003] {
        let xs: Vec<f32> = (0..len).map(|i| i as f32 / 3.0).collect();
        let x = gpu.upload(&xs)?;
        let mut y = gpu.upload(&vec![0.1; len])?;

        gpu.launch(saxpy, Grid::cover(len), (2.5, &x, &mut y))?;

        // Arithmetic in a kernel gives the CPU's results, bit for bit.
        let expected: Vec<f32> = xs.iter().map(|x| x.mul_add(2.5, 0.1)).collect();
        assert_eq!(y.to_vec()?, expected);
    }
    Ok(())
}
