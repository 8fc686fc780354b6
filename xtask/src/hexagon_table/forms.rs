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

impl Form {
    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|known| known == flag)
    }

    /// The newest processor has every HVX instruction, but lacks a few scalar ones.
    pub fn processor(&self) -> &'static str {
        if self.has("hvx") { "hexagonv81" } else { "hexagonv68" }
    }
}

const OLDEST_VERSION: u32 = 60;

/// Every form, by name.
pub fn all(header: &str, vector_header: &str) -> Vec<Form> {
    let listed = intrinsics(header).chain(intrinsics(vector_header));
    let mut forms: BTreeMap<String, Form> = listed.map(|form| (form.name.clone(), form)).collect();
    let lines = include_str!("forms.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("//"));
    let (directives, templates): (Vec<_>, Vec<_>) = lines
        .partition(|line| ["set ", "flag ", "omit "].iter().any(|word| line.starts_with(word)));
    let mut lines: Vec<String> = templates.into_iter().map(String::from).collect();
    for set in directives.iter().filter_map(|line| line.strip_prefix("set ")) {
        lines = lines.iter().flat_map(|line| expand(line, set)).collect();
    }
    for mut form in lines.iter().map(|line| parse(line)) {
        form.flags.extend(forms.contains_key(&form.name).then(|| "intrinsic".into()));
        forms.insert(form.name.clone(), form);
    }
    for directive in directives {
        match &directive.split(' ').collect::<Vec<_>>()[..] {
            ["omit", names @ ..] => forms.retain(|name, _| !names.contains(&name.as_str())),
            ["flag", flag, names @ ..] => {
                for name in names {
                    forms
                        .get_mut(*name)
                        .expect("a flag is for a known instruction")
                        .flags
                        .push((*flag).into());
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
    let as_version = |flag: &str| flag.strip_prefix('v')?.parse().ok();
    let version = flags.split(',').find_map(as_version).unwrap_or(OLDEST_VERSION);
    let flags = flags
        .split(',')
        .filter(|&flag| flag != "-" && as_version(flag).is_none())
        .map(String::from)
        .collect();
    Form { name, kind, slots, version, flags, syntax }
}

/// Each entry is a comment, then a macro. Some of both are wrapped over several lines.
fn intrinsics(header: &str) -> impl Iterator<Item = Form> {
    let mut condition = "";
    let mut entries = header.split("Assembly Syntax:").skip(1);
    std::iter::from_fn(move || {
        let entry = entries.next()?;
        let after = |label: &str| {
            entry.split_once(label).and_then(|parts| parts.1.split_whitespace().next())
        };
        let syntax =
            entry.split_once("C Intrinsic")?.0.split_whitespace().collect::<Vec<_>>().join(" ");
        let builtins = entry.split("__builtin_HEXAGON_").skip(1);
        let mut names = builtins
            .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        // A macro that gives a vector predicate wraps its builtin in the one that turns that into a
        // vector.
        let name = names.nth(usize::from(syntax.starts_with('Q')))?;
        let slots = after("Slots:")?.trim_start_matches("SLOT");
        let form = intrinsic(name, &syntax, after("Type:")?, slots, condition);
        for line in
            entry.lines().filter(|line| line.starts_with("#if") || line.starts_with("#endif"))
        {
            condition = line
                .split_once(">= ")
                .filter(|_| line.starts_with("#if"))
                .map_or("", |parts| parts.1);
        }
        Some(form)
    })
}

fn intrinsic(name: &str, syntax: &str, class: &str, slots: &str, condition: &str) -> Form {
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
    Form {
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
