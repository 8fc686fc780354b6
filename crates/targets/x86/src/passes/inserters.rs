//! The custom inserter: gives pseudo-instructions their fixed registers, branches and loops.
//!
//! ```text
//! q, r = DIVIDE IDIV32_R, x, y     =>     rax = COPY x; CDQ; IDIV32_R y
//!                                         q = COPY rax; r = COPY rdx
//! ```

use seldag_machine::{
    Block, Constraint, Function, Instruction, InstructionData, MachineTarget, Opcode, Operand,
    PhysicalRegister, Position,
};

use crate::isa::condition::ConditionCode::NotEqual;
use crate::isa::memory::Memory;
use crate::isa::registers::{GENERAL, RAX, RBX, RCX, RDX};
use crate::isa::table::op::*;
use crate::isa::table::sized;
use crate::select::test::Test;

const ZERO: Operand = Operand::Immediate(0);

pub fn insert(function: &mut Function, target: &dyn MachineTarget, pseudo: Instruction) {
    let data = function[pseudo].clone();
    match data.opcode {
        MULTIPLY => multiply(function, pseudo, data.operand_array()),
        DIVIDE => divide(function, pseudo, data.operand_array()),
        BY_COUNT => {
            let [opcode, values @ .., count] = data.uses() else { unreachable!("it has a count") };
            let shift = InstructionData::new(opcode.opcode(), data.definitions(), values);
            replace(function, pseudo, [copy(RCX, *count), shift]);
        }
        // The low half is written before the high halves are read.
        ADD128 | SUB128 => {
            if let Operand::Register(low) = &mut function[pseudo].operands[0] {
                low.constraint = Constraint::EarlyClobber;
            }
        }
        // The emitter makes the whole sequence of such a call.
        FIND_VARIABLE => {
            let call = InstructionData::new(CALL, &[RAX.into()], data.uses());
            replace(function, pseudo, [call, copy(data.operands[0], RAX)]);
        }
        UPDATE_IN_LOOP => update_in_loop(function, target, pseudo),
        EXCHANGE128 => exchange_wide(function, target, pseudo),
        _ => {
            let test = Test::of(&data).expect("any other is a select");
            let values = [data.uses()[3], data.uses()[2]];
            function.select_by_branch(target, pseudo, values, |to| test.branch(to));
        }
    }
}

fn copy(to: impl Into<Operand>, from: impl Into<Operand>) -> InstructionData {
    InstructionData::new(Opcode::COPY, &[to.into()], &[from.into()])
}

fn replace<const N: usize>(function: &mut Function, old: Instruction, code: [InstructionData; N]) {
    let origin = function[old].origin;
    function.insert_all(Position::Before(old), code.map(|data| InstructionData { origin, ..data }));
    function.remove(old);
}

fn multiply(function: &mut Function, pseudo: Instruction, operands: [Operand; 5]) {
    let [low, high, opcode, left, right] = operands;
    if opcode.opcode() == MULX64_RRR {
        let product = InstructionData::new(MULX64_RRR, &[high, low], &[right]);
        return replace(function, pseudo, [copy(RDX, left), product]);
    }
    let product = InstructionData::new(opcode.opcode(), &[], &[right]);
    replace(function, pseudo, [copy(RAX, left), product, copy(low, RAX), copy(high, RDX)]);
}

fn divide(function: &mut Function, pseudo: Instruction, operands: [Operand; 5]) {
    let [quotient, remainder, opcode, dividend, divisor] = operands;
    let extension = match opcode.opcode() {
        IDIV32_R => InstructionData::new(CDQ, &[], &[]),
        IDIV64_R => InstructionData::new(CQO, &[], &[]),
        _ => InstructionData::new(MOV32_RI, &[RDX.into()], &[ZERO]),
    };
    let division = InstructionData::new(opcode.opcode(), &[], &[divisor]);
    let code =
        [copy(RAX, dividend), extension, division, copy(quotient, RAX), copy(remainder, RDX)];
    replace(function, pseudo, code);
}

/// A block of its own in the place of `pseudo`, and the block after it.
fn open_loop(
    function: &mut Function,
    target: &dyn MachineTarget,
    pseudo: Instruction,
) -> [Block; 2] {
    let [head, tail] = function.split_at(pseudo);
    let body = function.add_block();
    function.end_with_jump(target, head, body);
    [body, tail]
}

fn new_register(function: &mut Function) -> Operand {
    function.add_register(GENERAL).into()
}

fn update_in_loop(function: &mut Function, target: &dyn MachineTarget, pseudo: Instruction) {
    let [found, operation, bits, address, operand] = function[pseudo].operand_array();
    let bits = bits.immediate().expect("the size is a number") as u32;
    let [guess, new] = [(); 2].map(|()| new_register(function));
    let memory = Memory::at(address, 0).operands();
    let load = [MOVZXB32_RM, MOVZXW32_RM, MOV32_RM, MOV64_RM][bits.ilog2() as usize - 3];
    let exchange = [&memory[..], &[new]].concat();
    let [body, tail] = open_loop(function, target, pseudo);
    let code = [
        InstructionData::new(load, &[guess], &memory),
        InstructionData::new(operation.opcode(), &[new], &[guess, operand]),
        copy(RAX, guess),
        InstructionData::new(sized(LOCK_CMPXCHG32_MR, bits), &[], &exchange),
        copy(found, RAX),
    ];
    function.insert_all(Position::End(body), code);
    let has_failed = Test::new(sized(CMP32_RR, bits), NotEqual, [found, guess]);
    function.end_with_branch(target, body, has_failed.branch(body), tail);
}

fn exchange_wide(function: &mut Function, target: &dyn MachineTarget, pseudo: Instruction) {
    let [found_low, found_high, address, low, high] = function[pseudo].operand_array();
    let [guess_low, guess_high, change_low, change_high, change] =
        [(); 5].map(|()| new_register(function));
    let [body, tail] = open_loop(function, target, pseudo);
    let load =
        |to, offset| InstructionData::new(MOV64_RM, &[to], &Memory::at(address, offset).operands());
    let fixed: [(PhysicalRegister, Operand); 4] =
        [(RAX, guess_low), (RDX, guess_high), (RBX, low), (RCX, high)];
    function.insert_all(Position::End(body), [load(guess_low, 0), load(guess_high, 8)]);
    function.insert_all(Position::End(body), fixed.map(|(register, value)| copy(register, value)));
    let code = [
        InstructionData::new(LOCK_CMPXCHG16B_M, &[], &Memory::at(address, 0).operands()),
        copy(found_low, RAX),
        copy(found_high, RDX),
        InstructionData::new(XOR64_RR, &[change_low], &[guess_low, found_low]),
        InstructionData::new(XOR64_RR, &[change_high], &[guess_high, found_high]),
        InstructionData::new(OR64_RR, &[change], &[change_low, change_high]),
    ];
    function.insert_all(Position::End(body), code);
    let has_failed = Test::new(CMP64_RI, NotEqual, [change, ZERO]);
    function.end_with_branch(target, body, has_failed.branch(body), tail);
}
