//! Why a machine pass gave up on a function.

use std::fmt;

/// Why a machine pass gave up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// One instruction needs more registers of the named class than there are.
    OutOfRegisters(&'static str),
    /// The stack frame does not fit the target's address space.
    FrameTooLarge,
    /// A naked function has something to keep on the stack.
    NakedWithFrame,
    /// A checker found wrong code, which is seldag's fault and not the input's.
    Fault(String),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfRegisters(class) => {
                write!(out, "an instruction needs more {class} registers than there are")
            }
            Self::FrameTooLarge => out.write_str("the stack frame does not fit the address space"),
            Self::NakedWithFrame => {
                out.write_str("a `naked` function cannot have the stack frame that this one needs")
            }
            Self::Fault(fault) => write!(out, "internal fault: {fault}"),
        }
    }
}

impl std::error::Error for Error {}
