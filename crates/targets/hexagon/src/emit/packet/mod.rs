//! Packets: which operations fit in one, and how they become at most four words.
//!
//! Words stand in falling order of their slots. Two operations may share a word: a compound takes
//! one slot, and a duplex takes slots 1 and 0. Registers are not looked at here, but in
//! [`forwarding`](super::packetize::forwarding).

pub(crate) mod compact;
pub(crate) mod operation;
mod ordering;
mod slots;
pub(crate) mod vector;
pub(crate) mod word;

use seldag_machine::{Instruction, Opcode, Properties};
use smallvec::SmallVec;

use crate::emit::packet::operation::{LinkedOperand, PacketOp};
use crate::emit::packet::slots::{Census, slots};
use crate::emit::packet::word::{MAX_WORDS, PacketWord, PacketWords};
use crate::isa::format::Format;
use crate::isa::kind::{OpKind, VectorUnits};
use crate::isa::op;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table;

/// Operations that issue together. All of them read their registers before any of them writes.
#[derive(Clone, Debug, Default)]
pub struct Packet {
    /// Branches are in the order of their priority, and accesses that may overlap in the order of
    /// the program.
    pub operations: SmallVec<[PacketOp; MAX_WORDS]>,
    pub ends_loop: Option<LoopEnd>,
    /// `:mem_noshuf`: its store stays before its load, which sees what was stored.
    pub stores_first: bool,
    /// Set by [`Self::finish`].
    pub words: SmallVec<[PacketWord; MAX_WORDS]>,
}

/// Which hardware loops a packet ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopEnd {
    Loop0,
    Loop1,
    Both,
}

impl LoopEnd {
    /// Whether the loop of this number is among them. The parse bits of the word with that number
    /// say so.
    pub fn includes(self, number: u32) -> bool {
        matches!((self, number), (Self::Loop0 | Self::Both, 0) | (Self::Loop1 | Self::Both, 1))
    }

    /// The last word of a packet cannot carry the mark.
    pub fn fewest_words(self) -> usize {
        if self == Self::Loop0 { 2 } else { 3 }
    }

    /// What follows `:endloop`.
    pub fn digits(self) -> &'static str {
        match self {
            Self::Loop0 => "0",
            Self::Loop1 => "1",
            Self::Both => "01",
        }
    }
}

impl Packet {
    /// Whether it holds the distance to a block, or to a label of assembly text.
    pub fn refers_to_block(&self) -> bool {
        self.operations
            .iter()
            .any(|operation| matches!(operation.link, Some(LinkedOperand::Block(_))))
    }

    /// The finished packet of one operation that has a word of its own.
    pub fn of(operation: PacketOp) -> Self {
        let words = SmallVec::from_buf_and_len([PacketWord::Single(0); _], 1);
        let operations = SmallVec::from_buf_and_len([operation; _], 1);
        Self { operations, ends_loop: None, stores_first: false, words }
    }

    /// Whether there are words and slots for all operations, and the rules for branches and stores
    /// hold.
    pub fn fits(&self, subtarget: Subtarget) -> bool {
        let census = Census::new(&self.operations, subtarget);
        if (census.branches > 0 && !self.branches_agree())
            || (census.count > 1 && !subtarget.has(Features::PACKETS))
        {
            return false;
        }
        if census.has_vectors {
            return vector::share_units(&self.operations, subtarget)
                && vector::allow_branches(&self.operations, subtarget)
                && self.has_words(subtarget);
        }
        census.fits_by_counting(subtarget).unwrap_or_else(|| self.has_words(subtarget))
    }

    /// The slow test for [`Self::fits`], which chooses words and slots.
    fn has_words(&self, subtarget: Subtarget) -> bool {
        let words = self.with_compounds(subtarget);
        if words.len() > MAX_WORDS || self.in_slots(&words, slots(subtarget), subtarget).is_none() {
            return false;
        }
        let size = words.len() + self.extenders();
        let limit = slots(subtarget).count_ones() as usize;
        if size != limit + 1 {
            return size <= limit;
        }
        // A duplex would save the one word too many. But beside a plain jump an assembler may make
        // other compounds than we do, and then have no word left to extend one.
        let has_plain_jump = words
            .iter()
            .any(|word| matches!(word, &PacketWord::Single(at) if self.is_plain_jump(at)));
        !has_plain_jump && self.with_duplex(&words, subtarget).is_some()
    }

