//! Barriers in shared memory at which arriving and waiting are separate, and which count bytes.

use core::marker::PhantomData;

use crate::arch::{self, Arch};
use crate::memory::shared::storage;
use crate::runtime::panic_with_values;
use crate::{block, cluster, intrinsics, ptx};

/// Declares `N` [`Mbarrier`]s whose phases each take `ARRIVALS`: `mbarriers!([ARRIVALS; N])`.
///
/// It sets them up and waits for the block, so every thread must reach it, once. Other blocks of
/// the cluster may use them after a [`cluster().meet()`](crate::Cluster::meet). Needs `sm_80`.
///
/// ```
/// # use warpsmith_device::prelude::*;
/// # use warpsmith_device::{Phase, arch::Arch, mbarriers};
/// #[kernel(block = 64, requires = Arch::SM_80)]
/// pub fn hand_over(out: &Cells<u32>) {
///     let (mail, sent, t) = (shared!([u32; 32]), mbarriers!([32; 1]).at(0), block().rank());
///     if t < 32 {
///         mail.set(t, 7);
///         sent.arrive();
///     } else {
///         sent.wait(Phase::FIRST);
///         out.set(t - 32, mail.get(t - 32));
///     }
/// }
/// ```
#[macro_export]
macro_rules! mbarriers {
    ([$arrivals:expr; $count:expr]) => {
        $crate::Mbarriers::<{ $count }>::declared_at::<{ $arrivals }, _>(|| ())
    };
}

/// The barriers of one [`mbarriers!`].
#[derive(Clone, Copy)]
pub struct Mbarriers<const N: usize>(Mbarrier);

/// A barrier whose phase ends when all its arrivals, and all the bytes that it was told to expect,
/// have come. The next phase begins at once.
///
/// More arrivals than a phase takes, or 1 MiB of bytes outstanding, end the launch with an error.
#[derive(Clone, Copy)]
pub struct Mbarrier {
    address: u32,
    this_block: PhantomData<*const ()>,
}

/// Which phase of an [`Mbarrier`] to wait for. A barrier tells only even phases from odd ones, so
/// this is the one under way or the one just ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phase(u32);

impl Phase {
    /// The phase that a new barrier is in.
    pub const FIRST: Self = Self(0);
    /// A phase that a new barrier counts as ended: where a producer starts, whose buffers are
    /// all free at first.
    pub const BEFORE_FIRST: Self = Self(1);

    /// Phase `number`, from 0.
    #[inline(always)]
    pub const fn nth(number: usize) -> Self {
        Self(number as u32 & 1)
    }

    /// The phase after this one, which is the same as the one before it.
    #[inline(always)]
    #[must_use]
    pub const fn next(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl<const N: usize> Mbarriers<N> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn declared_at<const ARRIVALS: usize, Site>(_: Site) -> Self {
        const { assert!(ARRIVALS > 0 && ARRIVALS < 1 << 20, "use from 1 to 2^20 - 1 arrivals") };
        let [all] = Self::sets::<1, Site>([ARRIVALS as u32]);
        all
    }

    /// Sets up `N` barriers for each number of `arrivals`, and waits for the block.
    #[inline(always)]
    pub(super) fn sets<const SETS: usize, Site>(arrivals: [u32; SETS]) -> [Self; SETS] {
        arch::requires(Arch::SM_80, "an mbarrier");
        let first = Mbarrier::at(storage::<PhantomData<[[u64; N]; SETS]>, Site>().cast());
        let all = core::array::from_fn(|set| Self(first.after(set * N)));
        if block().rank() == 0 {
            for (set, arrivals) in all.into_iter().zip(arrivals) {
                (0..N).for_each(|index| set.at(index).set_up(arrivals));
            }
            if arch::has(Arch::SM_90) {
                crate::bulk::fence();
                Mbarrier::show_to_cluster();
            }
        }
        block().sync();
        all
    }

    /// One of them. Panics if `index` is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn at(self, index: usize) -> Mbarrier {
        if index >= N {
            panic_with_values("there is no barrier {0} among {1}", index, N);
        }
        self.0.after(index)
    }
}

/// Runs an instruction whose `{0}` is the barrier's address.
macro_rules! on_barrier {
    ($barrier:expr, $template:expr $(, $value:expr)*) => {
        // SAFETY: it touches only the barrier's word, or the same word of a block of the cluster,
        // and nothing else views those. A count out of range stops the launch.
        unsafe { ptx!($template, in(reg32) $barrier.address $(, in(reg32) $value)*) }
    };
}

/// Loops until a phase has ended. In one piece, so that the compiler sees no divergent loop.
macro_rules! wait_loop {
    ($barrier:expr, $phase:expr, $test:literal) => {
        on_barrier!(
            $barrier,
            concat!(
                "{{ .reg .pred done;\nagain:\nmbarrier.",
                $test,
                ".shared.b64 done, [{0}], {1};\n@!done bra again; }}"
            ),
            $phase.0
        )
    };
}

