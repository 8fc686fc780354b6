//! Cuts a function into regions, packs them, and finds how far each branch must reach.
//!
//! Branches start short. A region with a branch that falls short is packed again with a longer one,
//! which may take a word that its packet lacked. Reaches only grow, and each round leaves a wider
//! margin, so few rounds are needed.

use std::ops::Range;

use seldag_base::IndexVec;
use seldag_machine::dependence::NodeSet;
use seldag_machine::{Block, Function, Goal, Instruction, Opcode, Operand, Units};
use seldag_object::{Label, Modifier};
use seldag_target::Emission;

use super::assembler::{Assembler, Run, SYNTAX};
use super::forwarding::OpenPacket;
use super::operation::{Link, Operation, Reach};
use super::packet::{MOST_WORDS, Packet, Word};
use super::schedule::Packetizer;
use crate::registers::{self, UPCYCLE, USR, UTIMER};
use crate::table::{self, Kind};
use crate::{AssemblyError, Subtarget, op};

/// A region takes no further block once it is this long.
const REGION_GOAL: usize = 48;
/// The rounds that are exact. Each later one halves what a field is trusted to reach.
const EXACT_ROUNDS: u32 = 4;
/// More instructions than a short branch can span, even if all are in duplexes.
const SHORT_SPAN: u32 = 400;

/// Fewer bytes than any branch of unoptimised code can span.
const JUMP_SPAN: u32 = 1 << 15;

/// What the code consists of, in order.
#[derive(Clone, Debug)]
pub enum Piece {
    /// The start of a block that is entered other than by falling into it.
    Block(Block),
    Label(Label),
    Assembly(Instruction, Run),
    /// Where a call that has a landing pad returns to.
    Unwind(Instruction),
    /// Straight-line code with side exits. The ranges are of [`Layout::instructions`] and
    /// [`Layout::packets`].
    Region {
        instructions: Range<usize>,
        packets: Range<usize>,
    },
}

/// A function in finished packets.
pub struct Layout {
    pub pieces: Vec<Piece>,
    /// In bytes, for each block that has a piece, and then for each label of inline assembly.
    pub offsets: IndexVec<Block, u32>,
    /// If the function has inline assembly.
    pub assembler: Option<Assembler>,
    pub size: u32,
    instructions: Vec<Instruction>,
    packets: Vec<Packet>,
}

impl Layout {
    pub fn new(
        function: &Function,
        subtarget: Subtarget,
        emission: &Emission,
        name: &str,
    ) -> Result<Self, AssemblyError> {
        let offsets = IndexVec::filled(0, function.blocks.len());
        let mut layout = Self {
            pieces: Vec::with_capacity(2 * function.layout.len()),
            offsets,
            assembler: None,
            size: 0,
            instructions: Vec::with_capacity(function.instruction_count()),
            packets: Vec::new(),
        };
        layout.cut(function);
        layout.assemble(function, subtarget, name)?;
        let mut reaches = layout.estimate_reaches(function);
        let mut packetizer =
            emission.packetizes.then(|| Packetizer::new(function, subtarget, emission.aliases));
        let mut stale: Vec<usize> = (0..layout.pieces.len()).collect();
        for round in 0.. {
            for &piece in &stale {
                let Piece::Region { instructions, packets } = &mut layout.pieces[piece] else {
                    continue;
                };
                let (start, region) =
                    (layout.packets.len(), &layout.instructions[instructions.clone()]);
                let region = region.iter().map(|&member| (member, reaches[member]));
                match &mut packetizer {
                    Some(packetizer) => packetizer.pack(region, &mut layout.packets),
                    None => layout.packets.extend(region.map(|(member, reach)| {
                        alone(Operation::new(function, member, reach, subtarget), subtarget)
                    })),
                }
                *packets = start..layout.packets.len();
            }
            layout.measure();
            while layout.lengthen_assembly(function, subtarget)? {
                layout.measure();
            }
            if function.goal == Goal::CompileTime && layout.size < JUMP_SPAN {
                break;
            }
            stale =
                layout.lengthen_branches(&mut reaches, u32::saturating_sub(round, EXACT_ROUNDS));
            if stale.is_empty() {
                break;
            }
        }
        Ok(layout)
    }

