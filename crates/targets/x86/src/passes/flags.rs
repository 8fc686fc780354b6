//! Splits the pseudo-instructions that hide the flags, and leaves out each test whose flags are
//! there already.
//!
//! ```text
//! rax = SUB32_RR rax, rcx                      subl %ecx, %eax
//! BRANCH_IF CMP32_RI, ne, rax, 0, loop   =>    jne loop
//! ```
//!
//! It runs on final code, so nothing can come between a test and its reader any more. A block knows
//! the flags of the branch that is the only way into it. Linear.

use seldag_base::{AliasTables, IndexVec};
use seldag_machine::{
    Block, Function, Goal, Instruction, InstructionData, MachineTarget, Opcode, Operand, Position,
    Units,
};

use crate::isa::condition::ConditionCode::{self, *};
use crate::isa::table::op::*;
use crate::isa::table::{self, try_sized};
use crate::select::test::{Outcome, Test};

const ZERO: Operand = Operand::Immediate(0);

/// What is known about the flags.
#[derive(Clone, Copy, Default)]
struct Flags {
    /// The instruction that set them, and the registers that must be intact for that to be of use.
    source: Option<(Instruction, Units)>,
    /// A register that holds one if the condition holds now, and otherwise zero.
    truth: Option<(Operand, ConditionCode)>,
}

struct Splitter<'a> {
    function: &'a mut Function,
    flags: Flags,
    /// The pseudo-instruction at hand.
    pseudo: Instruction,
}

pub fn split_flags(function: &mut Function, _: &dyn MachineTarget, _: &AliasTables) {
    let cfg = (function.goal != Goal::CompileTime).then(|| function.cfg());
    let mut at_branches = IndexVec::filled(Flags::default(), function.blocks.len());
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let following = function.layout.get(position + 1).copied();
        let Some(first) = function.first(block) else { continue };
        let flags = match cfg.as_ref().map(|cfg| cfg.predecessors(block)) {
            Some(&[only]) => at_branches[only],
            _ => Flags::default(),
        };
        let mut splitter = Splitter { function, flags, pseudo: first };
        let mut next = Some(first);
        while let Some(instruction) = next {
            next = splitter.function.next(instruction);
            let opcode = splitter.function[instruction].opcode;
            if table::row(opcode).is_none() && splitter.split(instruction, following) {
                if let Some(last) = splitter.function.previous(instruction) {
                    splitter.function.pass_results(instruction, last);
                }
                splitter.function.remove(instruction);
            } else if cfg.is_some() {
                splitter.observe(instruction);
            } else {
                splitter.flags = Flags::default();
            }
            if matches!(opcode, BRANCH_IF | BRANCH_IF_LOADED) {
                at_branches[block] = splitter.flags;
            }
        }
    }
}

