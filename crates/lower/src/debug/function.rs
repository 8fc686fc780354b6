//! Reduces a compiled function to its rows, its tree of scopes and its variables, so that the body
//! can be dropped.
//!
//! Each row costs the depth of its scope, which is at most [`MAX_DEPTH`].

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::{BitSet, IndexVec};
use seldag_ir::{
    Body, DebugRecord, DebugRecordKind, DebugValue, Global, Kind, Module, Node, NodeKind, Value,
};
use seldag_machine::{Debugging, Function, Goal, MachineTarget, Origin, ValuePart, follow_values};
use seldag_object::dwarf::CodeMap;
use seldag_object::{Chunk, Code, GlobalSymbol, Label};

use super::function_info::{
    CodePosition, DebugScope, DebugVariable, FunctionInfo, LineRow, OUTERMOST, Placement, ScopeId,
    SourcePosition,
};
use super::lists::Evidence;
use super::metadata::{Detail, MAX_DEPTH, Result, SHORT_PATH, cycle, has_debug_info, nodes_in};
use super::piece::LocationBase;
use super::source_order::SourceOrder;
use super::sweep::VariableId;
use super::variables::{RecordReader, Variable, Whereabouts};
use crate::translate::homes::{Home, Homes};

/// A function that is to be described.
pub struct Subject {
    subprogram: Node,
    unit: Node,
    detail: Detail,
    /// Given if it has debug records.
    order: Option<SourceOrder>,
}

impl Subject {
    /// Gives nothing if `function` has no debug information. No pass must have changed `body` yet.
    pub fn new(module: &Module, function: Global, body: &Body) -> Result<Option<Self>> {
        if !has_debug_info(module) {
            return Ok(None);
        }
        let Some(&subprogram) = module.debug_nodes(function)?.first() else { return Ok(None) };
        let data = module.node(subprogram)?;
        let Some(unit) = data.node("unit").filter(|_| data.kind == NodeKind::Subprogram) else {
            return Ok(None);
        };
        let Some(detail) = Detail::of(&module.node(unit)?) else { return Ok(None) };
        Ok(Some(Self { subprogram, unit, detail, order: SourceOrder::new(body) }))
    }
}

/// Asks the machine passes for what a debugger needs. `parts` are the values that selection has
/// found for the debug records.
pub fn request(subject: &Subject, body: &Body, parts: Vec<ValuePart>, function: &mut Function) {
    let mut located = BitSet::new(body.value_count());
    for block in body.blocks() {
        for &instruction in body.instructions(block) {
            if body.origin(instruction).debug_node.is_some() {
                located.insert(Origin::new(instruction.index()));
            }
        }
    }
    function.debugging = Some(Debugging::new(located));
    // Unoptimised code mostly declares all its variables in slots, and has nothing to follow.
    let may_move = |record: &DebugRecord| match record.values[..] {
        [DebugValue::Local(pointer)] if record.kind == DebugRecordKind::Declare => {
            function.goal != Goal::CompileTime && !matches!(body.kind(pointer), Kind::Alloca { .. })
                || function.frame.has_dynamic_objects
        }
        _ => true,
    };
    if subject.detail == Detail::Full && body.debug_records().iter().any(may_move) {
        function.watch_values(parts);
    }
}

/// A function that has been emitted, with what its passes have found out.
#[derive(Clone, Copy)]
pub struct FinishedFunction<'a> {
    /// Which it is.
    pub global: Global,
    /// Its IR, as the passes have left it.
    pub body: &'a Body,
    /// What was known of it before the passes.
    pub subject: &'a Subject,
    /// The slots of its variables.
    pub homes: &'a Homes,
    /// Its machine code.
    pub function: &'a Function,
    /// What that is for.
    pub target: &'a dyn MachineTarget,
    /// The size of an address there.
    pub address_bits: u32,
    /// Its bytes or its text.
    pub chunk: &'a Chunk,
}

