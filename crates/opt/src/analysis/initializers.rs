//! Reads a scalar out of a constant variable. The search goes down its initializer once.

use seldag_ir::{Global, GlobalKind, Kind, Linkage, Module, Type, Value};

use crate::edit::editor::Editor;

/// Whether the definition that this module has is the one that the program will use, or one that
/// means the same.
pub(crate) fn is_definitive(module: &Module, global: Global) -> bool {
    let data = &module.globals[global];
    match data.linkage {
        Linkage::External => {
            data.is_dso_local || module.flag("SemanticInterposition").is_none_or(|flag| flag == 0)
        }
        Linkage::Private | Linkage::Internal | Linkage::AvailableExternally => true,
        Linkage::LinkOnceOdr | Linkage::WeakOdr => true,
        _ => false,
    }
}

/// The initializer of a variable that always holds it.
fn constant_contents(module: &Module, global: Global) -> Option<Value> {
    let data = &module.globals[global];
    let GlobalKind::Variable { initializer, is_constant: true } = data.kind else { return None };
    initializer.filter(|_| is_definitive(module, global) && !data.is_externally_initialized)
}

/// What a load of `ty` gives, `offset` bytes into `global`.
pub(crate) fn read(editor: &mut Editor, global: Global, offset: i64, ty: Type) -> Option<Value> {
    let constants = &editor.module.constants;
    let types = editor.types();
    let size = types.store_size(ty);
    let mut part = constant_contents(editor.module, global)?;
    let mut offset = u64::try_from(offset).ok()?;
    if ty.is_aggregate() || ty.is_vector() {
        return None;
    }
    loop {
        let whole = constants.ty(part);
        if offset + size > types.store_size(whole) {
            return None;
        }
        if whole == ty {
            return Some(editor.body.copy_constant(constants, part));
        }
        match constants.kind(part) {
            Kind::Zero => return Some(editor.body.zero(ty)),
            Kind::Undef => return Some(editor.undef(ty)),
            Kind::Data(bytes) => {
                let bytes = &constants.bytes(bytes)[offset as usize..][..size as usize];
                return from_bytes(editor, bytes, ty);
            }
            Kind::Aggregate if whole.is_aggregate() => {
                let index = member_at(editor, whole, offset);
                offset -= types.member_offset(whole, index);
                part = constants.operand(part, index as usize);
            }
            _ => return None,
        }
    }
}

/// The last member of a struct or an array that starts no later than `offset`.
fn member_at(editor: &Editor, ty: Type, offset: u64) -> u64 {
    let types = editor.types();
    let mut first = 0;
    let mut end = types.member_count(ty);
    while end - first > 1 {
        let middle = first + (end - first) / 2;
        if types.member_offset(ty, middle) <= offset {
            first = middle;
        } else {
            end = middle;
        }
    }
    first
}

/// The scalar that has these bytes in memory.
pub(crate) fn from_bytes(editor: &mut Editor, bytes: &[u8], ty: Type) -> Option<Value> {
    if bytes.iter().all(|&byte| byte == 0) {
        return Some(editor.body.zero(ty));
    }
    let bits = editor.types().bits(ty);
    let is_number = (ty.is_int() || ty.is_float()) && bits == 8 * bytes.len() as u64;
    if !is_number || editor.types().layout().is_big_endian {
        return None;
    }
    Some(editor.body.number(ty, &seldag_base::WideInt::from_le_bytes(bits as u32, bytes)))
}
