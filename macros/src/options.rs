//! The arguments of `#[kernel(…)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Meta, Token};

const NAMES: [&str; 6] =
    ["block", "max_threads", "min_blocks", "max_registers", "cluster", "requires"];

/// The options that set a `FloatMode`, which take no value. The first includes the second.
const FLOAT_MODES: [(&str, &str); 2] = [("fast_math", "FastMath"), ("fma", "Fma")];

const OVERLAP: &str = "overlap";

#[derive(Default)]
pub struct Options(Punctuated<Meta, Token![,]>);

impl Parse for Options {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let options = Self(Punctuated::parse_terminated(input).map_err(|error| {
            let example = "`block = 256` or `block = (16, 16)`";
            syn::Error::new(error.span(), format!("write each option as in {example}"))
        })?);
        let names = [&NAMES[..], &[OVERLAP], &FLOAT_MODES.map(|(name, _)| name)].concat();
        for (position, option) in options.0.iter().enumerate() {
            let refuse = |why: String| Err(syn::Error::new_spanned(option, why));
            let Some(name) = names.iter().find(|name| option.path().is_ident(name)) else {
                let message = format!("unknown option; use one of {}", names.join(", "));
                return Err(syn::Error::new_spanned(option.path(), message));
            };
            if options.0.iter().take(position).any(|earlier| earlier.path().is_ident(name)) {
                return refuse(format!("`{name}` is given twice"));
            }
            match (NAMES.contains(name), option) {
                (true, Meta::NameValue(_)) | (false, Meta::Path(_)) => {}
                (true, _) => return refuse(format!("write `{name} = …`")),
                (false, _) => return refuse(format!("`{name}` takes no value")),
            }
        }
        Ok(options)
    }
}

impl Options {
    fn find(&self, name: &str) -> Option<&Meta> {
        self.0.iter().find(|option| option.path().is_ident(name))
    }

    /// Whether the body runs only on some architectures.
    pub fn needs_arch(&self) -> bool {
        self.find("cluster").or(self.find("requires")).is_some()
    }

    /// The name of the kernel's variant of `FloatMode`.
    pub fn float_mode(&self) -> Ident {
        let given = FLOAT_MODES.iter().find(|(name, _)| self.find(name).is_some());
        format_ident!("{}", given.map_or("Strict", |(_, variant)| variant))
    }

    /// A constant expression for the kernel's `LaunchBounds`.
    pub fn bounds(&self, library: &TokenStream) -> TokenStream {
        let values = NAMES.map(|name| {
            let option = self.find(name).and_then(|option| option.require_name_value().ok());
            match option.map(|option| &option.value) {
                None => quote!(::core::option::Option::None),
                Some(value) if matches!(name, "block" | "cluster") => {
                    let extents = match value {
                        Expr::Tuple(tuple) => tuple.elems.iter().collect(),
                        single => vec![single],
                    };
                    quote_spanned!(value.span()=> ::core::option::Option::Some(&[#(#extents),*]))
                }
                Some(value) => quote_spanned!(value.span()=> ::core::option::Option::Some(#value)),
            }
        });
        let overlap = self.find(OVERLAP).is_some();
        quote!(#library::__private::launch_bounds(#(#values,)* #overlap))
    }
}
