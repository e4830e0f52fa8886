//! What an ALU instruction decodes to, and the lifting of scalar closures to 32 lanes.

use crate::row::{LANES, Lane, Mask, Row, Width, lanes};

type Run = dyn Fn(&[&Row], &mut [Row], Mask) + Send + Sync;

/// A pure function from input rows to output rows.
///
/// The outputs are the instruction's first operand and the inputs are the others, in order, with
/// `{a, b}` and `p|q` flattened. The executor handles guards, literals, `!p`, `_`, operand counts
/// and the masked write to registers.
pub(crate) struct Operation {
    /// Fills the outputs in at least the lanes of the mask.
    pub run: Box<Run>,
    /// How each input is read.
    pub inputs: Vec<Width>,
    /// How many rows it writes.
    pub outputs: usize,
    /// The last input is the carry flag, not an operand.
    pub reads_carry: bool,
    /// The last output is the carry flag, not an operand.
    pub writes_carry: bool,
    /// Lanes read each other's inputs, so the whole warp must arrive before it runs.
    pub whole_warp: bool,
    /// Each output is the input of the same number.
    pub is_copy: bool,
}

impl Operation {
    /// An operation written over whole rows.
    pub fn from_rows(
        inputs: Vec<Width>,
        outputs: usize,
        run: impl Fn(&[&Row], &mut [Row], Mask) + Send + Sync + 'static,
    ) -> Self {
        Self::from_boxed(inputs, outputs, Box::new(run))
    }

    fn from_boxed(inputs: Vec<Width>, outputs: usize, run: Box<Run>) -> Self {
        let (reads_carry, writes_carry, whole_warp, is_copy) = Default::default();
        Operation { run, inputs, outputs, reads_carry, writes_carry, whole_warp, is_copy }
    }
}

/// Lifts a cheap scalar closure to a vectorised loop. It also runs on the stale values of inactive
/// lanes, so it must not panic on any input.
pub(crate) fn lift<Args, F: Scalar<Args>>(scalar: F) -> Operation {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,f16c")]
        fn wide<Args, F: Scalar<Args>>(scalar: &F, inputs: &[&Row], outputs: &mut [Row]) {
            scalar.apply(inputs, outputs, 0..LANES);
        }
        if !has_wide_vectors() {
            return lift_slow(scalar);
        }
        Operation::from_rows(F::INPUTS.to_vec(), F::OUTPUTS, move |inputs, outputs, _| {
            // SAFETY: the processor has every feature that `wide` enables.
            unsafe { wide(&scalar, inputs, outputs) }
        })
    }
    #[cfg(not(target_arch = "x86_64"))]
    Operation::from_rows(F::INPUTS.to_vec(), F::OUTPUTS, move |inputs, outputs, _| {
        scalar.apply(inputs, outputs, 0..LANES);
    })
}

/// Lifts a costly or rare scalar closure to a loop over the active lanes, which is also much
/// quicker to compile than [`lift`].
pub(crate) fn lift_slow<Args, F: Scalar<Args>>(scalar: F) -> Operation {
    Operation::from_rows(F::INPUTS.to_vec(), F::OUTPUTS, move |inputs, outputs, active| {
        scalar.apply(inputs, outputs, lanes(active));
    })
}

/// Whether the processor has AVX2 and the extensions that came with it.
#[cfg(target_arch = "x86_64")]
pub(crate) fn has_wide_vectors() -> bool {
    use std::arch::is_x86_feature_detected as has;
    let bits = has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
    bits && has!("avx2") && has!("fma") && has!("f16c")
}

/// What a scalar closure returns: a [`Lane`], or a tuple of them.
pub(crate) trait Results {
    const COUNT: usize;
    fn store(self, outputs: &mut [Row], lane: usize);
}

impl<T: Lane> Results for T {
    const COUNT: usize = 1;
    #[inline(always)]
    fn store(self, outputs: &mut [Row], lane: usize) {
        outputs[0][lane] = self.to_lane();
    }
}

/// A closure of one to five [`Lane`] arguments.
pub(crate) trait Scalar<Args>: Send + Sync + 'static {
    const INPUTS: &[Width];
    const OUTPUTS: usize;
    fn apply(&self, inputs: &[&Row], outputs: &mut [Row], lanes: impl Iterator<Item = usize>);
}

macro_rules! impl_arity {
    ($count:literal: $($T:ident $index:tt),*) => {
        impl<$($T: Lane),*> Results for ($($T,)*) {
            const COUNT: usize = $count;
            #[inline(always)]
            fn store(self, outputs: &mut [Row], lane: usize) {
                $(outputs[$index][lane] = self.$index.to_lane();)*
            }
        }

        impl<F, R: Results, $($T: Lane),*> Scalar<($($T,)*)> for F
        where
            F: Fn($($T),*) -> R + Send + Sync + 'static,
        {
            const INPUTS: &[Width] = &[$($T::WIDTH),*];
            const OUTPUTS: usize = R::COUNT;
            #[inline(always)]
            fn apply(&self, inputs: &[&Row], outputs: &mut [Row], lanes: impl Iterator<Item = usize>) {
                let inputs = [$(inputs[$index]),*];
                let outputs = &mut outputs[..R::COUNT];
                for lane in lanes {
                    self($($T::from_lane(inputs[$index][lane])),*).store(outputs, lane);
                }
            }
        }
    };
}

impl_arity!(1: A 0);
impl_arity!(2: A 0, B 1);
impl_arity!(3: A 0, B 1, C 2);
impl_arity!(4: A 0, B 1, C 2, D 3);
impl_arity!(5: A 0, B 1, C 2, D 3, E 4);
