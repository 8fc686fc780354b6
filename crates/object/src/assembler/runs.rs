//! Sorts the statements of assembly text into runs, one for each section, for a target to lay out
//! and encode.

use seldag_base::{Align, Index};

use super::{Assembled, Declaration, Dialect, Fragment, Reader, Scope, Statement};
use crate::buffer::CodeBuffer;
use crate::{Binary, Reference, Section, SectionFlags};

/// A piece of assembled text. `I` is what the target makes of its instructions.
#[derive(Clone, Debug)]
pub enum Item<I> {
    /// Code.
    Instruction(I),
    /// Defines a name.
    Label(String),
    /// Data.
    Bytes(Vec<u8>),
    /// An address as data.
    Reference(Box<Reference>),
    /// Padding.
    Align(Align),
}

impl<I> Item<I> {
    /// How many bytes it takes if it starts at `offset`.
    #[inline]
    pub fn size(&self, offset: u32, size_of: impl FnOnce(&I) -> u32) -> u32 {
        match self {
            Self::Instruction(instruction) => size_of(instruction),
            Self::Label(_) => 0,
            Self::Bytes(bytes) => bytes.len() as u32,
            Self::Reference(reference) => reference.size.into(),
            Self::Align(align) => (align.round_up(offset.into()) - u64::from(offset)) as u32,
        }
    }

    /// Makes room in `buffer` for data or padding. Instructions and labels are left to the target.
    pub fn reserve_data<L: Index, K: Copy>(&self, buffer: &mut CodeBuffer<L, K>) {
        match self {
            Self::Instruction(_) | Self::Label(_) => {}
            Self::Bytes(bytes) => buffer.push_fixed(bytes.len() as u32),
            Self::Reference(reference) => buffer.push_fixed(reference.size.into()),
            Self::Align(align) => buffer.push_padding(*align),
        }
    }

    /// Appends anything but an instruction to `binary`. Padding ends in as many copies of `filler`
    /// as fit.
    pub fn encode_data(&self, binary: &mut Binary, filler: &[u8]) {
        let offset = binary.bytes.len() as u32;
        let size = self.size(offset, |_| 0) as usize;
        match self {
            Self::Instruction(_) => {}
            Self::Label(name) => binary.names.push((name.clone(), offset)),
            Self::Bytes(bytes) => binary.bytes.extend(bytes),
            Self::Reference(reference) => binary.references.push((offset, (**reference).clone())),
            Self::Align(_) => {
                binary.bytes.resize(offset as usize + size % filler.len(), 0);
                binary.bytes.extend(filler.repeat(size / filler.len()));
            }
        }
        binary.bytes.resize(offset as usize + size, 0);
    }
}

/// Reads the pieces of text of one function, or of the module.
#[derive(Debug)]
pub struct Collector<I> {
    dialect: Dialect,
    scope: Scope,
    elsewhere: Vec<(Section, Vec<Item<I>>)>,
    declarations: Vec<(String, Declaration)>,
}

impl<I> Collector<I> {
    /// `scope` tells its labels from those of other functions.
    pub fn new(dialect: Dialect, scope: String) -> Self {
        Self { dialect, scope: Scope::new(scope), elsewhere: Vec::new(), declarations: Vec::new() }
    }

    /// Gives the part of `text` that stays in the section where it starts. An error quotes the
    /// statement at fault.
    ///
    /// `parse` appends the items for an instruction, and may read on. `unmask` may change each
    /// address in data.
    pub fn read(
        &mut self,
        text: &str,
        mut parse: impl FnMut(&str, &mut Reader, &mut Vec<Item<I>>) -> Result<(), String>,
        unmask: impl Fn(&mut crate::Address),
    ) -> Result<Vec<Item<I>>, String> {
        let (mut reader, mut home, mut away) =
            (Reader::new(text, &mut self.scope, self.dialect), Vec::new(), None);
        let mut read_all = || {
            while let Some(statement) = reader.read()? {
                let run = away.map_or(&mut home, |at: usize| &mut self.elsewhere[at].1);
                match statement {
                    Statement::Instruction(text) => parse(text, &mut reader, run)?,
                    Statement::Label(name) => run.push(Item::Label(name)),
                    Statement::Bytes(bytes) => run.push(Item::Bytes(bytes)),
                    Statement::Reference(mut reference) => {
                        unmask(&mut reference.address);
                        run.push(Item::Reference(reference.into()));
                    }
                    Statement::Align(align) => run.push(Item::Align(align)),
                    Statement::Section(section) => {
                        away = section.map(|section| run_in(&mut self.elsewhere, section))
                    }
                    Statement::Declare(name, declaration) => {
                        self.declarations.push((name, declaration))
                    }
                }
            }
            Ok(())
        };
        read_all().map(|()| home).map_err(|fault: String| {
            let start = reader
                .current()
                .as_ptr()
                .addr()
                .saturating_sub(text.as_ptr().addr())
                .min(text.len());
            let line = 1 + text.as_bytes()[..start].iter().filter(|&&byte| byte == b'\n').count();
            format!(
                "{fault}, at `{}` in line {line} of the assembly text",
                reader.current().escape_debug()
            )
        })
    }

    /// Has `encode` turn each run that went to another section into bytes and their alignment. It
    /// is told whether the section holds code.
    pub fn finish(
        &mut self,
        mut encode: impl FnMut(Vec<Item<I>>, bool) -> Result<(Binary, Align), String>,
    ) -> Result<Assembled, String> {
        let fragment = |(section, run): (Section, _)| {
            let (binary, align) = encode(run, section.flags.contains(SectionFlags::EXECUTABLE))?;
            Ok(Fragment { section, align, binary })
        };
        let fragments = self.elsewhere.drain(..).map(fragment).collect::<Result<_, String>>()?;
        Ok(Assembled { fragments, declarations: std::mem::take(&mut self.declarations) })
    }
}

fn run_in<T>(runs: &mut Vec<(Section, Vec<T>)>, section: Section) -> usize {
    runs.iter()
        .position(|(known, _)| known.name == section.name && known.group == section.group)
        .unwrap_or_else(|| {
            runs.push((section, Vec::new()));
            runs.len() - 1
        })
}
