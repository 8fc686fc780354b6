//! Assembles text again until it agrees with its own layout.
//!
//! In `1: .uleb128 2f - 1b; 2:` a value depends on the layout, and the layout on that value. The
//! same goes for `.org`, for `.if`, and for an operand whose size picks the instruction. So a first
//! pass guesses each distance that it needs, and skips each statement that has an error, since the
//! guess may be to blame. Each further pass takes the labels from the one before. Once they stay
//! where they are, a final pass reports what errors are left.
//!
//! Most text needs no distance as a number, and takes one pass. No text takes more than a constant
//! number.
//!
//! Text may also measure to a label of another function, or from the start of its section. Then the
//! same is done once more on the outside, with passes that compile and lay out the whole module.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::assembler::assembled::Findings;
use crate::assembler::definitions::Definitions;
use crate::assembler::statement::Declaration;
use crate::assembler::value::Expression;
use crate::chunk::{Chunk, Code};
use crate::module_layout::ModuleLayout;
use crate::symbol::Symbol;

/// How many passes may move the labels.
pub(super) const MAX_TRIALS: u32 = 16;

/// What the assembler knows before it reads the text of a function or of the module.
#[derive(Clone, Debug, Default)]
pub struct AssemblyPass {
    /// What the text before it has defined.
    pub(super) earlier: Arc<Definitions>,
    /// What the last pass over the same text has found.
    pub(super) layout: Option<Arc<Layout>>,
    pub(super) stage: Stage,
    /// What the last pass over the whole module has found.
    pub(super) module_layout: Option<Arc<ModuleLayout>>,
    /// `None` if nothing will make such passes.
    pub(super) module_stage: Option<Stage>,
    /// Where `.include` and `.incbin` look, after the working directory.
    pub(super) include_folders: Option<Arc<[PathBuf]>>,
    pub(super) forbids_includes: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// Errors are put off.
    #[default]
    Trial,
    Final,
    /// The labels keep moving, so the first statement that needs them is an error.
    Unsettled,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Layout {
    pub labels: FxHashMap<String, LabelPlace>,
    pub late_constants: FxHashMap<String, Expression>,
    pub needs_module_layout: bool,
}

/// Only labels of one run have a known distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LabelPlace {
    pub run: usize,
    pub offset: i64,
}

impl AssemblyPass {
    /// The first pass over a module. If any text [needs its
    /// layout](crate::assembler::Assembled::needs_module_layout), the result is only a guess, and
    /// [`Self::settle_module`] must follow.
    pub fn over_module(include_folders: &[PathBuf]) -> Self {
        let include_folders = (!include_folders.is_empty()).then(|| include_folders.into());
        Self { module_stage: Some(Stage::Trial), include_folders, ..Self::default() }
    }

    /// The same, where text that would read a file is an error.
    pub fn without_includes(self) -> Self {
        Self { forbids_includes: true, ..self }
    }

    /// Calls `lay_out` until the module agrees with its own layout, and gives the final pass.
    pub fn settle_module<E>(
        mut self,
        mut lay_out: impl FnMut(&Self) -> Result<ModuleLayout, E>,
    ) -> Result<Self, E> {
        for _ in 0..MAX_TRIALS {
            let layout = Some(Arc::new(lay_out(&self)?));
            if layout == self.module_layout {
                return Ok(Self { module_stage: Some(Stage::Final), ..self });
            }
            self.module_layout = layout;
        }
        Ok(Self { module_stage: Some(Stage::Unsettled), ..self })
    }

    /// A pass that reports each error at once, for text that does not depend on its own layout.
    pub fn without_retries() -> Self {
        Self { stage: Stage::Final, ..Self::default() }
    }

    /// Adds what the text of `chunk` has defined, for the text after it. Tells whether that is
    /// anything.
    pub fn learn(&mut self, chunk: &Chunk) -> bool {
        let Some(findings) = &chunk.assembled.findings else { return false };
        if findings.definitions.is_empty() {
            return false;
        }
        Arc::make_mut(&mut self.earlier).extend(findings.definitions.clone());
        true
    }

    /// Calls `assemble` for each pass, and gives its last result. It is told whether it must make
    /// bytes, even if the output is text.
    pub fn settle<E>(
        &self,
        mut assemble: impl FnMut(&Self, bool) -> Result<Chunk, E>,
    ) -> Result<Chunk, E> {
        let mut pass = self.clone();
        let mut outcome = assemble(&pass, false);
        match &outcome {
            Ok(chunk) if !findings(chunk).is_some_and(|it| it.is_provisional) => return outcome,
            Ok(Chunk { code: Code::Text(_), .. }) => outcome = assemble(&pass, true),
            _ => {}
        }
        for _ in 0..MAX_TRIALS {
            let layout = match outcome {
                Ok(chunk) => Some(Arc::new(Layout::of(&chunk))),
                Err(error) => {
                    // An error that was put off may be the cause of this one.
                    pass.stage = Stage::Final;
                    return assemble(&pass, false).and(Err(error));
                }
            };
            if layout == pass.layout {
                pass.stage = Stage::Final;
                return assemble(&pass, false);
            }
            pass.layout = layout;
            outcome = assemble(&pass, true);
        }
        pass.stage = Stage::Unsettled;
        assemble(&pass, false)
    }
}

fn findings(chunk: &Chunk) -> Option<&Findings> {
    chunk.assembled.findings.as_deref()
}

impl Layout {
    fn of(chunk: &Chunk) -> Self {
        let own = if let Code::Binary(binary) = &chunk.code { Some(binary) } else { None };
        let elsewhere = chunk.assembled.fragments.iter().map(|fragment| &fragment.binary);
        let mut labels = FxHashMap::default();
        for (run, binary) in own.into_iter().chain(elsewhere).enumerate() {
            for (name, offset) in &binary.names {
                labels.insert(name.clone(), LabelPlace { run, offset: (*offset).into() });
            }
        }
        for entry in &chunk.assembled.declarations {
            if let (Symbol::Named(name), Declaration::Alias(Symbol::Named(target), offset)) = entry
                && let Some(&place) = labels.get(target.as_ref())
            {
                let offset = place.offset.wrapping_add(*offset);
                labels.insert(name.to_string(), LabelPlace { offset, ..place });
            }
        }
        let late_constants = findings(chunk).map(|it| it.late_constants.clone());
        let needs_module_layout = chunk.assembled.needs_module_layout();
        Self { labels, late_constants: late_constants.unwrap_or_default(), needs_module_layout }
    }
}
