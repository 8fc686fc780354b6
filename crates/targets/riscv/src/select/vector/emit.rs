//! Turns a [`Step`] into a machine instruction, and picks the form of its flexible source.

use seldag_dag::{Opcode, Value, ValueType, sign_extend};
use seldag_machine::Operand;
use smallvec::SmallVec;

use crate::isa::vector::operands::NO_MASK;
use crate::isa::vector::shape::{Shape, Width};
use crate::isa::vector::table::{Forms, Group, op::VROR};
use crate::select::patterns::{Patterns, ZERO};
use crate::select::vector::step::{Source, Step};
use crate::select::vector::unit::Unit;

/// A selector with a vector unit.
pub struct VectorPatterns<'a> {
    pub patterns: &'a Patterns<'a>,
    pub unit: Unit,
}

impl<'a> std::ops::Deref for VectorPatterns<'a> {
    type Target = Patterns<'a>;

    fn deref(&self) -> &Patterns<'a> {
        self.patterns
    }
}

impl VectorPatterns<'_> {
    pub fn new_result(&self, ty: ValueType) -> Operand {
        let class = self.register_class(ty).expect("the DAG has only legal types");
        self.function().add_register(class).into()
    }

    /// Emits `step` with results of these types, and gives the first.
    pub fn run(&self, step: &Step, results: &[ValueType]) -> Operand {
        let mut mode = step.mode;
        let is_store = matches!(step.row().shape, Shape::Store(_));
        let has_olds = is_store || step.olds.iter().any(|&old| self.opcode(old) != Opcode::Undef);
        mode.keeps_tail &= has_olds;
        mode.keeps_inactive &= has_olds && step.mask.is_some();
        let length = match step.length {
            Source::Value(value) if let Some(number) = self.constant_of(value) => {
                Operand::Immediate(number)
            }
            Source::Number(number) => Operand::Immediate(number),
            length => self.plain_source(length),
        };
        let mask = step.mask.map_or(NO_MASK, |mask| self.register(mask));
        let mut uses =
            SmallVec::<[Operand; 8]>::from_slice(&[Operand::Immediate(mode.pack()), length, mask]);
        for (position, &source) in step.sources.iter().enumerate() {
            uses.push(match source {
                _ if step.row().shape.flexible_source() == Some(position) => {
                    self.flexible_source(step, source)
                }
                _ => self.plain_source(source),
            });
        }
        for &old in step.olds.iter().filter(|_| has_olds) {
            let is_read_only = is_store && step.olds.len() == 1;
            uses.push(if is_read_only {
                self.plain_source(old.into())
            } else {
                self.register(old)
            });
        }
        let definitions: SmallVec<[_; 2]> = results.iter().map(|&ty| self.new_result(ty)).collect();
        self.emit(step.opcode, &definitions, &uses)
    }

    /// An instruction names only the first register of a group, so it can read the start of a
    /// longer vector where that is.
    fn plain_source(&self, source: Source) -> Operand {
        match source {
            Source::Register(register) => register,
            Source::Number(0) => ZERO,
            Source::Number(number) => self.number(number),
            Source::Value(value) if !self.ty(value).is_vector() => self.source(value),
            Source::Value(value) => {
                let registers = |value| self.unit.registers(self.ty(value));
                let cut = self.definition(value);
                let is_start = self.opcode(cut) == Opcode::Recast
                    && registers(self.operand(cut, 0)) >= registers(cut);
                if is_start {
                    return self.plain_source(self.operand(cut, 0).into());
                }
                self.register(value)
            }
        }
    }

    fn flexible_source(&self, step: &Step, mut source: Source) -> Operand {
        let row = step.row();
        if let Source::Value(value) = source
            && row.shape.is_lanewise()
            && row.forms.contains(Forms::X)
            && let Some(scalar) = self.splat_of(value)
            && self.ty(scalar).is_float() == (row.group == Group::Float)
        {
            source = scalar.into();
        }
        let number = match source {
            Source::Number(number) => number,
            Source::Value(value) if let Some(number) = self.constant_of(value) => number,
            _ => return self.plain_source(source),
        };
        // A position has all the bits of a register, and a lane only its own.
        let is_position =
            row.shape == Shape::Gather || row.shape.sources().contains(&Width::Scalar);
        let bits = if is_position { 64 } else { 8 << step.mode.width };
        let number = sign_extend(number as u64, bits);
        let fits = match number {
            -16..16 if row.forms.contains(Forms::I) => true,
            0..32 => number == 0 || row.forms.contains(Forms::U),
            32..64 => step.opcode == VROR,
            _ => false,
        };
        if fits { Operand::Immediate(number) } else { self.number(number) }
    }

    /// Whether `value` has one scalar in every lane.
    pub fn is_splat(&self, value: Value) -> bool {
        self.splat_of(value).is_some()
    }
}
