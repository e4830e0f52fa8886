//! `build-ptx` works exactly when something changed.

use std::fs;

use test_support::assert_mentions;

use crate::project::{Project, kernel_storing, kill_when, succeed, twice_at_once};

#[test]
fn a_second_build_does_no_work_but_replaces_a_deleted_output() {
    let project = Project::new(&kernel_storing("7101"));
    let first = succeed(&mut project.warpsmith("build-ptx"));
    assert_mentions(first.stderr, &["Linking"]);
    let file = project.path(first.stdout.trim_end());
    let (ptx, written) = (fs::read(&file).unwrap(), file.metadata().unwrap().modified().unwrap());

    // A new archive would be linked, so silence shows that rustc did not run either.
    assert!(!succeed(&mut project.warpsmith("build-ptx")).stderr.contains("Linking"));
    assert_eq!(file.metadata().unwrap().modified().unwrap(), written);

    fs::remove_dir_all(project.path("target")).unwrap();
    assert_eq!(project.ptx("").as_bytes(), ptx);
    assert!(file.with_extension("json").exists());
}

#[test]
fn a_build_from_a_subfolder_writes_beside_the_others_and_names_those_left_over() {
    let project = Project::new(&kernel_storing("7150"));
    let first = succeed(&mut project.warpsmith("build-ptx --arch sm_75 --arch sm_90a"));
    assert!(!first.stderr.contains("earlier build"), "{}", first.stderr);

    project.write("src/lib.rs", &kernel_storing("7151"));
    let second = succeed(project.warpsmith("build-ptx").current_dir(project.path("src")));
    assert_mentions(second.stderr, &[".sm_90a.ptx` is from an earlier build", "--arch sm_90a"]);
    assert_mentions(project.read(first.stdout.lines().next().unwrap()), &["7151"]);
}

#[test]
fn every_input_gives_new_ptx() {
    let project = Project::new(&kernel_storing(
        "helper::value() + cfg!(feature = \"ten\") as u32 * 10 + cfg!(debug_assertions) as u32 * 20
         + option_env!(\"TILE\").unwrap_or_default().len() as u32 * 100",
    ));
    let helper = project.helper("", "pub fn value() -> u32 { 7200 }");
    project.configure(&format!("{helper}[features]\nten = []"));
    assert_mentions(project.ptx(""), &["7200"]);
    project.write("helper/src/lib.rs", "pub fn value() -> u32 { 7201 }");
    assert_mentions(project.ptx(""), &["7201"]);
    assert_mentions(project.ptx("--features ten"), &["7211"]);
    assert_mentions(project.ptx("--debug-assertions"), &["7221"]);
    assert_mentions(project.ptx_of(project.warpsmith("build-ptx").env("TILE", "x")), &["7301"]);
    assert_mentions(project.ptx("--arch sm_86"), &["7201", ".target sm_86"]);
}

#[test]
fn stale_archives_are_not_linked() {
    let project = Project::new(&kernel_storing("helper::value()"));
    let source = "#[unsafe(no_mangle)] pub fn value() -> u32 {
        if cfg!(feature = \"new\") { 7402 } else { 7401 }
    }";
    let helper = project.helper("[features]\nnew = []", source);
    project.configure(&format!("{helper}[features]\nnew = [\"helper/new\"]"));
    // Each feature set leaves an archive of its own that defines `value`.
    for (options, value) in [("", "7401"), ("--features new", "7402"), ("", "7401")] {
        assert_mentions(project.ptx(options), &[value]);
    }
}

#[test]
fn the_same_source_gives_the_same_ptx() {
    let source = include_str!("../fixtures/kernels.rs");
    let project = Project::new(source);
    let first = project.ptx("");
    let again = succeed(&mut project.write("src/lib.rs", source).warpsmith("build-ptx"));
    assert_mentions(again.stderr, &["Linking"]);
    assert_eq!(project.read(again.stdout.trim_end()), first);
}

#[test]
fn two_builds_at_once_each_get_their_own_ptx() {
    let project = Project::new("");
    project.configure("[features]\nother = []");
    for round in [7500, 7510] {
        let value = format!("{round} + cfg!(feature = \"other\") as u32");
        project.write("src/lib.rs", &kernel_storing(&value));
        let built = twice_at_once(|n| project.ptx(["--out a", "--out b --features other"][n]));
        for (ptx, value) in built.iter().zip(round..) {
            assert_mentions(ptx, &[&value.to_string()]);
        }
    }
}

#[test]
fn a_killed_build_leaves_nothing_broken() {
    let project = Project::new(&kernel_storing("7601"));
    // It holds the build still, with every lock taken, for as long as `started` does not exist.
    let build_script = "fn main() {
        if std::fs::File::create_new(\"started\").is_ok() { loop { std::thread::park() } }
    }";
    project.write("build.rs", build_script);
    kill_when(&mut project.warpsmith("build-ptx"), || project.path("started").exists());
    assert_mentions(project.ptx(""), &["7601"]);
}
