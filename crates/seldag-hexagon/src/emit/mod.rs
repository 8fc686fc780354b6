//! From an allocated function to its bytes or its assembly text: packetize, relax branches, then encode or print.

mod check;
mod encode;
mod forwarding;
mod layout;
mod operation;
mod packet;
mod print;
mod schedule;
#[cfg(test)]
mod tests;

use seldag_base::{AliasTables, Align};
use seldag_emit::{Binary, Chunk, Code, GlobalSymbol, Label, LocalData, Names, Reference, Symbol, SymbolTable};
use seldag_machine::{Block, Data, Function};

use crate::Subtarget;
use crate::object::is_reserved_word;
use encode::Encoder;
use layout::{Layout, Piece};
use print::Printer;

const WORD_BYTES: u8 = 4;

/// What [`emit_function`] makes.
#[derive(Clone, Copy, Debug)]
pub enum Output<'a> {
    Binary,
    /// Assembly text for the function that is `symbol`.
    Text {
        symbols: &'a SymbolTable,
        symbol: GlobalSymbol,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct EmitOptions<'a> {
    pub subtarget: Subtarget,
    pub aliases: &'a AliasTables,
    pub output: Output<'a>,
    /// Check every packet against the processor's rules.
    pub verify: bool,
}

/// Emits a function that has only physical registers, its frame, and its final order of blocks.
///
/// # Panics
/// On an internal fault: an instruction that has no encoding, or a packet that fails its check.
pub fn emit_function(function: &Function, options: EmitOptions<'_>) -> Chunk {
    let layout = Layout::new(function, options.subtarget, options.aliases);
    if options.verify {
        verify(function, &layout, options.subtarget);
    }
    let code = match options.output {
        Output::Binary => Code::Binary(binary(function, &layout)),
        Output::Text { symbols, symbol } => {
            Code::Text(text(function, &layout, Names { symbols, owner: symbol, is_reserved_word }))
        }
    };
    let data = function.labels.enumerate().filter_map(|(label, data)| local_data(function, label, data));
    Chunk { code, align: Align::of(WORD_BYTES.into()), data: data.collect() }
}

/// Blocks take the labels after the function's own.
fn block_label(function: &Function, block: Block) -> Label {
    Label::new(function.labels.len() + block.index())
}

fn verify(function: &Function, layout: &Layout, subtarget: Subtarget) {
    for packet in layout.pieces.iter().flat_map(|piece| layout.packets(piece)) {
        if let Err(rule) = check::check(packet, subtarget) {
            let instructions = packet.operations.iter().filter_map(|operation| operation.instruction);
            let members: Vec<_> = instructions.map(|member| function.display_instruction(member).to_string()).collect();
            panic!("illegal packet {{ {} }}: {rule}", members.join("; "));
        }
    }
}

fn binary(function: &Function, layout: &Layout) -> Binary {
    let binary = Binary { bytes: Vec::with_capacity(layout.size as usize), ..Binary::default() };
    let mut encoder = Encoder { binary, addresses: &function.addresses, offsets: &layout.offsets };
    for piece in &layout.pieces {
        let offset = encoder.binary.bytes.len() as u32;
        match *piece {
            Piece::Block(block) => {
                encoder.binary.block_addresses.extend(function.blocks[block].address_taken.zip(Some(offset)));
            }
            Piece::Label(label) => encoder.binary.labels.push((label, offset)),
            Piece::Region { .. } => layout.packets(piece).iter().for_each(|packet| encoder.packet(packet)),
        }
    }
    for data in function.labels.iter() {
        if let Data::JumpTable { targets, .. } = data {
            let labels = targets.iter().map(|&block| (block_label(function, block), layout.offsets[block]));
            encoder.binary.labels.extend(labels);
        }
    }
    encoder.binary
}

fn text(function: &Function, layout: &Layout, names: Names<'_>) -> Vec<u8> {
    let block_label = &|block| block_label(function, block);
    let mut printer = Printer { text: Vec::new(), names, addresses: &function.addresses, block_label };
    for piece in &layout.pieces {
        match *piece {
            Piece::Block(block) => {
                printer.label(&Symbol::Label(block_label(block)));
                if let Some(block) = function.blocks[block].address_taken {
                    printer.label(&Symbol::BlockAddress { function: names.owner, block });
                }
            }
            Piece::Label(label) => printer.label(&Symbol::Label(label)),
            Piece::Region { .. } => layout.packets(piece).iter().for_each(|packet| printer.packet(packet)),
        }
    }
    printer.text
}

fn local_data(function: &Function, label: Label, source: &Data) -> Option<LocalData> {
    let mut data = seldag_emit::Data::default();
    let align = match source {
        Data::Code => return None,
        Data::Constant { bytes, align } => {
            data.push_bytes(bytes);
            *align
        }
        Data::JumpTable { targets, is_relative } => {
            for &target in targets {
                let address = Symbol::Label(block_label(function, target)).into();
                let minus = is_relative.then_some(Symbol::Label(label));
                data.push_reference(Reference { size: WORD_BYTES, address, minus });
            }
            Align::of(WORD_BYTES.into())
        }
    };
    Some(LocalData { label, align, data })
}
