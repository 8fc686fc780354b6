//! Inlining: chooses the calls that give way to the code of their callees.
//!
//! ```text
//! f(x) { return x + 1 }
//! y = call f(a)                =>      y = a + 1
//! ```
//!
//! Callees are finished before their callers. A call is inlined if the callee is small, is small
//! with these arguments, or has no other use. The calls that stay learn what has been inferred of
//! their callees. Calls in copied code wait for the next run, where their arguments and their
//! caller's features may be better. Each call copies a bounded amount, but for only calls, which
//! copy each function a bounded number of times.

use seldag_base::Remarks;
use seldag_ir::{Block, FunctionFlags, Global, Kind, Origin, TailCall, Value};

use super::remarks::{self, Decision};
use super::splice::Splicer;
use super::{cost, legality};
use crate::analysis::size::{CALL_COST, block_cost};
use crate::edit::editor::Editor;
use crate::program::summary::{Knowledge, SMALL, Summary, direct_callee};

/// What a callee may cost beyond the call: with `inlinehint`, in a loop, where it seldom runs, and
/// when size matters.
const HINTED: u32 = 75;
const IN_LOOP: u32 = 60;
const COLD: u32 = 3;
const FOR_SIZE: u32 = 3;

/// No arguments are expected to make a callee small that costs more than this.
const MAX_ESTIMATED: u32 = 600;

/// The most that a callee may cost for its only call to be inlined, and how deep such calls nest.
const MAX_ONLY_CALLEE: u32 = 3000;
const MAX_ONLY_DEPTH: u32 = 10;

/// A caller that has grown to this takes only callees that cost no more than their calls.
const MAX_CALLER: u32 = 40_000;

/// Even `alwaysinline` stops here, since a chain of such functions can double at each link.
const MAX_FORCED_CALLER: u32 = 400_000;

/// The most stack that a callee may bring: to any caller, and to one that may be recursive.
const MAX_FRAME_BYTES: u64 = 16 << 10;
const MAX_RECURSIVE_FRAME_BYTES: u64 = 512;

/// What the runs of the inliner on one function have done.
#[derive(Default)]
pub(crate) struct History {
    has_run: bool,
    /// How deep the only calls nest that have been inlined.
    pub(crate) depth: u32,
    pub(crate) remarks: Remarks<Origin>,
}

struct Chooser<'k> {
    knowledge: &'k Knowledge,
    history: &'k mut History,
    /// What the caller will cost with the calls chosen so far.
    size: u32,
    chosen: Vec<(Value, Global)>,
}

pub(crate) fn inline_calls(editor: &mut Editor, knowledge: &Knowledge, history: &mut History) {
    let cfg = editor.cfg();
    let size = editor.blocks().map(|block| block_cost(editor, block)).sum();
    let explains = history.remarks.are_wanted();
    history.remarks.forget_misses();
    let mut chooser = Chooser { knowledge, history, size, chosen: Vec::new() };
    for &block in cfg.reverse_postorder() {
        for position in 0..editor.instructions(block).len() {
            let call = editor.instructions(block)[position];
            if let Some(callee) = direct_callee(editor.module, editor, call) {
                let is_in_loop = cfg.loops().innermost(block).is_some();
                chooser.consider(editor, call, callee, block, is_in_loop);
            } else if explains {
                remarks::note_other(&mut chooser.history.remarks, editor, call);
            }
        }
    }
    let chosen = chooser.chosen;
    history.has_run = true;
    if !chosen.is_empty() {
        Splicer::new(editor).inline_all(&cfg, &chosen);
    }
}

