//! Cuts a function into regions, packs them, and finds how far each branch must reach.
//!
//! The shared [`CodeBuffer`] runs the rounds of branch relaxation. A whole region is one relaxable
//! item there: a longer branch may take a word that its packet lacks, so a region with a branch
//! that falls short is packed again. A branch takes the first of three forms that reaches:
//!
//! ```text
//! { p0 = cmp.eq(r0,#0); if (p0.new) jump:nt L }       a compound, 1 KiB either way
//! { p0 = cmp.eq(r0,#0); if (p0.new) jump:nt L }       two words, 64 KiB either way
//! { p0 = cmp.eq(r0,#0); if (p0.new) jump:nt ##L }     with an extender, anywhere
//! ```

use std::ops::Range;

use seldag_base::IndexVec;
use seldag_machine::dependence::NodeSet;
use seldag_machine::{Block, Function, Goal, Instruction, Opcode, Operand, Units};
use seldag_object::assembler::Scope;
use seldag_object::buffer::{CodeBuffer, Round};
use seldag_object::{Label, Modifier};
use seldag_target::{AssemblyError, Emission};

use crate::emit::assembler::run::AssembledRun;
use crate::emit::assembler::template::SYNTAX;
use crate::emit::assembler::{DIALECT, PacketAssembler};
use crate::emit::packet::Packet;
use crate::emit::packet::operation::{BranchRange, LinkedOperand, PacketOp};
use crate::emit::packet::word::{MAX_WORDS, PacketWord};
use crate::emit::packetize::forwarding::OpenPacket;
use crate::emit::packetize::schedule::Packetizer;
use crate::isa::kind::OpKind;
use crate::isa::op;
use crate::isa::registers::{self, UPCYCLE, USR, UTIMER};
use crate::isa::subtarget::Subtarget;
use crate::isa::table;

/// A region takes no further block once it is this long.
const REGION_GOAL: usize = 48;
/// The rounds of relaxation that ask for no margin. There are few, as packing again is costly.
const EXACT_ROUNDS: u32 = 5;
/// More instructions than a short branch can span, even if all are in duplexes.
const SHORT_SPAN: u32 = 400;

/// Fewer bytes than any branch of unoptimised code can span.
const JUMP_SPAN: u32 = 1 << 15;

/// What the code consists of, in order.
#[derive(Clone, Debug)]
pub enum LayoutPiece {
    /// The start of a block that is entered other than by falling into it.
    Block(Block),
    Label(Label),
    Assembly(Instruction, AssembledRun),
    /// Where a call that has a landing pad returns to.
    Unwind(Instruction),
    /// Straight-line code with side exits. The ranges are of [`PacketLayout::instructions`] and
    /// [`PacketLayout::packets`].
    Region {
        instructions: Range<usize>,
        packets: Range<usize>,
    },
}

/// A function in finished packets.
pub struct PacketLayout {
    pub pieces: Vec<LayoutPiece>,
    /// In bytes, for each block that has a piece, and then for each label of inline assembly.
    pub offsets: IndexVec<Block, u32>,
    /// If the function has inline assembly.
    pub assembler: Option<PacketAssembler>,
    pub size: u32,
    instructions: Vec<Instruction>,
    packets: Vec<Packet>,
}

/// The key of a relaxable item: a region, or one packet of inline assembly.
#[derive(Clone, Copy)]
struct ItemKey {
    piece: usize,
    /// The position in an [`AssembledRun`]. Zero for a region.
    packet: usize,
}

/// Packs regions, with each branch in a form that has its present reach.
struct RegionPacker<'a> {
    function: &'a Function,
    subtarget: Subtarget,
    /// Without one, each instruction gets a packet of its own.
    packetizer: Option<Packetizer<'a>>,
    reaches: IndexVec<Instruction, BranchRange>,
}

