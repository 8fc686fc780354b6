//! Carries what `gimli` writes into a module, as plain data with references, which serves ELF and
//! text alike.

use gimli::write::{self, EndianVec, RelocateWriter, Relocation, RelocationTarget, Sections};
use gimli::{Encoding, Format, RunTimeEndian};
use seldag_base::Align;

use crate::data::{Data, Reference};
use crate::module::{Error, Module, Placement};
use crate::section::debug_section;
use crate::symbol::{Address, Symbol};

/// The debug information of a module, under construction.
pub struct Dwarf {
    /// The version and the size of an address.
    pub encoding: Encoding,
    /// The units, lines and strings so far.
    pub tables: write::Dwarf,
    symbols: Vec<Symbol>,
}

impl Dwarf {
    /// Empty tables of a version of DWARF, for the target of `module`.
    pub fn new(module: &Module, version: u16) -> Self {
        let address_size = if module.target.is_64_bit { 8 } else { 4 };
        let encoding = Encoding { address_size, format: Format::Dwarf32, version };
        Self { encoding, tables: write::Dwarf::new(), symbols: Vec::new() }
    }

    /// A symbol as `gimli` names it. That of a thread-local variable is for `DW_OP_addr` only,
    /// which then gives its offset among the module's thread-local data.
    pub fn address(&mut self, symbol: Symbol, addend: i64) -> write::Address {
        self.symbols.push(symbol);
        write::Address::Symbol { symbol: self.symbols.len() - 1, addend }
    }

    /// Adds the sections to `module`.
    pub fn finish(mut self, module: &mut Module) -> Result<(), Error> {
        let endian =
            if module.target.is_big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little };
        let mut sections =
            Sections::new(SectionWriter { bytes: EndianVec::new(endian), relocations: Vec::new() });
        let failure = |error| Error {
            symbol: None,
            message: format!("cannot write the debug information: {error}"),
        };
        self.tables.write(&mut sections).map_err(failure)?;
        sections.for_each_mut(|id, writer| {
            if !writer.bytes.slice().is_empty() {
                let placement =
                    Placement { section: module.section(debug_section(id)), align: Align::BYTE };
                let data = self.data(writer, module);
                module.define_data(None, placement, data);
            }
            Ok(())
        })
    }

    fn data(&self, writer: &mut SectionWriter, module: &mut Module) -> Data {
        let mut data = Data::default();
        let mut bytes = writer.bytes.take();
        writer.relocations.sort_by_key(|relocation| relocation.offset);
        for &Relocation { offset, size, target, addend, .. } in &writer.relocations {
            let symbol = match target {
                RelocationTarget::Symbol(number) => self.symbols[number].clone(),
                RelocationTarget::Section(id) => {
                    Symbol::Section { id: module.section(debug_section(id)), name: id.name() }
                }
            };
            if module.is_thread_local(&symbol) {
                // `gimli` relocates the operand of no other operator, and a debugger would add the
                // load address to it.
                bytes[offset - 1] =
                    if size == 8 { gimli::DW_OP_const8u.0 } else { gimli::DW_OP_const4u.0 };
            }
            data.push_bytes(&bytes[data.size() as usize..offset]);
            data.push_reference(Reference {
                size,
                address: Address { offset: addend, ..symbol.into() },
                minus: None,
            });
        }
        data.push_bytes(&bytes[data.size() as usize..]);
        data
    }
}

#[derive(Clone)]
struct SectionWriter {
    bytes: EndianVec<RunTimeEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for SectionWriter {
    type Writer = EndianVec<RunTimeEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}
