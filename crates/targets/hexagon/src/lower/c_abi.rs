//! How C's types are passed. An aggregate of up to 8 bytes travels as an integer, in a register or
//! an aligned pair, and a larger one on the stack.

use seldag_target::{
    CConvention, CDataModel, CLayout, CListPlace, CPassing, CPlan, CScalar, CShape, CVariadic,
};

use crate::isa::subtarget::Environment;

const ARGUMENT_REGISTERS: u64 = 6;

pub struct HexagonConvention {
    pub environment: Environment,
}

impl CConvention for HexagonConvention {
    fn data_model(&self) -> CDataModel {
        CDataModel {
            name: if self.is_musl() { "musl" } else { "elf" }.into(),
            is_char_signed: false,
            int_bits: 32,
            long_bits: 32,
            long_double_bits: 64,
            has_int128: false,
            va_list_words: if self.is_musl() { 3 } else { 1 },
        }
    }

    fn classify(&self, result: Option<&CLayout>, arguments: &[CLayout], named: usize) -> CPlan {
        let result = result.map(|layout| match layout.shape {
            CShape::Scalar(scalar) => CPassing::extended_to(32, scalar),
            _ if layout.size <= 8 => as_integer(layout),
            _ => CPassing::ByReference,
        });
        // clang does not count the register of a result's address, so we must not either.
        let mut free = ARGUMENT_REGISTERS;
        let mut passings = Vec::new();
        for (position, layout) in arguments.iter().enumerate() {
            let has_register = layout.size <= 8 && take_registers(&mut free, layout.size);
            passings.push(match layout.shape {
                CShape::Scalar(scalar) => CPassing::extended_to(32, scalar),
                // That is where musl's `va_arg` looks, even when the registers have run out.
                _ if self.is_musl() && position >= named && layout.size <= 8 => as_integer(layout),
                // On the stack, an integer would have more alignment than a looser aggregate.
                _ if has_register || layout.size == layout.align => as_integer(layout),
                _ => CPassing::OnStack(layout.align),
            });
        }
        CPlan { result, arguments: passings }
    }

    fn find_variadic(&self, &CLayout { size, align, .. }: &CLayout) -> CVariadic {
        if size > 8 {
            // musl's list starts with two pointers into the saved registers.
            let stack_field = if self.is_musl() { 8 } else { 0 };
            CVariadic::InList(CListPlace { stack_field, align, size, registers: Vec::new() })
        } else if self.is_musl() || size == align {
            CVariadic::ByOperands
        } else {
            // It is an integer or a `byval`, by a count of registers that the list does not keep.
            CVariadic::Unknown
        }
    }
}

impl HexagonConvention {
    fn is_musl(&self) -> bool {
        self.environment == Environment::LinuxMusl
    }
}

fn as_integer(layout: &CLayout) -> CPassing {
    let bits = 8 * layout.size.next_power_of_two() as u32;
    CPassing::Pieces(vec![(0, CScalar::Unsigned(bits))])
}

/// A pair starts at an even register, and one that it skips stays unused.
fn take_registers(free: &mut u64, size: u64) -> bool {
    let needed = size.div_ceil(4);
    *free -= *free % needed;
    let fits = *free >= needed;
    *free = free.saturating_sub(needed);
    fits
}
