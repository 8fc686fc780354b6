//! Assembled packets and data that follow each other in a section: their labels, their branches and
//! their bytes.

use rustc_hash::FxHashMap;
use seldag_base::{Align, IndexVec};
use seldag_machine::{AddressId, Block};
use seldag_object::assembler::InlineCfi;
use seldag_object::buffer::{CodeBuffer, Round};
use seldag_object::{Address, Symbol};

use crate::emit::check::check_by_hand;
use crate::emit::encode::PacketEncoder;
use crate::emit::packet::Packet;
use crate::emit::packet::operation::{LinkedOperand, PacketOp};
use crate::isa::format::Format;
use crate::isa::op;
use crate::isa::subtarget::Subtarget;

const NOP_PACKET: [u8; 4] = 0x7f00_c000u32.to_le_bytes();

pub type RunItem = seldag_object::assembler::Item<Packet>;

/// Packets, data and labels that follow each other in a section.
#[derive(Clone, Debug, Default)]
pub struct AssembledRun {
    items: Vec<RunItem>,
    /// The number of each of its labels, in order. They are numbered after the function's blocks.
    labels: Vec<Block>,
    /// Padding is made of `nop`s, and not of zeros.
    is_code: bool,
    /// What it says about the frame of the function around it.
    pub cfi: InlineCfi,
}

/// Whether it is a branch to a symbol, which may turn out to be a label of the same text.
pub fn is_branch_to_name(operation: &PacketOp) -> bool {
    operation.link.is_some()
        && operation.row().fields().iter().any(|field| field.format == Format::Target)
}

/// Chooses the words of a packet that the user wrote, and checks it.
pub fn finish(packet: &mut Packet, subtarget: Subtarget) -> Result<(), String> {
    if packet.operations.is_empty() {
        packet.operations.push(PacketOp::plain(op::A2_nop, &[]));
    }
    if !packet.fits(subtarget) {
        return Err("these instructions do not fit one packet".into());
    }
    packet.words.clear();
    packet.finish(subtarget);
    check_by_hand(packet, subtarget).map_err(|rule| format!("in this packet, {rule}"))
}

/// A copy of `packet` with an extender on each branch that falls short, if there is such a branch.
fn extend_branches(
    packet: &Packet,
    subtarget: Subtarget,
    distance_to: impl Fn(Block) -> i64,
) -> Result<Option<Packet>, String> {
    let falls_short = |branch: &PacketOp| match (branch.link, branch.linked_field()) {
        (Some(LinkedOperand::Block(label)), Some(position)) if !branch.is_extended => {
            let field = &branch.row().fields()[position];
            !i32::try_from(distance_to(label)).is_ok_and(|distance| field.fits(distance))
        }
        _ => false,
    };
    if !packet.operations.iter().any(falls_short) {
        return Ok(None);
    }
    const TOO_FAR: &str = "a branch in assembly text is too far for its packet";
    let mut extended = packet.clone();
    for branch in &mut extended.operations {
        if falls_short(branch) {
            branch.row().extendable.ok_or(TOO_FAR)?;
            branch.is_extended = true;
        }
    }
    finish(&mut extended, subtarget).map_err(|_| TOO_FAR)?;
    Ok(Some(extended))
}

impl AssembledRun {
    /// Its labels take the numbers from `label_count` on, which is advanced past them.
    pub(super) fn new(items: Vec<RunItem>, is_code: bool, label_count: &mut usize) -> Self {
        let first = *label_count;
        *label_count += items.iter().filter(|item| matches!(item, RunItem::Label(_))).count();
        let labels = (first..*label_count).map(Block::new).collect();
        Self { items, labels, is_code, cfi: InlineCfi::default() }
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = (String, Block)> {
        let names = self.items.iter().filter_map(|item| {
            if let RunItem::Label(name) = item { Some(name.clone()) } else { None }
        });
        names.zip(self.labels.iter().copied())
    }

    /// Points each branch to one of `labels` at that label, and finishes the packets.
    pub(super) fn bind(
        &mut self,
        labels: &FxHashMap<String, Block>,
        addresses: &IndexVec<AddressId, Address>,
        subtarget: Subtarget,
    ) -> Result<(), String> {
        for item in &mut self.items {
            let RunItem::Instruction(packet) = item else { continue };
            for branch in
                packet.operations.iter_mut().filter(|operation| is_branch_to_name(operation))
            {
                if let Some(LinkedOperand::Address(address, _)) = branch.link
                    && let Address { symbol: Symbol::Named(name), offset: 0, .. } =
                        &addresses[address]
                    && let Some(&label) = labels.get(name.as_ref())
                {
                    branch.link = Some(LinkedOperand::Block(label));
                    branch.is_extended = false;
                }
            }
            finish(packet, subtarget)?;
        }
        Ok(())
    }

    /// What the start of its function or section must be aligned to.
    pub fn align(&self) -> Align {
        let need = |item: &RunItem| match *item {
            RunItem::Padding(padding) => padding.align,
            RunItem::Instruction(_) => Align::of(4),
            _ => Align::BYTE,
        };
        self.items.iter().map(need).max().unwrap_or_default()
    }

    /// Appends its labels and sizes to `buffer`. `key` makes a packet's key from its position.
    pub fn reserve<K: Copy>(&self, buffer: &mut CodeBuffer<Block, K>, key: impl Fn(usize) -> K) {
        let mut labels = self.labels.iter();
        for (position, item) in self.items.iter().enumerate() {
            match item {
                RunItem::Label(_) => buffer.bind(*labels.next().expect("each label has a number")),
                RunItem::Instruction(packet) if packet.refers_to_block() => {
                    buffer.push_relaxable(key(position), packet.size());
                }
                RunItem::Instruction(packet) => buffer.push_fixed(packet.size()),
                _ => item.reserve_data(buffer),
            }
        }
    }

    /// Extends the branches that fall short in the packet at `position`, whose offset is `start`.
    /// Gives the packet's new size if there were any.
    pub fn grow(
        &mut self,
        position: usize,
        start: u32,
        round: &Round<Block>,
        subtarget: Subtarget,
    ) -> Result<Option<u32>, String> {
        let RunItem::Instruction(packet) = &mut self.items[position] else {
            unreachable!("only packets are relaxable")
        };
        let exact = |label| round.distance(start, label);
        // The user's packet cannot be split, so it does without a margin that it has no room for.
        let extended = extend_branches(packet, subtarget, |label| round.with_margin(exact(label)))
            .or_else(|_| extend_branches(packet, subtarget, exact))?;
        let Some(extended) = extended else { return Ok(None) };
        *packet = extended;
        Ok(Some(packet.size()))
    }

    pub fn encode(&self, encoder: &mut PacketEncoder) {
        for item in &self.items {
            match item {
                RunItem::Instruction(packet) => encoder.packet(packet),
                _ => item.encode_data(
                    &mut encoder.binary,
                    if self.is_code { &NOP_PACKET } else { &[0] },
                ),
            }
        }
    }
}
