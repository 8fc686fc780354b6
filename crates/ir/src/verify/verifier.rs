//! What the checks of one body share.

use seldag_base::Diagnostic;

use crate::code::body::Body;
use crate::code::local_names::LocalNames;
use crate::code::values::Value;
use crate::ids::Global;
use crate::module::data::Module;
use crate::types::ty::Type;

/// What is wrong, if anything.
pub(crate) type Check = Result<(), String>;

pub(super) struct BodyVerifier<'a> {
    pub(super) module: &'a Module,
    pub(super) function: Global,
    pub(super) body: &'a Body,
    /// If not, the type of each value needs no check of its own.
    pub(super) has_unusual_types: bool,
}

impl BodyVerifier<'_> {
    pub(super) fn at(&self, instruction: Value, check: Check) -> Result<(), Diagnostic> {
        check.map_err(|message| self.blame(instruction, message))
    }

    #[cold]
    fn blame(&self, instruction: Value, message: String) -> Diagnostic {
        let body = self.body;
        let offset = body.origin(instruction).offset;
        let names = LocalNames::new(body);
        // With no line of text to show, the message has to say which instruction it is.
        let message = match body.kind(instruction).keyword() {
            _ if offset != 0 => message,
            keyword if body.ty(instruction) == Type::VOID => format!("at a `{keyword}`: {message}"),
            keyword => format!("at `{} = {keyword}`: {message}", names.value(body, instruction)),
        };
        let error = self.module.error_at(offset, message);
        match body.block_of(instruction) {
            Some(block) => error.in_block(names.block(body, block).to_string()),
            None => error,
        }
    }
}
