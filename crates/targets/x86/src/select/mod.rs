//! The selection patterns of x86-64. For each opcode the first that matches wins, so the larger
//! ones come first. The syntax is that of [`seldag_dag::rules`].
//!
//! Patterns choose the forms on registers. The pass `fold-loads` then makes those on memory, for
//! every instruction that has one.

mod address;
mod compare;
mod conditional;
mod fixed;
pub mod float;
mod integer;
pub mod memory;
pub mod nodes;
mod patterns;
pub mod test;
pub mod vector;
pub mod x87;

use seldag_dag::{Family, Opcode, Selected, Selector, Value, family, rules};
use seldag_machine::{self as machine, Operand};
use smallvec::SmallVec;

use self::nodes::{
    FIND_THREAD_LOCAL, MASK_BITS, RANDOM_NUMBER, TEST_STRINGS, TEST_VECTORS, UNTRACKED,
    WITH_FIXED_REGISTERS,
};
use self::patterns::Patterns;
use crate::isa::memory::{Memory, Segment};
use crate::isa::registers::{R11, RAX, RBP, RCX, RDX};
use crate::isa::row::Place;
use crate::isa::subtarget::Subtarget;
use crate::isa::table;
use crate::isa::table::op::*;
use seldag_object::Modifier;

const UNWIND: machine::Opcode = machine::Opcode::UNWIND;

pub fn select(selector: &Selector, node: Value, subtarget: Subtarget) -> Option<Selected> {
    let s = &Patterns { selector, subtarget };
    match s.opcode(node).family() {
        // These serve vectors too.
        Family::Memory(_) => memory::access(s, node),
        Family::Control(family::Control::Instruction(opcode)) => {
            Some(s.fire("instruction.*", instruction(s, opcode, &s.operand_list(node))))
        }
        Family::Control(family::Control::Effect(opcode, _)) => {
            Some(s.fire("effect.*", instruction(s, opcode, &s.operand_list(node)[1..])))
        }
        Family::Control(family::Control::Target(MASK_BITS | TEST_VECTORS)) => {
            vector::select(s, node)
        }
        Family::Control(family::Control::Target(
            WITH_FIXED_REGISTERS | RANDOM_NUMBER | TEST_STRINGS,
        )) => fixed::select(s, node),
        Family::Control(_) => {
            control(s, node).or_else(|| integer::wide(s, node)).or_else(|| memory::effect(s, node))
        }
        Family::Move(family::Move::Select) => conditional::select(s, node),
        Family::Move(_) => None,
        _ if has_vectors(s, node) => vector::select(s, node),
        Family::Compare(_) | Family::FloatTest(_) => conditional::select(s, node),
        Family::Float(_) | Family::Sign(_) | Family::Convert(_) | Family::Reinterpret(_) => {
            float::select(s, node)
        }
        Family::Leaf(_) if s.ty(node).is_float() => float::select(s, node),
        Family::Leaf(_) => leaf(s, node),
        _ => integer::select(s, node),
    }
}

fn has_vectors(s: &Patterns, node: Value) -> bool {
    let dag = s.dag();
    dag.ty(node).is_vector() || dag.operands(node).first().is_some_and(|&at| dag.ty(at).is_vector())
}

/// The instruction that lowering has chosen, with one of `values` for each field that it reads: a
/// constant for an immediate, and an address for memory. A pseudo-instruction takes registers.
fn instruction(s: &Patterns, opcode: machine::Opcode, values: &[Value]) -> Operand {
    let fields = table::row(opcode).map_or(&[][..], |row| row.fields());
    let mut fields = fields.iter().filter(|field| field.use_count() > 0);
    let mut uses = SmallVec::<[Operand; 8]>::new();
    for &value in values {
        match fields.next() {
            Some(field) if field.is_memory() => uses.extend(s.memory(value).operands()),
            Some(field) if !field.is_register() && field.place != Place::Fixed => {
                uses.push(Operand::Immediate(s.constant_of(value).expect("it is an immediate")));
            }
            _ => uses.push(s.register(value)),
        }
    }
    s.apply(opcode, &uses)
}

