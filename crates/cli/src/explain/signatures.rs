//! Where the parts of a call's arguments and result go.

use seldag_dag::{Builder, Carrier, Location, Part};
use seldag_driver::config::Config;
use seldag_lower::PlacedSignature;

use super::example::{Result, in_ir, with_function};
use super::text::table;

/// What stands for the `...` of a signature.
const UNNAMED_EXAMPLES: [&str; 3] = ["i32", "i64", "double"];

/// The result and the parameters of a function type.
pub(super) fn as_signature(question: &str) -> Option<(&str, &str)> {
    let inside = question.strip_suffix(')')?;
    // The parameters start at the parenthesis that matches the last one.
    let mut depth = 0;
    for (position, letter) in inside.char_indices().rev() {
        match letter {
            ')' => depth += 1,
            '(' if depth > 0 => depth -= 1,
            '(' => return Some((inside[..position].trim(), inside[position + 1..].trim())),
            _ => {}
        }
    }
    None
}

pub(super) fn explain(result: &str, parameters: &str, config: &Config) -> Result {
    let (parameters, unnamed) = match parameters.strip_suffix("...") {
        Some(named) => {
            (format!("{named}{}, ...", UNNAMED_EXAMPLES.join(", ")), UNNAMED_EXAMPLES.len())
        }
        None => (parameters.into(), 0),
    };
    let parameters: Vec<_> =
        parameters.split(',').map(|parameter| in_ir(parameter.trim())).collect();
    with_function(&in_ir(result), &parameters.join(", "), unnamed, config, describe_placement)
}

/// `types` names the result's type and then those of the parameters.
fn describe_placement(builder: &Builder, placement: &PlacedSignature, types: &[String]) -> String {
    let result = &types[0];
    let mut parts = Vec::new();
    for (part, &location) in placement.arguments.iter().zip(&placement.assignment.locations) {
        parts.push((argument_name(part, placement, &types[1..]), part, location));
    }
    let result_registers = placement.result_registers.iter().flatten();
    for (part, &register) in placement.results.iter().zip(result_registers) {
        parts.push((format!("result, {result}"), part, Location::Register(register)));
    }

    let mut text = if parts.is_empty() {
        "Nothing is passed.\n".into()
    } else {
        table_of_parts(builder, &parts)
    };
    if placement.result_registers.is_none() {
        text += &format!(
            "\nThe result, {result}, does not fit in registers. \
             The callee writes it through the hidden pointer.\n"
        );
    }
    let bytes = placement.assignment.stack_bytes;
    if bytes > 0 {
        text += &format!(
            "\nOffsets count from the stack pointer at the call. \
             The arguments take {bytes} bytes there.\n"
        );
    }
    text
}

/// What to call the argument that `part` belongs to.
fn argument_name(part: &Part, placement: &PlacedSignature, types: &[String]) -> String {
    let mut position = part.whole.argument as usize;
    if placement.result_registers.is_none() {
        if position == 0 {
            return "hidden pointer to the result".into();
        }
        position -= 1;
    }
    let ty = &types[position];
    if part.whole.attributes.is_unnamed {
        format!("then an unnamed {ty}")
    } else {
        format!("argument {position}, {ty}")
    }
}

/// A row for each part. The name of what it belongs to is shown only on the first.
fn table_of_parts(builder: &Builder, parts: &[(String, &Part, Location)]) -> String {
    let mut rows = vec![["", "part", "as", "in"].map(String::from)];
    let mut last_owner = "";
    for (owner, part, location) in parts {
        let shown = if owner == last_owner { String::new() } else { owner.clone() };
        last_owner = owner;
        let is_field = owner.contains(['{', '[']);
        let place = match *location {
            Location::Register(register) => builder.target.tables().registers[register].name.into(),
            Location::Stack(offset) => format!("stack + {offset}"),
        };
        rows.push([shown, describe_part(part, is_field), part.ty.to_string(), place]);
    }
    table(&rows)
}

fn describe_part(part: &Part, is_field: bool) -> String {
    let piece = match (part.carrier, part.whole.attributes.by_value) {
        (Carrier::Reference, _) => "the address of a copy".into(),
        (Carrier::Overflow { .. }, _) if !part.ty.is_vector() => "the address of the rest".into(),
        (_, Some((bytes, _))) => format!("a copy of {bytes} bytes"),
        _ if part.count == 1 => "all".into(),
        _ => format!("{} of {}", part.index + 1, part.count),
    };
    if !is_field {
        piece
    } else {
        format!("{piece} of the {} at byte {}", part.whole.ty, part.whole.offset)
    }
}
