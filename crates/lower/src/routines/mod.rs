//! The loops that no runtime library has. They are written in IR, and compiled once into each
//! module that calls them.

use seldag_dag::{DIVIDE_ROUTINE, MULTIPLY_ROUTINE};

/// A function that legalized code may call by name.
#[derive(Clone, Copy, Debug)]
pub struct Routine {
    /// Its symbol.
    pub name: &'static str,
    /// Its definition. It names no other global, and only scalar types.
    pub text: &'static str,
}

/// Every built-in routine.
pub const ROUTINES: [Routine; 2] = [
    Routine { name: MULTIPLY_ROUTINE, text: include_str!("multiply.ll") },
    Routine { name: DIVIDE_ROUTINE, text: include_str!("divide.ll") },
];
