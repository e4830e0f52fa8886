//! `bundle`, and the script that it writes, with stand-ins for NVIDIA's tools.

use test_support::assert_mentions;

use crate::scratch::{Scratch, fail, succeed};

const MANIFEST: &str = "[package]\nname = 'p'\nedition = '2024'\n[package.metadata.warpsmith]\n";

const SOUND: &str = r#"
    #[test] fn on_the_gpu() { assert_eq!(std::env::var("WARPSMITH_DEVICE").unwrap(), "gpu") }
    #[test] #[should_panic] fn panics() { panic!() }
    #[test] #[ignore = "slow"] fn slow() { loop { std::thread::park() } }"#;

const FAULTY: &str = r#"
    #[test] fn wrong() { panic!("1 < 2 & \x1b\"3\" ]]>") }
    #[test] #[ignore] fn crashes() { std::process::abort() }"#;

/// Each case as `NAME`, or as `NAME: OUTCOME TEXT` if it did not pass.
fn cases(scratch: &Scratch) -> Vec<String> {
    let xml = scratch.read("junit.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let describe = |case: roxmltree::Node| {
        let outcome = case.first_element_child();
        let outcome =
            outcome.map(|o| format!(": {} {}", o.tag_name().name(), o.text().unwrap_or("")));
        format!("{}{}", case.attribute("name").unwrap(), outcome.unwrap_or_default().trim_end())
    };
    let mut cases: Vec<_> =
        document.descendants().filter(|node| node.has_tag_name("testcase")).map(describe).collect();
    cases.sort();
    cases
}

#[test]
fn the_script_reports_every_outcome() {
    let scratch = Scratch::new();
    scratch.write("tests/sound.rs", SOUND).write("tests/faulty.rs", FAULTY).write("src/lib.rs", "");
    let mut bundle = scratch.command(&["bundle", "the bundle"]);
    bundle.env("CARGO_TARGET_DIR", scratch.path("target"));
    scratch.write("Cargo.toml", MANIFEST);
    assert_mentions(fail(&mut bundle), &["put `bundle = true`"]);
    scratch.write("Cargo.toml", &format!("{MANIFEST}bundle = true"));
    succeed(&mut bundle);
    let test = |arguments: &str| {
        let mut test = scratch.other("bash");
        test.args(["the bundle/test", "--junit", "junit.xml"]).args(arguments.split_whitespace());
        test
    };

    scratch.tool("nvidia-smi", "echo 'No devices were found'; exit 6");
    assert_mentions(fail(&mut test("sound")), &["there is no GPU: No devices"]);

    scratch.tool("nvidia-smi", "echo 81000");
    assert_mentions(succeed(&mut test("sound")), &["all 1 binaries passed"]);
    assert_eq!(cases(&scratch), ["on_the_gpu", "panics", "slow: skipped"]);

    assert_mentions(fail(&mut test("")), &["failed: p-faulty.test\n"]);
    assert_eq!(cases(&scratch).len(), 5);
    assert_mentions(&cases(&scratch)[4], &["wrong: failure", "1 < 2 & \"3\" ]]>"]);

    // Each test runs once, whatever the batches and however the filters are written.
    for (arguments, expected) in [
        ("sound --test-threads 2", &["on_the_gpu", "panics", "slow: skipped"][..]),
        ("sound --skip pan", &["on_the_gpu", "slow: skipped"]),
        ("sound panics --exact on_the_gpu", &["on_the_gpu", "panics"]),
    ] {
        let said = succeed(&mut test(&format!("--batch 1 {arguments}")));
        assert_mentions(said, &["== p-sound.test.2: status 0", "all 1 binaries passed"]);
        assert_eq!(cases(&scratch), expected);
    }
    assert_mentions(fail(&mut test("--batch 1")), &["failed: p-faulty.test.2\n"]);
    assert_eq!(cases(&scratch).len(), 5);

    scratch.tool("nvidia-smi", "echo '[N/A]'");
    succeed(&mut test("on_the --test-threads=1"));
    assert_eq!(cases(&scratch), ["on_the_gpu"]);
    assert_mentions(fail(&mut test("misspelt")), &["no test ran"]);
    assert_mentions(fail(&mut test("--jobs 0")), &["a number above 0"]);

    fail(&mut test("--timeout 2 p- --ignored"));
    assert_mentions(&cases(&scratch)[0], &["p-faulty.test: failure"]);
    assert_mentions(&cases(&scratch)[1], &["p-sound.test: failure", "stopped after 2 s"]);

    let sanitizer =
        r#"while [ "${1#--}" != "$1" ]; do shift 2; done; "$@"; echo 'Invalid write'; exit 9"#;
    scratch.tool("compute-sanitizer", sanitizer);
    fail(&mut test("--sanitize sound"));
    assert_mentions(&cases(&scratch)[1], &["p-sound.test: failure", "Invalid write"]);
}
