//! Writes a module as a relocatable ELF file.

use object::write::StringId;
use object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Sym, SymbolIndex, Writer};
use object::{Endianness, elf};
use rustc_hash::FxHashMap;
use seldag_base::IndexVec;

use crate::elf::link::{Anchor, Definition, Linked};
use crate::ids::{GlobalSymbol, SectionId};
use crate::module::{Error, Module};
use crate::section::{Group, Section, SectionFlags, SectionKind};
use crate::symbol::{Binding, SymbolKind, Visibility};
use crate::target::{Attribute, Attributes, Target};
use crate::text::names::private_name;

/// A bit of `st_other`, on the architectures that have scalable vectors.
const VARIANT_CONVENTION: u8 = 0x80;

/// The type of the attributes section, on every target that has one.
const SHT_ATTRIBUTES: u32 = elf::SHT_LOPROC + 3;

impl Module<'_> {
    /// The module as an object file. Its functions must be [`Code::Binary`](crate::Code::Binary).
    pub fn write_elf(&self) -> Result<Vec<u8>, Error> {
        let linked = Linked::new(self)?;
        let plan = Plan::new(&linked);
        let mut bytes = Vec::new();
        let byte_order =
            if self.target.is_big_endian { Endianness::Big } else { Endianness::Little };
        let mut writer = Writer::new(byte_order, self.target.is_64_bit, &mut bytes);
        let layout = plan.reserve(&mut writer);
        plan.write(&mut writer, &layout)
            .map_err(|error| Error { symbol: None, message: error.to_string() })?;
        Ok(bytes)
    }
}

/// An entry of the symbol table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum SymbolEntry<'a> {
    File(&'a [u8]),
    Anchor(Anchor<'a>),
    /// The name of a group that no global shares, and the group's number.
    Signature(&'a [u8], usize),
}

struct SectionGroup<'a> {
    signature: SymbolEntry<'a>,
    is_comdat: bool,
    members: Vec<SectionId>,
}

/// What the file will hold.
struct Plan<'a> {
    linked: &'a Linked<'a>,
    groups: Vec<SectionGroup<'a>>,
    /// Locals first.
    symbols: Vec<SymbolEntry<'a>>,
    private_names: FxHashMap<GlobalSymbol, Vec<u8>>,
    relocation_names: IndexVec<SectionId, Option<Vec<u8>>>,
    attributes: Option<(&'static str, Vec<u8>)>,
}

/// Where a section lies in the file.
#[derive(Clone, Copy)]
struct Slot {
    index: SectionIndex,
    name: StringId,
    offset: usize,
}

struct FileLayout<'a> {
    groups: Vec<Slot>,
    sections: IndexVec<SectionId, Slot>,
    relocations: IndexVec<SectionId, Option<Slot>>,
    attributes: Option<Slot>,
    symbol_names: Vec<Option<StringId>>,
    symbol_indices: FxHashMap<SymbolEntry<'a>, SymbolIndex>,
    symbol_table: SectionIndex,
}

impl<'a> Plan<'a> {
    fn new(linked: &'a Linked<'a>) -> Self {
        let module = linked.module;
        let relocation_name = |(id, section): (SectionId, &Section)| {
            (!linked.contents[id].relocations.is_empty())
                .then(|| [b".rela", &*section.name].concat())
        };
        let attributes = module.target.attributes.as_ref();
        let mut plan = Self {
            linked,
            groups: groups(linked),
            symbols: Vec::new(),
            private_names: FxHashMap::default(),
            relocation_names: module.sections.enumerate().map(relocation_name).collect(),
            attributes: attributes.map(|attributes| {
                (attributes.section, attribute_bytes(attributes, &module.target))
            }),
        };
        plan.choose_symbols();
        plan
    }

