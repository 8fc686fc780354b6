//! `llvm.experimental.stackmap` and `patchpoint`: places in the code where a runtime can find live
//! values.
//!
//! Each scalar or vector gets one location, whatever its type. A value that one register cannot
//! hold is stored in the frame and recorded there, and so are all values past the first few, so
//! that registers never run out.

use seldag_dag::{Call, Opcode, Value, Values};
use seldag_ir::{self as ir, CallSite, Convention, Intrinsic};
use seldag_machine::{Recorded, StackMapSite};
use seldag_object::Address;

use crate::translate::translator::Translator;

/// How many live values of one site stay in registers.
const MAX_REGISTERS: usize = 12;
/// How many general registers they leave for arguments and for the frame.
const SPARE_REGISTERS: usize = 10;
/// The most locations in a record, and the most bytes in a location.
const FORMAT_LIMIT: usize = u16::MAX as usize;
/// The most bytes that a site may set aside.
const MAX_BYTES: u32 = 1 << 20;
/// A patch point has an identifier, a size, a callee and a count before its arguments.
const FIRST_ARGUMENT: usize = 4;

impl Translator<'_> {
    pub(super) fn stack_map(&mut self, call: ir::Value, intrinsic: Intrinsic, site: &CallSite) {
        let b = self.b;
        let operands = self.body.arguments(call);
        let is_patch_point = intrinsic != Intrinsic::StackMap;
        let id = self.body.as_u64(operands[0]).unwrap_or_default();
        let bytes = self.immediate(call, 1);
        let (first, count) = if is_patch_point {
            (FIRST_ARGUMENT, self.immediate(call, 3) as usize)
        } else {
            (2, 0)
        };
        let Some((arguments, live)) = operands[first..].split_at_checked(count) else {
            return b.refuse("a patch point with fewer arguments than it says");
        };
        if bytes > MAX_BYTES {
            return b.refuse(format!("a stack map that sets aside more than {MAX_BYTES} bytes"));
        }
        let callee = if is_patch_point {
            self.patched_callee(operands[2])
        } else {
            b.constant(b.pointer_type(), 0)
        };
        let is_call = is_patch_point && site.convention != Convention::ANY_REGISTER;
        let mut values = Values::from_slice(&[callee]);
        let mut recorded = Vec::new();
        // Under `anyregcc` the arguments are recorded too, each in whichever register it is.
        if !is_call {
            for value in arguments.iter().flat_map(|&argument| self.fields(argument)) {
                let held = self.in_any_register(value);
                values.push(held);
                recorded.push(Recorded::Register(b.ty(held).bytes() as u16));
            }
        }
        let general = &b.target.tables().registers[b.target.legal_types()[0].1];
        let room = MAX_REGISTERS.min(general.order.len().saturating_sub(SPARE_REGISTERS));
        for value in live.iter().flat_map(|&value| self.fields(value)).collect::<Values>() {
            let (location, operand) = self.locate(value, values.len() <= room);
            recorded.push(location);
            values.extend(operand);
        }
        if recorded.len() >= FORMAT_LIMIT {
            return b.refuse(format!("a stack map with {FORMAT_LIMIT} values or more"));
        }
        let number = b.function().frame.stack_maps.sites.len() as u32;
        b.function().frame.stack_maps.sites.push(StackMapSite {
            id,
            bytes,
            is_patch_point,
            recorded,
        });
        let node = b.unfolded(Opcode::StackMapSite(number), &[b.pointer_type()], &values);
        if is_call {
            self.call_through(node, call, site, count)
        } else {
            self.record_in_place(node, call)
        }
    }

    fn patched_callee(&self, callee: ir::Value) -> Value {
        let b = self.b;
        let value = self.value(callee);
        match b.opcode(value) {
            Opcode::Constant(_) => value,
            Opcode::GlobalAddress(address, 0) => {
                let symbol = b.function().addresses[address].symbol.clone();
                b.target_address(Address::from(symbol))
            }
            _ => self.refuse(callee, "a patch point whose target is not a constant"),
        }
    }

    /// The value itself if its type is legal, or else its bits in a word.
    fn in_register(&self, value: Value) -> Option<Value> {
        let b = self.b;
        let ty = b.ty(value);
        if b.is_legal_type(ty) {
            Some(value)
        } else if ty.is_vector() || ty.bits() > b.pointer_type().bits() {
            None
        } else {
            Some(b.zero_extend(b.to_bits(value), b.pointer_type()))
        }
    }

    fn in_any_register(&self, value: Value) -> Value {
        self.in_register(value).unwrap_or_else(|| {
            self.b.refuse(format!(
                "`anyregcc` with the type {}, which no register holds",
                self.b.ty(value)
            ));
            self.b.undef(self.b.pointer_type())
        })
    }

    /// Where a live value is recorded, and the operand that tells where that is.
    fn locate(&mut self, value: Value, has_room: bool) -> (Recorded, Option<Value>) {
        let b = self.b;
        let bytes = b.ty(value).bytes();
        if bytes as usize > FORMAT_LIMIT {
            b.refuse(format!("a stack map with a value of more than {FORMAT_LIMIT} bytes"));
        }
        let held = self.in_register(value);
        if let Some(number) = b.constant_of(value) {
            // `constant_of` sign-extends, so it reads `i1 true` as -1. A runtime expects 1.
            (Recorded::Constant(if b.bits(value) == 1 { -number } else { number }), None)
        } else if let Opcode::FrameIndex(_) = b.opcode(value) {
            (Recorded::Address(bytes as u16), Some(value))
        } else if has_room && held.is_some() {
            (Recorded::Register(bytes as u16), held)
        } else {
            (Recorded::Memory(bytes as u16), Some(self.spill(value).address))
        }
    }

    /// An ordinary call with `count` arguments, whose callee is the site.
    fn call_through(&mut self, callee: Value, call: ir::Value, site: &CallSite, count: usize) {
        self.check_convention(site.convention);
        let mut arguments = Vec::new();
        let given =
            self.body.arguments(call).iter().zip(&site.arguments).skip(FIRST_ARGUMENT).take(count);
        for ((&argument, attributes), position) in given.zip(0..) {
            let fields = self.passed_fields(self.body.ty(argument), attributes, position);
            arguments.extend(fields.into_iter().zip(self.fields(argument)));
        }
        let results = &self.passed_fields(self.body.ty(call), &site.result, 0);
        let values;
        (self.chain, values) =
            self.b.lower_call(self.root(), &Call::new(callee, &arguments, results));
        self.define_fields(call, values);
    }

    fn record_in_place(&mut self, site: Value, call: ir::Value) {
        let b = self.b;
        match self.field_types(self.body.ty(call))[..] {
            [] => self.effect(Opcode::StackMap, &[site]),
            [field] => {
                let register_type = b.ty(self.in_any_register(b.undef(field.ty)));
                let held = self.effect_with_result(Opcode::StackMap, register_type, &[site]);
                let value =
                    b.bitcast(b.zero_extend(b.to_bits(held), field.ty.as_integer()), field.ty);
                self.define_fields(call, Values::from_slice(&[value]));
            }
            _ => b.refuse("`anyregcc` with several results"),
        }
    }
}
