//! What the local allocator must know ahead: how often each value is read, and where physical
//! registers are live.

use seldag_base::IndexVec;

use crate::ir::description::{Opcode, Properties};
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction, Slot};
use crate::ir::instruction::{Constraint, InstructionData, Operand};
use crate::ir::registers::{PhysicalRegister, RegisterClass, Units, VirtualRegister};

/// What the local allocator knows about a virtual register.
#[derive(Clone, Copy, Default)]
pub struct ValueState {
    /// The operands that read it further on in reverse postorder.
    pub uses_left: u32,
    /// A register that it is copied to, alone or as half of a pair.
    pub hint: Option<PhysicalRegister>,
    /// A call comes between its definition and the next use, so it is best left on the stack.
    pub waits_for_call: bool,
    /// The last stretch of code between calls in which the survey saw it read.
    read_in_stretch: u32,
    /// Where it is now.
    pub register: Option<PhysicalRegister>,
    /// What defines it, and in which register. An `UNDEFINED` value has none.
    pub definition: Option<(Instruction, PhysicalRegister)>,
    pub home: Option<Slot>,
}

pub struct Survey {
    pub(super) values: IndexVec<VirtualRegister, ValueState>,
    /// The physical registers that are live after each instruction.
    pub(super) live_after: IndexVec<Instruction, Units>,
    /// Those that each block names.
    pub(super) named: IndexVec<Block, Units>,
    /// For each class that cannot be stored, a register that is kept free to copy it through.
    pub(super) carriers: Vec<(RegisterClass, PhysicalRegister)>,
    /// The number of the stretch being surveyed, which ends in a call or with its block.
    stretch: u32,
    stretch_ends_in_call: bool,
}

impl Survey {
    /// One backward pass. It gives nothing for a function that only the global allocator can
    /// handle.
    pub fn new(function: &Function, reserved: Units) -> Option<Self> {
        let mut survey = Self {
            values: IndexVec::filled(ValueState::default(), function.classes.len()),
            live_after: IndexVec::filled(Units::NONE, function.instruction_count()),
            named: IndexVec::filled(Units::NONE, function.blocks.len()),
            carriers: Vec::new(),
            stretch: 0,
            stretch_ends_in_call: false,
        };
        for &block in &function.layout {
            if has_values_among_terminators(function, function.terminators(block)) {
                return None;
            }
            let mut live = Units::NONE;
            let mut named = Units::NONE;
            survey.stretch += 1;
            survey.stretch_ends_in_call = false;
            for instruction in function.instructions_backwards(block) {
                survey.live_after[instruction] = live;
                if function.has(instruction, Properties::CALL) {
                    survey.stretch += 1;
                    survey.stretch_ends_in_call = true;
                }
                let (reads, writes, has_pair) = survey.note_operands(function, instruction)?;
                if has_pair && is_crowded(function, instruction, reserved | live | reads | writes) {
                    return None;
                }
                live = live & !writes | reads;
                named |= reads | writes;
            }
            survey.named[block] = named;
        }
        let registers = &function.tables.registers;
        for through in registers.classes.iter().filter_map(|class| class.spill_through) {
            let outside = |units| {
                registers[through].order.iter().rfind(|&&at| !registers[at].units.intersects(units))
            };
            let taken = survey.named.iter().fold(reserved, |taken, &named| taken | named);
            survey.carriers.push((
                through,
                *outside(taken | registers.callee_saved).or_else(|| outside(taken))?,
            ));
        }
        Some(survey)
    }

    /// Gives the physical registers that are read and written, and whether a value is a pair. It
    /// gives nothing if a physical register has a constraint, as in inline assembly.
    fn note_operands(
        &mut self,
        function: &Function,
        instruction: Instruction,
    ) -> Option<(Units, Units, bool)> {
        let data = &function[instruction];
        let description = function.describe(instruction);
        let mut reads = description.implicit_uses;
        let mut writes = description.implicit_definitions;
        let mut has_pair = false;
        for (position, operand) in data.operands.iter().enumerate() {
            let Operand::Register(named) = operand else { continue };
            let is_use = position >= data.definition_count.into();
            if let Some(register) = named.register.as_virtual() {
                let value = &mut self.values[register];
                if is_use {
                    value.uses_left += 1;
                    value.read_in_stretch = self.stretch;
                } else {
                    value.waits_for_call =
                        self.stretch_ends_in_call && value.read_in_stretch != self.stretch;
                }
                has_pair |= function.tables.registers[function.classes[register]].half.is_some();
                if let Some(result) = operand.tied_to()
                    && data.operands[result].virtual_register().is_none()
                {
                    return None;
                }
            } else if named.constraint != Constraint::None || data.opcode == Opcode::PAIR {
                return None;
            } else {
                let units = function.units_of(&[*operand]);
                if is_use {
                    reads |= units;
                } else {
                    writes |= units;
                }
                if data.opcode == Opcode::COPY && !is_use {
                    self.note_hint(function, data.operands[1], *operand);
                }
            }
        }
        self.inherit_hints(function, data);
        Some((reads, writes, has_pair))
    }

    /// The inputs of a `COPY` or a `PAIR` are best made where its result is wanted.
    fn inherit_hints(&mut self, function: &Function, data: &InstructionData) {
        if !matches!(data.opcode, Opcode::COPY | Opcode::PAIR) {
            return;
        }
        let Some(result) = data.operands[0].virtual_register() else { return };
        let Some(hint) = self.values[result].hint else { return };
        let parts = match function.tables.registers[hint].halves {
            Some(halves) if data.opcode == Opcode::PAIR => halves,
            _ => [hint; 2],
        };
        for (&input, part) in data.uses().iter().zip(parts) {
            self.note_hint(function, input, part.into());
        }
    }

    fn note_hint(&mut self, function: &Function, value: Operand, wanted: Operand) {
        if let Some((register, wanted)) = value.virtual_register().zip(wanted.physical_register())
            && function.tables.registers[function.classes[register]].order.contains(&wanted)
        {
            self.values[register].hint = Some(wanted);
        }
    }
}

/// Whether the operands, and a carrier, could lie so scattered that no whole pair is left for one
/// of them.
fn is_crowded(function: &Function, instruction: Instruction, taken: Units) -> bool {
    let registers = &function.tables.registers;
    let values = || function[instruction].operands.iter().filter_map(Operand::virtual_register);
    let mut pair_classes = values()
        .map(|value| &registers[function.classes[value]])
        .filter(|class| class.half.is_some());
    pair_classes.any(|class| {
        class.order.iter().filter(|&&pair| !registers[pair].units.intersects(taken)).count()
            <= values().count()
    })
}

/// Whether a reload or a spill might have to go after the first terminator.
fn has_values_among_terminators(
    function: &Function,
    backwards: impl Iterator<Item = Instruction>,
) -> bool {
    let any_value =
        |operands: &[Operand]| operands.iter().any(|operand| operand.virtual_register().is_some());
    let mut later_one_reads = false;
    for terminator in backwards {
        if later_one_reads || any_value(function[terminator].definitions()) {
            return true;
        }
        later_one_reads = any_value(function[terminator].uses());
    }
    false
}
