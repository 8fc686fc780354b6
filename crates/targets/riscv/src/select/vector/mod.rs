//! Selection for the vector unit. A pattern gives a [`Step`], which a select around it may still
//! turn into a masked instruction:
//!
//! ```text
//! vselect m, (add x, (splat 1)), y     =>     vadd.vi y, x, 1, v0.t
//! ```

mod emit;
mod floats;
mod integers;
pub mod step;
pub mod unit;

use seldag_dag::{Active, Family, I8, Opcode, Selected, Value, ValueType};
use seldag_machine::Operand;

use self::emit::VectorPatterns;
use self::step::{Source, Step};
use self::unit::Unit;
use crate::isa::table::op::{MUL, SLLI, SRLI};
use crate::isa::vector::mode::Mode;
use crate::isa::vector::registers::BYTES;
use crate::isa::vector::shape::{Shape, Width};
use crate::isa::vector::table::{self, op::*};
use crate::select::patterns::Patterns;

/// Whether `node` is for [`select`], and for no scalar pattern.
pub fn is_for_unit(s: &Patterns, node: Value) -> bool {
    let is_scaled = || s.opcode(s.definition(s.operand(node, 0))) == Opcode::VScale;
    match s.opcode(node) {
        Opcode::Instruction(opcode) | Opcode::Effect(opcode, _) => table::is_vector(opcode),
        Opcode::VScale | Opcode::ExtractElement => true,
        Opcode::Shl | Opcode::Mul if is_scaled() => s.constant_of(s.operand(node, 1)).is_some(),
        Opcode::Store(_) => s.ty(s.operand(node, 1)).is_vector(),
        _ => s.ty(node).is_vector(),
    }
}

/// Gives nothing for a node that the generic patterns take.
pub fn select(patterns: &Patterns, unit: Unit, node: Value) -> Option<Selected> {
    let s = &VectorPatterns { patterns, unit };
    let ty = s.ty(node);
    let operand = |position| s.operand(node, position);
    let result = match s.opcode(node) {
        Opcode::VScale => s.scaled(1),
        Opcode::Shl if !ty.is_vector() => {
            s.scaled(1i64.wrapping_shl(s.constant_of(operand(1))? as u32))
        }
        Opcode::Mul if !ty.is_vector() => s.scaled(s.constant_of(operand(1))?),
        Opcode::Instruction(GET_LENGTH) => {
            let count = s
                .constant_of(operand(1))
                .map_or_else(|| s.register(operand(1)), Operand::Immediate);
            s.apply(GET_LENGTH, &[Operand::Immediate(s.constant_of(operand(0))?), count])
        }
        Opcode::Instruction(MOVE_WHOLE) => s.move_whole(operand(0), s.constant_of(operand(1))?, ty),
        Opcode::Recast => s.move_whole(operand(0), 0, ty),
        Opcode::ExtractElement => s.extract(node),
        Opcode::Load(..) => s.run(&s.access(VLE, node, ty), &[ty]),
        Opcode::Store(_) => {
            let vector = operand(1);
            s.run(&s.access(VSE, node, s.ty(vector)).onto(vector), &[])
        }
        opcode if matches!(opcode.family(), Family::Leaf(_) | Family::Move(_)) => return None,
        _ => {
            let mut results = s.dag().result_types(node);
            results.retain(|ty| !ty.is_token());
            s.run(&s.step(node)?, &results)
        }
    };
    Some(s.fire("vector.*", result))
}

