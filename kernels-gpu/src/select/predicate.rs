use warpsmith::DeviceCopy;

/// A test of one element. It is passed to kernels by value, so it may hold data.
pub trait Predicate<T>: DeviceCopy {
    /// Whether `item` passes.
    fn holds_for(self, item: T) -> bool;
}

/// A comparison with a bound, by Rust's operators: a NaN passes only `other_than`.
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Compare<T> {
    bound: T,
    if_less: bool,
    if_equal: bool,
    if_greater: bool,
    if_unordered: bool,
}

macro_rules! comparisons {
    ($($name:ident $operator:tt: $less:literal, $equal:literal, $greater:literal, $unordered:literal;)*) => {
        impl<T> Compare<T> {$(
            #[doc = concat!("Passes `item ", stringify!($operator), " bound`.")]
            pub const fn $name(bound: T) -> Self {
                Self { bound, if_less: $less, if_equal: $equal, if_greater: $greater, if_unordered: $unordered }
            }
        )*}
    };
}

comparisons! {
    below <: true, false, false, false;
    at_most <=: true, true, false, false;
    equal_to ==: false, true, false, false;
    other_than !=: true, false, true, true;
    at_least >=: false, true, true, false;
    above >: false, false, true, false;
}

impl<T: DeviceCopy + PartialOrd> Predicate<T> for Compare<T> {
    #[inline(always)]
    fn holds_for(self, item: T) -> bool {
        let Self { bound, if_less, if_equal, if_greater, if_unordered } = self;
        let otherwise = if item > bound { if_greater } else { if_unordered };
        let unless_less = if item == bound { if_equal } else { otherwise };
        if item < bound { if_less } else { unless_less }
    }
}
