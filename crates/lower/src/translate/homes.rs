//! Finds the stack slots of the variables that debug records declare. The code does not depend on
//! those records.

use rustc_hash::FxHashMap;
use seldag_base::{Align, BitSet};
use seldag_dag::{Opcode, Value};
use seldag_ir::{self as ir, DebugRecordKind, DebugValue, Kind};
use seldag_machine::{Goal, Slot, SlotKind};

use crate::translate::translator::Translator;

/// How a debugger finds what a pointer points to.
#[derive(Clone, Copy, Debug)]
pub enum Home {
    /// The variable is this slot.
    In(Slot),
    /// The slot holds the pointer.
    Behind(Slot),
}

/// By the pointer that a `#dbg_declare` names, or that a `#dbg_assign` is linked to.
pub type Homes = FxHashMap<ir::Value, Home>;

impl Translator<'_> {
    /// In unoptimised code, saves each pointer parameter that a debugger may need. A result that is
    /// built in place, and Rust's large arguments, are variables declared at such a parameter. One
    /// that is only stored, as all of C's are, has a slot already.
    pub(super) fn keep_pointer_parameters(&mut self) {
        if self.b.goal() != Goal::CompileTime {
            return;
        }
        let body = self.body;
        let mut used = BitSet::new(self.body.value_count());
        let pointers =
            || body.parameters().iter().filter(|&&parameter| body.ty(parameter).is_pointer());
        let mut unused = pointers().count();
        for &instruction in body.blocks().flat_map(|block| body.instructions(block)) {
            if unused == 0 {
                break;
            }
            let operands = match body.kind(instruction) {
                Kind::Store(_) => &body.operands(instruction)[1..],
                _ => body.operands(instruction),
            };
            for &operand in operands {
                let is_pointer = matches!(body.kind(operand), Kind::Parameter(_))
                    && body.ty(operand).is_pointer();
                if is_pointer && used.insert(operand) {
                    unused -= 1;
                }
            }
        }
        for &parameter in pointers().filter(|&&parameter| used.contains(parameter)) {
            if let Some(address) = self.values[parameter]
                && !matches!(self.b.opcode(address), Opcode::FrameIndex(_))
            {
                self.keep_address(parameter, address);
            }
        }
    }

    /// Unoptimised code leaves the address of a possible variable where a debugger can find it,
    /// with or without `-g`.
    pub(super) fn keep_address(&mut self, value: ir::Value, address: Value) {
        let b = self.b;
        let pointer = b.pointer_type();
        if b.goal() == Goal::CompileTime {
            let size = u64::from(pointer.bytes());
            let slot = b.function().frame.add_slot(SlotKind::Local, size, Align::of(size));
            let place = self.word_at(b.unfolded(Opcode::FrameIndex(slot), &[pointer], &[]));
            self.chain = b.store(self.root(), address, place);
            self.address_slots.insert(value, slot);
        }
    }

    /// Where each declared variable is.
    pub(super) fn homes(&self) -> Homes {
        let mut homes = Homes::default();
        let records = self.body.debug_records().iter();
        let declared = records.filter_map(|record| match (record.kind, &record.values[..]) {
            (DebugRecordKind::Declare, &[DebugValue::Local(pointer)]) => Some(pointer),
            _ => None,
        });
        let assigned = self.body.assignments().iter().map(|&(instruction, _)| instruction);
        for pointer in declared.chain(assigned) {
            let Some(address) = self.values[pointer] else { continue };
            if let Opcode::FrameIndex(slot) = self.b.opcode(address) {
                homes.insert(pointer, Home::In(slot));
            } else if let Some(&slot) = self.address_slots.get(&pointer) {
                homes.insert(pointer, Home::Behind(slot));
            }
        }
        homes
    }
}
