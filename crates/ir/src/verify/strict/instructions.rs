//! The strict rules for the instructions of one function, other than those for calls.

use rustc_hash::FxHashMap;
use seldag_base::Diagnostic;

use super::globals::{check_address, check_constants};
use crate::code::body::Block;
use crate::code::instruction::Kind;
use crate::code::operators::{AtomicOp, CastOp};
use crate::code::values::Value;
use crate::macros::require;
use crate::types::ty::Type;
use crate::verify::verifier::{BodyVerifier, Check};

impl BodyVerifier<'_> {
    pub(super) fn check_strictly(&self) -> Result<(), Diagnostic> {
        let header = self.module.globals[self.function].offset;
        check_constants(self.module, self.body).map_err(|it| self.module.error_at(header, it))?;
        let mut exception_type = None;
        for block in self.body.blocks() {
            for (position, &value) in self.body.instructions(block).iter().enumerate() {
                self.at(value, self.check_operands(value))?;
                self.at(value, self.check_kind(value, &mut exception_type))?;
                if let Some(call) = self.body.kind(value).call() {
                    self.at(value, self.check_call_strictly(value, call, (block, position)))?;
                }
            }
        }
        Ok(())
    }

    fn check_operands(&self, value: Value) -> Check {
        let body = self.body;
        let keyword = body.kind(value).keyword();
        require!(
            self.module.types.allowed_flags(body, value).contains(body.flags(value)),
            "this `{keyword}` cannot have these flags"
        );
        let is_call = body.kind(value).call().is_some();
        for &operand in if is_call { body.arguments(value) } else { body.operands(value) } {
            let is_assembly = matches!(body.kind(operand), Kind::InlineAsm { .. });
            require!(!is_assembly, "inline assembly can only be called");
            check_address(self.module, body, operand)?;
        }
        Ok(())
    }

    /// `exception_type` is that of the landing pads so far.
    fn check_kind(&self, value: Value, exception_type: &mut Option<Type>) -> Check {
        let body = self.body;
        let types = &self.module.types;
        let ty = body.ty(value);
        match body.kind(value) {
            Kind::Phi => return self.check_parallel_edges(value),
            Kind::LandingPad { .. } | Kind::Resume => {
                let is_clause = |&clause: &Value| {
                    body.ty(clause).is_pointer()
                        || matches!(body.kind(clause), Kind::Aggregate | Kind::Zero)
                };
                require!(
                    ty == Type::VOID || body.operands(value).iter().all(is_clause),
                    "a filter must list its types"
                );
                let own = if ty == Type::VOID { body.ty(body.operand(value, 0)) } else { ty };
                require!(
                    *exception_type.get_or_insert(own) == own,
                    "every `landingpad` and `resume` of a function must have one type"
                );
            }
            Kind::AtomicRmw(op, _) => require!(
                !ty.is_scalable() && (op != AtomicOp::Xchg || !ty.is_vector()),
                "this `atomicrmw` cannot take a vector of this kind"
            ),
            Kind::Cast(CastOp::PtrToAddr) => {
                let pointer = body.ty(body.operand(value, 0)).scalar();
                require!(
                    types.bits(pointer) == types.bits(ty.scalar()),
                    "`ptrtoaddr` must give an integer as wide as an address"
                );
            }
            Kind::Branch | Kind::Switch | Kind::IndirectBr | Kind::Select => {
                let is_select = body.kind(value) == Kind::Select;
                let ways = if is_select { 2 } else { body.targets(value).len() };
                let weights = body.indices(value).len();
                require!(
                    weights == 0 || weights == ways,
                    "it has {weights} weights for {ways} ways"
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// The plain check does not compare constants that have parts.
    fn check_parallel_edges(&self, phi: Value) -> Check {
        let mut first_values = FxHashMap::<Block, Value>::default();
        for (from, value) in self.body.incoming(phi) {
            let first = *first_values.entry(from).or_insert(value);
            require!(
                self.are_equal(first, value),
                "a phi has different values for one predecessor"
            );
        }
        Ok(())
    }

    fn are_equal(&self, first: Value, second: Value) -> bool {
        let body = self.body;
        if first == second || !body.is_constant(first) || !body.is_constant(second) {
            return first == second;
        }
        let is_same_kind = match (body.kind(first), body.kind(second)) {
            (Kind::Wide(one), Kind::Wide(other)) | (Kind::Data(one), Kind::Data(other)) => {
                body.bytes(one) == body.bytes(other)
            }
            (one, other) => one == other,
        };
        let [firsts, seconds] = [first, second].map(|value| body.operands(value));
        is_same_kind
            && firsts.len() == seconds.len()
            && firsts.iter().zip(seconds).all(|(&one, &other)| self.are_equal(one, other))
    }
}
