//! Gives scalable vectors the length that their function is promised.
//!
//! On a target without scalable registers, `vscale` may be any number that a function's
//! `vscale_range` allows, and the least is the cheapest. This pass multiplies it into the types and
//! into the operands that count in units of it. Later phases then take `vscale` to be one. It is
//! linear, and runs only where the least is above one.
//!
//! ```text
//! ; before, under vscale_range(2,0)      ; after
//! %v = load <vscale x 4 x i32>, ptr %p   %v = load <vscale x 8 x i32>, ptr %p
//! %n = call i32 @llvm.vscale()           %n = add i32 2, 0
//! ```

use rustc_hash::FxHashMap;
use seldag_base::Diagnostic;

use super::data::Module;
use crate::code::body::Body;
use crate::code::instruction::Kind;
use crate::code::intrinsic::Intrinsic;
use crate::code::operators::BinaryOp;
use crate::code::values::Value;
use crate::ids::Global;
use crate::types::check;
use crate::types::table::Types;
use crate::types::ty::{Type, TypeKind};

impl Module {
    /// Gives the scalable vectors of `body` their whole length, so that `vscale` is one.
    pub fn multiply_out_vscale(&self, function: Global, body: &mut Body) -> Result<(), Diagnostic> {
        let Some(vscale @ 2..) = self.function(function).attributes.min_vscale else {
            return Ok(());
        };
        let mut scaler =
            Scaler { types: &self.types, vscale: vscale.into(), aggregates: FxHashMap::default() };
        let global = &self.globals[function];
        scaler
            .check_signature(global.value_type)
            .map_err(|problem| self.error_at(global.offset, problem))?;
        for block in body.blocks() {
            for instruction in body.instructions(block).to_vec() {
                let offset = body.origin(instruction).offset;
                scaler.call(body, instruction).map_err(|problem| self.error_at(offset, problem))?;
            }
        }
        let changed =
            scaler.values(body).map_err(|problem| self.error_at(global.offset, problem))?;
        // The longer types may be past a limit.
        if changed { self.verify(function, body) } else { Ok(()) }
    }
}

struct Scaler<'a> {
    types: &'a Types,
    vscale: u64,
    /// What each array and struct has become.
    aggregates: FxHashMap<Type, Type>,
}

impl Scaler<'_> {
    fn scaled(&mut self, ty: Type) -> Result<Type, String> {
        let types = self.types;
        if ty.is_scalable() {
            return check::vector(types, u64::from(ty.lanes()) * self.vscale, ty.scalar(), true);
        }
        if !ty.is_aggregate() {
            return Ok(ty);
        }
        if let Some(&known) = self.aggregates.get(&ty) {
            return Ok(known);
        }
        let scaled = if ty.kind() == TypeKind::Array {
            types.array(self.scaled(types.member(ty, 0))?, types.member_count(ty))
        } else {
            let fields = self.all_scaled(types.fields(ty))?;
            if fields == types.fields(ty) {
                ty
            } else {
                types.structure(&fields, types.is_packed(ty), None)
            }
        };
        self.aggregates.insert(ty, scaled);
        Ok(scaled)
    }

    fn all_scaled(&mut self, types: &[Type]) -> Result<Vec<Type>, String> {
        types.iter().map(|&ty| self.scaled(ty)).collect()
    }

    /// A type of the size that `ty` has in memory. Padding is multiplied too, as that of
    /// `<vscale x 1 x i1>`.
    fn storage(&mut self, ty: Type) -> Result<Type, String> {
        Ok(if self.scaled(ty)? == ty { ty } else { self.types.array(ty, self.vscale) })
    }

    fn scaled_signature(&mut self, ty: Type) -> Result<Type, String> {
        let signature = self.types.signature(ty);
        let result = self.scaled(signature.result)?;
        let parameters = self.all_scaled(signature.parameters)?;
        if result == signature.result && parameters == signature.parameters {
            return Ok(ty);
        }
        Ok(self.types.function(result, &parameters, signature.is_variadic))
    }

    /// The other side of a call may have another `vscale`, and its ABI has the vector in registers
    /// that are not used here.
    fn check_signature(&mut self, signature: Type) -> Result<(), String> {
        if self.scaled_signature(signature)? == signature {
            return Ok(());
        }
        Err("scalable vectors cannot be passed or returned under a `vscale_range` that excludes 1"
            .into())
    }

    /// Scales the signature and the operands of `instruction`, if it is a call. Its values still
    /// have their old types.
    fn call(&mut self, body: &mut Body, instruction: Value) -> Result<(), String> {
        let Some(call) = body.kind(instruction).call() else { return Ok(()) };
        if body.callee(instruction).is_some() {
            let arguments: Vec<_> =
                body.arguments(instruction).iter().map(|&argument| body.ty(argument)).collect();
            let signature = self.types.function(body.ty(instruction), &arguments, false);
            return self.check_signature(signature);
        }
        body.calls[call].signature = self.scaled_signature(body.calls[call].signature)?;
        let Kind::Intrinsic(intrinsic, _) = body.kind(instruction) else { return Ok(()) };
        let result = body.ty(instruction);
        let operand_type = |position| body.ty(body.operand(instruction, position));
        match intrinsic {
            Intrinsic::VScale => {
                let operands = [body.int(result, self.vscale as i64), body.int(result, 0)];
                body.rewrite(instruction, Kind::Binary(BinaryOp::Add), &operands);
            }
            Intrinsic::VectorInsert if operand_type(1).is_scalable() => {
                self.multiply(body, instruction, 2)
            }
            Intrinsic::VectorExtract if result.is_scalable() => self.multiply(body, instruction, 1),
            Intrinsic::GetVectorLength if body.as_u64(body.operand(instruction, 2)) == Some(1) => {
                self.multiply(body, instruction, 1);
            }
            // Their default alignment is that of the vector, which must not grow.
            Intrinsic::VpLoad | Intrinsic::VpStore => {
                let (pointer, vector) =
                    if result == Type::VOID { (1, operand_type(0)) } else { (0, result) };
                body.calls[call].arguments[pointer].align.get_or_insert(self.types.align(vector));
            }
            _ => {}
        }
        Ok(())
    }

    /// Multiplies an immediate operand by `vscale`.
    fn multiply(&self, body: &mut Body, call: Value, position: usize) {
        let operand = body.operand(call, position);
        let number = body.as_u64(operand).expect("the verifier checks immediate arguments");
        let ty = body.ty(operand);
        body.operands_mut(call)[position] = body.int(ty, number.saturating_mul(self.vscale) as i64);
    }

    /// Scales the type of every value, and the types that instructions name. Tells whether any
    /// changed.
    fn values(&mut self, body: &mut Body) -> Result<bool, String> {
        let mut changed = false;
        for value in body.values.data.indices() {
            let ty = self.scaled(body.ty(value))?;
            let kind = match body.kind(value) {
                Kind::Alloca { element, align } => {
                    Kind::Alloca { element: self.storage(element)?, align }
                }
                Kind::GetElementPtr(element) if body.operands(value).len() <= 2 => {
                    Kind::GetElementPtr(self.storage(element)?)
                }
                Kind::GetElementPtr(element) => Kind::GetElementPtr(self.scaled(element)?),
                other => other,
            };
            let data = &mut body.values.data[value];
            changed |= ty != data.ty || kind != data.kind;
            data.ty = ty;
            data.kind = kind;
        }
        // A constant is found by its type.
        body.values.leaves.retain(|&(_, ty), &mut value| body.values.data[value].ty == ty);
        Ok(changed)
    }
}
