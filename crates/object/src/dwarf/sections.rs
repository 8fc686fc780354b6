//! Carries what `gimli` writes into a module, as plain data with references, which serves ELF and
//! text alike.

use gimli::write::{self, Relocation, RelocationTarget, Sections, Writer};
use gimli::{Encoding, Format, RunTimeEndian, SectionId};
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
    operands: Vec<Operand>,
}

/// What `gimli` takes for a symbol.
enum Operand {
    Address(Symbol),
    /// The distance from one row of a line table to the next.
    LineStep {
        from: Symbol,
        to: Symbol,
    },
}

impl Dwarf {
    /// Empty tables of a version of DWARF, for the target of `module`.
    pub fn new(module: &Module, version: u16) -> Self {
        let address_size = if module.target.is_64_bit { 8 } else { 4 };
        let encoding = Encoding { address_size, format: Format::Dwarf32, version };
        Self { encoding, tables: write::Dwarf::new(), operands: Vec::new() }
    }

    /// A symbol as `gimli` names it. That of a thread-local variable is for `DW_OP_addr` only,
    /// which then gives its offset among the module's thread-local data.
    pub fn address(&mut self, symbol: Symbol, addend: i64) -> write::Address {
        self.operands.push(Operand::Address(symbol));
        write::Address::Symbol { symbol: self.operands.len() - 1, addend }
    }

    /// For `LineProgram::set_address` only: the address `to`, which lies less than 64 KiB after
    /// `from`, the address of the last row.
    ///
    /// It is written as `DW_LNS_fixed_advance_pc`, which `gimli` cannot relocate. That is shorter
    /// than an address, and the rows stay in order if the linker drops their function.
    pub fn line_step(&mut self, from: Symbol, to: Symbol) -> write::Address {
        self.operands.push(Operand::LineStep { from, to });
        write::Address::Symbol { symbol: self.operands.len() - 1, addend: 0 }
    }

    /// Adds the sections to `module`.
    pub fn finish(mut self, module: &mut Module) -> Result<(), Error> {
        let endian =
            if module.target.is_big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little };
        let mut sections = Sections::new(SectionWriter {
            endian,
            operands: &self.operands,
            bytes: Vec::new(),
            relocations: Vec::new(),
        });
        let failure = |error| Error {
            symbol: None,
            message: format!("cannot write the debug information: {error}"),
        };
        self.tables.write(&mut sections).map_err(failure)?;
        sections.for_each_mut(|id, writer| {
            if !writer.bytes.is_empty() {
                let placement =
                    Placement { section: module.section(debug_section(id)), align: Align::BYTE };
                let data = writer.take_data(module);
                module.define_data(None, placement, data);
            }
            Ok(())
        })
    }
}

/// The bytes and the relocations of one section.
#[derive(Clone)]
struct SectionWriter<'a> {
    endian: RunTimeEndian,
    operands: &'a [Operand],
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl SectionWriter<'_> {
    fn relocate(&mut self, offset: usize, size: u8, target: RelocationTarget, addend: i64) {
        self.relocations.push(Relocation { offset, size, target, addend, eh_pe: None });
    }

    fn take_data(&mut self, module: &mut Module) -> Data {
        let mut data = Data::default();
        let mut bytes = std::mem::take(&mut self.bytes);
        self.relocations.sort_by_key(|relocation| relocation.offset);
        for &Relocation { offset, size, target, addend, .. } in &self.relocations {
            let (symbol, minus) = match target {
                RelocationTarget::Symbol(number) => match &self.operands[number] {
                    Operand::Address(symbol) => (symbol.clone(), None),
                    Operand::LineStep { from, to } => (to.clone(), Some(from.clone())),
                },
                RelocationTarget::Section(id) => {
                    let section = module.section(debug_section(id));
                    (Symbol::Section { id: section, name: id.name() }, None)
                }
            };
            if module.is_thread_local(&symbol) {
                // `gimli` relocates the operand of no other operator, and a debugger would add the
                // load address to it.
                bytes[offset - 1] =
                    if size == 8 { gimli::DW_OP_const8u.0 } else { gimli::DW_OP_const4u.0 };
            }
            data.push_bytes(&bytes[data.size() as usize..offset]);
            let address = Address { offset: addend, ..symbol.into() };
            data.push_reference(Reference { size, address, minus });
        }
        data.push_bytes(&bytes[data.size() as usize..]);
        data
    }
}

impl Writer for SectionWriter<'_> {
    type Endian = RunTimeEndian;

    fn endian(&self) -> RunTimeEndian {
        self.endian
    }

    fn len(&self) -> usize {
        self.bytes.len()
    }

    fn write(&mut self, bytes: &[u8]) -> write::Result<()> {
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn write_at(&mut self, offset: usize, bytes: &[u8]) -> write::Result<()> {
        let field = self.bytes.get_mut(offset..offset + bytes.len());
        field.ok_or(write::Error::OffsetOutOfBounds)?.copy_from_slice(bytes);
        Ok(())
    }

    fn write_address(&mut self, address: write::Address, mut size: u8) -> write::Result<()> {
        let (symbol, addend) = match address {
            write::Address::Constant(number) => return self.write_udata(number, size),
            write::Address::Symbol { symbol, addend } => (symbol, addend),
        };
        if let Operand::LineStep { .. } = self.operands[symbol] {
            let set_address = [0, 1 + size, gimli::DW_LNE_set_address.0];
            assert!(self.bytes.ends_with(&set_address), "a step is only for a line table");
            self.bytes.truncate(self.bytes.len() - set_address.len());
            self.bytes.push(gimli::DW_LNS_fixed_advance_pc.0);
            size = 2;
        }
        self.relocate(self.len(), size, RelocationTarget::Symbol(symbol), addend);
        self.write_udata(0, size)
    }

    fn write_offset(&mut self, value: usize, section: SectionId, size: u8) -> write::Result<()> {
        self.relocate(self.len(), size, RelocationTarget::Section(section), value as i64);
        self.write_udata(0, size)
    }

    fn write_offset_at(
        &mut self,
        offset: usize,
        value: usize,
        section: SectionId,
        size: u8,
    ) -> write::Result<()> {
        self.relocate(offset, size, RelocationTarget::Section(section), value as i64);
        self.write_udata_at(offset, 0, size)
    }
}
