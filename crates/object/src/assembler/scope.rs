//! The labels, constants, macros and operands that text can name.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::assembler::assembled::Findings;
use crate::assembler::dialect::Dialect;
use crate::assembler::macros::Macro;
use crate::assembler::pass::{AssemblyPass, LabelPlace, Layout, MAX_TRIALS, Stage};
use crate::assembler::source::AddressOperands;
use crate::assembler::value::Expression;
use crate::module_layout::ModulePlace;
use crate::section::Section;
use crate::symbol::Symbol;

/// How many errors a trial pass may skip. With more, it is unlikely that guesses are to blame.
const MAX_SKIPPED_ERRORS: u32 = 1000;

/// How much text of `.eqv` may be read. One that uses another twice doubles the work.
const MAX_FORMULA_BYTES: usize = 1 << 22;

/// The numbered label that stands for `.`.
const HERE: u64 = u64::MAX;
/// The numbered label whose definitions keep the addresses that names are set to.
const ASSIGNMENT: u64 = u64::MAX - 1;

/// What one piece of text leaves for the next in the same function.
///
/// Targets read an operand once for each instruction that it might belong to, so expressions take
/// the scope by shared reference. What they have asked for is noted in cells.
#[derive(Debug)]
pub struct Scope {
    /// Makes the scope's own labels differ from all others.
    name: String,
    pub(super) is_module: bool,
    pub(super) dialect: Dialect,
    pass: AssemblyPass,
    /// How often each numbered label has been defined.
    label_counts: FxHashMap<u64, u32>,
    frame_labels: u32,
    /// Those of the piece that is being read.
    pub(super) operands: AddressOperands,
    /// The symbols that `.local` has named.
    pub(super) locals: FxHashSet<Symbol>,
    /// What `.file` has named.
    pub(super) file_names: Vec<Vec<u8>>,
    pub(super) findings: Findings,
    skipped_errors: u32,
    /// The names that were no constants when an expression had them.
    unknown_names: RefCell<FxHashSet<String>>,
    formula_bytes: Cell<usize>,
    needs_layout: Cell<bool>,
    needs_module_layout: Cell<bool>,
    needs_here: Cell<bool>,
}

impl Scope {
    /// For the inline assembly of a function. `name` tells its labels from those of others.
    pub fn of_function(name: String, dialect: Dialect, pass: Option<&AssemblyPass>) -> Self {
        Self {
            name,
            is_module: false,
            dialect,
            pass: pass.cloned().unwrap_or_default(),
            label_counts: FxHashMap::default(),
            frame_labels: 0,
            operands: AddressOperands::default(),
            locals: FxHashSet::default(),
            file_names: Vec::new(),
            findings: Findings::default(),
            skipped_errors: 0,
            unknown_names: RefCell::default(),
            formula_bytes: Cell::new(0),
            needs_layout: Cell::new(false),
            needs_module_layout: Cell::new(false),
            needs_here: Cell::new(false),
        }
    }

    /// For the module's own text.
    pub fn of_module(dialect: Dialect, pass: &AssemblyPass) -> Self {
        Self { is_module: true, ..Self::of_function("module".into(), dialect, Some(pass)) }
    }

    /// Whether equal text is sure to mean the same wherever it stands, provided that it gives no
    /// address.
    pub fn is_context_free(&self) -> bool {
        let own = &self.findings.definitions;
        own.values.is_empty() && own.formulas.is_empty() && !self.needs_layout.get()
    }

    /// Whether the text so far depends on its own layout.
    pub(super) fn needs_layout(&self) -> bool {
        self.needs_layout.get()
    }

    /// The latest definition of a numbered label, or the one `ahead` of that. No symbol can have
    /// such a name.
    pub(super) fn numbered_label(&self, number: u64, ahead: u32) -> String {
        format!(".L{} {number} {}", self.name, self.label_counts.get(&number).unwrap_or(&0) + ahead)
    }

    fn define_numbered_label(&mut self, number: u64) -> String {
        *self.label_counts.entry(number).or_default() += 1;
        self.numbered_label(number, 0)
    }

