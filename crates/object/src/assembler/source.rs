//! Assembly text together with the addresses that are its operands.
//!
//! An operand of inline assembly may be a private global or a block, which has no name that the
//! assembler could look up. So the text holds a placeholder token for it, and the [`Address`]
//! travels beside the text. The expression reader swaps the one for the other, so that targets
//! and directives only ever see a typed symbol.

use crate::symbol::Address;
use crate::text::names::Names;

/// Opens and closes a placeholder. A template has no null character, so it cannot forge one.
const PLACEHOLDER_MARK: char = '\0';

/// One piece of assembly text.
#[derive(Clone, Debug, Default)]
pub struct SourceText {
    /// The statements.
    pub text: String,
    /// What the placeholders in them stand for.
    pub operands: AddressOperands,
}

impl From<&str> for SourceText {
    fn from(text: &str) -> Self {
        Self { text: text.into(), operands: AddressOperands::default() }
    }
}

/// The operands of a piece of text that are addresses.
#[derive(Clone, Debug, Default)]
pub struct AddressOperands(Vec<Address>);

impl AddressOperands {
    /// Adds an operand, and gives the placeholder to put in the text.
    pub fn add(&mut self, address: Address) -> String {
        let number = self.0.len();
        self.0.push(address);
        format!("{PLACEHOLDER_MARK}{number}{PLACEHOLDER_MARK}")
    }

    /// `text` with the name of each operand in the place of its placeholder. The compiler's own
    /// labels lose their mark.
    pub(super) fn spell(&self, mut text: &str, names: Names) -> String {
        let mut spelled = String::new();
        while let Some((before, after)) = text.split_once(PLACEHOLDER_MARK) {
            spelled += before;
            text = after;
            if let Some((digits, rest)) = after.split_once(PLACEHOLDER_MARK)
                && let Some(address) = digits.parse().ok().and_then(|at: usize| self.0.get(at))
            {
                spelled += &names.address(address);
                text = rest;
            }
        }
        spelled + text
    }

    /// The operand for which `token` is the placeholder, if it is one.
    pub(super) fn get(&self, token: &str) -> Option<&Address> {
        let digits = token.strip_prefix(PLACEHOLDER_MARK)?.strip_suffix(PLACEHOLDER_MARK)?;
        self.0.get(digits.parse::<usize>().ok()?)
    }
}
