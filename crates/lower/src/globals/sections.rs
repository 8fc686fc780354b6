//! Which section a definition belongs in, by the conventions of ELF linkers.

use seldag_base::Align;
use seldag_ir::{ComdatSelection, Global, GlobalData, Kind, Module, UnnamedAddress, Value};
use seldag_object::{Data, Group, Reference, Section, SectionFlags as Flags, SectionKind};

use super::context::{Context, Outcome};
use super::symbols::symbol;
use crate::small_data::is_small_data;

/// The priority of a constructor that asks for none.
const DEFAULT_PRIORITY: u64 = 65535;

/// What a section holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SectionClass {
    Code,
    ReadOnly,
    /// Read-only once the dynamic linker has filled in its addresses.
    Relocated,
    /// Read only when something is thrown, so kept apart from the pages that are in use.
    ExceptionTables,
    Writable,
    Zeros,
    /// Addressed from the global pointer. With the size of its smallest access, by which linkers
    /// sort it.
    SmallData(u64),
    SmallZeros(u64),
    /// Gathered where a linker that relaxes can reach it from the global pointer. The code does not
    /// rely on that.
    NearData,
    NearZeros,
    /// The same for constants of this size, of which equal ones may share their bytes.
    NearConstants(u32),
    ThreadData,
    ThreadZeros,
    /// Equal strings may share their bytes. With the size of a character.
    Strings(u32, Align),
    /// Equal constants of this size may share their bytes.
    Constants(u32),
    Constructors,
    Destructors,
    EarlyConstructors,
    Notes,
}

/// The names that linkers and assemblers give a meaning to, alone or before a dot.
const KNOWN_NAMES: &[(&str, SectionClass)] = &[
    (".text", SectionClass::Code),
    (".rodata", SectionClass::ReadOnly),
    (".data.rel.ro", SectionClass::Relocated),
    (".data", SectionClass::Writable),
    (".bss", SectionClass::Zeros),
    (".sdata", SectionClass::NearData),
    (".sbss", SectionClass::NearZeros),
    (".tdata", SectionClass::ThreadData),
    (".tbss", SectionClass::ThreadZeros),
    (".init_array", SectionClass::Constructors),
    (".fini_array", SectionClass::Destructors),
    (".preinit_array", SectionClass::EarlyConstructors),
    (".note", SectionClass::Notes),
    (".gnu.linkonce.b", SectionClass::Zeros),
    (".gnu.linkonce.sb", SectionClass::Zeros),
    (".gnu.linkonce.td", SectionClass::ThreadData),
    (".gnu.linkonce.tb", SectionClass::ThreadZeros),
];

/// The sections that tools read from the file, and the program does not load.
const UNLOADED_NAMES: [&[u8]; 6] = [
    b"__llvm_covmap",
    b"__llvm_covfun",
    b"__llvm_covdata",
    b"__llvm_covnames",
    b".llvmbc",
    b".llvmcmd",
];

impl SectionClass {
    pub(super) fn of_variable(
        context: &Context,
        variable: &GlobalData,
        is_constant: bool,
        initializer: Value,
        data: &Data,
        align: Align,
    ) -> Self {
        let is_placed = variable.section.is_some();
        let is_zero = !is_placed && !context.options.keeps_zeros_in_data && data.is_zero();
        if variable.thread_local.is_some() {
            return if is_zero { Self::ThreadZeros } else { Self::ThreadData };
        }
        if is_small_data(context.options.small_data, context.module, variable) {
            let size = context.module.types.align(variable.value_type).bytes();
            return if is_zero { Self::SmallZeros(size) } else { Self::SmallData(size) };
        }
        if !is_constant {
            let (usual, near) = if is_zero {
                (Self::Zeros, Self::NearZeros)
            } else {
                (Self::Writable, Self::NearData)
            };
            let limit = near_limit(context.module);
            let is_near =
                (1..=limit).contains(&data.size()) && usual.name_from_pragma(variable).is_none();
            return if is_near { near } else { usual };
        }
        // The linker may merge equal constants only if nothing depends on where each one is.
        if is_placed
            || Self::ReadOnly.name_from_pragma(variable).is_some()
            || variable.associated.is_some()
            || variable.unnamed_address != Some(UnnamedAddress::Everywhere)
            || data.references().next().is_some()
        {
            return Self::of_constants(context, [data]);
        }
        match (character_size(context.module, initializer), data.size()) {
            (Some(character), _) => Self::Strings(character, align),
            (None, size @ (4 | 8 | 16 | 32)) if align.bytes() <= size => {
                Self::Constants(size as u32)
            }
            _ => Self::ReadOnly,
        }
    }

