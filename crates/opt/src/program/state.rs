//! A module on its way through the optimiser.
//!
//! A driver takes a batch of functions through a stage, on any threads, and then hands in their
//! outcomes. The module and what is known of it change only between batches, so the result does not
//! depend on the threads.

use seldag_base::{BitSet, Diagnostic, IndexVec};
use seldag_ir::{Body, DebugValue, Global, GlobalKind, Kind, Module, ParameterAttributes};
use seldag_ir::{ParameterFlags, Value};

use super::liveness::{Liveness, is_discardable};
use super::references::References;
use super::summary::{Argument, FunctionFacts, Knowledge, Summary};
use super::{attributes, order};
use crate::edit::editor::{Editor, Stage};
use crate::pass::PassRunner;
use crate::simplify::hints::drop_scopes;

/// What is known of all the functions of a module.
pub struct Program {
    knowledge: Knowledge,
    references: IndexVec<Global, References>,
    /// The functions whose bodies the module holds for the optimiser.
    optimized: BitSet<Global>,
    /// The functions that have been lent a personality, for the landing pads that they may inline.
    borrowers: Vec<Global>,
    discarded: BitSet<Global>,
}

/// What one stage has made of a function.
pub struct Outcome {
    function: Global,
    stage: Stage,
    /// A function that is left alone has none.
    body: Option<Body>,
    references: References,
    summary: Summary,
    settled: u32,
}

impl Outcome {
    /// For a function that is not [optimizable](crate::is_optimizable).
    pub fn untouched(module: &Module, function: Global, body: &Body) -> Self {
        let mut references = References::of(module, body, false);
        references.add_records(body);
        Self {
            function,
            stage: Stage::Early,
            body: None,
            references,
            summary: Summary::default(),
            settled: 0,
        }
    }
}

impl PassRunner<'_> {
    /// Ends the stage.
    pub fn finish(self) -> Outcome {
        let Editor { module, global: function, stage, .. } = self.editor;
        let facts = &self.knowledge().functions[function];
        let mut summary = Summary { inline_depth: self.inline_depth(), ..Summary::default() };
        if stage == Stage::BottomUp {
            attributes::infer(&self.editor, &mut summary);
        }
        let mut body = self.editor.into_body();
        if stage != Stage::Late {
            summary.measure(module, function, &body);
        } else if let Some(earlier) = &facts.summary {
            // Callers no longer pass these, so a debugger must not show their registers.
            let unused: Vec<Value> =
                earlier.unused_parameters.iter().map(|&at| body.parameters()[at]).collect();
            forget(
                &mut body,
                |value| matches!(value, DebugValue::Local(it) if unused.contains(it)),
            );
        }
        let references = References::of(module, &body, stage == Stage::Early);
        Outcome { function, stage, body: Some(body), references, summary, settled: self.settled }
    }
}

fn forget(body: &mut Body, is_gone: impl Fn(&DebugValue) -> bool) {
    for value in body.debug_records_mut().iter_mut().flat_map(|record| &mut record.values) {
        if is_gone(value) {
            *value = DebugValue::Unknown;
        }
    }
}

impl Program {
    /// Knows nothing yet.
    pub fn new(module: &Module) -> Self {
        let count = module.globals.len();
        Self {
            knowledge: Knowledge { functions: IndexVec::filled(FunctionFacts::default(), count) },
            references: IndexVec::filled(References::default(), count),
            optimized: BitSet::new(count),
            borrowers: Vec::new(),
            discarded: BitSet::new(count),
        }
    }

