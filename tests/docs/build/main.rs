//! Turns each page into a module of the library, then builds the kernels in it.

mod page;

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use page::{Block, Page};
use warpsmith_build::{Arch, Builder};

/// Where a block goes within the hidden code before it.
const PLACE: &str = "BLOCK";

fn main() {
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let mut modules = String::new();
    for page in Page::all() {
        let path = page.path.to_str().unwrap();
        let name = path.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        fs::write(folder.join(format!("{name}.rs")), module(&page)).unwrap();
        writeln!(modules, "mod {name} {{ use crate::prelude::*; include!(\"{name}.rs\"); }}")
            .unwrap();
        println!("cargo::rerun-if-changed={}", page::root().join(path).display());
    }
    println!("cargo::rerun-if-changed={}", page::root().join("docs").display());
    fs::write(folder.join("pages.rs"), modules).unwrap();
    Builder::this_package().arches([Arch::SM_75, Arch::SM_90A]).embed();
}

/// The page's code, on the lines that it has in the page, so that errors name those.
fn module(page: &Page) -> String {
    let mut module = String::new();
    for block in page.blocks().iter().filter(|block| block.is_compiled()) {
        module += &"\n".repeat(block.line - 1 - module.matches('\n').count());
        module += &wrap(block);
    }
    module
}

fn wrap(block: &Block) -> String {
    let hidden = block.hidden.replace(['\r', '\n'], " ");
    let (before, after) = hidden.split_once(PLACE).unwrap_or((&hidden, ""));
    let code = format!("{before}\n{}{after}", block.code);
    let name = format!("line_{}", block.line);
    let test = if block.language == "rust" { "#[test]" } else { "#[cfg(test)]" };
    let is_host_only = |item: &syn::Item| match item {
        syn::Item::Fn(function) => {
            function.sig.ident == "main"
                || function.attrs.iter().any(|attribute| attribute.path().is_ident("test"))
        }
        _ => false,
    };
    match syn::parse_file(&code) {
        Ok(file) if file.items.iter().any(is_host_only) => {
            // A build script needs cargo around it.
            let runs = code.contains("fn main(") && !code.contains("warpsmith_build");
            let run = format!("{test} fn run() -> impl std::process::Termination {{ main() }}");
            let run = if runs { &run } else { "" };
            format!("#[cfg(test)] mod {name} {{ use super::*; {code} {run} }}")
        }
        Ok(_) => code,
        Err(_) => format!(
            "{test} fn {name}() -> anyhow::Result<()> {{ \
             let gpu = warpsmith::Gpu::open()?; {{ {code} }}; Ok(gpu.sync()?) }}"
        ),
    }
}
