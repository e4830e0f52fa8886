//! Puts a dependency's shared library inside a program, since `cargo install` installs only
//! programs, and cargo's artifact dependencies are not stable.

use std::path::Path;

use proc_macro::TokenStream;

/// The bytes of the `cdylib` of the named dependency, which must be an `rlib` too.
///
/// Cargo builds the two side by side, and tells rustc where the `rlib` is. A run that makes no
/// program, such as `cargo check`, has neither file and gets no bytes.
#[proc_macro]
pub fn include_cdylib(name: TokenStream) -> TokenStream {
    let prefix = format!("{name}=");
    let arguments: Vec<_> = std::env::args_os().collect();
    let rlib = (arguments.windows(2).filter(|pair| pair[0] == "--extern"))
        .filter_map(|pair| pair[1].to_str()?.strip_prefix(&prefix))
        .find(|path| path.ends_with(".rlib"));
    let bytes = match rlib {
        Some(rlib) => format!("include_bytes!({:?})", Path::new(rlib).with_extension("so")),
        None => "&[]".to_owned(),
    };
    bytes.parse().expect("both are expressions")
}