    fn assemble(
        &mut self,
        function: &Function,
        subtarget: Subtarget,
        name: &str,
    ) -> Result<(), AssemblyError> {
        if function.assemblies.is_empty() {
            return Ok(());
        }
        let mut assembler = Assembler::new(
            subtarget,
            name.into(),
            function.addresses.clone(),
            function.blocks.len(),
        );
        for (instruction, run) in assembly_runs(&mut self.pieces) {
            let text = function.fill_template(instruction, SYNTAX, name, None);
            *run = text
                .and_then(|text| assembler.assemble(&text))
                .map_err(AssemblyError::at(function, instruction))?;
        }
        for (instruction, run) in assembly_runs(&mut self.pieces) {
            assembler.bind(run).map_err(AssemblyError::at(function, instruction))?;
        }
        self.offsets.resize(assembler.offsets.len(), 0);
        self.assembler = Some(assembler);
        Ok(())
    }

    fn lengthen_assembly(
        &mut self,
        function: &Function,
        subtarget: Subtarget,
    ) -> Result<bool, AssemblyError> {
        let mut has_grown = false;
        for (instruction, run) in assembly_runs(&mut self.pieces) {
            has_grown |= run
                .lengthen_branches(&self.offsets, subtarget)
                .map_err(AssemblyError::at(function, instruction))?;
        }
        Ok(has_grown)
    }

    pub fn packets(&self, piece: &Piece) -> &[Packet] {
        if let Piece::Region { packets, .. } = piece { &self.packets[packets.clone()] } else { &[] }
    }

    /// Makes the pieces, and leaves in `offsets` the number of instructions before each block.
    fn cut(&mut self, function: &Function) {
        let is_entered = function.entered_blocks();
        let mut start = 0;
        for &block in &function.layout {
            if is_entered[block] || self.instructions.len() - start >= REGION_GOAL {
                self.end_region(&mut start);
            }
            if is_entered[block] {
                self.pieces.push(Piece::Block(block));
                self.offsets[block] = self.instructions.len() as u32;
            }
            for instruction in function.instructions(block) {
                let opcode = function[instruction].opcode;
                let is_alone = matches!(opcode, Opcode::LABEL | Opcode::ASSEMBLY | Opcode::UNWIND)
                    || stands_alone(function, instruction);
                if is_alone || self.instructions.len() - start == NodeSet::CAPACITY {
                    self.end_region(&mut start);
                }
                if opcode == Opcode::LABEL {
                    self.pieces.push(Piece::Label(function.label_of(instruction)));
                    continue;
                }
                if opcode == Opcode::UNWIND {
                    self.pieces.push(Piece::Unwind(instruction));
                    continue;
                }
                if opcode == Opcode::ASSEMBLY {
                    self.pieces.push(Piece::Assembly(instruction, Run::default()));
                    continue;
                }
                self.instructions.push(instruction);
                if is_alone || matches!(opcode, op::ENDLOOP0 | op::ENDLOOP1) {
                    self.end_region(&mut start);
                }
            }
        }
        self.end_region(&mut start);
    }

    fn end_region(&mut self, start: &mut usize) {
        let instructions =
            std::mem::replace(start, self.instructions.len())..self.instructions.len();
        if !instructions.is_empty() {
            self.pieces.push(Piece::Region { instructions, packets: 0..0 });
        }
    }

    /// Spares the branches that are plainly too far a first round as short ones.
    fn estimate_reaches(&self, function: &Function) -> IndexVec<Instruction, Reach> {
        let mut reaches = IndexVec::filled(Reach::Short, function.instruction_count());
        // Unoptimised code has no compounds.
        if self.instructions.len() as u32 > SHORT_SPAN && function.goal != Goal::CompileTime {
            for (position, &instruction) in (0u32..).zip(&self.instructions) {
                let target = function[instruction].uses().iter().find_map(Operand::block);
                if target.is_some_and(|target| self.offsets[target].abs_diff(position) > SHORT_SPAN)
                {
                    reaches[instruction] = Reach::Medium;
                }
            }
        }
        reaches
    }

    fn measure(&mut self) {
        let mut offset = 0;
        for piece in &mut self.pieces {
            match piece {
                Piece::Block(block) => self.offsets[*block] = offset,
                Piece::Label(_) | Piece::Unwind(_) => {}
                Piece::Assembly(_, run) => offset = run.measure(offset, &mut self.offsets),
                Piece::Region { packets, .. } => {
                    offset += self.packets[packets.clone()].iter().map(Packet::size).sum::<u32>()
                }
            }
        }
        self.size = offset;
    }

