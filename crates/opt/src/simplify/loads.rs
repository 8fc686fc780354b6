//! Load forwarding: finds what a load gives from the accesses before it.
//!
//! ```text
//! a: store x, p       b: y = load p              a: store x, p       b: y = load p
//!            c: z = load p                =>                c: z = phi x, y
//! ```
//!
//! The search goes backwards along every path, until each has met an access to the same bytes or
//! one has met an instruction that may change them. It starts only if such an access has been seen
//! at all, and has a budget.

use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};
use seldag_base::IndexVec;
use seldag_ir::{Aliasing, Block, Body, CastOp, Intrinsic, Kind, Type, Value};
use smallvec::SmallVec;

use super::simplifier::Simplifier;
use crate::analysis::alias::{AliasAnalysis, Location, is_unchanging};
use crate::analysis::effects::{MemoryOperation, is_plain, may_write};
use crate::analysis::fold::constant;
use crate::analysis::initializers;
use crate::analysis::known::is_undefined;
use crate::analysis::pointers::split;
use crate::edit::editor::Editor;
use crate::edit::ssa::SsaBuilder;

/// How many accesses and blocks one search may look at.
const BUDGET: u32 = 120;

/// The offset that stands for every place that a `memset` or a `memcpy` may have written.
const ANYWHERE: i64 = i64::MIN;

pub(super) struct LoadForwarder {
    /// The instructions that touch memory, as the function had them before the walk.
    accesses: Vec<Value>,
    extents: IndexVec<Block, Range<u32>>,
    /// The place in `accesses` of each load.
    places: IndexVec<Value, u32>,
    /// The base and offset of each access that the walk has passed.
    seen: FxHashSet<(Value, i64)>,
    /// The load whose search last entered each block.
    visitors: IndexVec<Block, Option<Value>>,
    aliases: Option<AliasAnalysis>,
    ssa: Option<SsaBuilder>,
}

/// One load's search.
struct Search {
    location: Location,
    ty: Type,
    is_unchanging: bool,
    is_non_null: bool,
    budget: u32,
}

/// What a run of accesses does to the bytes of a load.
enum Finding {
    Holds(Value),
    Unchanged,
    Unknown,
}

impl LoadForwarder {
    pub(super) fn new(editor: &Editor) -> Self {
        let mut accesses = Vec::with_capacity(editor.value_count());
        let mut extents = IndexVec::with_capacity(editor.block_count());
        let mut places = IndexVec::filled(0, editor.value_count());
        let mut has_load = false;
        for block in editor.blocks() {
            let start = accesses.len() as u32;
            for &instruction in editor.instructions(block) {
                let is_load = matches!(editor.kind(instruction), Kind::Load(_));
                if is_load || may_write(editor, instruction) {
                    places[instruction] = accesses.len() as u32;
                    accesses.push(instruction);
                    has_load |= is_load;
                }
            }
            extents.push(start..accesses.len() as u32);
        }
        Self {
            seen: FxHashSet::with_capacity_and_hasher(accesses.len(), FxBuildHasher),
            accesses,
            extents,
            places,
            visitors: IndexVec::filled(None, editor.block_count()),
            aliases: has_load.then(|| AliasAnalysis::new(editor, &editor.cfg())),
            ssa: None,
        }
    }

    pub(super) fn finish(self, editor: &mut Editor) {
        if let Some(ssa) = self.ssa {
            ssa.finish(editor);
        }
    }

    pub(super) fn note_store(&mut self, editor: &mut Editor, store: Value) {
        let is_plain = matches!(editor.kind(store), Kind::Store(access) if is_plain(access));
        // What the memory holds already refines `undef`, unless that is poison, which no pass here
        // spreads to neighbouring bytes.
        if is_plain && is_undefined(editor, editor.operand(store, 0)) {
            editor.remove(store);
        } else if self.aliases.is_some() {
            self.seen.insert(split(editor, editor.operand(store, 1)));
        }
    }

    pub(super) fn note_intrinsic(&mut self, editor: &mut Editor, call: Value) {
        let Some(operation) = MemoryOperation::of(editor, call) else { return };
        if operation.size == Some(0) || operation.source == Some(operation.destination) {
            editor.remove(call);
        } else if operation.source.is_none_or(|source| editor.is_constant(source)) {
            self.seen.insert((split(editor, operation.destination).0, ANYWHERE));
        }
    }

    /// What a load in the current block gives, if that is known.
    pub(super) fn forward(&mut self, simplifier: &mut Simplifier, load: Value) -> Option<Value> {
        let editor = &mut *simplifier.editor;
        let (base, offset) = split(editor, editor.operand(load, 0));
        let is_new = self.seen.insert((base, offset)) && !self.seen.contains(&(base, ANYWHERE));
        if is_new || !matches!(editor.kind(load), Kind::Load(access) if is_plain(access)) {
            return None;
        }
        let location = Location::of(editor, load);
        let aliasing = editor.aliasing(load);
        let mut search = Search {
            location,
            ty: editor.ty(load),
            is_unchanging: aliasing.is_invariant || is_unchanging(editor, &location),
            is_non_null: aliasing.is_non_null,
            budget: BUDGET,
        };
        let block = simplifier.block;
        let before = self.extents[block].start..self.places[load];
        match self.scan(editor, &mut search, before, true) {
            Finding::Holds(value) => Some(simplifier.cast(CastOp::BitCast, search.ty, value)),
            Finding::Unknown => None,
            Finding::Unchanged => {
                let sources = self.search_predecessors(simplifier, &mut search, load)?;
                Some(self.join(simplifier, search.ty, &sources))
            }
        }
    }

