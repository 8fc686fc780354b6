//! Gives final instructions their shortest and quickest forms, now that it is known where the flags
//! and the registers are live.
//!
//! ```text
//! movl $0, %eax                  xorl %eax, %eax
//! movq %rdi, %rcx          =>    leaq (%rdi,%rsi), %rcx
//! addq %rsi, %rcx                incl %edx
//! addl $1, %edx
//! ```
//!
//! It also removes what nothing reads, such as a `setcc` whose reader took the flags themselves.
//! One walk backwards through each block.

use std::ops::Range;

use seldag_base::{AliasTables, Align, Base, MemRef};
use seldag_machine::{
    Block, Function, Goal, Instruction, InstructionData, Liveness, MachineTarget, Operand,
    Position, Units,
};
use smallvec::SmallVec;

use crate::isa::condition::ConditionCode::{self, *};
use crate::isa::memory::{ABSENT, Memory};
use crate::isa::registers::{RAX, RSP};
use crate::isa::row::{Field, Kind};
use crate::isa::table::op::*;
use crate::isa::table::{self, sized, try_sized};

/// How many instructions a store looks back over, for one to merge with.
const STORE_WINDOW: usize = 8;

/// Which flags are read further on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wanted {
    Nothing,
    /// The zero flag and the sign.
    Result,
    All,
}

fn flags_read(data: &InstructionData) -> Wanted {
    let code = match data.opcode {
        opcode if !table::reads_flags(opcode) => return Wanted::Nothing,
        JCC => data.uses()[1],
        CMOVCC32_RR | CMOVCC64_RR => data.uses()[2],
        SETCC_R => data.uses()[0],
        _ => return Wanted::All,
    };
    match ConditionCode::of(code) {
        Equal | NotEqual | Sign | NoSign => Wanted::Result,
        _ => Wanted::All,
    }
}

/// Flags only pass from a branch to a block that reads them before it changes them.
fn wants_flags(function: &Function, block: Block) -> bool {
    let mut opcodes = function.instructions(block).map(|at| function[at].opcode);
    let first = opcodes.find(|&opcode| table::reads_flags(opcode) || !table::keeps_flags(opcode));
    first.is_some_and(table::reads_flags)
}

pub fn shorten(function: &mut Function, _: &dyn MachineTarget, _: &AliasTables) {
    let liveness = Liveness::new(function);
    let mut heirs = seldag_base::BitSet::new(function.blocks.len());
    for &block in function.layout.iter().filter(|&&block| wants_flags(function, block)) {
        heirs.insert(block);
    }
    for block in function.layout.clone() {
        let mut live = liveness.live_out(function, block);
        let has_heir = function.successors(block).any(|next| heirs.contains(next));
        let mut wanted = if has_heir { Wanted::All } else { Wanted::Nothing };
        let mut next = function.last(block);
        while let Some(instruction) = next {
            if is_dead(function, instruction, live, wanted) {
                next = function.previous(instruction);
                function.remove(instruction);
                continue;
            }
            if function[instruction].frame_step.is_none() {
                improve(function, instruction, live, wanted);
            }
            let data = &function[instruction];
            // No flag is passed across an instruction that may write any.
            if !table::keeps_flags(data.opcode) {
                wanted = Wanted::Nothing;
            }
            wanted = wanted.max(flags_read(data));
            live = liveness.before(function, instruction, live);
            next = function.previous(instruction);
        }
    }
}

fn is_dead(function: &Function, instruction: Instruction, live: Units, wanted: Wanted) -> bool {
    let data = &function[instruction];
    // A float operation may be there for the exception that it raises.
    let is_candidate = match data.opcode {
        SETCC_R | MOVZXB32_RR | MOV32_RI | MOV64_RR => true,
        XOR32_RR => wanted == Wanted::Nothing,
        _ => false,
    };
    is_candidate
        && data.frame_step.is_none()
        && !function.units_of(data.definitions()).intersects(live)
}

