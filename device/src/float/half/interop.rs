//! The `half` crate's types, which have the same bits as ours but compute in software.

use super::{Bf16, F16};
use crate::DeviceCopy;

macro_rules! twins {
    ($($ours:ident = $theirs:ty),*) => {$(
        // SAFETY: it is a transparent wrapper of an integer.
        #[diagnostic::do_not_recommend]
        unsafe impl DeviceCopy for $theirs {
            const SCALAR: warpsmith_abi::Scalar = $ours::SCALAR;
        }

        impl From<$theirs> for $ours {
            #[inline(always)]
            fn from(x: $theirs) -> Self {
                Self::from_bits(x.to_bits())
            }
        }

        impl From<$ours> for $theirs {
            #[inline(always)]
            fn from(x: $ours) -> Self {
                Self::from_bits(x.to_bits())
            }
        }
    )*};
}

twins!(F16 = half::f16, Bf16 = half::bf16);
