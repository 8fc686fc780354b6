//! Translation for a target with scalable registers, on which an operation keeps its mask and its
//! length.
//!
//! ```text
//! %v = vp.load(%p, %m, %n)     =>     v = load_lanes p, 4, m, n
//! ```
//!
//! Vectors of a known length come here too, for their masked accesses and their reductions. An
//! operation that works lane by lane needs nothing here, and one that needs to list the lanes of a
//! scalable vector is refused further on.

mod accesses;
mod queries;
mod rearrange;

use seldag_dag::{Active, Opcode, Value, ValueType, Values, one};
use seldag_ir::{self as ir, BinaryOp, Body, Flags, Intrinsic, Kind, PlainOperation};

use super::translator::Translator;

impl Translator<'_> {
    /// Translates `instruction` if it needs this unit, and tells whether it did.
    pub(super) fn on_scalable_unit(&mut self, instruction: ir::Value) -> bool {
        let body = self.body;
        let fields = match body.kind(instruction) {
            Kind::Load(access) => self.whole_load(instruction, access),
            Kind::Store(access) => self.whole_store(instruction, access),
            Kind::Alloca { .. } => self.scalable_object(instruction).map(one),
            Kind::Intrinsic(intrinsic, call) => self
                .lane_access(instruction, intrinsic, body.call_site(call))
                .or_else(|| self.scalable_query(instruction, intrinsic).map(one))
                .or_else(|| self.scalable_rearrangement(instruction, intrinsic)),
            Kind::Predicated(PlainOperation::Intrinsic(reduction), _) => {
                self.predicated_fold(instruction, reduction).map(one)
            }
            _ if body.ty(instruction).is_vector() => self.scalable_value(instruction).map(one),
            _ => None,
        };
        let Some(fields) = fields else { return false };
        self.define_fields(instruction, fields);
        true
    }

    fn scalable_value(&self, instruction: ir::Value) -> Option<Value> {
        let b = self.b;
        let body = self.body;
        let ty = self.value_type(body.ty(instruction));
        match body.kind(instruction) {
            // The only mask that a scalable shuffle can have is that of a splat.
            Kind::ShuffleVector if ty.is_scalable() => {
                let source = body.operand(instruction, 0);
                let is_inserted = body.kind(source) == Kind::InsertElement
                    && body.as_u64(body.operand(source, 2)) == Some(0);
                let lane = if is_inserted {
                    self.value(body.operand(source, 1))
                } else {
                    b.lane(self.value(source), 0)
                };
                Some(b.splat(ty, lane))
            }
            // The product of a vector of indices and `vscale`.
            Kind::Binary(BinaryOp::Mul) if !body.ty(body.operand(instruction, 1)).is_vector() => {
                let [indices, factor] = self.operands(instruction);
                Some(b.mul(indices, b.splat(ty, factor)))
            }
            // No lane of a division can trap, so none needs to be disabled.
            Kind::Predicated(PlainOperation::Binary(operation), _) if self.has_lanes(ty) => {
                Some(self.binary(operation, Flags::empty(), self.operands(instruction)))
            }
            _ => None,
        }
    }

    /// The address of a scalable `alloca` that the frame has room for. Under a stack protector it
    /// becomes a variable object, which lies below the canary.
    fn scalable_object(&self, alloca: ir::Value) -> Option<Value> {
        const MOST_BYTES: u64 = 1 << 12;
        let Kind::Alloca { element, align } = self.body.kind(alloca) else { return None };
        if !self.is_scalable(element) || self.body.block_of(alloca) != Some(Body::ENTRY) {
            return None;
        }
        let count = self.body.as_u64(self.body.operand(alloca, 0))?;
        let size = count.saturating_mul(self.module.types.size(element));
        let fits = size <= MOST_BYTES && align <= self.b.target.stack_align();
        (fits && self.canary.is_none()).then(|| self.b.scalable_temporary(size).address)
    }

    /// Whether a call has a scalable operand or result.
    pub(super) fn has_scalable_operands(&self, call: ir::Value) -> bool {
        let mut values = self.body.operands(call).iter().chain([&call]);
        self.has_scalable_vectors && values.any(|&value| self.is_scalable(self.body.ty(value)))
    }

    /// Whether the unit has vectors with the lanes of `ty`.
    fn has_lanes(&self, ty: ValueType) -> bool {
        self.b.is_legal_type(ty.vector(1))
    }

    /// An explicit vector length, or any other count, in the type of an address.
    fn length(&self, count: Value) -> Value {
        let b = self.b;
        let cut = b.definition(count);
        // Keeping the very value shows a later pass that the unit has this length already.
        if b.opcode(cut) == Opcode::Truncate
            && let Opcode::AssertZext(bits) = b.opcode(b.definition(b.operand(cut, 0)))
            && bits <= b.bits(cut)
        {
            return b.zero_extend(b.operand(cut, 0), b.pointer_type());
        }
        b.zero_extend(count, b.pointer_type())
    }

    /// The lanes that the last two arguments of `call`, a mask and a length, enable.
    fn trailing_active(&self, call: ir::Value) -> Active {
        let &[mask, length] =
            self.body.operands(call).last_chunk().expect("the verifier checks the arguments");
        Active { mask: self.value(mask), length: self.length(self.value(length)) }
    }

    fn arguments_of(&self, call: ir::Value) -> Values {
        self.body.operands(call).iter().map(|&argument| self.value(argument)).collect()
    }
}

/// How many vectors an `interleave` or a `deinterleave` has, and whether it is the first of those.
fn interleaving(intrinsic: Intrinsic) -> Option<(u32, bool)> {
    let name = intrinsic.name().strip_prefix("vector.")?;
    let joined = name.strip_prefix("de");
    let factor = joined.unwrap_or(name).strip_prefix("interleave")?.parse().ok()?;
    Some((factor, joined.is_none()))
}
