//! The code on both sides of a call that follows the C ABI.
//!
//! A scalar is its value. A struct or a union is **its address**: the builder reads an argument
//! from there, and gives a result or a parameter as the address of a copy in the frame.

use seldag_base::Align;
use seldag_ir::{CastOp, Type};
use seldag_target::{CPassing, CScalar};

use super::build::Builder;
use super::c_prototypes::{CSignature, CType};
use super::c_signatures::{PassedValue, piece_type};
use super::c_types::PlacedType;
use super::handles::{Global, Value};
use super::memory::Access;
use super::module::Result;

/// Calls of C.
impl Builder<'_> {
    /// Calls a function of [`add_c_function`](super::Module::add_c_function).
    ///
    /// A scalar argument has the type that [`c_type`](super::Module::c_type) gives. A struct or a
    /// union is its address, or a value of that type. Such a result is the address of a copy, which
    /// lasts until this call runs again.
    pub fn call_c(&mut self, function: Global, arguments: &[Value]) -> Result<Value> {
        self.call_c_variadic(function, arguments, &[])
    }

    /// The same, with arguments for the function's `...`. They are promoted as in C.
    pub fn call_c_variadic(
        &mut self,
        function: Global,
        arguments: &[Value],
        extra: &[(CType, Value)],
    ) -> Result<Value> {
        let signature = self.module.c_signature(function).map_err(|error| self.blame(error))?;
        let callee = self.address(function);
        self.call_c_indirect(&signature, callee, arguments, extra)
    }

    /// The same through a pointer.
    pub fn call_c_indirect(
        &mut self,
        signature: &CSignature,
        callee: Value,
        arguments: &[Value],
        extra: &[(CType, Value)],
    ) -> Result<Value> {
        let expected = signature.parameters.len();
        if arguments.len() != expected || !(signature.is_variadic || extra.is_empty()) {
            let given = arguments.len() + if signature.is_variadic { 0 } else { extra.len() };
            return Err(self.error(format!("the function names {expected} arguments, not {given}")));
        }
        let promoted: Vec<_> = extra.iter().map(|(c_type, _)| promoted(c_type)).collect();
        let lowered =
            self.module.lower_signature(signature, &promoted).map_err(|error| self.blame(error))?;
        // All the checks come first, so that a failure leaves nothing behind.
        self.check_open()?;
        self.check_operand(self.as_pointer(callee))?;
        for (passed, &argument) in lowered.arguments.iter().zip(arguments) {
            self.check_c_value(&passed.placed, argument)?;
        }
        for (c_type, argument) in extra {
            self.check_c_value(&self.module.place(c_type, 0)?, *argument)?;
        }

        let mut values = arguments.to_vec();
        for (c_type, argument) in extra {
            values.push(self.promote(c_type, *argument)?);
        }
        let mut operands = Vec::new();
        if let Some(PassedValue { placed, passing: CPassing::ByReference }) = &lowered.result {
            operands.push(self.stack_slot(placed.ty)?);
        }
        for (passed, value) in lowered.arguments.iter().zip(values) {
            operands.extend(self.send(passed, value)?);
        }
        let call = self.create_call(lowered.function_type, callee, &operands)?;
        let site = self.module.call_site_mut(call)?;
        site.result = site.result.union(lowered.result_attributes);
        for (stated, &attributes) in site.arguments.iter_mut().zip(&lowered.attributes) {
            *stated = attributes.union(*stated);
        }
        self.insert_call(call)?;

        let Some(result) = &lowered.result else { return Ok(call) };
        let mut pieces = Vec::new();
        match &result.passing {
            CPassing::ByReference => pieces.push(operands[0]),
            CPassing::Pieces(several) if several.len() > 1 => {
                for index in 0..several.len() {
                    pieces.push(self.extract_value(call, index as u32)?);
                }
            }
            _ => pieces.push(call),
        }
        self.receive(result, &mut pieces.into_iter())
    }

    fn promote(&mut self, c_type: &CType, value: Value) -> Result<Value> {
        let to = self.module.c_type(&promoted(c_type))?;
        if promoted(c_type) == *c_type || to == self.module.ty(value) {
            return Ok(value);
        }
        let op = match self.module.c_scalar(c_type)? {
            CScalar::Float(_) => CastOp::FPExt,
            CScalar::Signed(_) => CastOp::SExt,
            _ => CastOp::ZExt,
        };
        self.cast(op, value, to)
    }
}

/// Functions that C calls.
impl Builder<'_> {
    /// The parameters of this function, which [`add_c_function`](super::Module::add_c_function) has
    /// declared. A struct or a union is the address of the function's own copy.
    pub fn c_parameters(&mut self) -> Result<Vec<Value>> {
        let function = self.function();
        let signature = self.module.c_signature(function)?;
        let lowered = self.module.lower_signature(&signature, &[])?;
        let mut incoming = self.module.parameters(function).into_iter();
        if lowered.result.is_some_and(|result| result.passing == CPassing::ByReference) {
            incoming.next();
        }
        let mut parameters = Vec::new();
        for passed in &lowered.arguments {
            parameters.push(self.receive(passed, &mut incoming)?);
        }
        Ok(parameters)
    }

    /// Ends the block by returning from such a function. The value is given as an argument is.
    pub fn c_return(&mut self, value: Option<Value>) -> Result<Value> {
        let function = self.function();
        let signature = self.module.c_signature(function)?;
        let lowered = self.module.lower_signature(&signature, &[])?;
        let (result, value) = match (&lowered.result, value) {
            (None, None) => return self.ret(None),
            (Some(result), Some(value)) => (result, value),
            (None, Some(_)) => return Err(self.error("the function returns `void`")),
            (Some(_), None) => return Err(self.error("the function must return a value")),
        };
        self.check_open()?;
        self.check_c_value(&result.placed, value)?;
        if result.passing == CPassing::ByReference {
            self.write_to(&result.placed, value, self.module.parameters(function)[0])?;
            return self.ret(None);
        }
        let pieces = self.send(result, value)?;
        if let [only] = pieces[..] {
            return self.ret(Some(only));
        }
        let mut all = self.poison(self.module.signature_of(lowered.function_type)?.0)?;
        for (index, piece) in (0..).zip(pieces) {
            all = self.insert_value(all, piece, index)?;
        }
        self.ret(Some(all))
    }
}

