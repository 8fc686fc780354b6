//! An operand of inline assembly, before it has a place.

use seldag_base::{Align, Base, MemRef};
use seldag_dag::{Place, Value, ValueType};

use crate::translate::assembly::syntax::ConstraintText;

/// An input or an output, as the call gives it.
pub(super) struct CallOperand<'a> {
    pub constraint: ConstraintText<'a>,
    /// The value, or its address if it is indirect. A direct output has neither.
    pub argument: Option<Value>,
    /// The type that it would have in registers. A large struct has none.
    pub ty: Option<ValueType>,
    pub bytes: u32,
    pub align: Align,
    /// It is a result of the call, but the assembly leaves it in a temporary.
    pub is_staged: bool,
}

impl CallOperand<'_> {
    /// The memory of an indirect operand.
    pub fn place(&self) -> Option<Place> {
        let address = self.argument.filter(|_| self.constraint.is_indirect)?;
        Some(Place { address, access: MemRef::new(Base::Unknown, None, self.bytes, self.align) })
    }
}
