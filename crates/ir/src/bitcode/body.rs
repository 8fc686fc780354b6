//! The blocks of a function in bitcode, and the numbers of its values.
//!
//! An operand counts back from the next value's number. One that is not defined yet gets its index
//! at once, and the definition fills that in.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::block;
use super::constant_scope::ConstantScope;
use super::error::{Result, malformed};
use super::metadata::MetadataScope;
use super::record::{BitcodeRecord, RecordOperands};
use super::stream::StreamEntry;
use super::tables::{BitcodeTables, BodyBits};
use crate::code::body::{Block, Body};
use crate::code::debug_record::DebugRecordKind;
use crate::code::instruction::{Flags, Kind};
use crate::code::values::Value;
use crate::ids::{Global, Node};
use crate::metadata::node::Attachment;
use crate::module::data::Module;
use crate::types::ty::Type;

const SAME_LOCATION: u64 = 33;
const LOCATION: u64 = 35;
const BUNDLE: u64 = 55;
const BLOCK_ADDRESS_USERS: u64 = 60;
pub(super) const DEBUG_VALUE: u64 = 61;
pub(super) const DEBUG_DECLARE: u64 = 62;
pub(super) const DEBUG_ASSIGN: u64 = 63;
const DEBUG_PLAIN_VALUE: u64 = 64;
const DEBUG_LABEL: u64 = 65;
const DEBUG_DECLARE_VALUE: u64 = 66;

/// About how long the code of a function is for each value in it.
const BITS_PER_VALUE: usize = 48;

/// A value by its number, with the type that its use gives it.
#[derive(Clone, Copy)]
pub(super) struct NumberedValue {
    pub(super) number: u64,
    pub(super) ty: Type,
}

/// A debug record whose values may not be defined yet.
pub(super) struct PendingRecord {
    pub(super) kind: DebugRecordKind,
    /// The position of the instruction that follows it, or that it is.
    pub(super) instruction: usize,
    /// By number.
    pub(super) values: SmallVec<[Option<u64>; 1]>,
    pub(super) variable: Node,
    pub(super) expression: Node,
    /// A call has it from the next record.
    pub(super) location: Option<Node>,
    pub(super) assignment: Option<Node>,
}

pub(super) struct BodyReader<'a> {
    pub(super) module: &'a Module,
    pub(super) tables: &'a BitcodeTables,
    pub(super) constants: ConstantScope<'a>,
    pub(super) metadata: MetadataScope<'a>,
    pub(super) body: Body,
    /// The values after the module's. Constants leave gaps.
    locals: Vec<Option<Value>>,
    /// What has been used and is not defined yet.
    forward: FxHashMap<u64, Value>,
    /// In the order of the input. A call that only carries debug information leaves a gap.
    pub(super) instructions: Vec<Option<Value>>,
    pub(super) records: Vec<PendingRecord>,
    block: usize,
    pub(super) location: Option<Node>,
    /// The parts of the instruction being read.
    pub(super) operands: Vec<Value>,
    pub(super) targets: Vec<Block>,
    pub(super) indices: Vec<u32>,
    pub(super) flags: Flags,
    /// The number of the tag of the next call's first bundle.
    pub(super) bundle: Option<u64>,
}

