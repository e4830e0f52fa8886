//! The program, on good files and bad.

use std::fs;
use std::process::Command;

use test_support::assert_mentions;

const PLATE: &str = include_str!("../matrices/plate.mtx");

/// The program's output, or its error.
fn run(text: &str, options: &[&str]) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_conjugate-gradients"));
    let output = program.arg(file.path()).args(options).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(matches!(output.status.code(), Some(0 | 1)), "{err}");
    if output.status.success() { Ok(out) } else { Err(err) }
}

fn file(kind: &str, body: &str) -> String {
    format!("%%MatrixMarket matrix coordinate {kind}\n{body}")
}

#[test]
fn the_sample_is_solved() {
    let output = run(PLATE, &[]).unwrap();
    assert_mentions(&output, &["144 rows, 672 entries"]);
    let error: f64 = output.split_whitespace().last().unwrap().parse().unwrap();
    assert!(error < 1e-8, "{output}");
    assert_mentions(run(PLATE, &["--max-iterations", "2"]).unwrap_err(), &["residual is still"]);
}

#[test]
fn every_spelling_of_a_matrix_gives_one_result() {
    let plain = file("real general", "3 3 5\n1 1 3\n1 2 1\n2 1 1\n2 2 3\n3 3 7\n");
    let expected = run(&plain, &[]).unwrap();
    for text in [
        format!("\u{feff}{}", plain.to_uppercase().replace('\n', "\r\n")),
        file("integer symmetric", "% note\n\n 3\t3 4\n1 1 3\n% note\n2 1 +1\n\n2 2 3\n3 3 7"),
        file("real symmetric", "3 3 4\n1 1 3\n1 2 1\n2 2 3\n3 3 7\n"),
        file("real symmetric", "3 3 5\n3 3 .7D1\n2 1 1e0\n1 1 1.5\n1 1 1.5\n2 2 3.\n\n"),
    ] {
        assert_eq!(run(&text, &[]).unwrap(), expected, "{text}");
    }
    assert_eq!(
        run(&file("pattern symmetric", "3 3 1\n2 1\n"), &["--shift", "3"]).unwrap(),
        run(&plain.replace("3 3 7", "3 3 3"), &[]).unwrap()
    );
}

#[test]
fn a_bad_file_gets_its_line_and_cause() {
    let real = |body| file("real general", body);
    for (text, parts) in [
        (String::new(), ["line 1", "ends too early"]),
        ("1 1 1\n".into(), ["line 1", "banner"]),
        (file("complex general", ""), ["line 1", "`complex`"]),
        (file("real symmetric", "3 2 1\n3 1 1\n"), ["line 2", "square"]),
        (file("real symmetric", "2 2 3\n1 1 3\n1 2 1\n2 1 1\n"), ["line 5", "one triangle"]),
        (real("% only a comment\n"), ["line 2", "ends too early"]),
        (real("2 2 999999999\n"), ["line 2", "too short"]),
        (real("2 2 2\n1 1 1\n"), ["line 3", "ends too early"]),
        (real("2 2 1\n1 1 1\n2 2 1\n"), ["line 4", "more entries"]),
        (real("2 2 1\n%\n3 1 1\n"), ["line 4", "the row is `3`"]),
        (real("2 2 1\n1 0 1\n"), ["line 3", "the column is `0`"]),
        (real("2 2 1\n1 1 1,5\n"), ["line 3", "`1,5`"]),
        (real("2 2 1\n1 1 nan\n"), ["line 3", "finite"]),
        (real("2 2 1\n1 1\n"), ["line 3", "a value"]),
        (real("2 2 1\n1 2 1\n"), ["not symmetric", "row 1, column 2"]),
        (real("2 2 1\n1 1 1\n"), ["not positive definite", "row 2"]),
        (real("999999999 999999999 0\n"), ["999999999 rows", "empty"]),
    ] {
        assert_mentions(run(&text, &[]).unwrap_err(), &parts);
    }
}
