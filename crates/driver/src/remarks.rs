//! Prints what passes say about their decisions, with the names and the lines of the source.
//!
//! ```text
//! dot.c:6:3: remark: in `dot`: the loop is not pipelined: its body has branches [pipeline]
//!     6 |   for (int i = 0; i < n; i++)
//! ```
//!
//! A remark gets its names while its function's body is there, and its lines when it is printed.

use std::io::Write;

use seldag_base::{Remark, Topic, Verdict};
use seldag_ir::{Body, DebugValue, Global, Kind, Module, Origin, Value};

use crate::source::{SourceFiles, SourcePlace};

/// Which remarks are wanted.
#[derive(Clone, Copy, Debug, Default)]
pub struct RemarkFilter {
    /// For each verdict, a bit for each topic.
    topics: [u8; 3],
    /// Whether LLVM's optimiser speaks for itself, where it has run in the place of seldag's.
    pub follows_llvm: bool,
}

impl RemarkFilter {
    /// Has it want, with this verdict, just the passes that have a name which `is_chosen` accepts.
    pub fn choose(&mut self, verdict: Verdict, is_chosen: impl Fn(&str) -> bool) {
        self.topics[verdict as usize] = 0;
        for topic in [Topic::Inline, Topic::HardwareLoops, Topic::Pipeline, Topic::Regalloc] {
            if names(topic).split(' ').any(&is_chosen) {
                self.topics[verdict as usize] |= 1 << topic as u8;
            }
        }
    }

    pub(crate) fn wants_any(self) -> bool {
        self.topics != [0; 3]
    }

    pub(crate) fn wants(self, topic: Topic, verdict: Verdict) -> bool {
        self.topics[verdict as usize] & 1 << topic as u8 != 0
    }
}

/// The name of the pass, and then LLVM's for it.
fn names(topic: Topic) -> &'static str {
    match topic {
        Topic::Inline => "inline",
        Topic::HardwareLoops => "hardware-loops hwloops",
        Topic::Pipeline => "pipeline pipeliner",
        Topic::Regalloc => "regalloc",
    }
}

/// Where an instruction is written.
#[derive(Clone, PartialEq)]
pub(crate) enum Place {
    Source(SourcePlace),
    /// Without debug information: its offset in the module's text.
    Input(u32),
}

impl Place {
    fn of(module: &Module, origin: Origin) -> Option<Self> {
        match origin.debug_node {
            Some(location) => SourcePlace::of_location(module, location).map(Self::Source),
            None => (origin.offset > 0).then_some(Self::Input(origin.offset)),
        }
    }
}

/// Gives a remark on `function` its places. `{cause}` stays, and comes to stand for a place.
pub(crate) fn locate(module: &Module, function: Global, remark: Remark<Origin>) -> Remark<Place> {
    let Remark { topic, verdict, place, cause, message } = remark;
    let declaration = SourcePlace::of_function(module, function).map(Place::Source);
    // Where there is a source, a line of the IR would only confuse.
    let find = |origin: Option<Origin>| {
        Place::of(module, origin.filter(|it| it.debug_node.is_some() || declaration.is_none())?)
    };
    let cause = find(cause);
    let header = Origin { offset: module.globals[function].offset, debug_node: None };
    let place = find(place).or(declaration.clone()).or(Place::of(module, header));
    let name = String::from_utf8_lossy(&module.globals[function].name);
    Remark { topic, verdict, place, cause, message: format!("in `{name}`: {message}") }
}

/// Names the instructions that a remark on machine code mentions.
pub(crate) fn name_instructions(
    module: &Module,
    body: &Body,
    remark: Remark<seldag_machine::Origin>,
) -> Remark<Origin> {
    let Remark { topic, verdict, place, cause, mut message } = remark;
    let [place, cause] = [place, cause].map(|origin| origin.map(|it| Value::new(it.index())));
    let mut place_origin = place.map(|value| body.origin(value));
    if message.contains("{value}") {
        let variable = place.and_then(|value| variable(module, body, value));
        let name = variable.as_ref().map_or("a value".into(), |(name, _)| format!("`{name}`"));
        message = message.replace("{value}", &name);
        // A phi has no line of its own.
        if place_origin.is_none_or(|origin| Place::of(module, origin).is_none()) {
            place_origin = variable.map(|(_, origin)| origin);
        }
    }
    let culprit = cause.map_or("an instruction".into(), |cause| describe(module, body, cause));
    let message = message.replace("{cause}", &format!("{culprit}{{cause}}"));
    let cause = cause.map(|value| body.origin(value));
    Remark { topic, verdict, place: place_origin, cause, message }
}

