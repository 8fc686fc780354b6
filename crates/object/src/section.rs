//! Sections, as ELF has them.

use object::elf;

use crate::ids::GlobalSymbol;
use crate::symbol::Symbol;

const SHT_LLVM_LINKER_OPTIONS: u32 = 0x6fff_4c01;

/// The type of an ELF section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SectionKind {
    /// `SHT_PROGBITS`.
    Bytes,
    /// Takes no room in the file.
    Zeros,
    /// `SHT_INIT_ARRAY`.
    InitArray,
    /// `SHT_FINI_ARRAY`.
    FiniArray,
    /// `SHT_PREINIT_ARRAY`.
    PreinitArray,
    /// `SHT_NOTE`.
    Note,
    /// The names of libraries for lld to add to the link.
    DependentLibraries,
    /// Pairs of an option and its value, for the linker.
    LinkerOptions,
}

bitflags::bitflags! {
    /// How a section is loaded and linked.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct SectionFlags: u32 {
        /// It is loaded into memory.
        const ALLOCATED = elf::SHF_ALLOC;
        /// The program may change it.
        const WRITABLE = elf::SHF_WRITE;
        /// It holds code.
        const EXECUTABLE = elf::SHF_EXECINSTR;
        /// The linker may merge equal entries of [`Section::entry_size`] bytes.
        const MERGEABLE = elf::SHF_MERGE;
        /// The entries to merge are strings that end in zero.
        const STRINGS = elf::SHF_STRINGS;
        /// Each thread has a copy.
        const THREAD_LOCAL = elf::SHF_TLS;
        /// Survives `--gc-sections`.
        const RETAINED = elf::SHF_GNU_RETAIN;
        /// Addressed from the global pointer.
        const SMALL_DATA = elf::SHF_MIPS_GPREL;
        /// The linker leaves it out.
        const EXCLUDED = elf::SHF_EXCLUDE;
    }
}

/// Sections that differ in any field are different, even under one name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Section {
    /// Such as `.text`.
    pub name: Box<[u8]>,
    /// Its type.
    pub kind: SectionKind,
    /// How it is loaded and linked.
    pub flags: SectionFlags,
    /// The size of each entry, if the linker may merge equal ones.
    pub entry_size: u32,
    /// The sections with which the linker keeps or drops it.
    pub group: Option<Group>,
    /// `SHF_LINK_ORDER`: the linker keeps it while it keeps the section of this symbol, and sorts
    /// it by that. Assembly text needs the symbol to be defined first.
    pub linked_to: Option<Symbol>,
    /// Sets it apart from others of its name, so that the linker can drop this global alone.
    pub only_for: Option<GlobalSymbol>,
    /// The number by which assembly text sets it apart from others of its name.
    pub unique: Option<u32>,
}

/// Sections that the linker keeps or drops together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    /// Its signature.
    pub name: Box<[u8]>,
    /// Whether the linker keeps only one group of this name.
    pub is_comdat: bool,
}

impl Section {
    pub(crate) fn unwind_frames() -> Self {
        Self::new(".eh_frame", SectionKind::Bytes, SectionFlags::ALLOCATED)
    }

    /// `.comment`, which names the tools that made an object.
    pub(crate) fn comments() -> Self {
        let flags = SectionFlags::MERGEABLE | SectionFlags::STRINGS;
        Self { entry_size: 1, ..Self::new(".comment", SectionKind::Bytes, flags) }
    }

    pub(crate) fn debug_frames() -> Self {
        debug_section(gimli::SectionId::DebugFrame)
    }

    /// A section in no group.
    pub fn new(name: impl AsRef<[u8]>, kind: SectionKind, flags: SectionFlags) -> Self {
        Self {
            name: name.as_ref().into(),
            kind,
            flags,
            entry_size: 0,
            group: None,
            linked_to: None,
            only_for: None,
            unique: None,
        }
    }

    /// The section without its type and flags, which assembly text need not repeat.
    pub(crate) fn identity(&self) -> Self {
        Self {
            kind: SectionKind::Bytes,
            flags: SectionFlags::empty(),
            entry_size: 0,
            ..self.clone()
        }
    }
}

impl SectionKind {
    pub(crate) const ALL: [Self; 8] = [
        Self::Bytes,
        Self::Zeros,
        Self::InitArray,
        Self::FiniArray,
        Self::PreinitArray,
        Self::Note,
        Self::DependentLibraries,
        Self::LinkerOptions,
    ];

    /// Its `sh_type`, and its name in a `.section` directive.
    pub(crate) fn spellings(self) -> (u32, &'static str) {
        match self {
            Self::Bytes => (elf::SHT_PROGBITS, "progbits"),
            Self::Zeros => (elf::SHT_NOBITS, "nobits"),
            Self::InitArray => (elf::SHT_INIT_ARRAY, "init_array"),
            Self::FiniArray => (elf::SHT_FINI_ARRAY, "fini_array"),
            Self::PreinitArray => (elf::SHT_PREINIT_ARRAY, "preinit_array"),
            Self::Note => (elf::SHT_NOTE, "note"),
            Self::DependentLibraries => {
                (elf::SHT_LLVM_DEPENDENT_LIBRARIES, "llvm_dependent_libraries")
            }
            Self::LinkerOptions => (SHT_LLVM_LINKER_OPTIONS, "llvm_linker_options"),
        }
    }
}

/// The letter for each flag in a `.section` directive.
pub(crate) const FLAG_LETTERS: [(SectionFlags, u8); 9] = [
    (SectionFlags::SMALL_DATA, b's'),
    (SectionFlags::ALLOCATED, b'a'),
    (SectionFlags::EXCLUDED, b'e'),
    (SectionFlags::EXECUTABLE, b'x'),
    (SectionFlags::WRITABLE, b'w'),
    (SectionFlags::MERGEABLE, b'M'),
    (SectionFlags::STRINGS, b'S'),
    (SectionFlags::THREAD_LOCAL, b'T'),
    (SectionFlags::RETAINED, b'R'),
];

/// The section that holds one table of DWARF.
pub(crate) fn debug_section(id: gimli::SectionId) -> Section {
    let plain = Section::new(id.name(), SectionKind::Bytes, SectionFlags::empty());
    match id {
        gimli::SectionId::DebugStr | gimli::SectionId::DebugLineStr => Section {
            flags: SectionFlags::MERGEABLE | SectionFlags::STRINGS,
            entry_size: 1,
            ..plain
        },
        _ => plain,
    }
}
