//! Reduces a compiled function to its rows, its tree of scopes and its variables, so that the body
//! can be dropped.
//!
//! Each row costs the depth of its scope, which is at most [`MAX_DEPTH`].

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::{BitSet, IndexVec};
use seldag_ir::{
    Body, DebugRecord, DebugRecordKind, DebugValue, Global, Module, Node, NodeKind, Value,
};
use seldag_machine::{Debugging, Function, Origin};
use seldag_object::dwarf::CodeMap;
use seldag_object::{Chunk, Code, GlobalSymbol, Label};

use super::function_info::{
    CodePosition, DebugScope, DebugVariable, FunctionInfo, LineRow, OUTERMOST, ScopeId,
    SourcePosition,
};
use super::metadata::{Detail, MAX_DEPTH, Result, cycle, has_debug_info, nodes_in};
use super::piece::{LocationBase, LocationPiece};
use crate::translate::homes::{Home, Homes};

/// The subprogram and the unit of a function that is to be described.
fn subject(module: &Module, function: Global) -> Result<Option<(Node, Node, Detail)>> {
    if !has_debug_info(module) {
        return Ok(None);
    }
    let Some(&node) = module.debug_nodes(function)?.first() else { return Ok(None) };
    let subprogram = module.node(node)?;
    let Some(unit) = subprogram.node("unit").filter(|_| subprogram.kind == NodeKind::Subprogram)
    else {
        return Ok(None);
    };
    Ok(Detail::of(&module.node(unit)?).map(|detail| (node, unit, detail)))
}

/// What to ask of the machine passes, if the function has debug information.
pub fn request(module: &Module, function: Global, body: &Body) -> Result<Option<Debugging>> {
    if subject(module, function)?.is_none() {
        return Ok(None);
    }
    let mut located = BitSet::new(body.value_count());
    for block in body.blocks() {
        for &instruction in body.instructions(block) {
            if body.origin(instruction).debug_node.is_some() {
                located.insert(Origin::new(instruction.index()));
            }
        }
    }
    Ok(Some(Debugging::new(located)))
}

/// Gives nothing if the function has no debug information.
pub fn describe_function(
    module: &Module,
    global: Global,
    body: &Body,
    homes: &Homes,
    function: &Function,
    chunk: &Chunk,
) -> Result<Option<FunctionInfo>> {
    let Some(map) = &chunk.map else { return Ok(None) };
    let Some(debugging) = &function.debugging else { return Ok(None) };
    let Some((subprogram, unit, detail)) = subject(module, global)? else { return Ok(None) };
    let offsets: FxHashMap<Label, u32> = match &chunk.code {
        Code::Binary(binary) => binary.labels.iter().copied().collect(),
        Code::Text(_) => FxHashMap::default(),
    };
    let point = |label| {
        let offset = offsets.get(&label).copied();
        let stretch = match (&chunk.code, offset) {
            (Code::Binary(binary), Some(offset)) => binary.relaxation.stretch(offset),
            _ => 0,
        };
        CodePosition { label, offset, stretch }
    };
    let mut tree = ScopeTree::new(module, subprogram);
    let rows = tree.rows(body, map, point)?;
    tree.add_ranges(&rows);
    if detail == Detail::Full {
        tree.add_variables(body, |record| base(record, homes, debugging))?;
    }
    let symbol = GlobalSymbol::new(global.index());
    let frame_base = debugging.frame_base;
    Ok(Some(FunctionInfo {
        symbol,
        unit,
        frame_base,
        rows,
        end: point(map.end),
        scopes: tree.scopes,
    }))
}

/// What a record says, if that does not need the registers followed.
fn base(record: &DebugRecord, homes: &Homes, debugging: &Debugging) -> Option<LocationBase> {
    match (record.kind, &record.values[..]) {
        (DebugRecordKind::Declare, [DebugValue::Local(pointer)]) => {
            let home = *homes.get(pointer)?;
            let (Home::In(slot) | Home::Behind(slot)) = home;
            let (register, offset) = debugging.slots[slot]?;
            let register = if register == debugging.frame_base { None } else { Some(register) };
            Some(LocationBase::Frame {
                register,
                offset,
                is_indirect: matches!(home, Home::Behind(_)),
            })
        }
        (DebugRecordKind::Value, [DebugValue::Bits(bits)]) if bits.width() <= 128 => {
            Some(LocationBase::Constant(bits.low_u128() as i128))
        }
        _ => None,
    }
}

/// A scope or a variable of the source, and the call that inlined it.
type Instance = (Node, Option<Node>);

struct ScopeTree<'a> {
    module: &'a Module,
    scopes: IndexVec<ScopeId, DebugScope>,
    ids: FxHashMap<Instance, ScopeId>,
    /// The file and the discriminator of each scope node.
    files: FxHashMap<Node, (Option<Node>, u32)>,
}

impl<'a> ScopeTree<'a> {
    fn new(module: &'a Module, node: Node) -> Self {
        let outermost = DebugScope {
            node,
            parent: OUTERMOST,
            call: None,
            is_inlined: false,
            ranges: Vec::new(),
            variables: Vec::new(),
            depth: 0,
        };
        let scopes = vec![outermost].into();
        Self { module, scopes, ids: FxHashMap::default(), files: FxHashMap::default() }
    }

