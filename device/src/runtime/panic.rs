//! The panic handler, and stand-ins for the panics of `core` that would format two numbers.
//!
//! Formatting costs dozens of registers and a stack, so only a kernel that asks for it pays.

use core::fmt::{self, Write};
use core::mem::MaybeUninit;
use core::panic::{Location, PanicInfo};

use warpsmith_abi::fault::MESSAGE_BYTES;

unsafe extern "C" {
    /// Becomes a numbered site where the location and the message turn out to be constants, and
    /// `__warpsmith_report_text` elsewhere.
    #[link_name = "__warpsmith_fail"]
    fn fail(
        file: *const u8,
        file_len: usize,
        line: u32,
        column: u32,
        message: *const u8,
        message_len: usize,
        value_count: u32,
        first: u64,
        second: u64,
    ) -> !;
}

/// # Safety
///
/// As much of `message` as the fault record holds is written.
#[inline(always)]
unsafe fn fail_with_bytes(
    at: &Location,
    message: *const [u8],
    value_count: u32,
    [first, second]: [usize; 2],
) -> ! {
    let file = at.file();
    // SAFETY: the file's name comes with its length, and the caller vouches for the message.
    unsafe {
        fail(
            file.as_ptr(),
            file.len(),
            at.line(),
            at.column(),
            message.cast(),
            message.len(),
            value_count,
            first as u64,
            second as u64,
        )
    }
}

#[inline(always)]
fn fail_at(at: &Location, message: &str, value_count: u32, values: [usize; 2]) -> ! {
    // SAFETY: all of a string is written.
    unsafe { fail_with_bytes(at, message.as_bytes(), value_count, values) }
}

/// Panics with a message in which the host replaces `{0}` and `{1}`.
#[inline(always)]
#[track_caller]
pub(crate) fn panic_with_values(message: &'static str, first: usize, second: usize) -> ! {
    fail_at(Location::caller(), message, 2, [first, second])
}

#[unsafe(no_mangle)]
fn __warpsmith_panic(info: &PanicInfo) -> ! {
    // SAFETY: `core` gives every `PanicInfo` a location.
    let at = unsafe { info.location().unwrap_unchecked() };
    match info.message().as_str() {
        Some(literal) => fail_at(at, literal, 0, [0; 2]),
        None => format_and_fail(at, info),
    }
}

/// Formats before claiming the record, so that a panic inside a `Display` can still report.
#[inline(never)]
fn format_and_fail(at: &Location, info: &PanicInfo) -> ! {
    let mut message = Message { bytes: [MaybeUninit::uninit(); MESSAGE_BYTES], len: 0 };
    // A `Display` that fails leaves the text so far, which is the best there is.
    let _ = write!(message, "{}", info.message());
    let text = core::ptr::slice_from_raw_parts(message.bytes.as_ptr().cast(), message.len);
    // SAFETY: `Message` writes the bytes that fit.
    unsafe { fail_with_bytes(at, text, 0, [0; 2]) }
}

/// Keeps the start of a message, and counts all of it.
struct Message {
    bytes: [MaybeUninit<u8>; MESSAGE_BYTES],
    len: usize,
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for (slot, byte) in self.bytes.iter_mut().skip(self.len).zip(text.bytes()) {
            slot.write(byte);
        }
        self.len += text.len();
        Ok(())
    }
}

// Each of these takes the arguments of its namesake in `core`, then that function's implicit
// `#[track_caller]` location.

#[unsafe(no_mangle)]
fn __warpsmith_panic_bounds_check(index: usize, len: usize, at: &Location) -> ! {
    fail_at(at, "index out of bounds: the len is {1} but the index is {0}", 2, [index, len])
}

#[unsafe(no_mangle)]
fn __warpsmith_slice_index_fail(start: usize, end: usize, len: usize, at: &Location) -> ! {
    if start > len {
        fail_at(at, "range start index {0} out of range for slice of length {1}", 2, [start, len])
    } else if start > end && end <= len {
        fail_at(at, "slice index starts at {0} but ends at {1}", 2, [start, end])
    } else {
        fail_at(at, "range end index {0} out of range for slice of length {1}", 2, [end, len])
    }
}

#[unsafe(no_mangle)]
fn __warpsmith_len_mismatch_fail(destination: usize, source: usize, at: &Location) -> ! {
    const MESSAGE: &str = "copy_from_slice: source slice length ({0}) does not match \
                           destination slice length ({1})";
    fail_at(at, MESSAGE, 2, [source, destination])
}

#[unsafe(no_mangle)]
fn __warpsmith_expect_failed(message: &str, at: &Location) -> ! {
    fail_at(at, message, 0, [0; 2])
}
