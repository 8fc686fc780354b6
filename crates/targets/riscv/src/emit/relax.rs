//! Gives each branch to a label the shortest form that reaches it.
//!
//! Branches start short and only grow. After a few exact rounds, each round trusts a field with
//! half as much as the one before, so the number of rounds is bounded and the cost linear.

use seldag_base::IndexVec;
use seldag_object::Label;
use smallvec::{SmallVec, smallvec};

use super::operation::Operation;
use super::stream::{Code, Item};
use crate::compressed;
use crate::field::{Field, low_part};
use crate::subtarget::Subtarget;
use crate::table::op::*;
use crate::table::opposite;

const EXACT_ROUNDS: u32 = 12;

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

    fn size(&self) -> u32 {
        self.guard_size()
            + match self.reach {
                Reach::Compressed => 2,
                Reach::Field | Reach::Jump => 4,
                Reach::Anywhere(_) => 8,
            }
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

    /// The instructions that go `distance` bytes from its start.
    pub fn operations(&self, distance: i32, subtarget: Subtarget) -> SmallVec<[Operation; 3]> {
        let with_distance = |opcode, distance, is_compressed: bool| {
            let ([rd, rs1, rs2], _) = self.operation.operands();
            let values = [rs1.into(), rs2.into(), distance];
            let plain = if opcode == JAL {
                Operation::new(JAL, &[rd.into(), distance])
            } else {
                Operation::new(opcode, &values)
            };
            if is_compressed { plain.compressed(subtarget) } else { plain }
        };
        let guard = opposite(self.operation.opcode).filter(|_| self.reach > Reach::Field);
        let guard = guard
            .map(|opcode| with_distance(opcode, self.size() as i32, self.operation.half.is_some()));
        let (rest, link) =
            (distance - self.guard_size() as i32, self.operation.operands().0[0].into());
        let jump: SmallVec<[Operation; 2]> = match self.reach {
            Reach::Compressed | Reach::Field => {
                smallvec![with_distance(
                    self.operation.opcode,
                    rest,
                    self.reach == Reach::Compressed
                )]
            }
            Reach::Jump => smallvec![Operation::new(JAL, &[0, rest])],
            Reach::Anywhere(scratch) => {
                let low = low_part(rest.into()) as i32;
                smallvec![
                    Operation::new(AUIPC, &[scratch.into(), (rest - low) >> 12]),
                    Operation::new(JALR, &[link, scratch.into(), low])
                ]
            }
        };
        guard.into_iter().chain(jump).collect()
    }
}

impl Code {
    #[inline]
    pub fn size(&self) -> u32 {
        match self {
            Self::Operation(operation) | Self::Fixed(operation) => operation.size(),
            Self::Branch(branch) => branch.size(),
            Self::Target(_) | Self::Label(_) | Self::BlockAddress(_) | Self::Verbatim(..) => 0,
        }
    }
}

/// Lengthens the branches among `items`, and gives the offset of each of `label_count` labels.
/// `scratch` names a register that is dead at a label, if it knows one.
pub fn relax(
    items: &mut [Item],
    label_count: usize,
    mut scratch: impl FnMut(Label) -> Option<u8>,
) -> Result<IndexVec<Label, u32>, String> {
    let mut offsets = IndexVec::filled(0, label_count);
    for round in 0u32.. {
        let (mut offset, mut branches) = (0u32, Vec::new());
        for item in items.iter_mut() {
            let end =
                offset.checked_add(item.size(offset, Code::size)).filter(|&end| end < 1 << 30);
            match item {
                Item::Instruction(Code::Target(label) | Code::Label(label)) => {
                    offsets[*label] = offset
                }
                Item::Instruction(Code::Branch(branch)) => branches.push((offset, branch)),
                _ => {}
            }
            offset = end.ok_or("the code takes a gibibyte or more")?;
        }
        let mut has_grown = false;
        for (start, branch) in branches {
            let distance = i64::from(offsets[branch.to]) - i64::from(start + branch.guard_size());
            if distance % 2 != 0 {
                return Err("a branch goes to an odd address".into());
            }
            while !branch.spans(distance << round.saturating_sub(EXACT_ROUNDS).min(24)) {
                branch.reach =
                    match branch.reach {
                        Reach::Compressed => Reach::Field,
                        Reach::Field if branch.operation.opcode != JAL => Reach::Jump,
                        _ => Reach::Anywhere(scratch(branch.to).ok_or(
                            "a jump goes more than a mebibyte, and has no register for that",
                        )?),
                    };
                has_grown = true;
            }
        }
        if !has_grown {
            break;
        }
    }
    Ok(offsets)
}
