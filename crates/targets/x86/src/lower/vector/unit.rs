//! What the shared phases may ask of the vector unit.

use seldag_dag::FloatCondition::{OGt, OLt, Unordered};
use seldag_dag::MathFunction::{MaxNum, MinNum};
use seldag_dag::{
    Builder, CHAIN, Extension, F32, F64, FastMath, Opcode, Pick, Place, Reduction, Value,
    ValueType, VectorLowering,
};
use seldag_machine as machine;

use super::{idioms, packs};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::{self, op::*};

pub struct VectorUnit {
    pub subtarget: Subtarget,
}

impl VectorUnit {
    /// The one of the masked moves for lanes of 32 and of 64 bits that suits `ty`, and the mask as
    /// that takes it.
    fn masked_move(
        &self,
        b: &Builder,
        [single, double]: [machine::Opcode; 2],
        ty: ValueType,
        mask: Value,
    ) -> Option<(machine::Opcode, Value)> {
        if !self.subtarget.has(Features::AVX) || !b.is_legal_type(ty) || ty.scalar_bits() < 32 {
            return None;
        }
        let opcode = if ty.scalar_bits() == 32 { single } else { double };
        Some((table::sized(opcode, ty.bits()), b.resize(mask, ty.as_integer(), Extension::Sign)))
    }
}

impl VectorLowering for VectorUnit {
    fn combine(&self, b: &Builder, node: Value) -> Option<Value> {
        let idiom = idioms::combine(b, node);
        if idiom.is_some() || b.opcode(node) != Opcode::Truncate {
            return idiom;
        }
        packs::pack(b, b.operand(node, 0), b.ty(node), self.subtarget)
    }

    /// Every operation has its generic node, but a reduction stays in vectors only if it is taken.
    fn float_operation(
        &self,
        b: &Builder,
        opcode: Opcode,
        ty: ValueType,
        operands: &[Value],
        fast_math: FastMath,
    ) -> Option<Value> {
        if ty.scalar() != F32 && ty.scalar() != F64 {
            return None;
        }
        let order = match opcode {
            Opcode::FAdd => return Some(b.node(opcode, ty, operands)),
            // A product that is declined may still be fused.
            Opcode::FMul if !self.subtarget.has(Features::FMA) => {
                return Some(b.node(opcode, ty, operands));
            }
            Opcode::FMath(MinNum) => OLt,
            Opcode::FMath(MaxNum) => OGt,
            _ => return None,
        };
        let &[left, right] = operands else { return None };
        let unless_nan = b.select(b.compare_floats(order, right, left), right, left);
        if fast_math.has_no_nans {
            return Some(unless_nan);
        }
        Some(b.select(b.compare_floats(Unordered, left, left), right, unless_nan))
    }

    fn regroup_lanes(&self, _: &Builder, _: Reduction, _: Value) -> Option<Value> {
        None
    }

    /// Takes in one source after another, each as a vector of the result's type.
    fn gather_lanes(&self, b: &Builder, ty: ValueType, picks: &[Pick]) -> Option<Value> {
        let length = ty.lanes();
        let mut windows = Vec::new();
        for &pick in picks {
            match pick {
                Pick::Junk => {}
                Pick::Lane(vector, lane) if b.is_legal_type(b.ty(vector)) => {
                    if !windows.contains(&(vector, lane / length)) {
                        windows.push((vector, lane / length));
                    }
                }
                _ => return None,
            }
        }
        let mut result = b.undef(ty);
        let mut mask = vec![None; picks.len()];
        for window in windows {
            let mut next = mask.clone();
            for (position, &pick) in picks.iter().enumerate() {
                if let Pick::Lane(vector, lane) = pick
                    && (vector, lane / length) == window
                {
                    next[position] = Some(length + lane % length);
                    mask[position] = Some(position as u32);
                }
            }
            result = b.shuffle(result, with_length(b, window, length), next);
        }
        Some(result)
    }

    fn masked_load(
        &self,
        b: &Builder,
        chain: Value,
        ty: ValueType,
        mask: Value,
        place: Place,
    ) -> Option<(Value, Value)> {
        let (opcode, mask) = self.masked_move(b, [VMASKMOVPS_XM, VMASKMOVPD_XM], ty, mask)?;
        let effect = Opcode::Effect(opcode, Some(b.function().accesses.push(place.access)));
        let vector = b.unfolded(effect, &[ty, CHAIN], &[chain, mask, place.address]);
        Some((vector, vector.result(1)))
    }

    fn masked_store(
        &self,
        b: &Builder,
        chain: Value,
        vector: Value,
        mask: Value,
        place: Place,
    ) -> Option<Value> {
        let opcodes = [VMASKMOVPS_MX, VMASKMOVPD_MX];
        let (opcode, mask) = self.masked_move(b, opcodes, b.ty(vector), mask)?;
        let effect = Opcode::Effect(opcode, Some(b.function().accesses.push(place.access)));
        Some(b.unfolded(effect, &[CHAIN], &[chain, place.address, mask, vector]))
    }
}

/// Stretch number `index` of `length` lanes of a legal vector, made with legal types alone.
fn with_length(b: &Builder, (mut vector, index): (Value, u32), length: u32) -> Value {
    while b.ty(vector).lanes() < length {
        vector = b.padded(vector, 2 * b.ty(vector).lanes());
    }
    b.subvector(vector, index * length, length)
}
