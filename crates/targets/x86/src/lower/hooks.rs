//! The legal types, and what becomes of each operation.

use seldag_base::{Align, MemRef};
use seldag_dag::*;
use seldag_machine::{PhysicalRegister, RegisterClass, Tables};

use crate::isa::descriptions;
use crate::isa::registers::{GENERAL, RAX, RDX, RSP, XMM};
use crate::isa::subtarget::{Features, Subtarget};
use crate::lower::{abi, constraints, scalar};
use crate::select::{self, nodes::NODES};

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
        // Vectors: the action for an operation that gives or takes one.
        if operation.result.is_vector() || operation.operand.is_vector() {
            return operation.usual_action();
        }
        scalar::action(self.subtarget, operation)
    }

    fn lower(&self, b: &Builder, node: Value) -> Option<Values> {
        let operation = Operation::of(&b.dag(), node);
        // Vectors: the lowering of such an operation.
        if operation.result.is_vector() || operation.operand.is_vector() {
            return None;
        }
        scalar::lower(b, node)
    }

    fn nodes(&self) -> &'static [Declaration] {
        NODES
    }

    fn exception_registers(&self) -> Option<[PhysicalRegister; 2]> {
        Some([RAX, RDX])
    }

    fn atomics(&self) -> Option<Atomics> {
        Some(Atomics::CompareExchange(1..=if self.subtarget.has(Features::CX16) { 16 } else { 8 }))
    }

    fn allows_access(&self, _: &MemRef) -> bool {
        true
    }

    fn is_legal_addressing(&self, mode: AddressingMode, _size: u32) -> bool {
        matches!(mode.scale, 0 | 1 | 2 | 4 | 8) && i32::try_from(mode.offset).is_ok()
    }

    /// Any of 32 bits is legal, but one of 8 is shorter.
    fn is_legal_compare_immediate(&self, _: Condition, _: ValueType, immediate: i64) -> bool {
        i8::try_from(immediate).is_ok()
    }

    fn assign_arguments(&self, parts: &[Part]) -> Assignment {
        abi::assign_arguments(parts, self.subtarget)
    }

    fn assign_results(&self, parts: &[Part]) -> Option<Vec<PhysicalRegister>> {
        abi::assign_results(parts, self.subtarget)
    }

    fn register_named(&self, name: &str) -> Option<PhysicalRegister> {
        constraints::register_named(name)
    }

    fn clobbered_register(&self, name: &str) -> Option<PhysicalRegister> {
        constraints::clobbered_register(name)
    }

    fn flag_output(&self, name: &str, number: usize) -> Option<String> {
        constraints::flag_output(name, number)
    }

    fn constraint_register(&self, letter: char) -> Option<&'static str> {
        constraints::constraint_register(letter)
    }

    fn constraint(&self, letter: char) -> Option<Constraint> {
        constraints::constraint(letter)
    }

    fn long_constraint(&self, letters: &str) -> Option<Constraint> {
        constraints::long_constraint(letters)
    }

    fn select(&self, selector: &Selector, node: Value) -> Option<Selected> {
        select::select(selector, node, self.subtarget)
    }
}