/// `live` and `wanted` are what is read after `instruction`.
fn improve(function: &mut Function, instruction: Instruction, live: Units, wanted: Wanted) {
    if wanted == Wanted::Nothing {
        absorb_copy(function, instruction, live);
    }
    absorb_constant(function, instruction, live);
    while merge_stores(function, instruction).is_some() {}
    let data = &function[instruction];
    if wanted <= Wanted::Result
        && let Some(step) = as_step_in_memory(data)
    {
        return rewrite(function, instruction, step);
    }
    if let Some(test) = as_test_of_itself(data).or_else(|| as_test_of_byte(function, instruction)) {
        return rewrite(function, instruction, test);
    }
    let &[result] = data.definitions() else { return };
    let Some(row) = table::row(data.opcode) else { return };
    let at_size = |opcode| sized(opcode, 8 * u32::from(row.bytes));
    let keeps_result = wanted <= Wanted::Result;
    let (opcode, uses): (_, &[Operand]) = match (data.opcode, data.uses()) {
        (MOV32_RI, [Operand::Immediate(0)]) if wanted == Wanted::Nothing => {
            (XOR32_RR, &[result; 2])
        }
        (ADD32_RI | ADD64_RI, [_, Operand::Immediate(1)]) if keeps_result => {
            (at_size(INC32_R), &[result])
        }
        (ADD32_RI | ADD64_RI, [_, Operand::Immediate(-1)]) if keeps_result => {
            (at_size(DEC32_R), &[result])
        }
        // That fits a byte.
        (ADD32_RI | ADD64_RI, [_, Operand::Immediate(128)]) if keeps_result => {
            (at_size(SUB32_RI), &[result, Operand::Immediate(-128)])
        }
        (MOV64_RR, &[source]) if copies_word(function, instruction) => (MOV32_RR, &[source]),
        (SHL32_RI | SHL64_RI, [_, Operand::Immediate(1)]) => (at_size(ADD32_RR), &[result; 2]),
        (MOVSXD64_RR, &[source]) if source == result && result == RAX.into() => {
            return rewrite(function, instruction, InstructionData::new(CDQE, &[], &[]));
        }
        (POPCNT32_RR | POPCNT64_RR | LZCNT32_RR | LZCNT64_RR | TZCNT32_RR | TZCNT64_RR, _) => {
            return break_dependence(function, instruction);
        }
        _ => return,
    };
    rewrite(function, instruction, InstructionData::new(opcode, &[result], uses));
}

/// Whether the high half of what `copy` moves has just been cleared, or is about to be ignored. A
/// move of 32 bits may need no prefix.
fn copies_word(function: &Function, copy: Instruction) -> bool {
    let [to, from] = function[copy].operand_array();
    let gives_word = |at: Instruction, register: Operand| {
        let data = &function[at];
        // These may leave their result as it was.
        let always_writes = !matches!(data.opcode, BSF32_RR | BSF32_RM | BSR32_RR | BSR32_RM)
            && try_sized(data.opcode, 32) != Some(TZCNT32_RR);
        let first = table::row(data.opcode).and_then(|row| row.fields().first());
        always_writes
            && data.definitions() == [register]
            && first.is_some_and(|it| it.kind == Kind::General && it.is_written && it.bytes == 4)
    };
    let reads_words = |at: Instruction| {
        let is_narrow = |field: &Field| !field.is_memory() && field.bytes <= 4;
        table::row(function[at].opcode).is_some_and(|row| row.fields().iter().all(is_narrow))
    };
    function.previous(copy).is_some_and(|before| gives_word(before, from))
        || function.next(copy).is_some_and(|after| gives_word(after, to) && reads_words(after))
}

/// The `inc` or `dec` that does the same as an addition to memory.
fn as_step_in_memory(data: &InstructionData) -> Option<InstructionData> {
    let (ADD8_MI | ADD16_MI | ADD32_MI | ADD64_MI, [memory @ .., step]) =
        (data.opcode, data.uses())
    else {
        return None;
    };
    let opcode = match step.immediate()? {
        1 => INC32_M,
        -1 => DEC32_M,
        _ => return None,
    };
    Some(InstructionData::new(sized(opcode, 8 * table::memory_bytes(data.opcode)?), &[], memory))
}

