//! Vectors as arguments and results.
//!
//! The first mask takes `v0`. Any other vector takes the first free group among `v8` to `v23`, and
//! the fields of a tuple take groups in a row. What finds no room goes by reference, as does
//! an unnamed argument.

use seldag_dag::{Field, I8, Passing, ValueType};
use seldag_machine::PhysicalRegister;

use crate::isa::vector::registers::{V0, group};
use crate::select::vector::unit::Unit;

const FIRST: u8 = 8;
const END: u8 = 24;

/// The vector registers that `ty` is passed in, unless it goes lane by lane. LLVM decides this by
/// the steps of its type legalizer.
pub fn passing(unit: Unit, ty: ValueType) -> Option<Passing> {
    let whole = |part| Some(Passing { part, count: 1 });
    let lanes = ty.lanes();
    if !ty.is_vector() {
        return None;
    }
    if unit.holds(ty.vector(lanes.next_power_of_two())) {
        return whole(ty.vector(lanes.next_power_of_two()));
    }
    if !unit.holds(ty.vector(1)) {
        let promoted = ty.with_bits(ty.scalar_bits().next_power_of_two().max(8));
        let is_promoted =
            ty.is_integer() && (lanes > 1 || ty.is_scalable()) && unit.holds(promoted);
        return if is_promoted { whole(promoted) } else { None };
    }
    let mut part = ty.vector(if lanes.is_power_of_two() { lanes } else { 1 });
    while !unit.holds(part) {
        part = part.vector(part.lanes() / 2);
    }
    Some(Passing { part, count: lanes / part.lanes() })
}

/// How many of `fields`, from the first on, make up one tuple.
pub fn tuple_length<'a>(mut fields: impl Iterator<Item = &'a Field>) -> usize {
    let Some(first) = fields.next() else { return 0 };
    let is_same = |other: &&Field| other.argument == first.argument && other.ty == first.ty;
    let may_be_tuple = first.ty.is_scalable() && first.ty.scalar() == I8;
    1 + if may_be_tuple { fields.take_while(is_same).count() } else { 0 }
}

/// The argument registers that are taken so far.
#[derive(Clone, Copy, Default)]
pub struct VectorRegisters {
    /// A bit for each.
    taken: u32,
}

impl VectorRegisters {
    /// Takes `fields` groups in a row, each for a `ty`, and gives them.
    pub fn take(
        &mut self,
        unit: Unit,
        ty: ValueType,
        fields: usize,
    ) -> Option<Vec<PhysicalRegister>> {
        if ty.scalar_bits() == 1 && self.taken & 1 == 0 {
            self.taken |= 1;
            return Some(vec![V0]);
        }
        let size = unit.registers(ty);
        let count =
            u8::try_from(usize::from(size) * fields).ok().filter(|&it| it <= END - FIRST)?;
        let bits = (1u32 << count) - 1;
        let mut starts = (FIRST..=END - count).step_by(size.into());
        let start = starts.find(|&start| self.taken & bits << start == 0)?;
        self.taken |= bits << start;
        Some((start..start + count).step_by(size.into()).map(|at| group(at, size)).collect())
    }
}
