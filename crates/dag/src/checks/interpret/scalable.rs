//! What the opcodes with a mask and a length mean.

use seldag_base::WideInt;

use crate::checks::interpret::datum::Datum;
use crate::checks::interpret::fault::Fault;
use crate::checks::interpret::{Interpreter, at_run_time};
use crate::graph::dag::Value;
use crate::graph::fields::Fold;
use crate::graph::math::MathFunction;
use crate::graph::opcode::{Opcode, family};

impl Interpreter<'_> {
    pub(super) fn scalable(
        &mut self,
        node: Value,
        opcode: family::Scalable,
        operands: &[Datum],
    ) -> Result<Option<Datum>, Fault> {
        use family::Scalable::*;
        let b = self.b;
        if let LoadLanes(_) | StoreLanes(_) = opcode {
            return self.access_lanes(node, operands);
        }
        let ty = self.ty(node);
        let lanes = |position: usize| operands[position].pieces(b.bits(b.operand(node, position)));
        let number = |value: u64| Datum::from(WideInt::from_u64(ty.scalar_bits(), value));
        Ok(Some(match opcode {
            LoadLanes(_) | StoreLanes(_) => unreachable!("an access has returned"),
            VScale => number(self.vscale.into()),
            ActiveLength(most) => {
                number(self.number(&operands[0]).min((most * self.vscale).into()))
            }
            StepVector => Datum::join(&(0..ty.lanes().into()).map(number).collect::<Vec<_>>()),
            Merge => {
                let (new, mut merged) = (lanes(0), lanes(1));
                for lane in self.active(&operands[2], &operands[3])? {
                    merged[lane] = new[lane].clone();
                }
                Datum::join(&merged)
            }
            FoldLanes(fold) => {
                let vector = lanes(1);
                let lane = b.ty(b.operand(node, 1)).scalar();
                let mut sum = operands[0].slice(0, lane.bits());
                for next in self.active(&operands[2], &operands[3])? {
                    sum = self.scalar(
                        step_of(fold),
                        lane,
                        &[(lane, sum), (lane, vector[next].clone())],
                    )?;
                }
                self.with_junk_above(&sum, ty.bits())
            }
            CountActive => number(self.active(&operands[0], &operands[1])?.len() as u64),
            FirstActive => match self.active(&operands[0], &operands[1])?.first() {
                Some(&lane) => number(lane as u64),
                None => WideInt::ones(ty.bits()).into(),
            },
            Permute => {
                let vector = lanes(0);
                let mut picked = Vec::new();
                for index in lanes(1) {
                    let lane = vector.get(index.bits.low_u128() as usize).cloned();
                    picked.push(
                        lane.unwrap_or_else(|| self.any(ty.scalar_bits()))
                            .tainted_if(index.has_junk()),
                    );
                }
                Datum::join(&picked)
            }
            Splice => {
                let [start, count] =
                    [2, 3].map(|position| self.number(&operands[position]) as usize);
                let first = lanes(0);
                let early = first.get(start..start.saturating_add(count));
                let early =
                    early.ok_or_else(|| Fault::Trap("the first vector ends too early".into()))?;
                Datum::join(&[early, &lanes(1)].concat()).slice(0, ty.bits())
            }
            Recast => {
                let kept = operands[0].slice(0, ty.bits().min(operands[0].bits.width()));
                self.with_junk_above(&kept, ty.bits())
            }
        }))
    }

    /// The positions of the active lanes.
    fn active(&mut self, mask: &Datum, length: &Datum) -> Result<Vec<usize>, Fault> {
        let mask = mask.pieces(1);
        let given = self.number(length) as usize;
        let count = if length.bits.is_ones() { mask.len() } else { given };
        if count > mask.len() {
            return Err(Fault::Trap(format!("the length {count} is beyond the vector")));
        }
        Ok((0..count).filter(|&lane| self.number(&mask[lane]) != 0).collect())
    }

    fn access_lanes(&mut self, node: Value, operands: &[Datum]) -> Result<Option<Datum>, Fault> {
        let b = self.b;
        let [base, offsets, mask, length, stored @ ..] = operands else {
            unreachable!("{node} lacks operands");
        };
        let ty = at_run_time(
            b.ty(if stored.is_empty() { node } else { b.operand(node, 5) }),
            self.vscale,
        );
        let (bits, bytes) = (ty.scalar_bits(), ty.scalar().bytes());
        let offset_type = b.ty(b.operand(node, 2));
        let mut fields: Vec<_> = stored.iter().map(|vector| vector.pieces(bits)).collect();
        for _ in 1..b.dag().results(node).len() {
            fields.push(self.any(ty.bits()).pieces(bits));
        }
        for lane in self.active(mask, length)? {
            let offset = if offset_type.is_vector() {
                self.number(&offsets.pieces(offset_type.scalar_bits())[lane])
            } else {
                self.number(offsets).wrapping_mul(lane as u64)
            };
            let mut address = self.number(base).wrapping_add(offset);
            for field in &mut fields {
                if stored.is_empty() {
                    field[lane] = self.memory.read(address, bytes)?;
                } else {
                    self.memory.write(address, &field[lane])?;
                }
                address += u64::from(bytes);
            }
        }
        if !stored.is_empty() {
            return Ok(None);
        }
        for (index, field) in fields.iter().enumerate() {
            self.values[node.result(index)] = Some(Datum::join(field));
        }
        Ok(self.values[node].clone())
    }
}

/// The operation that takes in one more lane.
fn step_of(fold: Fold) -> Opcode {
    match fold {
        Fold::Integers(reduction) => reduction.opcode(),
        Fold::OrderedSum | Fold::Sum => Opcode::FAdd,
        Fold::Least => Opcode::FMath(MathFunction::MinNum),
        Fold::Greatest => Opcode::FMath(MathFunction::MaxNum),
    }
}
