//! Inline assembly: each operand becomes results or operands of one `InlineAsm` node.
//!
//! An `asm goto` is ordinary assembly with one more result, which tells the exit that it took,
//! followed by branches. Assembly that may unwind to a landing pad loses the registers that a call
//! would, since an unwinder restores no others.

mod choose;
mod memory;
mod operand;
mod syntax;
mod wrap;

use seldag_base::Align;
use seldag_dag::{
    AssemblyOperand, CHAIN, Condition, Extension, Extra, Opcode, Value, ValueType, Values, Wrapping,
};
use seldag_ir::{self as ir, CallSite, Kind};
use seldag_machine::{Assembly, Data, PhysicalRegister, TemplatePiece, Units};
use seldag_object::{Address, Symbol};

use self::choose::{Choice, Registers};
use crate::translate::assembly::operand::CallOperand;
use crate::translate::assembly::syntax::{ConstraintRole, ConstraintText};
use crate::translate::control::Successor;
use crate::translate::translator::Translator;

/// How likely an `asm goto` is to take each of its labels.
const EXIT_PROBABILITY: f32 = 0.1;

const MISMATCH: &str = "the constraints do not match the type of the call";

/// What a number in the template stands for.
#[derive(Clone, Copy)]
enum TemplateBinding {
    Result(usize),
    Operand(usize),
    /// An operand that is the address of the memory.
    Memory(usize),
    Exit(u32),
}

/// The text of a statement, and its flags.
struct Template<'a> {
    text: &'a str,
    aligns_stack: bool,
    is_intel: bool,
}

/// A node under construction.
#[derive(Default)]
struct NodePlan {
    bindings: Vec<TemplateBinding>,
    /// The size in bytes of the value of each binding but the exits.
    sizes: Vec<u32>,
    results: Vec<(ValueType, AssemblyOperand)>,
    operands: Vec<(Value, AssemblyOperand)>,
    clobbers: Vec<PhysicalRegister>,
    exits: u32,
}

