//! Reshapes the IR of a function for the target, while its promises about wrapping and objects
//! still exist.
//!
//! Conditions become chains of branches. Loops get pointers that step through memory in the place
//! of indices (strength reduction), and a counter that runs down to zero:
//!
//! ```text
//! i = 0                          p = a; count = n
//! do { a[i] = 0; i += 1 }   =>   do { *p = 0; p += 4; count -= 1 }
//! while i != n                   while count != 0
//! ```
//!
//! The counter is right on any target; a machine pass turns it into a hardware loop if legalization
//! has left the loop without calls. Old instructions stay, for the DAG to drop. The cost is linear.

mod addresses;
pub(crate) mod conditions;
pub(crate) mod edit;
mod induction;
mod polynomial;
mod trips;
pub(crate) mod unroll;

use rustc_hash::FxHashSet;
use seldag_base::{Cfg, IndexVec, Lists, Loop, Remarks, Topic, Verdict};
use seldag_ir::{Block, Body, Value};
use seldag_machine::{Goal, Origin};

use self::induction::Nest;
use self::trips::Trips;
use crate::context::IrContext;
use crate::loops::edit::use_counts;

/// What [`optimize_loops`] found out, for translation to pass on.
#[derive(Debug, Default)]
pub struct LoopFacts {
    /// The blocks whose branch closes a loop on a counter that does not start at zero.
    pub(crate) counted_latches: FxHashSet<Block>,
}

/// What the loops inside a loop rule out.
#[derive(Clone, Copy, Default)]
struct InnerLoops {
    /// The first call.
    call: Option<Value>,
    /// How deep loops nest inside it.
    height: u32,
}

/// Gives the loops of `body` their pointers and counters.
pub fn optimize_loops(
    context: IrContext,
    body: &mut Body,
    remarks: &mut Remarks<Origin>,
) -> LoopFacts {
    let IrContext { module, target, goal, .. } = context;
    let mut facts = LoopFacts::default();
    let cfg = body.cfg();
    if !cfg.has_cycle() {
        return facts;
    }
    let dominators = cfg.dominators();
    let loops = cfg.loops();
    let mut contents: IndexVec<Loop, InnerLoops> =
        IndexVec::filled(InnerLoops::default(), loops.iter().len());
    let members: Vec<_> =
        cfg.reverse_postorder().iter().filter_map(|&at| Some((loops.innermost(at)?, at))).collect();
    let blocks = Lists::group(contents.len(), &members);
    let word = context.word();
    let uses = std::cell::OnceCell::new();
    let mut nest =
        Nest { types: &module.types, word, cfg: &cfg, dominators, loops, added: Vec::new() };
    // Inner loops come first, so each loop knows what it contains when its turn comes.
    for around in loops.iter() {
        let is_call = |&instruction: &Value| body.callee(instruction).is_some();
        let mut own = blocks[around].iter().flat_map(|&block| body.instructions(block)).copied();
        let InnerLoops { call, height } = contents[around];
        let call = call.or_else(|| own.find(is_call));
        if let Some(outer) = loops.parent(around).map(|parent| &mut contents[parent]) {
            *outer = InnerLoops { call: outer.call.or(call), height: outer.height.max(height + 1) };
        }
        let depth = target.hardware_loop_depth();
        let has_hardware_loop = height < depth;
        let branch = remarks.are_wanted().then(|| closing_branch(body, &cfg, around));
        let mut miss = |reason: &str| {
            let reason = if depth == 0 { "this target has none" } else { reason };
            let text = format_args!("the loop is not a hardware loop: {reason}");
            remarks.add(Topic::HardwareLoops, Verdict::Missed, branch, text);
            remarks.blame(call.map(|call| Origin::new(call.index())));
        };
        // Only innermost loops get pointers, and only those that could be hardware loops a counter.
        if call.is_some() {
            miss("{cause} may change the counter");
            continue;
        }
        if height > 0 && !has_hardware_loop {
            miss("the loops within it take all of the target's");
            continue;
        }
        let uses = uses.get_or_init(|| use_counts(body));
        let Some(mut view) = nest.view(body, around, &blocks[around], height == 0) else {
            miss("it has no counter, or more than one way back to its start");
            continue;
        };
        let groups = addresses::find_groups(&mut view);
        let is_bounded = groups.iter().any(addresses::AddressGroup::bounds_trips);
        let may_divide = has_hardware_loop && goal == Goal::Speed;
        let trips = Trips::find(&mut view, is_bounded, may_divide);
        // A loop that gets no counter may still close on one of its pointers.
        let mut uncounted = trips.as_ref().ok();
        if trips.is_err() || !has_hardware_loop {
            miss(trips.as_ref().err().copied().unwrap_or_default());
        }
        if has_hardware_loop && let Some(trips) = uncounted.take() {
            trips.count_down(&mut view);
            facts.counted_latches.insert(view.latch);
        }
        if height == 0 {
            addresses::reduce_strength(&mut view, groups, uncounted, uses, target, goal);
        }
    }
    facts
}

/// The branch back to the start of a loop, which has the line of the loop's statement.
fn closing_branch(body: &Body, cfg: &Cfg<Block>, of: Loop) -> Origin {
    let loops = cfg.loops();
    let mut sources = cfg.predecessors(loops.header(of)).iter();
    let latch = sources.find(|&&from| loops.contains(of, from)).expect("a loop has a back edge");
    Origin::new(body.terminator(*latch).index())
}
