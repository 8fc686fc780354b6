//! What `-mcpu=help` and `seldag explain` say of RISC-V, from the tables that the compiler reads.

use std::collections::BTreeSet;

use seldag_machine::Opcode;

use crate::isa::features::Features;
use crate::isa::processors::PROCESSORS;
use crate::isa::vector::spelling::Variant;
use crate::isa::vector::table::{self as vector_table, VectorRow};
use crate::isa::{extensions, table};

/// The names of `-mattr` that are no single extension.
const OTHER_NAMES: &str = "b g zk zkn zks zvkn zvknc zvkng zvks zvksc zvksg rva20u64 rva20s64 \
    rva22u64 rva22s64 rva23u64 rva23s64 rvb23u64 rvb23s64 rvm23u32 relax save-restore \
    unaligned-scalar-mem";

pub fn processors() -> Vec<(String, Vec<String>)> {
    let mut rows = Vec::new();
    for (extensions, names) in PROCESSORS {
        let extensions: Vec<String> = extensions.split_terminator(',').map(Into::into).collect();
        rows.extend(names.split(' ').map(|name| (name.into(), extensions.clone())));
    }
    rows.sort();
    rows
}

pub fn features() -> Vec<(String, Vec<String>)> {
    let mut rows = Vec::new();
    for name in Features::all().extension_names().chain(OTHER_NAMES.split(' ')) {
        let own = Features::named(name).or(Features::of_group(name)).expect("the name is known");
        let implied = own.with_implied().extension_names().filter(|&other| other != name);
        rows.push((name.into(), implied.map(Into::into).collect()));
    }
    rows.push(("reserve-xN".into(), Vec::new()));
    rows
}

pub fn instruction_facts(opcode: Opcode) -> Vec<(&'static str, String)> {
    if let Some(row) = vector_table::row(opcode) {
        return vector_facts(row);
    }
    let Some(row) = table::row(opcode) else {
        let line = |row| table::MEANINGS.lines().nth(row - table::REAL_COUNT);
        return vec![
            ("Kind", "a pseudo-instruction, which stands for real ones".into()),
            ("Meaning", opcode.row().and_then(line).unwrap_or_default().trim().into()),
        ];
    };
    let fields: Vec<_> = row.fields.iter().map(|it| format!("<{it:?}>").to_lowercase()).collect();
    vec![
        ("Operands", fields.join(", ")),
        ("Encoding", format!("{:#010x}, with every field zero", row.word)),
        ("Needs", row.needs.description()),
    ]
}

/// One row stands for all its forms, which its operands choose among.
fn vector_facts(row: &'static VectorRow) -> Vec<(&'static str, String)> {
    let plain = row.forms.is_empty().then_some(row.forms);
    let mut spellings = BTreeSet::new();
    for form in row.forms.iter().chain(plain) {
        for (width, is_masked) in (0..4).flat_map(|width| [(width, false), (width, true)]) {
            spellings.insert(Variant { row, form, is_masked, width, fields: 1 }.mnemonic());
        }
    }
    // The assembler knows which of these exist.
    let forms =
        Vec::from_iter(spellings.into_iter().filter(|it| extensions::TABLE.contains_key(it)));
    vec![
        ("Kind", "a vector instruction, for any lanes and any group".into()),
        ("Syntax", forms.join(", ")),
        ("Encoding", format!("funct6 {:#08b}, in the group {:?}", row.funct6, row.group)),
        ("Needs", row.needs().description()),
    ]
}
