//! Folds that are always a gain: constants, identities, and conversions that undo each other. Each
//! takes constant time.
//!
//! ```text
//! add (add x, 1), 2            =>     add x, 3
//! truncate (zero_extend x)     =>     x
//! ```
//!
//! The builder tries them on every node. A fold that depends on how many users a node has belongs
//! in the combiner.

use seldag_machine::Half;
use seldag_object::Modifier;

use crate::graph::bits::low_mask;
use crate::graph::builder::NodeBuilder;
use crate::graph::dag::Value;
use crate::graph::fields::{Condition, Extension, Signedness};
use crate::graph::opcode::{Family, Opcode};
use crate::graph::value_type::ValueType;

impl NodeBuilder<'_> {
    /// A simpler value that equals this node, if there is one. Constants move to the right.
    pub(crate) fn fold(&self, opcode: Opcode, ty: ValueType, operands: &[Value]) -> Option<Value> {
        match (opcode.family(), operands) {
            (Family::Resize(_) | Family::Reinterpret(_), &[operand]) => {
                self.fold_conversion(opcode, ty, operand)
            }
            (Family::Resize(_), &[low, high]) => self.fold_pair(ty, low, high),
            (Family::Compare(_), &[left, right]) => self.fold_compare(opcode, ty, left, right),
            (Family::Bitwise(_) | Family::Arithmetic(_) | Family::Shift(_), &[left, right]) => {
                self.fold_binary(opcode, ty, left, right)
            }
            (Family::Derived(_), &[left, right]) if opcode.is_commutative() => {
                self.commute(opcode, ty, left, right)
            }
            (Family::Vector(opcode), _) => self.fold_vector(opcode, ty, operands),
            (Family::Move(_), _) => self.fold_move(opcode, ty, operands),
            _ => None,
        }
    }

    fn is_constant(&self, value: Value) -> bool {
        let scalar =
            if self.ty(value).is_vector() { self.splat_of(value).unwrap_or(value) } else { value };
        matches!(self.opcode(scalar), Opcode::Constant(_) | Opcode::WideConstant(_))
    }

    /// The node with its operands swapped, if that moves a constant to the right.
    fn commute(&self, opcode: Opcode, ty: ValueType, left: Value, right: Value) -> Option<Value> {
        if !self.is_constant(left) || self.is_constant(right) {
            return None;
        }
        Some(self.node(opcode, ty, &[right, left]))
    }

    fn fold_binary(
        &self,
        opcode: Opcode,
        ty: ValueType,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        use Opcode::*;
        let Some(number) = self.uniform_constant_of(right) else {
            return match opcode {
                And | Or if left == right => Some(left),
                Xor | Sub if left == right => Some(self.constant(ty, 0)),
                Shl | Srl | Sra if self.constant_of(left) == Some(0) => Some(left),
                _ if opcode.is_commutative() => self.commute(opcode, ty, left, right),
                _ => None,
            };
        };
        if let (Some(first), Some(bits)) = (self.constant_of(left), ty.small_integer_bits()) {
            return evaluate(opcode, bits, first, number).map(|result| self.constant(ty, result));
        }
        match (opcode, number) {
            (Add | Sub | Or | Xor | Shl | Srl | Sra, 0) | (And, -1) | (Mul | Div(_), 1) => {
                Some(left)
            }
            (And | Mul | MulHigh(_), 0) | (Or, -1) => Some(right),
            (Rem(_), 1) | (MulHigh(Signedness::Unsigned), 1) => Some(self.constant(ty, 0)),
            (Shl | Srl | Sra, _) if number as u64 >= ty.scalar_bits().into() => {
                Some(self.undef(ty))
            }
            (Sub, _) if ty.scalar_bits() <= 64 => Some(self.add(left, number.wrapping_neg())),
            (Mul, 2..) if number.count_ones() == 1 => Some(self.shl(left, number.ilog2())),
            (Add, _) => self.fold_offset(ty, left, number),
            _ => None,
        }
    }

    /// Merges `offset` into a `base` that is a sum with a constant, or a symbol's address.
    fn fold_offset(&self, ty: ValueType, base: Value, offset: i64) -> Option<Value> {
        let base = self.definition(base);
        match self.opcode(base) {
            Opcode::Add => {
                let [base, first] = self.operands(base);
                Some(self.add(base, self.constant_of(first)?.checked_add(offset)?))
            }
            Opcode::GlobalAddress(address, first) => {
                let total = i32::try_from(offset).ok()?.checked_add(first)?;
                let modifier = self.function().addresses[address].modifier;
                // The others name an entry of a table, to which an offset would not apply.
                let takes_offset = matches!(
                    modifier,
                    Modifier::None
                        | Modifier::GpRelative
                        | Modifier::PcRelative
                        | Modifier::ThreadOffset
                );
                if !takes_offset {
                    return None;
                }
                Some(self.unfolded(Opcode::GlobalAddress(address, total), &[ty], &[]))
            }
            _ => None,
        }
    }

    fn fold_compare(
        &self,
        opcode: Opcode,
        ty: ValueType,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        use Condition::*;
        let Opcode::SetCC(condition) = opcode else { return None };
        let holds = match (self.constant_of(left), self.constant_of(right)) {
            // Sign extension keeps the unsigned order too.
            (Some(left), Some(right)) => condition.accepts(match condition.signedness() {
                Some(Signedness::Signed) => left.cmp(&right),
                _ => (left as u64).cmp(&(right as u64)),
            }),
            (_, Some(0)) if matches!(condition, ULt | UGe) => condition == UGe,
            (_, Some(-1)) if matches!(condition, UGt | ULe) => condition == ULe,
            _ if left == right => condition.accepts(std::cmp::Ordering::Equal),
            _ => return self.commute(Opcode::SetCC(condition.swapped()), ty, left, right),
        };
        Some(self.constant(ty, holds.into()))
    }

    fn fold_conversion(&self, opcode: Opcode, ty: ValueType, operand: Value) -> Option<Value> {
        use Opcode::*;
        let from = self.ty(operand);
        let operand = self.definition(operand);
        let inner = || self.operand(operand, 0);
        Some(match (opcode, self.opcode(operand)) {
            (Extend(_) | Truncate | Bitcast, _) if from == ty => operand,
            (SignExtendInReg(bits) | AssertZext(bits) | AssertSext(bits), _)
                if bits >= ty.scalar_bits() =>
            {
                operand
            }
            (_, Constant(_) | WideConstant(_)) if !ty.is_vector() => {
                self.convert_constant(opcode, ty, operand)?
            }
            (Extend(Extension::Any) | Truncate | ExtractHalf(_) | Bitcast, Undef) => self.undef(ty),
            // Some bits of these results are defined. Zero is a value that each can have.
            (_, Undef) => self.constant(ty, 0),
            (Extend(outer), Extend(first))
                if outer == first || outer == Extension::Any || first == Extension::Zero =>
            {
                self.resize(inner(), ty, first)
            }
            (Truncate, Extend(extension)) => self.resize(inner(), ty, extension),
            (Truncate | Extend(Extension::Any), Truncate) => {
                self.resize(inner(), ty, Extension::Any)
            }
            (Truncate, BuildPair) if 2 * ty.bits() <= from.bits() => self.truncate(inner(), ty),
            (ExtractHalf(half), BuildPair) => self.operand(operand, half as usize),
            (ExtractHalf(half), Extend(extension)) if self.bits(inner()) <= ty.bits() => {
                let low = || self.resize(inner(), ty, extension);
                match (half, extension) {
                    (Half::Low, _) => low(),
                    (Half::High, Extension::Any) => self.undef(ty),
                    (Half::High, Extension::Zero) => self.constant(ty, 0),
                    (Half::High, Extension::Sign) => self.sign_mask(low()),
                }
            }
            (Bitcast, Splat | BuildVector) if !ty.is_vector() => {
                self.constant(ty, self.packed_constant(operand)? as i64)
            }
            (Bitcast, Bitcast) => self.bitcast(inner(), ty),
            _ => return None,
        })
    }

    fn convert_constant(&self, opcode: Opcode, ty: ValueType, operand: Value) -> Option<Value> {
        // Most constants are small, and need no wide arithmetic.
        if let Some(number) = self.constant_of(operand)
            && self.bits(operand) > 1
            && ty.small_integer_bits().is_some()
            && matches!(opcode, Opcode::Extend(Extension::Sign | Extension::Any) | Opcode::Truncate)
        {
            return Some(self.constant(ty, number));
        }
        let constant = self.constant_bits(operand)?;
        let width = ty.bits();
        let converted = match opcode {
            Opcode::Extend(Extension::Zero) => constant.zero_extend(width),
            // Small negative numbers make better immediates, but true is best as one.
            Opcode::Extend(Extension::Any) if self.bits(operand) == 1 => {
                constant.zero_extend(width)
            }
            Opcode::Extend(_) => constant.sign_extend(width),
            Opcode::Truncate | Opcode::ExtractHalf(Half::Low) => constant.truncate(width),
            Opcode::ExtractHalf(Half::High) => constant.extract(width, width),
            Opcode::SignExtendInReg(bits) => constant.truncate(bits).sign_extend(width),
            _ => constant,
        };
        Some(self.wide_constant(ty, &converted))
    }

    fn fold_pair(&self, ty: ValueType, low: Value, high: Value) -> Option<Value> {
        match (self.opcode(low), self.opcode(high)) {
            (Opcode::Constant(first), Opcode::Constant(second)) if ty.bits() <= 64 => {
                Some(self.constant(ty, (second << self.bits(low) | first) as i64))
            }
            (
                Opcode::ExtractHalf(Half::Low) | Opcode::Truncate,
                Opcode::ExtractHalf(Half::High),
            ) => Some(self.operand(low, 0)).filter(|&whole| whole == self.operand(high, 0)),
            _ => None,
        }
    }

    fn fold_move(&self, opcode: Opcode, ty: ValueType, operands: &[Value]) -> Option<Value> {
        match (opcode, operands) {
            (Opcode::Freeze, &[value]) if self.is_constant(value) => Some(value),
            (Opcode::Freeze, &[value]) if self.opcode(value) == Opcode::Undef => {
                Some(self.constant(ty, 0))
            }
            (Opcode::Select, &[condition, if_true, if_false]) => {
                match self.constant_of(condition) {
                    Some(0) => Some(if_false),
                    Some(_) => Some(if_true),
                    None => (if_true == if_false).then_some(if_true),
                }
            }
            _ => None,
        }
    }
}

