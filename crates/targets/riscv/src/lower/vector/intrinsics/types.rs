//! Finds the mode of an intrinsic from its types, and checks those against its instruction. No
//! verifier has done so, and a wrong one could make an illegal instruction.

use seldag_dag::{I1, ValueType};

use crate::isa::subtarget::Features;
use crate::isa::vector::mode::Mode;
use crate::isa::vector::shape::{Addressing, Shape, Width};
use crate::isa::vector::table::{Group, op::*};
use crate::lower::vector::accesses::SEGMENT_REGISTERS;
use crate::lower::vector::lowerer::VectorLowerer;
use crate::select::vector::step::{Source, Step};
use crate::select::vector::unit::BF16;

impl VectorLowerer<'_> {
    /// The mode of `step`, completed with SEW and LMUL. `segment` is the type of each field, if it
    /// has several.
    pub(super) fn mode_of_types(
        &self,
        step: &Step,
        results: &[ValueType],
        segment: Option<ValueType>,
    ) -> Option<Mode> {
        let shape = step.row().shape;
        let destination = self.destination_type(step, results)?;
        let mut operands = vec![(segment.unwrap_or(destination), shape.result())];
        for (&source, &width) in step.sources.iter().zip(shape.sources()) {
            let Source::Value(value) = source else { return None };
            operands.push((self.ty(value), width));
        }
        // The first vector source tells the ratio of a reduction, and the destination any other.
        let is_reduction = matches!(shape, Shape::Reduce | Shape::WidenReduce);
        let vectors =
            || operands.iter().skip(is_reduction.into()).filter(|operand| operand.0.is_vector());
        let lanes = vectors().next()?.0.lanes();
        let mut mode = Mode { ratio: self.unit.mode(I1.scalable(lanes)).ratio, ..step.mode };
        for &(ty, width) in vectors() {
            match width {
                Width::Scaled(power) => {
                    mode.width = self.unit.mode(ty).width.checked_add_signed(-power)?
                }
                Width::Offsets => mode.index_width = self.unit.mode(ty).width,
                _ => {}
            }
        }

        let suits = |(position, &(ty, width)): (usize, &(ValueType, Width))| {
            if !ty.is_vector() {
                return self.suits_scalar(step, position, ty, mode);
            }
            let bits = width.in_mode(mode).map_or(1, |width| 8 << width);
            // These have one lane, or one group of lanes, whatever their type.
            let has_own_length =
                (is_reduction && position != 1) || (shape == Shape::UnaryCipher && position == 1);
            width != Width::Scalar
                && ty.scalar_bits() == bits
                && (ty.lanes() == lanes || has_own_length)
                && self.suits_floats(step, ty)
        };
        let registers = self.unit.registers(destination);
        let fits = mode.width < 4
            && Mode::grouping(mode.width, mode.ratio) <= 3
            && step.mask.is_none_or(|mask| self.ty(mask) == I1.scalable(lanes))
            && segment.is_none_or(|field| self.unit.registers(field) == registers)
            && usize::from(registers) * usize::from(mode.fields) <= SEGMENT_REGISTERS;
        (fits && operands.iter().enumerate().all(suits)).then_some(mode)
    }

    /// The one type of all olds and of all results, but for the length that a load may give.
    fn destination_type(&self, step: &Step, mut results: &[ValueType]) -> Option<ValueType> {
        let shape = step.row().shape;
        if shape == Shape::Load(Addressing::FirstFault) {
            results = results.strip_suffix(&[self.pointer_type()])?;
        }
        let count = if matches!(shape, Shape::Store(_)) { 0 } else { step.mode.fields.into() };
        let mut types = step.olds.iter().map(|&old| self.ty(old)).chain(results.iter().copied());
        let first = types.next()?;
        (results.len() == count && types.all(|ty| ty == first)).then_some(first)
    }

    /// `position` counts the destination too.
    fn suits_scalar(&self, step: &Step, position: usize, ty: ValueType, mode: Mode) -> bool {
        let row = step.row();
        let is_word = ty == self.pointer_type();
        let Some(source) = position.checked_sub(1) else {
            return row.shape == Shape::FromLane || (row.shape == Shape::Count && is_word);
        };
        match row.group {
            _ if row.shape.sources()[source] == Width::Scalar => is_word,
            _ if row.shape.flexible_source() != Some(source) => false,
            Group::Float => ty.is_float() && ty.bits() == 8 << mode.width,
            _ => {
                ty.is_integer()
                    && (is_word || ty.bits() == 8 << mode.width || row.group == Group::Cipher)
            }
        }
    }

    /// Floats of 16 bits may only be moved and converted, unless an extension says otherwise.
    fn suits_floats(&self, step: &Step, ty: ValueType) -> bool {
        let row = step.row();
        let is_for_bfloat = row.needs().intersects(Features::ZVFBFMIN | Features::ZVFBFWMA);
        let is_moved =
            matches!(row.shape, Shape::Move | Shape::ToLane | Shape::FromLane | Shape::Carry);
        if row.group != Group::Float || is_moved || !ty.is_float() || ty.scalar_bits() > 16 {
            return true;
        }
        if is_for_bfloat || ty.scalar() == BF16 {
            return is_for_bfloat && ty.scalar() == BF16;
        }
        self.unit.computes(ty) || matches!(step.opcode, VFWCVT_F_F_V | VFNCVT_F_F_W)
    }
}
