//! Intrinsics that read or change the machine itself: named registers, counters, the float
//! environment, the frame, and code that is written at run time.

use seldag_dag::{I32, Opcode, Place, Value, ValueType};
use seldag_ir::{self as ir, Intrinsic};
use seldag_machine::PhysicalRegister;

use crate::translate::translator::Translator;

impl Translator<'_> {
    /// Translates `call`, and tells whether it is such an intrinsic.
    pub(super) fn machine_state(&mut self, call: ir::Value, intrinsic: Intrinsic) -> bool {
        use Intrinsic::*;
        let b = self.b;
        let pointer = b.pointer_type();
        let ty = || self.value_type(self.body.ty(call));
        let value = match intrinsic {
            ReadCycleCounter => self.effect_with_result(Opcode::ReadCycleCounter, ty(), &[]),
            ReadSteadyCounter => self.effect_with_result(Opcode::ReadSteadyCounter, ty(), &[]),
            GetRounding => self.effect_with_result(Opcode::GetRounding, ty(), &[]),
            GetFpEnv | GetFpMode => self.get_environment(intrinsic, ty()),
            AdjustTrampoline => self.operands::<1>(call)[0],
            ThreadPointer => b.node(Opcode::ThreadPointer, pointer, &[]),
            StackGuard => self.guard(),
            EhTypeIdFor => self.type_id(call),
            EhDwarfCfa => {
                b.add(b.incoming_address(0, 0), b.sign_extend(self.operands::<1>(call)[0], pointer))
            }
            DynamicAreaOffset => b.zero_extend(b.node(Opcode::CallFrameSize, pointer, &[]), ty()),
            LoadRelative => {
                let [table, offset] = self.operands(call);
                let distance =
                    self.read(I32, Place::unknown(b.add(table, b.sign_extend(offset, pointer)), 4));
                b.add(table, b.sign_extend(distance, pointer))
            }
            ReadRegister | ReadVolatileRegister => {
                let ty = ty();
                let Some(register) = self.named_register(call, ty) else { return true };
                let value;
                (value, self.chain) = b.copy_from_register(self.root(), register, ty);
                value
            }
            _ => return self.change_machine_state(call, intrinsic),
        };
        self.define(call, value);
        true
    }

    fn change_machine_state(&mut self, call: ir::Value, intrinsic: Intrinsic) -> bool {
        let b = self.b;
        match intrinsic {
            Intrinsic::SetRounding => self.effect(Opcode::SetRounding, &self.operands::<1>(call)),
            Intrinsic::SetFpEnv
            | Intrinsic::SetFpMode
            | Intrinsic::ResetFpEnv
            | Intrinsic::ResetFpMode => {
                self.set_environment(call, intrinsic);
            }
            Intrinsic::InitTrampoline => self.write_trampoline(self.operands(call)),
            Intrinsic::ClearCache => {
                self.chain = b.target.clear_cache(b, self.root(), self.operands(call))
            }
            Intrinsic::EhUnwindInit => b.function().frame.saves_all_registers = true,
            Intrinsic::EhReturn => {
                let [offset, handler] = self.operands(call);
                let offset = b.sign_extend(offset, b.pointer_type());
                self.terminate(Opcode::EhReturn, &[offset, handler], &[]);
            }
            Intrinsic::WriteRegister => {
                let value = self.value(self.body.operand(call, 1));
                if let Some(register) = self.named_register(call, b.ty(value)) {
                    self.chain = b.copy_to_register(self.root(), register, value);
                }
            }
            _ => return false,
        }
        true
    }

    fn write_trampoline(&mut self, [start, function, context]: [Value; 3]) {
        let b = self.b;
        let Some(pieces) = b.target.trampoline(b, function, context) else {
            return b.refuse("`llvm.init.trampoline` on this target");
        };
        let mut offset = 0;
        for value in pieces {
            let size = b.ty(value).bytes();
            let mut place = Place::unknown(b.add(start, offset), size);
            place.access.align = place.access.align.at_offset(offset.into());
            self.chain = b.store(self.root(), value, place);
            offset += size;
        }
        self.chain = b.target.clear_cache(b, self.chain, [start, b.add(start, offset)]);
    }

    /// Only a register that the allocator never hands out holds anything worth reading.
    fn named_register(&self, call: ir::Value, ty: ValueType) -> Option<PhysicalRegister> {
        let b = self.b;
        let registers = &self.b.target.tables().registers;
        let name = String::from_utf8_lossy(
            self.body.as_metadata_string(self.body.operand(call, 0)).unwrap_or_default(),
        );
        let fault = match b.target.register_named(&name) {
            None => "which does not exist".into(),
            Some(register)
                if !b.is_legal_type(ty)
                    || registers[registers[register].class].bytes != ty.bytes() =>
            {
                format!("as an {ty}")
            }
            Some(register) if !b.target.is_reserved(register) => "which is not reserved".into(),
            Some(register) => {
                b.function().frame.reserved |= registers[register].units;
                return Some(register);
            }
        };
        b.refuse(format!("an access to the register `{}`, {fault}", name.escape_debug()));
        None
    }
}