/// A `test` of a register with itself leaves the flags of a compare with zero.
fn as_test_of_itself(data: &InstructionData) -> Option<InstructionData> {
    let (CMP8_RI | CMP16_RI | CMP32_RI | CMP64_RI, &[register, Operand::Immediate(0)]) =
        (data.opcode, data.uses())
    else {
        return None;
    };
    let bits = 8 * u32::from(table::row(data.opcode)?.bytes);
    Some(InstructionData::new(sized(TEST32_RR, bits), &[], &[register; 2]))
}

/// The test of just the byte in memory that has all the bits of the mask. Only its zero flag is
/// read.
fn as_test_of_byte(function: &Function, test: Instruction) -> Option<InstructionData> {
    let (TEST32_MI | TEST64_MI, [memory @ .., mask]) =
        (function[test].opcode, function[test].uses())
    else {
        return None;
    };
    let mask = u64::try_from(mask.immediate()?).ok()?;
    let byte = mask.trailing_zeros() / 8;
    let bits = u8::try_from(mask.checked_shr(8 * byte)?).ok()?;
    let mut memory = Memory::from_operands(memory);
    let displacement = i32::try_from(memory.displacement.immediate()? + i64::from(byte)).ok()?;
    memory.displacement = Operand::Immediate(displacement.into());
    let uses = [&memory.operands()[..], &[Operand::Immediate((bits as i8).into())]].concat();
    function.access(test).filter(|access| !access.is_ordered())?;
    Some(InstructionData::new(TEST8_MI, &[], &uses))
}

/// Stores a constant at once, if it was put in a register only to be spilled.
fn absorb_constant(function: &mut Function, store: Instruction, live: Units) -> Option<()> {
    let (MOV64_MR, [memory @ .., source]) = (function[store].opcode, function[store].uses()) else {
        return None;
    };
    let constant = function.previous(store)?;
    let number = match (function[constant].opcode, &function[constant].operands[..]) {
        // Zero takes fewer bytes in a register.
        (MOV32_RI, &[result, Operand::Immediate(number @ 1..=0x7fff_ffff)])
            if result == *source =>
        {
            number
        }
        (MOV64_RI, &[result, Operand::Immediate(number)]) if result == *source => number,
        _ => return None,
    };
    if function.units_written(constant).intersects(live | function.units_of(memory)) {
        return None;
    }
    let uses = [memory, &[Operand::Immediate(number)]].concat();
    rewrite(function, store, InstructionData::new(MOV64_MI, &[], &uses));
    function.remove(constant);
    Some(())
}

fn rewrite(function: &mut Function, instruction: Instruction, data: InstructionData) {
    let InstructionData { origin, access, .. } = function[instruction];
    function.rewrite_keeping_results(instruction, InstructionData { origin, access, ..data });
}

/// On many of Intel's processors, a count waits for the old value of its result.
fn break_dependence(function: &mut Function, count: Instruction) {
    let result = function[count].operands[0];
    if function.goal == Goal::Speed
        && !function.units_read(count).intersects(function.units_of(&[result]))
    {
        let clear = InstructionData::new(XOR32_RR, &[result], &[result; 2]);
        let origin = function[count].origin;
        function.insert(Position::Before(count), InstructionData { origin, ..clear });
        function[count].operands.push(result);
    }
}

/// Makes one `lea` of an addition and a copy just before or after it. The flags are dead.
fn absorb_copy(function: &mut Function, second: Instruction, live: Units) -> Option<()> {
    let first = function.previous(second).filter(|&first| function[first].frame_step.is_none())?;
    let [earlier, later] = [&function[first], &function[second]];
    let (addition, mut memory) = match (earlier.opcode, later.opcode) {
        (MOV64_RR, _) if earlier.definitions() == later.definitions() => (later, as_sum(later)?),
        (_, MOV64_RR) if earlier.definitions() == later.uses() => (earlier, as_sum(earlier)?),
        _ => return None,
    };
    let result = later.operands[0];
    if earlier.opcode == MOV64_RR {
        for register in [&mut memory.base, &mut memory.index] {
            if *register == result {
                *register = earlier.operands[1];
            }
        }
    } else if function.units_of(later.uses()).intersects(live) {
        return None;
    }
    if memory.index == RSP.into() {
        return None;
    }
    let opcode = sized(LEA32_RM, 8 * u32::from(table::row(addition.opcode)?.bytes));
    let is_sum_first = earlier.opcode != MOV64_RR;
    rewrite(function, second, InstructionData::new(opcode, &[result], &memory.operands()));
    if is_sum_first {
        function.pass_results(first, second);
    }
    function.remove(first);
    Some(())
}

