//! What `-mcpu=help` and `seldag explain` say of Hexagon, from the tables that the compiler reads.

use seldag_machine::Opcode;

use crate::isa::field::{FieldSource, OperandField};
use crate::isa::format::Format;
use crate::isa::subtarget::{Environment, Features, Subtarget, TINY_CORES, VERSIONS};
use crate::isa::table;

pub fn processors() -> Vec<(String, Vec<String>)> {
    let mut names = vec!["generic".to_owned()];
    names.extend(VERSIONS.iter().map(|version| format!("hexagonv{version}")));
    names.extend(TINY_CORES.iter().map(|version| format!("hexagonv{version}t")));
    let mut rows = Vec::new();
    for name in names {
        let core = Subtarget::new(&name, Environment::Elf).expect("the name is listed");
        let version = format!("v{}", core.version);
        rows.push((
            name,
            [version].into_iter().chain(core.features.names().map(Into::into)).collect(),
        ));
    }
    rows
}

pub fn features() -> Vec<(String, Vec<String>)> {
    let mut names: Vec<String> = Features::all().names().map(Into::into).collect();
    for stem in ["hvxv", "v"] {
        names.extend(VERSIONS.iter().map(|version| format!("{stem}{version}")));
    }
    let mut rows = Vec::new();
    for name in names {
        let mut core = Subtarget::new("", Environment::Elf).expect("it is the default");
        core.features = Features::empty();
        core.apply_features(&name);
        let implied =
            core.features.names().filter(|&other| other != name).map(Into::into).collect();
        rows.push((name, implied));
    }
    rows
}

pub fn instruction_facts(opcode: Opcode, subtarget: Subtarget) -> Vec<(&'static str, String)> {
    let row = table::row(opcode);
    let is_written = |field: &&OperandField| !matches!(field.source, FieldSource::Fixed(_));
    let mut operands = row.fields().iter().filter(is_written).map(operand);
    let mut syntax = String::new();
    for letter in row.template().chars() {
        match letter {
            '%' => syntax += &operands.next().unwrap_or_default(),
            _ => syntax.push(letter),
        }
    }
    if row.slots(subtarget) == 0 && row.word == 0 {
        return vec![("Kind", "a pseudo-instruction".into()), ("Meaning", syntax)];
    }
    let slots = (0..4).filter(|slot| row.slots(subtarget) >> slot & 1 == 1);
    let slots: Vec<_> = slots.map(|slot| slot.to_string()).collect();
    vec![
        ("Syntax", syntax),
        ("Encoding", format!("{:#010x}, with every field zero", row.word)),
        ("Needs", row.requirement(Features::empty())),
        ("Slots", slots.join(", ")),
        ("Extendable", row.extendable_field().map(operand).unwrap_or_default()),
    ]
}

/// Immediates are as in Qualcomm's manual, where `s11:2` has 11 bits and is a multiple of 4.
fn operand(field: &OperandField) -> String {
    let immediate = |sign, scale| match scale {
        // A pseudo-instruction has no bits.
        _ if field.width == 0 => "<number>".into(),
        0 => format!("<{sign}{}>", field.width),
        _ => format!("<{sign}{}:{scale}>", field.width),
    };
    match field.format {
        Format::Signed { scale } => immediate('s', scale),
        Format::Unsigned { scale } => immediate('u', scale),
        format => format!("<{format:?}>").to_lowercase(),
    }
}