#[cfg_attr(target_os = "cuda", allow(named_asm_labels, reason = "braces make the label local"))]
impl Mbarrier {
    /// `word` is in shared memory, and only this barrier uses it.
    #[inline(always)]
    pub(crate) fn at(word: *mut u64) -> Self {
        Self { address: intrinsics::shared_address(word.cast()), this_block: PhantomData }
    }

    #[inline(always)]
    fn after(self, barriers: usize) -> Self {
        Self { address: self.address + (barriers * size_of::<u64>()) as u32, ..self }
    }

    #[inline(always)]
    pub(crate) fn set_up(self, arrivals: u32) {
        on_barrier!(self, "mbarrier.init.shared.b64 [{0}], {1};", arrivals);
    }

    /// Makes the next barrier of the cluster pass on this thread's [`set_up`](Self::set_up)s.
    #[inline(always)]
    pub(crate) fn show_to_cluster() {
        // SAFETY: it only orders accesses.
        unsafe { ptx!("fence.mbarrier_init.release.cluster;") }
    }

    /// Its address in shared memory, for inline PTX.
    #[inline(always)]
    pub fn shared_address(self) -> u32 {
        self.address
    }

    /// Counts one arrival. Threads of this block that wait for the phase see this thread's
    /// earlier writes.
    #[inline(always)]
    pub fn arrive(self) {
        on_barrier!(self, "mbarrier.arrive.shared.b64 _, [{0}];");
    }

    /// Counts one arrival once the [`async_copy`](crate::async_copy) copies that this thread has
    /// started are done. It does not wait.
    #[inline(always)]
    pub fn arrive_after_copies(self) {
        on_barrier!(self, "cp.async.mbarrier.arrive.noinc.shared.b64 [{0}];");
    }

    /// Makes the phase wait for `bytes` more of bulk copies. Needs `sm_90`.
    #[inline(always)]
    pub fn expect(self, bytes: usize) {
        on_barrier!(self, "mbarrier.expect_tx.shared.b64 [{0}], {1};", bytes as u32);
    }

    /// [`expect`](Self::expect) and then [`arrive`](Self::arrive), in one instruction.
    #[inline(always)]
    pub fn arrive_expecting(self, bytes: usize) {
        on_barrier!(self, "mbarrier.arrive.expect_tx.shared.b64 _, [{0}], {1};", bytes as u32);
    }

    /// Counts one arrival at the same barrier of the cluster's block `rank`, to say that this
    /// thread has finished reading. It costs no fence, and so passes on no writes. Panics if there
    /// is no such block.
    #[inline(always)]
    #[track_caller]
    pub fn arrive_at(self, rank: usize) {
        on_barrier!(self.of_block(rank), "mbarrier.arrive.shared::cluster.b64 _, [{0}];");
    }

    /// Like [`arrive_at`](Self::arrive_at), for a block that exists and waits for the arrival before
    /// it exits. The link stage knows it by its comment, and keeps no fence for it.
    #[inline(always)]
    pub(crate) fn arrive_awaited_at(self, rank: usize) {
        on_barrier!(
            self,
            "{{ .reg .b32 there; mapa.shared::cluster.u32 there, {0}, {1}; \
             mbarrier.arrive.shared::cluster.b64 _, [there]; }} // awaited",
            rank as u32
        );
    }

    /// Like [`arrive_at`](Self::arrive_at), and passes this thread's earlier writes on to those
    /// who call [`wait_for_peers`](Self::wait_for_peers).
    #[inline(always)]
    #[track_caller]
    pub fn publish_at(self, rank: usize) {
        on_barrier!(
            self.of_block(rank),
            "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [{0}];"
        );
    }

    /// Only arrivals and bytes may go to the result.
    #[inline(always)]
    #[track_caller]
    fn of_block(self, rank: usize) -> Self {
        Self { address: cluster().address_in(rank, self.address), ..self }
    }

    /// Waits until `phase` has ended.
    #[inline(always)]
    pub fn wait(self, phase: Phase) {
        if arch::has(Arch::SM_90) {
            wait_loop!(self, phase, "try_wait.parity");
        } else {
            wait_loop!(self, phase, "test_wait.parity");
        }
    }

    /// Like [`wait`](Self::wait), and sees the writes that other blocks passed on with
    /// [`publish_at`](Self::publish_at).
    #[inline(always)]
    pub fn wait_for_peers(self, phase: Phase) {
        wait_loop!(self, phase, "try_wait.parity.acquire.cluster");
    }

    /// Whether `phase` has ended. If so, it is as good as a [`wait`](Self::wait).
    #[inline(always)]
    pub fn has_ended(self, phase: Phase) -> bool {
        let ended: u32;
        // SAFETY: it only reads the barrier's word.
        unsafe {
            ptx!(
                "{{ .reg .pred done; mbarrier.test_wait.parity.shared.b64 done, [{}], {};",
                "selp.u32 {}, 1, 0, done; }}",
                in(reg32) self.address, in(reg32) phase.0, out(reg32) ended,
            );
        }
        ended != 0
    }
}