/// An operation on two sign-extended constants of `bits` bits, unless it is undefined. The result's
/// high bits are junk.
fn evaluate(opcode: Opcode, bits: u32, left: i64, right: i64) -> Option<i64> {
    let read = |signedness: Signedness, number: i64| {
        signedness.pick(number.into(), i128::from(number as u64 & low_mask(bits)))
    };
    let amount = u32::try_from(right as u64 & low_mask(bits)).ok().filter(|&amount| amount < bits);
    Some(match opcode {
        Opcode::And => left & right,
        Opcode::Or => left | right,
        Opcode::Xor => left ^ right,
        Opcode::Add => left.wrapping_add(right),
        Opcode::Sub => left.wrapping_sub(right),
        Opcode::Mul => left.wrapping_mul(right),
        Opcode::MulHigh(sign) => (read(sign, left).wrapping_mul(read(sign, right)) >> bits) as i64,
        Opcode::Div(sign) => read(sign, left).checked_div(read(sign, right))? as i64,
        Opcode::Rem(sign) => read(sign, left).checked_rem(read(sign, right))? as i64,
        Opcode::Shl => left << amount.unwrap_or(0),
        Opcode::Srl => (read(Signedness::Unsigned, left) >> amount.unwrap_or(0)) as i64,
        Opcode::Sra => left >> amount.unwrap_or(0),
        _ => return None,
    })
}
