//! The side table by which a debugger's values are followed through the machine passes.
//!
//! No instruction refers to it, and no pass that shapes the code reads it. It names a value by the
//! instruction that defines it, in the manner of LLVM's instruction referencing, and
//! [`follow_values`](crate::follow_values) finds the copies. So a pass that knows nothing of it
//! can only lose a value, provided that it keeps to three rules:
//!
//! - A virtual register keeps its value. What computes another value takes a new register.
//! - After allocation, an instruction that comes to compute another value changes its opcode or
//!   its result.
//! - Code that comes to serve other paths or other trips of a loop is reported here.
//!
//! Each report takes constant time, and is one test in a function that has no table.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use seldag_base::{BitSet, IndexVec};
use smallvec::SmallVec;

use crate::ir::ids::{Block, Instruction, Origin, Slot};
use crate::ir::instruction::{InstructionData, Operand};
use crate::ir::registers::{Half, PhysicalRegister, Units, VirtualRegister};

seldag_base::index! {
    /// The bits that one instruction, phi or caller has put in one register, wherever they go next.
    pub struct Content = "content";
}

impl Content {
    /// The frame, which is in the registers that reach the slots from the prologue to an epilogue.
    pub const FRAME: Self = Self::new(0);
}

/// Some bits of an IR value: they equal the low bits of `source + addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValuePart<Source = PartSource> {
    /// The parameter or the instruction.
    pub value: Origin,
    /// Where the part starts in the value, in bits.
    pub offset: u32,
    /// How many bits it has. Those above them in the source may be junk.
    pub bits: u32,
    /// What has them.
    pub source: Source,
    /// Zero, unless the value is a sum that no instruction computes.
    pub addend: i64,
}

impl<Source> ValuePart<Source> {
    /// The same bits, in another source.
    pub fn with_source<New>(&self, source: New) -> ValuePart<New> {
        let &Self { value, offset, bits, addend, .. } = self;
        ValuePart { value, offset, bits, source, addend }
    }
}

/// What has the bits of a [`ValuePart`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartSource {
    /// This number.
    Constant(u64),
    /// The address of a slot.
    SlotAddress(Slot),
    /// The slot in which the caller has passed an argument.
    InSlot(Slot),
    /// A register at the function's entry, which is no pair. Allocation makes this a content.
    Argument(PhysicalRegister),
    /// A virtual register that is no pair, or a half of one. Allocation makes this a content too.
    Register(VirtualRegister, Option<Half>),
    /// Whichever register or slot holds this.
    Content(Content),
}

/// Where allocation has put a content.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Storage {
    /// Never a pair.
    Register(PhysicalRegister),
    /// This many bytes into a spill slot.
    Slot(Slot, u32),
}

/// What some registers hold just after an allocated instruction.
#[derive(Clone, Debug)]
pub(crate) struct Results {
    /// The [`fingerprint`] of the instruction of which that is true.
    pub fingerprint: u64,
    pub contents: SmallVec<[(PhysicalRegister, Content); 2]>,
}

pub(crate) fn fingerprint(data: &InstructionData) -> u64 {
    FxBuildHasher.hash_one((data.opcode, data.definitions()))
}

/// A result of an instruction that has no registers yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ResultOperand {
    /// The definition at this position, or a half of it.
    At(usize, Option<Half>),
    /// A register that the instruction must use, as a call does for its result.
    Fixed(PhysicalRegister),
}

/// The values that a function's variables take, and what is known about their way so far.
#[derive(Clone, Debug, Default)]
pub struct ValueNotes {
    /// In the order of their values, and then of their offsets.
    pub parts: Vec<ValuePart>,
    /// The operand that has taken over from each register that SSA passes have replaced.
    pub(crate) replaced: FxHashMap<VirtualRegister, Operand>,
    /// How many low bytes of each content are of interest.
    pub(crate) content_bytes: IndexVec<Content, u32>,
    /// During allocation: the contents that instructions and phis define.
    pub(crate) unallocated: Vec<(Instruction, ResultOperand, Content)>,
    pub(crate) phis: FxHashMap<(VirtualRegister, Option<Half>), Content>,
    /// Afterwards: where those are after each instruction, and at the start of each block.
    pub(crate) results: FxHashMap<Instruction, Results>,
    pub(crate) arrivals: FxHashMap<Block, Vec<(Storage, Content)>>,
    /// Each spill slot that lies in the space of a local: it, that host, and the offset there.
    pub(crate) guests: Vec<(Slot, Slot, u64)>,
    /// The registers from which the body reaches its slots.
    pub(crate) frame_bases: Units,
    /// An IR instruction that the source reaches whenever a block runs.
    pub(crate) block_origins: IndexVec<Block, Option<Origin>>,
    /// The other IR instructions that a merged instruction stands for. `None` may be any.
    pub(crate) twins: FxHashMap<Instruction, SmallVec<[Option<Origin>; 2]>>,
    /// The calls of outlined code that may store to any slot.
    pub(crate) hidden_stores: BitSet<Instruction>,
}

impl ValueNotes {
    /// Notes that `register` holds `content` just after `instruction`, which is `data`.
    pub(crate) fn add_result(
        &mut self,
        instruction: Instruction,
        data: &InstructionData,
        register: PhysicalRegister,
        content: Content,
    ) {
        let new = || Results { fingerprint: fingerprint(data), contents: SmallVec::new() };
        self.results.entry(instruction).or_insert_with(new).contents.push((register, content));
    }

    /// Takes the results of `instruction` out of the table. Gives them if they are true of `data`.
    pub(crate) fn take_results(
        &mut self,
        instruction: Instruction,
        data: &InstructionData,
    ) -> Option<Results> {
        self.results.remove(&instruction).filter(|known| known.fingerprint == fingerprint(data))
    }

    pub(crate) fn block_origin(&self, block: Block) -> Option<Origin> {
        self.block_origins.get(block).copied().flatten()
    }
}
