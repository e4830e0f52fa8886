//! The split product against an `f64` reference. All but the last tests need `sm_90a`.

mod case;

use case::{Case, Errors, Matrices, UNIT};
use test_support::{assert_mentions, in_own_process_with};
use warpsmith::prelude::*;
use warpsmith_kernels::matmul::{Product, split};
use warpsmith_kernels::prelude::*;

#[track_caller]
fn assert_accurate(errors: &Errors) {
    assert!(errors.worst < 16.0 * UNIT && errors.norm <= 2.0 * errors.plain_norm, "{errors:?}");
}

/// The tensor cores alone must get it right.
#[track_caller]
fn check(case: &Case) {
    let (doubted, errors) = case.split();
    assert_eq!(doubted, 0);
    assert_accurate(&errors);
}

fn two_to(exponent: i32) -> f32 {
    f64::from(exponent).exp2() as f32
}

#[test]
fn every_layout_and_awkward_size() {
    let sizes = [[128, 128, 128], [1, 1, 700], [130, 67, 129], [63, 257, 200]];
    for (number, [m, n, k]) in sizes.into_iter().enumerate() {
        let a = Matrices::random([m, k], 1, number % 2 == 1, number);
        let b = Matrices::random([k, n], 1, number / 2 == 1, number);
        let c = Matrices::random([m, n], 1, false, number);
        check(&Case { a, b, c, alpha: -1.5, beta: number as f32 });
    }
}

#[test]
fn batches_may_share_an_input() {
    for (left, right) in [(3, 3), (1, 3), (3, 1)] {
        let a = Matrices::random([20, 130], left, false, 2);
        let b = Matrices::random([130, 30], right, true, 1);
        check(&Case { a, b, c: Matrices::random([20, 30], 3, false, 5), alpha: 1.0, beta: 0.5 });
    }
}

/// Truncation is at its worst when every term has one sign.
#[test]
fn long_positive_sums_do_not_drift() {
    let mut case = Case::new([16, 16, 2048]);
    case.a.update(|_, x| x.abs());
    case.b.update(|_, x| x.abs());
    check(&case);
}

#[test]
fn lines_may_have_any_scale() {
    for (rows, columns) in [(-120..=0, 0..=120), (-70..=-55, -75..=-60), (120..=127, -110..=-10)] {
        let within = |range: &std::ops::RangeInclusive<i32>, i: usize| {
            two_to(range.start() + 7 * i as i32 % (range.end() - range.start() + 1))
        };
        let mut case = Case::new([40, 40, 128]);
        case.a.update(|[row, _], x| x * within(&rows, row));
        case.b.update(|[_, column], x| x * within(&columns, column));
        check(&case);
    }
}

#[test]
fn subnormal_inputs_count() {
    let mut case = Case::new([20, 20, 128]);
    case.a.update(|_, x| x * two_to(-135));
    case.b.update(|_, x| x * two_to(100));
    assert_accurate(&case.split().1);
}

#[test]
fn sums_overflow_where_they_should() {
    let mut case = Case::new([4, 4, 128]);
    case.a.update(|[row, _], _| two_to(58 + 2 * row as i32));
    case.b.update(|[_, column], _| if column == 0 { -two_to(60) } else { two_to(60) });
    check(&case);
}

#[test]
fn a_few_faint_elements_and_lines_of_zeros_are_no_reason_to_doubt() {
    let mut case = Case::new([40, 40, 128]);
    case.a.update(|[row, k], x| if row == k { x * two_to(-60) } else { x });
    case.b.update(|[_, column], x| if column == 7 { 0.0 } else { x });
    check(&case);
}

/// Every term matters, but half of each line is far too small for an `f16`.
#[test]
fn lines_that_span_the_range_are_computed_again() {
    let mut case = Case { beta: 2.0, ..Case::new([140, 20, 128]) };
    let exponent = |k: usize| if k.is_multiple_of(2) { 40 } else { -40 };
    case.a.update(|[_, k], x| x * two_to(exponent(k)));
    case.b.update(|[k, _], x| x * two_to(-exponent(k)));
    let (doubted, errors) = case.split();
    assert_eq!(doubted, 2);
    assert_accurate(&errors);
}

#[test]
fn elements_may_differ_widely_within_a_line() {
    let mut random = fastrand::Rng::with_seed(1);
    for spread in [8, 16, 26, 34] {
        let mut case = Case::new([32, 32, 128]);
        for side in [&mut case.a, &mut case.b] {
            side.update(|_, x| x * two_to(-random.i32(0..=spread)));
        }
        assert_accurate(&case.split().1);
    }
}