    fn choose_symbols(&mut self) {
        let Linked { module, contents, definitions, .. } = self.linked;
        let defined = module.symbols.enumerate().filter(|&(symbol, info)| {
            info.binding != Binding::Private
                && !matches!(definitions[symbol], Definition::Undefined)
        });
        let referenced =
            contents.iter().flat_map(|contents| &contents.relocations).map(|entry| entry.anchor);
        let anchors = defined
            .map(|(symbol, _)| Anchor::Global(symbol))
            .chain(referenced.filter(|&anchor| anchor != Anchor::Nothing))
            .map(SymbolEntry::Anchor);
        let file = module.file_name.as_deref().map(SymbolEntry::File);
        let signatures = self.groups.iter().map(|group| group.signature);
        // A file owns the local symbols after it, so these come last.
        let other_files = module.other_file_names.iter().map(|name| SymbolEntry::File(name));
        let all = file.into_iter().chain(anchors).chain(signatures).chain(other_files);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut symbols = Vec::new();
        for entry in all {
            if seen.insert(entry) {
                symbols.push(entry);
            }
        }
        // ELF wants local symbols before all others.
        symbols.sort_by_key(|&entry| self.binding(entry) != elf::STB_LOCAL);
        for &entry in &symbols {
            if let SymbolEntry::Anchor(Anchor::Global(global)) = entry
                && module.symbols[global].binding == Binding::Private
            {
                self.private_names.insert(global, private_name(module.symbols, global));
            }
        }
        self.symbols = symbols;
    }

    fn binding(&self, entry: SymbolEntry<'_>) -> u8 {
        match entry {
            SymbolEntry::Anchor(Anchor::External(_)) => elf::STB_GLOBAL,
            SymbolEntry::Anchor(Anchor::Global(global)) => {
                match self.linked.module.symbols[global].binding {
                    Binding::Private | Binding::Local => elf::STB_LOCAL,
                    Binding::Global if self.linked.weakened.contains(&global) => elf::STB_WEAK,
                    Binding::Global => elf::STB_GLOBAL,
                    Binding::Weak => elf::STB_WEAK,
                }
            }
            _ => elf::STB_LOCAL,
        }
    }

