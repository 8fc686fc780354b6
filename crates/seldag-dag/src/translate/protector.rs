//! The stack protector: a canary between a function's arrays and its return address, checked before it returns.

use seldag_base::{Align, Base, MemRef};
use seldag_emit::{Modifier, Symbol};
use seldag_ir::{self as ir, FunctionFlags, Kind, TypeKind};
use seldag_machine::SlotKind;

use super::Translator;
use super::control::Target;
use crate::{Condition, Opcode, Place, Relocation, Value};

/// The least size of a character array that plain `ssp` protects, unless the function says otherwise.
const BUFFER_BYTES: u64 = 8;
const SMASHED: f32 = 1.0 / (1 << 20) as f32;

impl Translator<'_> {
    /// Plants the canary, if the function needs one.
    pub(super) fn protect_stack(&mut self) {
        if !self.needs_protection() {
            return;
        }
        let (b, size) = (self.b, self.b.pointer_type().bytes());
        let slot = b.function().frame.add_slot(SlotKind::Canary, size.into(), Align::of(size.into()));
        let address = b.unfolded(Opcode::FrameIndex(slot), &[b.pointer_type()], &[]);
        let (canary, guard) = (self.word_at(address), self.guard());
        self.chain = b.store(self.root(), guard, canary);
        self.canary = Some(canary);
    }

    /// Goes on in a new block only if the canary is unharmed.
    pub(super) fn check_canary(&mut self) {
        let Some(canary) = self.canary else { return };
        let (found, guard) = (self.read(self.b.pointer_type(), canary), self.guard());
        let [smashed, intact] = [self.add_block(), self.add_block()];
        self.branch(
            self.b.compare(Condition::Ne, found, guard),
            Target::Added(smashed),
            Target::Added(intact),
            SMASHED,
        );
        self.start_block(smashed);
        self.chain = self.b.call_procedure(self.chain, "__stack_chk_fail", &[]);
        self.terminate(Opcode::Unreachable, &[], &[]);
        self.start_block(intact);
    }

    /// The secret. It is read afresh each time, so that no copy of it is spilled beside the canary.
    pub(super) fn guard(&mut self) -> Value {
        let modifier = if self.b.addressing.relocation == Relocation::Static { Modifier::None } else { Modifier::Got };
        let address = self.b.global_address(Symbol::Named("__stack_chk_guard".into()), modifier);
        self.read(self.b.pointer_type(), self.word_at(address))
    }

    pub(super) fn word_at(&self, address: Value) -> Place {
        let size = self.b.pointer_type().bytes();
        Place {
            address,
            access: MemRef { is_volatile: true, ..MemRef::new(Base::Unknown, None, size, Align::of(size.into())) },
        }
    }

    fn needs_protection(&self) -> bool {
        let (body, attributes) = (self.body, &self.function.attributes);
        let least =
            attributes.string("stack-protector-buffer-size").and_then(|size| size.parse().ok()).unwrap_or(BUFFER_BYTES);
        let is_at_risk = |&instruction: &ir::Value| match body.kind(instruction) {
            Kind::Alloca { .. } if attributes.flags.contains(FunctionFlags::STACK_PROTECT_STRONG) => true,
            Kind::Alloca { element, .. } => {
                body.as_u64(body.operand(instruction, 0)) != Some(1) || self.has_buffer(element, least)
            }
            _ => false,
        };
        attributes.flags.contains(FunctionFlags::STACK_PROTECT_REQUIRED)
            || (attributes.flags.intersects(FunctionFlags::STACK_PROTECT | FunctionFlags::STACK_PROTECT_STRONG)
                && body.blocks().flat_map(|block| body.instructions(block)).any(is_at_risk))
    }

    fn has_buffer(&self, ty: ir::Type, least: u64) -> bool {
        let types = &self.module.types;
        types.size(ty) >= least
            && match ty.kind() {
                TypeKind::Array => types.member(ty, 0) == ir::Type::I8 || self.has_buffer(types.member(ty, 0), least),
                _ => types.fields(ty).iter().any(|&field| self.has_buffer(field, least)),
            }
    }
}