    /// The class of data that the program never writes.
    pub(super) fn of_constants<'a>(
        context: &Context,
        data: impl IntoIterator<Item = &'a Data>,
    ) -> Self {
        let mut references = data.into_iter().flat_map(Data::references);
        let is_absolute = |reference: &Reference| reference.minus.is_none();
        if context.options.is_position_independent && references.any(is_absolute) {
            Self::Relocated
        } else {
            Self::ReadOnly
        }
    }

    /// The section that `#pragma clang section` gives a global of this class.
    pub(super) fn name_from_pragma(self, global: &GlobalData) -> Option<&[u8]> {
        let attribute = match self {
            Self::Code => "implicit-section-name",
            Self::ReadOnly => "rodata-section",
            Self::Relocated => "relro-section",
            Self::Writable => "data-section",
            Self::Zeros => "bss-section",
            _ => return None,
        };
        global.string(attribute).map(str::as_bytes)
    }

    /// The section for a constructor or a destructor. Linkers sort by the number in its name.
    pub(super) fn constructor_section(self, priority: u64, uses_ctors: bool) -> Section {
        let mut section = self.usual_section();
        if uses_ctors {
            section.kind = SectionKind::Bytes;
            section.name =
                if self == Self::Constructors { b".ctors" } else { b".dtors" }[..].into();
        }
        if priority < DEFAULT_PRIORITY {
            let suffix = if uses_ctors {
                format!(".{:05}", DEFAULT_PRIORITY - priority)
            } else {
                format!(".{priority}")
            };
            section.name = [&section.name[..], suffix.as_bytes()].concat().into();
        }
        section
    }

    pub(super) fn usual_section(self) -> Section {
        let (kind, flags) = match self {
            Self::Code => (SectionKind::Bytes, Flags::EXECUTABLE),
            Self::ReadOnly | Self::ExceptionTables => (SectionKind::Bytes, Flags::empty()),
            Self::Relocated | Self::Writable | Self::NearData => {
                (SectionKind::Bytes, Flags::WRITABLE)
            }
            Self::Zeros | Self::NearZeros => (SectionKind::Zeros, Flags::WRITABLE),
            Self::SmallData(_) => (SectionKind::Bytes, Flags::WRITABLE | Flags::SMALL_DATA),
            Self::SmallZeros(_) => (SectionKind::Zeros, Flags::WRITABLE | Flags::SMALL_DATA),
            Self::ThreadData => (SectionKind::Bytes, Flags::WRITABLE | Flags::THREAD_LOCAL),
            Self::ThreadZeros => (SectionKind::Zeros, Flags::WRITABLE | Flags::THREAD_LOCAL),
            Self::Strings(..) => (SectionKind::Bytes, Flags::MERGEABLE | Flags::STRINGS),
            Self::Constants(_) | Self::NearConstants(_) => (SectionKind::Bytes, Flags::MERGEABLE),
            Self::Constructors => (SectionKind::InitArray, Flags::WRITABLE),
            Self::Destructors => (SectionKind::FiniArray, Flags::WRITABLE),
            Self::EarlyConstructors => (SectionKind::PreinitArray, Flags::WRITABLE),
            Self::Notes => (SectionKind::Note, Flags::empty()),
        };
        let (name, entry_size) = match self {
            Self::Strings(size, align) => (format!(".rodata.str{size}.{}", align.bytes()), size),
            Self::ExceptionTables => (".gcc_except_table".into(), 0),
            Self::SmallData(size) => (format!(".sdata.{size}"), 0),
            Self::SmallZeros(size) => (format!(".sbss.{size}"), 0),
            Self::NearConstants(size) => (format!(".srodata.cst{size}"), size),
            Self::Constants(size) => (format!(".rodata.cst{size}"), size),
            _ => {
                let known = KNOWN_NAMES.iter().find(|&&(_, class)| class == self);
                let &(name, _) = known.expect("every other class has a name");
                (name.into(), 0)
            }
        };
        Section { entry_size, ..Section::new(name, kind, flags | Flags::ALLOCATED) }
    }
}

