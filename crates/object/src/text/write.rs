//! Writes a module as text in the GNU assembler's dialect.

use std::io::Write;

use rustc_hash::FxHashSet;
use seldag_base::{Align, IndexVec};

use crate::chunk::{Chunk, Code, DataPlace};
use crate::data::{Data, Piece, Reference};
use crate::ids::{GlobalSymbol, SectionId};
use crate::module::{Module, ModuleItem, Placement};
use crate::section::{FLAG_LETTERS, SectionFlags, SectionKind};
use crate::symbol::{Binding, Symbol, SymbolKind, Visibility};
use crate::target::Attribute;
use crate::text::names::Names;

const BYTES_PER_LINE: usize = 64;

impl Module<'_> {
    /// The module as assembly text. Its functions must be [`Code::Text`].
    pub fn write_assembly(&self) -> Vec<u8> {
        let mut seen = FxHashSet::default();
        let mut repeats_name = IndexVec::with_capacity(self.sections.len());
        for section in self.sections.iter() {
            repeats_name.push(!seen.insert((&section.name, &section.group)));
        }
        let mut writer = TextWriter {
            module: self,
            out: Vec::new(),
            names: Names {
                symbols: self.symbols,
                owner: GlobalSymbol::new(0),
                is_reserved_word: self.target.is_reserved_word,
            },
            section: None,
            repeats_name,
            is_defined: IndexVec::filled(false, self.symbols.len()),
            annexed: self.items.iter().filter_map(annexed_function).collect(),
        };
        writer.header();
        for item in &self.items {
            writer.item(item);
        }
        writer.declarations();
        writer.out
    }
}

fn annexed_function(item: &ModuleItem) -> Option<GlobalSymbol> {
    if let ModuleItem::Annex { function, .. } = *item { Some(function) } else { None }
}

struct TextWriter<'a> {
    module: &'a Module<'a>,
    out: Vec<u8>,
    names: Names<'a>,
    section: Option<SectionId>,
    /// The assembler needs a number to tell such a section from the earlier one.
    repeats_name: IndexVec<SectionId, bool>,
    is_defined: IndexVec<GlobalSymbol, bool>,
    /// The functions that have annexes, which may name their [`Symbol::Definition`].
    annexed: FxHashSet<GlobalSymbol>,
}

