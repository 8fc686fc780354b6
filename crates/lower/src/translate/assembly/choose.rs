//! Chooses a place for each operand of inline assembly, among those that its constraint allows. It
//! makes no node.
//!
//! Alternatives, as in `"r,m"`, go in step across the operands, and the first that suits all of
//! them wins.

use seldag_dag::{Builder, Constraint, Opcode, Value, ValueType};
use seldag_machine::{AddressId, PhysicalRegister, RegisterClass, Units};

use crate::translate::assembly::operand::CallOperand;
use crate::translate::assembly::syntax::{ConstraintRole, ConstraintText};

/// The most registers that one operand may take.
const MAX_PARTS: u32 = 4;

#[derive(Clone, Copy)]
pub(super) enum Choice {
    Registers(Registers),
    Memory,
    Immediate(i64),
    Symbol(AddressId, i32),
    /// The place of the output with this number.
    Tied(usize),
}

/// One register for each part of a value, the least significant first. The template names that one.
#[derive(Clone, Copy)]
pub(super) struct Registers {
    /// The legal type of each part.
    pub carrier: ValueType,
    pub count: u32,
    /// The first, if the constraint names it.
    pub named: Option<PhysicalRegister>,
    /// How far the number of each named register is from that of the one before.
    step: u16,
}

impl Registers {
    /// The register of a part, if the constraint names the first.
    pub fn fixed(&self, part: u32) -> Option<PhysicalRegister> {
        self.named.map(|first| PhysicalRegister(first.0.wrapping_add(self.step * part as u16)))
    }

    fn units(&self, b: &Builder) -> Units {
        let mut units = Units::NONE;
        for register in (0..self.count).filter_map(|part| self.fixed(part)) {
            units |= b.target.tables().registers[register].units;
        }
        units
    }
}

/// A place for each of `operands`. If no alternative suits, the error is that of the first.
pub(super) fn choose(
    b: &Builder,
    constraints: &[ConstraintText],
    operands: &[CallOperand],
    unwinds: bool,
) -> Result<Vec<Choice>, String> {
    let count =
        operands.iter().map(|operand| operand.constraint.alternative_count()).max().unwrap_or(1);
    let attempt =
        |alternative| Chooser { b, constraints, operands, alternative, unwinds }.choose_all();
    let first = attempt(0);
    if first.is_err() {
        for alternative in 1..count {
            if let Ok(choices) = attempt(alternative) {
                return Ok(choices);
            }
        }
    }
    first
}

struct Chooser<'a> {
    b: &'a Builder<'a>,
    /// Those of the operands, and the clobbers.
    constraints: &'a [ConstraintText<'a>],
    operands: &'a [CallOperand<'a>],
    alternative: usize,
    /// Whether the assembly may leave for a landing pad.
    unwinds: bool,
}