    /// The value at the end of each block where a path back from `load` has found one.
    fn search_predecessors(
        &mut self,
        simplifier: &mut Simplifier,
        search: &mut Search,
        load: Value,
    ) -> Option<SmallVec<[(Block, Value); 4]>> {
        // Above its definition, the base is another value or none.
        let base = search.location.base;
        let has_home =
            !simplifier.is_constant(base) && !matches!(simplifier.kind(base), Kind::Parameter(_));
        let top = if has_home {
            Some(simplifier.block_of(base).unwrap_or(simplifier.block))
        } else {
            None
        };
        let mut sources = SmallVec::new();
        let mut pending: SmallVec<[Block; 8]> = smallvec::smallvec![simplifier.block];
        while let Some(block) = pending.pop() {
            if block == Body::ENTRY || Some(block) == top {
                return None;
            }
            for &from in simplifier.cfg.predecessors(block) {
                search.budget = search.budget.checked_sub(1)?;
                if self.visitors[from].replace(load) == Some(load) {
                    continue;
                }
                match self.scan(simplifier.editor, search, self.extents[from].clone(), false) {
                    Finding::Holds(value) => sources.push((from, value)),
                    Finding::Unchanged => pending.push(from),
                    Finding::Unknown => return None,
                }
            }
        }
        Some(sources)
    }

    fn join(&mut self, simplifier: &mut Simplifier, ty: Type, sources: &[(Block, Value)]) -> Value {
        if let [(_, only)] = *sources {
            return only;
        }
        let dominators = simplifier.cfg.dominators();
        let blocks = sources.iter().map(|&(block, _)| block);
        let mut top = blocks.fold(simplifier.block, |top, block| dominators.common(top, block));
        if top == simplifier.block {
            top = Body::ENTRY;
        }
        let ssa = self.ssa.get_or_insert_with(|| SsaBuilder::new(simplifier.cfg.clone()));
        ssa.begin(ty, sources, top);
        let value = ssa.at_entry(simplifier.editor, simplifier.block);
        ssa.end(simplifier.editor);
        value
    }

    /// `may_convert` allows a value of another type with the same bits.
    fn scan(
        &self,
        editor: &mut Editor,
        search: &mut Search,
        run: Range<u32>,
        may_convert: bool,
    ) -> Finding {
        let aliases = self.aliases.as_ref().expect("the function has a load");
        for &access in self.accesses[run.start as usize..run.end as usize].iter().rev() {
            let Some(budget) = search.budget.checked_sub(1) else { return Finding::Unknown };
            search.budget = budget;
            if let Some(value) = value_after(editor, search, access, may_convert) {
                return Finding::Holds(value);
            }
            if !search.is_unchanging && aliases.may_write(editor, access, &search.location) {
                return Finding::Unknown;
            }
        }
        Finding::Unchanged
    }
}

/// What the bytes of the search hold after `access`, if that tells.
fn value_after(
    editor: &mut Editor,
    search: &Search,
    access: Value,
    may_convert: bool,
) -> Option<Value> {
    let (value, pointer) = match editor.kind(access) {
        Kind::Load(how) if is_plain(how) => (access, editor.operand(access, 0)),
        Kind::Store(how) if is_plain(how) => (editor.operand(access, 0), editor.operand(access, 1)),
        Kind::Intrinsic(Intrinsic::LifetimeStart, _) => {
            let is_born = Some(editor.input(access, 0)) == search.location.object;
            return if is_born { Some(editor.undef(search.ty)) } else { None };
        }
        Kind::Intrinsic(..) => return value_after_operation(editor, search, access),
        _ => return None,
    };
    let ty = editor.ty(value);
    let is_number = |ty: Type| ty.is_int() || ty.is_float();
    let converts = may_convert
        && is_number(ty)
        && is_number(search.ty)
        && editor.types().bits(ty) == editor.types().bits(search.ty);
    if (ty != search.ty && !converts)
        || split(editor, pointer) != (search.location.base, search.location.offset)
    {
        return None;
    }
    if value == access && editor.aliasing(access).is_non_null && !search.is_non_null {
        let aliasing = Aliasing { is_non_null: false, ..editor.aliasing(access) };
        editor.body.set_aliasing(access, aliasing);
    }
    Some(editor.resolve(value))
}

/// The same for a `memset` of a constant, or a copy from a constant.
fn value_after_operation(editor: &mut Editor, search: &Search, call: Value) -> Option<Value> {
    let operation = MemoryOperation::of(editor, call)?;
    let written = Location::new(editor, operation.destination, operation.size);
    if !written.covers(&search.location) || search.ty.is_aggregate() {
        return None;
    }
    let Some(source) = operation.source else {
        let byte = constant(editor, editor.operand(call, 1))? as u8;
        return initializers::from_bytes(
            editor,
            &vec![byte; search.location.size? as usize],
            search.ty,
        );
    };
    let (base, start) = split(editor, source);
    let global = editor.as_global(base)?;
    initializers::read(editor, global, start + search.location.offset - written.offset, search.ty)
}
