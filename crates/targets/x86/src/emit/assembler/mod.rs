//! Assembles inline and module assembly, in AT&T's syntax and in Intel's. The shared assembler
//! reads all but the instructions.
//!
//! Like other assemblers for x86, it takes every instruction that it knows, whatever the features.
//! A branch to a name that the same run of code defines and keeps to itself is relaxed here. Any
//! other name is left to the linker.

mod aliases;
mod att;
mod intel;
mod matching;
mod operand;
mod statement;
mod template;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;
use seldag_base::Align;
use seldag_machine::{Function, Instruction};
use seldag_object::assembler::{
    Assembled, AssemblyPass, Collector, Dialect, InlineCfi, Item, Scope, SourceText,
};
use seldag_object::{Binary, Chunk, Code, Names};
use seldag_target::Output;

use self::operand::NamedRegister;
use super::format::{RETURN_ADDRESS, object_format};
use super::layout::{Layout, Piece};
use crate::isa::registers::{self, RSP};
use crate::isa::row::Kind;

const DIALECT: Dialect = Dialect {
    is_mnemonic: |_| false,
    has_hash_comments: true,
    has_bundles: false,
    shifts_in_sign: false,
    aligns_by_exponent: false,
    word_bytes: 2,
    own_directives: statement::DIRECTIVES,
    relocation_names: (
        "R_X86_64_",
        "NONE 64 PC32 GOT32 PLT32 COPY GLOB_DAT JUMP_SLOT RELATIVE GOTPCREL 32 32S 16 PC16 8 PC8 \
         DTPMOD64 DTPOFF64 TPOFF64 TLSGD TLSLD DTPOFF32 GOTTPOFF TPOFF32 PC64 GOTOFF64 GOTPC32 \
         GOT64 GOTPCREL64 GOTPC64 GOTPLT64 PLTOFF64 SIZE32 SIZE64 GOTPC32_TLSDESC TLSDESC_CALL \
         TLSDESC IRELATIVE RELATIVE64 - - GOTPCRELX REX_GOTPCRELX",
    ),
    dwarf_number,
    first_cfa: registers::dwarf_number(RSP),
    pushed_bytes: 8,
    return_address: RETURN_ADDRESS,
};

/// What text ends with if it has changed the syntax.
const USUAL_SYNTAX: &str = "\n\t.att_syntax";

fn dwarf_number(name: &str) -> Option<u8> {
    if name == "rip" {
        return Some(RETURN_ADDRESS);
    }
    let NamedRegister { kind, number, bytes } = NamedRegister::named(name)?;
    Some(registers::dwarf_number(match kind {
        Kind::General if bytes == 8 => registers::general(number),
        Kind::Vector => registers::xmm(number),
        Kind::Stack => registers::st(number),
        _ => return None,
    }))
}

/// Assembles the pieces of text of one function, or of the module.
pub struct Assembler {
    collector: Collector<Piece>,
    /// Tells its labels from those of other functions.
    scope: String,
    /// Whether the last piece of text has ended in Intel's syntax.
    is_intel: bool,
}

impl Assembler {
    pub fn of_function(number: usize, pass: Option<&AssemblyPass>) -> Self {
        let scope = number.to_string();
        let collector = Collector::new(Scope::of_function(scope.clone(), DIALECT, pass));
        Self { collector, scope, is_intel: false }
    }

    /// Gives the part of `source` that stays in the section where it starts.
    fn assemble(&mut self, source: &SourceText) -> Result<Vec<Item<Piece>>, String> {
        self.collector.read(source, |text, reader, items| {
            statement::statement(text, reader.scope, &mut self.is_intel, items)
        })
    }

    /// The items of an `ASSEMBLY` instruction, and what it says about the frame.
    pub fn inline(
        &mut self,
        function: &Function,
        instruction: Instruction,
    ) -> Result<(Vec<Item<Piece>>, InlineCfi), String> {
        self.is_intel = function.assembly(instruction).is_intel;
        let items = self.assemble(&self.fill(function, instruction, None)?)?;
        Ok((items, self.collector.take_inline_cfi()))
    }

    /// The text to print for the instruction that has just been [assembled](Self::inline).
    pub fn inline_text(
        &self,
        function: &Function,
        instruction: Instruction,
        cfi: &InlineCfi,
        mut names: Names,
    ) -> Result<String, String> {
        let mut opening = "";
        if function.assembly(instruction).is_intel {
            names.is_reserved_word = intel::is_reserved_word;
            opening = ".intel_syntax noprefix\n\t";
        }
        let text = cfi.with_labels(self.fill(function, instruction, Some(names))?.text, names);
        let text = intel::without_prefix(&text);
        Ok(format!("{opening}{text}{}", if self.is_intel { USUAL_SYNTAX } else { "" }))
    }

    fn fill(
        &self,
        function: &Function,
        instruction: Instruction,
        names: Option<Names>,
    ) -> Result<SourceText, String> {
        let is_intel = function.assembly(instruction).is_intel;
        let spell = |operand: &_| template::spell(operand, is_intel);
        function.fill_template_with(instruction, spell, template::exit, &self.scope, names)
    }

    /// The names that the linker may give to another definition.
    pub fn exported(&self) -> FxHashSet<String> {
        self.collector.exported_names().map(String::from).collect()
    }

    /// Lays out and encodes what went to other sections.
    pub fn finish(&mut self) -> Result<Assembled, String> {
        let exported = self.exported();
        self.collector.finish(&object_format(), |items, is_code| encode(items, is_code, &exported))
    }
}

/// Encodes items that are part of no function, and tells what they must be aligned to.
fn encode(
    items: Vec<Item<Piece>>,
    is_code: bool,
    exported: &FxHashSet<String>,
) -> Result<(Binary, Align), String> {
    let align = alignment(&items);
    let mut layout = Layout::default();
    layout.append(items);
    let label_count = layout.bind_names(0, exported);
    Ok((layout.finish(label_count, is_code)?, align))
}

/// What the code around `items` must be aligned to.
pub fn alignment(items: &[Item<Piece>]) -> Align {
    let mut needed = Align::BYTE;
    for item in items {
        if let Item::Padding(padding) = item {
            needed = needed.max(padding.align);
        }
    }
    needed
}

/// Assembles a module's own assembly text. As text it is only checked, and stays as it is.
pub fn emit_assembly(text: &str, output: Output, pass: &AssemblyPass) -> Result<Chunk, String> {
    pass.clone().settle(|pass, needs_bytes| {
        let collector = Collector::new(Scope::of_module(DIALECT, pass));
        let mut assembler = Assembler { collector, scope: String::new(), is_intel: false };
        let items = assembler.assemble(&text.into())?;
        let (binary, align) = encode(items, true, &assembler.exported())?;
        let assembled = assembler.finish()?;
        if needs_bytes || matches!(output, Output::Binary) {
            return Ok(Chunk { assembled, ..Chunk::new(Code::Binary(binary), align) });
        }
        let text = intel::without_prefix(text);
        let text = format!("{text}{}", if assembler.is_intel { USUAL_SYNTAX } else { "" });
        Ok(Chunk { assembled: assembled.without_contents(), ..Chunk::text(text.into(), align) })
    })
}
