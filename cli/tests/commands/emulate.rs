//! `emulate` and `profile`, end to end, on a program that knows only the driver API.

use serde_json::Value;

use crate::scratch::{Scratch, text};

#[test]
fn a_program_linked_to_libcuda_runs_and_is_checked() {
    let scratch = Scratch::new().with_client();
    let clean = scratch.run(&["emulate", "--", "./client", "1"]);
    assert_eq!((text(&clean.stdout), text(&clean.stderr)), ("code 0, last word 31\n", ""));

    // Two blocks write the same words.
    let racy = scratch.run(&["emulate", "--", "./client", "2"]);
    assert_eq!((racy.status.code(), text(&racy.stdout)), (Some(3), "code 719, last word 0\n"));
    assert!(text(&racy.stderr).contains("out[32 * t] = "), "{racy:?}");

    let mut unchecked = scratch.command(&["emulate", "--", "./client", "2"]);
    assert!(unchecked.env("WARPSMITH_CHECK", "0").output().unwrap().status.success());

    let forced = scratch.run(&["emulate", "--", "env", "WARPSMITH_DEVICE=gpu", "./client", "1"]);
    assert!(text(&forced.stderr).contains("is the emulator's"), "{forced:?}");
}

#[test]
fn output_and_exit_status_are_the_programs() {
    for command in ["emulate", "profile"] {
        let output = Scratch::new().run(&[command, "--", "sh", "-c", "echo a; echo b >&2; exit 7"]);
        assert_eq!((text(&output.stdout), text(&output.stderr)), ("a\n", "b\n"));
        assert_eq!(output.status.code(), Some(7));
    }
}

#[test]
fn mistakes_are_named() {
    for (arguments, cause) in [
        (&["emulate", "--", "./absent"][..], "cannot run `./absent`"),
        (&["profile", "--", "true"], "launched no kernel"),
        (&["profile", "--json", "absent/counts.json", "--", "true"], "cannot write absent/"),
    ] {
        let output = Scratch::new().run(arguments);
        assert!(!output.status.success() && text(&output.stderr).contains(cause), "{output:?}");
    }
}

#[test]
fn a_run_that_counts_nothing_keeps_the_earlier_counts() {
    let scratch = Scratch::new();
    scratch.write("counts.json", "earlier");
    for program in ["./absent", "true", "false"] {
        assert!(
            !scratch.run(&["profile", "--json", "counts.json", "--", program]).status.success()
        );
        assert_eq!(scratch.read("counts.json"), "earlier");
    }
}

#[test]
fn the_profile_names_each_wasteful_line_and_adds_up_processes() {
    let scratch = Scratch::new().with_client();
    let twice = "./client 1 && ./client 1";
    let output = scratch.run(&["profile", "--json", "counts.json", "--", "sh", "-c", twice]);
    assert!(output.status.success(), "{output:?}");
    for expected in [
        "wasteful.txt:2 in `wasteful`: 64 wavefronts in 2 requests, 32.0x the 2 needed\n",
        "wasteful.txt:3 in `wasteful`: 64 sectors in 2 requests, 8.0x the 8 needed\n    \
         | out[32 * t] = t\n    = help: give neighbouring threads",
        "wasteful.txt:4 in `wasteful`: 2 of 2 branches diverged\n",
    ] {
        assert!(text(&output.stdout).contains(expected), "{}", text(&output.stdout));
    }
    let json = std::fs::read(scratch.path("counts.json")).unwrap();
    let json: Value = serde_json::from_slice(&json).unwrap();
    let store = json["lines"].as_array().unwrap().iter().find(|line| line["line"] == 3).unwrap();
    assert_eq!(store["counts"]["global_sectors"], 64);
}
