//! The loops that no runtime library has. They are written in IR, and compiled once into each
//! module that calls them.

/// A function that legalized code may call by name.
#[derive(Clone, Copy, Debug)]
pub struct Routine {
    /// Its symbol.
    pub name: &'static str,
    /// Its definition. It names no other global, and only scalar types.
    pub text: &'static str,
}

pub(crate) const MULTIPLY: Routine =
    Routine { name: "__seldag_multiply", text: include_str!("multiply.ll") };
pub(crate) const DIVIDE: Routine =
    Routine { name: "__seldag_divide", text: include_str!("divide.ll") };

/// Every built-in routine.
pub const ROUTINES: [Routine; 2] = [MULTIPLY, DIVIDE];
