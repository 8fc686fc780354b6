//! The reader of LLVM's bitcode, as LLVM 17 to 22 and Zig write it.
//!
//! A skim finds the blocks of the module. Its tables are then read in the order of need, and so are
//! the constants and the metadata that open each function, since block addresses and aliasing are
//! shared by all. The instructions are read later, by whichever thread wants them.
//!
//! Globals, blocks and values get the numbers that the text of the same module gives them, so the
//! code is the same.

mod attributes;
mod body;
mod calls;
mod constants;
mod globals;
mod instructions;
mod metadata;
mod nodes;
mod stream;
mod types;

use rustc_hash::FxHashMap;
use seldag_base::{Diagnostic, IndexVec};

use constants::Constant;
use metadata::Metadata;
use stream::{BlockInfo, Entry, Place, Record, Stream};

use crate::module::Source;
use crate::{Attachment, DataLayout, Global, IntrinsicName, Module, Node, Types};

type Result<T> = std::result::Result<T, Diagnostic>;

const MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
/// A [`Node`] is a position in bits.
const MAX_BYTES: usize = (1 << 29) - 1;

/// The kinds of block.
mod block {
    pub(super) const INFO: u64 = 0;
    pub(super) const MODULE: u64 = 8;
    pub(super) const ATTRIBUTE_LISTS: u64 = 9;
    pub(super) const ATTRIBUTE_GROUPS: u64 = 10;
    pub(super) const CONSTANTS: u64 = 11;
    pub(super) const FUNCTION: u64 = 12;
    pub(super) const NAMES: u64 = 14;
    pub(super) const METADATA: u64 = 15;
    pub(super) const ATTACHMENTS: u64 = 16;
    pub(super) const TYPES: u64 = 17;
    pub(super) const BUNDLE_TAGS: u64 = 21;
    pub(super) const METADATA_KINDS: u64 = 22;
    pub(super) const STRINGS: u64 = 23;
}

/// What the numbers in the records stand for.
#[derive(Default)]
pub(crate) struct Tables {
    pub(crate) names: FxHashMap<Box<[u8]>, Global>,
    info: BlockInfo,
    types: types::TypeTable,
    attributes: Vec<Result<attributes::AttributeList>>,
    /// The first values of every function: the globals, then the module's constants.
    constants: Vec<Constant>,
    intrinsics: IndexVec<Global, Option<IntrinsicName>>,
    metadata: Metadata,
    /// The kinds that are kept, and those that are refused.
    attachment_kinds: FxHashMap<u64, Result<Attachment>>,
    bundle_tags: Vec<Vec<u8>>,
    /// In the order of the input.
    functions: Vec<FunctionBlock>,
    /// For each function, the blocks that a `blockaddress` names and the number of each.
    block_addresses: FxHashMap<Global, FxHashMap<u32, u32>>,
}

/// What a function has before its first instruction.
#[derive(Default)]
struct FunctionBlock {
    block_count: usize,
    /// Its values after the module's and its parameters.
    constants: Vec<Constant>,
    /// Numbered after the module's.
    metadata: Metadata,
    code: Place,
}

/// Which of the function blocks is a function's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyBits {
    position: usize,
    /// In bits, which are about as many as the bytes of its text.
    pub(crate) length: usize,
}

/// The contents of the module's block.
#[derive(Default)]
struct Outline {
    blocks: Vec<(u64, Place)>,
    records: Vec<Record>,
}

impl Outline {
    fn blocks(&self, kind: u64) -> impl Iterator<Item = &Place> {
        self.blocks.iter().filter(move |block| block.0 == kind).map(|block| &block.1)
    }

    fn records(&self, code: u64) -> impl Iterator<Item = stream::Operands<'_>> {
        self.records.iter().filter(move |record| record.code() == code).map(Record::operands)
    }

    fn text(&self, code: u64) -> Option<String> {
        self.records(code).last().filter(|text| !text.is_empty()).map(|text| text.text())
    }
}

