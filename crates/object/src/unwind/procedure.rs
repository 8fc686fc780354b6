//! A function that assembly text describes itself, from `.cfi_startproc` to `.cfi_endproc`.

use crate::data::Data;
use crate::symbol::Symbol;
use crate::target::Target;
use crate::unwind::directive::PlacedDirective;
use crate::unwind::entry::FrameEntry;
use crate::unwind::program::FrameProgram;

/// The places and the directives of one such function.
#[derive(Debug)]
pub(crate) struct Procedure {
    /// The ends of its code.
    pub code: [Symbol; 2],
    /// The register and the offset of the CFA at its start. `.cfi_startproc simple` assumes none.
    pub first_cfa: Option<(u8, u8)>,
    pub return_address: u8,
    pub directives: Vec<PlacedDirective>,
}

impl Procedure {
    /// Its entries for `.eh_frame`, whose first byte `start` will mark.
    pub fn for_unwinder(&self, target: &Target, start: &Symbol) -> Data {
        self.entry(target).for_unwinder(start)
    }

    /// The same for `.debug_frame`.
    pub fn for_debugger(&self, target: &Target, start: &Symbol) -> Data {
        self.entry(target).for_debugger(start)
    }

    fn entry<'a>(&self, target: &'a Target) -> FrameEntry<'a> {
        let (_, offset) = self.first_cfa.unwrap_or_default();
        let mut program = FrameProgram::new(self.code[0].clone(), offset.into());
        for directive in &self.directives {
            program.follow(directive);
        }
        let code = self.code.clone();
        let mut entry =
            FrameEntry::new(target, code, self.first_cfa, self.return_address, program.data);
        for directive in &self.directives {
            entry.follow(directive);
        }
        entry
    }
}