    /// Finds or makes a scope, and those around it. What is no scope stands for the whole function.
    fn scope(&mut self, innermost: Instance) -> Result<ScopeId> {
        let mut path = Vec::new();
        let mut seen = FxHashSet::default();
        let mut next = Some(innermost);
        while let Some(instance @ (node, call)) =
            next.filter(|instance| !self.ids.contains_key(instance))
        {
            if !seen.insert(instance) {
                return Err(cycle());
            }
            let data = self.module.node(node)?;
            next = match (data.kind, call) {
                (NodeKind::LexicalBlock | NodeKind::LexicalBlockFile, _) => {
                    data.node("scope").map(|scope| (scope, call))
                }
                (NodeKind::Subprogram, Some(call)) => {
                    let location = self.module.node(call)?;
                    location.node("scope").map(|scope| (scope, location.node("inlinedAt")))
                }
                _ => None,
            };
            path.push((instance, data.kind));
        }
        let mut parent = next.map_or(OUTERMOST, |known| self.ids[&known]);
        for (instance @ (node, call), kind) in path.into_iter().rev() {
            let depth = self.scopes[parent].depth + 1;
            let is_inlined = call.is_some();
            let call = call.filter(|_| kind == NodeKind::Subprogram);
            if (kind == NodeKind::LexicalBlock || call.is_some()) && depth < MAX_DEPTH {
                parent = self.scopes.push(DebugScope {
                    node,
                    parent,
                    call,
                    is_inlined,
                    ranges: Vec::new(),
                    variables: Vec::new(),
                    depth,
                });
            }
            self.ids.insert(instance, parent);
        }
        Ok(parent)
    }

    fn source(&mut self, location: Node) -> Result<Option<SourcePosition>> {
        let location = self.module.node(location)?;
        let Some(node) = location.node("scope") else { return Ok(None) };
        if !self.files.contains_key(&node) {
            let scope = self.module.node(node)?;
            self.files.insert(node, (scope.node("file"), scope.number("discriminator") as u32));
        }
        let (file, discriminator) = self.files[&node];
        let scope = self.scope((node, location.node("inlinedAt")))?;
        let line = location.number("line") as u32;
        let column = location.number("column") as u32;
        Ok(Some(SourcePosition { file, line, column, discriminator, scope }))
    }

    fn rows(
        &mut self,
        body: &Body,
        map: &CodeMap,
        point: impl Fn(Label) -> CodePosition,
    ) -> Result<Vec<LineRow>> {
        let subprogram = self.module.node(self.scopes[OUTERMOST].node)?;
        let line = match subprogram.number("scopeLine") {
            0 => subprogram.number("line"),
            line => line,
        };
        let opening = SourcePosition {
            file: subprogram.node("file"),
            line: line as u32,
            column: 0,
            discriminator: 0,
            scope: OUTERMOST,
        };
        let mut rows =
            vec![LineRow { point: point(map.start), source: opening, ends_prologue: false }];
        for code in &map.points {
            let Some(location) = body.origin(Value::new(code.origin)).debug_node else { continue };
            let Some(source) = self.source(location)? else { continue };
            if code.ends_prologue || rows.last().is_some_and(|last| last.source != source) {
                rows.push(LineRow {
                    point: point(code.label),
                    source,
                    ends_prologue: code.ends_prologue,
                });
            }
        }
        Ok(rows)
    }

    fn add_ranges(&mut self, rows: &[LineRow]) {
        self.scopes[OUTERMOST].ranges.push(0..rows.len());
        for (number, row) in rows.iter().enumerate() {
            let mut id = row.source.scope;
            while id != OUTERMOST {
                let scope = &mut self.scopes[id];
                match scope.ranges.last_mut() {
                    Some(last) if last.end == number => last.end += 1,
                    _ => scope.ranges.push(number..number + 1),
                }
                id = scope.parent;
            }
        }
    }

    /// A variable is where it is declared to be, or is the one constant that all its records give.
    fn add_variables(
        &mut self,
        body: &Body,
        base: impl Fn(&DebugRecord) -> Option<LocationBase>,
    ) -> Result {
        for ((node, call), mut records) in self.records_by_variable(body)? {
            let variable = self.module.node(node)?;
            if variable.kind != NodeKind::LocalVariable {
                continue;
            }
            let Some(scope) = variable.node("scope") else { continue };
            if records.iter().any(|record| record.kind == DebugRecordKind::Declare) {
                records.retain(|record| record.kind == DebugRecordKind::Declare);
            } else if records.windows(2).any(|pair| pair[0].values != pair[1].values) {
                records.clear();
            }
            let mut pieces = Vec::new();
            for record in records {
                if let Some(base) = base(record) {
                    pieces.push(LocationPiece::new(self.module, base, Some(record.expression))?);
                }
            }
            let scope = self.scope((scope, call))?;
            // Parameters count from one, and a local has zero, which this sorts last.
            let position = variable.number("arg").wrapping_sub(1);
            self.scopes[scope].variables.push(DebugVariable { node, pieces, position });
        }
        for scope in self.scopes.iter_mut() {
            scope.variables.sort_by_key(|variable| variable.position);
        }
        Ok(())
    }

    /// Each copy of a variable with its records, in the order of their first mention. A variable
    /// that the subprogram retains comes first, and may have no record.
    fn records_by_variable<'body>(
        &self,
        body: &'body Body,
    ) -> Result<Vec<(Instance, Vec<&'body DebugRecord>)>> {
        let mut positions = FxHashMap::default();
        let mut found = Vec::new();
        let mut note = |instance: Instance, record: Option<&'body DebugRecord>| {
            let position = *positions.entry(instance).or_insert(found.len());
            if position == found.len() {
                found.push((instance, Vec::new()));
            }
            found[position].1.extend(record);
        };
        let subprogram = self.module.node(self.scopes[OUTERMOST].node)?;
        for node in nodes_in(self.module, &subprogram, "retainedNodes")? {
            note((node, None), None);
        }
        for record in body.debug_records() {
            let call = self.module.node(record.location)?.node("inlinedAt");
            note((record.variable, call), Some(record));
        }
        Ok(found)
    }
}
