//! `seldag view`: one page that shows the stages of a module's functions side by side.
//!
//! The page holds each [`Recording`] as JSON, and a script that lays it out. Text from the input
//! reaches the page only inside that JSON, and the script only ever shows it as text.

mod source;

use std::collections::BTreeMap;
use std::fmt::Write;

use seldag_base::Diagnostic;
use seldag_dag::Declaration;
use seldag_driver::compile::record;
use seldag_driver::config::Config;
use seldag_driver::record::{RecordedRow, RecordedStage, Recording};
use seldag_driver::source::SourceFiles;
use seldag_ir::{Global, Module};

use crate::explain;

/// Once the functions have this many bytes, the page only names the rest.
const MAX_PAGE_BYTES: usize = 16 << 20;

/// The page for a module, which opens with the function `name`, or else with the first.
pub(crate) fn view(
    file_name: &str,
    input: Vec<u8>,
    name: Option<&str>,
    config: &Config,
) -> Result<String, Diagnostic> {
    // Each function that is recorded has the optimiser run on the whole module.
    let overhead = if config.optimizes_ir { input.len() } else { 0 };
    let (module, target) = seldag_driver::compile::read(file_name, input, config)?;
    let opened = choose_function(&module, name).map_err(|message| module.error_at(0, message))?;
    let mut writer = PageWriter::default();
    let mut first = Some(writer.stages(record(&module, target, opened, config)?));
    let mut spent = first.as_ref().map_or(0, String::len);
    let mut functions = Vec::new();
    for function in module.defined_functions() {
        let contents = if let Some(stages) = first.take_if(|_| function == opened) {
            format!("\"isFirst\":true,{stages}")
        } else if spent + overhead > MAX_PAGE_BYTES {
            absence("the page is full; name it with --function")
        } else {
            let recording = record(&module, target, function, config);
            let contents =
                recording.map_or_else(|it| absence(it.message()), |it| writer.stages(it));
            spent += contents.len() + overhead;
            contents
        };
        let name = string(&String::from_utf8_lossy(&module.globals[function].name));
        functions.push(format!("{{\"name\":{name},{contents}}}"));
    }
    let style = include_str!("page.css");
    let script = include_str!("page.js");
    let data = writer.page(target.architecture(), &functions);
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

/// Writes JSON in the shapes that `page.js` declares.
#[derive(Default)]
struct PageWriter {
    files: SourceFiles,
    /// Of the nodes so far.
    declarations: BTreeMap<&'static str, &'static Declaration>,
}

impl PageWriter {
    /// The fields of a `Listing` that has been recorded.
    fn stages(&mut self, mut recording: Recording) -> String {
        let nodes = recording.rows.iter().filter_map(|row| row.node.as_ref());
        self.declarations.extend(nodes.map(|node| (node.0.name, node.0)));
        let has_source = source::add_source(&mut recording, &mut self.files);

        // The page opens with the source or else the IR, the selected DAG, and the final code.
        let stages = &mut recording.stages;
        let first = stages.iter().position(|stage| has_source || stage.title == "IR");
        let selected = stages.iter().rposition(|stage| stage.is_dag);
        if let Some(selected) = selected {
            stages[selected].title += ", as selected";
        }
        let open = [first, selected, Some(stages.len() - 1)];
        let stages = stages.iter().enumerate().map(|(at, it)| stage(it, open.contains(&Some(at))));
        format!("\"stages\":[{}],\"rows\":[{}]", list(stages), list(recording.rows.iter().map(row)))
    }

    fn page(&self, architecture: &str, functions: &[String]) -> String {
        let explanation = |(name, node): (&&str, &&Declaration)| {
            format!("{}:{}", string(name), string(&explain::describe(node)))
        };
        format!(
            "{{\"architecture\":{},\"explanations\":{{{}}},\"functions\":[{}]}}",
            string(architecture),
            list(self.declarations.iter().map(explanation)),
            functions.join(","),
        )
    }
}

/// The fields of a `Listing` that has not been recorded.
fn absence(reason: &str) -> String {
    format!("\"absence\":{},\"stages\":[],\"rows\":[]", string(reason))
}

fn stage(RecordedStage { title, is_dag, groups }: &RecordedStage, is_open: bool) -> String {
    let title = string(title);
    let groups = groups
        .iter()
        .map(|(heading, rows)| format!("[{},{},{}]", string(heading), rows.start, rows.end));
    let groups = list(groups);
    format!("{{\"title\":{title},\"isDag\":{is_dag},\"isOpen\":{is_open},\"groups\":[{groups}]}}\n")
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
    if let Some(covering) = &row.covering {
        let _ = write!(text, ",\"pattern\":{}", string(&covering.pattern));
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