impl RegionPacker<'_> {
    /// Appends the packets of `region` to `packets`, and gives their range.
    fn pack(&mut self, region: &[Instruction], packets: &mut Vec<Packet>) -> Range<usize> {
        let first = packets.len();
        let members = region.iter().map(|&member| (member, self.reaches[member]));
        if let Some(packetizer) = &mut self.packetizer {
            packetizer.pack(members, packets);
        } else {
            for (member, reach) in members {
                let operation = PacketOp::new(self.function, member, reach, self.subtarget);
                packets.push(alone(operation, self.subtarget));
            }
        }
        first..packets.len()
    }

    /// Gives a longer reach to each branch that falls short in `packets`, which lie from `offset`
    /// on. Tells whether there was one.
    fn lengthen_branches(
        &mut self,
        packets: &[Packet],
        mut offset: u32,
        round: &Round<Block>,
    ) -> bool {
        if self.function.goal == Goal::CompileTime && round.code_size() < JUMP_SPAN {
            return false;
        }
        let mut changed = false;
        for packet in packets {
            let start = offset;
            offset += packet.size();
            if !packet.refers_to_block() {
                continue;
            }
            for branch in local_branches(packet) {
                let Some(LinkedOperand::Block(target)) = branch.link else { continue };
                let Some(instruction) = branch.instruction else { continue };
                if !spans(&branch, packet, round.with_margin(round.distance(start, target))) {
                    // A jump that is fused with a comparison gains reach by standing apart.
                    let is_fused = matches!(branch.kind(), OpKind::Compound | OpKind::NewJump);
                    self.reaches[instruction] =
                        if is_fused { BranchRange::Medium } else { BranchRange::Long };
                    changed = true;
                }
            }
        }
        changed
    }
}

impl PacketLayout {
    /// `name` tells the labels of the function's inline assembly from those of other functions.
    pub fn new(
        function: &Function,
        subtarget: Subtarget,
        emission: &Emission,
        name: &str,
    ) -> Result<Self, AssemblyError> {
        let mut layout = Self {
            pieces: Vec::new(),
            offsets: IndexVec::new(),
            assembler: None,
            size: 0,
            instructions: Vec::with_capacity(function.instruction_count()),
            packets: Vec::new(),
        };
        let block_positions = layout.cut(function);
        layout.assemble(function, subtarget, emission, name)?;
        let reaches = layout.estimate_reaches(function, &block_positions);
        let packetizer = if emission.packetizes {
            Some(Packetizer::new(function, subtarget, emission.aliases))
        } else {
            None
        };
        let mut packer = RegionPacker { function, subtarget, packetizer, reaches };
        let buffer = layout.pack_all(&mut packer);
        let offsets = buffer
            .relax(EXACT_ROUNDS, |key, start, round| layout.grow(key, start, round, &mut packer))
            .map_err(|error| match error.key.map(|key| &layout.pieces[key.piece]) {
                Some(&LayoutPiece::Assembly(instruction, _)) => {
                    AssemblyError::at(function, instruction)(error.message)
                }
                _ => AssemblyError { origin: None, message: error.message },
            })?;
        layout.offsets = offsets.labels;
        layout.size = offsets.end;
        Ok(layout)
    }

    /// Packs each region for the first time, and describes the code for relaxation.
    fn pack_all(&mut self, packer: &mut RegionPacker) -> CodeBuffer<Block, ItemKey> {
        let label_count = match &self.assembler {
            Some(assembler) => assembler.label_count,
            None => packer.function.blocks.len(),
        };
        let mut buffer = CodeBuffer::new(label_count);
        for (piece, contents) in self.pieces.iter_mut().enumerate() {
            match contents {
                LayoutPiece::Block(block) => buffer.bind(*block),
                LayoutPiece::Label(_) | LayoutPiece::Unwind(_) => {}
                LayoutPiece::Assembly(_, run) => {
                    run.reserve(&mut buffer, |packet| ItemKey { piece, packet })
                }
                LayoutPiece::Region { instructions, packets } => {
                    *packets =
                        packer.pack(&self.instructions[instructions.clone()], &mut self.packets);
                    let size = total_size(&self.packets[packets.clone()]);
                    buffer.push_relaxable(ItemKey { piece, packet: 0 }, size);
                }
            }
        }
        buffer
    }