impl Chooser<'_> {
    fn consider(
        &mut self,
        editor: &mut Editor,
        call: Value,
        callee: Global,
        block: Block,
        is_in_loop: bool,
    ) {
        let Some(summary) = &self.knowledge.functions[callee].summary else {
            if self.history.remarks.are_wanted() {
                let decision = Decision::Barred(self.why_unknown(editor, callee));
                remarks::note(&mut self.history.remarks, editor, call, callee, decision);
            }
            return;
        };
        let site = editor.call_site(editor.kind(call).call().expect("it is a call"));
        let flags = site.flags | editor.module.function(callee).attributes.flags;
        let limit = threshold(editor, flags, block, is_in_loop)
            + CALL_COST
            + editor.operands(call).len() as u32;
        let mut decision = self.weigh(editor, call, callee, summary, limit);
        let is_forced = flags.contains(FunctionFlags::ALWAYS_INLINE);
        if decision.inlines()
            && let Some(reason) =
                legality::obstacle(editor.module, editor.global, callee, summary, is_forced)
        {
            decision = Decision::Barred(reason);
        }
        if self.history.remarks.are_wanted() {
            remarks::note(&mut self.history.remarks, editor, call, callee, decision);
        }
        if decision.inlines() {
            self.chosen.push((call, callee));
            self.size += summary.cost;
            let step = if summary.cost > limit { 1 } else { 0 };
            self.history.depth = self.history.depth.max(summary.inline_depth + step);
        } else {
            annotate(editor, call, callee, summary);
        }
    }

    /// Why a callee has no summary.
    fn why_unknown(&self, editor: &Editor, callee: Global) -> &'static str {
        if !editor.module.function(callee).has_body() {
            "its definition is not in this module"
        } else if self.knowledge.functions[callee].is_recursive {
            "it is recursive"
        } else {
            "the optimiser leaves it alone"
        }
    }

    /// Whether inlining is wanted, be it legal or not.
    fn weigh(
        &self,
        editor: &Editor,
        call: Value,
        callee: Global,
        summary: &Summary,
        limit: u32,
    ) -> Decision {
        let site = editor.call_site(editor.kind(call).call().expect("it is a call"));
        let flags = site.flags | editor.module.function(callee).attributes.flags;
        let cost = summary.cost;
        if flags.contains(FunctionFlags::NO_INLINE) {
            Decision::Barred("it is `noinline`")
        } else if flags.contains(FunctionFlags::RETURNS_TWICE) {
            Decision::Barred("it may return twice")
        } else if site.tail == TailCall::Required {
            Decision::Barred("the call is `musttail`")
        } else if site.strings.is_some() && site.string("trap-func-name").is_some() {
            Decision::Barred("the call names a routine for traps")
        } else if self.size >= MAX_FORCED_CALLER {
            Decision::Barred("the caller has grown too large")
        } else if flags.contains(FunctionFlags::ALWAYS_INLINE) {
            Decision::Forced
        } else if editor.function().attributes.flags.contains(FunctionFlags::OPT_NONE) {
            Decision::Barred("the caller is `optnone`")
        } else if let Some(reason) = self.lack_of_room(editor, summary) {
            Decision::Barred(reason)
        } else if self.is_only_call(editor, callee, summary, limit) {
            Decision::OnlyCall
        } else if self.is_small(editor, call, callee, summary, limit) {
            Decision::Small { cost, limit }
        } else {
            Decision::TooLarge { cost, limit }
        }
    }

    fn lack_of_room(&self, editor: &Editor, callee: &Summary) -> Option<&'static str> {
        let is_recursive = self.knowledge.functions[editor.global].is_recursive;
        let stack = if is_recursive { MAX_RECURSIVE_FRAME_BYTES } else { MAX_FRAME_BYTES };
        if callee.has_dynamic_frame {
            Some("it takes a varying amount of stack")
        } else if callee.frame_bytes > stack {
            Some("it would add too much to the caller's frame")
        } else if self.size >= MAX_CALLER && callee.cost > CALL_COST {
            Some("the caller has grown too large")
        } else {
            None
        }
    }

    fn is_small(
        &self,
        editor: &Editor,
        call: Value,
        callee: Global,
        summary: &Summary,
        limit: u32,
    ) -> bool {
        let Some(body) = editor.module.held_body(callee) else { return false };
        summary.cost <= limit
            || (summary.cost <= MAX_ESTIMATED && cost::shrinks_to(editor, call, body, limit))
    }

    /// Whether the callee will cease to exist, and the caller is a good home for it.
    fn is_only_call(&self, editor: &Editor, callee: Global, summary: &Summary, limit: u32) -> bool {
        let caller = &self.knowledge.functions[editor.global];
        // A fast path round a slow one is worth more in its own callers than the slow one is in it.
        let is_wrapper = caller.mentions > 1 && caller.cost <= SMALL && summary.cost > limit;
        self.knowledge.functions[callee].mentions == 1
            && editor.module.globals[callee].linkage.is_local()
            && !editor.module.function(callee).attributes.flags.contains(FunctionFlags::COLD)
            && !self.history.has_run
            && !is_wrapper
            && summary.cost <= MAX_ONLY_CALLEE
            && summary.inline_depth < MAX_ONLY_DEPTH
    }
}

fn threshold(editor: &Editor, callee: FunctionFlags, block: Block, is_in_loop: bool) -> u32 {
    let caller = editor.function().attributes.flags;
    let is_cold = callee.intersects(FunctionFlags::COLD | FunctionFlags::NO_RETURN)
        || matches!(editor.kind(editor.terminator(block)), Kind::Unreachable | Kind::Resume)
        || editor.is_landing_pad(block);
    if caller.intersects(FunctionFlags::OPT_SIZE | FunctionFlags::MIN_SIZE) {
        FOR_SIZE
    } else if is_cold {
        COLD
    } else if callee.contains(FunctionFlags::INLINE_HINT) {
        HINTED
    } else if is_in_loop {
        IN_LOOP
    } else {
        SMALL
    }
}

/// Tells a call what its callee declares, and what has been inferred of it.
fn annotate(editor: &mut Editor, call: Value, callee: Global, summary: &Summary) {
    let declared = editor.module.function(callee);
    let site = editor.body.call_site_mut(editor.body.kind(call).call().expect("it is a call"));
    let mut is_changed = !site.flags.contains(summary.flags);
    site.flags |= summary.flags | declared.attributes.flags;
    for (argument, &inferred) in site.arguments.iter_mut().zip(&summary.parameters) {
        is_changed |= !argument.flags.contains(inferred);
        argument.flags |= inferred;
    }
    if is_changed {
        editor.note_change();
    }
}
