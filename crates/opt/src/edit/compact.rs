//! Copies what is left of a function into a new body, with its blocks in reverse postorder.
//!
//! Removed instructions stay in the arena of a body, and every side table pays for them. Linear.

use seldag_base::IndexVec;
use seldag_ir::{Block, Body, DebugRecord, DebugRecordKind, DebugValue, Kind, Type, Value};
use smallvec::SmallVec;

use super::editor::{Editor, Stage};
use super::records::constant_in_record;

/// A function without its dead values and blocks.
pub struct Compacted {
    /// The code.
    pub body: Body,
    /// What each value of the editor has become.
    pub values: IndexVec<Value, Option<Value>>,
}

impl Editor<'_> {
    /// Like [`compact`](Self::compact), but a body that an earlier stage has left is not copied if
    /// nothing has changed.
    pub(crate) fn into_body(self) -> Body {
        // A block that only a `blockaddress` names has been emptied, and must be made again.
        let is_whole = self.cfg().reverse_postorder().len() == self.block_count();
        let is_compact = is_whole
            && self.stage != Stage::Early
            && self.version() == 0
            && self.records.is_empty();
        if is_compact { self.body } else { self.compact().body }
    }

    /// The function as it is now.
    pub fn compact(&self) -> Compacted {
        let types: SmallVec<[Type; 8]> = self.parameters().iter().map(|&at| self.ty(at)).collect();
        let mut new = Compacted {
            body: Body::new(&types),
            values: IndexVec::filled(None, self.value_count()),
        };
        let size: usize = self.blocks().map(|block| self.instructions(block).len()).sum();
        new.body.reserve(size);
        for (&old, &parameter) in self.parameters().iter().zip(new.body.parameters()) {
            new.values[old] = Some(parameter);
        }
        let cfg = self.cfg();
        let mut blocks = IndexVec::filled(Body::ENTRY, self.block_count());
        for &block in &cfg.reverse_postorder()[1..] {
            blocks[block] = new.body.add_block();
            new.body.set_address_number(blocks[block], self.address_number(block));
        }
        for &block in cfg.reverse_postorder() {
            new.copy_block(self, block, &blocks);
        }
        for &block in cfg.reverse_postorder() {
            new.complete_block(self, block);
        }
        // A `blockaddress` may still name a block that control cannot reach.
        for block in self.blocks() {
            if self.address_number(block).is_some() && !cfg.is_reachable(block) {
                let stub = new.body.add_block();
                new.body.set_address_number(stub, self.address_number(block));
                new.body.terminate(stub, Kind::Unreachable, &[], &[]);
            }
        }
        new
    }
}

impl Compacted {
    fn operand(&mut self, source: &Body, value: Value) -> Value {
        if let Some(known) = self.values[value] {
            return known;
        }
        assert!(source.is_constant(value), "a value is used where it is not defined");
        let copy = self.body.copy_operand(source, value);
        self.values[value] = Some(copy);
        copy
    }

    fn copy_block(&mut self, source: &Body, block: Block, blocks: &IndexVec<Block, Block>) {
        let mut operands: SmallVec<[Value; 8]> = SmallVec::new();
        for &instruction in source.instructions(block) {
            operands.clear();
            let is_phi = matches!(source.kind(instruction), Kind::Phi);
            for &operand in source.operands(instruction) {
                // The operands of a phi may come later.
                operands.push(if is_phi { operand } else { self.operand(source, operand) });
            }
            let copy = self.body.copy_instruction(source, instruction, &operands);
            if !source.targets(instruction).is_empty() {
                self.body.set_targets(copy, source.targets(instruction));
                for target in self.body.targets_mut(copy) {
                    *target = blocks[*target];
                }
            }
            self.body.push(blocks[block], copy);
            self.values[instruction] = Some(copy);
        }
    }

    /// Fills in what may name later values: the operands of phis, and debug records.
    fn complete_block(&mut self, editor: &Editor, block: Block) {
        for &phi in editor.phis(block) {
            let copy = self.operand(editor, phi);
            for (position, &operand) in editor.operands(phi).iter().enumerate() {
                self.body.operands_mut(copy)[position] = self.operand(editor, operand);
            }
        }
        if editor.records.is_empty() {
            return;
        }
        for &instruction in editor.instructions(block) {
            for record in editor.records.before(instruction) {
                self.copy_record(editor, record, instruction);
            }
        }
    }

    fn copy_record(&mut self, editor: &Editor, record: &DebugRecord, before: Value) {
        let mut copy = DebugRecord { before: self.operand(editor, before), ..record.clone() };
        for value in &mut copy.values {
            let DebugValue::Local(local) = *value else { continue };
            let local = editor.resolve(local);
            *value = if editor.is_constant(local) {
                constant_in_record(editor, local)
            } else {
                self.values[local].map_or(DebugValue::Unknown, DebugValue::Local)
            };
        }
        if copy.kind == DebugRecordKind::Value || !copy.values.contains(&DebugValue::Unknown) {
            self.body.debug_records_mut().push(copy);
        }
    }
}
