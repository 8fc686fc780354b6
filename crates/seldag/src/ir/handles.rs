//! The handles by which a user names the parts of a module.

/// A function, a variable or an alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global(pub(super) seldag_ir::Global);

/// A basic block of some function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub(super) function: Global,
    pub(super) block: seldag_ir::Block,
}

/// An instruction, a parameter or a constant of some function. It stays valid through edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub(super) function: Global,
    pub(super) value: seldag_ir::Value,
}

impl Block {
    /// The function that it is in.
    pub fn function(self) -> Global {
        self.function
    }
}

impl Value {
    /// The function that may use it. Even a constant has one.
    pub fn function(self) -> Global {
        self.function
    }
}

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Use {
    /// The instruction.
    pub user: Value,
    /// Which of its operands.
    pub position: usize,
}

/// A metadata node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(pub(super) seldag_ir::Node);
