//! Shortens the chains of `memcpy` that moves of large values leave.
//!
//! ```text
//! memcpy t, a; memcpy b, t        =>     memcpy t, a; memcpy b, a
//! call f(t); memcpy b, t          =>     call f(b)
//! ```
//!
//! The first leaves a copy for dead store elimination. The second builds a value where it is going,
//! if the temporary lives and dies within the block. Each copy looks back a bounded way.

use seldag_base::{BitSet, IndexVec};
use seldag_ir::{Block, Intrinsic, Kind, ParameterFlags, TailCall, Value};

use crate::analysis::alias::{AliasAnalysis, Location, PointerUse, uses_of_own_objects};
use crate::analysis::effects::{MemoryOperation, always_continues, is_marker};
use crate::analysis::known::attributes;
use crate::analysis::pointers::{self, fixed_object};
use crate::edit::build::Builder;
use crate::edit::editor::Editor;

/// How many instructions before a copy are looked at.
const MAX_DISTANCE: usize = 64;

/// A `memcpy` of a known size.
#[derive(Clone, Copy)]
struct Transfer {
    call: Value,
    destination: Value,
    source: Value,
    size: u64,
}

impl Transfer {
    fn of(editor: &Editor, call: Value) -> Option<Self> {
        let Kind::Intrinsic(Intrinsic::Memcpy, _) = editor.kind(call) else { return None };
        let MemoryOperation { destination, source, size } = MemoryOperation::of(editor, call)?;
        let transfer = Self {
            call,
            destination: editor.resolve(destination),
            source: editor.resolve(source?),
            size: size?,
        };
        if !editor.is_removed(call) { Some(transfer) } else { None }
    }
}

pub(crate) fn forward_copies(editor: &mut Editor) {
    let has_copy = |&block: &Block| {
        editor.instructions(block).iter().any(|&it| Transfer::of(editor, it).is_some())
    };
    let blocks: Vec<Block> = editor.blocks().filter(has_copy).collect();
    if blocks.is_empty() {
        return;
    }
    let aliases = AliasAnalysis::new(editor, &editor.cfg());
    for &block in &blocks {
        let mut list = Vec::new();
        for instruction in editor.body.take_instructions(block) {
            if let Some(transfer) = Transfer::of(editor, instruction) {
                copy_from_original(editor, &aliases, transfer, &mut list);
            }
            list.push(instruction);
        }
        editor.body.set_instructions(block, list);
    }
    editor.commit();
    let mut temporaries = Temporaries::new(editor, aliases);
    for &block in &blocks {
        for position in 0..editor.instructions(block).len() {
            if let Some(transfer) = Transfer::of(editor, editor.instructions(block)[position]) {
                temporaries.build_in_place(editor, transfer, block, position);
            }
        }
    }
}

/// `earlier` has the instructions of the block before the copy.
fn copy_from_original(
    editor: &mut Editor,
    aliases: &AliasAnalysis,
    copy: Transfer,
    earlier: &mut Vec<Value>,
) -> Option<()> {
    let read = Location::new(editor, copy.source, Some(copy.size));
    let mut recent = earlier.iter().rev().take(MAX_DISTANCE);
    let distance = recent.position(|&other| aliases.may_write(editor, other, &read))?;
    let (before, between) = earlier.split_at(earlier.len() - distance);
    let first = Transfer::of(editor, *before.last()?)?;
    let filled = Location::new(editor, first.destination, Some(first.size));
    let original = Location::new(editor, first.source, Some(first.size));
    let written = Location::new(editor, copy.destination, Some(copy.size));
    if !filled.covers(&read)
        || editor.ty(first.source) != editor.ty(copy.source)
        || aliases.may_alias(editor, &original, &written)
        || between.iter().any(|&other| aliases.may_write(editor, other, &original))
    {
        return None;
    }
    let offset = read.offset - filled.offset;
    let align = editor.argument_align(first.call, 1).at_offset(offset);
    let source = Builder::new(editor, earlier, copy.call).offset(first.source, offset as u64);
    editor.body.operands_mut(copy.call)[1] = source;
    editor.set_argument_align(copy.call, 1, align);
    // The original may be a stack object.
    let site = editor.kind(copy.call).call()?;
    editor.body.call_site_mut(site).tail = TailCall::Unmarked;
    editor.note_change();
    Some(())
}

