//! Gives a variable's entry its location, its list of locations or its constant value.
//!
//! A variable with none of these is shown as optimised out.

use gimli::constants::*;
use gimli::write::{AttributeValue, Location, LocationList};
use seldag_ir::Node;
use seldag_object::dwarf::Bytecode;
use seldag_object::{GlobalSymbol, Symbol};

use super::entries::{Entry, UnitBuilder};
use super::formula::Meaning;
use super::function_info::{CodePosition, FunctionInfo, LocatedRange, Placement};
use super::metadata::{Result, size_of_type};
use super::piece::{LocationBase, LocationPiece};

impl UnitBuilder<'_> {
    /// For a local variable of type `ty`.
    pub(super) fn set_placement(
        &mut self,
        entry: Entry,
        function: &FunctionInfo,
        placement: &Placement,
        ty: Option<Node>,
    ) -> Result {
        match *placement {
            Placement::Pieces(ref pieces) => return self.set_location(entry, pieces, ty),
            Placement::Constant(value) => {
                return self.set_constant(entry, DW_AT_const_value, value as i128, ty);
            }
            Placement::Everywhere(ref code) => self.set_code(entry, DW_AT_location, code.clone()),
            Placement::List(ref ranges) => self.set_list(entry, function, ranges),
        }
        Ok(())
    }

    /// For a variable of type `ty` whose pieces stay where they are.
    pub(super) fn set_location(
        &mut self,
        entry: Entry,
        pieces: &[LocationPiece],
        ty: Option<Node>,
    ) -> Result {
        // Copies of a block repeat its records.
        let whole = pieces.first().filter(|&first| {
            first.formula.fragment.is_none() && pieces.iter().all(|piece| piece == first)
        });
        if let Some(value) = whole.and_then(LocationPiece::constant) {
            return self.set_constant(entry, DW_AT_const_value, value.into(), ty);
        }
        let mut parts: Vec<_> = pieces.iter().filter(|at| at.formula.fragment.is_some()).collect();
        parts.sort_by_key(|piece| piece.formula.fragment);
        let mut out = Bytecode::default();
        let mut end = 0;
        for piece in whole.into_iter().chain(parts) {
            let (offset, size) = piece.formula.fragment.unwrap_or_default();
            if offset >= end
                && let Some(code) = self.piece_code(piece)
            {
                // A piece with no location stands for the gap before this one.
                out.end_piece(offset - end);
                out.append(&code);
                out.end_piece(size);
                end = offset.saturating_add(size);
            }
        }
        // gdb shows zeros for the bits after the last piece.
        if let Some(ty) = ty.filter(|_| end > 0)
            && let Some(size) = size_of_type(self.module, ty)?
        {
            out.end_piece(size.saturating_sub(end));
        }
        self.set_code(entry, DW_AT_location, out);
        Ok(())
    }

    fn piece_code(&mut self, piece: &LocationPiece) -> Option<Bytecode> {
        let mut base = Bytecode::default();
        match piece.base {
            LocationBase::Global(global) => {
                let symbol = Symbol::Global(GlobalSymbol::new(global.index()));
                let is_thread_local = self.module.globals[global].thread_local.is_some();
                self.dwarf.push_address(&mut base, symbol, is_thread_local);
            }
            LocationBase::Nothing => {
                base.push_unsigned(piece.constant()?);
                base.op(DW_OP_stack_value);
                return Some(base);
            }
            on_stack => on_stack.push(&mut base)?,
        }
        let (mut code, meaning) =
            piece.locate(&base, 8 * u32::from(self.dwarf.encoding.address_size))?;
        if meaning == Meaning::Value {
            code.op(DW_OP_stack_value);
        }
        Some(code)
    }

    /// An empty expression is left out.
    pub(super) fn set_code(&mut self, entry: Entry, name: DwAt, code: Bytecode) {
        if !code.is_empty() {
            self.set(entry, name, AttributeValue::Exprloc(code.into()));
        }
    }

    /// An entry is two offsets from a base address wherever those are known, which takes no
    /// relocations.
    fn set_list(&mut self, entry: Entry, function: &FunctionInfo, ranges: &[LocatedRange]) {
        let Some((first, last)) = ranges.first().zip(ranges.last()) else { return };
        // Version 4 cannot go back to addresses once it has a base. In a split unit, gdb 13 ignores
        // the base.
        let may_have_base = !self.dwarf.is_split()
            && (self.dwarf.encoding.version >= 5 || first.start.distance(last.end).is_some());
        let mut base: Option<CodePosition> = None;
        let mut list = Vec::new();
        for &LocatedRange { start, end, ref code } in ranges {
            let data = code.clone().into();
            let length = start.distance(end).map(u64::from);
            let Some(length) = length.filter(|_| may_have_base) else {
                let begin = self.address(function, start);
                list.push(match length {
                    Some(length) => Location::StartLength { begin, length, data },
                    None => Location::StartEnd { begin, end: self.address(function, end), data },
                });
                continue;
            };
            if base.and_then(|base| base.distance(start)).is_none() {
                list.push(Location::BaseAddress { address: self.address(function, start) });
                base = Some(start);
            }
            let begin = base.and_then(|base| base.distance(start)).expect("it is near its base");
            let begin = u64::from(begin);
            list.push(Location::OffsetPair { begin, end: begin + length, data });
        }
        let list = self.unit.locations.add(LocationList(list));
        self.set(entry, DW_AT_location, AttributeValue::LocationListRef(list));
    }
}
