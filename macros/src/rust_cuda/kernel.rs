//! `#[kernel]` by rust-cuda's rules: the function stays a function, its parameters need only be
//! `Copy`, and it becomes an entry in every crate that depends on it.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, FnArg, GenericParam, ItemFn, ReturnType, Safety, Type};

use crate::library_path::library_path;
use crate::signature::source_text;

/// The function, if it is a kernel as rust-cuda has them in a crate that calls us `cuda_std`.
pub fn recognise(options: TokenStream, function: TokenStream) -> Option<ItemFn> {
    if !options.is_empty() || !library_path().ok()?.to_string().ends_with(" cuda_std") {
        return None;
    }
    let is_lifetime = |param: &GenericParam| matches!(param, GenericParam::Lifetime(_));
    syn::parse2(function).ok().filter(|ItemFn { sig, .. }: &ItemFn| {
        matches!(sig.safety, Safety::Unsafe(_)) && sig.generics.params.iter().all(is_lifetime)
    })
}

pub fn expand(mut function: ItemFn) -> syn::Result<TokenStream> {
    let (sig, support) = (&function.sig, quote!(::cuda_std::__private::rust_cuda));
    if let ReturnType::Type(_, ty) = &sig.output
        && !matches!(&**ty, Type::Tuple(unit) if unit.elems.is_empty())
    {
        return Err(Error::new_spanned(ty, "a kernel returns nothing"));
    }
    let name = sig.ident.clone();
    if !name.to_string().is_ascii() {
        return Err(Error::new(name.span(), "PTX allows only ASCII in a kernel's name"));
    }
    let (mut declarations, mut layouts, mut arguments) = (String::new(), Vec::new(), Vec::new());
    for (index, input) in sig.inputs.iter().enumerate() {
        let FnArg::Typed(param) = input else {
            return Err(Error::new_spanned(input, "a kernel is a free function, without `self`"));
        };
        declarations += &format!("{}: {}\n", source_text(&param.pat), source_text(&param.ty));
        let ty = without_lifetimes(param.ty.to_token_stream());
        layouts.push(layout(&syn::parse2(ty.clone())?, &support));
        let read =
            quote_spanned!(param.ty.span()=> ::cuda_std::__private::rust_cuda::argument::<#ty>);
        arguments.push(quote!(#read(arguments, #index)));
    }
    function.attrs.retain(|attr| !attr.path().is_ident("inline") && !is_no_mangle(attr));

    Ok(quote! {
        #[inline(always)]
        #[allow(dead_code)]
        #function

        #[allow(dead_code, unused_imports, unused_variables, unused_unsafe)]
        const _: () = {
            use #support::NotCopy as _;

            unsafe fn __run(arguments: *const *const u8) {
                unsafe { #name(#(#arguments),*) }
            }

            #[cfg_attr(target_os = "cuda", used)]
            #[cfg_attr(target_os = "cuda", unsafe(link_section = ".warpsmith.kernel.2"))]
            #[cfg_attr(
                target_os = "cuda",
                unsafe(export_name = concat!("__warpsmith_kernel$", module_path!(), "::", stringify!(#name)))
            )]
            static __RECORD: ::cuda_std::__private::KernelRecord = #support::record(
                __run,
                concat!(module_path!(), "::", stringify!(#name)),
                #declarations,
                const { &[#(#layouts),*] },
            );
        };
    })
}

fn is_no_mangle(attr: &syn::Attribute) -> bool {
    let spelling = attr.meta.to_token_stream().to_string().replace(' ', "");
    ["no_mangle", "unsafe(no_mangle)"].contains(&&*spelling)
}

/// An expression for the `ParamLayout` of a parameter.
fn layout(ty: &Type, support: &TokenStream) -> TokenStream {
    let (pointee, is_reference) = match ty {
        Type::Group(group) => return layout(&group.elem, support),
        Type::Paren(parenthesised) => return layout(&parenthesised.elem, support),
        Type::Reference(reference) => (&*reference.elem, true),
        Type::Ptr(pointer) => (&*pointer.elem, false),
        value => return quote!(#support::by_value::<#value>()),
    };
    let (element, has_len) = match pointee {
        Type::Slice(slice) => (slice.elem.to_token_stream(), true),
        Type::Path(path) if path.path.is_ident("str") => (quote!(u8), true),
        single => (single.to_token_stream(), false),
    };
    // A type that is `Copy` has no cell in it, so nothing writes it behind a reference.
    let is_read_only = quote!(#is_reference && <#support::Probe<#element>>::IS_COPY);
    quote!(#support::by_address::<#element>(#has_len, #is_read_only))
}

/// The type with `'_` for each named lifetime, so that it can stand outside the function.
fn without_lifetimes(ty: TokenStream) -> TokenStream {
    let mut follows_quote = false;
    let anonymised = ty.into_iter().map(|token| {
        let is_quote = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '\'');
        match (std::mem::replace(&mut follows_quote, is_quote), token) {
            (true, TokenTree::Ident(name)) if name != "static" => {
                Ident::new("_", name.span()).into()
            }
            (_, TokenTree::Group(group)) => {
                Group::new(group.delimiter(), without_lifetimes(group.stream())).into()
            }
            (_, other) => other,
        }
    });
    anonymised.collect()
}
