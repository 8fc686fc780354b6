//! Sorts the statements of assembly text into runs, one for each subsection, for a target to lay
//! out and encode.

use rustc_hash::FxHashMap;
use seldag_base::Align;

use crate::assembler::assembled::{Assembled, Fragment};
use crate::assembler::frames::Frames;
use crate::assembler::inline_cfi::InlineCfi;
use crate::assembler::item::Item;
use crate::assembler::reader::Reader;
use crate::assembler::scope::Scope;
use crate::assembler::source::SourceText;
use crate::assembler::statement::{Declaration, Destination, Statement};
use crate::binary::Binary;
use crate::section::SectionFlags;
use crate::symbol::{Binding, Symbol};
use crate::target::Target;

/// Reads the pieces of text of one function, or of the module.
#[derive(Debug)]
pub struct Collector<I> {
    scope: Scope,
    elsewhere: Runs<I>,
    declarations: Vec<(Symbol, Declaration)>,
    frames: Frames,
    /// That of the last piece of text.
    inline_cfi: InlineCfi,
}

/// The runs that lie outside the function, in the order of their first mention.
#[derive(Debug)]
struct Runs<I> {
    runs: Vec<(Destination, Vec<Item<I>>)>,
    positions: FxHashMap<Destination, usize>,
}

impl<I> Collector<I> {
    /// One that has read nothing yet.
    pub fn new(scope: Scope) -> Self {
        let elsewhere = Runs { runs: Vec::new(), positions: FxHashMap::default() };
        Self {
            scope,
            elsewhere,
            declarations: Vec::new(),
            frames: Frames::new(),
            inline_cfi: InlineCfi::default(),
        }
    }

    /// Gives the part of `source` that stays in the section where it starts. An error quotes the
    /// statement at fault.
    ///
    /// `parse` appends the items for an instruction, and may read on.
    pub fn read(
        &mut self,
        source: &SourceText,
        mut parse: impl FnMut(&str, &mut Reader, &mut Vec<Item<I>>) -> Result<(), String>,
    ) -> Result<Vec<Item<I>>, String> {
        let mut reader = Reader::new(source, &mut self.scope, &mut self.frames);
        let mut home = Vec::new();
        // The position in `elsewhere` of the current run, unless that is the first.
        let mut away: Option<usize> = None;
        loop {
            let statement = reader.read();
            let run = match away {
                Some(position) => &mut self.elsewhere.runs[position].1,
                None => &mut home,
            };
            run.extend(reader.frame_labels.drain(..).map(Item::Label));
            let statement = match statement {
                Ok(Some(statement)) => statement,
                Ok(None) => break,
                Err(fault) => {
                    skip_or_report(&fault, &mut reader)?;
                    continue;
                }
            };
            match statement {
                Statement::Instruction(text) => {
                    let start = run.len();
                    let outcome = parse(&text, &mut reader, run);
                    if let Some(here) = reader.scope.take_here() {
                        run.insert(start, Item::Label(here));
                    }
                    outcome.or_else(|fault| skip_or_report(&fault, &mut reader))?;
                }
                Statement::Label(name) => run.push(Item::Label(name)),
                Statement::Bytes(bytes) => match run.last_mut() {
                    Some(Item::Bytes(last)) => last.extend(bytes),
                    _ => run.push(Item::Bytes(bytes)),
                },
                Statement::Reference(reference) => run.push(Item::Reference(reference.into())),
                Statement::Padding(padding) => run.push(Item::Padding(padding)),
                Statement::Section(destination) => away = self.elsewhere.find(destination),
                Statement::Declare(symbol, declaration) => {
                    self.declarations.push((symbol, declaration))
                }
            }
        }
        let rewritten = reader.transcript.rewritten();
        self.inline_cfi.rewritten = rewritten.map(|text| (text, source.operands.clone()));
        Ok(home)
    }

    /// Whether the text so far may have taken a distance between labels as a number. The linker
    /// must then leave the code as it is.
    pub fn measures_code(&self) -> bool {
        self.scope.needs_layout()
    }

    /// Whether the text so far has a `.reloc` of one of these `kinds`.
    pub fn has_explicit_relocation(&self, kinds: &[u32]) -> bool {
        self.declarations.iter().any(|(_, declaration)| {
            matches!(declaration, Declaration::Relocation(it) if kinds.contains(&it.kind))
        })
    }

    /// The names that the text so far makes global or weak.
    pub fn exported_names(&self) -> impl Iterator<Item = &str> {
        self.declarations.iter().filter_map(|declaration| match declaration {
            (Symbol::Named(name), Declaration::Binding(Binding::Global | Binding::Weak)) => {
                Some(name.as_ref())
            }
            _ => None,
        })
    }

    /// Takes what the last piece of text says about the frame of the function around it.
    pub fn take_inline_cfi(&mut self) -> InlineCfi {
        let directives = std::mem::take(&mut self.frames.loose);
        InlineCfi { directives, ..std::mem::take(&mut self.inline_cfi) }
    }

    /// Has `encode` turn each run that went elsewhere into bytes and their alignment. It is told
    /// whether the section holds code.
    pub fn finish(
        &mut self,
        target: &Target,
        mut encode: impl FnMut(Vec<Item<I>>, bool) -> Result<(Binary, Align), String>,
    ) -> Result<Assembled, String> {
        let mut fragments = Vec::new();
        for (destination, run) in self.elsewhere.runs.drain(..) {
            let section = destination.section.as_ref();
            let is_code = section.is_none_or(|it| it.flags.contains(SectionFlags::EXECUTABLE));
            let (binary, align) = encode(run, is_code)?;
            fragments.push(Fragment { destination, align, binary });
        }
        fragments.extend(self.frames.finish(target, &mut self.scope)?);
        Ok(Assembled {
            fragments,
            declarations: std::mem::take(&mut self.declarations),
            file_names: std::mem::take(&mut self.scope.file_names),
            findings: Some(self.scope.take_findings().into()),
        })
    }
}

/// Gives the error, unless a later pass may do better with the current statement.
fn skip_or_report(fault: &str, reader: &mut Reader) -> Result<(), String> {
    if reader.input.has_failed || !reader.scope.put_off_error() {
        return Err(reader.input.locate(fault));
    }
    // The next pass can only measure from `.` if this one defines it.
    reader.place_here();
    Ok(())
}

impl<I> Runs<I> {
    /// The position of the run for `destination`, which is added if it is new. The place where the
    /// text began has none.
    fn find(&mut self, destination: Destination) -> Option<usize> {
        if destination == Destination::default() {
            return None;
        }
        let next = self.runs.len();
        let position = *self.positions.entry(destination.clone()).or_insert(next);
        if position == next {
            self.runs.push((destination, Vec::new()));
        }
        Some(position)
    }
}
