//! Finds the stack objects whose every use is an access to known bytes. Linear.

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::{Align, IndexVec};
use seldag_ir::{Body, DebugRecord, DebugRecordKind, DebugValue, Kind, Type, Value};

use crate::analysis::effects::{MemoryOperation, is_marker, is_plain};
use crate::analysis::pointers::{MAX_OFFSET, constant_offset, fixed_object};
use crate::edit::editor::Editor;

seldag_base::index! {
    pub(super) struct Object = "object";
}

/// The bytes of an object that an operand of an instruction touches.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub(super) user: Value,
    pub(super) position: usize,
    pub(super) start: u64,
    pub(super) end: u64,
    /// What is loaded or stored. A `memcpy` or a `memset` has nothing.
    pub(super) ty: Option<Type>,
}

pub(super) struct ObjectData {
    pub(super) alloca: Value,
    pub(super) size: u64,
    pub(super) align: Align,
    pub(super) slices: Vec<Slice>,
    pub(super) markers: Vec<Value>,
    /// The addresses within it.
    pub(super) addresses: Vec<Value>,
    has_other_use: bool,
}

pub(super) struct Objects {
    objects: IndexVec<Object, ObjectData>,
    /// Where each pointer into one points.
    places: IndexVec<Value, Option<(Object, u32)>>,
}

impl Objects {
    pub(super) fn find(editor: &Editor) -> Self {
        let mut found =
            Self { objects: IndexVec::new(), places: IndexVec::filled(None, editor.value_count()) };
        for &alloca in editor.instructions(Body::ENTRY) {
            let Some((size, align)) = fixed_object(editor, editor.types(), alloca) else {
                continue;
            };
            let object = found.objects.push(ObjectData {
                alloca,
                size,
                align,
                slices: Vec::new(),
                markers: Vec::new(),
                addresses: Vec::new(),
                has_other_use: size >= MAX_OFFSET as u64,
            });
            found.places[alloca] = Some((object, 0));
        }
        let cfg = editor.cfg();
        for &block in cfg.reverse_postorder() {
            found.visit(editor, editor.after_phis(block));
        }
        // A phi may name an address that comes later.
        for &block in cfg.reverse_postorder() {
            found.visit(editor, editor.phis(block));
        }
        found
    }

    fn visit(&mut self, editor: &Editor, users: &[Value]) {
        for &user in users {
            for (position, &operand) in editor.operands(user).iter().enumerate() {
                if let Some((object, offset)) = self.places[operand]
                    && !self.objects[object].has_other_use
                    && self.add_use(editor, user, position, object, offset.into()).is_none()
                {
                    self.objects[object].has_other_use = true;
                }
            }
        }
    }

    fn add_use(
        &mut self,
        editor: &Editor,
        user: Value,
        position: usize,
        object: Object,
        start: u64,
    ) -> Option<()> {
        let data = &mut self.objects[object];
        let ty = match editor.kind(user) {
            Kind::GetElementPtr(_) => {
                let offset =
                    start.checked_add_signed(constant_offset(editor, editor.types(), user)?)?;
                data.addresses.push(user);
                self.places[user] = Some((object, offset as u32));
                return if offset <= data.size { Some(()) } else { None };
            }
            kind if is_marker(kind) => {
                data.markers.push(user);
                return if start == 0 { Some(()) } else { None };
            }
            Kind::Load(access) if is_plain(access) => Some(editor.ty(user)),
            Kind::Store(access) if is_plain(access) && position == 1 => {
                Some(editor.ty(editor.operand(user, 0)))
            }
            // A copy within one object would have to be cut to suit both of its sides.
            _ if data.slices.last().is_some_and(|last| last.user == user) => return None,
            _ => None,
        };
        let size = match ty {
            Some(ty) => editor.types().store_size(ty),
            None => MemoryOperation::of(editor, user)?.size?,
        };
        let end = start.checked_add(size).filter(|&end| start < end && end <= data.size)?;
        data.slices.push(Slice { user, position, start, end, ty });
        Some(())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Object, &ObjectData)> {
        self.objects.enumerate().filter(|(_, data)| !data.has_other_use)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// One more than the highest index.
    pub(super) fn count(&self) -> usize {
        self.objects.len()
    }

    /// The object that a pointer points into, and how far.
    pub(super) fn place(&self, pointer: Value) -> Option<(Object, u64)> {
        let (object, offset) = (*self.places.get(pointer)?)?;
        if !self.objects[object].has_other_use { Some((object, offset.into())) } else { None }
    }
}

/// Takes out the debug records that declare variables in these objects.
pub(super) fn take_declarations(
    editor: &mut Editor,
    allocas: impl Iterator<Item = Value>,
) -> FxHashMap<Value, Vec<DebugRecord>> {
    let mut taken: FxHashMap<Value, Vec<DebugRecord>> = FxHashMap::default();
    if editor.records.is_empty() {
        return taken;
    }
    let allocas: FxHashSet<Value> = allocas.collect();
    for instruction in editor.all_instructions().collect::<Vec<_>>() {
        let mut kept = Vec::new();
        for record in editor.records.take(instruction) {
            if record.kind == DebugRecordKind::Declare
                && let [DebugValue::Local(address)] = record.values[..]
                && allocas.contains(&editor.resolve(address))
            {
                taken.entry(editor.resolve(address)).or_default().push(record);
            } else {
                kept.push(record);
            }
        }
        editor.records.prepend(instruction, kept);
    }
    taken
}
