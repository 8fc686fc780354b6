//! The instructions to probe: those of clang's header, and those of the two files of forms.

use std::collections::BTreeMap;

/// An instruction whose encoding is not known yet.
#[derive(Clone, Debug)]
pub struct InstructionForm {
    pub name: String,
    pub kind: String,
    pub slots: String,
    pub version: u32,
    pub flags: Vec<String>,
    pub syntax: String,
}

impl InstructionForm {
    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|known| known == flag)
    }

    /// The newest processor has every HVX instruction, but lacks a few scalar ones.
    pub fn processor(&self) -> &'static str {
        if self.has("hvx") || self.version > 68 { "hexagonv81" } else { "hexagonv68" }
    }
}

const OLDEST_VERSION: u32 = 60;
/// The flag of a form that only assembly text uses.
pub const BY_HAND: &str = "by_hand";

/// Every form, by name.
pub fn all(header: &str, vector_header: &str) -> Vec<InstructionForm> {
    let listed = intrinsics(header).into_iter().chain(intrinsics(vector_header));
    let mut forms: BTreeMap<String, InstructionForm> =
        listed.map(|form| (form.name.clone(), form)).collect();
    let (directives, templates) = directives_and_templates(include_str!("forms.txt"));
    let (more_sets, by_hand) = directives_and_templates(include_str!("forms_by_hand.txt"));
    let sets = [&directives[..], &more_sets].concat();
    for mut form in expand_all(&by_hand, &sets) {
        form.flags.push(BY_HAND.into());
        let name = form.name.clone();
        assert!(forms.insert(name.clone(), form).is_none(), "there are two forms of {name}");
    }
    for mut form in expand_all(&templates, &sets) {
        // This replaces the header's entry, and is still an intrinsic.
        if forms.contains_key(&form.name) {
            form.flags.push("intrinsic".into());
        }
        forms.insert(form.name.clone(), form);
    }
    for directive in directives {
        match &directive.split(' ').collect::<Vec<_>>()[..] {
            ["omit", names @ ..] => forms.retain(|name, _| !names.contains(&name.as_str())),
            ["flag", flag, names @ ..] => {
                for name in names {
                    let form = forms.get_mut(*name).expect("a flag is for a known instruction");
                    form.flags.push((*flag).into());
                }
            }
            _ => {}
        }
    }
    forms.into_values().collect()
}

fn directives_and_templates(file: &str) -> (Vec<&str>, Vec<&str>) {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with("//"));
    lines.partition(|line| ["set ", "flag ", "omit "].iter().any(|word| line.starts_with(word)))
}

/// The forms that `templates` stand for, given the sets among `directives`.
fn expand_all(templates: &[&str], directives: &[&str]) -> Vec<InstructionForm> {
    let mut lines: Vec<String> = templates.iter().map(|&line| line.into()).collect();
    // A row of one set may mention a later set.
    for set in directives.iter().filter_map(|line| line.strip_prefix("set ")) {
        lines = lines.iter().flat_map(|line| expand(line, set)).collect();
    }
    lines.iter().map(|line| parse(line)).collect()
}

/// One line for each row of `set` if `line` mentions it, or else `line`.
fn expand(line: &str, set: &str) -> Vec<String> {
    let (head, rows) = set.split_once(": ").expect("a set has a colon");
    let (name, columns) = head.split_once(' ').expect("a set has columns");
    if !line.contains(&format!("{{{name}.")) {
        return vec![line.into()];
    }
    let mut lines = Vec::new();
    for row in rows.split("; ") {
        let mut filled = line.to_owned();
        for (column, value) in columns.split(' ').zip(row.split(' ')) {
            let value = if value == "_" { "" } else { value };
            filled = filled.replace(&format!("{{{name}.{column}}}"), value);
        }
        lines.push(filled);
    }
    lines
}

fn parse(line: &str) -> InstructionForm {
    let columns: Vec<_> = line.splitn(5, ' ').map(String::from).collect();
    let [name, kind, slots, flags, syntax] = columns.try_into().expect("a form has five columns");
    let as_version = |flag: &str| flag.strip_prefix('v')?.parse().ok();
    let version = flags.split(',').find_map(as_version).unwrap_or(OLDEST_VERSION);
    let flags = flags
        .split(',')
        .filter(|&flag| flag != "-" && as_version(flag).is_none())
        .map(String::from)
        .collect();
    InstructionForm { name, kind, slots, version, flags, syntax }
}

/// The forms of one of clang's headers. Each entry there is a comment, then a macro. Some of both
/// are wrapped over several lines.
fn intrinsics(header: &str) -> Vec<InstructionForm> {
    let mut forms = Vec::new();
    // What follows `>= ` in the `#if` around the entry: a version, and perhaps features.
    let mut condition = "";
    for entry in header.split("Assembly Syntax:").skip(1) {
        forms.push(parse_entry(entry, condition).expect("clang's header has its usual layout"));
        for line in entry.lines() {
            if line.starts_with("#if") {
                condition = line.split_once(">= ").map_or("", |(_, rest)| rest);
            } else if line.starts_with("#endif") {
                condition = "";
            }
        }
    }
    forms
}

fn parse_entry(entry: &str, condition: &str) -> Option<InstructionForm> {
    let word_after = |label: &str| entry.split_once(label)?.1.split_whitespace().next();
    let (syntax, _) = entry.split_once("C Intrinsic")?;
    let syntax = syntax.split_whitespace().collect::<Vec<_>>().join(" ");
    // A macro that gives a vector predicate wraps its builtin in the one that turns that into a
    // vector.
    let builtin = if syntax.starts_with('Q') { 2 } else { 1 };
    let rest = entry.split("__builtin_HEXAGON_").nth(builtin)?;
    let name = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    let slots = word_after("Slots:")?.trim_start_matches("SLOT");
    Some(intrinsic(name, &syntax, word_after("Type:")?, slots, condition))
}

fn intrinsic(
    name: &str,
    syntax: &str,
    class: &str,
    slots: &str,
    condition: &str,
) -> InstructionForm {
    // Slots that are `?` are found by probing.
    let (kind, slots) = match class {
        _ if name.starts_with('Y') => ("solo", "0"),
        _ if name.starts_with('F') && syntax.starts_with('R') && !name.contains("imm") => {
            ("float", "?")
        }
        "LD" if name.starts_with('V') => ("solo", slots),
        "CVI_GATHER" | "CVI_GATHER_DV" => ("load", slots),
        "CVI_SCATTER" | "CVI_SCATTER_DV" => ("store", slots),
        _ if name.starts_with('V') => ("vector", slots),
        "LD" => ("load", slots),
        "ST" => ("store", slots),
        "M" => ("multiply", "?"),
        "CR" => ("control", "?"),
        _ if class.starts_with("ALU32") => ("alu", "?"),
        _ => ("xtype", "?"),
    };
    let flags = [
        (true, "intrinsic"),
        (name.starts_with('Y'), "effects"),
        (name.starts_with('V'), "hvx"),
        (condition.contains("IEEE"), "ieee"),
        (syntax.contains("vscatter"), "loads"),
        (condition.contains("AUDIO"), "audio"),
        (syntax.contains(":circ"), "uses=cs0+cs1"),
    ];
    InstructionForm {
        name: name.into(),
        kind: kind.into(),
        slots: slots.into(),
        version: condition
            .split(' ')
            .next()
            .and_then(|number| number.parse().ok())
            .unwrap_or(OLDEST_VERSION),
        flags: flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.into()).collect(),
        syntax: syntax.into(),
    }
}
