//! Tells the allocator what the architecture demands of the registers of each vector instruction.
//!
//! ```text
//! r = vadd a, b, mask m, old o     =>     v0 = m
//!                                         r = vadd a, b, mask v0, old o (tied)
//! ```
//!
//! - A mask is copied to `v0`, unless it is there already. No vector result may then take `v0`.
//! - An old value is tied to the result.
//! - A result that must overlap no source is an early clobber.
//! - The fields of a segment lie in a row, so they are copied to and from fixed registers.
//!
//! Linear.

use seldag_base::AliasTables;
use seldag_machine::{
    Constraint, Definitions, Function, Instruction, InstructionData, MachineTarget, Opcode,
    Operand, Position,
};

use crate::isa::vector::operands::{self, MASK, NO_MASK, SOURCES};
use crate::isa::vector::registers::{self, V0};
use crate::isa::vector::shape::{Shape, Width};
use crate::isa::vector::table::{self, VectorRow};

/// Segments take turns at these, so that two can stay where they were loaded.
const SEGMENT_STARTS: [u8; 2] = [8, 16];

struct Constrainer<'a> {
    function: &'a mut Function,
    definitions: Definitions,
    /// The mask that `v0` holds.
    in_v0: Option<Operand>,
    segment_count: usize,
}

pub fn constrain_registers(function: &mut Function, _: &dyn MachineTarget, _: &AliasTables) {
    if !function.has_scalable_values() {
        return;
    }
    let definitions = Definitions::new(function);
    let mut this = Constrainer { function, definitions, in_v0: None, segment_count: 0 };
    for block in this.function.layout.clone() {
        this.in_v0 = None;
        for instruction in this.function.instructions(block).collect::<Vec<_>>() {
            if let Some(row) = table::row(this.function[instruction].opcode) {
                this.constrain(instruction, row);
            } else if this.function[instruction].opcode == Opcode::ASSEMBLY
                || this.function.units_written(instruction).intersects(registers::units(V0))
            {
                this.in_v0 = None;
            }
        }
    }
}

fn mark_early_clobber(result: &mut Operand) {
    if let Operand::Register(register) = result {
        register.constraint = Constraint::EarlyClobber;
    }
}

