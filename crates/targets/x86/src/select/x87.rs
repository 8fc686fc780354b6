//! Arithmetic on `x86_fp80`. Each expression takes its operands to the x87 through a slot, and
//! brings its result back, so that the x87's stack is empty between two of them. A value with one
//! user in its own block is part of that user's expression, and stays on the stack.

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

const STACK_SIZE: usize = 8;
/// This bounds the recursion.
const MAX_DEPTH: usize = 16;

/// Where a value stands in its expression.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    /// How many values wait on the stack below it.
    waiting: usize,
}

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
    let arithmetic = || {
        x87.compute(node, Nesting::default());
        x87.pop(F80)
    };
    rules! { s, node;
        arithmetic:  FAdd|FSub|FMul|FDiv|FNeg|FAbs() => arithmetic();
        square_root: FMath[Sqrt]() => arithmetic();
        convert:     FpExtend|FpRound|IntToFp|FpToInt(x)
            => { x87.push(x, Nesting::default()); x87.pop(s.ty(node)) };
        compare:     Target[X87_COMPARE](x, y) => x87.compare(x, y);
    }
}

/// The instruction that replaces the operands of `opcode`, on top of the stack, by its result.
fn instruction_for(opcode: Opcode) -> Option<machine::Opcode> {
    Some(match opcode {
        Opcode::FAdd => FADDP_T0,
        Opcode::FSub => FSUBP_T0,
        Opcode::FMul => FMULP_T0,
        Opcode::FDiv => FDIVP_T0,
        Opcode::FNeg => FCHS,
        Opcode::FAbs => FABS,
        Opcode::FMath(Sqrt) => FSQRT,
        _ => return None,
    })
}

impl X87<'_> {
    fn access(&self, opcode: machine::Opcode, offset: i64, rest: &[Operand]) -> Operand {
        self.s.access(opcode, Memory::at(Operand::Slot(self.slot), offset), rest)
    }

    /// Leaves the result of the arithmetic `node` on the stack.
    fn compute(&self, node: Value, Nesting { depth, waiting }: Nesting) {
        let operands = self.s.operand_list(node);
        for (position, &operand) in operands.iter().enumerate() {
            self.push(operand, Nesting { depth: depth + 1, waiting: waiting + position });
        }
        let opcode = instruction_for(self.s.opcode(node)).expect("it is arithmetic");
        self.s.apply(opcode, if operands.len() == 2 { &[BELOW_TOP] } else { &[] });
    }

    fn push(&self, mut value: Value, nesting: Nesting) {
        let s = &self.s;
        if s.ty(value) == F80 {
            let has_room = nesting.depth < MAX_DEPTH && nesting.waiting + 2 <= STACK_SIZE;
            match s.opcode(value) {
                Opcode::FpExtend | Opcode::IntToFp(_) => value = s.operand(value, 0),
                opcode if instruction_for(opcode).is_some() && s.has_one_use(value) && has_room => {
                    return self.compute(value, nesting);
                }
                _ => {}
            }
        }
        let (store, load) = match s.ty(value) {
            F32 => (MOVSS_MX, FLD32_M),
            F64 => (MOVSD_MX, FLD64_M),
            I64 => (MOV64_MR, FILD64_M),
            _ => (MOVUPS_MX, FLD80_M),
        };
        self.access(store, 0, &[s.register(value)]);
        self.access(load, 0, &[]);
    }

    fn pop(&self, ty: ValueType) -> Operand {
        let (store, load) = match ty {
            F32 => (FSTP32_M, MOVSS_XM),
            F64 => (FSTP64_M, MOVSD_XM),
            F80 => return self.pop_extended(),
            _ if self.s.has(Features::SSE3) => (FISTTP64_M, MOV64_RM),
            _ => return self.pop_truncated(),
        };
        self.access(store, 0, &[]);
        self.access(load, 0, &[])
    }

    /// The processor stores the significand and the exponent apart. One load of both would wait
    /// until they have reached the cache.
    fn pop_extended(&self) -> Operand {
        const EXPONENT: i64 = 8;
        self.access(FSTP80_M, 0, &[]);
        let significand = self.access(MOVQ_XM, 0, &[]);
        let [base, offset, index, mode] = Memory::at(Operand::Slot(self.slot), EXPONENT).operands();
        let lane = Operand::Immediate(EXPONENT / 2);
        self.s.apply(PINSRW_XMI, &[significand, base, offset, index, mode, lane])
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
        self.push(right, Nesting::default());
        self.push(left, Nesting { depth: 0, waiting: 1 });
        self.s.apply(FUCOMPP, &[]);
        self.access(FNSTSW_M, 0, &[]);
        self.access(MOVZXW32_RM, 0, &[])
    }
}
