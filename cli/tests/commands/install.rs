//! From `cargo install` to passing tests, from a git URL and from packages.
//!
//! To save time, the program is built unoptimised, and all builds share one target folder.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use test_support::assert_mentions;
use warpsmith_build::Toolchain;

use crate::scratch::{Scratch, fail, repository, succeed};

const SLOW_EMULATOR: &str = "--config=profile.dev.package.warpsmith-emulator.opt-level=0";

/// A user who has downloaded crates before, and has an empty Warpsmith cache.
struct User {
    scratch: Scratch,
    /// Outlasts the test, since cargo builds again whatever has moved.
    home: PathBuf,
}

impl User {
    fn new() -> Self {
        let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("new user");
        let mut user = Self { scratch: Scratch::new(), home };
        user.scratch.program = user.scratch.path("bin/cargo-warpsmith");

        let share = r#"mkdir -p "$0/cargo"; rm -rf "$0/cargo/git"
            for name in registry config.toml; do ln -sfn "${CARGO_HOME:-$HOME/.cargo}/$name" "$0/cargo/$name"; done"#;
        succeed(user.scratch.other("sh").args(["-ec", share]).arg(&user.home));
        // Where the source of `core` had to be fetched, once is enough.
        let toolchain = Toolchain::find(Path::new(".")).unwrap();
        let name = format!("rust-src-{}", toolchain.version());
        fs::create_dir(user.scratch.path("cache")).unwrap();
        let fetched = warpsmith_abi::cache_folder().unwrap().join(&name);
        if fetched.exists() {
            symlink(fetched, user.scratch.path("cache").join(name)).unwrap();
        }
        user
    }

    /// Runs a command line in a folder.
    fn shell(&self, folder: &str, line: &str) -> Command {
        let mut shell = self.scratch.other("sh");
        shell
            .args(["-ec", &format!("PATH=$TOP/bin:$PATH; {line}")])
            .current_dir(self.scratch.path(folder));
        shell.env("TOP", self.scratch.path("")).env("REPOSITORY", repository());
        shell
            .env("CARGO_HOME", self.home.join("cargo"))
            .env("CARGO_TARGET_DIR", self.home.join("target"));
        shell
            .env("CARGO_INSTALL_ROOT", self.scratch.path(""))
            .env("CARGO_CACHE_AUTO_CLEAN_FREQUENCY", "never");
        shell.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        shell
            .env("WARPSMITH_CACHE", self.scratch.path("cache"))
            .env("WARPSMITH_DEVICE", "emulator");
        // The GPU build would refuse this.
        shell.env("RUSTFLAGS", "-Ctarget-cpu=native").env_remove("CARGO_ENCODED_RUSTFLAGS");
        shell
    }

    #[track_caller]
    fn run(&self, folder: &str, line: &str) -> String {
        succeed(&mut self.shell(folder, line))
    }

    /// Commits the files as they are now, whatever the state of the checkout's own history.
    fn copy_repository(&self) {
        let copy = r#"mkdir 'the source'; cd 'the source'
            unset GIT_DIR GIT_INDEX_FILE; export GIT_CONFIG_GLOBAL=/dev/null
            git init -q; git --work-tree="$REPOSITORY" add -A; git checkout-index -au
            git -c user.name=Test -c user.email=test@example.com commit -qm Copy"#;
        self.run("", copy);
    }

    /// The program carries all that these need.
    fn check_emulate_and_profile(&self) {
        let mut other = Scratch::new();
        other.program.clone_from(&self.scratch.program);
        let other = other.with_client();
        let mut profile = other.command(&["profile", "--", "./client", "1"]);
        profile.env("PATH", "").env_remove("CARGO").env("WARPSMITH_CACHE", other.path("cache"));
        assert_mentions(succeed(&mut profile), &["code 0, last word 31", "wasteful.txt:3"]);
    }
}

impl Drop for User {
    /// Each run's sources have a new place, so their builds would only pile up.
    fn drop(&mut self) {
        let remove = r#"cd "$CARGO_TARGET_DIR"; rm -rf warpsmith/nvptx* doc
            find . -depth \( -name '*warpsmith[-_]*' -o -name '*cust*' -o -name '*demo*' \) -exec rm -rf {} +"#;
        let _ = self.shell("", remove).output();
    }
}

#[test]
fn a_new_user_gets_to_passing_tests() {
    let user = User::new();
    user.copy_repository();
    from_git(&user);
    from_packages_into_a_workspace(&user);
}

fn from_git(user: &User) {
    let install =
        "cargo install --locked --debug --git \"file://${TOP}the source\" cargo-warpsmith";
    assert!(!user.run("", &format!("{install} {SLOW_EMULATOR}")).contains("Compiling cust"));
    user.check_emulate_and_profile();

    user.run("", "cargo warpsmith new 'my work/demo'");
    user.scratch.lock("my work/demo");
    let run = |line| user.run("my work/demo", line);
    let first = run("cargo run --verbose");
    assert_mentions(&first, &["2x + y = [12.0, 24.0, 36.0, 48.0]", "Compiling core for the GPU"]);
    let emulator = first.lines().find(|line| line.contains("--crate-name warpsmith_emulator"));
    assert_mentions(emulator.unwrap(), &["-C opt-level=3"]);
    assert!(!first.contains("warning:"), "{first}");

    // The edit makes the GPU build run again.
    let tested = run("echo >> src/lib.rs; CARGO_NET_OFFLINE=true cargo test");
    assert_mentions(&tested, &["test saxpy_matches_the_cpu ... ok"]);
    assert!(!tested.contains("Compiling warpsmith"), "{tested}");
    assert_mentions(run("cargo warpsmith doctor"), &["ok     patch", "No faults."]);
    assert_mentions(run("cargo warpsmith profile -- cargo run"), &["src/lib.rs:10 in `saxpy`"]);

    // Clippy wraps rustc, as rust-analyzer does, and the GPU build must still make code.
    run("echo '// An edit.' >> src/lib.rs; cargo clippy --all-targets -- -Dwarnings");
    run("cargo doc --no-deps; test -f \"$CARGO_TARGET_DIR/doc/demo/fn.saxpy.html\"");

    let skipped = fail(&mut user.shell("my work/demo", "WARPSMITH_SKIP_PTX=1 cargo run"));
    assert_mentions(skipped, &["WARPSMITH_SKIP_PTX unset"]);
    assert_mentions(run("cargo run"), &["2x + y"]);
}

fn from_packages_into_a_workspace(user: &User) {
    user.run("", "'the source/cli/package.sh' 'the packages' --offline; rm -rf 'the source' bin");
    user.run("", "cargo install --locked --debug --path 'the packages'/cargo-warpsmith-*");
    user.check_emulate_and_profile();

    // A workspace that names no resolver has the first, which shares features among targets.
    user.scratch.write("old/Cargo.toml", "[workspace]\n").lock("old");
    user.run("old", "cargo warpsmith new crates/demo-two");
    let tested =
        user.run("old/crates/demo-two", &format!("cargo test --test kernels {SLOW_EMULATOR}"));
    assert_mentions(tested, &["test saxpy_matches_the_cpu ... ok"]);
}
