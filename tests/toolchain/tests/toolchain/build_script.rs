//! Building from one line of `build.rs`.

use std::fs;
use std::path::Path;

use test_support::assert_mentions;

use crate::project::{Project, fail, kernel_storing, repository, succeed};

const MAIN: &str =
    "fn main() { print!(\"{}\", kernels::fill().description().images.last().unwrap().1) }";

/// A program that prints its kernel's embedded PTX. `more` goes on from `[dependencies]`.
fn add_program(project: &Project, more: &str) {
    let builder = repository().join("builder");
    project.write("build.rs", "fn main() { warpsmith_build::build(); }").write("src/main.rs", MAIN);
    project.configure(&format!(
        "{more}\n[lib]\nname = \"kernels\"\n[build-dependencies]\n\
         warpsmith-build = {{ path = {builder:?} }}\n\
         [profile.dev]\ndebug = \"line-tables-only\"\n[profile.release]\nlto = true"
    ));
}

#[test]
fn one_line_builds_and_follows_every_input() {
    let value = "helper::value() + cfg!(feature = \"ten\") as u32 * 10
        + option_env!(\"TILE\").unwrap_or_default().len() as u32 * 100";
    let project = Project::in_folder("mes cœurs", &kernel_storing(value));
    let helper = project.helper("", "pub fn value() -> u32 { 7800 }");
    add_program(&project, &format!("{helper}[features]\nten = []"));
    let run = |options: &str| succeed(&mut project.cargo(&format!("run {options}")));
    assert_mentions(run("").stdout, &["7800", ".target sm_75"]);
    let second = run("--verbose").stderr;
    assert!(!second.contains("Compiling"), "{second}");

    project.write("helper/src/lib.rs", "pub fn value() -> u32 { 7801 }");
    assert_mentions(run("").stdout, &["7801"]);
    assert_mentions(succeed(project.cargo("run").env("TILE", "x")).stdout, &["7901"]);
    assert_mentions(run("--features ten").stdout, &["7811"]);

    let messages = succeed(&mut project.cargo("build --message-format=json")).stdout;
    let variable = messages.split("WARPSMITH_IMAGES_").nth(1).unwrap();
    let images = Path::new(variable.split('"').nth(2).unwrap());
    fs::remove_file(images.join("fill.sm_75.ptx")).unwrap();
    assert_mentions(run("").stdout, &["7801"]);

    let for_hopper = "use warpsmith_build::*;
        fn main() { Builder::this_package().arches([Arch::SM_90]).embed() }";
    project.write("build.rs", for_hopper);
    assert_mentions(run("").stdout, &[".target sm_90"]);
    for (patterns, newest) in [("\"::fill\"", "sm_90"), ("\"::other\"", "sm_75")] {
        let subset = format!("75, Arch::SM_90]).only_for(&[(Arch::SM_90, &[{patterns}])])");
        project.write("build.rs", &for_hopper.replace("90])", &subset));
        assert_mentions(run("").stdout, &[&format!(".target {newest}")]);
    }
    // The same package, by the other way of building.
    assert_mentions(project.ptx(""), &["7801"]);
}

#[test]
fn mistakes_are_explained_through_the_build_script() {
    let project = Project::new(&kernel_storing("\"seven\""));
    add_program(&project, "");
    let check = || fail(&mut project.cargo("check --all-targets"));
    assert_mentions(check(), &["error[E0308]: mismatched types", "--> src/lib.rs:5:25"]);

    let kernel = kernel_storing("1");
    let in_tests =
        format!("{kernel}#[cfg(test)] mod tests {{ {} }}", kernel.replace("fill", "other"));
    project.write("src/lib.rs", &in_tests);
    assert_mentions(check(), &["move it out of `cfg(test)`", "pub fn other"]);

    project.write("src/lib.rs", &kernel);
    for file in ["src/main.rs", "tests/stray.rs", "examples/stray.rs"] {
        project.write(file, &format!("{kernel}fn main() {{}}"));
        assert_mentions(check(), &["move this kernel to `src/lib.rs`", &format!("--> {file}:4")]);
        project.write(file, MAIN);
    }
}
