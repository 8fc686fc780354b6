//! Saves `ra` and the first few of `s0` to `s11` at once: with Zcmp's `cm.push`, or under
//! `save-restore` by a call of the runtime library.
//!
//! ```text
//! addi sp, sp, -32       cm.push {ra, s0}, -32       call t0, __riscv_save_1
//! sw   ra, 28(sp)                                    addi sp, sp, -16
//! sw   s0, 24(sp)
//! ...                    ...                         ...
//! lw   ra, 28(sp)
//! lw   s0, 24(sp)                                    addi sp, sp, 16
//! addi sp, sp, 32
//! ret                    cm.popret {ra, s0}, 32      tail __riscv_restore_1
//! ```
//!
//! Either way the group lies at the very top of the frame, in an order that is not ours to choose.

use seldag_machine::{
    FrameStep, Function, Instruction, InstructionData, Opcode, Operand, PhysicalRegister, Position,
    Units,
};
use seldag_object::Symbol;
use smallvec::SmallVec;

use crate::isa::push_pop;
use crate::isa::registers::{self, RA, SAVED_INTEGERS, SP, units};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;

/// How many steps beyond its registers one push can move the stack pointer.
const MAX_EXTRA_STEPS: i64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveMethod {
    Push,
    Routine,
}

/// Registers that are saved together.
#[derive(Clone, Copy, Debug)]
pub struct SaveGroup {
    pub method: SaveMethod,
    /// How many of `s0` to `s11` it has besides `ra`.
    count: u8,
    subtarget: Subtarget,
}

impl SaveGroup {
    /// The group for a function that must save `saved`, if it can have one.
    pub fn choose(subtarget: Subtarget, function: &Function, saved: Units) -> Option<Self> {
        let frame = &function.frame;
        // The unnamed arguments need the top of the frame too.
        if !subtarget.features.intersects(Features::ZCMP | Features::SAVE_RESTORE)
            || frame.first_variadic_register.is_some()
        {
            return None;
        }
        let wanted = saved & function.tables.registers.callee_saved;
        let is_wanted = |&index: &u8| wanted.intersects(units(registers::saved(index)));
        let count = match (0..12).rfind(is_wanted) {
            Some(last) => last + 1,
            None if saved.intersects(units(RA)) => 0,
            None => return None,
        };
        // Restoring a register that the user has reserved would undo a write to it.
        let reserved = subtarget.reserved_by_user() | frame.reserved & !saved;

        // No list ends in `s10`.
        let listed = if count == 11 { 12 } else { count };
        let push = Self { method: SaveMethod::Push, count: listed, subtarget };
        // Whoever follows frame pointers expects `ra` above `s0`, and a push has it below.
        if subtarget.has(Features::ZCMP)
            && !frame.keeps_frame_pointer
            && !reserved.intersects(push.units())
        {
            return Some(push);
        }

        // The routines change `t0` and `t1`, may restore more than they are asked to, and return by
        // themselves. Under the E ABIs, libraries agree only on the frame of the largest.
        let count = if subtarget.has(Features::EMBEDDED_ABI) { 2 } else { count };
        let may_call = subtarget.has(Features::SAVE_RESTORE)
            && frame.also_preserved == Units::NONE
            && !frame.has_shadow_call_stack
            && !reserved.intersects(SAVED_INTEGERS | registers::ROUTINE_SCRATCH);
        may_call.then_some(Self { method: SaveMethod::Routine, count, subtarget })
    }

    /// From the highest address down.
    pub fn registers(self) -> SmallVec<[PhysicalRegister; 13]> {
        let mut all = SmallVec::from_slice(&[RA]);
        all.extend((0..self.count).map(registers::saved));
        if self.method == SaveMethod::Push {
            all.reverse();
        }
        all
    }

    pub fn units(self) -> Units {
        self.registers().into_iter().fold(Units::NONE, |all, register| all | units(register))
    }

    /// The least that it moves the stack pointer by.
    pub fn bytes(self) -> i64 {
        let word = self.subtarget.word().bytes();
        match self.method {
            SaveMethod::Push => push_pop::stack_bytes(self.list(), 0, word),
            SaveMethod::Routine => {
                let filled = u64::from(self.count + 1) * u64::from(word);
                self.subtarget.stack_alignment().round_up(filled) as i64
            }
        }
    }

    /// The most that it can move the stack pointer by, up to `limit`.
    pub fn bytes_within(self, limit: i64) -> i64 {
        self.bytes() + push_pop::STEP * self.extra_steps(limit)
    }

    fn extra_steps(self, limit: i64) -> i64 {
        match self.method {
            SaveMethod::Push => ((limit - self.bytes()) / push_pop::STEP).min(MAX_EXTRA_STEPS),
            SaveMethod::Routine => 0,
        }
    }

    fn list(self) -> i32 {
        push_pop::list_of(self.count.into()).expect("a push has a count that makes a list")
    }

    /// Saves the registers, and lowers the stack pointer by `bytes`, from [`Self::bytes_within`].
    pub fn save(self, function: &mut Function, position: Position, bytes: i64) {
        let mut uses = self.operands(function, "save", bytes);
        uses.extend(self.registers().into_iter().map(Operand::from));
        let opcode = if self.method == SaveMethod::Push { CM_PUSH } else { SAVE_BY_CALL };
        let data = InstructionData::new(opcode, &[SP.into()], &uses);
        let data = function.with_frame_step(data, FrameStep::cfa(SP, bytes).and_save(self.units()));
        function.insert(position, data);
    }

    /// Undoes a push, and goes on.
    pub fn pop(self, function: &mut Function, position: Position, bytes: i64) {
        let mut results = vec![SP.into()];
        results.extend(self.registers().into_iter().map(Operand::from));
        let uses = self.operands(function, "restore", bytes);
        let data = InstructionData::new(CM_POP, &results, &uses);
        let data = function.with_frame_step(data, FrameStep::release(SP, 0));
        function.insert(position, data);
    }

    /// Replaces the plain return `exit` by one that first undoes the save.
    pub fn restore_and_return(self, function: &mut Function, exit: Instruction, bytes: i64) {
        let opcode: Opcode =
            if self.method == SaveMethod::Push { CM_POPRET } else { RESTORE_BY_JUMP };
        let mut uses = self.operands(function, "restore", bytes);
        uses.extend_from_slice(function[exit].uses());
        let origin = function[exit].origin;
        let data = InstructionData { origin, ..InstructionData::new(opcode, &[], &uses) };
        let data = function.with_frame_step(data, FrameStep::release(SP, 0));
        function.insert(Position::Before(exit), data);
        function.remove(exit);
    }

    /// The fields of a push or a pop, or else the routine for `action`. Then the stack pointer.
    fn operands(self, function: &mut Function, action: &str, bytes: i64) -> Vec<Operand> {
        match self.method {
            SaveMethod::Push => vec![
                Operand::Immediate(self.list().into()),
                Operand::Immediate(self.extra_steps(bytes)),
                SP.into(),
            ],
            SaveMethod::Routine => {
                let routine = Symbol::Named(format!("__riscv_{action}_{}", self.count).into());
                vec![Operand::Address(function.address_id(routine.into())), SP.into()]
            }
        }
    }
}
