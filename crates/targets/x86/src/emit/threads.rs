//! The calls that find thread-local variables. A linker knows each sequence byte for byte, and may
//! put a cheaper one in its place. The prefixes make room for that.

use seldag_object::Symbol;

use super::encode::{OPERAND_SIZE, relocate};
use super::operation::{Addressing, Number, Operation, Suffix, Value};
use super::output::Writer;
use crate::isa::registers::{self, RAX, RDI};
use crate::isa::relocation::R_X86_64_TLSDESC_CALL;
use crate::isa::subtarget::Subtarget;
use crate::isa::table::op::*;

const REX_W: u8 = 0x48;

fn from_rip(number: Number) -> Value {
    Value::Memory(Addressing { is_relative: true, ..Addressing::default() }, number)
}

/// Leaves in `rax` the address of `variable` or of its module's block, or with descriptors its
/// distance from the thread pointer.
pub fn find(variable: Number, subtarget: Subtarget, out: &mut Writer) -> Result<(), &'static str> {
    if subtarget.uses_tls_descriptors {
        return call_descriptor(variable, out);
    }
    let is_padded = variable.suffix == Suffix::TlsGd;
    let padding = |bytes| if is_padded { bytes } else { &[][..] };
    out.bytes(padding(&[OPERAND_SIZE]));
    let argument = Value::Register(registers::number(RDI));
    out.operation(&Operation::of(LEA64_RM, &[argument, from_rip(variable)]))?;

    let routine = Symbol::Named("__tls_get_addr".into());
    let callee = |suffix| Number { offset: 0, symbol: Some(&routine), suffix };
    if subtarget.runtime_bypasses_plt {
        out.bytes(padding(&[OPERAND_SIZE, REX_W]));
        return out.operation(&Operation::of(CALL_M, &[from_rip(callee(Suffix::GotPcRel))]));
    }
    out.bytes(padding(&[OPERAND_SIZE, OPERAND_SIZE, REX_W]));
    out.operation(&Operation::of(CALL, &[Value::Number(callee(Suffix::Plt))]))
}

fn call_descriptor(variable: Number, out: &mut Writer) -> Result<(), &'static str> {
    let rax = registers::number(RAX);
    let descriptor = from_rip(Number { suffix: Suffix::TlsDesc, ..variable });
    out.operation(&Operation::of(LEA64_RM, &[Value::Register(rax), descriptor]))?;
    // This suffix only marks the call, and takes no bytes.
    let mut mark = Number { suffix: Suffix::TlsCall, ..variable };
    if let Writer::Binary(layout) = out {
        relocate(&mut layout.fixed, R_X86_64_TLSDESC_CALL, std::mem::take(&mut mark));
    }
    let through_rax = Addressing { base: Some(rax), scale: 1, ..Addressing::default() };
    out.operation(&Operation::of(CALL_M, &[Value::Memory(through_rax, mark)]))
}
