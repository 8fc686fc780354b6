//! The rules for one instruction: its types, its orderings, and where in a block it may stand.

use rustc_hash::FxHashSet;
use seldag_base::Ordering;

use super::globals::{check_attributes, fits_address_space};
use super::operations::{check_operation, have_same_shape, mismatch};
use super::verifier::{BodyVerifier, Check};
use crate::code::attributes::TailCall;
use crate::code::body::Block;
use crate::code::instruction::{Access, Call, Kind};
use crate::code::operators::{AtomicOp, CastOp};
use crate::code::values::Value;
use crate::limits::MAX_ELEMENTS;
use crate::macros::require;
use crate::types::ty::{Type, TypeKind};

const MAX_VALUE_BYTES: u64 = 2 << 20;

/// Whether there are rules for values of this type.
pub(super) fn is_unusual(ty: Type) -> bool {
    ty.is_aggregate() || ty == Type::LABEL
}

impl BodyVerifier<'_> {
    pub(super) fn check_parameters(&self) -> Check {
        let signature = self.module.types.signature(self.module.globals[self.function].value_type);
        let types = self.body.parameters().iter().map(|&parameter| self.body.ty(parameter));
        require!(
            types.eq(signature.parameters.iter().copied()),
            "the parameters do not match the signature"
        );
        for &ty in signature.parameters {
            self.check_value_type(ty)?;
        }
        self.check_value_type(signature.result)
    }

    /// Whether code can hold a `ty`.
    fn check_value_type(&self, ty: Type) -> Check {
        if !is_unusual(ty) {
            return Ok(());
        }
        let types = &self.module.types;
        require!(ty != Type::LABEL, "a value cannot be a label");
        require!(types.is_sized(ty), "a value cannot have the opaque type `{}`", types.display(ty));
        require!(
            types.scalar_count(ty) <= MAX_ELEMENTS.into(),
            "a value of type `{}` has more elements than the limit of {MAX_ELEMENTS}",
            types.display(ty)
        );
        require!(
            types.size(ty) <= MAX_VALUE_BYTES,
            "a value of type `{}` is past the limit of 2 MiB",
            types.display(ty)
        );
        Ok(())
    }

    pub(super) fn check_instruction(&self, value: Value) -> Check {
        let body = self.body;
        let types = &self.module.types;
        let result = body.ty(value);
        let ty = |operand| body.ty(operand);
        if self.has_unusual_types {
            self.check_value_type(result)?;
            for &operand in body.operands(value).iter() {
                self.check_value_type(ty(operand))?;
            }
        }
        let is_valid = match (body.kind(value), body.operands(value)) {
            (Kind::FNeg, &[operand]) => result.scalar().is_float() && ty(operand) == result,
            (Kind::Freeze, &[operand]) => types.is_sized(result) && ty(operand) == result,
            (Kind::Select, &[condition, first, second]) => {
                let is_mask =
                    ty(condition).scalar() == Type::I1 && have_same_shape(ty(condition), result);
                let agree = ty(first) == result && ty(second) == result;
                (ty(condition) == Type::I1 || is_mask) && agree && types.is_sized(result)
            }
            (Kind::Phi, operands) => {
                types.is_sized(result) && operands.iter().all(|&operand| ty(operand) == result)
            }
            (Kind::Alloca { element, .. }, &[count]) => {
                self.check_alloca(element, count, result)?;
                ty(count).is_int() && result.is_pointer()
            }
            (Kind::Load(access), &[pointer]) => {
                self.check_access(access, result, &[Ordering::Release, Ordering::AcquireRelease])?;
                ty(pointer).is_pointer()
            }
            (Kind::Store(access), &[stored, pointer]) => {
                self.check_access(
                    access,
                    ty(stored),
                    &[Ordering::Acquire, Ordering::AcquireRelease],
                )?;
                ty(pointer).is_pointer()
            }
            (Kind::AtomicRmw(op, access), &[pointer, operand]) => {
                self.check_access(access, result, &[Ordering::NotAtomic, Ordering::Unordered])?;
                let suits_op =
                    if op.is_float() { result.scalar().is_float() } else { result.is_int() };
                ty(pointer).is_pointer()
                    && ty(operand) == result
                    && (suits_op || op == AtomicOp::Xchg)
            }
            (Kind::CmpXchg { access, failure, .. }, &[pointer, old, new]) => {
                self.check_access(access, ty(old), &[Ordering::NotAtomic, Ordering::Unordered])?;
                let can_fail = matches!(
                    failure,
                    Ordering::Monotonic | Ordering::Acquire | Ordering::SequentiallyConsistent
                );
                require!(can_fail, "a `cmpxchg` cannot fail with this ordering");
                let is_scalar = ty(old).is_int() || ty(old).is_pointer();
                ty(pointer).is_pointer()
                    && is_scalar
                    && ty(old) == ty(new)
                    && types.fields(result) == [ty(old), Type::I1]
            }
            (Kind::Fence { ordering, .. }, []) => {
                require!(ordering >= Ordering::Acquire, "a fence must at least acquire or release");
                true
            }
            (Kind::VaArg, &[list]) => ty(list).is_pointer() && types.is_sized(result),
            (Kind::ExtractValue, &[aggregate]) => {
                self.member_type(ty(aggregate), value) == Some(result)
            }
            (Kind::InsertValue, &[aggregate, member]) => {
                ty(aggregate) == result && self.member_type(result, value) == Some(ty(member))
            }
            (Kind::LandingPad { is_cleanup }, clauses) => {
                require!(
                    is_cleanup || !clauses.is_empty(),
                    "a `landingpad` needs a clause or `cleanup`"
                );
                self.check_personality()?;
                clauses
                    .iter()
                    .all(|&clause| ty(clause).is_pointer() || ty(clause).kind() == TypeKind::Array)
            }
            (Kind::Jump | Kind::Unreachable, []) => true,
            (Kind::Branch, &[condition]) => {
                let found = ty(condition);
                require!(found == Type::I1, "the condition {}", types.mismatch(found, Type::I1));
                true
            }
            (Kind::IndirectBr, &[address]) => ty(address).is_pointer(),
            (Kind::Switch, &[key, ref cases @ ..]) => return self.check_cases(ty(key), cases),
            (Kind::Resume, [_]) => return self.check_personality(),
            (Kind::Return, returned @ ([] | [_])) => {
                let expected =
                    types.signature(self.module.globals[self.function].value_type).result;
                let found = returned.first().map_or(Type::VOID, |&operand| ty(operand));
                let found_text = types.display(found);
                let expected_text = types.display(expected);
                require!(
                    found == expected,
                    "this returns `{found_text}`, but the function returns `{expected_text}`"
                );
                true
            }
            (kind, _) if let Some(call) = kind.call() => return self.check_call(value, call),
            _ => return check_operation(types, body, value),
        };
        if is_valid { Ok(()) } else { Err(mismatch(types, body, value)) }
    }

    fn check_alloca(&self, element: Type, count: Value, pointer: Type) -> Check {
        let types = &self.module.types;
        require!(types.is_sized(element), "`{}` has no size", types.display(element));
        let size = types.size(element).saturating_mul(self.body.as_u64(count).unwrap_or(1));
        require!(
            fits_address_space(types, size, pointer),
            "a stack object of {size} bytes is larger than the address space"
        );
        Ok(())
    }

    fn check_access(&self, access: Access, ty: Type, forbidden: &[Ordering]) -> Check {
        let types = &self.module.types;
        require!(types.is_sized(ty), "`{}` cannot be in memory", types.display(ty));
        require!(!forbidden.contains(&access.ordering), "this access cannot have this ordering");
        require!(
            access.ordering == Ordering::NotAtomic
                || ty.is_primitive() && types.bits(ty) >= 8 && types.bits(ty).is_power_of_two(),
            "an atomic access needs a whole power of two of bytes, not `{}`",
            types.display(ty)
        );
        Ok(())
    }

    /// The type that the indices of `instruction` lead to.
    fn member_type(&self, aggregate: Type, instruction: Value) -> Option<Type> {
        let types = &self.module.types;
        let indices = self.body.indices(instruction);
        if indices.is_empty() {
            return None;
        }
        let mut ty = aggregate;
        for &index in indices {
            if !ty.is_aggregate() || u64::from(index) >= types.member_count(ty) {
                return None;
            }
            ty = types.member(ty, index.into());
        }
        Some(ty)
    }

    fn check_personality(&self) -> Check {
        require!(
            self.module.function(self.function).personality.is_some(),
            "the function needs a `personality`"
        );
        Ok(())
    }

    fn check_cases(&self, ty: Type, cases: &[Value]) -> Check {
        require!(ty.is_int(), "a `switch` needs an integer");
        let mut seen = FxHashSet::default();
        for &case in cases {
            let Some(bits) = self.body.as_bits(case).filter(|_| self.body.ty(case) == ty) else {
                return Err(format!("each case must be a constant of type `{ty:?}`"));
            };
            if let Some(bits) = seen.replace(bits) {
                return Err(format!("the case {bits:+} appears twice"));
            }
        }
        Ok(())
    }

    fn check_call(&self, value: Value, call: Call) -> Check {
        let body = self.body;
        let types = &self.module.types;
        let site = body.call_site(call);
        let arguments = body.arguments(value);
        let signature = types.signature(site.signature);
        let fixed =
            if signature.is_variadic { signature.parameters.len() } else { arguments.len() };
        let given = arguments.iter().take(fixed).map(|&argument| body.ty(argument));
        require!(
            given.eq(signature.parameters.iter().copied())
                && signature.result == body.ty(value)
                && site.arguments.len() == arguments.len(),
            "the arguments do not match the signature `{}`",
            types.display(site.signature)
        );
        check_attributes(types, &site.result, signature.result)?;
        for (attributes, &argument) in site.arguments.iter().zip(arguments) {
            check_attributes(types, attributes, body.ty(argument))?;
        }
        let Some(callee) = body.callee(value) else { return self.check_intrinsic(value, site) };
        require!(body.ty(callee).is_pointer(), "the callee must be a pointer");
        require!(
            arguments.iter().all(|&argument| types.is_sized(body.ty(argument)))
                && (signature.result == Type::VOID || types.is_sized(signature.result)),
            "only an intrinsic can take or give metadata or a token"
        );
        let is_assembly = matches!(body.kind(callee), Kind::InlineAsm { .. });
        require!(
            is_assembly || !matches!(body.kind(value), Kind::CallBr(_)),
            "a `callbr` must call inline assembly"
        );
        Ok(())
    }

    pub(super) fn check_place(&self, block: Block, position: usize) -> Check {
        let body = self.body;
        let instructions = self.body.instructions(block);
        let value = instructions[position];
        let kind = body.kind(instructions[position]);
        require!(
            kind.is_terminator() == (position + 1 == instructions.len()),
            "a block must end in its one terminator"
        );
        let is_first =
            || position == 0 || matches!(body.kind(instructions[position - 1]), Kind::Phi);
        let targets = body.targets(value).len();
        let operands = body.operands(value).len();
        let has_its_targets = match kind {
            Kind::Phi => {
                require!(is_first(), "phis must come first in their block");
                targets == operands
            }
            Kind::LandingPad { .. } => {
                require!(is_first(), "a `landingpad` must come first in its block, after any phis");
                true
            }
            Kind::Call(call) if body.call_site(call).tail == TailCall::Required => {
                // One `bitcast` of the result may come between the two.
                let is_cast = |&&next: &&Value| body.kind(next) == Kind::Cast(CastOp::BitCast);
                let next = instructions[position + 1..].iter().take(2).find(|next| !is_cast(next));
                require!(
                    next.is_some_and(|&next| body.kind(next) == Kind::Return),
                    "`ret` must follow a `musttail` call"
                );
                true
            }
            Kind::Jump => targets == 1,
            Kind::Branch | Kind::Invoke(_) => targets == 2,
            Kind::Switch => targets == operands,
            Kind::CallBr(_) => targets > 0,
            Kind::Return | Kind::Resume | Kind::Unreachable => targets == 0,
            _ => true,
        };
        require!(has_its_targets, "this cannot name {targets} blocks");
        Ok(())
    }
}
