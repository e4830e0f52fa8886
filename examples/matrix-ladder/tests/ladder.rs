//! The ladder as a user runs it. The program compares each step with a product in `f64`.

use std::process::{Command, Output};

use test_support::assert_mentions;

fn ladder(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_matrix-ladder")).args(arguments).output().unwrap()
}

fn right_steps(arguments: &[&str]) -> usize {
    let output = ladder(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().matches(" right").count()
}

#[test]
fn every_step_is_right() {
    assert_eq!(right_steps(&["--side=128"]), 7);
}

#[test]
fn the_steps_with_large_tiles_are_right_on_several_blocks() {
    assert_eq!(right_steps(&["--side=256", "register-tiles", "tensor-cores"]), 2);
}

#[test]
fn a_bad_argument_is_named() {
    for (argument, parts) in [
        ("--side=100", ["100", "a multiple of 128"]),
        ("--side=0", ["0", "from 128"]),
        ("--side=1048576", ["1048576", "to 16384"]),
        ("fastest", ["fastest", "register-tiles"]),
    ] {
        let output = ladder(&[argument]);
        assert!(!output.status.success());
        assert_mentions(String::from_utf8_lossy(&output.stderr), &parts);
    }
}
