//! What cannot be built, and what the user reads then.

use std::fs;

use test_support::assert_mentions;

use crate::project::{Project, fail, kernel_storing};

const HOST_ONLY: &str = "[target.'cfg(not(target_os = \"cuda\"))'.dependencies]";

#[test]
fn rustcs_errors_appear_as_rustc_prints_them() {
    let error = Project::new(&kernel_storing("\"seven\"")).error();
    let expected = "error[E0308]: mismatched types\n --> src/lib.rs:5:25\n  |\n\
                    5 |     out.assign((), |()| \"seven\");\n";
    assert_mentions(&error, &[expected, "did not compile for the GPU\n"]);
    assert_eq!(error.matches("mismatched types").count(), 1, "{error}");
}

#[test]
fn std_in_the_kernel_crate_is_explained() {
    let project = Project::new("");
    for item in ["use std::fmt;", "extern crate std;", "pub fn f(_: Vec<u8>) {}"] {
        project.write("src/lib.rs", &(kernel_storing("1") + item));
        let advice = "put host code under #[cfg(not(target_os = \"cuda\"))]";
        assert_mentions(project.error(), &["--> src/lib.rs:7", "no `std`", advice]);
    }
}

#[test]
fn a_host_only_dependency_is_explained_and_the_advice_works() {
    let project = Project::new(&kernel_storing("7701"));
    let helper = project.helper("", "pub use std::fs;\npub use std::io;\npub fn f(_: String) {}");
    let error = project.configure(&helper).error();
    assert_mentions(&error, &["_helper`, which `a_host_only", HOST_ONLY]);
    assert_eq!(error.matches("error[").count(), 1, "{error}");
    assert_mentions(project.configure(&format!("{HOST_ONLY}\n{helper}")).ptx(""), &["7701"]);
}

#[test]
fn a_slip_in_a_dependency_is_not_blamed_on_std() {
    let project = Project::new(&kernel_storing("1"));
    let helper = project.helper("", "pub const A: u8 = first;\npub const B: u8 = second;");
    let error = project.configure(&helper).error();
    assert_mentions(&error, &["`first`", "`second`", "_helper` did not compile for the GPU\n"]);
}

#[test]
fn a_package_needs_a_library_with_kernels() {
    let project = Project::new("pub fn plain() {}");
    project.write("src/main.rs", &(kernel_storing("1") + "fn main() {}"));
    assert_mentions(project.error(), &["has no kernels", "in its library `#[kernel]`"]);
    fs::remove_file(project.path("src/lib.rs")).unwrap();
    assert_mentions(project.error(), &["it has no library; move its kernels to `src/lib.rs`"]);
}

#[test]
fn bad_arguments_name_the_cause() {
    let project = Project::new(&kernel_storing("1"));
    project.write("all/Cargo.toml", "[workspace]").write("bad/Cargo.toml", "[package");
    for (options, parts) in [
        ("--manifest-path none/Cargo.toml", &["cannot open `none/Cargo.toml`"][..]),
        ("--manifest-path src", &["give the path of a `Cargo.toml`"]),
        ("--manifest-path all/Cargo.toml", &["it is a workspace"]),
        ("--manifest-path bad/Cargo.toml", &["bad/Cargo.toml", "[package"]),
        ("--arch sm_70", &["sm_70", "use one of sm_75"]),
        ("--features absent", &["feature", "absent"]),
        ("--out Cargo.toml", &["cannot write `Cargo.toml/"]),
    ] {
        assert_mentions(fail(&mut project.warpsmith(&format!("build-ptx {options}"))), parts);
    }
}

#[test]
fn two_kernels_of_one_name_are_both_named() {
    let source = format!("pub mod a {{ {0} }}\npub mod b {{ {0} }}", kernel_storing("1"));
    let parts = ["two kernels are named `fill`", "::a::fill`", "::b::fill`"];
    assert_mentions(Project::new(&source).error(), &parts);
}

#[test]
fn a_kernel_cannot_hide_a_function_of_the_driver() {
    let source = kernel_storing("{ println!(); 1 }") + "#[kernel] pub fn vprintf() {}";
    assert_mentions(Project::new(&source).error(), &["`vprintf`", "rename the kernel"]);
}

#[test]
fn an_undefined_extern_names_its_caller_and_line() {
    let source = kernel_storing("getpid()") + "unsafe extern \"C\" { safe fn getpid() -> u32; }";
    assert_mentions(Project::new(&source).error(), &["fill`", "src/lib.rs:5", "`getpid`"]);
}

#[test]
fn static_shared_memory_stops_at_48_kib_a_kernel() {
    let source = |words: usize| {
        format!(
            "use gpu::prelude::*;
            #[inline(never)] fn exchange<const N: usize>() -> u32 {{
                let tile = shared!([u32; N]);
                tile.set(block().rank(), 1);
                block().sync();
                tile.get(block().rank() ^ 1)
            }}
            #[kernel] pub fn fits(out: &Cells<u32>) {{ out.set(0, exchange::<12288>()) }}
            #[kernel] pub fn tiles(out: &Cells<u32>) {{
                out.set(0, exchange::<8189>() + exchange::<{words}>())
            }}"
        )
    };
    let project = Project::new(&source(4096));
    assert_mentions(project.ptx(""), &[".entry tiles"]);
    // Only the padding after the first array takes this past the limit.
    let error = project.write("src/lib.rs", &source(4097)).error();
    assert_mentions(error, &["tiles` has 49168 bytes", "49152", "`dynamic_shared!`"]);
    // The refusal is not cached as a success.
    assert_mentions(project.error(), &["tiles`"]);
}

#[test]
fn parameters_stop_at_4_kib() {
    let source = |len: usize| {
        format!(
            "use gpu::prelude::*;
            #[kernel] pub fn look_up(out: &Cells<u8>, table: [u8; {len}]) {{ out.set(0, table[9]) }}"
        )
    };
    let project = Project::new(&source(4080));
    assert_mentions(project.ptx(""), &["[4080]"]);
    for (len, bytes) in [(4081, "4097 bytes"), (1 << 24, "16777232 bytes")] {
        let error = project.write("src/lib.rs", &source(len)).error();
        assert_mentions(error, &["look_up`", bytes, "4096", "in a buffer"]);
    }
}
