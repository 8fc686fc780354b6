//! Gives some predecessors of a block a copy of their own, as jump threading and loop rotation do.
//!
//! Each value of the block then has several definitions. One scan of the function afterwards
//! repairs the uses of all of them.

use rustc_hash::FxHashMap;
use seldag_base::{BitSet, Lists};
use seldag_ir::{Block, DebugRecordKind, DebugValue, FunctionFlags, Kind, Type, Value};
use smallvec::SmallVec;

use super::editor::Editor;
use super::ssa::SsaBuilder;

/// What the values of a block are in a copy of it.
#[derive(Default)]
pub(crate) struct Renaming(FxHashMap<Value, Value>);

impl Renaming {
    pub(crate) fn get(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    pub(crate) fn insert(&mut self, original: Value, copy: Value) {
        self.0.insert(original, copy);
    }

    /// Copies an instruction and its debug records. The copy is in no block yet.
    pub(crate) fn copy(&mut self, editor: &mut Editor, original: Value) -> Value {
        let operands: SmallVec<[Value; 4]> =
            editor.operands(original).iter().map(|&operand| self.get(operand)).collect();
        let copy = editor.body.duplicate(original, &operands);
        for mut record in editor.records.before(original).to_vec() {
            for value in &mut record.values {
                if let DebugValue::Local(local) = value {
                    *local = self.get(editor.resolve(*local));
                }
            }
            if record.kind == DebugRecordKind::Value {
                editor.records.add(copy, record);
            }
        }
        self.insert(original, copy);
        copy
    }
}

/// Whether there may be two of an instruction.
pub(crate) fn can_duplicate(editor: &Editor, instruction: Value) -> bool {
    let unique = FunctionFlags::NO_DUPLICATE
        | FunctionFlags::CONVERGENT
        | FunctionFlags::RETURNS_TWICE
        | FunctionFlags::NO_MERGE;
    let kind = editor.kind(instruction);
    let is_assembly = |callee| matches!(editor.kind(callee), Kind::InlineAsm { .. });
    !matches!(kind, Kind::Alloca { .. } | Kind::LandingPad { .. })
        && editor.ty(instruction) != Type::TOKEN
        && !editor.callee(instruction).is_some_and(is_assembly)
        && !kind.call().is_some_and(|call| editor.call_site(call).flags.intersects(unique))
}

/// An operand that names a value of a duplicated block from outside it.
#[derive(Clone, Copy)]
struct OuterUse {
    user: Value,
    position: usize,
    block: Block,
}

/// The copies that have been made, until [`repair`](Self::repair) has been called.
#[derive(Default)]
pub(crate) struct Duplicator {
    /// Each original value, with a copy of its block and what it is there.
    copies: Vec<(Value, (Block, Value))>,
}

impl Duplicator {
    /// Leads `predecessors` to a copy of `block`. That jumps to `destination`, if one is given.
    pub(crate) fn duplicate(
        &mut self,
        editor: &mut Editor,
        block: Block,
        predecessors: &[Block],
        destination: Option<Block>,
    ) -> Block {
        let copy = editor.body.add_block();
        let mut renaming = Renaming::default();
        for original in editor.instructions(block).to_vec() {
            if editor.kind(original) == Kind::Phi {
                renaming.insert(original, copy_phi(editor, original, copy, predecessors));
            } else {
                let instruction = renaming.copy(editor, original);
                editor.body.push(copy, instruction);
            }
            if editor.ty(original) != Type::VOID {
                self.copies.push((original, (copy, renaming.get(original))));
            }
        }
        let terminator = editor.terminator(copy);
        let successors = editor.successors(block).to_vec();
        match destination {
            Some(destination) => editor.jump_instead(terminator, destination),
            None => editor.body.set_targets(terminator, &successors),
        }
        for successor in editor.successors(copy).to_vec() {
            for phi in editor.phis(successor).to_vec() {
                let value = editor.incoming_from(phi, block);
                editor.set_incoming(phi, copy, renaming.get(value));
            }
        }
        for &from in predecessors {
            editor.redirect(from, block, copy);
        }
        copy
    }

