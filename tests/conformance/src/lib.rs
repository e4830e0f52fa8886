//! Runs each PTX instruction form on edge and random operands, on whichever device `WARPSMITH_DEVICE`
//! picks, and compares the results with an H100's. `docs/conformance.md` describes the tables.

mod bounds;
mod device;
mod form;
mod kernel;
mod operands;
mod record;

pub use bounds::check_bound;
pub use device::{Outcome, describe_device, run};
pub use form::{Family, Form};
pub use kernel::Kernel;
pub use operands::{CASES, Kind};
pub use record::{check_digest, record_line};

/// Calls `$then!` with the name of each table of forms whose results are exact.
#[macro_export]
macro_rules! exact_families {
    ($then:ident) => {
        $then! { integer, bits, video, compare, float, half, convert, warp, atomic, memory, mma, wmma, wgmma }
    };
}

macro_rules! family {
    ($name:ident) => {
        Family {
            name: stringify!($name),
            table: include_str!(concat!("../forms/", stringify!($name), ".txt")),
        }
    };
}

macro_rules! families {
    ($($name:ident),*) => { &[$(family!($name)),*] };
}

/// The families that must give the card's bits.
pub const EXACT: &[Family] = exact_families!(families);

/// The family that must stay within PTX's stated error.
pub const APPROXIMATE: Family = family!(approximate);

/// Every family.
pub fn families() -> impl Iterator<Item = &'static Family> {
    EXACT.iter().chain([&APPROXIMATE])
}