impl Builder<'_> {
    fn check_c_value(&self, placed: &PlacedType, value: Value) -> Result {
        let is_address = !placed.is_scalar() && self.module.ty(value) == Type::PTR;
        self.check_operand((value, if is_address { Type::PTR } else { placed.ty }))
    }

    /// The values of the IR that stand for `value`.
    fn send(&mut self, passed: &PassedValue, value: Value) -> Result<Vec<Value>> {
        let placed = &passed.placed;
        let is_in_memory = self.module.ty(value) != placed.ty;
        match passed.passing {
            CPassing::Pieces(ref pieces) => {
                let address = if is_in_memory { value } else { self.copy_of(placed, value, 1)? };
                let mut values = Vec::new();
                for &piece in pieces {
                    let (at, ty, access) = self.piece_in_memory(placed, address, piece)?;
                    let loaded = self.load_with(ty, at, access)?;
                    values.push(self.resize(CastOp::ZExt, loaded, piece_type(piece.1))?);
                }
                Ok(values)
            }
            // The alignment of `byval` is also a promise about the address that it is given.
            CPassing::OnStack(align) if is_in_memory && align <= placed.layout.align => {
                Ok(vec![value])
            }
            CPassing::OnStack(align) => Ok(vec![self.copy_of(placed, value, align)?]),
            CPassing::ByReference => Ok(vec![self.copy_of(placed, value, 1)?]),
            CPassing::Plain | CPassing::SignExtended | CPassing::ZeroExtended => Ok(vec![value]),
        }
    }

    /// Takes the values of the IR that stand for one of C, and gives that.
    pub(super) fn receive(
        &mut self,
        passed: &PassedValue,
        incoming: &mut dyn Iterator<Item = Value>,
    ) -> Result<Value> {
        let placed = &passed.placed;
        let mut next = || incoming.next().expect("the signature has a value for each piece");
        match &passed.passing {
            CPassing::Pieces(pieces) => {
                let slot = self.stack_slot(placed.ty)?;
                for &piece in pieces {
                    let (at, ty, access) = self.piece_in_memory(placed, slot, piece)?;
                    let value = self.resize(CastOp::Trunc, next(), ty)?;
                    self.store_with(value, at, access)?;
                }
                Ok(slot)
            }
            CPassing::ByReference if placed.is_scalar() => self.load(placed.ty, next()),
            _ => Ok(next()),
        }
    }

    /// The address of a piece, the type of what lies within the aggregate, and how to access that.
    fn piece_in_memory(
        &mut self,
        placed: &PlacedType,
        base: Value,
        (offset, scalar): (u64, CScalar),
    ) -> Result<(Value, Type, Access)> {
        let mut ty = piece_type(scalar);
        if let Some(bits) = ty.int_bits() {
            ty = Type::int(u64::from(bits).min(8 * (placed.layout.size - offset)) as u32);
        }
        let align = Align::of(placed.layout.align).at_offset(offset.cast_signed());
        Ok((self.byte_address(base, offset)?, ty, Access::new().aligned(align.bytes())))
    }

    pub(super) fn byte_address(&mut self, base: Value, offset: u64) -> Result<Value> {
        if offset == 0 {
            return Ok(base);
        }
        let offset = self.integer(self.module.size_type(), offset.cast_signed())?;
        self.element_address(Type::I8, base, &[offset])
    }

    fn resize(&mut self, op: CastOp, value: Value, to: Type) -> Result<Value> {
        if self.module.ty(value) == to { Ok(value) } else { self.cast(op, value, to) }
    }

    /// The address of a new copy, with at least this alignment.
    pub(super) fn copy_of(
        &mut self,
        placed: &PlacedType,
        value: Value,
        align: u64,
    ) -> Result<Value> {
        let slot = self.aligned_slot(placed.ty, Some(align.max(placed.layout.align)))?;
        self.write_to(placed, value, slot)?;
        Ok(slot)
    }

    fn write_to(&mut self, placed: &PlacedType, value: Value, address: Value) -> Result<Value> {
        if self.module.ty(value) == placed.ty {
            self.store(value, address)
        } else {
            self.copy(placed.ty, address, value)
        }
    }
}

/// The type after C's default argument promotions.
pub(super) fn promoted(c_type: &CType) -> CType {
    match c_type {
        CType::Bool | CType::Char | CType::SignedChar | CType::UnsignedChar => CType::Int,
        CType::Short | CType::UnsignedShort => CType::Int,
        CType::Float => CType::Double,
        other => other.clone(),
    }
}
