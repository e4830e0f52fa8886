//! Other programs, and files.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand};

/// A command for the cargo that started this program, or else the one on the `PATH`.
pub fn cargo(subcommand: &str) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.arg(subcommand);
    cargo
}

/// What a command prints, if it succeeds. Otherwise the error holds what it wrote to stderr,
/// unless that was sent elsewhere.
pub fn output(command: &mut Command) -> Result<String> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default().to_owned();
    let program = program.display();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    let cause = stderr.split_once("error: ").map_or(&*stderr, |(_, cause)| cause).trim();
    ensure!(output.status.success() || cause.is_empty(), "{cause}");
    ensure!(output.status.success(), "{program} failed with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Runs a cargo command that builds, showing its diagnostics, and returns its messages.
pub fn messages(cargo: &mut Command) -> Result<Vec<Message>> {
    cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    Ok(Message::parse_stream(output(cargo)?.as_bytes()).flatten().collect())
}

/// As [`messages`], and returns what it built.
pub fn artifacts(cargo: &mut Command) -> Result<Vec<Artifact>> {
    let artifact = |message| match message {
        Message::CompilerArtifact(artifact) => Some(artifact),
        _ => None,
    };
    Ok(messages(cargo)?.into_iter().filter_map(artifact).collect())
}

/// Runs a `cargo metadata` command.
pub fn metadata(cargo: &mut Command) -> Result<Metadata> {
    Ok(MetadataCommand::parse(output(cargo.args(["--format-version=1", "--color=never"]))?)?)
}

/// Writes a file in one step, so that nobody sees half of it. An old one keeps its permissions,
/// and a link to it stays a link.
pub fn replace_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let permissions = path.metadata().map_or(Permissions::from_mode(0o644), |m| m.permissions());
    let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(permissions)?;
    Ok(file.persist(path).map(drop)?)
}

/// Writes a file that must not exist yet, and the folders above it.
pub fn create_file(path: &Path, text: &str) -> Result<()> {
    let create = || {
        fs::create_dir_all(path.with_file_name(""))?;
        // Git may have checked the text out with line ends that a shell refuses.
        fs::File::create_new(path)?.write_all(text.replace("\r\n", "\n").as_bytes())
    };
    create().with_context(|| format!("cannot create `{}`", path.display()))
}
