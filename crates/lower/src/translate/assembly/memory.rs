//! The address of a memory operand, on a target whose assembly can name more than a register there.
//! A local or a global variable then needs no register, of which a template may leave none.

use seldag_dag::{AssemblyOperand, Builder, Opcode, Value};
use seldag_object::{Address, Modifier};

/// It leaves room for the place of a slot in its frame, or of a symbol in its program.
const MAX_DISPLACEMENT: u64 = 1 << 20;

/// The two operands whose sum is `address`.
pub fn base_and_displacement(b: &Builder, address: Value) -> [(Value, AssemblyOperand); 2] {
    let is_near = |offset: &i64| offset.unsigned_abs() < MAX_DISPLACEMENT;
    let number =
        |offset| (b.constant(b.pointer_type(), offset), AssemblyOperand::Immediate(offset));
    let (base, offset) = match b.opcode(address) {
        Opcode::Add if let Some(offset) = b.constant_of(b.operand(address, 1)).filter(is_near) => {
            (b.operand(address, 0), offset)
        }
        _ => (address, 0),
    };
    if let Opcode::GlobalAddress(id, own_offset) = b.opcode(base) {
        let global = b.function().addresses[id].clone();
        let offset = global.offset + i64::from(own_offset) + offset;
        if matches!(global.modifier, Modifier::None | Modifier::PcRelative) && is_near(&offset) {
            let symbol = b.target_address(Address { offset, ..global.symbol.into() });
            return [(symbol, AssemblyOperand::Symbol), number(0)];
        }
    }
    [(base, AssemblyOperand::Base), number(offset)]
}
