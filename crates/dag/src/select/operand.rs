//! What a pattern may write as an operand of an instruction.

use seldag_machine::{self as machine, Block, Operand, PhysicalRegister};

use crate::graph::dag::Value;
use crate::lowering::hooks::Selector;
use crate::lowering::selection::Selected;

/// What a pattern may give an instruction: a value becomes its register, and a number an immediate.
pub trait IntoOperand {
    /// The operand, which may take instructions to make.
    fn into_operand(self, selector: &Selector) -> Operand;
}

macro_rules! into_operand {
    ($($ty:ty: |$this:ident, $selector:pat_param| $operand:expr,)*) => {$(
        impl IntoOperand for $ty {
            fn into_operand(self, $selector: &Selector) -> Operand {
                let $this = self;
                $operand
            }
        }
    )*};
}

into_operand! {
    Value: |value, selector| selector.register(value),
    Operand: |operand, _| operand,
    Block: |block, _| Operand::Block(block),
    machine::Slot: |slot, _| Operand::Slot(slot),
    PhysicalRegister: |register, _| register.into(),
    i64: |number, _| Operand::Immediate(number),
    i32: |number, _| Operand::Immediate(number.into()),
    u32: |number, _| Operand::Immediate(number.into()),
}

impl Selector<'_> {
    /// `argument` as an operand of an instruction.
    pub fn argument(&self, argument: impl IntoOperand) -> Operand {
        argument.into_operand(self)
    }

    /// Notes that the pattern on the caller's line applies, for one that does not end in
    /// [`fire`](Self::fire).
    #[doc(hidden)]
    #[track_caller]
    pub fn note_firing(&self, pattern: &'static str) {
        self.log.note_firing(pattern);
    }

    /// Ends a pattern. If the last instruction defines `result`, its definitions become the node's
    /// results.
    #[track_caller]
    pub fn fire(&self, pattern: &'static str, result: impl IntoOperand) -> Selected {
        // This may fire the patterns of an operand, which the log expects first.
        let result = result.into_operand(self);
        self.log.note_firing(pattern);
        Selected { result }
    }
}
