//! Calls CUDA C++ on our buffers and stream.

use std::cell::{Cell, OnceCell, RefCell};
use std::fs;

use anyhow::Result;
use libloading::Library;
use warpsmith::{Gpu, Module};

use crate::nvcc::{Headers, Source};

thread_local! {
    /// The files of the peers that have been made.
    pub static DECLARED: RefCell<Vec<Source>> = const { RefCell::new(Vec::new()) };
    /// The build that a peer with two of them calls.
    pub static HEADERS: Cell<Headers> = const { Cell::new(Headers::Toolkit) };
    /// Whether such a peer has been called.
    pub static HAS_SECOND_BUILD: Cell<bool> = const { Cell::new(false) };
}

/// One C++ file.
pub struct Peer<'a> {
    pub gpu: &'a Gpu,
    source: Source,
    has_two_builds: bool,
    modules: [OnceCell<Module>; 2],
    libraries: [OnceCell<&'static Library>; 2],
}

impl<'a> Peer<'a> {
    /// A file whose functions are `extern "C"`, take the stream first, and return a `cudaError_t`.
    pub fn new(gpu: &'a Gpu, text: &'static str, flags: &'static [&'static str]) -> Self {
        Self::declare(gpu, Source { text, flags, is_ptx: false })
    }

    /// A file of `extern "C"` kernels, to be loaded and launched just as ours are.
    pub fn of_kernels(gpu: &'a Gpu, text: &'static str) -> Self {
        Self::declare(gpu, Source { text, flags: &[], is_ptx: true })
    }

    fn declare(gpu: &'a Gpu, source: Source) -> Self {
        DECLARED.with_borrow_mut(|declared| declared.push(source));
        let (modules, libraries) = Default::default();
        Self { gpu, source, has_two_builds: source.has_two_builds(), modules, libraries }
    }

    /// Which of its builds to call now.
    pub fn headers(&self) -> Headers {
        HAS_SECOND_BUILD.set(HAS_SECOND_BUILD.get() | self.has_two_builds);
        if self.has_two_builds { HEADERS.get() } else { Headers::Toolkit }
    }

    pub fn module(&self) -> Result<&Module> {
        self.load(&self.modules, |ptx| Ok(self.gpu.load_module(str::from_utf8(ptx)?, None)?))
    }

    /// It stays loaded, because it holds a CUDA runtime that attaches itself to the context.
    pub fn library(&self) -> Result<&'static Library> {
        let open = |bytes: &[u8]| {
            let file = tempfile::NamedTempFile::new()?;
            fs::write(&file, bytes)?;
            // SAFETY: the library is our own peer, whose initialisers only register its kernels.
            let library = unsafe { Library::new(file.path()) }?;
            Ok(&*Box::leak(Box::new(library)))
        };
        self.load(&self.libraries, open).copied()
    }

    fn load<'s, T>(
        &self,
        loaded: &'s [OnceCell<T>; 2],
        open: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<&'s T> {
        let headers = self.headers();
        if let Some(loaded) = loaded[headers as usize].get() {
            return Ok(loaded);
        }
        let opened = open(self.source.output(headers, self.gpu.properties().capability)?)?;
        Ok(loaded[headers as usize].get_or_init(|| opened))
    }
}

/// Declares functions of one [`Peer`]'s file, as Rust functions that take the peer first.
macro_rules! peer_functions {
    ($(fn $name:ident($($argument:ident: $ty:ty),*);)*) => {$(
        /// # Safety
        ///
        /// Each address is of as much device memory as the C++ function uses.
        #[allow(clippy::too_many_arguments)]
        unsafe fn $name(peer: &$crate::peer::Peer, $($argument: $ty),*) -> anyhow::Result<()> {
            type Signature = unsafe extern "C" fn(*mut std::ffi::c_void, $($ty),*) -> i32;
            // Looking it up at each call would add to the peer's time.
            static FOUND: [std::sync::OnceLock<Signature>; 2] = [const { std::sync::OnceLock::new() }; 2];
            let found = &FOUND[peer.headers() as usize];
            // SAFETY: the C++ function has this signature; the rest is the caller's promise.
            let status = unsafe {
                if found.get().is_none() {
                    let _ = found.set(*peer.library()?.get::<Signature>(stringify!($name))?);
                }
                found.wait()(peer.gpu.as_raw().cast(), $($argument),*)
            };
            anyhow::ensure!(status == 0, "`{}` failed with CUDA error {status}", stringify!($name));
            Ok(())
        }
    )*};
}

pub(crate) use peer_functions;
