//! The numbers by which the parts of a module refer to each other.

seldag_base::index! {
    /// A function, variable or alias of the module. It has the number of the IR global that it
    /// stands for.
    pub struct GlobalSymbol = "global";
}

seldag_base::index! {
    /// A place in one function's code or in its own data, such as a jump table.
    pub struct Label = "label";
}

seldag_base::index! {
    /// A section of a [`Module`](crate::Module).
    pub struct SectionId = "section";
}
