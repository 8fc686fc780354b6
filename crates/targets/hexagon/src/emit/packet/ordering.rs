//! Puts a packet's words in order. The order gives each word its slot, and with that decides which
//! of two stores acts last and which of two branches wins.

use seldag_machine::Properties;

use crate::emit::packet::Packet;
use crate::emit::packet::slots::{
    HIGH_SLOTS, SLOT_0, SLOT_1, SLOT_2, SLOT_3, assign_slots, members,
};
use crate::emit::packet::word::{MAX_WORDS, PacketWord, PacketWords};
use crate::isa::kind::OpKind;
use crate::isa::subtarget::Subtarget;
use crate::isa::table;

/// Every choice of a higher and a lower slot, with the highest first.
const SLOT_PAIRS: [(u8, u8); 6] = [
    (SLOT_3, SLOT_2),
    (SLOT_3, SLOT_1),
    (SLOT_3, SLOT_0),
    (SLOT_2, SLOT_1),
    (SLOT_2, SLOT_0),
    (SLOT_1, SLOT_0),
];

impl Packet {
    /// The words in the order of their slots, if each can have one of `available`.
    pub(super) fn in_slots(
        &self,
        words: &[PacketWord],
        mut available: u8,
        subtarget: Subtarget,
    ) -> Option<PacketWords> {
        let mut masks = [0; MAX_WORDS];
        // Three sets of words, with a bit for each word.
        let mut accesses = 0;
        let mut branches = 0;
        let mut prefer_slot_3 = 0;
        for (at, word) in words.iter().enumerate() {
            let row = table::row(self.opcode(word));
            masks[at] = row.slots(subtarget);
            if masks[at] & HIGH_SLOTS == 0 {
                accesses |= 1 << at;
                if row.is_unaligned {
                    available &= !SLOT_1;
                }
            } else if row.is_branch {
                branches |= 1 << at;
            }
            if row.prefers_slot_3 {
                prefer_slot_3 |= 1 << at;
            }
        }
        match members(accesses) {
            [] => {}
            &[only] => masks[only] = SLOT_0,
            &[first, second] => {
                let [high, low] = self.order_accesses(words, [first, second], &masks)?;
                masks[high] &= SLOT_1;
                masks[low] = SLOT_0;
            }
            _ => return None,
        }
        // Assigns the slots, with each of `pins` holding one word to one slot.
        let pinned = |pins: &[(usize, u8)]| {
            let mut masks = masks;
            for &(at, slot) in pins {
                masks[at] &= slot;
            }
            assign_slots(words, masks, available)
        };
        match (members(branches), members(prefer_slot_3)) {
            // Of two branches, the one in the higher slot wins.
            (&[first, second], _) => {
                SLOT_PAIRS.iter().find_map(|&(high, low)| pinned(&[(first, high), (second, low)]))
            }
            (_, &[only]) => pinned(&[(only, SLOT_3)]).or_else(|| pinned(&[])),
            _ => pinned(&[]),
        }
    }

    /// Which of two words takes slot 1, and which slot 0. A store takes slot 1 only beside another.
    ///
    /// From v65, `:mem_noshuf` would let a load see the store beside it. QEMU 7.2 gets that wrong
    /// after a predicated instruction in slot 1 did nothing, so only assembly text asks for it.
    fn order_accesses(
        &self,
        words: &[PacketWord],
        [first, second]: [usize; 2],
        masks: &[u8; MAX_WORDS],
    ) -> Option<[usize; 2]> {
        let operation = |at: usize| self.operation(words[at].parts()[0]);
        if self.stores_first {
            return Some([first, second]);
        }
        // Slot 0 goes to the word that has no other, or else to a store, or else to the later one.
        let claim = |at: usize| (masks[at] == SLOT_0, operation(at).has(Properties::STORES));
        let [high, low] =
            if claim(first) <= claim(second) { [first, second] } else { [second, first] };
        if operation(high).has(Properties::STORES) {
            // A vector's store takes slot 0 and so acts last, which is wrong if the other store
            // comes later in the program.
            let is_overtaken =
                operation(low).row().is_vector() && words[low].parts() < words[high].parts();
            if operation(low).kind() != OpKind::Store || is_overtaken {
                return None;
            }
        }
        Some([high, low])
    }
}
