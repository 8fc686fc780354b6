//! Moving lanes about: by slides where they move together, and otherwise by gathering.

use seldag_dag::{Condition, I16, I32, Opcode, Value, ValueType};

use super::lowerer::VectorLowerer;
use crate::isa::vector::table::op::*;

/// Which lane of one vector each lane of a result takes, if any.
type Picks = [Option<u32>];

/// How far all of `picks` lie from their places, if that is one distance.
fn distance(picks: &Picks) -> Option<i64> {
    let mut distances =
        (0..).zip(picks).filter_map(|(place, pick)| Some(i64::from((*pick)?) - place));
    let first = distances.next()?;
    distances.all(|other| other == first).then_some(first)
}

impl VectorLowerer<'_> {
    pub fn rearrangement(&self, node: Value) -> Option<Value> {
        let ty = self.ty(node);
        let operands = self.operand_list(node);
        Some(match self.opcode(node) {
            Opcode::ExtractSubvector(start) => self.part(operands[0], start, ty),
            Opcode::ConcatVectors => {
                let [low, high] = [0, 1].map(|side| self.recast(operands[side], ty));
                self.joined(low, high, self.lane_count(self.ty(operands[0])))
            }
            Opcode::Splice => {
                let [first, second, start, count] = self.operands(node);
                self.joined(self.slid_down(first, start), second, count)
            }
            Opcode::Permute => self.permutation(operands[0], operands[1], ty),
            Opcode::Shuffle(mask) => {
                let lanes = ty.lanes().max(self.ty(operands[0]).lanes());
                // Indices are as wide as the lanes.
                if ty.scalar_bits() == 8 && lanes > 256 {
                    return Some(self.expand(node)[0]);
                }
                let mut picks = self.shuffle_mask(mask);
                picks.resize(lanes as usize, None);
                self.recast(self.shuffled([operands[0], operands[1]], &picks), ty)
            }
            _ => return None,
        })
    }

    fn slid_down(&self, vector: Value, count: Value) -> Value {
        if self.constant_of(count) == Some(0) {
            vector
        } else {
            self.apply(VSLIDEDOWN, &[vector, count])
        }
    }

    /// The first `count` lanes of `low`, and then `high`.
    fn joined(&self, low: Value, high: Value, count: Value) -> Value {
        let ty = self.ty(low);
        if self.opcode(high) == Opcode::Undef {
            return low;
        }
        self.step(VSLIDEUP, ty, &[high, count]).onto(low).node(self, ty)
    }

    fn part(&self, vector: Value, start: u32, ty: ValueType) -> Value {
        let bits_below = start * ty.scalar_bits();
        let group = 64 * u32::from(self.unit.registers(ty));
        if ty.is_scalable() && start > 0 && bits_below.is_multiple_of(group) {
            let skipped = self.constant(I32, (bits_below / 64).into());
            return self.unfolded(Opcode::Instruction(MOVE_WHOLE), &[ty], &[vector, skipped]);
        }
        let count =
            if ty.is_scalable() { self.scaled(start.into()) } else { self.word(start.into()) };
        self.recast(self.slid_down(vector, count), ty)
    }

    fn permutation(&self, vector: Value, indices: Value, result: ValueType) -> Value {
        let source = self.ty(vector);
        let ty = source.vector(source.lanes().max(result.lanes()));
        let index_type = self.ty(indices).with_scalar(I16);
        let indices = self.truncate(indices, index_type);
        // Indices for a whole group of bytes would take sixteen registers.
        if !self.unit.holds(ty.with_scalar(I16)) {
            let half = source.lanes() / 2;
            let border = self.splat(index_type, self.lane_count(source.vector(half)));
            let low = self.permute(self.subvector(vector, 0, half), indices);
            let high = self.permute(self.subvector(vector, half, half), self.sub(indices, border));
            return self.select(self.compare(Condition::ULt, indices, border), low, high);
        }
        let sources = [self.recast(vector, ty), self.recast(indices, ty.with_scalar(I16))];
        self.recast(self.apply(VRGATHEREI16, &sources), result)
    }

    /// A shuffle with as many lanes as `picks`, which are no fewer than those of `sources`.
    fn shuffled(&self, sources: [Value; 2], picks: &Picks) -> Value {
        let border = self.ty(sources[0]).lanes();
        let ty = self.ty(sources[0]).vector(picks.len() as u32);
        let mut sides = Vec::new();
        for (side, source) in (0..).zip(sources) {
            let own = |pick: &Option<u32>| {
                pick.filter(|pick| pick / border == side).map(|pick| pick % border)
            };
            let own: Vec<_> = picks.iter().map(own).collect();
            if self.opcode(source) != Opcode::Undef && own.iter().any(Option::is_some) {
                sides.push((self.recast(source, ty), own));
            }
        }
        // The side that has the first lane is made first.
        sides.sort_by_key(|side| side.1.iter().position(Option::is_some));
        match &sides[..] {
            [] => self.undef(ty),
            [(vector, picks)] => self.picked(*vector, picks),
            [(first, early), (second, late), ..] => {
                let low = self.picked(*first, early);
                let end = early.iter().rposition(Option::is_some).map_or(0, |last| last as i64 + 1);
                if let Some(distance) = distance(late).filter(|&distance| -distance >= end) {
                    return self.joined(low, *second, self.word(-distance));
                }
                let high = self.picked(*second, late);
                // What is computed last can be masked, and so needs no merge.
                let (new, old, own) =
                    if high == *second { (low, high, early) } else { (high, low, late) };
                let bits: Vec<_> = own.iter().map(Option::is_some).collect();
                self.select(self.mask_of(&bits), new, old)
            }
        }
    }

    fn picked(&self, vector: Value, picks: &Picks) -> Value {
        let ty = self.ty(vector);
        let mut lanes = picks.iter().flatten();
        let first = *lanes.next().expect("some lane is picked");
        match distance(picks) {
            _ if self.splat_of(vector).is_some() => vector,
            Some(distance @ 0..) => self.slid_down(vector, self.word(distance)),
            Some(distance) => self.joined(self.undef(ty), vector, self.word(-distance)),
            None if lanes.all(|&lane| lane == first) => {
                self.apply(VRGATHER, &[vector, self.word(first.into())])
            }
            None => self.alternate_lanes(vector, picks).unwrap_or_else(|| {
                let index = |pick: u32| seldag_dag::sign_extend(pick.into(), ty.scalar_bits());
                let numbers: Vec<_> = picks.iter().map(|pick| pick.map(index)).collect();
                self.apply(VRGATHER, &[vector, self.constant_vector(ty.as_integer(), &numbers)])
            }),
        }
    }

    /// The even or the odd lanes, as the halves of lanes of twice the width.
    fn alternate_lanes(&self, vector: Value, picks: &Picks) -> Option<Value> {
        let ty = self.ty(vector);
        let bits = ty.scalar_bits();
        let takes = |half: &u32| {
            (0..).zip(picks).all(|(at, pick)| pick.is_none_or(|it| it == 2 * at + half))
        };
        let half = (0..2).find(takes).filter(|_| bits < 64)?;
        let narrow = ty.vector(ty.lanes() / 2);
        let pairs = self.bitcast(vector, narrow.with_bits(2 * bits));
        let halves = self.truncate(self.srl(pairs, half * bits), narrow.as_integer());
        Some(self.recast(self.bitcast(halves, narrow), ty))
    }
}
