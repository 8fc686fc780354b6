//! Joins two operations of a packet into one word.
//!
//! A compound is a compare or a transfer, and a short jump. A duplex is two common instructions on
//! the low registers, each in 13 bits.
//!
//! ```text
//! { p0 = cmp.eq(r0,#0); if (p0.new) jump:nt done }       one compound word
//! { r0 = #1; r1 = memw(r2+#4) }                          one duplex word
//! ```

use seldag_machine::Opcode;
use seldag_object::Modifier;
use smallvec::SmallVec;

use crate::emit::packet::Packet;
use crate::emit::packet::operation::{BranchRange, LinkedOperand, PacketOp};
use crate::emit::packet::slots::{HIGH_SLOTS, SLOT_1};
use crate::emit::packet::word::{PacketWord, PacketWords};
use crate::isa::kind::OpKind;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::{op, table};

/// An operation that can be half of a duplex.
#[derive(Clone, Copy)]
struct DuplexHalf {
    /// The sub-instruction that stands for it.
    opcode: Opcode,
    /// Its position in the packet.
    position: u8,
}

impl Packet {
    /// The one operation that a compound is: the fields of its first part, then those of its jump.
    pub fn compound(&self, opcode: Opcode, parts: [u8; 2]) -> PacketOp {
        let [first, jump] = parts.map(|part| self.operation(part));
        let count = first.row().fields().len();
        let value = |at: usize| if at < count { first.values[at] } else { jump.values[at - count] };
        PacketOp { opcode, values: std::array::from_fn(value), ..*jump }
    }

    /// A word for each operation, or for each pair that makes a compound.
    pub(super) fn with_compounds(&self, subtarget: Subtarget) -> PacketWords {
        let mut words = self.singles();
        if !subtarget.has(Features::COMPOUND) {
            return words;
        }
        for jump in 0..self.operations.len() as u8 {
            if !is_short_jump(self.operation(jump)) {
                continue;
            }
            let compound = words.iter().enumerate().find_map(|(at, &word)| match word {
                PacketWord::Single(first) => Some((at, self.fuse(first, jump)?)),
                _ => None,
            });
            // The compound takes the place of the jump, since branches keep their order.
            if let Some((at, compound)) = compound {
                words.remove(at);
                for word in &mut words {
                    if *word == PacketWord::Single(jump) {
                        *word = compound;
                    }
                }
            }
        }
        words
    }

    /// The compound of the operations at these positions, if there is one.
    fn fuse(&self, first: u8, jump: u8) -> Option<PacketWord> {
        let operation = self.operation(first);
        if operation.is_extended {
            return None;
        }
        let opcode = operation.row().compact_forms().iter().copied().find(|&opcode| {
            table::row(opcode).jump == Some(self.operation(jump).opcode)
                && self.compound(opcode, [first, jump]).is_encodable()
        })?;
        Some(PacketWord::Compound(opcode, [first, jump]))
    }

    /// The words in order, with two of them joined into a duplex, if any two can be.
    pub(super) fn with_duplex(
        &self,
        words: &[PacketWord],
        subtarget: Subtarget,
    ) -> Option<PacketWords> {
        if words.len() < 2 || !subtarget.has(Features::DUPLEX) {
            return None;
        }
        let mut halves = SmallVec::<[DuplexHalf; 4]>::new();
        for (index, &word) in words.iter().enumerate() {
            // Finding a sub-instruction is costly, so stop once two can no longer be found.
            if halves.len() + (words.len() - index) < 2 {
                return None;
            }
            if let PacketWord::Single(position) = word
                && let Some(opcode) = sub_instruction(self.operation(position))
            {
                halves.push(DuplexHalf { opcode, position });
            }
        }
        for (index, &second) in halves.iter().enumerate() {
            for &first in &halves[..index] {
                let Some(duplex) = self.duplex(first, second, subtarget) else { continue };
                // A duplex takes slots 1 and 0, so the others must do with 3 and 2.
                let is_other = |word: &PacketWord| !duplex.parts().contains(&word.parts()[0]);
                let others: PacketWords = words.iter().copied().filter(is_other).collect();
                if let Some(mut ordered) = self.in_slots(&others, HIGH_SLOTS, subtarget) {
                    ordered.push(duplex);
                    return Some(ordered);
                }
            }
        }
        None
    }

