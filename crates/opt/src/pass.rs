//! The passes by name, and the rule that spares a pass a function that it has seen already.

use seldag_base::Remarks;
use seldag_ir::Origin;

use crate::calls::{arguments, inline, tail};
use crate::edit::editor::{Editor, Stage};
use crate::flow::{chains, selects, simplify as flow, switches, threading};
use crate::loops::{invariants, rotate, unroll, widen};
use crate::memory::{copies, dead_stores, sroa};
use crate::program::summary::Knowledge;
use crate::simplify::{dead_code, hints, walk};

/// A change to one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Scalar replacement of aggregates, with SSA construction.
    Sroa,
    /// Turns `llvm.expect` into branch weights, and drops other hints.
    LowerHints,
    /// Folding, algebra, value numbering and load forwarding.
    Simplify,
    /// Removes needless branches and blocks.
    SimplifyCfg,
    /// Removes what nothing needs.
    DeadCode,
    /// Inlines calls, and tells the others what is known of their callees.
    Inline,
    /// Jump threading.
    ThreadJumps,
    /// Makes a switch on an encoding into one on what is encoded.
    DecodeSwitches,
    /// Turns small diamonds into selects.
    FormSelects,
    /// Turns chains of compares of one value into a range test or a switch.
    MergeTests,
    /// Shortens chains of `memcpy`.
    ForwardCopies,
    /// Dead store elimination.
    DeadStores,
    /// Moves the test of a loop to its end.
    RotateLoops,
    /// Loop-invariant code motion.
    HoistInvariants,
    /// Unrolls tiny loops whole.
    UnrollFully,
    /// Makes induction variables as wide as the addresses that they index.
    WidenInductions,
    /// Gives a parameter the constant that every caller passes.
    ConstantArguments,
    /// Stops passing what the callee does not use.
    DeadArguments,
    /// Marks the calls that need nothing of the caller's frame.
    MarkTailCalls,
}

impl Pass {
    /// What flags such as `-print-after` call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sroa => "sroa",
            Self::LowerHints => "lower-hints",
            Self::Simplify => "simplify",
            Self::SimplifyCfg => "simplify-cfg",
            Self::DeadCode => "dead-code",
            Self::Inline => "inline",
            Self::ThreadJumps => "thread-jumps",
            Self::DecodeSwitches => "decode-switches",
            Self::FormSelects => "form-selects",
            Self::MergeTests => "merge-tests",
            Self::ForwardCopies => "forward-copies",
            Self::DeadStores => "dead-stores",
            Self::RotateLoops => "rotate-loops",
            Self::HoistInvariants => "hoist-invariants",
            Self::UnrollFully => "unroll-fully",
            Self::WidenInductions => "widen-inductions",
            Self::ConstantArguments => "constant-arguments",
            Self::DeadArguments => "dead-arguments",
            Self::MarkTailCalls => "mark-tail-calls",
        }
    }

    /// Whether it pays only in speed, and makes the code larger.
    pub fn grows_code(self) -> bool {
        matches!(self, Self::UnrollFully)
    }

    fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// Runs the passes of one stage on one function.
pub struct PassRunner<'a> {
    /// The function.
    pub editor: Editor<'a>,
    knowledge: &'a Knowledge,
    inliner: inline::History,
    /// The passes that have run since another last changed the function.
    pub(crate) settled: u32,
}

impl<'a> PassRunner<'a> {
    pub(crate) fn new(editor: Editor<'a>, knowledge: &'a Knowledge) -> Self {
        let facts = &knowledge.functions[editor.global];
        let mut settled = facts.settled;
        if editor.stage == Stage::Late {
            // These know more now, or stop waiting for more.
            settled &= !(Pass::DeadArguments.bit() | Pass::Sroa.bit());
            if facts.summary.as_ref().is_none_or(|summary| summary.has_open_queries) {
                settled &= !Pass::Simplify.bit();
            }
        }
        Self { editor, knowledge, inliner: inline::History::default(), settled }
    }

    /// Runs a pass, unless nothing has changed since it last ran.
    pub fn run(&mut self, pass: Pass) {
        if self.settled & pass.bit() != 0 {
            return;
        }
        let editor = &mut self.editor;
        let version = editor.version();
        match pass {
            Pass::Sroa => sroa::replace_aggregates(editor),
            Pass::LowerHints => hints::lower_hints(editor),
            Pass::Simplify => walk::simplify(editor),
            Pass::SimplifyCfg => flow::simplify_cfg(editor),
            Pass::DeadCode => dead_code::remove_dead_code(editor),
            Pass::Inline => inline::inline_calls(editor, self.knowledge, &mut self.inliner),
            Pass::ThreadJumps => threading::thread_jumps(editor),
            Pass::DecodeSwitches => switches::decode_switches(editor),
            Pass::FormSelects => selects::form_selects(editor),
            Pass::MergeTests => chains::merge_tests(editor),
            Pass::ForwardCopies => copies::forward_copies(editor),
            Pass::DeadStores => dead_stores::remove_dead_stores(editor),
            Pass::RotateLoops => rotate::rotate_loops(editor),
            Pass::HoistInvariants => invariants::hoist_invariants(editor),
            Pass::UnrollFully => unroll::unroll_fully(editor),
            Pass::WidenInductions => widen::widen_inductions(editor),
            Pass::ConstantArguments => arguments::use_constants(editor, self.knowledge),
            Pass::DeadArguments => arguments::drop_unused(editor, self.knowledge),
            Pass::MarkTailCalls => tail::mark_tail_calls(editor),
        }
        editor.commit();
        if editor.version() != version {
            self.settled &= match pass {
                // Removing what nothing uses gives the simplifier no new operands.
                Pass::DeadCode | Pass::DeadArguments | Pass::DeadStores => Pass::Simplify.bit(),
                _ => 0,
            };
        }
        // Threading one branch often shows the way through the next.
        if pass != Pass::ThreadJumps || editor.version() == version {
            self.settled |= pass.bit();
        }
    }

    /// What the inliner says of its decisions, once that is set to be wanted.
    pub fn remarks(&mut self) -> &mut Remarks<Origin> {
        &mut self.inliner.remarks
    }

    pub(crate) fn knowledge(&self) -> &'a Knowledge {
        self.knowledge
    }

    /// How deep the calls nest that were inlined because they were the only ones.
    pub(crate) fn inline_depth(&self) -> u32 {
        self.inliner.depth
    }
}
