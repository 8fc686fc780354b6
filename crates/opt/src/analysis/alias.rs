//! Alias analysis: whether an instruction may read or write the memory at a location.
//!
//! Two locations are apart if they are different bytes from one base, lie in different objects, or
//! have types that the front end's rules keep apart. An object that belongs to the function, and
//! whose address never escapes, can only be reached through arithmetic on that address. Finding
//! the escapes is linear, and each query is a bounded search.

use seldag_base::{BitSet, Cfg, IndexVec, Ordering, TypeTag};
use seldag_ir::{Block, Body, FunctionFlags, GlobalKind, Kind, ParameterFlags, Value};

use super::effects::{MemoryOperation, call_flags, is_marker};
use super::known::attributes;
use super::pointers::{self, MAX_OFFSET};
use crate::edit::editor::Editor;

/// Some bytes of memory.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    /// What `base` is based on, if that is known.
    pub(crate) object: Option<Value>,
    pub(crate) base: Value,
    pub(crate) offset: i64,
    /// Without one, it may be anywhere in the object.
    pub(crate) size: Option<i64>,
    pub(crate) tag: Option<TypeTag>,
}

impl Location {
    pub(crate) fn new(editor: &Editor, pointer: Value, size: Option<u64>) -> Self {
        let (base, offset) = pointers::split(editor, pointer);
        let size = size.filter(|&size| size < MAX_OFFSET as u64).map(|size| size as i64);
        Self { object: pointers::object(editor, base), base, offset, size, tag: None }
    }

    /// What a load or a store touches.
    pub(crate) fn of(editor: &Editor, access: Value) -> Self {
        let (pointer, ty) = match *editor.operands(access) {
            [value, pointer] => (pointer, editor.ty(value)),
            _ => (editor.operand(access, 0), editor.ty(access)),
        };
        let plain = Self::new(editor, pointer, Some(editor.types().store_size(ty)));
        Self { tag: editor.aliasing(access).tag, ..plain }
    }

    /// Whether it is certain to have all the bytes of `inner`.
    pub(crate) fn covers(&self, inner: &Self) -> bool {
        let Some((size, inner_size)) = self.size.zip(inner.size) else { return false };
        self.base == inner.base
            && self.offset <= inner.offset
            && inner.offset + inner_size <= self.offset + size
    }
}

/// Whether an operand lets code that the analysis does not follow reach what it points to.
fn captures(body: &Body, user: Value, position: usize) -> bool {
    match body.kind(user) {
        Kind::Load(access) => access.is_volatile,
        Kind::Store(access) => position == 0 || access.is_volatile,
        Kind::GetElementPtr(_) => !body.ty(user).is_pointer(),
        Kind::ICmp(_) => body.kind(body.operand(user, 1 - position)) != Kind::Zero,
        kind if is_marker(kind) || MemoryOperation::of(body, user).is_some() => false,
        Kind::Call(call) | Kind::Invoke(call) => {
            let kept = ParameterFlags::NO_CAPTURE | ParameterFlags::BY_VALUE;
            let argument = body.call_site(call).arguments.get(position);
            !argument.is_some_and(|it| {
                it.flags.intersects(kept) && !it.flags.contains(ParameterFlags::RETURNED)
            })
        }
        _ => true,
    }
}

/// An operand that comes by arithmetic from the pointer `root`.
pub(crate) struct PointerUse {
    pub(crate) user: Value,
    pub(crate) position: usize,
    pub(crate) root: Value,
}

