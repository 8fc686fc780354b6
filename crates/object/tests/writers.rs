//! The ELF writer must make what `llvm-mc-22` makes of the assembly writer's text, for any word
//! size and byte order.

use std::collections::BTreeSet;
use std::process::Command;

use object::{Object, ObjectComdat, ObjectSection, ObjectSymbol, RelocationTarget, elf};
use seldag_base::Align;
use seldag_object::{
    Address, Binding, Data, GlobalSymbol, Module, Placement, Reference, Section, SectionFlags,
    SectionKind, Symbol, SymbolInfo, SymbolKind, SymbolTable, Target, Visibility,
};

const TABLE: GlobalSymbol = GlobalSymbol::new(0);
const ODD: GlobalSymbol = GlobalSymbol::new(1);
const ZEROS: GlobalSymbol = GlobalSymbol::new(2);
const COMMON: GlobalSymbol = GlobalSymbol::new(3);
const ALIAS: GlobalSymbol = GlobalSymbol::new(4);
const OPTIONAL: GlobalSymbol = GlobalSymbol::new(5);
const PRIVATE: GlobalSymbol = GlobalSymbol::new(6);
const STRING: GlobalSymbol = GlobalSymbol::new(7);

fn symbols() -> SymbolTable {
    let rows: [(&[u8], _, _, _); 8] = [
        (b"table", Binding::Global, Visibility::Protected, SymbolKind::Object),
        (b"a \"b\\\n\xff#", Binding::Weak, Visibility::Hidden, SymbolKind::Object),
        (b"zeros", Binding::Local, Visibility::Default, SymbolKind::ThreadLocal),
        (b"common", Binding::Global, Visibility::Default, SymbolKind::Object),
        (b"1alias", Binding::Global, Visibility::Default, SymbolKind::Object),
        (b"optional", Binding::Weak, Visibility::Default, SymbolKind::Function),
        (b"", Binding::Private, Visibility::Default, SymbolKind::Object),
        (b".str", Binding::Private, Visibility::Default, SymbolKind::Object),
    ];
    rows.into_iter()
        .map(|(name, binding, visibility, kind)| SymbolInfo {
            name: name.into(),
            binding,
            visibility,
            kind,
            has_local_alias: false,
            has_variant_convention: false,
        })
        .collect()
}

fn powerpc(is_64_bit: bool, is_big_endian: bool) -> Target {
    Target {
        machine: if is_64_bit { elf::EM_PPC64 } else { elf::EM_PPC },
        flags: 0,
        is_64_bit,
        is_big_endian,
        absolute_relocations: &[(4, elf::R_PPC_ADDR32), (8, elf::R_PPC64_ADDR64)],
        relative_relocations: &[(4, elf::R_PPC_REL32)],
        thread_local_offset: None,
        attributes: None,
        is_reserved_word: |_| false,
    }
}

fn bytes(bytes: &[u8]) -> Data {
    let mut data = Data::default();
    data.push_bytes(bytes);
    data
}

fn reference(
    size: u8,
    symbol: GlobalSymbol,
    offset: i64,
    minus: Option<GlobalSymbol>,
) -> Reference {
    Reference {
        size,
        address: Address { offset, ..Symbol::Global(symbol).into() },
        minus: minus.map(Symbol::Global),
    }
}

fn define(module: &mut Module<'_>, symbol: GlobalSymbol, section: Section, data: Data) {
    let section = module.section(section);
    module.define_data(Some(symbol), Placement { section, align: Align::of(8) }, data);
}

fn writable(name: &str) -> Section {
    Section::new(name, SectionKind::Bytes, SectionFlags::ALLOCATED | SectionFlags::WRITABLE)
}

