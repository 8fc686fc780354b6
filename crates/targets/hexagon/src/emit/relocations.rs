//! Chooses the relocations for an operand that is an address.

use seldag_object::Modifier;

use crate::emit::packet::operation::PacketOp;
use crate::isa::format::Format;
use crate::isa::op;
use crate::isa::relocation::*;

/// Whether the linker can fill the linked field of `operation`.
pub fn is_linkable(operation: &PacketOp, modifier: Modifier) -> bool {
    operation
        .linked_field()
        .is_some_and(|field| relocations(operation, field, modifier, false).is_some())
}

/// The relocations of the extender, if there is one, and of the instruction, for the field at
/// position `field`. `None` if the ABI has none for this modifier there.
pub fn relocations(
    operation: &PacketOp,
    field: usize,
    modifier: Modifier,
    is_in_duplex: bool,
) -> Option<[Option<u8>; 2]> {
    let row = operation.row();
    let format = row.fields()[field].format;
    if !operation.is_extended {
        let kind = match (modifier, format) {
            (Modifier::GpRelative, Format::Unsigned { scale }) => R_HEX_GPREL16_0 + scale,
            (Modifier::None, _) if operation.opcode == op::A2_tfril => R_HEX_LO16,
            (Modifier::None, _) if operation.opcode == op::A2_tfrih => R_HEX_HI16,
            // A jump that compares a register with zero takes no extender.
            (Modifier::None, Format::Target) if row.extendable.is_none() => R_HEX_B13_PCREL,
            _ if row.extendable?.relocation != R_HEX_B22_PCREL_X => return None,
            // The linker sends a plain branch through the procedure linkage table when it has to.
            (Modifier::None | Modifier::PcRelative | Modifier::Plt, _) => R_HEX_B22_PCREL,
            (Modifier::GeneralDynamicCall, _) => R_HEX_GD_PLT_B22_PCREL,
            _ => return None,
        };
        return Some([None, Some(kind)]);
    }
    let low = if is_in_duplex { R_HEX_6_X } else { row.extendable?.relocation };
    let kinds = match (modifier, low) {
        (Modifier::None | Modifier::PcRelative | Modifier::Plt, _) if format == Format::Target => {
            [R_HEX_B32_PCREL_X, low]
        }
        (Modifier::GeneralDynamicCall, R_HEX_B22_PCREL_X) => {
            [R_HEX_GD_PLT_B32_PCREL_X, R_HEX_GD_PLT_B22_PCREL_X]
        }
        (Modifier::None, _) if operation.opcode != op::C4_addipc => [R_HEX_32_6_X, low],
        (Modifier::PcRelative, _) if operation.opcode == op::C4_addipc => {
            [R_HEX_B32_PCREL_X, R_HEX_6_PCREL_X]
        }
        (Modifier::Got, R_HEX_16_X) => [R_HEX_GOT_32_6_X, R_HEX_GOT_16_X],
        (Modifier::Got, R_HEX_11_X) => [R_HEX_GOT_32_6_X, R_HEX_GOT_11_X],
        (Modifier::ThreadOffset, R_HEX_16_X) => [R_HEX_TPREL_32_6_X, R_HEX_TPREL_16_X],
        (Modifier::ThreadOffset, R_HEX_11_X) => [R_HEX_TPREL_32_6_X, R_HEX_TPREL_11_X],
        (Modifier::InitialExec, R_HEX_16_X) => [R_HEX_IE_32_6_X, R_HEX_IE_16_X],
        (Modifier::InitialExecGot, R_HEX_16_X) => [R_HEX_IE_GOT_32_6_X, R_HEX_IE_GOT_16_X],
        (Modifier::InitialExecGot, R_HEX_11_X) => [R_HEX_IE_GOT_32_6_X, R_HEX_IE_GOT_11_X],
        (Modifier::GeneralDynamicGot, R_HEX_16_X) => [R_HEX_GD_GOT_32_6_X, R_HEX_GD_GOT_16_X],
        (Modifier::GeneralDynamicGot, R_HEX_11_X) => [R_HEX_GD_GOT_32_6_X, R_HEX_GD_GOT_11_X],
        _ => return None,
    };
    Some(kinds.map(Some))
}
