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
