//! One test body for the GPU and the emulator; `WARPSMITH_DEVICE` chooses. They need `sm_90a`.

mod epilogue;
mod formats;
mod mma;
mod warpgroup;
mod windows;