/// Gives nothing if the function has no code.
pub fn describe_function(module: &Module, done: FinishedFunction) -> Result<Option<FunctionInfo>> {
    let FinishedFunction { global, body, function, chunk, .. } = done;
    let Some(map) = &chunk.map else { return Ok(None) };
    let Some(debugging) = &function.debugging else { return Ok(None) };
    let &Subject { subprogram, unit, detail, ref order } = done.subject;
    let offsets: FxHashMap<Label, u32> = match &chunk.code {
        Code::Binary(binary) => binary.labels.iter().copied().collect(),
        Code::Text(_) => FxHashMap::default(),
    };
    let position_of = |label| {
        let offset = offsets.get(&label).copied();
        let stretch = match (&chunk.code, offset) {
            (Code::Binary(binary), Some(offset)) => binary.relaxation.stretch(offset),
            _ => 0,
        };
        CodePosition { label, addend: 0, offset, stretch }
    };
    let mut tree = ScopeTree::new(module, subprogram);
    let rows = tree.rows(body, map, position_of)?;
    tree.add_ranges(&rows);

    let fixed_address = |pointer| fixed_address(pointer, done.homes, function);
    let mut records =
        order.as_ref().map(|order| RecordReader::new(module, body, order, &fixed_address));
    let mut changing = Changing::default();
    if detail == Detail::Full {
        tree.add_variables(body, records.as_mut(), &mut changing)?;
    }
    let mut info = FunctionInfo {
        symbol: GlobalSymbol::new(global.index()),
        unit,
        frame_base: debugging.frame_base,
        rows,
        end: position_of(map.end),
        scopes: tree.scopes,
    };
    if !changing.variables.is_empty()
        && let Some((order, records)) = order.as_ref().zip(records.as_ref())
        && let Some(trail) = &follow_values(function, done.target, &map.steps)
    {
        let address_bits = done.address_bits;
        let position_of = &position_of;
        let evidence =
            Evidence { body, order, function, trail, records, address_bits, position_of };
        let placements = evidence.place(&changing.variables, &info).unwrap_or_default();
        for ((scope, position), placement) in changing.owners.into_iter().zip(placements) {
            info.scopes[scope].variables[position].placement = placement;
        }
    }
    for scope in info.scopes.iter_mut() {
        scope.variables.sort_by_key(|variable| variable.position);
    }
    Ok(Some(info))
}

/// Where `pointer` points throughout the function, if that needs no register followed.
fn fixed_address(pointer: Value, homes: &Homes, function: &Function) -> Option<LocationBase> {
    let debugging = function.debugging.as_ref()?;
    match *homes.get(&pointer)? {
        // Optimised code may use an argument before its prologue.
        Home::In(slot)
            if function.goal != Goal::CompileTime
                && let Some(base) = LocationBase::among_arguments(function, slot) =>
        {
            Some(base)
        }
        Home::In(slot) => LocationBase::of_slot(debugging, slot, false),
        Home::Behind(slot) => LocationBase::of_slot(debugging, slot, true),
    }
}

/// The variables whose place may change.
#[derive(Default)]
struct Changing {
    variables: IndexVec<VariableId, (ScopeId, Variable)>,
    /// The scope of each, and its position among the variables there.
    owners: Vec<(ScopeId, usize)>,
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
            if path.len() > SHORT_PATH && !seen.insert(instance) {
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
        let mut last_location = None;
        for code in &map.points {
            let Some(location) = body.origin(Value::new(code.origin)).debug_node else { continue };
            if last_location.replace(location) == Some(location) && !code.ends_prologue {
                continue;
            }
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

    /// Adds each variable to its scope. One whose place may change has none yet, and goes to
    /// `changing` too.
    fn add_variables<'body>(
        &mut self,
        body: &'body Body,
        mut reader: Option<&mut RecordReader<'body>>,
        changing: &mut Changing,
    ) -> Result {
        for ((node, call), records) in self.records_by_variable(body)? {
            let variable = self.module.node(node)?;
            if variable.kind != NodeKind::LocalVariable {
                continue;
            }
            let Some(scope) = variable.node("scope") else { continue };
            let id = self.scope((scope, call))?;
            let scope = &mut self.scopes[id];
            if scope.ranges.is_empty() {
                continue;
            }
            let mut pieces = Vec::new();
            if let Some(reader) = &mut reader {
                match reader.variable(&records, variable.node("type"))? {
                    Whereabouts::Fixed(fixed) => pieces = fixed,
                    Whereabouts::Changing(variable) => {
                        changing.variables.push((id, variable));
                        changing.owners.push((id, scope.variables.len()));
                    }
                }
            }
            // Parameters count from one, and a local has zero, which this sorts last.
            let position = variable.number("arg").wrapping_sub(1);
            scope.variables.push(DebugVariable {
                node,
                placement: Placement::Pieces(pieces),
                position,
            });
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
        // The records of a scope mostly share their location.
        let mut calls = FxHashMap::default();
        for record in body.debug_records() {
            let call = match calls.entry(record.location) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    *new.insert(self.module.node(record.location)?.node("inlinedAt"))
                }
            };
            note((record.variable, call), Some(record));
        }
        Ok(found)
    }
}