impl Splitter<'_> {
    /// Follows the effect of `instruction` on the flags and the registers.
    fn observe(&mut self, instruction: Instruction) {
        let function = &*self.function;
        let data = &function[instruction];
        if !table::keeps_flags(data.opcode) {
            let results = data.definitions();
            let needed = if results.is_empty() { data.uses() } else { results };
            self.flags =
                Flags { source: Some((instruction, function.units_of(needed))), truth: None };
        } else if self.flags.source.is_some() || self.flags.truth.is_some() {
            let written = function.units_written(instruction);
            self.flags.source.take_if(|source| source.1.intersects(written));
            self.flags.truth.take_if(|truth| function.units_of(&[truth.0]).intersects(written));
        }
    }

    fn emit(&mut self, opcode: Opcode, definitions: &[Operand], uses: &[Operand]) -> Instruction {
        let origin = self.function[self.pseudo].origin;
        let data = InstructionData { origin, ..InstructionData::new(opcode, definitions, uses) };
        let instruction = self.function.insert(Position::Before(self.pseudo), data);
        self.observe(instruction);
        instruction
    }

    /// Puts real instructions before `pseudo`, unless it is none of this pass's. `following` is the
    /// next block of the layout.
    fn split(&mut self, pseudo: Instruction, following: Option<Block>) -> bool {
        self.pseudo = pseudo;
        let data = &self.function[pseudo];
        if let Some(test) = Test::of(data) {
            match data.opcode {
                BRANCH_IF | BRANCH_IF_LOADED => self.branch(&test, following),
                SET_IF | SET_IF_LOADED => self.set_if(&test),
                MOVE32_IF | MOVE32_IF_LOADED => self.move_if(&test, CMOVCC32_RR),
                _ => self.move_if(&test, CMOVCC64_RR),
            }
            return true;
        }
        match data.opcode {
            WITH_FLAG | WITH_CARRY => self.with_flag(),
            RANDOM => {
                let [result, flag, opcode] = data.operand_array();
                self.emit(opcode.opcode(), &[result], &[]);
                self.set(flag, Below, false);
            }
            STRING_FLAG | COUNTED_STRING_FLAG => {
                let [flag, code, left, right, mode] = data.operand_array();
                let opcode = if data.opcode == STRING_FLAG { PCMPISTRI_XXI } else { PCMPESTRI_XXI };
                self.emit(opcode, &[], &[left, right, mode]);
                self.set(flag, ConditionCode::of(code), false);
            }
            ADD128 => self.wide([ADD64_RR, ADC64_RR]),
            SUB128 => self.wide([SUB64_RR, SBB64_RR]),
            ZERO_XMM => {
                let [register] = data.operand_array();
                self.emit(XORPS_XX, &[register], &[register; 2]);
            }
            BARRIER => {}
            _ => return false,
        }
        true
    }

    /// What the flags must say for `test` to hold, if they can tell as they are.
    fn known(&self, test: &Test) -> Option<Outcome> {
        let &[left, right] = &test.operands[..] else { return None };
        let is_zero_test = right == ZERO && try_sized(test.opcode, 32) == Some(CMP32_RI);
        if let Some((register, code)) = self.flags.truth
            && is_zero_test
            && register == left
            && let Outcome::Code(asked @ (Equal | NotEqual)) = test.outcome
        {
            return Some(Outcome::Code(if asked == Equal { code.inverse() } else { code }));
        }
        let source = &self.function[self.flags.source?.0];
        if source.opcode == test.opcode && source.uses() == [left, right] {
            return Some(test.outcome);
        }
        let is_result = is_zero_test
            && source.definitions() == [left]
            && table::row(source.opcode)?.bytes == table::row(test.opcode)?.bytes;
        let tells_all = match try_sized(source.opcode, 32).filter(|_| is_result)? {
            AND32_RR | AND32_RI | AND32_RM | OR32_RR | OR32_RI | OR32_RM | XOR32_RR | XOR32_RI
            | XOR32_RM | ANDN32_RRR => true,
            ADD32_RR | ADD32_RI | ADD32_RM | SUB32_RR | SUB32_RI | SUB32_RM | NEG32_R
            | BLSR32_RR => false,
            SHL32_RI | SHR32_RI | SAR32_RI if source.uses()[1] != ZERO => false,
            _ => return None,
        };
        let is_plain = matches!(test.outcome, Outcome::Code(Equal | NotEqual | Sign | NoSign));
        (tells_all || is_plain).then_some(test.outcome)
    }

    /// Makes sure that the flags tell about `test`, and gives what they must say.
    fn perform(&mut self, test: &Test) -> Outcome {
        if let Some(outcome) = self.known(test) {
            return outcome;
        }
        let compare = self.emit(test.opcode, &[], &test.operands);
        self.function[compare].access = self.function[self.pseudo].access;
        test.outcome
    }

    fn branch(&mut self, test: &Test, following: Option<Block>) {
        let function = &*self.function;
        let target = |branch: Instruction| function[branch].target();
        let taken = target(self.pseudo).expect("a branch names a block");
        let otherwise = function.next(self.pseudo).map_or(following, target);
        let jumps = match self.perform(test) {
            Outcome::Code(code) => [None, Some((taken, code))],
            Outcome::UnorderedOrUnequal => [NotEqual, Parity].map(|code| Some((taken, code))),
            Outcome::OrderedEqual => {
                let otherwise = otherwise.expect("a branch has two ways");
                [Some((otherwise, NotEqual)), Some((taken, NoParity))]
            }
        };
        for (to, code) in jumps.into_iter().flatten() {
            self.emit(JCC, &[], &[Operand::Block(to), code.into()]);
        }
    }

    fn set_if(&mut self, test: &Test) {
        let result = self.function[self.pseudo].operands[0];
        // Clearing the register first takes the extension off the critical path.
        let is_cleared = !test.operands.contains(&result) && self.known(test).is_none();
        if is_cleared {
            self.emit(XOR32_RR, &[result], &[result; 2]);
            self.flags = Flags::default();
        }
        let Outcome::Code(code) = self.perform(test) else {
            unreachable!("equality of floats is selected as a mask")
        };
        self.set(result, code, is_cleared);
    }

    fn set(&mut self, result: Operand, code: ConditionCode, is_cleared: bool) {
        if is_cleared {
            self.emit(SETCC_R, &[result], &[code.into(), result]);
        } else {
            self.emit(SETCC_R, &[result], &[code.into()]);
            self.emit(MOVZXB32_RR, &[result], &[result]);
        }
        self.flags.truth = Some((result, code));
    }

    fn move_if(&mut self, test: &Test, opcode: Opcode) {
        let [result, _, _, _, value] = self.function[self.pseudo].operand_array();
        let codes = match self.perform(test) {
            Outcome::Code(code) => [None, Some(code)],
            Outcome::UnorderedOrUnequal => [Some(NotEqual), Some(Parity)],
            Outcome::OrderedEqual => unreachable!("selection exchanges the two values"),
        };
        for code in codes.into_iter().flatten() {
            self.emit(opcode, &[result], &[result, value, code.into()]);
        }
    }

    fn with_flag(&mut self) {
        let data = &self.function[self.pseudo];
        let [result, flag, opcode, code, _, right] = data.operand_array();
        if let Some(&carry) = data.operands.get(6)
            && self.flags.truth != Some((carry, Below))
        {
            self.emit(BT32_RI, &[], &[carry, ZERO]);
        }
        self.emit(opcode.opcode(), &[result], &[result, right]);
        self.set(flag, ConditionCode::of(code), false);
    }

    fn wide(&mut self, opcodes: [Opcode; 2]) {
        let [low, high, _, _, right_low, right_high] = self.function[self.pseudo].operand_array();
        let halves = [[low, right_low], [high, right_high]];
        for (opcode, [left, right]) in opcodes.into_iter().zip(halves) {
            let with_immediate = right.immediate().and(table::immediate_form(opcode));
            let left = left.untied();
            self.emit(with_immediate.unwrap_or(opcode), &[left], &[left, right]);
        }
    }
}
