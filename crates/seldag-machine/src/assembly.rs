//! The text of inline assembly, with holes for the operands that allocation fills.

use crate::{Function, Instruction};

/// The template of one `ASSEMBLY` instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assembly {
    pub pieces: Vec<TemplatePiece>,
    /// How many labels an `asm goto` may jump to.
    pub exits: u32,
    /// For an `asm goto`, the operand that it sets to the number of the exit taken, or to zero if it falls through.
    pub selector: Option<usize>,
}

/// A position counts among all the operands of the instruction, definitions first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TemplatePiece {
    Text(String),
    Operand {
        position: usize,
        modifier: Option<char>,
    },
    /// The memory at the address in a register.
    Memory {
        position: usize,
    },
    /// The label of an exit, counted from one.
    Exit(u32),
    /// Something that no other piece of assembly in the module has, for naming labels.
    Unique,
}

impl Function {
    /// The template of an `ASSEMBLY` instruction.
    pub fn assembly(&self, instruction: Instruction) -> &Assembly {
        let number = self[instruction].uses().last().and_then(|number| number.immediate());
        &self.assemblies[number.expect("the last operand is the template's number") as usize]
    }
}