struct Temporaries {
    aliases: AliasAnalysis,
    /// How many operands point into each object, but for those of lifetime markers.
    uses: IndexVec<Value, u32>,
    markers: seldag_base::Lists<Value, Value>,
    /// The objects for which the rest is out of date.
    merged: BitSet<Value>,
}

impl Temporaries {
    fn new(editor: &Editor, aliases: AliasAnalysis) -> Self {
        let cfg = editor.cfg();
        let mut uses = IndexVec::filled(0, editor.value_count());
        let mut markers = Vec::new();
        for PointerUse { user, root, .. } in uses_of_own_objects(editor, &cfg) {
            if is_marker(editor.kind(user)) {
                markers.push((root, user));
            } else {
                uses[root] += 1;
            }
        }
        Self {
            aliases,
            uses,
            markers: seldag_base::Lists::group(editor.value_count(), &markers),
            merged: BitSet::default(),
        }
    }

    /// Replaces the source of the copy at `position` by its destination, if that is safe.
    fn build_in_place(
        &mut self,
        editor: &mut Editor,
        copy: Transfer,
        block: Block,
        position: usize,
    ) -> Option<()> {
        let Transfer { source, destination, .. } = copy;
        let (size, align) = fixed_object(editor, editor.types(), source)?;
        let is_suitable = size == copy.size
            && source != destination
            && editor.ty(source) == editor.ty(destination)
            && self.aliases.is_private(editor, source)
            && !self.merged.contains(source)
            && !self.merged.contains(destination)
            && self.aliases.is_private(editor, destination);
        if !is_suitable {
            return None;
        }
        let life = self.life(editor, source, &editor.instructions(block)[..position])?;
        let written = Location::new(editor, destination, Some(size));
        let is_local = fixed_object(editor, editor.types(), destination)
            .is_some_and(|it| it.0 >= size && it.1 >= align);
        let stated = attributes(editor, destination);
        // Nothing looks at a result after an exception, and its memory is there from the start.
        let is_result = stated.flags.contains(ParameterFlags::STRUCT_RETURN)
            && matches!(editor.kind(destination), Kind::Parameter(_))
            && stated.align >= Some(align)
            && stated.pointee.is_some_and(|ty| editor.types().size(ty) >= size)
            && life.iter().all(|&other| always_continues(editor, other));
        let disturbs = |&other: &Value| {
            other == destination
                || self.aliases.may_read(editor, other, &written)
                || self.aliases.may_write(editor, other, &written)
        };
        if !(is_local || is_result) || life.iter().any(disturbs) {
            return None;
        }
        for &marker in self.markers[source].iter().chain([&copy.call]) {
            editor.remove(marker);
        }
        editor.replace(source, destination);
        self.merged.insert(destination);
        Some(())
    }

    /// The end of `earlier` from the first use of `object` on, if its life starts just before that
    /// and its only other use is the copy that follows.
    fn life<'e>(
        &self,
        editor: &Editor,
        object: Value,
        earlier: &'e [Value],
    ) -> Option<&'e [Value]> {
        let mut unseen = self.uses[object] - 1;
        let mut first_use = earlier.len();
        for (position, &other) in earlier.iter().enumerate().rev().take(MAX_DISTANCE) {
            let points_into = |&&operand: &&Value| {
                editor.ty(operand).is_pointer()
                    && pointers::object(editor, editor.resolve(operand)) == Some(object)
            };
            let count = editor.operands(other).iter().filter(points_into).count() as u32;
            match editor.kind(other) {
                _ if count == 0 => {}
                Kind::Intrinsic(Intrinsic::LifetimeStart, _) if unseen == 0 => {
                    return Some(&earlier[first_use..]);
                }
                kind if is_marker(kind) => return None,
                _ => {
                    unseen = unseen.checked_sub(count)?;
                    first_use = position;
                }
            }
        }
        None
    }
}
