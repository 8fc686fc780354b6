//! Locates the metadata in bitcode. A [`Node`] is the position of its record, which is decoded only
//! on demand.
//!
//! A function numbers its own metadata after the module's.

use std::ops::Range;

use seldag_base::Diagnostic;

use super::stream::{Bits, Entry, Place, Record, Stream};
use super::{BodyBits, FunctionBlock, Outline, Result, Tables, block, malformed};
use crate::support::metadata::decode_attachment;
use crate::{Attachment, Field, Module, Node, Type};

const VALUE: u64 = 2;
pub(super) const TUPLE: u64 = 3;
const NAME: u64 = 4;
pub(super) const DISTINCT_TUPLE: u64 = 5;
const KIND: u64 = 6;
const NAMED_NODE: u64 = 10;
const STRINGS: u64 = 35;
const GLOBAL_ATTACHMENT: u64 = 36;
const INDEX_OFFSET: u64 = 38;
const INDEX: u64 = 39;
const ARGUMENT_LIST: u64 = 46;

/// What a metadata number stands for.
pub(super) enum Item {
    /// In bytes of the input.
    String(Range<u32>),
    Node(Node),
    /// With the number of the value.
    Value(u64),
    /// The items of a `DIArgList`.
    List(Box<[u64]>),
}

#[derive(Default)]
pub(super) struct Metadata {
    items: Vec<Item>,
    /// The blocks that the nodes are in, with all their abbreviations.
    places: Vec<Place>,
}

impl Metadata {
    /// Numbers the items of a block. `other` gets the records that are not items.
    pub(super) fn index(
        &mut self,
        mut stream: Stream,
        tuples: &mut Vec<Node>,
        mut other: impl FnMut(&Record) -> Result<()>,
    ) -> Result<()> {
        let (start, mut record) = (stream.bits.position, Record::default());
        while stream.record(&mut record)? {
            let (node, mut operands) = (Node::new(record.position), record.operands());
            match record.code() {
                STRINGS => self.strings(stream.bits.input, &record)?,
                VALUE => {
                    self.items.push(Item::Value(operands.next().and_then(|_| operands.next())?))
                }
                ARGUMENT_LIST => self.items.push(Item::List(operands.0.into())),
                NAME | KIND | NAMED_NODE | GLOBAL_ATTACHMENT | INDEX_OFFSET | INDEX => {
                    other(&record)?
                }
                code => {
                    tuples.extend(matches!(code, TUPLE | DISTINCT_TUPLE).then_some(node));
                    self.items.push(Item::Node(node));
                }
            }
        }
        self.places.push(stream.place(start));
        Ok(())
    }

    /// The blob has the lengths, then the characters.
    fn strings(&mut self, input: &[u8], record: &Record) -> Result<()> {
        let (mut operands, blob) = (record.operands(), &record.blob);
        let (count, mut start) =
            (operands.next()?, blob.start.saturating_add(operands.next()? as usize).min(blob.end));
        let mut lengths = Bits { input, position: 8 * blob.start, end: 8 * start };
        for _ in 0..count {
            let end = start.saturating_add(lengths.variable(6) as usize);
            if lengths.position > lengths.end || end > blob.end {
                return Err(malformed("a metadata string is outside its table"));
            }
            self.items.push(Item::String(start as u32..end as u32));
            start = end;
        }
        Ok(())
    }

    fn place_of(&self, node: Node) -> Option<&Place> {
        let place = self.places.get(self.places.partition_point(|place| place.end <= node.index()));
        place.filter(|place| place.position <= node.index())
    }
}

/// The metadata that the module or one function can name.
#[derive(Clone, Copy)]
pub(super) struct Items<'a> {
    pub(super) tables: &'a Tables,
    pub(super) function: Option<&'a FunctionBlock>,
}

