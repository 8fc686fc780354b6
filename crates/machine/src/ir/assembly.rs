//! The text of inline assembly, with holes for the operands that allocation fills.

/// The template of one `ASSEMBLY` instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assembly {
    /// In order.
    pub pieces: Vec<TemplatePiece>,
    /// How many labels an `asm goto` may jump to.
    pub exits: u32,
    /// For an `asm goto`, the operand that it sets to the number of the exit taken, or to zero if
    /// it falls through.
    pub selector: Option<usize>,
    /// The size in bytes of what each operand stands for, by position.
    pub sizes: Vec<u32>,
    /// Whether the IR says `inteldialect`.
    pub is_intel: bool,
    /// Whether it needs the stack as a call does: aligned, and free below the stack pointer.
    pub aligns_stack: bool,
    /// Whether each operand for memory may be a symbol too, and is followed by a displacement.
    pub has_displacements: bool,
}

/// A position counts among all the operands of the instruction, definitions first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TemplatePiece {
    /// As it stands.
    Text(String),
    /// An operand.
    Operand {
        /// Which one.
        position: usize,
        /// The letter in `${0:c}`.
        modifier: Option<char>,
    },
    /// The memory at the address in a register.
    Memory {
        /// Which operand that register is.
        position: usize,
        /// The letter in `${0:H}`.
        modifier: Option<char>,
    },
    /// The label of an exit, counted from one.
    Exit(u32),
    /// A number that no other piece of assembly in the module has, for naming labels.
    Unique,
}
