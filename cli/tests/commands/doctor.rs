//! Each fault that `doctor` finds, and the command that it gives.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use test_support::assert_mentions;
use warpsmith_build::Toolchain;

use crate::scratch::{FIXTURES, Scratch, fail, succeed};

fn real_toolchain() -> Toolchain {
    Toolchain::find(Path::new(".")).unwrap()
}

/// `doctor` with no use for any driver that this machine has.
fn doctor(scratch: &Scratch) -> Command {
    let mut doctor = scratch.command(&["doctor"]);
    doctor.env("WARPSMITH_DEVICE", "emulator");
    doctor
}

/// `doctor` with an empty cache, and a toolchain that has this version and nothing else.
fn with_bare_toolchain(scratch: &Scratch, version: &str) -> Command {
    let root = scratch.write("toolchains/bare/lib/readme", "").path("toolchains/bare");
    let answer = format!("rustc {version}\\nhost: x86_64-unknown-linux-gnu\\nrelease: {version}");
    let answer = answer + "\\ncommit-hash: unknown\\ncommit-date: unknown";
    let rustc = format!("case $* in *sysroot) echo {root:?};; *) printf '{answer}\\n';; esac");
    let mut doctor = doctor(scratch.tool("rustc", &rustc).tool("rustup", ""));
    doctor.env("RUSTC", scratch.path("tools/rustc")).env("WARPSMITH_CACHE", scratch.path("cache"));
    doctor
}

#[test]
fn a_sound_machine_runs_a_kernel() {
    let parts = [
        "ok     Rust",
        "ok     libLLVM",
        "ok     rust-src",
        "ok     core",
        "ran correctly on the emulator",
        "No faults.",
    ];
    assert_mentions(succeed(&mut doctor(&Scratch::new())), &parts);
}

#[test]
fn with_no_rust_it_still_runs_a_kernel() {
    let scratch = Scratch::new();
    let mut doctor = doctor(&scratch);
    doctor.env("PATH", scratch.path("tools")).env_remove("CARGO").env_remove("RUSTC");
    assert_mentions(
        fail(&mut doctor),
        &["FAULT  Rust", "sh.rustup.rs", "ran correctly", "1 fault."],
    );
}

#[test]
fn each_fault_of_the_toolchain_has_its_command() {
    let scratch = Scratch::new();
    let old = fail(&mut with_bare_toolchain(&scratch, "1.94.1"));
    assert_mentions(old, &["Rust 1.94.1", "run: rustup toolchain install stable", "1 fault."]);

    let bare = || fail(&mut with_bare_toolchain(&scratch, "1.95.0"));
    let reinstall = "run: rustup toolchain uninstall bare && rustup toolchain install bare";
    let add_source = "run: rustup component add rust-src --toolchain bare";
    assert_mentions(bare(), &["there is no libLLVM", reinstall, add_source, "2 faults."]);

    scratch.write("toolchains/bare/lib/libLLVM.so", "cut short");
    scratch.write("toolchains/bare/lib/rustlib/src/rust/library/core/readme", "");
    assert_mentions(
        bare(),
        &[
            "FAULT  libLLVM   cannot use this Rust toolchain: cannot load",
            "FAULT  core",
            "2 faults.",
        ],
    );

    symlink(
        real_toolchain().load_llvm().unwrap(),
        scratch.path("toolchains/bare/lib/libLLVM-real.so"),
    )
    .unwrap();
    let mut no_rustup = with_bare_toolchain(&scratch, "1.95.0");
    scratch.tool("rustup", "exit 127");
    assert_mentions(fail(&mut no_rustup), &["FAULT  core", "sh.rustup.rs", "1 fault."]);
}

#[test]
fn wrong_variables_are_named() {
    let scratch = Scratch::new();
    let file = scratch.write("file", "").path("file");
    for (variable, value, parts) in [
        ("WARPSMITH_DEVICE", "cpu", ["is \"cpu\"", "run: unset WARPSMITH_DEVICE"]),
        ("WARPSMITH_CARD", "gtx", ["is `gtx`", "run: unset WARPSMITH_CARD"]),
        (
            "WARPSMITH_CACHE",
            file.to_str().unwrap(),
            ["FAULT  emulator", "run: export WARPSMITH_CACHE="],
        ),
    ] {
        assert_mentions(fail(doctor(&scratch).env(variable, value)), &parts);
    }
}