    /// Chooses the words of a packet that [fits](Self::fits).
    pub fn finish(&mut self, subtarget: Subtarget) {
        let fewest = self.ends_loop.map_or(1, LoopEnd::fewest_words);
        while self.operations.len() + self.extenders() < fewest {
            self.operations.push(PacketOp::plain(op::A2_nop, &[]));
        }
        if self.operations.len() == 1 {
            return self.words.push(PacketWord::Single(0));
        }
        let mut words = self.with_compounds(subtarget);
        // Other things being equal, assemblers put scalar words first, then those with the least
        // choice of units.
        if subtarget.vector_bytes().is_some() {
            words.sort_by_key(|word| match table::row(self.opcode(word)).vector_units(subtarget) {
                VectorUnits::None => 0,
                units => units.choices().len(),
            });
        }
        let may_shrink = words.len() + self.extenders() > fewest;
        let duplexed = if may_shrink { self.with_duplex(&words, subtarget) } else { None };
        let in_slots = |words: &[PacketWord]| self.in_slots(words, slots(subtarget), subtarget);
        // A compound may have fewer slots to choose from than its jump.
        let ordered = duplexed.or_else(|| in_slots(&words)).or_else(|| in_slots(&self.singles()));
        for &word in &ordered.expect("the packet fits") {
            self.words.push(word);
        }
    }

    /// In bytes, once it is finished.
    pub fn size(&self) -> u32 {
        4 * (self.words.len() + self.extenders()) as u32
    }

    /// The instructions that its operations were made from.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction> + Clone {
        self.operations.iter().filter_map(|operation| operation.instruction)
    }

    pub fn operation(&self, position: u8) -> &PacketOp {
        &self.operations[usize::from(position)]
    }

    fn extenders(&self) -> usize {
        match &self.operations[..] {
            [only] => only.is_extended.into(),
            operations => operations.iter().filter(|operation| operation.is_extended).count(),
        }
    }

    fn is_plain_jump(&self, position: u8) -> bool {
        let operation = self.operation(position);
        operation.kind() == OpKind::Jump && !operation.has(Properties::CALL)
    }

    /// Whether its branches leave room for a direct one after them.
    pub fn takes_jump(&self) -> bool {
        let mut branches = self.operations.iter().filter(|operation| operation.is_branch());
        match (branches.next(), branches.next()) {
            (None, _) => true,
            (Some(only), None) => only.kind() == OpKind::Jump && only.guard().is_some(),
            _ => false,
        }
    }

    /// Two branches must both be direct, and the first conditional. A loop's end counts as one that
    /// pairs with none.
    fn branches_agree(&self) -> bool {
        let mut branches = self.operations.iter().filter(|operation| operation.is_branch());
        match (branches.next(), branches.next(), branches.next()) {
            (None, ..) => true,
            _ if self.ends_loop.is_some() => false,
            (Some(first), ..)
                if resolves_late(first) && self.operations.iter().any(sets_up_loop) =>
            {
                false
            }
            (_, None, _) => true,
            (Some(first), Some(second), third) => {
                third.is_none()
                    && first.has(Properties::CONDITIONAL)
                    && first.kind() == OpKind::Jump
                    && second.kind() == OpKind::Jump
            }
        }
    }

    /// A word for each operation.
    fn singles(&self) -> PacketWords {
        PacketWords::from_buf_and_len(
            std::array::from_fn(|at| PacketWord::Single(at as u8)),
            self.operations.len(),
        )
    }

    fn opcode(&self, word: &PacketWord) -> Opcode {
        match *word {
            PacketWord::Compound(opcode, _) => opcode,
            _ => self.operation(word.parts()[0]).opcode,
        }
    }
}

/// Whether it is a `loop0` or one of its relatives.
pub fn sets_up_loop(operation: &PacketOp) -> bool {
    operation.kind() == OpKind::Control
        && operation.row().fields().first().is_some_and(|field| field.format == Format::Target)
}

/// A new-value jump, an indirect jump on a new predicate, or a `dealloc_return`. None may share a
/// packet with the set-up of a loop, although assemblers and emulators let them.
pub fn resolves_late(branch: &PacketOp) -> bool {
    let is_speculative = branch.guard().is_some_and(|(condition, _)| condition.is_new);
    branch.kind() == OpKind::NewJump
        || branch.has(Properties::LOADS)
        || (branch.kind() == OpKind::JumpRegister && is_speculative)
}
