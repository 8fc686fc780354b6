//! Addresses: as much of a sum as `displacement(base, index, scale)` can hold, and the ways to
//! reach a symbol. A search goes a few nodes deep.

use seldag_dag::{Opcode, Value};
use seldag_machine::{Operand, Slot};
use seldag_object::{Address, Modifier};

use super::patterns::{Patterns, fits};
use crate::isa::memory::{ABSENT, Memory};
use crate::isa::table::op::*;

const MAX_DEPTH: u32 = 4;
/// The small code model keeps symbols this far from the ends of what 32 bits reach.
const MAX_SYMBOL_OFFSET: u64 = 1 << 24;
/// An offset into a slot leaves the rest of a displacement's range to the frame.
const MAX_SLOT_OFFSET: u64 = 1 << 24;

#[derive(Clone, Copy)]
enum Base {
    Value(Value),
    Slot(Slot),
    /// The symbol of this `GlobalAddress`, without its offset, in a register.
    Symbol(Value),
}

/// The terms of an address.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    base: Option<Base>,
    index: Option<(Value, u8)>,
    /// The index is first multiplied by this and one, with a `lea` of its own.
    index_step: Option<u8>,
    /// A `GlobalAddress` or a `TargetAddress`, whose own offset is not part of `offset`.
    symbol: Option<Value>,
    offset: i64,
    /// How many nodes it covers.
    pub operations: u32,
}

/// Which nodes a sum may cover.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// Any of this block, since an access adds for nothing.
    Block,
    /// Beyond the block, only those that replace one register by another.
    Earlier,
    /// Only those that would otherwise take an instruction of their own.
    Private,
}

