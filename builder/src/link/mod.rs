//! The link stage: unoptimised bitcode in, PTX and its manifest out.

mod archives;
mod call_graph;
mod cooperative;
mod kernels;
mod rewrites;
mod source_owners;
mod subset;
mod too_new;
mod unresolved;
mod unsupported;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warpsmith_abi::manifest::{Kernel, Manifest, Static};

use self::kernels::Record;
use self::rewrites::panic_sites::PanicSites;
use self::rewrites::*;
use self::subset::Subset;
use self::unresolved::StaticUsers;
use crate::builder::LinkOptions;
use crate::llvm::{Module, Target};
use crate::{Arch, Result, ptx};
pub use archives::Archives;
pub use source_owners::SourceOwners;

/// A crate's kernels for one architecture.
#[derive(Serialize, Deserialize)]
pub struct Linked {
    pub ptx: String,
    pub manifest: Manifest,
    /// The variables that tie the kernels which use them into one module.
    pub mutable_globals: Vec<String>,
    /// The panic sites in each function.
    pub sites_of: BTreeMap<String, Vec<u32>>,
}

pub fn link(
    crate_name: &str,
    archives: &Archives,
    owners: &SourceOwners,
    arch: Arch,
    options: LinkOptions,
) -> Result<Linked> {
    let (module, target) = (&Module::new(), Target::new(arch)?);

    let subset = Subset::of(options, arch);
    let records = gather(module, crate_name, archives, options, subset)?;
    let static_users = StaticUsers::note(module, owners);
    let (mut kernels, statics) = translate(module, crate_name, records, arch, options)?;
    let mut sites = simplify(module, &target, archives, &kernels)?;
    optimise(module, &target)?;
    stack_guards::insert(module, &mut kernels, &mut sites)?;
    target.run(module, c"always-inline")?;
    let sites_of = sites.report(module);
    spell_out(module, &target)?;
    departure_fences::drop_needless(module);
    overlap::wait_first(module, &mut kernels, arch);

    too_new::check(module, owners, arch)?;
    unresolved::check(module, owners, &static_users)?;
    cooperative::mark(module, &mut kernels);
    unsupported::check(module, owners, &kernels, arch)?;
    unsupported::note_intrinsics(module, owners);
    user_lines::attribute(module, owners);
    float_modes::flush_subnormals(module, &kernels);
    let mutable_globals = visibility::mutable_globals(module);
    subset.map_or(Ok(()), |subset| subset.check(module, &mutable_globals, &statics))?;
    module.verify()?;

    let ptx = narrow_negation::widen(&ptx::tidy(&target.emit_ptx(module)?));
    let panic_sites = sites.into_used(&sites_of);
    let manifest =
        Manifest { crate_name: crate_name.to_owned(), arch, kernels, panic_sites, statics };
    Ok(Linked { ptx, manifest, mutable_globals, sites_of })
}

/// Links what the kernels reach, with the device library's routines in place of `core`'s.
fn gather(
    module: &Module,
    crate_name: &str,
    archives: &Archives,
    options: LinkOptions,
    subset: Option<Subset>,
) -> Result<Vec<Record>> {
    archives.link_root(module)?;
    let mut records = kernels::take_records(module, crate_name)?;
    records.retain(|record| subset.is_none_or(|subset| subset.has(&record.kernel)));
    entries::add(module, &records)?;
    if subset.is_some() {
        Target::run_as_for_a_cpu(module, c"globaldce")?;
    }
    let redirect = |module: &Module| {
        panics::redirect(module);
        exact_libm::use_instructions(module);
        math_intrinsics::call_routines(module);
    };
    archives.resolve(module, redirect)?;
    allocator::supply_default(module);
    archives.resolve(module, redirect)?;
    if options.asserts_panics {
        assertions::redirect(module);
        archives.resolve(module, redirect)?;
    }
    Ok(records)
}

/// Gives unoptimised code the meaning that it has on a GPU.
fn translate(
    module: &Module,
    crate_name: &str,
    records: Vec<Record>,
    arch: Arch,
    options: LinkOptions,
) -> Result<(Vec<Kernel>, Vec<Static>)> {
    panics::inline_callers(module);
    small_formatting::mark(module);
    target_constants::fold(module, arch);
    shared_memory::allocate(module);
    shared_addresses::define(module)?;
    let statics = placed_statics::place(module, crate_name)?;
    scratch_memory::protect(module);
    unroll_hints::attach(module);
    array_assembly::lower(module);
    scoped_atomics::lower(module);
    freeze::lower(module);
    convergence::mark(module);
    visibility::hide_internals(module);
    let mut kernels = entries::name(module, records);
    float_modes::default_to(options.float_mode, &mut kernels);
    float_modes::apply(module, &kernels)?;
    module.verify()?;
    Ok((kernels, statics))
}

/// Inlines until shapes, lengths and messages are constants, and rewrites what depends on them.
fn simplify(
    module: &Module,
    target: &Target,
    archives: &Archives,
    kernels: &[Kernel],
) -> Result<PanicSites> {
    Target::run_as_for_a_cpu(
        module,
        c"globaldce,always-inline,function(sroa,jump-threading),thinlto-pre-link<O3>",
    )?;
    target.run(
        module,
        c"cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg))",
    )?;
    block_shape::fold(module, kernels);
    scratch_memory::allocate(module);
    constant_reads::make_ordinary(module);
    let mut sites = PanicSites::default();
    sites.number_constant_ones(module);
    sites.declare_reporters(module, stack_guards::may_be_needed(module));
    soft_arithmetic::call_routines(module);
    wide_copies::call_routines(module);
    entries::unnamed_during(module, kernels, || {
        archives.resolve(module, panics::redirect)?;
        wide_copies::inline_routines(module);
        scoped_atomics::lower(module);
        freeze::lower(module);
        convergence::mark(module);
        visibility::hide_internals(module);
        Ok(())
    })?;
    sites.keep_reporters(module);
    Ok(sites)
}

fn optimise(module: &Module, target: &Target) -> Result<()> {
    Target::run_as_for_a_cpu(module, c"function(jump-threading)")?;
    target.run(module, c"function(loop-mssa(indvars,simple-loop-unswitch),simplifycfg)")?;
    load_loops::unroll(module);
    target.run(module, c"default<O3>")?;
    lock_barriers::gather_warps(module);
    Ok(())
}

/// Writes out what the back end would drop or get wrong. No optimiser runs afterwards.
fn spell_out(module: &Module, target: &Target) -> Result<()> {
    null_pointers::hide(module);
    unaligned_loads::add_aligned_paths(module)?;
    global_pointers::mark(module);
    target.run(module, c"always-inline,globaldce,function(infer-address-spaces)")?;
    stack_atomics::lower(module);
    target.run(module, c"always-inline")?;
    narrow_atomics::pad_memory(module);
    atomic_ordering::spell_out(module);
    sign_bits::keep_exact(module);
    signed_offsets::disguise(module);
    compiler_fences::lower(module);
    tensor_traps::seem_to_wait(module);
    saturating_casts::use_instruction(module);
    Ok(())
}
