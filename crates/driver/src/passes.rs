//! The pass table: all that happens to a function, from top to bottom.
//!
//! Each row has the name that flags know it by, and the functions that it runs on. A comment says
//! why it stands there.

use seldag_dag::{self as dag, Builder, CombineStage, Legality, RuleLog};
use seldag_ir::Body;
use seldag_lower::{self as lower, IrContext};
use seldag_machine::{Function, MachineTarget, Pass, Transform, layout, optimize, schedule};

use seldag_opt::{Pass as IrPass, Stage};

use self::Work::*;

/// What a pass does, and so what form the function has afterwards.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    /// Changes the IR.
    Ir(fn(IrContext, &mut Body)),
    /// The same, and finds facts for translation.
    PrepareLoops,
    /// From IR to the DAG.
    Translate,
    /// Rebuilds the DAG, of which so much is then legal.
    Dag(fn(&Builder, &RuleLog) -> Result<(), String>, Legality),
    /// The same, if the first function finds that this pays.
    DagIf(fn(&Builder) -> bool, fn(&Builder, &RuleLog) -> Result<(), String>, Legality),
    /// From the DAG to machine code in SSA form.
    Select,
    Ssa(Transform),
    /// From SSA form to physical registers.
    Allocate,
    /// Changes the slots of allocated code, which has no frame yet.
    Slots(fn(&mut Function)),
    BuildFrame,
    /// Changes the blocks of allocated code.
    Layout(fn(&mut Function, &dyn MachineTarget)),
    /// Any other change to allocated code.
    Allocated(Transform),
    /// Moves code that several functions repeat into a new one. Each waits here for the others.
    Outline,
    /// From machine code to bytes or text.
    Emit,
    /// A choice within the next pass, which has a name so that it can be turned off.
    WithinNext,
    /// Stands for the target's [`MachineTarget::early_passes`].
    EarlyTargetPasses,
    /// Stands for its [`MachineTarget::final_passes`].
    FinalTargetPasses,
    /// Stands for its [`MachineTarget::late_passes`].
    LateTargetPasses,
}

/// The names that the pipeline itself asks about.
pub(crate) const SHARE_SLOTS: &str = "share-slots";
pub(crate) const COMBINE: &str = "combine";
pub(crate) const SHRINK_WRAP: &str = "shrink-wrap";
pub(crate) const OUTLINE: &str = "outline";
pub(crate) const PACKETIZE: &str = "packetize";

pub(crate) const REMOVE_DEAD_GLOBALS: &str = "remove-dead-globals";

/// What `-optimize-ir` adds before the table below. A pass that comes again is skipped if nothing
/// has changed since.
#[rustfmt::skip]
pub(crate) const OPTIMIZER_PASSES: &[(Stage, IrPass)] = {
    use IrPass::*;
    use Stage::{BottomUp, Early, Late};
    &[
        // Enough to show the size of each function, and which others it really calls.
        (Early, Sroa), (Early, LowerHints), (Early, Simplify), (Early, SimplifyCfg),
        (Early, DeadCode),

        // Inlining brings accesses to the objects whose addresses were passed.
        (BottomUp, ConstantArguments), (BottomUp, Inline), (BottomUp, DeadArguments),
        (BottomUp, Sroa), (BottomUp, Simplify), (BottomUp, SimplifyCfg), (BottomUp, DeadCode),
        // Calls through pointers may have become direct, and arguments constant.
        (BottomUp, Inline), (BottomUp, ForwardCopies), (BottomUp, Sroa),
        (BottomUp, DecodeSwitches), (BottomUp, Simplify),
        // A select would hide from threading what each path brings.
        (BottomUp, ThreadJumps), (BottomUp, Simplify), (BottomUp, SimplifyCfg),
        (BottomUp, DeadCode), (BottomUp, ThreadJumps), (BottomUp, Simplify),
        (BottomUp, SimplifyCfg), (BottomUp, FormSelects), (BottomUp, SimplifyCfg),
        // A load can only leave a loop whose body is known to run. Unrolling needs one block, and
        // makes the indices of arrays constant.
        (BottomUp, RotateLoops), (BottomUp, HoistInvariants), (BottomUp, Simplify),
        (BottomUp, SimplifyCfg), (BottomUp, DeadCode), (BottomUp, UnrollFully),
        (BottomUp, Simplify), (BottomUp, DeadCode), (BottomUp, Sroa), (BottomUp, Simplify),
        (BottomUp, DeadStores), (BottomUp, SimplifyCfg), (BottomUp, DeadCode),

        // What would hinder a caller's passes, or need not be done for code that is inlined.
        (Late, DeadArguments), (Late, Sroa), (Late, ThreadJumps), (Late, MergeTests),
        (Late, FormSelects), (Late, WidenInductions), (Late, Simplify), (Late, HoistInvariants),
        (Late, SimplifyCfg), (Late, DeadCode), (Late, MarkTailCalls),
    ]
};

