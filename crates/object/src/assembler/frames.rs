//! Sorts the `.cfi_*` directives of a function or a module by the entry that they describe.
//!
//! Those between `.cfi_startproc` and `.cfi_endproc` make an entry of their own. Any other belongs
//! to the compiled function around it. Each gets a label, so no target needs to know where it lies.

use seldag_base::Align;

use crate::assembler::assembled::Fragment;
use crate::assembler::cfi::CfiStatement;
use crate::assembler::dialect::Dialect;
use crate::assembler::scope::Scope;
use crate::assembler::statement::Destination;
use crate::binary::Binary;
use crate::data::Data;
use crate::section::Section;
use crate::symbol::Symbol;
use crate::target::Target;
use crate::unwind::directive::PlacedDirective;
use crate::unwind::procedure::Procedure;

const NO_START: &str = "a `.cfi_*` directive needs a `.cfi_startproc` before it";

/// What the directives have said so far.
#[derive(Debug)]
pub(super) struct Frames {
    /// The procedure that has started and not ended.
    open: Option<Procedure>,
    closed: Vec<Procedure>,
    /// The directives outside any procedure.
    pub loose: Vec<PlacedDirective>,
    for_unwinder: bool,
    for_debugger: bool,
}

impl Frames {
    pub fn new() -> Self {
        Self {
            open: None,
            closed: Vec::new(),
            loose: Vec::new(),
            for_unwinder: true,
            for_debugger: false,
        }
    }

    /// Adds a statement that lies at the label `place`, which `is_away` from the section in which
    /// the text began.
    pub fn add(
        &mut self,
        statement: CfiStatement,
        place: Symbol,
        is_away: bool,
        dialect: Dialect,
    ) -> Result<(), String> {
        match statement {
            CfiStatement::Start { .. } if self.open.is_some() => {
                return Err("the last `.cfi_startproc` has no `.cfi_endproc`".into());
            }
            CfiStatement::Start { is_simple } => {
                self.open = Some(Procedure {
                    code: [place.clone(), place],
                    first_cfa: (!is_simple).then_some((dialect.first_cfa, dialect.pushed_bytes)),
                    return_address: dialect.return_address,
                    directives: Vec::new(),
                });
            }
            CfiStatement::End => {
                let mut procedure = self.open.take().ok_or(NO_START)?;
                procedure.code[1] = place;
                self.closed.push(procedure);
            }
            CfiStatement::Sections { for_unwinder, for_debugger } => {
                self.for_unwinder = for_unwinder;
                self.for_debugger = for_debugger;
            }
            CfiStatement::Directives(directives) => {
                let list = match &mut self.open {
                    Some(procedure) => &mut procedure.directives,
                    None if is_away => return Err(NO_START.into()),
                    None => &mut self.loose,
                };
                for directive in directives {
                    list.push(PlacedDirective { place: place.clone(), directive });
                }
            }
        }
        Ok(())
    }

    /// The entries of the procedures, once all text is read.
    pub fn finish(&self, target: &Target, scope: &mut Scope) -> Result<Vec<Fragment>, String> {
        if self.open.is_some() {
            return Err("a `.cfi_startproc` has no `.cfi_endproc`".into());
        }
        if !self.loose.is_empty() {
            return Err(NO_START.into());
        }
        let mut fragments = Vec::new();
        let mut add = |section: Section, entry: &dyn Fn(&Symbol) -> Data| {
            let start = scope.define_here();
            let mut binary = Binary::from(entry(&Symbol::Named(start.clone().into())));
            binary.names.push((start, 0));
            let align = Align::of(target.pointer_size().into());
            let destination = Destination { section: Some(section), subsection: 0 };
            fragments.push(Fragment { destination, align, binary });
        };
        for procedure in &self.closed {
            if self.for_unwinder {
                add(Section::unwind_frames(), &|start| procedure.for_unwinder(target, start));
            }
            if self.for_debugger {
                add(Section::debug_frames(), &|start| procedure.for_debugger(target, start));
            }
        }
        Ok(fragments)
    }
}
