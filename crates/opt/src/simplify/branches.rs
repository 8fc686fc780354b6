//! The rules for branches and switches. They change a terminator in place, and never add an edge.

use seldag_ir::{BinaryOp, CastOp, Kind, Value};

use super::simplifier::Simplifier;
use crate::analysis::fold::{destination, mask, signed, small_width};
use crate::analysis::known::is_undefined;

impl Simplifier<'_, '_> {
    pub(super) fn branch(&mut self, terminator: Value) {
        let key = self.operand(terminator, 0);
        let known = if is_undefined(self, key) { Some(0) } else { self.constant(key) };
        if let Some(number) = known {
            let target = destination(self, terminator, number);
            self.editor.jump_instead(terminator, target);
        } else if self.kind(terminator) == Kind::Switch {
            self.switch(terminator, key);
        } else if let Some((opposite, 1)) = self.as_with_constant(key, BinaryOp::Xor) {
            let body = &mut self.editor.body;
            body.operands_mut(terminator)[0] = opposite;
            body.targets_mut(terminator).swap(0, 1);
            if let Some(&[yes, no]) = body.branch_weights(terminator) {
                body.set_branch_weights(terminator, &[no, yes]);
            }
            self.editor.note_new_edges();
        }
    }

    fn switch(&mut self, switch: Value, key: Value) {
        if let Some([condition, first, second]) = self.as_choice(key)
            && let Some((first, second)) = self.constant(first).zip(self.constant(second))
        {
            let targets = [first, second].map(|number| destination(self, switch, number));
            self.editor.set_terminator(switch, Kind::Branch, &[condition], &targets);
        } else if let Some(operands) = self.narrow_cases(switch, key) {
            self.editor.body.operands_mut(switch).copy_from_slice(&operands);
            self.editor.note_change();
        }
    }

    /// The operands of a switch on what `key` is an extension of, if all its cases fit.
    fn narrow_cases(&mut self, switch: Value, key: Value) -> Option<Vec<Value>> {
        let Kind::Cast(op @ (CastOp::ZExt | CastOp::SExt)) = self.kind(key) else { return None };
        let source = self.operand(key, 0);
        let bits = small_width(self.ty(key))?;
        let narrow = small_width(self.ty(source))?;
        let mut operands = vec![source];
        for position in 1..self.operands(switch).len() {
            let case = self.constant(self.operand(switch, position))?;
            let fits = match op {
                CastOp::ZExt => case <= mask(narrow),
                _ => signed(case, bits) == signed(case & mask(narrow), narrow),
            };
            if !fits {
                return None;
            }
            operands.push(self.number(self.ty(source), case));
        }
        Some(operands)
    }
}