/// The address that equals the result of `data`.
fn as_sum(data: &InstructionData) -> Option<Memory> {
    let &[left, right] = data.uses() else { return None };
    let left = left.untied();
    match (data.opcode, right) {
        (ADD32_RR | ADD64_RR, _) => Some(Memory::at(left, 0).indexed(right, 1)),
        (ADD32_RI | ADD64_RI, Operand::Immediate(number)) => Some(Memory::at(left, number)),
        (SHL32_RI | SHL64_RI, Operand::Immediate(1)) => Some(Memory::at(left, 0).indexed(left, 1)),
        (SHL32_RI | SHL64_RI, Operand::Immediate(amount @ (2 | 3))) => {
            Some(Memory::at(ABSENT, 0).indexed(left, 1 << amount))
        }
        _ => None,
    }
}

/// Where a plain store to a fixed offset goes: all of its operand but that offset, and its bytes.
fn stored_range(function: &Function, store: Instruction) -> Option<(Memory, Range<i64>)> {
    let data = &function[store];
    let is_store = matches!(
        data.opcode,
        MOV8_MI | MOV16_MI | MOV32_MI | MOV64_MI | MOV8_MR | MOV16_MR | MOV32_MR | MOV64_MR
    );
    function.access(store).filter(|access| is_store && !access.is_ordered())?;
    let memory = Memory::from_operands(data.uses());
    let start = memory.displacement.immediate()?;
    let end = start + i64::from(table::memory_bytes(data.opcode)?);
    Some((Memory { displacement: ABSENT, ..memory }, start..end))
}

/// Makes the store of a constant do the work of an earlier one just beside it, too. Only other
/// stores into the same object may stand between them.
fn merge_stores(function: &mut Function, later: Instruction) -> Option<()> {
    let opcode =
        Some(function[later].opcode).filter(|at| matches!(*at, MOV8_MI | MOV16_MI | MOV32_MI))?;
    let (object, own) = stored_range(function, later)?;
    let bits = 8 * (own.end - own.start) as u32;
    let mut passed = SmallVec::<[Range<i64>; STORE_WINDOW]>::new();
    let mut earlier = later;
    let range = loop {
        earlier = function.previous(earlier).filter(|_| passed.len() < STORE_WINDOW)?;
        let (_, range) = stored_range(function, earlier).filter(|found| found.0 == object)?;
        // Pairs start at a multiple of their size, so that they can pair up again.
        if function[earlier].opcode == opcode && range.start ^ own.start == i64::from(bits / 8) {
            break range;
        }
        passed.push(range);
    };
    if passed.iter().any(|other| other.start < range.end && range.start < other.end) {
        return None;
    }
    let [low, high] = if range.start < own.start { [earlier, later] } else { [later, earlier] };
    let number = |store: Instruction| function[store].uses()[Memory::OPERANDS].immediate();
    let both = number(high)? << bits | number(low)? & ((1 << bits) - 1);
    let both = i32::try_from(seldag_dag::sign_extend(both as u64, 2 * bits)).ok()?;
    let size = 2 * bits / 8;
    let access = function.accesses.push(MemRef::new(Base::Unknown, None, size, Align::BYTE));
    let uses =
        [&function[low].uses()[..Memory::OPERANDS], &[Operand::Immediate(both.into())]].concat();
    rewrite(function, later, InstructionData::new(sized(opcode, 2 * bits), &[], &uses));
    function[later].access = Some(access);
    function.remove(earlier);
    Some(())
}
