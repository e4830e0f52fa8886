//! The bookkeeping behind the checks. It runs no instruction and words no report.

mod clock;
mod global;
mod order;
mod packed;
mod products;
mod shadow;
mod streams;
mod unwritten;

pub(crate) use global::{GlobalShadow, Run};
pub(crate) use order::{BlockOrder, Location, Progress, Release};
pub(crate) use products::{Hazard, Products, Role};
pub(crate) use shadow::{Accessor, Kind, PAGE_BYTES, Page, Record, RecordLayout};
pub(crate) use streams::{Moment, StreamOrder};
pub(crate) use unwritten::{Origin, Poison, spread};
