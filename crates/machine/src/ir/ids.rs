//! The indices by which the parts of a function refer to each other.

seldag_base::index! {
    /// A basic block of machine code.
    pub struct Block = "bb";
}

seldag_base::index! {
    /// An instruction of a [`Function`](crate::Function). It keeps its index when it moves.
    pub struct Instruction = "i";
}

seldag_base::index! {
    /// A row of [`Function::addresses`](crate::Function::addresses). Equal addresses share a row.
    pub struct AddressId = "address";
}

seldag_base::index! {
    /// A row of [`Function::accesses`](crate::Function::accesses).
    pub struct MemRefId = "access";
}

seldag_base::index! {
    /// The number of the IR instruction that something was made from. Line tables are derived from
    /// it.
    pub struct Origin = "ir";
}

seldag_base::index! {
    /// An object in the stack frame.
    pub struct Slot = "slot";
}
