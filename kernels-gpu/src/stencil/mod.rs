//! Stencils: every cell of a grid is updated from the cells around it, step after step.
//!
//! Several steps run on chip for each pass through memory. The result has the same bits as one
//! step at a time would give.

#[cfg(not(target_os = "cuda"))]
mod launch;
pub mod plane;
pub mod volume;

#[cfg(not(target_os = "cuda"))]
pub use launch::Stencils;
use warpsmith::Kernel;
use warpsmith::prelude::*;

use crate::Element;

/// A rule for two dimensions, which sees `SIDE` by `SIDE` cells: 3, 5, 7 or 9.
///
/// It is also applied to made-up neighbourhoods, whose results are dropped, so it must not panic
/// on any values.
pub trait Stencil2d<const SIDE: usize = 3>: DeviceCopy {
    /// A cell.
    type Cell: Element;

    /// The next value of the cell at the centre of `around[row][column]`. Cells that the rule
    /// ignores cost nothing.
    fn update(self, around: [[Self::Cell; SIDE]; SIDE]) -> Self::Cell;
}

/// A rule for three dimensions, on cells of up to 8 bytes. As a [`Stencil2d`], it must not panic.
pub trait Stencil3d: DeviceCopy {
    /// A cell.
    type Cell: Element;

    /// The next value of the cell at the centre of `around[plane][row][column]`.
    fn update(self, around: [[[Self::Cell; 3]; 3]; 3]) -> Self::Cell;
}

/// The kernel that sweeps `D` dimensions of `T`s by the rule `S`. In its matrices, a row is a
/// whole row or plane of the grid.
pub type StencilKernel<S, T, const D: usize> =
    Kernel<(S, usize, usize, [usize; D], Matrix<'static, T>, Shaped<'static, Cells<T>, 2>)>;

/// A rule for `D` dimensions that has been compiled.
#[diagnostic::on_unimplemented(
    message = "no kernel applies `{Self}` in {D} dimensions",
    note = "make one with `warpsmith_kernels::stencils_2d!` or `stencils_3d!`"
)]
pub trait Compiled<const D: usize>: DeviceCopy {
    /// A cell.
    type Cell: Element;
    /// The most steps in one launch.
    const FUSED: usize;

    /// The kernel.
    fn kernel() -> StencilKernel<Self, Self::Cell, D>;
}

/// Compiles [`Stencil2d`] rules, each from a name for its kernel, its type and its side.
///
/// ```
/// use warpsmith_kernels::stencil::Stencil2d;
///
/// #[derive(Clone, Copy, warpsmith::DeviceCopy)]
/// pub struct Life;
///
/// impl Stencil2d for Life {
///     type Cell = u8;
///     fn update(self, around: [[u8; 3]; 3]) -> u8 {
///         let alive = around.as_flattened().iter().filter(|&&cell| cell != 0).count();
///         u8::from(alive == 3 || (alive == 4 && around[1][1] != 0))
///     }
/// }
///
/// warpsmith_kernels::stencils_2d! { life: Life, 3; }
/// ```
#[macro_export]
macro_rules! stencils_2d {
    ($($name:ident: $rule:ty, $side:literal;)*) => {$(
        $crate::__private::instance! {
            $name = $crate::stencil::plane::sweep_plane<$rule, $side, { $crate::stencil::plane::fused_steps($side) }>
        }

        impl $crate::stencil::Compiled<2> for $rule {
            type Cell = <Self as $crate::stencil::Stencil2d<$side>>::Cell;
            const FUSED: usize = $crate::stencil::plane::fused_steps($side);

            fn kernel() -> $crate::stencil::StencilKernel<Self, Self::Cell, 2> {
                $name()
            }
        }
    )*};
}

/// Compiles [`Stencil3d`] rules, each from a name for its kernel and its type: `name: Rule;`.
#[macro_export]
macro_rules! stencils_3d {
    ($($name:ident: $rule:ty;)*) => {$(
        $crate::__private::instance!($name = $crate::stencil::volume::sweep_volume<$rule>);

        impl $crate::stencil::Compiled<3> for $rule {
            type Cell = <Self as $crate::stencil::Stencil3d>::Cell;
            const FUSED: usize = $crate::stencil::volume::FUSED;

            fn kernel() -> $crate::stencil::StencilKernel<Self, Self::Cell, 3> {
                $name()
            }
        }
    )*};
}

/// The heat equation on `f32`, by the 5-point or 7-point rule. It is stable for a `rate` of up to
/// 1/4 in two dimensions, and 1/6 in three.
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Diffusion {
    /// The part of its difference from each neighbour that a cell makes up in one step.
    pub rate: f32,
}

impl Diffusion {
    #[inline(always)]
    fn relax(self, cell: f32, neighbours: f32, sum: f32) -> f32 {
        self.rate.mul_add((-neighbours).mul_add(cell, sum), cell)
    }
}

impl Stencil2d for Diffusion {
    type Cell = f32;

    #[inline(always)]
    fn update(self, [[_, up, _], [left, cell, right], [_, down, _]]: [[f32; 3]; 3]) -> f32 {
        self.relax(cell, 4.0, up + left + right + down)
    }
}

impl Stencil3d for Diffusion {
    type Cell = f32;

    #[inline(always)]
    fn update(self, [front, middle, back]: [[[f32; 3]; 3]; 3]) -> f32 {
        let [[_, up, _], [left, cell, right], [_, down, _]] = middle;
        self.relax(cell, 6.0, front[1][1] + up + left + right + down + back[1][1])
    }
}

stencils_2d! { diffuse_plane: Diffusion, 3; }
stencils_3d! { diffuse_volume: Diffusion; }