    /// The name under which the label that the text calls `name` is defined.
    pub(super) fn define_label(&mut self, name: String) -> String {
        if let Ok(number) = name.parse::<u32>() {
            return self.define_numbered_label(number.into());
        }
        // The text cannot ask about the compiler's own labels.
        if !name.contains('\0') {
            self.findings.definitions.symbols.insert(name.clone());
        }
        name
    }

    /// What `.` stands for. The label is defined by [`Self::take_here`].
    pub(super) fn here(&self) -> Symbol {
        self.needs_here.set(true);
        Symbol::Named(self.numbered_label(HERE, 1).into())
    }

    /// The label to put before what has just been read, if that mentions `.`.
    pub(super) fn take_here(&mut self) -> Option<String> {
        if self.needs_here.take() { Some(self.define_here()) } else { None }
    }

    /// A new name for a place.
    pub fn define_here(&mut self) -> String {
        self.define_numbered_label(HERE)
    }

    /// A new name for an address that some name is set to.
    pub(super) fn define_assignment(&mut self) -> Symbol {
        Symbol::Named(self.define_numbered_label(ASSIGNMENT).into())
    }

    /// A new name for the place of a `.cfi_*` directive. Assembly text may show it.
    pub(super) fn define_frame_label(&mut self) -> String {
        self.frame_labels += 1;
        format!(".Lcfi.{}.{}", self.name, self.frame_labels)
    }