fn leaf(s: &Patterns, node: Value) -> Option<Selected> {
    rules! { s, node;
        number:          Constant() => s.number(s.constant_of(node)?, s.bits(node));
        thread_offset:   TargetAddress() => thread_offset(s, node)?;
        address:         GlobalAddress|TargetAddress() => s.symbol_address(node)?;
        stack_address:   FrameIndex[slot]()
            => s.access(LEA64_RM, Memory::at(Operand::Slot(slot), 0), &[]);
        call_frame_size: CallFrameSize() => s.number(s.call_frame_size(), 64);
    }
}

/// The first word of a thread's block holds its address.
fn thread_pointer(s: &Patterns) -> Operand {
    let first_word = Memory::of(Operand::Immediate(0)).in_segment(Segment::Fs);
    s.load_constant(MOV64_RM, &first_word.operands(), 8)
}

fn thread_offset(s: &Patterns, node: Value) -> Option<Operand> {
    let linked = s.address(node)?;
    match s.address_of(node)?.modifier {
        Modifier::ThreadOffset | Modifier::ModuleOffset => Some(s.apply(MOV64_RI, &[linked])),
        Modifier::InitialExec | Modifier::InitialExecGot => {
            Some(s.load_constant(MOV64_RM, &Memory::of(linked).operands(), 8))
        }
        _ => None,
    }
}

fn read_cycles(s: &Patterns) -> Operand {
    s.apply(RDTSC, &[]);
    let [low, high] = [RAX, RDX].map(|register| s.apply(MOV32_RR, &[register.into()]));
    s.apply(OR64_RR, &[low, s.apply(SHL64_RI, &[high, Operand::Immediate(32)])])
}

/// The handler's address goes `offset` bytes above the return address.
fn return_to_handler(s: &Patterns, offset: Value, handler: Value) -> Operand {
    let place = s.access(LEA64_RM, Memory::at(RBP, 8).indexed(s.register(offset), 1), &[]);
    s.access(MOV64_MR, Memory::at(place, 0), &[s.register(handler)]);
    s.copy_to(RCX, place);
    s.apply(RETURN_TO_HANDLER, &[])
}

fn control(s: &Patterns, node: Value) -> Option<Selected> {
    let branch = |condition, block| {
        s.apply(BRANCH_IF, &s.test(condition).uses(&[], &[Operand::Block(block)]))
    };
    rules! { s, node;
        patch_point:        Call(_, &StackMapSite()) => s.stack_map(PATCH_POINT, node);
        stack_map:          StackMap() => s.stack_map(STACK_MAP, node);
        call:               Call(_, to @ &TargetAddress()) => CALL(s.address(to)?);
        untracked_call:     Call(_, &Target[UNTRACKED](to)) => UNTRACKED_CALL(to);
        indirect_call:      Call(_, to) => CALL_R(to);
        tail_call:          TailCall(_, to @ &TargetAddress()) => TAIL_JMP(s.address(to)?);
        // The epilogue leaves `r11` alone, and no argument is in it.
        untracked_jump:     TailCall(_, &Target[UNTRACKED](to))
            => UNTRACKED_TAIL_JMP(s.copy_to(R11, s.register(to)));
        indirect_tail_call: TailCall(_, to) => TAIL_JMP_R(s.copy_to(R11, s.register(to)));
        return_to_caller:   Return() => RET();
        return_to_handler:  EhReturn(_, offset, handler) => return_to_handler(s, offset, handler);
        jump:               Br[block]() => JMP(block);
        branch:             BrCond[taken, otherwise](_, condition)
            => { branch(condition, taken); JMP(otherwise) };
        unwind:             BrUnwind[landing, returning, clauses]()
            => { UNWIND(landing, clauses); JMP(returning) };
        indirect_jump:      BrInd(_, address) => JMP_R(address);
        thread_pointer:     ThreadPointer() => thread_pointer(s);
        find_variable:      Target[FIND_THREAD_LOCAL](variable)
            => FIND_VARIABLE(s.address(variable)?);
        trap:               Trap() => UD2();
        debug_trap:         DebugTrap() => INT3();
        read_cycles:        ReadCycleCounter() => read_cycles(s);
    }
}
