use warpsmith_abi::{FloatMode, KernelRecord, LaunchBounds, ParamKind, ParamLayout};

use super::Description;
use super::sealed::Sealed;
use crate::arch;
use crate::group::cluster;

/// A kernel's body and signature. `#[kernel]` implements it.
///
/// # Safety
///
/// `run` is sound for any arguments of the types `Params`, which `LAYOUTS` describes, unless
/// `Safety` is [`Unsafe`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a generic kernel",
    note = "`instance!` takes a generic `#[kernel]` function, with arguments that meet its bounds"
)]
pub unsafe trait Definition {
    /// The tuple of its parameters' types.
    type Params;
    /// Whether it is an `unsafe fn`.
    type Safety: Safety;
    /// A line for each parameter: `name: Type`.
    const DECLARATIONS: &'static str;
    /// The layout of each parameter.
    const LAYOUTS: &'static [ParamLayout];
    /// The launches that it is compiled for.
    const BOUNDS: LaunchBounds;
    /// What its float arithmetic may do.
    const FLOAT_MODE: FloatMode;

    /// Runs the body in one thread.
    ///
    /// # Safety
    ///
    /// `arguments` points to a pointer to each parameter, as the host passed it.
    unsafe fn run(arguments: *const *const u8);
}

/// [`Safe`] or [`Unsafe`].
pub trait Safety: Sealed<Safe> {
    #[doc(hidden)]
    const IS_SAFE: bool;
}

/// Marks a kernel that any arguments of the right types may be passed to.
pub enum Safe {}

/// Marks an `unsafe fn` kernel, whose launch is `unsafe` too.
pub enum Unsafe {}

impl Sealed<Safe> for Safe {}
impl Sealed<Safe> for Unsafe {}

impl Safety for Safe {
    const IS_SAFE: bool = true;
}

impl Safety for Unsafe {
    const IS_SAFE: bool = false;
}

/// The tuple that `F` returns. Spelling a kernel's parameters as the result of a
/// `fn(&'static ())` makes every lifetime that the user left out `'static`.
pub type Signature<F> = <F as Returns>::Output;

/// See [`Signature`].
pub trait Returns {
    /// The return type.
    type Output;
}

impl<R> Returns for fn(&'static ()) -> R {
    type Output = R;
}

/// What runs before the body of a kernel that requires an architecture. On an older target it does
/// not return, and so the body is dropped.
#[inline(always)]
pub fn enter<D: Definition>() {
    if let Some(required) = const { D::BOUNDS.required_arch() } {
        assert!(
            arch::has(required),
            "this kernel requires another architecture than it was built for"
        );
    }
    if const { D::BOUNDS.required_cluster().is_some() } {
        cluster::enter();
    }
}

/// What runs after it.
#[inline(always)]
pub fn leave<D: Definition>() {
    if const { D::BOUNDS.required_cluster().is_some() } {
        cluster::leave();
    }
}

/// What the link stage learns about an instance.
#[track_caller]
pub const fn record<D: Definition>(path: &'static str) -> KernelRecord {
    check::<D>();
    KernelRecord {
        run: D::run,
        path,
        declarations: D::DECLARATIONS,
        params: D::LAYOUTS,
        bounds: D::BOUNDS,
        float_mode: D::FLOAT_MODE,
    }
}

/// What the host learns about an instance.
#[track_caller]
pub const fn describe<D: Definition>(
    path: &'static str,
    images: &'static [(&'static str, &'static str, &'static str)],
) -> Description {
    check::<D>();
    Description { path, params: D::LAYOUTS, images }
}

#[track_caller]
const fn check<D: Definition>() {
    // Naming the bounds evaluates their own checks.
    let _ = D::BOUNDS;
    let mut params = D::LAYOUTS;
    while let [param, rest @ ..] = params {
        assert!(
            !(D::Safety::IS_SAFE && matches!(param.kind, ParamKind::Pointer)),
            "a kernel that takes a raw pointer must be an `unsafe fn`"
        );
        params = rest;
    }
}

/// Makes kernels from a generic one, which may come from another crate.
///
/// ```
/// # use warpsmith_device::prelude::*;
/// #[kernel]
/// pub fn fill<T: DeviceCopy>(value: T, out: Each<T>) {
///     out.assign((), |()| value);
/// }
///
/// instance! {
///     /// Fills floats.
///     pub fill_f32 = fill<f32>;
///     pub fill_bytes = fill<u8>;
/// }
/// ```
#[macro_export]
macro_rules! instance {
    ($($(#[$attr:meta])* $vis:vis $name:ident = $definition:ty);* $(;)?) => {$(
        $(#[$attr])*
        $vis fn $name() -> $crate::Kernel<
            <$definition as $crate::kernel::Definition>::Params,
            <$definition as $crate::kernel::Definition>::Safety,
        > {
            $crate::__instantiate!($name, $definition)
        }
    )*};
}

/// The body of the function that stands for a kernel.
#[doc(hidden)]
#[macro_export]
macro_rules! __instantiate {
    ($name:ident, $definition:ty) => {{
        const __PATH: &str = concat!(module_path!(), "::", stringify!($name));

        #[cfg(target_os = "cuda")]
        #[used]
        #[unsafe(link_section = ".warpsmith.kernel.2")]
        static __RECORD: $crate::__private::KernelRecord =
            $crate::__private::record::<$definition>(__PATH);

        static __DESCRIPTION: $crate::kernel::Description =
            $crate::__private::describe::<$definition>(__PATH, $crate::__private::images!($name));
        // SAFETY: the caller's return type comes from the same definition.
        unsafe { $crate::Kernel::new(&__DESCRIPTION) }
    }};
}