#[cold]
fn malformed(problem: &str) -> Diagnostic {
    Diagnostic::new(format!("malformed bitcode: {problem}"))
}

pub(crate) fn is_bitcode(input: &[u8]) -> bool {
    input.starts_with(MAGIC) || input.starts_with(WRAPPER_MAGIC)
}

/// Reads everything but the instructions, and gives the module with its tuples.
pub(crate) fn read(
    input: Vec<u8>,
    choose_layout: impl FnOnce(Option<&str>, Option<DataLayout>) -> Result<DataLayout>,
) -> Result<(Module, Vec<Node>)> {
    const VERSION: u64 = 1;
    const TRIPLE: u64 = 2;
    const LAYOUT: u64 = 3;
    const ASSEMBLY: u64 = 4;
    const SOURCE_FILENAME: u64 = 16;

    let (input, mut tables) = (unwrap(input)?, Tables::default());
    let (place, strings) = find_module(&input)?;
    let outline = tables.skim(&input, place)?;
    if outline.records(VERSION).next().is_none_or(|version| version.0 != [2]) {
        return Err(Diagnostic::new("this version of bitcode is not supported; use LLVM 17 to 22"));
    }
    let triple = outline.text(TRIPLE);
    let layout = outline
        .text(LAYOUT)
        .as_deref()
        .map(DataLayout::parse)
        .transpose()
        .map_err(Diagnostic::new)?;
    let mut module = Module::new(Types::new(choose_layout(triple.as_deref(), layout)?));
    (module.triple, module.stated_layout) = (triple, outline.text(LAYOUT));
    module.source_filename =
        outline.records(SOURCE_FILENAME).last().map(|name| name.bytes().into());
    module.assembly = outline.records(ASSEMBLY).last().map_or(Vec::new(), |text| text.bytes());
    if module.assembly.last().is_some_and(|&last| last != b'\n') {
        module.assembly.push(b'\n');
    }

    let mut tuples = Vec::new();
    tables.read_types(&input, &outline, &module.types)?;
    tables.read_attributes(&input, &outline)?;
    tables.read_bundle_tags(&input, &outline)?;
    let references = tables.read_globals(&outline, strings, &mut module)?;
    for place in outline.blocks(block::CONSTANTS) {
        let constants = tables.read_constants(&input, place, &module.types)?;
        tables.constants.extend(constants);
    }
    tables.read_module_metadata(&input, &outline, &mut module, &mut tuples)?;
    tables.skim_functions(&input, &outline, &mut module, &mut tuples)?;
    tables.number_addressed_blocks()?;
    tables.resolve_references(&references, input.len(), &mut module)?;
    (module.input, module.source) = (input, Source::Bitcode(tables.into()));
    Ok((module, tuples))
}

/// Takes off the header that some platforms put around bitcode.
fn unwrap(mut input: Vec<u8>) -> Result<Vec<u8>> {
    if input.starts_with(WRAPPER_MAGIC) {
        let word =
            |at: usize| Some(u32::from_le_bytes(*input.get(4 * at..)?.first_chunk()?) as usize);
        let inside =
            word(2).zip(word(3)).and_then(|(offset, size)| input.get(offset..offset + size));
        let inside = inside.filter(|inside| inside.starts_with(MAGIC));
        input = inside
            .ok_or_else(|| malformed("the wrapper holds no bitcode; is the file cut short?"))?
            .to_vec();
    }
    if input.len() > MAX_BYTES {
        return Err(Diagnostic::new("the bitcode is larger than the limit of 512 MiB"));
    }
    Ok(input)
}

