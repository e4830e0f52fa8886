//! Runs a launch: the grid's blocks on host threads, and each warp 32 lanes at a time.

mod access;
mod async_faults;
mod atomic;
mod barrier;
mod block;
mod bulk;
mod call;
mod cluster;
mod collective;
mod copy;
mod count;
mod faults;
mod grid;
mod local;
mod locate;
mod mbarrier;
mod printf;
mod product;
mod races;
mod registers;
mod runtime;
mod schedule;
mod span;
mod step;
mod texture;
mod warp;
mod warpgroup;
mod warpgroup_faults;

pub(crate) use faults::access_verb;
pub(crate) use grid::{Grid, Outcome, Setup};

use crate::report::Fault;

type Checked<T = ()> = Result<T, Box<Fault>>;
