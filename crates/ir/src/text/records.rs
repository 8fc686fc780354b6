//! Debug records in text, and the calls of `llvm.dbg.*` that came before them.

use seldag_base::WideInt;
use smallvec::SmallVec;

use super::body::BodyParser;
use super::cursor::{Cursor, Result};
use crate::code::debug_record::{DebugRecord, DebugRecordKind, DebugValue};
use crate::code::values::Value;
use crate::ids::Node;
use crate::types::ty::Type;

impl<'a> BodyParser<'a> {
    /// Reads the records that were passed over, now that every value is defined.
    pub(super) fn debug_records(&mut self, places: &[(Cursor<'a>, Value)]) -> Result<()> {
        for &(place, before) in places {
            self.parser.cursor = place;
            let record = self.debug_record(before)?;
            self.body.debug_records.extend(record);
        }
        Ok(())
    }

    /// From the `#` of a record, or the `@` of a call.
    fn debug_record(&mut self, before: Value) -> Result<Option<DebugRecord>> {
        let is_call = self.peek() == b'@';
        let name = self.name(if is_call { b'@' } else { b'#' })?;
        let Some(kind) = DebugRecordKind::from_name(name.text()) else { return Ok(None) };
        self.expect(b'(')?;
        let values = self.debug_values()?;
        let variable = self.next_node()?;
        let expression = self.next_node()?;
        let is_assignment = name.text().ends_with(b"assign");
        let assignment = if is_assignment { Some(self.next_node()?) } else { None };
        // The location is the last operand of a record, and is attached to a call.
        let mut last = self.parser.cursor;
        while self.eat(b',') {
            last = self.parser.cursor;
            self.skip_operand()?;
        }
        self.expect(b')')?;
        let location = if is_call {
            self.attached_location()?
        } else {
            Some(self.tables.node_reference(&mut last)?)
        };
        Ok(location.map(|location| DebugRecord {
            kind,
            before,
            values,
            variable,
            expression,
            location,
            assignment,
        }))
    }

    /// Reads what follows the arguments of a call, and gives its `!dbg`.
    fn attached_location(&mut self) -> Result<Option<Node>> {
        let mut location = None;
        loop {
            self.call_attributes()?;
            if !self.eat(b',') {
                return Ok(location);
            }
            if let (b"dbg", node) = self.attachment()? {
                location = Some(node);
            }
        }
    }

    fn next_node(&mut self) -> Result<Node> {
        self.expect(b',')?;
        self.eat_word("metadata");
        self.tables.node_reference(&mut self.parser.cursor)
    }

    fn debug_values(&mut self) -> Result<SmallVec<[DebugValue; 1]>> {
        let mut values = SmallVec::new();
        self.eat_word("metadata");
        if self.rest().starts_with(b"!DIArgList") {
            self.skip()?;
            self.expect(b'(')?;
            self.list(b')', |reader| {
                values.push(reader.debug_value()?);
                Ok(())
            })?;
        } else {
            values.push(self.debug_value()?);
        }
        Ok(values)
    }

    fn debug_value(&mut self) -> Result<DebugValue> {
        let ty = if self.peek() == b'!' { Type::METADATA } else { self.ty()? };
        let value = match self.peek() {
            b'%' => {
                let start = self.offset();
                let value = self.defined_value()?;
                self.check_type(start, self.body.ty(value), ty)?;
                DebugValue::Local(value)
            }
            b'@' => DebugValue::Global(self.global_reference()?),
            _ if self.is_at_literal() => DebugValue::Bits(self.literal(ty)?),
            _ => match self.word() {
                b"null" => DebugValue::Bits(WideInt::zero(64)),
                word @ (b"true" | b"false") => {
                    DebugValue::Bits(WideInt::from_u64(1, (word == b"true").into()))
                }
                _ => DebugValue::Unknown,
            },
        };
        self.skip_operand()?;
        Ok(value)
    }
}
