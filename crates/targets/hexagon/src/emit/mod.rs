//! From an allocated function to its bytes or its assembly text: packetize, relax branches, then
//! encode or print.

mod assembler;
mod check;
mod debug;
mod encode;
mod layout;
pub(crate) mod listing;
mod object;
mod output;
mod packet;
mod packetize;
mod print;
mod relocations;
#[cfg(test)]
mod tests;
mod unwind;

use seldag_base::{Align, IndexVec};
use seldag_machine::{Function, UnwindRules};
use seldag_object::assembler::{Assembled, AssemblyPass, Scope};
use seldag_object::{Chunk, Code, Names};
use seldag_target::{AssemblyError, Emission, Output};

use crate::emit::assembler::{DIALECT, PacketAssembler};
use crate::emit::layout::{LayoutPiece, PacketLayout};
use crate::emit::object::is_reserved_word;
use crate::emit::unwind::FrameRows;
use crate::isa::registers::{LR, info};
use crate::isa::subtarget::Subtarget;

const WORD_BYTES: u8 = 4;

/// Emits a function that has only physical registers, its frame, and its final order of blocks.
///
/// # Panics
/// On an internal fault: an instruction that has no encoding, or a packet that fails its check.
pub fn emit_function(
    function: &Function,
    subtarget: Subtarget,
    emission: &Emission,
) -> Result<Chunk, AssemblyError> {
    emission.settle(function, |emission| emit_once(function, subtarget, emission))
}

fn emit_once(
    function: &Function,
    subtarget: Subtarget,
    emission: &Emission,
) -> Result<Chunk, AssemblyError> {
    // This keeps the labels of its inline assembly apart from those of other functions.
    let scope = if function.assemblies.is_empty() {
        String::new()
    } else {
        emission.symbol.index().to_string()
    };
    let mut layout = PacketLayout::new(function, subtarget, emission, &scope)?;
    if emission.verifies {
        verify(function, &layout, subtarget);
    }
    let assembled = match &mut layout.assembler {
        Some(assembler) => {
            assembler.finish().map_err(|message| AssemblyError { origin: None, message })?
        }
        None => Assembled::default(),
    };

    // The line table and the unwind table both name packets by labels.
    let marks = debug::marks(function, &layout);
    let frame = FrameRows::new(function, &layout);
    let mut labelled: Vec<usize> = marks.labelled.iter().copied().chain(frame.packets).collect();
    labelled.sort_unstable();
    labelled.dedup();
    let (code, assembled) = match emission.output {
        Output::Binary => (Code::Binary(output::binary(function, &layout, &labelled)), assembled),
        Output::Text(symbols) => {
            let names = Names { symbols, owner: emission.symbol, is_reserved_word };
            let text = output::text(function, &layout, names, &scope, &labelled)?;
            (Code::Text(text), assembled.without_contents())
        }
    };
    let mut align = Align::of(WORD_BYTES.into());
    for piece in &layout.pieces {
        if let LayoutPiece::Assembly(_, run) = piece {
            align = align.max(run.align());
        }
    }
    let unwinding = function.end_labels().map(|_| {
        function.unwind_tables(UnwindRules {
            format: &subtarget.object_target(),
            is_position_independent: emission.is_position_independent,
            return_address: info(LR).encoding,
            rows: &frame.rows,
            edits: &frame.edits,
            code: &code,
        })
    });
    let data = function.local_data(WORD_BYTES).chain(unwinding.into_iter().flatten());
    let map = function.code_map(&marks).filter(|_| layout.size > 0);
    Ok(Chunk {
        code,
        align,
        data: data.collect(),
        assembled,
        map,
        stack_map: None,
        patch_site: None,
    })
}

/// Assembles a module's own assembly text. As text it is only checked, and stays as it is.
pub fn emit_assembly(
    text: &str,
    subtarget: Subtarget,
    output: Output<'_>,
    pass: &AssemblyPass,
) -> Result<Chunk, String> {
    pass.settle(|pass, needs_bytes| {
        assemble_once(text, subtarget, if needs_bytes { Output::Binary } else { output }, pass)
    })
}

fn assemble_once(
    text: &str,
    subtarget: Subtarget,
    output: Output<'_>,
    pass: &AssemblyPass,
) -> Result<Chunk, String> {
    let scope = Scope::of_module(DIALECT, pass);
    let mut assembler = PacketAssembler::new(subtarget, scope, IndexVec::new(), 0);
    let run = assembler.assemble(&text.into())?;
    let (binary, align) = assembler.encode_alone(run)?;
    let assembled = assembler.finish()?;
    let (code, assembled) = match output {
        Output::Binary => (Code::Binary(binary), assembled),
        Output::Text(_) => (Code::Text(text.into()), assembled.without_contents()),
    };
    Ok(Chunk { assembled, ..Chunk::new(code, align) })
}

fn verify(function: &Function, layout: &PacketLayout, subtarget: Subtarget) {
    for packet in layout.pieces.iter().flat_map(|piece| layout.packets(piece)) {
        if let Err(rule) = check::check(packet, subtarget) {
            let members: Vec<_> = packet
                .instructions()
                .map(|member| function.display_instruction(member).to_string())
                .collect();
            panic!("illegal packet {{ {} }}: {rule}", members.join("; "));
        }
    }
}