/// The names of the optimiser's passes, each once.
pub(crate) fn optimizer_names() -> Vec<&'static str> {
    let mut names = Vec::new();
    for (_, pass) in OPTIMIZER_PASSES {
        if !names.contains(&pass.name()) {
            names.push(pass.name());
        }
    }
    names.push(REMOVE_DEAD_GLOBALS);
    names
}

#[rustfmt::skip]
pub(crate) const PASSES: &[Pass<Work>] = &[
    // On IR, while its promises about wrapping and objects still exist. A loop's exit must be one
    // compare to be counted.
    Pass::optimized("split-conditions", Ir(|_, body| lower::split_conditions(body))),
    // The sums and the addresses of two trips then count as one.
    Pass::for_speed("unroll", Ir(lower::unroll_loops)),
    // A sum has fewer terms once its split products are whole.
    Pass::optimized("join-products", Ir(lower::join_products)),
    Pass::for_speed("regroup-sums", Ir(|_, body| lower::regroup_sums(body))),
    // A division that is only compared needs no short path. The new loops are prepared next.
    Pass::for_speed("quotient-tests", Ir(lower::multiply_quotient_tests)),
    Pass::for_speed("bypass-divisions", Ir(lower::bypass_divisions)),
    Pass::for_speed("inline-copies", Ir(lower::inline_copies)),
    Pass::for_speed("inline-compares", Ir(lower::inline_compares)),
    // Such a phi would hide from a loop that an address does not move.
    Pass::optimized("address-phis", Ir(|_, body| lower::fold_address_phis(body))),
    Pass::optimized("prepare", PrepareLoops),
    // The loops now have preheaders, where the first value of a forwarded store can be loaded.
    Pass::optimized("forward-stores", Ir(lower::forward_stores)),

    // Slots are shared before any access is made, so that alias analysis sees the objects overlap.
    Pass::optimized(SHARE_SLOTS, WithinNext),
    Pass::required("translate", Translate),

    // The first combine sees whole values, and the second tidies up what legalization has cut them
    // into.
    Pass::optimized(COMBINE,
        DagIf(dag::needs_early_combine, combine_before_legalization, Legality::Nothing)),
    // `legalize` does this too, but makes better code from values whose types are legal already.
    Pass::optimized("legalize-types",
        DagIf(dag::needs_type_legalizer, dag::legalize_types, Legality::Types)),
    Pass::required("legalize", Dag(dag::legalize_operations, Legality::Operations)),
    Pass::optimized("combine-again", Dag(combine_after_legalization, Legality::Operations)),
    Pass::required("select", Select),

    Pass::optimized("the target's early passes", EarlyTargetPasses),
    // Selection makes a constant at each use. Accesses merge while theirs are still private; CSE
    // then shares the rest.
    Pass::optimized("merge-accesses", Ssa(optimize::merge_accesses)),
    Pass::optimized("cse", Ssa(|f, target, _| optimize::remove_redundancy(f, target))),
    Pass::optimized("dce", Ssa(|f, target, _| optimize::remove_dead_code(f, target))),
    // If-conversion counts instructions, so the dead ones are gone. It leaves the selects that the
    // next pass predicates.
    Pass::optimized("if-convert", Ssa(|f, target, _| optimize::convert_ifs(f, target))),
    Pass::optimized("predicate", Ssa(|f, target, _| optimize::predicate_selects(f, target))),
    // Only now is it known whether a loop has a call.
    Pass::optimized("hardware-loops", Ssa(|f, target, _| optimize::form_hardware_loops(f, target))),
    Pass::optimized("licm", Ssa(|f, target, _| optimize::hoist_invariants(f, target))),
    Pass::optimized("sink", Ssa(|f, target, _| optimize::sink(f, target))),
    // An access can step its pointer only if nothing later needs the old value.
    Pass::optimized("rebase-late-users",
        Ssa(|f, target, _| optimize::rebase_late_users(f, target))),
    Pass::optimized("post-increment",
        Ssa(|f, target, _| optimize::form_post_increments(f, target))),
    // Scheduling needs the final instructions, and virtual registers. The list scheduler leaves
    // pipelined loops alone.
    Pass::for_speed("pipeline", Ssa(schedule::pipeline_loops)),
    Pass::for_speed("schedule", Ssa(schedule::schedule_blocks)),
    // Late on SSA form, so that the passes above move and merge each pseudo-instruction whole.
    Pass::required("expand-pseudos", Ssa(|f, target, _| seldag_machine::insert_custom(f, target))),
    // A folded load could not have been hoisted or shared. Folding decides what is left to commute.
    Pass::optimized("fold-loads", Ssa(optimize::fold_loads)),
    Pass::optimized("two-address", Ssa(|f, target, _| optimize::choose_ties(f, target))),
    // A mode that instructions run in can be set only once their order is final.
    Pass::required("the target's final passes", FinalTargetPasses),
    Pass::required("regalloc", Allocate),

    // The frame's size is known once all spills are.
    Pass::optimized("overlay-spills", Slots(seldag_machine::overlay_spills)),
    Pass::for_speed(SHRINK_WRAP, WithinNext),
    Pass::required("frame", BuildFrame),

    // Allocation has put copies on edges, and the frame has put epilogues in. Blocks change no more
    // after these.
    Pass::optimized("simplify-branches", Layout(layout::simplify_branches)),
    Pass::optimized("speculate-edges", Layout(layout::speculate_edges)),
    // Merging goes first, so that duplication can undo it where a jump is hot.
    Pass::optimized("merge-tails", Layout(layout::merge_tails)),
    Pass::optimized("duplicate-tails", Layout(layout::duplicate_tails)),
    Pass::optimized("conditional-returns", Layout(layout::return_conditionally)),
    Pass::optimized("place-blocks", Layout(layout::place_blocks)),
    Pass::required("remove-jumps", Layout(layout::remove_jumps)),
    Pass::optimized("the target's late passes", LateTargetPasses),
    // Only finished instructions can be compared.
    Pass::for_size(OUTLINE, Outline),

    // A branch that falls short has its packets made again, so packets exist only within emission.
    Pass::optimized(PACKETIZE, WithinNext),
    Pass::required("emit", Emit),
];

fn combine_before_legalization(builder: &Builder, log: &RuleLog) -> Result<(), String> {
    dag::combine(builder, CombineStage::BeforeLegalization, log)
}

fn combine_after_legalization(builder: &Builder, log: &RuleLog) -> Result<(), String> {
    dag::combine(builder, CombineStage::AfterLegalization, log)
}

/// The table, with the passes of `target` in their places.
pub(crate) fn for_target(target: &dyn MachineTarget) -> Vec<Pass<Work>> {
    let own_count = target.early_passes().len() + target.late_passes().len();
    let mut all = Vec::with_capacity(PASSES.len() + own_count);
    for &pass in PASSES {
        let (own, kind): (_, fn(Transform) -> Work) = match pass.work {
            EarlyTargetPasses => (target.early_passes(), Ssa),
            FinalTargetPasses => (target.final_passes(), Ssa),
            LateTargetPasses => (target.late_passes(), Allocated),
            _ => {
                all.push(pass);
                continue;
            }
        };
        for &Pass { name, levels, work } in own {
            all.push(Pass { name, levels, work: kind(work) });
        }
    }
    all
}
