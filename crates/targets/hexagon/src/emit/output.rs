//! Writes a function's finished packets, with all their labels, as bytes or as assembly text.

use seldag_machine::Function;
use seldag_object::{Binary, Label, Names, Symbol};
use seldag_target::AssemblyError;

use crate::emit::assembler::template::SYNTAX;
use crate::emit::encode::PacketEncoder;
use crate::emit::layout::{LayoutPiece, PacketLayout};
use crate::emit::print::PacketPrinter;

/// The function's bytes. `labelled` lists the packets that need a label, by their positions in
/// order.
pub fn binary(function: &Function, layout: &PacketLayout, labelled: &[usize]) -> Binary {
    let mut packet_labels = PacketLabels::new(function, labelled);
    let binary = Binary { bytes: Vec::with_capacity(layout.size as usize), ..Binary::default() };
    let addresses = match &layout.assembler {
        Some(assembler) => &assembler.addresses,
        None => &function.addresses,
    };
    let mut encoder = PacketEncoder { binary, addresses, offsets: &layout.offsets };
    let block_label = |block| (function.block_label(block), layout.offsets[block]);
    for piece in &layout.pieces {
        let offset = encoder.offset();
        match *piece {
            LayoutPiece::Block(block) => {
                if let Some(number) = function.blocks[block].address_taken {
                    encoder.binary.block_addresses.push((number, offset));
                }
            }
            LayoutPiece::Assembly(_, ref run) => {
                if let Some(label) = packet_labels.advance() {
                    encoder.binary.labels.push((label, offset));
                }
                run.encode(&mut encoder);
            }
            LayoutPiece::Unwind(unwind) => {
                encoder.binary.labels.push((function.instruction_label(unwind), offset));
                if let Some((landing_pad, _)) = function.landing_pad(unwind) {
                    encoder.binary.labels.push(block_label(landing_pad));
                }
            }
            LayoutPiece::Label(label) => encoder.binary.labels.push((label, offset)),
            LayoutPiece::Region { .. } => {
                for packet in layout.packets(piece) {
                    if let Some(label) = packet_labels.advance() {
                        encoder.binary.labels.push((label, encoder.offset()));
                    }
                    encoder.packet(packet);
                }
            }
        }
    }

    let mut binary = encoder.binary;
    binary.labels.extend(function.jump_table_targets().map(block_label));
    // A deleted block whose address is taken still needs some address.
    binary.block_addresses.extend(function.dead_addresses.iter().map(|&block| (block, 0)));
    if let Some([start, end]) = function.end_labels() {
        binary.labels.extend([(start, 0), (end, layout.size)]);
    }
    binary
}

/// The same as [`binary`], as assembly text.
pub fn text(
    function: &Function,
    layout: &PacketLayout,
    names: Names<'_>,
    scope: &str,
    labelled: &[usize],
) -> Result<Vec<u8>, AssemblyError> {
    let mut packet_labels = PacketLabels::new(function, labelled);
    let block_label = &|block| function.block_label(block);
    let mut printer =
        PacketPrinter { text: Vec::new(), names, addresses: &function.addresses, block_label };
    for &block in &function.dead_addresses {
        printer.label(&Symbol::BlockAddress { function: names.owner, block });
    }
    if let Some([start, _]) = function.end_labels() {
        printer.label(&Symbol::Label(start));
    }
    for piece in &layout.pieces {
        match *piece {
            LayoutPiece::Block(block) => {
                printer.label(&Symbol::Label(block_label(block)));
                if let Some(block) = function.blocks[block].address_taken {
                    printer.label(&Symbol::BlockAddress { function: names.owner, block });
                }
            }
            LayoutPiece::Assembly(instruction, ref run) => {
                if let Some(label) = packet_labels.advance() {
                    printer.label(&Symbol::Label(label));
                }
                let source = function.fill_template(instruction, SYNTAX, scope, Some(names));
                let text = source
                    .map(|source| run.cfi.with_labels(source.text, names))
                    .map_err(AssemblyError::at(function, instruction))?;
                let text = format!("\t// inline assembly\n\t{text}\n\t.p2align 2\n");
                printer.text.extend(text.bytes());
            }
            LayoutPiece::Unwind(unwind) => {
                printer.label(&Symbol::Label(function.instruction_label(unwind)))
            }
            LayoutPiece::Label(label) => printer.label(&Symbol::Label(label)),
            LayoutPiece::Region { .. } => {
                for packet in layout.packets(piece) {
                    if let Some(label) = packet_labels.advance() {
                        printer.label(&Symbol::Label(label));
                    }
                    printer.packet(packet);
                }
            }
        }
    }
    if let Some([_, end]) = function.end_labels() {
        printer.label(&Symbol::Label(end));
    }
    Ok(printer.text)
}

/// A cursor over a function's packets, which tells those that need a label.
struct PacketLabels<'a> {
    function: &'a Function,
    /// The positions still to come that need one, sorted and distinct.
    labelled: &'a [usize],
    position: usize,
}

impl<'a> PacketLabels<'a> {
    fn new(function: &'a Function, labelled: &'a [usize]) -> Self {
        Self { function, labelled, position: 0 }
    }

    /// Passes one packet, and gives its label if it needs one.
    fn advance(&mut self) -> Option<Label> {
        let position = self.position;
        self.position += 1;
        self.labelled = self.labelled.strip_prefix(&[position])?;
        Some(self.function.packet_label(position))
    }
}
