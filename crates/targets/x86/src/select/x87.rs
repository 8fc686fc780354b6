//! Arithmetic on `x86_fp80`. Each operation takes its operands to the x87 through a slot, and
//! brings its result back, so that the x87's stack is empty between two of them.

use std::cell::OnceCell;

use seldag_base::Align;
use seldag_dag::MathFunction::Sqrt;
use seldag_dag::{F32, F64, F80, I64, Opcode, Selected, Selector, Value, ValueType, rules};
use seldag_machine::{self as machine, Operand, Slot, SlotKind};

use super::nodes::X87_COMPARE;
use super::patterns::Patterns;
use crate::isa::memory::Memory;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;

/// Where the slot holds two control words, after a value.
const SAVED_MODE: i64 = 12;
const NEW_MODE: i64 = 14;
const TOWARDS_ZERO: Operand = Operand::Immediate(0xc00);
const BELOW_TOP: Operand = Operand::Immediate(1);

struct X87<'a> {
    s: Patterns<'a>,
    slot: Slot,
}

/// `slot` is the one that all operations of the function share.
pub fn select(
    selector: &Selector,
    node: Value,
    subtarget: Subtarget,
    slot: &OnceCell<Slot>,
) -> Option<Selected> {
    let new_slot = || selector.function().frame.add_slot(SlotKind::Local, 16, Align::of(16));
    let x87 = X87 { s: Patterns { selector, subtarget }, slot: *slot.get_or_init(new_slot) };
    let s = &x87.s;
    if !s.has(Features::X87) {
        s.refuse("cannot compile an operation on `x86_fp80` without the feature `x87`");
    }
    let result = || x87.pop(s.ty(node));
    let binary = |opcode, left, right| {
        x87.push(&[left, right]);
        s.apply(opcode, &[BELOW_TOP]);
        result()
    };
    let unary = |opcode, value| {
        x87.push(&[value]);
        s.apply(opcode, &[]);
        result()
    };
    rules! { s, node;
        add:         FAdd(x, y) => binary(FADDP_T0, x, y);
        subtract:    FSub(x, y) => binary(FSUBP_T0, x, y);
        multiply:    FMul(x, y) => binary(FMULP_T0, x, y);
        divide:      FDiv(x, y) => binary(FDIVP_T0, x, y);
        negate:      FNeg(x) => unary(FCHS, x);
        magnitude:   FAbs(x) => unary(FABS, x);
        square_root: FMath[Sqrt](x) => unary(FSQRT, x);
        convert:     FpExtend|FpRound|IntToFp|FpToInt(x) => { x87.push(&[x]); result() };
        compare:     Target[X87_COMPARE](x, y) => x87.compare(x, y);
    }
}

impl X87<'_> {
    fn access(&self, opcode: machine::Opcode, offset: i64, rest: &[Operand]) -> Operand {
        self.s.access(opcode, Memory::at(Operand::Slot(self.slot), offset), rest)
    }

    fn push(&self, values: &[Value]) {
        let registers: Vec<Operand> = values.iter().map(|&it| self.s.register(it)).collect();
        for (&value, register) in values.iter().zip(registers) {
            let (store, load) = match self.s.ty(value) {
                F32 => (MOVSS_MX, FLD32_M),
                F64 => (MOVSD_MX, FLD64_M),
                I64 => (MOV64_MR, FILD64_M),
                _ => (MOVUPS_MX, FLD80_M),
            };
            self.access(store, 0, &[register]);
            self.access(load, 0, &[]);
        }
    }

    fn pop(&self, ty: ValueType) -> Operand {
        let (store, load) = match ty {
            F32 => (FSTP32_M, MOVSS_XM),
            F64 => (FSTP64_M, MOVSD_XM),
            F80 => (FSTP80_M, MOVUPS_XM),
            _ if self.s.has(Features::SSE3) => (FISTTP64_M, MOV64_RM),
            _ => return self.pop_truncated(),
        };
        self.access(store, 0, &[]);
        self.access(load, 0, &[])
    }

    /// `fistp` rounds as the control word says.
    fn pop_truncated(&self) -> Operand {
        self.access(FNSTCW_M, SAVED_MODE, &[]);
        self.access(FNSTCW_M, NEW_MODE, &[]);
        self.access(OR16_MI, NEW_MODE, &[TOWARDS_ZERO]);
        self.access(FLDCW_M, NEW_MODE, &[]);
        self.access(FISTP64_M, 0, &[]);
        self.access(FLDCW_M, SAVED_MODE, &[]);
        self.access(MOV64_RM, 0, &[])
    }

    /// Gives the status word.
    fn compare(&self, left: Value, right: Value) -> Operand {
        self.push(&[right, left]);
        self.s.apply(FUCOMPP, &[]);
        self.access(FNSTSW_M, 0, &[]);
        self.access(MOVZXW32_RM, 0, &[])
    }
}
