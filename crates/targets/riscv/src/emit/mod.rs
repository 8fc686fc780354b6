//! From an allocated function to its bytes or its assembly text: expand, relax branches, then
//! encode or print.

mod assembler;
mod branch;
mod encode;
mod expand;
mod extensions;
mod operation;
mod parse;
mod print;
mod raw;
mod readings;
mod relax;
mod shrink;
mod stream;
#[cfg(test)]
mod tests;
mod vector;

use std::borrow::Cow;

use seldag_base::{BitSet, IndexVec};
use seldag_machine::{Function, UnwindRules};
use seldag_object::assembler::{Assembled, AssemblyPass, Scope};
use seldag_object::{Chunk, Code, Label, Names};
use seldag_target::{AssemblyError, Emission, Output};

use self::assembler::{Assembler, DIALECT, bind, encode_alone};
pub use self::encode::pad_code;
use self::expand::Expander;
pub use self::expand::encoded_bytes;
use self::stream::{Shrinkage, Stream};
use crate::isa::registers::{self, RA};
use crate::isa::subtarget::{Features, Subtarget};

/// The size of an entry of a jump table.
const ENTRY_BYTES: u8 = 4;

/// A name in an operand is a register if it can be one.
pub fn is_reserved_word(name: &[u8]) -> bool {
    name.len() <= 4 && str::from_utf8(name).is_ok_and(|name| registers::named(name).is_some())
}

/// Emits a function that has only physical registers, its frame, and its final order of blocks.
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
    let names = match emission.output {
        Output::Text(symbols) => Some(Names { symbols, owner: emission.symbol, is_reserved_word }),
        Output::Binary => None,
    };
    let mut expander = Expander::new(function, subtarget, emission, names);
    let marks = function.marks(&BitSet::default());
    expander.run(&marks)?;
    let mut chunk =
        finish(&mut expander).map_err(|message| AssemblyError { origin: None, message })?;
    chunk.data.extend(function.local_data(ENTRY_BYTES));
    if function.end_labels().is_some() {
        let tables = function.unwind_tables(UnwindRules {
            format: &subtarget.object_format(),
            is_position_independent: emission.is_position_independent,
            return_address: registers::number(RA),
            rows: &expander.frame_rows,
            edits: &expander.frame_edits,
            code: &chunk.code,
        });
        chunk.data.extend(tables);
    }
    let has_code = expander.stream.items.iter().any(|item| item.size(0, stream::Code::size) > 0);
    Ok(Chunk {
        map: function.code_map(&marks).filter(|_| has_code),
        stack_map: function.stack_map(expander.records),
        patch_site: expander.patch_site,
        ..chunk
    })
}

/// Relaxes the expanded code, and encodes or prints it.
fn finish(expander: &mut Expander) -> Result<Chunk, String> {
    let mut assembled = Assembled::default();
    if let Some(assembler) = &mut expander.assembler {
        bind(&mut expander.stream);
        expander.stream.shrinkage = assembler.shrinkage();
        assembled = assembler.finish(&expander.stream)?;
    }
    shrink::settle_padding(&mut expander.stream);
    let mut items = std::mem::take(&mut expander.stream.items);
    let offsets = relax::relax(&mut items, expander.stream.next_label.index(), |label| {
        expander.dead_register(label)
    })?;
    expander.stream.items = items;
    let stream = &expander.stream;
    let align = stream.alignment(true);
    Ok(match expander.names {
        Some(names) => Chunk {
            assembled: assembled.without_contents(),
            ..Chunk::text(print::print(stream, names), align)
        },
        None => Chunk {
            assembled,
            ..Chunk::new(Code::Binary(encode::encode(stream, &offsets, true)), align)
        },
    })
}

/// Assembles a module's own assembly text. As text it is only checked, and stays as it is.
pub fn emit_assembly(
    text: &str,
    subtarget: Subtarget,
    output: Output,
    pass: &AssemblyPass,
) -> Result<Chunk, String> {
    pass.settle(|pass, needs_bytes| {
        assemble_once(text, subtarget, if needs_bytes { Output::Binary } else { output }, pass)
    })
}

fn assemble_once(
    text: &str,
    subtarget: Subtarget,
    output: Output,
    pass: &AssemblyPass,
) -> Result<Chunk, String> {
    let mut stream = Stream {
        items: Vec::new(),
        subtarget,
        addresses: Cow::Owned(IndexVec::new()),
        next_label: Label::new(0),
        shrinkage: Shrinkage::WhereMarked,
    };
    let mut assembler = Assembler::new(Scope::of_module(DIALECT, pass));
    let items = assembler.assemble(&text.into(), &mut stream)?;
    let shrinkage = assembler.shrinkage();
    let (binary, align) = encode_alone(items, true, shrinkage, &stream)?;
    let assembled = assembler.finish(&stream)?;
    Ok(match output {
        Output::Binary => Chunk { assembled, ..Chunk::new(Code::Binary(binary), align) },
        Output::Text(_) => {
            let relaxes = subtarget.has(Features::RELAX) && shrinkage != Shrinkage::Nowhere;
            let text = format!("\t.option\t{}\n{text}", print::relax_option(relaxes));
            Chunk { assembled: assembled.without_contents(), ..Chunk::text(text.into(), align) }
        }
    })
}