impl BitcodeTables {
    pub(crate) fn read_body(
        &self,
        module: &Module,
        global: Global,
        bits: BodyBits,
        keeps_names: bool,
    ) -> Result<Body> {
        let function = &self.functions[bits.position];
        let mut body =
            Body::new(module.types.signature(module.globals[global].value_type).parameters);
        body.reserve(function.code.remaining() / BITS_PER_VALUE);
        body.blocks.resize(function.block_count, Default::default());
        let parameters = body.parameters();
        let mut locals = Vec::with_capacity(parameters.len() + function.constants.len());
        locals.extend(parameters.iter().copied().map(Some));
        locals.resize(parameters.len() + function.constants.len(), None);
        let mut reader = BodyReader {
            module,
            tables: self,
            constants: ConstantScope::new(
                self,
                &module.types,
                module.input.len(),
                parameters.len(),
                &function.constants,
            ),
            metadata: MetadataScope { tables: self, function: Some(function) },
            locals,
            body,
            forward: FxHashMap::default(),
            instructions: Vec::new(),
            records: Vec::new(),
            block: 0,
            location: None,
            operands: Vec::new(),
            targets: Vec::new(),
            indices: Vec::new(),
            flags: Flags::empty(),
            bundle: None,
        };
        let mut stream = self.stream(&module.input, &function.code);
        let mut record = BitcodeRecord::default();
        loop {
            match stream.next(&mut record)? {
                StreamEntry::Record => reader.statement(&record)?,
                StreamEntry::Block(block::ATTACHMENTS, place) => {
                    self.visit_records(&module.input, &place, |record| {
                        reader.attachments(record.operands())
                    })?;
                }
                StreamEntry::Block(block::NAMES, place) if keeps_names => {
                    self.visit_records(&module.input, &place, |record| reader.name(record))?;
                }
                StreamEntry::Block(block::CONSTANTS | block::METADATA, _) => {
                    return Err(malformed("a table follows code"));
                }
                StreamEntry::Block(..) => {}
                StreamEntry::End => return reader.finish(global),
            }
        }
    }
}

