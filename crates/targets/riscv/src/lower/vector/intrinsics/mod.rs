//! The intrinsics behind `riscv_vector.h`. Each has the name of an instruction, and the shape of
//! that instruction tells its arguments:
//!
//! ```text
//! olds, sources, [mask], [rounding mode], length, [policy], [lane width]
//! ```
//!
//! A tuple arrives as its fields, each a vector of bytes that fills whole registers. A call whose
//! arguments do not suit its instruction is no intrinsic, and so is refused.

mod names;
mod types;

use seldag_base::{Align, Base, MemRef};
use seldag_dag::{
    Builder, I8, IntrinsicCall, Opcode, SCALABLE_ACCESS, Signedness, Value, ValueType, Values, one,
};

use self::names::Name;
use super::lowerer::VectorLowerer;
use crate::isa::vector::mode::{DYNAMIC, MAX_RATIO, Mode, TIES_AWAY};
use crate::isa::vector::operands::ALL_LANES;
use crate::isa::vector::shape::{Addressing, Shape, Width};
use crate::isa::vector::table::{self, Forms, op::*};
use crate::select::vector::step::{Source, Step};
use crate::select::vector::unit::Unit;

/// The bits of a policy argument.
const TAIL_AGNOSTIC: i64 = 1;
const MASK_AGNOSTIC: i64 = 2;

/// The fields of the result and the chain. `None` means that there is no such intrinsic.
pub fn lower(unit: Unit, b: &Builder, call: &IntrinsicCall) -> Option<(Values, Value)> {
    let v = VectorLowerer { b, unit };
    let stem = names::stem(call.name)?;
    let types = call.arguments.iter().map(|&it| b.ty(it)).chain(call.results.iter().copied());
    if types.filter(|ty| ty.is_vector()).any(|ty| !ty.is_scalable() || !unit.holds(ty)) {
        return None;
    }
    if let Some(values) = v.without_instruction(stem, call) {
        return Some((values, call.chain));
    }
    let name = Name::of(stem, call, b)?;
    let missing = table::row(name.opcode)?.needs() - unit.subtarget.features;
    if !missing.is_empty() {
        b.refuse(format!("the intrinsic `{}`, which needs {}", call.name, missing.description()));
        return Some((call.results.iter().map(|&ty| b.undef(ty)).collect(), call.chain));
    }
    let step = v.intrinsic_step(name, call)?;
    if !matches!(step.row().shape, Shape::Load(_) | Shape::Store(_)) {
        return Some((one(v.computed(step, *call.results.first()?)?), call.chain));
    }
    let access = MemRef::new(Base::Unknown, None, SCALABLE_ACCESS, Align::BYTE);
    let access = b.function().accesses.push(access);
    let mut results = step.effect(b, call.chain, access, call.results);
    let chain = results.pop()?;
    Some((results, chain))
}

/// Whether the intrinsic of an instruction starts with what its destination holds.
fn takes_olds(shape: Shape, is_masked: bool) -> bool {
    use Shape::*;
    match shape {
        Compare | Scan => is_masked,
        CarryOut | Logic | Count | FromLane | Load(Addressing::Bits) => false,
        _ => true,
    }
}

fn takes_policy(shape: Shape, is_masked: bool) -> bool {
    use Shape::*;
    match shape {
        Accumulate | WidenAccumulate | SlideUp | SlideDown => true,
        Reduce | WidenReduce | Store(_) | Carry => false,
        _ => is_masked && matches!(shape.result(), Width::Scaled(_)),
    }
}