impl Chooser<'_> {
    fn constraint(&self, number: usize) -> ConstraintText<'_> {
        self.operands[number].constraint.alternative(self.alternative)
    }

    fn choose_all(&self) -> Result<Vec<Choice>, String> {
        let mut choices = Vec::new();
        for number in 0..self.operands.len() {
            choices.push(match self.constraint(number).tied_output() {
                Some(output) => self.tie(number, output, &choices)?,
                None => self.choose_one(number, &choices)?,
            });
        }
        Ok(choices)
    }

    fn tie(&self, input: usize, output: usize, earlier: &[Choice]) -> Result<Choice, String> {
        if output >= input || self.constraint(output).role != ConstraintRole::Output {
            return Err(format!("the constraint `{output}` names no output"));
        }
        let fits = match earlier[output] {
            Choice::Memory => self.operands[input].bytes <= self.operands[output].bytes,
            _ => self.operands[input].ty.is_some(),
        };
        if !fits {
            return Err(format!("operand {input} does not fit the place of operand {output}"));
        }
        Ok(Choice::Tied(output))
    }

    fn choose_one(&self, number: usize, earlier: &[Choice]) -> Result<Choice, String> {
        let operand = &self.operands[number];
        let constraint = self.constraint(number);
        if let Some(value) = operand.argument.filter(|_| !constraint.is_indirect)
            && let Some(constant) = self.constant(constraint, value)
        {
            return Ok(constant);
        }
        let allows_memory = operand.argument.is_some() && self.allows(constraint, "moQVgX");
        // What is in memory stays there, unless its old value comes as a separate input.
        let has_tied_input = (0..self.operands.len())
            .any(|input| self.constraint(input).tied_output() == Some(number));
        if allows_memory && constraint.is_indirect && (!has_tied_input || self.unwinds) {
            return Ok(Choice::Memory);
        }
        if self.unwinds && constraint.is_indirect && constraint.role == ConstraintRole::Output {
            return Err("an indirect output of assembly that unwinds must be in memory".into());
        }
        let ty = operand.ty.ok_or_else(|| {
            format!("the constraint `{}` has no register for its type", constraint.code)
        });
        match ty.and_then(|ty| self.registers(constraint, ty, earlier)) {
            Ok(registers) => Ok(Choice::Registers(registers)),
            Err(_) if allows_memory => Ok(Choice::Memory),
            Err(fault) => Err(fault),
        }
    }

    fn constant(&self, constraint: ConstraintText, value: Value) -> Option<Choice> {
        if let Opcode::GlobalAddress(address, offset) = self.b.opcode(value) {
            return self.allows(constraint, "isX").then_some(Choice::Symbol(address, offset));
        }
        let number = self.b.constant_of(value)?;
        let takes = |number| {
            self.meanings(constraint).any(|meaning| match meaning {
                Constraint::Immediate(range) => range.contains(&number),
                Constraint::OneOf(numbers) => numbers.contains(&number),
                _ => false,
            })
        };
        if !constraint.allows("ingX") && !takes(number) {
            // A target's letter may ask for an unsigned number with its top bit set.
            let unsigned =
                number & u64::MAX.unbounded_shr(64u32.saturating_sub(self.b.bits(value))) as i64;
            return takes(unsigned).then_some(Choice::Immediate(unsigned));
        }
        // `constant_of` sign-extends, so it reads `i1 true` as -1. Assembly expects 1.
        Some(Choice::Immediate(if self.b.bits(value) == 1 { -number } else { number }))
    }

    /// Whether `constraint` has one of `letters`, or one of the target's own that means the same.
    fn allows(&self, constraint: ConstraintText, letters: &str) -> bool {
        let is_alike =
            |meaning| matches!(meaning, Constraint::Like(letter) if letters.contains(letter));
        // A target may give a letter a meaning of its own.
        let is_usual =
            |letter| letters.contains(letter) && self.b.target.constraint(letter).is_none();
        constraint.letters().any(is_usual) || self.meanings(constraint).any(is_alike)
    }

    /// What the target's own letters in `constraint` ask for.
    fn meanings(&self, constraint: ConstraintText) -> impl Iterator<Item = Constraint> {
        let short = constraint.letters().filter_map(|letter| self.b.target.constraint(letter));
        let long = constraint.letter_pairs().filter_map(|it| self.b.target.long_constraint(it));
        short.chain(long)
    }

    fn registers(
        &self,
        constraint: ConstraintText,
        ty: ValueType,
        earlier: &[Choice],
    ) -> Result<Registers, String> {
        let target = self.b.target;
        let code = constraint.code;
        if let Some(Constraint::StartingAt(firsts)) = self.meanings(constraint).next() {
            let free = self.first_free(firsts, ty, earlier);
            return free.ok_or_else(|| {
                format!("the constraint `{code}` has no registers left for the type {ty}")
            });
        }
        if let Some(Constraint::Vector(avoided)) = self.meanings(constraint).next() {
            return self.in_group(avoided, ty, earlier).ok_or_else(|| {
                format!("the constraint `{code}` has no register for the type {ty}")
            });
        }
        if let Some(Constraint::Pair(low, high)) = self.meanings(constraint).next() {
            let registers = self.in_general(Some(low), ty).filter(|it| it.count <= 2);
            let step = high.0.wrapping_sub(low.0);
            return registers.map(|registers| Registers { step, ..registers }).ok_or_else(|| {
                format!("the constraint `{code}` has no register for the type {ty}")
            });
        }
        let name = constraint
            .register_name()
            .or_else(|| constraint.letters().find_map(|it| target.constraint_register(it)));
        let mut named = None;
        if let Some(name) = name {
            let missing = || format!("there is no register `{name}`");
            named = Some(target.register_named(name).ok_or_else(missing)?);
        }
        let asked = self
            .meanings(constraint)
            .find_map(|it| if let Constraint::Class(class) = it { Some(class) } else { None });
        let class = named.map(|register| target.tables().registers[register].class).or(asked);
        if class.is_none() && !constraint.allows("rgX") {
            return Err(format!("the constraint `{code}` {}", self.need(constraint)));
        }
        // A control register holds no type of its own, and is copied from a general one.
        let class =
            class.filter(|&class| target.legal_types().iter().any(|legal| legal.1 == class));
        let mut registers = class.and_then(|class| self.in_class(class, named, ty));
        if registers.is_none() && (class.is_none() || constraint.allows("r")) {
            registers = self.in_general(named, ty);
        }
        registers
            .ok_or_else(|| format!("the constraint `{code}` has no register for the type {ty}"))
    }

    /// The registers from one of `firsts` on that neither a constraint names nor an earlier operand
    /// has.
    fn first_free(
        &self,
        firsts: &[PhysicalRegister],
        ty: ValueType,
        earlier: &[Choice],
    ) -> Option<Registers> {
        let target = self.b.target;
        let taken = self.taken_by_others(earlier);
        let from = |&first: &PhysicalRegister| {
            self.in_class(target.tables().registers[first].class, Some(first), ty)
        };
        let mut candidates = firsts.iter().filter_map(from);
        candidates.find(|registers| !registers.units(self.b).intersects(taken))
    }

    /// What is wrong with a constraint that allows no register.
    fn need(&self, constraint: ConstraintText) -> String {
        match self.meanings(constraint).next() {
            Some(Constraint::Immediate(range)) => {
                format!("needs a constant from {} to {}", range.start(), range.end())
            }
            None if constraint.allows("moQV") => "needs an indirect operand".into(),
            None if !constraint.allows("ins") => "is not known".into(),
            _ => "needs a constant".into(),
        }
    }

    /// The registers that the statement names, or that `earlier` operands have.
    fn taken_by_others(&self, earlier: &[Choice]) -> Units {
        let target = self.b.target;
        let mut taken = Units::NONE;
        for register in
            self.constraints.iter().filter_map(|it| target.clobbered_register(it.register_name()?))
        {
            taken |= target.tables().registers[register].units;
        }
        for choice in earlier {
            if let Choice::Registers(registers) = choice {
                taken |= registers.units(self.b);
            }
        }
        taken
    }

    /// The allocator cannot leave out a part of a class, so where some is `avoided`, this chooses.
    fn in_group(&self, avoided: Units, ty: ValueType, earlier: &[Choice]) -> Option<Registers> {
        let file = &self.b.target.tables().registers;
        let class = &file[self.b.register_class(ty).filter(|_| ty.is_vector())?];
        let mut named = None;
        if avoided != Units::NONE {
            let taken = avoided | self.taken_by_others(earlier);
            named = Some(*class.order.iter().find(|&&it| !file[it].units.intersects(taken))?);
        }
        Some(Registers { carrier: ty, count: 1, named, step: 1 })
    }

    fn in_class(
        &self,
        class: RegisterClass,
        named: Option<PhysicalRegister>,
        ty: ValueType,
    ) -> Option<Registers> {
        // A letter that asks for vector registers also stands for their pairs.
        let takes_pairs = ty.is_vector() && named.is_none();
        let is_pair =
            |own: RegisterClass| self.b.target.tables().registers[own].half == Some(class);
        // One set of registers may form several classes, one for each width.
        let first = self.b.target.tables().registers[class].order.first();
        let is_alias = |own| first.is_some_and(|&first| self.alias_in(own, first).is_some());
        let whole = self.whole(named, ty, |_, own| own == class || (takes_pairs && is_pair(own)));
        let whole = whole.or_else(|| self.whole(named, ty, |_, own| is_alias(own)));
        whole.or_else(|| self.split(named, ty, |own| own == class))
    }

    /// The register of `class` that has the same units as `register`.
    fn alias_in(
        &self,
        class: RegisterClass,
        register: PhysicalRegister,
    ) -> Option<PhysicalRegister> {
        let file = &self.b.target.tables().registers;
        file[class].order.iter().copied().find(|&own| file[own].units == file[register].units)
    }

    fn in_general(&self, named: Option<PhysicalRegister>, ty: ValueType) -> Option<Registers> {
        self.whole(named, ty, |carrier, _| is_general(carrier))
            .or_else(|| self.split(named, ty, |_| true))
    }

    /// One register, of the narrowest type that `suits` and has room.
    fn whole(
        &self,
        named: Option<PhysicalRegister>,
        ty: ValueType,
        suits: impl Fn(ValueType, RegisterClass) -> bool,
    ) -> Option<Registers> {
        let target = self.b.target;
        let roomy = target.legal_types().iter().filter(|&&(carrier, class)| {
            carrier.bits() >= ty.bits()
                && !target.keeps_sign_extended(carrier)
                && suits(carrier, class)
        });
        let &(carrier, class) =
            roomy.min_by_key(|(it, _)| (it.bits(), it.is_vector(), it.is_float()))?;
        let named = named.map(|register| self.alias_in(class, register).unwrap_or(register));
        Some(Registers { carrier, count: 1, named, step: 1 })
    }

    /// Several general registers, of the widest class that `suits`.
    fn split(
        &self,
        named: Option<PhysicalRegister>,
        ty: ValueType,
        suits: impl Fn(RegisterClass) -> bool,
    ) -> Option<Registers> {
        let legal_types = self.b.target.legal_types();
        let general = legal_types.iter().filter(|&&(ty, class)| is_general(ty) && suits(class));
        let &(carrier, class) = general.max_by_key(|legal| legal.0.bits())?;
        let registers =
            Registers { carrier, count: ty.bits().div_ceil(carrier.bits()), named, step: 1 };
        let all = self.b.target.tables().registers.registers;
        let exists = |register: PhysicalRegister| {
            all.get(usize::from(register.0)).is_some_and(|it| it.class == class)
        };
        let fits =
            registers.count <= MAX_PARTS && registers.fixed(registers.count - 1).is_none_or(exists);
        if fits { Some(registers) } else { None }
    }
}

fn is_general(ty: ValueType) -> bool {
    ty.is_integer() && !ty.is_vector() && ty.bits() >= 8
}
