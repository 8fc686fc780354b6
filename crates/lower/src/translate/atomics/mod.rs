//! Atomic accesses of every width.
//!
//! ```text
//! old = atomicrmw add p, x     =>     again: old = load_linked p
//!                                            ok = store_conditional (old + x), p
//!                                            if !ok goto again
//! ```
//!
//! What the target can load-link becomes such a loop, on the containing word if it is narrower than
//! that. Anything wider or misaligned [calls the runtime](runtime). On a target that has a
//! compare-and-exchange, a plain load and that stand in for the linked pair, and the simplest
//! updates need no loop.

mod runtime;

use std::ops::RangeInclusive;

use seldag_base::{Base, MemRef, Ordering};
use seldag_dag::Condition::{Eq, Ne, UGe, UGt};
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{
    Action, Atomics, ByteOrder, I1, MathFunction, Opcode, Operation, Place, Reduction, Update,
    Value, ValueType, Values,
};
use seldag_ir::{self as ir, Access, AtomicOp};

use crate::translate::control::Successor;
use crate::translate::translator::Translator;

/// How likely a loop is to succeed each time round.
const UNCONTENDED: f32 = 0.97;

/// The linkable word around a value, and where in it the value lies.
struct AtomicWord {
    address: Value,
    ty: ValueType,
    shift: Value,
    ordering: Ordering,
}

