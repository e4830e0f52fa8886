//! The bookkeeping behind the checks. It runs no instruction and words no report.

mod clock;
mod order;
mod products;
mod shadow;
mod streams;
mod unwritten;

pub(crate) use order::{BlockOrder, Location, Progress, Release};
pub(crate) use products::{Hazard, Products, Role};
pub(crate) use shadow::{
    Accessor, GlobalShadow, Kind, PAGE_BYTES, Page, Record, RecordLayout, Run,
};
pub(crate) use streams::{Moment, StreamOrder};
pub(crate) use unwritten::{Origin, Poison, spread};