impl BodyReader<'_> {
    fn statement(&mut self, record: &BitcodeRecord) -> Result<()> {
        match record.code() {
            LOCATION => self.locate(Some(Node::new(record.position))),
            SAME_LOCATION => self.locate(self.location),
            BUNDLE => self.bundle = self.bundle.or(Some(record.operands().next()?)),
            code @ DEBUG_VALUE..=DEBUG_PLAIN_VALUE => {
                return self.debug_record(code, record.operands());
            }
            BLOCK_ADDRESS_USERS | DEBUG_LABEL | DEBUG_DECLARE_VALUE => {}
            code => {
                self.operands.clear();
                self.targets.clear();
                self.indices.clear();
                self.flags = Flags::empty();
                let value = match self.instruction(code, &mut record.operands())? {
                    Some((kind, ty)) => Some(self.define(kind, ty)?),
                    None => None,
                };
                self.instructions.push(value);
                self.bundle = None;
            }
        }
        Ok(())
    }

    fn define(&mut self, kind: Kind, ty: Type) -> Result<Value> {
        let may_be_awaited = ty != Type::VOID && !self.forward.is_empty();
        let awaited = if may_be_awaited { self.forward.remove(&self.next_number()) } else { None };
        let value = match awaited {
            Some(value) => {
                self.constants.check_type(ty, self.body.ty(value))?;
                self.body.rewrite(value, kind, &self.operands);
                value
            }
            None => self.body.create(kind, ty, &self.operands),
        };
        if ty != Type::VOID {
            self.locals.push(Some(value));
        }
        let block = self.block(self.block as u64)?;
        self.body.push(block, value);
        self.body.set_flags(value, self.flags);
        self.body.set_targets(value, &self.targets);
        self.body.set_indices(value, &self.indices);
        if kind.is_terminator() {
            self.block += 1;
        }
        Ok(value)
    }

    fn block(&self, number: u64) -> Result<Block> {
        let is_there = number < self.body.block_count() as u64;
        if is_there {
            Ok(Block::new(number as usize))
        } else {
            Err(malformed("a block is not defined"))
        }
    }

    /// Reads the number of a block into the targets.
    pub(super) fn target(&mut self, operands: &mut RecordOperands) -> Result<()> {
        let block = self.block(operands.next()?)?;
        self.targets.push(block);
        Ok(())
    }

    fn next_number(&self) -> u64 {
        (self.tables.constants.len() + self.locals.len()) as u64
    }

    /// The number of the value that is `distance` back. Writers count in 32 bits.
    pub(super) fn behind(&self, distance: u64) -> u64 {
        (self.next_number().wrapping_sub(distance) as u32).into()
    }

    pub(super) fn local(&self, number: u64) -> Option<Value> {
        *self.locals.get((number as usize).checked_sub(self.tables.constants.len())?)?
    }

    /// An operand whose type is known.
    pub(super) fn untyped(&self, operands: &mut RecordOperands, ty: Type) -> Result<NumberedValue> {
        Ok(NumberedValue { number: self.behind(operands.next()?), ty })
    }

    /// An operand that states its type if it is not defined yet.
    pub(super) fn typed(&self, operands: &mut RecordOperands) -> Result<NumberedValue> {
        let number = self.behind(operands.next()?);
        let ty = match self.local(number) {
            Some(value) => self.body.ty(value),
            None if let Some(constant) = self.constants.get(number) => constant.ty,
            None => self.tables.types.next_value_type(operands)?,
        };
        Ok(NumberedValue { number, ty })
    }

    pub(super) fn value(&mut self, NumberedValue { number, ty }: NumberedValue) -> Result<Value> {
        let value = match self.local(number) {
            Some(value) => value,
            None if number < self.next_number() => self.constants.make(&mut self.body, number)?,
            None => *self
                .forward
                .entry(number)
                .or_insert_with(|| self.body.create(Kind::Undef, ty, &[])),
        };
        self.constants.check_type(self.body.ty(value), ty)?;
        Ok(value)
    }

    /// Adds to the instruction's operands, and returns the type.
    pub(super) fn push(&mut self, operand: NumberedValue) -> Result<Type> {
        let value = self.value(operand)?;
        self.operands.push(value);
        Ok(operand.ty)
    }

    pub(super) fn push_typed(&mut self, operands: &mut RecordOperands) -> Result<Type> {
        self.push(self.typed(operands)?)
    }

    pub(super) fn push_untyped(&mut self, operands: &mut RecordOperands, ty: Type) -> Result<Type> {
        self.push(self.untyped(operands, ty)?)
    }

    fn name(&mut self, record: &BitcodeRecord) -> Result<()> {
        const VALUE_NAME: u64 = 1;
        const BLOCK_NAME: u64 = 2;
        let mut operands = record.operands();
        let number = operands.next()?;
        let name = operands.bytes().into();
        match record.code() {
            VALUE_NAME if let Some(value) = self.local(number) => {
                self.body.names.values.insert(value, name);
            }
            BLOCK_NAME => {
                self.body.names.blocks.insert(self.block(number)?, name);
            }
            _ => {}
        }
        Ok(())
    }

    fn attachments(&mut self, mut operands: RecordOperands) -> Result<()> {
        // The function's own record has only pairs. Nothing of it is needed here, but it may be
        // refused.
        if operands.0.len().is_multiple_of(2) {
            for attachment in self.metadata.attachments(operands.0) {
                if let (Attachment::FunctionType, node) = attachment? {
                    self.module.decode_function_type(node)?;
                }
            }
            return Ok(());
        }
        if let Some(value) = operands.pick(&self.instructions)? {
            for attachment in self.metadata.attachments(operands.0) {
                let (kind, node) = attachment?;
                self.module.attach(&mut self.body, value, kind, node)?;
            }
        }
        Ok(())
    }

    fn finish(mut self, function: Global) -> Result<Body> {
        if !self.forward.is_empty() {
            return Err(malformed("a value is not defined"));
        }
        for (&block, &number) in self.tables.block_addresses.get(&function).into_iter().flatten() {
            let block = Block::new(block as usize);
            match self.body.blocks.get_mut(block) {
                Some(data) if block != Body::ENTRY => data.address_number = Some(number),
                _ => {
                    return Err(malformed("a `blockaddress` names no block that can be jumped to"));
                }
            }
        }
        if !self.records.is_empty() {
            self.finish_records();
        }
        Ok(self.body)
    }
}
