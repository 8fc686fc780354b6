//! Selects the nodes that name their instruction, which intrinsics and HVX's lowering make.

use seldag_dag::{Opcode, Selected, Selector, Value};
use seldag_machine::{Opcode as MachineOpcode, Operand};
use smallvec::SmallVec;

use crate::isa::format::Format;
use crate::isa::op;
use crate::isa::registers::{CS0, LOW_WORD, M0};
use crate::isa::table::{self, TABLES};

pub(crate) fn select(s: &Selector, node: Value) -> Option<Selected> {
    let result = match s.opcode(node) {
        Opcode::Instruction(row) => emit(s, row, &s.operand_list(node)),
        Opcode::Effect(row, _) => emit(s, row, &s.operand_list(node)[1..]),
        _ => return None,
    };
    Some(s.fire("instruction.*", result))
}

/// Emits `opcode` with a value for each of its uses. After those of a circular access may come its
/// buffer's start.
pub(crate) fn emit(s: &Selector, opcode: MachineOpcode, mut values: &[Value]) -> Operand {
    let row = table::row(opcode);
    if let [rest @ .., start] = values
        && row.template().contains(":circ")
        && values.len() > table::use_formats(opcode).len()
    {
        s.copy_to(CS0, s.register(*start));
        values = rest;
    }
    let format = |position| row.use_field(position).map(|field| field.format);
    let mut operands = SmallVec::<[Operand; 5]>::new();
    // A base and its offset are taken together, so a trip may add two operands.
    while let Some(&value) = values.get(operands.len()) {
        let position = operands.len();
        let number =
            |position: usize| s.constant_of(values[position]).expect("an immediate is a constant");
        match format(position) {
            Some(Format::Word)
                if row.has_offset
                    && matches!(format(position + 1), Some(Format::Signed { .. })) =>
            {
                let fits = |offset| table::fits(opcode, position + 1, offset);
                operands.extend(base_and_offset(s, value, number(position + 1), fits));
            }
            Some(Format::Signed { .. } | Format::Unsigned { .. } | Format::Extended) => {
                operands.push(s.argument(number(position)))
            }
            Some(Format::LowWord) => operands.push(in_low_word(s, value)),
            Some(Format::Modifier) => operands.push(s.copy_to(M0, s.register(value))),
            _ => operands.push(s.register(value)),
        }
    }
    debug_assert!(
        TABLES.describe(opcode).ties.iter().all(|tie| usize::from(tie.1) < operands.len())
    );
    s.apply(opcode, &operands)
}

/// A copy of `value` in one of r0 to r7.
fn in_low_word(s: &Selector, value: Value) -> Operand {
    let word = match s.constant_of(value) {
        Some(number) => s.apply(op::A2_tfrsi, &[s.argument(number)]),
        None => s.apply(op::A2_tfr, &[s.register(value)]),
    };
    s.function().classes[word.virtual_register().expect("a result is virtual")] = LOW_WORD;
    word
}

/// The operands that reach `offset` bytes past `address`, for an access that takes no extender.
pub(crate) fn base_and_offset(
    s: &Selector,
    address: Value,
    offset: i64,
    fits: impl Fn(i64) -> bool,
) -> [Operand; 2] {
    let sum = s.definition(address);
    let (base, total) = match s.opcode(sum) {
        Opcode::Add if let Some(added) = s.constant_of(s.operand(sum, 1)) => {
            (s.operand(sum, 0), added + offset)
        }
        _ => (address, offset),
    };
    match s.opcode(base) {
        Opcode::FrameIndex(slot) => [Operand::Slot(slot), s.argument(total)],
        _ if fits(total) => [s.register(base), s.argument(total)],
        _ => [s.register(address), s.argument(offset)],
    }
}
