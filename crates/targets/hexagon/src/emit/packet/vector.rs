//! What is particular to HVX in a packet: its four units, and vectors that are read where they are
//! made.

use seldag_machine::{Properties, Units};

use crate::emit::packet::operation::PacketOp;
use crate::isa::field::FieldSource;
use crate::isa::format::Format;
use crate::isa::kind::OpKind;
use crate::isa::op;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::{self};

/// Whether the operations can all have the units that they need. HVX makes one load and one store
/// at a time, and besides one load of the register z.
pub fn share_units(operations: &[PacketOp], subtarget: Subtarget) -> bool {
    let accesses = |kinds: &[OpKind]| {
        operations.iter().filter(|one| one.row().is_vector() && kinds.contains(&one.kind())).count()
    };
    let loads_z =
        |one: &PacketOp| one.kind() == OpKind::Load && one.row().needs.contains(Features::ZREG);
    let loads = accesses(&[OpKind::Load]);
    (loads <= 1 || operations.iter().filter(|one| loads_z(one)).count() == 1)
        && accesses(&[OpKind::Store, OpKind::NewStore]) <= 1
        && assign(operations, 0, subtarget)
}

/// On v60, an HVX load or store may not share a packet with a branch through a register, which
/// every return is.
pub fn allow_branches(operations: &[PacketOp], subtarget: Subtarget) -> bool {
    let is_access =
        |one: &PacketOp| one.row().is_vector() && one.has(Properties::LOADS | Properties::STORES);
    let is_indirect = |one: &PacketOp| {
        one.kind() == OpKind::JumpRegister || (one.is_branch() && one.kind() == OpKind::Load)
    };
    subtarget.version > 60
        || !operations.iter().any(is_access)
        || !operations.iter().any(is_indirect)
}

/// Searches for a choice of units for each operation, among those that are not `taken`.
fn assign(operations: &[PacketOp], taken: u8, subtarget: Subtarget) -> bool {
    let Some((first, rest)) = operations.split_first() else { return true };
    let mut free =
        first.row().vector_units(subtarget).choices().iter().filter(|&units| units & taken == 0);
    free.any(|units| assign(rest, taken | units, subtarget))
}

/// The two instructions that a pseudo-instruction for a gather stands for.
pub fn as_gather(pseudo: &PacketOp, subtarget: Subtarget) -> Option<[PacketOp; 2]> {
    let name = pseudo.row().name().strip_prefix("PS_vgather")?;
    let store = if subtarget.vector_bytes() == Some(64) {
        op::V6_vS32b_gathered_64B
    } else {
        op::V6_vS32b_gathered
    };
    let address = pseudo.values[pseudo.row().fields().len() - 1];
    let gather = PacketOp { opcode: table::named(&format!("V6_vgather{name}"))?, ..*pseudo };
    Some([
        gather,
        PacketOp { instruction: pseudo.instruction, ..PacketOp::plain(store, &[address]) },
    ])
}

/// The position of the load among `members` that `reader` needs as `.cur`, and that form of it.
///
/// A store that can take the vector as `.new` does so instead, since it then needs no unit.
pub fn current_load(members: &[PacketOp], reader: &PacketOp) -> Option<(usize, PacketOp)> {
    let position = members.iter().position(|member| member.row().current.is_some())?;
    let load = members[position];
    let loaded = load.units(0);
    // A member that reads the register wants its old value, which `.cur` would replace.
    let is_unread = members.iter().all(|member| !member.reads().intersects(loaded));
    if !is_unread || reader.row().new_value.is_some() || !reads_singly(reader, loaded) {
        return None;
    }
    Some((position, PacketOp { opcode: load.row().current?, ..load }))
}

/// Whether `producer` is a `.cur` load, whose `vector` the whole packet may read.
pub fn is_current(producer: &PacketOp, vector: Units) -> bool {
    producer.has(Properties::LOADS)
        && producer.row().template().starts_with("%.cur")
        && producer.units(0) == vector
}

/// Whether `reader` has `vector` as an input of its own, and not as half of a pair.
fn reads_singly(reader: &PacketOp, vector: Units) -> bool {
    reader.row().fields().iter().enumerate().any(|(at, field)| {
        field.format == Format::Vector
            && matches!(field.source, FieldSource::Use(_))
            && reader.units(at) == vector
    })
}
