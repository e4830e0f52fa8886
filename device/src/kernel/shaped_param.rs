//! Parameters that carry a shape: an address, a length, then each extent.

use bytemuck::Pod;
use warpsmith_abi::{ParamKind, ParamLayout};

use super::param::data_layout;
use super::sealed::Seal;
use super::{ByAddress, Param};
use crate::memory::Split;
use crate::{Cells, DeviceCopy, EachAt, EachRow, EachTile, Shaped};

#[repr(C)]
struct RawShaped<T, const D: usize> {
    start: *mut T,
    len: usize,
    shape: [usize; D],
}

macro_rules! shaped_views {
    ($([$($generics:tt)*] $view:ident<$($argument:ty),*>, $kind:ident, $dimensions:tt, $make:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Param for $view<'_, $($argument),*> {
            type Bound<'launch> = $view<'launch, $($argument),*>;
            type Passing = ByAddress;
            const SEAL: Seal = Seal;
            const LAYOUT: ParamLayout = {
                assert!(matches!($dimensions, 2 | 3), "use two or three dimensions");
                ParamLayout { extents: 1 + $dimensions as u32, ..data_layout::<T>(ParamKind::$kind) }
            };

            #[inline(always)]
            unsafe fn bind(raw: *const u8, _: &()) -> Self::Bound<'_> {
                // SAFETY: the host checked the shape against the buffer, and lent that to the
                // launch, exclusively if the view writes.
                unsafe {
                    let RawShaped { start, shape, .. } = raw.cast::<RawShaped<T, $dimensions>>().read();
                    $make(start, shape)
                }
            }
        }
    )*};
}

shaped_views! {
    [T: DeviceCopy, const D: usize] Shaped<[T], D>, Slice, D, Shaped::from_raw_parts;
    [T: DeviceCopy + Pod, const D: usize] Shaped<Cells<T>, D>, Cells, D, Shaped::from_raw_parts;
    [T: DeviceCopy] EachRow<T>, Each, 2, |start, shape| EachRow(Split::new(start, shape));
    [T: DeviceCopy, const D: usize] EachAt<T, D>, Each, D, |start, shape| EachAt(Split::new(start, shape));
    [T: DeviceCopy, const ROWS: usize, const COLUMNS: usize] EachTile<T, ROWS, COLUMNS>, Each, 2,
        |start, shape| EachTile(Split::new(start, shape));
}
