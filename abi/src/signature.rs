//! What `#[kernel]` tells the link stage and the host about a kernel.

use crate::{Arch, FloatMode, Scalar};

/// The section in which the link stage looks for [`KernelRecord`]s. Its number changes with any
/// layout or symbol that the device library and the link stage share.
pub const KERNEL_SECTION: &str = ".warpsmith.kernel.2";

/// The most threads that a block can hold, on every supported card.
pub const MAX_BLOCK_THREADS: u32 = 1024;

/// The largest extent of a block in each dimension, on every supported card.
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];

/// The most blocks in a cluster, on every card that has clusters.
pub const MAX_CLUSTER_BLOCKS: u32 = 8;

/// One kernel, as a constant in the crate's bitcode.
#[repr(C)]
pub struct KernelRecord {
    /// Runs the kernel, given a pointer to each parameter.
    pub run: unsafe fn(*const *const u8),
    /// The kernel's path, ending in its name.
    pub path: &'static str,
    /// A line for each parameter: `name: Type`.
    pub declarations: &'static str,
    /// The layout of each parameter.
    pub params: &'static [ParamLayout],
    /// The launches that it was compiled for.
    pub bounds: LaunchBounds,
    /// What its float arithmetic may do.
    pub float_mode: FloatMode,
}

/// How a parameter reaches the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "manifest", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "manifest", serde(rename_all = "snake_case"))]
#[repr(u32)]
pub enum ParamKind {
    /// One by-value PTX parameter, or none if its size is zero.
    Value,
    /// One address.
    Pointer,
    /// An address and a length, of memory that nobody writes during the launch.
    Slice,
    /// An address and a length, of memory that the threads split among them.
    Each,
    /// An address and a length, of memory that any thread may write.
    Cells,
    /// An address and a length, of atomics.
    Atomics,
}

impl ParamKind {
    /// The kind with this discriminant.
    pub fn from_repr(repr: u32) -> Option<Self> {
        use ParamKind::{Atomics, Cells, Each, Pointer, Slice, Value};
        [Value, Pointer, Slice, Each, Cells, Atomics].into_iter().find(|&kind| kind as u32 == repr)
    }

    /// Whether the parameter is an address followed by 64-bit extents.
    pub const fn is_view(self) -> bool {
        !matches!(self, Self::Value | Self::Pointer)
    }
}

/// The layout of a parameter: of the value itself, or of the elements behind an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "manifest", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct ParamLayout {
    /// How it is passed.
    pub kind: ParamKind,
    /// Bytes in the value or one element.
    pub size: u32,
    /// Its alignment in bytes.
    pub align: u32,
    /// A hash of where its fields lie, to catch a type that differs between host and GPU.
    pub fingerprint: u32,
    /// How many 64-bit numbers follow a view's address. The first is its length in elements.
    pub extents: u32,
    /// How many consecutive elements of an `Each` one thread owns; otherwise 0.
    pub per_thread: u32,
    /// What the value or an element is made of.
    #[cfg_attr(feature = "manifest", serde(default))]
    pub scalar: Scalar,
}

impl ParamLayout {
    /// Whether a kernel with this parameter can be given `passed`.
    pub fn accepts(self, passed: Self) -> bool {
        let is_unknown = [self.scalar, passed.scalar].contains(&Scalar::Other);
        self == Self { scalar: if is_unknown { self.scalar } else { passed.scalar }, ..passed }
    }
}

/// The launches that a kernel was compiled for. Zero means "not stated".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "manifest", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct LaunchBounds {
    /// The only block shape allowed.
    pub block: [u32; 3],
    /// The most threads in a block of any shape.
    pub max_threads: u32,
    /// How many blocks must fit on one multiprocessor, which limits registers.
    pub min_blocks: u32,
    /// The most registers that a thread may use.
    pub max_registers: u32,
    /// The blocks in a cluster.
    #[cfg_attr(feature = "manifest", serde(default))]
    pub cluster: [u32; 3],
    /// The [`Arch::code`] of the architecture without which the entry only traps.
    #[cfg_attr(feature = "manifest", serde(default))]
    pub requires: u32,
    /// Whether it waits for the whole grid, and so needs a cooperative launch. The link stage
    /// finds that out.
    #[cfg_attr(feature = "manifest", serde(default))]
    pub cooperative: bool,
    /// Whether its launch may begin before the kernel ahead of it has ended, because the entry
    /// waits for that one. The link stage clears it on a target that cannot.
    #[cfg_attr(feature = "manifest", serde(default))]
    pub overlap: bool,
}

impl LaunchBounds {
    /// The block shape that the kernel requires, if it has one.
    pub const fn required_block(&self) -> Option<[u32; 3]> {
        if self.block[0] == 0 { None } else { Some(self.block) }
    }

    /// The shape of the kernel's clusters, if it has them.
    pub const fn required_cluster(&self) -> Option<[u32; 3]> {
        if self.cluster[0] == 0 { None } else { Some(self.cluster) }
    }

    /// The architecture that the kernel requires, if it states one.
    pub const fn required_arch(&self) -> Option<Arch> {
        if self.requires == 0 { None } else { Some(Arch::from_code(self.requires)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn number_types_must_agree_where_both_are_known() {
        let of = |scalar| {
            let (kind, fingerprint, extents, per_thread) = (ParamKind::Value, 1, 0, 0);
            ParamLayout { kind, size: 4, align: 4, fingerprint, extents, per_thread, scalar }
        };
        assert!(of(Scalar::F32).accepts(of(Scalar::F32)));
        assert!(!of(Scalar::F32).accepts(of(Scalar::U32)));
        assert!(of(Scalar::Other).accepts(of(Scalar::U32)));
        assert!(!of(Scalar::Other).accepts(ParamLayout { size: 8, ..of(Scalar::U64) }));
    }
}
