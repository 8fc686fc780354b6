//! Writes the `Description` of an instruction, which is what the shared passes know about it.

use crate::line::TableLine;
use crate::operands::MachineOperands;
use crate::syntax::{self, OperandKind};

/// The Rust source of the description. It has no name, so that many rows can share it.
pub fn description(line: &TableLine<'_>, operands: &MachineOperands) -> String {
    let all = syntax::operands(line.syntax);
    let mut results = Vec::new();
    for &position in &operands.definitions {
        let (_, OperandKind::Register(format)) = all[position] else {
            unreachable!("only registers are defined")
        };
        if !format.is_classless() {
            results.push(format!("Format::{format:?}.class().unwrap()"));
        }
    }
    let members = [
        format!("results: &[{}]", results.join(", ")),
        format!("ties: &{:?}", operands.ties),
        format!("properties: {}", properties(line)),
        format!("latency: {}", latency(line)),
        format!("implicit_uses: {}", implicit_units(line, "uses=")),
        format!("implicit_definitions: {}", implicit_units(line, "defines=")),
    ];
    format!("Description {{ name: \"\", {} }}", members.join(", "))
}

fn latency(line: &TableLine<'_>) -> u8 {
    let [_, units, _] = line.vector_units();
    match line.kind {
        "load" | "multiply" | "float" => 2,
        // Only simple arithmetic runs on any unit. Permutes, shifts and multiplies take longer.
        "vector" if !matches!(units, "any" | "any_two") => 2,
        _ => 1,
    }
}

fn properties(line: &TableLine<'_>) -> String {
    let is_predicated = line.syntax.contains("if (") && !line.is_masked();
    let properties = [
        ("LOADS", line.has("loads") || matches!(line.kind, "load" | "memop")),
        ("STORES", line.has("stores") || matches!(line.kind, "store" | "new_store" | "memop")),
        ("SIDE_EFFECTS", line.has("effects")),
        ("CALL", line.has("call")),
        ("BRANCH", line.has("branch")),
        ("RETURN", line.has("return")),
        ("CONDITIONAL", line.has("conditional") || is_predicated),
        ("REMATERIALIZABLE", line.has("rematerializable")),
        ("RESTRICTED_USES", line.syntax.contains("Rt8")),
        ("COMMUTATIVE", line.has("commutative")),
    ];
    let mut source = String::from("Properties::empty()");
    for (name, is_present) in properties {
        if is_present {
            source += &format!(".union(Properties::{name})");
        }
    }
    source
}

/// The registers of a flag such as `uses=cs0+cs1`.
fn implicit_units(line: &TableLine<'_>, prefix: &str) -> String {
    let mut source = String::from("Units::NONE");
    for name in line.flag_values(prefix).flat_map(|list| list.split('+')) {
        source += &format!(".union(units({}))", name.to_uppercase());
    }
    source
}
