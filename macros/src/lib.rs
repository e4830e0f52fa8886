//! `#[kernel]` and its companions. Use them through `warpsmith` or `warpsmith-device`.

mod device_copy;
mod images;
mod kernel;
mod library_path;
mod options;
mod ptx;
mod rust_cuda;
mod signature;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Makes a function a GPU kernel.
///
/// The function's name then stands for the kernel: pass it to `launch`. A generic kernel becomes
/// a type instead, and `instance!` makes kernels of it.
///
/// | Option | Meaning |
/// |---|---|
/// | `block = 256`, `block = (16, 16)` | The only block shape it can be launched with. The compiler treats it as a constant. |
/// | `max_threads = 512` | The most threads in a block of any shape. |
/// | `min_blocks = 2` | Limits registers so that this many blocks fit on a multiprocessor. Needs one of the above. |
/// | `max_registers = 64` | Limits each thread's registers. |
/// | `overlap` | From `sm_90`, the launch is set up while the kernel ahead of it still runs. The body starts only when that one has ended, so results do not change. `grid().end_overlap()` lets its set-up run earlier. |
/// | `cluster = 2`, `cluster = (2, 2)` | Runs its blocks in clusters of this shape, of up to 8. It implies `requires = Arch::SM_90`. |
/// | `requires = Arch::SM_90A` | On an older target the crate still builds, and launching this kernel is an error. |
/// | `fma` | Lets `a * b + c` round once, as nvcc does by default, here and in all that the kernel calls. |
/// | `fast_math` | `fma`, and for `f32` also approximate division, roots and transcendental functions, with subnormals taken for zero. |
///
/// Each value is a constant expression, and each number a `usize`.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    if let Some(function) =
        rust_cuda::kernel::recognise(options.clone().into(), function.clone().into())
    {
        return finish(rust_cuda::kernel::expand(function));
    }
    finish(kernel::expand(options.into(), parse_macro_input!(function)))
}

/// Derives `DeviceCopy` for a struct or enum whose fields all have it.
#[proc_macro_derive(DeviceCopy)]
pub fn device_copy(item: TokenStream) -> TokenStream {
    finish(device_copy::expand(parse_macro_input!(item)))
}

/// Compiles a function's body for the GPU alone. On the host the function panics.
#[proc_macro_attribute]
pub fn gpu_only(_: TokenStream, function: TokenStream) -> TokenStream {
    rust_cuda::attributes::gpu_only(&parse_macro_input!(function)).into()
}

/// Puts a static in `global`, `constant` or `shared` memory, as in rust-cuda.
///
/// In shared memory each block has its own copy, which starts out unwritten whatever the static's
/// initial value. Declare it as `static mut NAME: [MaybeUninit<T>; N]`.
///
/// The type is not checked against the memory, so this is outside Warpsmith's safety promise.
/// `shared!`, `constant!` and `global!` are the safe forms.
#[proc_macro_attribute]
pub fn address_space(space: TokenStream, item: TokenStream) -> TokenStream {
    finish(rust_cuda::attributes::address_space(
        &parse_macro_input!(space),
        &parse_macro_input!(item),
    ))
}

/// Inline PTX, with the syntax of [`asm!`](core::arch::asm) and no feature gate.
///
/// The register classes are `reg16`, `reg32` and `reg64`. On the host the macro checks its
/// operands and panics when reached, so the crate still compiles and lints there.
///
/// ```
/// # use warpsmith_macros::ptx;
/// fn lowest_bytes(a: u32, b: u32) -> u32 {
///     let out;
///     // SAFETY: the instruction touches only its registers.
///     unsafe { ptx!("prmt.b32 {}, {}, {}, 0x40;", out(reg32) out, in(reg32) a, in(reg32) b) };
///     out
/// }
/// ```
#[proc_macro]
pub fn ptx(arguments: TokenStream) -> TokenStream {
    finish(ptx::expand(arguments.into()))
}

#[doc(hidden)]
#[proc_macro]
pub fn images(kernel: TokenStream) -> TokenStream {
    finish(syn::parse::Parser::parse(images::expand, kernel))
}

fn finish(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}
