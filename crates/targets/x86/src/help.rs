//! What `-mcpu=help` and `seldag explain` say of x86-64, from the tables that the compiler reads.

use seldag_machine::Opcode;

use crate::isa::features::{self, Features};
use crate::isa::row::{Field, Kind, Place, Row, Traits};
use crate::isa::{processors, table};

pub fn processors() -> Vec<(String, Vec<String>)> {
    let row = |name: &str| Some((name.into(), names(processors::features_of(name)?, "")));
    processors::NAMES.split_whitespace().filter_map(row).collect()
}

pub fn features() -> Vec<(String, Vec<String>)> {
    let row = |name: &str| Some((name.into(), names(Features::named(name)?, name)));
    features::NAMES.split_whitespace().filter_map(row).collect()
}

/// The names of `features` and of all that they imply, but for `own`.
fn names(features: Features, own: &str) -> Vec<String> {
    let all = features.with_implied();
    let is_there = |name: &&str| Features::named(name).is_some_and(|feature| all.contains(feature));
    let others = features::NAMES.split_whitespace().filter(|&name| name != own);
    others.filter(is_there).map(Into::into).collect()
}

pub fn instruction_facts(opcode: Opcode) -> Vec<(&'static str, String)> {
    let Some(row) = table::row(opcode) else {
        return vec![
            ("Kind", "a pseudo-instruction, which stands for real ones".into()),
            ("Meaning", meaning(opcode).unwrap_or_default().into()),
        ];
    };
    let mut operands: Vec<_> = row.fields().iter().map(|&field| operand(field)).collect();
    let intel = format!("{} {}", row.mnemonic(true), operands.join(", "));
    operands.reverse();
    let att = format!("{} {}", row.mnemonic(false), operands.join(", "));
    let flags = match (row.has(Traits::READS_FLAGS), row.has(Traits::WRITES_FLAGS)) {
        (true, true) => "read and written",
        (true, false) => "read",
        (false, true) => "written",
        (false, false) => "",
    };
    let mut facts =
        vec![("AT&T syntax", att), ("Intel syntax", intel), ("Opcode", opcode_bytes(row))];
    if row.has(Traits::EITHER) {
        facts.push(("VEX syntax", format!("v{}, with AVX", row.mnemonic(true))));
    }
    facts.push(("Flags", flags.into()));
    facts
}

fn meaning(opcode: Opcode) -> Option<&'static str> {
    // The pseudo-instructions follow the rows, and have a line each.
    const MEANINGS: &str = include_str!(concat!(env!("OUT_DIR"), "/meanings.txt"));
    let first = (0..).find(|&row| table::row(Opcode::target(row)).is_none())?;
    MEANINGS.lines().nth(opcode.row()? - first)
}

fn operand(field: Field) -> String {
    let bits = 8 * u32::from(field.bytes);
    match field.kind {
        Kind::General if field.place == Place::Fixed => format!("<fixed r{bits}>"),
        Kind::General => format!("<r{bits}>"),
        Kind::Vector if bits == 256 => "<ymm>".into(),
        Kind::Vector if field.is_vex_only() => "<xmm, in VEX>".into(),
        Kind::Vector => "<xmm>".into(),
        Kind::Memory => format!("<m{bits}>"),
        Kind::Immediate => format!("<imm{bits}>"),
        kind => format!("<{kind:?}>").to_lowercase(),
    }
}

fn opcode_bytes(row: &Row) -> String {
    let prefix = if row.prefix == 0 { String::new() } else { format!("{:02X} ", row.prefix) };
    let escape = ["", "0F ", "0F 38 ", "0F 3A "][usize::from(row.map)];
    let has_digit = row.has(Traits::MODRM) && row.fields().iter().all(|it| it.place != Place::Reg);
    let rest = if row.has(Traits::SECOND) {
        format!(" {:02X}", row.second)
    } else if has_digit {
        format!(" /{}", row.second)
    } else {
        String::new()
    };
    format!("{prefix}{escape}{:02X}{rest}", row.opcode)
}