    fn name(&'a self, entry: SymbolEntry<'a>) -> Option<&'a [u8]> {
        let name = match entry {
            SymbolEntry::File(name)
            | SymbolEntry::Signature(name, _)
            | SymbolEntry::Anchor(Anchor::External(name)) => name,
            SymbolEntry::Anchor(Anchor::Global(global)) => self
                .private_names
                .get(&global)
                .map_or(&*self.linked.module.symbols[global].name, Vec::as_slice),
            // Disassemblers and debuggers skip a symbol of this name.
            SymbolEntry::Anchor(Anchor::Local(_)) => b".L0 ",
            SymbolEntry::Anchor(Anchor::Section(_) | Anchor::Nothing) => return None,
        };
        // ELF ends a name at its first zero.
        name.split(|&byte| byte == 0).next()
    }

    fn members<'b>(
        &self,
        group: &'b SectionGroup<'_>,
        layout: &'b FileLayout<'_>,
    ) -> impl Iterator<Item = SectionIndex> + use<'b> {
        let slots = group
            .members
            .iter()
            .flat_map(|&id| [Some(layout.sections[id]), layout.relocations[id]]);
        slots.flatten().map(|slot| slot.index)
    }

    fn reserve(&'a self, writer: &mut Writer<'a>) -> FileLayout<'a> {
        let Linked { module, contents, .. } = self.linked;
        writer.reserve_file_header();
        let mut slot = |name: &'a [u8], reserve: &dyn Fn(&mut Writer<'a>) -> usize| Slot {
            index: writer.reserve_section_index(),
            name: writer.add_section_name(name.split(|&byte| byte == 0).next().unwrap_or_default()),
            offset: reserve(writer),
        };
        let size = |group: &SectionGroup<'_>| {
            group.members.iter().map(|&id| 1 + self.relocation_names[id].iter().len()).sum()
        };
        let mut groups = Vec::with_capacity(self.groups.len());
        for group in &self.groups {
            groups.push(slot(b".group", &|writer| writer.reserve_comdat(size(group))));
        }
        let mut sections = IndexVec::with_capacity(module.sections.len());
        for (id, section) in module.sections.enumerate() {
            let align = file_align(contents[id].align);
            sections.push(slot(&section.name, &|writer| {
                writer.reserve(contents[id].bytes.len(), align)
            }));
        }
        let mut relocations = IndexVec::filled(None, module.sections.len());
        for (id, name) in self.relocation_names.enumerate() {
            let Some(name) = name else { continue };
            let count = contents[id].relocations.len();
            relocations[id] = Some(slot(name, &|writer| writer.reserve_relocations(count, true)));
        }
        let attributes = self.attributes.as_ref();
        let attributes = attributes
            .map(|(name, bytes)| slot(name.as_bytes(), &|writer| writer.reserve(bytes.len(), 1)));
        let symbol_table = writer.reserve_symtab_section_index();
        let mut layout = FileLayout {
            groups,
            sections,
            relocations,
            attributes,
            symbol_names: Vec::new(),
            symbol_indices: FxHashMap::default(),
            symbol_table,
        };
        self.reserve_tables(writer, &mut layout);
        layout
    }

    fn reserve_tables(&'a self, writer: &mut Writer<'a>, layout: &mut FileLayout<'a>) {
        writer.reserve_null_symbol_index();
        for &entry in &self.symbols {
            let section = self.symbol(entry, layout).section;
            layout.symbol_indices.insert(entry, writer.reserve_symbol_index(section));
            layout.symbol_names.push(self.name(entry).map(|name| writer.add_string(name)));
        }
        if writer.symtab_shndx_needed() {
            writer.reserve_symtab_shndx_section_index();
        }
        writer.reserve_strtab_section_index();
        writer.reserve_shstrtab_section_index();
        writer.reserve_symtab();
        writer.reserve_symtab_shndx();
        writer.reserve_strtab();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();
    }

    /// A symbol, but for its name.
    fn symbol(&self, entry: SymbolEntry<'_>, layout: &FileLayout<'_>) -> Sym {
        let st_info = self.binding(entry) << 4;
        let plain = Sym {
            name: None,
            section: None,
            st_info,
            st_other: 0,
            st_shndx: 0,
            st_value: 0,
            st_size: 0,
        };
        let global = match entry {
            SymbolEntry::File(_) => {
                return Sym { st_info: elf::STT_FILE, st_shndx: elf::SHN_ABS, ..plain };
            }
            SymbolEntry::Signature(_, group) => {
                return Sym { section: Some(layout.groups[group].index), ..plain };
            }
            SymbolEntry::Anchor(Anchor::External(_) | Anchor::Nothing) => return plain,
            SymbolEntry::Anchor(Anchor::Section(id)) => {
                return Sym {
                    st_info: elf::STT_SECTION,
                    section: Some(layout.sections[id].index),
                    ..plain
                };
            }
            SymbolEntry::Anchor(Anchor::Local(place)) => {
                return Sym {
                    section: Some(layout.sections[place.section].index),
                    st_value: place.offset,
                    ..plain
                };
            }
            SymbolEntry::Anchor(Anchor::Global(global)) => global,
        };
        let info = &self.linked.module.symbols[global];
        let definition = self.linked.definitions[global];
        let kind = match (info.kind, definition) {
            (SymbolKind::ThreadLocal, _) => elf::STT_TLS,
            (_, Definition::Undefined) => elf::STT_NOTYPE,
            (SymbolKind::Function, _) => elf::STT_FUNC,
            (SymbolKind::Object, _) => elf::STT_OBJECT,
            (SymbolKind::Unknown, _) => elf::STT_NOTYPE,
            (SymbolKind::IndirectFunction, _) => elf::STT_GNU_IFUNC,
        };
        let st_other = match info.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Internal => elf::STV_INTERNAL,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        let variant = if info.has_variant_convention { VARIANT_CONVENTION } else { 0 };
        let typed = Sym { st_info: st_info | kind, st_other: st_other | variant, ..plain };
        match definition {
            Definition::Undefined => typed,
            Definition::Absolute(value) => {
                Sym { st_shndx: elf::SHN_ABS, st_value: value as u64, ..typed }
            }
            Definition::At { place, size } => Sym {
                section: Some(layout.sections[place.section].index),
                st_value: place.offset,
                st_size: size,
                ..typed
            },
            Definition::Common { size, align } => {
                Sym { st_shndx: elf::SHN_COMMON, st_value: align.bytes(), st_size: size, ..typed }
            }
        }
    }

    /// GNU ld heeds GNU's extensions only in a file that says it has them.
    fn os_abi(&self) -> u8 {
        let module = self.linked.module;
        let retains =
            module.sections.iter().any(|section| section.flags.contains(SectionFlags::RETAINED));
        let resolves = module.symbols.iter().any(|info| info.kind == SymbolKind::IndirectFunction);
        if retains || resolves { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE }
    }

    fn write(&self, writer: &mut Writer<'_>, layout: &FileLayout<'_>) -> object::write::Result<()> {
        let Linked { module, contents, .. } = self.linked;
        let Target { machine: e_machine, flags: e_flags, .. } = module.target;
        let header = FileHeader {
            os_abi: self.os_abi(),
            abi_version: 0,
            e_type: elf::ET_REL,
            e_machine,
            e_entry: 0,
            e_flags,
        };
        writer.write_file_header(&header)?;
        for (group, slot) in self.groups.iter().zip(&layout.groups) {
            let flags = if group.is_comdat { elf::GRP_COMDAT } else { 0 };
            writer.pad_until(slot.offset);
            writer.write(&module.target.bytes(flags.into(), 4).collect::<Vec<_>>());
            for index in self.members(group, layout) {
                writer.write_comdat_entry(index);
            }
        }
        for (id, contents) in contents.enumerate() {
            writer.pad_until(layout.sections[id].offset);
            writer.write(&contents.bytes);
        }
        for contents in contents.iter().filter(|contents| !contents.relocations.is_empty()) {
            writer.write_align_relocation();
            for entry in &contents.relocations {
                let r_sym = match entry.anchor {
                    Anchor::Nothing => 0,
                    anchor => layout.symbol_indices[&SymbolEntry::Anchor(anchor)].0,
                };
                let relocation = Rel {
                    r_offset: entry.offset,
                    r_sym,
                    r_type: entry.kind,
                    r_addend: entry.addend,
                };
                writer.write_relocation(true, &relocation);
            }
        }
        if let Some((_, bytes)) = &self.attributes {
            writer.write(bytes);
        }
        writer.write_null_symbol();
        for (&entry, &name) in self.symbols.iter().zip(&layout.symbol_names) {
            writer.write_symbol(&Sym { name, ..self.symbol(entry, layout) });
        }
        writer.write_symtab_shndx();
        writer.write_strtab();
        writer.write_shstrtab();
        self.write_section_headers(writer, layout);
        Ok(())
    }

    fn write_section_headers(&self, writer: &mut Writer<'_>, layout: &FileLayout<'_>) {
        let Linked { module, contents, .. } = self.linked;
        let group_flag =
            |id: SectionId| if module.sections[id].group.is_some() { elf::SHF_GROUP } else { 0 };
        writer.write_null_section_header();
        for (group, slot) in self.groups.iter().zip(&layout.groups) {
            let signature = layout.symbol_indices[&group.signature];
            let count = self.members(group, layout).count();
            writer.write_comdat_section_header(
                slot.name,
                layout.symbol_table,
                signature,
                slot.offset,
                count,
            );
        }
        for (id, section) in module.sections.enumerate() {
            let size = if section.kind == SectionKind::Zeros {
                contents[id].size
            } else {
                contents[id].bytes.len() as u64
            };
            let link =
                section.linked_to.as_ref().and_then(|partner| self.linked.place_of(partner, None));
            let link_flag = if link.is_some() { elf::SHF_LINK_ORDER } else { 0 };
            writer.write_section_header(&SectionHeader {
                sh_flags: (section.flags.bits() | group_flag(id) | link_flag).into(),
                sh_link: link.map_or(0, |place| layout.sections[place.section].index.0),
                sh_addralign: contents[id].align.bytes(),
                sh_entsize: section.entry_size.into(),
                ..section_header(layout.sections[id], section.kind.spellings().0, size)
            });
        }
        let word = if module.target.is_64_bit { 8 } else { 4 };
        for (id, slot) in
            layout.relocations.enumerate().filter_map(|(id, slot)| Some((id, (*slot)?)))
        {
            writer.write_section_header(&SectionHeader {
                sh_flags: (elf::SHF_INFO_LINK | group_flag(id)).into(),
                sh_link: layout.symbol_table.0,
                sh_info: layout.sections[id].index.0,
                sh_addralign: word,
                sh_entsize: 3 * word,
                ..section_header(
                    slot,
                    elf::SHT_RELA,
                    3 * word * contents[id].relocations.len() as u64,
                )
            });
        }
        if let Some((slot, (_, bytes))) = layout.attributes.zip(self.attributes.as_ref()) {
            writer.write_section_header(&section_header(slot, SHT_ATTRIBUTES, bytes.len() as u64));
        }
        let locals = self.symbols.partition_point(|&entry| self.binding(entry) == elf::STB_LOCAL);
        writer.write_symtab_section_header(1 + locals as u32);
        writer.write_symtab_shndx_section_header();
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
    }
}

