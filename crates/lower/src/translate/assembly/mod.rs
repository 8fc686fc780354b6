//! Inline assembly: each operand becomes results or operands of one `InlineAsm` node.
//!
//! An `asm goto` is ordinary assembly with one more result, which tells the exit that it took,
//! followed by branches. Assembly that may unwind to a landing pad loses the registers that a call
//! would, since an unwinder restores no others.

mod choose;
mod syntax;

use seldag_base::{Align, Base, MemRef};
use seldag_dag::{
    AssemblyOperand, CHAIN, Condition, Extension, Extra, Opcode, Place, Value, ValueType, Values,
};
use seldag_ir::{self as ir, CallSite, Kind};
use seldag_machine::{Assembly, Data, PhysicalRegister, TemplatePiece, Units};
use seldag_object::{Address, Symbol};

use self::choose::{Choice, Registers};
use self::syntax::{Constraint, Role};
use super::Translator;
use super::control::Target;

/// How likely an `asm goto` is to take each of its labels.
const EXIT_PROBABILITY: f32 = 0.1;

const MISMATCH: &str = "the constraints do not match the type of the call";

/// An input or an output, as the call gives it.
struct Operand<'a> {
    constraint: Constraint<'a>,
    /// The value, or its address if it is indirect. A direct output has neither.
    argument: Option<Value>,
    /// The type that it would have in registers. A large struct has none.
    ty: Option<ValueType>,
    bytes: u32,
    align: Align,
}

impl Operand<'_> {
    /// The memory of an indirect operand.
    fn place(&self) -> Option<Place> {
        let address = self.argument.filter(|_| self.constraint.is_indirect)?;
        Some(Place { address, access: MemRef::new(Base::Unknown, None, self.bytes, self.align) })
    }
}

/// What a number in the template stands for.
#[derive(Clone, Copy)]
enum Binding {
    Result(usize),
    Operand(usize),
    /// An operand that is the address of the memory.
    Memory(usize),
    Exit(u32),
}

