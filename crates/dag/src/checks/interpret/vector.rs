//! What the opcodes that build vectors and take them apart mean.

use crate::checks::interpret::Interpreter;
use crate::checks::interpret::datum::Datum;
use crate::checks::interpret::fault::Fault;
use crate::graph::dag::Value;
use crate::graph::opcode::family;

impl Interpreter<'_> {
    pub(super) fn vector(
        &mut self,
        node: Value,
        opcode: family::Vector,
        operands: &[Datum],
    ) -> Result<Datum, Fault> {
        use family::Vector::*;
        let b = self.b;
        let ty = self.ty(node);
        let source = self.ty(b.operand(node, 0));
        let lanes = |position: usize| operands[position].pieces(b.bits(b.operand(node, position)));
        let as_lane = |scalar: &Datum| scalar.slice(0, ty.scalar_bits());
        let index = || {
            operands[operands.len() - 1]
                .bits
                .to_u64()
                .filter(|&index| index < source.lanes().into())
        };
        let has_junk_index = || operands[operands.len() - 1].has_junk();
        Ok(match opcode {
            BuildVector => Datum::join(&operands.iter().map(as_lane).collect::<Vec<_>>()),
            Splat => Datum::join(&vec![as_lane(&operands[0]); ty.lanes() as usize]),
            ExtractElement => match index() {
                Some(index) => self
                    .with_junk_above(&lanes(0)[index as usize], ty.bits())
                    .tainted_if(has_junk_index()),
                None => self.any(ty.bits()),
            },
            InsertElement => {
                let Some(index) = index() else { return Ok(self.any(ty.bits())) };
                let mut lanes = lanes(0);
                lanes[index as usize] = as_lane(&operands[1]);
                Datum::join(&lanes).tainted_if(has_junk_index())
            }
            Shuffle(mask) => {
                let both = [lanes(0), lanes(1)].concat();
                let mut picked = Vec::new();
                for pick in b.shuffle_mask(mask) {
                    picked.push(match pick {
                        Some(lane) => both[lane as usize].clone(),
                        None => self.any(ty.scalar_bits()),
                    });
                }
                Datum::join(&picked)
            }
            ConcatVectors => Datum::join(&[lanes(0), lanes(1)].concat()),
            ExtractSubvector(start) => {
                let scale = ty.lanes() / b.ty(node).lanes();
                operands[0].slice(start * scale * ty.scalar_bits(), ty.bits())
            }
            VSelect => {
                let [mask, if_true, if_false] = [0, 1, 2].map(lanes);
                let choose = |lane: usize| mask[lane].select(&if_true[lane], &if_false[lane]);
                Datum::join(&(0..mask.len()).map(choose).collect::<Vec<_>>())
            }
            Reduce(reduction) => {
                let lanes = lanes(0);
                let lane = source.scalar();
                let mut reduced = lanes[0].clone();
                for next in &lanes[1..] {
                    let operands = [(lane, reduced), (lane, next.clone())];
                    reduced = self.scalar(reduction.opcode(), lane, &operands)?;
                }
                self.with_junk_above(&reduced, ty.bits())
            }
        })
    }
}
