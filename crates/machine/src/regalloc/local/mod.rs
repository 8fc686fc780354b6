//! The allocator for unoptimised code, which has no phis by now: one pass, with no live ranges.
//!
//! Registers are a cache of the values' homes on the stack, and start empty wherever paths join. A
//! value that is not in the cache is reloaded. The first reload adds a store straight after the
//! definition, which dominates it, so evicting a value is only forgetting it.

mod survey;

use seldag_base::{Cfg, IndexVec};

pub use self::survey::Survey;
use self::survey::ValueState;
use super::piece::part;
use super::program::is_transfer;
use super::spill_code::add_spill_slot;
use crate::error::Error;
use crate::ir::description::Opcode;
use crate::ir::function::{Function, Position};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{Constraint, InstructionData, Operand, RegisterOperand};
use crate::ir::registers::{PhysicalRegister, RegisterClass, RegisterFile, Units, VirtualRegister};

struct Allocator<'a> {
    function: &'a mut Function,
    registers: &'static RegisterFile,
    values: IndexVec<VirtualRegister, ValueState>,
    carriers: Vec<(RegisterClass, PhysicalRegister)>,
    /// Never handed out, and handed out last.
    reserved: Units,
    avoided: Units,
    /// For each class, how many registers at the start of its order are avoided.
    first_choices: Vec<Option<usize>>,
    /// The units that hold a value, and that value for each.
    held: Units,
    holders: [VirtualRegister; Units::CAPACITY],
    /// Registers take turns at being evicted.
    evictions: usize,
}

/// The registers that the operands of one instruction have claimed so far.
#[derive(Default)]
struct Claims {
    /// They must keep their contents until it reads.
    read: Units,
    /// It writes them, or they must keep their contents past it.
    written: Units,
    /// Their values are not read again.
    dying: Units,
}

pub fn allocate(
    function: &mut Function,
    cfg: &Cfg<Block>,
    survey: Survey,
    reserved: Units,
) -> Result<(), Error> {
    let registers = &function.tables.registers;
    let Survey { values, live_after, named, carriers, .. } = survey;
    let mut allocator = Allocator {
        function,
        registers,
        values,
        reserved: carriers
            .iter()
            .fold(reserved, |units, carrier| units | registers[carrier.1].units),
        carriers,
        avoided: Units::NONE,
        first_choices: vec![None; registers.classes.len()],
        held: Units::NONE,
        holders: [VirtualRegister::new(0); _],
        evictions: 0,
    };
    let mut previous = None;
    let mut needless = Vec::new();
    // What the registers hold at each branch, and the range of that list for each block.
    let mut at_branches = Vec::new();
    let mut left_by = IndexVec::filled(0..0, allocator.function.blocks.len());
    for &block in cfg.reverse_postorder() {
        // Registers keep their values only if control must come from one block.
        if previous.as_slice() != cfg.predecessors(block) {
            allocator.forget(!Units::NONE);
            if let &[only] = cfg.predecessors(block) {
                allocator.restore(&at_branches[left_by[only].clone()]);
            }
        }
        previous = Some(block);
        allocator.avoided = named[block] | registers.callee_saved;
        allocator.first_choices.fill(None);
        let mut next = allocator.function.first(block);
        let mut live = next.map_or(Units::NONE, |first| {
            let function = &allocator.function;
            live_after[first] & !function.units_written(first) | function.units_read(first)
        });
        while let Some(instruction) = next {
            next = allocator.function.next(instruction);
            let is_needed = allocator.visit(instruction, live, live_after[instruction])?;
            if !is_needed {
                needless.push(instruction);
            }
            live = live_after[instruction];
        }
        if cfg.successors(block).len() > 1 {
            let start = at_branches.len();
            allocator.list_held(&mut at_branches);
            left_by[block] = start..at_branches.len();
        }
    }
    // Until now, a store might have had to follow one of these.
    for instruction in needless {
        function.remove(instruction);
    }
    Ok(())
}

