//! Lets the target put code around a template, for operands that lie where no value can be kept.

use seldag_dag::{WrappedOperand, Wrapping};

use crate::translate::assembly::operand::CallOperand;
use crate::translate::assembly::syntax::{ConstraintRole, ConstraintText};
use crate::translate::translator::Translator;

impl Translator<'_> {
    /// Asks for that code, and gives the operands that it moves the constraints that it needs.
    pub(super) fn wrap_assembly(
        &mut self,
        constraints: &[ConstraintText],
        operands: &mut [CallOperand],
    ) -> Result<Wrapping, String> {
        let mut wrapped = Vec::new();
        for &CallOperand { constraint, bytes, .. } in operands.iter() {
            let is_output = constraint.role == ConstraintRole::Output;
            wrapped.push(WrappedOperand { code: constraint.code, is_output, bytes });
        }
        let clobbers = constraints.iter().filter(|it| it.role == ConstraintRole::Clobber);
        let clobbers: Vec<_> = clobbers.map(|clobber| clobber.code).collect();
        let wrapping = self.b.target.wrap_assembly(&wrapped, &clobbers)?;
        for &number in &wrapping.in_registers {
            operands[number].constraint.code = "r";
        }
        for &(number, _) in &wrapping.in_memory {
            let operand = &mut operands[number];
            operand.constraint.code = "m";
            if operand.argument.is_none() {
                operand.argument = Some(self.b.temporary(operand.bytes).address);
                operand.constraint.is_indirect = true;
                operand.is_staged = true;
            }
        }
        Ok(wrapping)
    }
}
