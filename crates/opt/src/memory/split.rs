//! Cuts a stack object into pieces that no access crosses, or that an access can be made of.
//!
//! ```text
//! a = alloca 8                      low = alloca i32; high = alloca i32
//! store i64 x, a             =>     store (trunc x), low; store (trunc (x >> 32)), high
//! y = load i32, a + 4               y = load i32, high
//! ```
//!
//! Accesses that overlap form a cluster. A small one of loads and stores is cut wherever one of
//! them starts or ends, into scalars. Any other stays in memory, as an object of its own.

use rustc_hash::FxHashMap;
use seldag_base::Align;
use seldag_ir::{BinaryOp, CastOp, DW_OP_LLVM_FRAGMENT, DebugRecord, DebugValue, Intrinsic};
use seldag_ir::{Kind, Type, Value};

use super::expand::{common_type, fills_its_bytes};
use super::objects::{ObjectData, Objects, Slice, take_declarations};
use crate::edit::build::Builder;
use crate::edit::editor::Editor;
use crate::edit::records::expression_numbers;

/// The most bytes in a cluster whose accesses differ in their extent.
const MAX_CLUSTER_BYTES: u64 = 16;

/// With more pieces times markers than this, the pieces get no lifetime markers.
const MAX_MARKERS: usize = 4096;

#[derive(Clone, Copy)]
struct Piece {
    start: u64,
    end: u64,
    /// One that stays in memory has none.
    ty: Option<Type>,
    alloca: Value,
}

/// What is to become of an instruction.
enum Rewrite {
    /// A load or a store of these scalar pieces.
    Scalar(Vec<Piece>),
    /// Each of these operands points so far into a piece that stays in memory.
    Memory(Vec<(usize, Value, u64)>),
    /// A lifetime marker for these objects.
    Marker(Vec<Value>),
}

pub(super) fn split_objects(editor: &mut Editor, objects: &Objects) {
    let mut rewrites = FxHashMap::default();
    let mut split = Vec::new();
    for (_, object) in objects.iter() {
        if let Some(pieces) = plan(editor, object, &mut rewrites) {
            split.push((object, pieces));
        }
    }
    if split.is_empty() {
        return;
    }
    let mut declarations = take_declarations(editor, split.iter().map(|(object, _)| object.alloca));
    let mut allocas = Vec::new();
    for (object, pieces) in &split {
        allocas.extend(pieces.iter().map(|piece| piece.alloca));
        for declaration in declarations.remove(&object.alloca).unwrap_or_default() {
            declare_pieces(editor, object, pieces, &declaration);
        }
        for &address in object.addresses.iter().chain([&object.alloca]) {
            editor.remove(address);
        }
    }
    for block in editor.blocks() {
        if !editor.instructions(block).iter().any(|user| rewrites.contains_key(user)) {
            continue;
        }
        let mut list = Vec::new();
        for instruction in editor.body.take_instructions(block) {
            list.push(instruction);
            if let Some(rewrite) = rewrites.get(&instruction) {
                apply(&mut Builder::new(editor, &mut list, instruction), instruction, rewrite);
            }
        }
        editor.body.set_instructions(block, list);
    }
    editor.prepend_to_entry(allocas);
    editor.commit();
}

/// The pieces of an object, unless it is best left whole.
fn plan(
    editor: &mut Editor,
    object: &ObjectData,
    rewrites: &mut FxHashMap<Value, Rewrite>,
) -> Option<Vec<Piece>> {
    let mut slices = object.slices.clone();
    slices.sort_by_key(|slice| slice.start);
    let clusters = clusters(&slices);
    if matches!(clusters[..], [only] if !is_scalar(editor, only)) {
        return None;
    }
    let mut pieces = Vec::new();
    for cluster in clusters {
        if !is_scalar(editor, cluster) {
            pieces.push(keep_in_memory(editor, object, cluster, rewrites));
            continue;
        }
        let scalars = cut(editor, object, cluster);
        for slice in cluster {
            let is_within = |piece: &&Piece| slice.start <= piece.start && piece.end <= slice.end;
            rewrites.insert(
                slice.user,
                Rewrite::Scalar(scalars.iter().filter(is_within).copied().collect()),
            );
        }
        pieces.extend(scalars);
    }
    let has_markers = pieces.len() * object.markers.len() <= MAX_MARKERS;
    for &marker in &object.markers {
        // Where the life of a scalar ends does not matter to SSA form.
        let is_start = matches!(editor.kind(marker), Kind::Intrinsic(Intrinsic::LifetimeStart, _));
        let marked = if has_markers { &pieces[..] } else { &[] };
        let marked = marked.iter().filter(|piece| is_start || piece.ty.is_none());
        rewrites.insert(marker, Rewrite::Marker(marked.map(|piece| piece.alloca).collect()));
    }
    Some(pieces)
}

