use algorithm_tests::affine::{Affine, Compose};
use algorithm_tests::sparse::Gaussian;
use warpsmith::{Gpu, Result};
use warpsmith_kernels::prelude::*;
use warpsmith_kernels::sparse::{Csr, InPanels};

#[test]
fn segments_combine_in_order() -> Result<()> {
    let (gpu, mut rng) = (Gpu::open()?, fastrand::Rng::with_seed(1));
    let offsets = [0u32, 3, 3, 40, 1500, 9000, 300_000, 300_001];
    let map = |_| Affine { scale: rng.u16(..) | 1, shift: rng.u16(..), steps: 1 };
    let maps: Vec<_> = (0..offsets[7]).map(map).collect();
    let mut totals = gpu.zeros(7)?;
    gpu.reduce_segments(&gpu.upload(&maps)?, &gpu.upload(&offsets)?, &mut totals, Compose)?;
    for (total, ends) in totals.to_vec()?.into_iter().zip(offsets.windows(2)) {
        let maps = maps[ends[0] as usize..ends[1] as usize].iter();
        assert_eq!(total, maps.fold(Compose::IDENTITY, |all, &map| Compose.apply(all, map)));
    }
    Ok(())
}

#[test]
fn every_format_multiplies_complex_numbers() -> Result<()> {
    let gpu = Gpu::open()?;
    let values = vec![Gaussian(0, 1), Gaussian(2, 0), Gaussian(1, -1)];
    let csr = Csr::new([2, 2], vec![0, 2, 3], vec![0, 1, 1], values).unwrap();
    let (ell, bsr) = (csr.to_ell().unwrap(), csr.to_bsr(2).unwrap());
    let x = gpu.upload(&[Gaussian(0, 1), Gaussian(3, 4)])?;
    let [csr, panels] = [gpu.upload_sparse(&csr)?, gpu.upload_sparse(&InPanels(&csr))?];
    for matrix in [csr, panels, gpu.upload_sparse(&ell)?, gpu.upload_sparse(&bsr)?] {
        let mut y = gpu.zeros(2)?;
        gpu.spmv(&matrix, &x, &mut y)?;
        assert_eq!(y.to_vec()?, [Gaussian(5, 8), Gaussian(7, 1)]);
    }
    Ok(())
}
