//! Finds the stack slots of the variables that debug records declare. The code does not depend on those records.

use rustc_hash::FxHashMap;
use seldag_base::Align;
use seldag_ir::{self as ir, DebugRecordKind, DebugValue};
use seldag_machine::{Goal, Slot, SlotKind};

use super::Translator;
use crate::{Opcode, Value};

/// How a debugger finds what a pointer points to.
#[derive(Clone, Copy, Debug)]
pub enum Home {
    In(Slot),
    /// The slot holds the pointer.
    Behind(Slot),
}

/// By the pointer that a `#dbg_declare` names.
pub type Homes = FxHashMap<ir::Value, Home>;

impl Translator<'_> {
    /// Unoptimised code leaves the address of a dynamic `alloca` where a debugger can find it, with or without `-g`.
    pub(super) fn keep_address(&mut self, alloca: ir::Value, address: Value) {
        let (b, pointer) = (self.b, self.b.pointer_type());
        if b.goal() == Goal::CompileTime {
            let size = u64::from(pointer.bytes());
            let slot = b.function().frame.add_slot(SlotKind::Local, size, Align::of(size));
            let place = self.word_at(b.unfolded(Opcode::FrameIndex(slot), &[pointer], &[]));
            self.chain = b.store(self.root(), address, place);
            self.address_slots.insert(alloca, slot);
        }
    }

    pub(super) fn homes(&self) -> Homes {
        let declarations = self.body.debug_records().iter().filter(|record| record.kind == DebugRecordKind::Declare);
        let homes = declarations.filter_map(|record| {
            let [DebugValue::Local(pointer)] = record.values[..] else { return None };
            match self.b.opcode(self.values[pointer]?) {
                Opcode::FrameIndex(slot) => Some((pointer, Home::In(slot))),
                _ => Some((pointer, Home::Behind(*self.address_slots.get(&pointer)?))),
            }
        });
        homes.collect()
    }
}
