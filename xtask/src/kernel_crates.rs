//! Checks of every crate in the workspace that is built for the GPU.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Mutex;
use std::{fs, iter, thread};

use anyhow::{Context, Result};
use cargo_metadata::{DependencyKind, Message, Package, PackageId};
use cargo_warpsmith::system::{messages, output};
use warpsmith_build::{Arch, Builder};

use crate::cargo;

const ARCHES: [Arch; 3] = [Arch::SM_75, Arch::SM_80, Arch::SM_90A];

/// The libraries that embed kernels, and those whose PTX another package builds.
fn kernel_crates() -> Result<Vec<Package>> {
    let depends_on = |package: &Package, name, kind| {
        package
            .dependencies
            .iter()
            .any(|dependency| dependency.name == name && dependency.kind == kind)
    };
    let mut packages = cargo::workspace()?.packages;
    packages.retain(|package| {
        let uses = |name| depends_on(package, name, DependencyKind::Normal);
        let embeds =
            uses("warpsmith") && depends_on(package, "warpsmith-build", DependencyKind::Build);
        embeds || (uses("warpsmith-device") && package.name != "warpsmith")
    });
    Ok(packages)
}

pub fn clippy() -> Result<ExitCode> {
    let device = crate::root().join("device/Cargo.toml");
    for manifest in
        [device].into_iter().chain(kernel_crates()?.into_iter().map(|p| p.manifest_path.into()))
    {
        eprintln!("    Checking {}", manifest.display());
        Builder::new(manifest).clippy(&["-Dwarnings".to_owned()])?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn assemble() -> Result<ExitCode> {
    let (embedding, mut folders) = embedded()?;
    let folder = cargo::workspace()?.target_directory.join("assemble");
    for package in kernel_crates()? {
        // A library with no kernels has no PTX of its own.
        if !embedding.contains(&package.id) && package.metadata["warpsmith"]["kernels"] != false {
            Builder::new(&package.manifest_path).arches(ARCHES).write_to(&folder)?;
        }
    }
    folders.push(folder.into());
    folders.retain(|folder| folder.exists());

    let mut files = Vec::new();
    for folder in folders {
        files.extend(
            fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?,
        );
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "ptx"));
    let waiting = Mutex::new(files.iter());
    let next = || waiting.lock().expect("no worker panics").next();
    thread::scope(|scope| {
        let start = |_| scope.spawn(|| iter::from_fn(next).try_for_each(|file| ptxas(file)));
        let workers: Vec<_> = (0..thread::available_parallelism()?.get()).map(start).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
    })?;
    println!("ptxas accepts all {} modules", files.len());
    Ok(ExitCode::SUCCESS)
}

/// The packages that embed PTX, and the folders in which the tests' build has left it.
fn embedded() -> Result<(Vec<PackageId>, Vec<PathBuf>)> {
    let built = messages(cargo::cargo("test").args(["--workspace", "--no-run"]))?;
    let images = |message| {
        let Message::BuildScriptExecuted(script) = message else { return None };
        let mut variables = script.env.into_iter();
        let (_, folder) = variables.find(|(name, _)| name.starts_with("WARPSMITH_IMAGES_"))?;
        Some((script.package_id, PathBuf::from(folder)))
    };
    Ok(built.into_iter().filter_map(images).unzip())
}

/// Assembles `NAME.ARCH.ptx`.
fn ptxas(file: &Path) -> Result<()> {
    let stem = file.with_extension("");
    let mut ptxas = Command::new("ptxas");
    ptxas.args(["--warning-as-error", "--suppress-stack-size-warning", "--output-file=/dev/null"]);
    // It is about the speed of cards to come.
    ptxas.arg("--suppress-async-bulk-multicast-advisory-warning");
    ptxas.arg("--gpu-name").arg(stem.extension().unwrap_or_default()).arg(file);
    output(ptxas.stderr(Stdio::inherit())).map(drop).with_context(|| file.display().to_string())
}