impl Translator<'_> {
    /// Whether loading or storing `value` takes the runtime's help.
    pub(super) fn needs_lock(&self, value: ir::Value, access: Access) -> bool {
        access.ordering != Ordering::NotAtomic
            && !self.is_lock_free(self.value_type(self.body.ty(value)), access)
    }

    fn atomic_sizes(&self) -> Option<RangeInclusive<u32>> {
        self.b.target.atomics().map(Atomics::sizes)
    }

    fn has_compare_exchange(&self) -> bool {
        matches!(self.b.target.atomics(), Some(Atomics::CompareExchange(_)))
    }

    /// Whether instructions can access a value of `ty` atomically.
    fn is_lock_free(&self, ty: ValueType, access: Access) -> bool {
        let fits = self.atomic_sizes().is_some_and(|sizes| ty.bytes() <= *sizes.end());
        fits && ty.bytes().is_power_of_two() && access.align.bytes() >= ty.bytes().into()
    }

    pub(super) fn compare_exchange(
        &mut self,
        instruction: ir::Value,
        access: Access,
        failure: Ordering,
    ) {
        let [address, expected, replacement] = self.operands(instruction);
        let outcome = self.exchange_if_equal(address, expected, replacement, access, failure);
        self.define_fields(instruction, Values::from_slice(&outcome));
    }

    pub(super) fn read_modify_write(
        &mut self,
        instruction: ir::Value,
        operation: AtomicOp,
        access: Access,
    ) {
        let b = self.b;
        let [address, operand] = self.operands(instruction);
        let ty = b.ty(operand);
        let bits = ValueType::integer(b.ty(operand).bits());
        let old = if self.is_lock_free(ty, access) {
            self.update_at_once(operation, address, operand, access)
        } else {
            self.locked_update(operation, address, operand, access)
        };
        if let Some(old) = old {
            return self.define(instruction, old);
        }
        let change = |this: &Self, old| {
            b.bitcast(this.modified(operation, b.bitcast(old, ty), operand), bits)
        };
        // Float arithmetic may call the runtime, and a call could break the link.
        let mut word = None;
        if self.is_lock_free(ty, access) && !operation.is_float() {
            word = Some(self.word_around(address, bits, access.ordering));
        }
        let again = self.add_block();
        let done = self.add_block();
        self.go_to(Successor::Added(again));
        self.start_block(again);
        let [old, succeeded] = match word {
            Some(word) => {
                let (linked, old) = self.load_linked(&word, bits, Ordering::Monotonic);
                [old, self.store_conditional(&word, linked, old, change(self, old))]
            }
            None => {
                let guess = MemRef {
                    is_volatile: true,
                    ..MemRef::new(Base::Unknown, None, ty.bytes(), access.align)
                };
                let old = self.read(bits, Place { address, access: guess });
                self.exchange_if_equal(address, old, change(self, old), access, Ordering::Monotonic)
            }
        };
        self.branch(succeeded, Successor::Added(done), Successor::Added(again), UNCONTENDED);
        self.start_block(done);
        self.define(instruction, b.bitcast(old, ty));
    }

    /// Whether the target takes `opcode`, a `CompareExchange` or an `AtomicUpdate`, on a value of
    /// `ty` as it is. It must lower one that is narrower than its words itself.
    fn has_atomic_node(&self, opcode: Opcode, ty: ValueType, access: Access) -> bool {
        if !self.has_compare_exchange() || !self.is_lock_free(ty, access) {
            return false;
        }
        let is_word = self.atomic_sizes().is_some_and(|sizes| ty.bytes() >= *sizes.start());
        match self.b.target.action(Operation::new(opcode, ValueType::integer(ty.bits()))) {
            Action::Legal => is_word,
            action => action == Action::Custom,
        }
    }

    /// The old value, if one node makes the change.
    fn update_at_once(
        &mut self,
        operation: AtomicOp,
        address: Value,
        operand: Value,
        access: Access,
    ) -> Option<Value> {
        let b = self.b;
        let ty = b.ty(operand);
        let update = match operation {
            AtomicOp::Xchg => Update::Exchange,
            AtomicOp::Add | AtomicOp::Sub => Update::Combine(Reduction::Add),
            AtomicOp::And => Update::Combine(Reduction::And),
            AtomicOp::Or => Update::Combine(Reduction::Or),
            AtomicOp::Xor => Update::Combine(Reduction::Xor),
            AtomicOp::Max => Update::Combine(Reduction::Max(Signed)),
            AtomicOp::Min => Update::Combine(Reduction::Min(Signed)),
            AtomicOp::UMax => Update::Combine(Reduction::Max(Unsigned)),
            AtomicOp::UMin => Update::Combine(Reduction::Min(Unsigned)),
            _ => return None,
        };
        let opcode = Opcode::AtomicUpdate(update, access.ordering);
        if !self.has_atomic_node(opcode, ty, access) {
            return None;
        }
        let bits = b.bitcast(operand, ValueType::integer(ty.bits()));
        let operands = [address, if operation == AtomicOp::Sub { b.neg(bits) } else { bits }];
        let old = self.effect_with_result(opcode, b.ty(bits), &operands);
        Some(b.bitcast(old, ty))
    }

    /// What `operation` leaves in memory.
    fn modified(&self, operation: AtomicOp, old: Value, operand: Value) -> Value {
        let b = self.b;
        let opcode = match operation {
            AtomicOp::Xchg => return operand,
            AtomicOp::Nand => return b.not(b.and(old, operand)),
            AtomicOp::UIncWrap => {
                return b.select(b.not(b.compare(UGe, old, operand)), b.add(old, 1), 0);
            }
            AtomicOp::UDecWrap => {
                let wraps = b.or(b.compare(Eq, old, 0), b.compare(UGt, old, operand));
                return b.select(wraps, operand, b.sub(old, 1));
            }
            AtomicOp::USubCond => {
                return b.select(b.compare(UGe, old, operand), b.sub(old, operand), old);
            }
            AtomicOp::Add => Opcode::Add,
            AtomicOp::Sub => Opcode::Sub,
            AtomicOp::And => Opcode::And,
            AtomicOp::Or => Opcode::Or,
            AtomicOp::Xor => Opcode::Xor,
            AtomicOp::Max => Opcode::Max(Signed),
            AtomicOp::Min => Opcode::Min(Signed),
            AtomicOp::UMax => Opcode::Max(Unsigned),
            AtomicOp::UMin => Opcode::Min(Unsigned),
            AtomicOp::USubSat => Opcode::SubSat(Unsigned),
            AtomicOp::FAdd => Opcode::FAdd,
            AtomicOp::FSub => Opcode::FSub,
            AtomicOp::FMax => Opcode::FMath(MathFunction::MaxNum),
            AtomicOp::FMin => Opcode::FMath(MathFunction::MinNum),
            AtomicOp::FMaximum => Opcode::FMath(MathFunction::Maximum),
            AtomicOp::FMinimum => Opcode::FMath(MathFunction::Minimum),
        };
        b.binary(opcode, old, operand)
    }

    /// The integer that was at `address`, and whether it was replaced.
    fn exchange_if_equal(
        &mut self,
        address: Value,
        expected: Value,
        replacement: Value,
        access: Access,
        failure: Ordering,
    ) -> [Value; 2] {
        let b = self.b;
        let ty = b.ty(expected);
        if !self.is_lock_free(ty, access) {
            return self.locked_exchange_if_equal(address, expected, replacement, access, failure);
        }
        // One ordering must serve for both success and failure.
        let ordering = match (access.ordering, failure) {
            (_, Ordering::SequentiallyConsistent) | (Ordering::Monotonic, Ordering::Acquire) => {
                failure
            }
            (Ordering::Release, Ordering::Acquire) => Ordering::AcquireRelease,
            (success, _) => success,
        };
        if self.has_atomic_node(Opcode::CompareExchange(ordering), ty, access) {
            let operands = [address, expected, replacement];
            let old = self.effect_with_result(Opcode::CompareExchange(ordering), ty, &operands);
            return [old, b.compare(Eq, old, expected)];
        }
        let word = self.word_around(address, ty, ordering);
        let again = self.add_block();
        let attempt = self.add_block();
        let done = self.add_block();
        self.go_to(Successor::Added(again));
        self.start_block(again);
        let (linked, old) = self.load_linked(&word, ty, failure);
        let differs = b.compare(Ne, old, expected);
        self.branch(differs, Successor::Added(done), Successor::Added(attempt), 1.0 - UNCONTENDED);
        self.start_block(attempt);
        let succeeded = self.store_conditional(&word, linked, old, replacement);
        self.branch(succeeded, Successor::Added(done), Successor::Added(again), UNCONTENDED);
        self.start_block(done);
        [old, b.compare(Eq, old, expected)]
    }

    fn word_around(&self, address: Value, ty: ValueType, ordering: Ordering) -> AtomicWord {
        let b = self.b;
        let least = *self.atomic_sizes().expect("the access is lock-free").start();
        if ty.bytes() >= least {
            return AtomicWord { address, ty, shift: b.constant(ty, 0), ordering };
        }
        let word = ValueType::integer(8 * least);
        let byte = b.zero_extend(b.and(address, least - 1), word);
        let byte =
            if b.byte_order() == ByteOrder::Big { b.xor(byte, least - ty.bytes()) } else { byte };
        AtomicWord {
            address: b.and(address, -i64::from(least)),
            ty: word,
            shift: b.shl(byte, 3),
            ordering,
        }
    }

    /// The word, and the value of type `ty` in it.
    fn load_linked(
        &mut self,
        word: &AtomicWord,
        ty: ValueType,
        ordering: Ordering,
    ) -> (Value, Value) {
        let linked = if self.has_compare_exchange() {
            let mut place = Place::unknown(word.address, word.ty.bytes());
            place.access.ordering = ordering;
            self.read(word.ty, place)
        } else {
            self.effect_with_result(Opcode::LoadLinked, word.ty, &[word.address])
        };
        (linked, self.b.truncate(self.b.srl(linked, word.shift), ty))
    }

    /// Tries to store the word `linked`, with `new` in place of `old`.
    fn store_conditional(
        &mut self,
        word: &AtomicWord,
        linked: Value,
        old: Value,
        new: Value,
    ) -> Value {
        let b = self.b;
        let merged = if b.ty(new) == word.ty {
            new
        } else {
            b.xor(linked, b.shl(b.zero_extend(b.xor(old, new), word.ty), word.shift))
        };
        if self.has_compare_exchange() {
            let operands = [word.address, linked, merged];
            let opcode = Opcode::CompareExchange(word.ordering);
            let found = self.effect_with_result(opcode, word.ty, &operands);
            return b.compare(Eq, found, linked);
        }
        self.effect_with_result(Opcode::StoreConditional, I1, &[merged, word.address])
    }
}
