//! Follows the values of a function's variables from each DAG to the next, for a debugger.
//!
//! No node refers to this list, and it keeps none alive. Each phase maps it once it has ended. A
//! value whose node is gone is looked for in the operands, where the node only moved bits or added
//! a constant:
//!
//! ```text
//! t3 = build_pair t1, t2          bits 0..32 of v are t1, and bits 32..64 are t2
//! t5 = add t4, 8          =>      w is t4 + 8
//! ```
//!
//! The search is bounded, so the cost is linear in the watched values.

use seldag_machine::{Half, Origin, PartSource, SlotKind, ValuePart};

use crate::graph::bits::low_mask;
use crate::graph::builder::NodeBuilder;
use crate::graph::dag::{Dag, Extra, Value};
use crate::graph::fields::{Extension, Source};
use crate::graph::opcode::Opcode;
use crate::graph::watched::{Bits, Sequel, Watched, WatchedPart};

/// Through how many nodes a value is traced.
const MAX_DEPTH: u32 = 12;
/// A wider value would fall into too many parts.
const MAX_BITS: u32 = 2048;

impl NodeBuilder<'_> {
    /// Starts to follow `value`, which is the result of the IR instruction `origin`.
    pub fn watch(&self, origin: Origin, value: Value) {
        self.watched.borrow_mut().in_dag.extend(self.whole(origin, value));
    }

    /// The same for a parameter. That is found where it arrives, even if nothing reads it.
    pub fn watch_parameter(&self, origin: Origin, value: Value) {
        let Some(part) = self.whole(origin, value) else { return };
        let dag = self.dag();
        let sequel = |part: &WatchedPart| self.arrival(&dag, part.source.value);
        let mut watched = self.watched.borrow_mut();
        Tracer { b: self, dag: &dag, sequel: &sequel, watched: &mut watched }.trace(part, 0);
    }

    fn whole(&self, origin: Origin, value: Value) -> Option<WatchedPart> {
        let bits = self.bits(value);
        let source = Bits { value, start: 0 };
        (bits <= MAX_BITS).then_some(ValuePart {
            value: origin,
            offset: 0,
            bits,
            source,
            addend: 0,
        })
    }

    /// Where the caller has put `value`, which is or leads to a parameter.
    fn arrival(&self, dag: &Dag, value: Value) -> Sequel {
        let function = self.function();
        match dag.opcode(value) {
            Opcode::CopyFromReg(Source::Physical(register)) => {
                match function.tables.registers[register].halves {
                    Some(halves) => Sequel::LeavesInHalves(halves.map(PartSource::Argument)),
                    None => Sequel::Leaves(PartSource::Argument(register)),
                }
            }
            Opcode::Load(access, _)
                if let Opcode::FrameIndex(slot) = dag.opcode(dag.operand(value, 1))
                    && matches!(function.frame.slots[slot].kind, SlotKind::Incoming(_))
                    && function.accesses[access].size == dag.ty(value).bytes() =>
            {
                Sequel::Leaves(PartSource::InSlot(slot))
            }
            Opcode::Truncate
            | Opcode::AssertZext(_)
            | Opcode::AssertSext(_)
            | Opcode::Bitcast
            | Opcode::BuildPair => Sequel::Gone,
            _ => Sequel::Becomes(value),
        }
    }

    /// Whether any watched value is in the DAG.
    pub(crate) fn is_watching(&self) -> bool {
        !self.watched.borrow().in_dag.is_empty()
    }

    /// Takes the watched values out of `old`, at the end of a phase.
    pub(crate) fn map_watched(&self, old: &Dag, sequel: &dyn Fn(&WatchedPart) -> Sequel) {
        let mut watched = self.watched.borrow_mut();
        let parts = std::mem::take(&mut watched.in_dag);
        let mut tracer = Tracer { b: self, dag: old, sequel, watched: &mut watched };
        for part in parts {
            tracer.trace(part, 0);
        }
    }

    /// The parts of the watched values, once selection has ended.
    pub fn take_watched(&self) -> Vec<ValuePart> {
        std::mem::take(&mut self.watched.borrow_mut().settled)
    }
}

struct Tracer<'a> {
    b: &'a NodeBuilder<'a>,
    dag: &'a Dag,
    sequel: &'a dyn Fn(&WatchedPart) -> Sequel,
    watched: &'a mut Watched,
}