    /// Gives a longer reach to each branch that needs one, and returns the pieces that hold them.
    fn lengthen_branches(
        &self,
        reaches: &mut IndexVec<Instruction, Reach>,
        halvings: u32,
    ) -> Vec<usize> {
        let (mut stale, mut offset) = (Vec::new(), 0);
        for (number, piece) in self.pieces.iter().enumerate() {
            if let Piece::Assembly(_, run) = piece {
                offset = run.extent.end;
            }
            for packet in self.packets(piece) {
                let start = offset;
                offset += packet.size();
                if !packet
                    .operations
                    .iter()
                    .any(|operation| matches!(operation.link, Some(Link::Block(_))))
                {
                    continue;
                }
                for branch in local_branches(packet) {
                    let (Some(Link::Block(target)), Some(instruction)) =
                        (branch.link, branch.instruction)
                    else {
                        continue;
                    };
                    let distance = i64::from(self.offsets[target]) - i64::from(start);
                    if !spans(&branch, packet, distance << halvings.min(24)) {
                        let is_fused = matches!(branch.kind(), Kind::Compound | Kind::NewJump);
                        reaches[instruction] = if is_fused { Reach::Medium } else { Reach::Long };
                        stale.push(number);
                    }
                }
            }
        }
        stale.dedup();
        stale
    }
}

/// Unoptimised code has a packet for each instruction, so a debugger can stop between any two.
#[inline]
fn alone(operation: Operation, subtarget: Subtarget) -> Packet {
    if operation.kind() != Kind::Pseudo {
        return Packet::of(operation);
    }
    let mut open = OpenPacket::new(subtarget);
    assert!(open.add(&operation, Units::NONE, Units::NONE), "an instruction fits an empty packet");
    open.finish()
}

fn assembly_runs(pieces: &mut [Piece]) -> impl Iterator<Item = (Instruction, &mut Run)> {
    pieces.iter_mut().filter_map(|piece| {
        if let Piece::Assembly(instruction, run) = piece { Some((*instruction, run)) } else { None }
    })
}

/// The words of a packet that hold a distance to a block, and have no extender.
fn local_branches(packet: &Packet) -> impl Iterator<Item = Operation> {
    packet.words.iter().filter_map(|&word| match word {
        Word::Single(at) => {
            let operation = packet.operation(at);
            (matches!(operation.link, Some(Link::Block(_))) && !operation.is_extended)
                .then_some(*operation)
        }
        Word::Compound(opcode, parts) => Some(packet.compound(opcode, parts)),
        Word::Duplex(..) => None,
    })
}

fn spans(branch: &Operation, packet: &Packet, distance: i64) -> bool {
    // An assembler's layout differs a little from ours, and it cannot extend a branch in a full
    // packet.
    let is_full = packet.size() as usize == 4 * MOST_WORDS || packet.operations.len() > MOST_WORDS;
    let distance = if is_full { (distance + distance / 4) & !3 } else { distance };
    let field = branch.row().extendable_field();
    field.zip(i32::try_from(distance).ok()).is_some_and(|(field, distance)| field.fits(distance))
}

/// Whether an instruction needs a packet of its own, and nothing may pass it.
fn stands_alone(function: &Function, instruction: Instruction) -> bool {
    let data = &function[instruction];
    match data.opcode {
        op::PS_crash => true,
        // Saturation and floating point use the status register without saying so, and a clock must
        // be read in place.
        op::A2_tfrcrr | op::A2_tfrrcr | op::A4_tfrcpp => {
            function.units_of(&data.operands).intersects(registers::units(USR) | registers::units(UPCYCLE) | registers::units(UTIMER))
        }
        // An assembler would put these in a duplex, where the linker cannot relocate a thread-local
        // operand.
        op::A2_tfrsi | op::A2_addi => data.uses().iter().any(|operand| {
            matches!(*operand, Operand::Address(address) if function.addresses[address].modifier != Modifier::None)
        }),
        opcode => opcode.row().is_some() && table::row(opcode).kind == Kind::Solo,
    }
}
