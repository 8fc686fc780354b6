//! Finds HVX's older spellings, which have the types of the lanes in the mnemonic.
//!
//! ```text
//! Vd32.w=vadd(Vu32.w,Vv32.w):sat   is also   Vd32=vaddw(Vu32,Vv32):sat
//! ```
//!
//! No rule gives the mnemonic, so several are tried. The right one makes the same word.

use std::io;

use super::assembler;
use super::forms::{BY_HAND, InstructionForm};
use super::probe::Probe;

const LANES: [&str; 6] = ["b", "ub", "h", "uh", "w", "uw"];

/// A form for each older spelling of one of `forms`, whose slots and units are known.
pub fn probe(forms: &[InstructionForm]) -> io::Result<Vec<InstructionForm>> {
    let mut tried = Vec::new();
    let mut packets = Vec::new();
    for form in forms.iter().filter(|form| form.kind == "vector" && !form.has(BY_HAND)) {
        for candidate in candidates(form) {
            packets.extend([Probe::new(form).instance(), Probe::new(&candidate).instance()]);
            tried.push(candidate);
        }
    }
    let results = assembler::assemble(&packets, "hexagonv81", &[])?;
    let mut found: Vec<InstructionForm> = Vec::new();
    for (candidate, [usual, older]) in tried.into_iter().zip(results.as_chunks().0) {
        let is_new = found.iter().all(|known| known.syntax != candidate.syntax);
        if !older.words.is_empty() && older.words == usual.words && is_new {
            found.push(candidate);
        }
    }
    Ok(found)
}

fn candidates(form: &InstructionForm) -> Vec<InstructionForm> {
    let mut bare = form.syntax.clone();
    for lanes in LANES {
        for end in ["=", "+", ",", ")"] {
            bare = bare.replace(&format!("32.{lanes}{end}"), &format!("32{end}"));
        }
    }
    let Some((result, rest)) = bare.split_once("=v") else { return Vec::new() };
    let Some((mnemonic, operands)) = rest.split_once('(') else { return Vec::new() };
    // The assembler aborts on the older spelling of these.
    if bare == form.syntax || bare.ends_with(":shift") || bare.contains("vunpacko") {
        return Vec::new();
    }
    let name = form.name.trim_start_matches("V6_v");
    let beginnings = (1..=name.len()).map(|length| name[..length].to_owned());
    let with_lanes = LANES.map(|lanes| format!("{mnemonic}{lanes}"));
    let mut flags = form.flags.clone();
    flags.retain(|flag| flag != "intrinsic");
    flags.push(BY_HAND.into());
    let spelled = |mnemonic| InstructionForm {
        name: format!("{}_alt", form.name),
        syntax: format!("{result}=v{mnemonic}({operands}"),
        flags: flags.clone(),
        ..form.clone()
    };
    beginnings.chain(with_lanes).chain([mnemonic.into()]).map(spelled).collect()
}
