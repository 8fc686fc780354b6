//! Parameters, calls and returns of the IR, described as fields for the calling convention.

use seldag_base::Base;
use seldag_dag::{
    Attributes, Call, CallLowering, Extension, Field, Location, RelocationModel, ResultPassing,
    Value, Values,
};
use seldag_ir::{
    self as ir, Body, CallSite, Convention, FunctionFlags, Kind, ParameterAttributes,
    ParameterFlags, TailCall,
};
use seldag_machine::{Goal, Origin, PhysicalRegister, Units};
use seldag_object::{Address, Modifier};

use crate::translate::constants::symbol;
use crate::translate::control::Successor;
use crate::translate::translator::Translator;
use crate::translate::types::Fields;

impl Translator<'_> {
    /// The fields of the function's parameters, and of its result.
    pub(super) fn own_fields(&self) -> (Vec<Field>, Fields) {
        let declared = self.signature.parameters.iter().zip(&self.function.parameters).zip(0..);
        let mut fields: Vec<_> = declared
            .flat_map(|((&ty, attributes), position)| self.passed_fields(ty, attributes, position))
            .collect();
        for field in &mut fields {
            field.attributes.is_variadic = self.signature.is_variadic;
        }
        let mut results = self.passed_fields(self.signature.result, &self.function.result, 0);
        if !self.b.target.extends_results() {
            for field in results.iter_mut().filter(|field| matches!(field.ty.bits(), 8 | 16)) {
                field.attributes.extension = Extension::Any;
            }
        }
        (fields, results)
    }

    pub(super) fn enter_function(&mut self) {
        let entry = self.block_at(Successor::Ir(Body::ENTRY));
        self.start_block(entry);
        self.check_convention(self.function.convention);
        let (fields, results) = self.own_fields();
        let has_required_tail_call = self.has_required_tail_call();
        if has_required_tail_call && self.signature.is_variadic {
            self.forwarded = CallLowering::new(self.b).read_unnamed_registers(&fields, &results);
        }
        let stack_arguments = if has_required_tail_call { Base::Unknown } else { Base::Constant };
        let entry = CallLowering::new(self.b).lower_entry(&fields, &results, stack_arguments);
        let flags = self.function.attributes.flags;
        if self.signature.is_variadic && !flags.contains(FunctionFlags::NAKED) {
            self.b.set_named_stack_bytes(entry.assignment.stack_bytes);
            self.b.target.enter_variadic_function(self.b, &entry.parts, &entry.assignment);
        }
        for location in &entry.assignment.locations {
            if let Location::Register(register) = *location {
                let units = self.b.target.tables().registers[register].units;
                self.b.function().frame.parameter_registers |= units;
            }
        }
        let mut values = entry.parameters.into_iter();
        for &parameter in self.body.parameters() {
            let count = self.field_count(self.body.ty(parameter));
            self.define_fields(parameter, values.by_ref().take(count).collect());
        }
        self.chain = entry.chain;
        self.result = entry.result;
        self.incoming = entry.incoming;
        self.b.function().unwinding.needs_table = flags.contains(FunctionFlags::UNWIND_TABLE)
            || !flags.contains(FunctionFlags::NO_UNWIND);
        self.b.function().unwinding.is_asynchronous =
            flags.contains(FunctionFlags::ASYNC_UNWIND_TABLE);
        self.plan_frame();
        self.share_slots();
        self.protect_stack();
        if !flags.contains(FunctionFlags::NAKED) {
            self.keep_pointer_parameters();
            self.call_entry_hooks();
        }
    }

    fn preserves_more_than_c(&self) -> bool {
        self.b.function().frame.also_preserved != Units::NONE
    }

    /// Keeps a call that is `nomerge` or `noduplicate` one instruction of its own.
    pub(super) fn note_unique_call(&self, call: ir::Value, site: &CallSite) {
        if site.flags.intersects(FunctionFlags::NO_MERGE | FunctionFlags::NO_DUPLICATE) {
            self.b.function().unique_calls.insert(Origin::new(call.index()));
        }
    }

    /// Whether it has a `musttail` call, which overwrites the function's own stack arguments.
    fn has_required_tail_call(&self) -> bool {
        let is_required = |&call: &ir::Value| match self.body.kind(call) {
            Kind::Call(site) => self.body.call_site(site).tail == TailCall::Required,
            _ => false,
        };
        // Only a cast and the return may follow it.
        self.body
            .blocks()
            .any(|block| self.body.instructions(block).iter().rev().take(3).any(is_required))
    }

    /// Refuses an unknown convention. All the known ones place arguments and results as C does.
    pub(super) fn check_convention(&self, convention: Convention) {
        if self.preserved_by(convention).is_none() {
            self.b.refuse(format!("the calling convention `{}`", convention.name()));
        }
    }

    /// The callee, marked if the call is indirect and may land where no mark is.
    fn tracked_callee(&self, callee: ir::Value, site: &CallSite) -> Value {
        let address = self.callee(callee);
        let is_untracked = site.flags.contains(FunctionFlags::NO_BRANCH_CHECK)
            && self.body.as_global(callee).is_none()
            && self.module.flag("cf-protection-branch").is_some_and(|value| value != 0);
        if !is_untracked {
            return address;
        }
        self.b.target.untracked_callee(self.b, address).unwrap_or_else(|| {
            self.b.refuse("an indirect `nocf_check` call under `cf-protection-branch`");
            address
        })
    }

    /// Refuses a callee that would lose the registers which every convention preserves.
    fn check_saved_registers(&self, callee: ir::Value, site: &CallSite) {
        const KEY: &str = "no_callee_saved_registers";
        let declared =
            self.body.as_global(callee).and_then(|it| self.module.globals[it].as_function());
        let is_declared =
            declared.is_some_and(|function| function.attributes.string(KEY).is_some());
        if is_declared || site.string(KEY).is_some() {
            self.b.refuse(format!("a call with the attribute `{KEY}`"));
        }
    }

    pub(super) fn passed_fields(
        &self,
        ty: ir::Type,
        declared: &ParameterAttributes,
        argument: u32,
    ) -> Fields {
        let types = &self.module.types;
        let mut by_value = None;
        if let Some(pointee) = declared.pointee
            && declared.flags.contains(ParameterFlags::BY_VALUE)
        {
            self.check_address_space(ty);
            let mut size = types.size(pointee);
            if size > i32::MAX as u64 {
                self.b.refuse("a `byval` argument of 2 GiB or more");
                size = 0;
            }
            by_value = Some((size as u32, declared.align.unwrap_or(types.align(pointee))));
        }
        let mut attributes = Attributes::default();
        attributes.extension = extension(declared);
        attributes.by_value = by_value;
        attributes.is_result_pointer = declared.flags.contains(ParameterFlags::STRUCT_RETURN);
        attributes.is_static_chain = declared.flags.contains(ParameterFlags::NEST);
        let mut fields = self.field_types(ty);
        for field in &mut fields {
            field.argument = argument;
            field.attributes = attributes;
        }
        fields
    }

    /// Makes a call, and gives what it leaves in the registers `also_defined`.
    pub(super) fn call(
        &mut self,
        instruction: ir::Value,
        site: &CallSite,
        also_defined: &[PhysicalRegister],
    ) -> Values {
        let callee = self.body.callee(instruction).expect("a call has a callee");
        if let Kind::InlineAsm { .. } = self.body.kind(callee) {
            self.check_flat_operands(instruction);
            return self.inline_assembly(instruction, site, also_defined);
        }
        self.check_convention(site.convention);
        self.check_saved_registers(callee, site);
        self.note_unique_call(instruction, site);
        if site.flags.contains(FunctionFlags::RETURNS_TWICE) {
            self.b.function().frame.calls_returns_twice = true;
        }
        let arguments = self.arguments(instruction, site);
        let mut results = self.passed_fields(self.body.ty(instruction), &site.result, 0);
        if !self.b.target.extends_results() {
            for field in &mut results {
                field.attributes.extension = Extension::Any;
            }
        }
        let mut call = Call::new(self.tracked_callee(callee, site), &arguments, &results);
        call.is_variadic = self.module.types.signature(site.signature).is_variadic;
        call.also_defined = also_defined;
        let has_jumped = if site.tail == TailCall::Required {
            self.required_tail_call(&call);
            true
        } else {
            self.is_in_tail_position(instruction, site)
                && CallLowering::new(self.b).try_tail_call(self.root(), &call)
        };
        if has_jumped {
            self.block = None;
            return Values::new();
        }
        let (chain, mut values) = self.b.lower_call(self.root(), &call);
        let others = values.drain(results.len()..).collect();
        self.chain = chain;
        self.define_fields(instruction, values);
        others
    }

    fn required_tail_call(&mut self, call: &Call) {
        if self.b.function().frame.interrupt_kind.is_some() {
            return self.b.refuse("a `musttail` call in an `interrupt` handler");
        }
        if self.preserves_more_than_c()
            && (self.signature.is_variadic || !call.arguments.is_empty())
        {
            return self.b.refuse(
                "a `musttail` call with arguments, in registers that its caller must preserve",
            );
        }
        self.call_exit_hooks();
        self.check_canary();
        CallLowering::new(self.b).lower_required_tail_call(
            self.root(),
            call,
            &self.result,
            &self.incoming,
            &self.forwarded,
        );
    }

    fn arguments(&self, call: ir::Value, site: &CallSite) -> Vec<(Field, Value)> {
        let signature = self.module.types.signature(site.signature);
        let mut arguments = Vec::with_capacity(site.arguments.len());
        for (position, (&argument, attributes)) in
            self.body.arguments(call).iter().zip(&site.arguments).enumerate()
        {
            let mut fields =
                self.passed_fields(self.body.ty(argument), attributes, position as u32);
            for Field { attributes, .. } in &mut fields {
                attributes.is_unnamed = position >= signature.parameters.len();
                attributes.is_variadic = signature.is_variadic;
            }
            arguments.extend(fields.into_iter().zip(self.fields(argument)));
        }
        arguments
    }

    fn callee(&self, callee: ir::Value) -> Value {
        let Some(global) = self.body.as_global(callee) else { return self.value(callee) };
        let data = &self.module.globals[global];
        let flags = data.as_function().map(|function| function.attributes.flags);
        if flags.is_some_and(|flags| flags.contains(FunctionFlags::NON_LAZY_BIND))
            && !data.is_dso_local
            && self.b.target.bypasses_plt()
        {
            return self.b.global_address(symbol(global), Modifier::Got);
        }
        let is_near = self.b.relocation == RelocationModel::Static || data.is_dso_local;
        let modifier = if is_near { Modifier::None } else { Modifier::Plt };
        self.b.target_address(Address { symbol: symbol(global), offset: 0, modifier })
    }

    /// Whether the function returns just what `call` does, straight after it or one jump later.
    fn is_in_tail_position(&self, call: ir::Value, site: &CallSite) -> bool {
        let body = self.body;
        if site.tail != TailCall::Allowed || self.canary.is_some() || self.preserves_more_than_c() {
            return false;
        }
        // Another function would hand back another pointer.
        if matches!(self.result, ResultPassing::Parameter(_)) {
            return false;
        }
        let &[.., last_call, terminator] = body.instructions(self.ir_block) else { return false };
        if last_call != call
            || self.b.goal() == Goal::CompileTime
            || site.flags.contains(FunctionFlags::RETURNS_TWICE)
        {
            return false;
        }
        let returned = match body.kind(terminator) {
            Kind::Return => body.operands(terminator).first().copied(),
            Kind::Jump => {
                let successor = body.targets(terminator)[0];
                let exit = body.instructions(successor)[body.phis(successor).len()];
                if body.kind(exit) != Kind::Return {
                    return false;
                }
                let incoming = |phi| {
                    self.phi_inputs.on_edge(self.ir_block, successor).find(|input| input.phi == phi)
                };
                body.operands(exit)
                    .first()
                    .map(|&value| incoming(value).map_or(value, |input| input.value))
            }
            _ => return false,
        };
        let promised = extension(&self.function.result);
        let keeps_extension = promised == Extension::Any || promised == extension(&site.result);
        returned.is_none_or(|value| value == call && keeps_extension)
            && self.function.attributes.string("disable-tail-calls") != Some("true")
            && !self.has_exit_hooks()
    }

    pub(super) fn return_from_function(&mut self, instruction: ir::Value) {
        let values = match self.body.operands(instruction).first() {
            Some(&value) => self.fields(value),
            None => Values::new(),
        };
        self.call_exit_hooks();
        self.check_canary();
        CallLowering::new(self.b).lower_return(self.root(), &self.result, &values);
        self.block = None;
    }
}

fn extension(attributes: &ParameterAttributes) -> Extension {
    if attributes.flags.contains(ParameterFlags::SIGN_EXTEND) {
        Extension::Sign
    } else if attributes.flags.contains(ParameterFlags::ZERO_EXTEND) {
        Extension::Zero
    } else {
        Extension::Any
    }
}
