//! The legal types, and what becomes of each operation.

use seldag_base::Align;
use seldag_dag::{
    Action, Assignment, F32, F64, I32, I64, Operation, Part, Selected, Selector, TargetLowering,
    Value, ValueType,
};
use seldag_machine::{PhysicalRegister, RegisterClass, Tables};

use crate::isa::descriptions;
use crate::isa::registers::{GENERAL, RSP, XMM};
use crate::isa::subtarget::Subtarget;
use crate::lower::abi;
use crate::select;

pub struct Lowering {
    subtarget: Subtarget,
}

impl Lowering {
    pub fn new(subtarget: Subtarget) -> Self {
        Self { subtarget }
    }
}

impl TargetLowering for Lowering {
    fn tables(&self) -> &'static Tables {
        descriptions::tables(self.subtarget)
    }

    fn legal_types(&self) -> &[(ValueType, RegisterClass)] {
        &[(I64, GENERAL), (I32, GENERAL), (F32, XMM), (F64, XMM)]
    }

    fn stack_pointer(&self) -> PhysicalRegister {
        RSP
    }

    fn stack_align(&self) -> Align {
        Align::of(16)
    }

    fn action(&self, operation: Operation) -> Action {
        operation.usual_action()
    }

    fn assign_arguments(&self, parts: &[Part]) -> Assignment {
        abi::assign_arguments(parts, self.subtarget)
    }

    fn assign_results(&self, parts: &[Part]) -> Option<Vec<PhysicalRegister>> {
        abi::assign_results(parts, self.subtarget)
    }

    fn select(&self, selector: &Selector, node: Value) -> Option<Selected> {
        select::select(selector, node, self.subtarget)
    }
}
