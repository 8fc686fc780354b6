//! The entries that have addresses: functions, inlined calls and lexical blocks, with their
//! variables.

use std::ops::Range as Rows;

use gimli::constants::*;
use gimli::write::{Address, AttributeValue, Range, RangeList};
use seldag_base::IndexVec;
use seldag_ir::Node;
use seldag_object::dwarf::Bytecode;

use super::entries::{Entry, UnitBuilder};
use super::function_info::{CodePosition, DebugVariable, FunctionInfo, OUTERMOST, ScopeId};
use super::metadata::{Detail, Result, nodes_in};

impl UnitBuilder<'_> {
    pub(super) fn add_functions(&mut self, functions: &[&FunctionInfo]) -> Result {
        let scopes = functions.iter().flat_map(|function| function.scopes.iter());
        for scope in scopes.filter(|scope| scope.call.is_some() && !scope.ranges.is_empty()) {
            self.add_abstract_function(scope.node)?;
        }
        let mut ranges = Vec::new();
        for function in functions {
            self.add_lines(function)?;
            self.add_scopes(function)?;
            ranges.extend(self.range(function, &(0..function.rows.len())));
        }
        if !ranges.is_empty() {
            // The linker places each function on its own, and may drop it.
            let root = self.unit.root();
            let list = self.unit.ranges.add(RangeList(ranges));
            self.set(root, DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
            self.set(root, DW_AT_ranges, AttributeValue::RangeListRef(list));
        }
        Ok(())
    }

    /// Makes the entry to which the inlined copies of a function refer. Its variables get their
    /// entries at once, or they would come in the order in which some copy has them.
    fn add_abstract_function(&mut self, subprogram: Node) -> Result {
        if self.inlined.insert(subprogram) && self.detail == Detail::Full {
            for node in nodes_in(self.module, &self.module.node(subprogram)?, "retainedNodes")? {
                self.entry(node)?;
            }
        }
        Ok(())
    }

    fn add_scopes(&mut self, function: &FunctionInfo) -> Result {
        let subprogram = function.scopes[OUTERMOST].node;
        let root = self.unit.root();
        let is_copy = self.inlined.contains(&subprogram);
        let outermost = if is_copy {
            let entry = self.add(root, DW_TAG_subprogram);
            self.set_link(entry, DW_AT_abstract_origin, Some(subprogram))?;
            entry
        } else {
            self.entry(subprogram)?.expect("a subprogram has an entry")
        };
        if self.detail == Detail::Full {
            let mut base = Bytecode::default();
            base.in_register(function.frame_base.into());
            self.set_code(outermost, DW_AT_frame_base, base);
        }
        // For each scope, its entry or else the nearest around it.
        let mut entries = IndexVec::<ScopeId, Entry>::filled(outermost, function.scopes.len());
        for (id, scope) in function.scopes.enumerate().filter(|(_, scope)| !scope.ranges.is_empty())
        {
            let parent = entries[scope.parent];
            entries[id] = match scope.call {
                _ if id == OUTERMOST => outermost,
                Some(call) => self.add_inlined_call(parent, scope.node, call)?,
                None if !scope.variables.is_empty() => self.add(parent, DW_TAG_lexical_block),
                None => {
                    entries[id] = parent;
                    continue;
                }
            };
            self.set_ranges(entries[id], function, &scope.ranges);
            for variable in &scope.variables {
                self.add_local(entries[id], function, variable, is_copy || scope.is_inlined)?;
            }
        }
        Ok(())
    }

    fn add_inlined_call(&mut self, parent: Entry, callee: Node, call: Node) -> Result<Entry> {
        let entry = self.add(parent, DW_TAG_inlined_subroutine);
        let call = self.module.node(call)?;
        self.set_link(entry, DW_AT_abstract_origin, Some(callee))?;
        let scope = call.node("scope").map(|scope| self.module.node(scope)).transpose()?;
        let file = self.file(scope.and_then(|scope| scope.node("file")))?;
        self.set(entry, DW_AT_call_file, AttributeValue::FileIndex(Some(file)));
        self.set(entry, DW_AT_call_line, AttributeValue::Udata(call.number("line")));
        self.set_number(entry, DW_AT_call_column, call.number("column"));
        Ok(entry)
    }

    fn add_local(
        &mut self,
        parent: Entry,
        function: &FunctionInfo,
        variable: &DebugVariable,
        is_copy: bool,
    ) -> Result {
        let data = self.module.node(variable.node)?;
        let entry = if is_copy {
            let is_parameter = data.number("arg") != 0;
            let tag = if is_parameter { DW_TAG_formal_parameter } else { DW_TAG_variable };
            let entry = self.add(parent, tag);
            self.set_link(entry, DW_AT_abstract_origin, Some(variable.node))?;
            Some(entry)
        } else {
            self.adopt(parent, variable.node, &data)
        };
        let Some(entry) = entry else { return Ok(()) };
        self.set_placement(entry, function, &variable.placement, data.node("type"))
    }

    /// The address of a point. It goes through a label, and not through the function's symbol,
    /// which may come to mean another module's copy.
    pub(super) fn address(&mut self, function: &FunctionInfo, point: CodePosition) -> Address {
        self.dwarf.address(function.symbol_at(point), point.addend.into())
    }

    /// Nothing, if the rows are known to take no bytes.
    ///
    /// Both ends are addresses, even where the length is known. A linker that drops the function
    /// gives all its addresses one value, so its ranges become empty. With lengths they would
    /// overlap each other, and any code at address zero.
    fn range(&mut self, function: &FunctionInfo, rows: &Rows<usize>) -> Option<Range> {
        let start = function.point(rows.start);
        let end = function.point(rows.end);
        if start.distance(end) == Some(0) {
            return None;
        }
        let [begin, end] = [start, end].map(|point| self.address(function, point));
        Some(Range::StartEnd { begin, end })
    }

    fn set_ranges(&mut self, entry: Entry, function: &FunctionInfo, rows: &[Rows<usize>]) {
        let mut ranges = Vec::new();
        for rows in rows {
            ranges.extend(self.range(function, rows));
        }
        let (begin, end) = match ranges[..] {
            [] => return,
            [Range::StartEnd { begin, end }] => (begin, end),
            _ => {
                let list = self.unit.ranges.add(RangeList(ranges));
                return self.set(entry, DW_AT_ranges, AttributeValue::RangeListRef(list));
            }
        };
        self.set(entry, DW_AT_low_pc, AttributeValue::Address(begin));
        self.set(entry, DW_AT_high_pc, AttributeValue::Address(end));
    }
}
