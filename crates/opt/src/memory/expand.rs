//! Turns a `memcpy` or a `memset` of a stack object into loads and stores of its fields.
//!
//! ```text
//! memcpy a, p, 40                  x = load ptr, p; store x, a
//! q = load ptr, a          =>      memcpy a + 8, p + 8, 32
//!                                  q = load ptr, a
//! ```
//!
//! The fields are the object's own loads and stores, and those of the objects that it is copied to
//! or from, so that a pointer is copied as a pointer. Bytes that nothing gives a type stay with the
//! intrinsic, since inlining may yet show what they are. Each operation makes a bounded number of
//! accesses.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use seldag_base::IndexVec;
use seldag_ir::{Type, Value};

use super::objects::{Object, Objects};
use crate::analysis::effects::MemoryOperation;
use crate::analysis::fold::constant;
use crate::analysis::initializers::from_bytes;
use crate::edit::build::Builder;
use crate::edit::editor::{Editor, Stage};

/// The most fields that one operation is cut into.
const MAX_FIELDS: usize = 40;

/// How often the copies pass on what is known of fields, in each direction.
const SWEEPS: usize = 2;

/// At the end, so many words without a type are better off in registers.
const MAX_UNTYPED_WORDS: u64 = 2;

/// The type of some ranges of bytes, which may overlap.
type Fields = BTreeMap<(u64, u64), Type>;

/// A `memcpy`, a `memmove` or a `memset`, with the object and the offset of each side that is one.
struct Operation {
    call: Value,
    size: u64,
    sides: [Option<(Object, u64)>; 2],
}

/// Some bytes of an operation, with their type if they are to be loaded and stored.
struct Part {
    start: u64,
    end: u64,
    ty: Option<Type>,
}

/// Tells whether it has changed anything.
pub(super) fn expand_operations(editor: &mut Editor, objects: &Objects) -> bool {
    let operations = find_operations(editor, objects);
    if operations.is_empty() {
        return false;
    }
    let mut fields = own_fields(editor, objects);
    for _ in 0..SWEEPS {
        for operation in operations.iter().rev().chain(&operations) {
            share_fields(operation, &mut fields);
        }
    }
    let mut plans = FxHashMap::default();
    for operation in &operations {
        let Some(known) = fields_within(operation, &fields) else { continue };
        let parts = cut(editor, &known, operation.size);
        if parts.iter().any(|part| part.ty.is_some()) {
            plans.insert(operation.call, parts);
        }
    }
    for block in editor.blocks() {
        if !editor.instructions(block).iter().any(|call| plans.contains_key(call)) {
            continue;
        }
        let mut list = Vec::new();
        for instruction in editor.body.take_instructions(block) {
            list.push(instruction);
            if let Some(parts) = plans.get(&instruction) {
                expand(&mut Builder::new(editor, &mut list, instruction), instruction, parts);
            }
        }
        editor.body.set_instructions(block, list);
    }
    editor.commit();
    !plans.is_empty()
}

fn find_operations(editor: &Editor, objects: &Objects) -> Vec<Operation> {
    let mut found = Vec::new();
    if objects.iter().all(|(_, data)| data.slices.iter().all(|slice| slice.ty.is_some())) {
        return found;
    }
    for &block in editor.cfg().reverse_postorder() {
        for &call in editor.instructions(block) {
            let Some(MemoryOperation { destination, source, size: Some(size) }) =
                MemoryOperation::of(editor, call)
            else {
                continue;
            };
            let sides = [objects.place(destination), source.and_then(|it| objects.place(it))];
            let has_contents =
                source.is_some() || constant(editor, editor.operand(call, 1)).is_some();
            if sides != [None, None] && has_contents {
                found.push(Operation { call, size, sides });
            }
        }
    }
    found
}

fn own_fields(editor: &Editor, objects: &Objects) -> IndexVec<Object, Fields> {
    let mut fields = IndexVec::filled(Fields::new(), objects.count());
    for (object, data) in objects.iter() {
        for slice in &data.slices {
            if let Some(ty) = slice.ty.filter(|&ty| fills_its_bytes(editor, ty)) {
                add_field(&mut fields[object], (slice.start, slice.end), ty);
            }
        }
    }
    fields
}

/// Whether a value is a plain row of bytes, which can be converted to any other of its size.
pub(super) fn fills_its_bytes(editor: &Editor, ty: Type) -> bool {
    let bits = editor.types().bits(ty);
    let lane_bits = editor.types().bits(ty.scalar());
    ty.is_primitive()
        && bits.is_power_of_two()
        && lane_bits >= 8
        && (ty == Type::PTR || !ty.scalar().is_pointer())
}