/// The name of a variable that has `value`, and the place of the record that says so.
fn variable(module: &Module, body: &Body, value: Value) -> Option<(String, Origin)> {
    let mut records = body.debug_records().iter();
    let record =
        records.find(|it| matches!(it.values[..], [DebugValue::Local(own)] if own == value))?;
    let name = String::from_utf8_lossy(module.node(record.variable).ok()?.string("name")).into();
    Some((name, Origin { offset: 0, debug_node: Some(record.location) }))
}

fn describe(module: &Module, body: &Body, instruction: Value) -> String {
    let Some(callee) = body.callee(instruction) else {
        return match body.kind(instruction) {
            Kind::Load(_) => "the load",
            Kind::Store(_) => "the store",
            _ => "the operation",
        }
        .into();
    };
    match body.as_global(callee) {
        Some(global) => {
            format!("the call of `{}`", String::from_utf8_lossy(&module.globals[global].name))
        }
        None if matches!(body.kind(callee), Kind::InlineAsm { .. }) => "the inline assembly".into(),
        None => "the indirect call".into(),
    }
}

/// Prints the remarks of one module.
#[derive(Default)]
pub(crate) struct RemarkPrinter {
    files: SourceFiles,
    /// Where each line of the module's text starts.
    input_lines: Vec<usize>,
}

impl RemarkPrinter {
    pub(crate) fn print(
        &mut self,
        module: &Module,
        remarks: &[Remark<Place>],
        log: &mut dyn Write,
    ) {
        // Unrolling and splitting make several loops or values of one.
        for same in remarks.chunk_by(|first, second| first == second) {
            let Remark { topic, place, cause, message, .. } = &same[0];
            let cause =
                cause.as_ref().map(|cause| format!(" ({})", self.position(module, cause).0));
            let message = message.replace("{cause}", &cause.unwrap_or_default());
            let (position, excerpt) = match place {
                Some(place) => self.position(module, place),
                None => (module.file_name.to_string(), String::new()),
            };
            let pass = names(*topic).split(' ').next().unwrap_or_default();
            let _ = write!(log, "{position}: remark: {message} [{pass}]\n{excerpt}");
        }
    }

    /// The file, the line and the column; and the text of that line, if it can be had.
    fn position(&mut self, module: &Module, place: &Place) -> (String, String) {
        let (name, line, column, text) = match place {
            Place::Source(SourcePlace { name, path, line, column }) => {
                (&**name, *line, *column, self.files.line(path, *line).map(String::from))
            }
            &Place::Input(offset) => {
                let (line, text) = self.input_line(module.input(), offset as usize);
                (&*module.file_name, line, 0, Some(text))
            }
        };
        let column = if column == 0 { String::new() } else { format!(":{column}") };
        let excerpt = text.map(|text| format!("{line:5} | {}\n", text.trim_end()));
        (format!("{name}:{line}{column}"), excerpt.unwrap_or_default())
    }

    /// The number and the text of the line that has the byte at `offset`.
    fn input_line(&mut self, input: &[u8], offset: usize) -> (usize, String) {
        if self.input_lines.is_empty() {
            let ends = (0..input.len()).filter(|&position| input[position] == b'\n');
            self.input_lines = [0].into_iter().chain(ends.map(|end| end + 1)).collect();
        }
        let line = self.input_lines.partition_point(|&start| start <= offset);
        let end = self.input_lines.get(line).copied().unwrap_or(input.len());
        (line, String::from_utf8_lossy(&input[self.input_lines[line - 1]..end]).into_owned())
    }
}