/// A node under construction.
#[derive(Default)]
struct Plan {
    bindings: Vec<Binding>,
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
        let Kind::InlineAsm { text, constraints, can_unwind, .. } = self.body.kind(callee) else {
            unreachable!("the callee is assembly")
        };
        let [text, constraints] =
            [text, constraints].map(|bytes| String::from_utf8_lossy(self.body.bytes(bytes)));
        let constraints: Vec<_> =
            constraints.split_terminator(',').map(Constraint::parse).collect();
        let exception = if can_unwind { exception } else { &[] };
        self.run_assembly(call, site, &text, &constraints, exception).unwrap_or_else(|fault| {
            let excerpt: String = text.chars().take(60).flat_map(char::escape_debug).collect();
            self.b.refuse(format!("the inline assembly \"{excerpt}\": {fault}"));
            Values::new()
        })
    }

    fn run_assembly(
        &mut self,
        call: ir::Value,
        site: &CallSite,
        text: &str,
        constraints: &[Constraint],
        exception: &[PhysicalRegister],
    ) -> Result<Values, String> {
        let b = self.b;
        let unwinds = !exception.is_empty();
        let operands = self.assembly_operands(call, site, constraints)?;
        let choices = choose::choose(b, constraints, &operands, unwinds)?;
        let plan = self.plan(constraints, &operands, &choices);
        let targets =
            if let Kind::CallBr(_) = self.body.kind(call) { self.body.targets(call) } else { &[] };
        if plan.exits as usize != targets.len().saturating_sub(1) {
            return Err(MISMATCH.into());
        }
        let selector = (plan.exits > 0).then_some(plan.results.len());
        if unwinds {
            // The exception table covers the code from this label on.
            self.compiler_barrier();
        }
        let node = self.assembly_node(plan, text, selector, unwinds)?;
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
        constraints: &[Constraint<'c>],
    ) -> Result<Vec<Operand<'c>>, String> {
        let mut arguments = self.body.arguments(call).iter().zip(&site.arguments);
        let mut results = self.field_types(self.body.ty(call)).into_iter();
        let mut operands = Vec::new();
        for &constraint in
            constraints.iter().filter(|it| matches!(it.role, Role::Input | Role::Output))
        {
            let direct = |argument, ty: ValueType| Operand {
                constraint,
                argument,
                ty: Some(ty),
                bytes: ty.bytes(),
                align: Align::default(),
            };
            if constraint.role == Role::Output && !constraint.is_indirect {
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
        constraint: Constraint<'c>,
        address: Value,
        pointee: ir::Type,
    ) -> Operand<'c> {
        let types = &self.module.types;
        let mut operand = Operand {
            constraint,
            argument: Some(address),
            ty: None,
            bytes: 0,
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
        constraints: &[Constraint],
        operands: &[Operand],
        choices: &[Choice],
    ) -> Plan {
        let mut plan = Plan::default();
        for (operand, &choice) in operands.iter().zip(choices) {
            let binding = match choice {
                Choice::Tied(output) => {
                    self.bind_tied(&mut plan, operand, &operands[output], choices[output], output)
                }
                _ => self.bind(&mut plan, operand, choice),
            };
            plan.bindings.push(binding);
        }
        for constraint in constraints {
            if constraint.role == Role::Label {
                plan.exits += 1;
                plan.bindings.push(Binding::Exit(plan.exits));
            } else if constraint.role == Role::Clobber {
                // Memory, flags and other targets' registers name nothing here. All assembly counts
                // as touching memory.
                plan.clobbers.extend(
                    constraint.register_name().and_then(|name| self.b.target.register_named(name)),
                );
            }
        }
        plan
    }

    fn bind(&mut self, plan: &mut Plan, operand: &Operand, choice: Choice) -> Binding {
        let b = self.b;
        let position = plan.operands.len();
        match choice {
            Choice::Registers(registers) if operand.constraint.role == Role::Output => {
                let first = plan.results.len();
                let is_early = operand.constraint.is_early_clobber;
                let any = if is_early {
                    AssemblyOperand::EarlyClobber
                } else {
                    AssemblyOperand::Register
                };
                for part in 0..registers.count {
                    plan.results.push((
                        registers.carrier,
                        registers.fixed(part).map_or(any, AssemblyOperand::Physical),
                    ));
                }
                return Binding::Result(first);
            }
            Choice::Registers(registers) => {
                self.pass_input(plan, operand, registers, |_| AssemblyOperand::Register)
            }
            Choice::Memory => {
                let place = operand
                    .place()
                    .unwrap_or_else(|| self.spill(operand.argument.expect("it is an input")));
                plan.operands.push((place.address, AssemblyOperand::Register));
                return Binding::Memory(position);
            }
            Choice::Immediate(number) => {
                plan.operands.push((
                    b.constant(b.pointer_type(), number),
                    AssemblyOperand::Immediate(number),
                ));
            }
            Choice::Symbol(address, offset) => {
                let symbol = b.function().addresses[address].symbol.clone();
                let value = b.target_address(Address { offset: offset.into(), ..symbol.into() });
                plan.operands.push((value, AssemblyOperand::Symbol));
            }
            Choice::Tied(_) => unreachable!("a tied input takes the place of its output"),
        }
        Binding::Operand(position)
    }

    /// Puts `input` in the place that `output`, which is operand `number`, has by `choice`.
    fn bind_tied(
        &mut self,
        plan: &mut Plan,
        input: &Operand,
        output: &Operand,
        choice: Choice,
        number: usize,
    ) -> Binding {
        let binding = plan.bindings[number];
        if let (Choice::Registers(registers), Binding::Result(first)) = (choice, binding) {
            self.pass_input(plan, input, registers, |part| {
                AssemblyOperand::Tied(first as u8 + part as u8)
            });
            return binding;
        }
        let to = self.b.part_of(
            output.place().expect("an output in memory is indirect"),
            0,
            input.bytes,
        );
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
        plan: &mut Plan,
        input: &Operand,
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
        b.bisect(
            b.resize(b.bitcast(value, ValueType::integer(ty.bits())), wide, extension),
            registers.carrier,
            &mut parts,
        );
        for (part, value) in (0..registers.count).zip(parts) {
            plan.operands
                .push((value, registers.fixed(part).map_or(any(part), AssemblyOperand::Physical)));
        }
    }

    fn assembly_node(
        &mut self,
        mut plan: Plan,
        text: &str,
        selector: Option<usize>,
        unwinds: bool,
    ) -> Result<Value, String> {
        let b = self.b;
        let registers = &self.b.target.tables().registers;
        plan.results.extend(selector.map(|_| (b.pointer_type(), AssemblyOperand::Register)));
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
        let pieces = syntax::template(text, |number, modifier, before| {
            Some(match *plan.bindings.get(number)? {
                Binding::Result(position) => TemplatePiece::Operand { position, modifier },
                Binding::Operand(index)
                    if let Some(name) = self
                        .name_of(plan.operands[index].0)
                        .filter(|_| syntax::expects_name(before)) =>
                {
                    TemplatePiece::Text(name)
                }
                Binding::Operand(index) => {
                    TemplatePiece::Operand { position: first_operand + index, modifier }
                }
                Binding::Memory(index) => TemplatePiece::Memory { position: first_operand + index },
                Binding::Exit(number) => TemplatePiece::Exit(number),
            })
        })?;
        let template = b.function().assemblies.len();
        b.function().assemblies.push(Assembly { pieces, exits: plan.exits, selector });
        let (mut types, results): (Vec<_>, _) = plan.results.into_iter().unzip();
        let (values, operands): (Values, _) = plan.operands.into_iter().unzip();
        types.push(CHAIN);
        let opcode = Opcode::InlineAsm(b.add_extra(Extra::Assembly {
            template,
            results,
            clobbers,
            lost,
            operands,
        }));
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

    /// The registers that make up `units`, none of them a pair.
    fn registers_among(&self, units: Units) -> Vec<PhysicalRegister> {
        let all = (0..).map(PhysicalRegister).zip(self.b.target.tables().registers.registers);
        all.filter(|(_, info)| info.units.iter().count() == 1 && info.units.intersects(units))
            .map(|it| it.0)
            .collect()
    }

    /// Joins the results of `node` into the outputs, and stores the indirect ones.
    fn take_outputs(
        &mut self,
        call: ir::Value,
        node: Value,
        operands: &[Operand],
        choices: &[Choice],
    ) {
        let b = self.b;
        let mut results = b.dag().results(node);
        let mut fields = Values::new();
        for (operand, choice) in operands.iter().zip(choices) {
            let (Role::Output, Choice::Registers(registers), Some(ty)) =
                (operand.constraint.role, choice, operand.ty)
            else {
                continue;
            };
            let parts = results.by_ref().take(registers.count as usize);
            let bits = b.join_pieces(
                parts.map(|part| b.bitcast(part, ValueType::integer(b.ty(part).bits()))).collect(),
            );
            let value = b.bitcast(b.truncate(bits, ValueType::integer(ty.bits())), ty);
            match operand.place() {
                Some(place) => self.chain = b.store(self.chain, value, place),
                None => fields.push(value),
            }
        }
        self.define_fields(call, fields);
    }

    fn take_exit(&mut self, targets: &[ir::Block], selector: Option<Value>) {
        for (number, (&target, selector)) in
            (1u32..).zip(targets[1..].iter().zip(selector.into_iter().cycle()))
        {
            let next = self.add_block();
            self.branch(
                self.b.compare(Condition::Eq, selector, number),
                Target::Ir(target),
                Target::Added(next),
                EXIT_PROBABILITY,
            );
            self.start_block(next);
        }
        self.jump(targets[0]);
    }
}
