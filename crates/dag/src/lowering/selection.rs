//! What instruction selection keeps while it runs, and what a target's patterns give it.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;
use seldag_base::IndexVec;
use seldag_machine::{InstructionData, Operand, VirtualRegister};
use seldag_object::Label;

use crate::graph::builder::NodeBuilder;
use crate::graph::dag::{Dag, Value};
use crate::graph::sweep::Sweep;

/// What a pattern gave.
#[derive(Clone, Copy, Debug)]
pub struct Selected {
    pub(crate) result: Operand,
}

/// The progress of selection in one function.
pub(crate) struct SelectionState {
    pub sweep: Sweep,
    /// The register of each value that an instruction has asked for.
    pub registers: RefCell<IndexVec<Value, Option<VirtualRegister>>>,
    /// The instructions for the current node, in order.
    pub emitted: RefCell<Vec<InstructionData>>,
    /// The label of each entry of the constant pool.
    pub pool: RefCell<FxHashMap<Vec<u8>, Label>>,
    pub has_freezes: Cell<bool>,
}

impl SelectionState {
    pub fn new(builder: &NodeBuilder, dag: &Dag) -> Self {
        Self {
            sweep: Sweep::of_uses(builder, dag),
            registers: IndexVec::filled(None, dag.value_count()).into(),
            emitted: RefCell::default(),
            pool: RefCell::default(),
            has_freezes: Cell::new(false),
        }
    }
}
