//! What `new` writes and refuses. The install test builds it.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::Value;
use test_support::assert_mentions;
use toml_edit::DocumentMut;

use crate::scratch::{Scratch, fail, repository, succeed};

fn manifest(scratch: &Scratch, folder: &str) -> DocumentMut {
    scratch.read(&format!("{folder}/Cargo.toml")).parse().unwrap()
}

fn listing(scratch: &Scratch) -> String {
    succeed(scratch.other("sh").args(["-c", "find . | sort; find . -type f -exec cat {} +"]))
}

fn members(scratch: &Scratch) -> usize {
    let json = scratch.other("cargo").args(["metadata", "--no-deps"]).output().unwrap();
    assert!(json.status.success(), "{json:?}");
    serde_json::from_slice::<Value>(&json.stdout).unwrap()["packages"].as_array().unwrap().len()
}

#[test]
fn with_no_option_it_uses_the_checkout_that_the_program_was_built_in() {
    let scratch = Scratch::new();
    succeed(&mut scratch.command(&["new", "my work/n-body"]));
    let manifest = manifest(&scratch, "my work/n-body");
    assert_eq!(manifest["package"]["name"].as_str(), Some("n-body"));
    let source = manifest["dependencies"]["warpsmith"]["path"].as_str();
    assert_eq!(source, Some(&*format!("{}/host", repository())));
    let algorithms = format!("# warpsmith-kernels = {{ path = \"{}/kernels-gpu\" }}", repository());
    assert_mentions(&manifest, &[&algorithms]);
    assert_mentions(scratch.read("my work/n-body/src/main.rs"), &["use n_body::saxpy;"]);
    succeed(
        scratch.other("cargo").args(["fmt", "--check"]).current_dir(scratch.path("my work/n-body")),
    );
}

