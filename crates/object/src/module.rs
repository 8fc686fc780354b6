//! Everything that goes into one object file, in the order in which it was defined.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashMap;
use seldag_base::{Align, IndexVec};

use crate::assembler::assembled::{Assembled, Fragment};
use crate::assembler::statement::Declaration;
use crate::binary::Binary;
use crate::chunk::{Chunk, Code, DataPlace, LocalData};
use crate::data::Data;
use crate::ids::{GlobalSymbol, SectionId};
use crate::section::{Section, SectionFlags, SectionKind};
use crate::symbol::{Symbol, SymbolKind, SymbolTable};
use crate::target::{Linker, Target};

/// Something that an object file cannot express.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The global in which it occurs.
    pub symbol: Option<GlobalSymbol>,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Where a definition goes.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// Which section.
    pub section: SectionId,
    /// What its start needs there.
    pub align: Align,
}

/// A record about one function, such as its entry in `.stack_sizes`. The linker keeps it while it
/// keeps the function.
#[derive(Clone, Debug)]
pub struct Annex {
    /// Where it goes. The module links the section to the function's, and puts it in the function's
    /// group.
    pub section: Section,
    /// What its start needs.
    pub align: Align,
    /// Its contents, which may name the function's labels.
    pub data: Data,
}

#[derive(Debug)]
pub(crate) enum ModuleItem {
    Data {
        symbol: Option<GlobalSymbol>,
        placement: Placement,
        data: Data,
    },
    Function {
        symbol: GlobalSymbol,
        placement: Placement,
        data_sections: Vec<SectionId>,
        chunk: Box<Chunk>,
    },
    Annex {
        function: GlobalSymbol,
        placement: Placement,
        data: Data,
    },
    /// `.comment`, as data for an object and as the operands of `.ident` for text.
    Comment {
        tools: Vec<Vec<u8>>,
        placement: Placement,
        data: Data,
    },
    Common {
        symbol: GlobalSymbol,
        size: u64,
        align: Align,
    },
    Alias {
        symbol: GlobalSymbol,
        target: GlobalSymbol,
        offset: i64,
        size: u64,
    },
    Fragment {
        owner: Option<GlobalSymbol>,
        placement: Placement,
        binary: Binary,
    },
    /// Module assembly, for the text writer.
    Text(Vec<u8>),
}

/// An object file under construction.
#[derive(Debug)]
pub struct Module<'a> {
    /// The output's format.
    pub target: Target,
    /// What will read the output.
    pub linker: Linker,
    /// Its globals.
    pub symbols: &'a SymbolTable,
    /// The source file's name, for the symbol table.
    pub file_name: Option<Box<[u8]>>,
    /// Those that `.file` gives in assembly text.
    pub(crate) other_file_names: Vec<Vec<u8>>,
    pub(crate) sections: IndexVec<SectionId, Section>,
    pub(crate) items: Vec<ModuleItem>,
    /// The fragments that follow all else in their sections, by the number of their subsection.
    pub(crate) subsections: BTreeMap<u32, Vec<ModuleItem>>,
    pub(crate) declarations: Vec<(Symbol, Declaration)>,
    section_ids: FxHashMap<Section, SectionId>,
    /// The function by which annexes name each section of code, so that its functions share their
    /// sections.
    representatives: FxHashMap<SectionId, GlobalSymbol>,
}

impl<'a> Module<'a> {
    /// A module with nothing but the note that its stack need not be executable.
    pub fn new(target: Target, symbols: &'a SymbolTable) -> Self {
        let mut module = Self {
            target,
            linker: Linker::default(),
            symbols,
            file_name: None,
            other_file_names: Vec::new(),
            sections: IndexVec::default(),
            items: Vec::new(),
            subsections: BTreeMap::new(),
            declarations: Vec::new(),
            section_ids: FxHashMap::default(),
            representatives: FxHashMap::default(),
        };
        let section = module.section(Section::new(
            ".note.GNU-stack",
            SectionKind::Bytes,
            SectionFlags::empty(),
        ));
        module.define_data(None, Placement { section, align: Align::BYTE }, Data::default());
        module
    }

    /// Adds notes on properties of the code, which a linker merges.
    pub fn add_property_notes(&mut self, notes: &[u8]) {
        let section =
            Section::new(".note.gnu.property", SectionKind::Note, SectionFlags::ALLOCATED);
        let align = Align::of(if self.target.is_64_bit { 8 } else { 4 });
        let placement = Placement { section: self.section(section), align };
        let mut data = Data::default();
        data.push_bytes(notes);
        self.define_data(None, placement, data);
    }

    /// The module's section that equals `section`, which is added if it is new.
    pub fn section(&mut self, section: Section) -> SectionId {
        *self
            .section_ids
            .entry(section)
            .or_insert_with_key(|section| self.sections.push(section.clone()))
    }

    /// Appends a variable, or data with no name such as an entry of `.init_array`.
    pub fn define_data(&mut self, symbol: Option<GlobalSymbol>, placement: Placement, data: Data) {
        self.items.push(ModuleItem::Data { symbol, placement, data });
    }