    /// Makes each use of a duplicated value name the definition that reaches it.
    pub(crate) fn repair(self, editor: &mut Editor) {
        editor.commit();
        if self.copies.is_empty() {
            return;
        }
        let mut originals = BitSet::new(editor.value_count());
        for &(original, _) in &self.copies {
            originals.insert(original);
        }
        let copies = Lists::group(editor.value_count(), &self.copies);
        let uses = outer_uses(editor, &originals);
        let mentions = outer_records(editor, &originals);
        let cfg = editor.cfg();
        let mut ssa = SsaBuilder::new(cfg.clone());
        for original in originals.iter() {
            if uses[original].is_empty() && !mentions.contains_key(&original) {
                continue;
            }
            let home = editor.block_of(original).expect("it is an instruction");
            let mut definitions = copies[original].to_vec();
            definitions.push((home, original));
            definitions.retain(|&(block, _)| cfg.is_reachable(block));
            let blocks = definitions.iter().map(|&(block, _)| block);
            let top = blocks.reduce(|first, second| cfg.dominators().common(first, second));
            let Some(top) = top else { continue };
            ssa.begin(editor.ty(original), &definitions, top);
            for &OuterUse { user, position, block } in &uses[original] {
                editor.body.operands_mut(user)[position] = if editor.kind(user) == Kind::Phi {
                    ssa.at_exit(editor, block)
                } else {
                    ssa.at_entry(editor, block)
                };
            }
            ssa.end(editor);
            for &(instruction, block) in mentions.get(&original).into_iter().flatten() {
                let known =
                    ssa.known_at_entry(block).map_or(DebugValue::Unknown, DebugValue::Local);
                for record in editor.records.before_mut(instruction) {
                    for value in &mut record.values {
                        if *value == DebugValue::Local(original) {
                            *value = known.clone();
                        }
                    }
                }
            }
        }
        ssa.finish(editor);
    }
}

/// The part of a phi that comes from `predecessors`. Unless that is one constant, it is a phi in
/// `copy`, since its operands may have to be repaired themselves.
fn copy_phi(editor: &mut Editor, phi: Value, copy: Block, predecessors: &[Block]) -> Value {
    let mut values: SmallVec<[Value; 4]> = SmallVec::new();
    for &from in predecessors {
        values.push(editor.incoming_from(phi, from));
    }
    if editor.is_constant(values[0]) && values.iter().all(|&value| value == values[0]) {
        return values[0];
    }
    let ty = editor.ty(phi);
    let part = editor.body.append(copy, Kind::Phi, ty, &[]);
    for (&from, &value) in predecessors.iter().zip(&values) {
        editor.set_incoming(part, from, value);
    }
    part
}

/// A phi uses its operand at the end of the block that it comes from.
fn outer_uses(editor: &Editor, originals: &BitSet<Value>) -> Lists<Value, OuterUse> {
    let mut uses = Vec::new();
    for home in editor.blocks() {
        for &user in editor.instructions(home) {
            for (position, &operand) in editor.operands(user).iter().enumerate() {
                if !originals.contains(operand) {
                    continue;
                }
                let is_phi = editor.kind(user) == Kind::Phi;
                let block = if is_phi { editor.targets(user)[position] } else { home };
                if editor.block_of(operand) != Some(block) {
                    uses.push((operand, OuterUse { user, position, block }));
                }
            }
        }
    }
    Lists::group(editor.value_count(), &uses)
}

/// For each of `originals`, the instructions of other blocks whose debug records name it.
fn outer_records(
    editor: &mut Editor,
    originals: &BitSet<Value>,
) -> FxHashMap<Value, Vec<(Value, Block)>> {
    let mut mentions: FxHashMap<Value, Vec<_>> = FxHashMap::default();
    if editor.records.is_empty() {
        return mentions;
    }
    for block in editor.blocks() {
        for instruction in editor.instructions(block).to_vec() {
            let mut records = editor.records.take(instruction);
            for value in records.iter_mut().flat_map(|record| &mut record.values) {
                let DebugValue::Local(local) = value else { continue };
                *local = editor.resolve(*local);
                if originals.contains(*local) && editor.block_of(*local) != Some(block) {
                    mentions.entry(*local).or_default().push((instruction, block));
                }
            }
            editor.records.prepend(instruction, records);
        }
    }
    mentions
}
