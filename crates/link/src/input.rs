//! Reads the sections, symbols and relocations of one relocatable object.

use object::LittleEndian as Little;
use object::elf::{self, FileHeader64, Rela64};
use object::read::elf::{FileHeader, SectionHeader, Sym};

use crate::x86_64;

pub(crate) type Result<T> = std::result::Result<T, String>;

pub(crate) struct Input<'a> {
    pub(crate) bytes: &'a [u8],
    /// Where in the bytes the section headers start.
    pub(crate) headers: usize,
    pub(crate) sections: Vec<Section<'a>>,
    pub(crate) symbols: Vec<Symbol<'a>>,
}

pub(crate) struct Section<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) kind: u32,
    flags: u64,
    pub(crate) size: u64,
    pub(crate) align: u64,
    /// Empty for a section of zeros.
    pub(crate) contents: &'a [u8],
    pub(crate) relocations: &'a [Rela64<Little>],
}

impl Section<'_> {
    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & u64::from(flag) != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Home {
    Undefined,
    Absolute,
    /// The linker finds room for it, and its value is its alignment.
    Common,
    Section(usize),
}

pub(crate) struct Symbol<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) home: Home,
    pub(crate) value: u64,
    pub(crate) size: u64,
    pub(crate) kind: u8,
    pub(crate) is_local: bool,
    /// It may be missing, or give way to another definition.
    pub(crate) is_weak: bool,
    pub(crate) is_hidden: bool,
}

impl<'a> Input<'a> {
    pub(crate) fn read(bytes: &'a [u8]) -> Result<Self> {
        let header = FileHeader64::<Little>::parse(bytes).ok().filter(|header| {
            header.e_type(Little) == elf::ET_REL && header.e_machine(Little) == x86_64::MACHINE
        });
        let Some(header) = header else {
            return Err(format!(
                "this is not an ELF object for `{}`; compile it for the JIT",
                x86_64::NAME
            ));
        };
        Self::read_tables(header, bytes).map_err(|error| format!("the object is damaged: {error}"))
    }

    fn read_tables(header: &FileHeader64<Little>, bytes: &'a [u8]) -> object::Result<Self> {
        let table = header.sections(Little, bytes)?;
        let mut sections = Vec::new();
        for section in table.iter() {
            sections.push(Section {
                name: table.section_name(Little, section)?,
                kind: section.sh_type(Little),
                flags: section.sh_flags(Little),
                size: section.sh_size(Little),
                align: section.sh_addralign(Little).max(1),
                contents: section.data(Little, bytes)?,
                relocations: &[],
            });
        }
        for section in table.iter() {
            if let Some((relocations, _)) = section.rela(Little, bytes)? {
                let patched = section.info_link(Little);
                table.section(patched)?;
                sections[patched.0].relocations = relocations;
            }
        }

        let symbol_table = table.symbols(Little, bytes, elf::SHT_SYMTAB)?;
        let mut symbols = Vec::new();
        for (index, symbol) in symbol_table.enumerate() {
            let mut is_in_comdat = false;
            let home = match symbol_table.symbol_section(Little, symbol, index)? {
                Some(section) => {
                    table.section(section)?;
                    is_in_comdat = sections[section.0].has(elf::SHF_GROUP);
                    Home::Section(section.0)
                }
                None if symbol.is_common(Little) => Home::Common,
                None if symbol.is_absolute(Little) || index.0 == 0 => Home::Absolute,
                None => Home::Undefined,
            };
            symbols.push(Symbol {
                name: symbol_table.symbol_name(Little, symbol)?,
                home,
                value: symbol.st_value(Little),
                size: symbol.st_size(Little),
                kind: symbol.st_type(),
                is_local: symbol.is_local(),
                // Every copy of a comdat is loaded, and the symbols of the first one are used.
                is_weak: symbol.is_weak() || is_in_comdat || home == Home::Common,
                is_hidden: symbol.st_visibility() != elf::STV_DEFAULT,
            });
        }
        Ok(Self { bytes, headers: header.e_shoff(Little) as usize, sections, symbols })
    }
}

/// A name for a message.
pub(crate) fn shown(name: &[u8]) -> String {
    format!("`{}`", String::from_utf8_lossy(name))
}
