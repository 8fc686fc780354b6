//! The instruction and the ordering bits for an atomic update.

use seldag_base::Ordering::{self, *};
use seldag_dag::Reduction::{Add, And, Max, Min, Or, Xor};
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::Update::{self, Combine, Exchange};
use seldag_machine::Opcode;

use crate::isa::table::op::*;

pub const ACQUIRE: i64 = 2;
pub const RELEASE: i64 = 1;

pub fn ordering_bits(ordering: Ordering) -> i64 {
    match ordering {
        NotAtomic | Unordered | Monotonic => 0,
        Acquire => ACQUIRE,
        Release => RELEASE,
        AcquireRelease | SequentiallyConsistent => ACQUIRE | RELEASE,
    }
}

/// The instruction that updates 1, 2, 4 or 8 `bytes`.
pub fn update_opcode(update: Update, bytes: u32) -> Option<Opcode> {
    let by_size = match update {
        Exchange => [AMOSWAP_B, AMOSWAP_H, AMOSWAP_W, AMOSWAP_D],
        Combine(Add) => [AMOADD_B, AMOADD_H, AMOADD_W, AMOADD_D],
        Combine(And) => [AMOAND_B, AMOAND_H, AMOAND_W, AMOAND_D],
        Combine(Or) => [AMOOR_B, AMOOR_H, AMOOR_W, AMOOR_D],
        Combine(Xor) => [AMOXOR_B, AMOXOR_H, AMOXOR_W, AMOXOR_D],
        Combine(Min(Signed)) => [AMOMIN_B, AMOMIN_H, AMOMIN_W, AMOMIN_D],
        Combine(Max(Signed)) => [AMOMAX_B, AMOMAX_H, AMOMAX_W, AMOMAX_D],
        Combine(Min(Unsigned)) => [AMOMINU_B, AMOMINU_H, AMOMINU_W, AMOMINU_D],
        Combine(Max(Unsigned)) => [AMOMAXU_B, AMOMAXU_H, AMOMAXU_W, AMOMAXU_D],
        _ => return None,
    };
    Some(by_size[bytes.ilog2() as usize])
}