    /// Starts a stage for one function.
    pub fn begin<'a>(
        &'a self,
        module: &'a Module,
        function: Global,
        stage: Stage,
        body: Body,
    ) -> PassRunner<'a> {
        let mut editor = Editor::new(module, function, stage, body);
        if stage == Stage::Early {
            drop_scopes(&mut editor);
        }
        PassRunner::new(editor, &self.knowledge)
    }

    /// Takes in what a stage has made of a function.
    pub fn accept(&mut self, module: &mut Module, outcome: Outcome) -> Result<(), Diagnostic> {
        let Outcome { function, stage, body, references, summary, settled } = outcome;
        self.references[function] = references;
        let Some(body) = body else { return Ok(()) };
        let facts = &mut self.knowledge.functions[function];
        facts.settled = settled;
        match stage {
            Stage::Early => {
                facts.cost = summary.cost;
                self.optimized.insert(function);
                return module.replace_body(function, body);
            }
            Stage::BottomUp => {
                if let GlobalKind::Function(data) = &mut module.globals[function].kind {
                    for &position in &summary.unused_parameters {
                        data.parameters[position] = ParameterAttributes::default();
                    }
                }
                facts.summary = Some(summary);
            }
            Stage::Late => {}
        }
        module.set_body(function, body);
        Ok(())
    }

    /// After the early stage: the batches of the bottom-up stage, in order.
    pub fn levels(&mut self, module: &mut Module) -> Vec<Vec<Global>> {
        let Liveness { live, mentions } = Liveness::new(module, &self.references, true);
        for (facts, &count) in self.knowledge.functions.iter_mut().zip(mentions.iter()) {
            facts.mentions = count;
        }
        self.find_constant_arguments(module, &live);
        let functions: Vec<Global> =
            self.optimized.iter().filter(|&it| live.contains(it)).collect();
        let mut edges = Vec::new();
        for &function in &functions {
            for &named in &self.references[function].globals {
                let callee = match module.globals[named].kind {
                    GlobalKind::Alias { aliasee } => module.constants.as_global(aliasee),
                    _ => Some(named),
                };
                edges.extend(
                    callee.filter(|&it| self.optimized.contains(it)).map(|it| (function, it)),
                );
            }
        }
        let levels = order::levels(&functions, edges, &mut self.knowledge);
        for &function in levels.iter().flatten() {
            self.lend_personality(module, function);
        }
        levels
    }

    fn find_constant_arguments(&mut self, module: &Module, live: &BitSet<Global>) {
        let mut calls = IndexVec::filled(0, module.globals.len());
        for caller in live.iter() {
            for (callee, arguments) in std::mem::take(&mut self.references[caller].local_calls) {
                let known = &mut self.knowledge.functions[callee].arguments;
                if calls[callee] == 0 {
                    known.clone_from(&arguments);
                }
                calls[callee] += 1;
                for (known, argument) in known.iter_mut().zip(arguments) {
                    if *known != argument {
                        *known = Argument::Varies;
                    }
                }
            }
        }
        for (global, data) in module.globals.enumerate() {
            let facts = &mut self.knowledge.functions[global];
            let Some(function) = data.as_function() else { continue };
            let is_called_elsewhere = calls[global] != facts.mentions || !is_discardable(data);
            facts.arguments.truncate(if is_called_elsewhere {
                0
            } else {
                function.parameters.len()
            });
            for (argument, stated) in facts.arguments.iter_mut().zip(&function.parameters) {
                // The callee has a copy, at another address.
                if stated.flags.contains(ParameterFlags::BY_VALUE) {
                    *argument = Argument::Varies;
                }
            }
        }
    }

    fn lend_personality(&mut self, module: &mut Module, function: Global) {
        let personality_of = |&global: &Global| module.globals[global].as_function()?.personality;
        let offered = self.references[function].globals.iter().find_map(personality_of);
        if let GlobalKind::Function(data) = &mut module.globals[function].kind
            && data.personality.is_none()
            && offered.is_some()
        {
            data.personality = offered;
            self.borrowers.push(function);
        }
    }

    /// Takes back the personalities that no landing pad needs.
    pub fn return_personalities(&mut self, module: &mut Module) {
        for function in std::mem::take(&mut self.borrowers) {
            let Some(body) = module.held_body(function) else { continue };
            let unwinds =
                |block| matches!(body.kind(body.terminator(block)), Kind::Invoke(_) | Kind::Resume);
            if !body.blocks().any(unwinds)
                && let GlobalKind::Function(data) = &mut module.globals[function].kind
            {
                data.personality = None;
            }
        }
    }

    /// Turns the definitions that nothing needs into declarations.
    pub fn remove_dead_globals(&mut self, module: &mut Module) {
        let live = Liveness::new(module, &self.references, false).live;
        for global in module.globals.indices().filter(|&global| !live.contains(global)) {
            module.discard_definition(global);
            self.references[global] = References::default();
            self.discarded.insert(global);
        }
        for function in self.optimized.iter() {
            if let Some(body) = module.held_body_mut(function) {
                forget(
                    body,
                    |value| matches!(value, DebugValue::Global(it) if self.discarded.contains(*it)),
                );
            }
        }
    }

    /// The batch of the late stage.
    pub fn remaining(&self, module: &Module) -> Vec<Global> {
        module.defined_functions().filter(|&function| self.optimized.contains(function)).collect()
    }
}