    /// If the item at the offset `start` has a branch that falls short, lengthens that and gives
    /// the item's new size.
    fn grow(
        &mut self,
        key: ItemKey,
        start: u32,
        round: &Round<Block>,
        packer: &mut RegionPacker,
    ) -> Result<Option<u32>, String> {
        match &mut self.pieces[key.piece] {
            LayoutPiece::Assembly(_, run) => run.grow(key.packet, start, round, packer.subtarget),
            LayoutPiece::Region { instructions, packets } => {
                if !packer.lengthen_branches(&self.packets[packets.clone()], start, round) {
                    return Ok(None);
                }
                *packets = packer.pack(&self.instructions[instructions.clone()], &mut self.packets);
                Ok(Some(total_size(&self.packets[packets.clone()])))
            }
            LayoutPiece::Block(_) | LayoutPiece::Label(_) | LayoutPiece::Unwind(_) => {
                unreachable!("a label has no size")
            }
        }
    }

    /// Assembles each piece of inline assembly, and then resolves the labels between them.
    fn assemble(
        &mut self,
        function: &Function,
        subtarget: Subtarget,
        emission: &Emission,
        name: &str,
    ) -> Result<(), AssemblyError> {
        if function.assemblies.is_empty() {
            return Ok(());
        }
        let mut assembler = PacketAssembler::new(
            subtarget,
            Scope::of_function(name.into(), DIALECT, emission.assembly),
            function.addresses.clone(),
            function.blocks.len(),
        );
        for (instruction, run) in assembly_runs(&mut self.pieces) {
            let text = function.fill_template(instruction, SYNTAX, name, None);
            *run = text
                .and_then(|text| assembler.assemble(&text))
                .map_err(AssemblyError::at(function, instruction))?;
            run.cfi = assembler.take_inline_cfi();
        }
        for (instruction, run) in assembly_runs(&mut self.pieces) {
            assembler.bind(run).map_err(AssemblyError::at(function, instruction))?;
        }
        self.assembler = Some(assembler);
        Ok(())
    }

    pub fn packets(&self, piece: &LayoutPiece) -> &[Packet] {
        if let LayoutPiece::Region { packets, .. } = piece {
            &self.packets[packets.clone()]
        } else {
            &[]
        }
    }

    /// The last instruction of a region.
    pub fn last_instruction(&self, piece: &LayoutPiece) -> Option<Instruction> {
        let LayoutPiece::Region { instructions, .. } = piece else { return None };
        self.instructions[instructions.clone()].last().copied()
    }

    /// Makes the pieces, and gives the number of instructions before each block that has one.
    fn cut(&mut self, function: &Function) -> IndexVec<Block, u32> {
        let mut block_positions = IndexVec::filled(0, function.blocks.len());
        let is_entered = function.entered_blocks();
        let mut start = 0;
        for &block in &function.layout {
            if is_entered[block] || self.instructions.len() - start >= REGION_GOAL {
                self.end_region(&mut start);
            }
            if is_entered[block] {
                self.pieces.push(LayoutPiece::Block(block));
                block_positions[block] = self.instructions.len() as u32;
            }
            for instruction in function.instructions(block) {
                let opcode = function[instruction].opcode;
                let is_alone = matches!(opcode, Opcode::LABEL | Opcode::ASSEMBLY | Opcode::UNWIND)
                    || stands_alone(function, instruction);
                if is_alone || self.instructions.len() - start == NodeSet::CAPACITY {
                    self.end_region(&mut start);
                }
                match opcode {
                    Opcode::LABEL => {
                        self.pieces.push(LayoutPiece::Label(function.label_of(instruction)))
                    }
                    Opcode::UNWIND => self.pieces.push(LayoutPiece::Unwind(instruction)),
                    Opcode::ASSEMBLY => self
                        .pieces
                        .push(LayoutPiece::Assembly(instruction, AssembledRun::default())),
                    _ => self.instructions.push(instruction),
                }
                // The end of a loop is a mark on the last packet, so nothing may follow it.
                if is_alone || matches!(opcode, op::ENDLOOP0 | op::ENDLOOP1) {
                    self.end_region(&mut start);
                }
            }
        }
        self.end_region(&mut start);
        block_positions
    }

