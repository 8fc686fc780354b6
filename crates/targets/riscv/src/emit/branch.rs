//! The forms of a branch to a label, from the shortest to the longest. [Relaxation](super::relax)
//! finds which one each branch needs.
//!
//! ```text
//! Compressed      Field             Jump                 Anywhere
//! c.beqz a0, L    beq a0, zero, L   c.bnez a0, 1f        c.bnez a0, 1f
//!                                   jal zero, L          auipc t6, high(L)
//!                                1:                      jalr zero, low(L)(t6)
//!                                                     1:
//! ```

use seldag_object::Label;
use seldag_object::buffer::Round;
use smallvec::SmallVec;

use super::operation::Operation;
use crate::isa::compressed;
use crate::isa::field::{Field, low_part};
use crate::isa::relocation::*;
use crate::isa::subtarget::Subtarget;
use crate::isa::table::op::*;
use crate::isa::table::opposite;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Compressed,
    /// As far as its own field goes.
    Field,
    /// A mebibyte, by a `jal` that the opposite branch skips.
    Jump,
    /// Anywhere, by an `auipc` to this register and a `jalr`.
    Anywhere(u8),
}

/// A conditional branch or a `jal`.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// With a distance of zero, and compressed if its registers allow that.
    pub operation: Operation,
    pub to: Label,
    pub reach: Reach,
}

impl Branch {
    pub fn new(operation: Operation, to: Label, subtarget: Subtarget) -> Self {
        let operation = operation.compressed(subtarget);
        Self {
            operation,
            to,
            reach: if operation.half.is_some() { Reach::Compressed } else { Reach::Field },
        }
    }

    /// The size of the branch that skips a longer jump.
    fn guard_size(&self) -> u32 {
        if self.reach > Reach::Field && self.operation.opcode != JAL {
            self.operation.size()
        } else {
            0
        }
    }

    pub fn size(&self) -> u32 {
        self.guard_size()
            + match self.reach {
                Reach::Compressed => 2,
                Reach::Field | Reach::Jump => 4,
                Reach::Anywhere(_) => 8,
            }
    }

    /// The relocation by which the linker can correct its distance, and how far after its start
    /// that applies.
    pub fn relocation(&self) -> (u8, u32) {
        let kind = match (self.reach, self.operation.opcode) {
            (Reach::Compressed, JAL) => R_RISCV_RVC_JUMP,
            (Reach::Compressed, _) => R_RISCV_RVC_BRANCH,
            (Reach::Field, JAL) | (Reach::Jump, _) => R_RISCV_JAL,
            (Reach::Field, _) => R_RISCV_BRANCH,
            (Reach::Anywhere(_), _) => R_RISCV_CALL_PLT,
        };
        (kind, self.guard_size())
    }

    fn spans(&self, distance: i64) -> bool {
        match self.reach {
            Reach::Compressed => {
                compressed::forms(self.operation.opcode)[0].immediate.holds(distance)
            }
            Reach::Field => self.operation.last_field().layout().holds(distance),
            Reach::Jump => Field::JumpTarget.layout().holds(distance),
            Reach::Anywhere(_) => true,
        }
    }

    /// Takes a longer form if it falls short from the offset `start`, and then gives its new size.
    pub fn grow(
        &mut self,
        start: u32,
        round: &Round<Label>,
        mut scratch: impl FnMut(Label) -> Option<u8>,
    ) -> Result<Option<u32>, String> {
        let distance = round.distance(start + self.guard_size(), self.to);
        if distance % 2 != 0 {
            return Err("a branch goes to an odd address".into());
        }
        let old_reach = self.reach;
        while !self.spans(round.with_margin(distance)) {
            self.reach = match self.reach {
                Reach::Compressed => Reach::Field,
                Reach::Field if self.operation.opcode != JAL => Reach::Jump,
                _ => {
                    let register = scratch(self.to)
                        .ok_or("a jump goes more than a mebibyte, and has no register for that")?;
                    Reach::Anywhere(register)
                }
            };
        }
        Ok((self.reach != old_reach).then(|| self.size()))
    }

    /// The instructions that go `distance` bytes from its start.
    pub fn operations(&self, distance: i32, subtarget: Subtarget) -> SmallVec<[Operation; 3]> {
        let ([link, left, right], _) = self.operation.operands();
        let with_distance = |opcode, distance, is_compressed: bool| {
            let plain = if opcode == JAL {
                Operation::new(JAL, &[link.into(), distance])
            } else {
                Operation::new(opcode, &[left.into(), right.into(), distance])
            };
            if is_compressed { plain.compressed(subtarget) } else { plain }
        };

        let mut operations = SmallVec::new();
        if self.reach > Reach::Field
            && let Some(guard) = opposite(self.operation.opcode)
        {
            let is_compressed = self.operation.half.is_some();
            operations.push(with_distance(guard, self.size() as i32, is_compressed));
        }
        let rest = distance - self.guard_size() as i32;
        match self.reach {
            Reach::Compressed => operations.push(with_distance(self.operation.opcode, rest, true)),
            Reach::Field => operations.push(with_distance(self.operation.opcode, rest, false)),
            Reach::Jump => operations.push(Operation::new(JAL, &[0, rest])),
            Reach::Anywhere(scratch) => {
                let low = low_part(rest.into()) as i32;
                operations.push(Operation::new(AUIPC, &[scratch.into(), (rest - low) >> 12]));
                operations.push(Operation::new(JALR, &[link.into(), scratch.into(), low]));
            }
        }
        operations
    }
}
