//! The types that IR spells `target(...)`.

use super::check::FOREIGN;
use super::table::Types;
use super::ty::Type;

/// The struct that stands for `target(name, types, numbers)`. The one such type that is known is a
/// tuple of scalable vectors, in which each field fills whole registers.
pub(crate) fn target_type(
    types: &Types,
    name: &[u8],
    members: &[Type],
    numbers: &[u64],
) -> Result<Type, String> {
    match (name, members, numbers) {
        (b"riscv.vector.tuple", &[field], &[count @ 2..=8])
            if field.is_scalable() && field.scalar() == Type::I8 =>
        {
            let name = format!("riscv.vector.tuple.nxv{}i8x{count}", field.lanes());
            let field = Type::scalable_vector(Type::I8, field.lanes().max(8));
            Ok(types.structure(&vec![field; count as usize], false, Some(name.as_bytes())))
        }
        _ => Err(FOREIGN.into()),
    }
}