impl Translator<'_> {
    /// No access moves across this point. It costs no code.
    pub(super) fn compiler_barrier(&mut self) {
        let label = self.b.function().labels.push(Data::Code);
        self.effect(Opcode::Label(label), &[]);
    }

    /// Runs the assembly that `call` calls. If that may unwind, it gives what is left in the
    /// registers `exception`.
    pub(super) fn inline_assembly(
        &mut self,
        call: ir::Value,
        site: &CallSite,
        exception: &[PhysicalRegister],
    ) -> Values {
        let callee = self.body.callee(call).expect("a call has a callee");
        let Kind::InlineAsm { text, constraints, aligns_stack, is_intel, can_unwind, .. } =
            self.body.kind(callee)
        else {
            unreachable!("the callee is assembly")
        };
        let [text, constraints] =
            [text, constraints].map(|bytes| String::from_utf8_lossy(self.body.bytes(bytes)));
        let constraints: Vec<_> =
            constraints.split_terminator(',').map(ConstraintText::parse).collect();
        let template = Template { text: &text, is_intel, aligns_stack };
        let exception = if can_unwind { exception } else { &[] };
        self.run_assembly(call, site, &template, &constraints, exception).unwrap_or_else(|fault| {
            let excerpt: String = text.chars().take(60).flat_map(char::escape_debug).collect();
            self.b.refuse(format!("the inline assembly \"{excerpt}\": {fault}"));
            Values::new()
        })
    }

    fn run_assembly(
        &mut self,
        call: ir::Value,
        site: &CallSite,
        template: &Template,
        constraints: &[ConstraintText],
        exception: &[PhysicalRegister],
    ) -> Result<Values, String> {
        let b = self.b;
        let unwinds = !exception.is_empty();
        let mut operands = self.assembly_operands(call, site, constraints)?;
        let wrapping = self.wrap_assembly(constraints, &mut operands)?;
        let choices = choose::choose(b, constraints, &operands, unwinds)?;
        let plan = self.plan(constraints, &operands, &choices);
        let targets =
            if let Kind::CallBr(_) = self.body.kind(call) { self.body.targets(call) } else { &[] };
        if plan.exits as usize != targets.len().saturating_sub(1) {
            return Err(MISMATCH.into());
        }
        let selector = if plan.exits > 0 { Some(plan.results.len()) } else { None };
        if unwinds {
            // The exception table covers the code from this label on.
            self.compiler_barrier();
        }
        let node = self.assembly_node(plan, template, &wrapping, selector, unwinds)?;
        let mut thrown = Values::new();
        for &register in exception {
            let (value, chain) = b.copy_from_register(self.chain, register, b.pointer_type());
            self.chain = chain;
            thrown.push(value);
        }
        self.take_outputs(call, node, &operands, &choices);
        if !targets.is_empty() {
            self.take_exit(targets, selector.map(|index| node.result(index)));
        }
        Ok(thrown)
    }

    /// Pairs the inputs and outputs with the call's arguments and results.
    fn assembly_operands<'c>(
        &self,
        call: ir::Value,
        site: &CallSite,
        constraints: &[ConstraintText<'c>],
    ) -> Result<Vec<CallOperand<'c>>, String> {
        let mut arguments = self.body.arguments(call).iter().zip(&site.arguments);
        let mut results = self.field_types(self.body.ty(call)).into_iter();
        let mut operands = Vec::new();
        for &constraint in constraints
            .iter()
            .filter(|it| matches!(it.role, ConstraintRole::Input | ConstraintRole::Output))
        {
            let direct = |argument, ty: ValueType| CallOperand {
                constraint,
                argument,
                ty: Some(ty),
                bytes: ty.bytes(),
                align: Align::default(),
                is_staged: false,
            };
            if constraint.role == ConstraintRole::Output && !constraint.is_indirect {
                operands.push(direct(None, results.next().ok_or(MISMATCH)?.ty));
                continue;
            }
            let (&argument, attributes) = arguments.next().ok_or(MISMATCH)?;
            if self.body.ty(argument).is_aggregate() {
                return Err("a struct or an array must be an indirect operand".into());
            }
            let value = self.value(argument);
            operands.push(match attributes.pointee {
                _ if !constraint.is_indirect => direct(Some(value), self.b.ty(value)),
                Some(pointee) => self.indirect_operand(constraint, value, pointee),
                None => return Err("an indirect operand needs an `elementtype`".into()),
            });
        }
        if arguments.next().is_some() || results.next().is_some() {
            return Err(MISMATCH.into());
        }
        Ok(operands)
    }

    fn indirect_operand<'c>(
        &self,
        constraint: ConstraintText<'c>,
        address: Value,
        pointee: ir::Type,
    ) -> CallOperand<'c> {
        let types = &self.module.types;
        let mut operand = CallOperand {
            constraint,
            argument: Some(address),
            ty: None,
            bytes: 0,
            is_staged: false,
            align: Align::default(),
        };
        if !types.is_sized(pointee) {
            return operand;
        }
        operand.align = types.align(pointee);
        operand.bytes = types.size(pointee).try_into().unwrap_or(u32::MAX);
        if pointee.is_primitive() {
            let ty = self.value_type(pointee);
            operand.ty = Some(ty);
            operand.bytes = ty.bytes();
        } else if operand.bytes.is_power_of_two()
            && operand.bytes <= 2 * self.b.pointer_type().bytes()
        {
            operand.ty = Some(ValueType::integer(8 * operand.bytes));
        }
        operand
    }

    /// Puts the inputs in their places.
    fn plan(
        &mut self,
        constraints: &[ConstraintText],
        operands: &[CallOperand],
        choices: &[Choice],
    ) -> NodePlan {
        let mut plan = NodePlan::default();
        for (operand, &choice) in operands.iter().zip(choices) {
            let binding = match choice {
                Choice::Tied(output) => {
                    self.bind_tied(&mut plan, operand, &operands[output], choices[output], output)
                }
                _ => self.bind(&mut plan, operand, choice),
            };
            plan.bindings.push(binding);
            plan.sizes.push(operand.bytes);
        }
        for constraint in constraints {
            if constraint.role == ConstraintRole::Label {
                plan.exits += 1;
                plan.bindings.push(TemplateBinding::Exit(plan.exits));
            } else if constraint.role == ConstraintRole::Clobber {
                // Memory, flags and other targets' registers name nothing here. All assembly counts
                // as touching memory.
                plan.clobbers.extend(
                    constraint
                        .register_name()
                        .and_then(|name| self.b.target.clobbered_register(name)),
                );
            }
        }
        plan
    }

    fn bind(
        &mut self,
        plan: &mut NodePlan,
        operand: &CallOperand,
        choice: Choice,
    ) -> TemplateBinding {
        let b = self.b;
        let position = plan.operands.len();
        match choice {
            Choice::Registers(registers) if operand.constraint.role == ConstraintRole::Output => {
                let first = plan.results.len();
                let is_early = operand.constraint.is_early_clobber;
                let any = if is_early {
                    AssemblyOperand::EarlyClobber
                } else {
                    AssemblyOperand::Register
                };
                for part in 0..registers.count {
                    let wanted = registers.fixed(part).map_or(any, AssemblyOperand::Physical);
                    plan.results.push((registers.carrier, wanted));
                }
                return TemplateBinding::Result(first);
            }
            Choice::Registers(registers) => {
                self.pass_input(plan, operand, registers, |_| AssemblyOperand::Register)
            }
            Choice::Memory => {
                let place = operand
                    .place()
                    .unwrap_or_else(|| self.spill(operand.argument.expect("it is an input")));
                if b.target.displaces_assembly_memory() {
                    plan.operands.extend(memory::base_and_displacement(b, place.address));
                } else {
                    plan.operands.push((place.address, AssemblyOperand::Register));
                }
                return TemplateBinding::Memory(position);
            }
            Choice::Immediate(number) => {
                let value = b.constant(b.pointer_type(), number);
                plan.operands.push((value, AssemblyOperand::Immediate(number)));
            }
            Choice::Symbol(address, offset) => {
                let symbol = b.function().addresses[address].symbol.clone();
                let value = b.target_address(Address { offset: offset.into(), ..symbol.into() });
                plan.operands.push((value, AssemblyOperand::Symbol));
            }
            Choice::Tied(_) => unreachable!("a tied input takes the place of its output"),
        }
        TemplateBinding::Operand(position)
    }

    /// Puts `input` in the place that `output`, which is operand `number`, has by `choice`.
    fn bind_tied(
        &mut self,
        plan: &mut NodePlan,
        input: &CallOperand,
        output: &CallOperand,
        choice: Choice,
        number: usize,
    ) -> TemplateBinding {
        let binding = plan.bindings[number];
        if let (Choice::Registers(registers), TemplateBinding::Result(first)) = (choice, binding) {
            self.pass_input(plan, input, registers, |part| {
                AssemblyOperand::Tied(first as u8 + part as u8)
            });
            return binding;
        }
        let whole = output.place().expect("an output in memory is indirect");
        let to = self.b.part_of(whole, 0, input.bytes);
        match input.place() {
            Some(from) if from.address == to.address => {}
            Some(from) => self.chain = self.b.copy(self.root(), to, from),
            None => {
                self.chain = self.b.store(self.root(), input.argument.expect("it is an input"), to)
            }
        }
        binding
    }

    /// Cuts an input into `registers`. `any` tells what each part asks for, unless its register is
    /// named.
    fn pass_input(
        &mut self,
        plan: &mut NodePlan,
        input: &CallOperand,
        registers: Registers,
        any: impl Fn(u32) -> AssemblyOperand,
    ) {
        let b = self.b;
        let ty = input.ty.expect("it fits in registers");
        let value = match input.place() {
            Some(place) => self.read(ty, place),
            None => input.argument.expect("it is an input"),
        };
        let extension =
            if b.target.keeps_sign_extended(ty) { Extension::Sign } else { Extension::Zero };
        let wide =
            ValueType::integer(registers.carrier.bits() * registers.count.next_power_of_two());
        let mut parts = Values::new();
        b.bisect(b.resize(b.to_integer(value), wide, extension), registers.carrier, &mut parts);
        for (part, value) in (0..registers.count).zip(parts) {
            plan.operands
                .push((value, registers.fixed(part).map_or(any(part), AssemblyOperand::Physical)));
        }
    }

    fn assembly_node(
        &mut self,
        mut plan: NodePlan,
        template: &Template,
        wrapping: &Wrapping,
        selector: Option<usize>,
        unwinds: bool,
    ) -> Result<Value, String> {
        let b = self.b;
        let registers = &self.b.target.tables().registers;
        if selector.is_some() {
            plan.results.push((b.pointer_type(), AssemblyOperand::Register));
        }
        // No register is defined twice.
        let mut defined = Units::NONE;
        for &(_, result) in &plan.results {
            if let AssemblyOperand::Physical(register) = result {
                defined |= registers[register].units;
            }
        }
        let mut clobbers = Vec::new();
        for &clobber in &plan.clobbers {
            for register in registers[clobber].halves.map_or(vec![clobber], Vec::from) {
                if !defined.intersects(registers[register].units) {
                    defined |= registers[register].units;
                    clobbers.push(register);
                }
            }
        }
        let lost = if unwinds {
            self.registers_among(registers.caller_saved() & !defined)
        } else {
            Vec::new()
        };

        let first_operand = plan.results.len() + clobbers.len() + lost.len();
        let piece = |number: usize, modifier, before: &[TemplatePiece]| {
            Some(match *plan.bindings.get(number)? {
                TemplateBinding::Result(position) => TemplatePiece::Operand { position, modifier },
                TemplateBinding::Operand(index)
                    if let Some(name) = self.name_of(plan.operands[index].0)
                        && syntax::expects_name(before) =>
                {
                    TemplatePiece::Text(name)
                }
                TemplateBinding::Operand(index) => {
                    TemplatePiece::Operand { position: first_operand + index, modifier }
                }
                TemplateBinding::Memory(index) => {
                    TemplatePiece::Memory { position: first_operand + index, modifier }
                }
                TemplateBinding::Exit(number) => TemplatePiece::Exit(number),
            })
        };
        let is_intel = template.is_intel;
        let mut pieces = syntax::template(&wrapping.before, is_intel, piece)?;
        pieces.extend(syntax::template(template.text, is_intel, |number, modifier, before| {
            match wrapping.in_memory.iter().find(|moved| moved.0 == number) {
                Some((_, names)) => Some(TemplatePiece::Text(names[usize::from(is_intel)].clone())),
                None => piece(number, modifier, before),
            }
        })?);
        pieces.extend(syntax::template(&wrapping.after, is_intel, piece)?);
        let mut sizes = vec![b.pointer_type().bytes(); first_operand + plan.operands.len()];
        // An output comes before the input that is tied to it, and decides the size.
        for (&binding, &bytes) in plan.bindings.iter().zip(&plan.sizes).rev() {
            match binding {
                TemplateBinding::Result(position) => sizes[position] = bytes,
                TemplateBinding::Operand(index) | TemplateBinding::Memory(index) => {
                    sizes[first_operand + index] = bytes
                }
                TemplateBinding::Exit(_) => {}
            }
        }
        let assembly = Assembly {
            pieces,
            exits: plan.exits,
            selector,
            sizes,
            is_intel,
            aligns_stack: template.aligns_stack,
            has_displacements: b.target.displaces_assembly_memory(),
        };
        let template = b.function().assemblies.len();
        b.function().assemblies.push(assembly);
        let (mut types, results): (Vec<_>, _) = plan.results.into_iter().unzip();
        let (values, operands): (Values, _) = plan.operands.into_iter().unzip();
        types.push(CHAIN);
        let details = Extra::Assembly { template, results, clobbers, lost, operands };
        let opcode = Opcode::InlineAsm(b.add_extra(details));
        let node = b.unfolded(opcode, &types, &[&[self.root()], &values[..]].concat());
        self.chain = node.result(types.len() - 1);
        Ok(node)
    }

    /// The text for an operand that is a global's address. Elsewhere the assembler gets a stand-in
    /// for it.
    fn name_of(&self, operand: Value) -> Option<String> {
        let Opcode::TargetAddress(address, _) = self.b.opcode(operand) else { return None };
        let Address { symbol: Symbol::Global(global), offset, .. } =
            self.b.function().addresses[address]
        else {
            return None;
        };
        let name =
            String::from_utf8_lossy(&self.module.globals[ir::Global::new(global.index())].name);
        Some(if offset == 0 { name.into() } else { format!("{name}{offset:+}") })
    }

    /// The registers that make up `units`, none of them a pair, and one for each unit.
    fn registers_among(&self, mut units: Units) -> Vec<PhysicalRegister> {
        let mut found = Vec::new();
        for (info, number) in self.b.target.tables().registers.registers.iter().zip(0..) {
            if info.units.iter().count() == 1 && info.units.intersects(units) {
                units = units & !info.units;
                found.push(PhysicalRegister(number));
            }
        }
        found
    }

    /// Joins the results of `node` into the outputs, and stores the indirect ones.
    fn take_outputs(
        &mut self,
        call: ir::Value,
        node: Value,
        operands: &[CallOperand],
        choices: &[Choice],
    ) {
        let b = self.b;
        let mut results = b.dag().results(node);
        let mut fields = Values::new();
        for (operand, choice) in operands.iter().zip(choices) {
            if operand.constraint.role != ConstraintRole::Output {
                continue;
            }
            let Some(ty) = operand.ty else { continue };
            if let Some(place) = operand.place().filter(|_| operand.is_staged) {
                fields.push(self.read(ty, place));
            }
            let Choice::Registers(registers) = choice else { continue };
            let mut pieces = Values::new();
            for part in results.by_ref().take(registers.count as usize) {
                pieces.push(b.to_integer(part));
            }
            let bits = b.join_pieces(pieces);
            let value = b.bitcast(b.truncate(bits, ValueType::integer(ty.bits())), ty);
            match operand.place() {
                Some(place) => self.chain = b.store(self.chain, value, place),
                None => fields.push(value),
            }
        }
        self.define_fields(call, fields);
    }

    /// Ends the block of an `asm goto`. `selector` is zero for the first target, and otherwise the
    /// number of the label that was taken.
    fn take_exit(&mut self, targets: &[ir::Block], selector: Option<Value>) {
        if let Some(selector) = selector {
            for (&target, number) in targets[1..].iter().zip(1u32..) {
                let next = self.add_block();
                let is_taken = self.b.compare(Condition::Eq, selector, number);
                self.branch(
                    is_taken,
                    Successor::Ir(target),
                    Successor::Added(next),
                    EXIT_PROBABILITY,
                );
                self.start_block(next);
            }
        }
        self.jump(targets[0]);
    }
}
