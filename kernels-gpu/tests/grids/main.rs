//! Stencils and transposition against the CPU.

use std::array::from_fn;

use test_support::{assert_mentions, in_own_process_with};
use warpsmith::{Buffer, Gpu, Result, Stream};
use warpsmith_kernels::stencil::{Diffusion, Stencil2d, Stencil3d, Stencils};
use warpsmith_kernels::transpose::Transpose;

const RULE: Diffusion = Diffusion { rate: 0.15 };

fn numbers(len: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| rng.f32()).collect()
}

#[test]
fn a_plane_diffuses_as_it_does_a_step_at_a_time() {
    let gpu = Gpu::open().unwrap();
    let cases =
        [(0, 5, 3), (1, 1, 2), (3, 3, 0), (2, 200, 1), (9, 7, 8), (45, 360, 19), (50, 347, 16)];
    for (case, (rows, columns, steps)) in cases.into_iter().enumerate() {
        // Every other grid starts off a 16-byte boundary.
        let (skip, mut expected) = (case % 2, numbers(rows * columns + case % 2));
        let mut cells = gpu.upload(&expected).unwrap();
        gpu.stencil_2d(RULE, cells.slice_mut(skip..), [rows, columns], steps).unwrap();
        for _ in 0..steps {
            test_support::step_plane(&mut expected[skip..], columns, |around| {
                Stencil2d::update(RULE, around)
            });
        }
        assert!(cells.to_vec().unwrap() == expected, "{rows} by {columns}");
    }
}

#[test]
fn a_volume_diffuses_as_it_does_a_step_at_a_time() {
    let gpu = Gpu::open().unwrap();
    for (shape, steps) in
        [([0, 2, 2], 1), ([1, 1, 1], 1), ([3, 3, 3], 2), ([19, 23, 31], 7), ([6, 41, 57], 4)]
    {
        let [planes, rows, columns] = shape;
        let mut expected = numbers(planes * rows * columns);
        let mut cells = gpu.upload(&expected).unwrap();
        gpu.stencil_3d(RULE, &mut cells, shape, steps).unwrap();
        for _ in 0..steps {
            let old = expected.clone();
            for (i, cell) in expected.iter_mut().enumerate() {
                let at = [i / columns / rows, i / columns % rows, i % columns];
                if (0..3).all(|axis| (1..shape[axis] - 1).contains(&at[axis])) {
                    let corner = i - rows * columns - columns - 1;
                    let around = from_fn(|z| {
                        from_fn(|y| from_fn(|x| old[corner + (z * rows + y) * columns + x]))
                    });
                    *cell = Stencil3d::update(RULE, around);
                }
            }
        }
        assert!(cells.to_vec().unwrap() == expected, "{shape:?}");
    }
}

#[test]
fn matrices_of_awkward_shapes_transpose() {
    let gpu = Gpu::open().unwrap();
    for [rows, columns] in
        [[0, 3], [1, 70], [2, 1000], [64, 64], [65, 191], [300, 129], [127, 70], [136, 64]]
    {
        let from: Vec<u16> = (0..rows * columns).map(|i| i as u16).collect();
        let mut to = gpu.scratch(from.len()).unwrap();
        gpu.transpose(&gpu.upload(&from).unwrap(), [rows, columns], &mut to).unwrap();
        let expected = (0..from.len()).map(|i| from[i % rows * columns + i / rows]);
        assert!(to.to_vec().unwrap().into_iter().eq(expected), "{rows} by {columns}");
    }
}

#[test]
fn other_schedules_give_the_same_results() {
    for seed in ["1", "2", "3"] {
        in_own_process_with(&[("WARPSMITH_SEED", seed)], || {
            a_plane_diffuses_as_it_does_a_step_at_a_time();
            a_volume_diffuses_as_it_does_a_step_at_a_time();
            matrices_of_awkward_shapes_transpose();
        });
    }
}

#[test]
fn a_graph_replays_them() -> Result<()> {
    let (gpu, start) = (Gpu::open()?, numbers(4 * 9 * 10));
    let queue = |stream: &Stream, [cells, turned]: &mut [Buffer<f32>; 2]| {
        stream.stencil_2d(RULE, &mut *cells, [36, 10], 3)?;
        stream.stencil_3d(RULE, &mut *cells, [4, 9, 10], 4)?;
        stream.transpose(&*cells, [36, 10], turned)
    };
    let buffers = || Result::<_>::Ok([gpu.upload(&start)?, gpu.zeros(start.len())?]);
    let (mut replayed, mut direct) = (buffers()?, buffers()?);
    let graph = gpu.capture(|stream| queue(stream, &mut replayed))?;
    for _ in 0..2 {
        gpu.replay(&graph)?;
        queue(&gpu, &mut direct)?;
        assert!(replayed[1].to_vec()? == direct[1].to_vec()?);
    }
    Ok(())
}

#[test]
#[ignore = "it needs 35 GB of a card, so run it alone"]
fn grids_reach_past_2_to_the_32() -> Result<()> {
    let gpu = Gpu::open()?;
    let shape @ [planes, rows, columns] = [1031, 2051, 2049];
    let (len, area) = (planes * rows * columns, rows * columns);
    let (hot, mut cells) = (len - 2 * area - 2 * columns - 3, gpu.zeros::<f32>(len)?);
    assert!(hot - area > 1 << 32);
    let rule = Diffusion { rate: 0.125 };
    let at = |cells: &Buffer<f32>, i| Result::<_>::Ok(cells.slice(i..=i).to_vec()?[0]);

    gpu.write(&[64.0], cells.slice_mut(hot..=hot))?;
    gpu.stencil_3d(rule, &mut cells, shape, 1)?;
    assert!([at(&cells, hot)?, at(&cells, hot - area)?] == [16.0, 8.0]);
    gpu.stencil_2d(rule, &mut cells, [planes * rows, columns], 1)?;
    assert!(at(&cells, hot)? == 12.0);

    let mut turned = gpu.zeros(len)?;
    gpu.transpose(&cells, [planes * rows, columns], &mut turned)?;
    assert!(at(&turned, hot % columns * planes * rows + hot / columns)? == 12.0);
    Ok(())
}

#[test]
fn shapes_that_do_not_fit_are_named() {
    let gpu = Gpu::open().unwrap();
    let (x, mut y) = (gpu.zeros::<f32>(6).unwrap(), gpu.zeros(5).unwrap());
    assert_mentions(
        gpu.transpose(&x, [2, 3], &mut y).unwrap_err(),
        &["`from` has 6", "`to` has 5"],
    );
    assert_mentions(gpu.transpose(&x, [usize::MAX, 3], &mut y).unwrap_err(), &["3]", "6 elements"]);
    assert_mentions(
        gpu.stencil_2d(RULE, &mut y, [2, 3], 0).unwrap_err(),
        &["[2, 3]", "5 elements"],
    );
}
