//! From an allocated function to its bytes or its assembly text: packetize, relax branches, then encode or print.

mod assembler;
mod check;
mod debug;
mod encode;
mod forwarding;
mod layout;
mod operation;
mod packet;
mod print;
mod schedule;
#[cfg(test)]
mod tests;

use seldag_base::{AliasTables, Align, IndexVec};
use seldag_emit::assembler::Assembled;
use seldag_emit::unwind::{CallSite, Tables};
use seldag_emit::{Binary, Chunk, Code, DataPlace, GlobalSymbol, Label, LocalData, Names, Reference, Symbol};
use seldag_machine::{Block, Data, Function, Instruction, Mark};

use crate::object::is_reserved_word;
use crate::{AssemblyError, Output, Subtarget};
use assembler::{Assembler, fill_template};
use encode::Encoder;
use layout::{Layout, Piece};
use print::Printer;

const WORD_BYTES: u8 = 4;

#[derive(Clone, Copy, Debug)]
pub struct EmitOptions<'a> {
    pub subtarget: Subtarget,
    pub aliases: &'a AliasTables,
    pub output: Output<'a>,
    /// The function's own symbol.
    pub symbol: GlobalSymbol,
    pub is_position_independent: bool,
    /// Check every packet against the processor's rules.
    pub verify: bool,
}

/// Emits a function that has only physical registers, its frame, and its final order of blocks.
///
/// # Panics
/// On an internal fault: an instruction that has no encoding, or a packet that fails its check.
pub fn emit_function(function: &Function, options: EmitOptions<'_>) -> Result<Chunk, AssemblyError> {
    let scope = if function.assemblies.is_empty() { String::new() } else { options.symbol.index().to_string() };
    let mut layout = Layout::new(function, options.subtarget, options.aliases, &scope)?;
    if options.verify {
        verify(function, &layout, options.subtarget);
    }
    let assembled = layout.assembler.as_mut().map(Assembler::finish).transpose();
    let assembled = assembled.map_err(|message| AssemblyError { origin: None, message })?.unwrap_or_default();
    let marks = debug::marks(function, &layout);
    let (code, assembled) = match options.output {
        Output::Binary => (Code::Binary(binary(function, &layout, &marks)), assembled),
        Output::Text(symbols) => {
            let names = Names { symbols, owner: options.symbol, is_reserved_word };
            (Code::Text(text(function, &layout, names, &scope, &marks)), Assembled::default())
        }
    };
    let needs = layout
        .pieces
        .iter()
        .filter_map(|piece| if let Piece::Assembly(_, run) = piece { Some(run.align()) } else { None });
    let data = function.labels.enumerate().filter_map(|(label, data)| local_data(function, label, data));
    let data = data.chain(unwind_tables(function, &layout, options));
    let map = debug::code_map(function, &layout, &marks);
    Ok(Chunk {
        code,
        align: needs.fold(Align::of(WORD_BYTES.into()), Align::max),
        data: data.collect(),
        assembled,
        map,
    })
}

/// Assembles a module's own assembly text. As text it is only checked, and stays as it is.
pub fn emit_assembly(text: &str, subtarget: Subtarget, output: Output<'_>) -> Result<Chunk, String> {
    let mut assembler = Assembler::new(subtarget, "module".into(), IndexVec::new(), 0);
    let mut run = assembler.assemble(text)?;
    let (binary, assembled) = (assembler.encode_alone(&mut run)?, assembler.finish()?);
    let (code, assembled) = match output {
        Output::Binary => (Code::Binary(binary), assembled),
        Output::Text(_) => (Code::Text(text.into()), Assembled::default()),
    };
    Ok(Chunk { code, align: run.align(), data: Vec::new(), assembled, map: None })
}

/// Blocks take the labels after the function's own.
fn block_label(function: &Function, block: Block) -> Label {
    Label::new(function.labels.len() + block.index())
}

/// Then each instruction has one, for the place just before it.
fn instruction_label(function: &Function, instruction: Instruction) -> Label {
    Label::new(function.labels.len() + function.blocks.len() + instruction.index())
}

/// Then come the start and the end of the code, and the labels of its tables.
fn late_label(function: &Function, number: usize) -> Label {
    instruction_label(function, Instruction::new(function.instruction_count() + number))
}

/// Whether an unwinder or a debugger needs the frame and the ends of the code.
fn is_described(function: &Function) -> bool {
    function.unwinding.needs_table || function.debugging.is_some()
}