impl Tracer<'_> {
    fn trace(&mut self, mut part: WatchedPart, depth: u32) {
        let value = self.dag.definition(part.source.value);
        part.source.value = value;
        let ty = self.dag.ty(value);
        // A target lays out the lanes of a mask as it likes.
        if depth > MAX_DEPTH || (ty.is_vector() && !ty.scalar_bits().is_multiple_of(8)) {
            return;
        }
        if self.dag.opcode(value).is_leaf() && self.settle_leaf(part) {
            return;
        }
        let moved = |value| part.with_source(Bits { value, ..part.source });
        match (self.sequel)(&part) {
            Sequel::Becomes(new) => self.watched.in_dag.push(moved(new)),
            Sequel::Equals(other) => self.trace(moved(other), depth + 1),
            Sequel::Leaves(source) => self.settle(part, source),
            Sequel::LeavesInHalves(halves) => {
                for (position, half) in split(part, ty.bits() / 2) {
                    self.settle(half, halves[position]);
                }
            }
            Sequel::Gone => self.trace_operands(part, depth + 1),
        }
    }

    /// A debugger can only be shown the low bits of a register.
    fn settle(&mut self, part: WatchedPart, source: PartSource) {
        if part.source.start == 0 {
            self.watched.settled.push(part.with_source(source));
        }
    }

    /// Tells whether the leaf is one that a debugger can be told without a register.
    fn settle_leaf(&mut self, part: WatchedPart) -> bool {
        match self.dag.opcode(part.source.value) {
            Opcode::Constant(bits) if !self.dag.ty(part.source.value).is_vector() => {
                self.settle_number(part, bits.unbounded_shr(part.source.start));
            }
            Opcode::WideConstant(id) if let Extra::Bits(bits) = &*self.b.extra(id) => {
                for (position, word) in split(part, u64::BITS) {
                    self.settle_number(word, bits.words()[position] >> word.source.start);
                }
            }
            Opcode::FrameIndex(slot) => self.settle(part, PartSource::SlotAddress(slot)),
            _ => return false,
        }
        true
    }

    fn settle_number(&mut self, part: WatchedPart, number: u64) {
        if part.bits <= u64::BITS {
            let sum = number.wrapping_add_signed(part.addend) & low_mask(part.bits);
            let settled = part.with_source(PartSource::Constant(sum));
            self.watched.settled.push(ValuePart { addend: 0, ..settled });
        }
    }

    /// Looks for the bits of `part` in the operands of its node.
    fn trace_operands(&mut self, part: WatchedPart, depth: u32) {
        let dag = self.dag;
        let Bits { value, start } = part.source;
        let ty = dag.ty(value);
        let Some(&first) = dag.operands(value).first() else { return };
        let in_first = |start| part.with_source(Bits { value: first, start });
        match dag.opcode(value) {
            Opcode::Bitcast | Opcode::ExtractSubvector(0) => self.trace(in_first(start), depth),
            Opcode::ConcatVectors | Opcode::BuildPair => {
                self.trace_pieces(part, dag.ty(first).bits(), depth);
            }
            Opcode::BuildVector => self.trace_pieces(part, ty.scalar_bits(), depth),
            _ if ty.is_vector() => {}
            Opcode::Truncate
            | Opcode::AssertZext(_)
            | Opcode::AssertSext(_)
            | Opcode::ExtractHalf(Half::Low) => self.trace(in_first(start), depth),
            Opcode::ExtractHalf(Half::High) => self.trace(in_first(start + ty.bits()), depth),
            Opcode::SignExtendInReg(kept) if start + part.bits <= kept => {
                self.trace(in_first(start), depth);
            }
            Opcode::Extend(_) if start + part.bits <= dag.ty(first).bits() => {
                self.trace(in_first(start), depth);
            }
            Opcode::Extend(Extension::Zero) if start == 0 && part.addend == 0 => {
                let kept = dag.ty(first).bits();
                self.trace(ValuePart { bits: kept, ..in_first(0) }, depth);
                let high = ValuePart { offset: part.offset + kept, bits: part.bits - kept, ..part };
                self.settle_number(high, 0);
            }
            Opcode::Add
                if start == 0
                    && let Some(step) = dag.constant_of(dag.operand(value, 1)) =>
            {
                let addend = part.addend.wrapping_add(step);
                self.trace(ValuePart { addend, ..in_first(0) }, depth);
            }
            _ => {}
        }
    }

    /// The same for a node that joins the low `size` bits of each operand.
    fn trace_pieces(&mut self, part: WatchedPart, size: u32, depth: u32) {
        for (position, mut piece) in split(part, size) {
            if let Some(&operand) = self.dag.operands(part.source.value).get(position) {
                piece.source.value = operand;
                self.trace(piece, depth);
            }
        }
    }
}

/// Cuts `part` at each multiple of `size` bits in its source. Each piece counts from the multiple
/// before it, whose number comes with it. Of a sum only the lowest piece is known, since the others
/// lack a carry.
fn split(part: WatchedPart, size: u32) -> impl Iterator<Item = (usize, WatchedPart)> {
    let start = part.source.start;
    let end = start + part.bits;
    let count = if part.addend == 0 { usize::MAX } else { 1 };
    (start / size..end.div_ceil(size)).take(count).map(move |position| {
        let low = start.max(position * size);
        let high = end.min((position + 1) * size);
        let source = Bits { start: low - position * size, ..part.source };
        let piece =
            ValuePart { offset: part.offset + low - start, bits: high - low, source, ..part };
        (position as usize, piece)
    })
}
