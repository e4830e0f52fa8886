//! Runs the kernel on the GPU or, where there is none, on the emulator.

use warpsmith::{Gpu, Grid};

use my_crate::saxpy;

fn main() -> warpsmith::Result<()> {
    let gpu = Gpu::open()?;
    let x = gpu.upload(&[1.0, 2.0, 3.0, 4.0])?;
    let mut y = gpu.upload(&[10.0, 20.0, 30.0, 40.0])?;

    gpu.launch(saxpy, Grid::cover(x.len()), (2.0, &x, &mut y))?;

    println!("2x + y = {:?}", y.to_vec()?);
    Ok(())
}
