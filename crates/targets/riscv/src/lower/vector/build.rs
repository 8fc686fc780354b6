//! Vectors from scalars, and scalars from vectors.

use seldag_dag::{Opcode, Value, ValueType, Values, sign_extend};

use super::lowerer::VectorLowerer;
use crate::isa::vector::table::op::*;

/// Each slide works on the whole group, so a larger one is filled through memory.
const MAX_SLID_REGISTERS: u8 = 4;

impl VectorLowerer<'_> {
    pub fn building(&self, node: Value) -> Option<Value> {
        use Opcode::*;
        let ty = self.ty(node);
        let operands = self.operand_list(node);
        let opcode = self.opcode(node);
        let vector = if opcode == ExtractElement { self.ty(operands[0]) } else { ty };
        Some(match opcode {
            Splat | BuildVector | InsertElement | ExtractElement if !self.unit.computes(vector) => {
                self.as_integers(node)
            }
            Splat => self.wide_splat(ty, operands[0]),
            ExtractElement => self.wide_lane(operands[0], operands[1]),
            BuildVector => self.build(node, &operands),
            InsertElement => self.insert(operands[0], operands[1], operands[2]),
            Bitcast if ty.is_vector() => self.spread(self.to_bits(operands[0]), ty),
            Bitcast => self.bitcast(self.gathered(operands[0]), ty),
            _ => return None,
        })
    }

    /// The same node on the bits of its floats.
    fn as_integers(&self, node: Value) -> Value {
        let operands: Values = self.operand_list(node).iter().map(|&it| self.to_bits(it)).collect();
        let ty = self.ty(node);
        self.bitcast(self.node(self.opcode(node), ty.as_integer(), &operands), ty)
    }

    /// A splat of an `i64` on RV32. An instruction extends the sign of its scalar.
    fn wide_splat(&self, ty: ValueType, scalar: Value) -> Value {
        let extended = |half| self.step(VMV, ty, &[half]).node(self, ty);
        let [low, high] = self.halves(scalar);
        if high == self.sign_mask(low)
            || self.constant_of(scalar).is_some_and(|it| i32::try_from(it).is_ok())
        {
            return extended(low);
        }
        let shifted =
            |opcode, vector| self.step(opcode, ty, &[vector]).and_number(32).node(self, ty);
        self.or(shifted(VSLL, extended(high)), shifted(VSRL, shifted(VSLL, extended(low))))
    }

    fn wide_lane(&self, vector: Value, index: Value) -> Value {
        let ty = self.ty(vector);
        let low = self.apply(VSLIDEDOWN, &[vector, index]);
        let high = self.step(VSRL, ty, &[low]).and_number(32).node(self, ty);
        let read = |half| self.step(VMV_X_S, ty, &[half]).node(self, self.pointer_type());
        self.pair(read(low), read(high))
    }

    /// The vector with the bits of a scalar integer.
    fn spread(&self, bits: Value, ty: ValueType) -> Value {
        let lane = ValueType::integer(ty.bits().max(8));
        let first = self.first_lane(lane.vector(1), bits);
        if ty.bits() >= 8 {
            return self.bitcast(first, ty);
        }
        self.recast(self.bitcast(first, ty.vector(8)), ty)
    }

    /// The other way round.
    fn gathered(&self, vector: Value) -> Value {
        let ty = self.ty(vector);
        let padded = if ty.bits() < 8 { self.recast(vector, ty.vector(8)) } else { vector };
        let single = ValueType::integer(self.ty(padded).bits()).vector(1);
        let word = self.step(VMV_X_S, single, &[padded]).node(self, self.pointer_type());
        self.truncate(word, ValueType::integer(ty.bits()))
    }

    fn insert(&self, vector: Value, scalar: Value, index: Value) -> Value {
        let ty = self.ty(vector);
        if self.constant_of(index) == Some(0) && !self.is_wide(ty) {
            return self.to_lane(ty, scalar).keeping_tail(vector).node(self, ty);
        }
        let slide = self.step(VSLIDEUP, ty, &[self.first_lane(ty, scalar), index]);
        if !ty.is_scalable() && self.constant_index(index) == Some(ty.lanes() - 1) {
            return slide.onto(vector).node(self, ty);
        }
        slide.keeping_tail(vector).with_length(self.add(index, 1)).node(self, ty)
    }

    fn build(&self, node: Value, lanes: &[Value]) -> Value {
        let ty = self.ty(node);
        let is_defined = |&lane: &Value| self.opcode(lane) != Opcode::Undef;
        let Some(start) = lanes.iter().position(is_defined) else { return self.undef(ty) };
        let number = |&lane: &Value| match self.opcode(lane) {
            Opcode::Constant(bits) => Some(Some(sign_extend(bits, ty.scalar_bits()))),
            Opcode::Undef => Some(None),
            _ => None,
        };
        let first = lanes[start];
        let repeats = lanes.iter().take_while(|&lane| *lane == first || !is_defined(lane)).count();
        if repeats == lanes.len() {
            return self.splat(ty, first);
        }
        if let Some(numbers) = lanes.iter().map(number).collect::<Option<Vec<_>>>() {
            return self.constant_vector(ty, &numbers);
        }
        if self.is_wide(ty) || self.unit.registers(ty) > MAX_SLID_REGISTERS {
            return self.expand(node)[0];
        }
        // Each further scalar comes in at the end.
        let mut vector = self.splat(ty, first);
        let mut rest = &lanes[repeats..];
        while let Some(&lane) = rest.first() {
            let skipped = rest.iter().take_while(|lane| !is_defined(lane)).count();
            vector = match skipped {
                0 if ty.is_float() => self.apply(VFSLIDE1DOWN, &[vector, lane]),
                0 => self.apply(VSLIDE1DOWN, &[vector, self.in_register(lane)]),
                _ => self.apply(VSLIDEDOWN, &[vector, self.word(skipped as i64)]),
            };
            rest = &rest[skipped.max(1)..];
        }
        vector
    }

    /// The vector whose lanes have these bits, where they matter.
    pub fn constant_vector(&self, ty: ValueType, numbers: &[Option<i64>]) -> Value {
        let integers = ty.as_integer();
        let size = ty.scalar().bytes() as usize;
        let mut bytes = Vec::new();
        for number in numbers {
            bytes.extend(&number.unwrap_or(0).to_le_bytes()[..size]);
        }
        let vector = match progression(numbers, ty.scalar_bits()) {
            Some((start, 0)) => self.constant(integers, start),
            Some((start, -1)) => self.sub(self.constant(integers, start), self.step_node(integers)),
            Some((start, step)) if start == 0 || step == 1 => {
                self.add(self.mul(self.step_node(integers), step), start)
            }
            _ => self.pooled(integers, bytes),
        };
        self.bitcast(vector, ty)
    }

    fn step_node(&self, ty: ValueType) -> Value {
        self.unfolded(Opcode::StepVector, &[ty], &[])
    }
}

/// The first number and the step, if `numbers` of `bits` bits grow evenly and by little.
fn progression(numbers: &[Option<i64>], bits: u32) -> Option<(i64, i64)> {
    let known = || (0..).zip(numbers).filter_map(|(position, number)| Some((position, (*number)?)));
    let (position, first): (i64, i64) = known().next()?;
    let step = match known().nth(1) {
        Some((later, second)) => second.checked_sub(first)? / (later - position),
        None => 0,
    };
    let start = first.wrapping_sub(position.wrapping_mul(step));
    let at =
        |position: i64| sign_extend(start.wrapping_add(position.wrapping_mul(step)) as u64, bits);
    let is_cheap = step == 0 || (step.unsigned_abs() <= 1024 && start.unsigned_abs() <= 1024);
    (is_cheap && known().all(|(position, number)| at(position) == number)).then_some((start, step))
}
