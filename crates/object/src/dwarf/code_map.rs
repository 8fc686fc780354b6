//! The places in a function's code that debug information refers to.

use crate::ids::Label;

/// The labels by which debug information refers to the code of a function.
#[derive(Clone, Debug)]
pub struct CodeMap {
    /// Before the first instruction.
    pub start: Label,
    /// After the last.
    pub end: Label,
    /// In the order of the code.
    pub points: Vec<CodePoint>,
    /// All of the code, if variables are to be followed through it.
    pub steps: Vec<CodeStep>,
}

/// One item of a function's code, as it was emitted.
#[derive(Clone, Copy, Debug)]
pub enum CodeStep {
    /// The start of the block of this number, which is entered other than by falling into it.
    Block(usize),
    /// An instruction, or several that run together.
    Packet {
        /// Where it is.
        label: Label,
        /// The number of the IR instruction that the line table gives for it, if it has its own.
        origin: Option<usize>,
    },
    /// The machine instruction of this number belongs to the last packet.
    Member(usize),
}

/// Where the code that was made from one IR instruction starts.
#[derive(Clone, Copy, Debug)]
pub struct CodePoint {
    /// Where it is.
    pub label: Label,
    /// The number of that instruction.
    pub origin: usize,
    /// Whether a debugger should stop here on entering the function.
    pub ends_prologue: bool,
}
