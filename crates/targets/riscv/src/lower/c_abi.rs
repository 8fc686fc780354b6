//! How C's types are passed, by the integer and hardware floating-point conventions of the psABI.
//!
//! A struct of one or two scalars, of which one is a float, takes a register for each if they are
//! free. Any other aggregate of up to two words travels as words, and a larger one by reference.

use seldag_target::{
    CConvention, CDataModel, CLayout, CPassing, CPlan, CScalar, CShape, CVariadic,
};

use crate::isa::registers::ARGUMENT_COUNT;
use crate::isa::subtarget::{Features, Subtarget};

/// The argument registers that are still free.
struct FreeRegisters {
    integers: u64,
    floats: u64,
}

impl CConvention for Subtarget {
    fn data_model(&self) -> CDataModel {
        let stem = if self.is_64_bit() { "lp64" } else { "ilp32" };
        let suffix = match self.float_argument_bytes {
            _ if self.has(Features::EMBEDDED_ABI) => "e",
            4 => "f",
            8 => "d",
            _ => "",
        };
        CDataModel {
            name: format!("{stem}{suffix}"),
            is_char_signed: false,
            int_bits: 32,
            long_bits: self.word_bits(),
            long_double_bits: 128,
            has_int128: self.is_64_bit(),
            va_list_words: 1,
        }
    }

    fn classify(&self, result: Option<&CLayout>, arguments: &[CLayout], named: usize) -> CPlan {
        // A result travels as a first argument would.
        let result =
            result.map(|layout| self.pass(layout, &mut FreeRegisters { integers: 2, floats: 2 }));
        let hidden = u64::from(result == Some(CPassing::ByReference));
        let mut free = FreeRegisters {
            integers: u64::from(self.argument_count()) - hidden,
            floats: ARGUMENT_COUNT.into(),
        };
        let mut passings = Vec::new();
        for (position, layout) in arguments.iter().enumerate() {
            // What matches a `...` follows the integer convention.
            if position == named {
                free.floats = 0;
            }
            passings.push(self.pass(layout, &mut free));
        }
        CPlan { result, arguments: passings }
    }

    fn find_variadic(&self, _: &CLayout) -> CVariadic {
        CVariadic::ByOperands
    }
}

impl Subtarget {
    fn word_bits(self) -> u32 {
        if self.is_64_bit() { 64 } else { 32 }
    }

    fn pass(self, layout: &CLayout, free: &mut FreeRegisters) -> CPassing {
        if let Some(passing) = self.pass_in_float_registers(layout, free) {
            return passing;
        }
        let bits = self.word_bits();
        let word_bytes = u64::from(bits / 8);
        let words = layout.size.div_ceil(word_bytes);
        free.integers = free.integers.saturating_sub(if words == 2 { 2 } else { 1 });
        match layout.shape {
            _ if words > 2 => CPassing::ByReference,
            // On RV64 a register holds 32 bits sign-extended, whatever their type.
            CShape::Scalar(CScalar::Unsigned(32)) if bits == 64 => CPassing::SignExtended,
            CShape::Scalar(scalar) => CPassing::extended_to(bits, scalar),
            // As one integer it keeps its alignment, on the stack and after a `...`.
            _ if layout.align == 2 * word_bytes => {
                CPassing::Pieces(vec![(0, CScalar::Unsigned(2 * bits))])
            }
            _ => {
                let pieces = (0..words).map(|word| (word * word_bytes, CScalar::Unsigned(bits)));
                CPassing::Pieces(pieces.collect())
            }
        }
    }

    fn pass_in_float_registers(
        self,
        layout: &CLayout,
        free: &mut FreeRegisters,
    ) -> Option<CPassing> {
        let mut scalars = Vec::new();
        self.flatten(layout, 0, &mut scalars)?;
        let is_float = |(_, scalar): &&(u64, CScalar)| matches!(scalar, CScalar::Float(_));
        let floats = scalars.iter().filter(is_float).count() as u64;
        let integers = scalars.len() as u64 - floats;
        if floats == 0 || floats > free.floats || integers > free.integers {
            return None;
        }
        free.floats -= floats;
        free.integers -= integers;
        Some(match layout.shape {
            CShape::Scalar(_) => CPassing::Plain,
            _ => CPassing::Pieces(scalars),
        })
    }

    /// Lists the scalars of a struct, if there are at most two and each suits a register.
    fn flatten(self, layout: &CLayout, offset: u64, found: &mut Vec<(u64, CScalar)>) -> Option<()> {
        match &layout.shape {
            &CShape::Scalar(scalar) => {
                let suits = match scalar {
                    CScalar::Float(bits) => bits <= 8 * self.float_argument_bytes,
                    CScalar::Signed(bits) | CScalar::Unsigned(bits) => bits <= self.word_bits(),
                    CScalar::Bool => true,
                    // The psABI speaks of integers, and compilers take it at its word.
                    CScalar::Pointer => false,
                };
                if !suits || found.len() == 2 {
                    return None;
                }
                found.push((offset, scalar));
            }
            CShape::Array(element, length) => {
                for index in 0..*length {
                    self.flatten(element, offset + index * element.size, found)?;
                }
            }
            CShape::Struct(fields) => {
                for (at, field) in fields {
                    self.flatten(field, offset + at, found)?;
                }
            }
            CShape::Union(_) => return None,
        }
        Some(())
    }
}