    /// The duplex of two halves, in either order that keeps their meaning.
    fn duplex(
        &self,
        first: DuplexHalf,
        second: DuplexHalf,
        subtarget: Subtarget,
    ) -> Option<PacketWord> {
        // Two stores may overlap, so they keep their order. But `allocframe` needs slot 0.
        let is_store = |half: DuplexHalf| self.operation(half.position).kind() == OpKind::Store;
        let is_ordered = is_store(first) && (is_store(second) || self.stores_first);
        let may_swap = !is_ordered || first.opcode == op::SS2_allocframe && !self.stores_first;
        let [high, low] = if self.is_duplex(first, second, subtarget) {
            [first, second]
        } else if may_swap && self.is_duplex(second, first, subtarget) {
            [second, first]
        } else {
            return None;
        };
        Some(PacketWord::Duplex([high.opcode, low.opcode], [high.position, low.position]))
    }

    /// Whether there is an encoding with `high` in slot 1 and `low` in slot 0.
    fn is_duplex(&self, high: DuplexHalf, low: DuplexHalf, subtarget: Subtarget) -> bool {
        let high_row = table::row(high.opcode);
        let low_row = table::row(low.opcode);
        // Of two halves from one group, slot 1 has the one with the lesser opcode.
        let is_ordered = high_row.kind != low_row.kind || high_row.word <= low_row.word;
        // An extender applies to the half in slot 1.
        duplex_class(high_row.kind, low_row.kind).is_some()
            && is_ordered
            && high_row.slots(subtarget) & SLOT_1 != 0
            && !self.operation(low.position).is_extended
    }
}

fn is_short_jump(jump: &PacketOp) -> bool {
    matches!(jump.link, Some(LinkedOperand::Block(_))) && jump.reach == BranchRange::Short
}

/// Whether the two would be one word in a packet of their own.
pub fn is_compound(first: &PacketOp, jump: &PacketOp) -> bool {
    if !is_short_jump(jump) {
        return false;
    }
    let packet = Packet { operations: [*first, *jump][..].into(), ..Packet::default() };
    packet.fuse(0, 1).is_some()
}

/// The half of a duplex that does the same as `operation`.
fn sub_instruction(operation: &PacketOp) -> Option<Opcode> {
    let row = operation.row();
    if operation.is_extended {
        // The linker cannot find the field in a duplex for anything but a plain address.
        let is_linkable =
            matches!(operation.link, None | Some(LinkedOperand::Address(_, Modifier::None)));
        let opcode = match operation.opcode {
            op::A2_tfrsi => op::SA1_seti,
            op::A2_addi if operation.values[0] == operation.values[1] => op::SA1_addi,
            _ => return None,
        };
        let has_register = table::row(opcode).fields()[0].holds(&operation.values, 0);
        return (is_linkable && has_register).then_some(opcode);
    }
    row.compact_forms().iter().copied().rfind(|&opcode| {
        let row = table::row(opcode);
        row.jump.is_none()
            && row.fields().iter().enumerate().all(|(at, field)| field.holds(&operation.values, at))
    })
}

/// The number that tells the groups of a duplex's halves, if they can pair in that order.
pub fn duplex_class(high: OpKind, low: OpKind) -> Option<u32> {
    use OpKind::{SubA, SubL1, SubL2, SubS1, SubS2};
    const CLASSES: [(OpKind, OpKind); 15] = [
        (SubL1, SubL1),
        (SubL1, SubL2),
        (SubL2, SubL2),
        (SubA, SubA),
        (SubA, SubL1),
        (SubA, SubL2),
        (SubA, SubS1),
        (SubA, SubS2),
        (SubL1, SubS1),
        (SubL2, SubS1),
        (SubS1, SubS1),
        (SubS1, SubS2),
        (SubL1, SubS2),
        (SubL2, SubS2),
        (SubS2, SubS2),
    ];
    CLASSES.iter().position(|&class| class == (high, low)).map(|class| class as u32)
}