impl VectorLowerer<'_> {
    /// The intrinsics that no row of the table describes.
    fn without_instruction(&self, stem: &str, call: &IntrinsicCall) -> Option<Values> {
        let word = self.pointer_type();
        let in_registers = |ty: ValueType| ty.vector(ty.lanes().max(64 / ty.scalar_bits()));
        let value = match (stem, call.arguments, call.results) {
            ("vsetvli", &[count, width, grouping], &[ty])
                if ty == word && self.ty(count) == word =>
            {
                self.get_length(self.stated_mode(width, grouping)?, count)
            }
            ("vsetvlimax", &[width, grouping], &[ty]) if ty == word => {
                self.get_length(self.stated_mode(width, grouping)?, self.word(ALL_LANES))
            }
            ("vmclr" | "vmset", [_], &[ty]) if ty.is_vector() && ty.scalar_bits() == 1 => {
                self.constant(ty, (stem == "vmset").into())
            }
            ("tuple.extract", [fields @ .., index], &[ty]) if ty.scalar_bits() >= 8 => {
                let field = *fields.get(self.constant_index(*index)? as usize)?;
                let whole =
                    Some(in_registers(ty)).filter(|it| it.bits() == self.ty(field).bits())?;
                self.recast(self.bitcast(field, whole), ty)
            }
            ("tuple.insert", &[ref fields @ .., new, index], _) if self.bits(new) >= 8 => {
                let mut fields = Values::from_slice(fields);
                let field = fields.get_mut(self.constant_index(index)? as usize)?;
                let whole = Some(in_registers(self.ty(new)))
                    .filter(|it| it.bits() == self.ty(*field).bits())?;
                *field = self.bitcast(self.recast(new, whole), self.ty(*field));
                return fields
                    .iter()
                    .map(|&it| self.ty(it))
                    .eq(call.results.iter().copied())
                    .then_some(fields);
            }
            _ => return None,
        };
        Some(one(value))
    }

    /// The mode for SEW and LMUL as `vtype` encodes them.
    fn stated_mode(&self, width: Value, grouping: Value) -> Option<Mode> {
        let width = self.constant_of(width).filter(|width| (0..4).contains(width))?;
        let grouping = self.constant_of(grouping).filter(|it| (0..8).contains(it))?;
        let ratio = width + 3 - seldag_dag::sign_extend(grouping as u64, 3);
        (ratio <= MAX_RATIO.into()).then(|| Mode::new(width as u8, ratio as u8))
    }

    fn intrinsic_step(&self, name: Name, call: &IntrinsicCall) -> Option<Step> {
        let shape = table::row(name.opcode)?.shape;
        let old_count = if takes_olds(shape, name.is_masked) { name.fields.into() } else { 0 };
        let (olds, rest) = call.arguments.split_at_checked(old_count)?;
        let (sources, rest) = rest.split_at_checked(shape.sources().len())?;
        let (mask, mut rest) = rest.split_at_checked(name.is_masked.into())?;
        let mut segment = None;
        if name.fields > 1 {
            let (width, earlier) = rest.split_last()?;
            let bits = self.constant_of(*width).filter(|width| (3..7).contains(width))?;
            let lanes = Some(names::field_bytes(call.name)? >> (bits - 3)).filter(|&it| it > 0)?;
            segment = Some(I8.with_bits(1 << bits).scalable(lanes));
            rest = earlier;
        }
        let mut policy = 0;
        let is_cipher = matches!(shape, Shape::Cipher | Shape::UnaryCipher);
        if takes_policy(shape, name.is_masked) || (is_cipher && rest.len() == 2) {
            let (last, earlier) = rest.split_last()?;
            policy = self.constant_of(*last)?;
            rest = earlier;
        }
        let (rounding, length) = match *rest {
            [] if shape == Shape::FromLane => (DYNAMIC.into(), Source::Number(1)),
            [length] if self.ty(length) == self.pointer_type() => (DYNAMIC.into(), length.into()),
            [rounding, length] if self.ty(length) == self.pointer_type() => {
                (self.constant_of(rounding)?, length.into())
            }
            _ => return None,
        };
        let is_known = match u8::try_from(rounding).ok()? {
            rounding if table::rounds_fixed_point(name.opcode) => rounding < 4,
            rounding => rounding <= TIES_AWAY || rounding == DYNAMIC,
        };

        let mut step = Step {
            opcode: name.opcode,
            mode: Mode { fields: name.fields, rounding: rounding as u8, ..Mode::new(0, 0) },
            length,
            mask: mask.first().copied(),
            sources: sources.iter().map(|&source| source.into()).collect(),
            olds: Values::from_slice(olds),
        };
        let keeps_lanes = !matches!(shape, Shape::Store(_));
        step.mode.keeps_tail =
            keeps_lanes && policy & TAIL_AGNOSTIC == 0 && shape.result() != Width::Bit;
        step.mode.keeps_inactive = keeps_lanes && policy & MASK_AGNOSTIC == 0;
        step.mode = self.mode_of_types(&step, call.results, segment).filter(|_| is_known)?;
        if name.is_swapped {
            let vector = self.as_vector(sources[1], self.ty(sources[0]));
            step.sources = [vector, sources[0]].into_iter().map(Source::from).collect();
        }
        Some(step)
    }

    fn as_vector(&self, value: Value, ty: ValueType) -> Value {
        if self.ty(value).is_vector() { value } else { self.splat(ty, value) }
    }

    /// The value of a step that touches no memory. Its flexible source may need another form.
    fn computed(&self, mut step: Step, ty: ValueType) -> Option<Value> {
        let shape = step.row().shape;
        if let (Shape::FromLane, &[Source::Value(vector)]) = (shape, &step.sources[..]) {
            return Some(self.lane(vector, 0)).filter(|&lane| self.ty(lane) == ty);
        }
        let Some(position) = shape.flexible_source() else { return Some(step.node(self, ty)) };
        let Source::Value(mut source) = step.sources[position] else { return None };
        if !self.ty(source).is_vector() {
            if !self.unit.computes(self.ty(source)) {
                source = self.to_bits(source);
                step.opcode = names::for_integers(step.opcode)?;
            }
            source = self.scalar_source(&mut step, source)?;
        }
        step.sources[position] = source.into();
        if self.ty(source).is_vector() && !step.row().forms.contains(Forms::V) {
            step.opcode = names::for_two_vectors(step.opcode)?;
            if step.opcode != VMERGE {
                step.sources.swap(0, 1);
            }
        }
        Some(step.node(self, ty))
    }

    /// What stands for an integer or a float `scalar` in `step`. On RV32 an `i64` becomes a vector.
    fn scalar_source(&self, step: &mut Step, scalar: Value) -> Option<Value> {
        let forms = step.row().forms;
        let number = self.constant_of(scalar);
        if !forms.contains(Forms::X) {
            number.filter(|number| forms == Forms::U && (0..32).contains(number))?;
        }
        if !self.is_wide(self.ty(scalar)) || number.is_some_and(|it| i32::try_from(it).is_ok()) {
            return Some(self.in_register(scalar));
        }
        let ty = self.ty(scalar).scalable(64 >> step.mode.ratio);
        match (step.opcode, step.length) {
            (VMV_S_X, Source::Value(length)) => {
                step.opcode = VMV;
                step.length = self.binary(Opcode::Min(Signedness::Unsigned), length, 1).into();
            }
            (VSLIDE1UP | VSLIDE1DOWN, _) => return None,
            _ => {}
        }
        Some(self.splat(ty, scalar))
    }
}
