//! Atomic accesses of every size, as nodes on legal types. One of 16 bytes takes `cmpxchg16b`.

use seldag_base::Ordering;
use seldag_dag::{
    Builder, CHAIN, Extension, I32, I64, Opcode, Reduction, Update, Value, Values, one, two,
};

use crate::lower::wide::I128;
use crate::select::memory::{ADDS, ANDS, EXCHANGES, ORS, XORS};
use crate::select::nodes::{COMPARE_EXCHANGE, COMPARE_EXCHANGE_WIDE, EXCHANGE_WIDE, UPDATE};

/// With `None`, `node` is a load or store that the shared rules can split.
pub fn lower(b: &Builder, node: Value) -> Option<Values> {
    let operands = b.operand_list(node);
    let needs_lock = || {
        let access = b.place_of(node).access;
        access.ordering != Ordering::NotAtomic && access.size == 16
    };
    Some(match b.opcode(node) {
        Opcode::Load(..) | Opcode::Store(_) if !needs_lock() => return None,
        // It writes back what it found, or else nothing.
        Opcode::Load(..) => {
            let zero = b.constant(I128, 0);
            wide(b, COMPARE_EXCHANGE_WIDE, &[operands[0], operands[1], zero, zero])
        }
        Opcode::Store(_) => {
            one(wide(b, EXCHANGE_WIDE, &[operands[0], operands[2], operands[1]])[1])
        }
        Opcode::AtomicUpdate(..) if b.ty(node) == I128 => wide(b, EXCHANGE_WIDE, &operands),
        Opcode::AtomicUpdate(update, _) => {
            let kind = match update {
                Update::Exchange => EXCHANGES,
                Update::Combine(Reduction::Add) => ADDS,
                Update::Combine(Reduction::And) => ANDS,
                Update::Combine(Reduction::Or) => ORS,
                Update::Combine(Reduction::Xor) => XORS,
                _ => return Some(b.refuse_node(node)),
            };
            narrow(b, node, UPDATE, &[kind])
        }
        _ if b.ty(node) == I128 => wide(b, COMPARE_EXCHANGE_WIDE, &operands),
        _ => narrow(b, node, COMPARE_EXCHANGE, &[]),
    })
}

/// The node `number`, with the operands of `node` in whole registers, then `details` and the size.
fn narrow(b: &Builder, node: Value, number: u16, details: &[i64]) -> Values {
    let ty = b.ty(node);
    let register = if ty == I64 { I64 } else { I32 };
    let mut operands = b.operand_list(node);
    for operand in &mut operands[2..] {
        *operand = b.resize(*operand, register, Extension::Any);
    }
    for &detail in details.iter().chain(&[ty.bits().into()]) {
        operands.push(b.constant(I32, detail));
    }
    let old = b.unfolded(Opcode::Target(number), &[register, CHAIN], &operands);
    two(b.truncate(old, ty), old.result(1))
}

/// The node `number`, with a chain, an address, and the halves of the other operands.
fn wide(b: &Builder, number: u16, operands: &[Value]) -> Values {
    let mut split = Values::from_slice(&operands[..2]);
    for &operand in &operands[2..] {
        split.extend(b.halves(operand));
    }
    let old = b.unfolded(Opcode::Target(number), &[I64, I64, CHAIN], &split);
    two(b.pair(old, old.result(1)), old.result(2))
}
