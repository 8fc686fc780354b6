//! Source locations and debug records in a function's bitcode.

use smallvec::SmallVec;

use super::body::{BodyReader, DEBUG_ASSIGN, DEBUG_DECLARE, DEBUG_VALUE, PendingRecord};
use super::error::Result;
use super::metadata_index::MetadataItem;
use super::record::RecordOperands;
use crate::code::body::Origin;
use crate::code::debug_record::{DebugRecord, DebugRecordKind, DebugValue};
use crate::ids::Node;

impl BodyReader<'_> {
    /// Gives the last instruction its location.
    pub(super) fn locate(&mut self, location: Option<Node>) {
        self.location = location;
        match (self.instructions.last(), self.records.last_mut()) {
            (Some(&Some(value)), _) => {
                self.body.set_origin(value, Origin { offset: 0, debug_node: location })
            }
            (_, Some(record)) if record.instruction + 1 == self.instructions.len() => {
                record.location = location
            }
            _ => {}
        }
    }

    /// A record is written after the instruction that it stands before.
    pub(super) fn debug_record(&mut self, code: u64, mut operands: RecordOperands) -> Result<()> {
        let location = Some(self.metadata.node(operands.next()?)?);
        let variable = self.metadata.node(operands.next()?)?;
        let expression = self.metadata.node(operands.next()?)?;
        let values = match code {
            DEBUG_VALUE | DEBUG_DECLARE | DEBUG_ASSIGN => self.debug_values(operands.next()?)?,
            _ => [Some(self.behind(operands.next()?))].into(),
        };
        let assignment =
            if code == DEBUG_ASSIGN { Some(self.metadata.node(operands.next()?)?) } else { None };
        let kind =
            if code == DEBUG_DECLARE { DebugRecordKind::Declare } else { DebugRecordKind::Value };
        let instruction = self.instructions.len().saturating_sub(1);
        self.records.push(PendingRecord {
            kind,
            instruction,
            values,
            variable,
            expression,
            location,
            assignment,
        });
        Ok(())
    }

    /// The numbers of the values that a metadata item holds.
    pub(super) fn debug_values(&self, item: u64) -> Result<SmallVec<[Option<u64>; 1]>> {
        let value = |&item: &u64| {
            Ok(if let MetadataItem::Value(value) = self.metadata.get(item)? {
                Some(*value)
            } else {
                None
            })
        };
        match self.metadata.get(item)? {
            MetadataItem::List(items) => items.iter().map(value).collect(),
            _ => value(&item).map(|value| [value].into()),
        }
    }

    pub(super) fn finish_records(&mut self) {
        // A gap takes the next real instruction, which is what its record stands before.
        let mut following = None;
        for instruction in self.instructions.iter_mut().rev() {
            following = instruction.or(following);
            *instruction = following;
        }
        let value = |number: u64| match self.local(number) {
            Some(value) => Some(DebugValue::Local(value)),
            None => Some(self.constants.get(number)?.debug_value(&self.module.types)),
        };
        let finish = |record: &PendingRecord| {
            let &PendingRecord { kind, instruction, variable, expression, location, .. } = record;
            let values = record
                .values
                .iter()
                .map(|number| number.and_then(value).unwrap_or(DebugValue::Unknown));
            let before = (*self.instructions.get(instruction)?)?;
            Some(DebugRecord {
                kind,
                before,
                values: values.collect(),
                variable,
                expression,
                location: location?,
                assignment: record.assignment,
            })
        };
        self.body.debug_records = self.records.iter().filter_map(finish).collect();
    }
}
