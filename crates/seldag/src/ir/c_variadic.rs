//! Reads the arguments that match the `...` of a function that C calls.
//!
//! IR's `va_arg` knows only scalars. For a struct that an ABI keeps together, the code follows the
//! fields of the `va_list` itself. It chooses with `select`, so that it needs no new blocks.

use seldag_ir::{BinaryOp, CastOp, IntPredicate, Type};
use seldag_target::{CListPlace, CPassing, CSavedRegister, CVariadic};

use super::build::Builder;
use super::c_calls::promoted;
use super::c_prototypes::{CSignature, CType};
use super::c_signatures::{PassedValue, piece_type};
use super::handles::Value;
use super::module::Result;

/// The `...` of a function that C calls.
impl Builder<'_> {
    /// Starts on the arguments that match this function's `...`, and gives the address of the
    /// `va_list`.
    pub fn c_va_start(&mut self) -> Result<Value> {
        if !self.module.ir.types.signature(self.module.global_type(self.function())).is_variadic {
            return Err(self.error("the function has no `...`"));
        }
        self.check_open()?;
        let words = self.module.c_convention()?.data_model().va_list_words;
        let list = self.stack_slot(self.module.array_type(Type::PTR, words)?)?;
        let signature = self.module.function_type(Type::VOID, &[Type::PTR])?;
        let start = self.module.function_or_add("llvm.va_start.p0", signature)?;
        self.call(start, &[list])?;
        Ok(list)
    }

    /// The next of those arguments. A struct or a union is the address of a copy, which lasts until
    /// this code runs again.
    pub fn c_va_arg(&mut self, c_type: &CType, list: Value) -> Result<Value> {
        let signature = CSignature::variadic(CType::Void, []);
        let lowered = self.module.lower_signature(&signature, &[promoted(c_type)]);
        let passed = &lowered.map_err(|error| self.blame(error))?.arguments[0];
        self.check_open()?;
        self.check_operand((list, Type::PTR))?;
        if passed.placed.is_scalar() {
            let value = self.read_operands(passed, list)?;
            return match self.module.c_type(c_type)? {
                ty if ty == passed.placed.ty => Ok(value),
                Type::F32 => self.cast(CastOp::FPTrunc, value, Type::F32),
                ty => self.cast(CastOp::Trunc, value, ty),
            };
        }
        match self.module.c_convention()?.find_variadic(&passed.placed.layout) {
            CVariadic::ByOperands => self.read_operands(passed, list),
            CVariadic::InList(place) => self.read_from_list(passed, &place, list),
            CVariadic::Unknown => {
                Err(self.error(format!("with this ABI, a `va_list` cannot find {c_type:?}")))
            }
        }
    }

    fn read_operands(&mut self, passed: &PassedValue, list: Value) -> Result<Value> {
        let int_bits = self.module.c_convention()?.data_model().int_bits;
        let mut values = Vec::new();
        for (mut ty, _) in passed.operands() {
            // A struct of one byte takes as much room as an `int`.
            if let Some(bits) = ty.int_bits() {
                ty = Type::int(bits.max(int_bits));
            }
            values.push(self.va_arg(ty, list)?);
        }
        let value = self.receive(passed, &mut values.into_iter())?;
        // A `va_copy` may read the caller's copy again, so it must not be written.
        if passed.passing == CPassing::ByReference && !passed.placed.is_scalar() {
            return self.copy_of(&passed.placed, value, 1);
        }
        Ok(value)
    }

    fn read_from_list(
        &mut self,
        passed: &PassedValue,
        place: &CListPlace,
        list: Value,
    ) -> Result<Value> {
        let stack_field = self.byte_address(list, place.stack_field)?;
        let next = self.load(Type::PTR, stack_field)?;
        let on_stack = self.round_up(next, place.align)?;
        let after = self.byte_address(on_stack, place.size)?;
        let CPassing::Pieces(pieces) = &passed.passing else {
            self.store(after, stack_field)?;
            return self.copy_of(&passed.placed, on_stack, 1);
        };

        let is_saved = self.are_left(&place.registers, list)?;
        let next = self.select(is_saved, next, after)?;
        self.store(next, stack_field)?;
        let mut values = Vec::new();
        for (&(offset, scalar), &register) in pieces.iter().zip(&place.registers) {
            let saved = self.take_register_if(is_saved, register, list)?;
            let otherwise = self.byte_address(on_stack, offset)?;
            let address = self.select(is_saved, saved, otherwise)?;
            values.push(self.load(piece_type(scalar), address)?);
        }
        self.receive(passed, &mut values.into_iter())
    }

    /// Whether the list still has all of `registers`.
    fn are_left(&mut self, registers: &[CSavedRegister], list: Value) -> Result<Value> {
        let mut are_left = self.integer(Type::I1, 1)?;
        for register in registers {
            let class = registers.iter().filter(|it| it.offset_field == register.offset_field);
            let needed: u32 = class.map(|it| it.size).sum();
            let field = self.byte_address(list, register.offset_field)?;
            let offset = self.load(Type::I32, field)?;
            let last = self.integer(Type::I32, (register.end - needed).into())?;
            let fits = self.compare(IntPredicate::Ule, offset, last)?;
            are_left = self.binary(BinaryOp::And, are_left, fits)?;
        }
        Ok(are_left)
    }

    /// The address of the next saved register. If `is_taken`, the list steps past it.
    fn take_register_if(
        &mut self,
        is_taken: Value,
        register: CSavedRegister,
        list: Value,
    ) -> Result<Value> {
        let field = self.byte_address(list, register.offset_field)?;
        let offset = self.load(Type::I32, field)?;
        let size = self.integer(Type::I32, register.size.into())?;
        let after = self.binary(BinaryOp::Add, offset, size)?;
        let next = self.select(is_taken, after, offset)?;
        self.store(next, field)?;
        let area_field = self.byte_address(list, register.area_field)?;
        let area = self.load(Type::PTR, area_field)?;
        self.element_address(Type::I8, area, &[offset])
    }

    fn round_up(&mut self, address: Value, align: u64) -> Result<Value> {
        let word = self.module.size_type();
        let number = self.cast(CastOp::PtrToInt, address, word)?;
        let zero = self.integer(word, 0)?;
        let negated = self.binary(BinaryOp::Sub, zero, number)?;
        let mask = self.integer(word, align.cast_signed() - 1)?;
        let padding = self.binary(BinaryOp::And, negated, mask)?;
        self.element_address(Type::I8, address, &[padding])
    }
}
