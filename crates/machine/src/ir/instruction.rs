//! One machine instruction and its operands.

use smallvec::SmallVec;

use crate::ir::description::Opcode;
use crate::ir::ids::{AddressId, Block, MemRefId, Origin, Slot};
use crate::ir::registers::{Half, PhysicalRegister, Register, VirtualRegister};
use crate::ir::unwind::FrameStepId;

/// What the allocator must respect besides an operand's class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constraint {
    /// Nothing more.
    #[default]
    None,
    /// This use gets the register of the definition at that position.
    Tied(u8),
    /// This definition is written before the uses are read, so it shares a register with none of
    /// them.
    EarlyClobber,
}

/// A register as an operand. Only a use of a virtual pair names a half: definitions are whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterOperand {
    /// Physical or virtual.
    pub register: Register,
    /// The half of a pair that is read, if not all is.
    pub half: Option<Half>,
    /// What the allocator must respect.
    pub constraint: Constraint,
}

/// Something that an instruction defines or reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A register, or one half of it.
    Register(RegisterOperand),
    /// In its natural unit (an offset counts bytes), however the encoding scales or extends it.
    Immediate(i64),
    /// Where a branch goes.
    Block(Block),
    /// A symbol plus an offset.
    Address(AddressId),
    /// Stands for a base register until the frame is laid out. The next operand is an immediate
    /// offset into it.
    Slot(Slot),
}

impl Operand {
    /// A use of one half of a pair.
    pub fn half(pair: VirtualRegister, half: Half) -> Self {
        Self::Register(RegisterOperand {
            register: pair.into(),
            half: Some(half),
            constraint: Constraint::None,
        })
    }

    /// The register, if it is one.
    pub fn register(&self) -> Option<Register> {
        if let Self::Register(operand) = self { Some(operand.register) } else { None }
    }

    /// The register, if it is a physical one.
    pub fn physical_register(&self) -> Option<PhysicalRegister> {
        self.register()?.as_physical()
    }

    /// The virtual register that this names, in whole or in half.
    pub fn virtual_register(&self) -> Option<VirtualRegister> {
        self.register()?.as_virtual()
    }

    /// The register `operand`, as a use that shares the register of the definition at `result`.
    pub fn tied(operand: Self, result: u8) -> Self {
        operand.constrained(Constraint::Tied(result))
    }

    /// The same operand with no constraint.
    pub fn untied(self) -> Self {
        self.constrained(Constraint::None)
    }

    fn constrained(self, constraint: Constraint) -> Self {
        if let Self::Register(named) = self {
            Self::Register(RegisterOperand { constraint, ..named })
        } else {
            self
        }
    }

    /// The position of the definition whose register this use must share.
    pub fn tied_to(&self) -> Option<usize> {
        match *self {
            Self::Register(RegisterOperand { constraint: Constraint::Tied(result), .. }) => {
                Some(result.into())
            }
            _ => None,
        }
    }

    /// The number, if it is one.
    pub fn immediate(&self) -> Option<i64> {
        if let Self::Immediate(value) = *self { Some(value) } else { None }
    }

    /// The block, if it is one.
    pub fn block(&self) -> Option<Block> {
        if let Self::Block(block) = *self { Some(block) } else { None }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(RegisterOperand { register, half: None, constraint: Constraint::None })
    }
}

impl From<PhysicalRegister> for Operand {
    fn from(register: PhysicalRegister) -> Self {
        Register::from(register).into()
    }
}

impl From<VirtualRegister> for Operand {
    fn from(register: VirtualRegister) -> Self {
        Register::from(register).into()
    }
}

/// An opcode with its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstructionData {
    /// What it does.
    pub opcode: Opcode,
    /// How many of the operands, from the first, are definitions.
    pub definition_count: u16,
    /// What it loads or stores. An access without one may touch anything, and keeps its order.
    pub access: Option<MemRefId>,
    /// The IR instruction that it was made from.
    pub origin: Option<Origin>,
    /// What it does to the frame, if it is part of a prologue or an epilogue.
    pub frame_step: Option<FrameStepId>,
    /// Its definitions, and then its uses. A phi with two inputs has five.
    pub operands: SmallVec<[Operand; 5]>,
}

impl InstructionData {
    /// The first `N` operands, definitions included.
    pub fn operand_array<const N: usize>(&self) -> [Operand; N] {
        *self.operands.first_chunk().expect("the instruction has that many operands")
    }

    /// An instruction with no access and no origin.
    #[inline]
    pub fn new(opcode: Opcode, definitions: &[Operand], uses: &[Operand]) -> Self {
        // A few moves of a fixed size are much quicker than two copies of any size.
        let count = definitions.len() + uses.len();
        let filler = Operand::Immediate(0);
        let at = |at: usize| {
            *definitions.get(at).or_else(|| uses.get(at - definitions.len())).unwrap_or(&filler)
        };
        let operands = match count {
            ..=5 => SmallVec::from_buf_and_len([at(0), at(1), at(2), at(3), at(4)], count),
            _ => SmallVec::from_vec([definitions, uses].concat()),
        };
        Self {
            opcode,
            definition_count: definitions.len() as u16,
            access: None,
            origin: None,
            frame_step: None,
            operands,
        }
    }

    /// The registers that it defines.
    pub fn definitions(&self) -> &[Operand] {
        &self.operands[..self.definition_count.into()]
    }

    /// Every operand that is not a definition.
    pub fn uses(&self) -> &[Operand] {
        &self.operands[self.definition_count.into()..]
    }

    /// A phi's values, each with the block that it comes from.
    pub fn incoming(&self) -> impl Iterator<Item = (Operand, Block)> {
        self.uses().chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].block()?)))
    }

    /// The value that a phi takes when control comes from `predecessor`.
    pub(crate) fn incoming_from(&self, predecessor: Block) -> Option<Operand> {
        self.incoming().find(|&(_, from)| from == predecessor).map(|(value, _)| value)
    }

    /// The block that a branch names.
    pub fn target(&self) -> Option<Block> {
        self.operands.iter().find_map(Operand::block)
    }

    /// The [`uses`](Self::uses), for changing them.
    pub fn uses_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[self.definition_count.into()..]
    }
}

/// A pseudo-instruction may carry the opcode that it is to become, as an immediate.
impl From<Opcode> for Operand {
    fn from(opcode: Opcode) -> Self {
        Self::Immediate(opcode.row().expect("the opcode is the target's") as i64)
    }
}

impl Operand {
    /// The opcode that this operand was made [from](From).
    pub fn opcode(self) -> Opcode {
        Opcode::target(self.immediate().expect("an opcode is an immediate") as usize)
    }
}
