//! Keeps debug records in their places while instructions come and go.
//!
//! Records stand beside the code, by the instruction that they precede, so that they change no
//! decision. Where a pass cannot say what a variable holds, the variable becomes unknown.

use rustc_hash::FxHashMap;
use seldag_base::BitSet;
use seldag_ir::{Body, DebugRecord, DebugRecordKind, DebugValue, Kind, Module, Node, Value};
use smallvec::smallvec;

/// The records of a function. Their own `before` is out of date.
#[derive(Default)]
pub(crate) struct Records {
    by_instruction: FxHashMap<Value, Vec<DebugRecord>>,
}

impl Records {
    pub(super) fn take_from(body: &mut Body) -> Self {
        let mut records = Self::default();
        let all = std::mem::take(body.debug_records_mut());
        // Assignment tracking ties records to stores, which no pass here keeps up.
        if all.iter().all(|record| record.assignment.is_none()) {
            for record in all {
                records.add(record.before, record);
            }
        }
        records
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_instruction.is_empty()
    }

    pub(crate) fn before(&self, instruction: Value) -> &[DebugRecord] {
        self.by_instruction.get(&instruction).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn before_mut(&mut self, instruction: Value) -> &mut [DebugRecord] {
        self.by_instruction.get_mut(&instruction).map_or(&mut [], Vec::as_mut_slice)
    }

    pub(crate) fn take(&mut self, instruction: Value) -> Vec<DebugRecord> {
        self.by_instruction.remove(&instruction).unwrap_or_default()
    }

    /// Each local value that a record names.
    pub(super) fn locals_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let values =
            self.by_instruction.values_mut().flatten().flat_map(|record| &mut record.values);
        values.filter_map(
            |value| if let DebugValue::Local(local) = value { Some(local) } else { None },
        )
    }

    /// Adds a record after the others that precede `instruction`.
    pub(crate) fn add(&mut self, instruction: Value, record: DebugRecord) {
        self.by_instruction.entry(instruction).or_default().push(record);
    }

    /// Adds records ahead of the others that precede `instruction`.
    pub(crate) fn prepend(&mut self, instruction: Value, mut records: Vec<DebugRecord>) {
        if !records.is_empty() {
            records.extend(self.take(instruction));
            self.by_instruction.insert(instruction, records);
        }
    }

    /// Moves the records of the removed instructions of a block to the next that stays.
    pub(super) fn pass_on(&mut self, instructions: &[Value], removed: &BitSet<Value>) {
        if self.is_empty() {
            return;
        }
        let mut carried = Vec::new();
        for &instruction in instructions {
            if removed.contains(instruction) {
                carried.extend(self.take(instruction));
            } else {
                self.prepend(instruction, std::mem::take(&mut carried));
            }
        }
    }

    /// Moves the records of instructions that no longer run only when they should to `to`, where
    /// they say that their variables are unknown.
    pub(crate) fn blur(&mut self, instructions: &[Value], to: Value) {
        if self.is_empty() {
            return;
        }
        let mut moved: Vec<DebugRecord> = Vec::new();
        for &instruction in instructions {
            moved.extend(self.take(instruction));
        }
        for record in &mut moved {
            if record.kind == DebugRecordKind::Value {
                record.values.fill(DebugValue::Unknown);
            }
        }
        self.prepend(to, moved);
    }
}

/// The record that gives a declared variable a value.
pub(crate) fn assignment(declaration: &DebugRecord, value: Value) -> DebugRecord {
    DebugRecord {
        kind: DebugRecordKind::Value,
        values: smallvec![DebugValue::Local(value)],
        ..declaration.clone()
    }
}

/// How a record names a constant.
pub(crate) fn constant_in_record(body: &Body, constant: Value) -> DebugValue {
    match body.kind(constant) {
        Kind::Global(global) => DebugValue::Global(global),
        Kind::Zero if body.ty(constant).is_pointer() => {
            DebugValue::Bits(seldag_base::WideInt::zero(64))
        }
        _ => body.as_bits(constant).map_or(DebugValue::Unknown, DebugValue::Bits),
    }
}

/// The operators and arguments of a `DIExpression`.
pub(crate) fn expression_numbers(module: &Module, expression: Node) -> Option<Vec<u64>> {
    let operands = module.node(expression).ok()?.operands;
    operands.iter().map(|operand| Some(operand.as_number()? as u64)).collect()
}