/// A relocatable file is never mapped, so a huge alignment need not pad it.
fn file_align(align: seldag_base::Align) -> usize {
    align.bytes().min(16) as usize
}

fn section_header(slot: Slot, sh_type: u32, sh_size: u64) -> SectionHeader {
    SectionHeader {
        name: Some(slot.name),
        sh_type,
        sh_flags: 0,
        sh_addr: 0,
        sh_offset: slot.offset as u64,
        sh_size,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: 1,
        sh_entsize: 0,
    }
}

fn groups<'a>(linked: &'a Linked<'a>) -> Vec<SectionGroup<'a>> {
    let mut groups: Vec<SectionGroup<'a>> = Vec::new();
    let mut numbers = FxHashMap::default();
    for (id, section) in linked.module.sections.enumerate() {
        let Some(Group { name, is_comdat }) = &section.group else { continue };
        let number = *numbers.entry(name).or_insert(groups.len());
        if number == groups.len() {
            let signature = match linked.named(name) {
                Anchor::Global(global)
                    if !matches!(linked.definitions[global], Definition::Undefined) =>
                {
                    SymbolEntry::Anchor(Anchor::Global(global))
                }
                _ => SymbolEntry::Signature(name, number),
            };
            groups.push(SectionGroup { signature, is_comdat: *is_comdat, members: Vec::new() });
        }
        groups[number].members.push(id);
    }
    groups
}

/// The format's version, then one vendor's attributes for the whole file. Each length counts
/// itself.
fn attribute_bytes(Attributes { vendor, entries, .. }: &Attributes, target: &Target) -> Vec<u8> {
    const TAG_FILE: u8 = 1;
    let encode = |(tag, value): &(u8, Attribute)| match value {
        Attribute::Number(number) => vec![*tag, *number],
        Attribute::Text(text) => [&[*tag], text.as_bytes(), &[0]].concat(),
    };
    let entries: Vec<u8> = entries.iter().flat_map(encode).collect();
    let file_length = 5 + entries.len() as u64;
    let mut bytes = vec![b'A'];
    bytes.extend(target.bytes(5 + vendor.len() as u64 + file_length, 4));
    bytes.extend(vendor.bytes().chain([0, TAG_FILE]));
    bytes.extend(target.bytes(file_length, 4));
    bytes.extend(entries);
    bytes
}
