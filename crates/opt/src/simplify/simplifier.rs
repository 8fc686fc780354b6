//! The state of the simplifier, its value numbering, and the way that rules make instructions.
//!
//! A rule is a method that gives a simpler value for an instruction, or nothing. What it makes is
//! simplified and numbered in turn, to a bounded depth.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use seldag_base::Cfg;
use seldag_ir::{BinaryOp, Block, Body, CastOp, Flags, IntPredicate, Kind, Origin, Type, Value};

use super::fact_table::Facts;
use crate::analysis::effects::is_pure;
use crate::analysis::fold::{self, evaluate};
use crate::analysis::known::{attributes, is_undefined};
use crate::edit::editor::Editor;

/// How many rules may wait for the result of another.
const MAX_DEPTH: u32 = 8;

pub(super) struct Simplifier<'b, 'a> {
    pub(super) editor: &'b mut Editor<'a>,
    /// The graph as it was before any branch was folded.
    pub(super) cfg: Arc<Cfg<Block>>,
    pub(super) facts: Facts,
    pub(super) block: Block,
    /// The instructions of `block` so far.
    pub(super) output: Vec<Value>,
    /// Where the instruction came from that is being simplified.
    pub(super) origin: Origin,
    /// The latest pure instruction of each form, with its hash.
    numbers: HashTable<(u32, Value)>,
    /// The constants `false` and `true`, which every branch asks for.
    truths: [Option<Value>; 2],
    depth: u32,
}

impl<'a> std::ops::Deref for Simplifier<'_, 'a> {
    type Target = Editor<'a>;

    fn deref(&self) -> &Editor<'a> {
        self.editor
    }
}

impl<'b, 'a> Simplifier<'b, 'a> {
    pub(super) fn new(editor: &'b mut Editor<'a>) -> Self {
        Self {
            cfg: editor.cfg(),
            facts: Facts::default(),
            block: Body::ENTRY,
            output: Vec::new(),
            origin: Origin::default(),
            // About every other value is a pure instruction.
            numbers: HashTable::with_capacity(editor.value_count() / 2),
            truths: [None; 2],
            depth: 0,
            editor,
        }
    }