fn sample(target: Target, symbols: &SymbolTable) -> Module<'_> {
    let pointer = if target.is_64_bit { 8 } else { 4 };
    let mut module = Module::new(target, symbols);
    let mut table = bytes(&(0..=255).collect::<Vec<_>>());
    table.push_zeros(24);
    for symbol in [ODD, COMMON, OPTIONAL, PRIVATE, STRING] {
        table.push_reference(reference(pointer, symbol, 2, None));
    }
    table.push_reference(reference(4, OPTIONAL, 0, Some(TABLE)));
    table.push_reference(reference(2, PRIVATE, -1, Some(TABLE)));
    define(&mut module, TABLE, writable(".data"), table);
    define(&mut module, PRIVATE, writable(".data"), bytes(b"abc"));
    let mut grouped = Data::default();
    grouped.push_reference(reference(pointer, TABLE, 0, None));
    define(
        &mut module,
        ODD,
        Section {
            group: Some(seldag_object::Group { name: b"a group"[..].into(), is_comdat: true }),
            ..writable("odd, section")
        },
        grouped,
    );
    let flags = SectionFlags::ALLOCATED | SectionFlags::MERGEABLE | SectionFlags::STRINGS;
    let strings =
        Section { entry_size: 1, ..Section::new(".rodata.str", SectionKind::Bytes, flags) };
    define(&mut module, STRING, strings, bytes(b"text\0"));
    let mut zeros = Data::default();
    zeros.push_zeros(1 << 30);
    let flags = SectionFlags::ALLOCATED | SectionFlags::WRITABLE | SectionFlags::THREAD_LOCAL;
    define(&mut module, ZEROS, Section::new(".tbss", SectionKind::Zeros, flags), zeros);
    module.define_common(COMMON, 12, Align::of(4));
    module.define_alias(ALIAS, TABLE, 16, 4);
    module
}

/// All that a linker would see, in no order.
fn facts(bytes: &[u8]) -> BTreeSet<String> {
    let file = object::File::parse(bytes).unwrap();
    let section_name = |index| file.section_by_index(index).unwrap().name().unwrap().to_owned();
    let mut facts = BTreeSet::new();
    for section in file
        .sections()
        .filter(|section| section.size() > 0 && section.kind() != object::SectionKind::Metadata)
    {
        let name = section.name().unwrap();
        let size = section.size();
        let align = section.align();
        let data = if name == ".group" { &[] } else { section.data().unwrap() };
        facts.insert(format!("{name} {:?} {size} {align} {data:?}", section.flags()));
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(index) = relocation.target() else {
                panic!("a relocation has a symbol")
            };
            let symbol = file.symbol_by_index(index).unwrap();
            let anchor = (symbol.name_bytes().unwrap(), symbol.section_index().map(section_name));
            facts.insert(format!(
                "{name}+{offset} {:?} {anchor:?} {}",
                relocation.flags(),
                relocation.addend()
            ));
        }
    }
    for symbol in file.symbols().filter(|symbol| symbol.kind() != object::SymbolKind::Section) {
        let place = (
            symbol.section_index().map(section_name),
            symbol.is_common(),
            symbol.address(),
            symbol.size(),
        );
        facts.insert(format!("{:?} {:?} {place:?}", symbol.name_bytes().unwrap(), symbol.flags()));
    }
    for group in file.comdats() {
        facts.insert(format!(
            "{:?} {:?}",
            group.name(),
            group.sections().map(section_name).collect::<Vec<_>>()
        ));
    }
    facts
}

#[test]
fn both_writers_make_the_same_object() {
    let symbols = symbols();
    for (triple, is_64_bit, is_big_endian) in [
        ("powerpc", false, true),
        ("powerpcle", false, false),
        ("powerpc64", true, true),
        ("powerpc64le", true, false),
    ] {
        let module = sample(powerpc(is_64_bit, is_big_endian), &symbols);
        let source = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&source, module.write_assembly()).unwrap();
        let arguments = ["-triple", triple, "-filetype=obj", "-o", "-"];
        let output =
            Command::new("llvm-mc-22").args(arguments).arg(source.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let ours = facts(&module.write_elf().unwrap());
        let theirs = facts(&output.stdout);
        let differences: Vec<_> = ours.symmetric_difference(&theirs).collect();
        assert!(differences.is_empty() && ours.len() > 15, "{triple}: {differences:#?}");
    }
}

#[test]
fn what_no_relocation_expresses_is_an_error_in_its_global() {
    let symbols = symbols();
    let cases = [
        (
            reference(4, TABLE, 0, Some(OPTIONAL)),
            "the target has no relocation for this distance between sections, in 4 bytes",
        ),
        (reference(1, TABLE, 0, None), "the target has no relocation for an address of 1 bytes"),
    ];
    for (reference, message) in cases {
        let mut module = Module::new(powerpc(false, true), &symbols);
        let mut data = Data::default();
        data.push_reference(reference);
        define(&mut module, TABLE, writable(".data"), data);
        let error = module.write_elf().unwrap_err();
        assert_eq!((error.symbol, &*error.message), (Some(TABLE), message));
    }
}
