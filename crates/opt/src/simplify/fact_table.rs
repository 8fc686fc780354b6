//! Where the simplifier keeps what branches have told it of each value.

use seldag_base::IndexVec;
use seldag_ir::{Block, Value};

use crate::analysis::conditions::Relation;

/// A relation, in the blocks that `home` dominates.
#[derive(Clone, Copy)]
pub(super) struct Fact {
    pub(super) relation: Relation,
    pub(super) home: Block,
    /// The fact before, about the same left side.
    pub(super) previous: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ValueFacts {
    /// A constant that it equals in the blocks that one dominates.
    pub(super) equal: Option<(Block, Value)>,
    pub(super) latest: Option<u32>,
}

#[derive(Default)]
pub(super) struct Facts {
    pub(super) by_value: IndexVec<Value, ValueFacts>,
    pub(super) facts: Vec<Fact>,
}

impl Facts {
    pub(super) fn about(&mut self, value: Value) -> &mut ValueFacts {
        if self.by_value.len() <= value.index() {
            self.by_value.resize(value.index() + 1, ValueFacts::default());
        }
        &mut self.by_value[value]
    }
}
