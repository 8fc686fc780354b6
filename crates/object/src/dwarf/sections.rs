//! Carries what `gimli` writes into a module, as plain data with references, which serves ELF and
//! text alike.

use gimli::constants::*;
use gimli::write::{self, Relocation, RelocationTarget, Sections, Writer};
use gimli::{Encoding, Format, RunTimeEndian, SectionId};
use rustc_hash::FxHashMap;
use seldag_base::Align;

use super::bytecode::Bytecode;
use super::operands::{Operand, Operands};
use super::skeleton::{Skeleton, write_addresses, write_ranges};
use super::split_unit::SplitWriter;
use crate::data::{Data, Reference};
use crate::module::{Error, Module, Placement};
use crate::section::{Section, SectionFlags, debug_section};
use crate::symbol::{Address, Symbol};

/// The debug information of a module, under construction.
pub struct Dwarf {
    /// The version and the size of an address.
    pub encoding: Encoding,
    /// The units, lines and strings so far.
    pub tables: write::Dwarf,
    operands: Operands,
    /// The name by which a debugger finds the split units, if they are split.
    dwo_name: Option<Vec<u8>>,
}

/// The sections of a `.dwo` file. They need no relocations.
#[derive(Default)]
pub struct SplitSections(Vec<(SectionId, Vec<u8>)>);

impl SplitSections {
    /// Adds them to `module`, which is the `.dwo` file or the object itself. The linker leaves them
    /// out.
    pub fn define(&self, module: &mut Module) {
        for (id, bytes) in self.0.iter().filter(|(_, bytes)| !bytes.is_empty()) {
            let plain = debug_section(*id);
            let name = id.dwo_name().expect("the table may be split").as_bytes().into();
            let section = Section { name, flags: plain.flags | SectionFlags::EXCLUDED, ..plain };
            let placement = Placement { section: module.section(section), align: Align::BYTE };
            let mut data = Data::default();
            data.push_bytes(bytes);
            module.define_data(None, placement, data);
        }
    }
}

impl Dwarf {
    /// Empty tables of a version of DWARF, for the target of `module`. With a `dwo_name`, the units
    /// will be split off, for a debugger to find in the file of that name.
    pub fn new(module: &Module, version: u16, dwo_name: Option<&[u8]>) -> Self {
        let address_size = if module.target.is_64_bit { 8 } else { 4 };
        Self {
            encoding: Encoding { address_size, format: Format::Dwarf32, version },
            tables: write::Dwarf::new(),
            operands: Operands::default(),
            dwo_name: dwo_name.map(Vec::from),
        }
    }

    /// Whether the units will be split off.
    pub fn is_split(&self) -> bool {
        self.dwo_name.is_some()
    }

    /// A symbol as `gimli` names it.
    pub fn address(&mut self, symbol: Symbol, addend: i64) -> write::Address {
        self.operands.add(Operand::Address(symbol), addend)
    }

    /// Appends the code that pushes the address of a variable.
    pub fn push_address(&mut self, code: &mut Bytecode, symbol: Symbol, is_thread_local: bool) {
        let address = self.address(symbol, 0);
        if self.is_split() {
            let operator = match (self.encoding.version >= 5, is_thread_local) {
                // gdb 13 does not know the standard's name for this, `DW_OP_constx`.
                (_, true) => DW_OP_GNU_const_index,
                (true, false) => DW_OP_addrx,
                (false, false) => DW_OP_GNU_addr_index,
            };
            code.op_with(operator, self.operands.position(address).expect("it is a symbol"));
        } else {
            code.push_address(address);
        }
        // Such a symbol gives an offset among the module's thread-local data.
        if is_thread_local {
            code.op(DW_OP_form_tls_address);
        }
    }

    /// For `LineProgram::set_address` only: the address `to`, which lies less than 64 KiB after
    /// `from`, the address of the last row.
    ///
    /// It is written as `DW_LNS_fixed_advance_pc`, which `gimli` cannot relocate. That is shorter
    /// than an address, and the rows stay in order if the linker drops their function.
    pub fn line_step(&mut self, from: Symbol, to: Symbol) -> write::Address {
        self.operands.add(Operand::LineStep { from, to }, 0)
    }

