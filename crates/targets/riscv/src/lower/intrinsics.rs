//! The scalar intrinsics `llvm.riscv.*`. Each has the name and the operands of its instruction, so
//! the instruction table describes it.

use seldag_dag::{Builder, CHAIN, Extension, I32, I64, IntrinsicCall, Opcode, Value, Values, one};
use seldag_machine as machine;

use crate::isa::subtarget::Subtarget;
use crate::isa::table::op::*;
use crate::isa::table::{Row, rows};

/// How the mnemonics start that have an intrinsic.
const STEMS: [&str; 12] = [
    "aes", "brev8", "clmul", "mop.", "orc.b", "pause", "sha", "sm3", "sm4", "unzip", "xperm", "zip",
];

/// Those that also work on the low half of a register of RV64.
const ON_LOW_HALVES: [&str; 7] = ["brev8", "clmul", "mop.", "orc.b", "sha256", "sm3", "sm4"];

/// The result and the chain of `call`. `None` means that there is no such intrinsic.
pub fn lower(b: &Builder, call: &IntrinsicCall, subtarget: Subtarget) -> Option<(Values, Value)> {
    let name = call.name.strip_prefix("llvm.riscv.")?;
    let name = name.strip_suffix(".i32").or(name.strip_suffix(".i64")).unwrap_or(name);
    let mnemonic = name.replace("mopr", "mop.r");
    let starts_with_any = |stems: &[&str]| stems.iter().any(|stem| mnemonic.starts_with(stem));
    let (opcode, row) = rows().find(|(_, row)| row.mnemonic == mnemonic)?;
    if !starts_with_any(&STEMS) {
        return None;
    }
    if !subtarget.has(row.needs) {
        let missing = (row.needs - subtarget.features).description();
        b.refuse(format!("the intrinsic `{}`, which needs {missing}", call.name));
        return Some((call.results.iter().map(|&ty| b.undef(ty)).collect(), call.chain));
    }
    let ty = match (opcode, call.results) {
        (PAUSE, []) if call.arguments.is_empty() => {
            let chain = b.unfolded(Opcode::Effect(PAUSE, None), &[CHAIN], &[call.chain]);
            return Some((Values::new(), chain));
        }
        (_, &[ty]) if ty == subtarget.word() => ty,
        (_, &[I32]) if starts_with_any(&ON_LOW_HALVES) => I32,
        _ => return None,
    };
    let operands = operands(b, call, row)?;
    let value = if matches!(opcode, CLMULH | CLMULR) && ty != subtarget.word() {
        product_of_high_halves(b, opcode, &operands)
    } else {
        b.unfolded(Opcode::Instruction(opcode), &[ty], &operands)
    };
    Some((one(value), call.chain))
}

/// The arguments of `call` in legal types, if they suit the fields of `row` after its result.
fn operands(b: &Builder, call: &IntrinsicCall, row: &Row) -> Option<Values> {
    if row.fields.len() != call.arguments.len() + 1 {
        return None;
    }
    let mut operands = Values::new();
    for (&field, &argument) in row.fields[1..].iter().zip(call.arguments) {
        operands.push(match field.register_position() {
            Some(_) => Some(argument).filter(|_| b.ty(argument) == call.results[0])?,
            None => b.constant(I32, b.constant_of(argument).filter(|&it| field.allows(it, 64))?),
        });
    }
    Some(operands)
}

/// The high bits of a carry-less product of two `i32` on RV64, which works at the top of registers.
fn product_of_high_halves(b: &Builder, opcode: machine::Opcode, factors: &[Value]) -> Value {
    let factors = [0, 1].map(|side| b.shl(b.resize(factors[side], I64, Extension::Any), 32));
    let product = b.unfolded(Opcode::Instruction(opcode), &[I64], &factors);
    b.truncate(b.srl(product, 32), I32)
}
