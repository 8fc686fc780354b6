//! Writes the members of a `TableRow` that follow from its own line.

use crate::line::TableLine;
use crate::syntax::{self, OperandKind};

/// The syntax with `%` for each operand that is not fixed, spaced as it is printed.
pub fn template(line: &TableLine<'_>) -> String {
    let mut template = String::new();
    for token in syntax::tokens(line.syntax) {
        template += match token.kind {
            None | Some(OperandKind::Fixed(_)) => token.text,
            Some(_) => "%",
        };
    }
    space_assignment(&mut template);
    template
}

/// Puts spaces around the `=` or `+=` that stands outside parentheses.
fn space_assignment(template: &mut String) {
    let is_outside =
        |at: usize| template[..at].matches('(').count() == template[..at].matches(')').count();
    let Some((at, _)) = template.match_indices('=').find(|&(at, _)| is_outside(at)) else { return };
    let operator_start = template[..at].trim_end_matches(['+', '-', '&', '|', '^']).len();
    template.insert(at + 1, ' ');
    template.insert(operator_start, ' ');
}

/// The Rust source of those members, between commas.
pub fn members(line: &TableLine<'_>) -> String {
    let [old_units, units, since] = line.vector_units().map(camel_case);
    let is_branch = line.has("branch") || line.has("call") || line.has("return");
    // Scalar saturation sets the overflow flag, and floating point (`F2_`) its exception flags.
    let saturates = line.syntax.contains("sat") && !line.has("hvx");
    let members = [
        format!("word: 0x{}", line.word),
        format!("letters: {}", letters(line)),
        format!("kind: OpKind::{}", camel_case(line.kind)),
        format!("company: Company::{}", camel_case(company(line))),
        format!("is_by_hand: {}", line.has("by_hand")),
        format!("slots_by_core: {:?}", slots_by_core(line)),
        format!("version: {}", line.version),
        format!("needs: {}", needed_features(line)),
        format!("vector_units: (VectorUnits::{old_units}, VectorUnits::{units}, {since})"),
        format!("is_unaligned: {}", line.syntax.contains("vmemu")),
        format!("is_branch: {is_branch}"),
        format!("has_offset: {}", template(line).contains("(%+%)")),
        format!("is_intrinsic: {}", line.has("intrinsic")),
        format!("prefers_slot_3: {}", line.has("prefers_slot_3")),
        format!("is_late: {}", line.has("late")),
        format!("sets_status: {}", saturates || line.name.starts_with('F')),
        format!("extendable: {}", extendable(line)),
        format!("condition: {}", guard(line)),
    ];
    members.join(", ")
}

/// The letters of the template, but for a hint, which may be left out, and for the registers
/// that have a number too.
fn letters(line: &TableLine<'_>) -> u32 {
    let text = template(line).replace(":nt", "").replace("gp", "").replace("pc", "");
    let letters = text.bytes().filter(u8::is_ascii_lowercase);
    letters.fold(0, |set, letter| set | 1 << (letter - b'a'))
}

fn company<'a>(line: &TableLine<'a>) -> &'a str {
    let usual = if line.kind == "solo" { "none" } else { "any" };
    line.flag_values("company=").next().unwrap_or(usual)
}

/// Three masks from `0123/0123/023`. A single list of slots stands for all three cores.
fn slots_by_core(line: &TableLine<'_>) -> Vec<u8> {
    let mask =
        |slots: &str| slots.chars().filter_map(|slot| slot.to_digit(4)).map(|slot| 1 << slot).sum();
    line.slots.split('/').cycle().take(3).map(mask).collect()
}

fn needed_features(line: &TableLine<'_>) -> String {
    const FEATURES: [(&str, &str); 7] = [
        ("audio", "AUDIO"),
        ("cabac", "CABAC"),
        ("zreg", "ZREG"),
        ("hvx", "HVX"),
        ("hvx64", "HVX_64_BYTES"),
        ("hvx128", "HVX_128_BYTES"),
        ("ieee", "HVX_IEEE_FLOAT"),
    ];
    let mut source = String::from("Features::empty()");
    for (flag, feature) in FEATURES {
        if line.has(flag) {
            source += &format!(".union(Features::{feature})");
        }
    }
    source
}

fn extendable(line: &TableLine<'_>) -> String {
    let Some((field, relocation)) = line.extendable else { return "None".into() };
    format!("Some(Extendable {{ field: {field}, relocation: relocation::R_HEX_{relocation} }})")
}

fn guard(line: &TableLine<'_>) -> String {
    match line.syntax.strip_prefix("if (").and_then(|rest| rest.split_once(')')) {
        // Other tests are of a mask, a register or a compare, such as `cmp.eq(Ns8.new,Rt32)`.
        Some((test, _)) if test.trim_start_matches('!').starts_with(['P', 'p']) => {
            let sense = !test.starts_with('!');
            let is_new = test.ends_with(".new");
            format!("Some(Guard {{ sense: {sense}, is_new: {is_new} }})")
        }
        _ => "None".into(),
    }
}

fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