#[test]
fn a_missing_driver_is_a_fault_only_if_the_gpu_is_asked_for() {
    // Under `emulate`, NVIDIA's driver is out of sight on any machine.
    let scratch = Scratch::new();
    let with = |choice| {
        let mut doctor = scratch.command(&["emulate", "--", "env", choice]);
        doctor.arg(&scratch.program).args(["warpsmith", "doctor"]);
        doctor
    };
    let unset = succeed(&mut with("WARPSMITH_DEVICE="));
    assert_mentions(unset, &["note   driver", "run: sudo ", "ran correctly on the emulator"]);
    assert_mentions(
        fail(&mut with("WARPSMITH_DEVICE=gpu")),
        &["FAULT  driver    none", "run: sudo "],
    );
}

#[test]
fn each_fault_of_the_driver_and_cards_has_its_command() {
    let scratch = Scratch::new();
    let doctor = |variables: &str| {
        let mut doctor = scratch.command(&["doctor"]);
        doctor.envs(variables.split_whitespace().map(|pair| pair.split_once('=').unwrap()));
        doctor.env("LD_LIBRARY_PATH", scratch.path(""));
        doctor
    };
    scratch.write("libcuda.so.1", "\x7fELF");
    assert_mentions(fail(&mut doctor("")), &["installed but does not load", "run: sudo "]);

    let mut rustc = scratch.other("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", "-olibcuda.so.1"]);
    succeed(rustc.arg(format!("{FIXTURES}/faulty_driver.rs")));
    let parts =
        ["for CUDA 13.0", "Mock, sm_75, 16 GiB", "correctly on card 0", "correctly on card 1"];
    assert_mentions(succeed(&mut doctor("CARDS=90,75")), &parts);

    for (variables, found, command) in [
        ("CUDA=11080", "supports CUDA 11.8", "sudo "),
        ("cuInit=34", "cuInit failed with error 34 (as asked)", "unset LD_LIBRARY_PATH"),
        ("cuInit=100", "error 100", "sudo modprobe nvidia "),
        ("CARDS=", "error 100", "sudo modprobe nvidia "),
        ("cuInit=100 CUDA_VISIBLE_DEVICES=", "error 100", "unset CUDA_VISIBLE_DEVICES"),
        ("cuInit=802", "error 802", "sudo systemctl start nvidia-fabricmanager"),
        ("cuInit=803", "error 803", "sudo reboot"),
        ("cuInit=999", "error 999", "sudo modprobe -r nvidia_uvm"),
        ("CARDS=70", "sm_70, 16 GiB; kernels need sm_75", "export WARPSMITH_DEVICE=emulator"),
        ("CARDS=61,86", "correctly on card 1", "export CUDA_VISIBLE_DEVICES=1"),
        ("CARDS=61,86 CUDA_VISIBLE_DEVICES=2,5", "sm_61", "export CUDA_VISIBLE_DEVICES=5"),
        ("cuDevicePrimaryCtxRetain=2", "on card 0", "nvidia-smi"),
        ("cuModuleLoadData=221", "cuModuleLoadData failed", "sudo "),
        ("POWER=3", "it gave 8 for the square of 2", "sudo "),
    ] {
        let report = fail(&mut doctor(variables));
        assert_mentions(report, &[found, &format!("run: {command}"), "1 fault."]);
    }
}

/// The real `find_cuda_helper` is not in our lock file, so this test needs the registry.
#[test]
fn the_missing_patch_and_profile_are_found_and_mended() {
    let scratch = Scratch::new();
    succeed(&mut scratch.command(&["new", "demo"]));
    scratch.lock("demo");
    let doctor = || {
        let mut doctor = doctor(&scratch);
        doctor.current_dir(scratch.path("demo/src"));
        doctor
    };
    let sound = ["ok     patch", "ok     profile"];
    assert_mentions(succeed(&mut doctor()), &sound);

    let whole = scratch.read("demo/Cargo.toml");
    scratch.write("demo/Cargo.toml", &whole[..whole.find("\n# cust's").unwrap()]);
    // It is only a note on a machine that has a toolkit.
    let report = String::from_utf8(doctor().output().unwrap().stdout).unwrap();
    let parts = ["has no `find_cuda_helper`", "unoptimised", "run: cargo warpsmith doctor --fix"];
    assert_mentions(report, &parts);
    assert_mentions(succeed(doctor().arg("--fix")), &sound);
    assert_eq!(scratch.read("demo/Cargo.toml"), whole);

    scratch.write("demo/Cargo.toml", "[package");
    assert_mentions(
        fail(&mut doctor()),
        &["FAULT  project", "Cargo.toml:1", "run: ${EDITOR", "ran correctly"],
    );

    scratch.write(
        "demo/Cargo.toml",
        &whole.replace("[dependencies]", "[dependencies]\nx.git = 'file:///absent'"),
    );
    assert_mentions(
        fail(doctor().env("CARGO_NET_OFFLINE", "true")),
        &["FAULT  project", "file:///absent", "run: cargo fetch"],
    );
}
