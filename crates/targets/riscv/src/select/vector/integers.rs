//! The patterns for vectors of integers and for masks. A splat goes last where it can, since only
//! that source may be a scalar.

use seldag_dag::Signedness::{self, Signed, Unsigned};
use seldag_dag::{Condition, Extension, Opcode, Value};
use seldag_machine as machine;

use super::emit::VectorPatterns;
use super::step::{Source, Step};
use crate::isa::subtarget::Features;
use crate::isa::vector::table::op::*;

impl VectorPatterns<'_> {
    pub(super) fn integer_step(&self, node: Value) -> Option<Step> {
        use Opcode::*;
        let ty = self.ty(node);
        let operands = self.operand_list(node);
        let opcode = match self.opcode(node) {
            SetCC(condition) => {
                return Some(self.compare_step(condition, operands[0], operands[1]));
            }
            And | Or | Xor if ty.scalar_bits() == 1 => return Some(self.logic(node)),
            Extend(extension) => return Some(self.extension(node, extension)),
            Truncate => return Some(self.narrowing(node)),
            Add | Sub if let Some(step) = self.multiply_add(node) => return Some(step),
            Add | Sub | Mul | Shl if let Some(step) = self.widening(node) => return Some(step),
            And if let Some(step) = self.and_not(node) => return Some(step),
            Sub if self.is_splat(operands[0]) => {
                return Some(self.unit.step(VRSUB, ty, &[operands[1], operands[0]]));
            }
            Add => VADD,
            Sub => VSUB,
            Mul => VMUL,
            And => VAND,
            Or => VOR,
            Xor => VXOR,
            Shl => VSLL,
            Srl => VSRL,
            Sra => VSRA,
            MulHigh(sign) => sign.pick(VMULH, VMULHU),
            Div(sign) => sign.pick(VDIV, VDIVU),
            Rem(sign) => sign.pick(VREM, VREMU),
            Min(sign) => sign.pick(VMIN, VMINU),
            Max(sign) => sign.pick(VMAX, VMAXU),
            AddSat(sign) => sign.pick(VSADD, VSADDU),
            SubSat(sign) => sign.pick(VSSUB, VSSUBU),
            Ctlz => VCLZ_V,
            Cttz => VCTZ_V,
            Ctpop => VCPOP_V,
            ByteSwap => VREV8_V,
            BitReverse => VBREV_V,
            _ => return None,
        };
        if self.opcode(node).is_commutative() {
            return Some(self.unit.step(opcode, ty, &self.splat_last(node)));
        }
        Some(self.unit.step(opcode, ty, &operands))
    }

    /// The two operands of a commutative node.
    pub(super) fn splat_last(&self, node: Value) -> [Value; 2] {
        let [left, right] = self.operands(node);
        if self.is_splat(left) { [right, left] } else { [left, right] }
    }

    /// The operand of `value`, if that is an `opcode` which nothing else uses.
    pub(super) fn under(&self, opcode: Opcode, value: Value) -> Option<Value> {
        (self.opcode(value) == opcode && self.has_one_use(value)).then(|| self.operand(value, 0))
    }

    fn inverse_of(&self, value: Value) -> Option<Value> {
        let value = self.definition(value);
        let is_not = self.opcode(value) == Opcode::Xor
            && self.uniform_constant_of(self.operand(value, 1)) == Some(-1);
        is_not.then(|| self.operand(value, 0))
    }

    fn and_not(&self, node: Value) -> Option<Step> {
        let [left, right] = self.operands(node);
        let (kept, cleared) = match self.inverse_of(left) {
            _ if !self.subtarget.has(Features::ZVKB) => return None,
            Some(cleared) => (right, cleared),
            None => (left, self.inverse_of(right)?),
        };
        (!self.is_splat(kept)).then(|| self.unit.step(VANDN, self.ty(node), &[kept, cleared]))
    }

    fn logic(&self, node: Value) -> Step {
        let step = |opcode, sources: [Value; 2]| self.unit.step(opcode, self.ty(node), &sources);
        let by_opcode = |value, [and, or, xor]: [machine::Opcode; 3]| match self.opcode(value) {
            Opcode::And => Some(and),
            Opcode::Or => Some(or),
            Opcode::Xor => Some(xor),
            _ => None,
        };
        let own = |opcodes| by_opcode(node, opcodes).expect("it is a bitwise node");
        if let Some(inner) = self.inverse_of(node) {
            return match by_opcode(inner, [VMNAND, VMNOR, VMXNOR]) {
                Some(opcode) if self.has_one_use(inner) => step(opcode, self.operands(inner)),
                _ => step(VMNAND, [inner, inner]),
            };
        }
        let [left, right] = self.operands(node);
        match (self.inverse_of(left), self.inverse_of(right)) {
            (_, Some(inner)) => step(own([VMANDN, VMORN, VMXNOR]), [left, inner]),
            (Some(inner), _) => step(own([VMANDN, VMORN, VMXNOR]), [right, inner]),
            _ => step(own([VMAND, VMOR, VMXOR]), [left, right]),
        }
    }

    /// There is no "less" of an immediate, no "greater" of two vectors, and no "greater or equal".
    fn compare_step(&self, condition: Condition, left: Value, right: Value) -> Step {
        use Condition::*;
        if self.is_splat(left) && !self.is_splat(right) {
            return self.compare_step(condition.swapped(), right, left);
        }
        let ty = self.ty(left);
        let opcode = |condition| match condition {
            Eq => VMSEQ,
            Ne => VMSNE,
            SLt => VMSLT,
            ULt => VMSLTU,
            SLe => VMSLE,
            ULe => VMSLEU,
            SGt => VMSGT,
            _ => VMSGTU,
        };
        let neighbour = self
            .uniform_constant_of(right)
            .and_then(|bound| condition.with_neighbour(bound, ty.scalar_bits()));
        match (condition, neighbour) {
            (SLt | ULt, Some((other, bound @ -16..16))) | (SGe | UGe, Some((other, bound))) => {
                self.unit.step(opcode(other), ty, &[left]).and_number(bound)
            }
            (SGt | UGt, _) if self.is_splat(right) => {
                self.unit.step(opcode(condition), ty, &[left, right])
            }
            (SGt | UGt | SGe | UGe, _) => {
                self.unit.step(opcode(condition.swapped()), ty, &[right, left])
            }
            _ => self.unit.step(opcode(condition), ty, &[left, right]),
        }
    }

    fn extension(&self, node: Value, extension: Extension) -> Step {
        let source = self.operand(node, 0);
        let opcodes = match extension {
            Extension::Sign => [VSEXT_VF2, VSEXT_VF4, VSEXT_VF8],
            _ => [VZEXT_VF2, VZEXT_VF4, VZEXT_VF8],
        };
        let doublings = (self.bits(node) / self.bits(source)).ilog2() as usize;
        self.unit.step(opcodes[doublings - 1], self.ty(node), &[source])
    }

    /// A truncation to half the width, which takes in a shift by a scalar.
    fn narrowing(&self, node: Value) -> Step {
        let ty = self.ty(node);
        let source = self.operand(node, 0);
        for (shift, opcode) in [(Opcode::Srl, VNSRL), (Opcode::Sra, VNSRA)] {
            if let Some(value) = self.under(shift, source)
                && let Some(amount) = self.splat_of(self.operand(source, 1))
            {
                return self.unit.step(opcode, ty, &[value, amount]);
            }
        }
        self.unit.step(VNSRL, ty, &[source]).and_number(0)
    }

    /// The vector of half the width that `value` extends, if nothing else needs the extension.
    fn halved(&self, value: Value, sign: Signedness) -> Option<Value> {
        let narrow = self.under(Opcode::Extend(sign.extension()), value)?;
        (2 * self.bits(narrow) == self.bits(value)).then_some(narrow)
    }

    /// The same, or the scalar of a splat that fits half the width.
    fn halved_or_scalar(&self, value: Value, sign: Signedness) -> Option<Source> {
        let Some(scalar) = self.splat_of(value) else {
            return self.halved(value, sign).map(Source::Value);
        };
        let half = self.bits(value) / 2;
        let fits = match self.uniform_constant_of(value) {
            Some(number) => sign.pick(matches!(number >> (half - 1), 0 | -1), number >> half == 0),
            None => {
                let known = self.known_bits(scalar);
                let bits = self.bits(scalar);
                sign.pick(known.signed_bits(bits), known.unsigned_bits(bits)) <= half
            }
        };
        fits.then_some(scalar.into())
    }

    /// The narrow factors of a widening product.
    fn narrow_factors(&self, product: Value) -> Option<(Signedness, Value, Source)> {
        let [left, right] = self.splat_last(product);
        [Signed, Unsigned].into_iter().find_map(|sign| {
            // Both uses of a square's factor are here.
            if left == right && self.opcode(left) == Opcode::Extend(sign.extension()) {
                let narrow = self.operand(left, 0);
                return (2 * self.bits(narrow) == self.bits(left)).then_some((
                    sign,
                    narrow,
                    narrow.into(),
                ));
            }
            Some((sign, self.halved(left, sign)?, self.halved_or_scalar(right, sign)?))
        })
    }

    fn widening(&self, node: Value) -> Option<Step> {
        let opcode = self.opcode(node);
        let step = |opcode, narrow| self.unit.step(opcode, self.ty(narrow), &[]);
        if opcode == Opcode::Mul {
            let (sign, left, right) = self.narrow_factors(node)?;
            return Some(step(sign.pick(VWMUL, VWMULU), left).and(left).and(right));
        }
        let [left, right] = self.operands(node);
        for sign in [Signed, Unsigned] {
            let [both, one] = match opcode {
                Opcode::Add => sign.pick([VWADD, VWADD_W], [VWADDU, VWADDU_W]),
                Opcode::Sub => sign.pick([VWSUB, VWSUB_W], [VWSUBU, VWSUBU_W]),
                // A shift by a constant is a product.
                _ => {
                    let Some(narrow) = self.halved(left, sign) else { continue };
                    let most = i64::from(self.bits(narrow)) - 1;
                    let amount =
                        self.uniform_constant_of(right).filter(|it| (0..most).contains(it))?;
                    return Some(
                        step(sign.pick(VWMUL, VWMULU), narrow).and(narrow).and_number(1 << amount),
                    );
                }
            };
            let orders = [[left, right], [right, left]];
            let orders = &orders[..if opcode == Opcode::Add { 2 } else { 1 }];
            for &[first, second] in orders {
                if let Some(narrow) = self.halved(first, sign)
                    && let Some(other) = self.halved_or_scalar(second, sign)
                {
                    return Some(step(both, narrow).and(narrow).and(other));
                }
            }
            for &[wide, second] in orders {
                if let Some(narrow) = self.halved(second, sign).filter(|_| !self.is_splat(wide)) {
                    return Some(step(one, narrow).and(wide).and(narrow));
                }
            }
        }
        None
    }

    /// Whether overwriting `value` is likely to need no copy of it.
    pub(super) fn is_spare(&self, value: Value) -> bool {
        let is_carried = matches!(self.opcode(self.definition(value)), Opcode::Phi(_));
        is_carried
            || (self.has_one_use(value)
                && !matches!(
                    self.opcode(value),
                    Opcode::Splat | Opcode::CopyFromReg(seldag_dag::Source::Definition)
                ))
    }

    /// A product and a sum, by the instruction that overwrites the `addend` or else by the one that
    /// overwrites a factor.
    pub(super) fn fused(
        &self,
        [adds, multiplies]: [machine::Opcode; 2],
        [vector, other]: [Value; 2],
        addend: Value,
    ) -> Step {
        let ty = self.ty(addend);
        if !self.is_spare(addend) {
            for [spare, kept] in [[vector, other], [other, vector]] {
                if self.is_spare(spare) {
                    return self.unit.step(multiplies, ty, &[kept, addend]).onto(spare);
                }
            }
        }
        self.unit.step(adds, ty, &[other, vector]).onto(addend)
    }

    fn multiply_add(&self, node: Value) -> Option<Step> {
        let is_sum = self.opcode(node) == Opcode::Add;
        let [left, right] = self.operands(node);
        let (addend, product) = match self.under(Opcode::Mul, right) {
            Some(_) => (left, right),
            None if is_sum && self.under(Opcode::Mul, left).is_some() => (right, left),
            None => return None,
        };
        // A splat would have to be made, which a sum of its own does not need.
        if self.is_splat(addend) {
            return None;
        }
        if let Some((sign, vector, other)) = self.narrow_factors(product) {
            let step = self.unit.step(sign.pick(VWMACC, VWMACCU), self.ty(vector), &[]);
            return is_sum.then(|| step.and(other).and(vector).onto(addend));
        }
        let opcodes = if is_sum { [VMACC, VMADD] } else { [VNMSAC, VNMSUB] };
        Some(self.fused(opcodes, self.splat_last(product), addend))
    }
}