/// The uses of what is computed from the `pointers`.
pub(crate) fn pointer_uses(
    editor: &Editor,
    cfg: &Cfg<Block>,
    pointers: &[Value],
) -> Vec<PointerUse> {
    let mut roots: IndexVec<Value, Option<Value>> = IndexVec::filled(None, editor.value_count());
    for &pointer in pointers {
        roots[pointer] = Some(pointer);
    }
    let mut uses = Vec::new();
    let mut visit = |users: &[Value]| {
        for &user in users {
            for (position, &operand) in editor.operands(user).iter().enumerate() {
                let Some(root) = roots[operand] else { continue };
                uses.push(PointerUse { user, position, root });
                if position == 0 && matches!(editor.kind(user), Kind::GetElementPtr(_)) {
                    roots[user] = Some(root);
                }
            }
        }
    };
    for &block in cfg.reverse_postorder() {
        visit(editor.after_phis(block));
    }
    // A phi may name a pointer that comes later.
    for &block in cfg.reverse_postorder() {
        visit(editor.phis(block));
    }
    uses
}

/// The same for the [function's own objects](is_own_object).
pub(crate) fn uses_of_own_objects(editor: &Editor, cfg: &Cfg<Block>) -> Vec<PointerUse> {
    let mut objects = editor.parameters().to_vec();
    objects.retain(|&parameter| is_own_object(editor, parameter));
    for block in editor.blocks() {
        for &instruction in editor.instructions(block) {
            if is_own_object(editor, instruction) {
                objects.push(instruction);
            }
        }
    }
    if objects.is_empty() { Vec::new() } else { pointer_uses(editor, cfg, &objects) }
}

/// The roots that one of `uses` lets escape.
pub(crate) fn escaping_pointers(editor: &Editor, uses: &[PointerUse]) -> BitSet<Value> {
    let mut escaped = BitSet::default();
    for &PointerUse { user, position, root } in uses {
        if !escaped.contains(root) && captures(editor, user, position) {
            escaped.insert(root);
        }
    }
    escaped
}

/// Which side of an access a question is about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Touch {
    Read,
    Write,
}

/// It holds while no pointer gains a use that captures it.
pub(crate) struct AliasAnalysis {
    escaped: BitSet<Value>,
}

impl AliasAnalysis {
    pub(crate) fn new(editor: &Editor, cfg: &Cfg<Block>) -> Self {
        Self { escaped: escaping_pointers(editor, &uses_of_own_objects(editor, cfg)) }
    }

    /// Whether only pointers that are computed from `object` can reach it.
    pub(crate) fn is_private(&self, editor: &Editor, object: Value) -> bool {
        is_own_object(editor, object) && !self.escaped.contains(object)
    }

    pub(crate) fn may_alias(&self, editor: &Editor, first: &Location, second: &Location) -> bool {
        if first.base == second.base {
            let Some((first_size, second_size)) = first.size.zip(second.size) else { return true };
            return first.offset < second.offset + second_size
                && second.offset < first.offset + first_size;
        }
        if let Some((one, other)) = first.object.zip(second.object)
            && one != other
            && (self.are_apart(editor, one, other) || self.are_apart(editor, other, one))
        {
            return false;
        }
        let tables = &editor.module.alias_tables;
        first.tag.zip(second.tag).is_none_or(|(one, other)| tables.types_may_alias(one, other))
    }

    fn are_apart(&self, editor: &Editor, one: Value, other: Value) -> bool {
        let is_variable = |value| {
            let global = editor.as_global(value).map(|global| &editor.module.globals[global]);
            global.is_some_and(|data| matches!(data.kind, GlobalKind::Variable { .. }))
        };
        if !is_own_object(editor, one) {
            return is_variable(one) && is_variable(other);
        }
        !self.escaped.contains(one)
            || matches!(editor.kind(other), Kind::Parameter(_) | Kind::Global(_))
            || is_own_object(editor, other)
    }

    pub(crate) fn may_write(&self, editor: &Editor, instruction: Value, at: &Location) -> bool {
        self.may_touch(editor, instruction, at, Touch::Write)
    }

    pub(crate) fn may_read(&self, editor: &Editor, instruction: Value, at: &Location) -> bool {
        self.may_touch(editor, instruction, at, Touch::Read)
    }

    fn is_shared(&self, editor: &Editor, at: &Location) -> bool {
        !at.object.is_some_and(|object| self.is_private(editor, object))
    }

