//! The instructions to probe: those of clang's header, and those of `forms.txt`.

use std::collections::BTreeMap;

/// An instruction whose encoding is not known yet.
#[derive(Clone, Debug)]
pub struct Form {
    pub name: String,
    pub kind: String,
    pub slots: String,
    pub version: u32,
    pub flags: Vec<String>,
    pub syntax: String,
}

const OLDEST_VERSION: u32 = 60;

/// Every form, by name.
pub fn all(header: &str) -> Vec<Form> {
    let mut forms: BTreeMap<String, Form> = intrinsics(header).map(|form| (form.name.clone(), form)).collect();
    let lines = include_str!("forms.txt").lines().filter(|line| !line.is_empty() && !line.starts_with("//"));
    let (directives, templates): (Vec<_>, Vec<_>) =
        lines.partition(|line| ["set ", "flag ", "omit "].iter().any(|word| line.starts_with(word)));
    let mut lines: Vec<String> = templates.into_iter().map(String::from).collect();
    for set in directives.iter().filter_map(|line| line.strip_prefix("set ")) {
        lines = lines.iter().flat_map(|line| expand(line, set)).collect();
    }
    forms.extend(lines.iter().map(|line| parse(line)).map(|form| (form.name.clone(), form)));
    for directive in directives {
        match &directive.split(' ').collect::<Vec<_>>()[..] {
            ["omit", names @ ..] => forms.retain(|name, _| !names.contains(&name.as_str())),
            ["flag", flag, names @ ..] => {
                for name in names {
                    forms.get_mut(*name).expect("a flag is for a known instruction").flags.push((*flag).into());
                }
            }
            _ => {}
        }
    }
    forms.into_values().collect()
}

/// One line for each row of `set` if `line` mentions it, or else `line`.
fn expand(line: &str, set: &str) -> Vec<String> {
    let (head, rows) = set.split_once(": ").expect("a set has a colon");
    let (name, columns) = head.split_once(' ').expect("a set has columns");
    if !line.contains(&format!("{{{name}.")) {
        return vec![line.into()];
    }
    let fill = |row: &str| {
        columns.split(' ').zip(row.split(' ')).fold(line.to_owned(), |line, (column, value)| {
            line.replace(&format!("{{{name}.{column}}}"), if value == "_" { "" } else { value })
        })
    };
    rows.split("; ").map(fill).collect()
}

fn parse(line: &str) -> Form {
    let columns: Vec<_> = line.splitn(5, ' ').map(String::from).collect();
    let [name, kind, slots, flags, syntax] = columns.try_into().expect("a form has five columns");
    let flags = flags.split(',').filter(|&flag| flag != "-").map(String::from).collect();
    Form { name, kind, slots, version: OLDEST_VERSION, flags, syntax }
}

fn intrinsics(header: &str) -> impl Iterator<Item = Form> {
    let (mut syntax, mut class, mut slots, mut condition) = ("", "", "", "");
    header.lines().filter_map(move |line| {
        match line.trim().split_once(": ") {
            Some(("Assembly Syntax", text)) => syntax = text.trim(),
            Some(("Instruction Type", text)) => class = text.trim(),
            Some(("Execution Slots", text)) => slots = text.trim().trim_start_matches("SLOT"),
            _ if line.starts_with("#endif") => condition = "",
            _ => condition = line.strip_prefix("#if __HEXAGON_ARCH__ >= ").unwrap_or(condition),
        }
        let name = line.strip_prefix("#define Q6_")?.split_once("__builtin_HEXAGON_")?.1.trim();
        Some(intrinsic(name, syntax, class, slots, condition))
    })
}

fn intrinsic(name: &str, syntax: &str, class: &str, slots: &str, condition: &str) -> Form {
    let (kind, slots) = match class {
        _ if name.starts_with('Y') => ("solo", "0"),
        _ if name.starts_with('F') && syntax.starts_with('R') && !name.contains("imm") => ("float", "?"),
        "LD" => ("load", slots),
        "ST" => ("store", slots),
        "M" => ("multiply", "?"),
        "CR" => ("control", "?"),
        _ if class.starts_with("ALU32") => ("alu", "?"),
        _ => ("xtype", "?"),
    };
    let flags = [
        (kind == "solo", "effects"),
        (condition.contains("AUDIO"), "audio"),
        (syntax.contains(":circ"), "uses=cs0+cs1"),
    ];
    Form {
        name: name.into(),
        kind: kind.into(),
        slots: slots.into(),
        version: condition.split(' ').next().and_then(|number| number.parse().ok()).unwrap_or(OLDEST_VERSION),
        flags: flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.into()).collect(),
        syntax: syntax.into(),
    }
}