/// With one term to a sum, `f32` would round at most once, so here the split's own error shows.
#[test]
fn sums_of_one_term_are_off_by_a_few_roundings() {
    let mut case = Case::new([128, 64, 128]);
    case.a.update(|[row, k], x| if row == k { x } else { 0.0 });
    let (doubted, errors) = case.split();
    assert!(doubted == 0 && errors.worst < 10.0 * UNIT, "{errors:?}");
}

/// There are more tiles than an H100 has multiprocessors, and the last one is doubted.
#[test]
fn a_block_takes_several_tiles() {
    let a = Matrices::random([2, 3], 70, false, 0);
    let (mut b, c) =
        (Matrices::random([3, 2], 70, false, 0), Matrices::random([2, 2], 70, false, 0));
    *b.data.last_mut().unwrap() = f32::INFINITY;
    let (doubted, errors) = Case { a, b, c, alpha: 1.0, beta: 1.0 }.split();
    assert!(doubted == 1 && errors.worst < 10.0 * UNIT, "{errors:?}");
}

#[test]
fn a_graph_can_replay_it() {
    let (gpu, case) = (Gpu::open().unwrap(), Case::new([20, 20, 128]));
    let (_graph, found) = case.run(&gpu, |product| {
        let graph =
            gpu.capture(|stream| split::on_tensor_cores(stream, product).map(drop)).unwrap();
        (0..2).for_each(|_| gpu.replay(&graph).unwrap());
        graph
    });
    assert_accurate(&case.errors(&found));
}

#[test]
fn infinities_and_nans_reach_only_their_own_lines() {
    let mut case = Case { beta: 1.0, ..Case::new([300, 20, 128]) };
    case.a.update(|at, x| match at {
        [3, 5] | [4, 6] | [290, 9] => f32::INFINITY,
        [4, 100] => f32::NEG_INFINITY,
        [270, 127] => f32::NAN,
        _ => x,
    });
    case.b.update(|at, x| if at == [5, 2] { 0.0 } else { x });
    let (doubted, errors) = case.split();
    assert_eq!(doubted, 2);
    assert_accurate(&errors);
}

#[test]
fn with_a_beta_of_zero_the_old_result_goes_unread() {
    let mut case = Case::new([20, 21, 128]);
    case.c.update(|_, _| f32::NAN);
    check(&case);
}

#[test]
fn empty_sums_and_empty_results() {
    for sizes in [[5, 6, 0], [0, 6, 128]] {
        let (doubted, errors) = Case { beta: 3.0, ..Case::new(sizes) }.split();
        assert!(doubted == 0 && errors.worst <= UNIT, "{errors:?}");
    }
}

#[test]
fn only_large_products_on_hopper_are_split() {
    let gpu = Gpu::open().unwrap();
    let mut buffers = [(); 3].map(|()| gpu.scratch::<f32>(2048 * 2048).unwrap());
    let mut pays = |capability, [m, n, k]: [usize; 3]| {
        let ([a, b, c], mut card) = (&mut buffers, gpu.properties().clone());
        (card.capability, card.multiprocessors) = (capability, 132);
        let finish = Case::new([0; 3]).run(&gpu, |product| product.finish).0;
        let (a, b) = (a.slice(..).matrix([m, k]), b.slice(..).matrix([k, n]));
        let product = Product::new(a, b, c.matrix_mut([m, n]), finish, a.view.slice(..0));
        split::pays(&card, &product.unwrap())
    };
    assert!(pays(90, [2048; 3]) && !pays(80, [2048; 3]) && !pays(100, [2048; 3]));
    assert!(
        ![[128; 3], [2048, 2048, 64], [8, 2048, 2048]].into_iter().any(|sizes| pays(90, sizes))
    );
}

#[test]
fn an_older_card_takes_the_plain_path() {
    in_own_process_with(&[("WARPSMITH_DEVICE", "emulator"), ("WARPSMITH_CARD", "t4")], || {
        let (gpu, case) =
            (Gpu::open().unwrap(), Case { alpha: 2.0, beta: 3.0, ..Case::new([20, 30, 130]) });
        let (result, found) =
            case.run(&gpu, |Product { a, b, c, .. }| gpu.gemm_split(2.0, a, b, 3.0, c));
        result.unwrap();
        assert_accurate(&case.errors(&found));
    });
}

#[test]
fn shapes_that_disagree_are_named() {
    let gpu = Gpu::open().unwrap();
    let (a, mut c) = (gpu.zeros::<f32>(12).unwrap(), gpu.zeros(12).unwrap());
    let result = gpu.matmul_split(a.matrix([3, 4]), a.matrix([3, 4]), c.matrix_mut([3, 4]));
    assert_mentions(result.unwrap_err(), &["`a` is 3 by 4", "`b` is 3 by 4"]);
}