/// The module's block, and the table that holds the names of its symbols.
fn find_module(input: &[u8]) -> Result<(Place, &[u8])> {
    let (info, mut record, mut module) = (BlockInfo::default(), Record::default(), None);
    let mut stream = Stream::new(input, &info, &Place::top(input));
    loop {
        match stream.next(&mut record)? {
            Entry::Block(block::MODULE, _) if module.is_some() => {
                return Err(Diagnostic::new("bitcode with more than one module is not supported"));
            }
            Entry::Block(block::MODULE, place) => module = Some(place),
            Entry::Block(block::STRINGS, place) if let Some(module) = module => {
                Stream::new(input, &info, &place).record(&mut record)?;
                return Ok((module, &input[record.blob]));
            }
            Entry::Block(..) => {}
            _ => {
                return Err(malformed(
                    "there is no module with a string table; is the file cut short?",
                ));
            }
        }
    }
}

impl Tables {
    fn stream<'a>(&'a self, input: &'a [u8], place: &Place) -> Stream<'a> {
        Stream::new(input, &self.info, place)
    }

    /// Gives each record of a block to `visit`.
    fn for_each(
        &self,
        input: &[u8],
        place: &Place,
        mut visit: impl FnMut(&Record) -> Result<()>,
    ) -> Result<()> {
        let (mut stream, mut record) = (self.stream(input, place), Record::default());
        while stream.record(&mut record)? {
            visit(&record)?;
        }
        Ok(())
    }

    fn read_bundle_tags(&mut self, input: &[u8], outline: &Outline) -> Result<()> {
        let mut tags = Vec::new();
        for place in outline.blocks(block::BUNDLE_TAGS) {
            self.for_each(input, place, |record| {
                tags.push(record.operands().bytes());
                Ok(())
            })?;
        }
        self.bundle_tags = tags;
        Ok(())
    }

    fn skim(&mut self, input: &[u8], place: Place) -> Result<Outline> {
        let (mut outline, mut stream) = (Outline::default(), self.stream(input, &place));
        loop {
            let mut record = Record::default();
            match stream.next(&mut record)? {
                Entry::End => return Ok(outline),
                Entry::Record => outline.records.push(record),
                Entry::Block(block::INFO, place) => {
                    let rest = stream.place(stream.bits.position);
                    self.info = self.stream(input, &place).block_info()?;
                    stream = self.stream(input, &rest);
                }
                Entry::Block(kind, place) => outline.blocks.push((kind, place)),
            }
        }
    }

    /// Pairs the function blocks with the definitions, and reads what opens each.
    fn skim_functions(
        &mut self,
        input: &[u8],
        outline: &Outline,
        module: &mut Module,
        tuples: &mut Vec<Node>,
    ) -> Result<()> {
        let mut places = outline.blocks(block::FUNCTION);
        for global in module.globals.iter_mut() {
            let Some(body) = globals::body_bits(global) else { continue };
            let place = places.next().ok_or_else(|| malformed("a function has no body"))?;
            let function = self.skim_function(input, place, &module.types, tuples);
            *body = BodyBits { position: self.functions.len(), length: place.remaining() };
            self.functions.push(function.map_err(|error| error.in_function(&global.name))?);
        }
        places.next().map_or(Ok(()), |_| Err(malformed("a body has no function")))
    }

    fn skim_function(
        &self,
        input: &[u8],
        place: &Place,
        types: &Types,
        tuples: &mut Vec<Node>,
    ) -> Result<FunctionBlock> {
        const DECLARE_BLOCKS: u64 = 1;
        let (mut stream, mut record) = (self.stream(input, place), Record::default());
        let mut function = FunctionBlock::default();
        loop {
            match stream.next(&mut record)? {
                Entry::Record if record.code() == DECLARE_BLOCKS => {
                    function.block_count = record.operands().next()? as usize
                }
                Entry::Block(block::CONSTANTS, place) => {
                    function.constants.extend(self.read_constants(input, &place, types)?)
                }
                Entry::Block(block::METADATA, place) => {
                    function.metadata.index(self.stream(input, &place), tuples, |_| Ok(()))?;
                }
                _ => break,
            }
        }
        function.code = stream.place(record.position);
        // A terminator takes at least three bits.
        let is_possible = (1..=function.code.remaining() / 3).contains(&function.block_count);
        if is_possible { Ok(function) } else { Err(malformed("the number of blocks is wrong")) }
    }
}