impl TextWriter<'_> {
    /// Lets `write!` append to the text, which cannot fail.
    fn write_fmt(&mut self, arguments: std::fmt::Arguments<'_>) {
        let _ = self.out.write_fmt(arguments);
    }

    fn header(&mut self) {
        for (tag, value) in
            self.module.target.attributes.iter().flat_map(|attributes| &attributes.entries)
        {
            match value {
                Attribute::Number(number) => writeln!(self, "\t.attribute\t{tag}, {number}"),
                Attribute::Text(text) => writeln!(self, "\t.attribute\t{tag}, \"{text}\""),
            }
        }
        if let Some(name) = &self.module.file_name {
            self.string(".file", name);
        }
    }

    fn item(&mut self, item: &ModuleItem) {
        match *item {
            ModuleItem::Data { symbol, placement, ref data } => {
                self.place(placement);
                if let Some(symbol) = symbol {
                    self.define(symbol);
                    self.global_label(symbol);
                }
                self.data(data, None);
                if let Some(symbol) = symbol {
                    self.directive(".size", symbol, format_args!(", {}\n", data.size()));
                }
            }
            ModuleItem::Function { symbol, placement, ref data_sections, ref chunk } => {
                self.function(symbol, placement, data_sections, chunk);
            }
            ModuleItem::Annex { function, placement, ref data } => {
                self.names.owner = function;
                self.place(placement);
                self.data(data, None);
            }
            ModuleItem::Text(ref text) => {
                writeln!(self, "\t.text");
                self.out.extend_from_slice(text);
                writeln!(self);
                self.section = None;
            }
            ModuleItem::Comment { ref tools, .. } => {
                for tool in tools {
                    self.string(".ident", tool);
                }
            }
            ModuleItem::Fragment { .. } => {}
            ModuleItem::Common { symbol, size, align } => {
                self.is_defined[symbol] = true;
                self.visibility(symbol);
                self.directive(".comm", symbol, format_args!(",{size},{}\n", align.bytes()));
            }
            ModuleItem::Alias { symbol, target, offset, size } => {
                self.define(symbol);
                self.directive(".set", symbol, format_args!(", "));
                self.names.write_own_name(&mut self.out, &Symbol::Global(target));
                writeln!(self, "{offset:+}");
                if self.module.symbols[symbol].has_local_alias {
                    write!(self, "\t.set\t");
                    self.names.write(&mut self.out, &Symbol::Global(symbol));
                    write!(self, ", ");
                    self.names.write_own_name(&mut self.out, &Symbol::Global(target));
                    writeln!(self, "{offset:+}");
                }
                self.directive(".size", symbol, format_args!(", {size}\n"));
            }
        }
    }

    fn function(
        &mut self,
        symbol: GlobalSymbol,
        placement: Placement,
        data_sections: &[SectionId],
        chunk: &Chunk,
    ) {
        let Code::Text(text) = &chunk.code else {
            panic!("a function was compiled for an object file")
        };
        self.names.owner = symbol;
        self.place(placement);
        self.define(symbol);
        self.global_label(symbol);
        if self.annexed.contains(&symbol) {
            self.label(&Symbol::Definition(symbol));
        }
        self.out.extend_from_slice(text);
        self.directive(".size", symbol, format_args!(", .-"));
        self.names.write(&mut self.out, &Symbol::Global(symbol));
        writeln!(self);
        for (local, &section) in chunk.data.iter().zip(data_sections) {
            self.place(Placement { section, align: local.align });
            self.label(&Symbol::Label(local.label));
            // A linker moves the entries of `.eh_frame` apart, so a distance must start in its own
            // entry.
            self.data(
                &local.data,
                (local.place == DataPlace::UnwindFrames).then_some(Symbol::Label(local.label)),
            );
        }
    }

    /// Says what the assembler would not assume about the symbols that other modules define.
    fn declarations(&mut self) {
        for (symbol, info) in self.module.symbols.enumerate() {
            if !self.is_defined[symbol] {
                if info.binding == Binding::Weak {
                    self.directive(".weak", symbol, format_args!("\n"));
                }
                self.visibility(symbol);
            }
        }
    }

    fn place(&mut self, Placement { section, align }: Placement) {
        writeln!(self);
        if self.section.replace(section) != Some(section) {
            self.switch_to(section);
        }
        if align != Align::BYTE {
            writeln!(self, "\t.p2align\t{}", align.log2());
        }
    }

    fn switch_to(&mut self, id: SectionId) {
        let section = &self.module.sections[id];
        write!(self, "\t.section\t");
        self.names.write_name(&mut self.out, &section.name);
        write!(self, ",\"");
        self.out.extend(
            FLAG_LETTERS.iter().filter(|flag| section.flags.contains(flag.0)).map(|flag| flag.1),
        );
        if section.linked_to.is_some() {
            write!(self, "o");
        }
        if section.group.is_some() {
            write!(self, "G");
        }
        write!(self, "\",@{}", section.kind.spellings().1);
        if section.flags.contains(SectionFlags::MERGEABLE) {
            write!(self, ",{}", section.entry_size);
        }
        if let Some(partner) = &section.linked_to {
            write!(self, ",");
            self.names.write_own_name(&mut self.out, partner);
        }
        if let Some(group) = &section.group {
            write!(self, ",");
            self.names.write_name(&mut self.out, &group.name);
            if group.is_comdat {
                write!(self, ",comdat");
            }
        }
        // The assembler has sections such as `.rodata` from the start, in no group and with their
        // usual flags.
        let stands_apart =
            section.only_for.is_some() || section.flags.contains(SectionFlags::RETAINED);
        if self.repeats_name[id] || (stands_apart && section.group.is_none()) {
            write!(self, ",unique,{}", id.index());
        }
        writeln!(self);
    }

    fn define(&mut self, symbol: GlobalSymbol) {
        self.is_defined[symbol] = true;
        let info = &self.module.symbols[symbol];
        match info.binding {
            Binding::Global => self.directive(".globl", symbol, format_args!("\n")),
            Binding::Weak => self.directive(".weak", symbol, format_args!("\n")),
            Binding::Private | Binding::Local => {}
        }
        self.visibility(symbol);
        let kind = match info.kind {
            SymbolKind::Function => "function",
            SymbolKind::Object => "object",
            SymbolKind::Unknown => "notype",
            SymbolKind::ThreadLocal => "tls_object",
            SymbolKind::IndirectFunction => "gnu_indirect_function",
        };
        self.directive(".type", symbol, format_args!(",@{kind}\n"));
    }

    fn visibility(&mut self, symbol: GlobalSymbol) {
        if self.module.symbols[symbol].has_variant_convention {
            self.directive(".variant_cc", symbol, format_args!("\n"));
        }
        match self.module.symbols[symbol].visibility {
            Visibility::Default => {}
            Visibility::Hidden => self.directive(".hidden", symbol, format_args!("\n")),
            Visibility::Internal => self.directive(".internal", symbol, format_args!("\n")),
            Visibility::Protected => self.directive(".protected", symbol, format_args!("\n")),
        }
    }

    fn directive(&mut self, name: &str, symbol: GlobalSymbol, rest: std::fmt::Arguments<'_>) {
        write!(self, "\t{name}\t");
        self.names.write_own_name(&mut self.out, &Symbol::Global(symbol));
        self.write_fmt(rest);
    }

    fn global_label(&mut self, symbol: GlobalSymbol) {
        self.names.write_own_name(&mut self.out, &Symbol::Global(symbol));
        writeln!(self, ":");
        if self.module.symbols[symbol].has_local_alias {
            self.label(&Symbol::Global(symbol));
        }
    }

    fn label(&mut self, symbol: &Symbol) {
        self.names.write(&mut self.out, symbol);
        writeln!(self, ":");
    }

    /// A distance from `start`, which names the first byte, is written as one from its own place.
    fn data(&mut self, data: &Data, start: Option<Symbol>) {
        if self
            .section
            .is_some_and(|section| self.module.sections[section].kind == SectionKind::Zeros)
            && data.is_zero()
        {
            return writeln!(self, "\t.space\t{}", data.size());
        }
        let mut offset = 0;
        for piece in data.pieces() {
            match piece {
                Piece::Bytes(bytes) => {
                    for line in bytes.chunks(BYTES_PER_LINE) {
                        self.string(".ascii", line);
                    }
                }
                Piece::Zeros(count) => writeln!(self, "\t.space\t{count}"),
                Piece::Reference(reference) => self.reference(
                    reference,
                    (start.is_some() && reference.minus == start).then_some(offset),
                ),
            }
            offset += match piece {
                Piece::Bytes(bytes) => bytes.len() as i64,
                Piece::Zeros(count) => count as i64,
                Piece::Reference(reference) => reference.size.into(),
            };
        }
    }

    /// With `past_minus`, the reference lies that many bytes after the symbol that it subtracts,
    /// and is written as a distance from `.` instead.
    fn reference(
        &mut self,
        Reference { size, address, minus }: &Reference,
        past_minus: Option<i64>,
    ) {
        match size {
            1 => write!(self, "\t.byte\t"),
            _ => write!(self, "\t.{size}byte\t"),
        }
        if minus.is_some() {
            self.names.write(&mut self.out, &address.symbol);
        } else {
            self.names.write_own_name(&mut self.out, &address.symbol);
        }
        if let Some((_, suffix)) =
            self.section.and_then(|from| self.module.thread_local_offset(&address.symbol, from))
        {
            write!(self, "@{suffix}");
        }
        if let Some(minus) = minus {
            write!(self, "-");
            if past_minus.is_some() {
                write!(self, ".")
            } else {
                self.names.write(&mut self.out, minus)
            }
        }
        let offset = address.offset + past_minus.unwrap_or(0);
        if offset != 0 {
            write!(self, "{offset:+}");
        }
        writeln!(self);
    }

    fn string(&mut self, directive: &str, bytes: &[u8]) {
        write!(self, "\t{directive}\t\"");
        for &byte in bytes {
            match byte {
                b'"' | b'\\' => self.out.extend([b'\\', byte]),
                b' '..=b'~' => self.out.push(byte),
                _ => self.out.extend([
                    b'\\',
                    b'0' + (byte >> 6),
                    b'0' + (byte >> 3 & 7),
                    b'0' + (byte & 7),
                ]),
            }
        }
        writeln!(self, "\"");
    }
}