impl<'a> Items<'a> {
    pub(super) fn get(self, number: u64) -> Result<&'a Item> {
        let (shared, number) = (&self.tables.metadata.items, number as usize);
        let item =
            shared.get(number).or_else(|| self.function?.metadata.items.get(number - shared.len()));
        item.ok_or_else(|| malformed("metadata is not defined"))
    }

    pub(super) fn node(self, number: u64) -> Result<Node> {
        if let Item::Node(node) = self.get(number)? {
            Ok(*node)
        } else {
            Err(malformed("metadata is not a node"))
        }
    }

    pub(super) fn field(self, module: &'a Module, number: u64) -> Result<Field<'a>> {
        Ok(match self.get(number)? {
            Item::String(range) => {
                Field::String(module.input[range.start as usize..range.end as usize].into())
            }
            Item::Node(node) => Field::Node(*node),
            Item::Value(value) if let Some(global) = self.tables.global(*value) => {
                Field::Global(global)
            }
            Item::Value(value) => {
                let constant = self
                    .tables
                    .constants
                    .get(*value as usize)
                    .filter(|constant| constant.ty.is_int());
                let number = constant.and_then(|constant| {
                    let bits = constant.bits(&module.types)?;
                    Some(
                        if constant.ty == Type::I1 { bits } else { bits.sign_extend(128) }
                            .low_u128() as i128,
                    )
                });
                number.map_or(Field::Null, Field::Number)
            }
            Item::List(_) => Field::Null,
        })
    }

    /// The attachments that are kept, among pairs of a kind and a node.
    pub(super) fn attachments(
        self,
        pairs: &[u64],
    ) -> impl Iterator<Item = Result<(Attachment, Node)>> {
        pairs.as_chunks().0.iter().filter_map(move |[kind, node]| {
            let kind = self.tables.attachment_kinds.get(kind)?.clone();
            Some(kind.and_then(|kind| Ok((kind, self.node(*node)?))))
        })
    }

    fn add_attachments(
        self,
        pairs: &[u64],
        attachments: &mut Vec<(Attachment, Node)>,
    ) -> Result<()> {
        for attachment in self.attachments(pairs) {
            attachments.push(attachment?);
        }
        Ok(())
    }
}

impl Tables {
    pub(super) fn read_module_metadata(
        &mut self,
        input: &[u8],
        outline: &Outline,
        module: &mut Module,
        tuples: &mut Vec<Node>,
    ) -> Result<()> {
        let (mut metadata, mut others) = (Metadata::default(), Vec::new());
        let mut keep = |record: &Record| {
            others.push((record.code(), record.operands().0.to_vec()));
            Ok(())
        };
        for place in outline.blocks(block::METADATA_KINDS) {
            self.for_each(input, place, &mut keep)?;
        }
        for place in outline.blocks(block::METADATA) {
            metadata.index(self.stream(input, place), tuples, &mut keep)?;
        }
        self.metadata = metadata;
        let (bytes, mut name) = (|name| super::stream::Operands(name).bytes(), Vec::new());
        for (code, operands) in &others {
            let items = Items { tables: self, function: None };
            match (*code, &operands[..]) {
                (KIND, [number, name @ ..]) => {
                    if let Some(kind) =
                        decode_attachment(&bytes(name)).map_err(Diagnostic::new).transpose()
                    {
                        self.attachment_kinds.insert(*number, kind);
                    }
                }
                (NAME, characters) => name = bytes(characters),
                (NAMED_NODE, numbers) => {
                    let nodes =
                        numbers.iter().map(|&number| items.node(number)).collect::<Result<_>>()?;
                    module.named_metadata.insert(std::mem::take(&mut name).into(), nodes);
                }
                (GLOBAL_ATTACHMENT, [value, pairs @ ..])
                    if let Some(global) = self.global(*value) =>
                {
                    items.add_attachments(pairs, &mut module.globals[global].attachments)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The attachments of a defined function, which come after its instructions.
    pub(crate) fn function_attachments(
        &self,
        input: &[u8],
        body: BodyBits,
    ) -> Result<Vec<(Attachment, Node)>> {
        let (function, mut nodes) = (&self.functions[body.position], Vec::new());
        let (mut stream, mut record) = (self.stream(input, &function.code), Record::default());
        let items = Items { tables: self, function: Some(function) };
        loop {
            match stream.next(&mut record)? {
                Entry::End => return Ok(nodes),
                // An instruction's record has its number as well as the pairs.
                Entry::Block(block::ATTACHMENTS, place) => {
                    self.for_each(input, &place, |record| match record.operands().0 {
                        pairs if pairs.len() % 2 == 0 => items.add_attachments(pairs, &mut nodes),
                        _ => Ok(()),
                    })?
                }
                _ => {}
            }
        }
    }

    /// Reads the record of a node. Returns what its operands can name, and whether it is among the
    /// instructions.
    pub(super) fn node_record(
        &self,
        input: &[u8],
        node: Node,
        record: &mut Record,
    ) -> Result<(Items<'_>, bool)> {
        let (shared, position) = (self.metadata.place_of(node), node.index());
        let function = self
            .functions
            .get(self.functions.partition_point(|function| function.code.end <= position));
        let function = function.filter(|_| shared.is_none());
        let listed = shared.or_else(|| function?.metadata.place_of(node));
        let place = listed
            .or(function.map(|function| &function.code))
            .ok_or_else(|| malformed("a node is not defined"))?;
        let mut stream = self.stream(input, place);
        stream.bits.position = position;
        match stream.next(record)? {
            Entry::Record => Ok((Items { tables: self, function }, listed.is_none())),
            _ => Err(malformed("a node is not defined")),
        }
    }
}