/// The type that can hold what both of these hold. Only a pointer has provenance, and only an
/// integer is sure to keep every bit of a NaN.
pub(super) fn common_type(first: Type, second: Type) -> Type {
    let rank = |ty: Type| (ty.is_pointer(), ty.is_vector(), ty.is_int());
    if rank(second) > rank(first) { second } else { first }
}

fn add_field(fields: &mut Fields, range: (u64, u64), ty: Type) {
    fields.entry(range).and_modify(|known| *known = common_type(*known, ty)).or_insert(ty);
}

/// The fields of both sides that an operation has whole, from its own start. Nothing, if there are
/// too many.
fn fields_within(operation: &Operation, fields: &IndexVec<Object, Fields>) -> Option<Fields> {
    let mut found = Fields::new();
    for &(object, offset) in operation.sides.iter().flatten() {
        let end = offset + operation.size;
        for (count, (&range, &ty)) in fields[object].range((offset, 0)..(end, 0)).enumerate() {
            if count == MAX_FIELDS {
                return None;
            }
            if range.1 <= end {
                add_field(&mut found, (range.0 - offset, range.1 - offset), ty);
            }
        }
    }
    Some(found)
}

fn share_fields(operation: &Operation, fields: &mut IndexVec<Object, Fields>) {
    let [Some(destination), Some(source)] = operation.sides else { return };
    for (range, ty) in fields_within(operation, fields).unwrap_or_default() {
        for (object, offset) in [destination, source] {
            add_field(&mut fields[object], (offset + range.0, offset + range.1), ty);
        }
    }
}

/// Cuts `size` bytes wherever a field starts or ends.
fn cut(editor: &Editor, fields: &Fields, size: u64) -> Vec<Part> {
    let mut borders = vec![0, size];
    borders.extend(fields.keys().flat_map(|&(start, end)| [start, end]));
    borders.sort_unstable();
    borders.dedup();
    let word = editor.types().store_size(Type::PTR);
    let longest_gap = if editor.stage == Stage::Late { MAX_UNTYPED_WORDS * word } else { word - 1 };
    let mut parts = Vec::new();
    for &[mut start, end] in borders.array_windows() {
        let ty = fields.get(&(start, end)).copied();
        let is_in_field = || fields.keys().any(|field| field.0 <= start && end <= field.1);
        if ty.is_some() || (end - start > longest_gap && !is_in_field()) {
            parts.push(Part { start, end, ty });
            continue;
        }
        while start < end {
            let bytes = 1 << (end - start).ilog2().min(start.trailing_zeros()).min(word.ilog2());
            let ty = if bytes == word { Type::PTR } else { Type::int(8 * bytes as u32) };
            parts.push(Part { start, end: start + bytes, ty: Some(ty) });
            start += bytes;
        }
    }
    parts
}

/// One side is an object that the other cannot point into, so the order of the parts is free.
fn expand(builder: &mut Builder, call: Value, parts: &[Part]) {
    let operation = MemoryOperation::of(builder.editor, call).expect("it was found as one");
    let mut operands = builder.editor.operands(call).to_vec();
    for part in parts {
        let align =
            |position| builder.editor.argument_align(call, position).at_offset(part.start as i64);
        let [to_align, from_align] = [align(0), align(1)];
        let to = builder.offset(operation.destination, part.start);
        let from = operation.source.map(|source| builder.offset(source, part.start));
        let value = match (part.ty, from) {
            (Some(ty), Some(from)) => Some(builder.load(ty, from, from_align)),
            (Some(ty), None) => filling(builder.editor, operands[1], ty),
            (None, _) => None,
        };
        if let Some(value) = value {
            builder.store(value, to, to_align);
            continue;
        }
        operands[0] = to;
        operands[1] = from.unwrap_or(operands[1]);
        operands[2] = builder.int(builder.editor.ty(operands[2]), (part.end - part.start) as i64);
        let rest = builder.duplicate(call, &operands);
        builder.editor.set_argument_align(rest, 0, to_align);
        if from.is_some() {
            builder.editor.set_argument_align(rest, 1, from_align);
        }
    }
    builder.editor.remove(call);
}

/// A constant as large as `ty` that has `byte` throughout.
fn filling(editor: &mut Editor, byte: Value, ty: Type) -> Option<Value> {
    let bytes = vec![constant(editor, byte)? as u8; editor.types().store_size(ty) as usize];
    from_bytes(editor, &bytes, ty)
        .or_else(|| from_bytes(editor, &bytes, Type::int(8 * bytes.len() as u32)))
}
