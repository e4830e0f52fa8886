//! Matrix products against sums in `f64`.

mod case;
mod products;
mod refusals;
