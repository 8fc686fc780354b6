//! RISC-V's selection patterns. For each opcode the first that matches wins, so the larger ones
//! come first.
//!
//! The syntax is that of [`seldag_dag::rules`].

mod compare;
mod float;
mod integer;
mod memory;

use seldag_dag::{Family, I32, Opcode, Selected, Selector, Value, family, rules};
use seldag_machine::{self as machine, Operand};

pub use self::float::is_float_immediate;
use crate::constants;
use crate::lowering::{IS_EXTENDED, READ_CSR, READ_CSR_PAIR, WRITE_CSR};
use crate::registers::{T1, TP};
use crate::subtarget::Subtarget;
use crate::table::op::*;

const UNWIND: machine::Opcode = machine::Opcode::UNWIND;
/// The register `x0`.
const ZERO: Operand = Operand::Immediate(0);
/// A number that takes more instructions than this is loaded from the constant pool.
const MOST_STEPS: usize = 4;

/// A selector that knows its subtarget.
struct Patterns<'a> {
    selector: &'a Selector<'a>,
    subtarget: Subtarget,
}

impl<'a> std::ops::Deref for Patterns<'a> {
    type Target = Selector<'a>;

    fn deref(&self) -> &Selector<'a> {
        self.selector
    }
}

impl Patterns<'_> {
    /// Whether `value` fills only half of its register.
    fn is_narrow(&self, value: Value) -> bool {
        self.subtarget.is_64_bit() && self.ty(value) == I32
    }

    /// The register that holds `value`, which may be `x0`.
    fn source(&self, value: Value) -> Operand {
        if self.constant_of(value) == Some(0) { ZERO } else { self.register(value) }
    }

    /// The same, with the sign of `value` in all of its high bits.
    fn extended(&self, value: Value) -> Operand {
        match self.opcode(value) {
            Opcode::Constant(_) | Opcode::SetCC(_) | Opcode::FSetCC(_) => self.source(value),
            _ if self.is_narrow(value) => self.with_number(ADDIW, self.register(value), 0),
            _ => self.register(value),
        }
    }

    fn with_number(&self, opcode: machine::Opcode, source: Operand, number: i64) -> Operand {
        self.apply(opcode, &[source, Operand::Immediate(number)])
    }

    fn number(&self, number: i64) -> Operand {
        if i32::try_from(number).is_err()
            && constants::steps(number, self.subtarget.is_64_bit()).len() > MOST_STEPS
        {
            return self.load_from_pool(LD, &number.to_le_bytes());
        }
        self.apply(LI, &[Operand::Immediate(number)])
    }
}

pub fn select(selector: &Selector, node: Value, subtarget: Subtarget) -> Option<Selected> {
    let s = &Patterns { selector, subtarget };
    match s.opcode(node).family() {
        Family::Memory(_) => memory::access(s, node),
        Family::Control(_) => control(s, node).or_else(|| memory::atomic(s, node)),
        Family::Move(family::Move::Freeze) => float::select(s, node),
        Family::Move(_) | Family::Compare(_) => compare::select(s, node),
        Family::Float(_)
        | Family::Sign(_)
        | Family::FloatTest(_)
        | Family::Convert(_)
        | Family::Reinterpret(_) => float::select(s, node),
        Family::Leaf(_) if s.ty(node).is_float() => float::select(s, node),
        Family::Leaf(_) => leaf(s, node),
        _ => integer::select(s, node),
    }
}

fn leaf(s: &Patterns, node: Value) -> Option<Selected> {
    rules! { s, node;
        number:          Constant() => s.number(s.constant_of(node)?);
        address:         GlobalAddress|TargetAddress() => LA(s.address(node)?);
        stack_address:   FrameIndex[slot]() => ADDI(slot, 0);
        call_frame_size: CallFrameSize() => LI(s.call_frame_size());
    }
}

fn control(s: &Patterns, node: Value) -> Option<Selected> {
    let branch = |condition, block| {
        let (opcode, [left, right]) = compare::branch(s, condition);
        s.apply(opcode, &[left, right, Operand::Block(block)])
    };
    let symbol = |callee| {
        s.address(callee).filter(|_| matches!(s.opcode(callee), Opcode::TargetAddress(..)))
    };
    rules! { s, node;
        patch_point:        Call(_, &StackMapSite()) => s.stack_map(PATCH_POINT, node);
        stack_map:          StackMap() => s.stack_map(STACK_MAP, node);
        call:               Call(_, callee) => CALL(symbol(callee).unwrap_or_else(|| s.register(callee)));
        // The epilogue leaves this register alone, and no argument is in it.
        tail_call:          TailCall(_, callee) => TAIL(symbol(callee).unwrap_or_else(|| s.copy_to(T1, s.register(callee))));
        return_to_caller:   Return() => RET();
        jump:               Br[block]() => J(block);
        branch:             BrCond[taken, otherwise](_, condition) => { branch(condition, taken); J(otherwise) };
        unwind:             BrUnwind[landing, returning, clauses]() => { UNWIND(landing, clauses); J(returning) };
        indirect_jump:      BrInd(_, address) => JR(address);
        trap:               Trap() => UNIMP();
        debug_trap:         DebugTrap() => EBREAK();
        thread_pointer:     ThreadPointer() => ADDI(TP, 0);
        read_control:       Target[READ_CSR](_, #number) => CSRRS(number, ZERO);
        write_control:      Target[WRITE_CSR](_, #number, value) => CSRRW(number, value);
        read_counter:       Target[READ_CSR_PAIR](_, #number) => READ_COUNTER(number);
        is_extended:        Target[IS_EXTENDED](value) => EXTENDED(value);
    }
}
