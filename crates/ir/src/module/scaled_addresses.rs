//! Spells out the `vscale` in addresses, for a target on which that is not known until run time.
//!
//! Analyses of addresses can then take every size as it is stated. Linear.
//!
//! ```text
//! ; before                                       ; after
//! getelementptr <vscale x 4 x i32>, %p, %i       %v = call i64 @llvm.vscale()
//!                                                %j = mul %i, %v
//!                                                getelementptr [16 x i8], %p, %j
//! ```

use std::cmp::Ordering;

use crate::code::attributes::{Convention, FunctionFlags, ParameterAttributes, TailCall};
use crate::code::body::Body;
use crate::code::call_site::CallSite;
use crate::code::instruction::Kind;
use crate::code::intrinsic::Intrinsic;
use crate::code::operators::{BinaryOp, CastOp};
use crate::code::values::{AddressStep, Value};

use crate::module::data::Module;
use crate::types::ty::Type;

impl Module {
    /// Multiplies by `llvm.vscale` each index of `body` that steps over scalable objects.
    pub fn multiply_in_vscale(&self, body: &mut Body) {
        let is_scaled = |body: &Body, value| match body.kind(value) {
            Kind::GetElementPtr(element) => self.types.is_scalable(element),
            _ => false,
        };
        for block in body.blocks() {
            if !body.instructions(block).iter().any(|&value| is_scaled(body, value)) {
                continue;
            }
            let mut code = Vec::new();
            for instruction in body.take_instructions(block) {
                if is_scaled(body, instruction) {
                    let start = code.len();
                    self.scale_address(body, instruction, &mut code);
                    for &added in &code[start..] {
                        body.set_origin(added, body.origin(instruction));
                    }
                }
                code.push(instruction);
            }
            body.set_instructions(block, code);
        }
    }

    /// Rewrites `address` as an offset in bytes, which it computes at the end of `code`.
    fn scale_address(&self, body: &mut Body, address: Value, code: &mut Vec<Value>) {
        let Kind::GetElementPtr(mut element) = body.kind(address) else { return };
        let word = Type::int(self.types.bits(Type::PTR) as u32);
        let steps: Vec<_> = body.address_steps(&self.types, address).collect();
        let vscale = self.vscale(body, word);
        code.push(vscale);
        let mut sum = body.operand(address, 0);
        for (position, step) in steps.into_iter().enumerate() {
            if position > 0 {
                element = self.types.member(element, 0);
            }
            let (mut index, stride) = match step {
                AddressStep::Element { index, stride } => (index, stride),
                AddressStep::Field { offset } => (body.int(word, 1), offset),
            };
            let mut add = |body: &mut Body, kind, ty, operands: &[Value]| {
                let value = body.create(kind, ty, operands);
                code.push(value);
                value
            };
            let ty = body.ty(index).with_scalar(word);
            if self.types.is_scalable(element) {
                match self.types.bits(body.ty(index)).cmp(&self.types.bits(ty)) {
                    Ordering::Less => index = add(body, Kind::Cast(CastOp::SExt), ty, &[index]),
                    Ordering::Equal => {}
                    Ordering::Greater => index = add(body, Kind::Cast(CastOp::Trunc), ty, &[index]),
                }
                // Translation repeats a scalar factor in every lane.
                index = add(body, Kind::Binary(BinaryOp::Mul), ty, &[index, vscale]);
            }
            let bytes = Kind::GetElementPtr(self.types.array(Type::I8, stride));
            sum = add(body, bytes, body.ty(address), &[sum, index]);
        }
        let zero = body.int(word, 0);
        body.rewrite(address, Kind::GetElementPtr(Type::I8), &[sum, zero]);
    }

    fn vscale(&self, body: &mut Body, word: Type) -> Value {
        let call = body.add_call_site(CallSite {
            signature: self.types.function(word, &[], false),
            convention: Convention::C,
            tail: TailCall::Unmarked,
            flags: FunctionFlags::SPECULATABLE,
            result: ParameterAttributes::default(),
            arguments: Vec::new(),
            name: None,
            strings: None,
            source_location: None,
        });
        body.create(Kind::Intrinsic(Intrinsic::VScale, call), word, &[])
    }
}