    fn may_touch(&self, editor: &Editor, instruction: Value, at: &Location, touch: Touch) -> bool {
        let reaches =
            |pointer, size| self.may_alias(editor, &Location::new(editor, pointer, size), at);
        match editor.kind(instruction) {
            kind @ (Kind::Load(access) | Kind::Store(access)) => {
                // An atomic access may hand memory to another thread, or take it back.
                if access.ordering != Ordering::NotAtomic && self.is_shared(editor, at) {
                    return true;
                }
                let own = if matches!(kind, Kind::Load(_)) { Touch::Read } else { Touch::Write };
                (own == touch || access.is_volatile)
                    && self.may_alias(editor, &Location::of(editor, instruction), at)
            }
            Kind::AtomicRmw(..) | Kind::CmpXchg { .. } | Kind::Fence { .. } | Kind::VaArg => {
                self.is_shared(editor, at)
            }
            kind if is_marker(kind) => {
                let object = editor.input(instruction, 0);
                let is_direct = matches!(editor.kind(object), Kind::Alloca { .. });
                // To reach a dead object through another pointer is undefined, but a load that
                // moved past the marker would do just that.
                touch == Touch::Write && (!is_direct || reaches(object, None))
            }
            kind if kind.call().is_some() => match MemoryOperation::of(editor, instruction) {
                Some(operation) if touch == Touch::Write => {
                    reaches(operation.destination, operation.size)
                }
                Some(operation) => operation.source.is_some_and(|it| reaches(it, operation.size)),
                None => self.call_may_touch(editor, instruction, at, touch),
            },
            _ => false,
        }
    }

    fn call_may_touch(&self, editor: &Editor, call: Value, at: &Location, touch: Touch) -> bool {
        let flags = call_flags(editor, call);
        let site = editor.call_site(editor.kind(call).call().expect("it is a call"));
        let never = match touch {
            Touch::Read => FunctionFlags::NEVER_READS,
            Touch::Write => FunctionFlags::NEVER_WRITES,
        };
        // After a second return, anything may have happened.
        if site.flags.contains(FunctionFlags::RETURNS_TWICE) {
            return true;
        }
        let is_shared = self.is_shared(editor, at);
        if !flags.intersects(never | FunctionFlags::ONLY_ARGUMENT_MEMORY) && is_shared {
            return true;
        }
        editor.arguments(call).iter().zip(&site.arguments).any(|(&argument, stated)| {
            let ty = editor.ty(argument);
            let is_touched = match touch {
                // The call itself makes the copy.
                _ if stated.flags.contains(ParameterFlags::BY_VALUE) => touch == Touch::Read,
                Touch::Write if stated.flags.contains(ParameterFlags::READ_ONLY) => false,
                _ => !flags.contains(never),
            };
            if !is_touched || !ty.scalar().is_pointer() {
                return false;
            }
            if ty.is_vector() {
                return is_shared;
            }
            self.may_alias(editor, &Location::new(editor, argument, None), at)
        })
    }
}

/// Whether nothing outside the function can reach an object, unless the function tells it how.
fn is_own_object(editor: &Editor, object: Value) -> bool {
    let own = ParameterFlags::NO_ALIAS | ParameterFlags::BY_VALUE;
    match editor.kind(object) {
        Kind::Alloca { .. } => true,
        Kind::Parameter(_) | Kind::Call(_) | Kind::Invoke(_) => {
            attributes(editor, object).flags.intersects(own)
        }
        _ => false,
    }
}

/// Whether nothing writes a location while the function runs.
pub(crate) fn is_unchanging(editor: &Editor, at: &Location) -> bool {
    let Some(object) = at.object else { return false };
    match editor.kind(object) {
        Kind::Global(global) => matches!(
            editor.module.globals[global].kind,
            GlobalKind::Variable { is_constant: true, .. }
        ),
        Kind::Parameter(_) => attributes(editor, object)
            .flags
            .contains(ParameterFlags::NO_ALIAS | ParameterFlags::READ_ONLY),
        _ => false,
    }
}
