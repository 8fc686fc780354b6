//! RISC-V's selection patterns. For each opcode the first that matches wins, so the larger ones
//! come first.
//!
//! The syntax is that of [`seldag_dag::rules`].

mod bits;
mod compare;
mod conditional;
mod float;
mod half;
mod integer;
mod memory;
pub mod nodes;
mod patterns;
mod scaled;
pub mod vector;
mod zfa;

use seldag_dag::{Family, Opcode, Selected, Selector, Value, family, rules};
use seldag_machine::{self as machine, Operand};

pub use self::float::is_float_immediate;
use self::nodes::{IS_EXTENDED, READ_CSR, READ_CSR_PAIR, WRITE_CSR};
use self::patterns::{Patterns, ZERO};
use crate::isa::registers::{T1, TP};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table;
use crate::isa::table::op::*;

const UNWIND: machine::Opcode = machine::Opcode::UNWIND;

/// The extensions whose patterns come before those of RV64GC.
const WITH_PATTERNS: Features = Features::B
    .union(Features::ZBKB)
    .union(Features::ZICOND)
    .union(Features::ZFA)
    .union(Features::ZFHMIN);

/// The kinds of interrupt handler, and the instruction by which each returns.
pub const INTERRUPT_KINDS: [&str; 2] = ["machine", "supervisor"];
const INTERRUPT_RETURNS: [machine::Opcode; 2] = [MRET, SRET];

pub fn select(selector: &Selector, node: Value, subtarget: Subtarget) -> Option<Selected> {
    let s = &Patterns { selector, subtarget };
    if subtarget.has_vector_unit() && vector::is_for_unit(s, node) {
        return vector::select(s, vector::unit::Unit::of(subtarget)?, node);
    }
    if subtarget.features.intersects(WITH_PATTERNS)
        && let Some(selected) = by_extension(s, node)
    {
        return Some(selected);
    }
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

fn by_extension(s: &Patterns, node: Value) -> Option<Selected> {
    let try_with = |extension, patterns: fn(&Patterns, Value) -> Option<Selected>| {
        if s.subtarget.has(extension) { patterns(s, node) } else { None }
    };
    match s.opcode(node).family() {
        Family::Control(family::Control::BrCond(..)) => try_with(Features::ZBS, bits::branch),
        Family::Memory(_) | Family::Control(_) => None,
        Family::Move(family::Move::Select) => try_with(Features::ZICOND, conditional::select),
        Family::Bitwise(_) | Family::Shift(_) | Family::Compare(_) => {
            try_with(Features::ZBS, bits::single)
                .or_else(|| try_with(Features::ZBKB, bits::packing))
                .or_else(|| try_with(Features::ROTATIONS, bits::logic))
                .or_else(|| try_with(Features::ZBA, scaled::select))
        }
        Family::Arithmetic(_) => try_with(Features::ZBA, scaled::select),
        Family::Bits(_) | Family::Derived(_) | Family::Resize(_) => {
            try_with(Features::ZBB, bits::basic)
                .or_else(|| try_with(Features::ROTATIONS, bits::permutations))
        }
        _ => try_with(Features::ZFA, zfa::select)
            .or_else(|| try_with(Features::ZFHMIN, half::select)),
    }
}

/// The instruction that lowering has chosen. `values` are its operands, of which the immediates
/// come last.
fn instruction(s: &Patterns, opcode: machine::Opcode, values: &[Value]) -> Operand {
    let immediates = match table::row(opcode) {
        Some(row) => row.fields.iter().filter(|field| field.register_position().is_none()).count(),
        None => 2, // Those of `COMPARE_AND_SWAP`.
    };
    let (registers, numbers) = values.split_at(values.len() - immediates);
    let mut operands = Vec::new();
    for &value in registers {
        operands.push(s.register(value));
    }
    for &value in numbers {
        operands.push(Operand::Immediate(s.constant_of(value).expect("it is an immediate")));
    }
    s.apply(opcode, &operands)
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
    let callee = |value| symbol(value).unwrap_or_else(|| s.register(value));
    // The epilogue leaves `t1` alone, and no argument is in it.
    let tail_callee = |value| symbol(value).unwrap_or_else(|| s.copy_to(T1, s.register(value)));
    let handler_return = || s.function().frame.interrupt_kind.map(|kind| INTERRUPT_RETURNS[kind]);
    rules! { s, node;
        patch_point:      Call(_, &StackMapSite()) => s.stack_map(PATCH_POINT, node);
        stack_map:        StackMap() => s.stack_map(STACK_MAP, node);
        call:             Call(_, to) => CALL(callee(to));
        tail_call:        TailCall(_, to) => TAIL(tail_callee(to));
        return_to_caller: Return() => s.apply(handler_return().unwrap_or(RET), &[]);
        jump:             Br[block]() => J(block);
        branch:           BrCond[taken, otherwise](_, condition)
            => { branch(condition, taken); J(otherwise) };
        unwind:           BrUnwind[landing, returning, clauses]()
            => { UNWIND(landing, clauses); J(returning) };
        indirect_jump:    BrInd(_, address) => JR(address);
        trap:             Trap() => UNIMP();
        debug_trap:       DebugTrap() => EBREAK();
        thread_pointer:   ThreadPointer() => ADDI(TP, 0);
        read_control:     Target[READ_CSR](_, #number) => CSRRS(number, ZERO);
        write_control:    Target[WRITE_CSR](_, #number, value) => CSRRW(number, value);
        read_counter:     Target[READ_CSR_PAIR](_, #number) => READ_COUNTER(number);
        prefetch:         Prefetch(_, address, #purpose) => memory::prefetch(s, address, purpose);
        instruction:      Instruction[opcode]() => instruction(s, opcode, &s.operand_list(node));
        effect:           Effect[opcode, _]() => instruction(s, opcode, &s.operand_list(node)[1..]);
        is_extended:      Target[IS_EXTENDED](value) => EXTENDED(value);
    }
}