    /// Adds the sections to `module`, but for those that are split off.
    pub fn finish(mut self, module: &mut Module) -> Result<SplitSections, Error> {
        self.write(module).map_err(|error| Error {
            symbol: None,
            message: format!("cannot write the debug information: {error}"),
        })
    }

    fn write(&mut self, module: &mut Module) -> write::Result<SplitSections> {
        let endian =
            if module.target.is_big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little };
        let Self { encoding, tables, operands, dwo_name } = self;
        let Some(dwo_name) = dwo_name else {
            let mut sections = Sections::new(SectionWriter::new(endian, &operands.all));
            tables.write(&mut sections)?;
            sections.for_each_mut(|id, writer| writer.define(id, module))?;
            return Ok(SplitSections::default());
        };

        let mut split = SplitWriter::new(*encoding, endian, operands, &tables.strings);
        let mut ids = Vec::new();
        for (_, unit) in tables.units.iter() {
            ids.push(split.add_unit(unit, dwo_name)?);
        }
        let ranges = std::mem::take(&mut split.ranges_in_object);
        let split = SplitSections(split.finish()?);

        let mut sections = Sections::new(SectionWriter::new(endian, &operands.all));
        for list in &ranges {
            write_ranges(list, *encoding, &mut sections)?;
        }
        for ((_, unit), id) in tables.units.iter().zip(ids) {
            let lines = unit.line_program.write(
                &mut sections.debug_line,
                *encoding,
                &mut tables.line_strings,
                &mut tables.strings,
            )?;
            Skeleton { unit, id, dwo_name, lines: lines.0 }
                .write(&tables.strings, &mut sections)?;
        }
        tables.line_strings.write(&mut sections.debug_line_str)?;
        sections.for_each_mut(|id, writer| writer.define(id, module))?;
        let mut addresses = SectionWriter::new(endian, &operands.all);
        write_addresses(&operands.table, *encoding, &mut addresses)?;
        addresses.define(SectionId::DebugAddr, module)?;
        Ok(split)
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

impl<'a> SectionWriter<'a> {
    fn new(endian: RunTimeEndian, operands: &'a [Operand]) -> Self {
        Self { endian, operands, bytes: Vec::new(), relocations: Vec::new() }
    }

    /// Moves the contents, if there are any, to the section `id` of `module`.
    fn define(&mut self, id: SectionId, module: &mut Module) -> write::Result<()> {
        if !self.bytes.is_empty() {
            let placement =
                Placement { section: module.section(debug_section(id)), align: Align::BYTE };
            let data = self.take_data(id, module);
            module.define_data(None, placement, data);
        }
        Ok(())
    }

    fn relocate(&mut self, offset: usize, size: u8, target: RelocationTarget, addend: i64) {
        self.relocations.push(Relocation { offset, size, target, addend, eh_pe: None });
    }

    fn take_data(&mut self, id: SectionId, module: &mut Module) -> Data {
        let mut data = Data::default();
        let mut bytes = std::mem::take(&mut self.bytes);
        let mut sections = FxHashMap::default();
        self.relocations.sort_by_key(|relocation| relocation.offset);
        for &Relocation { offset, size, target, addend, .. } in &self.relocations {
            let (symbol, minus) = match target {
                RelocationTarget::Symbol(number) => match &self.operands[number] {
                    Operand::Address(symbol) => (symbol.clone(), None),
                    Operand::LineStep { from, to } => (to.clone(), Some(from.clone())),
                },
                RelocationTarget::Section(id) => {
                    let section =
                        *sections.entry(id).or_insert_with(|| module.section(debug_section(id)));
                    (Symbol::Section { id: section, name: id.name() }, None)
                }
            };
            if id != SectionId::DebugAddr && module.is_thread_local(&symbol) {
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