impl Allocator<'_> {
    /// Gives registers to the operands of `instruction`, and tells whether it still does anything.
    fn visit(
        &mut self,
        instruction: Instruction,
        live_before: Units,
        live_after: Units,
    ) -> Result<bool, Error> {
        let data = &self.function[instruction];
        let opcode = data.opcode;
        let results = usize::from(data.definition_count);
        let operands = data.operands.len();
        if opcode == Opcode::UNDEFINED {
            return Ok(false);
        }
        let is_transfer = opcode == Opcode::PAIR
            || opcode == Opcode::COPY && is_transfer(self.function, instruction, self.reserved);
        let overwritten = self.function.units_written(instruction);
        let mut claims =
            Claims { read: live_before, written: live_after | overwritten, dying: Units::NONE };
        for position in results..operands {
            self.read(instruction, position, &mut claims)?;
        }
        self.forget(claims.dying | overwritten);
        for position in 0..results {
            self.write(instruction, position, &mut claims)?;
        }
        if opcode == Opcode::PAIR {
            self.copy_halves(instruction);
        }
        Ok(!is_transfer
            || self.function[instruction].uses() != self.function[instruction].definitions())
    }

    fn read(
        &mut self,
        instruction: Instruction,
        position: usize,
        claims: &mut Claims,
    ) -> Result<(), Error> {
        let Operand::Register(named) = self.function[instruction].operands[position] else {
            return Ok(());
        };
        let Some(value) = named.register.as_virtual() else { return Ok(()) };
        let whole = match self.values[value].register {
            Some(register) => register,
            None => self.reload(value, instruction, claims.read)?,
        };
        let mut register =
            named.half.map_or(whole, |half| part(self.registers, whole, half as usize));
        self.values[value].uses_left -= 1;
        let ValueState { uses_left, definition, .. } = self.values[value];
        let units = self.registers[whole].units;
        let dies = uses_left == 0 && definition.is_some();
        if let Constraint::Tied(result) = named.constraint {
            let is_spare = dies && !units.intersects(claims.read | claims.written);
            let source = definition.and(Some(register));
            claims.read |= units;
            register = self.tie(instruction, result.into(), source, is_spare, claims)?;
        }
        claims.read |= units;
        if dies {
            claims.dying |= units;
        }
        self.function[instruction].operands[position] =
            Operand::Register(RegisterOperand { register: register.into(), half: None, ..named });
        Ok(())
    }

    /// The register of a tied result, with what `source` holds. That is `source` itself, if it can
    /// be spared.
    fn tie(
        &mut self,
        instruction: Instruction,
        result: usize,
        source: Option<PhysicalRegister>,
        is_spare: bool,
        claims: &mut Claims,
    ) -> Result<PhysicalRegister, Error> {
        let value = self.function[instruction].operands[result]
            .virtual_register()
            .expect("the survey saw the tie");
        let register = match source {
            Some(source)
                if is_spare && self.registers.admits(self.function.classes[value], source) =>
            {
                source
            }
            _ => self.choose(value, claims.read | claims.written)?,
        };
        if let Some(source) = source.filter(|&source| source != register) {
            self.function.insert(Position::Before(instruction), copy(register, source));
        }
        self.values[value].definition = Some((instruction, register));
        claims.read |= self.registers[register].units;
        claims.written |= self.registers[register].units;
        Ok(register)
    }

    fn write(
        &mut self,
        instruction: Instruction,
        position: usize,
        claims: &mut Claims,
    ) -> Result<(), Error> {
        let data = &self.function[instruction];
        let Operand::Register(named) = data.operands[position] else { return Ok(()) };
        let Some(value) = named.register.as_virtual() else { return Ok(()) };
        let is_early = named.constraint == Constraint::EarlyClobber || data.opcode == Opcode::PAIR;
        let tied = self.values[value].definition.map(|(_, register)| register);
        let register = match tied.or_else(|| self.in_place(instruction, value, claims.written)) {
            Some(register) => register,
            None => self
                .choose(value, claims.written | if is_early { claims.read } else { Units::NONE })?,
        };
        self.values[value].definition = Some((instruction, register));
        if self.values[value].uses_left > 0 && !self.values[value].waits_for_call {
            self.hold(value, register);
        }
        claims.written |= self.registers[register].units;
        self.function[instruction].operands[position] =
            Operand::Register(RegisterOperand { register: register.into(), ..named });
        Ok(())
    }

    /// The register in which a `COPY` or a `PAIR` finds `value` whole, unless that is not free or
    /// the value would only have to move on from there.
    fn in_place(
        &self,
        instruction: Instruction,
        value: VirtualRegister,
        claimed: Units,
    ) -> Option<PhysicalRegister> {
        let data = &self.function[instruction];
        let source = match (data.opcode, data.uses()) {
            (Opcode::COPY, [source]) => source.physical_register()?,
            (Opcode::PAIR, [low, high]) => {
                let halves = [low.physical_register()?, high.physical_register()?];
                let pair = self.registers.pair_with(halves[0])?;
                (self.registers[pair].halves == Some(halves)).then_some(pair)?
            }
            _ => return None,
        };
        let taken = claimed | self.reserved | self.held;
        let is_free =
            |register: PhysicalRegister| !self.registers[register].units.intersects(taken);
        let ValueState { hint, waits_for_call, .. } = self.values[value];
        let moves_on = !waits_for_call && hint.is_some_and(|hint| hint != source && is_free(hint));
        let is_allowed = self.registers[self.function.classes[value]].order.contains(&source);
        (is_allowed && is_free(source) && !moves_on).then_some(source)
    }

    fn copy_halves(&mut self, pair: Instruction) {
        let physical =
            |operand: Operand| operand.physical_register().expect("every register is allocated");
        let [whole, low, high] = self.function[pair].operand_array().map(physical);
        let low_half = part(self.registers, whole, 0);
        if low_half != low {
            self.function.insert(Position::Before(pair), copy(low_half, low));
        }
        self.function[pair] = copy(part(self.registers, whole, 1), high);
    }

    /// An empty register for `value`, outside `claimed`.
    fn choose(
        &mut self,
        value: VirtualRegister,
        claimed: Units,
    ) -> Result<PhysicalRegister, Error> {
        let registers = self.registers;
        let class = &self.registers[self.function.classes[value]];
        let outside = |units: Units| {
            move |register: &PhysicalRegister| !registers[*register].units.intersects(units)
        };
        let claimed = claimed | self.reserved;
        let order = || class.order.iter().copied();
        let first = self.first_choices[usize::from(self.function.classes[value].0)]
            .get_or_insert_with(|| {
                order().position(|register| outside(self.avoided)(&register)).unwrap_or(0)
            });
        let free = (self.values[value].hint.filter(outside(claimed | self.held)))
            .or_else(|| order().skip(*first).find(outside(claimed | self.held | self.avoided)))
            .or_else(|| order().find(outside(claimed | self.held)));
        if let Some(register) = free {
            return Ok(register);
        }
        self.evictions += 1;
        let in_turn =
            order().skip(self.evictions % class.order.len()).chain(order()).find(outside(claimed));
        let register = in_turn.ok_or(Error::OutOfRegisters(class.name))?;
        self.forget(registers[register].units);
        Ok(register)
    }

    fn hold(&mut self, value: VirtualRegister, register: PhysicalRegister) {
        let units = self.registers[register].units;
        for unit in units.iter() {
            self.holders[unit] = value;
        }
        self.held |= units;
        self.values[value].register = Some(register);
    }

    fn list_held(&self, list: &mut Vec<(VirtualRegister, PhysicalRegister)>) {
        for unit in self.held.iter() {
            let value = self.holders[unit];
            list.extend(self.values[value].register.map(|register| (value, register)));
        }
    }

    /// Takes up what [`Self::list_held`] gave, but for the values that are read no more.
    fn restore(&mut self, list: &[(VirtualRegister, PhysicalRegister)]) {
        for &(value, register) in list {
            if self.values[value].uses_left > 0 {
                self.hold(value, register);
            }
        }
    }

    /// Drops the values that have a part in `units`.
    #[inline]
    fn forget(&mut self, units: Units) {
        for unit in (units & self.held).iter() {
            if let Some(register) = self.values[self.holders[unit]].register.take() {
                self.held = self.held & !self.registers[register].units;
            }
        }
    }

    fn reload(
        &mut self,
        value: VirtualRegister,
        user: Instruction,
        claimed: Units,
    ) -> Result<PhysicalRegister, Error> {
        let class = self.function.classes[value];
        let Some((definition, first)) = self.values[value].definition else {
            return Ok(self.registers[class].order[0]);
        };
        let carrier = self
            .carriers
            .iter()
            .find(|carrier| Some(carrier.0) == self.registers[class].spill_through);
        let carrier = carrier.map(|carrier| carrier.1);
        let function = &mut *self.function;
        let slot = *self.values[value].home.get_or_insert_with(|| {
            let slot = add_spill_slot(function, class);
            let operands =
                [Operand::Slot(slot), Operand::Immediate(0), carrier.unwrap_or(first).into()];
            function.insert(
                Position::After(definition),
                InstructionData::new(Opcode::SPILL, &[], &operands),
            );
            if let Some(carrier) = carrier {
                function.insert(Position::After(definition), copy(carrier, first));
            }
            slot
        });
        let register = self.choose(value, claimed)?;
        let address = [Operand::Slot(slot), Operand::Immediate(0)];
        let load =
            InstructionData::new(Opcode::RELOAD, &[carrier.unwrap_or(register).into()], &address);
        self.function.insert(Position::Before(user), load);
        if let Some(carrier) = carrier {
            self.function.insert(Position::Before(user), copy(register, carrier));
        }
        self.hold(value, register);
        Ok(register)
    }
}

fn copy(to: PhysicalRegister, from: PhysicalRegister) -> InstructionData {
    InstructionData::new(Opcode::COPY, &[to.into()], &[from.into()])
}
