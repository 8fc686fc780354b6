//! The `va_list` of System V.
//!
//! ```text
//!  0  offset of the next integer register in the save area
//!  4  offset of the next vector register
//!  8  address of the next argument on the stack
//! 16  address of the save area, which the prologue fills
//! ```

use std::cell::Cell;

use seldag_base::Align;
use seldag_dag::{Assignment, Builder, Condition, I32, I64, Location, Opcode, Part, Place, Value};
use seldag_machine::SlotKind;
use seldag_target::CSavedRegister;

use crate::isa::registers::{self, GENERAL, R10, SAVE_AREA_BYTES, SAVED_INTEGER_BYTES};
use crate::lower::abi;

const NEXT_INTEGER: u32 = 0;
const NEXT_VECTOR: u32 = 4;
pub const NEXT_ON_STACK: u32 = 8;
const SAVE_AREA: u32 = 16;
const LIST_BYTES: u32 = 24;

/// What the named parameters of a function take.
#[derive(Clone, Copy, Default)]
struct Named {
    integers: u8,
    vectors: u8,
    stack_bytes: u32,
}

/// The lists of one function.
#[derive(Default)]
pub struct Lists {
    named: Cell<Named>,
    /// Whether the first half of the `i128` that is being read was in a register.
    is_pair_saved: Cell<Option<Value>>,
}

fn field(b: &Builder, list: Value, offset: u32) -> Place {
    Place::unknown(b.add(list, offset), if offset < NEXT_ON_STACK { 4 } else { 8 })
}

/// Where a list finds its next integer register, or its next vector register.
pub fn saved_register(is_vector: bool) -> CSavedRegister {
    let (counter, size, end) = if is_vector {
        (NEXT_VECTOR, 16, SAVE_AREA_BYTES)
    } else {
        (NEXT_INTEGER, 8, SAVED_INTEGER_BYTES)
    };
    CSavedRegister { area_field: SAVE_AREA.into(), offset_field: counter.into(), size, end }
}

impl Lists {
    pub fn enter(&self, assignment: &Assignment) {
        let mut named = Named { stack_bytes: assignment.stack_bytes, ..Named::default() };
        for &location in &assignment.locations {
            match location {
                Location::Register(R10) | Location::Stack(_) => {}
                Location::Register(register) if registers::class(register) == GENERAL => {
                    named.integers += 1;
                }
                Location::Register(_) => named.vectors += 1,
            }
        }
        self.named.set(named);
    }

    pub fn start(&self, b: &Builder, [mut chain, list]: [Value; 2]) -> Value {
        let Named { integers, vectors, stack_bytes } = self.named.get();
        b.function().frame.first_variadic_register = Some(integers);
        let kind = SlotKind::VariadicRegisters;
        let area = b.function().frame.add_slot(kind, SAVE_AREA_BYTES.into(), Align::of(16));
        let next_vector = SAVED_INTEGER_BYTES + 16 * u32::from(vectors);
        let fields = [
            (NEXT_INTEGER, b.constant(I32, 8 * i64::from(integers))),
            (NEXT_VECTOR, b.constant(I32, next_vector.into())),
            (NEXT_ON_STACK, b.incoming_address(stack_bytes, 0)),
            (SAVE_AREA, b.node(Opcode::FrameIndex(area), I64, &[])),
        ];
        for (offset, value) in fields {
            chain = b.store(chain, value, field(b, list, offset));
        }
        chain
    }

    /// Gives the address of the next unnamed part, and the chain after stepping past it.
    pub fn advance(&self, b: &Builder, chain: Value, list: Value, part: &Part) -> (Value, Value) {
        let CSavedRegister { offset_field, size: step, end, .. } =
            saved_register(abi::takes_vector_register(part));
        let counter = offset_field as u32;
        let (offset, chain) = b.load(chain, I32, field(b, list, counter));
        let (next, chain) = b.load(chain, I64, field(b, list, NEXT_ON_STACK));
        let (area, chain) = b.load(chain, I64, field(b, list, SAVE_AREA));

        let needed = if abi::starts_i128(part) { 16 } else { step };
        let limit = if part.ty.bytes() > step { 0 } else { end - needed + 1 };
        let has_room = || b.compare(Condition::ULt, offset, limit);
        let is_saved = self.is_pair_saved.take().unwrap_or_else(has_room);
        self.is_pair_saved.set(abi::starts_i128(part).then_some(is_saved));

        let (size, align) = abi::stack_extent(part);
        let on_stack = b.round_up(next, align);
        let address = b.select(is_saved, b.add(area, b.zero_extend(offset, I64)), on_stack);
        let offset = b.select(is_saved, b.add(offset, step), offset);
        let next = b.select(is_saved, next, b.add(on_stack, size));
        let chain = b.store(chain, offset, field(b, list, counter));
        (address, b.store(chain, next, field(b, list, NEXT_ON_STACK)))
    }
}

pub fn copy(b: &Builder, [mut chain, to, from]: [Value; 3]) -> Value {
    for offset in (0..LIST_BYTES).step_by(8) {
        let word = |list| Place::unknown(b.add(list, offset), 8);
        let (value, loaded) = b.load(chain, I64, word(from));
        chain = b.store(loaded, value, word(to));
    }
    chain
}
