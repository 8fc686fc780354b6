//! The strict rules for calls: their attributes, `musttail`, and what some intrinsics demand.

use super::assembly::check_constraints;
use super::attributes::{check_function_flags, check_signature, check_strings};
use crate::code::attributes::{
    Convention, FunctionFlags, ParameterAttributes, ParameterFlags, TailCall,
};
use crate::code::body::Block;
use crate::code::call_site::CallSite;
use crate::code::instruction::{Call, Kind};
use crate::code::intrinsic::Intrinsic;
use crate::code::values::Value;
use crate::macros::require;
use crate::types::ty::Type;
use crate::verify::verifier::{BodyVerifier, Check};

impl BodyVerifier<'_> {
    pub(super) fn check_call_strictly(
        &self,
        value: Value,
        call: Call,
        place: (Block, usize),
    ) -> Check {
        let body = self.body;
        let types = &self.module.types;
        let site = body.call_site(call);
        let callee = body.callee(value);
        let declared = match callee {
            Some(callee) => body.as_global(callee),
            None => site.name.and_then(|name| self.module.global_named(body.bytes(name))),
        };
        let declared = declared.map(|global| &self.module.globals[global]);
        // The site has the callee's attributes too, and only its own must agree with each other.
        let inherited = declared.and_then(|global| global.as_function());
        let mut own_flags =
            site.flags - inherited.map_or(FunctionFlags::empty(), |it| it.attributes.flags);
        if own_flags.contains(FunctionFlags::OPT_NONE) {
            own_flags |= site.flags & FunctionFlags::NO_INLINE;
        }
        check_function_flags(own_flags)?;
        check_strings(site.strings.as_deref().map_or(&[], Vec::as_slice))?;
        // No table here says which intrinsics are, but one without a result is there for its effect.
        let may_be_speculatable = callee.is_none() && body.ty(value) != Type::VOID;
        require!(
            may_be_speculatable || !own_flags.contains(FunctionFlags::SPECULATABLE),
            "a call is `speculatable` only if its callee is"
        );
        let declared_parameters = inherited.map_or(&[][..], |function| &function.parameters);
        let mut arguments = Vec::new();
        for (position, &argument) in body.arguments(value).iter().enumerate() {
            let own = without(site.arguments[position], declared_parameters.get(position));
            arguments.push((own, body.ty(argument)));
        }
        let result = without(site.result, inherited.map(|function| &function.result));
        check_signature(types, (result, body.ty(value)), &arguments)?;
        let named = types.signature(site.signature).parameters.len();
        require!(
            site.arguments[named..]
                .iter()
                .all(|it| !it.flags.contains(ParameterFlags::STRUCT_RETURN)),
            "an argument that matches a `...` cannot be `sret`"
        );
        if site.tail == TailCall::Required {
            self.check_required_tail_call(value, site, place)?;
        }
        match (body.kind(value), callee.map(|callee| body.kind(callee))) {
            (_, Some(Kind::InlineAsm { constraints, can_unwind, .. })) => {
                let is_branch = matches!(body.kind(value), Kind::CallBr(_));
                require!(!(is_branch && can_unwind), "the assembly of a `callbr` cannot unwind");
                let labels = if is_branch { body.targets(value).len() - 1 } else { 0 };
                check_constraints(types, body.bytes(constraints), site, labels)
            }
            (kind, None) => {
                let is_outdated = |global| crate::module::upgrade::is_outdated(types, global);
                require!(
                    declared.is_none_or(|it| it.value_type == site.signature || is_outdated(it)),
                    "an intrinsic must be called with the type that it is declared with"
                );
                let Kind::Intrinsic(intrinsic, _) = kind else { return Ok(()) };
                self.check_intrinsic_strictly(intrinsic, value, site)
            }
            _ => Ok(()),
        }
    }

    fn check_required_tail_call(
        &self,
        call: Value,
        site: &CallSite,
        (block, position): (Block, usize),
    ) -> Check {
        let body = self.body;
        let types = &self.module.types;
        let caller = self.module.function(self.function);
        let own = types.signature(self.module.globals[self.function].value_type);
        let called = types.signature(site.signature);
        let is_assembly = |callee| matches!(body.kind(callee), Kind::InlineAsm { .. });
        require!(!body.callee(call).is_some_and(is_assembly), "assembly cannot be `musttail`");
        require!(
            own.result == called.result
                && own.is_variadic == called.is_variadic
                && caller.convention == site.convention,
            "a `musttail` call needs its caller's result type, convention and `...`"
        );
        let mut result = call;
        for &next in &body.instructions(block)[position + 1..] {
            let passes_it_on = |&operand: &Value| {
                operand == result || matches!(body.kind(operand), Kind::Undef | Kind::Poison)
            };
            require!(
                body.operands(next).iter().all(passes_it_on),
                "the result of a `musttail` call must be returned"
            );
            result = next;
        }
        if matches!(site.convention, Convention::TAIL | Convention::SWIFT_TAIL) {
            require!(!own.is_variadic, "a `musttail` call of this convention cannot have a `...`");
            return Ok(());
        }
        require!(
            body.callee(call).is_none() || own.parameters == called.parameters,
            "a `musttail` call needs its caller's parameter types"
        );
        let passing = |attributes: &ParameterAttributes| {
            let in_memory =
                attributes.flags & (ParameterFlags::BY_VALUE | ParameterFlags::STRUCT_RETURN);
            let align = attributes.align.filter(|_| in_memory == ParameterFlags::BY_VALUE);
            (in_memory | attributes.flags & ParameterFlags::IN_REGISTER, align, attributes.pointee)
        };
        require!(
            caller.parameters.iter().zip(&site.arguments).all(|(a, b)| passing(a) == passing(b)),
            "a `musttail` call must pass each argument as its caller takes it"
        );
        Ok(())
    }

    fn check_intrinsic_strictly(
        &self,
        intrinsic: Intrinsic,
        call: Value,
        site: &CallSite,
    ) -> Check {
        use Intrinsic::*;
        let body = self.body;
        let operands = body.operands(call);
        let is_alloca = |operand| matches!(body.kind(operand), Kind::Alloca { .. });
        let signature = self.module.types.signature(self.module.globals[self.function].value_type);
        match intrinsic {
            LifetimeStart | LifetimeEnd => require!(
                is_alloca(operands[0]) || body.kind(operands[0]) == Kind::Poison,
                "only an `alloca` has a lifetime to mark"
            ),
            StackProtector => {
                require!(is_alloca(operands[1]), "the guard's slot must be an `alloca`")
            }
            VaStart => {
                require!(signature.is_variadic, "`llvm.va_start` needs a function with `...`")
            }
            AtomicMemcpy | AtomicMemmove | AtomicMemset => {
                let element = body.as_u64(operands[3]).unwrap_or(u64::MAX);
                let pointers = if intrinsic == AtomicMemset { 1 } else { 2 };
                let is_aligned = |pointer: &ParameterAttributes| {
                    pointer.align.is_some_and(|align| align.bytes() >= element)
                };
                require!(
                    site.arguments[..pointers].iter().all(is_aligned),
                    "each pointer must be aligned to the size of an element"
                );
            }
            _ => {}
        }
        Ok(())
    }
}

/// The attributes of a call, less those that its callee declares.
fn without(
    all: ParameterAttributes,
    declared: Option<&ParameterAttributes>,
) -> ParameterAttributes {
    let Some(declared) = declared else { return all };
    ParameterAttributes {
        flags: all.flags - declared.flags,
        align: all.align.filter(|_| declared.align.is_none()),
        dereferenceable: if declared.dereferenceable > 0 { 0 } else { all.dereferenceable },
        pointee: all.pointee.filter(|_| declared.pointee.is_none()),
    }
}
