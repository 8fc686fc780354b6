//! Describes the legalizers' steps, for dumps and `seldag explain`.

use crate::graph::dag::Value;
use crate::graph::opcode::Opcode;
use crate::graph::value_type::ValueType;
use crate::legalize::forms::Rewriter;
use crate::log::RuleStep;
use crate::lowering::action::{Action, Operation};
use crate::lowering::hooks::Builder;

/// Why a node is replaced.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// Its new operands let it fold.
    Fold,
    /// The target's own lowering took a node of an illegal type.
    Custom,
    /// It has an illegal type.
    Type,
    /// Its types are legal, but no pattern covers it.
    Operation,
}

#[doc(hidden)]
impl Builder<'_> {
    /// The types of the values that stand for one of type `ty` after its [`TypeAction`].
    pub fn parts_after_step(&self, ty: ValueType) -> Vec<ValueType> {
        Rewriter::new(self)
            .form_parts(self.undef(ty))
            .into_iter()
            .map(|part| self.ty(part))
            .collect()
    }
}

impl Rewriter<'_> {
    #[cold]
    pub(super) fn describe_step(&self, node: Value, depth: u32, cause: Cause) -> RuleStep {
        let operation = Operation::of(&self.dag(), node);
        let family: String =
            format!("{:?}", operation.opcode.family()).split('(').take(1).collect();
        let name = match (cause, self.action(operation)) {
            (Cause::Fold, _) => "Fold".into(),
            (Cause::Custom, _) => "Custom".into(),
            (Cause::Type, _) => {
                let ty = self.type_to_legalize(node);
                format!("{:?} of {ty}, for the family {family}", self.type_action(ty))
            }
            (Cause::Operation, Action::Legal)
                if matches!(operation.opcode, Opcode::Load(..) | Opcode::Store(_)) =>
            {
                "Split or narrow the access".into()
            }
            (Cause::Operation, action @ (Action::Custom | Action::LibCall)) => {
                format!("{action:?}")
            }
            (Cause::Operation, action) => format!("{action:?}, for the family {family}"),
        };
        RuleStep { node, depth, name, description: self.describe(node) }
    }
}