    /// A value that can stand for an instruction of the current block.
    pub(super) fn simplify(&mut self, instruction: Value) -> Option<Value> {
        if !is_pure(self, instruction) {
            return None;
        }
        if matches!(self.kind(instruction), Kind::Binary(_) | Kind::ICmp(_)) {
            self.define_operands(instruction);
        }
        if let Some(number) = evaluate(self, instruction, |_| None) {
            return Some(self.number(self.ty(instruction), number));
        }
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            let simpler = self.apply_rules(instruction);
            self.depth -= 1;
            if simpler.is_some() {
                return simpler;
            }
        }
        self.earlier_equal(instruction)
    }

    fn apply_rules(&mut self, instruction: Value) -> Option<Value> {
        match self.kind(instruction) {
            Kind::Binary(op) => self.arithmetic(instruction, op),
            Kind::Cast(op) => self.conversion(instruction, op),
            Kind::ICmp(predicate) => self.comparison(instruction, predicate),
            Kind::GetElementPtr(_) => self.address(instruction),
            Kind::Select => self.choice(instruction),
            Kind::Freeze => self.freeze(instruction),
            Kind::ExtractValue => self.extraction(instruction),
            Kind::InsertValue => self.insertion(instruction),
            Kind::Intrinsic(intrinsic, _) => self.intrinsic(instruction, intrinsic),
            _ => None,
        }
    }

    /// Value numbering. Blocks come in preorder of the dominator tree, so an entry that does not
    /// dominate this one will dominate no later one.
    fn earlier_equal(&mut self, instruction: Value) -> Option<Value> {
        let editor = &*self.editor;
        let hash = hash_of(editor, instruction);
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same =
            |entry: &(u32, Value)| entry.0 == hash && are_equal(editor, entry.1, instruction);
        let Some(entry) = self.numbers.find_mut(spread(hash), is_same) else {
            self.numbers.insert_unique(spread(hash), (hash, instruction), |entry| spread(entry.0));
            return None;
        };
        let earlier = entry.1;
        // One that has no block yet is in the current one.
        let home = editor.block_of(earlier).unwrap_or(self.block);
        if home != self.block && !self.cfg.dominators().dominates(home, self.block) {
            entry.1 = instruction;
            return None;
        }
        // It must not be poison where this one is not.
        let flags = editor.flags(earlier) & editor.flags(instruction);
        self.editor.body.set_flags(earlier, flags);
        Some(earlier)
    }

    /// The value of a new instruction, which stands before the one that is being simplified.
    pub(super) fn build(
        &mut self,
        kind: Kind,
        ty: Type,
        operands: &[Value],
        flags: Flags,
    ) -> Value {
        let instruction = self.editor.body.create(kind, ty, operands);
        self.editor.body.set_flags(instruction, flags);
        self.admit(instruction)
    }

    /// The same for an instruction that has been made, and is in no block.
    pub(super) fn admit(&mut self, instruction: Value) -> Value {
        self.editor.body.set_origin(instruction, self.origin);
        self.simplify(instruction).unwrap_or_else(|| {
            self.output.push(instruction);
            instruction
        })
    }

    /// A constant, cut to its type.
    pub(super) fn number(&mut self, ty: Type, number: u64) -> Value {
        self.editor.body.int(ty, number as i64)
    }

    pub(super) fn truth(&mut self, truth: bool) -> Value {
        *self.truths[usize::from(truth)]
            .get_or_insert_with(|| self.editor.body.int(Type::I1, truth.into()))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.build(Kind::Binary(op), self.ty(left), &[left, right], Flags::empty())
    }

    pub(super) fn with_constant(&mut self, op: BinaryOp, left: Value, right: u64) -> Value {
        self.flagged(op, left, right, Flags::empty())
    }

    pub(super) fn flagged(&mut self, op: BinaryOp, left: Value, right: u64, flags: Flags) -> Value {
        let right = self.number(self.ty(left), right);
        self.build(Kind::Binary(op), self.ty(left), &[left, right], flags)
    }

    pub(super) fn not(&mut self, condition: Value) -> Value {
        self.with_constant(BinaryOp::Xor, condition, 1)
    }

    /// The value itself, if it has that type.
    pub(super) fn cast(&mut self, op: CastOp, ty: Type, value: Value) -> Value {
        if self.ty(value) == ty {
            return value;
        }
        self.build(Kind::Cast(op), ty, &[value], Flags::empty())
    }

    /// Truncates an integer, or extends it by `extension`.
    pub(super) fn resize(&mut self, extension: CastOp, ty: Type, value: Value) -> Value {
        let is_narrower = ty.int_bits() < self.ty(value).int_bits();
        self.cast(if is_narrower { CastOp::Trunc } else { extension }, ty, value)
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.build(Kind::ICmp(predicate), Type::I1, &[left, right], Flags::empty())
    }

    pub(super) fn compare_with(
        &mut self,
        predicate: IntPredicate,
        left: Value,
        right: u64,
    ) -> Value {
        let right = self.number(self.ty(left), right);
        self.compare(predicate, left, right)
    }

    pub(super) fn select(&mut self, condition: Value, first: Value, second: Value) -> Value {
        self.build(Kind::Select, self.ty(first), &[condition, first, second], Flags::empty())
    }

    pub(super) fn constant(&self, value: Value) -> Option<u64> {
        fold::constant(self, value)
    }

    /// The operands of `value`, if it is this operation.
    pub(super) fn as_binary(&self, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
        matches!(self.kind(value), Kind::Binary(own) if own == op)
            .then(|| (self.operand(value, 0), self.operand(value, 1)))
    }

    /// The same, if the second is a constant.
    pub(super) fn as_with_constant(&self, value: Value, op: BinaryOp) -> Option<(Value, u64)> {
        let (left, right) = self.as_binary(value, op)?;
        Some((left, self.constant(right)?))
    }

    pub(super) fn as_cast(&self, value: Value, op: CastOp) -> Option<Value> {
        if matches!(self.kind(value), Kind::Cast(own) if own == op) {
            Some(self.operand(value, 0))
        } else {
            None
        }
    }

    pub(super) fn has(&self, value: Value, flags: Flags) -> bool {
        self.flags(value).contains(flags)
    }

    /// Zero refines both `undef` and `poison`, so arithmetic needs no rules for them.
    fn define_operands(&mut self, instruction: Value) {
        for position in 0..self.operands(instruction).len() {
            let operand = self.operand(instruction, position);
            if is_undefined(self, operand) {
                let ty = self.ty(operand);
                let zero = self.editor.body.zero(ty);
                self.editor.body.operands_mut(instruction)[position] = zero;
            }
        }
    }
}

fn hash_of(body: &Body, instruction: Value) -> u32 {
    let mut hasher = FxHasher::default();
    match body.kind(instruction) {
        Kind::Binary(op) => op.hash(&mut hasher),
        Kind::ICmp(predicate) => predicate.hash(&mut hasher),
        Kind::ExtractValue => body.indices(instruction).hash(&mut hasher),
        _ => {}
    }
    for &operand in body.operands(instruction) {
        hasher.write_u32(operand.index() as u32);
    }
    hasher.finish() as u32
}

fn are_equal(editor: &Editor, first: Value, second: Value) -> bool {
    if editor.operands(first) != editor.operands(second) || editor.ty(first) != editor.ty(second) {
        return false;
    }
    let name = |call| editor.call_site(call).name.map(|name| editor.bytes(name));
    match (editor.kind(first), editor.kind(second)) {
        (Kind::Intrinsic(_, one), Kind::Intrinsic(_, other)) => name(one) == name(other),
        (Kind::Call(_), Kind::Call(_)) => {
            let stated = attributes(editor, first);
            stated == attributes(editor, second)
                && !stated.flags.contains(seldag_ir::ParameterFlags::NO_ALIAS)
        }
        (Kind::Select, Kind::Select) => true,
        (one, other) => one == other && editor.indices(first) == editor.indices(second),
    }
}