    /// Appends a function. Its constants and its exception table, if it has any, go to the
    /// sections that `own_section` describes.
    pub fn define_function(
        &mut self,
        symbol: GlobalSymbol,
        placement: Placement,
        mut chunk: Chunk,
        own_section: impl Fn(DataPlace) -> Section,
    ) {
        let section_for = |local: &LocalData| match local.place {
            DataPlace::Constants | DataPlace::SmallConstants(_) | DataPlace::ExceptionTable => {
                self.section(own_section(local.place))
            }
            DataPlace::DebugFrames => self.section(Section::debug_frames()),
            DataPlace::UnwindPointers => self.section(Section::new(
                ".data.rel.ro",
                SectionKind::Bytes,
                SectionFlags::ALLOCATED | SectionFlags::WRITABLE,
            )),
            DataPlace::UnwindFrames => self.section(Section::unwind_frames()),
        };
        let data_sections = chunk.data.iter().map(section_for).collect();
        let placement = Placement { align: placement.align.max(chunk.align), ..placement };
        let assembled = std::mem::take(&mut chunk.assembled);
        self.items.push(ModuleItem::Function {
            symbol,
            placement,
            data_sections,
            chunk: Box::new(chunk),
        });
        self.add_assembled(Some(symbol), placement.section, assembled);
    }

    /// Appends a record about `function`, which has been defined in the section `code`.
    pub fn define_annex(
        &mut self,
        function: GlobalSymbol,
        code: SectionId,
        Annex { mut section, align, data }: Annex,
    ) {
        let representative = *self.representatives.entry(code).or_insert(function);
        section.linked_to = Some(Symbol::Global(representative));
        section.group = self.sections[code].group.clone();
        let placement = Placement { section: self.section(section), align };
        self.items.push(ModuleItem::Annex { function, placement, data });
    }

    /// Appends module assembly, whose symbols [have been
    /// declared](crate::assembler::declare_symbols). It starts in `text`.
    pub fn define_assembly(&mut self, text: Section, chunk: Chunk) {
        match chunk.code {
            Code::Text(text) => self.items.push(ModuleItem::Text(text)),
            Code::Binary(binary) => {
                let placement = Placement { section: self.section(text), align: chunk.align };
                self.items.push(ModuleItem::Fragment { owner: None, placement, binary });
                self.add_assembled(None, placement.section, chunk.assembled);
            }
        }
    }

    /// `home` is the section in which the text began.
    fn add_assembled(
        &mut self,
        owner: Option<GlobalSymbol>,
        home: SectionId,
        assembled: Assembled,
    ) {
        for Fragment { destination, align, binary } in assembled.fragments {
            let section =
                destination.section.map_or(home, |section| self.mentioned_section(section));
            let items = match destination.subsection {
                0 => &mut self.items,
                number => self.subsections.entry(number).or_default(),
            };
            let placement = Placement { section, align };
            items.push(ModuleItem::Fragment { owner, placement, binary });
        }
        self.declarations.extend(assembled.declarations);
        self.other_file_names.extend(assembled.file_names);
    }

    /// Assembly text may give only the name of a section that the compiler has described.
    fn mentioned_section(&mut self, section: Section) -> SectionId {
        if section == section.identity() && !self.section_ids.contains_key(&section) {
            let is_meant =
                |known: &Section| known.name == section.name && known.identity() == section;
            if let Some((id, _)) = self.sections.enumerate().find(|(_, known)| is_meant(known)) {
                return id;
            }
        }
        self.section(section)
    }

    /// Names the tools that made the module, in `.comment`.
    pub fn define_comment(&mut self, tools: &[Vec<u8>]) {
        if tools.is_empty() {
            return;
        }
        let mut data = Data::default();
        data.push_bytes(&[0]);
        for tool in tools {
            data.push_bytes(tool);
            data.push_bytes(&[0]);
        }
        let section = self.section(Section::comments());
        self.items.push(ModuleItem::Comment {
            placement: Placement { section, align: Align::BYTE },
            data,
            tools: tools.into(),
        });
    }

    /// Defines zeros that the linker allocates and merges by name.
    pub fn define_common(&mut self, symbol: GlobalSymbol, size: u64, align: Align) {
        self.items.push(ModuleItem::Common { symbol, size, align });
    }

    /// Defines `symbol` as `offset` bytes into `target`: a function or variable of this module, or
    /// an earlier alias.
    pub fn define_alias(
        &mut self,
        symbol: GlobalSymbol,
        target: GlobalSymbol,
        offset: i64,
        size: u64,
    ) {
        self.items.push(ModuleItem::Alias { symbol, target, offset, size });
    }

    pub(crate) fn is_thread_local(&self, symbol: &Symbol) -> bool {
        let Symbol::Global(global) = *symbol else { return false };
        self.symbols[global].kind == SymbolKind::ThreadLocal
    }

    /// The relocation and the suffix for a symbol that debug information gives as an offset, not as
    /// an address.
    pub(crate) fn thread_local_offset(
        &self,
        symbol: &Symbol,
        from: SectionId,
    ) -> Option<(u32, &'static str)> {
        let is_offset = self.is_thread_local(symbol)
            && !self.sections[from].flags.contains(SectionFlags::ALLOCATED);
        self.target.thread_local_offset.filter(|_| is_offset)
    }
}