    /// Makes a region of the instructions from `start` on, if any, and moves `start` past them.
    fn end_region(&mut self, start: &mut usize) {
        let instructions = *start..self.instructions.len();
        *start = instructions.end;
        if !instructions.is_empty() {
            self.pieces.push(LayoutPiece::Region { instructions, packets: 0..0 });
        }
    }

    /// Spares the branches that are plainly too far a first round as short ones.
    fn estimate_reaches(
        &self,
        function: &Function,
        block_positions: &IndexVec<Block, u32>,
    ) -> IndexVec<Instruction, BranchRange> {
        let mut reaches = IndexVec::filled(BranchRange::Short, function.instruction_count());
        // Unoptimised code has no compounds.
        if self.instructions.len() as u32 > SHORT_SPAN && function.goal != Goal::CompileTime {
            for (position, &instruction) in (0u32..).zip(&self.instructions) {
                let target = function[instruction].uses().iter().find_map(Operand::block);
                if target
                    .is_some_and(|target| block_positions[target].abs_diff(position) > SHORT_SPAN)
                {
                    reaches[instruction] = BranchRange::Medium;
                }
            }
        }
        reaches
    }
}

fn total_size(packets: &[Packet]) -> u32 {
    packets.iter().map(Packet::size).sum()
}

/// Unoptimised code has a packet for each instruction, so a debugger can stop between any two.
fn alone(operation: PacketOp, subtarget: Subtarget) -> Packet {
    if operation.kind() != OpKind::Pseudo {
        return Packet::of(operation);
    }
    let mut open = OpenPacket::new(subtarget);
    assert!(open.add(&operation, Units::NONE, Units::NONE), "an instruction fits an empty packet");
    open.finish()
}

fn assembly_runs(
    pieces: &mut [LayoutPiece],
) -> impl Iterator<Item = (Instruction, &mut AssembledRun)> {
    pieces.iter_mut().filter_map(|piece| {
        if let LayoutPiece::Assembly(instruction, run) = piece {
            Some((*instruction, run))
        } else {
            None
        }
    })
}

/// The words of a packet that hold a distance to a block, and have no extender.
fn local_branches(packet: &Packet) -> impl Iterator<Item = PacketOp> {
    packet.words.iter().filter_map(|&word| match word {
        PacketWord::Single(at) => {
            let operation = packet.operation(at);
            let is_local = matches!(operation.link, Some(LinkedOperand::Block(_)));
            if is_local && !operation.is_extended { Some(*operation) } else { None }
        }
        PacketWord::Compound(opcode, parts) => Some(packet.compound(opcode, parts)),
        PacketWord::Duplex(..) => None,
    })
}

/// Whether the field of `branch`, which stands in `packet`, holds `distance`.
fn spans(branch: &PacketOp, packet: &Packet, distance: i64) -> bool {
    // An assembler's layout differs a little from ours, and it cannot extend a branch in a full
    // packet. So such a branch must reach a quarter farther.
    let is_full = packet.size() as usize == 4 * MAX_WORDS || packet.operations.len() > MAX_WORDS;
    let distance = if is_full { (distance + distance / 4) & !3 } else { distance };
    let Some(field) = branch.row().extendable_field() else { return false };
    i32::try_from(distance).is_ok_and(|distance| field.fits(distance))
}

/// Whether an instruction needs a packet of its own, and nothing may pass it.
fn stands_alone(function: &Function, instruction: Instruction) -> bool {
    let data = &function[instruction];
    match data.opcode {
        op::PS_crash => true,
        // Saturation and floating point use the status register without saying so, and a clock must
        // be read in place.
        op::A2_tfrcrr | op::A2_tfrrcr | op::A4_tfrcpp => {
            let named = function.units_of(&data.operands);
            [USR, UPCYCLE, UTIMER].into_iter().any(|it| named.intersects(registers::units(it)))
        }
        // An assembler would put these in a duplex, where the linker cannot relocate a thread-local
        // operand.
        op::A2_tfrsi | op::A2_addi => data.uses().iter().any(|operand| match *operand {
            Operand::Address(address) => function.addresses[address].modifier != Modifier::None,
            _ => false,
        }),
        opcode => opcode.row().is_some() && table::row(opcode).kind == OpKind::Solo,
    }
}
