//! The mended twins give the right result, on the GPU as on the emulator.

use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use warpsmith::{Error, LaunchError};

const PATIENCE: Duration = Duration::from_secs(60);

#[test]
fn every_twin_is_right() {
    let gpu = warpsmith::Gpu::open().unwrap();
    for fault in planted_faults::all() {
        // Many twins spin, so a wrong build could keep a card busy for good.
        let (_running, ended) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                // The harness would hold back `eprintln!`, and an exit would wait for the kernel.
                writeln!(std::io::stderr(), "the twin of `{}` hangs", fault.name).unwrap();
                std::process::abort();
            }
        });
        println!("{}", fault.name);
        match (fault.run)(&gpu, true) {
            Ok(result) => assert_eq!(result, (fault.result)(), "{}", fault.name),
            Err(error @ Error::Launch { reason: LaunchError::NeedsArch { .. }, .. }) => {
                writeln!(std::io::stderr(), "`{}` is skipped: {error}", fault.name).unwrap();
            }
            Err(error) => panic!("{}: {error}", fault.name),
        }
    }
}
