//! Operations on masks. One that moves their lanes about is done on bytes.

use seldag_dag::{Active, Condition, Extension, Family, I1, I8, Opcode, Value, ValueType};

use super::lowerer::VectorLowerer;
use crate::isa::vector::table::op::*;

fn is_mask(ty: ValueType) -> bool {
    ty.is_vector() && ty.scalar_bits() == 1
}

impl VectorLowerer<'_> {
    /// Whether `node` makes a mask, or reads one as its data.
    pub fn is_about_masks(&self, node: Value) -> bool {
        let opcode = self.opcode(node);
        let reads_mask = self.operand_list(node).first().is_some_and(|&it| is_mask(self.ty(it)));
        let is_other = matches!(opcode, Opcode::Bitcast | Opcode::Select)
            || matches!(opcode.family(), Family::FloatTest(_) | Family::Convert(_));
        (is_mask(self.ty(node)) || reads_mask) && !is_other
    }

    /// Gives nothing for a constant splat, which a pattern takes.
    pub fn masks(&self, node: Value) -> Option<Value> {
        use Opcode::*;
        let ty = self.ty(node);
        let operands = self.operand_list(node);
        Some(match self.opcode(node) {
            Add | Sub => self.xor(operands[0], operands[1]),
            Mul => self.and(operands[0], operands[1]),
            Truncate => self.compare(Condition::Ne, self.and(operands[0], 1), 0),
            Extend(extension) => {
                let set = if extension == Extension::Sign { -1 } else { 1 };
                self.select(operands[0], self.constant(ty, set), 0)
            }
            VSelect => self.mask_choice(self.operands(node)),
            Merge => {
                let [new, old, mask, length] = self.operands(node);
                let [new, old] = [new, old].map(|bits| self.bytes_of(bits));
                self.compare(Condition::Ne, self.merge(new, old, Active { mask, length }), 0)
            }
            CountActive | FirstActive => {
                let opcode = if self.opcode(node) == CountActive { VCPOP_M } else { VFIRST_M };
                let active =
                    Active { length: operands[1], ..self.all_active(self.ty(operands[0])) };
                self.step(opcode, self.ty(operands[0]), &operands[..1])
                    .on(self, active)
                    .node(self, ty)
            }
            Splat if self.constant_of(operands[0]).is_some() => return None,
            StepVector => self.truncate(self.step_vector(ty.with_scalar(I8)), ty),
            ExtractSubvector(0) => self.recast(operands[0], ty),
            ConcatVectors if self.opcode(operands[1]) == Undef => self.recast(operands[0], ty),
            BuildVector if let Some(mask) = self.constant_mask(node) => mask,
            ExtractElement => self.mask_lane(operands[0], operands[1], ty),
            _ => self.through_bytes(node),
        })
    }

    fn mask_choice(&self, [condition, if_true, if_false]: [Value; 3]) -> Value {
        match (self.uniform_constant_of(if_true), self.uniform_constant_of(if_false)) {
            (_, Some(0)) => self.and(condition, if_true),
            (Some(-1), _) => self.or(condition, if_false),
            (_, Some(_)) => self.or(if_true, self.not(condition)),
            _ => self.or(self.and(condition, if_true), self.and(if_false, self.not(condition))),
        }
    }

    /// Zero or one in each lane.
    fn bytes_of(&self, mask: Value) -> Value {
        let ty = self.ty(mask).with_scalar(I8);
        if self.opcode(mask) == Opcode::Undef { self.undef(ty) } else { self.zero_extend(mask, ty) }
    }

    fn mask_lane(&self, mask: Value, index: Value, result: ValueType) -> Value {
        let ty = self.ty(mask);
        let word = self.pointer_type();
        let lane = if !ty.is_scalable() && ty.lanes() <= word.bits() {
            self.srl(self.resize(self.to_integer(mask), word, Extension::Any), index)
        } else {
            self.lane(self.bytes_of(mask), index)
        };
        self.resize(lane, result, Extension::Any)
    }

    fn constant_mask(&self, node: Value) -> Option<Value> {
        let mut bits = Vec::new();
        for lane in self.operand_list(node) {
            let is_undefined = self.opcode(lane) == Opcode::Undef;
            bits.push(!is_undefined && self.constant_of(lane)? & 1 == 1);
        }
        Some(self.mask_of(&bits))
    }

    /// The mask with these lanes, of which there are a power of two.
    pub fn mask_of(&self, bits: &[bool]) -> Value {
        let ty = I1.vector(bits.len() as u32);
        let pack = |bits: &[bool]| bits.iter().rev().fold(0, |sum, &bit| sum << 1 | i64::from(bit));
        if bits.iter().all(|&bit| bit == bits[0]) {
            return self.constant(ty, bits[0].into());
        }
        if ty.lanes() <= self.pointer_type().bits() {
            return self.bitcast(self.constant(ValueType::integer(ty.lanes()), pack(bits)), ty);
        }
        let bytes = bits.chunks(8).map(|byte| pack(byte) as u8).collect();
        self.bitcast(self.pooled(I8.vector(ty.bytes()), bytes), ty)
    }

    fn through_bytes(&self, node: Value) -> Value {
        let opcode = self.opcode(node);
        let has_scalars =
            matches!(opcode, Opcode::Splat | Opcode::BuildVector | Opcode::InsertElement);
        let mut operands = self.operand_list(node);
        // The index of an insertion comes third.
        let count = if opcode == Opcode::InsertElement { 2 } else { operands.len() };
        for operand in &mut operands[..count] {
            if is_mask(self.ty(*operand)) {
                *operand = self.bytes_of(*operand);
            } else if has_scalars {
                *operand = self.and(self.in_register(*operand), 1);
            }
        }
        let bytes = self.node(opcode, self.ty(node).with_scalar(I8), &operands);
        self.compare(Condition::Ne, bytes, 0)
    }
}