#[test]
fn with_no_option_it_follows_cargos_note_of_the_install() {
    let mut scratch = Scratch::new();
    fs::create_dir(scratch.path("bin")).unwrap();
    succeed(scratch.other("cp").arg(&scratch.program).arg("bin"));
    scratch.program = scratch.path("bin/cargo-warpsmith");
    let installed_from = |source| {
        let key = format!("cargo-warpsmith {} ({source})", env!("CARGO_PKG_VERSION"));
        scratch.write(".crates.toml", &format!("[v1]\n{key:?} = [\"cargo-warpsmith\"]\n"))
    };

    succeed(&mut installed_from("git+file:///w?branch=next#abc123").command(&["new", "a"]));
    assert_mentions(
        manifest(&scratch, "a"),
        &[r#"warpsmith = { git = "file:///w", rev = "abc123" }"#],
    );

    let crates_io = "registry+https://github.com/rust-lang/crates.io-index";
    succeed(&mut installed_from(crates_io).command(&["new", "b"]));
    assert_mentions(manifest(&scratch, "b"), &["warpsmith = \"0.", r#"{ path = "no-toolkit" }"#]);
    assert_mentions(scratch.read("b/.github/workflows/ci.yml"), &["cargo-warpsmith --version"]);

    let error = fail(&mut installed_from("registry+file:///private").command(&["new", "c"]));
    assert_mentions(error, &["--git URL or --path DIR"]);
}

#[test]
fn urls_and_paths_stay_text() {
    let scratch = Scratch::new();
    let odd = r#"a "b" \c 'd' $(e) ${{ f }} #g my_crate"#;
    let url = format!("file:///{odd}");
    succeed(&mut scratch.command(&["new", "a", "--git", &url]));
    assert_eq!(
        manifest(&scratch, "a")["patch"]["crates-io"]["find_cuda_helper"]["git"].as_str(),
        Some(&*url)
    );

    let folder = format!("{odd}\n[h]");
    scratch
        .write(&format!("{folder}/host/Cargo.toml"), "")
        .write(&format!("{folder}/no-toolkit/Cargo.toml"), "");
    succeed(&mut scratch.command(&["new", "b", "--path", &folder]));
    let written = &manifest(&scratch, "b")["build-dependencies"]["warpsmith-build"]["path"];
    assert_eq!(written.as_str(), scratch.path(&folder).join("builder").to_str());

    let lines = scratch.read("a/Cargo.toml").replace("# warpsmith-kernels", "warpsmith-kernels");
    let dependencies = &lines.parse::<DocumentMut>().unwrap()["dependencies"];
    assert_eq!(dependencies["warpsmith-kernels"]["git"].as_str(), Some(&*url));

    let workflow = include_str!("../../template/github/workflows/ci.yml");
    for package in ["a", "b"] {
        assert_eq!(scratch.read(&format!("{package}/.github/workflows/ci.yml")), workflow);
    }
}

#[test]
fn a_refusal_names_the_cause_and_changes_nothing() {
    let scratch = Scratch::new();
    scratch
        .write("Cargo.toml", "[workspace]\r\nmembers = ['old'] # ours\r\n")
        .write("file", "kept");
    scratch.write("old/Cargo.toml", "[package]\nname = 'twin'").write("old/src/lib.rs", "// kept");
    fs::create_dir(scratch.path("empty")).unwrap();
    symlink("nowhere", scratch.path("link")).unwrap();
    let before = listing(&scratch);
    let refused = |arguments: &[&str], cause| {
        assert_mentions(fail(scratch.command(&["new"]).args(arguments)), &[cause]);
        assert_eq!(listing(&scratch), before, "{arguments:?}");
    };

    for name in [".", "old/..", "1st", "a b", "a\"b", "a\nb", "cœur", &"x".repeat(65)] {
        refused(&[name], "cannot name a package");
    }
    for name in ["core", "warpsmith", "warpsmith_build"] {
        refused(&[name], "uses that name");
    }
    for name in ["old", "empty", "file", "link"] {
        refused(&[name], "already exists");
    }
    refused(&["deep/er/fn"], "keyword");
    refused(&["build"], "build");
    refused(&["file/demo"], "cannot create `file/demo`");
    refused(&["deep/twin"], "two packages named `twin`");
    refused(&["demo", "--git", "../warpsmith"], "file://");
    refused(&["demo", "--git", "file:///a\nb"], "not a URL");
    refused(&["demo", "--path", "absent"], "cannot open `absent`");
    refused(&["demo", "--path", "old"], "neither Warpsmith's repository nor");
    refused(&["demo", "--path", "old", "--git", "file:///a"], "cannot be used with");
}

#[test]
fn a_workspace_gets_the_settings_once_and_keeps_all_of_its_own() {
    for root in [
        "[workspace]\n",
        "# top\n[workspace]\nmembers = [\"crates/*\"] # all\n\n[patch.crates-io]\n# ours\nlog = { path = 'log' }\n\n[profile.dev]\ndebug = 1\n",
        "\u{feff}[workspace]\r\nmembers = [\"crates/*\"]\r\n# end\r\n",
        "patch = { crates-io = {} }\nprofile.dev.debug = 1\n[workspace]\n",
    ] {
        let scratch = Scratch::new();
        scratch.write("Cargo.toml", root);
        for package in ["crates/a", "crates/b"] {
            succeed(&mut scratch.command(&["new", package]));
            assert!(!manifest(&scratch, package).contains_key("patch"));
        }
        assert_eq!(members(&scratch), 2);

        let now = scratch.read("Cargo.toml");
        let mut characters = now.chars();
        assert!(root.chars().all(|old| characters.any(|new| new == old)), "{now:?}");
        assert_eq!(now.replace("\r\n", "").contains('\n'), !root.contains('\r'), "{now:?}");
        assert_eq!(now.matches("find_cuda_helper").count(), 1, "{now}");
        let now: DocumentMut = now.trim_start_matches('\u{feff}').parse().unwrap();
        assert!(now["patch"]["crates-io"]["find_cuda_helper"]["path"].is_str());
        let emulator = &now["profile"]["dev"]["package"]["warpsmith-emulator"];
        assert_eq!(emulator["opt-level"].as_integer(), Some(3));
    }
}

#[test]
fn a_workspaces_own_choices_win() {
    let scratch = Scratch::new();
    let root = "[workspace]\nmembers = ['a']\nexclude = ['apart']\n\
                [patch.crates-io]\nmine = { package = 'find_cuda_helper', path = 'mine' }\n\
                [profile.dev.package.warpsmith-emulator]\nopt-level = 0\n";
    succeed(&mut scratch.write("Cargo.toml", root).command(&["new", "a"]));
    assert_eq!(scratch.read("Cargo.toml"), root);

    succeed(&mut scratch.command(&["new", "apart/b"]));
    assert_eq!(scratch.read("Cargo.toml"), root);
    assert!(manifest(&scratch, "apart/b").contains_key("patch"));
}

#[test]
fn a_checkout_inside_the_workspace_does_not_join_it() {
    let scratch = Scratch::new();
    scratch.write("Cargo.toml", "[workspace]\n").write("vendor/w/Cargo.toml", "[workspace]\n");
    for (folder, name) in
        [("host", "warpsmith"), ("builder", "warpsmith-build"), ("no-toolkit", "x")]
    {
        scratch.write(
            &format!("vendor/w/{folder}/Cargo.toml"),
            &format!("[package]\nname = {name:?}"),
        );
        scratch.write(&format!("vendor/w/{folder}/src/lib.rs"), "");
    }
    succeed(&mut scratch.command(&["new", "a", "--path", "vendor/w"]));
    assert_eq!(members(&scratch), 1);
}

#[test]
fn the_template_has_this_repositorys_gpu_job() {
    let template = include_str!("../../template/github/workflows/ci.yml");
    let gpu_job = &template[template.find("\n  gpu:").unwrap()..];
    assert_mentions(include_str!("../../../.github/workflows/ci.yml"), &[gpu_job]);
    assert_mentions(
        gpu_job,
        &["head.repo.full_name == github.repository", "--junit", "--sanitize"],
    );
}