/// The size of the largest data that gathers near the global pointer.
pub(super) fn near_limit(module: &Module) -> u64 {
    module.flag("SmallDataLimit").unwrap_or(0)
}

/// The size of each character, if `constant` is a string whose only zero is its last character.
fn character_size(module: &Module, constant: Value) -> Option<u32> {
    let ty = module.constants.ty(constant);
    let length = module.types.member_count(ty);
    if ty.kind() != seldag_ir::TypeKind::Array {
        return None;
    }
    let character = module.types.member(ty, 0);
    let size = character.int_bits().filter(|bits| matches!(bits, 8 | 16 | 32))? / 8;
    let first_zero = match module.constants.kind(constant) {
        Kind::Zero => 0,
        Kind::Data(bytes) => {
            let mut characters = module.constants.bytes(bytes).chunks(size as usize);
            characters.position(|character| character.iter().all(|&byte| byte == 0))?
        }
        _ => return None,
    };
    (first_zero as u64 + 1 == length).then_some(size)
}

/// A section for a global, or for the tables of a function.
pub(super) struct SectionRequest<'a> {
    pub(super) class: SectionClass,
    /// The name that the input gives it.
    pub(super) name: Option<&'a [u8]>,
    pub(super) owner: Global,
    /// Whether the linker should be able to drop it alone.
    pub(super) is_separate: bool,
    pub(super) is_retained: bool,
    /// The global with whose section the linker should keep it.
    pub(super) linked_to: Option<Global>,
}

impl SectionRequest<'_> {
    pub(super) fn section(self, context: &Context) -> Outcome<Section> {
        let mut section = self.class.usual_section();
        let owner = symbol(self.owner);
        section.group = group(context.module, self.owner)?;
        section.linked_to =
            self.linked_to.map(|partner| seldag_object::Symbol::Global(symbol(partner)));
        // A section in a group is separate from others of its name already.
        let only_for = if section.group.is_none() { Some(owner) } else { None };
        // The linker drops duplicates from a mergeable section by itself.
        let is_separate = self.is_separate && !section.flags.contains(Flags::MERGEABLE);
        if let Some(name) = self.name {
            rename(&mut section, name);
            if context.options.separates_named_sections || has_odd_flags(&section) {
                section.only_for = only_for;
            }
        } else if is_separate
            || self.is_retained
            || section.group.is_some()
            || section.linked_to.is_some()
        {
            if context.options.shares_section_names {
                section.only_for = only_for;
            } else {
                let own = &context.symbols[owner].name;
                let number =
                    if own.is_empty() { self.owner.index().to_string() } else { String::new() };
                section.name = [&section.name[..], b".", own, number.as_bytes()].concat().into();
            }
        }
        section.flags.set(Flags::RETAINED, self.is_retained);
        Ok(section)
    }
}

/// Whether it has a name such as `.text` without the flags that an assembler insists on for that
/// name.
fn has_odd_flags(section: &Section) -> bool {
    let known = KNOWN_NAMES.iter().find(|known| *known.0.as_bytes() == *section.name);
    known.is_some_and(|(_, class)| class.usual_section().flags != section.flags)
}

/// Gives a section the name that the input asks for, with the type and the flags that the name
/// implies.
fn rename(section: &mut Section, name: &[u8]) {
    let is_under = |known: &str| match name.strip_prefix(known.as_bytes()) {
        Some([] | [b'.', ..]) => true,
        Some(_) => known == ".note",
        None => false,
    };
    if let Some((_, class)) = KNOWN_NAMES.iter().find(|known| is_under(known.0)) {
        let implied = class.usual_section();
        section.kind = implied.kind;
        section.flags |= implied.flags;
    }
    if UNLOADED_NAMES.contains(&name) {
        section.flags = Flags::empty();
    }
    section.name = name.into();
}

/// The group that the linker keeps or drops as a whole, if `global` is in one.
pub(super) fn group(module: &Module, global: Global) -> Outcome<Option<Group>> {
    let Some(comdat) = module.globals[global].comdat.map(|comdat| &module.comdats[comdat]) else {
        return Ok(None);
    };
    let is_comdat = match comdat.selection {
        ComdatSelection::Any => true,
        ComdatSelection::NoDeduplicate => false,
        other => return Err(format!("ELF has no `{}` comdats", other.keyword())),
    };
    Ok(Some(Group { name: comdat.name.clone(), is_comdat }))
}