    /// Whether the text so far has defined a symbol or a constant of this name.
    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.current_value(name).is_some()
            || self.findings.definitions.symbols.contains(name)
            || self.pass.earlier.symbols.contains(name)
    }

    pub(super) fn current_value(&self, name: &str) -> Option<&Expression> {
        let own = self.findings.definitions.values.get(name);
        own.or_else(|| self.pass.earlier.values.get(name))
    }

    /// The value of `name`, if the text sets it before or after this place.
    pub(super) fn value(&self, name: &str) -> Result<Option<Expression>, String> {
        if let Some(value) = self.current_value(name) {
            return Ok(Some(value.clone()));
        }
        self.unknown_names.borrow_mut().insert(name.into());
        let late = self.pass.layout.as_ref().and_then(|layout| layout.late_constants.get(name));
        if late.is_some() {
            self.layout()?;
        }
        Ok(late.cloned())
    }

    pub(super) fn set_value(&mut self, name: &str, value: Expression) {
        if self.unknown_names.get_mut().remove(name) {
            self.findings.late_constants.insert(name.into(), value.clone());
            self.needs_layout.set(true);
        }
        self.findings.definitions.values.insert(name.into(), value);
    }

    pub(super) fn formula(&self, name: &str) -> Option<&str> {
        let own = self.findings.definitions.formulas.get(name);
        own.or_else(|| self.pass.earlier.formulas.get(name)).map(String::as_str)
    }

    /// The text that `.eqv` has given to `name`, which is about to be read.
    pub(super) fn use_formula(&self, name: &str) -> Result<Option<&str>, String> {
        let Some(formula) = self.formula(name) else { return Ok(None) };
        self.formula_bytes.set(self.formula_bytes.get().saturating_add(formula.len()));
        if self.formula_bytes.get() > MAX_FORMULA_BYTES {
            return Err(format!("the uses of `.eqv` take more than {MAX_FORMULA_BYTES} bytes"));
        }
        Ok(Some(formula))
    }

    /// `section` as the module's text first described it.
    pub(super) fn first_description(&mut self, section: Section) -> Section {
        let identity = section.identity();
        match self.pass.earlier.sections.get(&identity) {
            Some(first) => first.clone(),
            None => self.findings.definitions.sections.entry(identity).or_insert(section).clone(),
        }
    }

    pub(super) fn has_alternate_macros(&self) -> bool {
        let own = self.findings.definitions.has_alternate_macros;
        own.or(self.pass.earlier.has_alternate_macros) == Some(true)
    }

    pub(super) fn find_macro(&self, name: &str) -> Option<&Arc<Macro>> {
        let own = self.findings.definitions.macros.get(name);
        own.or_else(|| self.pass.earlier.macros.get(name))?.as_ref()
    }

    /// How many macros the module has expanded so far.
    pub(super) fn expansions(&self) -> usize {
        self.pass.earlier.expansions + self.findings.definitions.expansions
    }

    /// The layout from the last pass, if there was one.
    fn layout(&self) -> Result<Option<&Layout>, String> {
        self.needs_layout.set(true);
        if self.pass.stage == Stage::Unsettled {
            return Err(format!("the labels still move after {MAX_TRIALS} passes"));
        }
        Ok(self.pass.layout.as_deref())
    }

    /// The offsets of two labels from the start of the run that has the second. `None` asks for a
    /// guess.
    pub(super) fn offsets(&self, labels: [&Symbol; 2]) -> Result<Option<[i64; 2]>, String> {
        let Some(layout) = self.layout()? else { return Ok(None) };
        let place = |symbol: &Symbol| -> Option<LabelPlace> {
            let Symbol::Named(name) = symbol else { return None };
            layout.labels.get(name.as_ref()).copied()
        };
        match labels.map(place) {
            [Some(first), Some(second)] if first.run == second.run => {
                Ok(Some([first.offset, second.offset]))
            }
            _ => self.offsets_in_section(Some(labels[0]), labels[1]),
        }
    }

    /// The same from the layout of the module. With no `first` label, the start of the section
    /// takes its place.
    pub(super) fn offsets_in_section(
        &self,
        first: Option<&Symbol>,
        second: &Symbol,
    ) -> Result<Option<[i64; 2]>, String> {
        self.layout()?;
        self.needs_module_layout.set(true);
        if self.pass.module_stage == Some(Stage::Unsettled) {
            return Err(format!("the functions still move after {MAX_TRIALS} passes"));
        }
        let place = |symbol| self.pass.module_layout.as_ref()?.places.get(symbol).copied();
        let second = place(second);
        let start = second.map(|it| ModulePlace { offset: 0, shrinkable_before: 0, ..it });
        let fault = match (first.map_or(start, place), second) {
            (Some(first), Some(second)) if first.section == second.section => {
                if first.shrinkable_before == second.shrinkable_before {
                    return Ok(Some([first, second].map(|it| it.offset - second.run_start)));
                }
                "this distance is no number, since the linker may shorten the code that it spans"
            }
            _ => "a distance is a number only between two labels of one section",
        };
        if self.is_trial() { Ok(None) } else { Err(fault.into()) }
    }

    /// Whether another pass will follow.
    pub(super) fn is_trial(&self) -> bool {
        self.pass.stage == Stage::Trial
            || (self.pass.module_stage == Some(Stage::Trial) && self.needs_module_layout())
    }

    /// A guess about the module may be to blame for an error that comes earlier in the text, so the
    /// final pass remembers the need from the one before.
    fn needs_module_layout(&self) -> bool {
        let did_before = self.pass.layout.as_ref().is_some_and(|it| it.needs_module_layout);
        self.needs_module_layout.get() || (did_before && self.pass.stage != Stage::Trial)
    }

    pub(super) fn include_folders(&self) -> Result<&[PathBuf], String> {
        if self.pass.forbids_includes {
            return Err("`-no-includes` forbids reading a file".into());
        }
        Ok(self.pass.include_folders.as_deref().unwrap_or_default())
    }

    /// Tells whether an error can be left to a later pass, and asks for one.
    pub(super) fn put_off_error(&mut self) -> bool {
        self.skipped_errors += 1;
        self.is_trial() && self.skipped_errors <= MAX_SKIPPED_ERRORS
    }

    /// What has been found, once all text is read.
    pub(super) fn take_findings(&mut self) -> Findings {
        let is_provisional = self.needs_layout.get() || self.skipped_errors > 0;
        let needs_module_layout = self.needs_module_layout();
        Findings { is_provisional, needs_module_layout, ..std::mem::take(&mut self.findings) }
    }
}
