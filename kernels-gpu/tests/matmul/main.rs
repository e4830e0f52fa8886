//! Matrix products against sums in `f64`.

mod case;
mod hopper;
mod products;
mod refusals;