impl Patterns<'_> {
    /// The operand for an access at `address`.
    pub fn memory(&self, address: Value) -> Memory {
        let sum = self.with_term(Sum::default(), address, Reach::Block, 0);
        self.memory_at(sum.expect("an empty sum has room for a base"))
    }

    /// What one `lea` can do of `node`.
    pub fn private_sum(&self, node: Value) -> Option<Sum> {
        self.with_operation(Sum::default(), node, Reach::Private, 0)
    }

    pub fn memory_at(&self, sum: Sum) -> Memory {
        let Sum { mut base, mut index, symbol, offset, .. } = sum;
        // An index without a base takes four bytes of displacement.
        if let (None, Some((value, scale @ (1 | 2))), None) = (base, index, sum.index_step) {
            base = Some(Base::Value(value));
            index = (scale == 2).then_some((value, 1));
        }
        let mut memory = Memory::at(ABSENT, offset);
        memory.base = match base {
            Some(Base::Value(value)) => self.register(value),
            Some(Base::Slot(slot)) => Operand::Slot(slot),
            Some(Base::Symbol(node)) => {
                let address = self.address_of(node).expect("it is an address");
                let symbol = Memory::of(self.linked(Address { offset: 0, ..address }));
                self.access(LEA64_RM, symbol, &[])
            }
            None => ABSENT,
        };
        if let Some(address) = symbol.and_then(|symbol| self.address_of(symbol)) {
            memory.displacement =
                self.linked(Address { offset: address.offset + offset, ..address });
        }
        let Some((index, scale)) = index else { return memory };
        let mut index = self.register(index);
        if let Some(step) = sum.index_step {
            index = self.access(LEA64_RM, Memory::at(index, 0).indexed(index, step), &[]);
        }
        memory.indexed(index, scale)
    }

    fn linked(&self, address: Address) -> Operand {
        Operand::Address(self.function().address_id(address))
    }

    /// `sum` plus `value`, if it has room for that.
    fn with_term(&self, sum: Sum, value: Value, reach: Reach, depth: u32) -> Option<Sum> {
        let definition = self.definition(value);
        let is_covered = reach != Reach::Private
            || self.opcode(value).is_leaf()
            || (definition == value && self.has_one_use(value));
        let reach = if definition == value { reach } else { Reach::Earlier };
        if is_covered
            && depth < MAX_DEPTH
            && let Some(sum) = self.with_operation(sum, definition, reach, depth)
        {
            return Some(sum);
        }
        self.checked(match sum {
            Sum { base: None, .. } => Sum { base: Some(Base::Value(value)), ..sum },
            Sum { index: None, .. } => Sum { index: Some((value, 1)), ..sum },
            _ => return None,
        })
    }

    /// The same, by taking `node` apart.
    fn with_operation(&self, sum: Sum, node: Value, reach: Reach, depth: u32) -> Option<Sum> {
        let covering = Sum { operations: sum.operations + 1, ..sum };
        let add = |sum, value| self.with_term(sum, value, reach, depth + 1);
        let constant = || self.constant_of(self.operand(node, 1));
        let first = || self.operand(node, 0);
        self.checked(match self.opcode(node) {
            Opcode::Constant(_) => plus(sum, self.constant_of(node)?)?,
            Opcode::GlobalAddress(..) if sum.symbol.is_none() => {
                let held = self.checked(Sum { symbol: Some(node), ..sum });
                held.or_else(|| self.with_symbol_as_base(sum, node))?
            }
            Opcode::TargetAddress(..) if sum.symbol.is_none() => Sum { symbol: Some(node), ..sum },
            Opcode::FrameIndex(slot) => with_base(covering, Base::Slot(slot))?,
            Opcode::Add if let Some(offset) = constant().filter(|&offset| fits(offset)) => {
                add(plus(covering, offset)?, first())?
            }
            Opcode::Or
                if let Some(offset) = constant().filter(|&bits| self.lacks(first(), bits)) =>
            {
                add(plus(covering, offset)?, first())?
            }
            Opcode::Add if reach != Reach::Earlier => {
                let [left, right] = self.operands(node);
                let in_order = |first, second| add(add(covering, first)?, second);
                let whole = |sum, value| self.with_term(sum, value, reach, MAX_DEPTH);
                in_order(left, right)
                    .or_else(|| in_order(right, left))
                    .or_else(|| add(whole(covering, left)?, right))?
            }
            Opcode::Shl if sum.index.is_none() => {
                let amount = constant().filter(|amount| (1..=3).contains(amount))?;
                self.with_index(covering, first(), 1 << amount)
            }
            Opcode::Mul
                if sum.index.is_none()
                    && reach != Reach::Earlier
                    && let Some((step, scale)) = constant().and_then(as_step_and_scale) =>
            {
                Sum { index: Some((first(), scale)), index_step: Some(step), ..covering }
            }
            Opcode::Mul if sum.base.is_none() && sum.index.is_none() && reach != Reach::Earlier => {
                let factor = constant().filter(|factor| matches!(factor, 3 | 5 | 9))?;
                let index = Some((first(), factor as u8 - 1));
                Sum { base: Some(Base::Value(first())), index, ..covering }
            }
            _ => return None,
        })
    }

    /// All that lies in one object can then share the register.
    fn with_symbol_as_base(&self, sum: Sum, node: Value) -> Option<Sum> {
        let address = self.address_of(node).filter(|it| it.modifier == Modifier::PcRelative)?;
        with_base(plus(sum, address.offset)?, Base::Symbol(node))
    }

    /// A constant that is added to the index joins the displacement.
    fn with_index(&self, sum: Sum, index: Value, scale: u8) -> Sum {
        if self.opcode(index) == Opcode::Add
            && self.has_one_use(index)
            && let Some(addend) = self.constant_of(self.operand(index, 1))
            && let Some(sum) = addend.checked_mul(scale.into()).and_then(|offset| plus(sum, offset))
        {
            let index = Some((self.operand(index, 0), scale));
            return Sum { index, operations: sum.operations + 1, ..sum };
        }
        Sum { index: Some((index, scale)), ..sum }
    }

    /// Whether `value` is known to have none of `bits`, so that to set them is to add them.
    fn lacks(&self, value: Value, bits: i64) -> bool {
        (0..256).contains(&bits) && bits as u64 & !self.known_bits(value).zeros == 0
    }

    /// `sum`, if one operand can hold all of its terms.
    fn checked(&self, sum: Sum) -> Option<Sum> {
        let has_slot = matches!(sum.base, Some(Base::Slot(_)));
        let Some(symbol) = sum.symbol else {
            return (!has_slot || sum.offset.unsigned_abs() < MAX_SLOT_OFFSET).then_some(sum);
        };
        let address = self.address_of(symbol)?;
        // A distance from `rip` leaves no room for a register.
        let is_reachable = match address.modifier {
            Modifier::None | Modifier::ThreadOffset | Modifier::ModuleOffset => !has_slot,
            Modifier::PcRelative => sum.base.is_none() && sum.index.is_none(),
            _ => false,
        };
        let is_near = (address.offset + sum.offset).unsigned_abs() < MAX_SYMBOL_OFFSET;
        (is_reachable && is_near).then_some(sum)
    }

    /// A register with the address of a symbol, unless that is thread-local.
    pub fn symbol_address(&self, node: Value) -> Option<Operand> {
        let address = self.address_of(node)?;
        let Address { offset, modifier, .. } = address;
        let is_near = offset.unsigned_abs() < MAX_SYMBOL_OFFSET && modifier != Modifier::Got;
        let held = if is_near { offset } else { 0 };
        let symbol = self.linked(Address { offset: held, ..address });
        let found = match modifier {
            Modifier::None if held >= 0 && !self.subtarget.is_position_independent => {
                self.apply(MOV32_RI, &[symbol])
            }
            Modifier::None | Modifier::PcRelative => self.access(LEA64_RM, Memory::of(symbol), &[]),
            Modifier::Got => self.load_constant(MOV64_RM, &Memory::of(symbol).operands(), 8),
            _ => return None,
        };
        if held == offset {
            return Some(found);
        }
        Some(self.apply(ADD64_RR, &[found, self.number(offset, 64)]))
    }
}

fn plus(sum: Sum, offset: i64) -> Option<Sum> {
    Some(Sum { offset: sum.offset.checked_add(offset).filter(|&total| fits(total))?, ..sum })
}

/// A register that was the base becomes the index.
fn with_base(sum: Sum, base: Base) -> Option<Sum> {
    let index = match (sum.base, sum.index) {
        (None, index) => index,
        (Some(Base::Value(value)), None) => Some((value, 1)),
        _ => return None,
    };
    Some(Sum { base: Some(base), index, ..sum })
}

/// `factor` as `(step + 1) * scale`, where both could scale an index.
fn as_step_and_scale(factor: i64) -> Option<(u8, u8)> {
    let shift = Some(factor.trailing_zeros()).filter(|shift| (1..=3).contains(shift))?;
    let odd = factor >> shift;
    matches!(odd, 3 | 5 | 9).then(|| (odd as u8 - 1, 1 << shift))
}
