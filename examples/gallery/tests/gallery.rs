//! Each program as a user runs it, with its result checked on the CPU.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::process::Command;

use approx::assert_abs_diff_eq;
use gallery::{heat, n_body, path_tracer};
use tempfile::TempDir;
use test_support::{assert_mentions, marked_line, step_plane};
use warpsmith::prelude::*;
use warpsmith_kernels::stencil::Stencil2d;

struct Run {
    folder: TempDir,
    succeeded: bool,
    /// Its standard output, then its errors.
    text: String,
}

fn run(arguments: &str, variables: &[(&str, &str)]) -> Run {
    let folder = TempDir::new().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_gallery"));
    command.args(arguments.split(' ')).envs(variables.iter().copied()).current_dir(&folder);
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    Run { folder, succeeded: output.status.success(), text }
}

fn succeed(arguments: &str) -> Run {
    let run = run(arguments, &[]);
    assert!(run.succeeded, "{}", run.text);
    run
}

fn frames(film: &Path) -> Vec<Vec<u8>> {
    let decoder = gif::Decoder::new(File::open(film).unwrap()).unwrap();
    decoder.into_iter().map(|frame| frame.unwrap().buffer.into_owned()).collect()
}

#[test]
fn the_traced_picture_has_the_cpus_bytes() {
    let run = succeed("path-tracer --width 50 --samples 3");
    let file = BufReader::new(File::open(run.folder.path().join("balls.png")).unwrap());
    let mut picture = [[[0; 3]; 50]; 28];
    let bytes = picture.as_flattened_mut().as_flattened_mut();
    png::Decoder::new(file).read_info().unwrap().next_frame(bytes).unwrap();

    let scene = path_tracer::program::scene();
    for (row, column) in (0..28).flat_map(|row| (0..50).map(move |column| (row, column))) {
        assert_eq!(picture[row][column], path_tracer::pixel(&scene, 3, [row, column], [28, 50]));
    }
    let [red, green, blue] = picture[11][11];
    assert!(red / 2 > green.max(blue), "the red ball is {:?}", [red, green, blue]);
}

#[test]
fn the_heat_spreads_as_on_the_cpu() {
    const SIDE: usize = 75;
    let run = succeed("heat --side 75 --frames 4");
    let (film, mut plate) = (frames(&run.folder.path().join("heat.gif")), [0.0; SIDE * SIDE]);
    assert_eq!(film.len(), 4);
    let (rule, steps) = heat::program::diffusion(SIDE);
    for (number, frame) in film.iter().enumerate() {
        let flames = heat::program::flames(number);
        for (i, cell) in plate.iter_mut().enumerate() {
            let place = [i / SIDE, i % SIDE].map(|index| index as f32 / SIDE as f32);
            *cell = heat::warmed(*cell, place, &flames);
        }
        (0..steps).for_each(|_| step_plane(&mut plate, SIDE, |around| rule.update(around)));
        assert_eq!(*frame, plate.map(|heat| (255.0 * heat.sqrt()) as u8));
        assert!(frame.iter().any(|&pixel| pixel > 100));
    }
}

#[test]
fn a_step_of_gravity_matches_one_in_f64() -> warpsmith::Result<()> {
    let (gpu, mut rng, dt) = (Gpu::open()?, fastrand::Rng::with_seed(1), 0.01);
    for len in [1, 128, 300] {
        let start: Vec<_> = (0..len).map(|_| Wide([(); 4].map(|()| rng.f32()))).collect();
        let (mut bodies, mut velocities) = (gpu.upload(&start)?, gpu.zeros(len)?);
        n_body::program::advance(&gpu, (&mut bodies, &mut velocities), dt, 1)?;

        for (before, after) in start.iter().zip(bodies.to_vec()?) {
            let mut place = [0, 1, 2].map(|axis| f64::from(before[axis]));
            for other in &start {
                let way = [0, 1, 2].map(|axis| f64::from(other[axis]) - f64::from(before[axis]));
                let squared = way.iter().map(|x| x * x).sum::<f64>() + f64::from(n_body::SOFTENING);
                let pull = f64::from(other[3]) / squared.powf(1.5);
                (0..3).for_each(|axis| place[axis] += f64::from(dt * dt) * pull * way[axis]);
            }
            assert_abs_diff_eq!(after[..3], place.map(|x| x as f32)[..], epsilon = 1e-6);
            assert_eq!(after[3], before[3]);
        }
    }
    Ok(())
}

#[test]
fn the_film_shows_two_moving_galaxies() {
    let run = succeed("n-body --bodies 201 --side 64 --frames 2");
    let film = frames(&run.folder.path().join("galaxies.gif"));
    assert!(film.len() == 2 && film[0] != film[1]);
    let lit_in = |bottom: bool, right: bool| {
        let is_there = |i: usize| (i / 64 >= 32, i % 64 >= 32) == (bottom, right);
        (0..64 * 64).filter(|&i| is_there(i) && film[0][i] > 0).count()
    };
    assert!(lit_in(true, false) > 30 && lit_in(false, true) > 30);
    assert!(lit_in(true, true) + lit_in(false, false) < 5);
}

#[test]
fn uneven_chunks_come_back_right_from_three_streams() {
    let text = succeed("overlap --mebibytes 1 --chunks 7 --rounds 2").text;
    assert_eq!(text.matches("all 262144 numbers are right").count(), 2, "{text}");
}

#[test]
fn the_emulator_names_both_lines_of_the_race_and_accepts_the_mend() {
    let racy = run("race", &[("WARPSMITH_DEVICE", "emulator"), ("WARPSMITH_CHECK", "1")]);
    let [read, write] = ["races", "with this"]
        .map(|mark| format!("mod.rs:{}:", marked_line(include_str!("../src/race/mod.rs"), mark)));
    assert!(!racy.succeeded);
    assert_mentions(racy.text, &["data race in shared memory", &read, &write]);
    assert_mentions(succeed("race --mended").text, &["all 1000 sums are right"]);
}

#[test]
fn a_bad_argument_is_named_and_leaves_no_file() {
    for (arguments, parts) in [
        ("path-tracer --width 0", ["--width", "16..=8192"]),
        ("path-tracer --out a.jpg", ["a.jpg", "must end in `.png`"]),
        ("heat --out nowhere/a.gif", ["nowhere/a.gif", "No such file"]),
        ("n-body --bodies many", ["--bodies", "many"]),
        ("overlap --chunks 0", ["--chunks", "1..=1024"]),
    ] {
        let run = run(arguments, &[]);
        assert!(!run.succeeded && run.folder.path().read_dir().unwrap().count() == 0);
        assert_mentions(run.text, &parts);
    }
}
