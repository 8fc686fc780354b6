//! Inline assembly: each constraint becomes a result or an operand of one `InlineAsm` node.
//!
//! An `asm goto` is ordinary assembly with one more result, which tells the exit that it took, followed by branches.

mod syntax;

use seldag_ir::{self as ir, CallSite};
use seldag_machine::{Assembly, Data, PhysicalRegister, RegisterClass, TemplatePiece};

use self::syntax::{Constraint, Role};
use super::Translator;
use super::control::Target;
use crate::lowering::Constraint as Meaning;
use crate::{AssemblyOperand, CHAIN, Condition, Extension, Extra, Opcode, Place, Value, ValueType, Values};

/// How likely an `asm goto` is to take each of its labels.
const EXIT_PROBABILITY: f32 = 0.1;

/// What a constraint turned into.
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
    /// For each result, the type that the IR gives it, and its place if it is indirect.
    destinations: Vec<(ValueType, Option<Place>)>,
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

    pub(super) fn inline_assembly(&mut self, call: ir::Value, site: &CallSite, text: &[u8], constraints: &[u8]) {
        let (text, constraints) = (String::from_utf8_lossy(text), String::from_utf8_lossy(constraints));
        if let Err(fault) = self.plan(call, site, &constraints).and_then(|plan| self.assemble(call, plan, &text)) {
            let excerpt: String = text.chars().take(60).flat_map(char::escape_debug).collect();
            self.b.refuse(format!("the inline assembly \"{excerpt}\": {fault}"));
        }
    }

    fn plan(&mut self, call: ir::Value, site: &CallSite, constraints: &str) -> Result<Plan, String> {
        let mut plan = Plan::default();
        let mut arguments = self.body.arguments(call).iter().zip(&site.arguments);
        let mut results = self.field_types(self.body.ty(call)).into_iter();
        let mismatch = "the constraints do not match the type of the call";
        for constraint in constraints.split_terminator(',').map(Constraint::parse) {
            let binding = match constraint.role {
                Role::Clobber => {
                    // Memory, flags and other targets' registers name nothing here. All assembly counts as touching memory.
                    plan.clobbers
                        .extend(constraint.register_name().and_then(|name| self.b.target.register_named(name)));
                    continue;
                }
                Role::Label => {
                    plan.exits += 1;
                    Binding::Exit(plan.exits)
                }
                Role::Output if !constraint.is_indirect => {
                    self.output(&mut plan, constraint, results.next().ok_or(mismatch)?.ty, None)?
                }
                Role::Output | Role::Input => {
                    let (&argument, attributes) = arguments
                        .next()
                        .filter(|(argument, _)| !self.body.ty(**argument).is_aggregate())
                        .ok_or(mismatch)?;
                    self.argument(&mut plan, constraint, self.value(argument), attributes.pointee)?
                }
            };
            plan.bindings.push(binding);
        }
        let labels = self.body.targets(call).len().saturating_sub(1)
            * usize::from(matches!(self.body.kind(call), ir::Kind::CallBr(_)));
        if arguments.next().is_some() || results.next().is_some() || labels != plan.exits as usize {
            return Err(mismatch.into());
        }
        Ok(plan)
    }

    fn output(
        &self,
        plan: &mut Plan,
        constraint: Constraint,
        ty: ValueType,
        place: Option<Place>,
    ) -> Result<Binding, String> {
        let (carrier, operand) = self.register_for(constraint, ty)?;
        let is_early = operand == AssemblyOperand::Register && constraint.is_early_clobber;
        plan.results.push((carrier, if is_early { AssemblyOperand::EarlyClobber } else { operand }));
        plan.destinations.push((ty, place));
        Ok(Binding::Result(plan.results.len() - 1))
    }

    fn argument(
        &mut self,
        plan: &mut Plan,
        constraint: Constraint,
        mut value: Value,
        pointee: Option<ir::Type>,
    ) -> Result<Binding, String> {
        let (b, position) = (self.b, plan.operands.len());
        let allows = |letters: &str| {
            constraint.allows(letters)
                || self.meanings(constraint).any(|it| matches!(it, Meaning::Like(letter) if letters.contains(letter)))
        };
        let (allows_memory, allows_symbol) = (allows("moQ"), allows("isX"));
        if allows_memory && (constraint.is_indirect || !constraint.allows("rgXin")) {
            let address = if constraint.is_indirect { value } else { self.spill(value).address };
            plan.operands.push((address, AssemblyOperand::Register));
            return Ok(Binding::Memory(position));
        }
        if constraint.is_indirect {
            let ty = self.value_type(
                pointee.filter(|ty| ty.is_primitive()).ok_or("an indirect operand needs a scalar `elementtype`")?,
            );
            let place = Place::unknown(value, ty.bytes());
            if constraint.role == Role::Output {
                return self.output(plan, constraint, ty, Some(place));
            }
            value = self.read(ty, place);
        }
        let (carrier, operand) = match (b.opcode(value), constraint.code.parse::<usize>()) {
            (_, Ok(number)) => match plan.bindings.get(number) {
                Some(&Binding::Result(result))
                    if let (ty, fixed @ AssemblyOperand::Physical(_)) = plan.results[result] =>
                {
                    (ty, fixed)
                }
                Some(&Binding::Result(result)) => (plan.results[result].0, AssemblyOperand::Tied(result as u8)),
                _ => return Err(format!("the constraint `{number}` names no output in a register")),
            },
            (Opcode::Constant(_), _)
                if let Some(number) = b.constant_of(value)
                    && (constraint.allows("ingX")
                        || self
                            .meanings(constraint)
                            .any(|it| matches!(it, Meaning::Immediate(range) if range.contains(&number)))) =>
            {
                // True is one here, and not minus one.
                let number = if b.bits(value) == 1 { -number } else { number };
                value = b.constant(b.pointer_type(), number);
                (b.pointer_type(), AssemblyOperand::Immediate(number))
            }
            (Opcode::GlobalAddress(address, offset), _) if allows_symbol => {
                let symbol = b.function().addresses[address].symbol.clone();
                value = b.target_address(seldag_emit::Address { offset: offset.into(), ..symbol.into() });
                (b.pointer_type(), AssemblyOperand::Symbol)
            }
            _ => self.register_for(constraint, b.ty(value))?,
        };
        let bits = b.bitcast(value, ValueType::integer(b.ty(value).bits()));
        let extension = if b.target.keeps_sign_extended(b.ty(value)) { Extension::Sign } else { Extension::Zero };
        plan.operands
            .push((b.bitcast(b.resize(bits, ValueType::integer(carrier.bits()), extension), carrier), operand));
        Ok(Binding::Operand(position))
    }

    /// What the target's own letters in `constraint` ask for.
    fn meanings(&self, constraint: Constraint) -> impl Iterator<Item = Meaning> {
        let letters = constraint.code.chars().filter(move |_| constraint.register_name().is_none());
        letters.filter_map(|letter| self.b.target.constraint(letter))
    }

    /// The legal type that carries a value of type `ty`, and the register that it needs.
    fn register_for(&self, constraint: Constraint, ty: ValueType) -> Result<(ValueType, AssemblyOperand), String> {
        let (b, code) = (self.b, constraint.code);
        let name =
            constraint.register_name().or_else(|| code.chars().find_map(|letter| b.target.constraint_register(letter)));
        let register = name
            .map(|name| b.target.register_named(name).ok_or_else(|| format!("there is no register `{name}`")))
            .transpose()?;
        let asked =
            self.meanings(constraint).find_map(|it| if let Meaning::Class(class) = it { Some(class) } else { None });
        let class = register.map(|register| b.target.tables().registers[register].class).or(asked);
        if class.is_none() && !constraint.allows("rgX") {
            let need = match self.meanings(constraint).next() {
                Some(Meaning::Immediate(range)) => {
                    format!("needs a constant from {} to {}", range.start(), range.end())
                }
                None if !constraint.allows("ins") => "is not known".into(),
                _ => "needs a constant".into(),
            };
            return Err(format!("the constraint `{code}` {need}"));
        }
        let narrowest = |suits: &dyn Fn(ValueType, RegisterClass) -> bool| {
            let roomy = b.target.legal_types().iter().filter(|&&(carrier, class)| {
                carrier.bits() >= ty.bits() && !b.target.keeps_sign_extended(carrier) && suits(carrier, class)
            });
            roomy.map(|legal| legal.0).min_by_key(|carrier| (carrier.bits(), carrier.is_vector(), carrier.is_float()))
        };
        let general = || narrowest(&|carrier, _| carrier.is_integer() && !carrier.is_vector() && carrier.bits() >= 8);
        // A letter that asks for vector registers also stands for their pairs.
        let is_pair =
            |own: RegisterClass| ty.is_vector() && register.is_none() && b.target.tables().registers[own].half == class;
        let is_in_class = |own: RegisterClass| class.is_some() && (Some(own) == class || is_pair(own));
        let carrier = match b.target.legal_types().iter().any(|legal| is_in_class(legal.1)) {
            true => narrowest(&|_, own| is_in_class(own)).or_else(|| general().filter(|_| constraint.allows("r"))),
            false => general(),
        };
        let carrier = carrier.ok_or_else(|| format!("the constraint `{code}` has no register for the type {ty}"))?;
        Ok((carrier, register.map_or(AssemblyOperand::Register, AssemblyOperand::Physical)))
    }

    fn assemble(&mut self, call: ir::Value, mut plan: Plan, text: &str) -> Result<(), String> {
        let b = self.b;
        let selector = (plan.exits > 0).then_some(plan.results.len());
        plan.results.extend(selector.map(|_| (b.pointer_type(), AssemblyOperand::Register)));
        // A register that an operand names is spoken for already.
        let units = |register: PhysicalRegister| b.target.tables().registers[register].units;
        let is_result = |clobber| {
            plan.results
                .iter()
                .any(|result| matches!(result.1, AssemblyOperand::Physical(it) if units(it).intersects(units(clobber))))
        };
        let clobbers: Vec<_> = plan.clobbers.iter().copied().filter(|&clobber| !is_result(clobber)).collect();
        let first_operand = plan.results.len() + clobbers.len();
        let pieces = syntax::template(text, |number, modifier| {
            Some(match *plan.bindings.get(number)? {
                Binding::Result(position) => TemplatePiece::Operand { position, modifier },
                Binding::Operand(index) => TemplatePiece::Operand { position: first_operand + index, modifier },
                Binding::Memory(index) => TemplatePiece::Memory { position: first_operand + index },
                Binding::Exit(number) => TemplatePiece::Exit(number),
            })
        })?;
        let template = b.function().assemblies.len();
        b.function().assemblies.push(Assembly { pieces, exits: plan.exits, selector });
        let (mut types, results): (Vec<_>, _) = plan.results.into_iter().unzip();
        let (values, operands): (Values, _) = plan.operands.into_iter().unzip();
        types.push(CHAIN);
        let opcode = Opcode::InlineAsm(b.add_extra(Extra::Assembly { template, results, clobbers, operands }));
        let node = b.unfolded(opcode, &types, &[&[self.root()], &values[..]].concat());
        self.chain = node.result(types.len() - 1);

        let mut fields = Values::new();
        for (index, (ty, place)) in plan.destinations.into_iter().enumerate() {
            let bits = b.bitcast(node.result(index), ValueType::integer(b.ty(node.result(index)).bits()));
            let value = b.bitcast(b.truncate(bits, ValueType::integer(ty.bits())), ty);
            match place {
                Some(place) => self.chain = b.store(self.chain, value, place),
                None => fields.push(value),
            }
        }
        self.define_fields(call, fields);
        if matches!(self.body.kind(call), ir::Kind::CallBr(_)) {
            self.take_exit(self.body.targets(call), selector.map(|index| node.result(index)));
        }
        Ok(())
    }

    fn take_exit(&mut self, targets: &[ir::Block], selector: Option<Value>) {
        for (number, (&target, selector)) in (1u32..).zip(targets[1..].iter().zip(selector.into_iter().cycle())) {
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