/// `slices` are sorted by their start.
fn clusters(mut slices: &[Slice]) -> Vec<&[Slice]> {
    let mut found = Vec::new();
    while let Some(first) = slices.first() {
        let mut end = first.end;
        let mut count = 0;
        while let Some(next) = slices.get(count).filter(|next| next.start < end) {
            end = end.max(next.end);
            count += 1;
        }
        found.push(&slices[..count]);
        slices = &slices[count..];
    }
    found
}

fn end_of(cluster: &[Slice]) -> u64 {
    cluster.iter().map(|slice| slice.end).max().expect("a cluster has an access")
}

fn is_scalar(editor: &Editor, cluster: &[Slice]) -> bool {
    let first = cluster[0];
    let has_one_extent =
        cluster.iter().all(|slice| (slice.start, slice.end) == (first.start, first.end));
    if has_one_extent && cluster.iter().all(|slice| slice.ty == first.ty) {
        return first.ty.is_some_and(Type::is_primitive);
    }
    let converts =
        |ty: Type| fills_its_bytes(editor, ty) || ty.int_bits().is_some_and(|bits| bits % 8 == 0);
    let may_cut = end_of(cluster) - first.start <= MAX_CLUSTER_BYTES
        && !editor.types().layout().is_big_endian;
    (has_one_extent || may_cut) && cluster.iter().all(|slice| slice.ty.is_some_and(converts))
}

fn keep_in_memory(
    editor: &mut Editor,
    object: &ObjectData,
    cluster: &[Slice],
    rewrites: &mut FxHashMap<Value, Rewrite>,
) -> Piece {
    // Every access keeps the alignment that it has.
    let start = cluster[0].start / object.align.bytes() * object.align.bytes();
    let end = end_of(cluster);
    let alloca = editor.new_alloca(editor.ty(object.alloca), end - start, object.align);
    for slice in cluster {
        let rewrite = rewrites.entry(slice.user).or_insert(Rewrite::Memory(Vec::new()));
        if let Rewrite::Memory(operands) = rewrite {
            operands.push((slice.position, alloca, slice.start - start));
        }
    }
    Piece { start, end, ty: None, alloca }
}

fn cut(editor: &mut Editor, object: &ObjectData, cluster: &[Slice]) -> Vec<Piece> {
    let mut borders: Vec<u64> = cluster.iter().flat_map(|slice| [slice.start, slice.end]).collect();
    borders.sort_unstable();
    borders.dedup();
    let mut pieces = Vec::new();
    for &[start, end] in borders.array_windows() {
        let exact = cluster.iter().filter(|slice| (slice.start, slice.end) == (start, end));
        let ty = exact.filter_map(|slice| slice.ty).reduce(common_type);
        let ty = ty.unwrap_or(Type::int(8 * (end - start) as u32));
        let alloca = editor.new_typed_alloca(editor.ty(object.alloca), ty, Align::BYTE);
        pieces.push(Piece { start, end, ty: Some(ty), alloca });
    }
    pieces
}

/// Declares each scalar piece as a fragment of the variable.
fn declare_pieces(
    editor: &mut Editor,
    object: &ObjectData,
    pieces: &[Piece],
    declaration: &DebugRecord,
) {
    let (first_bit, bits) =
        match expression_numbers(editor.module, declaration.expression).as_deref() {
            Some([]) => (0, 8 * object.size),
            Some(&[DW_OP_LLVM_FRAGMENT, offset, size]) => (offset, size),
            _ => return,
        };
    for piece in pieces.iter().filter(|piece| piece.ty.is_some() && 8 * piece.end <= bits) {
        let mut record = declaration.clone();
        record.values[0] = DebugValue::Local(piece.alloca);
        let size = 8 * (piece.end - piece.start);
        if size != bits {
            record.expression = editor.module.add_fragment(first_bit + 8 * piece.start, size);
        }
        editor.records.add(piece.alloca, record);
    }
}