fn unwind_tables(function: &Function, layout: &Layout, options: EmitOptions<'_>) -> Vec<LocalData> {
    if !is_described(function) {
        return Vec::new();
    }
    let call_site = |piece: &Piece| {
        let Piece::Unwind(unwind) = *piece else { return None };
        let (landing, clauses) = function.landing_pad(unwind)?;
        Some(CallSite {
            return_address: instruction_label(function, unwind),
            landing_pad: block_label(function, landing),
            clauses,
        })
    };
    let tables = Tables {
        target: &options.subtarget.object_target(),
        is_position_independent: options.is_position_independent,
        code: [0, 1].map(|number| late_label(function, number)),
        frame: &function.unwinding.frame,
        return_address_register: crate::registers::info(crate::registers::LR).encoding,
        stack_pointer: crate::registers::info(crate::registers::SP).encoding,
        personality: function.unwinding.personality.as_ref(),
        call_sites: &layout.pieces.iter().filter_map(call_site).collect::<Vec<_>>(),
        first_free_label: late_label(function, 2),
    };
    if function.unwinding.needs_table { tables.build() } else { vec![tables.build_for_debugger()] }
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

fn binary(function: &Function, layout: &Layout, marks: &[Mark]) -> Binary {
    let mut packet_label = debug::packet_labels(function, marks);
    let binary = Binary { bytes: Vec::with_capacity(layout.size as usize), ..Binary::default() };
    let addresses = layout.assembler.as_ref().map_or(&function.addresses, |assembler| &assembler.addresses);
    let mut encoder = Encoder { binary, addresses, offsets: &layout.offsets };
    for piece in &layout.pieces {
        let offset = encoder.binary.bytes.len() as u32;
        match *piece {
            Piece::Block(block) => {
                encoder.binary.block_addresses.extend(function.blocks[block].address_taken.zip(Some(offset)));
            }
            Piece::Assembly(_, ref run) => {
                encoder.binary.labels.extend(packet_label().zip(Some(offset)));
                run.encode(&mut encoder);
            }
            Piece::Unwind(unwind) => {
                let landing = function
                    .landing_pad(unwind)
                    .map(|(block, _)| (block_label(function, block), layout.offsets[block]));
                encoder
                    .binary
                    .labels
                    .extend([(instruction_label(function, unwind), offset)].into_iter().chain(landing));
            }
            Piece::Label(label) => encoder.binary.labels.push((label, offset)),
            Piece::Region { .. } => layout.packets(piece).iter().for_each(|packet| {
                encoder.binary.labels.extend(packet_label().zip(Some(encoder.binary.bytes.len() as u32)));
                encoder.packet(packet);
            }),
        }
    }
    for data in function.labels.iter() {
        if let Data::JumpTable { targets, .. } = data {
            let labels = targets.iter().map(|&block| (block_label(function, block), layout.offsets[block]));
            encoder.binary.labels.extend(labels);
        }
    }
    encoder.binary.block_addresses.extend(function.dead_addresses.iter().map(|&block| (block, 0)));
    if is_described(function) {
        encoder.binary.labels.extend([(late_label(function, 0), 0), (late_label(function, 1), layout.size)]);
    }
    encoder.binary
}

fn text(function: &Function, layout: &Layout, names: Names<'_>, scope: &str, marks: &[Mark]) -> Vec<u8> {
    let mut packet_label = debug::packet_labels(function, marks);
    let spell = |address| {
        let (seldag_emit::Address { symbol, offset, .. }, mut name) = (&function.addresses[address], Vec::new());
        names.write(&mut name, symbol);
        format!(
            "{}{}",
            String::from_utf8_lossy(&name),
            if *offset == 0 { String::new() } else { format!("{offset:+}") }
        )
    };
    let block_label = &|block| block_label(function, block);
    let mut printer = Printer { text: Vec::new(), names, addresses: &function.addresses, block_label };
    let ends = [0, 1].map(|number| is_described(function).then(|| Symbol::Label(late_label(function, number))));
    function
        .dead_addresses
        .iter()
        .for_each(|&block| printer.label(&Symbol::BlockAddress { function: names.owner, block }));
    ends[0].iter().for_each(|start| printer.label(start));
    for piece in &layout.pieces {
        match *piece {
            Piece::Block(block) => {
                printer.label(&Symbol::Label(block_label(block)));
                if let Some(block) = function.blocks[block].address_taken {
                    printer.label(&Symbol::BlockAddress { function: names.owner, block });
                }
            }
            Piece::Assembly(instruction, _) => {
                packet_label().into_iter().for_each(|label| printer.label(&Symbol::Label(label)));
                let text = fill_template(function, instruction, scope, Some(&spell)).expect("it has been assembled");
                printer.text.extend_from_slice(format!("\t// inline assembly\n\t{text}\n\t.p2align 2\n").as_bytes());
            }
            Piece::Unwind(unwind) => printer.label(&Symbol::Label(instruction_label(function, unwind))),
            Piece::Label(label) => printer.label(&Symbol::Label(label)),
            Piece::Region { .. } => layout.packets(piece).iter().for_each(|packet| {
                packet_label().into_iter().for_each(|label| printer.label(&Symbol::Label(label)));
                printer.packet(packet);
            }),
        }
    }
    ends[1].iter().for_each(|end| printer.label(end));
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
    Some(LocalData { label, align, place: DataPlace::Constants, data })
}
