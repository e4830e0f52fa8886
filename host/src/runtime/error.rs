use warpsmith_abi::manifest::ManifestError;

use super::{LaunchError, LoadError, Panic, Status, TensorError};

/// The result of a call to the runtime.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call to the runtime failed.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the parts of each message")]
pub enum Error {
    /// The driver, or the emulator's settings, could not be loaded.
    #[error(transparent)]
    NoDriver(#[from] LoadError),

    /// The machine has no GPU of that number.
    #[error("cannot open GPU {ordinal}: this machine has {count}")]
    NoSuchDevice { ordinal: usize, count: usize },

    /// A call to the driver failed, or earlier work on the device did.
    #[error(transparent)]
    Driver(Status),

    /// A kernel panicked. The device is unusable until the process ends, and every later call on it
    /// gives this.
    #[error("{0}")]
    Panic(Box<Panic>),

    /// The GPU cannot be opened, because a kernel of this process panicked on it.
    #[error("cannot open GPU {ordinal} again; only a new process can use it after {panic}")]
    Lost { ordinal: usize, panic: Box<Panic> },

    /// A launch was refused, and nothing ran.
    #[error("cannot launch `{kernel}`: {reason}")]
    Launch { kernel: String, reason: LaunchError },

    /// A `constant!` or `global!` static could not be set or read.
    #[error("cannot reach the static `{name}`: {reason}")]
    Static { name: &'static str, reason: String },

    /// A buffer would have more bytes than an address can count.
    #[error("cannot allocate {len} elements of {element_size} bytes: the size overflows")]
    SizeOverflow { len: usize, element_size: usize },

    /// The GPU has too little memory free.
    #[error("cannot allocate {bytes} bytes: the GPU has {free} free, of {total}")]
    OutOfMemory { bytes: usize, free: usize, total: usize },

    /// A buffer is larger than the host's memory.
    #[error("cannot allocate {bytes} bytes: the host has {total} in all")]
    HostOutOfMemory { bytes: usize, total: usize },

    /// The driver refused a size for the stack, the heap or the print buffer.
    #[error("cannot give {what} {bytes} bytes: {status}; {rule}")]
    Limit { what: &'static str, bytes: usize, status: Status, rule: &'static str },

    /// Two arguments must be equally long, and are not.
    #[error("cannot {action}: {first} has {first_len} elements and {second} has {second_len}")]
    LengthMismatch {
        action: &'static str,
        first: &'static str,
        first_len: usize,
        second: &'static str,
        second_len: usize,
    },

    /// An argument breaks a rule of the call.
    #[error("cannot {action}: {reason}")]
    BadInput { action: &'static str, reason: String },

    /// A buffer cannot be viewed in that shape.
    #[error("cannot view {len} elements in the shape {shape:?}: {}", shape_fault(.shape, *.len))]
    WrongShape { shape: Vec<usize>, len: usize },

    /// A buffer cannot be given to a `TensorMap` in that layout.
    #[error("cannot map a tensor of shape {shape:?} and strides {strides:?}: {reason}")]
    Tensor { shape: Vec<usize>, strides: Vec<usize>, reason: TensorError },

    /// An image would be empty or too large.
    #[error("cannot make an image of size {size:?}: the extents must be from 1 to {limit:?}")]
    ImageSize { size: Vec<usize>, limit: &'static [usize] },

    /// A sampler's settings do not suit each other, or the image.
    #[error("cannot sample the image: {reason}")]
    Sampler { reason: &'static str },

    /// `autotune` was given no kernels.
    #[error("cannot tune `{problem}`: there are no candidates")]
    NothingToTune { problem: String },

    /// A buffer and a stream belong to different GPUs.
    #[error("a buffer on GPU {buffer} cannot be used on a stream of GPU {stream}")]
    WrongDevice { buffer: usize, stream: usize },

    /// A graph and a stream belong to different GPUs.
    #[error("a graph of GPU {graph} cannot be replayed on a stream of GPU {stream}")]
    GraphOnWrongDevice { graph: usize, stream: usize },

    /// The call cannot be part of a graph.
    #[error("cannot {action} while capturing a graph, whose work does not run until a replay")]
    Capturing { action: &'static str },

    /// The capturing stream was kept past the end of its capture.
    #[error("cannot finish the graph: a clone of its stream has outlived the capture")]
    CaptureEscaped,

    /// A replay would conflict with a slice that `host` or `host_mut` lent.
    #[error("cannot replay the graph: the host has a view of one of its buffers; drop that first")]
    ViewedByHost,

    /// This GPU lacks the feature.
    #[error("GPU {ordinal} cannot {action}")]
    Unsupported { ordinal: usize, action: String },

    /// A rectangle does not lie within its source or its destination.
    #[error(
        "cannot copy {height} rows of {width} elements: {side} has {len} elements, and rows \
         that start {pitch} apart"
    )]
    RowsDoNotFit { width: usize, height: usize, side: &'static str, len: usize, pitch: usize },

    /// Another library's context, stream or memory cannot be used.
    #[error("cannot adopt {what}: {reason}")]
    Adopt { what: &'static str, reason: String },

    /// A call to cudarc failed.
    #[cfg(feature = "cudarc")]
    #[error("cudarc failed: {0}")]
    Cudarc(#[from] cudarc::driver::DriverError),

    /// The system would not start a thread.
    #[error("cannot start a thread: {0}")]
    Thread(Box<dyn std::error::Error + Send + Sync>),

    /// The driver could not compile a module; `log` has its messages.
    #[error("the driver rejected PTX with {versions}: {status}\n{log}")]
    RejectedPtx { versions: Box<str>, status: Status, log: Box<str> },

    /// A module's manifest could not be read.
    #[error(transparent)]
    Manifest(#[from] ManifestError),
}

/// `main` returning an error, and `unwrap`, both print this.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

fn shape_fault(shape: &[usize], len: usize) -> String {
    match shape.iter().try_fold(1usize, |product, &extent| product.checked_mul(extent)) {
        Some(product) if product != len => format!("it has {product}"),
        _ => "each extent must be below 2^32, and their product below 2^48".into(),
    }
}

impl Error {
    /// Fails unless `shape` has `len` elements, and each of its extents is below 2<sup>32</sup>.
    pub fn check_shape<const D: usize>(shape: [usize; D], len: usize) -> Result<()> {
        if warpsmith_device::__private::elements_in(shape) == Some(len) {
            Ok(())
        } else {
            Err(Self::WrongShape { shape: shape.into(), len })
        }
    }

    /// Fails unless two named things have the same length.
    pub fn check_lengths(
        action: &'static str,
        (first, first_len): (&'static str, usize),
        (second, second_len): (&'static str, usize),
    ) -> Result<()> {
        if first_len == second_len {
            Ok(())
        } else {
            Err(Self::LengthMismatch { action, first, first_len, second, second_len })
        }
    }

    pub(crate) fn is_out_of_memory(&self) -> bool {
        matches!(self, Self::Driver(status) if status.code() == warpsmith_driver::codes::OUT_OF_MEMORY)
    }

    /// This thread's last failed call. cust's own errors lose newer codes, and the call's name.
    pub(crate) fn last() -> Self {
        Self::Driver(warpsmith_driver::last_error())
    }
}