impl VectorPatterns<'_> {
    /// `vscale` times `factor`, from the size of a register.
    fn scaled(&self, factor: i64) -> Operand {
        let bytes = self.apply(REGISTER_SIZE, &[]);
        let twos = i64::from(factor.trailing_zeros().min(63));
        let shift = twos - i64::from(BYTES.ilog2());
        let shifted = match shift {
            0 => bytes,
            ..0 => self.with_number(SRLI, bytes, -shift),
            _ => self.with_number(SLLI, bytes, shift),
        };
        match factor >> twos {
            1 => shifted,
            odd => self.apply(MUL, &[shifted, self.number(odd)]),
        }
    }

    fn move_whole(&self, from: Value, skipped: i64, ty: ValueType) -> Operand {
        let source = self.register(from);
        if self.register_class(ty) == self.register_class(self.ty(from)) {
            return source;
        }
        self.emit(MOVE_WHOLE, &[self.new_result(ty)], &[source, Operand::Immediate(skipped)])
    }

    /// A plain access of a `ty`. One that is not aligned to its lanes goes byte by byte.
    fn access(&self, opcode: seldag_machine::Opcode, node: Value, ty: ValueType) -> Step {
        let place = self.place_of(node);
        let is_aligned = place.access.align.bytes() >= ty.scalar().bytes().into();
        let moved = if is_aligned { ty } else { I8.vector(ty.bytes()) };
        self.unit.step(opcode, moved, &[place.address])
    }

    fn extract(&self, node: Value) -> Operand {
        let [vector, index] = self.operands(node);
        let ty = self.ty(vector);
        let mut source = Source::Value(vector);
        if self.constant_of(index) != Some(0) {
            let slide = self.unit.step(VSLIDEDOWN, ty, &[vector, index]);
            source = Source::Register(self.run(&slide, &[ty]));
        }
        let opcode = if ty.is_float() { VFMV_F_S } else { VMV_X_S };
        self.run(&self.unit.step(opcode, ty, &[]).and(source), &[self.ty(node)])
    }

    /// The one instruction that gives `node`.
    fn step(&self, node: Value) -> Option<Step> {
        let ty = self.ty(node);
        match self.opcode(node) {
            Opcode::Instruction(_) | Opcode::Effect(..) => Step::of_node(self, node),
            Opcode::StepVector => Some(self.unit.step(VID_V, ty, &[])),
            Opcode::Splat => Some(self.splat(node)),
            Opcode::VSelect => {
                let [mask, new, old] = self.operands(node);
                Some(self.choice(mask, new, old))
            }
            Opcode::Merge => {
                let [new, old, mask, length] = self.operands(node);
                Some(self.merge(new, old, Active { mask, length }))
            }
            opcode => match opcode.family() {
                Family::Float(_) | Family::Sign(_) | Family::FloatTest(_) | Family::Convert(_) => {
                    self.float_step(node)
                }
                _ => self.integer_step(node),
            },
        }
    }

    fn splat(&self, node: Value) -> Step {
        let ty = self.ty(node);
        let scalar = self.operand(node, 0);
        let step = |opcode, sources: &[Value]| self.unit.step(opcode, ty, sources);
        match self.opcode(scalar) {
            // Either instruction gives one result whatever `v0` holds.
            Opcode::Constant(bits) if ty.scalar_bits() == 1 => {
                step(if bits & 1 == 1 { VMXNOR } else { VMXOR }, &[]).and_number(0).and_number(0)
            }
            Opcode::Constant(bits)
                if ty.scalar_bits() <= self.pointer_type().bits() || bits == 0 =>
            {
                step(VMV, &[]).and_number(bits as i64)
            }
            Opcode::ExtractElement
                if self.has_one_use(scalar) && self.ty(self.operand(scalar, 0)) == ty =>
            {
                step(VRGATHER, &self.operand_list(scalar))
            }
            _ => step(if ty.is_float() { VFMV } else { VMV }, &[scalar]),
        }
    }

    /// The instruction for `new`, if it can leave the lanes of `old` where it writes none.
    fn onto_old(&self, new: Value, old: Value) -> Option<Step> {
        let is_computed = !matches!(
            self.opcode(new),
            Opcode::Effect(..) | Opcode::Splat | Opcode::VSelect | Opcode::Merge
        );
        if !self.has_one_use(new) || !is_computed {
            return None;
        }
        let mut step = self.step(new)?;
        let shape = step.row().shape;
        let whole = self.unit.step(step.opcode, self.ty(new), &[]);
        // A slide upwards leaves the first lanes alone, even where they are active.
        let is_slide = shape == Shape::SlideUp;
        let fits = shape.is_maskable()
            && shape.may_be_shortened()
            && shape.result() != Width::Bit
            && step.mask.is_none()
            && (step.length, step.mode.ratio) == (whole.length, whole.mode.ratio)
            && step
                .olds
                .iter()
                .all(|&own| own == old || (is_slide && self.opcode(own) == Opcode::Undef));
        step.olds = seldag_dag::one(old);
        step.mode.keeps_inactive = true;
        fits.then_some(step)
    }

    fn choice(&self, mask: Value, new: Value, old: Value) -> Step {
        self.onto_old(new, old).unwrap_or_else(|| self.plain_choice(new, old)).masked(mask)
    }

    fn plain_choice(&self, new: Value, old: Value) -> Step {
        let ty = self.ty(new);
        let step = |opcode| self.unit.step(opcode, ty, &[old]);
        match self.splat_of(new).filter(|_| ty.is_float()) {
            Some(scalar) if self.opcode(scalar) == Opcode::Constant(0) => {
                step(VMERGE).and_number(0)
            }
            Some(scalar) => step(VFMERGE).and(scalar),
            None => step(VMERGE).and(new),
        }
    }

    fn merge(&self, new: Value, old: Value, active: Active) -> Step {
        let step = self.onto_old(new, old).unwrap_or_else(|| {
            if self.uniform_constant_of(active.mask) == Some(-1) {
                return self.unit.step(VMV, self.ty(new), &[new]).onto(old);
            }
            self.plain_choice(new, old).onto(old)
        });
        Step { mode: Mode { keeps_tail: true, ..step.mode }, ..step }.on(self, active)
    }
}