impl Constrainer<'_> {
    fn add(
        &mut self,
        position: Position,
        beside: Instruction,
        opcode: Opcode,
        [to, from]: [Operand; 2],
    ) {
        let data = InstructionData::new(opcode, &[to], &[from]);
        self.function
            .insert(position, InstructionData { origin: self.function[beside].origin, ..data });
    }

    fn is_made_by(&self, operand: Operand, opcode: Opcode) -> bool {
        self.definitions.data(self.function, operand).is_some_and(|data| data.opcode == opcode)
    }

    fn constrain(&mut self, instruction: Instruction, row: &VectorRow) {
        let mode = operands::mode(&self.function[instruction]);
        let is_store = matches!(row.shape, Shape::Store(_));
        let is_early = row.shape.is_early_clobber(mode);
        let mut has_old = self.tie_wide_source(instruction, row);
        self.separate_sources(instruction, row);
        self.place_mask(instruction, row);
        let olds = operands::olds(row, &self.function[instruction]);
        has_old |= !olds.is_empty();
        if mode.fields > 1 {
            // Old fields are read, which keeps the offsets out of their registers.
            self.place_segment(instruction, row);
            if is_early && !has_old {
                let data = &mut self.function[instruction];
                data.operands[..mode.fields.into()].iter_mut().for_each(mark_early_clobber);
            }
            return;
        }

        let data = &mut self.function[instruction];
        if is_store {
            return;
        }
        if let Some(old) = data.uses_mut().get_mut(olds.start) {
            *old = Operand::tied(*old, 0);
        }
        let is_vector = !matches!(row.shape.result(), Width::Bit | Width::Scalar);
        if is_early {
            mark_early_clobber(&mut data.operands[0]);
        } else if data.uses()[MASK] != NO_MASK && is_vector && !has_old {
            // Seeming to write `v0` keeps the result out of it, and out of no source.
            data.operands.insert(data.definition_count.into(), V0.into());
            data.definition_count += 1;
        }
    }

    /// A sum that grows by narrow terms stays in its registers. Tells whether it is one.
    fn tie_wide_source(&mut self, instruction: Instruction, row: &VectorRow) -> bool {
        let data = &self.function[instruction];
        if row.shape != Shape::WidenOne {
            return false;
        }
        let wide = data.uses()[SOURCES];
        let is_sum = match data.uses()[operands::olds(row, data)] {
            [old] => old == wide,
            _ => self.is_made_by(wide, Opcode::PHI),
        };
        if !is_sum || self.function.class_of(wide) != self.function.class_of(data.operands[0]) {
            return false;
        }
        let data = &mut self.function[instruction];
        data.operands.truncate(1 + operands::sources(row).end);
        data.uses_mut()[SOURCES] = Operand::tied(wide, 0);
        true
    }

    /// No register may be read with lanes of two widths, and an undefined source could get any
    /// register at all. Each such source gets one of its own.
    fn separate_sources(&mut self, instruction: Instruction, row: &VectorRow) {
        let widths = row.shape.sources().iter().copied().chain([row.shape.result()]);
        let mut seen: Vec<(Operand, Width)> = Vec::new();
        for (position, width) in (SOURCES..self.function[instruction].uses().len()).zip(widths) {
            let source = self.function[instruction].uses()[position];
            let Some(register) = source.virtual_register() else { continue };
            let class = self.function.classes[register];
            if registers::count_in(class).is_none() || source.tied_to().is_some() {
                continue;
            }
            let is_undefined = self.is_made_by(source, Opcode::UNDEFINED);
            if is_undefined || seen.iter().any(|&(other, its)| other == source && its != width) {
                let own = self.function.add_register(class).into();
                let copy = InstructionData::new(
                    table::op::MOVE_WHOLE,
                    &[own],
                    &[source, Operand::Immediate(0)],
                );
                let freeze =
                    InstructionData::new(Opcode::FREEZE, &[own], &[Operand::tied(source, 0)]);
                self.function.insert(
                    Position::Before(instruction),
                    if is_undefined { freeze } else { copy },
                );
                self.function[instruction].uses_mut()[position] = own;
            }
            seen.push((source, width));
        }
    }

    fn place_mask(&mut self, instruction: Instruction, row: &VectorRow) {
        let mask = self.function[instruction].uses()[MASK];
        if mask != NO_MASK {
            if self.in_v0 != Some(mask) {
                self.add(
                    Position::Before(instruction),
                    instruction,
                    Opcode::COPY,
                    [V0.into(), mask],
                );
                self.in_v0 = Some(mask);
            }
            self.function[instruction].uses_mut()[MASK] = V0.into();
        }
        // If later readers take the mask from `v0` too, it can be made there.
        let sources = &mut self.function[instruction].uses_mut()[operands::sources(row)];
        for (source, &width) in sources.iter_mut().zip(row.shape.sources()) {
            if width == Width::Bit && self.in_v0 == Some(*source) {
                *source = V0.into();
            }
        }
    }

    fn place_segment(&mut self, instruction: Instruction, row: &VectorRow) {
        let data = self.function[instruction].clone();
        let mode = operands::mode(&data);
        let size = mode.registers(mode.width);
        let start = SEGMENT_STARTS[self.segment_count % SEGMENT_STARTS.len()];
        self.segment_count += 1;
        let olds = operands::olds(row, &data);
        for field in 0..mode.fields {
            let fixed = registers::group(start + field * size, size).into();
            let position = usize::from(field);
            if !olds.is_empty() {
                let old = data.uses()[olds.start + position];
                self.add(Position::Before(instruction), instruction, Opcode::COPY, [fixed, old]);
                self.function[instruction].uses_mut()[olds.start + position] = fixed;
            }
            if let Some(&result) = data.definitions().get(position) {
                self.add(Position::After(instruction), instruction, Opcode::COPY, [result, fixed]);
                self.function[instruction].operands[position] = fixed;
            }
        }
    }
}
