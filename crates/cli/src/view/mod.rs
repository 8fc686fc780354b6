//! `seldag view`: one page that shows a function's stages side by side.
//!
//! The page holds the [`Recording`] as JSON, and a script that lays it out. Text from the input
//! reaches the page only inside that JSON, and the script only ever shows it as text.

use std::collections::BTreeMap;
use std::fmt::Write;

use seldag_base::Diagnostic;
use seldag_driver::compile::record;
use seldag_driver::config::Config;
use seldag_driver::record::{RecordedRow, RecordedStage, Recording};
use seldag_ir::{Global, Module};

use crate::explain;

/// The page for the function `name` of a module, or else for its first.
pub(crate) fn view(
    file_name: &str,
    input: Vec<u8>,
    name: Option<&str>,
    config: &Config,
) -> Result<String, Diagnostic> {
    let (module, target) = seldag_driver::compile::read(file_name, input, config)?;
    let function = choose_function(&module, name).map_err(|message| module.error_at(0, message))?;
    let recording = record(&module, target, function, config)?;
    let title = format!(
        "@{} for {}",
        String::from_utf8_lossy(&module.globals[function].name),
        target.architecture()
    );
    let style = include_str!("page.css");
    let script = include_str!("page.js");
    let data = json(&title, &recording);
    Ok(format!(include_str!("page.html"), style = style, data = data, script = script))
}

fn choose_function(module: &Module, name: Option<&str>) -> Result<Global, String> {
    let name_of = |function: Global| String::from_utf8_lossy(&module.globals[function].name);
    let Some(name) = name else {
        return module.defined_functions().next().ok_or("the module defines no function".into());
    };
    if let Some(function) = module.defined_functions().find(|&function| name_of(function) == name) {
        return Ok(function);
    }
    let mut message = format!("the module defines no function `{name}`");
    let names = module.defined_functions().map(name_of);
    if let Some(nearest) = names.min_by_key(|other| strsim::damerau_levenshtein(name, other)) {
        message += &format!("; the nearest is `{nearest}`");
    }
    Err(message)
}

/// In the shape that `page.js` calls `Page`.
fn json(title: &str, recording: &Recording) -> String {
    let nodes = recording.rows.iter().filter_map(|row| row.node.as_ref());
    let declarations: BTreeMap<_, _> = nodes.map(|node| (node.0.name, node.0)).collect();
    let explanations = declarations
        .iter()
        .map(|(name, node)| format!("{}:{}", string(name), string(&explain::describe(node))));
    format!(
        "{{\"title\":{},\"assembly\":{},\"explanations\":{{{}}},\"stages\":[{}],\"rows\":[{}]}}",
        string(title),
        string(&recording.assembly),
        list(explanations),
        list(recording.stages.iter().map(stage)),
        list(recording.rows.iter().map(row)),
    )
}

fn stage(RecordedStage { title, is_dag, groups }: &RecordedStage) -> String {
    let groups = groups
        .iter()
        .map(|(heading, rows)| format!("[{},{},{}]", string(heading), rows.start, rows.end));
    format!("{{\"title\":{},\"isDag\":{is_dag},\"groups\":[{}]}}\n", string(title), list(groups))
}

fn row(row: &RecordedRow) -> String {
    let mut text = format!("{{\"text\":{},\"parents\":{:?}", string(&row.text), row.parents);
    if let Some((declaration, label)) = &row.node {
        let operands = list(
            row.operands
                .iter()
                .map(|(operand, link)| format!("[{operand},{}]", string(link.name()))),
        );
        let label = list(label.iter().map(|line| string(line)));
        let _ = write!(
            text,
            ",\"node\":{},\"label\":[{label}],\"operands\":[{operands}]",
            string(declaration.name)
        );
    }
    let mut notes: Vec<_> =
        row.rules.iter().map(|(pass, rule)| format!("The rule for it in {pass}: {rule}")).collect();
    notes.extend(row.covering.iter().map(|it| format!("The pattern that selects it: {it}")));
    if !notes.is_empty() {
        let _ = write!(text, ",\"note\":{}", string(&notes.join("\n")));
    }
    text + "}\n"
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",")
}

/// A JSON string. It has no `<`, so nothing in it can end the element that holds the JSON.
fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '<' | ..' ' => _ = write!(quoted, "\\u{:04x}", u32::from(letter)),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}
