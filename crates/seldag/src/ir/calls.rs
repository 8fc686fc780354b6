//! Making calls, inline assembly, and the instructions for exceptions and variadic functions.

use seldag_ir::{Kind, ParameterAttributes, Type, TypeKind};

use super::build::{Builder, Position};
use super::handles::{Block, Global, Value};
use super::module::Result;

/// What inline assembly does besides giving its outputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AssemblyOptions {
    /// `sideeffect`: it runs even if nothing uses its outputs.
    pub has_side_effects: bool,
    /// `alignstack`: it needs the stack aligned as for a call.
    pub aligns_stack: bool,
    /// `inteldialect`.
    pub is_intel: bool,
    /// `unwind`: it may throw.
    pub can_unwind: bool,
}

/// Calls.
impl Builder<'_> {
    /// A call of a function or an intrinsic. The value is its result.
    ///
    /// An integer is extended as C expects if that does not depend on its sign, as for an `i1`. For
    /// the others, and for structs, see [`call_c`](Self::call_c).
    pub fn call(&mut self, function: Global, arguments: &[Value]) -> Result<Value> {
        let callee = self.address(function);
        self.call_indirect(self.module.global_type(function), callee, arguments)
            .map_err(|error| self.advise_for_c(function, error, "call_c"))
    }

    /// A call through a pointer, or of [inline assembly](Self::assembly), of the type `signature`.
    pub fn call_indirect(
        &mut self,
        signature: Type,
        callee: Value,
        arguments: &[Value],
    ) -> Result<Value> {
        let call = self.create_call(signature, callee, arguments)?;
        self.extend_for_c(call, callee);
        self.insert_call(call)
    }

    /// Ends the block with a call that goes on in `normal`, or in `pad` if the callee throws.
    pub fn invoke(
        &mut self,
        signature: Type,
        callee: Value,
        arguments: &[Value],
        [normal, pad]: [Block; 2],
    ) -> Result<Value> {
        let call = self.create_call(signature, callee, arguments)?;
        self.extend_for_c(call, callee);
        self.insert_branching(call, Kind::Invoke, &[normal, pad])
    }

    /// Makes each later call an `invoke` that unwinds to `pad`, after which the builder goes on in
    /// a new block. Calls of intrinsics and of what is `nounwind` stay as they are.
    pub fn unwind_to(&mut self, pad: Option<Block>) {
        self.landing_pad = pad;
    }

    /// The start of a block that an `invoke` unwinds to. Each clause is the address of a type to
    /// catch, null for all, or an array as a filter. It gives the exception and the selector.
    ///
    /// The function needs a [`Personality`](super::Property::Personality).
    pub fn landing_pad(&mut self, clauses: &[Value], is_cleanup: bool) -> Result<Value> {
        let ty = self.module.struct_type(&[Type::PTR, Type::I32])?;
        self.landing_pad_of(ty, clauses, is_cleanup)
    }

    /// The same with a type other than `{ ptr, i32 }`. Only a pointer and a selector that each fit a
    /// register can be compiled.
    pub fn landing_pad_of(
        &mut self,
        ty: Type,
        clauses: &[Value],
        is_cleanup: bool,
    ) -> Result<Value> {
        let ty = self.module.sized(ty).map_err(|error| self.blame(error))?;
        let clauses: Vec<_> = clauses.iter().map(|&clause| self.as_it_is(clause)).collect();
        self.add(Kind::LandingPad { is_cleanup }, ty, &clauses, &[])
    }

    /// Ends the block by throwing on what a landing pad has given.
    pub fn resume(&mut self, exception: Value) -> Result<Value> {
        self.add(Kind::Resume, Type::VOID, &[self.as_it_is(exception)], &[])
    }

    /// Inline assembly, as the callee of [`call_indirect`](Self::call_indirect) or
    /// [`call_branch`](Self::call_branch). The template and the constraints are those of IR.
    pub fn assembly(
        &mut self,
        template: &str,
        constraints: &str,
        options: AssemblyOptions,
    ) -> Value {
        let AssemblyOptions { has_side_effects, aligns_stack, is_intel, can_unwind } = options;
        self.make(|body| {
            let kind = Kind::InlineAsm {
                text: body.add_bytes(template.as_bytes()),
                constraints: body.add_bytes(constraints.as_bytes()),
                has_side_effects,
                aligns_stack,
                is_intel,
                can_unwind,
            };
            body.constant(kind, Type::PTR, &[])
        })
    }

    /// Ends the block with a `callbr`: assembly that goes on in `next`, or at one of `labels`.
    pub fn call_branch(
        &mut self,
        signature: Type,
        assembly: Value,
        arguments: &[Value],
        next: Block,
        labels: &[Block],
    ) -> Result<Value> {
        let call = self.create_call(signature, assembly, arguments)?;
        self.insert_branching(call, Kind::CallBr, &[&[next], labels].concat())
    }

    /// The next argument of a variadic function, from the `va_list` at `list`.
    pub fn va_arg(&mut self, ty: Type, list: Value) -> Result<Value> {
        self.add(Kind::VaArg, ty, &[self.as_pointer(list)], &[])
    }

    /// Makes a call that is in no block yet.
    pub(super) fn create_call(
        &mut self,
        signature: Type,
        callee: Value,
        arguments: &[Value],
    ) -> Result<Value> {
        self.require(signature.kind() == TypeKind::Function, signature, "is not a function type")?;
        self.check_operand(self.as_pointer(callee))?;
        let parameters = self.module.ir.types.signature(signature).parameters;
        for (position, &argument) in arguments.iter().enumerate() {
            let expected = parameters.get(position).copied().unwrap_or(self.module.ty(argument));
            self.check_operand((argument, expected))?;
        }
        let function = self.function();
        let arguments: Vec<_> = arguments.iter().map(|argument| argument.value).collect();
        let value = self.module.ir.create_call(function.0, callee.value, signature, &arguments);
        self.module.surveys[function.0].take();
        Ok(Value { function, value: value.expect("a function that has blocks has a body") })
    }

    /// Puts a new call in its place, as an `invoke` if there is a pad to unwind to.
    pub(super) fn insert_call(&mut self, call: Value) -> Result<Value> {
        let Some(pad) = self.landing_pad.filter(|_| self.may_throw(call)) else {
            return self.insert(call);
        };
        // The checks come first, so that a failure leaves no new block behind.
        self.module.check_block(self.function(), pad)?;
        self.check_insertion(call)?;
        if !self.is_at_end() {
            return Err(self.error("an `invoke` can only be made at the end of a block"));
        }
        let next = self.module.add_block(self.function())?;
        self.insert_branching(call, Kind::Invoke, &[next, pad])?;
        self.move_to(Position::End(next))?;
        Ok(call)
    }

    fn may_throw(&self, call: Value) -> bool {
        let body = self.module.body(call.function);
        let Kind::Call(site) = body.kind(call.value) else { return false };
        let callee = body.callee(call.value).map(|callee| body.kind(callee));
        !matches!(callee, Some(Kind::InlineAsm { can_unwind: false, .. }))
            && !body.call_site(site).flags.contains(seldag_ir::FunctionFlags::NO_UNWIND)
    }

    fn insert_branching(
        &mut self,
        call: Value,
        kind: fn(seldag_ir::Call) -> Kind,
        successors: &[Block],
    ) -> Result<Value> {
        let Kind::Call(site) = self.body().kind(call.value) else {
            return Err(self.error("an intrinsic can only be the callee of a `call`"));
        };
        let operands = self.body().operands(call.value).to_vec();
        self.body().rewrite(call.value, kind(site), &operands);
        self.set_successors(call, successors)?;
        self.insert(call)
    }

    /// Extends those arguments whose type alone says how, unless the callee is known not to be C.
    fn extend_for_c(&mut self, call: Value, callee: Value) {
        let module = &*self.module;
        let body = module.body(call.function);
        let Kind::Call(site) = body.kind(call.value) else { return };
        let is_defined = module.as_global(callee).is_some_and(|it| module.held(it).is_some());
        if is_defined || matches!(body.kind(callee.value), Kind::InlineAsm { .. }) {
            return;
        }
        let arguments = body.arguments(call.value).iter();
        let implied: Vec<_> = arguments.map(|&it| module.implied_extension(body.ty(it))).collect();
        let stated = &mut self.body().call_site_mut(site).arguments;
        for (attributes, implied) in stated.iter_mut().zip(implied) {
            extend_unless_stated(attributes, implied);
        }
    }
}

pub(super) fn extend_unless_stated(
    attributes: &mut ParameterAttributes,
    implied: seldag_ir::ParameterFlags,
) {
    use seldag_ir::ParameterFlags as Flags;
    if !attributes.flags.intersects(Flags::SIGN_EXTEND | Flags::ZERO_EXTEND) {
        attributes.flags |= implied;
    }
}
