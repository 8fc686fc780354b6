//! Which rule the legalizer applies to each node, for people. Nothing is noted unless it is asked
//! for.

use std::fmt;

use super::actions::TypeAction;
use super::rewriter::Rewriter;
use crate::graph::builder::Builder;
use crate::graph::dag::Value;
use crate::graph::opcode::Opcode;
use crate::graph::value_type::ValueType;
use crate::lowering::action::{Action, Operation};

/// One application of a rule.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The node that it replaced: one of the DAG that the phase began with, or one that an
    /// enclosing rule made.
    pub node: Value,
    /// How many rules enclose it.
    pub depth: u32,
    /// The action, and the family of opcodes whose rule for it that is.
    pub name: String,
    description: String,
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { node, depth, name, description } = self;
        write!(
            out,
            "{:indent$}{node}: {}: {name}",
            "",
            description.trim_matches('`'),
            indent = 2 * *depth as usize
        )
    }
}

/// Why a node is replaced.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// Its new operands let it fold.
    Fold,
    /// The target's own lowering took a node of an illegal type.
    Custom,
    Type,
    Operation,
}

#[doc(hidden)]
impl TypeAction {
    /// Its name, without the type that it may have.
    pub fn name(self) -> String {
        format!("{self:?}").split('(').take(1).collect()
    }

    /// What then holds of a value, in a few words.
    pub fn contract(self) -> &'static str {
        match self {
            Self::Legal => "a register holds it",
            Self::PromoteInteger(_) => "the low bits of a wider integer, whose high bits are junk",
            Self::ExpandInteger => "a low and a high half",
            Self::SoftenFloat => "the integer with the same bits; arithmetic calls the runtime",
            Self::ExpandFloat => "the sum of two doubles",
            Self::PromoteFloat(_) => "held exactly in a wider float",
            Self::SoftPromoteHalf => "held as its bits, and computed as a float",
            Self::ScalarizeVector => "each lane on its own",
            Self::SplitVector => "the first lanes, and the rest",
            Self::WidenVector(_) => {
                "the first lanes of a longer vector, whose other lanes are junk"
            }
        }
    }
}

#[doc(hidden)]
impl Builder<'_> {
    /// Has the legalizers note each rule that they apply.
    pub fn note_rules(&self) {
        self.rules.replace(Some(Vec::new()));
    }

    /// The rules that have been noted since the last call.
    pub fn take_rules(&self) -> Vec<Rule> {
        self.rules.borrow_mut().as_mut().map(std::mem::take).unwrap_or_default()
    }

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
    pub(super) fn note_rule(&self, node: Value, depth: u32, cause: Cause) {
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
        let rule = Rule { node, depth, name, description: self.describe(node) };
        if let Some(rules) = &mut *self.rules.borrow_mut() {
            rules.push(rule);
        }
    }
}