fn apply(builder: &mut Builder, instruction: Value, rewrite: &Rewrite) {
    let mut operands = builder.editor.operands(instruction).to_vec();
    let is_load = matches!(builder.editor.kind(instruction), Kind::Load(_));
    let mut result = None;
    match rewrite {
        Rewrite::Scalar(pieces) if is_load => {
            result = Some(load(builder, pieces, builder.editor.ty(instruction)));
        }
        Rewrite::Scalar(pieces) => store(builder, pieces, operands[0]),
        Rewrite::Memory(pointers) => {
            for &(position, alloca, offset) in pointers {
                operands[position] = builder.offset(alloca, offset);
            }
            result = Some(builder.duplicate(instruction, &operands));
        }
        Rewrite::Marker(allocas) => {
            for &alloca in allocas {
                builder.duplicate(instruction, &[alloca]);
            }
        }
    }
    match result {
        Some(value) => builder.editor.replace(instruction, value),
        None => builder.editor.remove(instruction),
    }
}

fn bits_type(builder: &Builder, ty: Type) -> Type {
    Type::int(builder.editor.types().bits(ty) as u32)
}

/// The same bits as another type.
fn convert(builder: &mut Builder, value: Value, ty: Type) -> Value {
    let own = builder.editor.ty(value);
    if own == ty {
        value
    } else if own.is_pointer() {
        let number = builder.cast(CastOp::PtrToInt, bits_type(builder, own), value);
        builder.cast(CastOp::BitCast, ty, number)
    } else if ty.is_pointer() {
        let number = builder.cast(CastOp::BitCast, bits_type(builder, ty), value);
        builder.cast(CastOp::IntToPtr, ty, number)
    } else {
        builder.cast(CastOp::BitCast, ty, value)
    }
}

fn are_lanes(builder: &Builder, pieces: &[Piece], ty: Type) -> bool {
    let lane = builder.editor.types().store_size(ty.scalar());
    ty.is_vector() && pieces.iter().all(|piece| piece.end - piece.start == lane)
}

fn load(builder: &mut Builder, pieces: &[Piece], ty: Type) -> Value {
    let mut values = Vec::new();
    for piece in pieces {
        values.push(builder.load(piece.ty.expect("it is a scalar"), piece.alloca, Align::BYTE));
    }
    if let [only] = values[..] {
        return convert(builder, only, ty);
    }
    if are_lanes(builder, pieces, ty) {
        let mut vector = builder.editor.undef(ty);
        for (value, lane) in values.into_iter().zip(0..) {
            let operands =
                [vector, convert(builder, value, ty.scalar()), builder.int(Type::I32, lane)];
            vector = builder.add(Kind::InsertElement, ty, &operands);
        }
        return vector;
    }
    let wide = bits_type(builder, ty);
    let mut whole = builder.int(wide, 0);
    for (piece, value) in pieces.iter().zip(values) {
        let part = convert(builder, value, bits_type(builder, builder.editor.ty(value)));
        let part = builder.cast(CastOp::ZExt, wide, part);
        let amount = builder.int(wide, 8 * (piece.start - pieces[0].start) as i64);
        let part = builder.add(Kind::Binary(BinaryOp::Shl), wide, &[part, amount]);
        whole = builder.add(Kind::Binary(BinaryOp::Or), wide, &[part, whole]);
    }
    convert(builder, whole, ty)
}

fn store(builder: &mut Builder, pieces: &[Piece], value: Value) {
    let ty = builder.editor.ty(value);
    for (piece, lane) in pieces.iter().zip(0..) {
        let own = piece.ty.expect("it is a scalar");
        let part = if pieces.len() == 1 {
            value
        } else if are_lanes(builder, pieces, ty) {
            let lane = builder.int(Type::I32, lane);
            builder.add(Kind::ExtractElement, ty.scalar(), &[value, lane])
        } else {
            let wide = bits_type(builder, ty);
            let whole = convert(builder, value, wide);
            let amount = builder.int(wide, 8 * (piece.start - pieces[0].start) as i64);
            let shifted = builder.add(Kind::Binary(BinaryOp::LShr), wide, &[whole, amount]);
            builder.cast(CastOp::Trunc, bits_type(builder, own), shifted)
        };
        let part = convert(builder, part, own);
        builder.store(part, piece.alloca, Align::BYTE);
    }
}
