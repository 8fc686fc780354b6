//! Takes a pointer apart into a base and a constant offset, and finds its object. Each search is
//! bounded.

use seldag_base::Align;
use seldag_ir::{AddressStep, Body, GlobalKind, Intrinsic, Kind, Linkage, Type, Types};
use seldag_ir::{ParameterFlags, Value, Values};

use crate::edit::editor::Editor;

/// How many steps of arithmetic are followed.
const MAX_STEPS: usize = 12;

/// Below this, sums of a few offsets and sizes cannot wrap, even with 32-bit addresses.
pub(crate) const MAX_OFFSET: i64 = 1 << 28;
/// The same for shorter addresses.
const MAX_SHORT_OFFSET: i64 = 1 << 12;

/// Whether an offset is safe from wrapping for pointers of this type.
fn is_near(types: &Types, pointer: Type, offset: i64) -> bool {
    (-MAX_SHORT_OFFSET..MAX_SHORT_OFFSET).contains(&offset)
        || ((-MAX_OFFSET..MAX_OFFSET).contains(&offset) && types.bits(pointer) >= 32)
}

/// What a scalar `getelementptr` adds, if that is a small constant.
pub(crate) fn constant_offset(values: &Values, types: &Types, address: Value) -> Option<i64> {
    let Kind::GetElementPtr(element) = values.kind(address) else { return None };
    let ty = values.ty(address);
    if !ty.is_pointer() {
        return None;
    }
    let mut offset: i64 = 0;
    if element == Type::I8 && values.operands(address).len() == 2 {
        offset = values.as_i64(values.operand(address, 1))?;
    } else {
        for step in values.address_steps(types, address) {
            offset = offset.checked_add(match step {
                AddressStep::Field { offset } => offset.try_into().ok()?,
                AddressStep::Element { index, stride } => {
                    values.as_i64(index)?.checked_mul(stride.try_into().ok()?)?
                }
            })?;
        }
    }
    if is_near(types, ty, offset) { Some(offset) } else { None }
}

/// A pointer as another and a constant offset.
pub(crate) fn split(editor: &Editor, pointer: Value) -> (Value, i64) {
    let mut base = editor.resolve(pointer);
    let mut offset = 0;
    for _ in 0..MAX_STEPS {
        let Some(step) = constant_offset(editor, editor.types(), base) else { break };
        if !is_near(editor.types(), editor.ty(base), offset + step) {
            break;
        }
        offset += step;
        base = editor.input(base, 0);
    }
    (base, offset)
}

/// The pointer that this one is based on, through arithmetic alone. Nothing, if that is too far.
pub(crate) fn object(editor: &Editor, mut pointer: Value) -> Option<Value> {
    for _ in 0..MAX_STEPS {
        match editor.kind(pointer) {
            Kind::GetElementPtr(_) | Kind::Intrinsic(Intrinsic::ThreadLocalAddress, _) => {
                pointer = editor.input(pointer, 0);
            }
            _ => return Some(pointer),
        }
    }
    None
}

/// The size and alignment of an `alloca` that is made once, when the function starts.
pub(crate) fn fixed_object(body: &Body, types: &Types, value: Value) -> Option<(u64, Align)> {
    let Kind::Alloca { element, align } = body.kind(value) else { return None };
    let size = types.size(element).checked_mul(body.as_u64(body.operand(value, 0))?)?;
    if body.block_of(value) == Some(Body::ENTRY) { Some((size, align)) } else { None }
}

/// The size and alignment of a variable that is certain to exist as this module declares it.
pub(crate) fn global_object(editor: &Editor, value: Value) -> Option<(u64, Align)> {
    let data = &editor.module.globals[editor.as_global(value)?];
    let may_differ = matches!(
        data.linkage,
        Linkage::ExternWeak | Linkage::Weak | Linkage::LinkOnce | Linkage::Common
    );
    let is_known = matches!(data.kind, GlobalKind::Variable { .. })
        && !may_differ
        && data.thread_local.is_none()
        && editor.types().is_sized(data.value_type);
    if is_known {
        Some((editor.types().size(data.value_type), data.align.unwrap_or(Align::BYTE)))
    } else {
        None
    }
}

/// Whether a load of `size` bytes with this alignment is safe anywhere in the function.
pub(crate) fn is_always_readable(editor: &Editor, pointer: Value, size: u64, align: Align) -> bool {
    let (base, offset) = split(editor, pointer);
    let extent = match editor.kind(base) {
        Kind::Parameter(position) => {
            let stated = editor.function().parameters[position as usize];
            // The function may free what others point to, but not what it cannot write.
            let lasts = stated.flags.contains(ParameterFlags::NO_ALIAS | ParameterFlags::READ_ONLY);
            if lasts {
                Some((stated.dereferenceable.into(), stated.align.unwrap_or(Align::BYTE)))
            } else {
                None
            }
        }
        _ => fixed_object(editor, editor.types(), base).or_else(|| global_object(editor, base)),
    };
    extent.is_some_and(|(whole, known)| {
        offset >= 0 && offset as u64 + size <= whole && known.at_offset(offset) >= align
    })
}
